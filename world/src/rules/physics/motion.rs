//! Turning, and the move itself.

use std::f64::consts::TAU;

use darwinjit_compiler::Cell;

use super::REST;
use super::forces::THRUST;
use crate::cells::Cells;
use crate::math::{CAP, TURN, UNITS_PER_RADIAN, Vec2, round, sign, whole, wrap_angle};
use crate::rules::Cycle;
use crate::scenario::settings::Physics;
use crate::state::{Forces, Heading, Motion, ZoneId};

/// Obeys `.setaim`, or else `.aimsx` and `.aimdx`, and lets the bot spin on. Returns its new heading and the energy
/// that the turn costs.
#[inline(always)]
pub(crate) fn turn(heading: Heading, zone: ZoneId, cells: &mut impl Cells, cycle: &Cycle) -> (Heading, f64) {
    let units = UNITS_PER_RADIAN * heading.angle;
    let ordered = f64::from(cells.get(Cell::SETAIM));
    let relative = f64::from(cells.take(Cell::AIMSX)) - f64::from(cells.take(Cell::AIMDX));
    // `.setaim` holds the present heading unless the DNA has stored another. Whole turns in it are paid for too.
    let (change, target, surcharge) = if ordered == round(units) {
        (relative, units + relative, 0.0)
    } else {
        let change = UNITS_PER_RADIAN * wrap_angle(ordered / UNITS_PER_RADIAN - heading.angle);
        (change, ordered, sign(change) * f64::from(TURN) * round((units - ordered) / f64::from(TURN)).abs())
    };
    let (radians, cost) = (|| (change + surcharge) / UNITS_PER_RADIAN, cycle.settings.costs.turn);
    let price =
        if cost == 0.0 { 0.0 } else { (round(radians() * 1000.0) / 1000.0 * cycle.price(cost, zone)).abs() };

    let target = (whole(target) as i32).rem_euclid(TURN);
    let (angle, mut spin) = (f64::from(target) / UNITS_PER_RADIAN, heading.spin);
    if spin == 0.0 {
        cells.set_all(&[Cell::AIM, Cell::SETAIM], [target as i16; _]);
        return (Heading { angle, forward: Vec2::direction_in_units(target), spin }, price);
    }
    if spin.abs() > TAU {
        spin %= TAU;
    }
    let angle = angle + spin;
    // Turning against the spin brakes it, but does not reverse it.
    if change * spin < 0.0 {
        let braked = spin + radians();
        spin = if braked * spin > 0.0 { braked } else { 0.0 };
    }
    cells.report(Cell::AIM, UNITS_PER_RADIAN * angle);
    cells.report(Cell::SETAIM, UNITS_PER_RADIAN * angle);
    (Heading::new(angle, spin), price)
}

/// Moves a bot under the forces that this cycle has collected, and tells it of its new velocity.
#[inline(always)]
pub(crate) fn advance(
    motion: Motion,
    heading: Heading,
    forces: Forces,
    cells: &mut impl Cells,
    physics: &Physics,
) -> Motion {
    let (mut position, mut velocity) = (motion.position, Vec2::ZERO);
    if !motion.anchored {
        let impulse = if sticks(&motion, forces.impulse, physics) { Vec2::ZERO } else { forces.impulse };
        let gain = (impulse - forces.brake).limited(CAP) * (1.0 / (motion.mass + forces.added_mass));
        velocity = (motion.velocity + gain).shortened(physics.max_velocity);
        position += velocity;
    }
    cells.report(Cell::VELSCALAR, velocity.length());
    cells.report(Cell::MASS, motion.mass);
    cells.report(Cell::MAXVEL, physics.max_velocity);
    if physics.zero_momentum {
        velocity = Vec2::ZERO;
    }
    cells.report_both_ways([Cell::VELUP, Cell::VELDN], velocity.dot(heading.forward));
    cells.report_both_ways([Cell::VELDX, Cell::VELSX], velocity.dot(heading.forward.right()));
    cells.set_all(&THRUST, [0; _]);
    Motion { position, velocity, ..motion }
}

/// Whether static friction holds a bot against this impulse.
#[inline(always)]
fn sticks(motion: &Motion, impulse: Vec2, physics: &Physics) -> bool {
    // Without an impulse the answer makes no difference.
    if impulse.x.to_bits() | impulse.y.to_bits() == 0 {
        return true;
    }
    let grip = motion.mass * (physics.gravity_z * physics.static_friction);
    let (squared_impulse, squared_speed) = (impulse.length_squared(), motion.velocity.length_squared());
    // A moving bot is held if grip · |sin φ| > |impulse|, where φ is the angle between its velocity and the impulse.
    // This is that test, squared and multiplied out.
    let across = motion.velocity.right().dot(impulse);
    let is_at_rest = squared_speed < REST * REST;
    is_at_rest & (grip * grip > squared_impulse)
        | !is_at_rest & (grip * grip * across * across > squared_impulse * squared_impulse * squared_speed)
}

/// How far a bot has come in this cycle, once it has moved. Pushes count, and jumps do not.
#[inline(always)]
pub(crate) fn distance(motion: &Motion) -> f64 {
    (motion.position - motion.origin).length()
}

/// Notes how far a bot has come in the cycle that ends.
#[inline(always)]
pub(crate) fn end_cycle(motion: Motion) -> Motion {
    Motion {
        displacement: motion.position - motion.origin,
        origin: motion.position,
        zone: ZoneId::default(),
        ..motion
    }
}
