//! One eye: where it points, how far it reaches, and what it makes of a disc or a rectangle.

use std::f64::consts::PI;
use std::sync::LazyLock;

use crate::math::{CAP, Rect, TURN, UNITS_PER_RADIAN, Vec2, max, min};
use crate::scenario::Settings;

/// The reach of an eye of the standard width, in full light.
const REACH: f64 = 1440.0;
/// The standard width in memory units, and the angle between two eyes in radians.
const BREADTH: i32 = 35;
const SPACING: f64 = PI / 18.0;
const NIGHT: f64 = 0.8;
/// What is added to a gap before the brightness is worked out.
pub(crate) const NEAREST: f64 = 10.0;
/// No eye reaches further than this.
pub(crate) const HORIZON: f64 = 2721.0;

/// The share of full light at a depth.
#[inline]
pub(crate) fn light(y: f64, day: bool, settings: &Settings) -> f64 {
    let night = if day { 1.0 } else { NIGHT };
    if !settings.sun.pond || y <= 1.0 {
        return night;
    }
    let faded = 3.0 / libm::pow(y / 2000.0, settings.sun.pond_gradient);
    min(libm::pow(faded, 6828.0 / f64::from(settings.field.height)) * night, 1.0)
}

/// How bright something is across a gap, to an eye of this reach.
#[inline(always)]
pub(crate) fn brightness(reach: f64, gap: f64) -> f64 {
    let ratio = reach / (gap + NEAREST);
    if gap + NEAREST <= 0.0 { CAP } else { min(ratio * ratio, CAP) }
}

#[inline(always)]
pub(crate) fn bot_brightness(reach: f64, gap: f64) -> f64 {
    std::hint::select_unpredictable(gap <= 0.0, CAP, brightness(reach, max(gap, 0.0)))
}

/// Which eye, from 0, a value of `.focuseye` selects.
#[inline]
pub(crate) fn focus_eye(cell: i16) -> usize {
    usize::from(cell.abs_diff(-4) % 9)
}

/// A vector of the field in the frame of a bot that faces `forward`: `x` is ahead, and `y` is to its right.
#[inline(always)]
pub(crate) fn relative_to(forward: Vec2, vector: Vec2) -> Vec2 {
    Vec2::new(vector.dot(forward), vector.dot(forward.right()))
}

/// The distance between the rims of two bots whose centres are so far apart.
#[inline(always)]
pub(crate) fn gap(distance: f64, radius: f64, own_radius: f64) -> f64 {
    distance - radius - own_radius
}

/// Another bot relative to a viewer, in a form that lets each eye test it without trigonometry.
#[derive(Clone, Copy, Default)]
pub(crate) struct RelativeDisc {
    /// The distance between the two rims.
    pub gap: f64,
    /// Its offset relative to the viewer's heading, times √(distance² + radius²).
    pub bearing: Vec2,
    /// The distance between the centres times itself, and that distance times the radius.
    pub distance: f64,
    pub radius: f64,
}

impl RelativeDisc {
    #[inline(always)]
    pub fn new(offset: Vec2, radius: f64, own_radius: f64, forward: Vec2) -> Self {
        let squared = offset.length_squared();
        let distance = squared.sqrt();
        let gap = gap(distance, radius, own_radius);
        if squared == 0.0 {
            // It counts as a point straight down the screen.
            return Self {
                gap,
                bearing: relative_to(forward, Vec2::new(0.0, 1.0)),
                distance: 1.0,
                radius: 0.0,
            };
        }
        let bearing = relative_to(forward, offset) * (squared + radius * radius).sqrt();
        Self { gap, bearing, distance: squared, radius: distance * radius }
    }
}

/// An eye, relative to its bot's heading.
#[derive(Clone, Copy, Default)]
pub(crate) struct Eye {
    pub axis: Vec2,
    /// The cosine and the sine of half its angle.
    pub cos: f64,
    pub sin: f64,
    pub reach: f64,
    /// The angles of its right edge and of its left.
    pub edges: [f64; 2],
}

