//! The parallel loops that apply the rules. `Fast::run_passes` calls them in order.
//!
//! Each type here owns the lists that its passes fill, and keeps their capacity from cycle to cycle. What happens to a
//! single bot in each phase is in `per_bot.rs`, and that is where a new rule usually goes.

mod actions;
mod ageing;
mod births;
mod collisions;
mod dna;
mod finishing;
mod forces;
mod per_bot;
mod pile;
mod removal;
mod sensing;
mod shooting;
mod sunlight;
mod thinking;
mod ties;

#[cfg(test)]
pub(super) use self::collisions::find_contacts;
#[cfg(test)]
pub(super) use self::shooting::Meeting;
pub(super) use self::sunlight::replant;
use super::bot::Bots;
use super::parallel::{Sharded, Slot};
use super::sight::Snapshot;
use super::space::ObstacleGrid;
use crate::scenario::Teleporter;

#[derive(Default)]
pub(super) struct Passes {
    pub thinking: thinking::Thinking,
    pub shooting: shooting::Shooting,
    pub forces: forces::Forces,
    pub collisions: collisions::Collisions,
    pub ties: ties::Ties,
    pub actions: actions::Actions,
    pub sensing: sensing::Sensing,
    pub ageing: ageing::Ageing,
    pub births: births::Births,
    pub removal: removal::Removal,
    pub sunlight: sunlight::Sunlight,
}

/// What bots and shots move among in the first half of a cycle.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    /// That of the last cycle.
    pub snapshot: &'a Snapshot,
    pub obstacles: &'a ObstacleGrid,
    pub teleporters: &'a [Teleporter],
}

/// Empties a list, and returns its bots in order of their ids.
fn in_id_order(listed: &mut Sharded<Slot>, bots: &Bots) -> Vec<Slot> {
    let mut slots: Vec<Slot> = listed.drain().collect();
    slots.sort_unstable_by_key(|&slot| bots[slot].identity.id);
    slots
}
