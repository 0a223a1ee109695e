//! The shapes that a grid is searched with.
//!
//! The arithmetic is single precision, on discs that were enlarged to cover its rounding. So any vector width keeps
//! every true candidate, and since the rules test each one exactly, the width never changes a result.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::grid::{Columns, Grid, Margins, PADDING, SLACK_PER_UNIT};
use crate::fast::parallel::Slot;
use crate::math::{Vec2, bits, max};

/// Enough queries to fill the loops, and few enough for their candidates to stay in the nearest cache.
pub(crate) const BATCH: usize = 32;

/// More than single precision errs by in a radius, or in a length within sight.
const EPSILON: f32 = 0.01;

/// One number for each query.
type Column = [f32; BATCH];

#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, column: &Column, first: usize) -> S::f32s {
    S::f32s::from_slice(simd, &column[first..first + S::f32s::LEN])
}

#[inline(always)]
fn store<S: Simd>(values: S::f32s, column: &mut Column, first: usize) {
    values.store_slice(&mut column[first..first + S::f32s::LEN]);
}

/// One vector of discs, placed relative to the centre of a query.
#[derive(Clone, Copy)]
pub(crate) struct Discs<S: Simd> {
    pub x: S::f32s,
    pub y: S::f32s,
    pub radius: S::f32s,
    pub stride: S::f32s,
    pub slots: S::u32s,
}

impl<S: Simd> Discs<S> {
    #[inline(always)]
    fn squared_distance(self) -> S::f32s {
        self.x.mul_add(self.x, self.y * self.y)
    }

    /// Which centres are no further off than this.
    #[inline(always)]
    fn within(self, reach: S::f32s) -> S::mask32s {
        self.squared_distance().simd_le(reach * reach)
    }
}

/// Up to [`BATCH`] queries of one shape. Each has a slot of its own, which it passes over.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Queries<P> {
    pub(super) x: Column,
    pub(super) y: Column,
    /// That of a circle around the shape. With the `slack` for rounding, it is the `reach`.
    pub(super) radius: Column,
    slack: Column,
    reach: Column,
    own: [u32; BATCH],
    pub(super) shape: P,
    len: usize,
    /// One bit for each that the next search is to use.
    pub(super) open: u32,
}

impl<P: Shape> Queries<P> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn clear(&mut self) {
        (self.len, self.open) = (0, 0);
    }

    #[inline(always)]
    pub fn own(&self, query: usize) -> Slot {
        Slot::from_bits(self.own[query])
    }

    /// Adds a query without extent, and gives its place.
    #[inline(always)]
    pub fn add(&mut self, centre: Vec2, own: Slot) -> usize {
        let at = self.len;
        self.place(at, centre, own);
        self.len += 1;
        at
    }

    /// Sets the centre of a query, which counts once it is [opened](Self::open_first).
    #[inline(always)]
    pub fn place(&mut self, at: usize, centre: Vec2, own: Slot) {
        (self.x[at], self.y[at], self.own[at]) = (centre.x as f32, centre.y as f32, own.to_bits());
    }

    /// The batch is now its first queries, of which there must be at least one.
    #[inline(always)]
    pub fn open_first(&mut self, count: usize) {
        (self.len, self.open) = (count, u32::MAX >> (BATCH - count));
    }

    #[inline(always)]
    fn open(&mut self, query: usize, radius: f32) {
        (self.radius[query], self.open) = (radius, self.open | 1 << query);
    }

    /// The next search leaves out all that are not aimed again.
    pub fn close_all(&mut self) {
        self.open = 0;
    }

    pub fn any_open(&self) -> bool {
        self.open != 0
    }

    pub fn open_places(&self) -> impl Iterator<Item = usize> + use<P> {
        bits(self.open).map(|place| place % BATCH)
    }

    /// In a grid with vectors, no candidate's rim will be further than this from the centre of its query, rounding included.
    #[inline(always)]
    pub fn reach(&self, query: usize) -> f32 {
        let radius = self.radius[query];
        radius + 2.0 + 2.0 * (self.x[query].abs() + self.y[query].abs() + radius) * SLACK_PER_UNIT
    }

    /// One vector of a grid's discs, from the `first` on, relative to a query.
    #[inline(always)]
    pub(super) fn discs<S: Simd>(&self, simd: S, query: usize, columns: Columns, first: u32) -> Discs<S> {
        let (at, [x, y, radius, stride]) = (first as usize..first as usize + S::f32s::LEN, columns.numbers);
        Discs {
            slots: S::u32s::from_slice(simd, &columns.slots[at.clone()]),
            x: S::f32s::from_slice(simd, &x[at.clone()]) - self.x[query],
            y: S::f32s::from_slice(simd, &y[at.clone()]) - self.y[query],
            radius: S::f32s::from_slice(simd, &radius[at.clone()]),
            stride: S::f32s::from_slice(simd, &stride[at]),
        }
    }

    /// Readies one vector of queries for the tests. Gives the left, top, right and bottom of where the centre of a
    /// disc that they meet can lie.
    #[inline(always)]
    pub(super) fn prepare<S: Simd>(&mut self, simd: S, first: usize, margins: Margins) -> [S::f32s; 4] {
        let (x, y, radius) =
            (load(simd, &self.x, first), load(simd, &self.y, first), load(simd, &self.radius, first));
        let slack = (x.abs() + y.abs() + radius) * SLACK_PER_UNIT + 1.0;
        store::<S>(slack, &mut self.slack, first);
        store::<S>(radius + slack, &mut self.reach, first);
        let [left, up, right, down] = self.shape.extents(simd, first, [radius, slack], margins);
        [x - left, y - up, x + right, y + down]
    }
}

