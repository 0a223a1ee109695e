//! Notes the acts that a contest forbids. It changes nothing in the world, and is no part of its state.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use darwinjit_compiler::Cell;

use crate::state::{BotId, Identity, SpeciesId};

/// Something that a class of contest can forbid. It counts when it takes effect, not when it is ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    /// Making a virus.
    Virus,
    /// Giving or taking energy or body through a tie with a living bot of another species.
    TieFeeding,
    /// Making shell.
    Shell,
    /// Making slime.
    Slime,
    /// Making venom.
    Venom,
    /// Making poison.
    Poison,
    /// Making a tie with `.tie`.
    Tie,
    /// Firing a memory shot.
    MemoryShot,
    /// Having a child by sex.
    Sex,
    /// Deleting a gene with `.delgene`.
    GeneDeletion,
}

impl Act {
    /// The act in words, as in `making shell`.
    pub fn words(self) -> &'static str {
        match self {
            Self::Virus => "making a virus",
            Self::TieFeeding => "feeding through a tie",
            Self::Shell => "making shell",
            Self::Slime => "making slime",
            Self::Venom => "making venom",
            Self::Poison => "making poison",
            Self::Tie => "making a tie",
            Self::MemoryShot => "firing a memory shot",
            Self::Sex => "sexual reproduction",
            Self::GeneDeletion => "deleting a gene",
        }
    }

    /// The cell that orders it, and the values that do.
    pub fn orders(self) -> (Cell, &'static [RangeInclusive<i16>]) {
        const POSITIVE: &[RangeInclusive<i16>] = &[1..=i16::MAX];
        match self {
            Self::Virus => (Cell::MKVIRUS, POSITIVE),
            Self::TieFeeding => (Cell::TIELOC, &[-1..=-1, -6..=-6]),
            Self::Shell => (Cell::MKSHELL, POSITIVE),
            Self::Slime => (Cell::MKSLIME, POSITIVE),
            Self::Venom => (Cell::MKVENOM, POSITIVE),
            Self::Poison => (Cell::MKPOISON, POSITIVE),
            Self::Tie => (Cell::TIE, &[i16::MIN..=-1, 1..=i16::MAX]),
            Self::MemoryShot => (Cell::SHOOT, POSITIVE),
            Self::Sex => (Cell::SEXREPRO, POSITIVE),
            Self::GeneDeletion => (Cell::DELGENE, POSITIVE),
        }
    }

    /// Whether this value in this cell can bring the act about. Feeding also needs a partner and an amount.
    fn can_follow_from(self, cell: Cell, value: i16) -> bool {
        let (order, values) = self.orders();
        cell == order && values.iter().any(|values| values.contains(&value))
            || self == Self::TieFeeding && [Cell::TIENUM, Cell::TIEVAL].contains(&cell) && value != 0
    }
}

/// The forbidden acts of the present cycle. By default no act is forbidden.
#[derive(Default)]
pub(crate) struct FoulLog {
    /// One bit for each act.
    watched: u16,
    /// The acts that are no foul if something other than the bot's DNA has ordered them.
    excusable: Vec<Act>,
    seen: Mutex<Vec<(Identity, Act)>>,
    /// What has been written into bots from outside, and can bring such an act about.
    planted: Mutex<BTreeMap<(BotId, Cell), i16>>,
}

impl FoulLog {
    pub fn of(acts: &[Act]) -> Self {
        Self { watched: acts.iter().fold(0, |bits, &act| bits | 1 << act as u16), ..Self::default() }
    }

    pub fn excuse(&mut self, acts: &[Act]) {
        self.excusable = acts.to_vec();
    }

    #[inline(always)]
    pub fn note(&self, bot: Identity, act: Act) {
        if self.watched & 1 << act as u16 != 0 {
            self.record(bot, act);
        }
    }

    #[cold]
    fn record(&self, bot: Identity, act: Act) {
        if bot.is_alive() && !bot.is_plant() {
            self.seen.lock().unwrap_or_else(PoisonError::into_inner).push((bot, act));
        }
    }

    /// Notes a value that another species, a toxin or waste has written into a bot.
    #[inline(always)]
    pub fn note_planted(&self, victim: BotId, cell: Cell, value: i16) {
        if self.excusable.iter().any(|act| act.can_follow_from(cell, value)) {
            self.planted.lock().unwrap_or_else(PoisonError::into_inner).insert((victim, cell), value);
        }
    }

    /// Empties the log, and gives the acts that have no excuse, in no fixed order. `read` gives a cell of a bot, since a
    /// planted value is an excuse for as long as it stays in its cell.
    pub fn take(&self, read: impl Fn(BotId, Cell) -> Option<i16>) -> Vec<(SpeciesId, Act)> {
        let mut planted = self.planted.lock().unwrap_or_else(PoisonError::into_inner);
        let has_no_excuse = |&(bot, act): &(Identity, Act)| {
            let own = planted.range((bot.id, Cell::UP)..).take_while(|((victim, _), _)| *victim == bot.id);
            own.into_iter().all(|(&(_, cell), &value)| !act.can_follow_from(cell, value))
        };
        let seen = std::mem::take(&mut *self.seen.lock().unwrap_or_else(PoisonError::into_inner));
        let fouls = seen.into_iter().filter(has_no_excuse).map(|(bot, act)| (bot.species, act)).collect();
        planted.retain(|&(victim, cell), value| read(victim, cell) == Some(*value));
        fouls
    }
}
