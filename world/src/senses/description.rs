//! The description: what a bot learns of the thing that it sees or touches.

use darwinjit_compiler::Cell;
use darwinjit_runtime::Memory;

use super::own::position_cells;
use super::scene::Portrait;
use crate::bot::Bot;
use crate::cells::{self, Cells, Span, joined};
use crate::math::{Vec2, count_to_cell, max, to_cell};
use crate::scenery::Obstacle;

const LIKENESS: Span<32> = Span::new(joined(&[
    &[
        Cell::REFFIXED,
        Cell::REFTYPE,
        Cell::REFMULTI,
        Cell::REFSHELL,
        Cell::REFBODY,
        Cell::REFXPOS,
        Cell::REFYPOS,
    ],
    &cells::SEEN_SIGNATURE,
    &[
        Cell::REFNRG,
        Cell::REFAGE,
        Cell::REFAIM,
        Cell::REFTIE,
        Cell::REFPOISON,
        Cell::REFVENOM,
        Cell::REFKILLS,
    ],
    &cells::INS,
]));
const MOTION: Span<5> =
    Span::new([Cell::REFVELSCALAR, Cell::REFVELSX, Cell::REFVELDX, Cell::REFVELDN, Cell::REFVELUP]);

/// The part of a description that is the same for every onlooker, in the order of [`LIKENESS`].
#[derive(Clone, Copy)]
pub(super) struct Likeness([i16; 32]);

impl Likeness {
    pub const NOTHING: Self = Self([0; _]);

    pub fn age(&self) -> i16 {
        self.0[Cell::REFAGE.slot() - LIKENESS.0[0].slot()]
    }

    #[inline(always)]
    pub fn of(bot: &Bot) -> Self {
        let [up, dn, sx, dx, aimdx, aimsx, shoot, eye, ties, ..] = bot.signature;
        let [x, y, aim, poison, venom] =
            bot.memory.get_all(&[Cell::XPOS, Cell::YPOS, Cell::AIM, Cell::POISON, Cell::VENOM]);
        Self(joined(&[
            &[bot.anchored.into(), 0, bot.multibot.into(), to_cell(bot.shell), to_cell(bot.body), x, y],
            &[up, dn, sx, dx, aimdx, aimsx, shoot, eye],
            &[to_cell(max(bot.energy, 0.0)), count_to_cell(bot.age), aim, ties, poison, venom, bot.kills],
            &cells::OUTS.get(&bot.memory),
        ]))
    }
}

/// Another's velocity forwards and to the right, less the onlooker's own as its cells show it.
#[inline(always)]
pub(crate) fn relative_velocity(velocity: Vec2, forward: Vec2, [up, right]: [i16; 2]) -> [i16; 2] {
    [
        to_cell(velocity.dot(forward) - f64::from(up)),
        to_cell(velocity.dot(forward.right()) - f64::from(right)),
    ]
}

pub(crate) struct Description {
    likeness: Likeness,
    velocity: [i16; 2],
    /// `.memval`, where it is written at all.
    pub spied: Option<i16>,
}

impl Description {
    pub(super) const CELLS: [Cell; 38] = joined(&[&LIKENESS.0, &MOTION.0, &[Cell::MEMVAL]]);

    #[inline(always)]
    pub fn by_touch(bot: &Bot, other: &Bot) -> Self {
        let velocity =
            relative_velocity(other.velocity, bot.forward, [bot.get(Cell::VELUP), bot.get(Cell::VELDX)]);
        Self { likeness: Likeness::of(other), velocity, spied: None }
    }

    #[inline(always)]
    pub(super) fn by_sight(viewer: &Portrait, other: &Portrait) -> Self {
        let velocity = relative_velocity(other.velocity, viewer.forward, viewer.gaze.own_velocity);
        Self { likeness: other.likeness, velocity, spied: None }
    }

    pub(super) fn of_obstacle(viewer: &Portrait, obstacle: &Obstacle, point: Vec2, field: Vec2) -> Self {
        let [x, y] = position_cells(point, field);
        let likeness = LIKENESS.0.map(|cell| match cell {
            Cell::REFFIXED => (obstacle.velocity == Vec2::ZERO).into(),
            Cell::REFTYPE => 1,
            Cell::REFXPOS => x,
            Cell::REFYPOS => y,
            _ => 0,
        });
        let velocity = relative_velocity(obstacle.velocity, viewer.forward, viewer.gaze.own_velocity);
        Self { likeness: Likeness(likeness), velocity, spied: Some(0) }
    }

    #[inline(always)]
    pub fn write(&self, memory: &mut Memory) {
        let [up, right] = self.velocity;
        LIKENESS.set(memory, self.likeness.0);
        MOTION.set(memory, [to_cell(Vec2::new(up.into(), right.into()).length()), -right, right, -up, up]);
        if let Some(value) = self.spied {
            memory.set(Cell::MEMVAL, value);
        }
    }

    #[inline(always)]
    pub(super) fn clear(memory: &mut Memory) {
        LIKENESS.set(memory, [0; _]);
        MOTION.set(memory, [0; _]);
        memory.clear(Cell::MEMVAL);
    }
}