pub(crate) trait Shape: Sized {
    /// How far the windows of one vector of queries reach to the left, up, to the right and down.
    fn extents<S: Simd>(
        &self,
        simd: S,
        first: usize,
        radius_and_slack: [S::f32s; 2],
        margins: Margins,
    ) -> [S::f32s; 4];

    fn may_meet<S: Simd>(queries: &Queries<Self>, query: usize, discs: Discs<S>) -> S::mask32s;

    /// Whether a search leaves out the row in which a query's centre lies.
    #[inline(always)]
    fn skips_own_row(&self) -> bool {
        false
    }

    /// The discs that it may report at all.
    #[inline(always)]
    fn may_report<S: Simd>(queries: &Queries<Self>, query: usize, discs: Discs<S>) -> S::mask32s {
        discs.slots.simd_ne(queries.own[query])
    }
}

/// The path of a shot in one step. It meets a disc anywhere within that one's stride.
#[derive(Default)]
pub(crate) struct Paths {
    half_step: [Column; 2],
}

impl Queries<Paths> {
    #[inline(always)]
    pub fn push(&mut self, start: Vec2, step: Vec2, own: Slot) {
        let (half, [x, y]) = (step * 0.5, [(step.x * 0.5) as f32, (step.y * 0.5) as f32]);
        let at = self.add(start + half, own);
        self.open(at, (x * x + y * y).sqrt());
        (self.shape.half_step[0][at], self.shape.half_step[1][at]) = (x, y);
    }
}

impl Shape for Paths {
    #[inline(always)]
    fn extents<S: Simd>(
        &self,
        _: S,
        _: usize,
        [radius, slack]: [S::f32s; 2],
        margins: Margins,
    ) -> [S::f32s; 4] {
        [radius + slack + margins.striding; 4]
    }

    #[inline(always)]
    fn may_meet<S: Simd>(queries: &Queries<Self>, query: usize, discs: Discs<S>) -> S::mask32s {
        let ([x, y], swept) = (&queries.shape.half_step, discs.radius + discs.stride);
        let across = discs.x.mul_sub(y[query], discs.y * x[query]).abs();
        discs.within(swept + queries.reach[query])
            & across.simd_le((swept + queries.slack[query]) * queries.radius[query])
    }
}

/// Meets the discs whose bounding squares it meets.
#[derive(Default)]
pub(crate) struct Squares;

impl Queries<Squares> {
    #[inline(always)]
    pub fn push(&mut self, centre: Vec2, half: f64, own: Slot) {
        let at = self.add(centre, own);
        self.open(at, half as f32);
    }
}

