//! The things that a scenario puts at chosen places: `[[bot]]`, `[[obstacle]]` and `[[teleporter]]`.

use std::collections::HashMap;

use darwinjit_compiler::Cell;

use super::error::ScenarioError;
use super::key::{ABOVE_ZERO, Bounds, Key, Section, Setting, section};
use super::settings::Preset;
use super::table::Table;
use super::{Obstacle, Teleporter};
use crate::math::{Rect, Vec2};

/// Coordinates may lie outside the field, but no further out than this.
const FAR: f64 = 1e7;

section!(BotKeys {
    species: Option<String> = None; "required: the name of the species that gives its DNA, switches and mutation rates"
    x: Option<f64> = None, in (-FAR, FAR); "required: its centre"
    y: Option<f64> = None, in (-FAR, FAR); "required"
    aim: f64 = 0.0, in (0, 1256); "heading"
    vx: f64 = 0.0, in (-32000, 32000); "velocity along `x`"
    vy: f64 = 0.0, in (-32000, 32000); "velocity along `y`"
    energy: Option<f64> = None, in (0, 32000); "the species' unless given"
    body: f64 = 1000.0, in (0, 32000); "body"
    chloroplasts: Option<f64> = None, in (0, 32000); "a founder's unless given"
    shell: f64 = 0.0, in (0, 32000); "shell"
    slime: f64 = 0.0, in (0, 32000); "slime"
    venom: f64 = 0.0, in (0, 32000); "venom"
    poison: f64 = 0.0, in (0, 32000); "poison"
    waste: f64 = 0.0, in (0, 32000); "waste"
    age: u32 = 0, in (0, i32::MAX); "cycles already lived"
});

section!(BoxKeys {
    x: Option<f64> = None, in (-FAR, FAR); "required: the left side"
    y: Option<f64> = None, in (-FAR, FAR); "required: the top side"
    width: Option<f64> = None, in (ABOVE_ZERO, FAR); "required"
    height: Option<f64> = None, in (ABOVE_ZERO, FAR); "required"
});

section!(ObstacleKeys {
    vx: f64 = 0.0, in (-1000, 1000); "starting velocity along `x`"
    vy: f64 = 0.0, in (-1000, 1000); "starting velocity along `y`"
});

section!(TeleporterKeys {
    drift_x: bool = false; "it wanders along `x`"
    drift_y: bool = false; "it wanders along `y`"
    plants: bool = true; "it takes plants"
    animals: bool = true; "it takes bots that are not plants"
    corpses: bool = true; "it takes corpses, provided that `animals` is true too"
});

pub(crate) fn keys() -> Vec<(&'static str, Vec<Key>)> {
    vec![
        ("bot", BotKeys::keys()),
        ("obstacle", [BoxKeys::keys(), ObstacleKeys::keys()].concat()),
        ("teleporter", [BoxKeys::keys(), TeleporterKeys::keys()].concat()),
    ]
}

/// One `[[bot]]`.
#[derive(Clone, Debug)]
pub(crate) struct PlacedBot {
    /// An index into the scenario's species.
    pub species: usize,
    pub position: Vec2,
    pub keys: BotKeys,
    pub memory: Vec<(Cell, i16)>,
}

pub(crate) fn read_bot(mut table: Table, species: &HashMap<&str, usize>) -> Result<PlacedBot, ScenarioError> {
    let species_place = table.place_of("species");
    let keys = BotKeys::read(&mut table)?;
    let memory = read_memory(table.table("memory")?)?;
    table.finish()?;
    let name = table.require("species", keys.species.as_deref())?;
    let species = *species.get(name).ok_or_else(|| {
        table.error(
            &species_place,
            "species",
            format!("must be the name of a [[species]], not \"{name:.60}\""),
        )
    })?;
    let position = Vec2::new(table.require("x", keys.x)?, table.require("y", keys.y)?);
    Ok(PlacedBot { species, position, keys, memory })
}

fn read_memory(mut table: Table) -> Result<Vec<(Cell, i16)>, ScenarioError> {
    let mut cells: Vec<(Cell, i16)> = Vec::new();
    for (key, node) in table.drain() {
        let cell =
            key.parse().map_err(|error| table.error(&node.place, &key, format!("is no cell: {error}")))?;
        if cells.iter().any(|&(other, _)| other == cell) {
            return Err(table.error(&node.place, &key, "names a cell that another key sets too"));
        }
        cells.push((cell, table.convert(&key, &node, Bounds::new(-32000.0, 32000.0))?));
    }
    Ok(cells)
}

/// Reads the box last, so that a misspelt side is reported as such and not as missing.
fn read_box(mut table: Table) -> Result<Rect, ScenarioError> {
    let keys = BoxKeys::read(&mut table)?;
    table.finish()?;
    let corner = Vec2::new(table.require("x", keys.x)?, table.require("y", keys.y)?);
    let size = Vec2::new(table.require("width", keys.width)?, table.require("height", keys.height)?);
    Ok(Rect { min: corner, max: corner + size })
}

pub(crate) fn read_obstacle(mut table: Table) -> Result<Obstacle, ScenarioError> {
    let keys = ObstacleKeys::read(&mut table)?;
    Ok(Obstacle { velocity: Vec2::new(keys.vx, keys.vy), rect: read_box(table)? })
}

pub(crate) fn read_teleporter(mut table: Table) -> Result<Teleporter, ScenarioError> {
    let keys = TeleporterKeys::read(&mut table)?;
    Ok(Teleporter::new(read_box(table)?, keys))
}
