//! What `.shoot` fires, what it costs, and how the shot leaves.

use darwinjit_compiler::Cell;

use super::{Kind, MUZZLE_SPEED, Shot, Stage};
use crate::body::Toxin;
use crate::bot::Bot;
use crate::contest::Act;
use crate::cycle::Cycle;
use crate::math::{CAP, TURN, Vec2, max, min, whole};
use crate::random::Purpose;
use crate::reproduction::Sperm;

/// The most by which a shot strays to either side, in memory units.
const SCATTER: i32 = 20;
/// A `.shootval` of no more than this size buys no boost.
const NO_BOOST: f64 = 4.0;

#[inline(always)]
pub(crate) fn fire(bot: &mut Bot, cycle: &Cycle, fired: &mut Vec<Shot>) {
    let command = bot.take(Cell::SHOOT);
    if command != 0 {
        let setting = f64::from(bot.take(Cell::SHOOTVAL));
        if bot.energy > 0.0 {
            fired.extend(shoot(bot, command, setting, cycle));
        }
    }
}

#[inline]
fn shoot(bot: &mut Bot, command: i16, setting: f64, cycle: &Cycle) -> Option<Shot> {
    let full_price = cycle.price(cycle.settings.costs.shot);
    let shared_price = full_price / bot.sharers();
    let mut range_boost = 1.0;
    let (kind, value, price) = match command {
        -1 | -6 => {
            let (boost, price) = boost(setting.abs(), bot.energy, full_price, shared_price);
            let body = if bot.multibot { bot.sharers() * bot.body } else { bot.body };
            let (kind, value) = if command == -1 {
                (Kind::TakeEnergy, 20.0 + body / 5.0)
            } else {
                (Kind::TakeBody, 10.0 + body / 2.0)
            };
            range_boost = if setting > 0.0 { 1.0 } else { boost };
            (kind, if setting > 0.0 { value * boost } else { value }, price)
        }
        -2 => {
            let value = if setting == 0.0 { bot.energy / 100.0 } else { min(setting.abs(), bot.energy) };
            (Kind::Energy, value, value + shared_price)
        }
        -3 => {
            let value = if setting == 0.0 { bot.venom / 20.0 } else { min(setting.abs(), bot.venom) };
            bot.venom -= value;
            bot.report(Cell::VENOM, bot.venom);
            (Kind::Venom(Toxin::venom_of(bot)), value, shared_price)
        }
        -4 => {
            let value = if setting == 0.0 { bot.waste / 20.0 } else { min(setting.abs(), bot.waste) };
            bot.waste -= 0.99 * value;
            bot.permanent_waste += 0.01 * value;
            (Kind::Waste, value, shared_price)
        }
        -8 => (Kind::Sperm(Some(Sperm { genome: bot.genome.clone(), donor: bot.lineage })), 0.0, full_price),
        1.. if command % 1000 == 0 => (Kind::Sperm(None), 0.0, full_price),
        1.. => {
            cycle.witness.note(bot, Act::MemoryShot);
            (Kind::Memory(command % 1000), setting, full_price)
        }
        _ => return None,
    };
    bot.energy = max(bot.energy - price, 0.0);
    Some(launch(bot, kind, value, range_boost, Stage::Fired, cycle))
}

/// The boost that a `.shootval` of this size buys, and the price of the shot.
#[inline]
fn boost(size: f64, energy: f64, full_price: f64, shared_price: f64) -> (f64, f64) {
    let price = if size <= NO_BOOST { shared_price } else { size * full_price };
    if price > energy && energy > 2.0 {
        (max(libm::log2(energy / full_price), 0.0), energy)
    } else {
        (if size <= NO_BOOST { 1.0 } else { libm::log2(size / 2.0) }, price)
    }
}

#[inline]
fn range(body: f64, boost: f64) -> f64 {
    if body > 10.0 { (whole(60.0 * boost * libm::log(body) + 41.0) / 40) as f64 } else { boost }
}

#[inline]
fn launch(bot: &mut Bot, kind: Kind, value: f64, range_boost: f64, stage: Stage, cycle: &Cycle) -> Shot {
    let aimed = match (bot.take(Cell::AIMSHOOT), bot.take(Cell::BACKSHOT)) {
        (0, 0) => bot.forward,
        (0, _) => -bot.forward,
        (aside, _) => bot.forward.turned(Vec2::direction_in_units(-i32::from(aside) % TURN)),
    };
    let purpose = if matches!(stage, Stage::Overflow) { Purpose::Overflow } else { Purpose::Scatter };
    let direction =
        aimed.turned(Vec2::direction_in_units(cycle.chance.once_between(bot.id, purpose, -SCATTER, SCATTER)));
    bot.resize(&cycle.settings.physics);
    let lag = if bot.is_corpse() { Vec2::ZERO } else { bot.drift - bot.velocity };
    let course = [bot.position + direction * bot.radius + lag, bot.drift + direction * MUZZLE_SPEED];
    let value =
        if matches!(kind, Kind::Energy) { min(value, CAP) } else { f64::from(min(value, CAP) as i32) };
    Shot { value, range: range(bot.organism_body, range_boost), ..Shot::new(bot, kind, course, stage, cycle) }
}

pub(crate) fn overflow(bot: &mut Bot, value: f64, cycle: &Cycle) -> Shot {
    launch(bot, Kind::Waste, value, 1.0, Stage::Overflow, cycle)
}

pub(crate) fn from_corpse(corpse: &mut Bot, kind: Kind, value: f64, cycle: &Cycle) -> Shot {
    launch(corpse, kind, value, 1.0, Stage::Decay, cycle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_match_the_manual() {
        assert_eq!(
            [5.0, 100.0, 1000.0, 5000.0, 32000.0].map(|body| range(body, 1.0)),
            [1.0, 7.0, 11.0, 13.0, 16.0]
        );
    }

    #[test]
    fn a_boost_beyond_its_means_takes_all_a_bot_has() {
        assert_eq!(boost(16.0, 1000.0, 2.0, 1.0), (3.0, 32.0));
        assert_eq!(boost(1000.0, 64.0, 2.0, 1.0), (5.0, 64.0));
    }
}
