//! Ties: springs between two bots, and channels for senses, memory writes and goods.

pub(crate) mod commands;
pub(crate) mod making;
pub(crate) mod senses;
pub(crate) mod sharing;
pub(crate) mod springs;
mod transfer;

use darwinjit_compiler::Cell;

use crate::cells::{self, Cells};
use crate::rules::Cycle;
use crate::rules::meals::Way;
use crate::state::{
    Afflictions, Behaviour, BotHistory, BotId, Genotype, Heading, Identity, Life, Motion, Reserves,
    SpeciesId, Substances, Ties,
};

/// The parts of a bot that its ties can read and change.
pub(crate) struct TiedBot<'a, C> {
    pub identity: &'a Identity,
    pub heading: &'a Heading,
    pub genotype: &'a Genotype,
    pub motion: &'a mut Motion,
    pub reserves: &'a mut Reserves,
    pub substances: &'a mut Substances,
    pub life: &'a mut Life,
    pub afflictions: &'a mut Afflictions,
    pub ties: &'a mut Ties,
    pub history: &'a mut BotHistory,
    pub behaviour: &'a mut Behaviour,
    pub cells: &'a mut C,
}

impl<C> TiedBot<'_, C> {
    /// Notes energy that has come from a partner, if there was any.
    fn note_gain(&mut self, energy: f64, source: &Identity, cycle: &Cycle) {
        if energy > 0.0 {
            self.behaviour.recent.energy_from_ties += energy;
            cycle.meals.note(self.identity.species, source.species, Way::Tie, energy);
        }
    }
}

/// Borrows a [`TiedBot`] from the bot of either stepper, with these cells.
macro_rules! tied_bot {
    ($bot:ident, $cells:expr) => {
        $crate::rules::ties::TiedBot {
            identity: &$bot.identity,
            heading: &$bot.heading,
            genotype: &$bot.genotype,
            motion: &mut $bot.motion,
            reserves: &mut $bot.reserves,
            substances: &mut $bot.substances,
            life: &mut $bot.life,
            afflictions: &mut $bot.afflictions,
            ties: &mut $bot.ties,
            history: &mut $bot.history,
            behaviour: &mut $bot.behaviour,
            cells: $cells,
        }
    };
}
pub(crate) use tied_bot;

/// Removes a bot's end of its tie to a partner, if it has one. The ends after it move up in the list.
pub(crate) fn untie(ties: &mut Ties, partner: BotId, cells: &mut impl Cells) {
    let Some(place) = ties.place_of(partner) else { return };
    let lost = ties.ends.remove(place);
    cells.set(Cell::NUMTIES, ties.ends.len() as i16);
    if cells.get(Cell::TIEPRES) == lost.port {
        cells.set(Cell::TIEPRES, place.checked_sub(1).map_or(0, |before| ties.ends[before].port));
    }
}

/// The port that `.tienum` or `.readtie` selects. If that cell holds 0, `.tiepres` does.
#[inline]
fn selected_port(selector: Cell, cells: &impl Cells) -> i16 {
    if cells.get(selector) != 0 { cells.get(selector) } else { cells.get(Cell::TIEPRES) }
}

/// A write to a partner's memory.
#[derive(Clone, Copy)]
pub(crate) struct Write {
    /// The place in the writer's list of the tie that carries it.
    pub tie: usize,
    cell: Cell,
    value: i16,
    writer: SpeciesId,
}

impl Write {
    pub fn make(self, partner: Identity, cells: &mut impl Cells, cycle: &Cycle) {
        cells.poke(self.cell, self.value);
        if partner.species != self.writer {
            cycle.fouls.note_planted(partner.id, self.cell, self.value);
        }
    }
}

/// Takes the write that `.tienum`, `.tieloc` and `.tieval` order, if one of the bot's ties can carry it.
#[inline]
pub(crate) fn take_write(bot: Identity, ties: &Ties, cells: &mut impl Cells) -> Option<Write> {
    let port = Some(cells.get(Cell::TIENUM)).filter(|&port| port != 0 && bot.is_active())?;
    let cell = cells::named_by(cells.get(Cell::TIELOC))?;
    let tie = ties.ends.iter().position(|tie| tie.port == port)?;
    cells.set(Cell::TIELOC, 0);
    Some(Write { tie, cell, value: cells.take(Cell::TIEVAL), writer: bot.species })
}
