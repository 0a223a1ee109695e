//! Turning, and the move itself.

use std::f64::consts::TAU;

use darwinjit_compiler::Cell;

use super::forces::{THRUST, sticks};
use crate::bot::Bot;
use crate::cells::Cells;
use crate::cycle::Cycle;
use crate::math::{CAP, TURN, UNITS_PER_RADIAN, Vec2, round, sign, whole, wrap_angle};
use crate::scenario::settings::Physics;

#[inline(always)]
pub(crate) fn turn(bot: &mut Bot, cycle: &Cycle) {
    let units = UNITS_PER_RADIAN * bot.heading;
    let ordered = f64::from(bot.get(Cell::SETAIM));
    let relative = f64::from(bot.take(Cell::AIMSX)) - f64::from(bot.take(Cell::AIMDX));
    let (change, target, surcharge) = if ordered == round(units) {
        (relative, units + relative, 0.0)
    } else {
        let change = UNITS_PER_RADIAN * wrap_angle(ordered / UNITS_PER_RADIAN - bot.heading);
        (change, ordered, sign(change) * f64::from(TURN) * round((units - ordered) / f64::from(TURN)).abs())
    };
    let radians = (change + surcharge) / UNITS_PER_RADIAN;
    if cycle.settings.costs.turn != 0.0 {
        bot.energy -= (round(radians * 1000.0) / 1000.0 * cycle.price(cycle.settings.costs.turn)).abs();
    }

    let target = (whole(target) as i32).rem_euclid(TURN);
    let heading = f64::from(target) / UNITS_PER_RADIAN;
    if bot.spin == 0.0 {
        (bot.heading, bot.forward) = (heading, Vec2::direction_in_units(target));
        return bot.memory.set_all(&[Cell::AIM, Cell::SETAIM], [target as i16; _]);
    }
    if bot.spin.abs() > TAU {
        bot.spin %= TAU;
    }
    bot.face(heading + bot.spin);
    if change * bot.spin < 0.0 {
        let braked = bot.spin + radians;
        bot.spin = if braked * bot.spin > 0.0 { braked } else { 0.0 };
    }
    bot.report(Cell::AIM, UNITS_PER_RADIAN * bot.heading);
    bot.report(Cell::SETAIM, UNITS_PER_RADIAN * bot.heading);
}

/// Applies what the forces have collected.
#[inline(always)]
pub(crate) fn integrate(bot: &mut Bot, physics: &Physics) {
    if bot.anchored {
        bot.velocity = Vec2::ZERO;
    } else {
        let impulse = if sticks(bot, physics) { Vec2::ZERO } else { bot.impulse } - bot.brake;
        let gain = impulse.limited(CAP) * (1.0 / (bot.mass + bot.added_mass));
        bot.velocity = (bot.velocity + gain).shortened(physics.max_velocity);
        bot.position += bot.velocity;
    }
    (bot.impulse, bot.brake) = (Vec2::ZERO, Vec2::ZERO);
}

/// What follows the move.
#[inline(always)]
pub(crate) fn report_motion(bot: &mut Bot, physics: &Physics) {
    bot.report(Cell::VELSCALAR, bot.velocity.length());
    bot.report(Cell::MASS, bot.mass);
    bot.report(Cell::MAXVEL, physics.max_velocity);
    if physics.zero_momentum {
        bot.velocity = Vec2::ZERO;
    }
    bot.report_both_ways([Cell::VELUP, Cell::VELDN], bot.velocity.dot(bot.forward));
    bot.report_both_ways([Cell::VELDX, Cell::VELSX], bot.velocity.dot(bot.forward.right()));
    bot.memory.set_all(&THRUST, [0; _]);
}
