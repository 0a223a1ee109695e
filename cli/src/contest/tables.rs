//! Results for a terminal, for a spreadsheet and for a script.

use std::io;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::ledger::Match;
use super::referee::Round;
use super::roster::Fighter;
use super::standings::Standing;
use crate::failure::Outcome;
use crate::terminal::{grouped, table};
use crate::{files, text};

/// A match with the names of its fighters, by place.
pub struct Named<'a> {
    pub played: &'a Match,
    pub names: Vec<&'a str>,
}

impl<'a> Named<'a> {
    pub fn new(played: &'a Match, fighters: &'a [Fighter]) -> Self {
        let names = played.pairing.fighters.iter().map(|&fighter| fighters[fighter].name.as_str()).collect();
        Self { played, names }
    }

    fn name(&self, place: Option<usize>) -> Option<&'a str> {
        place.map(|place| self.names[place])
    }

    fn by_name<T: Into<Value>>(&self, value: impl Fn(usize) -> Option<T>) -> Map<String, Value> {
        let entry = |(place, &name): (usize, &&str)| Some((name.to_owned(), value(place)?.into()));
        self.names.iter().enumerate().filter_map(entry).collect()
    }

    fn fouls(&self, round: &Round) -> String {
        let fouls = round.fouls.iter().map(|(place, offence)| format!("{}: {offence}", self.names[*place]));
        fouls.collect::<Vec<_>>().join("; ")
    }

    pub fn json(&self) -> Value {
        let round = |(round, number): (&Round, u32)| {
            let offence = |place| round.fouls.iter().find(|foul| foul.0 == place).map(|foul| foul.1.as_str());
            json!({
                "round": number,
                "winner": self.name(round.winner),
                "ending": round.ending,
                "cycles": round.cycles,
                "bots": self.by_name(|place| Some(round.bots[place])),
                "fouls": self.by_name(offence),
            })
        };
        json!({
            "winner": self.name(self.played.winner),
            "wins": self.by_name(|place| Some(self.played.wins(place))),
            "rounds": Vec::from_iter(self.played.rounds.iter().zip(1..).map(round)),
        })
    }

    /// The rounds from number `first` on, with the bots that each fighter had at their end.
    pub fn rounds_table(&self, first: u32) -> String {
        let row = |(round, number): (&Round, u32)| {
            let ending = if round.fouls.is_empty() {
                round.ending.word().to_owned()
            } else {
                format!("{} ({})", round.ending.word(), self.fouls(round))
            };
            let winner = self.name(round.winner).unwrap_or("nobody").to_owned();
            let figures = [round.cycles].into_iter().chain(round.bots.iter().copied()).map(grouped);
            [number.to_string(), winner, ending].into_iter().chain(figures).collect()
        };
        let heading = [&["round", "winner", "by", "cycles"], &self.names[..]].concat();
        table(&heading, &Vec::from_iter(self.played.rounds.iter().zip(first..).map(row)), 3)
    }

    /// As in `hunter wins 3–1`.
    pub fn verdict(&self) -> String {
        let mut wins = Vec::from_iter((0..self.names.len()).map(|place| self.played.wins(place)));
        wins.sort_by(|a, b| b.cmp(a));
        let score = Vec::from_iter(wins.iter().map(ToString::to_string)).join("–");
        match self.name(self.played.winner) {
            Some(winner) => format!("{winner} wins {score}"),
            None => format!("A draw, at {score} after {} rounds", self.played.rounds.len()),
        }
    }
}

/// The headings and the cells of the standings, without the columns that are 0 throughout by their nature.
pub fn columns(standings: &[Standing]) -> (Vec<&'static str>, Vec<Vec<String>>) {
    type Cell = fn(&Standing) -> String;
    let any = |count: fn(&Standing) -> u32| standings.iter().any(|row| count(row) > 0);
    let all: [(&str, bool, Cell); 10] = [
        ("#", true, |row| row.rank.to_string()),
        ("bot", true, |row| row.bot.to_owned()),
        ("points", true, |row| format!("{:.1}", row.points)),
        ("Elo", true, |row| format!("{:.0}", row.elo)),
        ("won", true, |row| row.won.to_string()),
        ("drawn", true, |row| row.drawn.to_string()),
        ("lost", true, |row| row.lost.to_string()),
        ("byes", any(|row| row.byes), |row| row.byes.to_string()),
        ("rounds", true, |row| format!("{}–{}", row.rounds_won, row.rounds_lost)),
        ("fouls", any(|row| row.fouls), |row| row.fouls.to_string()),
    ];
    let shown = || all.iter().filter(|(_, is_shown, _)| *is_shown);
    let rows = standings.iter().map(|row| shown().map(|(_, _, cell)| cell(row)).collect());
    (shown().map(|&(heading, ..)| heading).collect(), rows.collect())
}

fn write_csv(
    path: &Path,
    write: impl FnOnce(&mut csv::Writer<&mut dyn io::Write>) -> csv::Result<()>,
) -> Outcome {
    files::replace(path, |file| {
        let mut writer = csv::Writer::from_writer(file);
        write(&mut writer)?;
        writer.flush()
    })
}

/// Writes `standings.csv`, `matches.csv` and `rounds.csv`. The matches are duels.
pub fn write_csvs(folder: &Path, standings: &[Standing], matches: &[Named]) -> Outcome {
    let cell = |name: Option<&str>| text::cell(name.unwrap_or_default());
    write_csv(&folder.join("standings.csv"), |csv| {
        standings
            .iter()
            .try_for_each(|row| csv.serialize(Standing { bot: &text::cell(row.bot), ..row.clone() }))
    })?;
    write_csv(&folder.join("matches.csv"), |csv| {
        csv.write_record(["match", "bot_a", "bot_b", "winner", "wins_a", "wins_b", "rounds"])?;
        matches.iter().zip(1..).try_for_each(|(named @ Named { played, .. }, number)| {
            let [a, b, winner] = [Some(0), Some(1), played.winner].map(|place| cell(named.name(place)));
            csv.serialize((number, a, b, winner, played.wins(0), played.wins(1), played.rounds.len()))
        })
    })?;
    write_csv(&folder.join("rounds.csv"), |csv| {
        let heading =
            ["match", "round", "bot_a", "bot_b", "winner", "ending", "cycles", "bots_a", "bots_b", "fouls"];
        csv.write_record(heading)?;
        for (named, number) in matches.iter().zip(1..) {
            for (round, ordinal) in named.played.rounds.iter().zip(1..) {
                let [a, b, winner] = [Some(0), Some(1), round.winner].map(|place| cell(named.name(place)));
                let fouls = text::cell(&named.fouls(round));
                csv.serialize((
                    number,
                    ordinal,
                    a,
                    b,
                    winner,
                    round.ending,
                    round.cycles,
                    &round.bots,
                    fouls,
                ))?;
            }
        }
        Ok(())
    })
}
