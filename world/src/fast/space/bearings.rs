//! Finds the discs in a batch of sectors, and measures where each lies from the apex, in 16-bit numbers.
//!
//! A vector holds sixteen such numbers, so a caller can test one disc against all nine eyes at once. The numbers are rough,
//! and come with bounds on their errors.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, u16x16, u32x8};

use super::grid::Grid;
use super::queries::{BATCH, Queries, Sectors, Shape};
use super::rows::{Rows, counting};
use super::search::Candidate;
use crate::fast::parallel::Slot;
use crate::math::{bits, whole};

/// Angles count in steps of which a turn has this many, so that they wrap round as 16-bit numbers do.
const TURN: f32 = 65536.0;
const STEPS_PER_RADIAN: f64 = TURN as f64 / TAU;
/// The steps by which rounding can shift a disc against an eye: five roundings, and two arc tangents.
const ANGLE_ERROR: f32 = 3.5;
/// Distances count in sixteenths, from this far within a disc on.
const STEPS_PER_UNIT: f32 = 16.0;
const DEEPEST: f32 = 512.0;
/// Adding this rounds to a whole number, which then stands in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// An angle, in steps.
#[inline]
pub(crate) fn angle_steps(radians: f64) -> i16 {
    whole(radians * STEPS_PER_RADIAN) as i16
}

/// A distance from an apex to a rim, in steps. It is rounded down.
#[inline(always)]
pub(crate) fn distance_steps(distance: f32) -> u16 {
    ((distance + DEEPEST) * STEPS_PER_UNIT) as u16
}

/// The distance of a disc that has been [hidden](Bearings::hide), and of no other.
pub(crate) const NEVER: u16 = u16::MAX;

/// Where a disc lies in its sector. Every lane holds the same.
pub(crate) struct Bearing<S: Simd> {
    /// The sector's place in its batch.
    pub query: usize,
    /// The angle from the sector's axis to the disc's centre.
    pub angle: i16x16<S>,
    /// The least and the most that atan(radius / distance) can be, with the error of the angle included.
    pub half: [i16x16<S>; 2],
    /// The distance of its rim.
    pub distance: u16x16<S>,
}

/// The most discs that one search can find. Their places fit into 16 bits.
const ROOM: usize = 1 << 14;
/// It has room for one more vector, since a vector is always stored whole.
type Column = [u32; ROOM + 16];

/// The scratch space of a search, and the discs that it has found.
pub(crate) struct Bearings {
    rows: Rows,
    /// The query, the slot, the angle, the two halves and the distance. The last four have their 16 bits twice. Until a disc
    /// has been measured, the third to the fifth hold how far it lies along the axis and to the left of it, and its radius.
    found: Box<[Column; 6]>,
    len: usize,
    error: f32,
}

impl Default for Bearings {
    fn default() -> Self {
        let found = vec![[0; _]; 6].into_boxed_slice().try_into().expect("it has six columns");
        Self { rows: Rows::default(), found, len: 0, error: 0.0 }
    }
}

/// A search has found more discs than it has room for.
pub(crate) struct TooManyDiscs;

impl Bearings {
    /// The grid must have vectors, and no oversized disc.
    #[inline(always)]
    pub fn search<S: Simd>(
        &mut self,
        simd: S,
        grid: &Grid,
        sectors: &mut Queries<Sectors>,
    ) -> Result<(), TooManyDiscs> {
        self.rows.list(simd, grid, sectors);
        self.error = sectors.greatest_error();
        self.len = self.gather(simd, grid, sectors)?;
        self.measure(simd);
        Ok(())
    }

    #[inline(always)]
    fn gather<S: Simd>(
        &mut self,
        simd: S,
        grid: &Grid,
        sectors: &Queries<Sectors>,
    ) -> Result<usize, TooManyDiscs> {
        let (lanes, columns, mut len) = (S::u32s::LEN, grid.columns(), 0);
        let [queries, slots, alongs, lefts, radii, _] = &mut *self.found;
        while let Some([numbers, firsts, ends]) = self.rows.left() {
            for ((&number, &first), &end) in numbers.iter().zip(firsts).zip(ends) {
                let (query, at) = (number as usize % BATCH, len..len + lanes);
                let discs = sectors.discs(simd, query, columns, first);
                let passed = (counting(simd) + first).cast_signed().simd_lt(end as i32)
                    & Sectors::may_report(sectors, query, discs)
                    & Sectors::may_meet(sectors, query, discs);
                let [along, left, radius] = sectors.seen_from_apex(query, discs);
                let (along, left, radius) =
                    (along.compress(passed), left.compress(passed), radius.compress(passed));
                discs.slots.compress(passed).store_slice(&mut slots[at.clone()]);
                S::u32s::splat(simd, number).store_slice(&mut queries[at.clone()]);
                along.to_bits().store_slice(&mut alongs[at.clone()]);
                left.to_bits().store_slice(&mut lefts[at.clone()]);
                radius.to_bits().store_slice(&mut radii[at]);
                len += passed.to_bitmask().count_ones() as usize;
                if len >= ROOM {
                    return Err(TooManyDiscs);
                }
            }
            self.rows.shorten(simd);
        }
        Ok(len)
    }

