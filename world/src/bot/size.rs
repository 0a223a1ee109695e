//! A bot's radius.

use std::f64::consts::PI;

use crate::math::{CAP, max};
use crate::scenario::settings::Physics;

const VOLUME_PER_BODY: f64 = 905.0;
/// The radius of a bot that is full of chloroplasts.
const GREEN_RADIUS: f64 = 415.0;
const FIXED_RADIUS: f64 = 60.0;

/// The radius that a body has without chloroplasts. It is kept beside that body, as it is slow to work out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    body: f64,
    bare_radius: f64,
}

impl Size {
    pub const NOTHING: Self = Self { body: 0.0, bare_radius: 0.0 };

    pub fn of(body: f64) -> Self {
        let units = max(body, 1.0);
        Self { body, bare_radius: cube_root(VOLUME_PER_BODY * 3.0 / (4.0 * PI) * units * libm::log(units)) }
    }

    #[inline]
    pub fn follows(self, body: f64) -> bool {
        body == self.body
    }

    #[inline]
    pub fn follow(&mut self, body: f64) {
        if !self.follows(body) {
            *self = Self::of(body);
        }
    }

    #[inline]
    pub fn radius(self, chloroplasts: f64, physics: &Physics) -> f64 {
        if physics.fixed_radius {
            return FIXED_RADIUS;
        }
        max(self.bare_radius + (GREEN_RADIUS - self.bare_radius) * (chloroplasts * (1.0 / CAP)), 1.0)
    }
}

/// For numbers from 0 up, to within a few units of the last place. `libm`'s rounds correctly, and is
/// slow for it.
fn cube_root(value: f64) -> f64 {
    /// Taking a third of a number's bits from this gives its reciprocal cube root, within 4%.
    const SEED: u64 = 0x553e_f0ff_289d_d796;
    let mut reciprocal = f64::from_bits(SEED - value.to_bits() / 3);
    for _ in 0..3 {
        let error = 1.0 - value * reciprocal * (reciprocal * reciprocal);
        reciprocal += reciprocal * error * (1.0 / 3.0 + error * (2.0 / 9.0));
    }
    value * reciprocal * reciprocal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cube_root_is_as_good_as_exact() {
        assert_eq!(cube_root(0.0), 0.0);
        for value in (-400..2000).map(|step| 1.013_f64.powi(step)) {
            assert!((cube_root(value) / value.cbrt() - 1.0).abs() < 1e-15, "{value}");
        }
    }

    #[test]
    fn radii_match_the_manual() {
        for (body, radius) in [(0.0, 0.0), (100.0, 46.3), (1000.0, 114.3), (5000.0, 209.5), (32000.0, 415.5)]
        {
            assert!((Size::of(body).bare_radius - radius).abs() < 0.05, "{body}");
        }
    }
}
