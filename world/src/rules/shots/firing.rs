//! What `.shoot` fires, what it costs, and how the shot leaves.

use darwinjit_compiler::Cell;

use super::{MUZZLE_SPEED, Source, new_shot};
use crate::cells::Cells;
use crate::math::{CAP, TURN, Vec2, max, min, whole};
use crate::rules::Cycle;
use crate::rules::body::{affliction, size};
use crate::rules::fouls::Act;
use crate::rules::random::Purpose;
use crate::rules::spending::Expense;
use crate::state::{
    Genotype, Heading, Identity, LineageId, Motion, Reserves, Shot, ShotKind, Sperm, Substances, Ties,
};

/// The most by which a shot strays to either side, in 1256ths of a turn.
const SCATTER: i32 = 20;
/// A `.shootval` of no more than this size buys no boost.
const NO_BOOST: f64 = 4.0;

/// What firing reads of a bot and does not change.
#[derive(Clone, Copy)]
pub(crate) struct Shooter<'a> {
    pub identity: &'a Identity,
    pub motion: &'a Motion,
    heading: &'a Heading,
    pub ties: &'a Ties,
}

impl<'a> Shooter<'a> {
    #[inline(always)]
    pub fn new(identity: &'a Identity, motion: &'a Motion, heading: &'a Heading, ties: &'a Ties) -> Self {
        Self { identity, motion, heading, ties }
    }
}

/// What a shot is loaded with, before it has a place and a course.
struct Load {
    kind: ShotKind,
    value: f64,
    range_boost: f64,
    source: Source,
}

/// Obeys `.shoot` and `.shootval`. The genotype and the lineage are for a shot of sperm. `radius_of` must give what
/// [`size::radius_of`] does, since a shot starts from the rim that the bot's present body has.
#[inline(always)]
pub(crate) fn fire(
    bot: Shooter,
    (genotype, lineage): (&Genotype, LineageId),
    radius_of: impl FnOnce(Reserves) -> f64,
    reserves: &mut Reserves,
    substances: &mut Substances,
    cells: &mut impl Cells,
    cycle: &Cycle,
) -> Option<Shot> {
    let command = cells.take(Cell::SHOOT);
    if command == 0 {
        return None;
    }
    let (setting, Reserves { energy, body, .. }) = (f64::from(cells.take(Cell::SHOOTVAL)), *reserves);
    let full_price = cycle.price(cycle.settings.costs.shot, bot.motion.zone);
    let shared_price = full_price / bot.ties.sharers();
    let is_too_dear = |price: f64| cycle.settings.rules.full_price && price > energy;
    if energy <= 0.0 || is_too_dear(shared_price) {
        return None;
    }
    let portion =
        |held: f64, parts: f64| if setting == 0.0 { held / parts } else { min(setting.abs(), held) };
    let mut range_boost = 1.0;
    let (kind, value, price) = match command {
        -1 | -6 => {
            // A positive `.shootval` boosts the power, and a negative one the range.
            let (boost, price) = boost(setting.abs(), energy, full_price, shared_price);
            let body = if bot.ties.multibot { bot.ties.sharers() * body } else { body };
            let (kind, value) = match command {
                -1 => (ShotKind::TakeEnergy, 20.0 + body / 5.0),
                _ => (ShotKind::TakeBody, 10.0 + body / 2.0),
            };
            range_boost = if setting > 0.0 { 1.0 } else { boost };
            (kind, if setting > 0.0 { value * boost } else { value }, price)
        }
        -2 => {
            let value = portion(energy, 100.0);
            (ShotKind::Energy, value, value + shared_price)
        }
        -3 => {
            let value = portion(substances.venom, 20.0);
            substances.venom -= value;
            cells.report(Cell::VENOM, substances.venom);
            (ShotKind::Venom(affliction::venom_of(cells)), value, shared_price)
        }
        -4 => {
            let value = portion(substances.waste, 20.0);
            substances.waste -= 0.99 * value;
            substances.permanent_waste += 0.01 * value;
            (ShotKind::Waste, value, shared_price)
        }
        -8 => (
            ShotKind::Sperm(Some(Box::new(Sperm { genome: genotype.genome.clone(), donor: lineage }))),
            0.0,
            full_price,
        ),
        1.. if command % 1000 == 0 => (ShotKind::Sperm(None), 0.0, full_price),
        1.. => {
            cycle.fouls.note(*bot.identity, Act::MemoryShot);
            (ShotKind::Memory(command % 1000), setting, full_price)
        }
        _ => return None,
    };
    if is_too_dear(price) {
        return None;
    }
    reserves.energy = max(energy - price, 0.0);
    cycle.spending.note(bot.identity.species, Expense::Shooting, energy - reserves.energy);
    Some(launch(
        bot,
        radius_of(*reserves),
        Load { kind, value, range_boost, source: Source::Fired },
        cells,
        cycle,
    ))
}

