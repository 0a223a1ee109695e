//! The rules of a contest, and the flags that set them.

use std::path::{Path, PathBuf};

use clap::{ValueEnum, value_parser};
use darwinjit_world::load_bot;
use darwinjit_world::unstable::Act;
use serde::{Deserialize, Serialize};

use crate::failure::Outcome;

/// It divides when it is rich, and turns at random so that the next child finds room.
const PLANT: &str =
    "cond *.nrg 5000 > start 50 .repro store stop cond start 628 rnd 314 sub .aimdx store stop";
/// After so many rounds a match is a draw.
const MOST_ROUNDS: u32 = 25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Nothing is forbidden
    #[default]
    F1,
    /// Less sun; no viruses, and no feeding through a tie with another species
    F2,
    /// Less sun; no viruses, shell, slime, venom, poison, ties, memory shots, sex or .delgene
    F3,
    /// Less sun; a bot dies after about 200 cycles outside a multibot
    Mb,
    /// A larger field, for short bots
    Sb,
}

impl Class {
    pub fn forbidden(self) -> &'static [Act] {
        use Act::*;
        match self {
            Self::F1 | Self::Mb | Self::Sb => &[],
            Self::F2 => &[Virus, TieFeeding],
            Self::F3 => &[Virus, Shell, Slime, Venom, Poison, Tie, MemoryShot, Sex, GeneDeletion],
        }
    }

    /// How its world differs from the `f1` preset.
    pub fn settings(self) -> &'static [&'static str] {
        match self {
            Self::F1 => &[],
            Self::F2 | Self::F3 | Self::Mb => &["sun.energy=30"],
            Self::Sb => &["field.width=16000", "field.height=12000"],
        }
    }
}

/// Whose figures and whose way of capping hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tradition {
    /// Those of the C++ port's tournaments: 3 wins, 5000 cycles, 500 bots
    #[default]
    Port,
    /// Those of DarwinBots 2.48: 1 win, and in duels 15000 cycles and 700 bots
    Original,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    /// The most bots
    #[default]
    Bots,
    /// The most energy, a unit of body counting as 10
    Worth,
}

/// With the fighters' DNA, all that decides a match. A league's folder stores it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    pub seed: u64,
    pub class: Class,
    pub tradition: Tradition,
    pub least_rounds: u32,
    pub most_rounds: u32,
    /// Wins that take a match at once. Here and in the caps, 0 is off.
    pub wins: u32,
    pub cycle_cap: u64,
    pub bot_cap: u64,
    pub judge: Judge,
    pub founders: u32,
    pub energy: u32,
    pub plants: u32,
    pub plant_dna: String,
    pub overrides: Vec<String>,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Rules")]
pub struct Flags {
    /// Fixes every random draw [default: 1]
    #[arg(long, value_name = "S", value_parser = value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// The class, with its world and its bans [default: f1]
    #[arg(long, ignore_case = true)]
    class: Option<Class>,
    /// Whose figures and caps to use [default: port]
    #[arg(long = "rules", value_name = "RULES", ignore_case = true)]
    tradition: Option<Tradition>,
    /// Play the best of N rounds [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    rounds: Option<u32>,
    /// Wins that take a match at once. With 0, a winner needs more than N/2 + √N wins in N rounds
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=10_000))]
    wins: Option<u32>,
    /// Call a match a draw after N rounds [default: 25, or twice --rounds or --wins if that is more]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    most_rounds: Option<u32>,
    /// Judge a round after N cycles; 0 is never
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=1_000_000_000))]
    cycle_cap: Option<u64>,
    /// Cull a fighter's poorest bots beyond N; 0 is never
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(..=1_000_000_000))]
    bot_cap: Option<u64>,
    /// What wins a round at the cycle cap [default: bots]
    #[arg(long, ignore_case = true)]
    judge: Option<Judge>,
    /// The bots that each fighter starts with [default: 5]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    founders: Option<u32>,
    /// The energy of each of them [default: 3000]
    #[arg(long, value_name = "E", value_parser = value_parser!(u32).range(1..=32_000))]
    energy: Option<u32>,
    /// The plant, in place of the built-in one
    #[arg(long, value_name = "BOT.txt")]
    plant: Option<PathBuf>,
    /// Override a key of every round's scenario, as in costs.age=1
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

