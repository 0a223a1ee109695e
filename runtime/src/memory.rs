//! A bot's 1000 cells, in the two banks that the compiler's `layout` module describes.

use std::fmt;
use std::mem::offset_of;

use darwinjit_compiler::Cell;
use darwinjit_compiler::unstable::arithmetic::CELL_LIMIT;
use darwinjit_compiler::unstable::layout::{NAMED_SLOTS, POINTER_SLOTS};

use crate::Genome;
use crate::free_bank::{FreeBank, FreeUse};

/// A bot's memory. Every cell holds a value from -32000 to 32000, and starts at 0.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Memory {
    low: [i16; POINTER_SLOTS.start],
    free: FreeBank,
    high: [i16; NAMED_SLOTS - POINTER_SLOTS.end],
}

/// The first slots of a memory's two banks.
#[derive(Clone, Copy)]
pub(crate) struct Banks {
    pub(crate) named: *mut i16,
    pub(crate) free: *mut i16,
}

const _: () =
    assert!(size_of::<Memory>() == 2 * NAMED_SLOTS && offset_of!(Memory, high) == 2 * POINTER_SLOTS.end);

/// For one value, a branch that is never taken is shorter than two conditional moves.
#[inline(always)]
fn limited(value: i16) -> i16 {
    #[cold]
    #[inline(never)]
    fn limit(value: i16) -> i16 {
        value.signum() * CELL_LIMIT as i16
    }
    if (-CELL_LIMIT..=CELL_LIMIT).contains(&value.into()) { value } else { limit(value) }
}

#[inline(always)]
fn rounded(value: f64) -> i16 {
    /// Adding 1.5 · 2⁵² leaves the rounded value in the low bits.
    const ROUNDER: f64 = 6_755_399_441_055_744.0;
    const LIMIT: f64 = CELL_LIMIT as f64;
    let value = if value > -LIMIT { value } else { -LIMIT };
    (if value < LIMIT { value } else { LIMIT } + ROUNDER).to_bits() as i16
}

impl Memory {
    /// The value of a cell.
    #[inline]
    pub fn get(&self, cell: Cell) -> i16 {
        match cell.slot() {
            // SAFETY: a cell's slot in the named bank is the index of an `i16` of `low` or `high` within
            // `self`.
            slot @ ..NAMED_SLOTS => unsafe { *std::ptr::from_ref(self).cast::<i16>().add(slot) },
            slot => self.free.get(slot - NAMED_SLOTS),
        }
    }

    /// Writes a cell, limiting the value to the range of a cell.
    #[inline]
    pub fn set(&mut self, cell: Cell, value: i16) {
        self.put(cell, limited(value));
    }

    /// Writes a value that is known to lie in the range of a cell. DNA gives wrong results on any other.
    #[doc(hidden)]
    #[inline(always)]
    pub fn put(&mut self, cell: Cell, value: i16) {
        match cell.slot() {
            // SAFETY: as in `get`.
            slot @ ..NAMED_SLOTS => unsafe { *std::ptr::from_mut(self).cast::<i16>().add(slot) = value },
            slot => self.free.set(slot - NAMED_SLOTS, value),
        }
    }

    /// Writes the nearest whole number, halves to even, limited to the range of a cell.
    #[doc(hidden)]
    #[inline(always)]
    pub fn set_rounded(&mut self, cell: Cell, value: f64) {
        self.put(cell, rounded(value));
    }

    /// The same, and its negative into the second cell.
    #[doc(hidden)]
    #[inline(always)]
    pub fn set_rounded_both_ways(&mut self, [cell, opposite]: [Cell; 2], value: f64) {
        self.put(cell, rounded(value));
        self.put(opposite, -rounded(value));
    }

    /// Sets a cell to 0.
    #[inline]
    pub fn clear(&mut self, cell: Cell) {
        self.set(cell, 0);
    }

    /// The cells that are not 0, by address.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, i16)> {
        Cell::all().map(|cell| (cell, self.get(cell))).filter(|&(_, value)| value != 0)
    }

    /// The values of the `N` slots from that of `first` on, which must be cells of the named bank.
    #[doc(hidden)]
    #[inline(always)]
    pub fn get_slots<const N: usize>(&self, first: Cell) -> [i16; N] {
        let slots = match first.slot().checked_sub(POINTER_SLOTS.end) {
            Some(slot) => &self.high[slot..],
            None => &self.low[first.slot()..],
        };
        *slots.first_chunk().expect("the slots lie in one part of the bank")
    }

    /// Writes the slots that [`get_slots`](Self::get_slots) reads, as [`put`](Self::put) does.
    #[doc(hidden)]
    #[inline(always)]
    pub fn set_slots<const N: usize>(&mut self, first: Cell, values: [i16; N]) {
        let slots = match first.slot().checked_sub(POINTER_SLOTS.end) {
            Some(slot) => &mut self.high[slot..],
            None => &mut self.low[first.slot()..],
        };
        slots[..N].copy_from_slice(&values);
    }

    /// Starts to fetch the lines of the free bank that the genome touches.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_for(&self, genome: &Genome) {
        self.free.prefetch_for(genome.0.free_use);
    }

    /// The named and the free bank, for the code of a genome that makes this use of the second.
    #[inline]
    pub(crate) fn banks(&mut self, free_use: FreeUse) -> Banks {
        let free = self.free.open_for(free_use);
        Banks { named: std::ptr::from_mut(self).cast(), free }
    }
}

impl Default for Memory {
    fn default() -> Memory {
        Memory { low: [0; _], free: FreeBank::default(), high: [0; _] }
    }
}

impl PartialEq for Memory {
    fn eq(&self, other: &Memory) -> bool {
        self.low == other.low && self.high == other.high && self.free == other.free
    }
}

impl Eq for Memory {}

impl FromIterator<(Cell, i16)> for Memory {
    fn from_iter<I: IntoIterator<Item = (Cell, i16)>>(cells: I) -> Memory {
        let mut memory = Memory::default();
        cells.into_iter().for_each(|(cell, value)| memory.set(cell, value));
        memory
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cell_keeps_a_value_of_its_own() {
        let cells = || Cell::all().map(|cell| (cell, cell.address() as i16));
        assert!(cells().collect::<Memory>().iter().eq(cells()));
    }

    #[test]
    fn values_are_limited() {
        let memory = Memory::from_iter([(Cell::UP, i16::MAX), (Cell::wrapping(50), i16::MIN)]);
        assert_eq!((memory.get(Cell::UP), memory.get(Cell::wrapping(50))), (32_000, -32_000));
    }
}
