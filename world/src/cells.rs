//! The runs of memory cells that the world treats together.

use darwinjit_compiler::Cell;
use darwinjit_runtime::Memory;

/// Access to several cells at once.
pub(crate) trait Cells {
    fn get_all<const N: usize>(&self, cells: &[Cell; N]) -> [i16; N];
    fn set_all<const N: usize>(&mut self, cells: &[Cell; N], values: [i16; N]);
}

impl Cells for Memory {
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
}

const fn run<const N: usize>(first: Cell) -> [Cell; N] {
    let mut cells = [first; N];
    let mut index = 0;
    while index < N {
        cells[index] = first.offset(index as u16);
        index += 1;
    }
    cells
}

pub(crate) const EYES: [Cell; 9] = run(Cell::EYE1);
pub(crate) const EYE_DIRECTIONS: [Cell; 9] = run(Cell::EYE1DIR);
pub(crate) const EYE_WIDTHS: [Cell; 9] = run(Cell::EYE1WIDTH);
pub(crate) const OUTS: [Cell; 10] = run(Cell::OUT1);
pub(crate) const INS: [Cell; 10] = run(Cell::IN1);
pub(crate) const TIE_OUTS: [Cell; 10] = run(Cell::TOUT1);
pub(crate) const TIE_INS: [Cell; 10] = run(Cell::TIN1);
pub(crate) const TIE_ANGLES: [Cell; 4] = run(Cell::TIEANG1);
pub(crate) const TIE_LENGTHS: [Cell; 4] = run(Cell::TIELEN1);
pub(crate) const SIGNATURE: [Cell; 11] = run(Cell::MYUP);
/// The first eight counts of a signature, as an onlooker and as a tied partner read them.
pub(crate) const SEEN_SIGNATURE: [Cell; 8] = run(Cell::REFUP);
pub(crate) const TIED_SIGNATURE: [Cell; 8] = run(Cell::TREFUP);
/// The free cells that a child gets at birth, and those that it gets one a cycle.
pub(crate) const INHERITED_AT_ONCE: [Cell; 5] = run(Cell::wrapping(971));
pub(crate) const INHERITED_LATER: [Cell; 15] = run(Cell::wrapping(976));

/// The lists one after another.
#[inline(always)]
pub(crate) const fn joined<T: Copy, const N: usize>(lists: &[&[T]]) -> [T; N] {
    let mut cells = [lists[0][0]; N];
    let (mut list, mut filled) = (0, 0);
    while list < lists.len() {
        let mut index = 0;
        while index < lists[list].len() {
            cells[filled] = lists[list][index];
            (index, filled) = (index + 1, filled + 1);
        }
        list += 1;
    }
    assert!(filled == N);
    cells
}

/// The cell that `.memloc`, `.tmemloc` or `.tieloc` names: only 1 to 1000 do.
#[inline]
pub(crate) fn named_by(location: i16) -> Option<Cell> {
    Cell::new(location as u16)
}
