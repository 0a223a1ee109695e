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
    /// The columns, with room for so many more rows.
    #[inline(always)]
    fn with_room(&mut self, more: usize) -> [&mut [u32]; N] {
        let needed = self.len + more;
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

/// Up to one vector of a run of discs is tested at a time.
#[derive(Clone, Copy, Default)]
struct Run {
    probe: u32,
    first: u32,
    end: u32,
}

/// The room that searches need, and what they have found.
#[derive(Default)]
pub(crate) struct Sieve {
    /// Probe, first cell and last cell of each row of each window.
    rows: Lists<3>,
    runs: Vec<Run>,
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
    pub fn gather<'a, P: Shape>(&mut self, grids: impl IntoIterator<Item = &'a Grid>, probes: &mut Probes<P>) {
        self.found.len = 0;
        for grid in grids {
            dispatch!(grid.lanes.level(), simd => self.search(simd, grid, probes));
        }
    }

    /// In an order on which nothing may depend.
    #[inline(always)]
    pub fn candidates(&self) -> impl ExactSizeIterator<Item = Candidate> + Clone {
        let [probes, slots] = self.found.filled();
        let candidate = |(&probe, &slot)| Candidate { probe: probe as usize % BATCH, slot: Slot::from_bits(slot) };
        probes.iter().zip(slots).map(candidate)
    }

    /// Keeps only some of the candidates.
    pub fn retain(&mut self, keeps: impl Fn(Candidate) -> bool) {
        let (Lists { columns: [probes, slots], len }, mut kept) = (&mut self.found, 0);
        for index in 0..*len {
            (probes[kept], slots[kept]) = (probes[index], slots[index]);
            kept += usize::from(keeps(Candidate { probe: probes[kept] as usize, slot: Slot::from_bits(slots[kept]) }));
        }
        *len = kept;
    }

    #[inline(always)]
    fn search<S: Simd, P: Shape>(&mut self, simd: S, grid: &Grid, probes: &mut Probes<P>) {
        self.list_rows(simd, grid, probes);
        let mut count = self.list_runs(grid, probes.len());
        while count > 0 {
            count = self.test(simd, grid, probes, count);
        }
    }

    #[inline(always)]
    fn list_rows<S: Simd, P: Shape>(&mut self, simd: S, grid: &Grid, probes: &mut Probes<P>) {
        let (lanes, layout) = (S::u32s::LEN, grid.layout);
        self.rows.len = 0;
        for first in (0..probes.len()).step_by(lanes) {
            let numbers = counting(simd) + first as u32;
            let [left, mut row, right, bottom] = layout.windows(simd, probes.prepare(simd, first, grid.margins));
            let bottom = bottom.min(row + layout.row_mask);
            let mut is_open = numbers.simd_lt(probes.len() as u32);
            while is_open.any_true() {
                let (cell, len) = ((row & layout.row_mask) * layout.columns, self.rows.len);
                for (column, values) in self.rows.with_room(lanes).into_iter().zip([numbers, cell + left, cell + right]) {
                    values.compress(is_open).store_slice(&mut column[len..]);
                }
                self.rows.len += is_open.to_bitmask().count_ones() as usize;
                is_open &= row.cast_signed().simd_lt(bottom.cast_signed());
                row += 1;
            }
        }
    }

    /// Gives the number of runs, none of which is empty.
    #[inline(always)]
    fn list_runs(&mut self, grid: &Grid, probes: usize) -> usize {
        if self.runs.len() < self.rows.len + probes {
            self.runs.resize(2 * (self.rows.len + probes), Run::default());
        }
        let ([numbers, lefts, rights], runs, starts) = (self.rows.filled(), &mut self.runs[..], &grid.starts[..]);
        let mut count = 0;
        for ((&probe, &left), &right) in numbers.iter().zip(lefts).zip(rights) {
            let (first, end) = (starts[left as usize], starts[right as usize + 1]);
            runs[count] = Run { probe, first, end };
            count += usize::from(first < end);
        }
        for probe in (0..probes as u32).take_while(|_| !grid.oversized.is_empty()) {
            runs[count] = Run { probe, first: grid.oversized.start, end: grid.oversized.end };
            count += 1;
        }
        count
    }

    /// Tests the first vector of each run, and gives the number of runs that go on.
    #[inline(always)]
    fn test<S: Simd, P: Shape>(&mut self, simd: S, grid: &Grid, probes: &Probes<P>, count: usize) -> usize {
        let (lanes, is_sifted) = (S::u32s::LEN, grid.lanes.0.is_some());
        let (slots, runs, mut len, mut unfinished) = (&grid.slots[..], &mut self.runs[..count], self.found.len, 0);
        let [x, y, radius, stride] = grid.numbers.each_ref().map(|numbers| &numbers[..slots.len()]);
        let [found_probes, found_slots] = self.found.with_room(count * lanes);
        for index in 0..count {
            let Run { probe, first, end } = runs[index];
            let (at, number) = (first as usize..first as usize + lanes, probe as usize % BATCH);
            let discs = Discs::<S> {
                slots: S::u32s::from_slice(simd, &slots[at.clone()]),
                x: S::f32s::from_slice(simd, &x[at.clone()]) - probes.x[number],
                y: S::f32s::from_slice(simd, &y[at.clone()]) - probes.y[number],
                radius: S::f32s::from_slice(simd, &radius[at.clone()]),
                stride: S::f32s::from_slice(simd, &stride[at]),
            };
            let mut passed = counting(simd).cast_signed().simd_lt((end - first) as i32);
            passed &= P::may_report(probes, number, discs);
            if is_sifted {
                passed &= P::may_meet(probes, number, discs);
            }
            discs.slots.compress(passed).store_slice(&mut found_slots[len..len + lanes]);
            S::u32s::splat(simd, probe).store_slice(&mut found_probes[len..len + lanes]);
            len += passed.to_bitmask().count_ones() as usize;
            runs[unfinished] = Run { probe, first: first + lanes as u32, end };
            unfinished += usize::from(first + (lanes as u32) < end);
        }
        self.found.len = len;
        unfinished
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
