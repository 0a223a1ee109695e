//! `darwinjit fight` and `darwinjit league`.

pub mod fight;
pub mod league;
pub mod rules;

use darwinjit_lab::{Engine, MatchResult};
use serde_json::Value;

use crate::failure::Outcome;
use crate::flags::{self, WatchFlags};
use crate::{monitor, terminal};

/// The flags that never change a result.
#[derive(clap::Args)]
struct ContestFlags {
    /// Threads to use, each playing whole rounds. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::threads_parser())]
    threads: Option<usize>,
    /// What runs the DNA. It never changes a result
    #[arg(long, value_parser = flags::engine_parser(), default_value = "auto", ignore_case = true)]
    engine: Engine,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Print no warnings and no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    watch: WatchFlags,
}

fn rounds_table(result: &MatchResult) -> String {
    let table = result.table();
    terminal::table(&table.heading, &table.rows, 3)
}

fn print_replay(result: &MatchResult, as_json: bool) -> Outcome {
    monitor::clear_bar();
    if !as_json {
        return terminal::print(rounds_table(result));
    }
    let whole: Value = serde_json::from_str(&result.to_json()).expect("it is JSON");
    terminal::print(format_args!("{}\n", whole["rounds"][0]))
}
