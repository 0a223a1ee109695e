//! The fast search for several eyes: one sector of the grid is searched, the candidates that no eye can have nearest are
//! dropped, and each of the rest is tested against all eyes at once.
//!
//! That test is [`Eye::covers`](crate::rules::senses::eye::Eye::covers) in single precision, on gaps that were worked out
//! in double precision. Wherever rounding could have swayed it, the rule itself decides, so the result is the rule's at
//! any vector width. Looks go through each step in a batch, so that the processor can overlap them.

use std::cell::RefCell;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::candidates::Candidates;
use super::exact;
use super::eye_sets::{EyeSet, EyeSetCache, LANES, PerEye, Span};
use super::view::{Context, View, Views};
use crate::fast::parallel::Slot;
use crate::fast::space::{BATCH, Candidate, GridSearch, Part, Parts, Queries, Sector, Sectors, Shortlists};
use crate::math::{CAP, bits, min};
use crate::rules::senses::eye::NEAREST;

/// The first search reaches this many times the distance between neighbours, in the open and in a crowd. Each
/// further one reaches this many times as far as the one before.
const FIRST_REACH: f32 = 4.5;
const CROWDED_REACH: f32 = 2.0;
const REACH_GROWTH: f32 = 2.5;
/// Candidates are thinned out if they outnumber the eyes by more than this.
const WORTH_THINNING: usize = 3;
/// Thinning needs the candidates sorted by sector. That pays only if the sectors of a batch hold this many on average.
const CROWDED_SECTOR: usize = 14;

/// Single precision errs by less than these: in a cosine, in a gap within sight, and for each unit of a reading.
const COSINE_ERROR: f32 = 2e-6;
const GAP_ERROR: f32 = 2e-3;
const READING_ERROR: f32 = 1.5e-6;

#[derive(Default)]
struct Scratch {
    cache: EyeSetCache,
    sectors: Queries<Sectors>,
    shortlists: Shortlists,
    found: GridSearch,
    candidates: Candidates,
    /// Whether the sectors of the last batch were crowded, in its first search and in a further one. Neighbours look one
    /// after another, so the next batch is likely to be the same.
    was_crowded: [bool; 2],
}

/// Fills in what the views have found. An eye that has seen a bot within the reach of one search can see no nearer
/// one beyond it.
pub(super) fn search(context: &Context, views: &mut Views) {
    thread_local!(static SCRATCH: RefCell<Box<Scratch>> = RefCell::default());
    SCRATCH.with_borrow_mut(
        |scratch| dispatch!(context.snapshot.grid.vectors.level(), simd => scratch.search(simd, context, views)),
    );
}

impl Scratch {
    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, context: &Context, views: &mut Views) {
        let (Self { cache, sectors, shortlists, found, candidates, was_crowded }, snapshot) =
            (self, context.snapshot);
        let mut numbers = [0; BATCH];
        cache.make_room();
        for (view, number) in views.iter().zip(&mut numbers) {
            *number = cache.find(&view.viewer.shapes, view.eyes);
        }
        let mut search = Search { simd, eye_set: [&cache[0]; _], all_eyes: 0, open: [0; _], reach: [0.0; _] };
        sectors.clear();
        for (place, view) in views.iter_mut().enumerate() {
            search.eye_set[place] = &cache[numbers[place]];
            search.begin(place, view);
            sectors.add(view.viewer.position, view.slot);
        }
        let mut unfinished = 0;
        let crowding = snapshot.grid.crowding(simd, sectors);
        for (place, view) in views.iter().enumerate() {
            search.reach[place] = min(FIRST_REACH * snapshot.grid.spacing(), CROWDED_REACH * crowding[place]);
            unfinished |= search.aim(place, view, (search.eye_set[place].span, f32::NEG_INFINITY), sectors);
        }
        for round in 0.. {
            let is_crowded = &mut was_crowded[min(round, 1)];
            let near_obstacles = near_obstacles(context, views, sectors);
            let met = if *is_crowded && snapshot.grid.vectors.0.is_some() {
                let eyes = OpenEyes { views, eye_set: &search.eye_set, open: &search.open, near_obstacles };
                shortlists.gather(simd, found, &snapshot.grid, sectors, &eyes)
            } else {
                found.gather([&snapshot.grid], sectors);
                found.candidates().len()
            };
            *is_crowded = met >= CROWDED_SECTOR * sectors.open_count();
            if near_obstacles != 0 {
                let is_hidden =
                    |it: Candidate| context.hides(views[it.query].viewer, snapshot.bots[it.slot].position);
                found.retain(|it| near_obstacles >> it.query & 1 == 0 || !is_hidden(it));
            }
            found.candidates().for_each(|found| snapshot.bots.prefetch_place(found.slot));
            candidates.measure(simd, found.candidates(), views, &snapshot.bots);
            for place in bits(search.compare(found, candidates, views)) {
                settle_doubt(context, &mut views[place], search.open[place], (found, place));
            }
            sectors.close_all();
            for place in bits(std::mem::take(&mut unfinished)) {
                unfinished |= search.go_further(place % BATCH, &views[place % BATCH], sectors);
            }
            if !sectors.any_open() {
                break;
            }
        }
        for (view, eye_set) in views.iter_mut().zip(search.eye_set) {
            let unsure = search.read(view, eye_set);
            if unsure != 0 {
                exact::read_again(context, view, unsure);
            }
        }
    }
}

