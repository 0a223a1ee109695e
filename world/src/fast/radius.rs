//! The cache of a bot's radius.
//!
//! A radius takes a logarithm and a cube root, which are one long chain of steps. The processor overlaps the chains of
//! several bots only if no unpredictable branch comes between them, so the passes that change many bodies renew those
//! caches together.

use std::ops::IndexMut;

use super::bot::Bot;
use crate::rules::body::size;
use crate::scenario::settings::Physics;
use crate::state::Reserves;

/// The [bare radius](size::bare_radius) of the body that the bot last had.
#[derive(Clone, Copy, Default)]
pub(crate) struct RadiusCache {
    body: f64,
    bare_radius: f64,
}

impl RadiusCache {
    #[inline(always)]
    fn is_of(self, body: f64) -> bool {
        body.to_bits() == self.body.to_bits()
    }

    /// The radius that goes with these reserves. It renews the cache if the body has changed.
    #[inline(always)]
    pub fn radius(&mut self, Reserves { body, chloroplasts, .. }: Reserves, physics: &Physics) -> f64 {
        if !self.is_of(body) {
            *self = Self { body, bare_radius: size::bare_radius(body) };
        }
        size::with_chloroplasts(self.bare_radius, chloroplasts, physics)
    }

    /// Renews the caches of the bots at these indices, of which there may be at most `MOST`.
    #[inline(always)]
    pub fn renew<const MOST: usize>(
        bots: &mut (impl IndexMut<usize, Output = Bot> + ?Sized),
        indices: impl Iterator<Item = usize>,
    ) {
        let (mut changed, mut values, mut count) = ([0; MOST], [0.0; MOST], 0);
        for index in indices {
            let Bot { reserves, radius_cache, .. } = &bots[index];
            (changed[count], values[count]) = (index, reserves.body);
            count += usize::from(!radius_cache.is_of(reserves.body));
        }
        size::to_bare_radii(&mut values[..count]);
        for (&index, &bare_radius) in changed[..count].iter().zip(&values) {
            let bot = &mut bots[index];
            bot.radius_cache = Self { body: bot.reserves.body, bare_radius };
        }
    }
}

impl Bot {
    /// Lets the radius follow the body and the chloroplasts.
    #[inline(always)]
    pub fn resize(&mut self, physics: &Physics) {
        self.motion.radius = self.radius_cache.radius(self.reserves, physics);
    }

    /// Whether [`resize`](Self::resize) is sure to change nothing.
    #[inline(always)]
    pub fn is_sized(&self, physics: &Physics) -> bool {
        let radius =
            size::with_chloroplasts(self.radius_cache.bare_radius, self.reserves.chloroplasts, physics);
        self.radius_cache.is_of(self.reserves.body) && self.motion.radius.to_bits() == radius.to_bits()
    }
}
