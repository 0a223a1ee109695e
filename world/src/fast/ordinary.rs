//! A bot is *ordinary* if it has no slime, poison, affliction, virus, sperm or tie, its eyes have the standard shape, it
//! shows nothing in `.out1` to `.out10`, and its DNA cannot change any of that. Simple bots are so for most of their lives.
//!
//! The rules that tend those things would change nothing in such a bot. So they are skipped, and a quarter of the cache lines
//! that the actions need stay where they are. Whatever can give a bot one of those things must clear
//! [`is_ordinary`](super::sight::SenseState::is_ordinary), and the actions pass sets it again when it holds. A debug build checks
//! that in every cycle.

use darwinjit_compiler::{Cell, CellSet};
use darwinjit_runtime::Genome;

use super::bot::Bot;
use crate::cells::{Cells, joined, set_of};
use crate::rules::senses::description::OUTS;
use crate::rules::senses::sight::SHAPES;
use crate::rules::ties::sharing;
use crate::scenario::Switches;
use crate::state::{Afflictions, Shot, ShotKind, Substances};

/// These cells are 0 in an ordinary bot.
const BLANK: [Cell; 44] = joined(&[
    &[Cell::MKSLIME, Cell::MKPOISON, Cell::SLIME, Cell::POISON],
    &[Cell::MKVIRUS, Cell::VSHOOT, Cell::DELGENE, Cell::VTIMER],
    &[Cell::NUMTIES, Cell::MULTI],
    &sharing::CELLS,
    &SHAPES.cells,
    &[Cell::FOCUSEYE],
    &OUTS.cells,
]);

/// These already show what the skipped rules would write.
const SHOWN: [Cell; 4] = [Cell::PARALYZED, Cell::POISONED, Cell::DNALEN, Cell::GENES];

/// Whether a bot with this genome can be ordinary.
pub(super) fn allows(genome: &Genome) -> bool {
    const FIXED: CellSet = set_of(&joined::<_, { BLANK.len() + SHOWN.len() }>(&[&BLANK, &SHOWN]));
    genome.effects().is_some_and(|effects| !effects.writes().intersects(&FIXED))
}

/// Whether a bot is ordinary now.
#[inline(always)]
pub(super) fn holds(bot: &Bot) -> bool {
    bot.may_be_ordinary && !has_defences(&bot.substances) && bot.ties.ends.is_empty() && holds_otherwise(bot)
}

#[inline(never)]
fn holds_otherwise(bot: &Bot) -> bool {
    let (Afflictions { paralysis, poisoning }, genotype) = (&bot.afflictions, &bot.genotype);
    !(paralysis.on | poisoning.on | bot.ties.multibot | bot.identity.has(Switches::MULTIBOT_ONLY))
        && bot.virus.timer == 0
        && bot.fertility.countdown < 0
        && bot.memory.are_zero(&BLANK)
        && bot.memory.get_all(&SHOWN) == [paralysis.shown, poisoning.shown, genotype.length, genotype.genes]
}

/// Even −0 counts, since wearing off would turn it into 0.
#[inline(always)]
fn has_defences(substances: &Substances) -> bool {
    substances.slime.to_bits() | substances.poison.to_bits() != 0
}

/// Whether an ordinary bot still is one after this shot has hit it.
#[inline(always)]
pub(super) fn survives(shot: &Shot, substances: &Substances) -> bool {
    matches!(shot.kind, ShotKind::TakeEnergy | ShotKind::TakeBody | ShotKind::Energy)
        & !has_defences(substances)
}
