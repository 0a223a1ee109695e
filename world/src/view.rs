//! A bot as programs read it.

use std::fmt;

use darwinjit_compiler::Dna;
use darwinjit_runtime::Memory;

use crate::World;
use crate::bot::Bot;
use crate::math::UNITS_PER_RADIAN;
use crate::senses::Observer;

/// A bot or a corpse, between two cycles.
#[derive(Clone, Copy)]
pub struct BotView<'a> {
    pub(crate) world: &'a World,
    pub(crate) bot: &'a Bot,
}

macro_rules! amounts {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(self) -> f64 {
            self.bot.$name
        }
    )*};
}

impl<'a> BotView<'a> {
    /// Counted from 1 in order of creation, and never used twice.
    #[inline]
    pub fn id(self) -> u64 {
        self.bot.id.0
    }

    /// The name of its species. A corpse has none.
    pub fn species(self) -> Option<&'a str> {
        self.bot.is_alive().then(|| self.world.state.register.entry(self.bot.species).name.as_str())
    }

    /// Its centre. `y` grows downwards.
    #[inline]
    pub fn position(self) -> [f64; 2] {
        [self.bot.position.x, self.bot.position.y]
    }

    /// In field units a cycle.
    pub fn velocity(self) -> [f64; 2] {
        [self.bot.velocity.x, self.bot.velocity.y]
    }

    /// Its heading in 1256ths of a turn, counter-clockwise from `+x`. A spinning bot's can lie outside one turn.
    #[inline]
    pub fn aim(self) -> f64 {
        self.bot.heading * UNITS_PER_RADIAN
    }

    amounts! {
        /// Its energy.
        energy,
        /// Its body, worth 10 energy a unit.
        body,
        /// Its radius.
        radius,
        /// Its mass, as the last forces phase found it.
        mass,
        /// Its waste, without the permanent waste.
        waste,
        /// Its shell.
        shell,
        /// Its slime.
        slime,
        /// Its venom.
        venom,
        /// Its poison.
        poison,
        /// Its chloroplasts.
        chloroplasts,
    }

    /// The cycles that it has lived.
    pub fn age(self) -> u64 {
        self.bot.age.into()
    }

    /// 0 for a founder.
    pub fn generation(self) -> u64 {
        self.bot.heredity.generation.into()
    }

    /// Its own and its ancestors', since its species was founded.
    pub fn mutations(self) -> u64 {
        self.bot.heredity.mutations.into()
    }

    /// Red, green and blue. Mutations shift it.
    pub fn color(self) -> [u8; 3] {
        self.bot.heredity.color
    }

    /// Whether it is a corpse.
    #[inline]
    pub fn is_corpse(self) -> bool {
        self.bot.is_corpse()
    }

    /// Whether it is a living member of a plant species.
    #[inline]
    pub fn is_plant(self) -> bool {
        self.bot.is_plant()
    }

    /// Its DNA.
    pub fn dna(self) -> &'a Dna {
        self.bot.genome.dna()
    }

    /// The ids of its partners, in the order of its ties.
    pub fn ties(self) -> impl Iterator<Item = u64> + use<'a> {
        self.bot.ties.iter().map(|tie| tie.partner_id.0)
    }

    /// A copy of its memory, with every sense filled in whether or not its DNA reads it.
    pub fn memory(self) -> Memory {
        let World { setup, workshop, .. } = self.world;
        Observer::new(&workshop.scene, &setup.scenario.settings, setup.method).whole_memory(self.bot)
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
