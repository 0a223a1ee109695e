//! The flags that set the rules of a fight or a league.

use std::path::PathBuf;

use clap::value_parser;
use darwinjit_lab::{Class, Judge, Rules, Ruleset};

use crate::flags::choice;

pub const CLASSES: &[(&str, Class, &str)] = &[
    ("f1", Class::F1, "Nothing is forbidden"),
    ("f2", Class::F2, "Less sun; no viruses, and no feeding through a tie with another species"),
    (
        "f3",
        Class::F3,
        "Less sun; no viruses, shell, slime, venom, poison, ties, memory shots, sex or .delgene",
    ),
    ("mb", Class::Mb, "Less sun; a bot dies after about 200 cycles outside a multibot"),
    ("sb", Class::Sb, "A larger field, for short bots"),
];
const RULESETS: &[(&str, Ruleset, &str)] = &[
    ("port", Ruleset::Port, "Those of the C++ port's tournaments: 3 wins, 5000 cycles, 500 bots"),
    (
        "original",
        Ruleset::Original,
        "Those of DarwinBots 2.48: 1 win, and in duels 15000 cycles and 700 bots",
    ),
];
const JUDGES: &[(&str, Judge, &str)] = &[
    ("bots", Judge::Bots, "The most bots"),
    ("worth", Judge::Worth, "The most energy, a unit of body counting as 10"),
];

#[derive(clap::Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleFlags {
    /// Fixes every random draw [default: 1]
    #[arg(long, value_name = "S", value_parser = value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// The class, with its world and its bans [default: f1]
    #[arg(long, ignore_case = true, value_parser = choice(CLASSES))]
    class: Option<Class>,
    /// Whose figures and caps to use [default: port]
    #[arg(long = "rules", value_name = "RULES", ignore_case = true, value_parser = choice(RULESETS))]
    ruleset: Option<Ruleset>,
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
    #[arg(long, ignore_case = true, value_parser = choice(JUDGES))]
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

impl RuleFlags {
    pub fn rules(&self) -> Rules {
        let rules = Rules::new()
            .seed(self.seed)
            .class(self.class)
            .ruleset(self.ruleset)
            .rounds(self.rounds)
            .wins(self.wins)
            .most_rounds(self.most_rounds)
            .cycle_cap(self.cycle_cap)
            .bot_cap(self.bot_cap)
            .judge(self.judge)
            .founders(self.founders)
            .energy(self.energy)
            .plant(self.plant.clone());
        self.overrides.iter().fold(rules, Rules::set)
    }
}