/// The boost that a `.shootval` of this size buys, and the price of the shot.
#[inline]
fn boost(size: f64, energy: f64, full_price: f64, shared_price: f64) -> (f64, f64) {
    let price = if size <= NO_BOOST { shared_price } else { size * full_price };
    if price > energy && energy > 2.0 {
        (max(libm::log2(energy / full_price), 0.0), energy)
    } else {
        (if size <= NO_BOOST { 1.0 } else { libm::log2(size / 2.0) }, price)
    }
}

/// The cycles that a shot flies for, by the body behind it.
#[inline]
fn range(body: f64, boost: f64) -> f64 {
    if body > 10.0 { (whole(60.0 * boost * libm::log(body) + 41.0) / 40) as f64 } else { boost }
}

/// Sends a shot off from the bot's rim, in the direction that `.aimshoot` or `.backshot` chooses.
#[inline(always)]
fn launch(bot: Shooter, radius: f64, load: Load, cells: &mut impl Cells, cycle: &Cycle) -> Shot {
    let (Shooter { identity, motion, heading, ties }, Load { kind, value, range_boost, source }) =
        (bot, load);
    let aimed = match (cells.take(Cell::AIMSHOOT), cells.take(Cell::BACKSHOT)) {
        (0, 0) => heading.forward,
        (0, _) => -heading.forward,
        (aside, _) => heading.forward.turned(Vec2::direction_in_units(-i32::from(aside) % TURN)),
    };
    let purpose = if matches!(source, Source::Overflow) { Purpose::Overflow } else { Purpose::Scatter };
    let scatter = cycle.chance.once_between(identity.id, purpose, -SCATTER, SCATTER);
    let direction = aimed.turned(Vec2::direction_in_units(scatter));
    let lag = if identity.is_corpse() { Vec2::ZERO } else { motion.displacement - motion.velocity };
    let course = [motion.position + direction * radius + lag, motion.displacement + direction * MUZZLE_SPEED];
    let value =
        if matches!(kind, ShotKind::Energy) { min(value, CAP) } else { f64::from(min(value, CAP) as i32) };
    Shot {
        value,
        range: range(ties.organism_body, range_boost),
        ..new_shot(*identity, kind, course, source, cycle)
    }
}

/// The shot of a bot whose waste overflows.
#[inline(always)]
pub(crate) fn overflow(
    bot: Shooter,
    reserves: Reserves,
    value: f64,
    cells: &mut impl Cells,
    cycle: &Cycle,
) -> Shot {
    let load = Load { kind: ShotKind::Waste, value, range_boost: 1.0, source: Source::Overflow };
    launch(bot, size::radius_of(reserves, &cycle.settings.physics), load, cells, cycle)
}

/// The shot that a decaying corpse gives off.
pub(crate) fn from_corpse(
    corpse: Shooter,
    reserves: Reserves,
    kind: ShotKind,
    value: f64,
    cells: &mut impl Cells,
    cycle: &Cycle,
) -> Shot {
    let radius = size::radius_of(reserves, &cycle.settings.physics);
    launch(corpse, radius, Load { kind, value, range_boost: 1.0, source: Source::Decay }, cells, cycle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_match_the_manual() {
        assert_eq!(
            [5.0, 100.0, 1000.0, 5000.0, 32000.0].map(|body| range(body, 1.0)),
            [1.0, 7.0, 11.0, 13.0, 16.0]
        );
    }

    #[test]
    fn a_boost_beyond_its_means_takes_all_a_bot_has() {
        assert_eq!(boost(16.0, 1000.0, 2.0, 1.0), (3.0, 32.0));
        assert_eq!(boost(1000.0, 64.0, 2.0, 1.0), (5.0, 64.0));
    }
}
