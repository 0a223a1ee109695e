//! How a task reports to the program that started it, and how that program stops it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::text::grouped;

type Callback<T> = Option<Arc<dyn Fn(&T) + Send + Sync>>;

/// Receives a task's messages and progress, and holds the token that stops it. By default all of them are dropped.
///
/// The callbacks run on the task's threads, and the task waits for them.
///
/// ```
/// use darwinjit_lab::{Monitor, Progress, Run, Source, StopReason, StopToken};
///
/// let token = StopToken::new();
/// let monitor = Monitor::new().stop_token(token.clone()).on_message(|message| eprintln!("{message}"));
/// let monitor = monitor.on_progress(move |progress| {
///     if let Progress::Run { cycle: 100.., .. } = progress {
///         token.stop();
///     }
/// });
/// let summary = Run::new(Source::text("preset = 'f1'")).forever().monitor(monitor).play()?;
/// assert_eq!(summary.stopped_by, Some(StopReason::Interrupt));
/// # Ok::<(), darwinjit_lab::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Monitor {
    on_message: Callback<Message>,
    on_progress: Callback<Progress>,
    token: StopToken,
}

/// Something that a user should be told while a task runs. Its text may hold names from the user's files as they are.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Message {
    /// The input is odd but usable, such as a bot with an unknown word.
    InputWarning(String),
    /// Something went wrong, such as a damaged file, and this is what was done about it.
    Warning(String),
    /// A remark that needs no action.
    Note(String),
    /// The run has chosen this folder to record in.
    Recording(PathBuf),
    /// The run goes on from a checkpoint.
    #[non_exhaustive]
    Resuming {
        /// The checkpoint's file.
        checkpoint: PathBuf,
        /// The cycles that it has completed.
        cycle: u64,
    },
    /// The viewer can be opened at this URL.
    Watching(String),
}

/// How far a task has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// A run reports before its first cycle, and then up to five times a second.
    #[non_exhaustive]
    Run {
        /// The cycles completed.
        cycle: u64,
        /// The cycle at which the run ends, unless it runs forever.
        last_cycle: Option<u64>,
        /// The living bots on all islands.
        population: u64,
        /// The sum of the population over the cycles since this task started.
        bot_cycles: u64,
    },
    /// A sweep reports at its start and after each run.
    #[non_exhaustive]
    Sweep {
        /// The runs that this process has finished.
        runs: u64,
        /// The runs that it has to do.
        total: u64,
    },
    /// An assay reports at its start and after each world.
    #[non_exhaustive]
    Assay {
        /// The worlds that have been played, by this task or by an earlier one in the same folder.
        worlds: u64,
        /// All worlds that it needs.
        total: u64,
    },
    /// A fight or a league reports at its start and after each round.
    #[non_exhaustive]
    Contest {
        /// The matches that are decided.
        matches: u64,
        /// All matches, unless their number depends on the results.
        total: Option<u64>,
        /// The rounds played since this task started.
        rounds: u64,
    },
}

/// Stops a task from another thread. A clone is the same token.
///
/// The task finishes its cycle and saves its work first. If no disk takes that work, the task waits and tries again,
/// until [`stop`](Self::stop) is called once more.
#[derive(Clone, Debug, Default)]
pub struct StopToken(Arc<AtomicU64>);

impl StopToken {
    /// A token that has not been stopped.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks every task that has this token to stop.
    pub fn stop(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    /// Whether [`stop`](Self::stop) has been called.
    pub fn is_stopped(&self) -> bool {
        self.0.load(Relaxed) > 0
    }
}

impl Monitor {
    /// A monitor that drops everything and never stops its task.
    pub fn new() -> Self {
        Self::default()
    }

    /// Calls `callback` with each warning and note.
    #[must_use]
    pub fn on_message(self, callback: impl Fn(&Message) + Send + Sync + 'static) -> Self {
        Self { on_message: Some(Arc::new(callback)), ..self }
    }

    /// Calls `callback` as the task advances.
    #[must_use]
    pub fn on_progress(self, callback: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { on_progress: Some(Arc::new(callback)), ..self }
    }

    setters! {
        /// The token that stops the task.
        stop_token(StopToken) => token;
    }

    /// The same monitor for a part of a task, of which only trouble is told.
    pub(crate) fn for_part(&self) -> Self {
        let whole = self.clone();
        let pass_on = move |message: &Message| {
            if matches!(message, Message::Warning(_)) {
                whole.send(message.clone());
            }
        };
        Self::new().stop_token(self.token.clone()).on_message(pass_on)
    }

    pub(crate) fn send(&self, message: Message) {
        self.on_message.iter().for_each(|callback| callback(&message));
    }

    pub(crate) fn warn(&self, text: String) {
        self.send(Message::Warning(text));
    }

    pub(crate) fn warn_of_input(&self, warnings: impl IntoIterator<Item = impl Into<String>>) {
        warnings.into_iter().for_each(|text| self.send(Message::InputWarning(text.into())));
    }

    pub(crate) fn progress(&self, progress: Progress) {
        self.on_progress.iter().for_each(|callback| callback(&progress));
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.token.is_stopped()
    }

    pub(crate) fn stop_requests(&self) -> u64 {
        self.token.0.load(Relaxed)
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").field("token", &self.token).finish_non_exhaustive()
    }
}

/// One line with a label, as in `warning: pond/stats.csv has been changed`.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InputWarning(text) | Self::Warning(text) => write!(f, "warning: {text}"),
            Self::Note(text) => write!(f, "note: {text}"),
            Self::Recording(folder) => write!(f, "recording: {}", folder.display()),
            Self::Resuming { checkpoint, cycle } => {
                write!(f, "resuming: {}, at cycle {}", checkpoint.display(), grouped(*cycle))
            }
            Self::Watching(url) => write!(f, "watch: {url}"),
        }
    }
}
