//! When the world writes or clears a sysvar's cell.

/// What the world does to a named cell between two runs of the DNA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Upkeep {
    /// A command that acts once.
    Consumed,
    /// News that the world publishes every cycle.
    Rewritten,
    /// The world never writes it.
    Untouched,
    /// News of a tied partner.
    FromTie,
    /// The same, but left as it is while the bot names no cell of the partner.
    FromTieCell,
    /// News of what the bot sees.
    FromSight,
    /// News of a touch.
    FromContact,
    /// News of a hit by a shot.
    FromShot,
    /// A fact about the genome.
    FromGenome,
    /// The angle or length of a tie, which is both a sense and a command.
    TieShape,
    /// An order to make something, which waits until the bot can pay.
    Made,
    /// Anything else, in words for the manual. What DNA stores in such a cell may last.
    Other(&'static str),
}

impl Upkeep {
    /// Whether the world replaces whatever DNA stores in the cell before the next run, without acting on it.
    pub(super) const fn overwrites(self) -> bool {
        use Upkeep::*;
        matches!(self, Rewritten | FromTie | FromSight | FromContact | FromShot)
    }

    /// The words for the manual.
    pub(super) const fn description(self) -> &'static str {
        match self {
            Upkeep::Consumed => "cleared every cycle, once used",
            Upkeep::Rewritten => "rewritten every cycle",
            Upkeep::Untouched => "never touched",
            Upkeep::FromTie | Upkeep::FromTieCell => {
                "from age 2, rewritten every cycle from the tie chosen by readtie; cleared when there is no such tie; also filled when the bot makes a tie"
            }
            Upkeep::FromSight => {
                "cleared after the DNA runs; set from what the focus eye sees or the bot collides with"
            }
            Upkeep::FromContact => "cleared after the DNA runs; set by a contact",
            Upkeep::FromShot => "cleared after the DNA runs; set by a shot that lands",
            Upkeep::FromGenome => "written when the genome is loaded, inherited or changed",
            Upkeep::TieShape => {
                "rewritten every cycle while that tie is hardened; obeyed only after a two-operand store"
            }
            Upkeep::Made => "cleared once used; kept while energy is 0 or less",
            Upkeep::Other(words) => words,
        }
    }
}
