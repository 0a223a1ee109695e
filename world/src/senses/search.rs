//! The fast search for bots: one beam through the grid, then each candidate against all eyes at once.
//!
//! The eyes' test is [`Eye::covers`](super::eye::Eye::covers) in single precision, on gaps that were worked out in
//! double. Wherever rounding could have swayed it, the rule itself decides, so the result is the plain search's at
//! any vector width. Looks go through each step in a batch, for the reason that probes do.

use std::cell::RefCell;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::eye::{CAP_READING, NEAREST};
use super::optics::{Cabinet, LANES, Lanes, Optics};
use super::plain;
use super::rivals::{Rivals, Viewpoint};
use super::sight::{Stage, View, bits};
use crate::parallel::Slot;
use crate::space::{BATCH, Beam, Beams, Candidate, Probes, Sieve};

/// In a crowd the first search reaches this many times the distance between neighbours, and each further one
/// this many times as far as the one before.
const FIRST_REACH: f32 = 3.0;
const REACH_GROWTH: f32 = 2.5;

/// Single precision errs by less than these: in a cosine, in a gap within sight, and for each unit of a reading.
const COSINE_ERROR: f32 = 2e-6;
const GAP_ERROR: f32 = 2e-3;
const READING_ERROR: f32 = 1.5e-6;

/// One search of one look.
#[derive(Clone, Copy, Default)]
struct Round {
    view: usize,
    optics: usize,
    /// The eyes that may yet see something nearer.
    eyes: u16,
    /// The greatest gap that it is sure to cover; infinite in the last.
    reach: f32,
    /// That of the search before, in which these eyes saw nothing so near; −∞ in the first.
    searched: f32,
}

/// The nearest bot so far in each eye. Where there is none, the gap is the eye's limit, or −∞ if it is not asked.
#[derive(Clone, Copy, Default)]
struct Nearest {
    gap: Lanes<f32>,
    slot: Lanes<u32>,
}

#[derive(Default)]
struct Room {
    cabinet: Cabinet,
    rounds: Vec<Round>,
    beams: Probes<Beams>,
    viewpoints: [Viewpoint; BATCH],
    nearest: [Nearest; BATCH],
    sieve: Sieve,
    rivals: Rivals,
}

/// Fills in what up to [`BATCH`] views have found. An eye that has seen a bot within the reach of one search can
/// see no nearer one beyond it.
pub(super) fn search(stage: &Stage, views: &mut [View]) {
    thread_local!(static ROOM: RefCell<Box<Room>> = RefCell::default());
    ROOM.with_borrow_mut(|room| {
        let grid = &stage.scene.grid;
        let lanes = dispatch!(grid.lanes.level(), _simd => room.begin(stage, views));
        while !room.rounds.is_empty() {
            dispatch!(grid.lanes.level(), simd => room.aim(simd, views));
            room.sieve.gather([grid], &mut room.beams);
            if stage.has_screens() {
                let Room { sieve, rounds, .. } = &mut **room;
                let viewer = |found: Candidate| views[rounds[found.probe].view].viewer;
                sieve.retain(|found| !stage.hides(viewer(found), stage.scene.portraits[found.slot].position));
            }
            dispatch!(grid.lanes.level(), simd => {
                room.rivals.measure(simd, room.sieve.candidates(), &room.viewpoints, &stage.scene.portraits);
                let doubts = room.compare(simd, lanes);
                room.conclude(simd, lanes, doubts, stage, views);
            });
        }
    });
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes<f32>, first: usize) -> S::f32s {
    S::f32s::from_slice(simd, &lanes.0[first..first + S::f32s::LEN])
}

/// The first lane of each vector that holds some of the first `lanes`.
#[inline(always)]
fn vectors<S: Simd>(lanes: usize) -> impl Iterator<Item = usize> {
    (0..9).step_by(S::f32s::LEN).take_while(move |&first| first == 0 || first < lanes)
}

impl Room {
    /// Gives the number of lanes that hold all the eyes that are asked for.
    #[inline(always)]
    fn begin(&mut self, stage: &Stage, views: &[View]) -> usize {
        let mut all_eyes = 0;
        self.cabinet.make_room();
        self.rounds.resize(views.len(), Round::default());
        for ((view, &View { viewer, eyes, .. }), round) in views.iter().enumerate().zip(&mut self.rounds) {
            let optics = self.cabinet.find(&viewer.gaze.shapes, eyes);
            let reach = FIRST_REACH * stage.scene.grid.spacing(viewer.position);
            *round = Round { view, optics, eyes, reach, searched: f32::NEG_INFINITY };
            all_eyes |= eyes;
        }
        (u16::BITS - all_eyes.leading_zeros()) as usize
    }

    #[inline(always)]
    fn aim<S: Simd>(&mut self, simd: S, views: &[View]) {
        self.beams.clear();
        for ((round, viewpoint), nearest) in self.rounds.iter_mut().zip(&mut self.viewpoints).zip(&mut self.nearest) {
            let (&View { viewer, seat, eyes, light, .. }, optics) = (&views[round.view], &self.cabinet[round.optics]);
            let (light, radius) = (light as f32, viewer.radius as f32);
            let fan = if round.eyes == eyes { optics.fan } else { optics.fan_over(round.eyes) };
            let is_last = round.reach * 1.5 > fan.limit * light;
            let length = if is_last { fan.limit * light } else { round.reach } + radius;
            round.reach = if is_last { f32::INFINITY } else { round.reach };

            *viewpoint = Viewpoint::of(viewer);
            let ([x, y], [cos, sin]) = (fan.axis, viewpoint.forward);
            let axis = [x * cos - y * sin, x * sin + y * cos];
            self.beams.push(viewer.position, Beam { axis, half: fan.half, length, hollow: round.searched + radius }, seat);

            for first in vectors::<S>(LANES) {
                let is_asked = S::mask32s::from_bitmask(simd, u64::from(round.eyes >> first));
                let limit = is_asked.select(load(simd, &optics.limit, first) * light, S::f32s::splat(simd, f32::NEG_INFINITY));
                limit.store_slice(&mut nearest.gap.0[first..first + S::f32s::LEN]);
            }
            nearest.slot = Lanes([Slot::NONE.to_bits(); _]);
        }
    }

