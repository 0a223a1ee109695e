//! What the compiler and the compiled engines know of each store word. The reference spells it out by itself.

use crate::arithmetic::{self as math, Environment};
use crate::tally::{CostClass, STORE_PARTS, Tally};
use crate::words::Store;

/// When a store word pops the operand under its address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pops {
    /// It has none. Such a word raises no tie flag either.
    Never,
    /// Unless the address is 0.
    IfItWrites,
    /// Whatever the address.
    Always,
}

impl Store {
    /// When the word pops an operand.
    #[inline]
    pub const fn pops(self) -> Pops {
        match self {
            Store::Store | Store::Add | Store::Sub | Store::Mult => Pops::IfItWrites,
            Store::Div | Store::Ceil | Store::Floor => Pops::Always,
            Store::Inc | Store::Dec | Store::Rnd | Store::Sgn | Store::Abs | Store::Sqr | Store::Neg => {
                Pops::Never
            }
        }
    }

    /// What the word is charged when it writes.
    #[inline]
    pub const fn cost(self) -> Tally {
        let parts = match self {
            Store::Store => STORE_PARTS,
            Store::Add | Store::Sub | Store::Mult | Store::Div | Store::Ceil | Store::Floor => {
                STORE_PARTS / 5
            }
            Store::Rnd | Store::Sgn | Store::Sqr => STORE_PARTS / 7,
            Store::Abs | Store::Neg => STORE_PARTS / 8,
            Store::Inc | Store::Dec => STORE_PARTS / 10,
        };
        Tally::of(CostClass::Store, parts)
    }

    /// What the word at `position` makes of a cell that holds `m`, given its operand `v`.
    pub fn result(self, m: i32, v: i32, position: u16, environment: &Environment) -> i32 {
        math::wrap(match self {
            Store::Store => v.into(),
            Store::Inc => i64::from(m) + 1,
            Store::Dec => i64::from(m) - 1,
            Store::Add => i64::from(m) + i64::from(v),
            Store::Sub => i64::from(m) - i64::from(v),
            Store::Mult => (m * math::wrap(v.into())).into(),
            Store::Div => math::div(m, v).into(),
            Store::Ceil => m.min(v).into(),
            Store::Floor => m.max(v).into(),
            Store::Rnd => math::rnd_store(m, math::draw(environment.draws, position)).into(),
            Store::Sgn => m.signum().into(),
            Store::Abs => m.abs().into(),
            Store::Sqr => math::sqr(m).into(),
            Store::Neg => (-m).into(),
        })
    }
}
