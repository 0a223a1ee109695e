//! Shots and viruses: firing them, their flight, and what a hit does.

pub(crate) mod firing;
pub(crate) mod flight;
pub(crate) mod hits;
pub(crate) mod virus;

use crate::math::Vec2;
use crate::rules::Cycle;
use crate::state::{Identity, Serial, Shot, ShotKind};

/// How fast a shot leaves its owner.
const MUZZLE_SPEED: f64 = 40.0;

/// The steps of a cycle that create shots, in their order.
#[derive(Clone, Copy)]
enum Source {
    Returned,
    Decay,
    Virus,
    Overflow,
    Fired,
}

impl Shot {
    /// Whether its owner fired it on purpose. Only such a shot counts in the owner's behaviour.
    #[inline]
    pub fn is_aimed(&self) -> bool {
        [Source::Virus as u64, Source::Fired as u64].contains(&(self.serial.step & 7))
    }
}

/// A shot that has neither a value nor a range yet.
#[inline]
fn new_shot(
    owner: Identity,
    kind: ShotKind,
    [position, velocity]: [Vec2; 2],
    source: Source,
    cycle: &Cycle,
) -> Shot {
    Shot {
        position,
        velocity,
        previous: position - velocity,
        age: 0,
        species: owner.species,
        range: 0.0,
        value: 0.0,
        serial: Serial { step: cycle.number << 3 | source as u64, owner: owner.id, number: 0 },
        kind,
    }
}
