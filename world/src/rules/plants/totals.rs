//! The sums over all bots that the sun depends on.

use std::f64::consts::PI;
use std::iter::Sum;
use std::ops::{AddAssign, SubAssign};

use crate::math::{limit, whole};
use crate::rules::body::worth;
use crate::state::{Reserves, Shot, ShotKind};

/// Areas and energies are added up as whole numbers of parts, with this many parts to a unit.
const PARTS: f64 = 4096.0;

/// These are whole numbers, so the order of adding does not change them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Totals {
    chloroplasts: i64,
    squared_radii: i64,
    energy: i128,
}

impl Totals {
    /// What a bot adds to the stock of plants and to the shade.
    #[inline]
    pub fn cover(reserves: Reserves, radius: f64) -> Self {
        Self {
            chloroplasts: whole(reserves.chloroplasts),
            squared_radii: whole(radius * radius * PARTS),
            energy: 0,
        }
    }

    /// What a bot adds to the world's energy.
    #[inline]
    pub fn energy_of_bot(reserves: Reserves) -> Self {
        Self::of_energy(worth(reserves))
    }

    /// What a shot adds to the world's energy.
    #[inline]
    pub fn energy_of_shot(shot: &Shot) -> Self {
        Self::of_energy(if matches!(shot.kind, ShotKind::Energy) { shot.value } else { 0.0 })
    }

    #[inline]
    fn of_energy(amount: f64) -> Self {
        Self { energy: whole(limit(amount, 1e11) * PARTS).into(), ..Self::default() }
    }

    pub(super) fn chloroplasts(&self) -> f64 {
        self.chloroplasts as f64
    }

    /// The area of all bots together.
    pub(super) fn area(&self) -> f64 {
        PI * (self.squared_radii as f64 / PARTS)
    }

    pub(super) fn energy(&self) -> f64 {
        self.energy as f64 / PARTS
    }
}

impl AddAssign for Totals {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.chloroplasts += other.chloroplasts;
        self.squared_radii += other.squared_radii;
        self.energy += other.energy;
    }
}

impl Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|totals| sum += totals);
        sum
    }
}

impl SubAssign for Totals {
    fn sub_assign(&mut self, other: Self) {
        self.chloroplasts -= other.chloroplasts;
        self.squared_radii -= other.squared_radii;
        self.energy -= other.energy;
    }
}
