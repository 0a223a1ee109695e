//! The description: what a bot learns of the thing that it sees or touches, in the `.ref` and `.in` cells and `.memval`.

use darwinjit_compiler::Cell;

use super::own::position_cells;
use crate::cells::{self, CellGroup, Cells, consecutive, joined};
use crate::math::{Vec2, count_to_cell, max, to_cell};
use crate::scenario::Obstacle;
use crate::state::BotRef;

/// `.out1` to `.out10`, which an onlooker reads as `.in1` to `.in10`.
pub(crate) const OUTS: CellGroup<10> = CellGroup::new(consecutive(Cell::OUT1));

/// The cells of an [`Appearance`], in its order.
const APPEARANCE: CellGroup<32> = CellGroup::new(joined(&[
    &[
        Cell::REFFIXED,
        Cell::REFTYPE,
        Cell::REFMULTI,
        Cell::REFSHELL,
        Cell::REFBODY,
        Cell::REFXPOS,
        Cell::REFYPOS,
    ],
    &consecutive::<8>(Cell::REFUP),
    &[
        Cell::REFNRG,
        Cell::REFAGE,
        Cell::REFAIM,
        Cell::REFTIE,
        Cell::REFPOISON,
        Cell::REFVENOM,
        Cell::REFKILLS,
    ],
    &consecutive::<10>(Cell::IN1),
]));
const MOTION: CellGroup<5> =
    CellGroup::new([Cell::REFVELSCALAR, Cell::REFVELSX, Cell::REFVELDX, Cell::REFVELDN, Cell::REFVELUP]);

/// Every cell that a description writes.
pub(crate) const CELLS: [Cell; 38] = joined(&[&APPEARANCE.cells, &MOTION.cells, &[Cell::MEMVAL]]);

/// What others can sense of a bot, apart from its memory.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    pub velocity: Vec2,
    pub energy: f64,
    pub body: f64,
    pub shell: f64,
    pub age: u32,
    pub kills: i16,
    pub signature: [i16; 11],
    pub anchored: bool,
    pub multibot: bool,
}

impl From<BotRef<'_>> for Subject {
    #[inline(always)]
    fn from(bot: BotRef) -> Self {
        Self {
            velocity: bot.motion.velocity,
            energy: bot.reserves.energy,
            body: bot.reserves.body,
            shell: bot.substances.shell,
            age: bot.life.age,
            kills: bot.life.kills,
            signature: bot.genotype.signature,
            anchored: bot.motion.anchored,
            multibot: bot.ties.multibot,
        }
    }
}

/// The part of a description that is the same for every onlooker.
#[derive(Clone, Copy)]
pub(crate) struct Appearance {
    pub features: Features,
    /// The values of [`OUTS`].
    pub outs: [i16; 10],
}

/// What a bot shows whether it wants to or not.
#[derive(Clone, Copy)]
pub(crate) struct Features([i16; 22]);

impl Appearance {
    #[inline(always)]
    pub fn of(bot: Subject, cells: &impl Cells) -> Self {
        Self { features: Features::of(bot, cells), outs: cells.get_group(&OUTS) }
    }
}

impl Features {
    pub const NOTHING: Self = Self([0; _]);

    #[inline(always)]
    pub fn of(bot: Subject, cells: &impl Cells) -> Self {
        let [up, dn, sx, dx, aimdx, aimsx, shoot, eye, ties, ..] = bot.signature;
        let [x, y, aim, poison, venom] =
            cells.get_all(&[Cell::XPOS, Cell::YPOS, Cell::AIM, Cell::POISON, Cell::VENOM]);
        Self(joined(&[
            &[bot.anchored.into(), 0, bot.multibot.into(), to_cell(bot.shell), to_cell(bot.body), x, y],
            &[up, dn, sx, dx, aimdx, aimsx, shoot, eye],
            &[to_cell(max(bot.energy, 0.0)), count_to_cell(bot.age), aim, ties, poison, venom, bot.kills],
        ]))
    }
}

/// A bot's velocity forwards and to its right, as its own cells show it.
#[inline(always)]
pub(crate) fn own_velocity(cells: &impl Cells) -> [i16; 2] {
    cells.get_all(&[Cell::VELUP, Cell::VELDX])
}

/// Another's velocity forwards and to the right, less the onlooker's [own](own_velocity).
#[inline(always)]
pub(crate) fn relative_velocity(velocity: Vec2, forward: Vec2, [up, right]: [i16; 2]) -> [i16; 2] {
    [
        to_cell(velocity.dot(forward) - f64::from(up)),
        to_cell(velocity.dot(forward.right()) - f64::from(right)),
    ]
}

/// The cell of the other bot that `.memloc` spies on.
#[inline(always)]
pub(crate) fn spied_cell(cells: &impl Cells) -> Option<Cell> {
    cells::named_by(cells.get(Cell::MEMLOC))
}

/// The bot that gets a description: the way that it faces, and its [own velocity](own_velocity).
#[derive(Clone, Copy)]
pub(crate) struct Onlooker {
    pub forward: Vec2,
    pub velocity: [i16; 2],
}

impl Onlooker {
    #[inline(always)]
    pub fn new(forward: Vec2, cells: &impl Cells) -> Self {
        Self { forward, velocity: own_velocity(cells) }
    }

    /// Its description of a bot. `spied` is the value of the [spied cell](spied_cell), if there is one.
    #[inline(always)]
    pub fn describe_bot(self, appearance: Appearance, velocity: Vec2, spied: Option<i16>) -> Description {
        Description { appearance, velocity: relative_velocity(velocity, self.forward, self.velocity), spied }
    }

    /// Its description of an obstacle, of which it sees this point.
    pub fn describe_obstacle(self, obstacle: &Obstacle, point: Vec2, field: Vec2) -> Description {
        let [x, y] = position_cells(point, field);
        let values = std::array::from_fn(|place| match APPEARANCE.cells[place] {
            Cell::REFFIXED => (obstacle.velocity == Vec2::ZERO).into(),
            Cell::REFTYPE => 1,
            Cell::REFXPOS => x,
            Cell::REFYPOS => y,
            _ => 0,
        });
        self.describe_bot(Appearance { features: Features(values), outs: [0; _] }, obstacle.velocity, Some(0))
    }
}

pub(crate) struct Description {
    appearance: Appearance,
    velocity: [i16; 2],
    /// `.memval`, if it is written at all.
    spied: Option<i16>,
}

impl Description {
    #[inline(always)]
    pub fn write(&self, cells: &mut impl Cells) {
        let [up, right] = self.velocity;
        cells.set_group(&APPEARANCE, joined(&[&self.appearance.features.0, &self.appearance.outs]));
        cells.set_group(
            &MOTION,
            [to_cell(Vec2::new(up.into(), right.into()).length()), -right, right, -up, up],
        );
        if let Some(value) = self.spied {
            cells.set(Cell::MEMVAL, value);
        }
    }
}

#[inline(always)]
pub(crate) fn clear(cells: &mut impl Cells) {
    cells.set_group(&APPEARANCE, [0; _]);
    cells.set_group(&MOTION, [0; _]);
    cells.set(Cell::MEMVAL, 0);
}