/// An eye that faces ahead, for each width from −1255 to 1255.
static BY_WIDTH: LazyLock<Vec<Eye>> = LazyLock::new(|| (1 - TURN..TURN).map(Eye::of_width).collect());
/// The axis of each of the nine eyes, before `.eye1dir` and its kin turn it.
static PLACES: LazyLock<[Vec2; 9]> = LazyLock::new(|| std::array::from_fn(|eye| Vec2::direction(place(eye))));

fn place(eye: usize) -> f64 {
    (4.0 - eye as f64) * SPACING
}

impl Eye {
    fn of_width(width: i32) -> Self {
        let half = SPACING / 2.0 + f64::from(width) / 400.0;
        let half = if half < 0.0 { half + PI } else { half - if half > PI { PI } else { 0.0 } };
        let breadth = width + BREADTH + if width + BREADTH <= 0 { TURN } else { 0 };
        let (sin, cos) = libm::sincos(half);
        let reach = REACH * (1.0 - libm::log(f64::from(breadth) / f64::from(BREADTH)) / 4.0);
        Self { axis: Vec2::new(1.0, 0.0), cos, sin, reach, edges: [-half, half] }
    }

    /// Eye number `eye`, from 0, in full light, given the nine directions and the nine widths.
    #[inline]
    pub fn new(eye: usize, shapes: &[i16; 18]) -> Self {
        let [direction, width] = [shapes[eye], shapes[9 + eye]].map(|cell| i32::from(cell) % TURN);
        let (ahead, angle) =
            (BY_WIDTH[(width + TURN - 1) as usize], place(eye) + f64::from(direction) / UNITS_PER_RADIAN);
        let axis = PLACES[eye].turned(Vec2::direction_in_units(direction));
        Self { axis, edges: ahead.edges.map(|edge| angle + edge), ..ahead }
    }

    /// The greatest gap that it sees across in full light. Widths that add up to 0 buy no further sight.
    #[inline(always)]
    pub fn limit(&self, shapes: &[i16; 18]) -> f64 {
        let is_balanced = || shapes[9..].iter().map(|&width| i32::from(width)).sum::<i32>() == 0;
        if self.reach > REACH && is_balanced() { REACH } else { self.reach }
    }

    /// Whether the bot's centre is within half the eye's angle, plus atan(radius / distance), of the axis.
    #[inline(always)]
    pub fn covers(&self, bot: &RelativeDisc) -> bool {
        let all_round = bot.distance * self.sin + bot.radius * self.cos < 0.0;
        all_round | (self.axis.dot(bot.bearing) >= bot.distance * self.cos - bot.radius * self.sin)
    }

    /// The eye in the field's frame, in so much light.
    pub fn in_field(self, forward: Vec2, light: f64) -> Self {
        Self { axis: self.axis.turned(forward), reach: self.reach * light, ..self }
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
            let ahead = Eye::of_width(width);
            assert!((2.0 * ahead.sin.atan2(ahead.cos).to_degrees() - degrees).abs() < 0.06, "{width}");
            assert_eq!(ahead.reach.round(), reach);
        }
    }

    #[test]
    fn the_test_without_trigonometry_is_the_rule() {
        for step in 0..20_000 {
            let (mut shapes, distance) = ([0; 18], f64::from(step % 97 * 9 + 1));
            shapes[13] = (step * 37 % 2511 - 1255) as i16;
            let (eye, angle) = (Eye::new(4, &shapes), f64::from(step % 628) / 100.0 - PI);
            let margin = eye.edges[1] + (100.0 / distance).atan() - angle.abs();
            let bot =
                RelativeDisc::new(Vec2::direction(angle + 1.0) * distance, 100.0, 50.0, Vec2::direction(1.0));
            assert!(margin.abs() < 1e-6 || eye.covers(&bot) == (margin > 0.0), "{step}");
        }
    }
}
