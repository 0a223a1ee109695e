//! The candidates of a batch of looks, each measured from its viewer. This is
//! [`RelativeDisc`](crate::rules::senses::eye::RelativeDisc) for vector instructions. The gap is worked out in the same
//! way, and the rest in single precision.

use fearless_simd::prelude::*;

use super::snapshot::BotSnapshots;
use super::view::Views;
use crate::fast::space::Candidate;
use crate::math::Vec2;

/// The columns are kept in blocks of this many rows, which is a whole number of vectors at any width.
const BLOCK: usize = 16;
/// A candidate that is no further off has no bearing that single precision can be trusted with.
const ON_THE_SPOT: f32 = 1e-6;

pub(super) struct Measured {
    pub gap: f32,
    /// The unit vector towards it, relative to the viewer's heading.
    pub bearing: [f32; 2],
    /// The cosine and sine of half the angle that it fills. The first is not a number for one on the very spot.
    pub half: [f32; 2],
}

/// What is gathered of each candidate, one by one.
#[derive(Clone, Default)]
#[repr(C, align(64))]
struct Gathered {
    x: [f64; BLOCK],
    y: [f64; BLOCK],
    radius: [f64; BLOCK],
    own_radius: [f64; BLOCK],
    forward: [[f32; BLOCK]; 2],
}

#[derive(Default)]
pub(super) struct Candidates {
    gathered: Vec<Gathered>,
    /// The fields of [`Measured`].
    measured: [Vec<f32>; 5],
}

impl Candidates {
    #[inline(always)]
    pub fn measure<S: Simd>(
        &mut self,
        simd: S,
        mut candidates: impl ExactSizeIterator<Item = Candidate>,
        views: &Views,
        bots: &BotSnapshots,
    ) {
        let count = candidates.len();
        let (blocks, lanes) = (count.div_ceil(BLOCK), S::f32s::LEN);
        if self.gathered.len() < blocks {
            self.gathered.resize(2 * blocks, Gathered::default());
            self.measured.iter_mut().for_each(|column| column.resize(2 * blocks * BLOCK, 0.0));
        }
        let gathered = &mut self.gathered[..blocks];
        for block in gathered.iter_mut() {
            for (at, Candidate { query, slot }) in (0..BLOCK).zip(&mut candidates) {
                let (view, other) = (&views[query], &bots[slot]);
                Vec2 { x: block.x[at], y: block.y[at] } = other.position - view.viewer.position;
                (block.radius[at], block.own_radius[at]) = (other.radius, view.viewer.radius);
                [block.forward[0][at], block.forward[1][at]] = view.forward;
            }
        }
        let measured = self.measured.each_mut().map(|column| &mut column[..blocks * BLOCK]);
        for first in (0..count).step_by(lanes) {
            let (block, at) = (&gathered[first / BLOCK], first % BLOCK);
            let [low, high] = [block.place(simd, at), block.place(simd, at + lanes / 2)];
            let (x, y, radius) = (low[0].narrow(high[0]), low[1].narrow(high[1]), low[2].narrow(high[2]));
            let (distance, gap) = (low[3].narrow(high[3]), low[4].narrow(high[4]));
            let cos = S::f32s::from_slice(simd, &block.forward[0][at..at + lanes]);
            let sin = S::f32s::from_slice(simd, &block.forward[1][at..at + lanes]);
            let one = S::f32s::splat(simd, 1.0);
            let (per_distance, per_slant) =
                (one / distance, one / distance.mul_add(distance, radius * radius).sqrt());
            let bearing = [x.mul_add(cos, y * sin) * per_distance, y.mul_sub(cos, x * sin) * per_distance];
            let half_cos =
                distance.simd_gt(ON_THE_SPOT).select(distance * per_slant, S::f32s::splat(simd, f32::NAN));
            let fields = [gap, bearing[0], bearing[1], half_cos, radius * per_slant];
            for field in 0..fields.len() {
                fields[field].store_slice(&mut measured[field][first..first + lanes]);
            }
        }
    }

    /// Returns a function that gives the measures of the candidate at a place.
    #[inline(always)]
    pub fn by_place(&self, count: usize) -> impl Fn(usize) -> Measured {
        let [gap, x, y, cos, sin] = &self.measured;
        let (gap, x, y, cos, sin) = (&gap[..count], &x[..count], &y[..count], &cos[..count], &sin[..count]);
        #[inline(always)]
        move |at| Measured { gap: gap[at], bearing: [x[at], y[at]], half: [cos[at], sin[at]] }
    }
}

impl Gathered {
    /// `x`, `y`, radius, distance and gap of one vector of candidates.
    #[inline(always)]
    fn place<S: Simd>(&self, simd: S, first: usize) -> [S::f64s; 5] {
        let at = first..first + S::f64s::LEN;
        let (x, y) =
            (S::f64s::from_slice(simd, &self.x[at.clone()]), S::f64s::from_slice(simd, &self.y[at.clone()]));
        let (radius, distance) =
            (S::f64s::from_slice(simd, &self.radius[at.clone()]), (x * x + y * y).sqrt());
        [x, y, radius, distance, distance - radius - S::f64s::from_slice(simd, &self.own_radius[at])]
    }
}
