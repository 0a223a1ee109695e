//! A multibot evens its goods out with a partner.

use darwinjit_compiler::Cell;

use super::TiedBot;
use crate::cells::Cells;
use crate::math::{CAP, limit, min, within};
use crate::rules::Cycle;
use crate::rules::body::size;
use crate::rules::reproduction::genetic_distance;
use crate::scenario::Switches;
use crate::state::Reserves;

pub(crate) const CELLS: [Cell; 5] =
    [Cell::SHARENRG, Cell::SHAREWASTE, Cell::SHARESHELL, Cell::SHARESLIME, Cell::SHARECHLR];

/// Bots at a greater genetic distance than this share no chloroplasts.
const KINSHIP: f64 = 0.25;
/// After such a refusal, a bot does not try again for so many lit cycles.
const RETRY_DELAY: u8 = 8;

pub(super) fn is_ordered(cells: &impl Cells) -> bool {
    cells.get_all(&CELLS).iter().any(|&percent| percent > 0)
}

/// Each sharing cell holds the percentage of both bots' total that this bot wants to have.
pub(super) fn share<C: Cells>(bot: &mut TiedBot<C>, partner: &mut TiedBot<C>, cycle: &Cycle) {
    let [energy, waste, shell, slime, chloroplasts] = bot.cells.get_all(&CELLS);
    if energy > 0 && bot.reserves.energy >= 0.0 && partner.reserves.energy >= 0.0 {
        let (own, other) = share_energy(*bot.reserves, partner.reserves.energy, (energy - 1) % 100 + 1);
        bot.note_gain(own - bot.reserves.energy, partner.identity, cycle);
        partner.note_gain(other - partner.reserves.energy, bot.identity, cycle);
        (bot.reserves.energy, partner.reserves.energy) = (own, other);
    }
    let (own, other) = (&mut *bot.substances, &mut *partner.substances);
    if waste > 0 {
        (own.waste, other.waste) = split(own.waste + other.waste, waste);
    }
    if shell > 0 {
        (own.shell, other.shell) = split(own.shell + other.shell, shell);
        bot.cells.report(Cell::SHELL, own.shell);
        partner.cells.report(Cell::SHELL, other.shell);
    }
    if slime > 0 {
        (own.slime, other.slime) = split(own.slime + other.slime, slime);
    }
    if chloroplasts > 0 && !bot.identity.has(Switches::NO_CHLOROPLASTS) && bot.life.chloroplast_delay == 0 {
        if genetic_distance(&bot.genotype.genome, &partner.genotype.genome) > KINSHIP {
            bot.life.chloroplast_delay = RETRY_DELAY;
            return;
        }
        (bot.reserves.chloroplasts, partner.reserves.chloroplasts) =
            split(bot.reserves.chloroplasts + partner.reserves.chloroplasts, chloroplasts);
        bot.motion.radius = size::radius_of(*bot.reserves, &cycle.settings.physics);
        partner.motion.radius = size::radius_of(*partner.reserves, &cycle.settings.physics);
    }
}

/// The bot's part of a total, and the partner's. What does not fit into one goes to the other.
fn split(total: f64, percent: i16) -> (f64, f64) {
    let wanted = total * f64::from(percent.min(99)) / 100.0;
    let other = min(total - min(wanted, CAP), CAP);
    (min(total - other, CAP), other)
}

/// The bot's energy and the partner's. No more flows than the bot has body, and the bot pays a hundredth of that.
fn share_energy(Reserves { energy, body, .. }: Reserves, other: f64, percent: i16) -> (f64, f64) {
    let wanted = limit((energy + other) * f64::from(percent) / 100.0 - energy, body.abs());
    let gain = within(within(wanted, -energy, CAP - energy), other - CAP, other);
    (energy + (gain - gain.abs() / 100.0), other - gain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_does_not_fit_goes_to_the_other() {
        let parts = [25, 50, 200].map(|percent| split(44500.0, percent));
        assert_eq!(parts, [(12500.0, 32000.0), (22250.0, 22250.0), (32000.0, 12500.0)]);
    }

    #[test]
    fn a_small_body_limits_the_energy_that_flows() {
        let bot = Reserves { energy: 1000.0, body: 200.0, chloroplasts: 0.0 };
        assert_eq!(share_energy(bot, 9000.0, 50), (1198.0, 8800.0));
    }
}
