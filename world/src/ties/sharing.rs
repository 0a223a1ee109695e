//! A multibot evens its goods out with a partner.

use darwinjit_compiler::Cell;

use crate::bot::{Bot, Switches};
use crate::cells::Cells;
use crate::cycle::Cycle;
use crate::math::{CAP, limit, min, within};
use crate::reproduction::genetic_distance;

pub(super) const CELLS: [Cell; 5] =
    [Cell::SHARENRG, Cell::SHAREWASTE, Cell::SHARESHELL, Cell::SHARESLIME, Cell::SHARECHLR];

/// Bots further apart than this share no chloroplasts, and do not try again for so many lit cycles.
const KINSHIP: f64 = 0.25;
const REBUFF: u8 = 8;

pub(super) fn is_ordered(bot: &Bot) -> bool {
    bot.memory.get_all(&CELLS).iter().any(|&percent| percent > 0)
}

pub(super) fn share(bot: &mut Bot, partner: &mut Bot, cycle: &Cycle) {
    let [energy, waste, shell, slime, chloroplasts] = bot.memory.get_all(&CELLS);
    if energy > 0 && bot.energy >= 0.0 && partner.energy >= 0.0 {
        share_energy(bot, partner, (energy - 1) % 100 + 1);
    }
    if waste > 0 {
        split(&mut bot.waste, &mut partner.waste, waste);
    }
    if shell > 0 {
        split(&mut bot.shell, &mut partner.shell, shell);
        bot.report(Cell::SHELL, bot.shell);
        partner.report(Cell::SHELL, partner.shell);
    }
    if slime > 0 {
        split(&mut bot.slime, &mut partner.slime, slime);
    }
    if chloroplasts > 0 && !bot.switches.has(Switches::NO_CHLOROPLASTS) && bot.chloroplast_delay == 0 {
        if genetic_distance(&bot.genome, &partner.genome) > KINSHIP {
            bot.chloroplast_delay = REBUFF;
        } else {
            split(&mut bot.chloroplasts, &mut partner.chloroplasts, chloroplasts);
            bot.resize(&cycle.settings.physics);
            partner.resize(&cycle.settings.physics);
        }
    }
}

fn split(own: &mut f64, other: &mut f64, percent: i16) {
    let total = *own + *other;
    let wanted = total * f64::from(percent.min(99)) / 100.0;
    *other = min(total - min(wanted, CAP), CAP);
    *own = min(total - *other, CAP);
}

fn share_energy(bot: &mut Bot, partner: &mut Bot, percent: i16) {
    let wanted =
        limit((bot.energy + partner.energy) * f64::from(percent) / 100.0 - bot.energy, bot.body.abs());
    let gain = within(within(wanted, -bot.energy, CAP - bot.energy), partner.energy - CAP, partner.energy);
    partner.energy -= gain;
    bot.energy += gain - gain.abs() / 100.0;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_fit_goes_to_the_other() {
        for (percent, expected) in
            [(25, (12500.0, 32000.0)), (50, (22250.0, 22250.0)), (200, (32000.0, 12500.0))]
        {
            let (mut own, mut other) = (20000.0, 24500.0);
            split(&mut own, &mut other, percent);
            assert_eq!((own, other), expected);
        }
    }
}
