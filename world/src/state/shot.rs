//! A shot in flight.

use std::sync::Arc;

use darwinjit_compiler::Token;
use serde::{Deserialize, Serialize};

use super::{BotId, LineageId, SpeciesId, Sperm};
use crate::math::Vec2;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shot {
    pub position: Vec2,
    pub velocity: Vec2,
    /// Where it was before its last step. A victim tastes it as coming from there.
    pub previous: Vec2,
    pub age: u32,
    /// That of its owner.
    pub species: SpeciesId,
    /// The greatest age that it reaches.
    pub range: f64,
    pub value: f64,
    pub serial: Serial,
    pub kind: ShotKind,
}

/// A shot's place in the order of creation, in which the hits on one victim are applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Serial {
    /// The cycle, and in the lowest three bits the step of the cycle that made it.
    pub step: u64,
    pub owner: BotId,
    /// It tells apart the shots that one victim returns in one cycle.
    pub number: u32,
}

/// What a bot's venom or poison writes, and where: the values of `.vloc` and `.venval`, or of `.ploc` and `.pval`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Toxin {
    pub location: i16,
    pub value: i16,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ShotKind {
    TakeEnergy,
    Energy,
    Venom(Toxin),
    Waste,
    Poison(Toxin),
    TakeBody,
    /// A gene, and the lineage of the bot that launched it. The boxes keep all other shots small.
    Virus(Box<(Arc<Vec<Token>>, LineageId)>),
    /// A shot at a multiple of 1000 tastes of sperm, and carries none.
    Sperm(Option<Box<Sperm>>),
    /// It writes to the cell at this address.
    Memory(i16),
}

impl ShotKind {
    /// The lineage that becomes a second parent if the DNA in this shot gets into a genome.
    pub fn donor(&self) -> Option<LineageId> {
        match self {
            Self::Virus(virus) => Some(virus.1),
            Self::Sperm(Some(sperm)) => Some(sperm.donor),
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
