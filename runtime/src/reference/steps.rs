//! Watches the reference from outside, one token at a time.

use darwinjit_compiler::{Cell, Class, Dna, MAX_TOKENS};

use super::{Mode, Run};
use crate::{Memory, Outcome, Surroundings};

/// What a token did, and what it left.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// Its index in [`Dna::tokens`].
    pub index: usize,
    /// False if it was skipped, or is a store that was not allowed.
    pub ran: bool,
    /// `skip`, `test` or `body`.
    pub mode: &'static str,
    /// The number of the present gene.
    pub gene: i16,
    /// From the bottom to the top.
    pub integers: &'a [i32],
    /// Likewise.
    pub booleans: &'a [bool],
    /// The cell that a store wrote, with its old and its new value.
    pub write: Option<(Cell, i16, i16)>,
}

/// Does what [`run_reference`](crate::run_reference) does, and shows each step to `watch`.
pub fn run_in_steps(
    dna: &Dna,
    memory: &mut Memory,
    surroundings: &Surroundings,
    mut watch: impl FnMut(Step<'_>),
) -> Outcome {
    let mut run = Run::new(memory, surroundings);
    for (index, &token) in dna.tokens().iter().take(MAX_TOKENS).enumerate() {
        let ran = match token.class() {
            Class::Marker => true,
            Class::Store => run.mode == Mode::Body && run.booleans.top(),
            _ => run.mode != Mode::Skip,
        };
        let cell = Cell::wrapping(run.integers.top());
        let (old, charged) = (run.memory.get(cell), run.totals.tally);
        run.step(token, index as u16 + 1);
        // A store is charged for just if it writes.
        let wrote = token.class() == Class::Store && run.totals.tally != charged;
        watch(Step {
            index,
            ran,
            mode: match run.mode {
                Mode::Skip => "skip",
                Mode::Test => "test",
                Mode::Body => "body",
            },
            gene: run.gene,
            integers: run.integers.values(),
            booleans: run.booleans.values(),
            write: wrote.then(|| (cell, old, run.memory.get(cell))),
        });
    }
    Outcome(run.totals)
}