    #[inline(always)]
    fn measure<S: Simd>(&mut self, simd: S) {
        let (lanes, error, [_, _, angles, least, most, distances]) =
            (S::u32s::LEN, self.error, &mut *self.found);
        for at in (0..self.len % ROOM).step_by(lanes).map(|first| first..first + lanes) {
            let along = S::f32s::from_bits(S::u32s::from_slice(simd, &angles[at.clone()]));
            let left = S::f32s::from_bits(S::u32s::from_slice(simd, &least[at.clone()]));
            let radius = S::f32s::from_bits(S::u32s::from_slice(simd, &most[at.clone()]));
            let distance = along.mul_add(along, left * left).sqrt();

            let acute = arc_tangent(simd, left.abs(), along.abs());
            let angle = along.simd_lt(0.0).select(-acute + TURN / 2.0, acute).copysign(left);
            // This exceeds half a turn for a disc that is too near to the apex to have a bearing.
            let blur = S::f32s::splat(simd, 2.5 * STEPS_PER_RADIAN as f32 * error)
                / (distance - 10.0 * error).max(1e-9)
                + ANGLE_ERROR;
            let half = arc_tangent(simd, radius, distance);
            let rim = ((distance - radius + DEEPEST) * STEPS_PER_UNIT).max(0.0).min(f32::from(NEVER - 1));

            twice::<S>(angle).store_slice(&mut angles[at.clone()]);
            twice::<S>((half - blur).max(f32::from(i16::MIN))).store_slice(&mut least[at.clone()]);
            twice::<S>((half + blur).min(f32::from(i16::MAX))).store_slice(&mut most[at.clone()]);
            twice::<S>(rim).store_slice(&mut distances[at]);
        }
    }

    /// If two distances differ by more steps than this, the true ones are in the same order.
    #[inline(always)]
    pub fn distance_error(&self) -> u16 {
        (4.0 * self.error * STEPS_PER_UNIT + 1.0) as u16
    }

    /// All that were found, in an order on which nothing may depend.
    #[inline(always)]
    pub fn all<S: Simd>(&self, simd: S) -> impl Iterator<Item = Bearing<S>> {
        let [queries, _, angles, least, most, distances] = &*self.found;
        (0..self.len % ROOM).map(
            #[inline(always)]
            move |at| Bearing {
                query: queries[at] as usize % BATCH,
                angle: u32x8::splat(simd, angles[at]).bitcast(),
                half: [u32x8::splat(simd, least[at]).bitcast(), u32x8::splat(simd, most[at]).bitcast()],
                distance: u32x8::splat(simd, distances[at]).bitcast(),
            },
        )
    }

    /// The slot of the disc at a place of [`all`](Self::all).
    #[inline(always)]
    pub fn slot(&self, place: usize) -> Slot {
        Slot::from_bits(self.found[1][place % ROOM])
    }

    /// The discs of one sector, each with its angle and the most that its [half](Bearing::half) can be.
    pub fn of(&self, query: usize) -> impl Iterator<Item = (Slot, i16, i16)> {
        let [queries, _, angles, _, most, _] = &*self.found;
        let places = queries[..self.len].chunks(32).enumerate().flat_map(move |(number, queries)| {
            let own = |mask, (bit, &its): (usize, &u32)| mask | u32::from(its == query as u32) << bit;
            bits(queries.iter().enumerate().fold(0, own)).map(move |bit| 32 * number + bit)
        });
        places.map(|at| (self.slot(at), angles[at] as i16, most[at] as i16))
    }

    /// Moves some discs out of all reach. It asks only about those of the queries whose bits are set.
    #[inline(always)]
    pub fn hide(&mut self, asked: u32, is_hidden: impl Fn(Candidate) -> bool) {
        let [queries, slots, .., distances] = &mut *self.found;
        for first in (0..self.len % ROOM).step_by(32) {
            let own = |mask, (bit, &query): (u32, &u32)| mask | (asked.wrapping_shr(query) & 1) << bit;
            let places = (0..32).zip(&queries[first..self.len]).fold(0, own);
            for at in bits(places).map(|bit| first + bit) {
                let (query, slot) = (queries[at] as usize % BATCH, Slot::from_bits(slots[at]));
                if is_hidden(Candidate { query, slot }) {
                    distances[at] = u32::MAX;
                }
            }
        }
    }
}

/// Rounds to 16 bits, and puts those into both halves of a lane. One load can then fill a whole vector with them.
#[inline(always)]
fn twice<S: Simd>(values: S::f32s) -> S::u32s {
    let bits = (values + ROUNDER).to_bits();
    bits << 16 | bits & 0xffff
}

/// The angle of a point with no negative coordinate, within a fifth of a step.
#[inline(always)]
fn arc_tangent<S: Simd>(simd: S, y: S::f32s, x: S::f32s) -> S::f32s {
    /// A fit from 0 to 1, in odd powers from the highest down.
    const SERIES: [f32; 5] = [212.98, -878.22, 1871.63, -3443.12, 10428.83];
    let slope = x.min(y) / x.max(y);
    let mut sum = S::f32s::splat(simd, SERIES[0]);
    for &factor in &SERIES[1..] {
        sum = sum.mul_add(slope * slope, factor);
    }
    y.simd_gt(x).select((-sum).mul_add(slope, TURN / 4.0), sum * slope)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    fn one_arc_tangent<S: Simd>(simd: S, y: f32, x: f32) -> f64 {
        arc_tangent(simd, S::f32s::splat(simd, y), S::f32s::splat(simd, x))[0].into()
    }

    #[test]
    fn the_arc_tangent_is_within_a_fifth_of_a_step() {
        for angle in (0..=20_000).map(|step| f64::from(step) / 20_000.0 * TAU / 4.0) {
            let (y, x) = (700.0 * angle.sin() as f32, 700.0 * angle.cos() as f32);
            let steps = dispatch!(Level::new(), simd => one_arc_tangent(simd, y, x));
            assert!((steps - angle * STEPS_PER_RADIAN).abs() < 0.2, "{angle}");
        }
    }
}
