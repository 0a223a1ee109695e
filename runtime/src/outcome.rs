//! What a run leaves besides its memory.

use darwinjit_compiler::Dna;
use darwinjit_compiler::unstable::tally::{CostClass, STORE_PARTS, Totals};
use darwinjit_compiler::unstable::tools;

/// The energy that one token of each class costs. All are 0 by default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Prices {
    /// A number.
    pub number: f64,
    /// A read such as `*.eye5`.
    pub read: f64,
    /// `add` to `over`.
    pub basic: f64,
    /// `angle` to `cos`.
    pub advanced: f64,
    /// `~` to `>>`.
    pub bitwise: f64,
    /// A comparison.
    pub condition: f64,
    /// `and` to `overbool`.
    pub logic: f64,
    /// A `store` that writes. The other store words cost a share of it.
    pub store: f64,
    /// A marker.
    pub flow: f64,
}

/// How many tokens of each class ran, and which tie cells they wrote. Every engine gives the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcome(pub(crate) Totals);

impl Outcome {
    /// Bit `i` is set if a store with two operands wrote cell `480 + i`, from `.tieang1` to `.tielen4`.
    #[inline]
    pub fn tie_flags(&self) -> u8 {
        self.0.tie_flags
    }

    /// The energy that the run costs. The order of this sum is part of a world's result.
    #[inline(always)]
    pub fn energy(&self, prices: &Prices) -> f64 {
        let count = |class| f64::from(self.0.tally.count(class) as i32);
        let pushes = count(CostClass::Number) * prices.number + count(CostClass::Read) * prices.read;
        let sums = count(CostClass::Basic) * prices.basic + count(CostClass::Advanced) * prices.advanced;
        let tests = count(CostClass::Condition) * prices.condition + count(CostClass::Logic) * prices.logic;
        let rest = count(CostClass::Bitwise) * prices.bitwise + f64::from(self.0.markers) * prices.flow;
        let stores = count(CostClass::Store) * prices.store / f64::from(STORE_PARTS);
        ((pushes + sums) + (tests + rest)) + stores
    }
}

/// No run of this DNA costs less than the first, or more than the second.
pub fn energy_bounds(dna: &Dna, prices: &Prices) -> [f64; 2] {
    tools::energy_bounds(dna, |totals| Outcome(totals).energy(prices))
}
