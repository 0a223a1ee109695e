//! Buying and losing chloroplasts, and the waste that they digest.

use darwinjit_compiler::Cell;

use super::STANDARD;
use crate::cells::Cells;
use crate::math::{CAP, capped, max};
use crate::rules::Cycle;
use crate::rules::random::Purpose;
use crate::scenario::Switches;
use crate::state::{BotId, Climate, Identity, Reserves, ZoneId};

/// A purchase must leave this much energy.
const LEAST_LEFT: f64 = 100.0;
const LN_100: f64 = 2.0 * std::f64::consts::LN_10;

/// Obeys `.mkchlr` and `.rmchlr`, and lets a few chloroplasts wither.
#[inline(always)]
pub(crate) fn tend(
    (bot, zone): (Identity, ZoneId),
    reserves: Reserves,
    cells: &mut impl Cells,
    climate: &Climate,
    cycle: &Cycle,
) -> Reserves {
    if bot.has(Switches::NO_CHLOROPLASTS) {
        return reserves;
    }
    let Reserves { mut energy, mut chloroplasts, .. } = reserves;
    if cells.get(Cell::MKCHLR) > 0 || cells.get(Cell::RMCHLR) > 0 {
        let change = f64::from(cells.take(Cell::MKCHLR).max(0) - cells.take(Cell::RMCHLR).max(0));
        let price = change * cycle.price(cycle.settings.costs.chloroplast, zone);
        if change <= 0.0 {
            chloroplasts = max(chloroplasts + change, 0.0);
        } else if energy - price >= LEAST_LEFT && !(bot.is_plant() && climate.is_overgrown(cycle.settings)) {
            (chloroplasts, energy) = (chloroplasts + change, energy - price);
        }
    }
    if chloroplasts > 0.0 {
        chloroplasts = capped(chloroplasts - 0.5 * libm::exp(chloroplasts * (-LN_100 / STANDARD)));
    }
    cells.report(Cell::CHLR, chloroplasts);
    cells.report(Cell::LIGHT, CAP * (1.0 - climate.shade));
    Reserves { energy, chloroplasts, ..reserves }
}

/// Turns a little waste into energy and body. Returns the new reserves and the waste that is left.
pub(crate) fn digest(bot: BotId, mut reserves: Reserves, mut waste: f64, cycle: &Cycle) -> (Reserves, f64) {
    let (share, appetite) = (cycle.settings.plants.body_share, reserves.chloroplasts / CAP);
    let energy_first = cycle.chance.once(bot, Purpose::Digestion) < 0.5;
    for into_energy in [energy_first, !energy_first] {
        let (used, gain_per_unit, store) = if into_energy {
            (appetite * (1.0 - share), 0.5, &mut reserves.energy)
        } else {
            (appetite * share, 0.05, &mut reserves.body)
        };
        if waste > 0.0 && *store + used * gain_per_unit < CAP {
            *store += used * gain_per_unit;
            waste = max(waste - used, 0.0);
        }
    }
    (reserves, waste)
}
