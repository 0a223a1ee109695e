//! What living costs, the limits of what a bot holds, and shock.

use darwinjit_compiler::Cell;

use super::ENERGY_PER_BODY;
use crate::cells::Cells;
use crate::math::{CAP, capped, limit, min};
use crate::rules::Cycle;
use crate::rules::spending::Expense;
use crate::scenario::settings::{AgeGrowth, Costs};
use crate::state::{Identity, Remembered, Reserves, Substances, ZoneId};

/// The share of slime and poison that is left after a cycle.
const KEPT_SHARE: f64 = 0.98;
/// Less slime or poison than this vanishes.
const LEAST_KEPT: f64 = 0.5;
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

/// The energy that a living bot pays in this cycle for its age, its body and its DNA.
#[inline(always)]
pub(crate) fn price(bot: Identity, age: u32, body: f64, dna_length: i16, zone: ZoneId, cycle: &Cycle) -> f64 {
    let (costs, tokens) = (&cycle.settings.costs, f64::from(dna_length - 1));
    let price =
        cycle.price(age_cost(age, costs) + body * costs.body_upkeep + tokens * costs.dna_upkeep, zone);
    cycle.spending.note(bot.species, Expense::Living, price)
}

/// Slime and poison wear off a little in every cycle.
#[inline(always)]
pub(crate) fn wear_off(substances: Substances, cells: &mut impl Cells) -> Substances {
    let left = |amount: f64| if amount * KEPT_SHARE < LEAST_KEPT { 0.0 } else { amount * KEPT_SHARE };
    let (slime, poison) = (left(substances.slime), left(substances.poison));
    cells.report(Cell::SLIME, slime);
    cells.report(Cell::POISON, poison);
    Substances { slime, poison, ..substances }
}

/// Brings energy, venom, poison and waste back within their limits, after shots and ties have changed them.
#[inline(always)]
pub(crate) fn hold_limits(reserves: Reserves, substances: Substances) -> (Reserves, Substances) {
    let Substances { venom, poison, waste, .. } = substances;
    (
        Reserves { energy: limit(reserves.energy, CAP), ..reserves },
        Substances { venom: capped(venom), poison: capped(poison), waste: capped(waste), ..substances },
    )
}

/// An animal that has lost over half of a large store of energy in one cycle turns the rest into body, and so dies.
#[inline(always)]
pub(crate) fn shock(bot: Identity, reserves: Reserves, remembered: Remembered) -> Reserves {
    let Reserves { energy, body, .. } = reserves;
    if (energy < remembered.energy / 2.0) & (SHOCK_FLOOR < energy) & !bot.is_plant() {
        std::hint::cold_path();
        return Reserves { energy: 0.0, body: min(body + energy / ENERGY_PER_BODY, CAP), ..reserves };
    }
    reserves
}

#[cfg(test)]
mod tests {
    use darwinjit_runtime::Memory;

    use super::*;

    #[test]
    fn a_trace_of_slime_vanishes_and_the_rest_loses_two_percent() {
        let (before, mut memory) =
            (Substances { slime: 0.51, poison: 100.0, ..Default::default() }, Memory::default());
        assert_eq!(wear_off(before, &mut memory), Substances { poison: 98.0, ..Default::default() });
        assert_eq!(memory.get(Cell::POISON), 98);
    }
}
