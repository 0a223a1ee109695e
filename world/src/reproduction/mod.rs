//! Asking for a child, the tests of an attempt, sperm, and the birth.

mod attempt;
mod birth;
mod crossover;

use darwinjit_compiler::Cell;
use darwinjit_runtime::Genome;

pub(crate) use self::attempt::{Birthplace, may_try};
pub(crate) use self::birth::{give_birth, receive_legacy};
pub(crate) use self::crossover::genetic_distance;
use crate::bot::{Bot, Switches};
use crate::cycle::Cycle;
use crate::lineage::LineageId;
use crate::random::Purpose;

/// Cycles for which sperm keeps, and for which a bot ignores sperm after too distant a mate.
const FERTILITY: i8 = 10;
const SHUNNING: u64 = 8;
const TOO_DISTANT: f64 = 0.6;

#[derive(Clone, Debug)]
pub(crate) struct Sperm {
    pub genome: Genome,
    pub donor: LineageId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    /// The child's share, from 0 to 99.
    percent: u8,
    sexual: bool,
}

impl Request {
    /// Whether the child mutates far more, which `.mrepro` decides at the birth.
    pub fn is_eager(self, parent: &Bot) -> bool {
        !self.sexual && parent.get(Cell::MREPRO) > 0
    }

    fn share(self) -> f64 {
        f64::from(self.percent) / 100.0
    }
}

#[inline(always)]
pub(crate) fn ask(bot: &mut Bot, cycle: &Cycle) {
    if bot.fertility >= 0 {
        bot.fertility -= 1;
        bot.set(Cell::FERTILIZED, bot.fertility.max(0).into());
        if bot.fertility < 0 {
            bot.sperm = None;
        }
    }
    let sexual = bot.fertility >= 0 && bot.get(Cell::SEXREPRO) > 0;
    let value = match (bot.get(Cell::REPRO), bot.get(Cell::MREPRO)) {
        _ if sexual => bot.get(Cell::SEXREPRO),
        (plain @ 1.., mutating @ 1..) => {
            if cycle.chance.once(bot.id, Purpose::RequestCoin) < 0.5 {
                plain
            } else {
                mutating
            }
        }
        (plain, mutating) => plain.max(mutating),
    };
    bot.request = (value > 0 && !bot.switches.has(Switches::STERILE))
        .then_some(Request { percent: (value % 100) as u8, sexual });
}

pub(crate) fn fertilise(bot: &mut Bot, sperm: &Sperm, cycle: &Cycle) {
    if cycle.number > bot.shuns_until {
        (bot.sperm, bot.fertility) = (Some(sperm.clone()), FERTILITY);
        bot.set(Cell::FERTILIZED, FERTILITY.into());
    }
}

/// The last test of an attempt.
pub(crate) fn mate_is_too_distant(bot: &Bot, request: Request) -> bool {
    request.sexual
        && bot.sperm.as_ref().is_some_and(|sperm| genetic_distance(&bot.genome, &sperm.genome) >= TOO_DISTANT)
}

pub(crate) fn shun_sperm(bot: &mut Bot, cycle: &Cycle) {
    (bot.sperm, bot.fertility, bot.shuns_until) = (None, -1, cycle.number + SHUNNING);
}
