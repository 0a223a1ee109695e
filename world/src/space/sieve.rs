//! Searches a grid with a batch of probes, with vector instructions.
//!
//! One search alone is a long chain of steps that wait for each other, broken by branches that cannot be predicted.
//! So a batch goes through each step together, in a short loop without branches, and the processor overlaps the
//! searches. Each step packs what passes it into lists for the next.

use std::cell::RefCell;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::grid::Grid;
use super::probe::{BATCH, Discs, Members, Probes, Shape};
use crate::math::bits;
use crate::parallel::Slot;

/// A disc that a probe may meet.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// The probe's place in its batch.
    pub probe: usize,
    pub slot: Slot,
}

/// Columns of numbers with room behind them, since a vector is always stored whole.
struct Lists<const N: usize> {
    columns: [Vec<u32>; N],
    len: usize,
}

impl<const N: usize> Default for Lists<N> {
    fn default() -> Self {
        Self { columns: [const { Vec::new() }; N], len: 0 }
    }
}

impl<const N: usize> Lists<N> {
    /// So many rows of the columns, filled or not.
    #[inline(always)]
    fn with_room(&mut self, needed: usize) -> [&mut [u32]; N] {
        if self.columns[0].len() < needed {
            self.columns.iter_mut().for_each(|column| column.resize(2 * needed, 0));
        }
        self.columns.each_mut().map(|column| &mut column[..needed])
    }

    #[inline(always)]
    fn filled(&self) -> [&[u32]; N] {
        self.columns.each_ref().map(|column| &column[..self.len])
    }
}

/// The room that searches need, and what they have found.
#[derive(Default)]
pub(crate) struct Sieve {
    /// For each row of each window: the probe, and the start and end, first in cells and then in discs.
    rows: Lists<3>,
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
        self.list_rows(simd, grid, probes);
        // A grid without vectors is searched with the narrowest, so wider ones need no version that does not sift.
        if S::u32s::LEN > 4 || grid.lanes.0.is_some() {
            self.test_all::<S, P, true>(simd, grid, probes);
        } else {
            self.test_all::<S, P, false>(simd, grid, probes);
        }
    }

    #[inline(always)]
    fn list_rows<S: Simd, P: Shape>(&mut self, simd: S, grid: &Grid, probes: &mut Probes<P>) {
        let (lanes, layout, mut len) = (S::u32s::LEN, grid.layout, 0);
        for first in (0..BATCH).step_by(lanes) {
            let mut is_open = S::mask32s::from_bitmask(simd, (probes.open >> first).into());
            if !is_open.any_true() {
                continue;
            }
            let ([left, top, right, bottom], numbers) =
                (probes.prepare(simd, first, grid.margins), counting(simd) + first as u32);
            let ([left, mut row], [right, bottom]) =
                (layout.locate_all(simd, [left, top]), layout.locate_all(simd, [right, bottom]));
            let bottom = bottom.min(row + layout.row_mask);
            while is_open.any_true() {
                let (cell, columns) =
                    ((row & layout.row_mask) * layout.columns, self.rows.with_room(len + lanes));
                for (column, values) in columns.into_iter().zip([numbers, cell + left, cell + right + 1]) {
                    values.compress(is_open).store_slice(&mut column[len..]);
                }
                len += is_open.to_bitmask().count_ones() as usize;
                is_open &= row.cast_signed().simd_lt(bottom.cast_signed());
                row += 1;
            }
        }
        let meet_oversized = if grid.oversized.is_empty() { 0 } else { probes.open };
        for probe in bits(meet_oversized) {
            let row = [probe as u32, grid.starts.len() as u32 - 2, grid.starts.len() as u32 - 1];
            self.rows.with_room(len + 1).into_iter().zip(row).for_each(|(column, value)| column[len] = value);
            len += 1;
        }
        self.rows.len = len;
    }

    /// Tests the first vector of discs of each row, then the second of each row that has one, and so on.
    #[inline(always)]
    fn test_all<S: Simd, P: Shape, const SIFTS: bool>(&mut self, simd: S, grid: &Grid, probes: &Probes<P>) {
        let (lanes, slots, starts, mut count) =
            (S::u32s::LEN, &grid.slots[..], &grid.starts[..], self.rows.len);
        let [x, y, radius, stride] = grid.numbers.each_ref().map(|numbers| &numbers[..slots.len()]);
        let [_, firsts, ends] = self.rows.with_room(count);
        firsts.iter_mut().for_each(|first| *first = starts[*first as usize]);
        ends.iter_mut().for_each(|end| *end = starts[*end as usize]);
        while count > 0 {
            let ([numbers, firsts, ends], mut len) = (self.rows.with_room(count), self.found.len);
            let [found_probes, found_slots] = self.found.with_room(len + count * lanes);
            for row in 0..count {
                let (probe, first) = (numbers[row] as usize % BATCH, firsts[row] as usize);
                let at = first..first + lanes;
                let discs = Discs::<S> {
                    slots: S::u32s::from_slice(simd, &slots[at.clone()]),
                    x: S::f32s::from_slice(simd, &x[at.clone()]) - probes.x[probe],
                    y: S::f32s::from_slice(simd, &y[at.clone()]) - probes.y[probe],
                    radius: S::f32s::from_slice(simd, &radius[at.clone()]),
                    stride: S::f32s::from_slice(simd, &stride[at]),
                };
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
            (self.found.len, count) = (len, self.shorten_rows(simd, count));
        }
    }

    /// Takes a vector of discs off each row, and gives the number of rows that have more.
    #[inline(always)]
    fn shorten_rows<S: Simd>(&mut self, simd: S, count: usize) -> usize {
        let (lanes, mut kept) = (S::u32s::LEN, 0);
        let mut columns = self.rows.with_room(count + lanes);
        for row in (0..count).step_by(lanes) {
            let mut values = [S::u32s::splat(simd, 0); 3];
            for (values, column) in values.iter_mut().zip(&columns) {
                *values = S::u32s::from_slice(simd, &column[row..row + lanes]);
            }
            values[1] += lanes as u32;
            let goes_on = values[1].simd_lt(values[2]) & counting(simd).simd_lt((count - row) as u32);
            for (values, column) in values.into_iter().zip(&mut columns) {
                values.compress(goes_on).store_slice(&mut column[kept..kept + lanes]);
            }
            kept += goes_on.to_bitmask().count_ones() as usize;
        }
        kept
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

/// 0, 1, 2 and so on.
#[inline(always)]
fn counting<S: Simd>(simd: S) -> S::u32s {
    S::u32s::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15][..S::u32s::LEN])
}
