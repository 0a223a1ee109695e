//! The world as it stood when bots last looked. It holds all that a look depends on, so a look can be taken later.

use std::mem::offset_of;
use std::ops::Index;

use darwinjit_compiler::Cell;
use darwinjit_runtime::prefetch;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::description::Likeness;
use crate::bot::{Bot, BotId};
use crate::cells::{self, Span};
use crate::math::Vec2;
use crate::parallel::{Sharded, Slot, as_shared};
use crate::scenery::Obstacle;
use crate::space::{Grid, Lanes};

pub(crate) struct Scene {
    pub portraits: Portraits,
    pub grid: Grid,
    pub obstacles: Vec<Obstacle>,
    pub day: bool,
}

impl Scene {
    pub fn new(lanes: Lanes) -> Self {
        Self { portraits: Portraits::default(), grid: Grid::new(lanes), obstacles: Vec::new(), day: true }
    }

    #[cfg(test)]
    pub fn everyone(&self) -> Vec<Slot> {
        self.grid.meeting(crate::math::Rect::around(Vec2::ZERO, 1e9))
    }

    pub fn set_stage(&mut self, obstacles: &[Obstacle], day: bool) {
        obstacles.clone_into(&mut self.obstacles);
        self.day = day;
    }
}

/// One list, under the slots that the bots had then.
pub(crate) struct Portraits {
    all: Vec<Portrait>,
    /// By shard, what turns a slot into a place in the list.
    shifts: Box<[u32; Slot::MAX_SHARDS + 1]>,
}

impl Default for Portraits {
    fn default() -> Self {
        Self { all: Vec::new(), shifts: Box::new([0; _]) }
    }
}

impl Portraits {
    /// Gives a place for each slot, shard by shard. What the places hold is stale.
    pub fn open(&mut self, bots: &Sharded<Bot>) -> SmallVec<[&mut [Portrait]; 32]> {
        let (total, mut first) = (bots.total(), 0u32);
        if self.all.len() < total || self.all.len() > 2 * total + 64 {
            self.all = Vec::new();
            let vacant = rayon::iter::repeat_n(Portrait::VACANT, total + total / 16).with_min_len(1024);
            as_shared(|| self.all.par_extend(vacant));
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
        let portrait = self.all.as_ptr().wrapping_add(self.place(slot));
        prefetch(portrait);
        prefetch(portrait.wrapping_byte_add(offset_of!(Portrait, gaze)));
    }

    /// The same for where a bot stands.
    #[inline(always)]
    pub(super) fn prefetch_place(&self, slot: Slot) {
        prefetch(self.all.as_ptr().wrapping_add(self.place(slot)));
    }

    /// The same for what is seen.
    #[inline(always)]
    pub(super) fn prefetch_seen(&self, slot: Slot) {
        let portrait = self.all.as_ptr().wrapping_add(self.place(slot));
        prefetch(portrait);
        prefetch(portrait.wrapping_byte_add(offset_of!(Portrait, likeness)));
    }
}

impl Index<Slot> for Portraits {
    type Output = Portrait;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &Portrait {
        &self.all[self.place(slot)]
    }
}

/// One bot, as others see it and as it looks at them.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Portrait {
    pub position: Vec2,
    pub radius: f64,
    /// [`BotId::NONE`] in an empty slot.
    pub id: BotId,
    pub(super) velocity: Vec2,
    pub(super) forward: Vec2,
    pub(super) likeness: Likeness,
    pub(super) gaze: Gaze,
    /// The [`CLOCKS`].
    pub(super) clocks: [i16; 3],
}

/// The cells that ageing and the sun may have changed by the time that spies and new ties read them.
pub(super) const CLOCKS: Span<3> = Span::new([Cell::ROBAGE, Cell::TIMER, Cell::DAYTIME]);

/// The cells that shape a look.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Gaze {
    pub shapes: [i16; 18],
    pub focus: i16,
    /// `.velup` and `.veldx`.
    pub own_velocity: [i16; 2],
}

impl Portrait {
    pub const VACANT: Self = Self {
        position: Vec2::ZERO,
        radius: 0.0,
        id: BotId::NONE,
        velocity: Vec2::ZERO,
        forward: Vec2::ZERO,
        likeness: Likeness::NOTHING,
        gaze: Gaze { focus: 0, shapes: [0; _], own_velocity: [0; _] },
        clocks: [0; _],
    };

    /// Starts to fetch the portrait so many slots on.
    #[inline(always)]
    pub fn prefetch_after(&self, slots: usize) {
        let start = std::ptr::from_ref(self).wrapping_add(slots).cast::<[u8; 64]>();
        (0..size_of::<Self>() / 64).for_each(|line| prefetch(start.wrapping_add(line)));
    }

    /// Its age, as far as a cell can show it.
    pub fn age(&self) -> u32 {
        self.likeness.age() as u32
    }

    pub fn vacate(&mut self) {
        self.id = BotId::NONE;
    }

    #[inline(always)]
    pub fn of(bot: &Bot) -> Self {
        Self {
            position: bot.position,
            radius: bot.radius,
            id: bot.id,
            velocity: bot.velocity,
            forward: bot.forward,
            likeness: Likeness::of(bot),
            gaze: Gaze {
                focus: bot.get(Cell::FOCUSEYE),
                shapes: cells::EYE_SHAPES.get(&bot.memory),
                own_velocity: [bot.get(Cell::VELUP), bot.get(Cell::VELDX)],
            },
            clocks: CLOCKS.get(&bot.memory),
        }
    }
}
