//! Value numbering: an expression that has been computed on every path here is not computed again.
//!
//! The table has one entry to a hash, and a newcomer evicts the old. That loses a few matches, and in return
//! no genome can make a look-up slow.

use super::builder::Scopes;
use crate::arithmetic::MIX_STEP;
use crate::ir::{Arm, Operator, Program, Value};

/// The table has an entry for each token and some more, but at most this many. Clearing a table of this size
/// would be a large part of the time that a short segment takes.
const MOST_ENTRIES: usize = 512;

#[derive(Clone, Copy)]
struct Entry {
    /// A constant, if the entry is not in use.
    result: Value,
    arm: Arm,
    /// More bits of the hash, which spare nearly every miss a look at the instruction.
    tag: u32,
}

pub(super) struct Numbering {
    entries: Vec<Entry>,
}

impl Numbering {
    pub(super) fn new(tokens: usize) -> Numbering {
        let length = (tokens + 48).min(MOST_ENTRIES);
        Numbering { entries: vec![Entry { result: Value::ZERO, arm: Arm::TOP, tag: 0 }; length] }
    }

    /// The earlier result of this expression. If there is none, it must be the program's next instruction.
    #[inline(always)]
    pub(super) fn find_or_note(
        &mut self,
        expression: Expression,
        program: &Program,
        scopes: &Scopes,
    ) -> Option<Value> {
        let (operator, a, b) = canonical(expression);
        let key = (u64::from(a.bits()) << 40) ^ (u64::from(b.bits()) << 8) ^ operator as u64;
        let tag = (key.wrapping_mul(MIX_STEP) >> u32::BITS) as u32;
        let index = (u64::from(tag) * self.entries.len() as u64) >> u32::BITS;
        let entry = &mut self.entries[index as usize];
        let is_candidate = entry.tag == tag && scopes.is_open(entry.arm);
        if is_candidate && program.applied(entry.result).map(canonical) == Some((operator, a, b)) {
            return Some(entry.result);
        }
        *entry = Entry { result: program.next_value(), arm: scopes.current, tag };
        None
    }
}

type Expression = (Operator, Value, Value);

/// The same for an expression and its mirror image.
#[inline(always)]
fn canonical((operator, a, b): Expression) -> Expression {
    match operator.mirrored() {
        Some(mirrored) if a.bits() > b.bits() => (mirrored, b, a),
        _ => (operator, a, b),
    }
}
