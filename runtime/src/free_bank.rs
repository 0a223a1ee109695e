//! The bank of a bot's free cells. It is only as long as the bot has needed so far, and cells beyond its end are 0.
//!
//! The whole bank is three times the size of the named one, and most bots use a few cells near its start, or none.

use std::ptr::NonNull;

use darwinjit_compiler::unstable::layout::{FREE_CELLS, FREE_SLOTS, NAMED_SLOTS};
use darwinjit_compiler::{Cell, CellSet, Effects};

use crate::prefetch::{LINE_BYTES, prefetch};

/// The cells that share a cache line.
const LINE_SLOTS: usize = LINE_BYTES / size_of::<i16>();
const LINES: usize = FREE_SLOTS / LINE_SLOTS;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([i16; LINE_SLOTS]);

const ZEROS: Line = Line([0; _]);
/// Stands for every bank that has no lines.
static BLANK: [Line; LINES] = [ZEROS; _];

/// A `Box<[Line]>` in eight bytes on every host: the number of lines is in the lowest bits of the pointer. A bank
/// without lines points at [`BLANK`].
#[repr(C, align(8))]
pub(crate) struct FreeBank(NonNull<Line>);

const _: () = assert!(LINES < align_of::<Line>());

// SAFETY: a bank owns its lines as a box does, and nothing writes to `BLANK`.
unsafe impl Send for FreeBank {}
// SAFETY: as above.
unsafe impl Sync for FreeBank {}

/// What a genome does with the free bank.
#[derive(Clone, Copy, Default)]
pub(crate) struct FreeUse {
    /// One bit for each line that is worth fetching ahead of a run.
    fetched: u32,
    /// The lines that a bank must have for a run, unless it has none and the run only reads.
    lines: u8,
    writes: bool,
}

impl FreeUse {
    /// Whether any line of the bank is worth fetching ahead of a run.
    #[inline]
    pub(crate) fn fetches(self) -> bool {
        self.fetched != 0
    }

    /// Code that computes addresses gets the whole bank, whatever its effects say. So even a fault in the analysis of
    /// ranges could not take it beyond the bank.
    pub(crate) fn of(effects: &Effects, computes_addresses: bool) -> FreeUse {
        /// More cells than this come of a computed address, which touches just one of them.
        const MOST_CELLS: usize = 64;
        let line = |cell: Cell| 1 << ((cell.slot() - NAMED_SLOTS) / LINE_SLOTS);
        let lines = |cells: &CellSet| {
            let mut cells = cells.intersection(&FREE_CELLS).iter();
            let lines: u32 = cells.by_ref().take(MOST_CELLS).fold(0, |lines, cell| lines | line(cell));
            (lines, cells.next().is_none())
        };
        let [(read, are_reads_few), (written, are_writes_few)] =
            [effects.reads(), effects.writes()].map(lines);
        let is_bounded = are_reads_few && are_writes_few && !computes_addresses;
        FreeUse {
            fetched: if are_reads_few { read } else { 0 } | if are_writes_few { written } else { 0 },
            lines: if is_bounded {
                (u32::BITS - (read | written).leading_zeros()) as u8
            } else {
                LINES as u8
            },
            writes: written != 0,
        }
    }
}

impl FreeBank {
    fn owning(lines: Vec<Line>) -> FreeBank {
        let count = lines.len();
        if count == 0 {
            return FreeBank::default();
        }
        FreeBank(NonNull::from(Box::leak(lines.into_boxed_slice())).cast().map_addr(|start| start | count))
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.0.addr().get() % align_of::<Line>()
    }

    #[inline(always)]
    fn start(&self) -> *mut Line {
        self.0.as_ptr().wrapping_byte_sub(self.count())
    }

    #[inline(always)]
    fn slots(&self) -> &[i16] {
        // SAFETY: the bank owns so many lines, and a line is nothing but its slots.
        unsafe { std::slice::from_raw_parts(self.start().cast(), self.count() * LINE_SLOTS) }
    }

