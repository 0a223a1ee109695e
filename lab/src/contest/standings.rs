//! Ranks the fighters of a league by its matches.

use serde::Serialize;

use super::formats::Schedule;
use super::planning::half_points;
use super::referee::Ending;
use super::roster::Fighter;

const FIRST_ELO: f64 = 1500.0;
const ELO_K: f64 = 32.0;

/// One row of a league's standings.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Its place, counted from 1.
    pub rank: usize,
    /// The fighter's name.
    pub bot: String,
    #[serde(skip)]
    pub(super) fighter: usize,
    /// 1 for each win or bye, and ½ for each draw.
    pub points: f64,
    /// Its Elo rating, which starts at 1500.
    pub elo: f64,
    /// Matches won.
    pub won: u32,
    /// Matches drawn.
    pub drawn: u32,
    /// Matches lost.
    pub lost: u32,
    /// Stages of a Swiss league that it has sat out.
    pub byes: u32,
    /// Rounds won.
    pub rounds_won: u32,
    /// Rounds lost.
    pub rounds_lost: u32,
    /// Rounds won by outliving the rival.
    pub extinctions: u32,
    /// Rounds in which it was disqualified.
    pub fouls: u32,
    /// The sum of its opponents' points, which breaks ties.
    pub opponents_points: f64,
}

/// The fighters from first to last. Every match of the schedule must be a duel.
pub fn standings(fighters: &[Fighter], schedule: &Schedule) -> Vec<Standing> {
    let scores = half_points(fighters.len(), &schedule.played, &schedule.byes);
    let start = |(fighter, entrant): (usize, &Fighter)| Standing {
        bot: entrant.name.clone(),
        fighter,
        points: f64::from(scores[fighter]) / 2.0,
        elo: FIRST_ELO,
        ..Standing::default()
    };
    let mut rows: Vec<Standing> = fighters.iter().enumerate().map(start).collect();
    schedule.byes.iter().for_each(|&fighter| rows[fighter].byes += 1);
    for played in &schedule.played {
        let before = [0, 1].map(|place| rows[played.pairing.fighters[place]].clone());
        for (place, rival) in [(0, &before[1]), (1, &before[0])] {
            let row = &mut rows[played.pairing.fighters[place]];
            let (score, count) = match played.winner {
                None => (0.5, &mut row.drawn),
                Some(winner) if winner == place => (1.0, &mut row.won),
                Some(_) => (0.0, &mut row.lost),
            };
            *count += 1;
            row.elo += ELO_K * (score - 1.0 / (1.0 + libm::pow(10.0, (rival.elo - row.elo) / 400.0)));
            row.opponents_points += rival.points;
            for round in &played.rounds {
                let has_won = round.winner == Some(place);
                row.rounds_won += u32::from(has_won);
                row.rounds_lost += u32::from(!has_won && round.winner.is_some());
                row.extinctions += u32::from(has_won && round.ending == Ending::Extinction);
                row.fouls += u32::from(round.fouls.iter().any(|&(culprit, _)| culprit == place));
            }
        }
    }
    rows.retain(|row| !schedule.is_replaced(row.fighter));
    let merit = |row: &Standing| (row.points, row.opponents_points, row.elo, row.extinctions);
    rows.sort_by(|a, b| merit(b).partial_cmp(&merit(a)).expect("scores are numbers"));
    rows.sort_by_cached_key(|row| schedule.tier(row.fighter));
    for (row, rank) in rows.iter_mut().zip(1..) {
        (row.rank, row.elo) = (rank, (10.0 * row.elo).round() / 10.0);
    }
    rows
}

#[cfg(test)]
mod tests {
    use darwinjit_compiler::Dna;

    use super::super::formats::Format;
    use super::super::formats::tests::league;
    use super::*;

    fn table(format: Format, strengths: &[usize]) -> Vec<(usize, f64, f64)> {
        let fighters = vec![Fighter::new("", &Dna::from_tokens(Vec::new())); strengths.len()];
        let rows = standings(&fighters, &league(format, strengths));
        rows.iter().map(|row| (row.fighter, row.points, row.elo)).collect()
    }

    #[test]
    fn a_second_win_earns_less_elo() {
        assert_eq!(table(Format::RoundRobin, &[1, 2]), [(1, 1.0, 1516.0), (0, 0.0, 1484.0)]);
        assert_eq!(table(Format::DoubleRoundRobin, &[1, 2]), [(1, 2.0, 1530.5), (0, 0.0, 1469.5)]);
        assert_eq!(table(Format::RoundRobin, &[2, 2]), [(0, 0.5, 1500.0), (1, 0.5, 1500.0)]);
    }

    #[test]
    fn a_ladder_is_ranked_by_rung() {
        let order: Vec<_> = table(Format::Ladder, &[3, 2, 1, 9]).iter().map(|row| (row.0, row.1)).collect();
        assert_eq!(order, [(3, 1.0), (0, 2.0), (1, 1.0), (2, 0.0)]);
    }
}
