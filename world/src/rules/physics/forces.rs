//! The forces on one bot: friction, drag, jostling, gravity and its own thrust.

use std::f64::consts::{PI, TAU};

use darwinjit_compiler::Cell;

use super::REST;
use crate::cells::Cells;
use crate::math::{CAP, Vec2, limit, max, min, within};
use crate::rules::Cycle;
use crate::rules::body::size;
use crate::rules::random::Purpose;
use crate::rules::spending::Expense;
use crate::scenario::settings::Physics;
use crate::scenario::{Settings, Switches};
use crate::state::{BotId, Forces, Heading, Identity, Motion, Reserves};

/// Gravity between bots, and the price of floating, take no more mass than this into account.
const HEAVY: f64 = 192.0;
/// A bot in debt that pushes gets its debt cancelled, up to this much.
const FORGIVEN: f64 = 1000.0;
pub(super) const THRUST: [Cell; 4] = [Cell::UP, Cell::DN, Cell::SX, Cell::DX];

/// Obeys `.fixpos`, and brings a bot's mass up to date, with that of the fluid around it.
#[inline(always)]
pub(crate) fn anchor_and_weigh(
    motion: &mut Motion,
    forces: &mut Forces,
    reserves: Reserves,
    shell: f64,
    cells: &impl Cells,
    settings: &Settings,
) {
    if settings.rules.fixing {
        motion.anchored = cells.get(Cell::FIXPOS) > 0;
    }
    motion.mass = size::mass(reserves, shell);
    forces.added_mass = TAU / 3.0 * settings.physics.density * motion.radius * motion.radius * motion.radius;
}

/// Adds to a free bot's impulse the pull of mutual gravity. `all` holds every bot, in order of their ids.
pub(crate) fn attract(motion: &Motion, mut impulse: Vec2, all: &[Motion], physics: &Physics) -> Vec2 {
    let weight = physics.mutual_gravity * min(motion.mass, HEAVY);
    for other in all.iter().filter(|_| !motion.anchored) {
        let offset = other.position - motion.position;
        let squared = offset.length_squared();
        if squared > 0.0 {
            impulse += offset * (min(weight * min(other.mass, HEAVY) / squared, CAP) / squared.sqrt());
        }
    }
    impulse
}

/// Applies friction, drag, jostling, gravity and thrust, in this order, unless the bot is anchored.
#[inline(always)]
pub(crate) fn push(
    bot: Identity,
    motion: &mut Motion,
    heading: &mut Heading,
    forces: &mut Forces,
    reserves: &mut Reserves,
    cells: &impl Cells,
    cycle: &Cycle,
) {
    if motion.anchored {
        return;
    }
    let physics = &cycle.settings.physics;
    (motion.velocity, heading.spin) = rub(motion, heading.spin, physics);
    if physics.density != 0.0 {
        (motion.velocity, heading.spin) = drag(motion, heading.spin, physics);
    }
    if cycle.tide.brownian != 0.0 {
        let (impulse, spin) = jostle(bot.id, cycle);
        forces.impulse += impulse;
        heading.spin += spin;
    }
    if cycle.tide.gravity != 0.0 {
        let (impulse, price) = sink_or_float(motion, cycle);
        forces.impulse.y += impulse;
        reserves.energy -= cycle.spending.note(bot.species, Expense::Moving, price);
    }
    if bot.is_active() && !bot.has(Switches::IMMOBILE) && !cells.are_zero(&THRUST) {
        let (impulse, price) =
            thrust(cells.get_all(&THRUST), heading.forward, motion, reserves.energy, cycle);
        forces.impulse += impulse;
        reserves.energy -= cycle.spending.note(bot.species, Expense::Moving, price);
    }
}

/// A bot's velocity and spin after the floor's friction.
#[inline(always)]
fn rub(motion: &Motion, spin: f64, physics: &Physics) -> (Vec2, f64) {
    let friction = motion.mass * (physics.gravity_z * physics.kinetic_friction);
    if friction == 0.0 {
        return (motion.velocity, spin);
    }
    let speed = max(motion.velocity.length(), REST);
    (motion.velocity * (max(speed - friction, 0.0) / speed), damped(spin, friction * (1.0 / 48.0)))
}

