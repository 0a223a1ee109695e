//! Gives a simplified genome the signature that it had, by which its kin know it.

use super::Kept;
use crate::words::{Advanced, Marker};
use crate::{Cell, Dna, Token};

/// Whether a token adds to the signature wherever it stands.
pub(super) fn counts_alone(token: Token) -> bool {
    count_of(&[token]).is_some()
}

/// Which count of the signature these tokens add to.
fn count_of(tokens: &[Token]) -> Option<usize> {
    crate::dna::signature(tokens).iter().position(|&count| count > 0)
}

/// For each count, the shortest DNA that adds one to it.
fn ballast() -> [Vec<Token>; 11] {
    let number = |cell: Cell| Token::number(cell.address() as i16);
    std::array::from_fn(|count| match Cell::MYUP.offset(count as u16) {
        Cell::MYEYE => vec![Token::read(Cell::EYE5.address() as i16)],
        Cell::MYTIES => vec![number(Cell::TIE)],
        Cell::MYPOISON => vec![number(Cell::MKPOISON), Token::STORE],
        Cell::MYVENOM => vec![number(Cell::MKVENOM), Token::STORE],
        _ => vec![number(Cell::UP.offset(count as u16)), Token::STORE],
    })
}

/// Lowers the counts that have risen, and makes up the others with words after the last gene, where they are free.
pub(super) fn restore(kept: Vec<Kept>, original: &Dna) -> Vec<Kept> {
    let tokens: Vec<Token> = kept.iter().map(|kept| kept.token).collect();
    let (now, wanted) = (crate::dna::signature(&tokens), original.signature());
    let mut missing: [i32; 11] =
        std::array::from_fn(|count| i32::from(wanted[count]) - i32::from(now[count]));

    let mut restored = Vec::with_capacity(kept.len());
    for (index, &word) in kept.iter().enumerate() {
        restored.push(word);
        // An address has come to stand next to its store. `debugint` parts them, for free.
        if let Some(pair) =
            tokens.get(index..index + 2).filter(|pair| pair[1].is_store() && !counts_alone(pair[0]))
            && let Some(count) = count_of(pair).filter(|&count| missing[count] < 0)
        {
            missing[count] += 1;
            restored.push(Kept { token: Advanced::DebugInt.token(), ..word });
        }
    }
    let words =
        ballast().into_iter().zip(missing).flat_map(|(words, times)| words.repeat(times.max(0) as usize));
    let mut words = words.peekable();
    let is_in_gene = tokens.last().is_some_and(|&last| last != Marker::Stop.token());
    let stop = (is_in_gene && words.peek().is_some()).then_some(Marker::Stop.token());
    restored.extend(stop.into_iter().chain(words).map(Kept::added));
    restored
}
