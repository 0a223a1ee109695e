//! How a run is recorded. Each checkpoint carries this, so that `resume` needs no flag repeated.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::RankBy;
use crate::error::{Error, Result};
use crate::storage::Position;

/// What the user has asked for. Whatever is not given stays as the run had it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordingOptions {
    pub stats_every: Option<u64>,
    pub checkpoint_every: Option<u64>,
    pub checkpoint_interval: Option<Duration>,
    pub keep_every: Option<u64>,
    pub log_lives: bool,
    pub save_population: bool,
    pub keep_extinct: bool,
    pub rank_by: Option<RankBy>,
}

impl RecordingOptions {
    pub fn apply(&self, metadata: &mut Metadata, has_folder: bool) -> Result {
        if !has_folder && *self != Self::default() {
            return Err(Error::bad_input("checkpoints and statistics need a folder: add --out DIR"));
        }
        let period = |flag: &str, cycles: Option<u64>| {
            let zero = || Error::bad_input(format!("{flag} must be 1 or more"));
            cycles.map(|cycles| NonZeroU64::new(cycles).ok_or_else(zero)).transpose()
        };
        metadata.stats_every = period("--stats-every", self.stats_every)?.unwrap_or(metadata.stats_every);
        metadata.checkpoint_every =
            period("--checkpoint-every", self.checkpoint_every)?.or(metadata.checkpoint_every);
        metadata.keep_every = period("--keep-every", self.keep_every)?.or(metadata.keep_every);
        metadata.checkpoint_interval = self.checkpoint_interval.unwrap_or(metadata.checkpoint_interval);
        metadata.keep_extinct |= self.keep_extinct;
        metadata.log_lives |= self.log_lives;
        metadata.save_population |= self.save_population;
        metadata.rank_by = self.rank_by.unwrap_or(metadata.rank_by);
        Ok(())
    }
}

/// Stored as JSON in the head of a checkpoint. A key that is missing takes its default, so later releases can add some.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    /// The cycle at which the run ends, or 0 if none was named.
    #[serde(rename = "goal")]
    pub last_cycle: u64,
    pub stats_every: NonZeroU64,
    pub checkpoint_every: Option<NonZeroU64>,
    pub checkpoint_interval: Duration,
    pub keep_every: Option<NonZeroU64>,
    pub log_lives: bool,
    pub save_population: bool,
    pub keep_extinct: bool,
    pub rank_by: RankBy,
    /// How far each log went, by its file's name.
    #[serde(rename = "marks")]
    pub positions: BTreeMap<String, Position>,
    /// The bytes that belong after those positions, if the disk has refused them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub unwritten: BTreeMap<String, Vec<u8>>,
    /// How fast the population was growing, if the run stopped for lack of memory. Without this, a resumed run would
    /// not foresee that its first cycle needs too much.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth: Option<f64>,
}

impl Default for Metadata {
    fn default() -> Self {
        Self {
            last_cycle: 0,
            stats_every: const { NonZeroU64::new(100).unwrap() },
            checkpoint_every: None,
            checkpoint_interval: Duration::from_secs(600),
            keep_every: None,
            log_lives: false,
            save_population: false,
            keep_extinct: false,
            rank_by: RankBy::default(),
            positions: BTreeMap::new(),
            unwritten: BTreeMap::new(),
            growth: None,
        }
    }
}

impl Metadata {
    /// A checkpoint from `World::save` has empty text here.
    pub fn from_json(text: &str) -> Option<Self> {
        if text.is_empty() { Some(Self::default()) } else { serde_json::from_str(text).ok() }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("the metadata holds only numbers and text")
    }
}
