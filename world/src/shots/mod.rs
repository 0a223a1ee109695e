//! Shots and viruses: firing them, their flight, and what a hit does.

mod effects;
mod firing;
mod flight;
mod virus;

use std::sync::Arc;

use darwinjit_compiler::Token;

use serde::{Deserialize, Serialize};

pub(crate) use self::effects::strike;
pub(crate) use self::firing::{fire, from_corpse, overflow};
pub(crate) use self::flight::{Meeting, stride};
pub(crate) use self::virus::tend_virus;
use crate::body::Toxin;
use crate::bot::{Bot, BotId};
use crate::cycle::Cycle;
use crate::lineage::LineageId;
use crate::math::Vec2;
use crate::parallel::Slot;
use crate::reproduction::Sperm;
use crate::species::SpeciesId;

/// How fast a shot leaves its owner.
const MUZZLE_SPEED: f64 = 40.0;

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    TakeEnergy,
    Energy,
    Venom(Toxin),
    Waste,
    Poison(Toxin),
    TakeBody,
    /// With the lineage of the bot that launched it.
    Virus(Arc<Vec<Token>>, LineageId),
    Sperm(Option<Sperm>),
    /// For the cell at this address.
    Memory(i16),
}

impl Kind {
    /// The lineage that becomes a second parent if the DNA in this takes.
    pub fn donor(&self) -> Option<LineageId> {
        match self {
            Self::Virus(_, donor) | Self::Sperm(Some(Sperm { donor, .. })) => Some(*donor),
            _ => None,
        }
    }

    /// What the victim tastes.
    pub fn flavour(&self) -> i16 {
        match *self {
            Self::TakeEnergy => -1,
            Self::Energy => -2,
            Self::Venom(_) => -3,
            Self::Waste => -4,
            Self::Poison(_) => -5,
            Self::TakeBody => -6,
            Self::Virus(..) => -7,
            Self::Sperm(_) => -8,
            Self::Memory(address) => address,
        }
    }
}

/// The steps of a cycle that create shots, in their order.
#[derive(Clone, Copy)]
enum Stage {
    Returned,
    Decay,
    Virus,
    Overflow,
    Fired,
}

/// A shot's place in the order of creation: by cycle and step, then by owner, then one after another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Serial {
    step: u64,
    pub owner: BotId,
    number: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Shot {
    pub position: Vec2,
    pub velocity: Vec2,
    pub previous: Vec2,
    pub age: u32,
    /// The owner's, for as long as that exists.
    pub owner_slot: Slot,
    /// In cycles.
    pub range: f64,
    pub value: f64,
    pub serial: Serial,
    pub species: SpeciesId,
    pub kind: Kind,
}

impl Shot {
    /// A shot without value or range.
    #[inline]
    fn new(owner: &Bot, kind: Kind, [position, velocity]: [Vec2; 2], stage: Stage, cycle: &Cycle) -> Self {
        Self {
            position,
            velocity,
            previous: position - velocity,
            age: 0,
            owner_slot: owner.slot,
            range: 0.0,
            value: 0.0,
            serial: Serial { step: cycle.number << 3 | stage as u64, owner: owner.id, number: 0 },
            species: owner.species,
            kind,
        }
    }
}
