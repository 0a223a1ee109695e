//! The flags that `run` and `resume` share.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Duration;

use darwinjit_lab::{Engine, Options, RankBy, Run, Sweep};

use crate::flags::{self, StopFlags, WatchFlags};

#[derive(clap::Args)]
pub struct RunFlags {
    /// Run up to this cycle, counted from the very start [default: 10000, no end with --watch, or what the resumed run was aiming at]
    #[arg(long, value_name = "N")]
    cycles: Option<u64>,
    /// Run until interrupted
    #[arg(long, conflicts_with = "cycles")]
    forever: bool,
    /// Threads to use. It never changes a result [default: one for each core]
    #[arg(long, value_name = "N", value_parser = flags::threads_parser())]
    threads: Option<usize>,
    /// What runs the DNA; `reference` also steps the world plainly, on one thread. It never changes a result
    #[arg(long, value_parser = flags::engine_parser(), default_value = "auto", ignore_case = true)]
    pub engine: Engine,
    /// Check every run of DNA against the reference interpreter, and exit with 3 on a difference
    #[arg(long)]
    verify: bool,
    /// Like --verify, for one run in N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    verify_every: Option<u64>,
    /// Check the whole world against the plain stepper after every cycle, and exit with 3 on a difference
    #[arg(long)]
    verify_world: bool,
    /// Write the closing figures as one JSON object; - is standard output
    #[arg(long, value_name = "FILE")]
    summary: Option<PathBuf>,
    /// Write every bot's state as one JSON line after each cycle; - is standard output
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Trace only every Kth cycle
    #[arg(long, value_name = "K", default_value_t = 1, requires = "trace", value_parser = clap::value_parser!(u64).range(1..))]
    trace_every: u64,
    /// Trace only the bot with this id, and name its cells
    #[arg(long, value_name = "ID", requires = "trace", value_parser = clap::value_parser!(u64).range(1..))]
    trace_bot: Option<u64>,
    /// Print nothing but errors
    #[arg(long, short)]
    pub quiet: bool,
    #[command(flatten)]
    watch: WatchFlags,
    #[command(flatten)]
    recording: RecordingFlags,
    #[command(flatten)]
    stops: StopFlags,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "recording")]
#[command(next_help_heading = "Recording")]
struct RecordingFlags {
    /// Record the run in this folder: checkpoints, statistics, phylogeny, genomes and a report
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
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
    /// Keep the lineages that have died out in phylogeny.csv too
    #[arg(long)]
    keep_extinct: bool,
    /// The order of the files in genomes/ [default: carriers]
    #[arg(long, value_name = "FIGURE", ignore_case = true, value_parser = flags::rank_parser())]
    rank_by: Option<RankBy>,
}

/// Whether a file flag names standard output.
fn is_stdout(file: &Option<PathBuf>) -> bool {
    file.as_deref() == Some(Path::new("-"))
}

impl RunFlags {
    pub fn prints_summary_as_json(&self) -> bool {
        is_stdout(&self.summary)
    }

    /// Whether standard output is for a program to read, so that text for people must stay out of it.
    pub fn prints_json(&self) -> bool {
        is_stdout(&self.summary) || is_stdout(&self.trace)
    }

    fn options(&self) -> Options {
        let one_in = self.verify_every.unwrap_or(self.verify.into());
        Options::default().engine(self.engine).verify(one_in).verify_world(self.verify_world)
    }

    pub fn apply(&self, run: Run) -> Run {
        let recording = &self.recording;
        let run = if self.forever { run.forever() } else { run.cycles(self.cycles) };
        let run = recording.out.iter().fold(run, Run::out);
        let run = self.summary.iter().filter(|_| !is_stdout(&self.summary)).fold(run, Run::summary);
        let run = if is_stdout(&self.trace) {
            run.trace_to(std::io::stdout())
        } else {
            self.trace.iter().fold(run, Run::trace)
        };
        run.threads(self.threads)
            .options(self.options())
            .trace_every(self.trace_every)
            .trace_bot(self.trace_bot)
            .rank_by(recording.rank_by)
            .watch(self.watch.watch())
            .stop(self.stops.conditions())
            .stats_every(recording.stats_every.map(NonZeroU64::get))
            .checkpoint_every(recording.checkpoint_every.map(NonZeroU64::get))
            .checkpoint_interval(recording.checkpoint_interval)
            .keep_every(recording.keep_every.map(NonZeroU64::get))
            .log_lives(recording.log_lives)
            .keep_extinct(recording.keep_extinct)
            .save_population(recording.save_population)
    }

    /// Gives `None` if there is a flag that only a single run can follow.
    pub fn apply_to_sweep(&self, sweep: Sweep) -> Option<Sweep> {
        let checkpoint_interval = self.recording.checkpoint_interval;
        let is_for_a_run = self.forever
            || self.verify
            || self.verify_every.is_some()
            || self.verify_world
            || self.summary.is_some()
            || self.trace.is_some()
            || self.watch.watch().is_some()
            || self.recording != RecordingFlags { checkpoint_interval, ..RecordingFlags::default() };
        let sweep = sweep.cycles(self.cycles).threads(self.threads).options(self.options());
        (!is_for_a_run).then(|| sweep.checkpoint_interval(checkpoint_interval).stop(self.stops.conditions()))
    }
}
