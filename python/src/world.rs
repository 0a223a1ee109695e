//! A world that Python steps.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::sync::{Mutex, MutexGuard, TryLockError};

use darwinjit_lab::unstable::picture;
use darwinjit_lab::{Edit, Message, Options, Run, Session, Watch};
use pyo3::exceptions::{PyKeyError, PyRuntimeError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::calls::{self, SIGNAL_INTERVAL, SourceArguments, bad_value, exception};
use crate::columns::{self, Table};
use crate::dna::Dna;

struct State {
    session: Session,
    messages: Receiver<Message>,
}

#[pyclass(frozen, module = "darwinjit._native")]
pub struct World(Mutex<State>);

fn island(session: &Session, island: usize) -> PyResult<&darwinjit_world::World> {
    let count = session.worlds().len();
    session.worlds().get(island).ok_or_else(|| {
        bad_value(format!("there is no island {island}: the world has {count}, counted from 0"))
    })
}

impl World {
    fn start(py: Python<'_>, run: Run, engine: &str, threads: Option<usize>) -> PyResult<Self> {
        let (options, (monitor, messages)) =
            (Options::default().engine(engine.parse().map_err(bad_value)?), calls::monitor());
        let session = py.detach(|| run.options(options).threads(threads).monitor(monitor).start());
        calls::tell(py, &messages)?;
        Ok(Self(Mutex::new(State { session: session.map_err(exception)?, messages })))
    }

    /// Waiting for the lock with the GIL in hand could block the thread that has it.
    fn state(&self) -> PyResult<MutexGuard<'_, State>> {
        self.0.try_lock().map_err(|error| {
            PyRuntimeError::new_err(match error {
                TryLockError::WouldBlock => "another thread is using this world",
                TryLockError::Poisoned(_) => "this world was left broken by a fault of darwinjit",
            })
        })
    }

    /// Works on the session without the GIL.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Session) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let State { session, messages } = &mut *self.state()?;
        let result = py.detach(|| work(session));
        calls::tell(py, messages).and(result)
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(py: Python<'_>, source: SourceArguments, engine: &str, threads: Option<usize>) -> PyResult<Self> {
        Self::start(py, Run::new(source.source()), engine, threads)
    }

    #[staticmethod]
    fn load(
        py: Python<'_>,
        path: PathBuf,
        records: bool,
        engine: &str,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        Self::start(py, Run::resume(path).read_only(!records), engine, threads)
    }

    #[staticmethod]
    fn column_names(of_behaviour: bool) -> Vec<&'static str> {
        columns::names(of_behaviour)
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        let (monitor, messages) = calls::monitor();
        let session = self.with(py, |session| session.copy(monitor).map_err(exception))?;
        Ok(Self(Mutex::new(State { session, messages })))
    }

    fn step(&self, py: Python<'_>, cycles: u64) -> PyResult<()> {
        let last = self.cycle()?.saturating_add(cycles);
        while self.cycle()? < last {
            self.with(py, |session| {
                session.step_within(last - session.cycle(), SIGNAL_INTERVAL).map_err(exception)
            })?;
            py.check_signals()?;
        }
        Ok(())
    }

    fn watch(
        &self,
        py: Python<'_>,
        cycles: u64,
        port: Option<u16>,
        paused: bool,
        open_browser: bool,
    ) -> PyResult<()> {
        let (session, watch) =
            (&mut self.state()?.session, Watch::new().port(port).paused(paused).open_browser(open_browser));
        calls::run(py, |monitor| session.watch(&watch, cycles, monitor).map(drop))
    }

    /// `keys` are those of an `[[event]]`, as TOML.
    fn edit(&self, py: Python<'_>, keys: &str) -> PyResult<()> {
        self.with(py, |session| session.edit(Edit::parse(keys)).map_err(exception))
    }

    fn add_file(&self, py: Python<'_>, path: PathBuf, count: u32, assignments: Vec<String>) -> PyResult<()> {
        let edit = assignments.iter().fold(Edit::add_file(path, count), |edit, it| edit.with(it));
        self.with(py, |session| session.edit(edit).map_err(exception))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, |session| session.save(path).map_err(exception))
    }

    fn record(&self, py: Python<'_>, folder: PathBuf, stats_every: u64) -> PyResult<()> {
        self.with(py, |session| session.record(folder, stats_every).map_err(exception))
    }

    fn stop_recording(&self, py: Python<'_>) -> PyResult<Option<PathBuf>> {
        self.with(py, |session| session.stop_recording().map_err(exception))
    }

    fn columns<'py>(
        &self,
        py: Python<'py>,
        number: usize,
        names: Vec<String>,
        corpses: bool,
    ) -> PyResult<Bound<'py, PyDict>> {
        let read = |session: &mut Session| {
            let world = island(session, number)?;
            session.read(|_| Table::read(world, names, corpses))
        };
        self.with(py, read)?.into_dict(py)
    }

    /// The DNA of a bot, the ids of its partners, and its cells that are not 0.
    #[allow(clippy::type_complexity, reason = "it crosses over as a tuple")]
    fn bot(&self, py: Python<'_>, number: usize, id: u64) -> PyResult<(Dna, Vec<u64>, Vec<(u16, i16)>)> {
        self.with(py, |session| {
            let world = island(session, number)?;
            let bot = session
                .read(|_| world.bot(id))
                .ok_or_else(|| PyKeyError::new_err(format!("bot {id} is not in the world")))?;
            let cells = bot.memory().iter().map(|(cell, value)| (cell.address(), value)).collect();
            Ok((Dna::of(bot.dna().clone()), bot.ties().collect(), cells))
        })
    }

    /// Each species of each island, with its living bots there.
    fn species(&self) -> PyResult<Vec<(String, usize)>> {
        let state = self.state()?;
        Ok(state
            .session
            .worlds()
            .iter()
            .flat_map(|world| world.species())
            .map(|(name, count)| (name.to_owned(), count))
            .collect())
    }

    fn picture(&self, py: Python<'_>, number: usize) -> PyResult<String> {
        self.with(py, |session| island(session, number).map(|world| session.read(|_| picture(world))))
    }

    fn cycle(&self) -> PyResult<u64> {
        Ok(self.state()?.session.cycle())
    }

    fn populations(&self) -> PyResult<Vec<usize>> {
        Ok(self.state()?.session.worlds().iter().map(|world| world.population()).collect())
    }

    fn field_size(&self) -> PyResult<[f64; 2]> {
        Ok(self.state()?.session.worlds()[0].field_size())
    }

    fn scenario(&self) -> PyResult<String> {
        Ok(self.state()?.session.worlds()[0].scenario().to_toml())
    }

    fn state_hash(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |session| Ok(session.state_hash()))
    }
}
