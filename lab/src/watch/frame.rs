//! One picture of the part of the field that a page shows. `web/frame.js` reads it.
//!
//! On the wire it is the length of a JSON header as 4 bytes, the header, and then the bots, the ties and the shots.
//! Numbers are little-endian, and places count from the top left of the header's `window`.
//!
//! | record | bytes |
//! |---|---|
//! | dot | x and y in 65,535ths of the window (u16), red, green, blue, half the radius |
//! | bot | id (f64), x, y, radius, heading (f32), red, green, blue, flags, and 0 to 255 for energy, shell, slime and poison |
//! | tie | x, y, the partner's x and y (f32), red, green, blue, whether it is hard |
//! | shot | x, y, velocity (f32), flavour (i32) |

use std::collections::HashMap;

use darwinjit_world::unstable::{Patch, Picture};
use darwinjit_world::{BotView, Cell, World};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::details::{self, BotDetails};
use super::mailbox::Status;
use super::selection::Selection;
use crate::palette::{self, Color};

/// If more than `MOST_BOTS` are in view they are sent as dots. Of more than `MOST_DOTS`, an even sample is sent.
const MOST_BOTS: usize = 8_000;
const MOST_DOTS: usize = 150_000;
const MOST_SHOTS: usize = 8_000;
/// What is added to each side of a window, so that it takes in a large bot that reaches into it.
const MARGIN: f64 = 600.0;
const AIM_PER_RADIAN: f64 = 200.0;

#[derive(Deserialize)]
pub struct Request {
    island: usize,
    /// The left, top, right and bottom.
    window: [f64; 4],
    coloring: Coloring,
    /// The cell that `Coloring::Cell` shows, by its sysvar or its address.
    #[serde(default)]
    cell: String,
    /// The stamp of the frame that the page already has. If it is given, the answer waits for a newer one.
    pub seen: Option<u64>,
    subject: Option<Selection>,
    /// Whether to move the window so that the selected bot is at its centre.
    #[serde(default)]
    follow: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Coloring {
    Species,
    Lineage,
    Energy,
    Diet,
    Cell,
}

pub struct Frame {
    header: Header,
    bots: Vec<Vec<u8>>,
    ties: Vec<u8>,
    shots: Vec<u8>,
}

#[derive(Serialize)]
struct Header {
    #[serde(flatten)]
    status: Status,
    cycle: u64,
    islands: usize,
    population: usize,
    field: [f64; 2],
    day: bool,
    window: [f64; 4],
    /// The bots and corpses in the window, whether sent or not.
    crowd: usize,
    detailed: bool,
    /// The lengths of the three lists, in bytes.
    lengths: [usize; 3],
    obstacles: Vec<[f64; 4]>,
    teleporters: Vec<[f64; 3]>,
    zones: Vec<[f64; 5]>,
    /// What the colours mean, unless they are those of the species.
    legend: Vec<(String, Color)>,
    subject: Option<BotDetails>,
    /// How the selected bot has died or gone.
    fate: Option<String>,
}

impl Frame {
    pub fn take(worlds: &[World], request: Request, status: Status) -> Option<Self> {
        let world = worlds.get(request.island)?;
        let picture = Picture(world);
        let subject = request.subject.as_ref().and_then(|subject| Some((subject.find(picture)?, subject)));
        let centre = subject.filter(|_| request.follow).map(|(bot, _)| bot.position());
        let painter = Painter {
            picture,
            window: window(request.window, centre, picture.field()),
            coloring: request.coloring,
            cell: request.cell.trim().parse().ok(),
            species: palette::species(picture.species()),
        };

        let crowds: Vec<Vec<BotView>> = picture
            .patches()
            .map(|patch| patch.bots().filter(|bot| painter.shows(bot.position())).collect())
            .collect();
        let crowd = crowds.iter().map(Vec::len).sum();
        let detailed = crowd <= MOST_BOTS;
        let (bots, ties, shots): (Vec<_>, _, _) = if detailed {
            let bots = crowds.par_iter().map(|bots| painter.bots(bots)).collect();
            (bots, painter.ties(&crowds), painter.shots())
        } else {
            let share = MOST_DOTS as f64 / crowd as f64;
            (crowds.par_iter().map(|bots| painter.dots(bots, share)).collect(), Vec::new(), Vec::new())
        };

        let id = match request.subject {
            Some(Selection::Known { id, .. }) => Some(id),
            _ => subject.map(|(bot, _)| bot.id()),
        };
        let header = Header {
            zones: picture.zones().collect(),
            legend: painter.legend(&crowds),
            fate: id.and_then(|id| picture.fate(id)).map(details::fate),
            status,
            cycle: world.cycle(),
            islands: worlds.len(),
            population: world.population(),
            field: picture.field(),
            day: picture.is_day(),
            window: painter.window,
            crowd,
            detailed,
            lengths: [bots.iter().map(Vec::len).sum(), ties.len(), shots.len()],
            obstacles: picture.obstacles().collect(),
            teleporters: picture.teleporters().collect(),
            subject: subject.map(|(bot, subject)| BotDetails::of(picture, bot, subject, painter.color(bot))),
        };
        Some(Self { header, bots, ties, shots })
    }

