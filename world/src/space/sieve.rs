//! Searches a grid with a batch of probes, with vector instructions.
//!
//! One search alone is a long chain of steps that wait for each other, broken by branches that cannot be predicted.
//! So a batch goes through each step together, in a short loop without branches, and the processor overlaps the
//! searches. Each step packs what passes it into lists for the next.

use std::cell::RefCell;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::grid::Grid;
use super::probe::{BATCH, Members, Probes, Shape};
use super::rows::{Lists, Rows, counting};
use crate::parallel::Slot;

/// A disc that a probe may meet.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// The probe's place in its batch.
    pub probe: usize,
    pub slot: Slot,
}

/// The room that searches need, and what they have found.
#[derive(Default)]
pub(crate) struct Sieve {
    rows: Rows,
    /// Probe and slot.
    found: Lists<2>,
}

impl Sieve {
    /// Lends this thread's own.
    pub fn lend<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SIEVE: RefCell<Sieve> = RefCell::default());
        SIEVE.with_borrow_mut(work)
    }

    /// Finds the candidates in all these grids. A grid without vectors gives every disc in a probe's window.
    #[inline]
    pub fn gather<'a, P: Shape>(
        &mut self,
        grids: impl IntoIterator<Item = &'a Grid>,
        probes: &mut Probes<P>,
    ) {
        self.found.len = 0;
        for grid in grids {
            dispatch!(grid.lanes.level(), simd => self.search(simd, grid, probes));
        }
    }

    /// The same in one grid, from code that has chosen that grid's vectors already.
    #[inline(always)]
    pub fn gather_with<S: Simd, P: Shape>(&mut self, simd: S, grid: &Grid, probes: &mut Probes<P>) {
        self.found.len = 0;
        self.search(simd, grid, probes);
    }

    /// In an order on which nothing may depend.
    #[inline(always)]
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = Candidate> + Clone {
        let [probes, slots] = self.found.filled();
        let candidate =
            |(&probe, &slot)| Candidate { probe: probe as usize % BATCH, slot: Slot::from_bits(slot) };
        probes.iter().zip(slots).map(candidate)
    }

    /// Keeps only some of the candidates.
    pub fn retain(&mut self, keeps: impl Fn(Candidate) -> bool) {
        let (Lists { columns: [probes, slots], len }, mut kept) = (&mut self.found, 0);
        for index in 0..*len {
            (probes[kept], slots[kept]) = (probes[index], slots[index]);
            kept += usize::from(keeps(Candidate {
                probe: probes[kept] as usize,
                slot: Slot::from_bits(slots[kept]),
            }));
        }
        *len = kept;
    }

    #[inline(always)]
    fn search<S: Simd, P: Shape>(&mut self, simd: S, grid: &Grid, probes: &mut Probes<P>) {
        self.rows.list(simd, grid, probes);
        // A grid without vectors is searched with the narrowest, so wider ones need no version that does not sift.
        if S::u32s::LEN > 4 || grid.lanes.0.is_some() {
            self.test_all::<S, P, true>(simd, grid, probes);
        } else {
            self.test_all::<S, P, false>(simd, grid, probes);
        }
    }

    #[inline(always)]
    fn test_all<S: Simd, P: Shape, const SIFTS: bool>(&mut self, simd: S, grid: &Grid, probes: &Probes<P>) {
        let (lanes, columns) = (S::u32s::LEN, grid.columns());
        while let Some([numbers, firsts, ends]) = self.rows.left() {
            let (count, mut len) = (numbers.len(), self.found.len);
            let [found_probes, found_slots] = self.found.with_room(len + count * lanes);
            for row in 0..count {
                let probe = numbers[row] as usize % BATCH;
                let discs = probes.discs(simd, probe, columns, firsts[row]);
                let mut passed = (counting(simd) + firsts[row]).cast_signed().simd_lt(ends[row] as i32);
                passed &= P::may_report(probes, probe, discs);
                if SIFTS {
                    passed &= P::may_meet(probes, probe, discs);
                }
                let at = len as u32 as usize..len as u32 as usize + lanes;
                discs.slots.compress(passed).store_slice(&mut found_slots[at.clone()]);
                S::u32s::splat(simd, numbers[row]).store_slice(&mut found_probes[at]);
                len += passed.to_bitmask().count_ones() as usize;
            }
            self.found.len = len;
            self.rows.shorten(simd);
        }
    }

    /// Every pair of a grid's discs that may overlap, once over all `parts`.
    #[inline]
    pub fn pairs(&mut self, grid: &Grid, (part, parts): (usize, usize), mut visit: impl FnMut(Slot, Slot)) {
        let (mut members, end) = (Probes::<Members>::default(), (part + 1) * grid.len() / parts);
        for first in (part * grid.len() / parts..end).step_by(BATCH) {
            members.copy(grid, first..end.min(first + BATCH));
            self.gather([grid], &mut members);
            self.candidates().for_each(|other| visit(members.own(other.probe), other.slot));
        }
    }
}
