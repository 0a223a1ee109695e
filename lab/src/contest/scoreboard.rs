//! The rounds that have been played, in whatever order, and the matches that they decide.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::referee::Round;
use super::rules::MatchRules;

/// Who meets in a match.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pairing {
    /// Indices into the contest's fighters, in rising order. An index into this list is called a *place*.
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
pub struct PlayedMatch {
    pub pairing: Pairing,
    pub rounds: Vec<Round>,
    /// The place of the winner, or `None` for a draw.
    pub winner: Option<usize>,
}

impl PlayedMatch {
    /// The winner as an index into the contest's fighters.
    pub fn winning_fighter(&self) -> Option<usize> {
        self.winner.map(|place| self.pairing.fighters[place])
    }
}

/// The rounds of one match.
#[derive(Default)]
struct Scorecard {
    /// The rounds from the first on, without a gap, up to the deciding one.
    counted: Vec<Round>,
    /// Rounds that were finished before an earlier one, by their number.
    early: BTreeMap<u32, Round>,
    wins: Vec<u32>,
}

impl Scorecard {
    /// The wins of the leader, and the rounds that had a winner.
    fn score(&self) -> (u32, u32) {
        (self.wins.iter().copied().max().unwrap_or(0), self.wins.iter().sum())
    }

    fn is_won(&self, rules: &MatchRules) -> bool {
        let (best, decided) = self.score();
        rules.is_won(best, decided)
    }

    fn is_over(&self, rules: &MatchRules) -> bool {
        self.is_won(rules) || self.counted.len() >= rules.most_rounds as usize
    }
}

pub struct Scoreboard<'a> {
    rules: &'a MatchRules,
    cards: HashMap<Pairing, Scorecard>,
}

impl<'a> Scoreboard<'a> {
    pub fn new(rules: &'a MatchRules) -> Self {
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

    /// The rounds that each place has won so far.
    pub fn wins(&self, pairing: &Pairing) -> Vec<u32> {
        self.cards.get(pairing).map_or_else(|| vec![0; pairing.fighters.len()], |card| card.wins.clone())
    }

    /// Removes a match and returns it, if it is finished.
    pub fn close(&mut self, pairing: Pairing) -> Option<PlayedMatch> {
        let card = self.is_over(&pairing).then(|| self.cards.remove(&pairing))??;
        let best = card.is_won(self.rules).then(|| card.score().0);
        let winner = card.wins.iter().position(|&wins| Some(wins) == best);
        Some(PlayedMatch { pairing, rounds: card.counted, winner })
    }

    /// The rounds that a match may still need, in order, each with whether it is sure to be needed.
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
    use crate::{Monitor, Rules};

    const A: Option<usize> = Some(0);
    const B: Option<usize> = Some(1);

    fn enter(scoreboard: &mut Scoreboard, rounds: impl IntoIterator<Item = (u32, Option<usize>)>) {
        for (number, winner) in rounds {
            let round = Round { winner, ending: Ending::Cap, cycles: 1, bots: vec![1, 1], fouls: Vec::new() };
            scoreboard.enter(&Pairing::duel(0, 1, 0), number, round);
        }
    }

    #[test]
    fn rounds_count_in_order_and_none_after_the_deciding_one() {
        let (rules, pairing) = (Rules::new().resolve(&Monitor::new()).unwrap(), Pairing::duel(0, 1, 0));
        let mut scoreboard = Scoreboard::new(&rules);
        enter(&mut scoreboard, [(7, A), (6, A), (5, A), (4, B), (0, B), (1, None)]);
        let wanted: Vec<_> = scoreboard.wanted(&pairing).take(3).collect();
        assert_eq!((wanted, scoreboard.is_over(&pairing)), (vec![(2, true), (3, true), (8, false)], false));
        enter(&mut scoreboard, [(3, B), (2, A)]);
        assert_eq!(scoreboard.wanted(&pairing).count(), 0);
        let played = scoreboard.close(pairing).unwrap();
        assert_eq!(Vec::from_iter(played.rounds.iter().map(|round| round.winner)), [B, None, A, B, B]);
        assert_eq!(played.winner, B);
    }

    #[test]
    fn equals_draw_after_25_rounds() {
        let rules = Rules::new().wins(0).resolve(&Monitor::new()).unwrap();
        let mut scoreboard = Scoreboard::new(&rules);
        enter(&mut scoreboard, (0..30).zip([A, B].into_iter().cycle()));
        let played = scoreboard.close(Pairing::duel(0, 1, 0)).unwrap();
        assert_eq!((played.winner, played.rounds.len()), (None, 25));
    }
}
