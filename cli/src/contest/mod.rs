//! `fight` and `league`. A *round* is one world, a *match* a series of rounds, and a *league* many matches.
//!
//! A round's result follows from the rules, the seed and the fighters' DNA alone. So rounds can be played in any
//! order, ahead of need, or in another process, and all else is worked out from the [`ledger`] of those played.

pub mod fight;
mod folder;
mod formats;
pub mod league;
mod ledger;
mod page;
mod referee;
mod replay;
mod roster;
mod rounds;
mod rules;
mod schedule;
mod standings;
mod tables;

use darwinjit_world::Engine;

use crate::{machine, terminal, watch};

/// The flags that never change a result.
#[derive(clap::Args)]
struct Means {
    /// Threads to use, each playing whole rounds. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = machine::threads_parser())]
    threads: Option<usize>,
    /// What runs the DNA. It never changes a result
    #[arg(long, value_parser = machine::engine_parser(), default_value = "auto", ignore_case = true)]
    engine: Engine,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Print no warnings and no progress
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    watching: watch::Args,
}

impl Means {
    fn warn(&self, warnings: &[String]) {
        warnings.iter().filter(|_| !self.quiet).for_each(|warning| terminal::tell("warning", warning));
    }
}
