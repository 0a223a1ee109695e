//! The grids in which shots and collisions search for bots.
//!
//! Hardly any bot moves between one cycle's look and the next cycle's collisions, so the grid that sight uses serves
//! them too. A few bots are *displaced* from it: they have jumped, been pushed, grown, or only just been born. Those get
//! a small grid of their own.

use super::bot::{Bot, Bots};
use super::parallel::{Sharded, Slot, for_each_if};
use super::population::Population;
use super::sight::Snapshot;
use super::space::{Grid, GridWriter, LEEWAY, Vectors};
use crate::math::{Vec2, whole};
use crate::rules::shots::flight::stride;

/// Fewer displaced bots than this are put into their grid by one thread.
const WORTH_SHARING: usize = 128;
/// One long stride would widen the search of every shot, so a bot with a longer one than this counts as displaced.
const LONG_STRIDE: f32 = 512.0;

/// The greatest radius for which a bot's disc in the main grid still covers it, or one of two special values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct GridEntry(u16);

impl GridEntry {
    /// The main grid does not cover the bot, and the bot is not yet listed as displaced.
    pub const NONE: Self = Self(0);
    /// The bot is listed as displaced in this cycle.
    const DISPLACED: Self = Self(u16::MAX);
}

impl Bot {
    /// Adds its disc to the main grid. `displacement` is how far it has moved by the time that shots next fly.
    #[inline(always)]
    pub fn enter_grid(&mut self, writer: &mut GridWriter, displacement: Vec2) {
        let (stride, radius) = (stride(self.motion.velocity, displacement), self.motion.radius);
        let covered = GridEntry(whole(radius + f64::from(LEEWAY) - 0.5) as u16);
        let (stride, entry) = if stride < LONG_STRIDE { (stride, covered) } else { (0.0, GridEntry::NONE) };
        writer.add(self.motion.position, radius, stride, self.slot);
        self.grid_entry = entry;
    }

    #[inline(always)]
    pub fn is_displaced(&self) -> bool {
        self.grid_entry == GridEntry::DISPLACED
    }

    /// Marks it as displaced if it has left its disc. Returns whether it was not marked before, and so is to be listed.
    #[inline(always)]
    pub fn becomes_displaced(&mut self) -> bool {
        let has_left = (self.motion.radius > f64::from(self.grid_entry.0))
            | (self.motion.position != self.motion.origin);
        let is_new = has_left && !self.is_displaced();
        if is_new {
            self.grid_entry = GridEntry::DISPLACED;
        }
        is_new
    }

    /// Notes a jump, after which `origin` no longer tells that it has moved.
    pub fn note_jump(&mut self) {
        if !self.is_displaced() {
            self.grid_entry = GridEntry::NONE;
        }
    }
}

pub(crate) struct BroadPhase {
    /// Whether all bots are entered anew in this cycle, in `rebuilt`. That is needed once slots have changed. It also
    /// pays when so many shots fly that searching a second grid for the newborn would cost more.
    pub is_rebuilt: bool,
    pub rebuilt: Grid,
    pub displaced: Sharded<Slot>,
    displaced_grid: Grid,
    /// How many bots that grid holds.
    gathered: usize,
    /// The number of slots when the last cycle began.
    slots: usize,
}

impl BroadPhase {
    pub fn new(vectors: Vectors) -> Self {
        let (rebuilt, displaced_grid) = (Grid::new(vectors), Grid::new(vectors));
        Self {
            is_rebuilt: true,
            rebuilt,
            displaced: Sharded::default(),
            displaced_grid,
            gathered: 0,
            slots: 0,
        }
    }

    pub fn begin(&mut self, population: &mut Population, shots: usize) {
        let (was_rebuilt, slots) = (self.is_rebuilt, population.bots.total());
        let has_newcomers = std::mem::replace(&mut self.slots, slots) != slots;
        let is_worth_it = has_newcomers && shots > 2 * population.existing;
        (self.is_rebuilt, self.gathered) =
            (std::mem::take(&mut population.slots_have_changed) || is_worth_it, 0);
        if was_rebuilt && !self.is_rebuilt {
            self.rebuilt = Grid::new(self.rebuilt.vectors);
        }
    }

    /// Brings the grid of the displaced bots up to date.
    pub fn gather_displaced(&mut self, bots: &Bots, field: Vec2) {
        self.gathered = self.displaced.total();
        if self.gathered == 0 {
            return;
        }
        let lists =
            (self.displaced.all(), self.displaced_grid.open(field, self.gathered, self.displaced.count()));
        for_each_if(self.gathered >= WORTH_SHARING, lists, |_, (displaced, mut writer)| {
            for Bot { motion, slot, .. } in displaced.iter().map(|&slot| &bots[slot]) {
                writer.add(
                    motion.position,
                    motion.radius,
                    stride(motion.velocity, motion.displacement),
                    *slot,
                );
            }
        });
        self.displaced_grid.sort();
    }

    /// The grid of all bots but the displaced. It may also show those where they were, and bots that have left.
    pub fn main_grid<'a>(&'a self, snapshot: &'a Snapshot) -> &'a Grid {
        if self.is_rebuilt { &self.rebuilt } else { &snapshot.grid }
    }

    pub fn displaced_grid(&self) -> Option<&Grid> {
        (self.gathered > 0).then_some(&self.displaced_grid)
    }
}
