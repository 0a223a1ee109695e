//! What each of a bot's nine eyes sees: the nearest bot in it, or a brighter obstacle.
//!
//! The functions here are generic over `K`, which is whatever the caller knows a bot by.

use darwinjit_compiler::Cell;
use smallvec::SmallVec;

use super::eye::{self, Eye, RelativeDisc};
use crate::cells::{CellGroup, Cells, consecutive, joined};
use crate::math::{CAP, Rect, Vec2, bits, max, to_cell};
use crate::rules::Obstacles;
use crate::scenario::{Settings, Switches};
use crate::state::{BotId, Identity};

pub(crate) const EYES: [Cell; 9] = consecutive(Cell::EYE1);
/// The nine eyes, and then `.eyef`.
pub(crate) const READINGS: CellGroup<10> = CellGroup::new(consecutive(Cell::EYE1));
/// The nine directions, and then the nine widths.
pub(crate) const SHAPES: CellGroup<18> =
    CellGroup::new(joined(&[&consecutive::<9>(Cell::EYE1DIR), &consecutive::<9>(Cell::EYE1WIDTH)]));
/// A set of eyes has one bit for each.
pub(crate) const ALL_EYES: u16 = (1 << 9) - 1;

/// Whether a bot looks at all. The eyes of one that does not keep their values.
#[inline(always)]
pub(crate) fn looks(bot: Identity) -> bool {
    bot.is_active() && !bot.has(Switches::BLIND)
}

/// A bot as it looks.
#[derive(Clone, Copy)]
pub(crate) struct Viewer {
    pub position: Vec2,
    pub radius: f64,
    pub forward: Vec2,
    /// The share of full [light](eye::light) where it is.
    pub light: f64,
    /// The values of [`SHAPES`].
    pub shapes: [i16; 18],
    /// The eye that `.focuseye` selects, counted from 0.
    pub focus: usize,
}

/// A bot as it is looked at.
#[derive(Clone, Copy)]
pub(crate) struct Disc {
    pub id: BotId,
    pub position: Vec2,
    pub radius: f64,
}

/// What the focus eye sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target<K> {
    Nothing,
    Bot(K),
    /// Its place in the list of obstacles, and the point seen.
    Obstacle(usize, Vec2),
}

/// The result of a look.
#[derive(Clone, Copy)]
pub(crate) struct Sight<K> {
    /// The values for [`READINGS`].
    pub readings: [i16; 10],
    pub target: Target<K>,
}

impl Viewer {
    pub fn new(disc: Disc, forward: Vec2, cells: &impl Cells, is_day: bool, settings: &Settings) -> Self {
        let Disc { position, radius, .. } = disc;
        let (light, focus) =
            (eye::light(position.y, is_day, settings), eye::focus_eye(cells.get(Cell::FOCUSEYE)));
        Self { position, radius, forward, light, shapes: cells.get_group(&SHAPES), focus }
    }

    /// No bot whose rim is further from the viewer's centre than this can be seen by any of these eyes.
    pub fn range(&self, eyes: u16) -> f64 {
        bits(eyes).map(|index| Eye::new(index, &self.shapes).reach).fold(0.0, max) + self.radius
    }

    #[inline(always)]
    pub fn relative(&self, other: Disc) -> RelativeDisc {
        RelativeDisc::new(other.position - self.position, other.radius, self.radius, self.forward)
    }

    /// A whole look with all nine eyes. `bots` must yield every other bot in [range](Self::range).
    pub fn look<K: Copy>(
        &self,
        bots: impl Iterator<Item = (K, Disc)>,
        obstacles: &(impl Obstacles + ?Sized),
        settings: &Settings,
    ) -> Sight<K> {
        let in_view = bots.filter(|(_, bot)| !is_hidden(self.position, bot.position, obstacles, settings));
        let nearest = self.nearest_bots(ALL_EYES, in_view);
        let gap = |index: usize| nearest[index].map(|(_, gap)| gap);
        let reading = |index| gap(index).map_or(0, |gap| self.reading(index, gap));
        let sight = Sight {
            readings: std::array::from_fn(|index| reading(if index < 9 { index } else { self.focus })),
            target: nearest[self.focus].map_or(Target::Nothing, |(bot, _)| Target::Bot(bot)),
        };
        self.add_obstacles(sight, ALL_EYES, gap, obstacles, settings)
    }

