//! Who meets whom. A format is told the result of each match in turn, and says what comes next.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::planning::{circle, swiss_stage};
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
    /// Winners go on to the next stage, until one is left.
    KnockOut,
    /// Each bot in turn challenges the winner so far. Five wins in a row take the title.
    KingOfTheHill,
}

/// The wins in a row that take the title of king of the hill.
const TITLE_WINS: u32 = 5;

impl Format {
    pub(super) fn words(self) -> &'static str {
        match self {
            Self::RoundRobin => "Round robin",
            Self::DoubleRoundRobin => "Double round robin",
            Self::Swiss => "Swiss league",
            Self::Ladder => "Ladder",
            Self::KnockOut => "Knock-out",
            Self::KingOfTheHill => "King of the hill",
        }
    }

    /// In the other formats, a newcomer would change who meets whom from the first stage on.
    pub(super) fn takes_newcomers(self) -> bool {
        !matches!(self, Self::Swiss | Self::KnockOut)
    }
}

pub struct Schedule {
    /// The matches that are planned, the next one first. In a ladder, the others are played only if the newcomer keeps losing.
    upcoming: VecDeque<Pairing>,
    pub played: Vec<PlayedMatch>,
    /// The fighters that have sat out a stage, for a point.
    pub byes: Vec<usize>,
    /// For each fighter, the one that it replaces. Matches of a replaced fighter shape what follows, but are not listed.
    replaces: Vec<Option<usize>>,
    is_replaced: Vec<bool>,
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
    /// Fighters enter in order.
    Ladder {
        rungs: Vec<usize>,
        newcomer: usize,
    },
    KnockOut {
        /// Those who are still in, the best seeded first, and those who are out, by stage.
        seeds: Vec<usize>,
        losers: Vec<Vec<usize>>,
    },
    /// Fighters challenge in order.
    Hill {
        king: usize,
        challenger: usize,
        /// A fighter's wins are all in a row, as it is out with its first loss.
        wins: Vec<u32>,
    },
}

impl Schedule {
    pub fn fixed(pairings: impl IntoIterator<Item = Pairing>) -> Self {
        Self::with(Plan::Fixed, pairings.into_iter().collect(), Vec::new())
    }

    /// `draw` lists every fighter once, in the seeding order. `replaces` gives for each fighter the one that it replaces.
    pub fn new(format: Format, mut draw: Vec<usize>, replaces: Vec<Option<usize>>) -> Self {
        draw.retain(|&fighter| !replaces.contains(&Some(fighter)));
        let (plan, legs) = match format {
            Format::RoundRobin => (Plan::Fixed, 1),
            Format::DoubleRoundRobin => (Plan::Fixed, 2),
            Format::Swiss => (
                Plan::Swiss { draw: draw.clone(), stages_left: draw.len().next_power_of_two().ilog2() + 1 },
                0,
            ),
            Format::Ladder => (Plan::Ladder { rungs: vec![0], newcomer: 1 }, 0),
            Format::KnockOut => (Plan::KnockOut { seeds: draw.clone(), losers: Vec::new() }, 0),
            Format::KingOfTheHill => {
                (Plan::Hill { king: 0, challenger: 1, wins: vec![0; replaces.len()] }, 0)
            }
        };
        Self::with(plan, (0..legs).flat_map(|leg| circle(&draw, leg)).collect(), replaces)
    }

    fn with(plan: Plan, upcoming: VecDeque<Pairing>, replaces: Vec<Option<usize>>) -> Self {
        let is_replaced = (0..replaces.len()).map(|fighter| replaces.contains(&Some(fighter))).collect();
        let mut schedule = Self {
            upcoming,
            played: Vec::new(),
            byes: Vec::new(),
            replaces,
            is_replaced,
            plan,
            last: usize::MAX,
        };
        schedule.plan_ahead();
        schedule
    }

    pub fn is_replaced(&self, fighter: usize) -> bool {
        self.is_replaced.get(fighter) == Some(&true)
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
        let (winner, meeting) = (played.winning_fighter(), &played.pairing.fighters);
        match &mut self.plan {
            Plan::Ladder { rungs, newcomer } if winner == Some(*newcomer) || self.upcoming.is_empty() => {
                rungs.insert(
                    rungs.len() - self.upcoming.len() - usize::from(winner == Some(*newcomer)),
                    *newcomer,
                );
                *newcomer += 1;
                self.upcoming.clear();
            }
            Plan::KnockOut { seeds, losers } => {
                // After a draw, the side with more rounds goes on, and then the better seed.
                let merit = |place: usize| {
                    let rounds = played.rounds.iter().filter(|round| round.winner == Some(place)).count();
                    (
                        played.winner == Some(place),
                        rounds,
                        std::cmp::Reverse(seeds.iter().position(|&seed| seed == meeting[place])),
                    )
                };
                let loser = meeting[usize::from(merit(1) < merit(0))];
                seeds.retain(|&seed| seed != loser);
                losers.last_mut().into_iter().for_each(|stage| stage.push(loser));
            }
            Plan::Hill { king, challenger, wins } => {
                winner.inspect(|&winner| wins[winner] += 1);
                (*king, *challenger) = (winner.unwrap_or(*king), *challenger + 1);
            }
            _ => {}
        }
        if !meeting.iter().any(|&fighter| self.is_replaced(fighter)) {
            self.played.push(played);
        }
        self.plan_ahead();
    }

