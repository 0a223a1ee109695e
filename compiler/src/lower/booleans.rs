//! The boolean stack at compile time. It never exists at run time.
//!
//! A gate changes no boolean, and the next `cond` clears them all. So the only branch that the stack can
//! depend on is that of the latest conditional gene, and it is one of at most two lists of SSA values. Each
//! word is applied to both, and only a gate has to choose between them.

use smallvec::SmallVec;

use crate::arithmetic::STACK_CAPACITY;
use crate::ir::{Op, Operator, Range, Value};
use crate::passes::Builder;
use crate::words::Logic;

#[derive(Default)]
pub(super) struct Booleans {
    stack: Stack,
    /// A condition with its opposite, and what the stack is instead if it was not met.
    unless: Option<([Value; 2], Stack)>,
}

impl Booleans {
    /// The stack after a branch that has just been closed, given those that its arms left.
    pub(super) fn merge(
        builder: &mut Builder,
        condition: Value,
        taken: Booleans,
        skipped: Booleans,
    ) -> Booleans {
        let (mut taken, mut skipped) = (taken.stack, skipped.stack);
        if taken.0.is_empty() && skipped.0.is_empty() {
            return Booleans::default();
        }
        for value in taken.0.iter_mut().filter(|value| value.inst().is_some()) {
            *value = builder.append(Op::Phi(*value, Value::ZERO), Range::BOOLEAN);
        }
        for value in skipped.0.iter_mut().filter(|value| value.inst().is_some()) {
            *value = builder.append(Op::Phi(Value::ZERO, *value), Range::BOOLEAN);
        }
        Booleans { stack: taken, unless: Some(([condition, builder.not(condition)], skipped)) }
    }

    pub(super) fn clear(&mut self) {
        self.stack.0.clear();
        self.unless = None;
    }

    #[inline]
    pub(super) fn push(&mut self, value: Value) {
        self.each(|stack| stack.push(value));
    }

    /// The value that gates a store.
    pub(super) fn top(&self, builder: &mut Builder) -> Value {
        match &self.unless {
            &Some(([condition, unmet], ref other)) if other.top() != self.stack.top() => {
                let taken = builder.apply(Operator::And, condition, self.stack.top());
                let skipped = builder.apply(Operator::And, unmet, other.top());
                builder.apply(Operator::Or, taken, skipped)
            }
            _ => self.stack.top(),
        }
    }

    /// Empties the stack, which has been cleared since the last branch, and gives whether all of it was true.
    pub(super) fn judge(&mut self, builder: &mut Builder) -> Value {
        let all = self.stack.0.drain(..).reduce(|all, value| builder.apply(Operator::And, all, value));
        all.unwrap_or(Value::ONE)
    }

    pub(super) fn logic(&mut self, builder: &mut Builder, word: Logic) {
        if word == Logic::Clear {
            self.unless = None;
        }
        self.each(|stack| stack.logic(builder, word));
    }

    /// `debugbool`
    pub(super) fn touch(&mut self) {
        self.each(|stack| {
            let top = stack.pop();
            stack.push(top);
        });
    }

    #[inline]
    fn each(&mut self, mut change: impl FnMut(&mut Stack)) {
        change(&mut self.stack);
        if let Some((_, other)) = &mut self.unless {
            change(other);
        }
    }
}

#[derive(Default)]
struct Stack(SmallVec<[Value; 8]>);

impl Stack {
    fn top(&self) -> Value {
        self.0.last().copied().unwrap_or(Value::ONE)
    }

    fn pop(&mut self) -> Value {
        self.0.pop().unwrap_or(Value::ONE)
    }

    #[inline]
    fn push(&mut self, value: Value) {
        if self.0.len() == STACK_CAPACITY {
            self.0.remove(0);
        }
        self.0.push(value);
    }

    fn logic(&mut self, builder: &mut Builder, word: Logic) {
        let mut binary = |stack: &mut Stack, operator| {
            let (b, a) = (stack.pop(), stack.pop());
            builder.apply(operator, a, b)
        };
        let pushed = match (word, &mut self.0[..]) {
            (Logic::And, _) => binary(self, Operator::And),
            (Logic::Or, _) => binary(self, Operator::Or),
            (Logic::Xor, _) => binary(self, Operator::Ne),
            (Logic::Not, _) => builder.not(self.pop()),
            (Logic::True, _) | (Logic::Over, [_]) => Value::ONE,
            (Logic::False, _) => Value::ZERO,
            (Logic::Dup, [.., value]) | (Logic::Over, [.., value, _]) => *value,
            (Logic::Drop, _) => return self.0.truncate(self.0.len().saturating_sub(1)),
            (Logic::Clear, _) => return self.0.clear(),
            (Logic::Swap, [.., a, b]) => return std::mem::swap(a, b),
            (Logic::Dup | Logic::Swap | Logic::Over, _) => return,
        };
        self.push(pushed);
    }
}
