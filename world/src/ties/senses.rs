//! What a bot senses through a tie.

use darwinjit_compiler::Cell;

use crate::bot::Bot;
use crate::cells::{self, Cells, Span, joined};
use crate::math::{CAP, UNITS_PER_RADIAN, count_to_cell, min, to_cell, wrap_angle};
use crate::parallel::Sharded;
use crate::senses::{Observer, relative_velocity};

const READINGS: Span<36> = Span::new(joined(&[
    &cells::TIE_INS,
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
    &cells::TIED_SIGNATURE,
    &[Cell::TREFNRG, Cell::TREFAGE, Cell::TREFFIXED, Cell::TREFAIM],
    &[Cell::TMEMVAL],
]));

/// The `.tref` and `.tin` cells, and `.tmemval`.
pub(crate) struct TieSenses([i16; 36]);

impl TieSenses {
    pub const CELLS: [Cell; 36] = READINGS.0;
    pub const NOTHING: Self = Self([0; _]);

    /// A bot of this age or less skips the step.
    const NEWBORN: u32 = 1;

    #[inline]
    pub fn are_due(bot: &Bot) -> bool {
        bot.is_active() && bot.age > Self::NEWBORN
    }

    /// Through the tie that `.readtie` or `.tiepres` selects.
    #[inline]
    pub fn read(bot: &Bot, bots: &Sharded<Bot>, observer: &Observer) -> Self {
        let port = bot.port_in(Cell::READTIE);
        let partner = bot.ties.iter().find(|tie| tie.port == port).map(|tie| &bots[tie.partner]);
        partner.map_or(Self::NOTHING, |partner| {
            Self::of(bot, partner, partner.age, |cell| observer.peek(partner, cell))
        })
    }

    /// `peek` reads a cell of the partner.
    #[inline]
    pub(super) fn of(bot: &Bot, partner: &Bot, age: u32, peek: impl Fn(Cell) -> i16) -> Self {
        let [up, right] =
            relative_velocity(partner.velocity, bot.forward, [bot.get(Cell::VELUP), bot.get(Cell::VELDX)]);
        let spied = cells::named_by(bot.get(Cell::TMEMLOC)).map(peek);
        let age = count_to_cell(u64::from(age) + 1);
        Self(joined(&[
            &cells::TIE_OUTS.get(&partner.memory),
            &[to_cell(partner.body), partner.get(Cell::XPOS), partner.get(Cell::YPOS)],
            &[-right, right, -up, up],
            &partner.memory.get_all(&[Cell::VELSCALAR, Cell::VELSX, Cell::VELDX, Cell::VELDN, Cell::VELUP]),
            &[to_cell(partner.shell)],
            &partner.signature[..8],
            &[to_cell(partner.energy), age, partner.anchored.into(), partner.get(Cell::AIM)],
            &[spied.unwrap_or_else(|| bot.get(Cell::TMEMVAL))],
        ]))
    }

    #[inline]
    pub fn write(&self, bot: &mut Bot) {
        READINGS.set(&mut bot.memory, self.0);
        bot.tie_sensed = true;
    }

    /// The same step for a bot without ties.
    #[inline]
    pub fn clear(bot: &mut Bot) {
        if bot.tie_sensed && Self::are_due(bot) {
            Self::NOTHING.write(bot);
            bot.tie_sensed = false;
        }
    }
}

/// What a bot learns of its partners after all have moved.
#[derive(Default)]
pub(crate) struct Gauge {
    angle: i16,
    gap: i16,
    /// The bodies that a multibot adds to its own for the range of its shots.
    partners_body: f64,
}

impl Gauge {
    #[inline]
    pub fn read(bot: &Bot, bots: &Sharded<Bot>) -> Self {
        let bodies = bot.ties.iter().filter(|_| bot.multibot).map(|tie| bots[tie.partner].body);
        let mut gauge = Self { partners_body: bodies.sum(), ..Self::default() };
        let port = bot.get(Cell::TIEPRES);
        if let Some(tie) = bot.ties.iter().rfind(|tie| tie.port == port && port != 0) {
            let partner = &bots[tie.partner];
            let offset = partner.position - bot.position;
            gauge.angle = -to_cell(UNITS_PER_RADIAN * wrap_angle(offset.angle() - bot.heading));
            gauge.gap = to_cell(min(offset.length(), CAP) - (bot.radius + partner.radius));
        }
        gauge
    }

    #[inline]
    pub fn write(&self, bot: &mut Bot) {
        bot.set(Cell::TIEANG, self.angle);
        bot.set(Cell::TIELEN, self.gap);
        bot.organism_body = bot.body + self.partners_body;
    }
}
