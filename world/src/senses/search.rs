//! The fast search for bots: one beam through the grid, then each candidate against all eyes at once.
//!
//! The eyes' test is the double-precision arithmetic of [`Eye::covers`](super::eye::Eye::covers), operation for
//! operation, so it gives the same bits at any vector width.

use std::cell::RefCell;

use fearless_simd::prelude::*;

use super::eye::{self, Prospect};
use super::optics::{Cabinet, LANES, Optics};
use super::sight::{Nearest, View, bits};
use crate::parallel::Slot;
use crate::space::{Beam, Sieve, sifting};

/// In a crowd the first search reaches this many times the distance between neighbours, and each further one
/// this many times as far as the one before.
const FIRST_REACH: f64 = 3.0;
const REACH_GROWTH: f64 = 2.5;

struct Candidate {
    prospect: Prospect,
    /// As numbers that a vector of `f64` can carry.
    id: f64,
    slot: f64,
}

thread_local! {
    static ROOM: RefCell<(Cabinet, Vec<Candidate>)> = RefCell::new((Cabinet::new(), Vec::new()));
}

/// The nearest bot so far in each lane.
#[repr(align(64))]
struct Best {
    gap: [f64; LANES],
    slot: [f64; LANES],
}

#[inline]
pub(super) fn search(view: &View, found: &mut [Nearest; 9]) {
    ROOM.with_borrow_mut(|(cabinet, candidates)| {
        sifting!(&view.scene.grid, sieve => search_outwards(sieve, view, cabinet, candidates, found));
    });
}

/// An eye that has seen a bot within the reach of one search can see no nearer one beyond it.
#[inline(always)]
fn search_outwards<S: Simd>(
    sieve: Sieve<S>,
    view: &View,
    cabinet: &mut Cabinet,
    candidates: &mut Vec<Candidate>,
    found: &mut [Nearest; 9],
) {
    let (viewer, optics) = (view.viewer, cabinet.get(&view.viewer.gaze.shapes, view.eyes));
    let (mut beam, mut reach) = (optics.beam, FIRST_REACH * sieve.grid.spacing(viewer.position));
    let mut best = Best { gap: [0.0; _], slot: [0.0; _] };
    candidates.clear();
    loop {
        let furthest = beam.length * view.light;
        let is_last = reach * 1.5 > furthest;
        let length = if is_last { furthest } else { reach } + viewer.radius;
        sieve.in_beam(
            viewer.position,
            Beam { axis: beam.axis.turned(viewer.forward), length, ..beam },
            #[inline(always)]
            |slot| {
                let other = &view.scene.portraits[slot];
                if !std::ptr::eq(other, viewer) && !view.is_hidden(other.position) {
                    let prospect = Prospect::new(
                        other.position - viewer.position,
                        other.radius,
                        viewer.radius,
                        viewer.forward,
                    );
                    candidates.push(Candidate {
                        prospect,
                        id: other.id.0 as i64 as f64,
                        slot: slot.to_bits().into(),
                    });
                }
            },
        );
        find_nearest(sieve.simd, optics, view.light, candidates, &mut best);
        let open = if is_last {
            0
        } else {
            (0..optics.count).map(|lane| u16::from(best.gap[lane] > reach) << lane).sum()
        };
        if open == 0 {
            break;
        }
        (beam, reach) = (optics.beam_over(open), reach * REACH_GROWTH);
    }
    for (lane, index) in bits(view.eyes).enumerate() {
        let (slot, gap) = (Slot::from_bits(best.slot[lane] as i64 as u32), best.gap[lane]);
        let brightness = eye::bot_brightness(optics.reach[lane] * view.light, gap);
        found[index] = Nearest { slot, gap, brightness: if slot == Slot::NONE { 0.0 } else { brightness } };
    }
}

#[inline(always)]
fn find_nearest<S: Simd>(simd: S, optics: &Optics, light: f64, candidates: &[Candidate], best: &mut Best) {
    let width = S::f64s::LEN;
    for first in (0..optics.count).step_by(width) {
        let lanes = first..first + width;
        let x = S::f64s::from_slice(simd, &optics.axis_x[lanes.clone()]);
        let y = S::f64s::from_slice(simd, &optics.axis_y[lanes.clone()]);
        let cos = S::f64s::from_slice(simd, &optics.cos[lanes.clone()]);
        let sin = S::f64s::from_slice(simd, &optics.sin[lanes.clone()]);
        let mut gap = S::f64s::from_slice(simd, &optics.limit[lanes.clone()]) * light;
        let mut id = S::f64s::splat(simd, f64::INFINITY);
        let mut slot = S::f64s::splat(simd, Slot::NONE.to_bits().into());
        for candidate in candidates {
            let bot = &candidate.prospect;
            let all_round = (sin * bot.distance + cos * bot.radius).simd_lt(0.0);
            let covers = all_round
                | (x * bot.bearing.x + y * bot.bearing.y).simd_ge(cos * bot.distance - sin * bot.radius);
            let nearer = covers & (gap.simd_gt(bot.gap) | (gap.simd_eq(bot.gap) & id.simd_gt(candidate.id)));
            gap = nearer.select(S::f64s::splat(simd, bot.gap), gap);
            id = nearer.select(S::f64s::splat(simd, candidate.id), id);
            slot = nearer.select(S::f64s::splat(simd, candidate.slot), slot);
        }
        gap.store_slice(&mut best.gap[lanes.clone()]);
        slot.store_slice(&mut best.slot[lanes]);
    }
}