    /// The value in a slot, counted from the start of this bank.
    #[inline]
    pub(crate) fn get(&self, slot: usize) -> i16 {
        self.slots().get(slot).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn set(&mut self, slot: usize, value: i16) {
        if slot >= self.slots().len() {
            if value == 0 {
                return;
            }
            self.grow(slot / LINE_SLOTS + 1);
        }
        // SAFETY: the bank owns the line of this slot.
        unsafe { *self.start().cast::<i16>().add(slot) = value }
    }

    /// The first slot, for a run of a genome that makes this use of the bank.
    #[inline(always)]
    pub(crate) fn open_for(&mut self, used: FreeUse) -> *mut i16 {
        if (self.count() < used.lines.into()) & (used.writes | (self.count() != 0)) {
            self.grow(used.lines.into());
        }
        self.start().cast()
    }

    /// Starts to fetch the lines that such a run touches.
    #[inline]
    pub(crate) fn prefetch_for(&self, used: FreeUse) {
        // Most genomes use no free cell, and then the pointer need not be waited for.
        if used.fetched == 0 {
            return;
        }
        let mut lines = used.fetched & ((1 << self.count()) - 1);
        while lines != 0 {
            prefetch(self.start().wrapping_add(lines.trailing_zeros() as usize));
            lines &= lines - 1;
        }
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        assert!(count <= LINES);
        *self = self.with_lines(count);
    }

    /// A copy, filled up with zeros.
    fn with_lines(&self, count: usize) -> FreeBank {
        let mut lines = Vec::with_capacity(count);
        lines.extend(self.slots().as_chunks().0.iter().copied().map(Line));
        lines.resize(count, ZEROS);
        FreeBank::owning(lines)
    }
}

impl Default for FreeBank {
    #[inline]
    fn default() -> FreeBank {
        FreeBank(NonNull::from(&BLANK).cast())
    }
}

impl Clone for FreeBank {
    fn clone(&self) -> FreeBank {
        self.with_lines(self.count())
    }
}

impl PartialEq for FreeBank {
    fn eq(&self, other: &FreeBank) -> bool {
        let common = self.slots().len().min(other.slots().len());
        let [(a, rest_of_a), (b, rest_of_b)] = [self, other].map(|bank| bank.slots().split_at(common));
        a == b && rest_of_a.iter().chain(rest_of_b).all(|&value| value == 0)
    }
}

impl Drop for FreeBank {
    #[inline]
    fn drop(&mut self) {
        if self.count() != 0 {
            // SAFETY: this is the box that `owning` gave up.
            drop(unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(self.start(), self.count())) });
        }
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_compiler::BotFile;

    use super::*;
    use crate::{Engine, Runtime};

    #[test]
    fn only_a_value_lengthens_a_bank_and_equality_ignores_the_length() {
        let mut bank = FreeBank::default();
        bank.set(100, 0);
        assert_eq!(bank.count(), 0);
        bank.set(5, 1);
        bank.set(100, 2);
        assert_eq!((bank.count(), bank.get(5), bank.clone().get(100), bank.get(700)), (4, 1, 2, 0));
        assert!(bank != FreeBank::default());
        [5, 100].into_iter().for_each(|slot| bank.set(slot, 0));
        assert!(bank == FreeBank::default());
    }

    #[test]
    fn a_run_gets_the_lines_that_it_can_reach() {
        let lines_after = |lines_before: usize, body: &str| {
            let dna = BotFile::parse(&format!("start {body}")).unwrap().dna().clone();
            let mut bank = FreeBank::default().with_lines(lines_before);
            bank.open_for(Runtime::new(Engine::Threaded).unwrap().intern(dna).0.free_use);
            bank.count()
        };
        assert_eq!([0, 1].map(|before| lines_after(before, "*50 .up store")), [0, 3]);
        assert_eq!(
            ["1 971 store", "1 50 store", "1 *50 store"].map(|body| lines_after(0, body)),
            [1, 3, LINES]
        );
        assert_eq!([0, 1].map(|before| lines_after(before, "*.up sgn 502 add * .dn store")), [0, LINES]);
    }
}
