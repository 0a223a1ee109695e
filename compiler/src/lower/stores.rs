//! The fourteen store words. One at a computed address is a branch, since at 0 it does nothing and is free.

use super::{Lowering, Otherwise};
use crate::ir::{Op, Operator, Value};
use crate::tally::{Meter, STORE_PARTS, Tally};
use crate::words::Store;
use crate::{Cell, CellSet};

/// The cells from `.tieang1` to `.tielen4`.
const TIE_CELLS: CellSet =
    CellSet::reached_by(Cell::TIEANG1.address() as u32, Cell::TIELEN4.address() as u32);

/// When a word pops the operand under its address.
#[derive(Clone, Copy, PartialEq)]
enum Pops {
    Never,
    IfItWrites,
    Always,
}

/// When the word pops an operand, and how many of it cost as much as a `store`.
fn traits(word: Store) -> (Pops, u32) {
    match word {
        Store::Store => (Pops::IfItWrites, 1),
        Store::Add | Store::Sub | Store::Mult => (Pops::IfItWrites, 5),
        Store::Div | Store::Ceil | Store::Floor => (Pops::Always, 5),
        Store::Inc | Store::Dec => (Pops::Never, 10),
        Store::Rnd | Store::Sgn | Store::Sqr => (Pops::Never, 7),
        Store::Abs | Store::Neg => (Pops::Never, 8),
    }
}

impl Lowering<'_> {
    pub(super) fn store(&mut self, word: Store) {
        let address = self.pop();
        let operand = (traits(word).0 == Pops::Always).then(|| self.pop());
        match self.builder.program.constant(address) {
            Some(0) => {}
            Some(constant) => self.write(word, address, Some(Cell::wrapping(constant)), operand),
            None => {
                let writes = self.builder.apply(Operator::Ne, address, Value::ZERO);
                let cell = self.builder.only_cell(address);
                self.branch(writes, Otherwise::LeavesStack, |this, writes| {
                    if writes {
                        this.write(word, address, cell, operand);
                    }
                });
            }
        }
    }

    /// A store whose address is not 0. `cell` is what it reaches, if that is known.
    fn write(&mut self, word: Store, address: Value, cell: Option<Cell>, operand: Option<Value>) {
        let (pops, share) = traits(word);
        let operand = if pops == Pops::IfItWrites { self.pop() } else { operand.unwrap_or(Value::ZERO) };
        let value = if word == Store::Store {
            self.builder.unary(Operator::Wrap, operand)
        } else {
            let old = match cell {
                Some(cell) => self.builder.load(cell),
                None => self.builder.load_at(address),
            };
            self.updated(word, old, operand)
        };
        let builder = &mut self.builder;
        builder.charge(Tally::of(Meter::Store, STORE_PARTS / share));
        match cell {
            Some(cell) => {
                builder.store(cell, value);
                if pops != Pops::Never && TIE_CELLS.contains(cell) {
                    builder.effect(Op::Flag(Value::small(cell.address() as i16)));
                }
            }
            None => {
                builder.store_at(address, value);
                if pops != Pops::Never
                    && TIE_CELLS.intersects(&builder.program.range(address).cells_written())
                {
                    builder.effect(Op::Flag(address));
                }
            }
        }
    }

    /// What the word makes of a cell that holds `m`.
    fn updated(&mut self, word: Store, m: Value, v: Value) -> Value {
        let position = self.position();
        let builder = &mut self.builder;
        let unwrapped = match word {
            Store::Store => v,
            Store::Inc => return builder.apply(Operator::WrapAdd, m, Value::ONE),
            Store::Dec => return builder.apply(Operator::WrapAdd, m, Value::small(-1)),
            Store::Add => return builder.apply(Operator::WrapAdd, m, v),
            Store::Sub => {
                let negated = builder.negate(v);
                return builder.apply(Operator::WrapAdd, m, negated);
            }
            Store::Mult => {
                let factor = builder.unary(Operator::Wrap, v);
                builder.apply(Operator::Mul, m, factor)
            }
            Store::Div => builder.apply(Operator::Div, m, v),
            Store::Ceil => builder.apply(Operator::Min, m, v),
            Store::Floor => builder.apply(Operator::Max, m, v),
            Store::Rnd => builder.apply(Operator::RndCell, m, position),
            Store::Sgn => builder.unary(Operator::Sign, m),
            Store::Sqr => builder.unary(Operator::Sqr, m),
            Store::Abs => builder.unary(Operator::Abs, m),
            Store::Neg => builder.negate(m),
        };
        builder.unary(Operator::Wrap, unwrapped)
    }
}
