//! Finds the stretches in which two genomes differ, in time that is linear in their length.
//!
//! Myers' algorithm finds the fewest differences, but its time grows with the length times their number. So it is
//! used only where a short part of the genomes differs. Otherwise both are read side by side, and after each
//! difference the reading goes on from the nearest place where they agree again.

use std::ops::Range;

use darwinjit_compiler::Token;
use darwinjit_compiler::unstable::segment::common_ends;
use imara_diff::{Algorithm, Diff, InternedInput};

/// Up to this many tokens on each side are given to Myers' algorithm.
const MOST_FOR_MYERS: usize = 1024;
/// Two genomes agree again where so many tokens in a row are the same.
const ANCHOR: usize = 4;

/// A stretch of the old tokens, and the stretch of the new ones that replaces it.
pub(super) type Hunk = [Range<usize>; 2];

/// The hunks that turn the old tokens into the new, in order.
pub(super) fn hunks(old: &[Token], new: &[Token]) -> Vec<Hunk> {
    let (start, end) = common_ends(old, new);
    let [old, new] = [old, new].map(|tokens| &tokens[start..tokens.len() - end]);
    let mut hunks = match (old.len().min(new.len()), old.len().max(new.len())) {
        (_, 0) => Vec::new(),
        (..=ANCHOR, _) => vec![[0..old.len(), 0..new.len()]],
        (_, ..=MOST_FOR_MYERS) => fewest(old, new),
        _ => nearest([old, new]),
    };
    hunks.as_flattened_mut().iter_mut().for_each(|range| *range = start + range.start..start + range.end);
    hunks
}

fn fewest(old: &[Token], new: &[Token]) -> Vec<Hunk> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().map(Some));
    input.update_after(new.iter().map(Some));
    let diff = Diff::compute(Algorithm::Myers, &input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| [hunk.before, hunk.after].map(widen)).collect()
}

/// A search for the end of a hunk takes as many steps as the hunk is long.
fn nearest(tokens: [&[Token]; 2]) -> Vec<Hunk> {
    let ends = tokens.map(<[Token]>::len);
    let (mut anchors, mut hunks, mut at) = (tokens.map(Anchors::new), Vec::new(), [0; 2]);
    while at != ends {
        let steps = (ends[0] - at[0]).max(ends[1] - at[1]);
        let meeting = (0..steps).find_map(|step| {
            let here = at.map(|start| start + step);
            let [old, new] = [0, 1].map(|side| anchors[side].note(at[side]..here[side]));
            let in_old = new.and_then(|new| Some([anchors[0].find(new, at[0]..here[0] + 1)?, here[1]]));
            in_old.or_else(|| Some([here[0], anchors[1].find(old?, at[1]..here[1] + 1)?]))
        });
        let [old, new] = meeting.unwrap_or(ends);
        hunks.push([at[0]..old, at[1]..new]);
        let same = tokens[0][old..].iter().zip(&tokens[1][new..]).take_while(|(a, b)| a == b).count();
        at = [old + same, new + same];
    }
    hunks
}

/// A row of [`ANCHOR`] tokens, with its hash.
type Anchor<'a> = (&'a [Token; ANCHOR], usize);

/// Where each anchor first stands in the hunk that is being searched. There is one entry to a hash, so an anchor can be
/// missed, and the hunk then ends at a later one.
struct Anchors<'a> {
    tokens: &'a [Token],
    places: Vec<u32>,
}

impl<'a> Anchors<'a> {
    fn new(tokens: &'a [Token]) -> Self {
        Self { tokens, places: vec![u32::MAX; tokens.len().next_power_of_two()] }
    }

    /// Notes the anchor that follows the tokens `searched` so far, unless the genome ends there.
    fn note(&mut self, searched: Range<usize>) -> Option<Anchor<'a>> {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let row = self.tokens.get(searched.end..)?.first_chunk()?;
        let bits = |token: &Token| u64::from(token.value() as u16) << 8 | token.class() as u64;
        let hash = row.iter().fold(0, |hash: u64, token| (hash ^ bits(token)).wrapping_mul(ODD)) >> 40;
        let index = hash as usize & (self.places.len() - 1);
        if !searched.contains(&(self.places[index] as usize)) {
            self.places[index] = searched.end as u32;
        }
        Some((row, hash as usize))
    }

    fn find(&self, (row, hash): Anchor<'_>, searched: Range<usize>) -> Option<usize> {
        let place = self.places[hash & (self.places.len() - 1)] as usize;
        (searched.contains(&place) && self.tokens[place..].starts_with(row)).then_some(place)
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_runtime::mix;

    use super::*;

    /// Random numbers below `kinds`.
    fn genome(seed: u64, length: u64, kinds: u64) -> Vec<Token> {
        (0..length).map(|index| Token::number((mix(seed, index) % kinds) as i16)).collect()
    }

    #[test]
    fn a_few_changes_to_a_long_genome_are_a_few_hunks() {
        let old = genome(1, 30_000, 500);
        let mut new = old.clone();
        new[29_000] = Token::STORE;
        new.drain(15_000..21_000);
        new.splice(100..100, [Token::STORE; 40]);
        let expected =
            [[100..100, 100..140], [15_000..21_000, 15_040..15_040], [29_000..29_001, 23_040..23_041]];
        assert_eq!(hunks(&old, &new), expected);
    }

    #[test]
    fn hunks_link_any_two_long_genomes() {
        for seed in 0..200 {
            let kinds = [1, 2, 5, 30, 3000][seed as usize % 5];
            let [old, mut new] =
                [0, seed % 3 / 2].map(|side| genome(seed + side, 1100 + mix(seed, side) % 900, kinds));
            for change in 0..mix(seed, 9) % 100 {
                let at = mix(seed, 10 + change) as usize % new.len();
                new.splice(
                    at..new.len().min(at + change as usize % 7),
                    genome(change, change % 5, kinds + 1),
                );
            }
            let mut patched = old.clone();
            for [removed, inserted] in hunks(&old, &new).into_iter().rev() {
                patched.splice(removed, new[inserted].iter().copied());
            }
            assert_eq!(patched, new, "{seed}");
        }
    }
}
