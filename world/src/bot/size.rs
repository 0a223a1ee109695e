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
        Self { body, bare_radius: libm::cbrt(VOLUME_PER_BODY * 3.0 / (4.0 * PI) * units * libm::log(units)) }
    }

    #[inline]
    pub fn follow(&mut self, body: f64) {
        if body != self.body {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn radii_match_the_manual() {
        for (body, radius) in [(0.0, 0.0), (100.0, 46.3), (1000.0, 114.3), (5000.0, 209.5), (32000.0, 415.5)]
        {
            assert!((Size::of(body).bare_radius - radius).abs() < 0.05, "{body}");
        }
    }
}
