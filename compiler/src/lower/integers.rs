//! The integer stack at compile time.
//!
//! Its top is *symbolic*: a list of SSA values, which cost nothing to push, pop or shuffle. Below them lies
//! the spill stack, which exists at run time. Values are spilled only where two arms that leave different
//! stacks meet, and where `swap` or `over` needs to know a depth that depends on the path.

use smallvec::SmallVec;

use crate::arithmetic::STACK_CAPACITY;
use crate::ir::{Op, Range, Value};
use crate::passes::Builder;
use crate::stores::Pops;
use crate::words::Store;

#[derive(Clone)]
pub(super) struct Integers {
    values: SmallVec<[Value; 16]>,
    /// The most symbolic values there have been since [`settle`](Integers::settle).
    peak: usize,
    /// The most values that the spill stack can hold here.
    spilled: usize,
    /// Holds them all, and the 0 that an empty stack gives.
    spilled_range: Range,
}

impl Default for Integers {
    fn default() -> Integers {
        Integers { values: SmallVec::new(), peak: 0, spilled: 0, spilled_range: Range::of(0) }
    }
}

impl Integers {
    /// What earlier segments may have left.
    pub(super) fn unknown() -> Integers {
        Integers { spilled: STACK_CAPACITY, spilled_range: Range::ANY, ..Integers::default() }
    }

    /// Ends a segment. Its symbolic values are spilled if they are `wanted`. Tells whether it has none.
    pub(super) fn hand_on(&mut self, builder: &mut Builder, wanted: bool) -> bool {
        let is_balanced = self.values.is_empty();
        if wanted {
            self.spill(builder)
        } else {
            self.settle(builder)
        }
        is_balanced
    }

    #[inline]
    pub(super) fn push(&mut self, value: Value) {
        if self.values.len() == STACK_CAPACITY {
            self.values.remove(0);
        }
        self.values.push(value);
        self.peak = self.peak.max(self.values.len());
    }

    #[inline]
    pub(super) fn pop(&mut self, builder: &mut Builder) -> Value {
        self.values.pop().unwrap_or_else(|| self.pop_spilled(builder))
    }

    fn pop_spilled(&mut self, builder: &mut Builder) -> Value {
        self.settle(builder);
        if self.spilled == 0 {
            return Value::ZERO;
        }
        self.spilled -= 1;
        builder.append(Op::Pop, self.spilled_range)
    }

    /// The top value, unless it may lie on the spill stack.
    #[inline]
    pub(super) fn top(&self) -> Option<Value> {
        self.values.last().copied().or((self.spilled == 0).then_some(Value::ZERO))
    }

    /// Leaves a store word to be done on the spill stack at run time.
    pub(super) fn store_spilled(&mut self, builder: &mut Builder, word: Store) {
        let addresses = self.top().map_or(self.spilled_range, |address| builder.program.range(address));
        self.spill(builder);
        builder.store_spilled(word, addresses);
        self.spilled = self.spilled.saturating_sub(if word.pops() == Pops::Always { 2 } else { 1 });
    }

    pub(super) fn clear(&mut self, builder: &mut Builder) {
        self.keep(builder, 0);
        *self = Integers::default();
    }

    pub(super) fn swap(&mut self, builder: &mut Builder) {
        match &mut self.values[..] {
            [.., a, b] => std::mem::swap(a, b),
            _ if self.spilled == 0 => {}
            _ => {
                self.spill(builder);
                builder.effect(Op::Swap);
            }
        }
    }

    pub(super) fn over(&mut self, builder: &mut Builder) {
        match self.values[..] {
            [.., a, _] => self.push(a),
            [_] if self.spilled == 0 => self.push(Value::ZERO),
            [] if self.spilled == 0 => {}
            _ => {
                self.spill(builder);
                builder.effect(Op::Over);
                self.spilled += 1;
            }
        }
    }

    /// Discards the spilled values that the symbolic ones have pushed out of the bottom of the stack.
    #[inline]
    pub(super) fn settle(&mut self, builder: &mut Builder) {
        self.keep(builder, STACK_CAPACITY - self.peak);
        self.peak = self.values.len();
    }

    pub(super) fn has_same_values(&self, other: &Integers) -> bool {
        self.values == other.values
    }

    /// Readies the stack to meet that of the other arm.
    pub(super) fn leave_arm(&mut self, builder: &mut Builder, stays_symbolic: bool) {
        if stays_symbolic { self.settle(builder) } else { self.spill(builder) }
    }

    pub(super) fn merge(&mut self, other: &Integers) {
        debug_assert!(self.has_same_values(other));
        self.spilled = self.spilled.max(other.spilled);
        self.spilled_range = self.spilled_range.join(other.spilled_range);
    }

    #[inline]
    fn keep(&mut self, builder: &mut Builder, count: usize) {
        if self.spilled > count {
            builder.effect(Op::Keep(count as u8));
            self.spilled = count;
        }
    }

    fn spill(&mut self, builder: &mut Builder) {
        self.settle(builder);
        self.spilled += self.values.len();
        for &value in &self.values {
            self.spilled_range = self.spilled_range.join(builder.program.range(value));
            builder.effect(Op::Push(value));
        }
        self.values.clear();
        self.peak = 0;
    }
}
