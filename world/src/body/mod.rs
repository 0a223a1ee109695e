//! A bot's own bookkeeping: what living costs, what it can make, and how it ends.

mod affliction;
mod death;
mod making;
mod upkeep;
mod waste;

pub(crate) use self::affliction::{Affliction, Toxin, suffer};
pub(crate) use self::death::{age, become_corpse, cause_of_death, decay, fate, is_giant};
pub(crate) use self::making::{convert_body, make_substances};
pub(crate) use self::upkeep::{hold_limits, pay_upkeep, shock};
pub(crate) use self::waste::handle_waste;

/// The energy that a unit of body is worth.
pub(crate) const ENERGY_PER_BODY: f64 = 10.0;