impl Shape for Squares {
    #[inline(always)]
    fn extents<S: Simd>(
        &self,
        _: S,
        _: usize,
        [radius, slack]: [S::f32s; 2],
        margins: Margins,
    ) -> [S::f32s; 4] {
        [radius + slack + margins.standing; 4]
    }

    #[inline(always)]
    fn may_meet<S: Simd>(queries: &Queries<Self>, query: usize, discs: Discs<S>) -> S::mask32s {
        discs.x.abs().max(discs.y.abs()).simd_le(discs.radius + queries.reach[query])
    }
}

/// Sectors of the plane.
#[derive(Default)]
pub(crate) struct Sectors {
    axis: [Column; 2],
    half: [Column; 2],
    inner_radius: Column,
}

/// One sector. Its apex is the centre of its query.
pub(crate) struct Sector {
    pub axis: [f32; 2],
    /// The cosine and sine of half its angle, which lies from 0 to π.
    pub half: [f32; 2],
    pub length: f32,
    /// It may pass over the discs that reach to within this distance of its apex. It is −∞ in a first search.
    pub inner_radius: f32,
}

impl Queries<Sectors> {
    #[inline(always)]
    pub fn aim(&mut self, at: usize, Sector { axis, half, length, inner_radius }: Sector) {
        self.open(at, length);
        self.turn(at, axis, half);
        // A disc in sight is enlarged by its leeway and by about the slack of the apex, which the search before has
        // worked out. Eight slacks are more than both and the rounding together.
        self.shape.inner_radius[at] = inner_radius - 8.0 * self.slack[at];
    }

    /// This and [`set_lengths`](Self::set_lengths) are all the aiming that [`Nearest`](super::Nearest) needs.
    #[inline(always)]
    pub fn turn(&mut self, at: usize, axis: [f32; 2], half: [f32; 2]) {
        [self.shape.axis[0][at], self.shape.axis[1][at]] = axis;
        [self.shape.half[0][at], self.shape.half[1][at]] = half;
    }

    #[inline(always)]
    pub fn set_lengths(&mut self, lengths: Column) {
        self.radius = lengths;
    }

    /// More than twice what a distance from a sector's apex can be off by, and more than a disc there is too large by
    /// once its padding is taken off.
    #[inline(always)]
    pub(super) fn tolerance(&self, query: usize) -> f32 {
        self.slack[query] - (1.0 - 4.0 * EPSILON)
    }

    /// How far discs lie along a sector's axis and to the left of it, and their radii as they were before padding.
    #[inline(always)]
    pub(super) fn seen_from_apex<S: Simd>(&self, query: usize, discs: Discs<S>) -> [S::f32s; 3] {
        let (x, y) = (self.shape.axis[0][query], self.shape.axis[1][query]);
        let radius = discs.radius - self.slack[query] - (PADDING - 1.0);
        [discs.x.mul_add(x, discs.y * y), discs.x.mul_sub(y, discs.y * x), radius]
    }

    /// A bound on the error of each place and radius that [`seen_from_apex`](Self::seen_from_apex) gives, in any open sector.
    /// Rounding the apex and a disc to single precision errs by at most an eighth of `slack - 1`, so a seventh is safe.
    #[inline(always)]
    pub(super) fn greatest_error(&self) -> f32 {
        let slack = self.open_places().map(|place| self.slack[place]).fold(1.0, max);
        (slack - 1.0) / 7.0 + 1.5 * EPSILON
    }

    #[inline(always)]
    pub(super) fn length(&self, query: usize) -> f32 {
        self.radius[query]
    }

    /// How far the rims of discs are from the apex, within the tolerance. It is ∞ for those whose centres surely lie
    /// more than atan(radius / distance) beside the sector, and for its own.
    #[inline(always)]
    pub(super) fn gaps<S: Simd>(&self, simd: S, query: usize, discs: Discs<S>) -> S::f32s {
        let Sectors { axis: [x, y], half: [cos, sin], .. } = &self.shape;
        let [outside, onwards] =
            edge_distances::<S>([discs.x, discs.y], [x[query], y[query]], [cos[query], sin[query]]);
        let (outside, onwards) =
            (outside - self.tolerance(query), (onwards + self.tolerance(query)).max(0.0));
        let (distance, radius) = (discs.squared_distance().sqrt(), discs.radius - (PADDING - EPSILON));
        let is_met = (outside * distance).simd_le(radius * onwards) & Sectors::may_report(self, query, discs);
        is_met.select(distance - radius, S::f32s::splat(simd, f32::INFINITY))
    }
}