/// A spin that has lost a share of itself.
#[inline(always)]
fn damped(spin: f64, loss: f64) -> f64 {
    /// A slower spin stops, as it would otherwise dwindle for ever.
    const SLOWEST: f64 = 1e-7;
    let spin = spin * max(1.0 - loss, 0.0);
    if spin.abs() < SLOWEST { 0.0 } else { spin }
}

/// A bot's velocity and spin after the fluid's drag.
fn drag(&Motion { mut velocity, radius, .. }: &Motion, spin: f64, physics: &Physics) -> (Vec2, f64) {
    let speed = velocity.length();
    if speed < REST {
        return (velocity, spin);
    }
    if physics.viscosity != 0.0 {
        let coefficient = drag_coefficient(2.0 * radius * speed * physics.density / physics.viscosity);
        let loss = 0.5 * coefficient * physics.density * speed * speed * PI * radius * radius;
        velocity = velocity * if loss <= speed { 1.0 - loss / speed } else { 0.01 };
    }
    (velocity, damped(spin, 1e6 * physics.density))
}

/// The drag coefficient of a sphere, by its Reynolds number.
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

/// The impulse and the spin that Brownian motion gives a bot.
#[inline(always)]
fn jostle(bot: BotId, cycle: &Cycle) -> (Vec2, f64) {
    let mut dice = cycle.chance.dice(bot, Purpose::Brownian);
    let strength = dice.uniform() * cycle.tide.brownian / 2.0;
    (Vec2::direction(TAU * dice.uniform()) * strength, strength / 100.0 * (dice.uniform() - 0.5))
}

/// The downward impulse of gravity, and the energy that floating costs. Bots float only in a pond.
fn sink_or_float(motion: &Motion, cycle: &Cycle) -> (f64, f64) {
    let Settings { sun, field, physics, costs, .. } = cycle.settings;
    let weight = cycle.tide.gravity * motion.mass;
    if !sun.pond || field.wrap_y {
        return (weight, 0.0);
    }
    let sinks = 1.0 / cycle.tide.level - motion.position.y / cycle.field.y > motion.buoyancy;
    let work = motion.buoyancy
        * min(motion.mass, HEAVY)
        * cycle.tide.gravity
        * cycle.price(costs.r#move, motion.zone);
    // The limit only keeps a vanishing efficiency from making the price infinite.
    let price =
        if physics.thrust_efficiency == 0.0 { 0.0 } else { limit(work / physics.thrust_efficiency, 1e30) };
    (if sinks { weight } else { -weight }, price)
}

/// The impulse that the values of `.up`, `.dn`, `.sx` and `.dx` give a bot, and the energy that it pays.
#[inline(always)]
fn thrust(commands: [i16; 4], forward: Vec2, motion: &Motion, energy: f64, cycle: &Cycle) -> (Vec2, f64) {
    let Settings { physics, costs, rules, .. } = cycle.settings;
    let [up, down, left, right] = commands.map(f64::from);
    let mut force =
        (forward * limit(up - down, CAP) + forward.right() * limit(right - left, CAP)) * motion.mass;
    let mut strength = force.length();
    if strength > physics.max_velocity {
        force = force.limited(CAP) * (physics.max_velocity / strength);
        strength = force.length();
    }
    let (impulse, price) =
        (force * physics.thrust_efficiency, strength * cycle.price(costs.r#move, motion.zone));
    if rules.full_price {
        let means = max(energy, 0.0);
        return if price > means {
            (impulse * (means / price), means)
        } else {
            (impulse, max(price, -FORGIVEN))
        };
    }
    (impulse, max(min(price, energy), -FORGIVEN))
}

/// Obeys `.setboy`, and returns the new buoyancy.
#[inline(always)]
pub(crate) fn adjust_buoyancy(buoyancy: f64, cells: &mut impl Cells) -> f64 {
    let change = cells.take(Cell::SETBOY);
    if change == 0 {
        return buoyancy;
    }
    let buoyancy = within(buoyancy + f64::from(change) / CAP, 0.0, 1.0);
    cells.report(Cell::RDBOY, CAP * buoyancy);
    buoyancy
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
