//! The words that compute, as operators of the IR.

use std::ops::Range;

use super::Lowering;
use crate::ir::{Operator, Value};
use crate::tally::{CostClass, Tally};
use crate::words::{Advanced, Basic, Bitwise, Comparison, Word};
use crate::{Cell, Class, Token};

/// What a token that runs is charged, unless it is a store or a marker.
#[inline]
fn cost(token: Token) -> Tally {
    const BY_CLASS: [Tally; Class::ALL.len()] = {
        let mut costs = [Tally::ZERO; _];
        costs[Class::Number as usize] = Tally::of(CostClass::Number, 1);
        costs[Class::Read as usize] = Tally::of(CostClass::Read, 1);
        costs[Class::Basic as usize] = Tally::of(CostClass::Basic, 1);
        costs[Class::Advanced as usize] = Tally::of(CostClass::Advanced, 1);
        costs[Class::Bitwise as usize] = Tally::of(CostClass::Bitwise, 1);
        costs[Class::Comparison as usize] = Tally::of(CostClass::Condition, 1);
        costs[Class::Logic as usize] = Tally::of(CostClass::Logic, 1);
        costs
    };
    // A pair that spells no word is charged for its class, unless it lies beyond the last advanced word.
    let is_free = token.class() == Class::Advanced
        && match Word::of(token) {
            Word::Void => token.value() > 0,
            word => word.is_for_debugging(),
        };
    if is_free { Tally::ZERO } else { BY_CLASS[token.class() as usize] }
}

impl Lowering<'_> {
    /// Tokens that run, none of them a marker that changes the mode. Their stores either all run or all do
    /// not.
    pub(super) fn run(&mut self, indices: Range<usize>, with_stores: bool) {
        let mut total = Tally::ZERO;
        for (index, &token) in indices.clone().zip(&self.tokens[indices]) {
            self.builder.token = index as u16;
            total += cost(token);
            match Word::of(token) {
                Word::Number(value) => self.integers.push(Value::small(value)),
                Word::Read(address) => self.integers.push(self.builder.load(Cell::wrapping(address.into()))),
                Word::Basic(word) => self.basic(word),
                Word::Advanced(word) => self.advanced(word),
                Word::Bitwise(word) => self.bitwise(word),
                Word::Comparison(word) => self.comparison(word),
                Word::Logic(word) => self.booleans.logic(&mut self.builder, word),
                Word::Store(word) if with_stores => self.store(word),
                Word::Void if token.class() == Class::Marker => self.mark(index),
                Word::Store(_) | Word::Marker(_) | Word::End | Word::Void => {}
            }
        }
        self.builder.charge(total);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Value {
        self.integers.pop(&mut self.builder)
    }

    /// The position of the token being lowered, which chooses its random draw.
    pub(super) fn position(&self) -> Value {
        Value::small(self.builder.token as i16 + 1)
    }

    fn basic(&mut self, word: Basic) {
        let result = match word {
            Basic::Add => self.binary(Operator::LossyAdd),
            Basic::Sub => self.binary(Operator::LossySub),
            Basic::Mult => self.binary(Operator::SaturatingMul),
            Basic::Div => self.binary(Operator::Div),
            Basic::Mod => self.binary(Operator::Mod),
            Basic::Rnd => self.with(Operator::Rnd, self.position()),
            Basic::Fetch => {
                let address = self.pop();
                self.builder.load_at(address)
            }
            Basic::Sgn => self.unary(Operator::Sign),
            Basic::Abs => self.unary(Operator::Abs),
            Basic::Dup => {
                let top = self.pop();
                self.integers.push(top);
                top
            }
            Basic::Drop => {
                self.pop();
                return;
            }
            Basic::Clear => return self.integers.clear(&mut self.builder),
            Basic::Swap => return self.integers.swap(&mut self.builder),
            Basic::Over => return self.integers.over(&mut self.builder),
        };
        self.integers.push(result);
    }

    fn advanced(&mut self, word: Advanced) {
        let result = match word {
            Advanced::Angle => self.binary(Operator::Angle),
            Advanced::Dist => self.binary(Operator::Dist),
            Advanced::Ceil => {
                let lesser = self.binary(Operator::Min);
                self.builder.unary(Operator::Single, lesser)
            }
            Advanced::Floor => self.binary(Operator::Max),
            Advanced::Sqr => self.unary(Operator::Sqr),
            Advanced::Pow => self.binary(Operator::Pow),
            Advanced::Pyth => self.binary(Operator::Pyth),
            Advanced::AngleCmp => self.binary(Operator::AngleCmp),
            Advanced::Root => self.binary(Operator::Root),
            Advanced::Logx => self.binary(Operator::Logx),
            Advanced::Sin => self.unary(Operator::Sin),
            Advanced::Cos => self.unary(Operator::Cos),
            Advanced::DebugInt => self.unary(Operator::Single),
            Advanced::DebugBool => return self.booleans.touch(),
        };
        self.integers.push(result);
    }

    fn bitwise(&mut self, word: Bitwise) {
        const MINUS_ONE: Value = Value::small(-1);
        let result = match word {
            Bitwise::Complement => self.with(Operator::BitXor, MINUS_ONE),
            Bitwise::And => self.binary(Operator::BitAnd),
            Bitwise::Or => self.binary(Operator::BitOr),
            Bitwise::Xor => self.binary(Operator::BitXor),
            Bitwise::Increment => self.with(Operator::BitAdd, Value::ONE),
            Bitwise::Decrement => self.with(Operator::BitAdd, MINUS_ONE),
            Bitwise::Negate => {
                let a = self.pop();
                self.builder.negate(a)
            }
            Bitwise::ShiftLeft => {
                let a = self.pop();
                self.builder.apply(Operator::BitAdd, a, a)
            }
            Bitwise::ShiftRight => self.unary(Operator::Halve),
        };
        self.integers.push(result);
    }

    fn comparison(&mut self, word: Comparison) {
        let result = match word {
            Comparison::Less => self.binary(Operator::Lt),
            Comparison::Greater => self.binary(Operator::Gt),
            Comparison::Equal => self.binary(Operator::Eq),
            Comparison::NotEqual => self.binary(Operator::Ne),
            Comparison::GreaterEqual => self.binary(Operator::Ge),
            Comparison::LessEqual => self.binary(Operator::Le),
            Comparison::Close => self.binary(Operator::Close),
            Comparison::NotClose => {
                let close = self.binary(Operator::Close);
                self.builder.not(close)
            }
            Comparison::Near | Comparison::NotNear => {
                let (d, b, a) = (self.pop(), self.pop(), self.pop());
                self.builder.near(word == Comparison::Near, [a, b, d])
            }
        };
        self.booleans.push(result);
    }

    fn binary(&mut self, operator: Operator) -> Value {
        let b = self.pop();
        self.with(operator, b)
    }

    fn unary(&mut self, operator: Operator) -> Value {
        self.with(operator, Value::ZERO)
    }

    fn with(&mut self, operator: Operator, b: Value) -> Value {
        let a = self.pop();
        self.builder.apply(operator, a, b)
    }
}
