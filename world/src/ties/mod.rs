//! Ties: springs between two bots, and channels for senses, memory writes and goods.
//!
//! Each end keeps a copy of the tie. Whatever changes a shared part changes both copies.

mod commands;
mod making;
mod senses;
mod sharing;
mod springs;
mod transfer;

use darwinjit_compiler::Cell;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub(crate) use self::commands::{command_alone, command_together, despairs, needs_partners};
pub(crate) use self::making::{attempt, make_birth_tie, pay_for_tie, within_reach};
pub(crate) use self::senses::{Gauge, TieSenses};
pub(crate) use self::springs::{Partner, pull};
use crate::bot::{Bot, BotId};
use crate::cells;
use crate::parallel::Slot;
use crate::record::are_tame;

pub(crate) const MOST_TIES: usize = 9;
/// The clock of a `multibot_only` founder, and its ceiling.
pub(crate) const FULL_PATIENCE: u8 = 210;

pub(crate) type Ties = SmallVec<[Tie; 1]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum TieKind {
    Birth,
    Soft,
    Hard,
}

/// One end of a tie.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Tie {
    pub partner_id: BotId,
    #[serde(skip)]
    pub partner: Slot,
    /// The number by which this bot names the tie.
    port: i16,
    pub kind: TieKind,
    /// Whether this bot made it.
    made: bool,
    /// Cycles since it was made, counted until it hardens.
    age: u8,
    stiffness: u8,
    rest_length: f64,
    /// The angle that this bot keeps between its heading and the partner.
    lock: Option<f64>,
}

impl Tie {
    pub fn is_sound(&self) -> bool {
        are_tame([self.rest_length].into_iter().chain(self.lock))
    }
}

impl Bot {
    #[inline]
    pub fn tie_to(&self, partner: BotId) -> Option<usize> {
        self.ties.iter().position(|tie| tie.partner_id == partner)
    }

    /// Removes this bot's end of a tie.
    pub fn untie(&mut self, partner: BotId) {
        let Some(place) = self.tie_to(partner) else { return };
        let lost = self.ties.remove(place);
        self.set(Cell::NUMTIES, self.ties.len() as i16);
        if self.get(Cell::TIEPRES) == lost.port {
            self.set(Cell::TIEPRES, place.checked_sub(1).map_or(0, |before| self.ties[before].port));
        }
    }

    /// The port that the cell names, or `.tiepres` if it holds 0.
    #[inline]
    fn port_in(&self, cell: Cell) -> i16 {
        if self.get(cell) != 0 { self.get(cell) } else { self.get(Cell::TIEPRES) }
    }

    #[inline]
    fn gap_to(&self, other: &Bot) -> f64 {
        (other.position - self.position).length() - (self.radius + other.radius)
    }
}

/// A write to a partner's memory.
#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub target: Slot,
    pub writer: BotId,
    pub cell: Cell,
    pub value: i16,
}

/// Takes the write that a bot has ordered, if one of its ties can carry it.
#[inline]
pub(crate) fn take_write(bot: &mut Bot) -> Option<Write> {
    let port = Some(bot.get(Cell::TIENUM)).filter(|&port| port != 0)?;
    let cell = cells::named_by(bot.get(Cell::TIELOC))?;
    let target = bot.ties.iter().find(|tie| tie.port == port)?.partner;
    bot.set(Cell::TIELOC, 0);
    Some(Write { target, writer: bot.id, cell, value: bot.take(Cell::TIEVAL) })
}
