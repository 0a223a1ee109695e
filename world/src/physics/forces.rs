//! Mass, and the forces on one bot.

use std::f64::consts::{PI, TAU};

use darwinjit_compiler::Cell;

use super::REST;
use crate::bot::{Bot, Switches};
use crate::cells::Cells;
use crate::cycle::Cycle;
use crate::math::{CAP, Vec2, limit, max, min, within};
use crate::random::Purpose;
use crate::scenario::Settings;
use crate::scenario::settings::Physics;

/// Gravity between bots, and the price of floating, take no more mass than this into account.
const HEAVY: f64 = 192.0;
/// The most debt that pushing forgives.
const FORGIVEN: f64 = 1000.0;
pub(super) const THRUST: [Cell; 4] = [Cell::UP, Cell::DN, Cell::SX, Cell::DX];

#[inline(always)]
pub(crate) fn anchor_and_weigh(bot: &mut Bot, settings: &Settings) {
    if settings.rules.fixing {
        bot.anchored = bot.get(Cell::FIXPOS) > 0;
    }
    weigh(bot);
}

#[inline(always)]
pub(crate) fn weigh(bot: &mut Bot) {
    bot.mass = within(bot.body / 1000.0 + bot.shell / 200.0 + 0.99 * bot.chloroplasts, 1.0, CAP);
}

/// The fluid that a bot has to move along with itself.
#[inline(always)]
pub(crate) fn added_mass(radius: f64, physics: &Physics) -> f64 {
    TAU / 3.0 * physics.density * radius * radius * radius
}

#[derive(Clone, Copy)]
pub(crate) struct Attractor {
    position: Vec2,
    mass: f64,
}

impl Attractor {
    pub fn of(bot: &Bot) -> Self {
        Self { position: bot.position, mass: min(bot.mass, HEAVY) }
    }
}

/// Mutual gravity, from all bots in order of their ids.
pub(crate) fn attract(bot: &mut Bot, all: &[Attractor], constant: f64) {
    let weight = constant * min(bot.mass, HEAVY);
    for other in all {
        let offset = other.position - bot.position;
        let squared = offset.length_squared();
        if squared > 0.0 {
            bot.impulse += offset * (min(weight * other.mass / squared, CAP) / squared.sqrt());
        }
    }
}

/// Friction, drag, jostling, gravity and thrust on a free bot.
#[inline(always)]
pub(crate) fn push(bot: &mut Bot, cycle: &Cycle) {
    let physics = &cycle.settings.physics;
    rub(bot, physics);
    if physics.density != 0.0 {
        drag(bot, physics);
    }
    if cycle.tide.brownian != 0.0 {
        jostle(bot, cycle);
    }
    if cycle.tide.gravity != 0.0 {
        sink_or_float(bot, cycle);
    }
    if bot.is_active() && !bot.switches.has(Switches::IMMOBILE) {
        thrust(bot, cycle);
    }
}

#[inline(always)]
fn rub(bot: &mut Bot, physics: &Physics) {
    let friction = bot.mass * (physics.gravity_z * physics.kinetic_friction);
    if friction == 0.0 {
        return;
    }
    damp_spin(bot, friction * (1.0 / 48.0));
    let speed = max(bot.velocity.length(), REST);
    bot.velocity = bot.velocity * (max(speed - friction, 0.0) / speed);
}

#[inline(always)]
fn damp_spin(bot: &mut Bot, loss: f64) {
    /// A slower spin stops, as it would otherwise dwindle for ever.
    const SLOWEST: f64 = 1e-7;
    let spin = bot.spin * max(1.0 - loss, 0.0);
    bot.spin = if spin.abs() < SLOWEST { 0.0 } else { spin };
}

fn drag(bot: &mut Bot, physics: &Physics) {
    let speed = bot.velocity.length();
    if speed < REST {
        return;
    }
    damp_spin(bot, 1e6 * physics.density);
    if physics.viscosity != 0.0 {
        let coefficient = drag_coefficient(2.0 * bot.radius * speed * physics.density / physics.viscosity);
        let loss = 0.5 * coefficient * physics.density * speed * speed * PI * bot.radius * bot.radius;
        bot.velocity = bot.velocity * if loss <= speed { 1.0 - loss / speed } else { 0.01 };
    }
}

