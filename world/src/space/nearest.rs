//! Finds the one disc that each of a batch of beams meets first.
//!
//! Unlike a [`Sieve`](super::Sieve) it lists no candidates: each lane of a vector keeps the nearest disc that has
//! passed through it. Discs beyond the end of a row may take part, as they are true discs too.

use fearless_simd::prelude::*;

use super::grid::Grid;
use super::probe::{BATCH, Beams, Probes};
use super::rows::Rows;
use crate::parallel::Slot;

const MOST_LANES: usize = 16;

/// By lane: the least gap, the second least, and the disc of the least.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Lead {
    best: [f32; MOST_LANES],
    second: [f32; MOST_LANES],
    slots: [u32; MOST_LANES],
}

#[derive(Default)]
pub(crate) struct Nearest {
    rows: Rows,
    leads: [Lead; BATCH],
}

impl Nearest {
    /// Gives a slot for each beam, and a bit for each beam that has two discs too nearly level to tell.
    ///
    /// Where there is no slot, the beam meets nothing. Where there is one, the beam may just miss that disc or fall
    /// short of it; but if it does meet it, it meets every other one later.
    #[inline(always)]
    pub fn search<S: Simd>(
        &mut self,
        simd: S,
        grid: &Grid,
        beams: &mut Probes<Beams>,
    ) -> ([Slot; BATCH], u32) {
        let (lanes, columns, nothing) = (S::f32s::LEN, grid.columns(), S::f32s::splat(simd, f32::INFINITY));
        for lead in &mut self.leads[..beams.len()] {
            nothing.store_slice(&mut lead.best[..lanes]);
            nothing.store_slice(&mut lead.second[..lanes]);
        }
        self.rows.list(simd, grid, beams);
        while let Some([numbers, firsts, _]) = self.rows.left() {
            for (&number, &first) in numbers.iter().zip(firsts) {
                let probe = number as usize % BATCH;
                let (discs, lead) = (beams.discs(simd, probe, columns, first), &mut self.leads[probe]);
                let (gaps, (best, second, slots)) = (beams.gaps(simd, probe, discs), lead.load(simd));
                gaps.simd_lt(best).select(discs.slots, slots).store_slice(&mut lead.slots[..lanes]);
                gaps.max(best).min(second).store_slice(&mut lead.second[..lanes]);
                gaps.min(best).store_slice(&mut lead.best[..lanes]);
            }
            self.rows.shorten(simd);
        }

        let (mut found, mut doubts) = ([Slot::NONE; BATCH], 0);
        for (probe, lead) in self.leads[..beams.len()].iter().enumerate() {
            let ((best, second, slots), tolerance) = (lead.load(simd), beams.tolerance(probe));
            let least = best.reduce_min();
            let slot = lead.slots[best.simd_eq(least).to_bitmask().trailing_zeros() as usize % MOST_LANES];
            let (level, is_met) = (least + 2.0 * tolerance, least < beams.length(probe) + tolerance);
            let is_level = best.simd_lt(level) & slots.simd_ne(slot) | second.simd_lt(level);
            found[probe] = std::hint::select_unpredictable(is_met, Slot::from_bits(slot), Slot::NONE);
            doubts |= u32::from(is_met & is_level.any_true()) << probe;
        }
        (found, doubts)
    }
}

impl Lead {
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
