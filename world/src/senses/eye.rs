//! One eye: where it points, how far it reaches, and what it makes of a disc or a rectangle.

use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::math::{CAP, Rect, TURN, Vec2, min};
use crate::scenario::Settings;

/// The reach of an eye of the standard width, in full light.
pub(super) const REACH: f64 = 1440.0;
/// The standard width in memory units, and the angle between two eyes in radians.
const BREADTH: i32 = 35;
const SPACING: f64 = PI / 18.0;
const NIGHT: f64 = 0.8;
/// What is added to a gap before the brightness is worked out.
const NEAREST: f64 = 10.0;

/// The shape of an eye, which its width cell decides.
#[derive(Clone, Copy)]
struct Lens {
    cos: f64,
    sin: f64,
    reach: f64,
}

impl Lens {
    fn new(width: i32) -> Self {
        let half = SPACING / 2.0 + f64::from(width) / 400.0;
        let half = if half < 0.0 { half + PI } else { half - if half > PI { PI } else { 0.0 } };
        let breadth = width + BREADTH + if width + BREADTH <= 0 { TURN } else { 0 };
        let (sin, cos) = libm::sincos(half);
        Self { cos, sin, reach: REACH * (1.0 - libm::log(f64::from(breadth) / f64::from(BREADTH)) / 4.0) }
    }
}

struct Tables {
    /// By the width's remainder, from −1255.
    lenses: Vec<Lens>,
    /// The directions from the heading of each eye, and of each edge between two.
    offsets: [Vec2; 17],
    /// Half the angle of one to nine standard eyes together.
    halves: [Vec2; 9],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables {
    lenses: (1 - TURN..TURN).map(Lens::new).collect(),
    offsets: std::array::from_fn(|step| Vec2::direction((8.0 - step as f64) * SPACING / 2.0)),
    halves: std::array::from_fn(|more| Vec2::direction((more + 1) as f64 * SPACING / 2.0)),
});

/// The axis of the standard eyes from `left` to `right` together, and the direction of half their angle.
#[inline]
pub(super) fn span(left: usize, right: usize, forward: Vec2) -> (Vec2, Vec2) {
    (forward.turned(TABLES.offsets[left + right]), TABLES.halves[right - left])
}

/// The share of full light at a depth.
#[inline]
pub(super) fn light(y: f64, day: bool, settings: &Settings) -> f64 {
    let night = if day { 1.0 } else { NIGHT };
    if !settings.sun.pond || y <= 1.0 {
        return night;
    }
    let faded = 3.0 / libm::pow(y / 2000.0, settings.sun.pond_gradient);
    min(libm::pow(faded, 6828.0 / f64::from(settings.field.height)) * night, 1.0)
}

/// Which eye, from 0, a value of `.focuseye` selects.
#[inline]
pub(super) fn focus_eye(cell: i16) -> usize {
    (i32::from(cell) + 4).unsigned_abs() as usize % 9
}

/// A bot as a viewer has it before it, in the form that all nine eyes share.
pub(super) struct Prospect {
    pub gap: f64,
    scaled_offset: Vec2,
    distance: f64,
    radius: f64,
}

impl Prospect {
    #[inline(always)]
    pub fn new(offset: Vec2, radius: f64, own_radius: f64) -> Self {
        let squared = offset.length_squared();
        let distance = squared.sqrt();
        let gap = distance - radius - own_radius;
        if distance == 0.0 {
            // It counts as a point straight down the screen.
            return Self { gap, scaled_offset: Vec2::new(0.0, 1.0), distance: 1.0, radius: 0.0 };
        }
        Self {
            gap,
            scaled_offset: offset * ((squared + radius * radius).sqrt() / distance),
            distance,
            radius,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Eye {
    pub axis: Vec2,
    /// The direction of half its angle.
    pub cos: f64,
    pub sin: f64,
    pub reach: f64,
}

impl Eye {
    /// Eye number `eye`, from 0, with the values of its two cells.
    #[inline(always)]
    pub fn new(eye: usize, forward: Vec2, direction: i16, width: i16, light: f64) -> Self {
        let tables = &*TABLES;
        let lens = tables.lenses[(i32::from(width) % TURN + TURN - 1) as usize];
        let mut axis = forward.turned(tables.offsets[2 * eye]);
        if direction != 0 {
            axis = axis.turned(Vec2::direction_in_units(i32::from(direction) % TURN));
        }
        Self { axis, cos: lens.cos, sin: lens.sin, reach: lens.reach * light }
    }

    /// Whether the bot's centre is within half the eye's angle, plus atan(radius / distance), of the axis.
    #[inline(always)]
    pub fn covers(&self, bot: &Prospect) -> bool {
        let all_round = bot.distance * self.sin + bot.radius * self.cos < 0.0;
        all_round | (self.axis.dot(bot.scaled_offset) >= bot.distance * self.cos - bot.radius * self.sin)
    }

    #[inline]
    pub fn bot_brightness(&self, gap: f64) -> f64 {
        if gap <= 0.0 { CAP } else { self.brightness(gap) }
    }

    #[inline]
    pub fn brightness(&self, gap: f64) -> f64 {
        if gap + NEAREST <= 0.0 {
            return CAP;
        }
        let ratio = self.reach / (gap + NEAREST);
        min(ratio * ratio, CAP)
    }

    /// The point of a rectangle that the eye sees from outside it.
    pub fn point_seen(&self, from: Vec2, rect: &Rect) -> Option<Vec2> {
        let nearest = rect.nearest_point(from);
        let offset = nearest - from;
        if offset.x.abs() > self.reach || offset.y.abs() > self.reach {
            return None;
        }
        if self.axis.dot(offset) >= offset.length() * self.cos {
            return Some(nearest);
        }
        let rays = [-self.sin, self.sin].map(|sin| self.axis.turned(Vec2::new(self.cos, sin)) * self.reach);
        let entries = rays.into_iter().filter_map(|ray| Some((rect.entry(from, ray)?, ray)));
        entries.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(share, ray)| from + ray * share)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_give_the_angles_and_reaches_of_the_manual() {
        let rows = [
            (-34, 0.3, 2720.0),
            (0, 10.0, 1440.0),
            (314, 100.0, 612.0),
            (1221, 359.8, 151.0),
            (-35, 360.0, 151.0),
        ];
        for (width, degrees, reach) in rows {
            let lens = Lens::new(width);
            assert!((2.0 * lens.sin.atan2(lens.cos).to_degrees() - degrees).abs() < 0.06, "{width}");
            assert_eq!(lens.reach.round(), reach);
        }
    }

    #[test]
    fn the_test_without_trigonometry_is_the_rule() {
        for (width, distance, step) in
            (0..20_000).map(|n| ((n * 37 % 2511 - 1255) as i16, f64::from(n % 97 * 9 + 1), n))
        {
            let (eye, angle) =
                (Eye::new(4, Vec2::new(1.0, 0.0), 0, width, 1.0), f64::from(step % 628) / 100.0 - PI);
            let margin = eye.sin.atan2(eye.cos) + (100.0 / distance).atan() - angle.abs();
            let covered = eye.covers(&Prospect::new(Vec2::direction(angle) * distance, 100.0, 50.0));
            assert!(margin.abs() < 1e-6 || covered == (margin > 0.0), "{width} {distance} {angle}");
        }
    }
}
