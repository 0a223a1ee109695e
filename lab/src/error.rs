//! Why a task did not finish.

use std::fmt::Display;
use std::io;
use std::path::Path;

use darwinjit_runtime::RuntimeError;
use darwinjit_world::{ScenarioError, StepError};
use serde::{Deserialize, Serialize};

use crate::Summary;

/// The result of a task.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a task did not finish. Its text names the file or setting at fault, and where the work so far is saved.
///
/// ```
/// use darwinjit_lab::{ErrorKind, Run, Source};
///
/// let error = Run::new(Source::text("sun.energi = 3")).play().unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::BadInput);
/// assert!(error.to_string().contains("sun.energy"));
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    io_kind: Option<io::ErrorKind>,
    step_error: Option<Box<StepError>>,
    summary: Option<Box<Summary>>,
    is_collective: bool,
}

/// The kinds of [`Error`] that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file, a folder or a setting cannot be used as it was given.
    BadInput,
    /// A file could not be written.
    Write,
    /// The reader of an output has stopped reading, as `head` does.
    OutputClosed,
    /// The task saved its work and stopped, because it would soon have run out of memory.
    OutOfMemory,
    /// A check such as [`Options::verify`](crate::Options::verify) found a difference.
    Disagreement,
    /// The [`StopToken`](crate::StopToken) ended a contest or an assay before it had a result.
    Interrupted,
    /// Anything else.
    Other,
}

impl Error {
    /// What kind of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The state that a run had reached, if the error came after its last cycle was complete.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_deref()
    }

    /// The finding behind an [`ErrorKind::Disagreement`].
    pub fn step_error(&self) -> Option<&StepError> {
        self.step_error.as_deref()
    }

    /// Whether every process of the MPI job has this error. If not, the others are still waiting for this process,
    /// which should call [`Processes::abort`](crate::Processes::abort).
    pub fn is_collective(&self) -> bool {
        self.is_collective
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        let message = message.to_string();
        Self { kind, message, io_kind: None, step_error: None, summary: None, is_collective: false }
    }

    pub(crate) fn bad_input(message: impl Display) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    pub(crate) fn other(message: impl Display) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    /// For a file that cannot be made where the user has asked for it.
    pub(crate) fn cannot_create(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::bad_input(format!("cannot create {}: {error}", path.display()))
    }

    pub(crate) fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| {
            let is_closed = error.kind() == io::ErrorKind::BrokenPipe;
            let kind = if is_closed { ErrorKind::OutputClosed } else { ErrorKind::Write };
            let message = format!("cannot write {}: {error}", path.display());
            Self { io_kind: Some(error.kind()), ..Self::new(kind, message) }
        }
    }

    /// Whether a limit on the size of files was reached, as `ulimit -f` sets one. Another folder would not help.
    pub(crate) fn is_file_too_large(&self) -> bool {
        self.io_kind == Some(io::ErrorKind::FileTooLarge)
    }

    /// Adds a sentence to the message.
    pub(crate) fn adding(self, sentence: impl Display) -> Self {
        Self { message: format!("{}. {sentence}", self.message), ..self }
    }

    pub(crate) fn with_summary(self, summary: Summary) -> Self {
        Self { summary: Some(Box::new(summary)), ..self }
    }

    pub(crate) fn collective(self) -> Self {
        Self { is_collective: true, ..self }
    }
}

impl From<ScenarioError> for Error {
    fn from(error: ScenarioError) -> Self {
        Self::bad_input(error)
    }
}

impl From<RuntimeError> for Error {
    fn from(error: RuntimeError) -> Self {
        Self::other(error)
    }
}

impl From<StepError> for Error {
    fn from(error: StepError) -> Self {
        let message = error.to_string();
        Self { step_error: Some(Box::new(error)), ..Self::new(ErrorKind::Disagreement, message) }
    }
}
