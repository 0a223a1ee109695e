//! A bot as programs read it.

use std::fmt;

use darwinjit_compiler::Dna;
use darwinjit_runtime::{GenomeId, Memory};

use super::World;
use crate::history::behaviour::Behaviour;
use crate::math::UNITS_PER_RADIAN;
use crate::state::{BotRef, Handle};

/// A bot or a corpse, between two cycles.
#[derive(Clone, Copy)]
pub struct BotView<'a> {
    pub(super) world: &'a World,
    pub(super) handle: Handle,
}

macro_rules! amounts {
    ($($(#[$doc:meta])* $part:ident.$name:ident,)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self) -> f64 {
            self.parts().$part.$name
        }
    )*};
}

impl<'a> BotView<'a> {
    #[inline(always)]
    pub(super) fn parts(self) -> BotRef<'a> {
        self.world.stepper.parts(self.handle)
    }

    /// Counted from 1 in order of creation, and never used twice.
    #[inline]
    pub fn id(self) -> u64 {
        self.parts().identity.id.0
    }

    /// The name of its species. A corpse has none.
    pub fn species(self) -> Option<&'a str> {
        let identity = self.parts().identity;
        identity.is_alive().then(|| self.world.environment.species.entry(identity.species).name.as_str())
    }

    /// Its centre. `y` grows downwards.
    #[inline]
    pub fn position(self) -> [f64; 2] {
        let position = self.parts().motion.position;
        [position.x, position.y]
    }

    /// In field units a cycle.
    pub fn velocity(self) -> [f64; 2] {
        let velocity = self.parts().motion.velocity;
        [velocity.x, velocity.y]
    }

    /// Its heading in 1256ths of a turn, counter-clockwise from `+x`. A spinning bot's can lie outside one turn.
    #[inline]
    pub fn aim(self) -> f64 {
        self.parts().heading.angle * UNITS_PER_RADIAN
    }

    amounts! {
        /// Its energy.
        reserves.energy,
        /// Its body, worth 10 energy a unit.
        reserves.body,
        /// Its radius.
        motion.radius,
        /// Its mass, as the last forces phase found it.
        motion.mass,
        /// Its waste, without the permanent waste.
        substances.waste,
        /// Its shell.
        substances.shell,
        /// Its slime.
        substances.slime,
        /// Its venom.
        substances.venom,
        /// Its poison.
        substances.poison,
        /// Its chloroplasts.
        reserves.chloroplasts,
    }

    /// The cycles that it has lived.
    pub fn age(self) -> u64 {
        self.parts().life.age.into()
    }

    /// 0 for a founder.
    pub fn generation(self) -> u64 {
        self.parts().heredity.generation.into()
    }

    /// Its own and its ancestors', since its species was founded.
    pub fn mutations(self) -> u64 {
        self.parts().heredity.mutations.into()
    }

    /// Red, green and blue. Mutations shift it.
    pub fn color(self) -> [u8; 3] {
        self.parts().heredity.color
    }

    /// Whether it is a corpse.
    #[inline]
    pub fn is_corpse(self) -> bool {
        self.parts().identity.is_corpse()
    }

    /// Whether it is a living member of a plant species.
    #[inline]
    pub fn is_plant(self) -> bool {
        self.parts().identity.is_plant()
    }

    /// Its DNA.
    pub fn dna(self) -> &'a Dna {
        self.parts().genotype.genome.dna()
    }

    /// The length of its DNA, as `.dnalen` counts it.
    pub fn dna_length(self) -> usize {
        self.parts().genotype.genome.facts().length()
    }

    /// The number of its genes.
    pub fn genes(self) -> usize {
        self.parts().genotype.genome.facts().genes
    }

    /// It is equal for the bots of one world that have the same DNA, and costs nothing to compare.
    #[doc(hidden)]
    pub fn genome_id(self) -> GenomeId {
        self.parts().genotype.genome.id()
    }

    /// What it has done in its life. A corpse's figures have no meaning.
    pub fn behaviour(self) -> Behaviour {
        Behaviour::of(&self.parts().behaviour.whole())
    }

    /// The id of its parent, unless it was put into the world.
    pub fn parent(self) -> Option<u64> {
        Some(self.parts().identity.parent.0).filter(|&id| id != 0)
    }

    /// The ids of its partners, in the order of its ties.
    pub fn ties(self) -> impl Iterator<Item = u64> + use<'a> {
        self.parts().ties.ends.iter().map(|tie| tie.partner.0)
    }

    /// A copy of its memory, with every sense filled in whether or not its DNA reads it.
    pub fn memory(self) -> Memory {
        self.world.stepper.memory(self.handle, self.world.settings())
    }
}

impl fmt::Debug for BotView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BotView")
            .field("id", &self.id())
            .field("species", &self.species())
            .finish_non_exhaustive()
    }
}
