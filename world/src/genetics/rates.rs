//! The eleven operators, and the table of rates that each bot carries.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use crate::math::{limit, max, round, within};
use crate::random::Dice;
use crate::scenario::settings::Mutation;

/// A rule that draws until it is content gives up after so many draws, which only absurd settings need.
pub(super) const MOST_DRAWS: usize = 100;

macro_rules! operators {
    ($($name:ident $key:literal $length:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Operator { $($name,)* }

        impl Operator {
            pub const ALL: [Self; 11] = [$(Self::$name,)*];

            pub fn key(self) -> &'static str {
                match self { $(Self::$name => $key,)* }
            }

            pub fn length_key(self) -> &'static str {
                match self { $(Self::$name => concat!($key, "_length"),)* }
            }

            pub fn default_length(self) -> [f64; 2] {
                match self { $(Self::$name => $length,)* }
            }
        }
    };
}

operators! {
    Point "point" [3.0, 1.0],
    RateChange "rate_change" [500.0, 150.0],
    SysvarPoint "sysvar_point" [1.0, 0.0],
    CopyError "copy_error" [1.0, 0.0],
    SysvarCopyError "sysvar_copy_error" [1.0, 0.0],
    Insertion "insertion" [1.0, 0.0],
    Reversal "reversal" [3.0, 1.0],
    Translocation "translocation" [250.0, 75.0],
    Amplification "amplification" [250.0, 75.0],
    MajorDeletion "major_deletion" [3.0, 1.0],
    MinorDeletion "minor_deletion" [1.0, 0.0],
}

impl Operator {
    pub(super) fn is_extra(self) -> bool {
        matches!(self, Self::SysvarPoint | Self::SysvarCopyError | Self::Translocation | Self::Amplification)
    }

    /// Whether it drifts on the timer, and not at birth.
    fn drifts_in_life(self) -> bool {
        matches!(self, Self::Point | Self::SysvarPoint)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rate {
    /// 0 is off.
    pub one_in: f64,
    /// Of the run length.
    pub mean: f64,
    pub deviation: f64,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rates {
    pub enabled: bool,
    rates: [Rate; 11],
    pub point_value_percent: f64,
    pub copy_value_percent: f64,
}

impl Index<Operator> for Rates {
    type Output = Rate;
    #[inline]
    fn index(&self, operator: Operator) -> &Rate {
        &self.rates[operator as usize]
    }
}

impl IndexMut<Operator> for Rates {
    fn index_mut(&mut self, operator: Operator) -> &mut Rate {
        &mut self.rates[operator as usize]
    }
}

impl Rates {
    pub fn uniform(one_in: f64) -> Self {
        let rate = |operator: Operator| {
            let [mean, deviation] = operator.default_length();
            Rate { one_in, mean, deviation }
        };
        Self {
            enabled: true,
            rates: Operator::ALL.map(rate),
            point_value_percent: 80.0,
            copy_value_percent: 80.0,
        }
    }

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
