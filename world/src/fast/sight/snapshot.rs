//! The world as it stood when bots last looked. It holds all that a look depends on, so a look can be worked out later.

use std::mem::offset_of;
use std::ops::Index;
use std::sync::Arc;

use darwinjit_compiler::Cell;
use darwinjit_runtime::prefetch;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::spied_cells::{MOST_SPIED, SpiedCells};
use crate::cells::{CellGroup, Cells};
use crate::fast::bot::{Bot, Bots};
use crate::fast::parallel::{Slot, as_shared};
use crate::fast::space::{Grid, ObstacleGrid, Vectors};
use crate::math::Vec2;
use crate::rules::senses::description::{self, Appearance, Onlooker};
use crate::rules::senses::eye::{self, RelativeDisc};
use crate::rules::senses::sight::{Disc, SHAPES};
use crate::state::BotId;

/// Most bots age and get their sunlight right after the snapshot is taken, which changes these cells. Spies and new
/// ties come before that in the cycle, so they read these cells from the snapshot.
pub(super) const CLOCKS: CellGroup<3> = CellGroup::new([Cell::ROBAGE, Cell::TIMER, Cell::DAYTIME]);

/// Fewer new places than this are made by one thread.
const MANY: usize = 4096;

pub(crate) struct Snapshot {
    pub bots: BotSnapshots,
    pub grid: Grid,
    pub obstacles: Arc<ObstacleGrid>,
    pub is_day: bool,
}

impl Snapshot {
    pub fn new(vectors: Vectors) -> Self {
        Self {
            bots: BotSnapshots::default(),
            grid: Grid::new(vectors),
            obstacles: Arc::default(),
            is_day: true,
        }
    }
}

/// One list of all bots, indexed by the slots that they had at the time.
pub(crate) struct BotSnapshots {
    all: Vec<BotSnapshot>,
    /// For each shard, what must be added to the bits of a slot to get its place in the list.
    shifts: Box<[u32; Slot::MAX_SHARDS + 1]>,
    holds_spied_cells: bool,
}

impl Default for BotSnapshots {
    fn default() -> Self {
        Self { all: Vec::new(), shifts: Box::new([0; _]), holds_spied_cells: false }
    }
}

impl BotSnapshots {
    /// Returns a place for each slot, shard by shard, for the caller to fill.
    pub fn open(&mut self, bots: &Bots, spied: &SpiedCells) -> SmallVec<[&mut [BotSnapshot]; 32]> {
        self.holds_spied_cells = !spied.is_empty();
        let (total, mut first) = (bots.total(), 0u32);
        if self.all.capacity() < total || self.all.capacity() > 3 * total + 64 {
            // The old list goes first, so that the two are never in memory together.
            self.all = Vec::new();
            self.all.reserve_exact(total + total / 2);
        }
        match total.saturating_sub(self.all.len()) {
            missing @ ..MANY => self.all.resize(self.all.len() + missing, BotSnapshot::VACANT),
            missing => {
                let vacant = rayon::iter::repeat_n(BotSnapshot::VACANT, missing).with_min_len(MANY / 4);
                as_shared(|| self.all.par_extend(vacant));
            }
        }
        let mut rest = self.all.as_mut_slice();
        let shards = bots.iter().zip(self.shifts.iter_mut()).enumerate().map(|(shard, (bots, shift))| {
            *shift = first.wrapping_sub(Slot::new(shard, 0).to_bits());
            first += bots.len() as u32;
            rest.split_off_mut(..bots.len()).unwrap_or_default()
        });
        shards.collect()
    }

    #[inline(always)]
    fn place(&self, slot: Slot) -> usize {
        slot.to_bits().wrapping_add(self.shifts[slot.shard()]) as usize
    }

    /// Starts to fetch what a look needs of its viewer. The slot may be [`Slot::NONE`].
    #[inline(always)]
    pub fn prefetch_viewer(&self, slot: Slot) {
        let bot = self.all.as_ptr().wrapping_add(self.place(slot));
        prefetch(bot);
        prefetch(bot.wrapping_byte_add(offset_of!(BotSnapshot, shapes)));
    }