/// One bit for each view from which an obstacle may hide a candidate of the coming search.
#[inline(always)]
fn near_obstacles(context: &Context, views: &Views, sectors: &Queries<Sectors>) -> u32 {
    // A search without vectors does not filter, so its candidates can lie beyond its reach.
    let is_unfiltered = context.snapshot.grid.vectors.0.is_none();
    let is_near =
        |place: usize| is_unfiltered || context.may_hide_within(views[place].viewer, sectors.reach(place));
    let places = context.has_opaque_obstacles().then(|| sectors.open_places());
    places.map_or(0, |places| places.fold(0, |near, place| near | u32::from(is_near(place)) << place))
}

/// The eyes that a search is for, as the parts of its sectors.
struct OpenEyes<'a> {
    views: &'a Views<'a>,
    eye_set: &'a [&'a EyeSet; BATCH],
    open: &'a [u16; BATCH],
    near_obstacles: u32,
}

impl Parts for OpenEyes<'_> {
    /// The nearest bot may be hidden if an obstacle is near. Then those behind it are needed too.
    #[inline(always)]
    fn thins(&self, place: usize, discs: usize) -> bool {
        (discs > self.open[place].count_ones() as usize + WORTH_THINNING)
            & (self.near_obstacles >> place & 1 == 0)
    }

    #[inline(always)]
    fn of(&self, place: usize) -> impl Iterator<Item = Part> {
        let (view, eye_set) = (&self.views[place], self.eye_set[place]);
        let ([cos, sin], radius) = (view.forward, view.viewer.radius as f32);
        bits(self.open[place]).map(|eye| eye % LANES).map(
            #[inline(always)]
            move |eye| {
                let (x, y) = (eye_set.axis_x.0[eye], eye_set.axis_y.0[eye]);
                let (axis, half) =
                    ([x * cos - y * sin, x * sin + y * cos], [eye_set.cos.0[eye], eye_set.sin.0[eye]]);
                Part { axis, half, length: view.gaps.0[eye] + radius }
            },
        )
    }
}

/// Does one search of one look by the rule.
#[cold]
fn settle_doubt(context: &Context, view: &mut View, eyes: u16, (found, place): (&GridSearch, usize)) {
    exact::search(
        context,
        view,
        eyes,
        found.candidates().filter(|found| found.query == place).map(|found| found.slot),
    );
}

