//! Mutation, in life and at birth.

mod birth;
mod edits;
mod life;
mod rates;

use std::f64::consts::PI;
use std::sync::Arc;

pub(crate) use self::birth::{has_pass, mutate_at_birth};
pub(crate) use self::life::mutate_in_life;
pub(crate) use self::rates::{Operator, Rates};
use crate::math::CAP;
use crate::random::Dice;
use crate::scenario::settings::{Mutation, Oscillation};

const SQUARE_FACTOR: f64 = 16.0;
const SINE_FACTOR: f64 = 20.0;
const COLOR_STEP: u8 = 20;

/// What a child takes over from its parent, besides DNA and goods.
#[derive(Clone, Debug)]
pub(crate) struct Heredity {
    pub rates: Arc<Rates>,
    /// The ages at which `point` and `sysvar_point` next strike. One that is past is drawn afresh.
    pub clocks: [u32; 2],
    /// What counts towards an epigenetic reset.
    pub load: f64,
    pub generation: u32,
    /// In its whole line, since the species was founded.
    pub mutations: u32,
    pub color: [u8; 3],
}

impl Heredity {
    pub fn new(rates: Arc<Rates>, color: [u8; 3]) -> Self {
        Self { rates, clocks: [0; 2], load: 0.0, generation: 0, mutations: 0, color }
    }

    pub fn count(&mut self, mutations: u32) {
        self.mutations = self.mutations.saturating_add(mutations);
    }

    /// Notes that the operators have made `rise` mutations.
    fn record(&mut self, rise: u32, rules: &Mutation, dice: &mut Dice) {
        self.count(rise);
        for _ in 0..rise {
            let channel = &mut self.color[dice.index(3)];
            *channel = if dice.coin() {
                channel.saturating_add(COLOR_STEP)
            } else {
                channel.saturating_sub(COLOR_STEP)
            };
        }
        if rules.epigenetic_reset && rise > 0 {
            self.load = (self.load + libm::pow(rise.into(), rules.epigenetic_exponent)).min(f64::MAX);
        }
    }

    /// Whether a bot with DNA of this length has changed enough to found a species.
    #[inline]
    pub fn has_diverged(&self, dna_length: i16, rules: &Mutation) -> bool {
        let percent = rules.speciation_percent;
        percent > 0
            && rules.enabled
            && f64::from(self.mutations).min(CAP) > f64::from(dna_length) * f64::from(percent) / 100.0
    }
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
