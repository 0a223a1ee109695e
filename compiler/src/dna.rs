//! A genome's tokens, and the facts about them that the world publishes.

use std::fmt;
use std::ops::Range;

use crate::token::positions;
use crate::words::Marker;
use crate::{Cell, Class, Token};

/// The most tokens that run, and the most that `.dnalen` shows.
pub const MAX_TOKENS: usize = 32_000;

/// The tokens of a genome, up to but not including its first `end`.
#[derive(Clone, PartialEq, Eq)]
pub struct Dna {
    tokens: Box<[Token]>,
    facts: DnaFacts,
}

/// What a [`Dna`] knows of its tokens, for those who keep the tokens in another form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DnaFacts {
    /// The number of tokens.
    pub tokens: usize,
    /// See [`Dna::gene_count`].
    pub genes: usize,
    /// See [`Dna::signature`].
    pub signature: [i16; 11],
}

impl DnaFacts {
    /// See [`Dna::length`].
    #[inline]
    pub fn length(&self) -> usize {
        (self.tokens + 1).min(MAX_TOKENS)
    }

    /// The DNA that these are the facts of, given its tokens.
    pub fn with_tokens(self, tokens: Vec<Token>) -> Dna {
        debug_assert_eq!(Dna::from_tokens(tokens.clone()).facts, self);
        Dna { tokens: tokens.into(), facts: self }
    }
}

impl Dna {
    /// Drops the first `end` and all that follows it.
    pub fn from_tokens(mut tokens: Vec<Token>) -> Dna {
        let end = positions(&tokens, |token| token.bits() == Token::END.bits()).next();
        tokens.truncate(end.unwrap_or(tokens.len()));
        let facts = DnaFacts {
            tokens: tokens.len(),
            genes: gene_starts(&tokens).count(),
            signature: signature(&tokens),
        };
        Dna { tokens: tokens.into(), facts }
    }

    /// All but the tokens.
    #[doc(hidden)]
    #[inline]
    pub fn facts(&self) -> DnaFacts {
        self.facts
    }

    /// The tokens before the `end`.
    #[inline]
    pub fn tokens(&self) -> &[Token] {
        &self.tokens
    }

    /// The length as `.dnalen` shows it: with the `end`, and at most 32000.
    #[inline]
    pub fn length(&self) -> usize {
        self.facts.length()
    }

    /// The number of genes. An `else` that follows a body is a gene of its own.
    #[inline]
    pub fn gene_count(&self) -> usize {
        self.facts.genes
    }

    /// Where in [`tokens`](Dna::tokens) gene `n` lies, counting from 1, as `.delgene` and `.mkvirus` see it.
    pub fn gene_span(&self, n: usize) -> Option<Range<usize>> {
        self.gene_spans().nth(n.checked_sub(1)?)
    }

    /// The values of cells 721 to 731, by which bots tell kin from strangers.
    #[inline]
    pub fn signature(&self) -> [i16; 11] {
        self.facts.signature
    }

    /// The [span](Dna::gene_span) of every gene, in order.
    pub fn gene_spans(&self) -> impl Iterator<Item = Range<usize>> {
        let mut starts = gene_starts(&self.tokens).peekable();
        std::iter::from_fn(move || {
            let start = starts.next()?;
            let next = starts.peek().copied().unwrap_or(self.tokens.len());
            let stop = self.tokens[start..next].iter().position(|&token| token == Marker::Stop.token());
            Some(start..stop.map_or(next, |stop| start + stop + 1))
        })
    }
}

impl std::hash::Hash for Dna {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.tokens.hash(state);
    }
}

/// Text that loads as the same tokens.
impl fmt::Display for Dna {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::text::write_plain(&self.tokens, f)
    }
}

impl fmt::Debug for Dna {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Dna(")?;
        for (index, token) in self.tokens.iter().enumerate() {
            write!(f, "{}{token:?}", if index == 0 { "" } else { " " })?;
        }
        f.write_str(")")
    }
}

/// The indices of the markers that open a gene.
fn gene_starts(tokens: &[Token]) -> impl Iterator<Item = usize> {
    let mut after_cond = false;
    let words = Marker::Cond as i16..=Marker::Stop as i16;
    let is_marker = move |token: Token| (token.class() == Class::Marker) & words.contains(&token.value());
    positions(tokens, is_marker).filter(move |&index| {
        let is_cond = tokens[index] == Marker::Cond.token();
        let follows_cond = std::mem::replace(&mut after_cond, is_cond);
        is_cond | !follows_cond & (tokens[index] != Marker::Stop.token())
    })
}

pub(crate) fn signature(tokens: &[Token]) -> [i16; 11] {
    const fn address(cell: Cell) -> i16 {
        cell.address() as i16
    }
    const EYES: std::ops::RangeInclusive<i16> = address(Cell::EYE1)..=address(Cell::EYE9);
    const MOVES: std::ops::RangeInclusive<i16> = address(Cell::UP)..=address(Cell::SHOOT);

    let next = tokens.get(1..).unwrap_or_default();
    let mut counts = [0u32; 11];
    let index = |cell: Cell| usize::from(cell.address() - Cell::MYUP.address());
    for token in tokens {
        counts[index(Cell::MYEYE)] +=
            u32::from((token.class() == Class::Read) & EYES.contains(&token.value()));
        counts[index(Cell::MYTIES)] += u32::from(token.bits() == Token::number(address(Cell::TIE)).bits());
    }
    for before in positions(next, |token| token.class() == Class::Store).filter(|&at| next[at].is_store()) {
        let cell = match (tokens[before].class(), tokens[before].value()) {
            (Class::Number, value) if MOVES.contains(&value) => Cell::MYUP.offset(value as u16 - 1),
            (Class::Number, value) if value == address(Cell::MKPOISON) => Cell::MYPOISON,
            (Class::Number, value) if value == address(Cell::MKVENOM) => Cell::MYVENOM,
            _ => continue,
        };
        counts[index(cell)] += 1;
    }
    counts.map(|count| count.min(crate::arithmetic::CELL_LIMIT as u32) as i16)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BotFile;

    fn dna(text: &str) -> Dna {
        BotFile::parse(text).unwrap().dna().clone()
    }

    #[test]
    fn length_counts_the_end_and_nothing_after_it() {
        assert_eq!(dna("start stop").length(), 3);
        assert_eq!(dna("start stop end start stop").length(), 3);
        assert_eq!(dna(&"1 ".repeat(40_000)).length(), 32_000);
    }

    #[test]
    fn a_gene_runs_through_its_stop_or_up_to_the_next_gene() {
        let dna = dna("1 cond 2 start 3 else 4 stop 5 stop start 6 cond else");
        assert_eq!(dna.gene_count(), 4);
        let spans: Vec<_> = (0..=5).map(|n| dna.gene_span(n)).collect();
        assert_eq!(spans, [None, Some(1..5), Some(5..8), Some(10..12), Some(12..14), None]);
    }

    #[test]
    fn the_signature_counts_tokens_whether_or_not_they_run() {
        let dna = dna(".up store .up inc .shoot dec .dn *.eye1 *.eye9 *.eyef .tie .mkpoison store .mkvenom");
        assert_eq!(dna.signature(), [2, 0, 0, 0, 0, 0, 1, 2, 1, 1, 0]);
    }
}
