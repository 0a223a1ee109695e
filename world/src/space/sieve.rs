//! Sifts the runs of a grid with vector instructions.
//!
//! The arithmetic is single precision, on discs that were enlarged to cover its rounding. So any width keeps
//! every true candidate, and since the rules test each one exactly, the width never changes a result.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::grid::{Disc, Grid};

use crate::math::{Vec2, max, min};
use crate::parallel::Slot;

/// Evaluates an expression with a [`Sieve`] of a grid, compiled for the grid's vector width. All that it calls
/// with the sieve must be `#[inline(always)]`.
macro_rules! sifting {
    ($grid:expr, $sieve:ident => $work:expr) => {{
        let grid: &$crate::space::Grid = $grid;
        let level = grid.lanes.0.unwrap_or(fearless_simd::Level::baseline());
        fearless_simd::dispatch!(level, simd => {
            let $sieve = $crate::space::Sieve { grid, simd };
            $work
        })
    }};
}
pub(crate) use sifting;

/// A sector of the plane, whose apex the search gives.
#[derive(Clone, Copy, Default)]
pub(crate) struct Beam {
    pub axis: Vec2,
    /// The direction of half the sector's angle, which lies from 0 to π.
    pub cos: f64,
    pub sin: f64,
    pub length: f64,
}

impl Beam {
    /// How far from the apex the centre of a disc that meets the beam can lie: left, up, right and down.
    #[inline(always)]
    fn extent(&self, largest: f64) -> [f32; 4] {
        let Vec2 { x, y } = self.axis;
        let (along, across, length) =
            ([-x, -y, x, y], [y.abs(), x.abs(), y.abs(), x.abs()], self.length + largest);
        let mut extent = [0.0; 4];
        for side in 0..4 {
            let edge =
                if along[side] >= self.cos { 1.0 } else { along[side] * self.cos + across[side] * self.sin };
            extent[side] = min(max(edge, 0.0) * length + largest, length) as f32;
        }
        extent
    }
}

/// One vector of discs, placed relative to the point that a search starts from.
#[derive(Clone, Copy)]
struct Discs<S: Simd> {
    x: S::f32s,
    y: S::f32s,
    radius: S::f32s,
}

impl<S: Simd> Discs<S> {
    #[inline(always)]
    fn within(self, distance: f32) -> S::mask32s {
        let reach = self.radius + distance;
        (self.x * self.x + self.y * self.y).simd_le(reach * reach)
    }
}

/// A grid, with the instructions to search it. One without vectors lets every disc in a window pass.
#[derive(Clone, Copy)]
pub(crate) struct Sieve<'a, S> {
    pub grid: &'a Grid,
    pub simd: S,
}

