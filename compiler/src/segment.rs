//! Cuts a genome into segments that compile apart.
//!
//! A mutant differs from its parent in a few tokens. Compiled whole, it would need a translation of its own, and
//! would run too seldom to earn machine code or to stay in a cache. Compiled in segments, it shares all but one
//! or two of them with its kin.
//!
//! Every cut is before a `cond`, which resets the mode and the booleans. Only four things cross it: memory; the
//! position that chooses random draws, for which [`Ambient::skip`](crate::arithmetic::Ambient::skip) makes up at
//! run time; and the number of the gene and the integer stack, which are the segment's [`Joints`].

use crate::dna::gene_starts;
use crate::words::Marker;
use crate::{Dna, MAX_TOKENS, Token};

/// Shorter segments are cheaper to translate anew, and each costs a call in every run.
pub const LEAST_SEGMENT_TOKENS: usize = 96;

/// All that the code of a segment depends on, besides its tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Joints {
    /// The genes before it.
    pub genes_before: i16,
    /// Whether the segments before it may leave values on the integer stack.
    pub inherits: bool,
    /// Whether a later segment may look at the values that it leaves there.
    pub bequeaths: bool,
}

/// The tokens that run, in at least one segment, each with the number of genes before it. All but the last have
/// `least` tokens or more.
pub fn segments(dna: &Dna, least: usize) -> impl Iterator<Item = (&[Token], i16)> {
    let tokens = &dna.tokens()[..dna.tokens().len().min(MAX_TOKENS)];
    let mut cuts = gene_starts(tokens).zip(0..).filter(|&(at, _)| tokens[at] == Marker::Cond.token());
    let mut next = Some((0, 0));
    std::iter::from_fn(move || {
        let (start, genes_before) = next?;
        next = cuts.find(|&(at, _)| at >= start + least.max(1) && tokens.len() - at >= least / 2);
        Some((&tokens[start..next.map_or(tokens.len(), |(end, _)| end)], genes_before))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BotFile;

    fn cut(text: &str, least: usize) -> Vec<(usize, i16)> {
        let bot = BotFile::parse(text).unwrap();
        segments(bot.dna(), least).map(|(tokens, genes)| (tokens.len(), genes)).collect()
    }

    #[test]
    fn cuts_come_before_a_cond_and_count_the_genes() {
        let text = "1 cond start 2 else 3 stop start 4 stop cond 5 start 6 cond start";
        assert_eq!(cut(text, 0), [(1, 0), (9, 0), (4, 3), (2, 4)]);
        assert_eq!(cut(text, 6), [(10, 0), (6, 3)]);
        assert_eq!(cut(text, 20), [(16, 0)]);
        assert_eq!(cut("", 20), [(0, 0)]);
    }
}
