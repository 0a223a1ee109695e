//! Why a command did not finish, and the exit status that tells a script so.

use std::fmt::Display;
use std::io;
use std::path::Path;

use darwinjit_runtime::RuntimeError;
use darwinjit_world::ScenarioError;

use crate::terminal;

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    BadInput(String),
    Disagreement(String),
    /// By Ctrl-C or SIGTERM, after everything was written.
    Interrupted,
    /// Whatever read the output has stopped reading, as `head` does.
    OutputClosed,
    /// Another process of the job has reported it, and this is its exit status.
    Told(u8),
    Other(String),
}

impl Failure {
    pub fn bad_input(message: impl Display) -> Self {
        Self::BadInput(message.to_string())
    }

    /// For a file that cannot be made where the user has asked for it.
    pub fn cannot_create(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::BadInput(format!("cannot create {}: {error}", path.display()))
    }

    pub fn cannot_write(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::Other(format!("cannot write {}: {error}", path.display())),
        }
    }

    /// Gives the exit status.
    pub fn report(self) -> u8 {
        let (status, message) = match self {
            Self::OutputClosed => return 0,
            Self::Told(status) => return status,
            Self::Interrupted => return 130,
            Self::Other(message) => (1, message),
            Self::BadInput(message) => (2, message),
            Self::Disagreement(message) => (3, message),
        };
        terminal::tell("error", &message);
        status
    }
}

impl From<ScenarioError> for Failure {
    fn from(error: ScenarioError) -> Self {
        Self::bad_input(error)
    }
}

impl From<RuntimeError> for Failure {
    fn from(error: RuntimeError) -> Self {
        Self::Other(error.to_string())
    }
}
