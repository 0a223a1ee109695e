//! Shorter DNA that does the same.
//!
//! A round surveys the genome forward, and then walks it backward with what the rest of the run can see. Each
//! round is linear, and opens the way for the next.

mod demand;
mod markers;
mod signature;
mod text;
mod words;

use super::tokens_that_run;
use crate::words::Marker;
use crate::{Dna, MAX_TOKENS, Token};

/// Real genomes settle within ten. This bounds the time for one that is made to give up a word a round.
const MOST_ROUNDS: usize = 32;

/// What must stay as it is, besides what a run does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Keep {
    /// [`Dna::signature`]
    pub signature: bool,
    /// The number of genes, and which is which.
    pub gene_numbers: bool,
}

/// A token of the result, and the index of the one that it stands for.
#[derive(Clone, Copy)]
struct Kept {
    token: Token,
    origin: usize,
}

impl Kept {
    fn added(token: Token) -> Kept {
        Kept { token, origin: usize::MAX }
    }
}

/// What [`simplify`] makes of a genome.
pub struct Simplified {
    dna: Dna,
    origins: Vec<usize>,
}

impl Simplified {
    /// The shorter genome.
    pub fn dna(&self) -> &Dna {
        &self.dna
    }

    /// The index in the original of the token that the one at `index` stands for. Each `rnd` and `rndstore` has one.
    pub fn origin(&self, index: usize) -> Option<usize> {
        self.origins.get(index).copied().filter(|&origin| origin != usize::MAX)
    }
}

/// DNA that is no longer, and from every memory leaves the same tie flags and the same cells but for `.thisgene`,
/// if each `rnd` and `rndstore` that stays gets the draw that it got before.
pub fn simplify(dna: &Dna, keep: Keep) -> Simplified {
    let unchanged = |tokens: &[Token]| -> Vec<Kept> {
        tokens.iter().enumerate().map(|(origin, &token)| Kept { token, origin }).collect()
    };
    let tokens_of = |kept: &[Kept]| -> Vec<Token> { kept.iter().map(|kept| kept.token).collect() };
    let mut kept = unchanged(tokens_that_run(dna));
    for _ in 0..MOST_ROUNDS {
        let tokens = tokens_of(&kept);
        let next = markers::round(&tokens, keep);
        kept = next.into_iter().map(|word| Kept { origin: kept[word.origin].origin, ..word }).collect();
        if tokens_of(&kept) == tokens {
            break;
        }
    }
    if keep.gene_numbers {
        // Genes beyond the tokens that run still count.
        let beyond = dna.gene_count() - Dna::from_tokens(tokens_of(&kept)).gene_count();
        let stubs = [Marker::Stop].into_iter().filter(|_| beyond > 0).chain(vec![Marker::Start; beyond]);
        kept.extend(stubs.map(|marker| Kept::added(marker.token())));
    }
    if keep.signature {
        kept = signature::restore(kept, dna);
    }
    // What was put in for the signature's sake may outweigh what went, or push a word past the last that runs.
    let overruns = kept.get(MAX_TOKENS).is_some_and(|word| word.origin != usize::MAX);
    if overruns || kept.len() > dna.tokens().len() {
        kept = unchanged(dna.tokens());
    }
    Simplified {
        dna: Dna::from_tokens(tokens_of(&kept)),
        origins: kept.iter().map(|kept| kept.origin).collect(),
    }
}
