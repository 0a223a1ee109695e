//! What a world logically is: its bots, its shots and the environment that they share.
//!
//! These types say nothing of how a stepper stores them, and hold no rule. A [`Bot`] is made of named parts, so that
//! a rule can ask for just those that it reads and changes.

mod behaviour;
mod bot;
mod environment;
mod heredity;
mod history;
mod shot;
mod species;
mod tie;

pub(crate) use self::behaviour::{Attacker, Behaviour, DEEDS, Deed, Tally};
pub(crate) use self::bot::{
    Affliction, Afflictions, Bot, BotId, BotRef, BotSource, Forces, Heading, Identity, Life, Motion,
    Remembered, Reserves, Status, Substances, ZoneId,
};
pub(crate) use self::environment::{Climate, Economy, Environment, SunBand};
pub(crate) use self::heredity::{Fertility, Genotype, Heredity, Inheritance, Sperm, Virus};
pub use self::history::Cause;
pub(crate) use self::history::{BotHistory, Handle, LifeEvents, LineageId, Report};
pub(crate) use self::shot::{Serial, Shot, ShotKind, Toxin};
pub(crate) use self::species::{Headcount, SpeciesId, SpeciesTable, Taxon};
pub(crate) use self::tie::{Tie, TieKind, Ties};
pub(crate) use crate::scenario::bots::MOST_TIES;
