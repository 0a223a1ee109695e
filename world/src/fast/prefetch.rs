//! Prefetches the cache lines of the bots that a pass is about to reach. A large world is bound by memory, and a bot is
//! too long for the processor to see the pattern by itself.
//!
//! A set of lines is a mask with one bit for each line of a [`Bot`]. The masks are worked out from the fields and the
//! cells that they name, wherever those lie. They are only hints, so a wrong one costs time and nothing else.

use std::mem::offset_of;

use darwinjit_compiler::Cell;
use darwinjit_runtime::{Memory, prefetch};

use super::bot::Bot;
use super::parallel::{Blocks, Slot};
use crate::rules::senses::{description, sight};
use crate::rules::ties;

const LINE: usize = 64;

/// How many bots ahead of its work a pass prefetches these lines. The fewer it needs, the sooner it is done with each bot.
pub(crate) const fn distance(lines: u32) -> usize {
    2 + 32 / lines.count_ones() as usize
}

/// The lines that hold these fields of a bot.
macro_rules! fields {
    ($($($field:ident).+),*) => { 0 $(| lines(offset_of!(Bot, $($field).+), |bot| &bot.$($field).+))* };
}

/// The lines that hold the field at this offset. The function only gives the field's type.
const fn lines<T>(offset: usize, _: fn(&Bot) -> &T) -> u32 {
    (2 << ((offset + size_of::<T>() - 1) / LINE)) - (1 << (offset / LINE))
}

/// The lines that hold these cells. A cell that is not stored within the bot has none.
const fn cells(cells: &[Cell]) -> u32 {
    let (mut lines, mut index) = (0, 0);
    while index < cells.len() {
        let offset = cells[index].slot() * size_of::<i16>();
        if offset < size_of::<Memory>() {
            lines |= 1 << ((offset_of!(Bot, memory) + offset) / LINE);
        }
        index += 1;
    }
    lines
}

pub(crate) const PLACE: u32 = fields!(identity, slot, motion.position, motion.radius);
pub(crate) const MOTION: u32 = PLACE | fields!(motion.velocity, motion.origin);
pub(crate) const RESERVES: u32 = fields!(reserves, life, senses);
pub(crate) const GENOTYPE: u32 = fields!(genotype, senses_used, remembered);
pub(crate) const HEADING: u32 = fields!(heading);
pub(crate) const HISTORY: u32 = fields!(history, behaviour.recent.energy_from_light, behaviour.attacker);
pub(crate) const FORCES: u32 = fields!(forces, touched, last_look, request);
pub(crate) const ATTACKER: u32 = fields!(attacker);
pub(crate) const DEEDS: u32 = fields!(behaviour.recent.counts, behaviour.recent.energy_from_shots);
pub(crate) const SUBSTANCES: u32 = fields!(substances);
pub(crate) const AFFLICTIONS: u32 = fields!(afflictions, fertility, virus);
pub(crate) const HEREDITY: u32 = fields!(heredity, ties.organism_body, ties.multibot);
pub(crate) const INHERITANCE: u32 = fields!(inheritance);
pub(crate) const TIES: u32 = fields!(ties);
pub(crate) const PARTNERS: u32 = TIES | fields!(partners, has_obeyed);

pub(crate) const COMMANDS: u32 = cells(&[Cell::UP, Cell::SHOOT, Cell::REPRO, Cell::TIE, Cell::MEMLOC]);
pub(crate) const SELF_SENSES: u32 = cells(&[Cell::AIM, Cell::VELUP, Cell::NRG, Cell::XPOS, Cell::NUMTIES]);
pub(crate) const TOUCH: u32 = cells(&[Cell::HIT, Cell::SHFLAV, Cell::ROBAGE, Cell::SLIME, Cell::TIENUM]);
pub(crate) const EYE_SHAPES: u32 = cells(&sight::SHAPES.cells) | cells(&[Cell::OUT1]);
pub(crate) const EYES: u32 = cells(&sight::READINGS.cells);
pub(crate) const TIE_COMMANDS: u32 = cells(&[Cell::DELTIE, Cell::FIXANG, Cell::READTIE, Cell::TIELOC]);
pub(crate) const DESCRIPTION: u32 = cells(&description::CELLS);
pub(crate) const TIE_SENSES: u32 = cells(&ties::senses::CELLS.cells);