    pub fn encode(self) -> Vec<u8> {
        let header = serde_json::to_vec(&self.header).expect("it holds only text and numbers");
        let start = [(header.len() as u32).to_le_bytes().to_vec(), header];
        start.into_iter().chain(self.bots).chain([self.ties, self.shots]).collect::<Vec<_>>().concat()
    }
}

/// The window that was asked for, moved to `centre` if there is one, and clipped to the field and its margin.
fn window(asked: [f64; 4], centre: Option<[f64; 2]>, field: [f64; 2]) -> [f64; 4] {
    std::array::from_fn(|side| {
        let (axis, outwards) = (side % 2, if side < 2 { -MARGIN } else { MARGIN });
        let shift = centre.map_or(0.0, |centre| centre[axis] - asked[axis].midpoint(asked[axis + 2]));
        (asked[side] + shift + outwards).clamp(-MARGIN, field[axis] + MARGIN)
    })
}

struct Painter<'a> {
    picture: Picture<'a>,
    window: [f64; 4],
    coloring: Coloring,
    cell: Option<Cell>,
    species: Vec<Color>,
}

impl<'a> Painter<'a> {
    #[inline]
    fn shows(&self, [x, y]: [f64; 2]) -> bool {
        let [left, top, right, bottom] = self.window;
        (x >= left) & (x <= right) & (y >= top) & (y <= bottom)
    }

