//! Searches a grid with a batch of probes, with vector instructions.
//!
//! One search alone is a long chain of steps that wait for each other, broken by branches that cannot be predicted.
//! So a batch goes through each step together, in a short loop with next to no branches, and the processor
//! overlaps the searches.

use std::cell::RefCell;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::grid::{Disc, Grid};
use super::probe::{Discs, Member, Probe};
use crate::parallel::Slot;

/// Enough probes to fill the loops, and few enough for their candidates to stay in the nearest cache.
pub(crate) const BATCH: usize = 32;

/// A disc that a probe may meet.
#[derive(Clone, Copy, Default)]
pub(crate) struct Candidate {
    /// The probe's place in its batch.
    pub probe: u32,
    pub slot: Slot,
}

/// Up to one vector of discs for one probe, with a bit for each that is still in question.
#[derive(Clone, Copy, Default)]
struct Piece {
    probe: u32,
    first: u32,
    lanes: u32,
}

thread_local! {
    static PIECES: RefCell<Vec<Piece>> = const { RefCell::new(Vec::new()) };
}

impl Grid {
    /// Finds the candidates of up to [`BATCH`] probes, in the order of the probes. Each probe has a slot that it
    /// passes over. A grid without vectors gives every disc in a probe's window.
    pub fn gather<P: Probe>(&self, probes: &[(P, Slot)], found: &mut Vec<Candidate>) {
        PIECES.with_borrow_mut(|pieces| {
            dispatch!(self.lanes.0.unwrap_or(Level::baseline()), simd => {
                self.cut(lanes_of(simd), probes, pieces);
                let count = self.test(simd, probes, pieces);
                self.list(probes, pieces, count, found);
            });
        });
    }

    #[inline(always)]
    fn cut<P: Probe>(&self, lanes: usize, probes: &[(P, Slot)], pieces: &mut Vec<Piece>) {
        let mut windows = [[0; 4]; BATCH];
        for (window, (probe, _)) in windows[..probes.len()].iter_mut().zip(probes) {
            *window = self.cells(probe.window(self.largest));
        }
        pieces.clear();
        for (probe, &window) in (0..).zip(&windows[..probes.len()]) {
            self.runs(
                window,
                #[inline(always)]
                |mut first, end| {
                    while end - first > lanes as u32 {
                        pieces.push(Piece { probe, first, lanes: (1 << lanes) - 1 });
                        first += lanes as u32;
                    }
                    pieces.push(Piece { probe, first, lanes: (1 << (end - first)) - 1 });
                },
            );
        }
    }

    /// Keeps the pieces in which a disc passes, and counts those discs.
    #[inline(always)]
    fn test<S: Simd, P: Probe>(&self, simd: S, probes: &[(P, Slot)], pieces: &mut Vec<Piece>) -> usize {
        let untested = if self.lanes.0.is_none() { u64::MAX } else { 0 };
        let [x, y, radius] = &self.numbers;
        let (y, radius, all) = (&y[..x.len()], &radius[..x.len()], pieces.as_mut_slice());
        let (mut kept, mut count) = (0, 0);
        for index in 0..all.len() {
            let piece = all[index];
            let (probe, at) =
                (&probes[piece.probe as usize].0, piece.first as usize..piece.first as usize + S::f32s::LEN);
            let discs = Discs::<S> {
                x: S::f32s::from_slice(simd, &x[at.clone()]) - probe.disc().x,
                y: S::f32s::from_slice(simd, &y[at.clone()]) - probe.disc().y,
                radius: S::f32s::from_slice(simd, &radius[at]),
            };
            let passed =
                (probe.may_meet(discs).to_bitmask() | untested) & probe.may_report(discs, piece.first);
            let lanes = piece.lanes & passed as u32;
            all[kept] = Piece { lanes, ..piece };
            (kept, count) = (kept + usize::from(lanes != 0), count + lanes.count_ones() as usize);
        }
        pieces.truncate(kept);
        count
    }

    #[inline(always)]
    fn list<P>(&self, probes: &[(P, Slot)], pieces: &[Piece], count: usize, found: &mut Vec<Candidate>) {
        found.resize(count, Candidate::default());
        let (all, slots) = (found.as_mut_slice(), self.slots.as_slice());
        let (mut kept, mut index, mut done) = (0, 0, 0);
        while let Some(&Piece { probe, first, lanes }) = pieces.get(index) {
            let left = lanes & !done;
            let (slot, is_last) = (slots[(first + left.trailing_zeros()) as usize], left & (left - 1) == 0);
            all[kept] = Candidate { probe, slot };
            kept += usize::from(slot != probes[probe as usize].1);
            (index, done) = (
                index + usize::from(is_last),
                std::hint::select_unpredictable(is_last, 0, left ^ (left - 1)),
            );
        }
        found.truncate(kept);
    }

    /// Every pair of discs that may overlap, once over all `parts`. The larger disc of a pair finds it, so no
    /// window need be wider than twice its own disc.
    pub fn pairs(&self, part: usize, parts: usize, mut visit: impl FnMut(Slot, Slot)) {
        let ([x, y, radius], count) = (&self.numbers, self.slots.len());
        let (mut probes, mut found, end) =
            (Vec::with_capacity(BATCH), Vec::new(), (part + 1) * count / parts);
        for first in (part * count / parts..end).step_by(BATCH) {
            let member = |own: usize| Member {
                disc: Disc { x: x[own], y: y[own], radius: radius[own] },
                number: own as u32,
            };
            probes.clear();
            probes.extend((first..end.min(first + BATCH)).map(|own| (member(own), Slot::NONE)));
            self.gather(&probes, &mut found);
            found.iter().for_each(|other| visit(self.slots[first + other.probe as usize], other.slot));
        }
    }
}

#[inline(always)]
fn lanes_of<S: Simd>(_: S) -> usize {
    S::f32s::LEN
}