    /// Finds the nearest rival in each eye. Gives one bit for each round that rounding may have swayed.
    #[inline(always)]
    fn compare<S: Simd>(&mut self, simd: S, lanes: usize) -> u32 {
        let (mut all_optics, mut doubts) = ([&self.cabinet[0]; BATCH], 0);
        all_optics.iter_mut().zip(&self.rounds).for_each(|(optics, round)| *optics = &self.cabinet[round.optics]);
        for (Candidate { probe, slot }, rival) in self.sieve.candidates().zip(self.rivals.iter()) {
            let (optics, nearest): (&Optics, _) = (all_optics[probe], &mut self.nearest[probe]);
            for first in vectors::<S>(lanes) {
                let (cos, sin) = (load(simd, &optics.cos, first), load(simd, &optics.sin, first));
                let ahead = load(simd, &optics.axis_x, first) * rival.bearing[0];
                let margin = load(simd, &optics.axis_y, first).mul_add(rival.bearing[1], ahead)
                    - cos.mul_sub(rival.half[0], sin * rival.half[1]);
                let covers = margin.simd_ge(0.0) | sin.mul_add(rival.half[0], cos * rival.half[1]).simd_lt(0.0);

                let (gap, at) = (load(simd, &nearest.gap, first), first..first + S::f32s::LEN);
                let lead = gap - rival.gap;
                // It is beyond doubt that a rival does not count, or that it does. What is not a number is neither.
                let is_sure = lead.simd_lt(-GAP_ERROR)
                    | margin.abs().simd_gt(COSINE_ERROR) & (!covers | lead.simd_gt(GAP_ERROR));
                if is_sure.any_false() {
                    std::hint::cold_path();
                    doubts |= 1 << probe;
                }
                let is_nearer = covers & lead.simd_gt(0.0);
                is_nearer.select(S::f32s::splat(simd, rival.gap), gap).store_slice(&mut nearest.gap.0[at.clone()]);
                let slots = S::u32s::from_slice(simd, &nearest.slot.0[at.clone()]);
                is_nearer.select(S::u32s::splat(simd, slot.to_bits()), slots).store_slice(&mut nearest.slot.0[at]);
            }
        }
        doubts
    }

    /// Turns the nearest bots into readings, and keeps the rounds that must reach further.
    #[inline(always)]
    fn conclude<S: Simd>(&mut self, simd: S, lanes: usize, doubts: u32, stage: &Stage, views: &mut [View]) {
        /// Adding this rounds to a whole number, which then stands in the low bits.
        const ROUNDER: f32 = 8_388_608.0;
        let mut kept = 0;
        for number in 0..self.rounds.len() {
            let (round, nearest) = (self.rounds[number], &self.nearest[number % BATCH]);
            let (view, optics) = (&mut views[round.view], &self.cabinet[round.optics]);
            let (mut open, mut unsure) = (0, 0);
            for first in vectors::<S>(lanes) {
                let (gap, at) = (load(simd, &nearest.gap, first), first..first + S::f32s::LEN);
                let (slots, cap) = (S::u32s::from_slice(simd, &nearest.slot.0[at.clone()]), S::f32s::splat(simd, CAP_READING));
                let ratio = load(simd, &optics.reach, first) * view.light as f32 / (gap + NEAREST as f32);
                let brightness = gap.simd_gt(0.0).select((ratio * ratio).min(cap), cap);
                let brightness = slots.simd_eq(Slot::NONE.to_bits()).select(S::f32s::splat(simd, 0.0), brightness);
                let rounded = brightness + ROUNDER;
                let error = brightness.mul_add(READING_ERROR, (rounded - ROUNDER - brightness).abs());
                unsure |= (error.simd_ge(0.5).to_bitmask() as u16) << first;
                open |= (gap.simd_gt(round.reach).to_bitmask() as u16) << first;

                let is_asked = gap.simd_gt(f32::NEG_INFINITY);
                for (new, lanes) in [(rounded.to_bits() - ROUNDER.to_bits(), &mut view.readings), (slots, &mut view.slots)] {
                    let lanes = &mut lanes.0[at.clone()];
                    is_asked.select(new, S::u32s::from_slice(simd, lanes)).store_slice(lanes);
                }
            }
            if doubts >> number & 1 != 0 {
                open = self.settle_doubt(number, stage, view);
            } else if unsure != 0 {
                plain::read_again(stage, view, unsure);
            }
            if let Some(slot) = view.seen_by(view.focus) {
                stage.scene.portraits[slot].prefetch_likeness();
            }
            self.rounds[kept] = Round { eyes: open, reach: round.reach * REACH_GROWTH, searched: round.reach, ..round };
            kept += usize::from(open != 0);
        }
        self.rounds.truncate(kept);
    }

    /// Does a round by the rule, and gives the eyes that must reach further.
    #[cold]
    fn settle_doubt(&self, number: usize, stage: &Stage, view: &mut View) -> u16 {
        let Round { eyes, reach, .. } = self.rounds[number];
        let own = self.sieve.candidates().filter(|found| found.probe == number).map(|found| found.slot);
        let gaps = plain::search(stage, view, eyes, own);
        bits(eyes).filter(|&eye| gaps[eye] > reach.into()).map(|eye| 1 << eye).sum()
    }
}
