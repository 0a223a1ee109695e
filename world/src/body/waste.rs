//! Waste: its digestion, the harm that it does, and its overflow.

use darwinjit_compiler::Cell;

use crate::bot::Bot;
use crate::cycle::Cycle;
use crate::math::{CAP, max, min, whole};
use crate::plants;
use crate::random::Purpose;
use crate::shots::{self, Shot};

const WASTE_PER_WRITE: f64 = 4.0;
/// By this many writes every cell has been hit, but for a chance of 10⁻²⁵, so more would change nothing.
const MOST_WRITES: f64 = 65536.0;
const AFTER_OVERFLOW: f64 = 31000.0;
const OVERFLOW_SHOT: f64 = 500.0;

#[inline(always)]
pub(crate) fn handle_waste(bot: &mut Bot, cycle: &Cycle, fired: &mut Vec<Shot>) {
    if bot.waste > 0.0 && bot.chloroplasts > 0.0 {
        plants::digest(bot, cycle);
    }
    let threshold = cycle.settings.waste.threshold.get();
    let excess = bot.waste + bot.permanent_waste - f64::from(threshold);
    if excess > 0.0 && threshold != -1 {
        scramble(bot, whole(min(excess / WASTE_PER_WRITE, MOST_WRITES)), cycle);
    }
    if bot.waste > CAP {
        (bot.waste, bot.permanent_waste) = (AFTER_OVERFLOW, bot.permanent_waste + 0.5);
        bot.energy -= cycle.price(cycle.settings.costs.shot) / bot.sharers();
        fired.push(shots::overflow(bot, OVERFLOW_SHOT, cycle));
    }
    (bot.waste, bot.permanent_waste) = (max(bot.waste, 0.0), min(bot.permanent_waste, CAP));
    bot.report(Cell::WASTE, bot.waste);
    bot.report(Cell::PWASTE, bot.permanent_waste);
}

/// Writes rubbish into any cells but `.mkchlr` and `.rmchlr`, which are neighbours.
fn scramble(bot: &mut Bot, writes: i64, cycle: &Cycle) {
    let mut dice = cycle.chance.dice(bot.id, Purpose::WasteHarm);
    for _ in 0..writes {
        let drawn = dice.between(1, 998);
        let address = drawn + if drawn >= Cell::MKCHLR.address().into() { 2 } else { 0 };
        bot.poke(Cell::wrapping(address), dice.between(-32000, 32000) as i16);
    }
}
