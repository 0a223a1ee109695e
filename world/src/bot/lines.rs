//! Fetches the cache lines of the bots that a pass is about to reach. A large world is bound by memory, and a
//! bot is too long for the processor to see the pattern by itself.

use std::mem::offset_of;

use darwinjit_compiler::Cell;
use darwinjit_runtime::prefetch;

use super::Bot;
use crate::parallel::Slot;

/// How many bots ahead of its work a pass fetches.
const AHEAD: usize = 3;

const fn line(offset: usize) -> u32 {
    1 << (offset / 64)
}

/// Sets of a bot's cache lines. They are hints: a wrong one costs time only.
pub(crate) const PLACE: u32 = line(offset_of!(Bot, position));
pub(crate) const FOOD: u32 = line(offset_of!(Bot, energy));
pub(crate) const MIND: u32 = line(offset_of!(Bot, genome));
pub(crate) const FORCES: u32 = line(offset_of!(Bot, impulse));
pub(crate) const SUBSTANCES: u32 = line(offset_of!(Bot, shell));
pub(crate) const TRAITS: u32 = line(offset_of!(Bot, signature));
pub(crate) const HEREDITY: u32 = line(offset_of!(Bot, heredity));
pub(crate) const TIES: u32 = line(offset_of!(Bot, ties));
/// The lines of memory, as the compiler's layout fills them.
pub(crate) const COMMANDS: u32 = line(offset_of!(Bot, memory));
pub(crate) const STATUS: u32 = COMMANDS << 1;
pub(crate) const TOUCH: u32 = COMMANDS << 2;
pub(crate) const GAZE: u32 = COMMANDS << 3;
pub(crate) const EYES: u32 = COMMANDS << 4;
pub(crate) const DESCRIPTION: u32 = COMMANDS << 5;
pub(crate) const TIE_SENSES: u32 = COMMANDS << 6 | COMMANDS << 7;

pub(crate) const CORE: u32 = PLACE | FOOD | MIND;
/// What the forces need, and what the actions need.
pub(crate) const PHYSICAL: u32 = CORE | FORCES | SUBSTANCES | TRAITS | HEREDITY | COMMANDS | TOUCH;
pub(crate) const ACTING: u32 = PHYSICAL | TIES | STATUS | GAZE;

#[inline(always)]
pub(crate) fn fetch<const LINES: u32>(bot: *const Bot) {
    macro_rules! unrolled {
        ($($line:literal)*) => {$(
            if const { LINES >> $line & 1 == 1 } {
                prefetch(bot.cast::<[u8; 64]>().wrapping_add($line));
            }
        )*};
    }
    unrolled!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
}

/// Fetches what a spy needs to read a cell. For a free one, that gets it as far as the pointer to their bank.
#[inline(always)]
pub(crate) fn fetch_cell(bot: &Bot, cell: Cell) {
    fetch::<{ HEREDITY | TOUCH }>(bot);
    prefetch(
        std::ptr::from_ref(&bot.memory)
            .cast::<i16>()
            .wrapping_add(cell.slot() % (size_of_val(&bot.memory) / 2)),
    );
}

/// Fetches for the bot that a pass in order of slots reaches a little after this one.
#[inline(always)]
pub(crate) fn fetch_after<const LINES: u32>(bot: &Bot) {
    fetch::<LINES>(std::ptr::from_ref(bot).wrapping_add(AHEAD * (1 + 8 / LINES.count_ones() as usize)));
}

/// The bots of a shard that exist.
#[inline(always)]
pub(crate) fn stream<const LINES: u32>(bots: &mut [Bot]) -> impl Iterator<Item = &mut Bot> {
    bots.iter_mut().inspect(|bot| fetch_after::<LINES>(bot)).filter(|bot| bot.exists())
}

/// The slots of a list, all of which lie in the shard that starts at `bots`.
#[inline(always)]
pub(crate) fn listed<const LINES: u32>(slots: &[Slot], bots: *const Bot) -> impl Iterator<Item = Slot> {
    slots.iter().enumerate().map(move |(place, &slot)| {
        slots.get(place + AHEAD).inspect(|later| fetch::<LINES>(bots.wrapping_add(later.index())));
        slot
    })
}
