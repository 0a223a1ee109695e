//! The rectangles that a scenario puts on the field: `[[obstacle]]`, `[[teleporter]]` and `[[zone]]`.

use super::error::ScenarioError;
use super::key::{ABOVE_ZERO, Bounds, Key, Section, Setting, section};
use super::settings::Preset;
use super::table::Table;
use super::{Obstacle, Teleporter, Zone};
use crate::math::{Rect, Vec2};

/// Coordinates may lie outside the field, but no further out than this.
pub(super) const FAR: f64 = 1e7;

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

section!(ZoneKeys {
    light: f64 = 1.0, in (0, 1000); "factor on the light in it"
    cost_multiplier: f64 = 1.0, in (0, 1000); "factor on every price in it"
});

pub(crate) fn keys() -> Vec<(&'static str, Vec<Key>)> {
    vec![
        ("obstacle", [BoxKeys::keys(), ObstacleKeys::keys()].concat()),
        ("teleporter", [BoxKeys::keys(), TeleporterKeys::keys()].concat()),
        ("zone", [BoxKeys::keys(), ZoneKeys::keys()].concat()),
    ]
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

pub(crate) fn read_zone(mut table: Table) -> Result<Zone, ScenarioError> {
    let ZoneKeys { light, cost_multiplier } = ZoneKeys::read(&mut table)?;
    Ok(Zone { rect: read_box(table)?, light, cost_multiplier })
}
