//! The eleven mutation operators, and the table of their rates. A species starts with one, and each bot carries its own.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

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
