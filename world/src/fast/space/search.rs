//! Searches a grid with a batch of queries, with vector instructions.
//!
//! One search alone is a long chain of steps that wait for each other, broken by branches that cannot be predicted.
//! So a batch goes through each step together, in a short loop without branches, and the processor overlaps the
//! searches. Each step packs what passes it into lists for the next.

use std::cell::RefCell;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::grid::Grid;
use super::queries::{BATCH, OwnDiscs, Queries, Shape, load};
use super::rows::{Lists, Rows, counting};
use crate::fast::parallel::Slot;

/// A disc that a query may meet.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// The query's place in its batch.
    pub query: usize,
    pub slot: Slot,
}

/// The scratch space of a search, and what it has found.
#[derive(Default)]
pub(crate) struct GridSearch {
    rows: Rows,
    /// The query and the slot of each candidate.
    found: Lists<2>,
}

impl GridSearch {
    /// Runs `work` with the scratch space of this thread.
    pub fn with_scratch<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SCRATCH: RefCell<GridSearch> = RefCell::default());
        SCRATCH.with_borrow_mut(work)
    }

    /// Finds the candidates in all these grids. A grid without vectors gives every disc in a query's window.
    #[inline]
    pub fn gather<'a, P: Shape>(
        &mut self,
        grids: impl IntoIterator<Item = &'a Grid>,
        queries: &mut Queries<P>,
    ) {
        self.found.len = 0;
        for grid in grids {
            dispatch!(grid.vectors.level(), simd => self.search(simd, grid, queries));
        }
    }

    /// In an order on which nothing may depend.
    #[inline(always)]
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = Candidate> + Clone {
        let [queries, slots] = self.found.filled();
        let candidate =
            |(&query, &slot)| Candidate { query: query as usize % BATCH, slot: Slot::from_bits(slot) };
        queries.iter().zip(slots).map(candidate)
    }

    #[inline(always)]
    fn search<S: Simd, P: Shape>(&mut self, simd: S, grid: &Grid, queries: &mut Queries<P>) {
        self.rows.list(simd, grid, queries);
        // A grid without vectors is searched with the narrowest, so wider ones need no version that does not filter.
        if S::u32s::LEN > 4 || grid.vectors.0.is_some() {
            self.test_all::<S, P, true>(simd, grid, queries);
        } else {
            self.test_all::<S, P, false>(simd, grid, queries);
        }
    }

    #[inline(always)]
    fn test_all<S: Simd, P: Shape, const FILTERS: bool>(
        &mut self,
        simd: S,
        grid: &Grid,
        queries: &Queries<P>,
    ) {
        let (lanes, columns) = (S::u32s::LEN, grid.columns());
        while let Some([numbers, firsts, ends]) = self.rows.left() {
            let (count, mut len) = (numbers.len(), self.found.len);
            let [found_queries, found_slots] = self.found.with_room(len + count * lanes);
            for row in 0..count {
                let query = numbers[row] as usize % BATCH;
                let discs = queries.discs(simd, query, columns, firsts[row]);
                let mut passed = (counting(simd) + firsts[row]).cast_signed().simd_lt(ends[row] as i32);
                passed &= P::may_report(queries, query, discs);
                if FILTERS {
                    passed &= P::may_meet(queries, query, discs);
                }
                let at = len as u32 as usize..len as u32 as usize + lanes;
                discs.slots.compress(passed).store_slice(&mut found_slots[at.clone()]);
                S::u32s::splat(simd, numbers[row]).store_slice(&mut found_queries[at]);
                len += passed.to_bitmask().count_ones() as usize;
            }
            self.found.len = len;
            self.rows.shorten(simd);
        }
    }

    /// Every pair of a grid's discs that may overlap, once over all `parts`. It stops at the first error.
    #[inline]
    pub fn pairs<E>(
        &mut self,
        grid: &Grid,
        (part, parts): (usize, usize),
        mut visit: impl FnMut(Slot, Slot) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut discs, in_rows) = (Queries::<OwnDiscs>::default(), grid.oversized.start as usize);
        for (all, sweeps) in [(0..in_rows, grid.vectors.0.is_some()), (in_rows..grid.len(), false)] {
            let [start, end] = [part, part + 1].map(|part| all.start + part * all.len() / parts);
            discs.shape.skips_own_row = sweeps;
            for first in (start..end).step_by(BATCH) {
                discs.copy(grid, first..end.min(first + BATCH));
                self.gather([grid], &mut discs);
                if sweeps {
                    dispatch!(grid.vectors.level(), simd => self.sweep(simd, grid, &discs, first));
                }
                self.candidates().try_for_each(|other| visit(discs.own(other.query), other.slot))?;
            }
        }
        Ok(())
    }

    /// Adds the discs that follow each of a batch in its row, and may overlap it. The batch begins at the grid's disc `first`.
    ///
    /// Here each lane has a disc of its own, and tests its first follower, then its second, and so on. That fills the vectors
    /// better than a search, since a disc has only a few followers within reach.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, grid: &Grid, discs: &Queries<OwnDiscs>, first: usize) {
        let (lanes, layout, columns, mut followers) = (S::u32s::LEN, grid.layout, grid.columns(), [0; BATCH]);
        for at in (0..BATCH).step_by(lanes) {
            let right = load(simd, &discs.x, at) + load(simd, &discs.radius, at) + grid.margins.standing;
            let [column, row] = layout.locate_all(simd, [right, load(simd, &discs.y, at)]);
            ((row & layout.row_mask) * layout.columns + column + 1)
                .store_slice(&mut followers[at..at + lanes]);
        }
        let (used, unused) = followers.split_at_mut(discs.len());
        unused.fill(0);
        for (next, count) in (first as u32 + 1..).zip(used) {
            *count = grid.starts[*count as usize] - next;
        }
        for at in (0..discs.len()).step_by(lanes) {
            let counts = S::u32s::from_slice(simd, &followers[at..at + lanes]);
            let [x, y, radius] =
                [load(simd, &discs.x, at), load(simd, &discs.y, at), load(simd, &discs.radius, at)];
            let (most, mut len) = (counts.reduce_max() as usize, self.found.len);
            let [found_queries, found_slots] = self.found.with_room(len + most * lanes);
            for step in 0..most {
                let others = first + at + 1 + step..first + at + 1 + step + lanes;
                let (dx, dy, reach) = (
                    S::f32s::from_slice(simd, &columns.numbers[0][others.clone()]) - x,
                    S::f32s::from_slice(simd, &columns.numbers[1][others.clone()]) - y,
                    S::f32s::from_slice(simd, &columns.numbers[2][others.clone()]) + radius,
                );
                let passed = dx.mul_add(dx, dy * dy).simd_le(reach * reach)
                    & counts.cast_signed().simd_gt(step as i32);
                let slots = S::u32s::from_slice(simd, &columns.slots[others]);
                slots.compress(passed).store_slice(&mut found_slots[len..len + lanes]);
                (counting(simd) + at as u32)
                    .compress(passed)
                    .store_slice(&mut found_queries[len..len + lanes]);
                len += passed.to_bitmask().count_ones() as usize;
            }
            self.found.len = len;
        }
    }
}
