//! The fourteen store words. One at a computed address is a branch, since at 0 it does nothing and is free.
//!
//! If the address is a leftover on the spill stack, little is known that could be used, and the whole word is
//! one instruction.

use super::{Lowering, Otherwise};
use crate::Cell;
use crate::ir::{Op, Operator, Value};
use crate::layout::TIE_CELLS;
use crate::passes::{Builder, Passes};
use crate::stores::Pops;
use crate::words::Store;

/// A store word can take a dozen instructions. They are made only while the program is within this budget,
/// which real bots never use up, so that no genome is much dearer to compile than another of its length.
fn budget(builder: &Builder, tokens: usize) -> usize {
    if builder.passes.contains(Passes::COMPACT_STORES) {
        0
    } else {
        (64 + tokens).min(4096) + usize::from(builder.token)
    }
}

impl Lowering<'_> {
    pub(super) fn store(&mut self, word: Store) {
        let program = &self.builder.program;
        let is_plain = |address| word == Store::Store && program.constant(address).is_some();
        let is_affordable =
            |address| program.insts.len() < budget(&self.builder, self.tokens.len()) || is_plain(address);
        if !self.integers.top().is_some_and(is_affordable) {
            return self.integers.store_spilled(&mut self.builder, word);
        }
        let address = self.pop();
        let operand = (word.pops() == Pops::Always).then(|| self.pop());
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
        let pops = word.pops();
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
        builder.charge(word.cost());
        let Some(cell) = cell else { return builder.store_at(address, value, pops != Pops::Never) };
        builder.store(cell, value);
        if pops != Pops::Never && TIE_CELLS.contains(cell) {
            builder.effect(Op::Flag(cell));
        }
    }

    /// What the word makes of a cell that holds `m`.
    pub(super) fn updated(&mut self, word: Store, m: Value, v: Value) -> Value {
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