impl Flags {
    pub fn rules(&self, warnings: &mut Vec<String>) -> Outcome<Rules> {
        let tradition = self.tradition.unwrap_or_default();
        let (wins, cycle_cap, bot_cap, plants) = match tradition {
            Tradition::Port => (3, 5000, 500, 15),
            Tradition::Original => (1, 15_000, 700, 5),
        };
        let least_rounds = self.rounds.unwrap_or(5);
        let wins = self.wins.or(self.rounds.map(|rounds| rounds / 2 + 1)).unwrap_or(wins);
        let mut load = |path: &Path| {
            load_bot(path).map(|(bot, warning)| {
                warnings.extend(warning);
                bot.dna().to_string()
            })
        };
        Ok(Rules {
            seed: self.seed.unwrap_or(1),
            class: self.class.unwrap_or_default(),
            tradition,
            least_rounds,
            most_rounds: self.most_rounds.unwrap_or(MOST_ROUNDS.max(2 * least_rounds.max(wins))),
            wins,
            cycle_cap: self.cycle_cap.unwrap_or(cycle_cap),
            bot_cap: self.bot_cap.unwrap_or(bot_cap),
            judge: self.judge.unwrap_or_default(),
            founders: self.founders.unwrap_or(5),
            energy: self.energy.unwrap_or(3000),
            plants,
            plant_dna: self.plant.as_deref().map_or(Ok(PLANT.to_owned()), &mut load)?,
            overrides: self.overrides.clone(),
        })
    }
}

impl Rules {
    /// Whether so many wins take a match, out of so many rounds that had a winner.
    pub fn is_won(&self, wins: u32, decided: u32) -> bool {
        // More than N/2 + √N, without rounding.
        let lead = 2 * i64::from(wins) - i64::from(decided);
        let is_beyond_chance = lead > 0 && lead * lead > 4 * i64::from(decided);
        (self.wins != 0 && wins >= self.wins) || (decided >= self.least_rounds && is_beyond_chance)
    }

    /// As in `F2, seed 7`, with whatever else is not as by default.
    pub fn title(&self) -> String {
        let original = if self.tradition == Tradition::Original { ", original rules" } else { "" };
        let overrides: String = self.overrides.iter().map(|assignment| format!(", {assignment}")).collect();
        format!("{}{original}{overrides}, seed {}", format!("{:?}", self.class).to_uppercase(), self.seed)
    }
}

#[cfg(test)]
impl Rules {
    pub fn from_flags(line: &str) -> Self {
        #[derive(clap::Parser)]
        struct Line {
            #[command(flatten)]
            flags: Flags,
        }
        let line: Line = clap::Parser::parse_from(["test"].into_iter().chain(line.split_whitespace()));
        line.flags.rules(&mut Vec::new()).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(flags: &str, decided: u32) -> Option<u32> {
        let rules = Rules::from_flags(flags);
        (0..=decided).find(|&wins| rules.is_won(wins, decided))
    }

    #[test]
    fn the_margin_is_two_standard_deviations() {
        let table =
            [4, 5, 6, 7, 8, 9, 10, 16, 25, 100].map(|decided| needed("--wins 0", decided).unwrap_or(0));
        assert_eq!(table, [0, 5, 6, 7, 7, 8, 9, 13, 18, 61]);
        assert_eq!(needed("--wins 0 --rounds 10", 9), None);
    }

    #[test]
    fn rounds_are_a_best_of() {
        let flags = ["", "--rules original", "--rounds 1", "--rounds 3", "--rounds 10"];
        assert_eq!(flags.map(|flags| needed(flags, 7).unwrap()), [3, 1, 1, 2, 6]);
    }
}
