//! Asking for a child, the tests of an attempt, sperm, the conception and the birth.

pub(crate) mod attempt;
pub(crate) mod birth;
pub(crate) mod conception;
mod crossover;

use darwinjit_compiler::Cell;

pub(crate) use self::crossover::genetic_distance;
use crate::cells::Cells;
use crate::rules::Cycle;
use crate::rules::random::Purpose;
use crate::scenario::Switches;
use crate::state::{Fertility, Genotype, Identity, Sperm};

/// The cycles for which sperm keeps.
const SPERM_LIFE: i8 = 10;
/// Sperm at this genetic distance or more is refused, and the bot then ignores all sperm for so many cycles.
const TOO_DISTANT: f64 = 0.6;
const SHUNNING: u64 = 8;

/// A bot's wish for a child in this cycle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    /// The child's share of its parent's goods, from 0 to 99.
    percent: u8,
    sexual: bool,
}

impl Request {
    fn share(self) -> f64 {
        f64::from(self.percent) / 100.0
    }
}

/// Lets stored sperm age. Returns whether the bot is still fertile.
#[inline(always)]
pub(crate) fn age_sperm(fertility: &mut Fertility, cells: &mut impl Cells) -> bool {
    if fertility.countdown >= 0 {
        fertility.countdown -= 1;
        cells.set(Cell::FERTILIZED, fertility.countdown.max(0).into());
        if fertility.countdown < 0 {
            fertility.sperm = None;
        }
    }
    fertility.countdown >= 0
}

/// Reads `.sexrepro`, `.repro` and `.mrepro`. They keep their values until a child is born.
#[inline(always)]
pub(crate) fn ask(bot: Identity, is_fertile: bool, cells: &impl Cells, cycle: &Cycle) -> Option<Request> {
    let sexual = is_fertile && cells.get(Cell::SEXREPRO) > 0;
    let value = match (cells.get(Cell::REPRO), cells.get(Cell::MREPRO)) {
        _ if sexual => cells.get(Cell::SEXREPRO),
        (plain @ 1.., 1..) if cycle.chance.once(bot.id, Purpose::RequestCoin) < 0.5 => plain,
        (1.., mutating @ 1..) => mutating,
        (plain, mutating) => plain.max(mutating),
    };
    (value > 0 && !bot.has(Switches::STERILE)).then_some(Request { percent: (value % 100) as u8, sexual })
}

/// A bot is hit by sperm.
pub(crate) fn fertilise(fertility: &mut Fertility, sperm: &Sperm, cells: &mut impl Cells, cycle: &Cycle) {
    if cycle.number > fertility.shuns_until {
        (fertility.sperm, fertility.countdown) = (Some(sperm.clone()), SPERM_LIFE);
        cells.set(Cell::FERTILIZED, SPERM_LIFE.into());
    }
}

/// The last test of an attempt, once the birthplace has been found free.
pub(crate) fn mate_is_too_distant(request: Request, genotype: &Genotype, fertility: &Fertility) -> bool {
    let is_too_distant = |sperm: &Sperm| genetic_distance(&genotype.genome, &sperm.genome) >= TOO_DISTANT;
    request.sexual && fertility.sperm.as_ref().is_some_and(is_too_distant)
}

/// The fertility of a bot whose [mate is too distant](mate_is_too_distant).
pub(crate) fn shunning(cycle: &Cycle) -> Fertility {
    Fertility { sperm: None, countdown: -1, shuns_until: cycle.number + SHUNNING }
}
