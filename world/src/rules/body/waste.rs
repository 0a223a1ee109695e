//! Waste: its digestion, the harm that it does, and its overflow.

use darwinjit_compiler::Cell;

use crate::cells::Cells;
use crate::math::{CAP, max, min, whole};
use crate::rules::Cycle;
use crate::rules::plants::chloroplasts;
use crate::rules::random::Purpose;
use crate::rules::shots::firing::{self, Shooter};
use crate::state::{BotId, Reserves, Shot, Substances};

/// So much waste above the threshold scrambles one cell in each cycle.
const WASTE_PER_WRITE: f64 = 4.0;
/// After this many writes every cell has been hit, but for a chance of 10⁻²⁵, so more would change nothing.
const MOST_WRITES: f64 = 65536.0;
/// Waste beyond the cap falls back to the first amount, and the bot fires a shot of the second.
const AFTER_OVERFLOW: f64 = 31000.0;
const OVERFLOW_SHOT: f64 = 500.0;

/// All that waste does in one cycle. Returns the shot of a bot whose waste overflows.
#[inline(always)]
pub(crate) fn handle_waste(
    bot: Shooter,
    reserves: &mut Reserves,
    substances: &mut Substances,
    cells: &mut impl Cells,
    cycle: &Cycle,
) -> Option<Shot> {
    let Substances { waste, permanent_waste, .. } = substances;
    if *waste > 0.0 && reserves.chloroplasts > 0.0 {
        (*reserves, *waste) = chloroplasts::digest(bot.identity.id, *reserves, *waste, cycle);
    }
    let threshold = cycle.settings.waste.threshold.get();
    let excess = *waste + *permanent_waste - f64::from(threshold);
    if excess > 0.0 && threshold != -1 {
        std::hint::cold_path();
        scramble(bot.identity.id, whole(min(excess / WASTE_PER_WRITE, MOST_WRITES)), cells, cycle);
    }
    let overflows = *waste > CAP;
    if overflows {
        std::hint::cold_path();
        (*waste, *permanent_waste) = (AFTER_OVERFLOW, *permanent_waste + 0.5);
        reserves.energy -= cycle.price(cycle.settings.costs.shot, bot.motion.zone) / bot.ties.sharers();
    }
    (*waste, *permanent_waste) = (max(*waste, 0.0), min(*permanent_waste, CAP));
    cells.report(Cell::WASTE, *waste);
    cells.report(Cell::PWASTE, *permanent_waste);
    if overflows { Some(firing::overflow(bot, *reserves, OVERFLOW_SHOT, cells, cycle)) } else { None }
}

/// Writes random values into random cells. It spares `.mkchlr` and `.rmchlr`, whose addresses follow each other.
#[inline(always)]
fn scramble(bot: BotId, writes: i64, cells: &mut impl Cells, cycle: &Cycle) {
    let mut dice = cycle.chance.dice(bot, Purpose::WasteHarm);
    for _ in 0..writes {
        let drawn = dice.between(1, 998);
        let address = drawn + if drawn >= Cell::MKCHLR.address().into() { 2 } else { 0 };
        let (cell, value) = (Cell::wrapping(address), dice.between(-32000, 32000) as i16);
        cells.poke(cell, value);
        cycle.fouls.note_planted(bot, cell, value);
    }
}
