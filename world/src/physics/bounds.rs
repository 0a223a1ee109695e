//! The edges of the field, and obstacles.

use darwinjit_compiler::Cell;

use super::jump::Traveller;
use crate::bot::Bot;
use crate::cycle::Cycle;
use crate::math::{Axis, Rect, Vec2, min, within};
use crate::scenery::Obstacle;
use crate::senses::{Observer, touch};

/// How near to an edge a rim counts as being on it.
pub(crate) const MARGIN: f64 = 50.0;
const WALL_BRAKE: f64 = 0.05;
const OBSTACLE_BRAKE: f64 = 0.5;
/// How far a bot that is wedged between three obstacles is thrown.
const ESCAPE: f64 = 200.0;

/// Whether the bot reaches over an edge.
#[inline]
pub(crate) fn near_edge(bot: &Bot, field: Vec2) -> bool {
    let (Vec2 { x, y }, radius) = (bot.position, bot.radius);
    !((radius < x) & (x < field.x - radius) & (radius < y) & (y < field.y - radius))
}

/// Deals with the edges that a bot meets, once it is [`near_edge`].
pub(crate) fn meet_edges(traveller: &mut impl Traveller, cycle: &Cycle) {
    let &mut Bot { position, radius, .. } = traveller.bot();
    let margin = radius + MARGIN;
    for axis in Axis::BOTH {
        let (side, low) = (cycle.field[axis], position[axis] < margin);
        if !low && position[axis] <= side - margin {
            continue;
        }
        let bot = traveller.bot();
        if cycle.settings.field.wraps(axis) {
            let mut target = bot.position;
            target[axis] = if low { side - margin } else { margin };
            traveller.jump(target);
        } else {
            bot.set(Cell::EDGE, 1);
            bot.position[axis] = within(bot.position[axis], radius, side - radius);
            bot.brake[axis] += WALL_BRAKE * bot.velocity[axis];
        }
    }
}

/// Pushes a bot's bounding square out of the obstacles that it overlaps.
pub(crate) fn leave_obstacles(bot: &mut Bot, obstacles: &[Obstacle], cycle: &Cycle, observer: &Observer) {
    let (mut met, mut last_axis) = (0, None);
    for Obstacle { rect, .. } in obstacles {
        if !rect.overlaps(&Rect::around(bot.position, bot.radius)) {
            continue;
        }
        met += 1;
        if met == 3 {
            let swing =
                |period: u64| ESCAPE * ((cycle.clock() % period) as i64 - period as i64 / 2).signum() as f64;
            bot.position += Vec2::new(swing(40), swing(50));
            return;
        }
        let ways = |axis| {
            [
                bot.position[axis] + bot.radius - rect.min[axis],
                rect.max[axis] - bot.position[axis] + bot.radius,
            ]
        };
        let shortest = |axis| min(ways(axis)[0], ways(axis)[1]);
        let axis = last_axis
            .map_or(if shortest(Axis::X) < shortest(Axis::Y) { Axis::X } else { Axis::Y }, Axis::other);
        last_axis = Some(axis);

        let [back, on] = ways(axis);
        let backwards = rect.min[axis] > 0.0 && (back <= on || rect.max[axis] >= cycle.field[axis]);
        let (outwards, side, way) =
            if backwards { (-1.0, rect.min[axis], back) } else { (1.0, rect.max[axis], on) };
        bot.position[axis] = side + outwards * bot.radius;
        if way < 2.0 * bot.radius {
            bot.brake[axis] += OBSTACLE_BRAKE * bot.velocity[axis];
            let mut contact = bot.position;
            contact[axis] = side;
            touch(bot, contact);
        } else {
            bot.brake[axis] -= outwards * way / 2.0;
        }
        if observer.peek(bot, Cell::EYEF) == 0 {
            bot.poke(Cell::REFTYPE, 1);
        }
    }
}
