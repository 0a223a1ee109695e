//! Dead store removal: a store goes if, on every path from it, the cell is written again before it is read.
//!
//! Every cell is live at the end of a run. A store's cost and its tie flag are not part of the instruction,
//! so they stay.

use smallvec::SmallVec;

use crate::{Cell, CellSet};

/// The cells whose present value nothing later can see. It is told of instructions from the last to the
/// first.
#[derive(Default)]
pub(super) struct Overwritten {
    cells: CellSet,
    /// For each branch that the walk is in: the set after its end, and then that before its second arm.
    branches: SmallVec<[CellSet; 4]>,
}

impl Overwritten {
    #[inline]
    pub(super) fn needs_store(&mut self, cell: Cell) -> bool {
        let is_seen = !self.cells.contains(cell);
        self.cells.insert(cell);
        is_seen
    }

    #[inline]
    pub(super) fn read(&mut self, cell: Cell) {
        self.cells.remove(cell);
    }

    pub(super) fn read_any(&mut self, cells: &CellSet) {
        self.cells = self.cells.without(cells);
    }

    #[inline]
    pub(super) fn enter_branch(&mut self) {
        self.branches.push(self.cells);
    }

    #[inline]
    pub(super) fn switch_arm(&mut self) {
        std::mem::swap(&mut self.cells, self.branches.last_mut().expect("branches nest"));
    }

    #[inline]
    pub(super) fn leave_branch(&mut self) {
        self.cells = self.cells.intersection(&self.branches.pop().expect("branches nest"));
    }
}
