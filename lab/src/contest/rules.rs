//! The rules of a contest.

use std::path::PathBuf;

use darwinjit_compiler::unstable::tools::Ban;
use darwinjit_world::load_bot;
use darwinjit_world::unstable::Act;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::monitor::Monitor;

/// The DNA of the plant. It divides when it is rich, and turns at random so that the next child finds room.
const PLANT: &str =
    "cond *.nrg 5000 > start 50 .repro store stop cond start 628 rnd 314 sub .aimdx store stop";
/// After this many rounds a match is a draw.
const MOST_ROUNDS: u32 = 25;

/// A class of the DarwinBots leagues, with its world and the acts that it forbids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Class {
    /// Nothing is forbidden.
    #[default]
    F1,
    /// Less sun; no viruses, and no feeding through a tie with another species.
    F2,
    /// Less sun; no viruses, shell, slime, venom, poison, ties, memory shots, sex or .delgene.
    F3,
    /// Less sun; a bot dies after about 200 cycles outside a multibot.
    Mb,
    /// A larger field, for short bots.
    Sb,
}

impl Class {
    pub(super) fn forbidden(self) -> &'static [Act] {
        use Act::*;
        match self {
            Self::F1 | Self::Mb | Self::Sb => &[],
            Self::F2 => &[Virus, TieFeeding],
            Self::F3 => &[Virus, Shell, Slime, Venom, Poison, Tie, MemoryShot, Sex, GeneDeletion],
        }
    }

    /// The stores that ask for what it forbids, for `darwinjit check`.
    #[doc(hidden)]
    pub fn bans(self) -> Vec<Ban> {
        let bans = |act: &Act| {
            let ((cell, values), class) = (act.orders(), format!("{self:?}").to_uppercase());
            let act = if *act == Act::TieFeeding {
                "feeding through a tie to another species"
            } else {
                act.words()
            };
            values.iter().map(move |values| Ban { cell, values: values.clone(), act, class: class.clone() })
        };
        self.forbidden().iter().flat_map(bans).collect()
    }

    /// How its world differs from the `f1` preset.
    pub(super) fn settings(self) -> &'static [&'static str] {
        match self {
            Self::F1 => &[],
            Self::F2 | Self::F3 | Self::Mb => &["sun.energy=30"],
            Self::Sb => &["field.width=16000", "field.height=12000"],
        }
    }
}

/// The source of the default figures, and of the way in which the caps are applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ruleset {
    /// Those of the C++ port's tournaments: 3 wins, 5000 cycles, 500 bots.
    #[default]
    Port,
    /// Those of DarwinBots 2.48: 1 win, and in duels 15000 cycles and 700 bots.
    Original,
}

/// What wins a round that reaches the cycle cap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Judge {
    /// The most bots.
    #[default]
    Bots,
    /// The most energy, a unit of body counting as 10.
    Worth,
}

/// The rules with every default filled in. They and the fighters' DNA decide a match. A league's folder stores them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchRules {
    pub seed: u64,
    pub class: Class,
    #[serde(rename = "tradition")]
    pub ruleset: Ruleset,
    pub least_rounds: u32,
    pub most_rounds: u32,
    /// The wins that take a match at once. Here and in the two caps, 0 switches the rule off.
    pub wins: u32,
    pub cycle_cap: u64,
    pub bot_cap: u64,
    pub judge: Judge,
    pub founders: u32,
    pub energy: u32,
    pub plants: u32,
    pub plant_dna: String,
    pub overrides: Vec<String>,
    /// Whether only what a bot's own DNA has ordered is a foul. Leagues in format 1 count every forbidden act.
    #[serde(default)]
    pub own_fouls_only: bool,
}

/// The rules of a [`Fight`](crate::Fight) or a [`League`](crate::League). Whatever is not set comes from the [`Ruleset`].
///
/// ```
/// use darwinjit_lab::{Class, Fight, Rules};
///
/// let rules = Rules::new().class(Class::F2).rounds(21).seed(7).set("costs.age=1");
/// let fight = Fight::new().file("mine.txt").file("rival.txt").rules(rules);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    seed: Option<u64>,
    class: Option<Class>,
    ruleset: Option<Ruleset>,
    rounds: Option<u32>,
    wins: Option<u32>,
    most_rounds: Option<u32>,
    cycle_cap: Option<u64>,
    bot_cap: Option<u64>,
    judge: Option<Judge>,
    founders: Option<u32>,
    energy: Option<u32>,
    plant: Option<PathBuf>,
    overrides: Vec<String>,
}