    fn plan_ahead(&mut self) {
        match &mut self.plan {
            _ if !self.upcoming.is_empty() => {}
            Plan::Ladder { rungs, newcomer } if *newcomer < self.replaces.len() => {
                rungs.retain(|&holder| Some(holder) != self.replaces[*newcomer]);
                self.upcoming.extend(rungs.iter().map(|&holder| Pairing::duel(holder, *newcomer, 0)));
            }
            // As many sit out the first stage as leave a power of two for the second.
            Plan::KnockOut { seeds, losers } if seeds.len() > 1 => {
                let playing = &seeds[seeds.len().next_power_of_two() - seeds.len()..];
                let pairs = playing.iter().zip(playing.iter().rev()).take(playing.len() / 2);
                self.upcoming.extend(pairs.map(|(&a, &b)| Pairing::duel(a, b, 0)));
                losers.push(Vec::new());
            }
            // A new version of the king takes the hill over, but not its wins.
            Plan::Hill { king, challenger, .. } => {
                while self.replaces.get(*challenger) == Some(&Some(*king)) {
                    (*king, *challenger) = (*challenger, *challenger + 1);
                }
                self.upcoming.extend(
                    (*challenger < self.replaces.len()).then(|| Pairing::duel(*king, *challenger, 0)),
                );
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
            Plan::KnockOut { seeds, .. } => seeds.len() - 1 - self.upcoming.len(),
            Plan::Ladder { .. } | Plan::Hill { .. } => return None,
        };
        Some(self.last.min(self.played.len() + self.upcoming.len() + later))
    }

    /// How far each fighter has come, the lowest number being the best. It is the same for all where points decide.
    pub fn tier(&self, fighter: usize) -> usize {
        match &self.plan {
            Plan::Ladder { rungs, .. } => {
                rungs.iter().position(|&holder| holder == fighter).unwrap_or(usize::MAX)
            }
            Plan::KnockOut { losers, .. } => {
                losers.iter().rev().position(|stage| stage.contains(&fighter)).map_or(0, |stage| stage + 1)
            }
            Plan::Hill { king, wins, .. } => {
                let champion =
                    (0..wins.len()).rfind(|&holder| wins[holder] >= TITLE_WINS && !self.is_replaced(holder));
                [champion, Some(*king)].iter().position(|&best| best == Some(fighter)).unwrap_or(2)
            }
            Plan::Fixed | Plan::Swiss { .. } => 0,
        }
    }
}

#[cfg(test)]
pub mod tests {
    use std::collections::HashSet;

    use super::super::planning::half_points;
    use super::*;

    /// Plays a league in which the greater strength wins, and equals draw.
    pub fn league(format: Format, strengths: &[usize]) -> Schedule {
        let mut schedule = Schedule::new(format, (0..strengths.len()).collect(), vec![None; strengths.len()]);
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
        assert_eq!((tiers(&schedule, 5), schedule.played.len()), (vec![2, 0, 4, 3, 1], 1 + 2 + 3 + 2));
    }

    fn tiers(schedule: &Schedule, count: usize) -> Vec<usize> {
        (0..count).map(|fighter| schedule.tier(fighter)).collect()
    }

    #[test]
    fn a_knock_out_ranks_by_the_stage_reached() {
        let schedule = league(Format::KnockOut, &[5, 9, 1, 5, 7]);
        assert_eq!((tiers(&schedule, 5), schedule.total()), (vec![2, 0, 2, 3, 1], Some(4)));
        assert_eq!(tiers(&league(Format::KnockOut, &[0; 4]), 4), [0, 1, 2, 2]);
    }

    #[test]
    fn five_wins_in_a_row_take_the_title_and_else_the_last_king_has_it() {
        assert_eq!(tiers(&league(Format::KingOfTheHill, &[5, 1, 1, 1, 1, 1, 9]), 7), [0, 2, 2, 2, 2, 2, 1]);
        assert_eq!(tiers(&league(Format::KingOfTheHill, &[5, 1, 1, 1, 1, 5, 9]), 7), [2, 2, 2, 2, 2, 2, 1]);
    }
}
