//! Vectors, angles and rounding. Every function here gives the same bits on every machine: it uses IEEE
//! arithmetic and `libm`, and never the platform's mathematics.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg, Sub, SubAssign};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// The largest value of a memory cell, and the cap on energy, body and every substance.
pub(crate) const CAP: f64 = 32000.0;
/// Memory holds angles in these units.
pub(crate) const UNITS_PER_RADIAN: f64 = 200.0;
/// A whole turn in memory units, a little less than 2π radians.
pub(crate) const TURN: i32 = 1256;

/// A point or a vector in the field, whose `y` grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Vec2 {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Axis {
    X,
    Y,
}

impl Axis {
    pub const BOTH: [Self; 2] = [Self::X, Self::Y];

    pub fn other(self) -> Self {
        if self == Self::X { Self::Y } else { Self::X }
    }
}

static DIRECTIONS: LazyLock<[Vec2; TURN as usize]> =
    LazyLock::new(|| std::array::from_fn(|units| Vec2::direction(units as f64 / UNITS_PER_RADIAN)));

impl Vec2 {
    pub const ZERO: Self = Self::new(0.0, 0.0);

    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub const fn splat(value: f64) -> Self {
        Self::new(value, value)
    }

    /// The unit vector at an angle, counter-clockwise on the screen from `+x`.
    pub fn direction(radians: f64) -> Self {
        let (sin, cos) = libm::sincos(radians);
        Self::new(cos, -sin)
    }

    /// [`direction`](Self::direction) from a table, for less than a turn of whole memory units either way.
    #[inline]
    pub fn direction_in_units(units: i32) -> Self {
        let Self { x, y } = DIRECTIONS[units.unsigned_abs() as usize];
        Self::new(x, if units < 0 { -y } else { y })
    }

    /// The angle of which this is the [`direction`](Self::direction), from −π to π.
    pub fn angle(self) -> f64 {
        libm::atan2(-self.y, self.x)
    }

    /// This vector turned by the angle of the unit vector `by`.
    #[inline]
    pub fn turned(self, by: Self) -> Self {
        Self::new(self.x * by.x - self.y * by.y, self.x * by.y + self.y * by.x)
    }

    /// A quarter turn clockwise on the screen: the right of one who faces this way.
    #[inline]
    pub fn right(self) -> Self {
        Self::new(-self.y, self.x)
    }

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    #[inline]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    #[inline]
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self::new(f(self.x), f(self.y))
    }

    /// Each component held within ±`bound`.
    #[inline]
    pub fn limited(self, bound: f64) -> Self {
        self.map(|component| limit(component, bound))
    }

    /// This vector, cut to the length `most` if it is longer.
    #[inline]
    pub fn shortened(self, most: f64) -> Self {
        if self.length_squared() > most * most {
            // As a branch, it spares the many that are short enough a root and a quotient.
            std::hint::cold_path();
            return self * (most / self.length());
        }
        self
    }
}

impl Add for Vec2 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vec2 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Vec2 {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Neg for Vec2 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vec2 {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Index<Axis> for Vec2 {
    type Output = f64;
    #[inline]
    fn index(&self, axis: Axis) -> &f64 {
        if axis == Axis::X { &self.x } else { &self.y }
    }
}

impl IndexMut<Axis> for Vec2 {
    #[inline]
    fn index_mut(&mut self, axis: Axis) -> &mut f64 {
        if axis == Axis::X { &mut self.x } else { &mut self.y }
    }
}

/// An upright rectangle, sides included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rect {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rect {
    #[inline]
    pub fn around(centre: Vec2, half: f64) -> Self {
        Self { min: centre - Vec2::splat(half), max: centre + Vec2::splat(half) }
    }

    #[inline]
    pub fn spanning(a: Vec2, b: Vec2) -> Self {
        Self { min: Vec2::new(min(a.x, b.x), min(a.y, b.y)), max: Vec2::new(max(a.x, b.x), max(a.y, b.y)) }
    }

    pub fn size(&self) -> Vec2 {
        self.max - self.min
    }

    pub fn shift(&mut self, axis: Axis, by: f64) {
        self.min[axis] += by;
        self.max[axis] += by;
    }

    pub fn spans(&self, axis: Axis, value: f64) -> bool {
        self.min[axis] <= value && value <= self.max[axis]
    }

    pub fn contains(&self, point: Vec2) -> bool {
        self.meets(&Self { min: point, max: point })
    }

    pub fn contains_strictly(&self, point: Vec2) -> bool {
        self.overlaps(&Self { min: point, max: point })
    }

