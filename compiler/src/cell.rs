//! Memory cells, and sets of them.

use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

use crate::Sysvar;
use crate::layout::{ADDRESS_OF_SLOT, CELLS, SLOT_OF_ADDRESS};
use crate::text::printable;

/// One of a bot's 1000 memory cells. Cells are ordered by address.
///
/// ```
/// use darwinjit_compiler::Cell;
///
/// assert_eq!(Cell::EYE1.offset(4), Cell::EYE5);
/// assert_eq!(".Eye5".parse(), Ok(Cell::EYE5));
/// assert_eq!(Cell::wrapping(-1505), Cell::EYE5);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    /// Always an entry of `SLOT_OF_ADDRESS`; the runtime indexes memory with it unchecked.
    slot: u16,
}

impl Cell {
    /// The cell at an address from 1 to 1000.
    #[inline]
    pub const fn new(address: u16) -> Option<Cell> {
        match address {
            1..=1000 => Some(Cell { slot: SLOT_OF_ADDRESS[address as usize] }),
            _ => None,
        }
    }

    /// The cell that DNA reaches with any number: the sign and the thousands are dropped, and 0 is cell 1000.
    #[inline]
    pub const fn wrapping(address: i32) -> Cell {
        Cell { slot: SLOT_OF_ADDRESS[address.unsigned_abs() as usize % CELLS] }
    }

    /// From 1 to 1000.
    #[inline]
    pub const fn address(self) -> u16 {
        ADDRESS_OF_SLOT[self.slot as usize % ADDRESS_OF_SLOT.len()]
    }

    /// The cell `n` addresses further on, going round after 1000.
    #[inline]
    pub const fn offset(self, n: u16) -> Cell {
        Cell::wrapping(self.address() as i32 + n as i32)
    }

    /// Every cell, by address.
    pub fn all() -> impl DoubleEndedIterator<Item = Cell> + ExactSizeIterator + Clone {
        SLOT_OF_ADDRESS[1..].iter().map(|&slot| Cell { slot })
    }

    /// The sysvar name that export writes for this cell, without the dot.
    pub fn name(self) -> Option<&'static str> {
        Sysvar::at(self.address()).map(Sysvar::name)
    }

    /// The cell's place in memory, which is not stable between releases.
    #[doc(hidden)]
    #[inline]
    pub const fn slot(self) -> usize {
        self.slot as usize
    }

    pub(crate) fn in_slot(slot: usize) -> Option<Cell> {
        Cell::new(*ADDRESS_OF_SLOT.get(slot)?)
    }
}

impl Ord for Cell {
    fn cmp(&self, other: &Cell) -> Ordering {
        self.address().cmp(&other.address())
    }
}

impl PartialOrd for Cell {
    fn partial_cmp(&self, other: &Cell) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// As DNA would write it: `.eye5`, or the address of a cell without a name.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => write!(f, ".{name}"),
            None => write!(f, "{}", self.address()),
        }
    }
}

impl fmt::Debug for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is neither an address nor a sysvar name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a cell: give an address from 1 to 1000, or a sysvar name such as `eye5`")]
pub struct ParseCellError {
    text: String,
}

impl FromStr for Cell {
    type Err = ParseCellError;

    fn from_str(text: &str) -> Result<Cell, ParseCellError> {
        let cell = match text.parse() {
            Ok(address) => Cell::new(address),
            Err(_) => Sysvar::named(text.strip_prefix('.').unwrap_or(text)).map(Sysvar::cell),
        };
        cell.ok_or_else(|| ParseCellError { text: printable(text) })
    }
}

const WORDS: usize = CELLS / 64 + 1;

/// A set of cells.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CellSet {
    /// One bit per address.
    pub(crate) bits: [u64; WORDS],
}

impl CellSet {
    /// No cell.
    pub const EMPTY: CellSet = CellSet { bits: [0; WORDS] };

    /// This set and one more cell.
    #[must_use]
    pub const fn with(mut self, cell: Cell) -> CellSet {
        self.insert(cell);
        self
    }

