//! A run: one scenario on all its islands, from its first cycle or from a checkpoint.

mod changes;
mod outputs;
mod past;
mod play;
mod session;
mod start;
mod steering;
mod summary;
mod trace;

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use darwinjit_world::{Edit, Options, Scenario};

pub use self::session::Session;
pub use self::summary::{SpeciesSummary, Summary};
use self::trace::TraceTarget;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::processes::Processes;
use crate::record::{RankBy, RecordingOptions};
use crate::source::Source;
use crate::stop::StopConditions;
use crate::watch::Watch;

/// The last cycle of a run that goes on until it is stopped.
const FOREVER: u64 = u64::MAX;
const DEFAULT_CYCLES: u64 = 10_000;

/// Runs a scenario on all its islands, and can record, trace and show it. This is `darwinjit run` and `darwinjit resume`.
///
/// ```
/// use darwinjit_lab::{Run, Source};
///
/// let folder = tempfile::tempdir()?;
/// let (trunk, fork) = (folder.path().join("trunk"), folder.path().join("fork"));
/// let pond = Source::text("[[species]]\nname = 'swimmer'\ndna = 'start 10 .up store stop'").set("islands.count=2");
///
/// let summary = Run::new(pond).cycles(40).out(&trunk).stats_every(10).play()?;
/// assert_eq!((summary.cycles, summary.islands, summary.species[0].name.as_str()), (40, 2, "swimmer"));
///
/// let forked = Run::resume(&trunk).out(&fork).set("physics.max_velocity=5").cycles(80).play()?;
/// assert_eq!(forked.folder, Some(fork));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Run {
    /// For a resumed run, only its overrides and its seed count.
    source: Source,
    resumes: Option<PathBuf>,
    /// For a resumed run: the checkpoint's scenario with further events.
    scenario: Option<Scenario>,
    /// Bot files, each with the number of its founders.
    newcomers: Vec<(PathBuf, u32)>,
    event_files: Vec<PathBuf>,
    edits: Vec<Edit>,
    last_cycle: Option<u64>,
    threads: Option<usize>,
    options: Options,
    out: Option<PathBuf>,
    out_numbered: bool,
    read_only: bool,
    keeps_lineages: bool,
    save_if_out_of_memory: bool,
    recording: RecordingOptions,
    stop: StopConditions,
    watch: Option<Watch>,
    summary: Option<PathBuf>,
    trace: Option<TraceTarget>,
    trace_every: u64,
    trace_bot: Option<u64>,
    monitor: Monitor,
}

impl Run {
    /// A run from the first cycle. Without [`out`](Self::out) it writes nothing.
    pub fn new(source: impl Into<Source>) -> Self {
        Self {
            source: source.into(),
            resumes: None,
            scenario: None,
            newcomers: Vec::new(),
            event_files: Vec::new(),
            edits: Vec::new(),
            last_cycle: None,
            threads: None,
            options: Options::default(),
            out: None,
            out_numbered: false,
            read_only: false,
            keeps_lineages: false,
            save_if_out_of_memory: false,
            recording: RecordingOptions::default(),
            stop: StopConditions::default(),
            watch: None,
            summary: None,
            trace: None,
            trace_every: 1,
            trace_bot: None,
            monitor: Monitor::new(),
        }
    }

    /// A run that goes on from a run's folder or from one checkpoint. It is recorded as it was before, and in the same
    /// folder. With [`out`](Self::out) it is forked, and the original stays as it is.
    ///
    /// It also goes on from a `.sim` file of DarwinBots, which is recorded only with [`out`](Self::out).
    pub fn resume(from: impl Into<PathBuf>) -> Self {
        Self { resumes: Some(from.into()), ..Self::new(Source::new()) }
    }

    pub(crate) fn following(self, scenario: Scenario) -> Self {
        Self { scenario: Some(scenario), ..self }
    }

    /// Overrides a scenario key, as in `sun.energy=20`. In a resumed run the change holds from the checkpoint on.
    #[must_use]
    pub fn set(self, assignment: impl Into<String>) -> Self {
        Self { source: self.source.set(assignment), ..self }
    }

