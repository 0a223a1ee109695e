//! How mutation rates are used, and how they mutate themselves.

use crate::math::{limit, max, round, within};
use crate::rules::random::Dice;
use crate::scenario::settings::Mutation;
use crate::scenario::{Operator, Rate, Rates};

/// A rule that draws until it gets a usable value gives up after so many draws. Only absurd settings need that many.
pub(super) const MOST_DRAWS: usize = 100;

impl Operator {
    pub(super) fn is_extra(self) -> bool {
        matches!(self, Self::SysvarPoint | Self::SysvarCopyError | Self::Translocation | Self::Amplification)
    }

    /// Whether it drifts on the timer, and not at birth.
    fn drifts_in_life(self) -> bool {
        matches!(self, Self::Point | Self::SysvarPoint)
    }
}

impl Rate {
    pub(super) fn length(self, dice: &mut Dice) -> f64 {
        dice.normal(self.mean, self.deviation)
    }

    /// A length of at least 1, with a mean of at least `least_mean`.
    pub(super) fn whole_length(self, least_mean: f64, dice: &mut Dice) -> usize {
        let mut draws =
            (0..MOST_DRAWS).map(|_| round(dice.normal(max(self.mean, least_mean), self.deviation)));
        draws.find(|&length| length >= 1.0).map_or(1, |length| length as usize)
    }
}

impl Rates {
    /// The "one in" that an operator works with. Its floor keeps long DNA from changing everywhere at once.
    pub(super) fn effective(&self, operator: Operator, tokens: usize, factor: f64) -> f64 {
        use Operator::*;
        let run = |operator| self[operator].mean + self[operator].deviation;
        let floor_per_token = match operator {
            Point | SysvarPoint => run(Point) / 12000.0,
            CopyError => run(CopyError) / 750.0,
            SysvarCopyError => run(CopyError) / 150.0,
            Insertion => run(Insertion) / 150.0,
            Reversal => run(Reversal) / 3150.0,
            Translocation => run(Translocation) / 10800.0,
            Amplification => run(Amplification) / 36000.0,
            MajorDeletion | MinorDeletion => 1.0 / 75.0,
            RateChange => 0.0,
        };
        max(self[operator].one_in / factor, floor_per_token * (tokens + 1) as f64)
    }

    /// The table that `.mrepro` works with.
    pub(super) fn hastened(&self) -> Self {
        let hasten = |rate: Rate| Rate {
            one_in: if rate.one_in == 0.0 { 1000.0 } else { rate.one_in / 10.0 },
            ..rate
        };
        Self { rates: self.rates.map(hasten), ..*self }
    }

    /// The work of `rate_change`.
    pub(super) fn change_one(&mut self, dice: &mut Dice) {
        let spread = match self[Operator::RateChange] {
            Rate { deviation: 0.0, .. } => 50.0,
            Rate { mean: 0.0, .. } => 25.0,
            Rate { mean, .. } => mean,
        };
        let running: Vec<_> =
            Operator::ALL.into_iter().filter(|&operator| self[operator].one_in > 0.0).collect();
        let rate = &mut self[dice.pick(&running)].one_in;
        let mut draws = (0..MOST_DRAWS).map(|_| dice.normal(rate.min(32000.0), spread));
        *rate = draws.find(|&drawn| drawn > 0.0 && drawn != *rate).unwrap_or(*rate);
    }

    /// Lets the rates of life, or those of birth, drift.
    pub(super) fn drift(&mut self, in_life: bool, rules: &Mutation, dice: &mut Dice) {
        let jolt = |dice: &mut Dice, value: f64, divisor: f64, step: f64| {
            // Beyond 10^±100 the result is at a bound whatever the value, and the product could be 0 · ∞.
            let factor =
                if divisor == 0.0 { 1.0 } else { libm::exp10(limit(dice.signed() / divisor, 100.0)) };
            value.min(1e100) * factor + dice.signed() * step
        };
        for operator in Operator::ALL.into_iter().filter(|operator| operator.drifts_in_life() == in_life) {
            let rate = &mut self[operator];
            if rate.one_in < 1.0 {
                continue;
            }
            if dice.chance(f64::from(rules.drift_rate_chance) / 100.0) {
                rate.one_in = within(
                    jolt(dice, rate.one_in, rules.drift_rate_divisor, rules.drift_rate_step),
                    1.0,
                    2e9,
                );
            }
            if dice.chance(f64::from(rules.drift_length_chance) / 100.0) {
                let (divisor, step) = (rules.drift_length_divisor, rules.drift_length_step);
                rate.deviation = within(jolt(dice, rate.deviation, divisor, step), 0.0, 200.0);
                rate.mean = within(jolt(dice, rate.mean, divisor, step), 1.0, 400.0);
            }
        }
        let percent = if in_life { &mut self.point_value_percent } else { &mut self.copy_value_percent };
        *percent = within(round(*percent + dice.signed() * f64::from(rules.drift_value_step)), 0.0, 100.0);
    }
}
