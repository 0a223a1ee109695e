//! The cells that a genome can read and write.

use crate::CellSet;
use crate::ir::{Op, Program};
use crate::words::Store;

/// What a genome can do to memory. Both sets may be larger than the truth, and never smaller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effects {
    reads: CellSet,
    writes: CellSet,
}

impl Effects {
    /// Those of these segments, one after another.
    #[doc(hidden)]
    pub fn of_all<'a>(segments: impl IntoIterator<Item = &'a Effects>) -> Effects {
        let none = Effects { reads: CellSet::EMPTY, writes: CellSet::EMPTY };
        segments.into_iter().fold(none, |all, more| Effects {
            reads: all.reads.union(&more.reads),
            writes: all.writes.union(&more.writes),
        })
    }

    /// The cells whose value at the start of a run can affect what it writes, a tie flag or the energy
    /// charged.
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

impl Program {
    /// Every cell that the program's instructions can load or store. The more passes have run, the fewer.
    pub fn effects(&self) -> Effects {
        let (mut reads, mut writes) = (CellSet::EMPTY, CellSet::EMPTY);
        for (_, inst) in self.body() {
            match inst.op {
                Op::Load(cell) => reads.insert(cell),
                Op::Store(cell, _) => writes.insert(cell),
                Op::LoadAt(address) => reads = reads.union(&self.range(address).cells_read()),
                Op::StoreAt { address, .. } => writes = writes.union(&self.range(address).cells_written()),
                Op::StoreSpilled { word, addresses, .. } => {
                    let cells = addresses.cells_written();
                    writes = writes.union(&cells);
                    if word != Store::Store {
                        reads = reads.union(&cells);
                    }
                }
                _ => {}
            }
        }
        Effects { reads, writes }
    }
}
