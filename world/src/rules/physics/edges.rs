//! The edges of the field. Each pair of them is either two walls, or joined so that bots pass from one to the other.

use darwinjit_compiler::Cell;

use crate::cells::Cells;
use crate::math::{Axis, Vec2, within};
use crate::rules::Cycle;
use crate::state::{Forces, Motion};

/// How near to an edge a rim counts as being on it.
pub(crate) const MARGIN: f64 = 50.0;
/// The share of its velocity with which a wall brakes a bot.
const WALL_BRAKE: f64 = 0.05;

/// Whether a bot reaches over an edge. Only such a bot [meets](meet) any.
#[inline]
pub(crate) fn is_crossing(motion: &Motion, field: Vec2) -> bool {
    let (Vec2 { x, y }, radius) = (motion.position, motion.radius);
    !((radius < x) & (x < field.x - radius) & (radius < y) & (y < field.y - radius))
}

/// Deals with the two edges across one axis, for a bot that stood at `start` before it met any edge. A wall stops the
/// bot. At a joined edge, this returns the point that the bot is to [jump](super::jump) to.
pub(crate) fn meet(
    axis: Axis,
    start: Vec2,
    motion: &mut Motion,
    forces: &mut Forces,
    cells: &mut impl Cells,
    cycle: &Cycle,
) -> Option<Vec2> {
    let (side, margin) = (cycle.field[axis], motion.radius + MARGIN);
    let is_low = start[axis] < margin;
    if !is_low && start[axis] <= side - margin {
        return None;
    }
    if cycle.settings.field.wraps(axis) {
        let mut target = motion.position;
        target[axis] = if is_low { side - margin } else { margin };
        return Some(target);
    }
    cells.set(Cell::EDGE, 1);
    motion.position[axis] = within(motion.position[axis], motion.radius, side - motion.radius);
    forces.brake[axis] += WALL_BRAKE * motion.velocity[axis];
    None
}
