//! How one genome differs from another.

use std::fmt;
use std::str::FromStr;

use darwinjit_compiler::unstable::words::Word;
use darwinjit_compiler::{BotFile, Dna, Token};
use serde::{Deserialize, Serialize};

use super::alignment::{Hunk, hunks};
use crate::record::PlainToken;
use crate::scenario::dna_text::raw_token;

/// Replaces `removed` tokens, from the one with index `at` on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Edit {
    at: u32,
    removed: u32,
    inserted: Box<[PlainToken]>,
}

/// What turns a parent's DNA into its child's. As text it is `AT:REMOVED:TOKENS` for each edit, parted by `;`, with
/// rising places in the parent, counted from 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edits(Box<[Edit]>);

impl Edits {
    /// Few and short edits that turn one list of tokens into another.
    pub fn between(old: &[Token], new: &[Token]) -> Self {
        let edit = |[removed, inserted]: Hunk| Edit {
            at: removed.start as u32,
            removed: removed.len() as u32,
            inserted: new[inserted].iter().copied().map(PlainToken).collect(),
        };
        Self(hunks(old, new).into_iter().map(edit).collect())
    }

    /// For each edit, the indices of the parent's tokens that it removes, and the tokens that it puts in their place.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (std::ops::Range<usize>, Vec<Token>)> {
        self.0.iter().map(|Edit { at, removed, inserted }| {
            (*at as usize..*at as usize + *removed as usize, inserted.iter().map(|token| token.0).collect())
        })
    }

    /// The child's DNA; `None` if these are no edits of this parent.
    pub fn apply(&self, parent: &Dna) -> Option<Dna> {
        let (old, mut new, mut done) = (parent.tokens(), Vec::new(), 0);
        for Edit { at, removed, inserted } in &self.0 {
            new.extend(old.get(done..*at as usize)?);
            new.extend(inserted.iter().map(|token| token.0));
            done = (*at as usize).checked_add(*removed as usize)?;
        }
        new.extend(old.get(done..)?);
        Some(Dna::from_tokens(new))
    }
}

impl fmt::Display for Edits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Edit { at, removed, inserted }) in self.0.iter().enumerate() {
            write!(f, "{}{at}:{removed}:", if index == 0 { "" } else { ";" })?;
            for (index, PlainToken(token)) in inserted.iter().enumerate() {
                f.write_str(if index == 0 { "" } else { " " })?;
                match Word::of(*token) {
                    Word::Void => write!(f, "VOID/{}/{}", token.class() as u8, token.value())?,
                    _ => fmt::Display::fmt(token, f)?,
                }
            }
        }
        Ok(())
    }
}

fn parse_token(word: &str) -> Option<PlainToken> {
    let spelt = || {
        BotFile::parse(word)
            .ok()
            .filter(|file| file.unknown_words().is_empty())?
            .dna()
            .tokens()
            .first()
            .copied()
    };
    raw_token(word).or_else(spelt).map(PlainToken)
}

impl FromStr for Edits {
    /// The edit that cannot be read.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let edit = |text: &str| {
            let (at, (removed, words)) =
                text.split_once(':').and_then(|(at, rest)| Some((at, rest.split_once(':')?)))?;
            let inserted = words.split_whitespace().map(parse_token).collect::<Option<_>>()?;
            Some(Edit { at: at.trim().parse().ok()?, removed: removed.trim().parse().ok()?, inserted })
        };
        let edits = text.split(';').filter(|text| !text.trim().is_empty());
        edits.map(|text| edit(text).ok_or_else(|| format!("{text:.60}"))).collect::<Result<_, _>>().map(Self)
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_compiler::Class;
    use darwinjit_runtime::mix;

    use super::*;

    fn dna(text: &str) -> Dna {
        BotFile::parse(text).unwrap().dna().clone()
    }

    #[test]
    fn edits_are_small_and_readable() {
        let old = dna("cond *.eye5 0 > start -1 .shoot store 10 .up store stop");
        let new = dna("cond *.eye4 0 > start -1 .shoot store 10 .up inc 5 stop");
        assert_eq!(Edits::between(old.tokens(), new.tokens()).to_string(), "1:1:*.eye4;10:1:inc 5");
    }

    #[test]
    fn any_two_genomes_are_linked_through_text() {
        let genome = |seed: u64| {
            let draws =
                (0..mix(seed, 0) % 60).map(|index| mix(seed % 7 + u64::from(index % 9 == seed % 9), index));
            let values = [-32768, -1, 0, 1, 2, 3, 9, 14, 505, 1000, 32767];
            let token =
                |draw: u64| Token::new(Class::ALL[draw as usize % 10], values[(draw >> 8) as usize % 11]);
            Dna::from_tokens(draws.map(token).collect())
        };
        for seed in 0..500 {
            let (old, new) = (genome(seed), genome(seed + 7 * (seed % 3) + seed % 2));
            let text = Edits::between(old.tokens(), new.tokens()).to_string();
            assert_eq!(text.parse::<Edits>().unwrap().apply(&old), Some(new), "{text}");
        }
    }

    #[test]
    fn edits_of_another_genome_do_not_apply() {
        assert_eq!("2:5:".parse::<Edits>().unwrap().apply(&dna("1 2 3")), None);
        assert_eq!("2:x:".parse::<Edits>(), Err("2:x:".to_owned()));
    }
}