    /// The same for a bot that is seen.
    #[inline(always)]
    pub(super) fn prefetch_seen(&self, slot: Slot) {
        let bot = self.all.as_ptr().wrapping_add(self.place(slot));
        prefetch(bot);
        prefetch(bot.wrapping_byte_add(offset_of!(BotSnapshot, appearance)));
        if self.holds_spied_cells {
            prefetch(bot.wrapping_byte_add(offset_of!(BotSnapshot, spied)));
        }
    }
}

impl Index<Slot> for BotSnapshots {
    type Output = BotSnapshot;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &BotSnapshot {
        &self.all[self.place(slot)]
    }
}

/// One bot, as others see it and as it looks at them.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct BotSnapshot {
    pub position: Vec2,
    pub radius: f64,
    /// [`BotId::NONE`] in an empty slot.
    pub id: BotId,
    pub(super) velocity: Vec2,
    pub(super) forward: Vec2,
    pub(super) appearance: Appearance,
    /// The directions and the widths of its eyes.
    pub(super) shapes: [i16; 18],
    pub(super) own_velocity: [i16; 2],
    pub(super) clocks: [i16; 3],
    /// Its focus eye, counted from 0.
    pub(super) focus: u8,
    pub age: u32,
    /// Its values of the [`SpiedCells`], and the place among them of the cell that it spies on.
    pub(super) spied: [i16; MOST_SPIED],
    pub spies_on: Option<u8>,
}

impl BotSnapshot {
    pub const VACANT: Self = Self {
        position: Vec2::ZERO,
        radius: 0.0,
        id: BotId::NONE,
        velocity: Vec2::ZERO,
        forward: Vec2::ZERO,
        appearance: Appearance::NOTHING,
        shapes: [0; _],
        own_velocity: [0; _],
        clocks: [0; _],
        focus: 0,
        age: 0,
        spied: [0; _],
        spies_on: None,
    };

    /// Field by field, since a whole new value would not fit into the registers.
    #[inline(always)]
    pub fn copy(&mut self, bot: &Bot, spied_cells: &SpiedCells) {
        let Self {
            position,
            radius,
            id,
            velocity,
            forward,
            appearance,
            shapes,
            own_velocity,
            clocks,
            focus,
            age,
            spied,
            spies_on,
        } = self;
        *spies_on = spied_cells.read(&bot.memory, spied);
        (*position, *radius, *id) = (bot.motion.position, bot.motion.radius, bot.identity.id);
        (*velocity, *forward) = (bot.motion.velocity, bot.heading.forward);
        *appearance = Appearance::of(bot.parts().into(), &bot.memory);
        *shapes = bot.memory.get_group(&SHAPES);
        *own_velocity = description::own_velocity(&bot.memory);
        *clocks = bot.memory.get_group(&CLOCKS);
        (*focus, *age) = (eye::focus_eye(bot.memory.get(Cell::FOCUSEYE)) as u8, bot.life.age);
    }

    /// Starts to fetch the snapshot so many slots on.
    #[inline(always)]
    pub fn prefetch_after(&self, slots: usize) {
        let start = std::ptr::from_ref(self).wrapping_add(slots).cast::<[u8; 64]>();
        (0..size_of::<Self>() / 64).for_each(|line| prefetch(start.wrapping_add(line)));
    }

    #[inline(always)]
    pub(super) fn disc(&self) -> Disc {
        Disc { id: self.id, position: self.position, radius: self.radius }
    }

    #[inline(always)]
    pub(super) fn onlooker(&self) -> Onlooker {
        Onlooker { forward: self.forward, velocity: self.own_velocity }
    }

    /// Another bot, relative to this one as a viewer.
    #[inline(always)]
    pub(super) fn relative(&self, other: &Self) -> RelativeDisc {
        RelativeDisc::new(other.position - self.position, other.radius, self.radius, self.forward)
    }
}
