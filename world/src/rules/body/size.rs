//! A bot's radius and its mass.

use std::f64::consts::PI;

use crate::math::{CAP, max, within};
use crate::scenario::settings::Physics;
use crate::state::Reserves;

const VOLUME_PER_BODY: f64 = 905.0;
/// The radius of a bot that is full of chloroplasts.
const GREEN_RADIUS: f64 = 415.0;
const FIXED_RADIUS: f64 = 60.0;

#[inline(always)]
pub(crate) fn mass(reserves: Reserves, shell: f64) -> f64 {
    within(reserves.body / 1000.0 + shell / 200.0 + 0.99 * reserves.chloroplasts, 1.0, CAP)
}

#[inline]
pub(crate) fn radius_of(reserves: Reserves, physics: &Physics) -> f64 {
    radius(reserves.body, reserves.chloroplasts, physics)
}

#[inline]
pub(crate) fn radius(body: f64, chloroplasts: f64, physics: &Physics) -> f64 {
    with_chloroplasts(bare_radius(body), chloroplasts, physics)
}

/// The radius that a body has without chloroplasts.
pub(crate) fn bare_radius(body: f64) -> f64 {
    cube_root(cubed_radius(body))
}

/// Turns each body into its [`bare_radius`]. The processor can overlap the steps of several.
#[inline(always)]
pub(crate) fn to_bare_radii(bodies: &mut [f64]) {
    bodies.iter_mut().for_each(|value| *value = cubed_radius(*value));
    bodies.iter_mut().for_each(|value| *value = cube_root(*value));
}

#[inline(always)]
fn cubed_radius(body: f64) -> f64 {
    let units = max(body, 1.0);
    VOLUME_PER_BODY * 3.0 / (4.0 * PI) * units * libm::log(units)
}

/// Chloroplasts swell a bot from its [`bare_radius`].
#[inline]
pub(crate) fn with_chloroplasts(bare_radius: f64, chloroplasts: f64, physics: &Physics) -> f64 {
    if physics.fixed_radius {
        return FIXED_RADIUS;
    }
    max(bare_radius + (GREEN_RADIUS - bare_radius) * (chloroplasts * (1.0 / CAP)), 1.0)
}

/// The cube root of a number from 0 up, to within a few units of the last place. That of `libm` is exact, but slower.
#[inline(always)]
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
    fn radii_that_are_worked_out_together_are_the_same() {
        let bodies: [f64; 101] = std::array::from_fn(|step| 3.2 * (step * step) as f64);
        let mut radii = bodies;
        to_bare_radii(&mut radii);
        assert_eq!(radii, bodies.map(bare_radius));
    }

    #[test]
    fn radii_match_the_manual() {
        for (body, radius) in [(0.0, 0.0), (100.0, 46.3), (1000.0, 114.3), (5000.0, 209.5), (32000.0, 415.5)]
        {
            assert!((bare_radius(body) - radius).abs() < 0.05, "{body}");
        }
    }
}