    #[inline]
    fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x - self.window[0], y - self.window[1]]
    }

    #[inline]
    fn color(&self, bot: BotView) -> Color {
        let color = match self.coloring {
            _ if bot.is_corpse() => None,
            Coloring::Species => self.picture.species_of(bot).map(|species| self.species[species]),
            Coloring::Lineage => Some(palette::lineage_of(bot)),
            Coloring::Energy => Some(palette::energy(bot.energy())),
            Coloring::Diet => Some(palette::diet(bot)),
            Coloring::Cell => self.cell.map(|cell| palette::cell(bot.memory().get(cell))),
        };
        color.unwrap_or(palette::CORPSE)
    }

    fn legend(&self, crowds: &[Vec<BotView>]) -> Vec<(String, Color)> {
        const MOST_LINEAGES: usize = 10;
        let named = |(name, color): (&str, Color)| (name.to_owned(), color);
        match self.coloring {
            Coloring::Species => Vec::new(),
            Coloring::Energy => palette::energy_scale()
                .map(|(energy, color)| (crate::text::grouped(energy as u64), color))
                .collect(),
            Coloring::Diet => {
                palette::DIETS.into_iter().chain([("nothing yet", palette::OTHERS)]).map(named).collect()
            }
            Coloring::Cell if self.cell.is_none() => {
                vec![named(("that is no cell: type a sysvar or an address", palette::CORPSE))]
            }
            Coloring::Cell => [-1000, -1, 0, 1, 30, 1000, 32000]
                .map(|value| (value.to_string(), palette::cell(value)))
                .into(),
            Coloring::Lineage => {
                let (mut clades, stride) =
                    (HashMap::new(), crowds.iter().map(Vec::len).sum::<usize>().div_ceil(MOST_BOTS).max(1));
                for (clade, species) in
                    crowds.iter().flatten().step_by(stride).filter_map(|bot| bot.clade().zip(bot.species()))
                {
                    clades.entry(clade).or_insert((0, species)).0 += 1;
                }
                let mut clades = Vec::from_iter(clades);
                clades.sort_unstable_by_key(|&(id, (count, _))| (std::cmp::Reverse(count), id));
                let entry = |&(id, (_, species)): &(u64, (u64, &str))| {
                    (format!("{species} · lineage {id}"), palette::lineage(id))
                };
                clades.iter().take(MOST_LINEAGES).map(entry).collect()
            }
        }
    }

    fn dots(&self, bots: &[BotView], share: f64) -> Vec<u8> {
        let [width, height] = self.place([self.window[2], self.window[3]]);
        let (across, down) = (f64::from(u16::MAX) / width, f64::from(u16::MAX) / height);
        let sent = bots.iter().filter(|&&bot| Picture::samples(bot, share));
        let mut dots = Vec::with_capacity((bots.len() as f64 * share.min(1.0)) as usize);
        dots.extend(sent.map(|&bot| {
            let ([x, y], Color([red, green, blue])) = (self.place(bot.position()), self.color(bot));
            let ([x0, x1], [y0, y1]) =
                (((x * across) as u16).to_le_bytes(), ((y * down) as u16).to_le_bytes());
            [x0, x1, y0, y1, red, green, blue, (bot.radius() / 2.0) as u8]
        }));
        dots.into_flattened()
    }

    fn bots(&self, bots: &[BotView]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &bot in bots {
            let [x, y] = self.place(bot.position());
            bytes.extend((bot.id() as f64).to_le_bytes());
            put(&mut bytes, [x, y, bot.radius(), heading(bot)]);
            bytes.extend(self.color(bot).0);
            bytes.push(u8::from(bot.is_corpse()) | u8::from(bot.is_plant()) << 1);
            let level = |amount: f64| ((amount / 32_000.0).sqrt() * 255.0) as u8;
            bytes.extend([bot.energy(), bot.shell(), bot.slime(), bot.poison()].map(level));
        }
        bytes
    }

    fn ties(&self, crowds: &[Vec<BotView<'a>>]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for &bot in crowds.iter().flatten() {
            let draws = |partner: BotView| bot.id() < partner.id() || !self.shows(partner.position());
            for (partner, is_hard) in self.picture.partners(bot).filter(|&(partner, _)| draws(partner)) {
                let ([x, y], [far_x, far_y]) = (self.place(bot.position()), self.place(partner.position()));
                put(&mut bytes, [x, y, far_x, far_y]);
                bytes.extend(self.color(bot).0);
                bytes.push(is_hard.into());
            }
        }
        bytes
    }

    fn shots(&self) -> Vec<u8> {
        let in_view =
            |patch: Patch| patch.shots().filter(|shot| self.shows(shot.position)).collect::<Vec<_>>();
        let patches: Vec<_> = self.picture.patches().map(in_view).collect();
        let stride = patches.iter().map(Vec::len).sum::<usize>().div_ceil(MOST_SHOTS).max(1);
        let mut bytes = Vec::new();
        for shot in patches.iter().flatten().step_by(stride) {
            let ([x, y], [vx, vy]) = (self.place(shot.position), shot.velocity);
            put(&mut bytes, [x, y, vx, vy]);
            bytes.extend(i32::from(shot.flavour).to_le_bytes());
        }
        bytes
    }
}

/// In radians, counter-clockwise.
pub fn heading(bot: BotView) -> f64 {
    bot.aim() / AIM_PER_RADIAN
}

fn put(bytes: &mut Vec<u8>, numbers: [f64; 4]) {
    bytes.extend(numbers.map(|number| (number as f32).to_le_bytes()).as_flattened());
}