/// That of a sphere, by its Reynolds number.
fn drag_coefficient(reynolds: f64) -> f64 {
    const CRISIS: f64 = 3e5;
    let laminar = |reynolds: f64| 24.0 / reynolds + 6.0 / (1.0 + reynolds.sqrt()) + 0.4;
    if reynolds < CRISIS {
        laminar(reynolds)
    } else if reynolds <= 3.5e5 {
        let progress = (reynolds - CRISIS) / 5e4;
        laminar(CRISIS) + (0.09 - laminar(CRISIS)) * progress * progress
    } else if reynolds <= 6e5 {
        0.09
    } else if reynolds <= 4e6 {
        0.09 * libm::pow(reynolds / 6e5, 0.55)
    } else {
        0.255
    }
}

fn jostle(bot: &mut Bot, cycle: &Cycle) {
    let mut dice = cycle.chance.dice(bot.id, Purpose::Brownian);
    let strength = dice.uniform() * cycle.tide.brownian / 2.0;
    bot.impulse += Vec2::direction(TAU * dice.uniform()) * strength;
    bot.spin += strength / 100.0 * (dice.uniform() - 0.5);
}

fn sink_or_float(bot: &mut Bot, cycle: &Cycle) {
    let Settings { sun, field, physics, costs, .. } = cycle.settings;
    let weight = cycle.tide.gravity * bot.mass;
    if !sun.pond || field.wrap_y {
        bot.impulse.y += weight;
        return;
    }
    let sinks = 1.0 / cycle.tide.level - bot.position.y / cycle.field.y > bot.buoyancy;
    bot.impulse.y += if sinks { weight } else { -weight };
    if physics.thrust_efficiency != 0.0 {
        let work = bot.buoyancy * min(bot.mass, HEAVY) * cycle.tide.gravity * cycle.price(costs.r#move);
        // The limit only keeps a vanishing efficiency from making the price infinite.
        bot.energy -= limit(work / physics.thrust_efficiency, 1e30);
    }
}

#[inline(always)]
fn thrust(bot: &mut Bot, cycle: &Cycle) {
    if bot.memory.are_blank(&THRUST) {
        return;
    }
    let Settings { physics, costs, .. } = cycle.settings;
    let [up, down, left, right] = bot.memory.get_all(&THRUST).map(f64::from);
    let mut force =
        (bot.forward * limit(up - down, CAP) + bot.forward.right() * limit(right - left, CAP)) * bot.mass;
    let mut strength = force.length();
    if strength > physics.max_velocity {
        force = force.limited(CAP) * (physics.max_velocity / strength);
        strength = force.length();
    }
    bot.impulse += force * physics.thrust_efficiency;
    bot.energy -= max(min(strength * cycle.price(costs.r#move), bot.energy), -FORGIVEN);
}

/// Whether the floor holds a bot against this cycle's impulse.
#[inline(always)]
pub(super) fn sticks(bot: &Bot, physics: &Physics) -> bool {
    let (grip, impulse) =
        (bot.mass * (physics.gravity_z * physics.static_friction), bot.impulse.length_squared());
    let speed = bot.velocity.length_squared();
    // grip · |sin φ| > |J|, squared and multiplied out.
    let across = bot.velocity.right().dot(bot.impulse);
    let is_at_rest = speed < REST * REST;
    is_at_rest & (grip * grip > impulse)
        | !is_at_rest & (grip * grip * across * across > impulse * impulse * speed)
}

#[inline(always)]
pub(crate) fn set_buoyancy(bot: &mut Bot) {
    let change = bot.take(Cell::SETBOY);
    if change != 0 {
        bot.buoyancy = within(bot.buoyancy + f64::from(change) / CAP, 0.0, 1.0);
        bot.report(Cell::RDBOY, CAP * bot.buoyancy);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_drag_coefficient_has_no_jumps() {
        for edge in [3e5, 3.5e5, 6e5, 4e6] {
            assert!((drag_coefficient(edge - 1.0) - drag_coefficient(edge + 1.0)).abs() < 1e-3, "{edge}");
        }
        assert!((drag_coefficient(3e5) - 0.41101).abs() < 1e-5);
    }
}
