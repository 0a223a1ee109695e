//! What a run is given besides its memory.

use darwinjit_compiler::unstable::arithmetic::{Environment, field_scale, mix};

/// The key of one bot's random draws in one cycle. A `rnd` at token position `p` draws from `mix(key, p)`.
#[inline]
pub const fn draws(seed: u64, cycle: u64, bot: u64) -> u64 {
    mix(mix(seed, cycle), bot)
}

/// The key of a run's random draws, and the bot's place for `angle` and `dist`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surroundings(pub(crate) Environment);

impl Surroundings {
    /// A bot at 0, 0 in a field of at most 32000 a side, with a key from [`draws`].
    #[inline]
    pub const fn new(draws: u64) -> Surroundings {
        Surroundings(Environment { draws, ..Environment::NOWHERE })
    }

    /// Sets the key of the random draws.
    #[inline]
    #[must_use]
    pub const fn draws(mut self, draws: u64) -> Surroundings {
        self.0.draws = draws;
        self
    }

    /// Sets the bot's true position.
    #[inline]
    #[must_use]
    pub const fn position(mut self, x: f32, y: f32) -> Surroundings {
        self.0.place.position = [x, y];
        self
    }

    /// Sets the size of the field. DNA sees a side longer than 32000 scaled to fit a cell.
    #[inline]
    #[must_use]
    pub fn field(mut self, width: u32, height: u32) -> Surroundings {
        self.0.place.scale = [field_scale(width), field_scale(height)];
        self
    }
}
