//! The cells that a genome can read and write.

use smallvec::SmallVec;

use crate::CellSet;
use crate::ir::{Op, Program};
use crate::words::Store;

/// What a genome can do to memory. Both sets may be larger than the truth, and never smaller.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effects {
    reads: CellSet,
    writes: CellSet,
}

/// The [`Effects`] of a segment in less room. A segment touches few cells, so most words of its sets are 0.
#[derive(Clone, Debug)]
pub struct PackedEffects {
    /// One bit for each word of the two sets that is not 0.
    places: u32,
    words: SmallVec<[u64; 10]>,
}

impl Effects {
    /// Those of these segments, one after another.
    #[doc(hidden)]
    pub fn of_all<'a>(segments: impl IntoIterator<Item = &'a PackedEffects>) -> Effects {
        let mut all = [CellSet::EMPTY.bits; 2];
        for PackedEffects { places, words } in segments {
            let mut places = *places;
            for word in words {
                all.as_flattened_mut()[places.trailing_zeros() as usize] |= word;
                places &= places - 1;
            }
        }
        let [reads, writes] = all.map(|bits| CellSet { bits });
        Effects { reads, writes }
    }

    /// The form in which a segment keeps them.
    #[doc(hidden)]
    pub fn pack(&self) -> PackedEffects {
        let words = || self.reads.bits.into_iter().chain(self.writes.bits);
        PackedEffects {
            places: words().rev().fold(0, |places, word| places << 1 | u32::from(word != 0)),
            words: words().filter(|&word| word != 0).collect(),
        }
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
    /// Whether it reaches any cell by an address that is known only at run time.
    pub fn computes_addresses(&self) -> bool {
        self.body()
            .any(|(_, inst)| matches!(inst.op, Op::LoadAt(_) | Op::StoreAt { .. } | Op::StoreSpilled { .. }))
    }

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
