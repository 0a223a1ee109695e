//! The CSV files of a league.

use serde::Serialize;

use super::{Ending, LeagueResult, MatchResult, Standing};
use crate::error::Result;
use crate::storage::ResultFiles;
use crate::text;

#[derive(Serialize)]
struct MatchRow {
    r#match: usize,
    bot_a: String,
    bot_b: String,
    winner: String,
    wins_a: usize,
    wins_b: usize,
    rounds: usize,
}

#[derive(Serialize)]
struct RoundRow {
    r#match: usize,
    round: usize,
    bot_a: String,
    bot_b: String,
    winner: String,
    ending: Ending,
    cycles: u64,
    bots_a: u64,
    bots_b: u64,
    fouls: String,
}

/// Writes `standings.csv`, `matches.csv` and `rounds.csv`. A league has at least one row for each.
pub fn write(files: &mut ResultFiles, league: &LeagueResult) -> Result {
    let names = |duel: &MatchResult, winner| {
        [Some(0), Some(1), winner].map(|place| text::cell(duel.name(place).unwrap_or_default()))
    };
    let matches = || league.matches.iter().zip(1..);
    let standings = league.standings.iter().map(|row| Standing { bot: text::cell(&row.bot), ..row.clone() });
    write_table(files, "standings.csv", standings)?;
    let match_row = |(duel, number): (&MatchResult, usize)| {
        let [bot_a, bot_b, winner] = names(duel, duel.winner);
        MatchRow {
            r#match: number,
            bot_a,
            bot_b,
            winner,
            wins_a: duel.wins(0),
            wins_b: duel.wins(1),
            rounds: duel.rounds.len(),
        }
    };
    write_table(files, "matches.csv", matches().map(match_row))?;
    let rounds = matches().flat_map(|(duel, number)| {
        duel.rounds.iter().zip(1..).map(move |(round, ordinal)| {
            let [bot_a, bot_b, winner] = names(duel, round.winner);
            RoundRow {
                r#match: number,
                round: ordinal,
                bot_a,
                bot_b,
                winner,
                ending: round.ending,
                cycles: round.cycles,
                bots_a: round.bots[0],
                bots_b: round.bots[1],
                fouls: text::cell(&duel.fouls(round)),
            }
        })
    });
    write_table(files, "rounds.csv", rounds)
}

fn write_table(
    files: &mut ResultFiles,
    name: &str,
    mut rows: impl Iterator<Item = impl Serialize>,
) -> Result {
    files.write(name, |file| {
        let mut writer = csv::Writer::from_writer(file);
        rows.try_for_each(|row| writer.serialize(row))?;
        writer.flush()
    })
}
