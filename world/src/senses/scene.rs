//! The world as it stood when bots last looked. It holds all that a look depends on, so a look can be taken later.

use darwinjit_compiler::Cell;

use super::description::Likeness;
use crate::bot::{Bot, BotId};
use crate::cells::{self, Cells};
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

    pub fn set_stage(&mut self, obstacles: &[Obstacle], day: bool) {
        obstacles.clone_into(&mut self.obstacles);
        self.day = day;
    }
}

/// One bot, as others see it and as it looks at them.
#[derive(Clone, Copy, Default)]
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
#[derive(Clone, Copy, Default)]
pub(super) struct Gaze {
    pub focus: i16,
    pub directions: [i16; 9],
    pub widths: [i16; 9],
    /// `.velup` and `.veldx`.
    pub own_velocity: [i16; 2],
}

impl Portrait {
    pub fn vacate(&mut self) {
        self.id = BotId::NONE;
    }

    #[inline]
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
                directions: bot.memory.get_all(&cells::EYE_DIRECTIONS),
                widths: bot.memory.get_all(&cells::EYE_WIDTHS),
                own_velocity: [bot.get(Cell::VELUP), bot.get(Cell::VELDX)],
            },
        }
    }
}
