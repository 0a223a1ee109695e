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
use crate::rules::senses::description::{self, Appearance, Features, OUTS, Onlooker};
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
}

impl Default for BotSnapshots {
    fn default() -> Self {
        Self { all: Vec::new(), shifts: Box::new([0; _]) }
    }
}

impl BotSnapshots {
    /// Returns a place for each slot, shard by shard, for the caller to fill.
    pub fn open(&mut self, bots: &Bots) -> SmallVec<[&mut [BotSnapshot]; 32]> {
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

    /// Gives `None` for [`Slot::NONE`].
    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Option<&BotSnapshot> {
        self.all.get(self.place(slot))
    }

    /// Starts to fetch where a bot is and how large.
    #[inline(always)]
    pub(super) fn prefetch_disc(&self, slot: Slot) {
        prefetch(self.all.as_ptr().wrapping_add(self.place(slot)));
    }

    /// Starts to fetch a bot, and its [`Extras`] if it is likely to have any. The slot may be [`Slot::NONE`].
    #[inline(always)]
    pub fn prefetch(&self, slot: Slot, with_extras: bool) {
        BotSnapshot::prefetch(self.all.as_ptr().wrapping_add(self.place(slot)), with_extras);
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
    features: Features,
    pub(super) own_velocity: [i16; 2],
    pub(super) clocks: [i16; 3],
    /// Its focus eye, counted from 0.
    pub(super) focus: u8,
    /// If not, its extras are [`Extras::NONE`], whatever the field holds.
    pub(super) has_extras: bool,
    pub age: u32,
    /// The place among the [`SpiedCells`] of the cell that it spies on.
    pub spies_on: Option<u8>,
    extras: Extras,
}

/// What an [ordinary](crate::fast::ordinary) bot does without, in a cache line of its own.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Extras {
    /// The directions and the widths of its eyes.
    pub shapes: [i16; 18],
    outs: [i16; 10],
    /// Its values of the [`SpiedCells`].
    pub spied: [i16; MOST_SPIED],
}

impl Extras {
    const NONE: Self = Self { shapes: [0; _], outs: [0; _], spied: [0; _] };
}

impl BotSnapshot {
    pub const VACANT: Self = Self {
        position: Vec2::ZERO,
        radius: 0.0,
        id: BotId::NONE,
        velocity: Vec2::ZERO,
        forward: Vec2::ZERO,
        features: Features::NOTHING,
        own_velocity: [0; _],
        clocks: [0; _],
        focus: 0,
        has_extras: false,
        age: 0,
        spies_on: None,
        extras: Extras::NONE,
    };

    /// Field by field, since a whole new value would not fit into the registers.
    #[inline(always)]
    pub fn copy(&mut self, bot: &Bot, spied_cells: &SpiedCells) {
        let (Bot { motion, memory, .. }, extras) = (bot, &mut self.extras);
        (self.position, self.radius, self.id) = (motion.position, motion.radius, bot.identity.id);
        (self.velocity, self.forward) = (motion.velocity, bot.heading.forward);
        self.features = Features::of(bot.parts().into(), memory);
        self.own_velocity = description::own_velocity(memory);
        (self.clocks, self.age) = (memory.get_group(&CLOCKS), bot.life.age);
        if bot.senses.is_ordinary & spied_cells.is_empty() {
            (self.has_extras, self.focus, self.spies_on) = (false, eye::focus_eye(0) as u8, None);
        } else {
            (self.has_extras, self.focus) = (true, eye::focus_eye(memory.get(Cell::FOCUSEYE)) as u8);
            self.spies_on = spied_cells.read(memory, &mut extras.spied);
            (extras.shapes, extras.outs) = (memory.get_group(&SHAPES), memory.get_group(&OUTS));
        }
    }

    #[inline(always)]
    fn prefetch(bot: *const Self, with_extras: bool) {
        prefetch(bot);
        prefetch(bot.wrapping_byte_add(offset_of!(Self, features)));
        prefetch(bot.wrapping_byte_add(usize::from(with_extras) * offset_of!(Self, extras)));
    }

    /// Starts to fetch the snapshot so many slots on.
    #[inline(always)]
    pub fn prefetch_after(&self, slots: usize, with_extras: bool) {
        Self::prefetch(std::ptr::from_ref(self).wrapping_add(slots), with_extras);
    }

    #[inline(always)]
    pub(super) fn extras(&self) -> &Extras {
        std::hint::select_unpredictable(self.has_extras, &self.extras, &Extras::NONE)
    }

    #[inline(always)]
    pub(super) fn appearance(&self) -> Appearance {
        Appearance { features: self.features, outs: self.extras().outs }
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
