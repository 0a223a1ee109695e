//! Dead stack removal: a value that no later pop can reach is not pushed.
//!
//! A store that is gated off leaves its operands behind, so nearly every real genome spills. Few ever look at
//! the leftovers, and for those that do not, this pass removes the spill stack altogether.

use smallvec::SmallVec;

use crate::ir::Op;
use crate::segment::Depth;
use crate::stores::Pops;

/// How far down the spill stack anything later can see. It is told of instructions from the last to the
/// first.
pub(super) struct LiveDepth {
    depth: u32,
    /// For each branch that the walk is in: the depth after its end, and then that before its second arm.
    branches: SmallVec<[u32; 4]>,
}

impl LiveDepth {
    pub(super) fn at_end(live_out: Depth) -> LiveDepth {
        LiveDepth { depth: live_out.values(), branches: SmallVec::new() }
    }

    pub(super) fn depth(&self) -> Depth {
        Depth::at_least(self.depth)
    }

    /// Whether a stack operation must stay. `is_used` tells if a pop's result is.
    #[inline]
    pub(super) fn needs(&mut self, op: Op, is_used: bool) -> bool {
        let after = self.depth;
        self.depth = match op {
            Op::Pop if is_used || after > 0 => after + 1,
            Op::StoreSpilled { word, .. } => after + if word.pops() == Pops::Never { 1 } else { 2 },
            _ if after == 0 => return false,
            Op::Push(_) => after - 1,
            Op::Keep(count) if after <= count.into() => return false,
            Op::Keep(count) => count.into(),
            // Both words ask whether there are two values, even if only one of them is then seen.
            Op::Swap => after.max(2),
            Op::Over => (after - 1).max(2),
            _ => unreachable!("{op:?} does not use the stack"),
        };
        true
    }

    #[inline]
    pub(super) fn enter_branch(&mut self) {
        self.branches.push(self.depth);
    }

    #[inline]
    pub(super) fn switch_arm(&mut self) {
        std::mem::swap(&mut self.depth, self.branches.last_mut().expect("branches nest"));
    }

    #[inline]
    pub(super) fn leave_branch(&mut self) {
        self.depth = self.depth.max(self.branches.pop().expect("branches nest"));
    }
}
