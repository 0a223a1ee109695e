//! A bot that overlaps obstacles. It counts as a square here.

use darwinjit_compiler::Cell;

use crate::cells::Cells;
use crate::math::{Axis, Rect, Vec2, max, min};
use crate::rules::senses::touch;
use crate::rules::{Cycle, Obstacles};
use crate::state::{Forces, Heading, Motion};

/// The share of its velocity with which an obstacle brakes a bot.
const BRAKE: f64 = 0.5;
/// How far a bot that is wedged between three obstacles is thrown, along each axis.
const ESCAPE: f64 = 200.0;
/// How far short of a solid obstacle a bot's centre stops.
const CLEARANCE: f64 = 1.0;

/// What a bot is to an obstacle.
#[inline(always)]
pub(crate) fn square(motion: &Motion) -> Rect {
    Rect::around(motion.position, motion.radius)
}

/// The first obstacle that a bot overlaps, from place `first` of the list on.
#[inline]
fn overlapped(motion: &Motion, obstacles: &(impl Obstacles + ?Sized), first: usize) -> Option<(usize, Rect)> {
    let square = square(motion);
    let mut rects = obstacles.near(square).map(|(place, obstacle)| (place, obstacle.rect));
    rects.find(|(place, rect)| *place >= first && rect.overlaps(&square))
}

/// Pushes a bot out of the obstacles that it overlaps, in the order of their list. Returns whether there were any.
pub(crate) fn leave(
    motion: &mut Motion,
    heading: &Heading,
    forces: &mut Forces,
    cells: &mut impl Cells,
    obstacles: &(impl Obstacles + ?Sized),
    cycle: &Cycle,
) -> bool {
    let (mut met, mut next, mut last_axis) = (0, 0, None);
    while let Some((place, rect)) = overlapped(motion, obstacles, next) {
        (met, next) = (met + 1, place + 1);
        if met == 3 {
            let swing =
                |period: u64| ESCAPE * ((cycle.clock() % period) as i64 - period as i64 / 2).signum() as f64;
            motion.position += Vec2::new(swing(40), swing(50));
            break;
        }
        // The first obstacle pushes the shortest way out, and the second along the other axis.
        let Motion { position, radius, .. } = *motion;
        let ways =
            |axis| [position[axis] + radius - rect.min[axis], rect.max[axis] - position[axis] + radius];
        let shortest = |axis| min(ways(axis)[0], ways(axis)[1]);
        let axis = last_axis
            .map_or(if shortest(Axis::X) < shortest(Axis::Y) { Axis::X } else { Axis::Y }, Axis::other);
        last_axis = Some(axis);

        let [back, on] = ways(axis);
        let backwards = rect.min[axis] > 0.0 && (back <= on || rect.max[axis] >= cycle.field[axis]);
        let (outwards, side, way) =
            if backwards { (-1.0, rect.min[axis], back) } else { (1.0, rect.max[axis], on) };
        motion.position[axis] = side + outwards * radius;
        if way < 2.0 * radius {
            forces.brake[axis] += BRAKE * motion.velocity[axis];
            let mut contact = motion.position;
            contact[axis] = side;
            touch::touch(contact - motion.position, heading, cells);
        } else {
            forces.brake[axis] -= outwards * way / 2.0;
        }
    }
    met > 0
}

/// Under `obstacles.solid`, where a bot stands after its move. If the straight way from where it began this cycle leads
/// into an obstacle, its centre stops just short of that, and the next cycle pushes it out as usual.
#[inline(always)]
pub(crate) fn stop_short(motion: &Motion, obstacles: &(impl Obstacles + ?Sized), cycle: &Cycle) -> Vec2 {
    if !cycle.settings.obstacles.solid {
        return motion.position;
    }
    let (start, way) = (motion.origin, motion.position - motion.origin);
    let in_field = |point| Rect { min: Vec2::ZERO, max: cycle.field }.nearest_point(point);
    let around = Rect::spanning(start, motion.position);
    let around = Rect {
        min: Rect::spanning(around.min, in_field(around.min)).min,
        max: Rect::spanning(around.max, in_field(around.max)).max,
    };
    let near = obstacles.near(around).map(|(_, obstacle)| obstacle.rect).filter(|rect| rect.meets(&around));
    let barriers =
        near.map(|rect| continued_past_edges(rect, cycle.field)).filter(|rect| !rect.contains(start));
    match barriers.filter_map(|rect| rect.entry(start, way)).reduce(min) {
        Some(share) => start + way * max(share - CLEARANCE / way.length(), 0.0),
        None => motion.position,
    }
}

/// A bot can overshoot an edge of the field for a cycle. So an obstacle that reaches an edge counts as going on for ever
/// beyond it, or bots could slip round its end.
fn continued_past_edges(mut rect: Rect, field: Vec2) -> Rect {
    for axis in Axis::BOTH {
        if rect.spans(axis, 0.0) {
            rect.min[axis] = f64::MIN;
        }
        if rect.spans(axis, field[axis]) {
            rect.max[axis] = f64::MAX;
        }
    }
    rect
}

/// A bot that has met an obstacle is told so in `.reftype`, unless its focus eye sees something. `focus_reading` is the
/// value of `.eyef`.
pub(crate) fn feel(focus_reading: i16, cells: &mut impl Cells) {
    if focus_reading == 0 {
        cells.poke(Cell::REFTYPE, 1);
    }
}
