//! Checks the environment that a checkpoint holds. It is stored as it is, with no record of its own.

use super::are_in_range;
use crate::scenario::MOST_ZONES;
use crate::state::{Environment, SunBand};

/// Ids and cycles stay below this, so that no count can overflow.
const MOST_COUNTED: u64 = 1 << 60;

/// Whether the rules can work with it. Its table of species is checked when that gets its names back.
pub(crate) fn is_sound(Environment { cycles, last_id, scenery, economy, climate, .. }: &Environment) -> bool {
    let obstacles = scenery.obstacles.iter().flat_map(|it| [it.rect.min, it.rect.max, it.velocity]);
    let teleporters =
        scenery.teleporters.iter().flat_map(|it| [it.rect.min, it.rect.max, it.velocity, it.mouth]);
    let SunBand { centre, spread, heading, growth } = climate.band;
    last_id.0.max(*cycles) < MOST_COUNTED
        && are_in_range(obstacles.chain(teleporters).flat_map(|vector| [vector.x, vector.y]))
        && scenery.zones.len() <= MOST_ZONES
        && scenery.zones.iter().all(|zone| {
            [zone.light, zone.cost_multiplier].iter().all(|factor| (0.0..=1000.0).contains(factor))
        })
        && are_in_range([economy.multiplier].into_iter().chain(economy.aside))
        && economy.patience > i64::MIN / 2
        && are_in_range([climate.shade, climate.total_energy, centre, spread])
        && [heading, growth].iter().all(|way| (-1..=1).contains(way))
        && climate.day_clock < u32::MAX
        && climate.replanting_clock < u64::MAX / 2
}
