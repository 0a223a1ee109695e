//! What is known of a stack at each point of a genome.
//!
//! Stacks are lists that share their lower ends, so one for every token takes little room, and two can be
//! compared without looking at what neither has touched. Under its last value, a stack counts as padded with what
//! a pop gives when it is empty. No word but `swap` and `swapbool` can tell the difference.

use super::action::{Shuffle, Side};
use crate::arithmetic::STACK_CAPACITY;
use crate::ir::{Op, Operator, Range, Value};
use crate::passes::Builder;

/// The most values that are followed. It is short of the capacity, so none of them is lost at the bottom.
pub(super) const FOLLOWED: usize = STACK_CAPACITY - 11;
/// How many are still followed where paths with different stacks meet, or after there were too many.
const KEPT: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stack(u32);

impl Stack {
    pub(super) const EMPTY: Stack = Stack(0);
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) value: Value,
    /// For booleans, whether this and all beneath it are true.
    pub(super) all: Value,
    /// Whether the stack is this deep on every path.
    pub(super) is_filled: bool,
    /// Whether the slots beneath are followed down to the bottom.
    pub(super) is_whole: bool,
    /// What is not followed gets a slot only when a word reaches it.
    pub(super) beneath: Option<Stack>,
    height: usize,
}

/// Every state of one of the two stacks.
pub(super) struct Stacks {
    side: Side,
    slots: Vec<Slot>,
}

/// A value of which only the range is known.
pub(super) fn unknown(builder: &mut Builder, range: Range) -> Value {
    builder.append(Op::Pop, range)
}

fn either(builder: &mut Builder, a: Value, b: Value) -> Value {
    let range = builder.program.range(a).join(builder.program.range(b));
    if a == b { a } else { unknown(builder, range) }
}

impl Stacks {
    pub(super) fn new(side: Side) -> Stacks {
        let value = if side == Side::Integers { Value::ZERO } else { Value::ONE };
        let bottom = Slot {
            value,
            all: value,
            is_filled: false,
            is_whole: true,
            beneath: Some(Stack::EMPTY),
            height: 0,
        };
        Stacks { side, slots: vec![bottom] }
    }

    pub(super) fn top(&self, stack: Stack) -> &Slot {
        &self.slots[stack.0 as usize]
    }

    pub(super) fn push(&mut self, builder: &mut Builder, stack: &mut Stack, value: Value) {
        self.put(builder, stack, (value, true));
    }

    pub(super) fn pop(&mut self, builder: &mut Builder, stack: &mut Stack) -> Value {
        self.take(builder, stack).0
    }

    pub(super) fn shuffle(&mut self, builder: &mut Builder, stack: &mut Stack, word: Shuffle) {
        let mut rest = *stack;
        let b = self.take(builder, &mut rest);
        match word {
            Shuffle::Drop => *stack = rest,
            Shuffle::Clear => *stack = Stack::EMPTY,
            Shuffle::Dup if self.side == Side::Integers => {
                *stack = rest;
                (0..2).for_each(|_| self.push(builder, stack, b.0));
            }
            _ if *stack == Stack::EMPTY => {}
            Shuffle::Dup => self.put(builder, stack, b),
            Shuffle::Over => self.put(builder, stack, (self.top(rest).value, b.1)),
            Shuffle::Swap if rest == Stack::EMPTY => {}
            Shuffle::Swap => {
                let a = self.take(builder, &mut rest);
                let mut unless_alone =
                    |moved, stayed| if a.1 { moved } else { either(builder, moved, stayed) };
                let swapped = [(unless_alone(b.0, a.0), a.1), (unless_alone(a.0, b.0), b.1)];
                *stack = rest;
                swapped.into_iter().for_each(|slot| self.put(builder, stack, slot));
            }
        }
    }

    /// The stack where two paths meet.
    pub(super) fn merge(&mut self, builder: &mut Builder, mut a: Stack, mut b: Stack) -> Stack {
        let mut top = smallvec::SmallVec::<[_; KEPT]>::new();
        while a != b && top.len() < KEPT {
            let (x, y) = (self.take(builder, &mut a), self.take(builder, &mut b));
            top.push((either(builder, x.0, y.0), x.1 && y.1));
        }
        let mut stack = if a == b { a } else { self.unfollowed(builder) };
        top.into_iter().rev().for_each(|slot| self.put(builder, &mut stack, slot));
        stack
    }

    fn put(&mut self, builder: &mut Builder, stack: &mut Stack, (value, is_filled): (Value, bool)) {
        if self.top(*stack).height == FOLLOWED {
            let top = [(); KEPT].map(|()| self.take(builder, stack));
            *stack = self.unfollowed(builder);
            top.into_iter().rev().for_each(|slot| self.put(builder, stack, slot));
        }
        let &Slot { all, is_whole, height, .. } = self.top(*stack);
        let all = if self.side == Side::Booleans { builder.apply(Operator::And, all, value) } else { value };
        *stack =
            self.add(Slot { value, all, is_filled, is_whole, beneath: Some(*stack), height: height + 1 });
    }

    fn take(&mut self, builder: &mut Builder, stack: &mut Stack) -> (Value, bool) {
        let slot = *self.top(*stack);
        let beneath = slot.beneath.unwrap_or_else(|| self.unfollowed(builder));
        self.slots[stack.0 as usize].beneath = Some(beneath);
        *stack = beneath;
        (slot.value, slot.is_filled)
    }

    fn unfollowed(&mut self, builder: &mut Builder) -> Stack {
        let range = if self.side == Side::Integers { Range::ANY } else { Range::BOOLEAN };
        let [value, all] = [(); 2].map(|()| unknown(builder, range));
        self.add(Slot { value, all, is_filled: false, is_whole: false, beneath: None, height: 0 })
    }

    fn add(&mut self, slot: Slot) -> Stack {
        self.slots.push(slot);
        Stack(self.slots.len() as u32 - 1)
    }
}
