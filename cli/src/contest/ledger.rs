//! The rounds that have been played, in whatever order, and the matches that they decide.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::referee::Round;
use super::rules::Rules;

/// Who meets in a match.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pairing {
    /// Indices into the contest's fighters, rising. A position in this list is a *place*.
    pub fighters: Vec<usize>,
    /// How often they have met before.
    pub leg: u32,
}

impl Pairing {
    pub fn duel(a: usize, b: usize, leg: u32) -> Self {
        Self { fighters: vec![a.min(b), a.max(b)], leg }
    }
}

/// A finished match.
pub struct Match {
    pub pairing: Pairing,
    pub rounds: Vec<Round>,
    /// A place. Without one, the match is a draw.
    pub winner: Option<usize>,
}

impl Match {
    /// The winner among the contest's fighters.
    pub fn victor(&self) -> Option<usize> {
        self.winner.map(|place| self.pairing.fighters[place])
    }

    pub fn wins(&self, place: usize) -> usize {
        self.rounds.iter().filter(|round| round.winner == Some(place)).count()
    }
}

/// The rounds of one match.
#[derive(Default)]
struct Card {
    /// From the first, without a gap, and none after the deciding one.
    counted: Vec<Round>,
    /// Those that were finished before an earlier one.
    early: BTreeMap<u32, Round>,
    wins: Vec<u32>,
}

impl Card {
    /// The wins of the leader, and the rounds that had a winner.
    fn score(&self) -> (u32, u32) {
        (self.wins.iter().copied().max().unwrap_or(0), self.wins.iter().sum())
    }

    fn is_won(&self, rules: &Rules) -> bool {
        let (best, decided) = self.score();
        rules.is_won(best, decided)
    }

    fn is_over(&self, rules: &Rules) -> bool {
        self.is_won(rules) || self.counted.len() >= rules.most_rounds as usize
    }
}

pub struct Ledger<'a> {
    rules: &'a Rules,
    cards: HashMap<Pairing, Card>,
}

impl<'a> Ledger<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, cards: HashMap::new() }
    }

    pub fn enter(&mut self, pairing: &Pairing, number: u32, round: Round) {
        let card = self.cards.entry(pairing.clone()).or_default();
        card.wins.resize(pairing.fighters.len(), 0);
        card.early.insert(number, round);
        while !card.is_over(self.rules)
            && let Some(round) = card.early.remove(&(card.counted.len() as u32))
        {
            round.winner.inspect(|&place| card.wins[place] += 1);
            card.counted.push(round);
        }
    }

    pub fn is_over(&self, pairing: &Pairing) -> bool {
        self.cards.get(pairing).is_some_and(|card| card.is_over(self.rules))
    }

    /// Hands a match over if it is finished, and forgets it.
    pub fn close(&mut self, pairing: Pairing) -> Option<Match> {
        let card = self.is_over(&pairing).then(|| self.cards.remove(&pairing))??;
        let best = card.is_won(self.rules).then(|| card.score().0);
        let winner = card.wins.iter().position(|&wins| Some(wins) == best);
        Some(Match { pairing, rounds: card.counted, winner })
    }

    /// The rounds that a match may still need, in order, each with whether it is sure to.
    pub fn wanted(&self, pairing: &Pairing) -> impl Iterator<Item = (u32, bool)> + use<'_> {
        let (card, rules) = (self.cards.get(pairing), self.rules);
        let (played, (best, decided)) =
            card.map_or((0, (0, 0)), |card| (card.counted.len() as u32, card.score()));
        let end = if self.is_over(pairing) { played } else { rules.most_rounds };
        // The quickest end is that the leader wins every round from here on.
        (played..end)
            .filter(move |number| card.is_none_or(|card| !card.early.contains_key(number)))
            .map(move |number| (number, !rules.is_won(best + number - played, decided + number - played)))
    }
}

#[cfg(test)]
mod tests {
    use super::super::referee::Ending;
    use super::*;

    const A: Option<usize> = Some(0);
    const B: Option<usize> = Some(1);

    fn enter(ledger: &mut Ledger, rounds: impl IntoIterator<Item = (u32, Option<usize>)>) {
        for (number, winner) in rounds {
            let round = Round { winner, ending: Ending::Cap, cycles: 1, bots: vec![1, 1], fouls: Vec::new() };
            ledger.enter(&Pairing::duel(0, 1, 0), number, round);
        }
    }

    #[test]
    fn rounds_count_in_order_and_none_after_the_deciding_one() {
        let (rules, pairing) = (Rules::from_flags(""), Pairing::duel(0, 1, 0));
        let mut ledger = Ledger::new(&rules);
        enter(&mut ledger, [(7, A), (6, A), (5, A), (4, B), (0, B), (1, None)]);
        let wanted: Vec<_> = ledger.wanted(&pairing).take(3).collect();
        assert_eq!((wanted, ledger.is_over(&pairing)), (vec![(2, true), (3, true), (8, false)], false));
        enter(&mut ledger, [(3, B), (2, A)]);
        assert_eq!(ledger.wanted(&pairing).count(), 0);
        let played = ledger.close(pairing).unwrap();
        assert_eq!((played.winner, played.rounds.len(), played.wins(0), played.wins(1)), (B, 5, 1, 3));
    }

    #[test]
    fn equals_draw_after_25_rounds() {
        let rules = Rules::from_flags("--wins 0");
        let mut ledger = Ledger::new(&rules);
        enter(&mut ledger, (0..30).zip([A, B].into_iter().cycle()));
        let played = ledger.close(Pairing::duel(0, 1, 0)).unwrap();
        assert_eq!((played.winner, played.rounds.len()), (None, 25));
    }
}
