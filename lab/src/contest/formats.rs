//! Who meets whom. A format is told the result of each match in turn, and says what comes next.

use std::collections::{HashSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::scoreboard::{Pairing, PlayedMatch};

/// Who meets whom in a league.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Format {
    /// Everyone meets everyone.
    #[default]
    RoundRobin,
    /// Everyone meets everyone twice, with the seeding order swapped.
    DoubleRoundRobin,
    /// A few stages in which equal scores meet.
    Swiss,
    /// Each newcomer challenges from the top rung down.
    Ladder,
}

impl Format {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::RoundRobin => "Round robin",
            Self::DoubleRoundRobin => "Double round robin",
            Self::Swiss => "Swiss league",
            Self::Ladder => "Ladder",
        }
    }
}

pub struct Schedule {
    /// The matches that are planned, the next one first. In a ladder, the others are played only if the newcomer keeps losing.
    upcoming: VecDeque<Pairing>,
    pub played: Vec<PlayedMatch>,
    /// The fighters that have sat out a stage, for a point.
    pub byes: Vec<usize>,
    plan: Plan,
    /// The schedule ends after this many matches.
    last: usize,
}

enum Plan {
    Fixed,
    Swiss {
        draw: Vec<usize>,
        stages_left: u32,
    },
    /// Fighters enter in order, so the index of the next newcomer is the number of rungs.
    Ladder {
        rungs: Vec<usize>,
        entrants: usize,
    },
}

impl Schedule {
    pub fn single(pairing: Pairing) -> Self {
        Self::with(Plan::Fixed, [pairing].into())
    }

    /// `draw` lists every fighter once, in the seeding order.
    pub fn new(format: Format, draw: Vec<usize>) -> Self {
        match format {
            Format::RoundRobin => Self::with(Plan::Fixed, circle(&draw, 0).collect()),
            Format::DoubleRoundRobin => {
                Self::with(Plan::Fixed, circle(&draw, 0).chain(circle(&draw, 1)).collect())
            }
            Format::Swiss => {
                let stages_left = draw.len().next_power_of_two().ilog2() + 1;
                Self::with(Plan::Swiss { draw, stages_left }, VecDeque::new())
            }
            Format::Ladder => {
                Self::with(Plan::Ladder { rungs: vec![0], entrants: draw.len() }, VecDeque::new())
            }
        }
    }

    fn with(plan: Plan, upcoming: VecDeque<Pairing>) -> Self {
        let mut schedule = Self { upcoming, played: Vec::new(), byes: Vec::new(), plan, last: usize::MAX };
        schedule.plan_ahead();
        schedule
    }

    pub fn upcoming(&self) -> impl Iterator<Item = &Pairing> + Clone {
        self.upcoming.iter().take(self.last - self.played.len())
    }

    /// Ends the schedule after this many matches.
    pub fn end_after(&mut self, matches: usize) {
        self.last = matches;
    }

    /// Takes the result of the first of the [`upcoming`](Self::upcoming).
    pub fn record(&mut self, played: PlayedMatch) {
        self.upcoming.pop_front();
        if let Plan::Ladder { rungs, .. } = &mut self.plan {
            let newcomer = rungs.len();
            if played.winning_fighter() == Some(newcomer) {
                rungs.insert(newcomer - 1 - self.upcoming.len(), newcomer);
                self.upcoming.clear();
            } else if self.upcoming.is_empty() {
                rungs.push(newcomer);
            }
        }
        self.played.push(played);
        self.plan_ahead();
    }

    fn plan_ahead(&mut self) {
        match &mut self.plan {
            _ if !self.upcoming.is_empty() => {}
            Plan::Ladder { rungs, entrants } if rungs.len() < *entrants => {
                self.upcoming.extend(rungs.iter().map(|&holder| Pairing::duel(holder, rungs.len(), 0)));
            }
            Plan::Swiss { draw, stages_left: stages_left @ 1.. } => {
                *stages_left -= 1;
                if let Some((pairings, bye)) = swiss_stage(draw, &self.played, &self.byes) {
                    self.upcoming.extend(pairings);
                    self.byes.extend(bye);
                }
            }
            _ => {}
        }
    }

    /// The matches in all, if that is known beforehand.
    pub fn total(&self) -> Option<usize> {
        let later = match &self.plan {
            Plan::Fixed => 0,
            Plan::Swiss { draw, stages_left } => draw.len() / 2 * *stages_left as usize,
            Plan::Ladder { .. } => return None,
        };
        Some(self.last.min(self.played.len() + self.upcoming.len() + later))
    }

    /// A ladder's fighters, from the top.
    pub fn rungs(&self) -> Option<&[usize]> {
        if let Plan::Ladder { rungs, .. } = &self.plan { Some(rungs) } else { None }
    }
}

/// Pairs everyone with everyone by the circle method. Nobody plays twice in a stage, so no Elo rating runs ahead.
fn circle(draw: &[usize], leg: u32) -> impl Iterator<Item = Pairing> {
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
fn swiss_stage(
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

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Plays a league in which the greater strength wins, and equals draw.
    pub fn league(format: Format, strengths: &[usize]) -> Schedule {
        let mut schedule = Schedule::new(format, (0..strengths.len()).collect());
        while let Some(pairing) = schedule.upcoming.front().cloned() {
            let [a, b] = [0, 1].map(|place| strengths[pairing.fighters[place]]);
            schedule.record(PlayedMatch {
                pairing,
                rounds: Vec::new(),
                winner: (a != b).then_some(usize::from(b > a)),
            });
        }
        schedule
    }

    fn distinct(schedule: &Schedule) -> usize {
        let pairings = schedule.played.iter().map(|played| &played.pairing);
        pairings.filter(|pairing| pairing.fighters[0] != pairing.fighters[1]).collect::<HashSet<_>>().len()
    }

    #[test]
    fn in_a_round_robin_every_pair_meets_once_a_leg() {
        for count in 2..12 {
            for (format, legs) in [(Format::RoundRobin, 1), (Format::DoubleRoundRobin, 2)] {
                let (schedule, pairs) = (league(format, &vec![0; count]), legs * count * (count - 1) / 2);
                assert_eq!((schedule.played.len(), distinct(&schedule)), (pairs, pairs));
            }
        }
    }

    #[test]
    fn a_swiss_league_repeats_no_match_and_no_bye() {
        for (count, stages) in [(2, 1), (3, 3), (4, 3), (8, 4), (9, 5), (21, 6), (2000, 12)] {
            let strengths: Vec<usize> = (0..count).map(|fighter| fighter * 7919 % 2003).collect();
            let schedule = league(Format::Swiss, &strengths);
            assert_eq!([schedule.played.len(), distinct(&schedule)], [count / 2 * stages; 2], "{count}");
            assert_eq!(HashSet::<_>::from_iter(&schedule.byes).len(), count % 2 * stages);
            let strongest = (0..count).max_by_key(|&fighter| strengths[fighter]).unwrap();
            assert_eq!(half_points(count, &schedule.played, &schedule.byes)[strongest], 2 * stages as u32);
        }
    }

    #[test]
    fn a_newcomer_takes_the_first_rung_whose_holder_it_beats() {
        let schedule = league(Format::Ladder, &[5, 9, 1, 5, 7]);
        assert_eq!((schedule.rungs().unwrap(), schedule.played.len()), (&[1, 4, 0, 3, 2][..], 1 + 2 + 3 + 2));
    }
}
