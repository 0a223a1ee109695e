//! Cuts a genome into segments that compile apart.
//!
//! A mutant differs from its parent in a few tokens. Compiled whole, it would need a translation of its own, and
//! would run too seldom to earn machine code or to stay in a cache. Compiled in segments, it shares all but one
//! or two of them with its kin.
//!
//! A cut lies where the mode is the same in every run and no boolean matters: before a `cond`, or in a body that
//! always runs. Besides memory and the token counts, three things cross a cut. The position that chooses random
//! draws and the number of the gene are carried over at run time, by
//! [`Environment::skip`](crate::arithmetic::Environment::skip). The integer stack is described by the segment's
//! [`Boundary`].

use crate::token::positions;
use crate::words::{Advanced, Basic, Logic, Marker, Word};
use crate::{Class, Dna, MAX_TOKENS, Token};

/// Shorter segments are cheaper to translate anew, and each costs a call in every run.
pub const LEAST_SEGMENT_TOKENS: usize = 48;

/// All that the code of a segment depends on, besides its tokens. The default is that of a whole genome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Boundary {
    /// Whether a gene has begun before it. If none has, the integer stack is empty.
    pub follows_genes: bool,
    /// Whether it begins within a body.
    pub in_body: bool,
    /// How many values at the top of the integer stack later segments can use.
    pub live_out: Depth,
}

/// A number of values from the top of the integer stack. All large ones are the same, so that a segment has few
/// variants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Depth(u8);

impl Depth {
    /// No value.
    pub const NONE: Depth = Depth(0);
    /// The greatest but for the whole stack.
    pub const SHALLOW: Depth = Depth(4);

    pub(crate) fn at_least(values: u32) -> Depth {
        Depth(if values <= Depth::SHALLOW.values() { values as u8 } else { u8::MAX })
    }

    pub(crate) fn values(self) -> u32 {
        self.0.into()
    }
}

/// The tokens of a genome that run.
pub fn running(dna: &Dna) -> &[Token] {
    &dna.tokens()[..dna.tokens().len().min(MAX_TOKENS)]
}

/// Cuts the [`running`] tokens, or those from an earlier cut on, into at least one segment. Each comes with its
/// boundary, in which `live_out` is still to be filled in, and has `least` tokens or more. The last need have only
/// half as many.
pub fn segments(
    tokens: &[Token],
    first: Boundary,
    least: usize,
) -> impl Iterator<Item = (&[Token], Boundary)> {
    let mode = if first.in_body { Mode::Always } else { Mode::Never };
    let mut flow = Flow { mode, booleans: 0, has_genes: first.follows_genes };
    let mut next = Some((0, Boundary { live_out: Depth::NONE, ..first }));
    let mut candidates = positions(tokens, |token| {
        (token.class() as u16 >= Class::Comparison as u16)
            | (token.bits() == Basic::Add.token().bits())
            | (token.bits() == Advanced::DebugBool.token().bits())
    });
    std::iter::from_fn(move || {
        let (start, boundary) = next?;
        let fits = |cut: usize| cut >= start + least.max(1) && tokens.len() - cut > least / 2;
        // What a store takes should not cross a cut, since its range is lost there.
        let is_far_from_store =
            |at: usize| tokens[at..].iter().take(least / 2).all(|token| !token.is_store());
        next = candidates.find_map(|at| {
            let (word, follows_genes) = (Word::of(tokens[at]), flow.has_genes);
            flow.follow(word);
            let in_body = flow.mode == Mode::Always && flow.booleans == 0 && fits(at + 1);
            let cut = match word {
                Word::Marker(Marker::Cond) if fits(at) => at,
                Word::Store(_) | Word::Logic(_) if in_body => at + 1,
                Word::Basic(_) if in_body && is_far_from_store(at) => at + 1,
                _ => return None,
            };
            Some((cut, Boundary { follows_genes, in_body, live_out: Depth::NONE }))
        });
        Some((&tokens[start..next.map_or(tokens.len(), |(end, _)| end)], boundary))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Never,
    Test,
    /// In a body that always runs, or in one that may.
    Always,
    Sometimes,
}

/// What holds at a token in every run.
struct Flow {
    mode: Mode,
    /// The most that there can be.
    booleans: u32,
    has_genes: bool,
}

impl Flow {
    #[inline(always)]
    fn follow(&mut self, word: Word) {
        let before = self.booleans;
        let after = match word {
            Word::Marker(marker) => return self.mark(marker),
            Word::Comparison(_) | Word::Logic(Logic::True | Logic::False | Logic::Dup | Logic::Over) => {
                before + 1
            }
            Word::Logic(Logic::And | Logic::Or | Logic::Xor) => before.max(2) - 1,
            Word::Logic(Logic::Not) | Word::Advanced(Advanced::DebugBool) => before.max(1),
            Word::Logic(Logic::Drop) => before.saturating_sub(1),
            Word::Logic(Logic::Clear) => 0,
            _ => return,
        };
        self.booleans = match self.mode {
            Mode::Never => before,
            Mode::Sometimes => before.max(after),
            Mode::Test | Mode::Always => after,
        };
    }

    #[inline(always)]
    fn mark(&mut self, marker: Marker) {
        let is_testing = self.mode == Mode::Test;
        self.has_genes |= marker != Marker::Stop;
        self.mode = match marker {
            Marker::Cond => Mode::Test,
            Marker::Start if !is_testing || self.booleans == 0 => Mode::Always,
            Marker::Start | Marker::Else => Mode::Sometimes,
            Marker::Stop => Mode::Never,
        };
        if is_testing || marker == Marker::Cond {
            self.booleans = 0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BotFile;

    /// The length of each segment, negative if it begins within a body.
    fn cut(text: &str, least: usize) -> Vec<isize> {
        let bot = BotFile::parse(text).unwrap();
        let length = |(tokens, boundary): (&[Token], Boundary)| {
            tokens.len() as isize * if boundary.in_body { -1 } else { 1 }
        };
        segments(running(bot.dna()), Boundary::default(), least).map(length).collect()
    }

    #[test]
    fn cuts_come_before_a_cond() {
        let text = "1 cond start 2 else 3 stop start 4 stop cond 5 start 6 cond start";
        assert_eq!(cut(text, 0), [1, 9, 4, 2]);
        assert_eq!(cut(text, 6), [10, 6]);
        assert_eq!(cut(text, 20), [16]);
        assert_eq!(cut("", 20), [0]);
    }

    #[test]
    fn a_body_is_cut_only_if_it_always_runs_and_has_no_booleans() {
        assert_eq!(cut("start 1 inc 2 inc stop", 0), [3, -2, -1]);
        assert_eq!(cut("cond start 1 inc stop", 0), [4, -1]);
        assert_eq!(cut("cond *1 0 > start 1 inc 2 inc stop", 0), [10]);
        assert_eq!(cut("start *1 0 > 1 inc 2 inc dropbool 3 inc", 0), [9, -2]);
        assert_eq!(cut("cond true start false dropbool stop start 1 inc stop", 0), [10]);
    }

    #[test]
    fn a_long_sum_is_cut_but_not_near_its_store() {
        assert_eq!(cut("start 1 *1 add *2 add *3 add *4 add 5 store", 6), [6, -6]);
    }
}
