//! The eleven mutation operators, and the table of their rates. A species starts with one, and each bot carries its own.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::error::ScenarioError;
use super::key::{Bounds, Key, Section, Setting, Shape, UNLIMITED, section};
use super::settings::Preset;
use super::table::Table;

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

/// A set of operators. Phylogenies store it, with a bit for each in the order above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Operators(u16);

impl Operators {
    /// Adds an operator if it has made any mutations, and passes their number on.
    pub fn note(&mut self, operator: Operator, mutations: u32) -> u32 {
        self.0 |= u16::from(mutations > 0) << operator as u16;
        mutations
    }

    /// Their keys, as in `point+insertion`.
    pub fn names(self) -> String {
        let members = Operator::ALL.into_iter().filter(|&operator| self.0 >> operator as u16 & 1 == 1);
        Vec::from_iter(members.map(Operator::key)).join("+")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rate {
    /// The operator strikes once in so many chances. 0 turns it off.
    pub one_in: f64,
    /// The mean and the standard deviation of the number of tokens that it changes at once.
    pub mean: f64,
    pub deviation: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rates {
    pub enabled: bool,
    pub rates: [Rate; 11],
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
}

impl Default for Rates {
    fn default() -> Self {
        Self::uniform(USUAL_RATE)
    }
}

const USUAL_RATE: f64 = 5000.0;
const RATE: Bounds = Bounds::new(0.0, 2e9);
const LENGTH: Bounds = Bounds::new(0.0, UNLIMITED);

section!(RateKeys {
    enabled: bool = true; "false: the species mutates only through `.mrepro`"
    rate: f64 = USUAL_RATE, in (RATE.min, RATE.max); "rate of every operator that the table does not name"
    point_value_percent: u32 = 80, in (0, 100); "how often `point` changes a token's value and not its class"
    copy_value_percent: u32 = 80, in (0, 100); "the same for `copy_error`"
});

/// The keys of a table such as `species.mutation`.
pub(super) fn keys() -> Vec<Key> {
    let mut rates = RateKeys::keys();
    for operator in Operator::ALL {
        rates.push(Key {
            name: operator.key(),
            shape: Shape::Number,
            bounds: RATE,
            kind: f64::kind(RATE),
            default: "rate".to_owned(),
            f1: None,
            meaning: "one in this many; 0 is off",
        });
        rates.push(Key {
            name: operator.length_key(),
            shape: Shape::Numbers(2),
            bounds: LENGTH,
            kind: <[f64; 2]>::kind(LENGTH),
            default: operator.default_length().show(),
            f1: None,
            meaning: "mean and standard deviation of its run length",
        });
    }
    rates
}

/// These rates, with what such a table says in their place.
pub(super) fn updated(mut rates: Rates, mut table: Table) -> Result<Rates, ScenarioError> {
    let [enabled, rate, point, copy] = ["enabled", "rate", "point_value_percent", "copy_value_percent"]
        .map(|key| table.entries().contains_key(key));
    let keys = RateKeys::read(&mut table)?;
    rates.enabled = if enabled { keys.enabled } else { rates.enabled };
    rates.point_value_percent =
        if point { keys.point_value_percent.into() } else { rates.point_value_percent };
    rates.copy_value_percent = if copy { keys.copy_value_percent.into() } else { rates.copy_value_percent };
    for operator in Operator::ALL {
        let Rate { one_in, mean, deviation } = &mut rates[operator];
        *one_in = table.get(operator.key(), RATE)?.unwrap_or(if rate { keys.rate } else { *one_in });
        [*mean, *deviation] = table.get(operator.length_key(), LENGTH)?.unwrap_or([*mean, *deviation]);
    }
    table.finish().map(|()| rates)
}

/// The lines of a table that gives these rates.
pub(super) fn write(rates: &Rates, text: &mut String) {
    *text += &format!(
        "enabled = {}\npoint_value_percent = {}\ncopy_value_percent = {}\n",
        rates.enabled, rates.point_value_percent, rates.copy_value_percent
    );
    for operator in Operator::ALL {
        let Rate { one_in, mean, deviation } = rates[operator];
        let (rate, length) = (one_in.show(), [mean, deviation].show());
        *text += &format!("{} = {rate}\n{} = {length}\n", operator.key(), operator.length_key());
    }
}