    /// For each of these eyes, the nearest bot that it sees and the gap to it. Of two at the same gap, it sees the one
    /// with the lower id.
    pub fn nearest_bots<K: Copy>(
        &self,
        eyes: u16,
        bots: impl Iterator<Item = (K, Disc)>,
    ) -> [Option<(K, f64)>; 9] {
        let bots: SmallVec<[_; 32]> = bots.map(|(key, bot)| (self.relative(bot), bot.id, key)).collect();
        let mut nearest = [None; 9];
        for index in bits(eyes) {
            let eye = Eye::new(index, &self.shapes);
            let limit = eye.limit(&self.shapes) * self.light;
            let seen = bots.iter().filter(|(bot, ..)| bot.gap <= limit && eye.covers(bot));
            let first = seen.min_by(|a, b| a.0.gap.total_cmp(&b.0.gap).then(a.1.cmp(&b.1)));
            nearest[index] = first.map(|&(bot, _, key)| (key, bot.gap));
        }
        nearest
    }

    /// What an eye reads of a bot across this gap.
    pub fn reading(&self, index: usize, gap: f64) -> i16 {
        to_cell(eye::bot_brightness(Eye::new(index, &self.shapes).reach * self.light, gap))
    }

    /// Lets these eyes see obstacles too, if obstacles are visible. `gap_to_bot` tells how far off the bot is that an
    /// eye sees. An eye sees an obstacle instead if that is brighter, or as bright and nearer. Of two equal obstacles it
    /// sees the first, and a bot inside an obstacle sees nothing else.
    pub fn add_obstacles<K>(
        &self,
        mut sight: Sight<K>,
        eyes: u16,
        gap_to_bot: impl Fn(usize) -> Option<f64>,
        obstacles: &(impl Obstacles + ?Sized),
        settings: &Settings,
    ) -> Sight<K> {
        if !settings.obstacles.visible {
            return sight;
        }
        let (position, around) = (self.position, Rect::around(self.position, eye::HORIZON));
        let rects = obstacles.near(around).map(|(place, obstacle)| (place, &obstacle.rect));
        let near: SmallVec<[(usize, &Rect); 16]> = rects.filter(|(_, rect)| rect.meets(&around)).collect();
        if let Some(&(place, _)) = near.iter().find(|(_, rect)| rect.contains_strictly(position)) {
            return Sight { readings: [CAP as i16; _], target: Target::Obstacle(place, position) };
        }
        for index in bits(eyes).filter(|_| !near.is_empty()) {
            let eye = Eye::new(index, &self.shapes).in_field(self.forward, self.light);
            let merit_of_bot = |gap| (eye::bot_brightness(eye.reach, gap), -gap);
            let mut best = gap_to_bot(index).map_or((0.0, f64::NEG_INFINITY), merit_of_bot);
            for &(place, rect) in &near {
                let Some(point) = eye.point_seen(position, rect) else { continue };
                let gap = (point - position).length() - self.radius;
                let merit = (eye::brightness(eye.reach, gap), -gap);
                if merit > best {
                    (best, sight.readings[index]) = (merit, to_cell(merit.0));
                    if index == self.focus {
                        sight.target = Target::Obstacle(place, point);
                    }
                }
            }
        }
        sight.readings[9] = sight.readings[self.focus];
        sight
    }
}

/// Whether an obstacle hides a bot from a viewer: the line between their centres meets one of its sides.
#[inline(always)]
pub(crate) fn is_hidden(
    viewer: Vec2,
    bot: Vec2,
    obstacles: &(impl Obstacles + ?Sized),
    settings: &Settings,
) -> bool {
    let around = Rect::spanning(viewer, bot);
    !settings.obstacles.transparent && obstacles.any_meets(around) && is_line_blocked(viewer, bot, obstacles)
}

fn is_line_blocked(viewer: Vec2, bot: Vec2, obstacles: &(impl Obstacles + ?Sized)) -> bool {
    let around = Rect::spanning(viewer, bot);
    obstacles.near(around).map(|(_, obstacle)| &obstacle.rect).any(|rect| {
        rect.meets(&around)
            && rect.entry(viewer, bot - viewer).is_some()
            && !(rect.contains_strictly(viewer) && rect.contains_strictly(bot))
    })
}
