//! Random draws. Each is fixed by the seed, the cycle, a bot's id and a purpose, so none depends on the order
//! in which bots are handled, and no generator outlives a cycle.

use std::f64::consts::TAU;

use darwinjit_runtime::mix;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{RngCore, SeedableRng};

use crate::math::{CAP, limit};
use crate::state::BotId;

/// What a stream of draws is for. A purpose's position in this list seeds its stream, so add new ones at the end.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Founding,
    FirstHits,
    ReturnedHits,
    Teleport,
    Brownian,
    Decay,
    Transfer,
    Virus,
    Mutation,
    RateChange,
    Digestion,
    WasteHarm,
    Overflow,
    Scatter,
    Tie,
    RequestCoin,
    PlantLottery,
    Child,
    Scenery,
    Sun,
    Emigration,
    Destination,
    Selection,
    /// Not a purpose. It counts those above.
    Count,
}

/// The source of all streams of one cycle: a key for each purpose.
pub(crate) struct Chance([u64; Purpose::Count as usize]);

impl Chance {
    /// Keeps these streams apart from those of the DNA, which start from the same seed.
    const WORLD: u64 = u64::MAX;

    pub fn new(seed: u64, cycle: u64) -> Self {
        let key = mix(mix(seed, Self::WORLD), cycle);
        Self(std::array::from_fn(|purpose| mix(key, purpose as u64)))
    }

    #[inline]
    fn key(&self, bot: BotId, purpose: Purpose) -> u64 {
        mix(self.0[purpose as usize], bot.0)
    }

    /// One uniform draw between 0 and 1, for a purpose that needs no more.
    #[inline]
    pub fn once(&self, bot: BotId, purpose: Purpose) -> f64 {
        fraction(self.key(bot, purpose))
    }

    /// One uniform whole number from `low` to `high`, for a purpose that needs no more.
    #[inline]
    pub fn once_between(&self, bot: BotId, purpose: Purpose, low: i32, high: i32) -> i32 {
        between(self.key(bot, purpose), low, high)
    }

    #[inline]
    pub fn dice(&self, bot: BotId, purpose: Purpose) -> Dice {
        Dice { key: self.key(bot, purpose), generator: None }
    }
}

/// Strictly between 0 and 1.
#[inline]
fn fraction(bits: u64) -> f64 {
    ((bits >> 12) as i64 as f64 + 0.5) / (1u64 << 52) as f64
}

#[inline]
fn below(bits: u64, count: u64) -> u64 {
    ((u128::from(bits) * u128::from(count)) >> 64) as u64
}

#[inline]
fn between(bits: u64, low: i32, high: i32) -> i32 {
    low + below(bits, (high - low + 1) as u64) as i32
}

/// A stream of draws. Many streams are never drawn from, so the generator is seeded at the first draw.
pub(crate) struct Dice {
    key: u64,
    generator: Option<Xoshiro256PlusPlus>,
}

/// What `Xoshiro256PlusPlus::seed_from_u64` gives, in a quarter of the time.
#[inline(always)]
fn seeded(key: u64) -> Xoshiro256PlusPlus {
    let mut seed = [0; 32];
    seed.as_chunks_mut()
        .0
        .iter_mut()
        .zip(0..)
        .for_each(|(word, place)| *word = mix(key, place).to_le_bytes());
    Xoshiro256PlusPlus::from_seed(seed)
}

impl Dice {
    #[inline(always)]
    fn next(&mut self) -> u64 {
        match &mut self.generator {
            Some(generator) => generator.next_u64(),
            None => self.generator.insert(seeded(self.key)).next_u64(),
        }
    }

    /// Strictly between 0 and 1.
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        fraction(self.next())
    }

    /// Between −1 and 1.
    pub fn signed(&mut self) -> f64 {
        2.0 * self.uniform() - 1.0
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    pub fn coin(&mut self) -> bool {
        self.chance(0.5)
    }

    /// From `low` to `high`, both included.
    pub fn between(&mut self, low: i32, high: i32) -> i32 {
        between(self.next(), low, high)
    }

    /// From 0 to `count − 1`.
    pub fn index(&mut self, count: usize) -> usize {
        below(self.next(), count as u64) as usize
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    /// Exponential with mean 1.
    pub fn exponential(&mut self) -> f64 {
        -libm::log(self.uniform())
    }

    /// Normal, and limited to ±32000.
    pub fn normal(&mut self, mean: f64, deviation: f64) -> f64 {
        let standard = (2.0 * self.exponential()).sqrt() * libm::cos(TAU * self.uniform());
        limit(mean + deviation * standard, CAP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeding_is_that_of_the_generator() {
        assert!(
            [0, 1, u64::MAX].into_iter().all(|key| seeded(key) == Xoshiro256PlusPlus::seed_from_u64(key))
        );
    }

    #[test]
    fn draws_have_the_right_moments_and_ends() {
        let mut dice = Chance::new(1, 1).dice(BotId(1), Purpose::Child);
        let draws: Vec<f64> = (0..20_000).map(|_| dice.normal(5.0, 2.0)).collect();
        let mean = draws.iter().sum::<f64>() / 20_000.0;
        let variance = draws.iter().map(|draw| (draw - mean) * (draw - mean)).sum::<f64>() / 20_000.0;
        assert!((mean - 5.0).abs() < 0.05 && (variance - 4.0).abs() < 0.15, "{mean} {variance}");
        assert_eq!([between(0, -3, 4), between(u64::MAX, -3, 4)], [-3, 4]);
        assert!(fraction(0) > 0.0 && fraction(u64::MAX) < 1.0);
    }
}
