//! How a run is recorded. Each checkpoint carries these notes, so `resume` needs no flag repeated.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::journal::Mark;
use crate::failure::{Failure, Outcome};

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "recording")]
#[command(next_help_heading = "Recording")]
pub struct Args {
    /// Record the run in this folder: checkpoints, statistics, phylogeny, genomes and a report
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Sample the statistics every N cycles [default: 100]
    #[arg(long, value_name = "N")]
    stats_every: Option<NonZeroU64>,
    /// Write a checkpoint every N cycles, besides those by the clock and at the end
    #[arg(long, value_name = "N")]
    checkpoint_every: Option<NonZeroU64>,
    /// Write a checkpoint when the last is this old, as in 90s or 1h [default: 10min]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    checkpoint_interval: Option<Duration>,
    /// Keep a checkpoint of every Nth cycle for good. Of the others, the latest three stay
    #[arg(long, value_name = "N")]
    keep_every: Option<NonZeroU64>,
    /// Log every birth and death in lives.csv
    #[arg(long)]
    log_lives: bool,
    /// At the end, write every living bot to population.csv, and every genome to population/
    #[arg(long)]
    save_population: bool,
}

impl Args {
    /// The interval by the clock, if no other flag is given.
    pub fn interval_alone(&self) -> Option<Duration> {
        let alone = Self { checkpoint_interval: self.checkpoint_interval, ..Self::default() };
        (*self == alone).then(|| self.checkpoint_interval.unwrap_or(Notes::default().checkpoint_interval))
    }

    /// Takes over the flags that are given.
    pub fn amend(&self, notes: &mut Notes, has_folder: bool) -> Outcome {
        if !has_folder && *self != Self::default() {
            return Err(Failure::bad_input("checkpoints and statistics need a folder: add --out DIR"));
        }
        notes.stats_every = self.stats_every.unwrap_or(notes.stats_every);
        notes.checkpoint_every = self.checkpoint_every.or(notes.checkpoint_every);
        notes.checkpoint_interval = self.checkpoint_interval.unwrap_or(notes.checkpoint_interval);
        notes.keep_every = self.keep_every.or(notes.keep_every);
        notes.log_lives |= self.log_lives;
        notes.save_population |= self.save_population;
        Ok(())
    }
}

/// Stored as JSON. A key that is missing takes its default, so later releases can add some.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// The last cycle; 0 if none was named.
    pub goal: u64,
    pub(super) stats_every: NonZeroU64,
    pub(super) checkpoint_every: Option<NonZeroU64>,
    pub(super) checkpoint_interval: Duration,
    pub(super) keep_every: Option<NonZeroU64>,
    pub(super) log_lives: bool,
    pub(super) save_population: bool,
    /// How far each journal went, by its file's name.
    pub(super) marks: BTreeMap<String, Mark>,
}

impl Default for Notes {
    fn default() -> Self {
        Self {
            goal: 0,
            stats_every: const { NonZeroU64::new(100).unwrap() },
            checkpoint_every: None,
            checkpoint_interval: Duration::from_secs(600),
            keep_every: None,
            log_lives: false,
            save_population: false,
            marks: BTreeMap::new(),
        }
    }
}

impl Notes {
    pub fn new(goal: u64) -> Self {
        Self { goal, ..Self::default() }
    }

    /// A checkpoint that a program has saved through the library has no notes.
    pub fn from_json(text: &str) -> Option<Self> {
        if text.is_empty() { Some(Self::default()) } else { serde_json::from_str(text).ok() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("notes hold nothing that cannot be written")
    }
}
