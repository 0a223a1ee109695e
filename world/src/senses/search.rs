//! The fast search for bots: one beam through the grid, then each candidate against all eyes at once.
//!
//! The eyes' test is [`Eye::covers`](super::eye::Eye::covers) in single precision, on gaps that were worked out in
//! double. Wherever rounding could have swayed it, the rule itself decides, so the result is the plain search's at
//! any vector width. Looks go through each step in a batch, for the reason that probes do.

use std::cell::RefCell;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::eye::{CAP_READING, NEAREST};
use super::optics::{Cabinet, Fan, Optics, PerEye};
use super::plain;
use super::rivals::Rivals;
use super::sight::{Stage, View, Views};
use crate::math::{bits, min};
use crate::parallel::Slot;
use crate::space::{BATCH, Beam, Beams, Candidate, Probes, Sieve};

/// The first search reaches this many times the distance between neighbours, in the open and in a crowd. Each
/// further one reaches this many times as far as the one before.
const FIRST_REACH: f32 = 3.0;
const CROWDED_REACH: f32 = 1.25;
const REACH_GROWTH: f32 = 2.5;

/// Single precision errs by less than these: in a cosine, in a gap within sight, and for each unit of a reading.
const COSINE_ERROR: f32 = 2e-6;
const GAP_ERROR: f32 = 2e-3;
const READING_ERROR: f32 = 1.5e-6;

#[derive(Default)]
struct Room {
    cabinet: Cabinet,
    beams: Probes<Beams>,
    sieve: Sieve,
    rivals: Rivals,
}

/// Fills in what the views have found. An eye that has seen a bot within the reach of one search can see no nearer
/// one beyond it.
pub(super) fn search(stage: &Stage, views: &mut Views) {
    thread_local!(static ROOM: RefCell<Box<Room>> = RefCell::default());
    ROOM.with_borrow_mut(
        |room| dispatch!(stage.scene.grid.lanes.level(), simd => room.search(simd, stage, views)),
    );
}

impl Room {
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, stage: &Stage, views: &mut Views) {
        let (Self { cabinet, beams, sieve, rivals }, scene) = (self, stage.scene);
        let mut numbers = [0; BATCH];
        cabinet.make_room();
        for (view, number) in views.asked().iter().zip(&mut numbers) {
            *number = cabinet.find(&view.viewer.gaze, view.eyes);
        }
        let mut search =
            Search { simd, optics: [&cabinet[0]; _], all_eyes: 0, open: [0; _], reach: [0.0; _] };
        beams.clear();
        for (place, view) in views.asked_mut().iter_mut().enumerate() {
            search.optics[place] = &cabinet[numbers[place]];
            search.begin(place, view);
            beams.add(view.viewer.position, view.seat);
        }
        let mut unfinished = 0;
        let crowding = scene.grid.crowding(simd, beams);
        for (place, view) in views.asked().iter().enumerate() {
            search.reach[place] = min(FIRST_REACH * scene.grid.spacing(), CROWDED_REACH * crowding[place]);
            unfinished |= search.aim(place, view, (search.optics[place].fan, f32::NEG_INFINITY), beams);
        }
        loop {
            sieve.gather_with(simd, &scene.grid, beams);
            if stage.has_screens() {
                sieve.retain(|found| {
                    !stage.hides(views.all[found.probe].viewer, scene.portraits[found.slot].position)
                });
            }
            sieve.candidates().for_each(|found| scene.portraits.prefetch_place(found.slot));
            rivals.measure(simd, sieve.candidates(), views, &scene.portraits);
            for place in bits(search.compare(sieve, rivals, views)) {
                settle_doubt(stage, &mut views.all[place], search.open[place], (sieve, place));
            }
            beams.close_all();
            for place in bits(std::mem::take(&mut unfinished)) {
                unfinished |= search.go_further(place % BATCH, &views.all[place % BATCH], beams);
            }
            if !beams.any_open() {
                break;
            }
        }
        for (view, optics) in views.asked_mut().iter_mut().zip(search.optics) {
            let unsure = search.read(view, optics);
            if unsure != 0 {
                plain::read_again(stage, view, unsure);
            }
        }
    }
}

/// Does one search of one look by the rule.
#[cold]
fn settle_doubt(stage: &Stage, view: &mut View, eyes: u16, (sieve, place): (&Sieve, usize)) {
    plain::search(
        stage,
        view,
        eyes,
        sieve.candidates().filter(|found| found.probe == place).map(|found| found.slot),
    );
}

/// The state of a batch, by the places of its views.
struct Search<'a, S> {
    simd: S,
    optics: [&'a Optics; BATCH],
    all_eyes: u16,
    /// The eyes that may yet see something nearer, and the greatest gap that the present search is sure to cover.
    open: [u16; BATCH],
    reach: [f32; BATCH],
}

