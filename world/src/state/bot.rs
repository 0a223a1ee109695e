//! One bot, in named parts.

use darwinjit_runtime::Memory;
use serde::{Deserialize, Serialize};

use super::{Behaviour, BotHistory, Fertility, Genotype, Heredity, Inheritance, SpeciesId, Ties, Virus};
use crate::math::Vec2;
use crate::scenario::Switches;

/// A living bot or a corpse, with all that it is and holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bot {
    pub identity: Identity,
    pub motion: Motion,
    pub heading: Heading,
    pub forces: Forces,
    pub reserves: Reserves,
    pub substances: Substances,
    pub remembered: Remembered,
    pub life: Life,
    pub afflictions: Afflictions,
    pub ties: Ties,
    pub genotype: Genotype,
    pub heredity: Heredity,
    pub inheritance: Inheritance,
    pub fertility: Fertility,
    pub virus: Virus,
    pub history: BotHistory,
    pub behaviour: Behaviour,
    pub memory: Memory,
}

/// The parts of a bot that views and statistics read. Either stepper can lend these without copying the whole bot.
#[derive(Clone, Copy)]
pub(crate) struct BotRef<'a> {
    pub identity: Identity,
    pub motion: Motion,
    pub heading: Heading,
    pub reserves: Reserves,
    pub substances: Substances,
    pub life: Life,
    pub ties: &'a Ties,
    pub genotype: &'a Genotype,
    pub heredity: &'a Heredity,
    pub fertility: &'a Fertility,
    pub history: &'a BotHistory,
    pub behaviour: &'a Behaviour,
}

impl Bot {
    #[inline]
    pub fn parts(&self) -> BotRef<'_> {
        let &Self { identity, motion, heading, reserves, substances, life, .. } = self;
        let Self { ties, genotype, heredity, fertility, history, behaviour, .. } = self;
        BotRef {
            behaviour,
            identity,
            motion,
            heading,
            reserves,
            substances,
            life,
            ties,
            genotype,
            heredity,
            fertility,
            history,
        }
    }
}

/// The bots that a stepper starts from: a world's founders, or those of a checkpoint. They are made one by one and in any
/// order, so that a large world is never in memory twice.
pub(crate) trait BotSource: Sync {
    fn count(&self) -> usize;

    /// The id and the position of the bot with this number, counted from 0.
    fn locate(&self, number: usize) -> (BotId, Vec2);

    fn make(&self, number: usize) -> Bot;
}

/// A bot's number. Ids count from 1 in order of creation, and are never used twice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct BotId(pub u64);

impl BotId {
    /// No bot. The world's own random draws are made under this id.
    pub const NONE: Self = Self(0);

    /// Counts on from the last id that was given out, and returns the new one.
    pub fn advance(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}

/// Checkpoints store the position of a status in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Status {
    /// It runs its DNA and acts.
    Active,
    /// It lives, but neither runs its DNA nor acts.
    Inert,
    Corpse,
}

/// Who a bot is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Identity {
    pub id: BotId,
    /// [`BotId::NONE`] for a bot that was put into the world.
    pub parent: BotId,
    /// [`SpeciesId::NONE`] for a corpse.
    pub species: SpeciesId,
    pub status: Status,
    pub switches: Switches,
}

impl Identity {
    #[inline(always)]
    pub fn is_active(self) -> bool {
        self.status == Status::Active
    }

    #[inline(always)]
    pub fn is_alive(self) -> bool {
        self.status != Status::Corpse
    }

    #[inline(always)]
    pub fn is_corpse(self) -> bool {
        self.status == Status::Corpse
    }

    /// A corpse is never a plant.
    #[inline(always)]
    pub fn is_plant(self) -> bool {
        self.has(Switches::PLANT)
    }

    #[inline(always)]
    pub fn has(self, switch: Switches) -> bool {
        self.switches.contains(switch)
    }
}

/// A bot as a moving disc.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub(crate) struct Motion {
    pub position: Vec2,
    /// It follows the body and the chloroplasts, but only at the points of a cycle at which a rule says so.
    pub radius: f64,
    pub mass: f64,
    pub velocity: Vec2,
    /// How far it moved in the last completed cycle, pushes included.
    pub displacement: Vec2,
    /// Where it stood when this cycle began, or after its last jump.
    pub origin: Vec2,
    /// From 0, with which it sinks to the bottom of a pond, to 1.
    pub buoyancy: f64,
    pub anchored: bool,
    /// The zone in which it began this cycle, and whose prices it pays.
    pub zone: ZoneId,
}

/// A zone's place in the world's list, counted from 1. It is 0 outside all zones, and between two cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ZoneId(pub u8);

/// The way that a bot faces, and how fast that changes by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Heading {
    /// In radians, counter-clockwise on the screen from `+x`.
    pub angle: f64,
    /// The unit vector at that angle.
    pub forward: Vec2,
    /// In radians a cycle.
    pub spin: f64,
}

impl Heading {
    #[inline(always)]
    pub fn new(angle: f64, spin: f64) -> Self {
        Self { angle, forward: Vec2::direction(angle), spin }
    }
}

/// What the forces phase collects for the move. The move uses it up, so it is all 0 between two cycles.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Forces {
    pub impulse: Vec2,
    /// What walls and obstacles take off the impulse. Static friction does not hold against it.
    pub brake: Vec2,
    /// The fluid that the bot has to move along with itself.
    pub added_mass: f64,
}

/// What a bot lives on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Reserves {
    pub energy: f64,
    pub body: f64,
    pub chloroplasts: f64,
}

/// What a bot makes, on purpose or not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Substances {
    pub shell: f64,
    pub slime: f64,
    pub venom: f64,
    pub poison: f64,
    pub waste: f64,
    pub permanent_waste: f64,
}

/// The energy and the body that a bot had when it last sensed itself. Pain, pleasure and shock compare with these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Remembered {
    pub energy: f64,
    pub body: f64,
}

/// A bot's counters.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Life {
    pub age: u32,
    /// For a corpse, the cycles since its last step of decay.
    pub decay_clock: u32,
    pub kills: i16,
    /// The cycles that a `multibot_only` bot has left. It runs down while the bot has no partner of its own species.
    pub patience: u8,
    /// The lit cycles that must pass before it tries to share chloroplasts again.
    pub chloroplast_delay: u8,
    /// Whether it fails the next death test, whatever its energy and body.
    pub doomed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Afflictions {
    pub paralysis: Affliction,
    pub poisoning: Affliction,
}

/// Paralysis or poisoning: a value that is written into one cell in every cycle for a while. Checkpoints store these
/// fields in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Affliction {
    /// The cycles left. A fraction stays when the affliction ends, and adds to the next one.
    pub count: f64,
    /// The count at the last write, rounded down. `.paralyzed` or `.poisoned` shows it.
    pub shown: i16,
    /// The address that is written, or 0 for none.
    pub target: i16,
    pub value: i16,
    pub on: bool,
}
