//! What every call shares: errors become exceptions, warnings become Python's, and Ctrl-C stops a task.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use darwinjit_lab::{Error, ErrorKind, Message, Monitor, Source, StopToken};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// How long Python may have to wait before it sees a Ctrl-C.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

pub fn bad_value(why: impl ToString) -> PyErr {
    PyValueError::new_err(why.to_string())
}

pub fn exception(error: Error) -> PyErr {
    let text = error.to_string();
    match error.kind() {
        ErrorKind::BadInput => PyValueError::new_err(text),
        ErrorKind::Write | ErrorKind::OutputClosed => PyOSError::new_err(text),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(text),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(text),
        _ => PyRuntimeError::new_err(text),
    }
}

/// A monitor whose messages wait until [`tell`] passes them on.
pub fn monitor() -> (Monitor, Receiver<Message>) {
    let (sender, messages) = mpsc::channel();
    (Monitor::new().on_message(move |message| drop(sender.send(message.clone()))), messages)
}

pub fn tell(py: Python<'_>, messages: &Receiver<Message>) -> PyResult<()> {
    for message in messages.try_iter() {
        match message {
            Message::Warning(text) | Message::InputWarning(text) => {
                drop(py.import("warnings")?.call_method1("warn", (text,))?)
            }
            Message::Watching(_) | Message::Recording(_) => {
                drop(py.import("builtins")?.call_method1("print", (message.to_string(),))?)
            }
            _ => {}
        }
    }
    Ok(())
}

/// Runs a task on another thread, without the GIL. After a Ctrl-C the task saves its work, and then the exception is raised.
pub fn run<T: Send>(
    py: Python<'_>,
    task: impl FnOnce(Monitor) -> darwinjit_lab::Result<T> + Send,
) -> PyResult<T> {
    let (token, (monitor, messages), (sender, mut results)) = (StopToken::new(), monitor(), mpsc::channel());
    let (monitor, mut raised) = (monitor.stop_token(token.clone()), None);
    std::thread::scope(|scope| {
        scope.spawn(move || drop(sender.send(task(monitor))));
        loop {
            let waiting = &mut results;
            let result = py.detach(move || waiting.recv_timeout(SIGNAL_INTERVAL));
            if let Err(error) = tell(py, &messages).and_then(|()| py.check_signals()) {
                token.stop();
                raised.get_or_insert(error);
            }
            match result {
                Ok(result) => return raised.map_or_else(|| result.map_err(exception), Err),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("the task ended in a fault of darwinjit"));
                }
            }
        }
    })
}

/// Where a scenario comes from, as `darwinjit/_arguments.py` describes it.
#[derive(FromPyObject)]
pub struct SourceArguments {
    text: Option<String>,
    files: Vec<std::path::PathBuf>,
    assignments: Vec<String>,
    seed: Option<u64>,
}

impl SourceArguments {
    pub fn source(self) -> Source {
        let source =
            self.files.into_iter().fold(self.text.map_or_else(Source::new, Source::text), Source::file);
        self.assignments.into_iter().fold(source, Source::set).seed(self.seed)
    }
}
