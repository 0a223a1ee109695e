//! The alignment of two genomes, their distance, and the child that they make.

use std::collections::HashMap;
use std::ops::Range;

use darwinjit_compiler::{Class, Dna, MAX_TOKENS, Token};
use darwinjit_runtime::Genome;

use crate::math::round;
use crate::rules::random::Dice;

/// Tokens with the same key are alike. Large numbers that lie close together share one.
fn key(token: Token) -> Token {
    let value = token.value();
    if matches!(token.class(), Class::Number | Class::Read) && value.unsigned_abs() > 999 {
        return Token::new(
            token.class(),
            round(512.0 * f64::from(value.signum()) + f64::from(value) / 2.05) as i16,
        );
    }
    token
}

/// A gap in both genomes, and the length of the common run that follows it.
struct Piece {
    gaps: [Range<usize>; 2],
    run: usize,
}

/// Aligns two genomes greedily, piece by piece. The manual's rule puts a 0 before both and an `end` after them. Those
/// always match, so they are left out here.
fn align([a, b]: [&[Token]; 2], mut visit: impl FnMut(Piece)) {
    let at = |tokens: &[Token], index: usize| tokens.get(index).map_or(Token::END, |&token| key(token));
    // Each key's first offset in the gap so far, which keeps the search linear.
    let mut first_offsets = [HashMap::new(), HashMap::new()];
    let (mut i, mut j) = (0, 0);
    while i < a.len() || j < b.len() {
        first_offsets.iter_mut().for_each(HashMap::clear);
        let mut offset = 0;
        let (skip_a, skip_b) = loop {
            let keys = [at(a, i + offset), at(b, j + offset)];
            first_offsets[0].entry(keys[0]).or_insert(offset);
            first_offsets[1].entry(keys[1]).or_insert(offset);
            let a_first = first_offsets[0].get(&keys[1]).map(|&earlier| (earlier, offset));
            let b_first = first_offsets[1].get(&keys[0]).map(|&earlier| (offset, earlier));
            if let Some(pair) = a_first.into_iter().chain(b_first).min_by_key(|&(x, y)| x.min(y)) {
                break pair;
            }
            offset += 1;
        };
        let gaps = [i..i + skip_a, j..j + skip_b];
        (i, j) = (i + skip_a, j + skip_b);
        let run = a[i..].iter().zip(&b[j..]).take_while(|&(&x, &y)| key(x) == key(y)).count();
        visit(Piece { gaps, run });
        (i, j) = (i + run, j + run);
    }
}

fn distance(a: &Dna, b: &Dna) -> f64 {
    let mut unmatched = 0;
    align([a.tokens(), b.tokens()], |piece| unmatched += piece.gaps[0].len() + piece.gaps[1].len());
    unmatched as f64 / (a.tokens().len() + b.tokens().len() + 4) as f64
}

/// The share of both genomes' tokens that have no match in the other.
pub(crate) fn genetic_distance(a: &Genome, b: &Genome) -> f64 {
    if a == b { 0.0 } else { distance(&a.assemble_dna(), &b.assemble_dna()) }
}

pub(super) fn mix(mother: &Dna, father: &Dna, dice: &mut Dice) -> Vec<Token> {
    let parents = [mother.tokens(), father.tokens()];
    let mut child = Vec::with_capacity(mother.tokens().len());
    align(parents, |Piece { gaps, run }| {
        let side = dice.index(2);
        child.extend(&parents[side][gaps[side].clone()]);
        for offset in 0..run {
            let choices = [0, 1].map(|side| parents[side][gaps[side].end + offset]);
            child.push(if choices[0] == choices[1] { choices[0] } else { dice.pick(&choices) });
        }
    });
    child.truncate(MAX_TOKENS - 1);
    child
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use darwinjit_compiler::BotFile;

    use super::*;
    use crate::rules::random::{Chance, Purpose};
    use crate::state::BotId;

    fn dna(text: &str) -> Dna {
        BotFile::parse(text).unwrap().dna().clone()
    }

    #[test]
    fn the_example_of_the_manual_has_four_children() {
        let (mother, father) = (dna("cond start 1 2 3 50 store stop"), dna("cond start 4 50 store 9 stop"));
        assert_eq!(distance(&mother, &father), 5.0 / 19.0);
        let mut dice = Chance::new(1, 1).dice(BotId(1), Purpose::Child);
        let children: BTreeSet<_> = (0..100).map(|_| mix(&mother, &father, &mut dice)).collect();
        let expected = ["1 2 3 50 store", "1 2 3 50 store 9", "4 50 store", "4 50 store 9"];
        assert_eq!(
            children,
            expected.map(|body| dna(&format!("cond start {body} stop")).tokens().to_vec()).into()
        );
    }

    #[test]
    fn genomes_of_unequal_length_align_to_their_ends() {
        assert_eq!(distance(&dna("1 2 3 4 5 6"), &dna("")), 0.6);
        assert_eq!(distance(&dna("7"), &dna("1 2 3 4 5")), 0.6);
        assert_eq!(distance(&dna("2000 add"), &dna("2001 add")), 0.0);
    }
}
