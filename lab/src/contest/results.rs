//! The results of a match and of a league.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::arena::Arena;
use super::scoreboard::PlayedMatch;
use super::{Debrief, Format, Round, Standing, debrief};
use crate::text::{Table, grouped};

/// The result of a match, or of one replayed round. A fighter is given by its index in [`fighters`](Self::fighters).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MatchResult {
    /// The names of the fighters.
    pub fighters: Vec<String>,
    /// Who has won. It is `None` for a draw, and for a replayed round.
    pub winner: Option<usize>,
    /// The rounds, up to the one that decided the match.
    pub rounds: Vec<Round>,
    /// The number of the first of those rounds. It is 1, except for a replayed round.
    pub first_round: u32,
    /// The seed of the contest.
    pub seed: u64,
    /// The rules in a few words, as in `F2, seed 7`.
    pub title: String,
    /// The file of each fighter, if it has just been read from one.
    pub files: Vec<Option<PathBuf>>,
    /// What happened to each fighter. It is empty unless [`Fight::debrief`](crate::Fight::debrief) has asked for it.
    pub debriefs: Vec<Debrief>,
}

/// The result of a [`League`](crate::League).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeagueResult {
    /// Who met whom.
    pub format: Format,
    /// The seed of the contest.
    pub seed: u64,
    /// The format and the rules in a few words, as in `Swiss league: F2, seed 7`.
    pub title: String,
    /// The fighters, from first to last.
    pub standings: Vec<Standing>,
    /// The matches in order, each a duel.
    pub matches: Vec<MatchResult>,
    /// Where the league is saved. This is another folder than was asked for if that one could not be written.
    pub folder: Option<PathBuf>,
    /// The work that this call has done: the sum of the living bots over all cycles of the rounds that it has played.
    pub bot_cycles: u64,
}

impl MatchResult {
    pub(super) fn of(played: &PlayedMatch, arena: &Arena) -> Self {
        Self {
            fighters: played
                .pairing
                .fighters
                .iter()
                .map(|&fighter| arena.fighters[fighter].name.clone())
                .collect(),
            winner: played.winner,
            rounds: played.rounds.clone(),
            first_round: 1,
            seed: arena.rules.seed,
            title: arena.rules.title(),
            files: played
                .pairing
                .fighters
                .iter()
                .map(|&fighter| arena.fighters[fighter].file.clone())
                .collect(),
            debriefs: Vec::new(),
        }
    }

    /// The rounds that a fighter has won.
    pub fn wins(&self, fighter: usize) -> usize {
        self.rounds.iter().filter(|round| round.winner == Some(fighter)).count()
    }

    /// The outcome in words, as in `hunter wins 3–1`.
    pub fn verdict(&self) -> String {
        let mut wins = Vec::from_iter((0..self.fighters.len()).map(|fighter| self.wins(fighter)));
        wins.sort_by(|a, b| b.cmp(a));
        let score = Vec::from_iter(wins.iter().map(ToString::to_string)).join("–");
        match self.winner {
            Some(winner) => format!("{} wins {score}", self.full_name(winner)),
            None => format!("A draw, at {score} after {} rounds", self.rounds.len()),
        }
    }

    /// A fighter's name, and its file too if another fighter's file has the same name.
    fn full_name(&self, fighter: usize) -> String {
        let is_twin = |own: &PathBuf| {
            self.files.iter().flatten().any(|other| other != own && other.file_stem() == own.file_stem())
        };
        let file = self.files[fighter].as_ref().filter(|own| is_twin(own));
        self.fighters[fighter].clone() + &file.map_or(String::new(), |file| format!(" ({})", file.display()))
    }

    /// The [`debriefs`](Self::debriefs) as tables with a column for each fighter: births and deaths, and energy gained and spent.
    pub fn debrief_tables(&self) -> Vec<Table> {
        debrief::tables(&self.fighters, &self.debriefs)
    }

