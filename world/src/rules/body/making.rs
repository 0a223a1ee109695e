//! Making venom, poison, shell and slime, and turning energy into body and back.

use darwinjit_compiler::Cell;

use super::ENERGY_PER_BODY;
use crate::cells::Cells;
use crate::math::{CAP, capped, limit, min, within};
use crate::rules::Cycle;
use crate::rules::fouls::Act;
use crate::rules::spending::Expense;
use crate::state::{Identity, Reserves, Substances, Ties, ZoneId};

/// The most energy that `.strbody` or `.fdbody` moves in a cycle.
const MOST_CONVERTED: i16 = 100;

struct Recipe {
    command: Cell,
    act: Act,
    energy_per_unit: f64,
    /// The most that can be made, or unmade, in one cycle.
    most: f64,
    /// Whether a multibot pays only a share of the fee.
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

/// Obeys `.mkvenom`, `.mkpoison`, `.mkshell` and `.mkslime`, in this order. A bot without energy leaves them waiting.
#[inline(always)]
pub(crate) fn make_substances(
    (bot, zone): (&Identity, ZoneId),
    ties: &Ties,
    reserves: &mut Reserves,
    substances: &mut Substances,
    cells: &mut impl Cells,
    cycle: &Cycle,
) {
    if !cells.are_zero(&[SLIME.command, SHELL.command, VENOM.command, POISON.command]) {
        make_each((*bot, zone), ties, &mut reserves.energy, substances, cells, cycle);
    }
}

fn make_each<C: Cells>(
    (bot, zone): (Identity, ZoneId),
    ties: &Ties,
    energy: &mut f64,
    Substances { venom, poison, shell, slime, waste, .. }: &mut Substances,
    cells: &mut C,
    cycle: &Cycle,
) {
    let mut make = |recipe: &Recipe, held: &mut f64, cost: f64, cells: &mut C| {
        if cells.get(recipe.command) == 0 || *energy <= 0.0 {
            return false;
        }
        let wanted =
            limit(cells.take(recipe.command).into(), min(*energy / recipe.energy_per_unit, recipe.most));
        let change = within(wanted, -*held, CAP - *held);
        if change > 0.0 {
            cycle.fouls.note(bot, recipe.act);
        }
        let fee = change.abs() * cycle.price(cost, zone);
        let paid = if recipe.shared && ties.multibot { fee / ties.sharers() } else { fee };
        *energy -= cycle.spending.note(
            bot.species,
            Expense::Substances,
            change.abs() * recipe.energy_per_unit + paid,
        );
        *waste += fee;
        *held += change;
        true
    };
    let costs = &cycle.settings.costs;
    if make(&VENOM, venom, costs.venom, cells) {
        // Unlike the others, DarwinBots rounds this one down.
        cells.set(Cell::VENOM, *venom as i16);
    }
    if make(&POISON, poison, costs.poison, cells) {
        cells.report(Cell::POISON, *poison);
    }
    if make(&SHELL, shell, costs.shell, cells) {
        cells.report(Cell::SHELL, *shell);
    }
    if make(&SLIME, slime, costs.slime, cells) {
        cells.report(Cell::SLIME, *slime);
    }
}

/// Obeys `.strbody` and then `.fdbody`.
#[inline(always)]
pub(crate) fn convert_body(reserves: Reserves, cells: &mut impl Cells) -> Reserves {
    let Reserves { mut energy, mut body, .. } = reserves;
    let (stored, fed) = (cells.take(Cell::STRBODY), cells.take(Cell::FDBODY));
    if stored > 0 {
        let moved = f64::from(stored.min(MOST_CONVERTED));
        (energy, body) = (energy - moved, min(body + moved / ENERGY_PER_BODY, CAP));
    }
    if fed > 0 {
        let moved = f64::from(fed.min(MOST_CONVERTED));
        (energy, body) = (min(energy + moved, CAP), body - moved / ENERGY_PER_BODY);
    }
    let body = capped(body);
    cells.report(Cell::BODY, body);
    Reserves { energy, body, ..reserves }
}

#[cfg(test)]
mod tests {
    use darwinjit_runtime::Memory;

    use super::*;

    #[test]
    fn at_most_a_hundred_energy_become_body() {
        let mut memory = Memory::from_iter([(Cell::STRBODY, 500)]);
        let after = convert_body(Reserves { energy: 1000.0, body: 50.0, chloroplasts: 0.0 }, &mut memory);
        assert_eq!((after.energy, after.body), (900.0, 60.0));
        assert_eq!(memory, Memory::from_iter([(Cell::BODY, 60)]));
    }
}
