//! The cells that a genome can read and write.

use crate::CellSet;

/// What a genome can do to memory. Both sets may be larger than the truth, and never smaller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effects {
    reads: CellSet,
    writes: CellSet,
}

impl Effects {
    /// The cells whose value at the start of a run can affect another cell, a tie flag or the energy charged.
    #[inline]
    pub fn reads(&self) -> &CellSet {
        &self.reads
    }

    /// The cells that a run may change.
    #[inline]
    pub fn writes(&self) -> &CellSet {
        &self.writes
    }
}
