//! Why a command did not finish, and the exit status that tells a script so.

use std::fmt::Display;
use std::io;
use std::path::Path;

use darwinjit_lab::{ErrorKind, Processes};
use darwinjit_runtime::RuntimeError;
use darwinjit_world::ScenarioError;

use crate::{monitor, terminal};

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    BadInput(String),
    Disagreement(String),
    /// A signal has stopped the command, after everything was saved.
    Interrupted,
    /// Whatever read the output has stopped reading, as `head` does.
    OutputClosed,
    /// The failure has been reported already, and this is its exit status.
    Reported(u8),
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

    /// Reports the error of a task that several processes play. If they all have the error, only the root prints it.
    /// Otherwise the others are still waiting for this one, and the job is aborted.
    pub fn of_job(error: darwinjit_lab::Error, processes: &Processes) -> Self {
        let (is_collective, failure) = (error.is_collective(), Self::from(error));
        let status = if is_collective && !processes.is_root() { failure.status() } else { failure.report() };
        if !is_collective {
            processes.abort(status);
        }
        Self::Reported(status)
    }

    fn status(&self) -> u8 {
        match self {
            Self::OutputClosed => 0,
            Self::Other(_) => 1,
            Self::BadInput(_) => 2,
            Self::Disagreement(_) => 3,
            Self::Interrupted => 130,
            Self::Reported(status) => *status,
        }
    }

    /// Prints the message, and gives the exit status.
    pub fn report(self) -> u8 {
        monitor::clear_bar();
        if let Self::Other(message) | Self::BadInput(message) | Self::Disagreement(message) = &self {
            terminal::tell("error", message);
        }
        self.status()
    }
}

impl From<darwinjit_lab::Error> for Failure {
    fn from(error: darwinjit_lab::Error) -> Self {
        match error.kind() {
            ErrorKind::BadInput => Self::BadInput(error.to_string()),
            ErrorKind::Disagreement => Self::Disagreement(error.to_string()),
            ErrorKind::Interrupted => Self::Interrupted,
            ErrorKind::OutputClosed => Self::OutputClosed,
            _ => Self::Other(error.to_string()),
        }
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
