//! What each word does to the stacks, whatever the values on them.

use crate::words::{Basic, Logic, StackEffect, Store, Word};
use crate::{Class, Token};

/// One of the two stacks. It indexes pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Integers,
    Booleans,
}

impl Side {
    pub(super) const BOTH: [Side; 2] = [Side::Integers, Side::Booleans];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shuffle {
    Dup,
    Drop,
    Clear,
    Swap,
    Over,
}

impl Shuffle {
    /// How many values it takes from a stack that has enough, and how many it puts back.
    pub(super) fn counts(self) -> (usize, usize) {
        match self {
            Shuffle::Dup => (1, 2),
            Shuffle::Drop => (1, 0),
            Shuffle::Clear => (0, 0),
            Shuffle::Swap => (2, 2),
            Shuffle::Over => (2, 3),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Pops so many values from each stack, and pushes one.
    Compute {
        pops: [usize; 2],
        onto: Side,
    },
    Shuffle(Side, Shuffle),
    Store(Store),
    /// Writes `.thisgene`. Within a section, that is a marker that spells no word.
    Mark,
    Nothing,
}

impl Action {
    pub(super) fn of(token: Token) -> Action {
        use {Basic as B, Side::*};
        match Word::of(token) {
            Word::Basic(B::Dup) => Action::Shuffle(Integers, Shuffle::Dup),
            Word::Basic(B::Drop) => Action::Shuffle(Integers, Shuffle::Drop),
            Word::Basic(B::Clear) => Action::Shuffle(Integers, Shuffle::Clear),
            Word::Basic(B::Swap) => Action::Shuffle(Integers, Shuffle::Swap),
            Word::Basic(B::Over) => Action::Shuffle(Integers, Shuffle::Over),
            Word::Logic(Logic::Dup) => Action::Shuffle(Booleans, Shuffle::Dup),
            Word::Logic(Logic::Drop) => Action::Shuffle(Booleans, Shuffle::Drop),
            Word::Logic(Logic::Clear) => Action::Shuffle(Booleans, Shuffle::Clear),
            Word::Logic(Logic::Swap) => Action::Shuffle(Booleans, Shuffle::Swap),
            Word::Logic(Logic::Over) => Action::Shuffle(Booleans, Shuffle::Over),
            Word::Store(word) => Action::Store(word),
            word => match word.stack_effect() {
                StackEffect::Integer(pops) => Action::Compute { pops: [pops.into(), 0], onto: Integers },
                StackEffect::Test(pops) => Action::Compute { pops: [pops.into(), 0], onto: Booleans },
                StackEffect::Boolean(pops) => Action::Compute { pops: [0, pops.into()], onto: Booleans },
                StackEffect::Other if token.class() == Class::Marker => Action::Mark,
                StackEffect::Other => Action::Nothing,
            },
        }
    }
}
