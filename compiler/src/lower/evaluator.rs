//! Lowers one word at a time, for the tools, which follow the stacks and the cells by themselves.

use super::{Booleans, Integers, Lowering};
use crate::Token;
use crate::ir::{Operator, Value};
use crate::passes::{Builder, Passes};
use crate::words::Store;

/// Builds expressions through the forward passes, and nothing else: its program has no branch and no store.
pub(crate) struct Evaluator<'a>(Lowering<'a>);

impl<'a> Evaluator<'a> {
    pub(crate) fn new(tokens: &'a [Token]) -> Evaluator<'a> {
        let builder = Builder::new(tokens.len(), Passes::ALL);
        Evaluator(Lowering {
            tokens,
            builder,
            integers: Integers::default(),
            booleans: Booleans::default(),
            gene: 0,
            follows_genes: false,
        })
    }

    pub(crate) fn builder(&mut self) -> &mut Builder {
        &mut self.0.builder
    }

    pub(crate) fn into_builder(self) -> Builder {
        self.0.builder
    }

    /// What the word at `index` pushes, given all its operands. It must not read memory.
    pub(crate) fn integer(&mut self, index: usize, integers: &[Value]) -> Value {
        self.run(index, integers, &[]);
        self.0.pop()
    }

    /// The same for a word that pushes a boolean.
    pub(crate) fn boolean(&mut self, index: usize, integers: &[Value], booleans: &[Value]) -> Value {
        self.run(index, integers, booleans);
        self.0.booleans.judge(&mut self.0.builder)
    }

    /// What the store word at `index` makes of a cell that holds `old`.
    pub(crate) fn stored(&mut self, index: usize, word: Store, old: Value, operand: Value) -> Value {
        self.0.builder.token = index as u16;
        match word {
            Store::Store => self.0.builder.unary(Operator::Wrap, operand),
            _ => self.0.updated(word, old, operand),
        }
    }

    fn run(&mut self, index: usize, integers: &[Value], booleans: &[Value]) {
        integers.iter().for_each(|&value| self.0.integers.push(value));
        booleans.iter().for_each(|&value| self.0.booleans.push(value));
        self.0.run(index..index + 1, false);
    }
}
