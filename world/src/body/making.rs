//! Making venom, poison, shell and slime, and turning energy into body and back.

use darwinjit_compiler::Cell;

use super::ENERGY_PER_BODY;
use crate::bot::Bot;
use crate::cells::Cells;
use crate::contest::Act;
use crate::cycle::Cycle;
use crate::math::{CAP, limit, min, stock, within};

/// The most energy that `.strbody` or `.fdbody` moves in a cycle.
const MOST_CONVERTED: i16 = 100;

struct Recipe {
    command: Cell,
    act: Act,
    energy_per_unit: f64,
    most: f64,
    /// Whether a multibot pays a share of the fee only.
    shared: bool,
}

const VENOM: Recipe =
    Recipe { command: Cell::MKVENOM, act: Act::Venom, energy_per_unit: 1.0, most: 100.0, shared: false };
const POISON: Recipe =
    Recipe { command: Cell::MKPOISON, act: Act::Poison, energy_per_unit: 0.25, most: 100.0, shared: false };
const SHELL: Recipe =
    Recipe { command: Cell::MKSHELL, act: Act::Shell, energy_per_unit: 0.1, most: 100.0, shared: true };
const SLIME: Recipe =
    Recipe { command: Cell::MKSLIME, act: Act::Slime, energy_per_unit: 0.1, most: 200.0, shared: true };

/// Serves one command, and gives the new stock.
#[inline(always)]
fn make(bot: &mut Bot, recipe: &Recipe, held: f64, cost: f64, cycle: &Cycle) -> Option<f64> {
    if bot.get(recipe.command) == 0 || bot.energy <= 0.0 {
        return None;
    }
    let wanted =
        limit(bot.take(recipe.command).into(), min(bot.energy / recipe.energy_per_unit, recipe.most));
    let change = within(wanted, -held, CAP - held);
    if change > 0.0 {
        cycle.witness.note(bot, recipe.act);
    }
    let fee = change.abs() * cycle.price(cost);
    bot.energy -= change.abs() * recipe.energy_per_unit
        + if recipe.shared && bot.multibot { fee / bot.sharers() } else { fee };
    bot.waste += fee;
    Some(held + change)
}

#[inline(always)]
pub(crate) fn make_substances(bot: &mut Bot, cycle: &Cycle) {
    if !bot.memory.are_blank(&[SLIME.command, SHELL.command, VENOM.command, POISON.command]) {
        make_each(bot, cycle);
    }
}

fn make_each(bot: &mut Bot, cycle: &Cycle) {
    let costs = &cycle.settings.costs;
    if let Some(venom) = make(bot, &VENOM, bot.venom, costs.venom, cycle) {
        bot.venom = venom;
        bot.set(Cell::VENOM, venom as i16);
    }
    if let Some(poison) = make(bot, &POISON, bot.poison, costs.poison, cycle) {
        bot.poison = poison;
        bot.report(Cell::POISON, poison);
    }
    if let Some(shell) = make(bot, &SHELL, bot.shell, costs.shell, cycle) {
        bot.shell = shell;
        bot.report(Cell::SHELL, shell);
    }
    if let Some(slime) = make(bot, &SLIME, bot.slime, costs.slime, cycle) {
        bot.slime = slime;
        bot.report(Cell::SLIME, slime);
    }
}

#[inline(always)]
pub(crate) fn convert_body(bot: &mut Bot) {
    let (stored, fed) = (bot.take(Cell::STRBODY), bot.take(Cell::FDBODY));
    if stored > 0 {
        let energy = f64::from(stored.min(MOST_CONVERTED));
        (bot.energy, bot.body) = (bot.energy - energy, min(bot.body + energy / ENERGY_PER_BODY, CAP));
    }
    if fed > 0 {
        let energy = f64::from(fed.min(MOST_CONVERTED));
        (bot.energy, bot.body) = (min(bot.energy + energy, CAP), bot.body - energy / ENERGY_PER_BODY);
    }
    bot.body = stock(bot.body);
    bot.report(Cell::BODY, bot.body);
}
