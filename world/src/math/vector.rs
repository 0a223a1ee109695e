//! Points and vectors of the field.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg, Sub, SubAssign};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{TURN, UNITS_PER_RADIAN, limit};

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
    #[inline]
    pub fn direction(radians: f64) -> Self {
        let (sin, cos) = libm::sincos(radians);
        Self::new(cos, -sin)
    }

    /// [`direction`](Self::direction) from a table, for less than a turn of whole memory units either way.
    #[inline]
    pub fn direction_in_units(units: i32) -> Self {
        let Self { x, y } = DIRECTIONS[units.unsigned_abs() as usize];
        Self::new(x, f64::from_bits(y.to_bits() ^ u64::from(units < 0) << 63))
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

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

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
}
