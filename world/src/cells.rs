//! Reading and writing a bot's memory cells, one at a time or in groups.

use darwinjit_compiler::{Cell, CellSet};
use darwinjit_runtime::Memory;

/// A bot's memory, as the rules use it. It is a trait so that the fast stepper can notice some writes.
pub(crate) trait Cells {
    fn get(&self, cell: Cell) -> i16;

    /// Writes a cell that the rule names. The value must lie within ±32000.
    fn set(&mut self, cell: Cell, value: i16);

    /// Writes a cell that a bot or chance has chosen. It can be any cell, a sense included.
    fn poke(&mut self, cell: Cell, value: i16);

    /// Shows an amount in a cell, rounded and held within ±32000.
    fn report(&mut self, cell: Cell, amount: f64);

    /// Shows an amount in one cell and its negative in another.
    fn report_both_ways(&mut self, cells: [Cell; 2], amount: f64);

    /// Reads a command and clears it.
    #[inline(always)]
    fn take(&mut self, cell: Cell) -> i16 {
        let value = self.get(cell);
        self.set(cell, 0);
        value
    }

    #[inline(always)]
    fn get_all<const N: usize>(&self, cells: &[Cell; N]) -> [i16; N] {
        let mut values = [0; N];
        for index in 0..N {
            values[index] = self.get(cells[index]);
        }
        values
    }

    #[inline(always)]
    fn set_all<const N: usize>(&mut self, cells: &[Cell; N], values: [i16; N]) {
        for index in 0..N {
            self.set(cells[index], values[index]);
        }
    }

    #[inline(always)]
    fn are_zero<const N: usize>(&self, cells: &[Cell; N]) -> bool {
        self.get_all(cells).into_iter().fold(0, |any, value| any | value) == 0
    }

    #[inline(always)]
    fn get_group<const N: usize>(&self, group: &CellGroup<N>) -> [i16; N] {
        self.get_all(&group.cells)
    }

    #[inline(always)]
    fn set_group<const N: usize>(&mut self, group: &CellGroup<N>, values: [i16; N]) {
        self.set_all(&group.cells, values);
    }
}

impl Cells for Memory {
    #[inline(always)]
    fn get(&self, cell: Cell) -> i16 {
        Memory::get(self, cell)
    }

    #[inline(always)]
    fn set(&mut self, cell: Cell, value: i16) {
        debug_assert!((-32000..=32000).contains(&value), "{value} is written to {cell:?}");
        self.put(cell, value);
    }

    #[inline(always)]
    fn poke(&mut self, cell: Cell, value: i16) {
        Memory::set(self, cell, value);
    }

    #[inline(always)]
    fn report(&mut self, cell: Cell, amount: f64) {
        self.set_rounded(cell, amount);
    }

    #[inline(always)]
    fn report_both_ways(&mut self, cells: [Cell; 2], amount: f64) {
        self.set_rounded_both_ways(cells, amount);
    }

    #[inline(always)]
    fn get_group<const N: usize>(&self, group: &CellGroup<N>) -> [i16; N] {
        if group.is_contiguous { self.get_slots(group.cells[0]) } else { self.get_all(&group.cells) }
    }

    #[inline(always)]
    fn set_group<const N: usize>(&mut self, group: &CellGroup<N>, values: [i16; N]) {
        if group.is_contiguous {
            debug_assert!(
                values.iter().all(|value| (-32000..=32000).contains(value)),
                "{values:?} are written"
            );
            self.set_slots(group.cells[0], values);
        } else {
            self.set_all(&group.cells, values);
        }
    }
}

/// Cells that are always read or written together. Any cells in any order will do. If the compiler happens to keep
/// them side by side, they are copied in one piece.
pub(crate) struct CellGroup<const N: usize> {
    pub cells: [Cell; N],
    is_contiguous: bool,
}

impl<const N: usize> CellGroup<N> {
    pub const fn new(cells: [Cell; N]) -> Self {
        let (first, mut index) = (cells[0].slot(), 0);
        while index < N && cells[index].slot() == first + index {
            index += 1;
        }
        Self {
            cells,
            is_contiguous: index == N && first + N <= darwinjit_compiler::unstable::layout::NAMED_SLOTS,
        }
    }
}

/// The `N` cells at the addresses from that of `first` on, such as `.eye1` to `.eye9`.
pub(crate) const fn consecutive<const N: usize>(first: Cell) -> [Cell; N] {
    let mut cells = [first; N];
    let mut index = 0;
    while index < N {
        cells[index] = first.offset(index as u16);
        index += 1;
    }
    cells
}

pub(crate) const fn set_of(cells: &[Cell]) -> CellSet {
    let (mut set, mut index) = (CellSet::EMPTY, 0);
    while index < cells.len() {
        set = set.with(cells[index]);
        index += 1;
    }
    set
}

/// The lists one after another.
#[inline(always)]
pub(crate) const fn joined<T: Copy, const N: usize>(lists: &[&[T]]) -> [T; N] {
    let mut items = [lists[0][0]; N];
    let (mut list, mut filled) = (0, 0);
    while list < lists.len() {
        items.split_at_mut(filled).1.split_at_mut(lists[list].len()).0.copy_from_slice(lists[list]);
        (list, filled) = (list + 1, filled + lists[list].len());
    }
    assert!(filled == N);
    items
}

/// The cell that a value of `.memloc`, `.tmemloc` or `.tieloc` names. Only 1 to 1000 name one.
#[inline]
pub(crate) fn named_by(location: i16) -> Option<Cell> {
    Cell::new(location as u16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_group_works_wherever_its_cells_lie() {
        let (together, apart) =
            (CellGroup::new(consecutive(Cell::EYE1)), [Cell::EYE3, Cell::UP, Cell::wrapping(50)]);
        let free = CellGroup::new(consecutive(Cell::wrapping(971)));
        for group in [together, CellGroup::new(apart), free] {
            let mut memory = Memory::default();
            memory.set_group(&group, [7, -8, 9]);
            assert_eq!(memory, group.cells.into_iter().zip([7, -8, 9]).collect());
            assert_eq!(memory.get_group(&group), [7, -8, 9]);
        }
    }
}
