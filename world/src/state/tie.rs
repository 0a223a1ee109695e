//! Ties. Each of the two bots keeps its own end, and whatever changes a shared property changes both.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::BotId;

/// Checkpoints store the position of a kind in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum TieKind {
    Birth,
    Soft,
    Hard,
}

/// One end of a tie. Checkpoints store these fields in this order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tie {
    pub partner: BotId,
    /// The number by which this bot names the tie.
    pub port: i16,
    pub kind: TieKind,
    /// Whether this bot made it.
    pub made: bool,
    /// The cycles since it was made. The count stops when it hardens.
    pub age: u8,
    pub stiffness: u8,
    pub rest_length: f64,
    /// The angle that this bot keeps between its heading and the partner, if it keeps one.
    pub lock: Option<f64>,
}

/// A bot's ties, and what it is because of them.
#[derive(Clone, Debug, Default, PartialEq)]
#[repr(C)]
pub(crate) struct Ties {
    /// In the order of their making.
    pub ends: SmallVec<[Tie; 1]>,
    /// Its own body and, in a multibot, those of its partners. The range of its shots follows this.
    pub organism_body: f64,
    /// It becomes a multibot when a tie hardens, and stays one until it has no tie left.
    pub multibot: bool,
    /// One bit for each of `.tieang1` to `.tielen4` that its DNA has stored into and no tie has obeyed yet.
    pub stored: u8,
}

impl Ties {
    /// Where in the list its tie to this bot stands.
    #[inline]
    pub fn place_of(&self, partner: BotId) -> Option<usize> {
        self.ends.iter().position(|tie| tie.partner == partner)
    }

    /// The number of ties, plus one. Some prices are divided by it.
    #[inline]
    pub fn sharers(&self) -> f64 {
        (self.ends.len() + 1) as u32 as f64
    }
}
