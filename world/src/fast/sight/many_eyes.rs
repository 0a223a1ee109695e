//! The fast search for what eyes see. One sector of the grid is searched for each bot, and each candidate in it is tested
//! against all of the bot's eyes at once, in 16-bit numbers.
//!
//! That only picks the bot that each eye sees. The rule then works out the reading, and it also picks the bot wherever
//! rounding could have swayed the choice. So the result is the rule's at any vector width. Looks go through each step
//! in a batch, so that the processor can overlap them.

use std::cell::RefCell;
use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, i16x16, u16x16};

use super::exact;
use super::eye_sets::{EyeSet, EyeSetCache, LANES, PerEye, Span};
use super::view::{Context, View};
use crate::fast::parallel::Slot;
use crate::fast::space::{
    BATCH, Bearing, Bearings, NEVER, Queries, Sector, Sectors, TooManyDiscs, counting, distance_steps,
};
use crate::math::{bits, min, to_cell};
use crate::rules::senses::eye;

/// The first search reaches this many times the distance between neighbours, in the open and in a crowd. Each
/// further one reaches this many times as far as the one before.
const FIRST_REACH: f32 = 2.8;
const CROWDED_REACH: f32 = 2.4;
const REACH_GROWTH: f32 = 3.2;
/// The readings of so many eyes are worked out together.
const READ_TOGETHER: usize = 32;

#[derive(Default)]
struct Scratch {
    cache: EyeSetCache,
    sectors: Queries<Sectors>,
    found: Bearings,
    rankings: [Ranking; BATCH],
}

/// What one search has found for the eyes of one look.
#[derive(Clone, Copy, Default)]
struct Ranking {
    /// The angle of each eye from the axis of the sector, and half its width.
    axes: PerEye<i16>,
    halves: PerEye<i16>,
    /// The distance of the nearest candidate that may be in the eye, and its place among all candidates.
    nearest: PerEye<u16>,
    place: PerEye<u16>,
    /// The distance of the next. A candidate that is not sure to be in the eye counts here too.
    rival: PerEye<u16>,
}

/// Fills in what the views see.
pub(super) fn search(context: &Context, views: &mut [View]) {
    thread_local!(static SCRATCH: RefCell<Box<Scratch>> = RefCell::default());
    let searched = SCRATCH.with_borrow_mut(
        |scratch| dispatch!(context.snapshot.grid.vectors.level(), simd => scratch.search(simd, context, views)),
    );
    match (searched, views) {
        (Ok(()), _) => {}
        (Err(TooManyDiscs), [view]) => exact::search_around(context, view),
        (Err(TooManyDiscs), views) => {
            views.chunks_mut(views.len().div_ceil(2)).for_each(|half| search(context, half))
        }
    }
}

