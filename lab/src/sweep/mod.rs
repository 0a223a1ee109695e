//! A sweep: one scenario over many seeds and a grid of settings, with a whole world on each core.

mod differences;
mod folder;
mod fork;
mod plan;
mod play;
mod record;
mod report;
mod tables;
mod worker;

use std::path::{Path, PathBuf};
use std::time::Duration;

use darwinjit_world::Options;

pub use self::differences::Difference;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::processes::Processes;
use crate::source::Source;
use crate::stop::{StopConditions, StopReason};
use crate::text::Table;

/// Runs a scenario over many seeds and a grid of settings, and writes tables and a report. This is `darwinjit sweep`.
///
/// The same sweep, played again in the same folder, goes on with what is there. It may add seeds or cycles.
///
/// ```
/// use darwinjit_lab::{Source, Sweep};
///
/// let folder = tempfile::tempdir()?;
/// let stones = Source::text("[[species]]\nname = 'stone'\ndna = 'stop'");
/// let result = Sweep::new(stones, folder.path()).vary("costs.age", [0, 100]).seeds(2).cycles(50).play()?;
///
/// let died_out: Vec<bool> = result.runs.iter().map(|run| run.died_out).collect();
/// assert_eq!(died_out, [false, false, true, true]);
/// assert!(folder.path().join("sweep.csv").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    /// `None` if the folder's own plan is to be followed.
    source: Option<Source>,
    folder: PathBuf,
    axes: Vec<(String, Vec<String>)>,
    seeds: Option<u64>,
    cycles: Option<u64>,
    stats_every: Option<u64>,
    checkpoint_interval: Option<Duration>,
    keep_runs: bool,
    stop: StopConditions,
    threads: Option<usize>,
    options: Options,
    monitor: Monitor,
}

/// How a call of [`Sweep::play`] has ended. In an MPI job, only the root gets the runs and the table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepResult {
    /// Where the sweep is saved. This is another folder than was asked for if that one could not be written.
    pub folder: PathBuf,
    /// What stopped the sweep before all its runs were done. It then has no runs and no table yet.
    pub stopped_by: Option<StopReason>,
    /// The seeds of each setting.
    pub seeds: u64,
    /// The cycles of each run, unless a stop condition has ended it.
    pub cycles: u64,
    /// Every run, by setting and then by seed.
    pub runs: Vec<SweepRun>,
    /// A row for each setting, with the medians over its seeds.
    pub table: Table,
    /// How each setting differs from the first. It takes at least two seeds.
    pub differences: Vec<Difference>,
}

/// The end of one run of a sweep, as in `runs.csv`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepRun {
    /// The number of its setting, counted from 1.
    pub setting: usize,
    /// The value of each varied key.
    pub values: Vec<String>,
    /// Its seed.
    pub seed: u64,
    /// The cycles that it has run.
    pub cycles: u64,
    /// Its living bots, plants included.
    pub population: u64,
    /// A digest of its state. A [`Run`](crate::Run) with the same setting and seed gives the same.
    pub state_hash: String,
    /// Its living bots that are no plants.
    pub animals: u64,
    /// Whether no animal lives or, in a scenario of plants alone, no bot.
    pub died_out: bool,
    /// The mean generation of the animals or, in a scenario of plants alone, of the plants.
    pub generation: Option<f64>,
    /// The mean length of their DNA.
    pub dna_length: Option<f64>,
    /// The stop condition that ended it early, if one did.
    pub stopped_by: Option<StopReason>,
}

impl Sweep {
    /// A sweep of this scenario, which is kept in `folder`. If the source's one file is a run's folder or a checkpoint, every
    /// run is forked from that.
    pub fn new(source: impl Into<Source>, folder: impl Into<PathBuf>) -> Self {
        Self { source: Some(source.into()), ..Self::resume(folder) }
    }

    /// Goes on with the sweep in `folder`, whose scenario, grid and sampling stay as they are.
    pub fn resume(folder: impl Into<PathBuf>) -> Self {
        Self {
            source: None,
            folder: folder.into(),
            axes: Vec::new(),
            seeds: None,
            cycles: None,
            stats_every: None,
            checkpoint_interval: None,
            keep_runs: false,
            stop: StopConditions::default(),
            threads: None,
            options: Options::default(),
            monitor: Monitor::new(),
        }
    }

    /// Whether this folder holds a sweep.
    pub fn is_in(folder: impl AsRef<Path>) -> bool {
        folder.as_ref().join(plan::NAME).exists()
    }

    /// Gives a scenario key these values in turn, each written as in TOML. Several calls make a grid.
    #[must_use]
    pub fn vary(mut self, key: impl Into<String>, values: impl IntoIterator<Item = impl ToString>) -> Self {
        self.axes.push((key.into(), values.into_iter().map(|value| value.to_string()).collect()));
        self
    }

    setters! {
        /// How many seeds each setting runs under, counting up from the scenario's. The default is 8.
        seeds(Option<u64>) => seeds;
        /// The cycle at which each run ends, counted from the very start. The default is 10,000 cycles after it begins.
        cycles(Option<u64>) => cycles;
        /// Samples the statistics once in this many cycles. The default is 100.
        stats_every(Option<u64>) => stats_every;
        /// Saves a run that is under way when its last checkpoint is this old. The default is 10 minutes.
        checkpoint_interval(Option<Duration>) => checkpoint_interval;
        /// Records each run in a full folder of its own, within `runs/`.
        keep_runs(bool) => keep_runs;
        /// Extinction, the population limit and a condition in DNA end a single run, and a resumed sweep remembers them. The limits on time
        /// and memory save and stop the whole sweep.
        stop(StopConditions) => stop;
        /// The threads of each process. The default is one for each core. It never changes a result.
        threads(Option<usize>) => threads;
        /// The engine, and the checks against the reference. They never change a result.
        options(Options) => options;
        /// Receives messages and progress, and can stop the sweep.
        monitor(Monitor) => monitor;
    }

    /// Plays the runs that the folder does not yet hold, in this process.
    pub fn play(self) -> Result<SweepResult> {
        self.play_on(Processes::single())
    }

    /// Like [`play`](Self::play), with the runs dealt out to the processes of an MPI job. Each of them must make this
    /// call, and must see the folder.
    pub fn play_on(self, processes: &Processes) -> Result<SweepResult> {
        play::play(&self, processes)
    }
}