impl<S: Simd> Sieve<'_, S> {
    /// Calls `keep` with the index of each disc in the window that passes `test`.
    ///
    /// The verdicts of several vectors are collected in one word. Going through that in one loop, and not in one
    /// for each row, spares most of a search's mispredicted branches.
    #[inline(always)]
    fn sift(
        self,
        window: [f32; 4],
        from: Disc,
        test: impl Fn(Discs<S>) -> S::mask32s,
        mut keep: impl FnMut(usize),
    ) {
        let (simd, lanes) = (self.simd, S::f32s::LEN);
        let untested = if self.grid.lanes.0.is_none() { u64::MAX } else { 0 };
        let [x, y, radius] = &self.grid.numbers;
        let (y, radius) = (&y[..x.len()], &radius[..x.len()]);
        let mut runs = self.grid.runs(window);
        let (mut run, mut starts) = (runs.next(), [0; 16]);
        while run.is_some() {
            let (mut kept, mut vector) = (0, 0);
            while let Some(Range { start, end }) = run
                && vector < 64 / lanes
            {
                let at = start..start + lanes;
                let discs = Discs {
                    x: S::f32s::from_slice(simd, &x[at.clone()]) - from.x,
                    y: S::f32s::from_slice(simd, &y[at.clone()]) - from.y,
                    radius: S::f32s::from_slice(simd, &radius[at.clone()]),
                };
                kept |= ((test(discs).to_bitmask() | untested) & ((1 << (end - start).min(lanes)) - 1))
                    << (vector * lanes);
                starts[vector] = start as u32;
                vector += 1;
                run = if at.end < end { Some(at.end..end) } else { runs.next() };
            }
            while kept != 0 {
                let bit = kept.trailing_zeros() as usize;
                keep(starts[bit / lanes] as usize + bit % lanes);
                kept &= kept - 1;
            }
        }
    }

    /// Every disc that may meet the segment from `start` to `start + step`.
    #[inline(always)]
    pub fn along(self, start: Vec2, step: Vec2, mut visit: impl FnMut(Slot)) {
        let length = step.length();
        let from = Disc::covering(start + step * 0.5, length * 0.5);
        let (x, y, length, slack) =
            (step.x as f32, step.y as f32, length as f32, from.radius - (length * 0.5) as f32);
        self.sift(
            from.window(self.grid.largest),
            from,
            #[inline(always)]
            |discs| {
                discs.within(from.radius)
                    & (discs.x * y - discs.y * x).abs().simd_le((discs.radius + slack) * length)
            },
            #[inline(always)]
            |at| visit(self.grid.slots[at]),
        );
    }

    /// Every disc whose bounding square may meet the square that reaches `half` from `centre`.
    #[inline(always)]
    pub fn in_square(self, centre: Vec2, half: f64, mut visit: impl FnMut(Slot)) {
        let from = Disc::covering(centre, half);
        self.sift(
            from.window(self.grid.largest),
            from,
            #[inline(always)]
            |discs| discs.x.abs().max(discs.y.abs()).simd_le(discs.radius + from.radius),
            #[inline(always)]
            |at| visit(self.grid.slots[at]),
        );
    }

    /// Every disc that may meet a beam from `apex`.
    #[inline(always)]
    pub fn in_beam(self, apex: Vec2, beam: Beam, mut visit: impl FnMut(Slot)) {
        let from = Disc::covering(apex, 0.0);
        let [left, up, right, down] = beam.extent(f64::from(self.grid.largest + from.radius));
        let (x, y, cos, sin) = (beam.axis.x as f32, beam.axis.y as f32, beam.cos as f32, beam.sin as f32);
        self.sift(
            [from.x - left, from.y - up, from.x + right, from.y + down],
            from,
            #[inline(always)]
            |discs| {
                let (along, across) = (discs.x * x + discs.y * y, (discs.x * y - discs.y * x).abs());
                // How far the centre lies outside the line of the beam's nearer edge.
                let outside = across * cos - along * sin;
                outside.simd_le(discs.radius + from.radius) & discs.within(beam.length as f32 + from.radius)
            },
            #[inline(always)]
            |at| visit(self.grid.slots[at]),
        );
    }

    /// Every pair of discs that may overlap, once over all `parts`. The larger disc of a pair finds it, so no
    /// window need be wider than twice its own disc.
    #[inline(always)]
    pub fn pairs(self, part: usize, parts: usize, mut visit: impl FnMut(Slot, Slot)) {
        let ([x, y, radii], slots) = (&self.grid.numbers, &self.grid.slots);
        for own in part * slots.len() / parts..(part + 1) * slots.len() / parts {
            let from = Disc { x: x[own], y: y[own], radius: radii[own] };
            self.sift(
                from.window(from.radius),
                from,
                #[inline(always)]
                |discs| discs.within(from.radius) & discs.radius.simd_le(from.radius),
                #[inline(always)]
                |other| {
                    if (radii[other] < from.radius) | ((radii[other] == from.radius) & (other < own)) {
                        visit(slots[own], slots[other]);
                    }
                },
            );
        }
    }
}