impl<S: Simd> Search<'_, S> {
    #[inline(always)]
    fn load(&self, lanes: &PerEye<f32>, first: usize) -> S::f32s {
        S::f32s::from_slice(self.simd, &lanes.0[first..first + S::f32s::LEN])
    }

    /// The first lane of each vector that holds an eye that is asked for.
    #[inline(always)]
    fn vectors(&self) -> impl Iterator<Item = usize> + use<S> {
        let all_eyes = self.all_eyes;
        (0..9).step_by(S::f32s::LEN).take_while(move |&first| first == 0 || all_eyes >> first != 0)
    }

    #[inline(always)]
    fn begin(&mut self, place: usize, view: &mut View) {
        (self.all_eyes, self.open[place]) = (self.all_eyes | view.eyes, view.eyes);
        for first in (0..9).step_by(S::f32s::LEN) {
            let limit = self.load(&self.optics[place].limit, first) * view.light as f32;
            limit.store_slice(&mut view.gaps.0[first..first + S::f32s::LEN]);
        }
        view.slots = PerEye([Slot::NONE.to_bits(); _]);
    }

    /// Gives the view's bit, unless this search is sure to be its last.
    #[inline(always)]
    fn aim(&self, place: usize, view: &View, (fan, searched): (Fan, f32), beams: &mut Probes<Beams>) -> u32 {
        let (limit, reach, radius) =
            (fan.limit * view.light as f32, self.reach[place], view.viewer.radius as f32);
        let is_last = reach * 1.5 > limit;
        let ([x, y], [cos, sin]) = (fan.axis, view.forward);
        let (axis, length) =
            ([x * cos - y * sin, x * sin + y * cos], if is_last { limit } else { reach } + radius);
        beams.aim(place, Beam { axis, half: fan.half, length, hollow: searched + radius });
        u32::from(!is_last) << place
    }

    /// Aims again with the eyes that have seen nothing within reach, if there are any.
    #[inline(always)]
    fn go_further(&mut self, place: usize, view: &View, beams: &mut Probes<Beams>) -> u32 {
        let (searched, optics, mut open) = (self.reach[place], self.optics[place], 0);
        for first in self.vectors() {
            open |= (self.load(&view.gaps, first).simd_gt(searched).to_bitmask() as u16) << first;
        }
        (self.open[place], self.reach[place]) = (open, searched * REACH_GROWTH);
        match open {
            0 => 0,
            _ if open == view.eyes => self.aim(place, view, (optics.fan, searched), beams),
            _ => self.aim(place, view, (optics.fan_over(open), searched), beams),
        }
    }

    /// Finds the nearest rival in each eye. Gives one bit for each view that rounding might have swayed.
    #[inline(always)]
    fn compare(&self, sieve: &Sieve, rivals: &Rivals, views: &mut Views) -> u32 {
        let (simd, mut doubts) = (self.simd, 0);
        let rival_at = rivals.by_place(sieve.candidates().len());
        for (place, Candidate { probe, slot }) in sieve.candidates().enumerate() {
            let (optics, view, rival) = (self.optics[probe], &mut views.all[probe], rival_at(place));
            for first in self.vectors() {
                let (cos, sin) = (self.load(&optics.cos, first), self.load(&optics.sin, first));
                let threshold = cos.mul_sub(rival.half[0], sin * rival.half[1]);
                let margin = self.load(&optics.axis_x, first).mul_sub(rival.bearing[0], threshold);
                let margin = self.load(&optics.axis_y, first).mul_add(rival.bearing[1], margin);
                let is_all_round = sin.mul_add(rival.half[0], cos * rival.half[1]).simd_lt(-COSINE_ERROR);

                let (gaps, at) = (self.load(&view.gaps, first), first..first + S::f32s::LEN);
                let (slots, lead) = (S::u32s::from_slice(simd, &view.slots.0[at.clone()]), gaps - rival.gap);
                // A rival on the very spot fails every test of its angle, and so is neither inside nor outside.
                let is_inside = margin.simd_gt(COSINE_ERROR) | is_all_round;
                let (is_nearer, is_outside) =
                    (is_inside & lead.simd_gt(GAP_ERROR), margin.simd_lt(-COSINE_ERROR));
                let is_out = is_outside & !is_all_round | lead.simd_lt(-GAP_ERROR);
                if (is_nearer | is_out).any_false() {
                    std::hint::cold_path();
                    // A wider search meets again what an earlier one has found.
                    doubts |=
                        u32::from((is_nearer | is_out | slots.simd_eq(slot.to_bits())).any_false()) << probe;
                }
                is_nearer
                    .select(S::f32s::splat(simd, rival.gap), gaps)
                    .store_slice(&mut view.gaps.0[at.clone()]);
                is_nearer
                    .select(S::u32s::splat(simd, slot.to_bits()), slots)
                    .store_slice(&mut view.slots.0[at]);
            }
        }
        doubts
    }

    /// Turns the gaps into readings. Gives the eyes whose reading is too near to a half to be rounded surely.
    #[inline(always)]
    fn read(&self, view: &mut View, optics: &Optics) -> u16 {
        /// Adding this rounds to a whole number, which then stands in the low bits.
        const ROUNDER: f32 = 8_388_608.0;
        let (simd, cap, mut unsure) = (self.simd, S::f32s::splat(self.simd, CAP_READING), 0);
        for first in self.vectors() {
            let (gaps, at) = (self.load(&view.gaps, first), first..first + S::f32s::LEN);
            let ratio = self.load(&optics.reach, first) * view.light as f32 / (gaps + NEAREST as f32);
            let brightness = gaps.simd_gt(0.0).select((ratio * ratio).min(cap), cap);
            let is_blank = S::u32s::from_slice(simd, &view.slots.0[at.clone()]).simd_eq(Slot::NONE.to_bits());
            let brightness = is_blank.select(S::f32s::splat(simd, 0.0), brightness);
            let rounded = brightness + ROUNDER;
            let error = brightness.mul_add(READING_ERROR, (rounded - ROUNDER - brightness).abs());
            unsure |= (error.simd_ge(0.5).to_bitmask() as u16) << first;
            rounded.to_bits().store_slice(&mut view.readings.0[at]);
        }
        unsure
    }
}
