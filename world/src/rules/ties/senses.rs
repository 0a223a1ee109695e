//! What a bot senses through a tie.

use darwinjit_compiler::Cell;

use super::selected_port;
use crate::cells::{self, CellGroup, Cells, consecutive, joined};
use crate::math::{CAP, UNITS_PER_RADIAN, Vec2, count_to_cell, min, to_cell, wrap_angle};
use crate::rules::senses::description::{Subject, own_velocity, relative_velocity};
use crate::state::{Heading, Identity, Motion, Ties};

/// `.tout1` to `.tout10`, which a partner reads as `.tin1` to `.tin10`.
const OUTS: CellGroup<10> = CellGroup::new(consecutive(Cell::TOUT1));

/// The cells of [`TieSenses`], in its order.
pub(crate) const CELLS: CellGroup<36> = CellGroup::new(joined(&[
    &consecutive::<10>(Cell::TIN1),
    &[Cell::TREFBODY, Cell::TREFXPOS, Cell::TREFYPOS],
    &[Cell::TREFVELMYSX, Cell::TREFVELMYDX, Cell::TREFVELMYDN, Cell::TREFVELMYUP],
    &[
        Cell::TREFVELSCALAR,
        Cell::TREFVELYOURSX,
        Cell::TREFVELYOURDX,
        Cell::TREFVELYOURDN,
        Cell::TREFVELYOURUP,
    ],
    &[Cell::TREFSHELL],
    &consecutive::<8>(Cell::TREFUP),
    &[Cell::TREFNRG, Cell::TREFAGE, Cell::TREFFIXED, Cell::TREFAIM],
    &[Cell::TMEMVAL],
]));

/// A bot of this age or less keeps the tie senses that it has.
const NEWBORN: u32 = 1;

/// Whether a bot's tie senses are written in the forces phase.
#[inline]
pub(crate) fn are_due(bot: Identity, age: u32) -> bool {
    bot.is_active() && age > NEWBORN
}

/// The place of the tie that `.readtie` or `.tiepres` selects for sensing. Without one, all tie senses become 0.
#[inline]
pub(crate) fn sensed_tie(ties: &Ties, cells: &impl Cells) -> Option<usize> {
    let port = selected_port(Cell::READTIE, cells);
    ties.ends.iter().position(|tie| tie.port == port)
}

/// The partner's cell that `.tmemloc` spies on.
#[inline]
pub(crate) fn spied_cell(cells: &impl Cells) -> Option<Cell> {
    cells::named_by(cells.get(Cell::TMEMLOC))
}

/// The values of the `.tref` and `.tin` cells, and of `.tmemval`.
pub(crate) struct TieSenses([i16; 36]);

impl TieSenses {
    pub const NOTHING: Self = Self([0; _]);

    /// What a bot that faces `forward` senses of a partner. `spied` is the value of the [spied cell](spied_cell).
    #[inline]
    pub fn of(
        forward: Vec2,
        cells: &impl Cells,
        partner: Subject,
        its: &impl Cells,
        spied: Option<i16>,
    ) -> Self {
        let [up, right] = relative_velocity(partner.velocity, forward, own_velocity(cells));
        let age = count_to_cell(u64::from(partner.age) + 1);
        Self(joined(&[
            &its.get_group(&OUTS),
            &[to_cell(partner.body), its.get(Cell::XPOS), its.get(Cell::YPOS)],
            &[-right, right, -up, up],
            &its.get_all(&[Cell::VELSCALAR, Cell::VELSX, Cell::VELDX, Cell::VELDN, Cell::VELUP]),
            &[to_cell(partner.shell)],
            &partner.signature[..8],
            &[to_cell(partner.energy), age, partner.anchored.into(), its.get(Cell::AIM)],
            &[spied.unwrap_or_else(|| cells.get(Cell::TMEMVAL))],
        ]))
    }

    #[inline]
    pub fn write(&self, cells: &mut impl Cells) {
        cells.set_group(&CELLS, self.0);
    }
}

/// What a bot learns of its partners once all have moved. The default is that of a bot without ties.
#[derive(Default)]
pub(crate) struct Measures {
    /// `.tieang` and `.tielen`, of the tie that `.tiepres` selects.
    angle: i16,
    gap: i16,
    /// The bodies that a multibot adds to its own for the range of its shots.
    partners_body: f64,
}

impl Measures {
    /// `partner` gives the motion and the body of the bot at the other end of the tie at a place.
    #[inline]
    pub fn take<'a>(
        motion: &Motion,
        heading: &Heading,
        ties: &Ties,
        cells: &impl Cells,
        partner: impl Fn(usize) -> (&'a Motion, f64),
    ) -> Self {
        let counted = if ties.multibot { ties.ends.len() } else { 0 };
        let mut measures =
            Self { partners_body: (0..counted).map(|tie| partner(tie).1).sum(), ..Self::default() };
        let port = cells.get(Cell::TIEPRES);
        if let Some(tie) = ties.ends.iter().rposition(|tie| tie.port == port && port != 0) {
            let other = partner(tie).0;
            let offset = other.position - motion.position;
            measures.angle = -to_cell(UNITS_PER_RADIAN * wrap_angle(offset.angle() - heading.angle));
            measures.gap = to_cell(min(offset.length(), CAP) - (motion.radius + other.radius));
        }
        measures
    }

    #[inline]
    pub fn write(&self, body: f64, ties: &mut Ties, cells: &mut impl Cells) {
        cells.set(Cell::TIEANG, self.angle);
        cells.set(Cell::TIELEN, self.gap);
        ties.organism_body = body + self.partners_body;
    }
}
