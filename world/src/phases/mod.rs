//! The parallel loops that apply the rules, one module for each. `World::step` calls them in order.
//!
//! A phase owns the lists that it fills, and keeps their room from cycle to cycle. Only two passes visit every bot:
//! thinking, and the actions. All other steps visit lists of the few bots that need them at that very time. The
//! rest feel their forces just before they collide or move, and age just after their actions.

mod actions;
mod ageing;
mod births;
mod closing;
mod collisions;
mod forces;
mod removal;
mod sensing;
mod shooting;
mod sunlight;
mod tethers;
mod thinker;
mod thinking;
mod whereabouts;

pub(crate) use self::actions::Actions;
pub(crate) use self::ageing::Ageing;
pub(crate) use self::births::Births;
pub(crate) use self::closing::Closing;
pub(crate) use self::collisions::Collisions;
#[cfg(test)]
pub(crate) use self::collisions::find_contacts;
pub(crate) use self::forces::Forces;
pub(crate) use self::removal::Removal;
pub(crate) use self::sensing::Sensing;
pub(crate) use self::shooting::Shooting;
pub(crate) use self::sunlight::{Sunlight, replant};
pub(crate) use self::tethers::Tethers;
pub(crate) use self::thinking::Thinking;
pub(crate) use self::whereabouts::Whereabouts;
use crate::bot::Bot;
use crate::parallel::{Sharded, Slot};

/// Empties a list, and gives its bots in order of their ids.
fn in_id_order(listed: &mut Sharded<Slot>, bots: &Sharded<Bot>) -> Vec<Slot> {
    let mut slots: Vec<Slot> = listed.drain().collect();
    slots.sort_unstable_by_key(|&slot| bots[slot].id);
    slots
}
