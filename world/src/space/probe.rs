//! The shapes that a grid is searched with.
//!
//! The arithmetic is single precision, on discs that were enlarged to cover its rounding. So any vector width keeps
//! every true candidate, and since the rules test each one exactly, the width never changes a result.

use fearless_simd::prelude::*;

use super::grid::Disc;
use crate::math::{Vec2, max, min};

/// One vector of discs, placed relative to the centre of a probe.
#[derive(Clone, Copy)]
pub(crate) struct Discs<S: Simd> {
    pub x: S::f32s,
    pub y: S::f32s,
    pub radius: S::f32s,
}

impl<S: Simd> Discs<S> {
    #[inline(always)]
    fn within(self, distance: f32) -> S::mask32s {
        let reach = self.radius + distance;
        (self.x * self.x + self.y * self.y).simd_le(reach * reach)
    }
}

pub(crate) trait Probe {
    fn disc(&self) -> Disc;

    /// Left, top, right and bottom of where the centre of a disc that it meets can lie.
    #[inline(always)]
    fn window(&self, largest: f32) -> [f32; 4] {
        self.disc().window(largest)
    }

    fn may_meet<S: Simd>(&self, discs: Discs<S>) -> S::mask32s;

    /// One bit for each of the discs, from number `first` on, that it may report at all.
    #[inline(always)]
    fn may_report<S: Simd>(&self, _discs: Discs<S>, _first: u32) -> u64 {
        u64::MAX
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Segment {
    disc: Disc,
    step: [f32; 2],
    length: f32,
}

impl Segment {
    #[inline(always)]
    pub fn new(start: Vec2, step: Vec2) -> Self {
        let length = step.length();
        Self {
            disc: Disc::covering(start + step * 0.5, length * 0.5),
            step: [step.x as f32, step.y as f32],
            length: length as f32,
        }
    }
}

impl Probe for Segment {
    #[inline(always)]
    fn disc(&self) -> Disc {
        self.disc
    }

    #[inline(always)]
    fn may_meet<S: Simd>(&self, discs: Discs<S>) -> S::mask32s {
        let (across, slack) =
            ((discs.x * self.step[1] - discs.y * self.step[0]).abs(), self.disc.radius - 0.5 * self.length);
        discs.within(self.disc.radius) & across.simd_le((discs.radius + slack) * self.length)
    }
}

/// Meets the discs whose bounding squares it meets.
#[derive(Clone, Copy)]
pub(crate) struct Square(Disc);

impl Square {
    #[inline(always)]
    pub fn around(centre: Vec2, half: f64) -> Self {
        Self(Disc::covering(centre, half))
    }
}

impl Probe for Square {
    #[inline(always)]
    fn disc(&self) -> Disc {
        self.0
    }

    #[inline(always)]
    fn may_meet<S: Simd>(&self, discs: Discs<S>) -> S::mask32s {
        discs.x.abs().max(discs.y.abs()).simd_le(discs.radius + self.0.radius)
    }
}

/// A sector of the plane.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    apex: Disc,
    axis: [f32; 2],
    /// The cosine and sine of half the sector's angle, which lies from 0 to π.
    half: [f32; 2],
    length: f32,
    /// Discs whose rim comes nearer to the apex than this may be passed over.
    hollow: f32,
}

impl Beam {
    #[inline(always)]
    pub fn new(apex: Vec2, axis: Vec2, half: Vec2, length: f64) -> Self {
        let single = |vector: Vec2| [vector.x as f32, vector.y as f32];
        Self {
            apex: Disc::covering(apex, 0.0),
            axis: single(axis),
            half: single(half),
            length: length as f32,
            hollow: 0.0,
        }
    }

    /// Lets it pass over the discs that reach to within `distance` of its apex.
    #[inline(always)]
    pub fn beyond(self, distance: f64) -> Self {
        // The apex is a point, so its radius is all slack. That of a disc in sight is much the same.
        Self { hollow: distance as f32 - 4.0 * self.apex.radius, ..self }
    }
}

impl Probe for Beam {
    #[inline(always)]
    fn disc(&self) -> Disc {
        self.apex
    }

    #[inline(always)]
    fn window(&self, largest: f32) -> [f32; 4] {
        let Self { apex, axis: [x, y], half: [cos, sin], length, .. } = *self;
        let (margin, length) = (largest + apex.radius, length + largest + apex.radius);
        let (along, across) = ([-x, -y, x, y], [y.abs(), x.abs(), y.abs(), x.abs()]);
        let (mut window, outwards) = ([apex.x, apex.y, apex.x, apex.y], [-1.0, -1.0, 1.0, 1.0]);
        for side in 0..4 {
            let edge = if along[side] >= cos { 1.0 } else { along[side] * cos + across[side] * sin };
            window[side] += outwards[side] * min(max(edge, 0.0) * length + margin, length);
        }
        window
    }

    #[inline(always)]
    fn may_meet<S: Simd>(&self, discs: Discs<S>) -> S::mask32s {
        let Self { apex, axis: [x, y], half: [cos, sin], length, .. } = *self;
        let (along, across) = (discs.x * x + discs.y * y, (discs.x * y - discs.y * x).abs());
        // How far the centre lies outside the line of the beam's nearer edge.
        let outside = across * cos - along * sin;
        outside.simd_le(discs.radius + apex.radius) & discs.within(length + apex.radius)
    }

    #[inline(always)]
    fn may_report<S: Simd>(&self, discs: Discs<S>, _first: u32) -> u64 {
        if self.hollow > 0.0 { !discs.within(self.hollow).to_bitmask() } else { u64::MAX }
    }
}

/// One of the grid's own discs, which finds the smaller ones that it overlaps, and of equal ones the earlier.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub disc: Disc,
    pub number: u32,
}

impl Probe for Member {
    #[inline(always)]
    fn disc(&self) -> Disc {
        self.disc
    }

    #[inline(always)]
    fn window(&self, _largest: f32) -> [f32; 4] {
        self.disc.window(self.disc.radius)
    }

    #[inline(always)]
    fn may_meet<S: Simd>(&self, discs: Discs<S>) -> S::mask32s {
        discs.within(self.disc.radius)
    }

    #[inline(always)]
    fn may_report<S: Simd>(&self, discs: Discs<S>, first: u32) -> u64 {
        let earlier = (1 << self.number.saturating_sub(first).min(32)) - 1;
        discs.radius.simd_lt(self.disc.radius).to_bitmask()
            | discs.radius.simd_eq(self.disc.radius).to_bitmask() & earlier
    }
}