    /// Whether the two overlap or touch.
    pub fn meets(&self, other: &Self) -> bool {
        Axis::BOTH.iter().all(|&axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        Axis::BOTH.iter().all(|&axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }

    pub fn nearest_point(&self, to: Vec2) -> Vec2 {
        Vec2::new(within(to.x, self.min.x, self.max.x), within(to.y, self.min.y, self.max.y))
    }

    /// The least `t` from 0 to 1 for which `from + t · step` lies in the rectangle.
    pub fn entry(&self, from: Vec2, step: Vec2) -> Option<f64> {
        let (mut enter, mut leave) = (0.0, 1.0);
        for axis in Axis::BOTH {
            if step[axis] != 0.0 {
                let [a, b] = [self.min, self.max].map(|side| (side[axis] - from[axis]) / step[axis]);
                (enter, leave) = (max(enter, min(a, b)), min(leave, max(a, b)));
            } else if !self.spans(axis, from[axis]) {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }
}

/// Unlike `f64::min` this is one instruction, and the sign of a zero does not depend on the machine.
#[inline]
pub(crate) fn min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// See [`min`].
#[inline]
pub(crate) fn max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn within(value: f64, low: f64, high: f64) -> f64 {
    min(max(value, low), high)
}

#[inline]
pub(crate) fn limit(value: f64, bound: f64) -> f64 {
    within(value, -bound, bound)
}

/// An amount held within 0 and [`CAP`].
#[inline]
pub(crate) fn stock(value: f64) -> f64 {
    within(value, 0.0, CAP)
}

/// −1, 0 or 1.
#[inline]
pub(crate) fn sign(value: f64) -> f64 {
    f64::from(i8::from(value > 0.0) - i8::from(value < 0.0))
}

/// Adding 1.5 · 2⁵² leaves no bits for a fraction, so the processor rounds, halves to even. `round_ties_even`
/// would be a library call on baseline x86-64, and a bot needs a score of these in every cycle.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// The nearest whole number, halves to even, for values within ±2⁵¹.
#[inline]
pub(crate) fn round(value: f64) -> f64 {
    (value + ROUNDER) - ROUNDER
}

/// [`round`] as an integer, for values within ±2⁵¹.
#[inline]
pub(crate) fn whole(value: f64) -> i64 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
}

/// A value as a memory cell shows it: rounded, and within ±32000.
#[inline]
pub(crate) fn to_cell(value: f64) -> i16 {
    whole(limit(value, CAP)) as i16
}

/// A count as a memory cell shows it.
#[inline]
pub(crate) fn count_to_cell(count: impl Into<u64>) -> i16 {
    count.into().min(CAP as u64) as i16
}

/// The numbers of the bits that are set.
#[inline(always)]
pub(crate) fn bits(mask: impl Into<u32>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// The same direction as an angle from −π to π.
#[inline]
pub(crate) fn wrap_angle(radians: f64) -> f64 {
    if radians.abs() <= PI { radians } else { radians - TAU * round(radians / TAU) }
}

/// The same direction as an angle from 0 to 2π.
#[inline]
pub(crate) fn positive_angle(radians: f64) -> f64 {
    let wrapped = wrap_angle(radians);
    if wrapped < 0.0 { wrapped + TAU } else { wrapped }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_goes_to_even() {
        for value in [-2.5, -1.5, -0.5, 0.49, 0.5, 1.5, 2.5, 2.51, 31999.5, 1e12 + 0.5] {
            assert_eq!(round(value), value.round_ties_even());
            assert_eq!(whole(value), value.round_ties_even() as i64);
        }
        assert_eq!([to_cell(1e300), to_cell(f64::NEG_INFINITY)], [32000, -32000]);
    }

    #[test]
    fn the_table_of_directions_is_only_a_cache() {
        for units in 1 - TURN..TURN {
            assert_eq!(Vec2::direction_in_units(units), Vec2::direction(f64::from(units) / UNITS_PER_RADIAN));
        }
    }

    #[test]
    fn turning_adds_angles_and_right_is_clockwise() {
        assert!((Vec2::direction(0.5).turned(Vec2::direction(0.25)).angle() - 0.75).abs() < 1e-12);
        assert!((Vec2::direction(1.0).right().angle() - (1.0 - PI / 2.0)).abs() < 1e-12);
    }

    #[test]
    fn a_segment_enters_a_rectangle_at_its_near_side() {
        let rect = Rect { min: Vec2::new(2.0, -1.0), max: Vec2::new(3.0, 1.0) };
        assert_eq!(rect.entry(Vec2::ZERO, Vec2::new(8.0, 0.0)), Some(0.25));
        assert_eq!(rect.entry(Vec2::ZERO, Vec2::new(1.0, 0.0)), None);
        assert_eq!(rect.entry(Vec2::new(0.0, 2.0), Vec2::new(8.0, 0.0)), None);
    }
}