    /// Draws from this seed. In a resumed run the change holds from the checkpoint on.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { source: self.source.seed(seed), ..self }
    }

    /// Brings in founders of a new species before the next cycle, from a bot file or a `.dbo` organism. The species is named
    /// after the file. In a resumed run, [`set`](Self::set) reaches its keys before the founders are made.
    #[must_use]
    pub fn add(mut self, file: impl Into<PathBuf>, count: u32) -> Self {
        self.newcomers.push((file.into(), count));
        self
    }

    /// Makes an [`edit`](Self::edit) of each `[[event]]` table in this file.
    #[must_use]
    pub fn events(mut self, file: impl Into<PathBuf>) -> Self {
        self.event_files.push(file.into());
        self
    }

    /// Makes this edit before the next cycle, or at the cycle that it names. It joins the run's scenario as an event.
    #[must_use]
    pub fn edit(mut self, edit: Edit) -> Self {
        self.edits.push(edit);
        self
    }

    /// Runs until a stop condition or the stop token ends the run.
    #[must_use]
    pub fn forever(self) -> Self {
        self.cycles(FOREVER)
    }

    /// Records the run in this folder: checkpoints, statistics, phylogeny, genomes and a report.
    ///
    /// If the folder cannot be written at some point, the run goes on in another. [`Summary::folder`] tells which.
    #[must_use]
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// Writes the [`Summary`] to this file as JSON. The file is opened first, so that a wrong path costs nothing.
    #[must_use]
    pub fn summary(self, file: impl Into<PathBuf>) -> Self {
        Self { summary: Some(file.into()), ..self }
    }

    /// Writes every bot's state to this file, as one JSON line after each cycle. A resumed run goes on with the file.
    #[must_use]
    pub fn trace(self, file: impl Into<PathBuf>) -> Self {
        Self { trace: Some(TraceTarget::File(file.into())), ..self }
    }

    /// Like [`trace`](Self::trace), to any writer.
    #[must_use]
    pub fn trace_to(self, writer: impl Write + Send + Sync + 'static) -> Self {
        Self { trace: Some(TraceTarget::Writer(Box::new(writer))), ..self }
    }

    setters! {
        /// Runs up to this cycle, counted from the very start. The default is 10,000, or no end for a run that is
        /// watched, or what a resumed run was aiming at.
        cycles(Option<u64>) => last_cycle;
        /// The threads of each process. The default is one for each core. It never changes a result.
        threads(Option<usize>) => threads;
        /// The engine, and the checks against the reference. They never change a result.
        options(Options) => options;
        /// Without [`out`](Self::out), records a new run in `darwinjit-run-1`, or under the next free number.
        out_numbered(bool) => out_numbered;
        /// Leaves the folder of a resumed run as it is. The run then goes on unrecorded, unless it has an [`out`](Self::out).
        read_only(bool) => read_only;
        /// If the system's memory runs out in a run that is not recorded, saves it in such a numbered folder.
        save_if_out_of_memory(bool) => save_if_out_of_memory;
        /// Samples the statistics once in this many cycles. The default is 100.
        stats_every(Option<u64>) => recording.stats_every;
        /// Writes a checkpoint once in this many cycles, besides those by the clock and at the end.
        checkpoint_every(Option<u64>) => recording.checkpoint_every;
        /// Writes a checkpoint when the last one is this old. The default is 10 minutes.
        checkpoint_interval(Option<Duration>) => recording.checkpoint_interval;
        /// Keeps a checkpoint for good once in this many cycles. Of the others, the latest three stay.
        keep_every(Option<u64>) => recording.keep_every;
        /// Logs every birth and death in `lives.csv`.
        log_lives(bool) => recording.log_lives;
        /// At the end, writes every living bot to `population.csv`, and every genome to `population/`.
        save_population(bool) => recording.save_population;
        /// Keeps the lineages that have died out in `phylogeny.csv` too. The folder then grows with every mutation.
        keep_extinct(bool) => recording.keep_extinct;
        /// The order of the files in `genomes/`. The default is by carriers.
        rank_by(Option<RankBy>) => recording.rank_by;
        /// Traces only the bot with this id, and names its cells.
        trace_bot(Option<u64>) => trace_bot;
        /// Traces only one cycle in this many.
        trace_every(u64) => trace_every;
        /// What ends the run before its last cycle.
        stop(StopConditions) => stop;
        /// Shows the run in a browser.
        watch(Option<Watch>) => watch;
        /// Receives messages and progress, and can stop the run.
        monitor(Monitor) => monitor;
    }

    /// Plays the run in this process, on threads of its own, and returns when it has ended and is saved.
    ///
    /// A stop condition or the stop token is no error: see [`Summary::stopped_by`].
    pub fn play(self) -> Result<Summary> {
        self.play_on(Processes::single())
    }

    /// Makes the run's worlds and opens its files, and leaves the stepping to you.
    pub fn start(self) -> Result<Session> {
        Session::start(self)
    }

    /// Like [`play`](Self::play), with the islands spread over the processes of an MPI job. Each of them must make this
    /// call, and each gets the summary. Only the root reads or writes files.
    pub fn play_on(self, processes: &Processes) -> Result<Summary> {
        play::play(self, processes)
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("resumes", &self.resumes).field("out", &self.out).finish_non_exhaustive()
    }
}
