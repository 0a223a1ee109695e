//! What living costs, and the limits of what a bot holds.

use darwinjit_compiler::Cell;

use super::ENERGY_PER_BODY;
use crate::bot::Bot;
use crate::cycle::Cycle;
use crate::math::{CAP, limit, min, stock};
use crate::scenario::settings::{AgeGrowth, Costs};

/// The share of slime and poison that is left after a cycle, and the least amount that keeps.
const KEEPING: f64 = 0.98;
const TRACE: f64 = 0.5;
/// A bot with no more energy than this cannot go into shock.
const SHOCK_FLOOR: f64 = 3000.0;

#[inline(always)]
fn age_cost(age: u32, costs: &Costs) -> f64 {
    let excess = f64::from(age.saturating_sub(costs.age_start));
    match costs.age_growth {
        _ if excess == 0.0 => 0.0,
        AgeGrowth::Constant => costs.age,
        AgeGrowth::Log => costs.age * libm::log(excess),
        AgeGrowth::Linear => costs.age + excess * costs.age_slope,
    }
}

#[inline(always)]
pub(crate) fn pay_upkeep(bot: &mut Bot, cycle: &Cycle) {
    let costs = &cycle.settings.costs;
    let tokens = f64::from(bot.dna_length - 1);
    bot.energy -=
        cycle.price(age_cost(bot.age, costs) + bot.body * costs.body_upkeep + tokens * costs.dna_upkeep);
    let fade = |amount: f64| if amount * KEEPING < TRACE { 0.0 } else { amount * KEEPING };
    (bot.slime, bot.poison) = (fade(bot.slime), fade(bot.poison));
    bot.report(Cell::SLIME, bot.slime);
    bot.report(Cell::POISON, bot.poison);
}

#[inline(always)]
pub(crate) fn hold_limits(bot: &mut Bot) {
    bot.energy = limit(bot.energy, CAP);
    (bot.venom, bot.poison, bot.waste) = (stock(bot.venom), stock(bot.poison), stock(bot.waste));
}

/// An animal that has lost over half of a large store of energy turns the rest into body, and so dies.
#[inline(always)]
pub(crate) fn shock(bot: &mut Bot) {
    if (bot.energy < bot.remembered_energy / 2.0) & (SHOCK_FLOOR < bot.energy) & !bot.is_plant() {
        bot.body = min(bot.body + bot.energy / ENERGY_PER_BODY, CAP);
        bot.energy = 0.0;
    }
}
