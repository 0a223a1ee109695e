//! A bot's own bookkeeping: what living costs, what it can make, and how it ends.

pub(crate) mod affliction;
pub(crate) mod death;
pub(crate) mod making;
pub(crate) mod size;
pub(crate) mod upkeep;
pub(crate) mod waste;

use crate::state::Reserves;

/// The energy that a unit of body is worth.
pub(crate) const ENERGY_PER_BODY: f64 = 10.0;

/// A bot's energy, with its body counted as energy too.
#[inline]
pub(crate) fn worth(reserves: Reserves) -> f64 {
    reserves.energy + ENERGY_PER_BODY * reserves.body
}