    /// Whether the cell is in the set.
    #[inline]
    pub const fn contains(&self, cell: Cell) -> bool {
        let address = cell.address() as usize;
        self.bits[address / 64 % WORDS] >> (address % 64) & 1 == 1
    }

    /// Whether the two sets share a cell.
    #[inline]
    pub fn intersects(&self, other: &CellSet) -> bool {
        self.bits.iter().zip(&other.bits).fold(0, |shared, (a, b)| shared | (a & b)) != 0
    }

    /// The cells, by address.
    pub fn iter(&self) -> impl Iterator<Item = Cell> + use<> {
        self.bits.into_iter().enumerate().flat_map(|(word, mut bits)| {
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
                bits &= bits - 1;
                Some(Cell::wrapping(word as i32 * 64 + lowest as i32))
            })
        })
    }

    /// The cells in either set.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &CellSet) -> CellSet {
        CellSet { bits: std::array::from_fn(|word| self.bits[word] | other.bits[word]) }
    }

    /// The cells in both sets.
    #[inline]
    #[must_use]
    pub fn intersection(&self, other: &CellSet) -> CellSet {
        CellSet { bits: std::array::from_fn(|word| self.bits[word] & other.bits[word]) }
    }

    /// The cells in this set and not in the other.
    #[inline]
    #[must_use]
    pub fn without(&self, other: &CellSet) -> CellSet {
        CellSet { bits: std::array::from_fn(|word| self.bits[word] & !other.bits[word]) }
    }

    /// The cells that the addresses from `first` to `last` reach. `first` is not 0.
    pub(crate) const fn reached_by(first: u32, last: u32) -> CellSet {
        const ALL: CellSet = CellSet::EMPTY.with_span(1, CELLS);
        if (last - first) as usize >= CELLS {
            return ALL;
        }
        let (first, last) = ((first as usize - 1) % CELLS + 1, (last as usize - 1) % CELLS + 1);
        if first <= last {
            CellSet::EMPTY.with_span(first, last)
        } else {
            CellSet::EMPTY.with_span(first, CELLS).with_span(1, last)
        }
    }

    const fn with_span(mut self, mut first: usize, last: usize) -> CellSet {
        while first <= last {
            let beyond = if first / 64 == last / 64 { 63 - last % 64 } else { 0 };
            self.bits[first / 64] |= (u64::MAX << (first % 64)) & (u64::MAX >> beyond);
            first = (first | 63) + 1;
        }
        self
    }

    #[inline]
    pub(crate) const fn insert(&mut self, cell: Cell) {
        let address = cell.address() as usize;
        self.bits[address / 64 % WORDS] |= 1 << (address % 64);
    }

    #[inline]
    pub(crate) const fn remove(&mut self, cell: Cell) {
        let address = cell.address() as usize;
        self.bits[address / 64 % WORDS] &= !(1 << (address % 64));
    }
}

impl FromIterator<Cell> for CellSet {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> CellSet {
        let mut set = CellSet::EMPTY;
        cells.into_iter().for_each(|cell| set.insert(cell));
        set
    }
}

impl fmt::Debug for CellSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_address_has_a_cell_of_its_own() {
        assert!(Cell::all().map(Cell::address).eq(1..=1000));
        assert_eq!((Cell::new(0), Cell::new(1001)), (None, None));
        assert_eq!(Cell::wrapping(0).address(), 1000);
        assert_eq!(Cell::wrapping(i32::MIN).address(), 648);
    }

    #[test]
    fn text_that_names_no_cell_is_refused() {
        for text in ["", "0", "1001", "-5", ".7", "eye10", "..eye5"] {
            assert!(text.parse::<Cell>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_set_lists_its_cells_by_address() {
        let cells = [Cell::UP, Cell::wrapping(64), Cell::EYE5, Cell::wrapping(1000)];
        assert!(cells.into_iter().rev().collect::<CellSet>().iter().eq(cells));
    }
}
