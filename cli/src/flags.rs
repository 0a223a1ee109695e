//! The flags that several commands share.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use darwinjit_lab::{Engine, RankBy, Source, StopConditions, Watch};

const MOST_THREADS: i64 = 1024;

pub fn threads_parser() -> impl TypedValueParser<Value = usize> {
    clap::value_parser!(u16).range(1..=MOST_THREADS).map(usize::from)
}

pub fn engine_parser() -> impl TypedValueParser<Value = Engine> {
    PossibleValuesParser::new(["auto", "threaded", "native", "reference"]).try_map(|name| name.parse())
}

/// Parses one of a few words, each of which is given with its value and its line of help.
pub fn choice<T: Copy + Send + Sync + 'static>(
    choices: &'static [(&str, T, &str)],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|&(word, _, help)| PossibleValue::new(word).help(help))).map(
        |given| {
            let chosen = choices.iter().find(|(word, ..)| word.eq_ignore_ascii_case(&given));
            chosen.expect("clap lets only these words through").1
        },
    )
}

pub fn rank_parser() -> impl TypedValueParser<Value = RankBy> {
    choice(&[
        ("carriers", RankBy::Carriers, "The living bots that carry a genome"),
        ("children", RankBy::Children, "The most children that one of them has had"),
        ("kills", RankBy::Kills, "The most kills that one of them has made"),
    ])
}

#[derive(clap::Args)]
pub struct SourceFlags {
    /// A scenario (.toml or .sim), bot files (.txt or .dbo), or both. With none, the built-in ecosystem runs
    #[arg(value_name = "SCENARIO.toml | BOT.txt")]
    files: Vec<PathBuf>,
    /// Add a bot file as a plant. Bot files without one get the built-in alga
    #[arg(long = "plant", value_name = "BOT.txt")]
    plants: Vec<PathBuf>,
    /// Fixes every random draw, in place of the scenario's seed
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Override a scenario key, as in physics.max_velocity=60 or species.alga.count=50
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

impl SourceFlags {
    pub fn is_built_in(&self) -> bool {
        self.files.is_empty() && self.plants.is_empty()
    }

    pub fn source(&self) -> Source {
        let source = self.files.iter().fold(Source::new(), Source::file);
        let source = self.plants.iter().fold(source, Source::plant);
        self.overrides.iter().fold(source, Source::set).seed(self.seed)
    }
}

#[derive(clap::Args)]
#[group(id = "stops")]
#[command(next_help_heading = "Stopping early (the run is saved first)")]
pub struct StopFlags {
    /// Stop when no animal lives; in a world of plants alone, when no bot does
    #[arg(long)]
    stop_on_extinction: bool,
    /// Stop after the first cycle that leaves this true of a living bot, as in '*.kills 3 >'
    #[arg(long, value_name = "CONDITIONS", allow_hyphen_values = true)]
    stop_when: Option<String>,
    /// Stop after this much wall time, as in 90s, 12h or 3days
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    max_time: Option<Duration>,
    /// Stop when more bots than this are alive
    #[arg(long, value_name = "N")]
    max_population: Option<u64>,
    /// Stop when a process would hold more memory than this, as in 8GB or 500MiB
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
}

impl StopFlags {
    pub fn conditions(&self) -> StopConditions {
        self.stop_when
            .iter()
            .fold(StopConditions::new(), StopConditions::when)
            .on_extinction(self.stop_on_extinction)
            .max_time(self.max_time)
            .max_population(self.max_population)
            .max_memory(self.max_memory.map(|size| size.as_u64()))
    }
}

#[derive(clap::Args)]
#[group(id = "watching")]
pub struct WatchFlags {
    /// Show the run in a browser, where you can also change it
    #[arg(long)]
    watch: bool,
    /// The port of that address [default: any that is free]
    #[arg(long, value_name = "PORT", requires = "watch")]
    port: Option<u16>,
    /// Wait before the first cycle, until the page lets the run go
    #[arg(long, requires = "watch")]
    paused: bool,
    /// Only print the address. Otherwise the browser is opened, if there is a terminal and a display
    #[arg(long, requires = "watch")]
    no_open: bool,
}

impl WatchFlags {
    pub fn watch(&self) -> Option<Watch> {
        let opens = !self.no_open && std::io::stderr().is_terminal();
        self.watch.then(|| Watch::new().port(self.port).paused(self.paused).open_browser(opens))
    }
}
