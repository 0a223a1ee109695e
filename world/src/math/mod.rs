//! Vectors, angles and rounding. Every function here gives the same bits on every machine: it uses IEEE
//! arithmetic and `libm`, and never the platform's mathematics.

mod rect;
mod vector;

use std::f64::consts::{PI, TAU};

pub(crate) use self::rect::Rect;
pub(crate) use self::vector::{Axis, Vec2};

/// The largest value of a memory cell, and the cap on energy, body and every substance.
pub(crate) const CAP: f64 = 32000.0;
/// Memory holds angles in these units.
pub(crate) const UNITS_PER_RADIAN: f64 = 200.0;
/// A whole turn in memory units, a little less than 2π radians.
pub(crate) const TURN: i32 = 1256;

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

/// An amount, held between 0 and [`CAP`].
#[inline]
pub(crate) fn capped(value: f64) -> f64 {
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
}
