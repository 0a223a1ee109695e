//! Buying and losing chloroplasts, and the waste that they digest.

use darwinjit_compiler::Cell;

use super::{Climate, STANDARD};
use crate::bot::{Bot, Switches};
use crate::cycle::Cycle;
use crate::math::{CAP, max, stock};
use crate::random::Purpose;

/// A purchase must leave this much energy.
const RESERVE: f64 = 100.0;
const LN_100: f64 = 2.0 * std::f64::consts::LN_10;

#[inline(always)]
pub(crate) fn keep_chloroplasts(bot: &mut Bot, cycle: &Cycle, climate: &Climate) {
    if bot.switches.has(Switches::NO_CHLOROPLASTS) {
        return;
    }
    if bot.get(Cell::MKCHLR) > 0 || bot.get(Cell::RMCHLR) > 0 {
        let change = f64::from(bot.take(Cell::MKCHLR).max(0) - bot.take(Cell::RMCHLR).max(0));
        let price = change * cycle.price(cycle.settings.costs.chloroplast);
        if change <= 0.0 {
            bot.chloroplasts = max(bot.chloroplasts + change, 0.0);
        } else if bot.energy - price >= RESERVE && !(bot.is_plant() && climate.is_overgrown(cycle.settings)) {
            (bot.chloroplasts, bot.energy) = (bot.chloroplasts + change, bot.energy - price);
        }
    }
    if bot.chloroplasts > 0.0 {
        bot.chloroplasts = stock(bot.chloroplasts - 0.5 * libm::exp(bot.chloroplasts * (-LN_100 / STANDARD)));
    }
    bot.report(Cell::CHLR, bot.chloroplasts);
    bot.report(Cell::LIGHT, CAP * (1.0 - climate.shade));
}

/// Turns a little waste into energy and body.
pub(crate) fn digest(bot: &mut Bot, cycle: &Cycle) {
    let (share, appetite) = (cycle.settings.plants.body_share, bot.chloroplasts / CAP);
    let energy_first = cycle.chance.once(bot.id, Purpose::Digestion) < 0.5;
    for into_energy in [energy_first, !energy_first] {
        let (used, gain_per_unit, store) = if into_energy {
            (appetite * (1.0 - share), 0.5, &mut bot.energy)
        } else {
            (appetite * share, 0.05, &mut bot.body)
        };
        if bot.waste > 0.0 && *store + used * gain_per_unit < CAP {
            *store += used * gain_per_unit;
            bot.waste = max(bot.waste - used, 0.0);
        }
    }
}
