//! Finds, for each of a batch of sectors, the one disc that is nearest to its apex.
//!
//! Unlike a [`GridSearch`](super::GridSearch) it lists no candidates. Instead each lane of a vector remembers the nearest
//! disc that has been loaded into it. A vector may run past the end of a row, which does no harm, since what lies there
//! are real discs too.

use fearless_simd::prelude::*;

use super::grid::Grid;
use super::queries::{BATCH, Queries, Sectors};
use super::rows::Rows;
use crate::fast::parallel::Slot;

const MOST_LANES: usize = 16;

/// By lane: the least gap, the second least, and the disc of the least.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Best {
    best: [f32; MOST_LANES],
    second: [f32; MOST_LANES],
    slots: [u32; MOST_LANES],
}

#[derive(Default)]
pub(crate) struct Nearest {
    rows: Rows,
    bests: [Best; BATCH],
}

impl Nearest {
    /// Gives a slot for each sector, and a bit for each sector whose two nearest discs are too close to rank.
    ///
    /// Where there is no slot, the sector meets nothing. Where there is one, the sector may just miss that disc or fall
    /// short of it; but if it does meet it, it meets every other one later.
    #[inline(always)]
    pub fn search<S: Simd>(
        &mut self,
        simd: S,
        grid: &Grid,
        sectors: &mut Queries<Sectors>,
    ) -> ([Slot; BATCH], u32) {
        let (lanes, columns, nothing) = (S::f32s::LEN, grid.columns(), S::f32s::splat(simd, f32::INFINITY));
        for kept in &mut self.bests[..sectors.len()] {
            nothing.store_slice(&mut kept.best[..lanes]);
            nothing.store_slice(&mut kept.second[..lanes]);
        }
        self.rows.list(simd, grid, sectors);
        while let Some([numbers, firsts, _]) = self.rows.left() {
            for (&number, &first) in numbers.iter().zip(firsts) {
                let query = number as usize % BATCH;
                let (discs, kept) = (sectors.discs(simd, query, columns, first), &mut self.bests[query]);
                let (gaps, (best, second, slots)) = (sectors.gaps(simd, query, discs), kept.load(simd));
                gaps.simd_lt(best).select(discs.slots, slots).store_slice(&mut kept.slots[..lanes]);
                gaps.max(best).min(second).store_slice(&mut kept.second[..lanes]);
                gaps.min(best).store_slice(&mut kept.best[..lanes]);
            }
            self.rows.shorten(simd);
        }

        let (mut found, mut doubts) = ([Slot::NONE; BATCH], 0);
        for (query, kept) in self.bests[..sectors.len()].iter().enumerate() {
            let ((best, second, slots), tolerance) = (kept.load(simd), sectors.tolerance(query));
            let least = best.reduce_min();
            let slot = kept.slots[best.simd_eq(least).to_bitmask().trailing_zeros() as usize % MOST_LANES];
            let (level, is_met) = (least + 2.0 * tolerance, least < sectors.length(query) + tolerance);
            let is_level = best.simd_lt(level) & slots.simd_ne(slot) | second.simd_lt(level);
            found[query] = std::hint::select_unpredictable(is_met, Slot::from_bits(slot), Slot::NONE);
            doubts |= u32::from(is_met & is_level.any_true()) << query;
        }
        (found, doubts)
    }
}

impl Best {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> (S::f32s, S::f32s, S::u32s) {
        let lanes = S::f32s::LEN;
        let best = S::f32s::from_slice(simd, &self.best[..lanes]);
        (
            best,
            S::f32s::from_slice(simd, &self.second[..lanes]),
            S::u32s::from_slice(simd, &self.slots[..lanes]),
        )
    }
}
