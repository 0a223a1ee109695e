//! Touch, and the taste of a shot.

use std::f64::consts::{PI, TAU};
use std::hint::select_unpredictable;
use std::sync::LazyLock;

use darwinjit_compiler::Cell;

use crate::cells::Cells;
use crate::math::{UNITS_PER_RADIAN, Vec2, max, min, positive_angle, round, to_cell};
use crate::state::Heading;

/// Front, right, back and left.
const TOUCHED_SIDES: [Cell; 4] = [Cell::HITUP, Cell::HITDX, Cell::HITDN, Cell::HITSX];
const SHOT_SIDES: [Cell; 4] = [Cell::SHUP, Cell::SHDX, Cell::SHDN, Cell::SHSX];

/// The bearings at which the right, the back, the left and the front begin.
const CORNERS: [f64; 4] = [0.78, 2.36, 3.92, 5.49];
static CORNER_SLOPES: LazyLock<[f64; 4]> = LazyLock::new(|| CORNERS.map(|bearing| 1.0 / libm::tan(bearing)));

/// How far a point at this offset from a bot lies ahead of it, and how far to its right.
#[inline]
fn ahead_and_right(offset: Vec2, heading: &Heading) -> (f64, f64) {
    // A point on the very centre counts as lying straight down the screen, as it does for the eyes.
    let offset = if offset == Vec2::ZERO { Vec2::new(0.0, 1.0) } else { offset };
    (offset.dot(heading.forward), offset.dot(heading.forward.right()))
}

#[inline]
fn side((ahead, right): (f64, f64)) -> usize {
    let slopes = &*CORNER_SLOPES;
    let (front, back, flank) =
        if right >= 0.0 { (slopes[0], slopes[1], 1) } else { (slopes[3], slopes[2], 3) };
    let flank_or_back = if ahead < right * back { 2 } else { flank };
    if ahead > right * front { 0 } else { flank_or_back }
}

/// A bearing from 0 to a whole turn, as a cell shows it. An estimate nearly always settles how that is rounded.
#[inline]
fn bearing_cell(ahead: f64, right: f64) -> i16 {
    /// A polynomial for the arc tangent from 0 to 1, in odd powers from the highest down. It errs by less than `ERROR`
    /// units of a cell.
    const SERIES: [f64; 6] =
        [-0.011_721_2, 0.052_653_3, -0.116_432_9, 0.193_543_5, -0.332_623_5, 0.999_977_3];
    const ERROR: f64 = 1e-3;
    let (x, y) = (ahead.abs(), right.abs());
    let slope = min(x, y) / max(x, y);
    let angle = slope * SERIES.iter().fold(0.0, |sum, factor| sum * (slope * slope) + factor);
    let mirrored = |angle: f64, is_due: bool, end: f64| select_unpredictable(is_due, end - angle, angle);
    let angle = mirrored(mirrored(mirrored(angle, y > x, PI / 2.0), ahead < 0.0, PI), right < 0.0, TAU);
    let units = UNITS_PER_RADIAN * angle;
    if ((units - round(units)).abs() < 0.5 - ERROR) & (slope > 1e-100) {
        to_cell(units)
    } else {
        exact_bearing_cell(ahead, right)
    }
}

#[cold]
fn exact_bearing_cell(ahead: f64, right: f64) -> i16 {
    to_cell(UNITS_PER_RADIAN * positive_angle(libm::atan2(right, ahead)))
}

/// Tells a bot that something at this offset has touched it.
#[inline]
pub(crate) fn touch(offset: Vec2, heading: &Heading, cells: &mut impl Cells) {
    cells.set(Cell::HIT, 1);
    cells.set(TOUCHED_SIDES[side(ahead_and_right(offset, heading))], 1);
}

/// Tells a bot that a shot has hit it, coming from this offset.
#[inline]
pub(crate) fn taste(flavour: i16, offset: Vec2, heading: &Heading, cells: &mut impl Cells) {
    let (ahead, right) = ahead_and_right(offset, heading);
    cells.set(Cell::SHFLAV, flavour);
    cells.set(Cell::SHANG, bearing_cell(ahead, right));
    cells.set(SHOT_SIDES[side((ahead, right))], flavour);
}

#[inline]
pub(crate) fn clear(cells: &mut impl Cells) {
    cells.set_all(&[Cell::HIT, Cell::SHFLAV, Cell::SHANG, Cell::EDGE], [0; _]);
    cells.set_all(&TOUCHED_SIDES, [0; _]);
    cells.set_all(&SHOT_SIDES, [0; _]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_of_a_bearing_is_only_a_short_cut() {
        let near_halves = (0..1257)
            .flat_map(|units| (-30..=30).map(move |step| f64::from(units) + 0.5 + f64::from(step) * 1e-4));
        let points = near_halves
            .map(|units| Vec2::direction(units / UNITS_PER_RADIAN) * units)
            .map(|point| (point.x, point.y));
        let corners = [-7.0, -1e-320, -0.0, 0.0, 1e-320, 7.0];
        for (ahead, right) in points.chain(corners.into_iter().flat_map(|x| corners.map(|y| (x, y)))) {
            assert_eq!(bearing_cell(ahead, right), exact_bearing_cell(ahead, right), "{ahead}, {right}");
        }
    }

    #[test]
    fn sides_change_at_the_corners() {
        for bearing in (0..6283).map(|step| (f64::from(step) + 0.5) / 1000.0) {
            let expected = CORNERS.iter().filter(|&&corner| bearing > corner).count() % 4;
            assert_eq!(side((bearing.cos(), bearing.sin())), expected, "{bearing}");
        }
    }
}
