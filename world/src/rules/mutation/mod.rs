//! Mutation, in life and at birth, and the new species that it leads to.

mod birth;
mod edits;
mod life;
mod rates;

use std::f64::consts::PI;

pub(crate) use self::birth::{mutate_at_birth, mutates_at_birth, single_mutant};
pub(crate) use self::life::mutate_in_life;
use crate::math::CAP;
use crate::rules::random::Dice;
use crate::scenario::settings::{Mutation, Oscillation};
use crate::state::{Heredity, Identity, SpeciesTable};

/// At their crests the two waves make mutation this many times as likely, and in their troughs as many times less so.
const SQUARE_FACTOR: f64 = 16.0;
const SINE_FACTOR: f64 = 20.0;
/// Each mutation moves one channel of a bot's colour by this much.
const COLOR_STEP: u8 = 20;

impl Heredity {
    pub fn count(&mut self, mutations: u32) {
        self.mutations = self.mutations.saturating_add(mutations);
    }

    /// Counts the mutations that the operators have made, and shifts the colour for each.
    fn record(&mut self, mutations: u32, rules: &Mutation, dice: &mut Dice) {
        self.count(mutations);
        for _ in 0..mutations {
            let channel = &mut self.color[dice.index(3)];
            *channel = if dice.coin() {
                channel.saturating_add(COLOR_STEP)
            } else {
                channel.saturating_sub(COLOR_STEP)
            };
        }
        if rules.epigenetic_reset && mutations > 0 {
            self.load = (self.load + libm::pow(mutations.into(), rules.epigenetic_exponent)).min(f64::MAX);
        }
    }

    /// Whether a bot with DNA of this length has changed enough to found a species.
    #[inline]
    pub fn has_diverged(&self, dna_length: i16, rules: &Mutation) -> bool {
        let percent = rules.speciation_percent;
        percent > 0
            && rules.is_on()
            && f64::from(self.mutations).min(CAP) > f64::from(dna_length) * f64::from(percent) / 100.0
    }
}

/// Makes a bot that [has diverged](Heredity::has_diverged) the founder of a new species, if there is room for one.
/// Returns whether there was.
pub(crate) fn speciate(
    bot: &mut Identity,
    heredity: &mut Heredity,
    species: &mut SpeciesTable,
    rules: &Mutation,
) -> bool {
    let has_room = species.has_room(rules.max_species);
    if has_room {
        (bot.species, heredity.mutations) = (species.split_off(bot.species, heredity.color), 0);
    }
    has_room
}

/// The factor on every probability of mutation, at a time on the world's clock.
pub(crate) fn factor(rules: &Mutation, clock: u64) -> f64 {
    let (high, low) = (f64::from(rules.high_cycles), f64::from(rules.low_cycles));
    let Some(time) = clock.checked_rem((high + low) as u64).map(|time| time as f64) else {
        return rules.multiplier;
    };
    match (rules.oscillation, time < high) {
        (Oscillation::Off, _) => rules.multiplier,
        (Oscillation::Square, true) => SQUARE_FACTOR,
        (Oscillation::Square, false) => 1.0 / SQUARE_FACTOR,
        (Oscillation::Sine, true) => libm::pow(SINE_FACTOR, libm::sin(PI * time / high)),
        (Oscillation::Sine, false) => libm::pow(SINE_FACTOR, -libm::sin(PI * (time - high) / low)),
    }
}
