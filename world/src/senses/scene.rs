//! The world as it stood when bots last looked. It holds all that a look depends on, so a look can be taken later.

use darwinjit_compiler::Cell;

use super::description::Likeness;
use crate::bot::{Bot, BotId};
use crate::cells;
use crate::math::Vec2;
use crate::parallel::Sharded;
use crate::scenery::Obstacle;
use crate::space::{Grid, Lanes};

pub(crate) struct Scene {
    /// Under the slots that the bots had then.
    pub portraits: Sharded<Portrait>,
    pub grid: Grid,
    pub obstacles: Vec<Obstacle>,
    pub day: bool,
}

impl Scene {
    pub fn new(lanes: Lanes) -> Self {
        Self { portraits: Sharded::default(), grid: Grid::new(lanes), obstacles: Vec::new(), day: true }
    }

    #[cfg(test)]
    pub fn everyone(&self) -> Vec<crate::parallel::Slot> {
        let seats = self.portraits.iter().enumerate().flat_map(|(shard, portraits)| {
            (0..portraits.len()).map(move |index| crate::parallel::Slot::new(shard, index))
        });
        seats.filter(|&slot| self.portraits[slot].id != BotId::NONE).collect()
    }

    pub fn set_stage(&mut self, obstacles: &[Obstacle], day: bool) {
        obstacles.clone_into(&mut self.obstacles);
        self.day = day;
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
}

/// The cells that shape a look.
#[derive(Clone, Copy)]
pub(super) struct Gaze {
    pub focus: i16,
    pub shapes: [i16; 18],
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
    };

    #[inline(always)]
    pub fn prefetch(&self) {
        Self::fetch(self);
    }

    #[inline(always)]
    pub(super) fn prefetch_likeness(&self) {
        darwinjit_runtime::prefetch(&self.likeness);
    }

    /// Starts to fetch the portrait so many slots on.
    #[inline(always)]
    pub fn prefetch_after(&self, slots: usize) {
        Self::fetch(std::ptr::from_ref(self).wrapping_add(slots));
    }

    #[inline(always)]
    fn fetch(portrait: *const Self) {
        let start = portrait.cast::<[u8; 64]>();
        (0..size_of::<Self>() / 64).for_each(|line| darwinjit_runtime::prefetch(start.wrapping_add(line)));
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
        }
    }
}
