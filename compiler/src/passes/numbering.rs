//! Value numbering: an expression that has been computed on every path here is not computed again.
//!
//! The table has one entry to a hash, and a newcomer evicts the old. That loses a few matches, and in return
//! no genome can make a look-up slow.

use super::builder::Scopes;
use crate::arithmetic::MIX_STEP;
use crate::ir::{Arm, Operator, Program, Value};

const HASH_BITS: u32 = 9;

#[derive(Clone, Copy)]
struct Entry {
    /// A constant, if the entry is not in use.
    result: Value,
    arm: Arm,
    /// More bits of the hash, which spare nearly every miss a look at the instruction.
    tag: u32,
}

pub(super) struct Numbering {
    entries: [Entry; 1 << HASH_BITS],
}

impl Numbering {
    pub(super) fn new() -> Numbering {
        Numbering { entries: [Entry { result: Value::ZERO, arm: Arm::TOP, tag: 0 }; _] }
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
        let entry = &mut self.entries[(tag >> (u32::BITS - HASH_BITS)) as usize];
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
