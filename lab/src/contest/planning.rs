//! Pairs fighters off for a round robin, or for a stage of a Swiss league.

use std::collections::{HashSet, VecDeque};

use super::scoreboard::{Pairing, PlayedMatch};

/// Pairs everyone with everyone by the circle method. Nobody plays twice in a stage, so no Elo rating runs ahead.
pub fn circle(draw: &[usize], leg: u32) -> impl Iterator<Item = Pairing> {
    let turning = (draw.len() - 1) | 1;
    (0..turning).flat_map(move |stage| {
        let across =
            (1..=turning / 2).map(move |step| [(stage + step) % turning, (stage + turning - step) % turning]);
        let seats = across.chain((turning < draw.len()).then_some([stage, turning]));
        seats.map(move |[a, b]| Pairing::duel(draw[a], draw[b], leg))
    })
}

/// Each fighter's score in half points: 2 for a win or a bye, and 1 for a draw.
pub fn half_points(fighters: usize, played: &[PlayedMatch], byes: &[usize]) -> Vec<u32> {
    let mut scores = vec![0; fighters];
    byes.iter().for_each(|&fighter| scores[fighter] += 2);
    for played in played {
        match played.winning_fighter() {
            Some(winning_fighter) => scores[winning_fighter] += 2,
            None => played.pairing.fighters.iter().for_each(|&fighter| scores[fighter] += 1),
        }
    }
    scores
}

/// The matches of the next Swiss stage and who sits it out, or `None` if some pair would have to meet again.
pub fn swiss_stage(
    draw: &[usize],
    played: &[PlayedMatch],
    byes: &[usize],
) -> Option<(Vec<Pairing>, Option<usize>)> {
    let scores = half_points(draw.len(), played, byes);
    let mut ranking = draw.to_vec();
    ranking.sort_by_key(|&fighter| std::cmp::Reverse(scores[fighter]));
    let met: HashSet<&Pairing> = played.iter().map(|played| &played.pairing).collect();
    let without = |bye: Option<usize>| {
        let mut waiting = ranking.iter().copied().filter(|&fighter| Some(fighter) != bye).collect();
        let mut pairings = Vec::new();
        pair_off(&mut waiting, &met, &mut pairings).then_some((pairings, bye))
    };
    if draw.len().is_multiple_of(2) {
        return without(None);
    }
    ranking.iter().rev().filter(|fighter| !byes.contains(fighter)).find_map(|&bye| without(Some(bye)))
}

/// Pairs the highest waiting fighter with the highest opponent that it has not met, and backtracks if the rest cannot
/// then be paired. Nobody has met more than a dozen others, so only the last few choices are ever taken back.
fn pair_off(waiting: &mut VecDeque<usize>, met: &HashSet<&Pairing>, pairings: &mut Vec<Pairing>) -> bool {
    let Some(first) = waiting.pop_front() else { return true };
    for place in 0..waiting.len() {
        let (opponent, pairing) = (waiting[place], Pairing::duel(first, waiting[place], 0));
        if met.contains(&pairing) {
            continue;
        }
        waiting.remove(place);
        pairings.push(pairing);
        if pair_off(waiting, met, pairings) {
            return true;
        }
        pairings.pop();
        waiting.insert(place, opponent);
    }
    waiting.push_front(first);
    false
}