/// What only a bot that shoots needs.
pub(crate) const FIRING: u32 = DEEDS | TIES | cells(&[Cell::VLOC]);
/// What the actions need only of a bot that is not [ordinary](super::ordinary).
pub(crate) const RARE: u32 = AFFLICTIONS | TIES | EYE_SHAPES;
/// What nearly every pass needs, what the forces need, and what the actions need.
pub(crate) const CORE: u32 = MOTION | RESERVES | GENOTYPE;
pub(crate) const PHYSICAL: u32 = CORE | HEADING | FORCES | SUBSTANCES | AFFLICTIONS | COMMANDS | TOUCH;
pub(crate) const ACTING: u32 = PHYSICAL | HISTORY | HEREDITY | PARTNERS | SELF_SENSES | EYE_SHAPES;

#[inline(always)]
pub(crate) fn fetch<const LINES: u32>(bot: *const Bot) {
    macro_rules! unrolled {
        ($($line:literal)*) => {$(
            if const { LINES >> $line & 1 == 1 } {
                prefetch(bot.cast::<[u8; LINE]>().wrapping_add($line));
            }
        )*};
    }
    unrolled!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23);
}

/// The bot if the condition holds, and otherwise a stand-in whose lines are in the cache. That spares a prefetch a branch.
#[inline(always)]
pub(crate) fn only_if(condition: bool, bot: &Bot) -> *const Bot {
    static STAND_IN: [u8; size_of::<Bot>()] = [0; _];
    std::hint::select_unpredictable(condition, std::ptr::from_ref(bot), STAND_IN.as_ptr().cast())
}

/// Prefetches what a spy needs to read a cell.
#[inline(always)]
pub(crate) fn fetch_cell(bot: &Bot, cell: Cell) {
    fetch::<{ FORCES | TOUCH }>(bot);
    let slot = cell.slot() % (size_of::<Memory>() / size_of::<i16>());
    prefetch(std::ptr::from_ref(&bot.memory).cast::<i16>().wrapping_add(slot));
}

/// Prefetches for the bot that a pass in order of slots reaches a little after this one.
#[inline(always)]
pub(crate) fn fetch_after<const LINES: u32>(bot: &Bot) {
    fetch::<LINES>(std::ptr::from_ref(bot).wrapping_add(const { distance(LINES) }));
}

/// The bots of a shard that exist, with those ahead being prefetched.
#[inline(always)]
pub(crate) fn stream<const LINES: u32>(bots: &mut Blocks<Bot>) -> impl Iterator<Item = &mut Bot> {
    bots.iter_mut().inspect(|bot| fetch_after::<LINES>(bot)).filter(|bot| bot.exists)
}

/// Prefetches for the bot that stands a little after this place in a list. At place 0 it also prefetches for the bots before
/// that one. All must lie in this shard.
#[inline(always)]
pub(crate) fn fetch_listed<const LINES: u32>(slots: &[Slot], place: usize, bots: &Blocks<Bot>) {
    let ahead = const { distance(LINES) };
    if place == 0 {
        slots.iter().take(ahead).for_each(|slot| fetch::<LINES>(&bots[slot.index()]));
    }
    if let Some(later) = slots.get(place + ahead) {
        fetch::<LINES>(&bots[later.index()]);
    }
}

/// Visits the bots of a list, with those ahead being prefetched. All must lie in this shard.
#[inline(always)]
pub(crate) fn each_listed<const LINES: u32>(
    slots: &[Slot],
    bots: &mut Blocks<Bot>,
    mut visit: impl FnMut(&mut Bot),
) {
    for (place, slot) in slots.iter().enumerate() {
        fetch_listed::<LINES>(slots, place, bots);
        visit(&mut bots[slot.index()]);
    }
}
