//! Touch, and the taste of a shot.

use std::sync::LazyLock;

use darwinjit_compiler::Cell;
use darwinjit_runtime::Memory;

use crate::bot::Bot;
use crate::cells::Cells;
use crate::math::{UNITS_PER_RADIAN, Vec2, positive_angle};

/// Front, right, back and left.
const TOUCHED_SIDES: [Cell; 4] = [Cell::HITUP, Cell::HITDX, Cell::HITDN, Cell::HITSX];
const SHOT_SIDES: [Cell; 4] = [Cell::SHUP, Cell::SHDX, Cell::SHDN, Cell::SHSX];

/// The bearings at which the right, the back, the left and the front begin.
const CORNERS: [f64; 4] = [0.78, 2.36, 3.92, 5.49];
static CORNER_SLOPES: LazyLock<[f64; 4]> = LazyLock::new(|| CORNERS.map(|bearing| 1.0 / libm::tan(bearing)));

/// How far a point lies ahead of a bot, and how far to its right.
#[inline]
fn seen_from(bot: &Bot, point: Vec2) -> (f64, f64) {
    let offset = point - bot.position;
    // A point on the very centre counts as lying straight down the screen, as it does for the eyes.
    let offset = if offset == Vec2::ZERO { Vec2::new(0.0, 1.0) } else { offset };
    (offset.dot(bot.forward), offset.dot(bot.forward.right()))
}

#[inline]
fn side((ahead, right): (f64, f64)) -> usize {
    let slopes = &*CORNER_SLOPES;
    let (front, back, flank) =
        if right >= 0.0 { (slopes[0], slopes[1], 1) } else { (slopes[3], slopes[2], 3) };
    let flank_or_back = if ahead < right * back { 2 } else { flank };
    if ahead > right * front { 0 } else { flank_or_back }
}

#[inline]
pub(crate) fn touch(bot: &mut Bot, point: Vec2) {
    bot.set(Cell::HIT, 1);
    bot.set(TOUCHED_SIDES[side(seen_from(bot, point))], 1);
}

#[inline]
pub(crate) fn taste(bot: &mut Bot, flavour: i16, from: Vec2) {
    let (ahead, right) = seen_from(bot, from);
    bot.set(Cell::SHFLAV, flavour);
    bot.report(Cell::SHANG, UNITS_PER_RADIAN * positive_angle(libm::atan2(right, ahead)));
    bot.set(SHOT_SIDES[side((ahead, right))], flavour);
}

#[inline]
pub(super) fn clear(memory: &mut Memory) {
    memory.set_all(&[Cell::HIT, Cell::SHFLAV, Cell::SHANG, Cell::EDGE], [0; _]);
    memory.set_all(&TOUCHED_SIDES, [0; _]);
    memory.set_all(&SHOT_SIDES, [0; _]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sides_change_at_the_corners() {
        for bearing in (0..6283).map(|step| (f64::from(step) + 0.5) / 1000.0) {
            let expected = CORNERS.iter().filter(|&&corner| bearing > corner).count() % 4;
            assert_eq!(side((bearing.cos(), bearing.sin())), expected, "{bearing}");
        }
    }
}
