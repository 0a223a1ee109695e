//! Cost folding: what both arms of a branch would pay is paid before it.
//!
//! The second arm then costs nothing, and the first the difference, which may be negative. The arms of a gate
//! run the same tokens, so their difference is just the stores. What is left at the top level is a constant.

use crate::ir::{BranchId, Program};
use crate::tally::Tally;

pub(super) fn fold(program: &mut Program) {
    for (branch, parent) in program.parents.iter().enumerate().rev() {
        let [taken, skipped] = [true, false].map(|taken| BranchId(branch as u32).arm(taken).index());
        let shared = std::mem::replace(&mut program.costs[skipped], Tally::ZERO);
        program.costs[taken] = program.costs[taken] - shared;
        program.costs[parent.index()] += shared;
    }
}
