//! The flags that `run` and `resume` share.

use std::path::PathBuf;

use darwinjit_world::{Engine, Options};

use super::stops;
use crate::{folder, machine, sweep, watch};

#[derive(clap::Args)]
pub struct Controls {
    /// Run up to this cycle, counted from the very start [default: 10000, no end with --watch, or what the resumed run was aiming at]
    #[arg(long, value_name = "N")]
    cycles: Option<u64>,
    /// Run until interrupted
    #[arg(long, conflicts_with = "cycles")]
    forever: bool,
    /// Threads to use. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = machine::threads_parser())]
    pub threads: Option<usize>,
    /// What runs the DNA. It never changes a result
    #[arg(long, value_parser = machine::engine_parser(), default_value = "auto", ignore_case = true)]
    pub engine: Engine,
    /// Check every run of DNA against the reference interpreter, and exit with 3 on a difference
    #[arg(long)]
    verify: bool,
    /// Like --verify, for one run in N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    verify_every: Option<u64>,
    /// Write the closing figures as one JSON object
    #[arg(long, value_name = "FILE")]
    pub summary: Option<PathBuf>,
    /// Write every bot's state as one JSON line after each cycle
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Trace only every Kth cycle
    #[arg(long, value_name = "K", default_value_t = 1, requires = "trace", value_parser = clap::value_parser!(u64).range(1..))]
    pub trace_every: u64,
    /// Print nothing but errors
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    pub watch: watch::Args,
    #[command(flatten)]
    pub recording: folder::Args,
    #[command(flatten)]
    pub stops: stops::Args,
}

/// The last cycle of a run that goes on until it is stopped.
pub const FOREVER: u64 = u64::MAX;
pub const DEFAULT_CYCLES: u64 = 10_000;

impl Controls {
    /// The last cycle, if a flag names it.
    pub fn goal(&self) -> Option<u64> {
        self.cycles.or(self.forever.then_some(FOREVER))
    }

    /// `None` if a flag is given that only a single run can follow.
    pub fn for_sweep(&self) -> Option<sweep::Means> {
        let checkpoint_interval = self.recording.interval_alone()?;
        let is_for_a_run = self.forever
            || self.verify
            || self.verify_every.is_some()
            || self.summary.is_some()
            || self.trace.is_some();
        (!is_for_a_run && !self.stops.has_more_than_a_time() && !self.watch.is_on()).then(|| sweep::Means {
            threads: self.threads,
            options: self.options(),
            checkpoint_interval,
            max_time: self.stops.max_time,
            quiet: self.quiet,
        })
    }

    pub fn options(&self) -> Options {
        Options::default().engine(self.engine).verify(self.verify_every.unwrap_or(self.verify.into()))
    }
}
