//! Value numbering: an expression that has been computed on every path here is not computed again.
//!
//! The table has one entry to a hash, and a newcomer evicts the old. That loses a few matches, and in return no
//! genome can make a look-up slow.

use super::builder::Scopes;
use crate::ir::{Arm, Operator, Value};

const MOST_ENTRIES: usize = 2048;

#[derive(Clone, Copy)]
struct Entry {
    expression: (Operator, Value, Value),
    result: Value,
    arm: Arm,
}

pub(super) struct Numbering {
    entries: Vec<Option<Entry>>,
}

impl Numbering {
    pub(super) fn new(tokens: usize) -> Numbering {
        Numbering { entries: vec![None; tokens.next_power_of_two().clamp(64, MOST_ENTRIES)] }
    }

    /// The earlier result of this expression. If there is none, the caller must define `next` as its result.
    #[inline]
    pub(super) fn find_or_note(
        &mut self,
        operator: Operator,
        a: Value,
        b: Value,
        next: Value,
        scopes: &Scopes,
    ) -> Option<Value> {
        let expression = match operator.mirrored() {
            Some(mirrored) if a.bits() > b.bits() => (mirrored, b, a),
            _ => (operator, a, b),
        };
        let key = (u64::from(expression.1.bits()) << 40) ^ (u64::from(expression.2.bits()) << 8);
        let hash = (key ^ expression.0 as u64).wrapping_mul(crate::arithmetic::MIX_STEP) >> 52;
        let index = hash as usize & (self.entries.len() - 1);
        match &mut self.entries[index] {
            Some(entry) if entry.expression == expression && scopes.is_open(entry.arm) => Some(entry.result),
            entry => {
                *entry = Some(Entry { expression, result: next, arm: scopes.current });
                None
            }
        }
    }
}