impl Scratch {
    /// An eye that has seen a bot within the reach of one search can see no nearer one beyond it. The other eyes stay
    /// *open*, and search further.
    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        context: &Context,
        views: &mut [View],
    ) -> Result<(), TooManyDiscs> {
        let (Self { cache, sectors, found, rankings }, grid) = (self, &context.snapshot.grid);
        let mut numbers = [0; BATCH];
        cache.make_room();
        sectors.clear();
        for (view, number) in views.iter().zip(&mut numbers) {
            *number = cache.find(&view.viewer.extras().shapes, view.eyes);
            sectors.add(view.viewer.position, view.slot);
        }
        let (eye_sets, crowding) = ([&cache[0]; _], grid.crowding(simd, sectors));
        let mut search = Search { simd, sectors, rankings, eye_sets, open: [0; _], reach: [0.0; _] };
        for (place, view) in (0..BATCH).zip(views.iter()) {
            (search.eye_sets[place], search.open[place]) = (&cache[numbers[place]], view.eyes);
            let reach = min(FIRST_REACH * grid.spacing(), CROWDED_REACH * crowding[place]);
            search.aim(place, view, &search.eye_sets[place].span, f32::NEG_INFINITY..reach);
        }
        while search.sectors.any_open() {
            found.search(simd, grid, search.sectors)?;
            if context.has_opaque_obstacles() {
                hide_behind_obstacles(context, views, search.sectors, found);
            }
            search.rank(found);
            let unfinished = search.conclude(context, views, found);
            search.sectors.close_all();
            for place in bits(unfinished).map(|place| place % BATCH) {
                let (span, searched) =
                    (search.eye_sets[place].span_of(search.open[place]), search.reach[place]);
                search.aim(place, &views[place], span, searched..searched * REACH_GROWTH);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn hide_behind_obstacles(
    context: &Context,
    views: &[View],
    sectors: &Queries<Sectors>,
    found: &mut Bearings,
) {
    let is_near = |place: usize| context.may_hide_within(views[place].viewer, sectors.reach(place));
    let near = sectors.open_places().fold(0, |near, place| near | u32::from(is_near(place)) << place);
    if near != 0 {
        found.hide(
            near,
            #[inline(always)]
            |it| context.hides(views[it.query].viewer, context.snapshot.bots[it.slot].position),
        );
    }
}

/// The state of a batch, by the places of its views.
struct Search<'a, S> {
    simd: S,
    sectors: &'a mut Queries<Sectors>,
    rankings: &'a mut [Ranking; BATCH],
    eye_sets: [&'a EyeSet; BATCH],
    open: [u16; BATCH],
    /// The greatest gap that the present search is sure to cover. It is ∞ if that is as far as the eyes see.
    reach: [f32; BATCH],
}

impl<S: Simd> Search<'_, S> {
    /// Readies a search for the bots across these gaps.
    #[inline(always)]
    fn aim(&mut self, place: usize, view: &View, span: &Span, gaps: Range<f32>) {
        let (limit, radius) = (span.limit * view.light as f32, view.viewer.radius as f32);
        self.reach[place] = if gaps.end * 1.5 > limit { f32::INFINITY } else { gaps.end };
        let ([x, y], [cos, sin]) = (span.axis, [view.viewer.forward.x as f32, view.viewer.forward.y as f32]);
        let (axis, length) = ([x * cos - y * sin, x * sin + y * cos], min(limit, self.reach[place]) + radius);
        self.sectors.aim(place, Sector { axis, half: span.half, length, inner_radius: gaps.start + radius });

        let (ranking, eye_set) = (&mut self.rankings[place], self.eye_sets[place]);
        (i16x16::load_array(self.simd, eye_set.axes.0) - span.angle).store_array(&mut ranking.axes.0);
        ranking.halves = eye_set.halves;
        (ranking.nearest, ranking.rival) = (PerEye([NEVER; _]), PerEye([NEVER; _]));
    }

    /// Finds the nearest candidate in each eye, and its rival.
    #[inline(always)]
    fn rank(&mut self, found: &Bearings) {
        let (simd, mut place) = (self.simd, u16x16::splat(self.simd, 0));
        for Bearing { query, angle, half: [least, most], distance } in found.all(simd) {
            let ranking = &mut self.rankings[query];
            let beside = (i16x16::load_array(simd, ranking.axes.0) - angle).abs()
                - i16x16::load_array(simd, ranking.halves.0);
            let distance = beside.simd_gt(most).to_vector().cast_unsigned() | distance;
            let is_sure = beside.simd_lt(least).to_vector().cast_unsigned();

            let before = u16x16::load_array(simd, ranking.nearest.0);
            let (nearest, rival) = (before.min(distance), distance.max(before & is_sure));
            nearest.store_array(&mut ranking.nearest.0);
            rival.min(u16x16::load_array(simd, ranking.rival.0)).store_array(&mut ranking.rival.0);
            let places = nearest.simd_eq(distance).select(place, u16x16::load_array(simd, ranking.place.0));
            places.store_array(&mut ranking.place.0);
            place += 1;
        }
    }

    /// Closes the eyes that need no further search, and fills in what they see. Gives a bit for each view that has
    /// open eyes left.
    #[inline(always)]
    fn conclude(&mut self, context: &Context, views: &mut [View], found: &Bearings) -> u32 {
        let (simd, error, lanes) = (self.simd, found.distance_error(), S::u32s::LEN);
        let (mut seeing, mut count, mut unfinished) = ([0; BATCH * 9 + LANES], 0, 0);
        for place in self.sectors.open_places() {
            let (ranking, view, reach) = (&self.rankings[place], &mut views[place], self.reach[place]);
            let nearest = u16x16::load_array(simd, ranking.nearest.0);
            let at_most = nearest.saturating_add(error);
            let is_exhausted =
                u16x16::load_array(simd, self.eye_sets[place].limits.0).simd_le(distance_steps(reach));
            let is_found = at_most.simd_lt(distance_steps(reach + view.viewer.radius as f32));
            let closed = self.open[place] & (is_exhausted | is_found).to_bitmask() as u16;
            let seen = closed & !nearest.simd_eq(NEVER).to_bitmask() as u16;
            let is_close = u16x16::load_array(simd, ranking.rival.0).simd_le(at_most);
            let doubts = seen & is_close.to_bitmask() as u16;

            self.open[place] &= !closed;
            if doubts != 0 {
                let unseeing = settle(context, view, (doubts, reach), ranking, found.of(place));
                self.open[place] |= unseeing & !is_exhausted.to_bitmask() as u16;
            }
            unfinished |= u32::from(self.open[place] != 0) << place;
            for first in (0..9).step_by(lanes) {
                let sure = (seen & !doubts) >> first & (u16::MAX >> (LANES - lanes));
                let eyes = counting(simd) + (place * LANES + first) as u32;
                eyes.compress(S::mask32s::from_bitmask(simd, sure.into()))
                    .store_slice(&mut seeing[count..count + lanes]);
                count += sure.count_ones() as usize;
            }
        }
        self.read(context, views, found, &seeing[..count]);
        unfinished
    }

    /// Lets the rule read the nearest candidates of these eyes, each of which is given as `place * LANES + eye`.
    #[inline(always)]
    fn read(&self, context: &Context, views: &mut [View], found: &Bearings, eyes: &[u32]) {
        let unpack = |&it: &u32| (it as usize / LANES % BATCH, it as usize % LANES);
        let [mut squared, mut radii, mut own_radii, mut reaches, mut limits] = [[0.0; READ_TOGETHER]; _];
        let (mut slots, mut readings) = ([Slot::NONE; READ_TOGETHER], [0; READ_TOGETHER]);
        for (place, eye) in eyes.iter().map(unpack) {
            let slot = found.slot(self.rankings[place].place.0[eye].into());
            context.snapshot.bots.prefetch_disc(slot);
            views[place].slots[eye] = slot;
        }
        for eyes in eyes.chunks(READ_TOGETHER) {
            for (at, (place, eye)) in (0..READ_TOGETHER).zip(eyes.iter().map(unpack)) {
                let (view, [reach, limit]) = (&views[place], self.eye_sets[place].reaches[eye]);
                slots[at] = view.slots[eye];
                let seen = &context.snapshot.bots[slots[at]];
                squared[at] = (seen.position - view.viewer.position).length_squared();
                (radii[at], own_radii[at]) = (seen.radius, view.viewer.radius);
                (reaches[at], limits[at]) = (reach * view.light, limit * view.light);
            }
            // In a loop of their own, the roots and the quotients are vectorised.
            for at in 0..READ_TOGETHER {
                let gap = eye::gap(squared[at].sqrt(), radii[at], own_radii[at]);
                let (reading, is_seen) = (to_cell(eye::bot_brightness(reaches[at], gap)), gap <= limits[at]);
                readings[at] = select_unpredictable(is_seen, reading, 0);
                slots[at] =
                    Slot::from_bits(select_unpredictable(is_seen, slots[at].to_bits(), Slot::NONE.to_bits()));
            }
            for (at, (place, eye)) in (0..READ_TOGETHER).zip(eyes.iter().map(unpack)) {
                (views[place].slots[eye], views[place].readings[eye]) = (slots[at], readings[at]);
            }
        }
    }
}

/// Lets the rule choose among the candidates that may be in these eyes. Gives the eyes that see none within reach.
#[cold]
#[inline(never)]
fn settle(
    context: &Context,
    view: &mut View,
    (eyes, reach): (u16, f32),
    Ranking { axes, halves, .. }: &Ranking,
    candidates: impl Iterator<Item = (Slot, i16, i16)>,
) -> u16 {
    let beside =
        |eye: usize, angle| axes.0[eye].wrapping_sub(angle).wrapping_abs().wrapping_sub(halves.0[eye]);
    let candidates = candidates.filter(|&(_, angle, half)| bits(eyes).any(|eye| beside(eye, angle) <= half));
    exact::search(context, view, eyes, candidates.map(|(slot, ..)| slot));
    let is_unseeing = |&eye: &usize| context.gap(view, eye).is_none_or(|gap| gap > reach.into());
    bits(eyes).filter(is_unseeing).map(|eye| 1 << eye).sum()
}