/// Where points lie from the nearer edge of a sector: how far outside its line, and how far along that. The points are
/// given relative to the apex.
#[inline(always)]
fn edge_distances<S: Simd>([x, y]: [S::f32s; 2], axis: [f32; 2], [cos, sin]: [f32; 2]) -> [S::f32s; 2] {
    let (along, across) = (x.mul_add(axis[0], y * axis[1]), x.mul_sub(axis[1], y * axis[0]).abs());
    [across.mul_sub(cos, along * sin), along.mul_add(cos, across * sin)]
}

impl Shape for Sectors {
    #[inline(always)]
    fn extents<S: Simd>(
        &self,
        simd: S,
        first: usize,
        [length, slack]: [S::f32s; 2],
        margins: Margins,
    ) -> [S::f32s; 4] {
        let (x, y) = (load(simd, &self.axis[0], first), load(simd, &self.axis[1], first));
        let (cos, sin) = (load(simd, &self.half[0], first), load(simd, &self.half[1], first));
        let margin = slack + margins.standing;
        let (length, mut extents) = (length + margin, [margin; 4]);
        for (extent, (along, across)) in extents.iter_mut().zip([(-x, y), (-y, x), (x, y), (y, x)]) {
            let edge = along.mul_add(cos, across.abs() * sin).max(0.0);
            *extent = along.simd_ge(cos).select(length, edge.mul_add(length, margin).min(length));
        }
        extents
    }

    #[inline(always)]
    fn may_meet<S: Simd>(queries: &Queries<Self>, query: usize, discs: Discs<S>) -> S::mask32s {
        let Self { axis: [x, y], half: [cos, sin], inner_radius } = &queries.shape;
        let [outside, _] =
            edge_distances::<S>([discs.x, discs.y], [x[query], y[query]], [cos[query], sin[query]]);
        let inner = discs.radius + inner_radius[query];
        outside.simd_le(discs.radius + queries.slack[query])
            & discs.within(discs.radius + queries.reach[query])
            & discs.squared_distance().simd_ge(inner * inner.abs())
    }
}

/// A grid's own discs. Each finds the smaller ones that it overlaps, so no window need be wider than twice its
/// own disc. Of two equal discs, the one in the higher slot finds the other.
#[derive(Default)]
pub(super) struct OwnDiscs {
    /// The pairs within a row are then left to a sweep along it.
    pub skips_own_row: bool,
}

impl Queries<OwnDiscs> {
    #[inline(always)]
    pub(super) fn copy(&mut self, grid: &Grid, discs: Range<usize>) {
        let ([x, y, radius, _], at) = (&grid.numbers, discs.start..discs.start + BATCH);
        self.x.copy_from_slice(&x[at.clone()]);
        self.y.copy_from_slice(&y[at.clone()]);
        self.radius.copy_from_slice(&radius[at.clone()]);
        self.own.copy_from_slice(&grid.slots[at]);
        self.open_first(discs.len());
    }
}

impl Shape for OwnDiscs {
    #[inline(always)]
    fn extents<S: Simd>(&self, _: S, _: usize, [radius, _]: [S::f32s; 2], _: Margins) -> [S::f32s; 4] {
        [radius + radius; 4]
    }

    #[inline(always)]
    fn skips_own_row(&self) -> bool {
        self.skips_own_row
    }

    #[inline(always)]
    fn may_meet<S: Simd>(queries: &Queries<Self>, query: usize, discs: Discs<S>) -> S::mask32s {
        discs.within(discs.radius + queries.radius[query])
    }

    #[inline(always)]
    fn may_report<S: Simd>(queries: &Queries<Self>, query: usize, discs: Discs<S>) -> S::mask32s {
        let radius = queries.radius[query];
        discs.radius.simd_lt(radius) | discs.radius.simd_eq(radius) & discs.slots.simd_lt(queries.own[query])
    }
}
