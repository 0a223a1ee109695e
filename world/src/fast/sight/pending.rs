//! Keeps track of which of a bot's senses are pending, and of which its DNA can notice.

use darwinjit_compiler::{Cell, CellSet};
use darwinjit_runtime::Genome;

use crate::cells::set_of;
use crate::fast::bot::Bot;
use crate::fast::parallel::Slot;
use crate::rules::senses::sight::{ALL_EYES, READINGS};
use crate::rules::senses::{description, touch};
use crate::rules::ties;

/// A look has eleven parts, with one bit each: the nine eyes, `.eyef`, and the description.
const FOCUS_READING: u16 = 1 << 9;
pub(super) const DESCRIPTION: u16 = 1 << 10;
pub(super) const EVERYTHING: u16 = ALL_EYES | FOCUS_READING | DESCRIPTION;

const DESCRIPTION_CELLS: CellSet = set_of(&description::CELLS);
const TIE_SENSE_CELLS: CellSet = set_of(&ties::senses::CELLS.cells);

/// The part of a look that writes a cell, or 0 if none does.
#[inline]
pub(super) fn part_of(cell: Cell) -> u16 {
    match cell.address().wrapping_sub(Cell::EYE1.address()) {
        eye @ 0..=9 => 1 << eye,
        _ if DESCRIPTION_CELLS.contains(cell) => DESCRIPTION,
        _ => 0,
    }
}

/// The senses that a genome can read or overwrite.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SensesUsed {
    /// The parts of a look that must be filled in before it runs. An eye that it may write is among them, since
    /// afterwards nothing tells whether it did.
    pub(super) parts: u16,
    writes_description: bool,
    writes_tie_senses: bool,
}

impl SensesUsed {
    pub const ALL: Self = Self { parts: EVERYTHING, writes_description: true, writes_tie_senses: true };

    pub fn of(genome: &Genome) -> Self {
        let Some(effects) = genome.effects() else { return Self::ALL };
        let (reads, writes) = (effects.reads(), effects.writes());
        let eyes = READINGS.cells.into_iter().filter(|&cell| reads.contains(cell) || writes.contains(cell));
        // `.eyef` comes free with a description, and a bot that bumps into an obstacle needs it.
        let described = if reads.intersects(&DESCRIPTION_CELLS) { DESCRIPTION | FOCUS_READING } else { 0 };
        Self {
            parts: eyes.map(part_of).sum::<u16>() | described,
            writes_description: writes.intersects(&DESCRIPTION_CELLS),
            writes_tie_senses: writes.intersects(&TIE_SENSE_CELLS),
        }
    }
}

/// The parts of a bot's look that have not been filled in, and the slot that the bot has in the snapshot.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(2))]
pub(crate) struct PendingLook {
    pub(super) parts: u16,
    pub(super) slot: Slot,
}

impl PendingLook {
    pub const DONE: Self = Self { parts: 0, slot: Slot::NONE };

    pub fn whole(slot: Slot) -> Self {
        Self { parts: EVERYTHING, slot }
    }

    /// Only these of its parts.
    #[inline(always)]
    pub(super) fn only(self, parts: u16) -> Self {
        Self { parts: self.parts & parts, ..self }
    }
}

/// What the fast stepper knows of the senses in a bot's memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SenseState {
    pub look: PendingLook,
    /// Whether a cell of the description may be other than 0. If not, there is no need to clear them.
    pub has_description: bool,
    /// The same for the tie senses.
    pub has_tie_senses: bool,
    /// Whether the bot is known to be [ordinary](crate::fast::ordinary).
    pub is_ordinary: bool,
}

impl SenseState {
    /// That of a memory that may hold anything, with nothing pending.
    pub const UNKNOWN: Self =
        Self { look: PendingLook::DONE, has_description: true, has_tie_senses: true, is_ordinary: false };

    /// Notes that some rule has overwritten a cell. None does so while a description is pending.
    #[inline]
    pub fn note_write(&mut self, cell: Cell) {
        debug_assert!(self.look.parts & DESCRIPTION == 0);
        *self = Self { look: self.look.only(!part_of(cell)), ..Self::UNKNOWN };
    }
}

/// [Forgets](crate::rules::senses::forget), but clears the description only if there may be one.
#[inline(always)]
pub(crate) fn forget(Bot { senses, senses_used, memory, .. }: &mut Bot) {
    touch::clear(memory);
    senses.look.parts &= !DESCRIPTION;
    senses.has_tie_senses |= senses_used.writes_tie_senses;
    if std::mem::take(&mut senses.has_description) | senses_used.writes_description {
        description::clear(memory);
    }
}