/// The state of a batch, by the places of its views.
struct Search<'a, S> {
    simd: S,
    eye_set: [&'a EyeSet; BATCH],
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
            let limit = self.load(&self.eye_set[place].limit, first) * view.light as f32;
            limit.store_slice(&mut view.gaps.0[first..first + S::f32s::LEN]);
        }
    }

    /// Gives the view's bit, unless this search is sure to be its last.
    #[inline(always)]
    fn aim(
        &self,
        place: usize,
        view: &View,
        (span, searched): (Span, f32),
        sectors: &mut Queries<Sectors>,
    ) -> u32 {
        let (limit, reach, radius) =
            (span.limit * view.light as f32, self.reach[place], view.viewer.radius as f32);
        let is_last = reach * 1.5 > limit;
        let ([x, y], [cos, sin]) = (span.axis, view.forward);
        let (axis, length) =
            ([x * cos - y * sin, x * sin + y * cos], if is_last { limit } else { reach } + radius);
        sectors.aim(place, Sector { axis, half: span.half, length, inner_radius: searched + radius });
        u32::from(!is_last) << place
    }

    /// Aims again with the eyes that have seen nothing within reach, if there are any.
    #[inline(always)]
    fn go_further(&mut self, place: usize, view: &View, sectors: &mut Queries<Sectors>) -> u32 {
        let (searched, eye_set, mut open) = (self.reach[place], self.eye_set[place], 0);
        for first in self.vectors() {
            open |= (self.load(&view.gaps, first).simd_gt(searched).to_bitmask() as u16) << first;
        }
        (self.open[place], self.reach[place]) = (open, searched * REACH_GROWTH);
        match open {
            0 => 0,
            _ if open == view.eyes => self.aim(place, view, (eye_set.span, searched), sectors),
            _ => self.aim(place, view, (eye_set.span_from_first_to_last(open), searched), sectors),
        }
    }

    /// Finds the nearest candidate in each eye. Gives one bit for each view that rounding might have swayed.
    #[inline(always)]
    fn compare(&self, found: &GridSearch, candidates: &Candidates, views: &mut Views) -> u32 {
        let (simd, mut doubts) = (self.simd, 0);
        let measured_at = candidates.by_place(found.candidates().len());
        for (place, Candidate { query, slot }) in found.candidates().enumerate() {
            let (eye_set, view, other) = (self.eye_set[query], &mut views[query], measured_at(place));
            for first in self.vectors() {
                let (cos, sin) = (self.load(&eye_set.cos, first), self.load(&eye_set.sin, first));
                let threshold = cos.mul_sub(other.half[0], sin * other.half[1]);
                let margin = self.load(&eye_set.axis_x, first).mul_sub(other.bearing[0], threshold);
                let margin = self.load(&eye_set.axis_y, first).mul_add(other.bearing[1], margin);
                let is_all_round = sin.mul_add(other.half[0], cos * other.half[1]).simd_lt(-COSINE_ERROR);

                let (gaps, at) = (self.load(&view.gaps, first), first..first + S::f32s::LEN);
                let (slots, lead) = (S::u32s::from_slice(simd, &view.slots.0[at.clone()]), gaps - other.gap);
                // A candidate on the very spot fails every test of its angle, and so is neither inside nor outside.
                let is_inside = margin.simd_gt(COSINE_ERROR) | is_all_round;
                let (is_nearer, is_outside) =
                    (is_inside & lead.simd_gt(GAP_ERROR), margin.simd_lt(-COSINE_ERROR));
                let is_out = is_outside & !is_all_round | lead.simd_lt(-GAP_ERROR);
                if (is_nearer | is_out).any_false() {
                    std::hint::cold_path();
                    // A wider search meets again what an earlier one has found.
                    doubts |=
                        u32::from((is_nearer | is_out | slots.simd_eq(slot.to_bits())).any_false()) << query;
                }
                is_nearer
                    .select(S::f32s::splat(simd, other.gap), gaps)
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
    fn read(&self, view: &mut View, eye_set: &EyeSet) -> u16 {
        /// Adding this rounds to a whole number, which then stands in the low bits.
        const ROUNDER: f32 = 8_388_608.0;
        let (simd, cap, mut unsure) = (self.simd, S::f32s::splat(self.simd, CAP as f32), 0);
        for first in self.vectors() {
            let (gaps, at) = (self.load(&view.gaps, first), first..first + S::f32s::LEN);
            let ratio = self.load(&eye_set.reach, first) * view.light as f32 / (gaps + NEAREST as f32);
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
