//! The runs of memory cells that the world treats together.

use darwinjit_compiler::Cell;
use darwinjit_runtime::Memory;

/// Access to several cells at once.
pub(crate) trait Cells {
    fn get_all<const N: usize>(&self, cells: &[Cell; N]) -> [i16; N];
    fn set_all<const N: usize>(&mut self, cells: &[Cell; N], values: [i16; N]);
    fn are_blank<const N: usize>(&self, cells: &[Cell; N]) -> bool;
}

impl Cells for Memory {
    #[inline(always)]
    fn are_blank<const N: usize>(&self, cells: &[Cell; N]) -> bool {
        self.get_all(cells).into_iter().fold(0, |any, value| any | value) == 0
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
}

/// Cells that are neighbours in memory, and so are copied in one piece.
#[derive(Clone, Copy)]
pub(crate) struct Span<const N: usize>(pub [Cell; N]);

impl<const N: usize> Span<N> {
    pub const fn new(cells: [Cell; N]) -> Self {
        let mut index = 0;
        while index < N {
            assert!(
                cells[index].slot() == cells[0].slot() + index,
                "the compiler's layout parts these cells"
            );
            index += 1;
        }
        Self(cells)
    }

    #[inline(always)]
    pub fn get(self, memory: &Memory) -> [i16; N] {
        memory.get_slots(self.0[0])
    }

    #[inline(always)]
    pub fn set(self, memory: &mut Memory, values: [i16; N]) {
        memory.set_slots(self.0[0], values);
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

/// The nine eyes, then `.eyef`.
pub(crate) const EYE_READINGS: Span<10> = Span::new(run(Cell::EYE1));
pub(crate) const EYES: [Cell; 9] = run(Cell::EYE1);
/// The nine directions, then the nine widths.
pub(crate) const EYE_SHAPES: Span<18> =
    Span::new(joined(&[&run::<9>(Cell::EYE1DIR), &run::<9>(Cell::EYE1WIDTH)]));
pub(crate) const OUTS: Span<10> = Span::new(run(Cell::OUT1));
pub(crate) const INS: [Cell; 10] = run(Cell::IN1);
pub(crate) const TIE_OUTS: Span<10> = Span::new(run(Cell::TOUT1));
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
        cells.split_at_mut(filled).1.split_at_mut(lists[list].len()).0.copy_from_slice(lists[list]);
        (list, filled) = (list + 1, filled + lists[list].len());
    }
    assert!(filled == N);
    cells
}

/// The cell that `.memloc`, `.tmemloc` or `.tieloc` names: only 1 to 1000 do.
#[inline]
pub(crate) fn named_by(location: i16) -> Option<Cell> {
    Cell::new(location as u16)
}