    /// A row for each round, with its winner, its ending, its cycles, and the bots that each fighter had left.
    pub fn table(&self) -> Table {
        let row = |(round, number): (&Round, u32)| {
            let ending = match round.fouls[..] {
                [] => round.ending.word().to_owned(),
                _ => format!("{} ({})", round.ending.word(), self.fouls(round)),
            };
            let winner = self.name(round.winner).unwrap_or("nobody").to_owned();
            let figures = [round.cycles].into_iter().chain(round.bots.iter().copied()).map(grouped);
            [number.to_string(), winner, ending].into_iter().chain(figures).collect()
        };
        let heading =
            ["round", "winner", "by", "cycles"].map(String::from).into_iter().chain(self.fighters.clone());
        Table {
            heading: heading.collect(),
            rows: self.rounds.iter().zip(self.first_round..).map(row).collect(),
        }
    }

    /// One JSON object, as `darwinjit fight --json` prints it.
    pub fn to_json(&self) -> String {
        let mut object = self.json();
        object["seed"] = self.seed.into();
        object["files"] =
            self.by_name(|fighter| Some(self.files[fighter].as_ref()?.display().to_string())).into();
        if !self.debriefs.is_empty() {
            object["debriefs"] = self.by_name(|fighter| Some(json!(self.debriefs[fighter]))).into();
        }
        object.to_string()
    }

    pub(super) fn name(&self, fighter: Option<usize>) -> Option<&str> {
        fighter.map(|fighter| self.fighters[fighter].as_str())
    }

    /// Who was disqualified in a round and why, as in `turtle: making shell`.
    pub(super) fn fouls(&self, round: &Round) -> String {
        let fouls =
            round.fouls.iter().map(|(fighter, offence)| format!("{}: {offence}", self.fighters[*fighter]));
        fouls.collect::<Vec<_>>().join("; ")
    }

    fn by_name<T: Into<Value>>(&self, value: impl Fn(usize) -> Option<T>) -> Map<String, Value> {
        let entry = |(fighter, name): (usize, &String)| Some((name.clone(), value(fighter)?.into()));
        self.fighters.iter().enumerate().filter_map(entry).collect()
    }

    fn json(&self) -> Value {
        let round = |(round, number): (&Round, u32)| {
            let offence =
                |fighter| round.fouls.iter().find(|foul| foul.0 == fighter).map(|foul| foul.1.as_str());
            json!({
                "round": number,
                "winner": self.name(round.winner),
                "ending": round.ending,
                "cycles": round.cycles,
                "bots": self.by_name(|fighter| Some(round.bots[fighter])),
                "fouls": self.by_name(offence),
            })
        };
        json!({
            "winner": self.name(self.winner),
            "wins": self.by_name(|fighter| Some(self.wins(fighter))),
            "rounds": Vec::from_iter(self.rounds.iter().zip(self.first_round..).map(round)),
        })
    }
}

impl LeagueResult {
    /// The standings as text. The columns for byes and fouls are left out if nobody has any.
    pub fn table(&self) -> Table {
        type Cell = fn(&Standing) -> String;
        let any = |count: fn(&Standing) -> u32| self.standings.iter().any(|row| count(row) > 0);
        let all: [(&str, bool, Cell); 10] = [
            ("#", true, |row| row.rank.to_string()),
            ("bot", true, |row| row.bot.clone()),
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
        let rows = self.standings.iter().map(|row| shown().map(|(_, _, cell)| cell(row)).collect());
        Table { heading: shown().map(|&(title, ..)| title.to_owned()).collect(), rows: rows.collect() }
    }

    /// One JSON object, as `darwinjit league --json` prints it.
    pub fn to_json(&self) -> String {
        let matches = Vec::from_iter(self.matches.iter().map(MatchResult::json));
        json!({ "format": self.format, "seed": self.seed, "standings": self.standings, "matches": matches })
            .to_string()
    }
}
