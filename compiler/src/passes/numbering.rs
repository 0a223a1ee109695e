//! Value numbering: an expression that has been computed on every path here is not computed again.
//!
//! The table has one entry to a hash, and a newcomer evicts the old. That loses a few matches, and in return
//! no genome can make a look-up slow.

use super::builder::Scopes;
use crate::arithmetic::MIX_STEP;
use crate::ir::{Arm, Operator, Program, Value};

const HASH_BITS: u32 = 9;

pub(super) struct Numbering {
    /// Each result with the arm that computes it. A constant marks an entry that is not in use.
    entries: [(Value, Arm); 1 << HASH_BITS],
}

impl Numbering {
    pub(super) fn new() -> Numbering {
        Numbering { entries: [(Value::ZERO, Arm::TOP); _] }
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
        let entry = &mut self.entries[(key.wrapping_mul(MIX_STEP) >> (u64::BITS - HASH_BITS)) as usize];
        if program.applied(entry.0).map(canonical) == Some((operator, a, b)) && scopes.is_open(entry.1) {
            return Some(entry.0);
        }
        *entry = (program.next_value(), scopes.current);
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
