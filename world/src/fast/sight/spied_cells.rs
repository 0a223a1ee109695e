//! The cells that spies read most.
//!
//! A spy reads a cell of the bot that it sees, and by its next run of DNA that cell may have changed. But the spies of one
//! species all tend to read the same cell. So the snapshot holds a few such cells of every bot, and the looks of their spies can
//! be deferred like any other. A spy on any other cell looks at once.

use arrayvec::ArrayVec;
use darwinjit_compiler::Cell;
use darwinjit_compiler::unstable::layout::FREE_CELLS;
use darwinjit_runtime::Memory;

use super::pending::part_of;
use crate::fast::bot::Bots;
use crate::rules::senses::{description, own};

pub(super) const MOST_SPIED: usize = 4;
/// About so many bots are asked what they spy on.
const SAMPLES: usize = 128;

/// A cell is worth holding if one bot in so many spies on it. A free cell needs more spies, since reading it costs every
/// bot a cache miss.
fn least_share(cell: Cell) -> usize {
    if FREE_CELLS.contains(cell) { 3 } else { 16 }
}

#[derive(Clone, Default)]
pub(crate) struct SpiedCells(ArrayVec<Cell, MOST_SPIED>);

impl SpiedCells {
    /// The choice is made anew after so many cycles. It changes no result.
    pub const INTERVAL: u64 = 32;

    pub fn choose(bots: &Bots) -> Self {
        let stride = bots.total() / SAMPLES + 1;
        let sampled = bots.iter().flat_map(|bots| (0..bots.len()).step_by(stride).map(|index| &bots[index]));
        // Eyes may be pending when the snapshot is taken, and the census changes if a species is founded after that.
        let is_final = |cell: &Cell| part_of(*cell) == 0 && !own::CENSUS.contains(cell);
        let spied =
            sampled.filter(|bot| bot.is_active()).filter_map(|bot| description::spied_cell(&bot.memory));
        let mut cells: Vec<Cell> = spied.filter(is_final).collect();
        cells.sort_unstable_by_key(|cell| cell.address());
        let mut same: Vec<&[Cell]> = cells.chunk_by(|a, b| a == b).collect();
        same.retain(|same| same.len() * stride * least_share(same[0]) >= bots.total());
        same.sort_unstable_by_key(|same| std::cmp::Reverse(same.len()));
        Self(same.into_iter().take(MOST_SPIED).map(|same| same[0]).collect())
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Copies these cells out of a bot's memory, and tells which of them the bot spies on itself.
    #[inline(always)]
    pub(super) fn read(&self, memory: &Memory, values: &mut [i16; MOST_SPIED]) -> Option<u8> {
        if self.is_empty() {
            return None;
        }
        let (location, mut own) = (memory.get(Cell::MEMLOC), None);
        for ((place, &cell), value) in (0..).zip(&self.0).zip(values) {
            *value = memory.get(cell);
            own = std::hint::select_unpredictable(cell.address() == location as u16, Some(place), own);
        }
        own
    }
}
