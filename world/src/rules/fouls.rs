//! Notes the acts that a contest forbids. It changes nothing in the world, and is no part of its state.

use std::sync::{Mutex, PoisonError};

use crate::state::{Identity, SpeciesId};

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

/// The forbidden acts of the present cycle. By default no act is forbidden.
#[derive(Default)]
pub(crate) struct FoulLog {
    /// One bit for each act.
    watched: u16,
    seen: Mutex<Vec<(SpeciesId, Act)>>,
}

impl FoulLog {
    pub fn of(acts: &[Act]) -> Self {
        Self { watched: acts.iter().fold(0, |bits, &act| bits | 1 << act as u16), ..Self::default() }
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
            self.seen.lock().unwrap_or_else(PoisonError::into_inner).push((bot.species, act));
        }
    }

    /// Empties the log. The acts come in no fixed order.
    pub fn take(&mut self) -> impl Iterator<Item = (SpeciesId, Act)> {
        self.seen.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..)
    }
}
