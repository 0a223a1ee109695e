//! Sifts the runs of a grid with vector instructions.
//!
//! The arithmetic is single precision, on discs that were enlarged to cover its rounding. So any width keeps
//! every true candidate, and since the rules test each one exactly, the width never changes a result.

use fearless_simd::prelude::*;

use super::grid::{Band, Disc, Grid};
use super::lanes::WIDEST;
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

/// The discs that have passed, of a few vectors. Going through them in one loop, and not in one for each row,
/// spares most of a search's mispredicted branches.
struct Catch<'a> {
    vectors: [(&'a Band, usize); 64 / WIDEST],
    count: usize,
    kept: u64,
}

impl<'a> Catch<'a> {
    #[inline(always)]
    fn hand_over(&mut self, keep: &mut impl FnMut(&'a Band, usize)) {
        while self.kept != 0 {
            let bit = self.kept.trailing_zeros() as usize;
            let (band, start) = self.vectors[bit / WIDEST % self.vectors.len()];
            keep(band, start + bit % WIDEST);
            self.kept &= self.kept - 1;
        }
        self.count = 0;
    }
}

/// A grid, with the instructions to search it.
#[derive(Clone, Copy)]
pub(crate) struct Sieve<'a, S> {
    pub grid: &'a Grid,
    pub simd: S,
}

impl<'a, S: Simd> Sieve<'a, S> {
    /// Calls `keep` with each disc in the window that passes `test`. A grid without vectors tests none.
    #[inline(always)]
    fn sift(
        self,
        window: [f32; 4],
        from: Disc,
        test: impl Fn(Discs<S>) -> S::mask32s,
        mut keep: impl FnMut(&'a Band, usize),
    ) {
        let (simd, lanes) = (self.simd, S::f32s::LEN);
        let untested = if self.grid.lanes.0.is_none() { u64::MAX } else { 0 };
        let mut catch = Catch { vectors: [(self.grid.band(0), 0); _], count: 0, kept: 0 };
        self.grid.runs(
            window,
            #[inline(always)]
            |band, run| {
                let mut at = run.start;
                loop {
                    if catch.count == catch.vectors.len() {
                        catch.hand_over(&mut keep);
                    }
                    let x = S::f32s::from_slice(simd, &band.x[at..at + lanes]) - from.x;
                    let y = S::f32s::from_slice(simd, &band.y[at..at + lanes]) - from.y;
                    let radius = S::f32s::from_slice(simd, &band.radius[at..at + lanes]);
                    let kept = (test(Discs { x, y, radius }).to_bitmask() | untested)
                        & ((1 << (run.end - at).min(lanes)) - 1);
                    catch.vectors[catch.count] = (band, at);
                    catch.kept |= kept << (catch.count * WIDEST);
                    catch.count += 1;
                    at += lanes;
                    if at >= run.end {
                        break;
                    }
                }
            },
        );
        catch.hand_over(&mut keep);
    }

    /// Every disc that may meet the given one.
    #[inline(always)]
    pub fn near(self, centre: Vec2, radius: f64, mut visit: impl FnMut(Slot)) {
        let from = Disc::covering(centre, radius);
        self.sift(
            from.window(self.grid.largest),
            from,
            #[inline(always)]
            |discs| discs.within(from.radius),
            #[inline(always)]
            |band, at| visit(band.slots[at]),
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
            |band, at| visit(band.slots[at]),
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
            |band, at| visit(band.slots[at]),
        );
    }

    /// Every pair of discs that may overlap, once over all of the grid's parts. The larger disc of a pair finds
    /// it, so no window need be wider than twice its own disc.
    #[inline(always)]
    pub fn pairs(self, part: usize, mut visit: impl FnMut(Slot, Slot)) {
        let own = self.grid.band(part);
        for (at, &slot) in own.slots.iter().enumerate() {
            let from = Disc { x: own.x[at], y: own.y[at], radius: own.radius[at] };
            self.sift(
                from.window(from.radius),
                from,
                #[inline(always)]
                |discs| discs.within(from.radius) & discs.radius.simd_le(from.radius),
                #[inline(always)]
                |band, at| {
                    let (radius, other) = (band.radius[at], band.slots[at]);
                    if (radius < from.radius) | ((radius == from.radius) & (other < slot)) {
                        visit(slot, other);
                    }
                },
            );
        }
    }
}
