//! What a page can ask a run to do. No action holds a path, so a request can name no file.

use darwinjit_compiler::Cell;
use darwinjit_world::unstable::{Picture, parse_dna};
use darwinjit_world::{BotView, Bots, Edit, World};
use serde::Deserialize;
use tokio::sync::oneshot;

/// What feeding adds to a bot's energy, and the most that it can hold.
const MEAL: f64 = 5000.0;
const MOST_ENERGY: f64 = 32_000.0;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Save,
    /// Shows the world as it was after this cycle.
    GoTo(u64),
    /// Shows the cycle before the one that is shown.
    Back,
    #[serde(untagged)]
    Change(Change),
}

#[derive(Deserialize)]
pub struct Change {
    pub island: usize,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Kill(u64),
    Feed(u64),
    Clone(u64),
    Move {
        id: u64,
        to: [f64; 2],
    },
    Cell {
        id: u64,
        cell: String,
        value: i64,
    },
    NewSpecies {
        id: u64,
        name: String,
    },
    Dna {
        id: u64,
        text: String,
        whole_species: bool,
    },
    /// The left side, the top side, the width and the height.
    Wall([f64; 4]),
    /// By its place in the world's list, counted from 1.
    RemoveWall(usize),
    /// `KEY=VALUE`. It holds for every island.
    Set(String),
    /// The content of a bot file or an organism, which comes by a route of its own.
    #[serde(skip)]
    Add {
        name: String,
        bytes: Vec<u8>,
        count: u32,
        at: [f64; 2],
    },
}

/// An action, with the way back to the page that waits for it.
pub struct PendingAction {
    pub action: Action,
    pub(super) reply: oneshot::Sender<Result<String, String>>,
}

impl PendingAction {
    /// Tells the page what was done, or why not.
    pub fn reply(self, outcome: Result<String, String>) {
        let _ = self.reply.send(outcome);
    }
}

/// A cell by its sysvar, by its address, or by what the author of the bot's species calls it.
pub fn cell_of(picture: Picture, bot: BotView, name: &str) -> Result<Cell, String> {
    let is_named =
        |cell: &Cell| picture.cell_name(bot, cell.address()) == Some(name.trim().trim_start_matches('.'));
    Cell::all()
        .find(is_named)
        .map_or_else(|| name.trim().parse::<Cell>().map_err(|error| error.to_string()), Ok)
}

impl Change {
    /// The edits that make this change, and a few words for it.
    pub fn edits(&self, worlds: &[World]) -> Result<(Vec<Edit>, String), String> {
        let picture = Picture(worlds.get(self.island).ok_or("there is no such island")?);
        let find = |id: u64| picture.find(id).ok_or(format!("bot {id} is not in the world"));
        let living =
            |id| find(id).and_then(|bot| Ok((bot, bot.species().ok_or(format!("bot {id} is dead"))?)));
        let change = |id| Edit::change(Bots::ids([id]));
        let (edits, words) = match self.kind {
            Kind::Set(ref assignment) => {
                return Ok((vec![Edit::set([assignment])], format!("Set {assignment:.80}")));
            }
            Kind::Kill(id) => (vec![Edit::kill(Bots::ids([id]))], format!("Removed bot {id}")),
            Kind::Feed(id) => (
                vec![change(id).energy((living(id)?.0.energy() + MEAL).clamp(0.0, MOST_ENERGY))],
                format!("Fed bot {id}"),
            ),
            Kind::Clone(id) => (
                picture.clone_edits(living(id)?.0).into_iter().flatten().collect(),
                format!("Cloned bot {id}"),
            ),
            Kind::Move { id, to: [x, y] } => {
                let [width, height] = picture.field();
                let edit = Edit::change(Bots::ids([id]).organisms());
                // An organism is moved by its bot of the lowest id.
                let ([own_x, own_y], [first_x, first_y]) =
                    (find(id)?.position(), first_of_organism(picture, find(id)?).position());
                let (x, y) = (x.clamp(0.0, width) + first_x - own_x, y.clamp(0.0, height) + first_y - own_y);
                (vec![edit.move_to(x, y)], format!("Moved bot {id}"))
            }
            Kind::Cell { id, ref cell, value } => {
                let cell = cell_of(picture, find(id)?, cell)?;
                let value =
                    i16::try_from(value).map_err(|_| "a cell holds a whole number from -32000 to 32000")?;
                (vec![change(id).cell(cell, value)], format!("Set {cell} of bot {id} to {value}"))
            }
            Kind::NewSpecies { ref name, .. } if name.trim().is_empty() => {
                return Err("a species needs a name".to_owned());
            }
            Kind::NewSpecies { id, ref name } => {
                living(id)?;
                (
                    vec![Edit::change(Bots::ids([id]).descendants()).new_species(name)],
                    format!("Made the line of bot {id} the species {name:.60}"),
                )
            }
            Kind::Dna { id, ref text, whole_species } => {
                let file = parse_dna(text).map_err(|error| format!("line {}: {error}", error.line()))?;
                match living(id)? {
                    (_, name) if whole_species => (
                        vec![Edit::change(Bots::all().species(name)).dna(file.dna())],
                        format!("Gave new DNA to {name:.60}"),
                    ),
                    _ => (vec![change(id).dna(file.dna())], format!("Gave new DNA to bot {id}")),
                }
            }
            Kind::Wall(sides) => (vec![Edit::add_obstacle(sides)], "Drew a wall".to_owned()),
            Kind::RemoveWall(place) => (vec![Edit::remove_obstacle(place)], "Removed a wall".to_owned()),
            Kind::Add { ref name, ref bytes, count, at: [x, y] } => {
                (vec![Edit::add_bytes(name, bytes, count).at(x, y)], format!("Added {count} of {name:.60}"))
            }
        };
        let on_island =
            |edit: Edit| if worlds.len() > 1 { edit.with(&format!("island={}", self.island)) } else { edit };
        Ok((edits.into_iter().map(on_island).collect(), words))
    }
}

fn first_of_organism<'a>(picture: Picture<'a>, bot: BotView<'a>) -> BotView<'a> {
    let (mut members, mut waiting) = (std::collections::BTreeMap::from([(bot.id(), bot)]), vec![bot]);
    while let Some(member) = waiting.pop() {
        let partners = picture.partners(member).map(|(partner, _)| partner);
        waiting.extend(partners.filter(|&partner| members.insert(partner.id(), partner).is_none()));
    }
    members.into_values().next().unwrap_or(bot)
}
