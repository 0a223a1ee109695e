//! What a bot carries for the statistics and the phylogeny. None of it affects the world's future.

use darwinjit_runtime::Genome;
use serde::{Deserialize, Serialize};

use super::{Attacker, Behaviour, BotId, Genotype, Identity, SpeciesId};
use crate::scenario::Operators;

/// The number of a node of the phylogeny.
///
/// Of `n` islands, island `i` numbers its nodes `i + 1`, `i + 1 + n` and so on. Common tools read an id into 32 bits,
/// which leaves no room to put the island in front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct LineageId(pub u64);

impl LineageId {
    pub const NONE: Self = Self(0);

    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

bitflags::bitflags! {
    /// What has happened to a bot in this cycle.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct LifeEvents: u16 {
        const BORN = 1;
        /// It was put in as a repopulated plant.
        const PLANTED = 1 << 1;
        const MUTATED = 1 << 2;
        /// It has deleted a gene with `.delgene`.
        const SPLICED = 1 << 3;
        const INFECTED = 1 << 4;
        /// It is a child of two parents.
        const MATED = 1 << 5;
        /// Another bot has fed on it with a shot.
        const BITTEN = 1 << 6;
        /// Another bot has fed on it through a tie.
        const ROBBED = 1 << 7;
        const DIED = 1 << 8;
    }
}

impl LifeEvents {
    /// The events that lead to a [`Report`]. The other two only decide the cause of a death.
    pub const REPORTED: Self = Self::BITTEN.union(Self::ROBBED).complement();
}

/// A bot's place in the phylogeny, and notes on this cycle that are cleared when it ends.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BotHistory {
    pub events: LifeEvents,
    /// The operators that have changed its genome in this cycle.
    pub operators: Operators,
    /// Why it has died in this cycle, and the species that it had until then.
    pub death: Option<(Cause, SpeciesId)>,
    pub lineage: LineageId,
    /// The lineage of the sperm or the virus that has changed its genome in this cycle.
    pub donor: LineageId,
}

impl BotHistory {
    /// Notes that a bot dies, unless it is a corpse already.
    #[cold]
    pub fn note_death(&mut self, bot: Identity, cause: Cause) {
        if bot.is_alive() {
            self.events |= LifeEvents::DIED;
            self.death = Some((cause, bot.species));
        }
    }

    /// Clears the notes on this cycle, and returns them if there is anything to report.
    #[inline(always)]
    pub fn take_report(
        &mut self,
        bot: Identity,
        age: u32,
        genotype: &Genotype,
        behaviour: &mut Behaviour,
        handle: Option<Handle>,
    ) -> Option<Report> {
        let events = std::mem::take(&mut self.events);
        if events.is_empty() {
            return None;
        }
        let attacker = behaviour.attacker.take();
        events.intersects(LifeEvents::REPORTED).then(|| {
            let death = self.death.take();
            Report {
                id: bot.id,
                parent: bot.parent,
                species: death.map_or(bot.species, |(_, species)| species),
                age,
                events,
                operators: std::mem::take(&mut self.operators),
                cause: death.map(|(cause, _)| cause),
                lineage: self.lineage,
                donor: std::mem::take(&mut self.donor),
                genome: genotype.genome.clone(),
                handle,
                behaviour: death.map(|_| Box::new(behaviour.clone())),
                killer: attacker.filter(|_| matches!(death, Some((Cause::Shot | Cause::Drained, _)))),
                living_killer: None,
            }
        })
    }
}

/// The name by which a stepper knows one of its bots. It holds until the next step, or until a bot is added or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Handle(pub u32);

/// What a stepper tells the history of a bot that was born, has changed its genome or has died in a cycle.
pub(crate) struct Report {
    pub id: BotId,
    pub parent: BotId,
    /// For a bot that has died, the species that it had.
    pub species: SpeciesId,
    pub age: u32,
    pub operators: Operators,
    pub events: LifeEvents,
    pub cause: Option<Cause>,
    /// The lineage that it had when the cycle began. For a newborn, that of its parent.
    pub lineage: LineageId,
    pub donor: LineageId,
    pub genome: Genome,
    /// `None` if it has left the world.
    pub handle: Option<Handle>,
    /// For a bot that has died: what it has done, the bot that killed it, and that bot's handle if it still lives.
    pub behaviour: Option<Box<Behaviour>>,
    pub killer: Option<Attacker>,
    pub living_killer: Option<Handle>,
}

/// Why a bot died.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// Its energy ran out, with nobody feeding on it in that cycle.
    #[default]
    Starved,
    /// Its body ran out, with nobody feeding on it in that cycle.
    Wasted,
    /// A feeding shot hit it in its last cycle.
    Shot,
    /// A partner fed on it through a tie in its last cycle.
    Drained,
    /// It was `multibot_only`, and alone for too long.
    Lonely,
    /// It offered a child too little, under `rules.kill_stingy_parents`.
    Stingy,
    /// It outgrew `rules.max_body`.
    Giant,
    /// An event or an edit took it out of the world.
    Removed,
}

impl Cause {
    /// Every cause. A later release may add to the end.
    pub const ALL: &[Self] = &[
        Self::Starved,
        Self::Wasted,
        Self::Shot,
        Self::Drained,
        Self::Lonely,
        Self::Stingy,
        Self::Giant,
        Self::Removed,
    ];

    /// One word in lower case.
    pub fn name(self) -> &'static str {
        ["starved", "wasted", "shot", "drained", "lonely", "stingy", "giant", "removed"][self as usize]
    }
}