impl Rules {
    /// The default rules: class F1, the best of 5 rounds, and seed 1.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Fixes every random draw. The default is 1.
        seed(Option<u64>) => seed;
        /// The class, with its world and its bans.
        class(Option<Class>) => class;
        /// Whose figures and caps to use. This is the flag `--rules`.
        ruleset(Option<Ruleset>) => ruleset;
        /// Plays the best of this many rounds, up to 10,000. The default is 5.
        rounds(Option<u32>) => rounds;
        /// The wins that take a match at once. With 0, a winner needs more than N/2 + √N wins in N rounds.
        wins(Option<u32>) => wins;
        /// Calls a match a draw after this many rounds. The default is 25, or twice the rounds or wins if that is more.
        most_rounds(Option<u32>) => most_rounds;
        /// Judges a round after this many cycles. With 0 it is never judged.
        cycle_cap(Option<u64>) => cycle_cap;
        /// Removes a fighter's poorest bots beyond this many. With 0 none are removed.
        bot_cap(Option<u64>) => bot_cap;
        /// What wins a round at the cycle cap.
        judge(Option<Judge>) => judge;
        /// The bots that each fighter starts with. The default is 5.
        founders(Option<u32>) => founders;
        /// The energy of each of them. The default is 3000.
        energy(Option<u32>) => energy;
        /// A bot file for the plant, in place of the built-in one.
        plant(Option<PathBuf>) => plant;
    }

    /// Overrides a key of every round's scenario, as in `costs.age=1`.
    #[must_use]
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.overrides.push(assignment.into());
        self
    }

    /// The same, but every match lasts all its rounds: 10, unless another number is set.
    pub(super) fn resolve_for_all_rounds(&self, monitor: &Monitor) -> Result<MatchRules> {
        if self.wins.is_some() || self.most_rounds.is_some() {
            return Err(Error::bad_input(
                "a gauntlet plays all its --rounds, so it takes no --wins or --most-rounds",
            ));
        }
        let rounds = self.rounds.unwrap_or(10);
        self.clone().rounds(rounds).most_rounds(rounds).wins(0).resolve(monitor)
    }

    pub(super) fn resolve(&self, monitor: &Monitor) -> Result<MatchRules> {
        let limits = [
            ("--rounds", self.rounds, 1, 10_000),
            ("--wins", self.wins, 0, 10_000),
            ("--most-rounds", self.most_rounds, 1, 100_000),
            ("--founders", self.founders, 1, 10_000),
            ("--energy", self.energy, 1, 32_000),
        ];
        for (flag, value, least, most) in limits {
            if let Some(value) = value.filter(|value| !(least..=most).contains(value)) {
                return Err(Error::bad_input(format!("{flag} must be from {least} to {most}, not {value}")));
            }
        }
        let ruleset = self.ruleset.unwrap_or_default();
        let (wins, cycle_cap, bot_cap, plants) = match ruleset {
            Ruleset::Port => (3, 5000, 500, 15),
            Ruleset::Original => (1, 15_000, 700, 5),
        };
        let least_rounds = self.rounds.unwrap_or(5);
        let wins = self.wins.or(self.rounds.map(|rounds| rounds / 2 + 1)).unwrap_or(wins);
        let (plant, warning) = self.plant.as_ref().map(load_bot).transpose()?.unzip();
        monitor.warn_of_input(warning.flatten());
        Ok(MatchRules {
            seed: self.seed.unwrap_or(1),
            class: self.class.unwrap_or_default(),
            ruleset,
            least_rounds,
            most_rounds: self.most_rounds.unwrap_or(MOST_ROUNDS.max(2 * least_rounds.max(wins))),
            wins,
            cycle_cap: self.cycle_cap.unwrap_or(cycle_cap),
            bot_cap: self.bot_cap.unwrap_or(bot_cap),
            judge: self.judge.unwrap_or_default(),
            founders: self.founders.unwrap_or(5),
            energy: self.energy.unwrap_or(3000),
            plants,
            plant_dna: plant.map_or(PLANT.to_owned(), |bot| bot.dna().to_string()),
            overrides: self.overrides.clone(),
            own_fouls_only: ruleset == Ruleset::Port,
        })
    }
}

impl MatchRules {
    /// Whether `wins` wins take a match, out of `decided` rounds that had a winner.
    pub fn is_won(&self, wins: u32, decided: u32) -> bool {
        // This tests for more than N/2 + √N wins in whole numbers.
        let lead = 2 * i64::from(wins) - i64::from(decided);
        let is_beyond_chance = lead > 0 && lead * lead > 4 * i64::from(decided);
        (self.wins != 0 && wins >= self.wins) || (decided >= self.least_rounds && is_beyond_chance)
    }

    /// The rules in a few words, as in `F2, seed 7`.
    pub fn title(&self) -> String {
        let original = if self.ruleset == Ruleset::Original { ", original rules" } else { "" };
        let overrides: String = self.overrides.iter().map(|assignment| format!(", {assignment}")).collect();
        format!("{}{original}{overrides}, seed {}", format!("{:?}", self.class).to_uppercase(), self.seed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(rules: Rules, decided: u32) -> Option<u32> {
        let rules = rules.resolve(&Monitor::new()).unwrap();
        (0..=decided).find(|&wins| rules.is_won(wins, decided))
    }

    #[test]
    fn the_margin_is_two_standard_deviations() {
        let table = [4, 5, 6, 7, 8, 9, 10, 16, 25, 100]
            .map(|decided| needed(Rules::new().wins(0), decided).unwrap_or(0));
        assert_eq!(table, [0, 5, 6, 7, 7, 8, 9, 13, 18, 61]);
        assert_eq!(needed(Rules::new().wins(0).rounds(10), 9), None);
    }

    #[test]
    fn rounds_are_a_best_of() {
        assert_eq!(
            [None, Some(1), Some(3), Some(10)].map(|rounds| needed(Rules::new().rounds(rounds), 7).unwrap()),
            [3, 1, 2, 6]
        );
        assert_eq!(needed(Rules::new().ruleset(Ruleset::Original), 7), Some(1));
    }
}
