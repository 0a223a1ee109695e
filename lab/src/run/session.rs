//! A run that a program steps itself.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use darwinjit_world::{Edit, World};
use rayon::ThreadPool;

use super::play::Running;
use super::{Run, Summary};
use crate::error::{Error, ErrorKind, Result};
use crate::monitor::Monitor;
use crate::processes::Processes;
use crate::stop::StopReason;
use crate::watch::Watch;
use crate::{machine, record, storage};

/// A [`Run`] that your program steps, reads and edits. It has all the islands of its scenario, and is recorded like any
/// other run. [`Run::start`] makes one.
///
/// ```
/// use darwinjit_lab::{Bots, Edit, Run, Source};
///
/// let folder = tempfile::tempdir()?;
/// let stones = Source::text("[[species]]\nname = 'stone'\ndna = 'stop'\ncount = 10");
/// let mut session = Run::new(stones).out(folder.path()).start()?;
/// session.step(20)?;
/// session.edit(Edit::kill(Bots::all().share(0.5)))?;
/// assert_eq!(session.worlds()[0].population(), 5);
/// let summary = session.finish()?;
///
/// let again = Run::new(Source::new().file(folder.path().join("scenario.toml"))).cycles(20).play()?;
/// assert_eq!(again.state_hash, summary.state_hash);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Session {
    running: Running<'static>,
    pool: Arc<ThreadPool>,
}

impl Session {
    pub(super) fn start(mut run: Run) -> Result<Self> {
        let pool = machine::shared_pool(machine::threads(run.threads, machine::cores())?)?;
        run.keeps_lineages = true;
        Ok(Self { running: pool.install(|| Running::start(run, Processes::single()))?, pool })
    }

    fn on_pool<T: Send>(&mut self, work: impl FnOnce(&mut Running<'static>) -> T + Send) -> T {
        self.pool.install(|| work(&mut self.running))
    }

    /// The cycles completed.
    pub fn cycle(&self) -> u64 {
        self.running.islands.cycle
    }

    /// The world of each island.
    pub fn worlds(&self) -> &[World] {
        &self.running.islands.worlds
    }

    /// Reads the worlds on the session's threads, which methods such as [`World::census`] then share their work among.
    pub fn read<T: Send>(&self, read: impl FnOnce(&[World]) -> T + Send) -> T {
        let worlds = self.worlds();
        self.pool.install(|| read(worlds))
    }

    /// What [`Summary::state_hash`] would be now.
    pub fn state_hash(&self) -> String {
        let islands = &self.running.islands;
        self.pool.install(|| islands.state_hash())
    }

    /// The folder that it is recorded in.
    pub fn folder(&self) -> Option<PathBuf> {
        self.running.recorder.as_ref()?.folder()
    }

    /// Runs so many cycles, unless a stop condition or the stop token ends that early. The session can go on after either.
    pub fn step(&mut self, cycles: u64) -> Result<Option<StopReason>> {
        self.go(cycles, None)
    }

    /// Like [`step`](Self::step), but also returns once a cycle ends after this much time.
    pub fn step_within(&mut self, cycles: u64, time: Duration) -> Result<Option<StopReason>> {
        self.go(cycles, Instant::now().checked_add(time))
    }

    fn go(&mut self, cycles: u64, deadline: Option<Instant>) -> Result<Option<StopReason>> {
        let last_cycle = self.cycle().saturating_add(cycles);
        let Some(stop) = self.on_pool(|running| running.go(last_cycle, deadline))? else { return Ok(None) };
        stop.shortage
            .map_or(Ok(Some(stop.reason)), |figures| Err(Error::new(ErrorKind::OutOfMemory, figures)))
    }

    /// Like [`step`](Self::step), shown in a browser. For that time, this monitor takes the place of the run's own.
    pub fn watch(&mut self, watch: &Watch, cycles: u64, monitor: Monitor) -> Result<Option<StopReason>> {
        self.running.viewer = Some(watch.start(&monitor)?);
        let own = std::mem::replace(&mut self.running.run.monitor, monitor);
        let stopped = self.step(cycles);
        (self.running.run.monitor, self.running.past) = (own, Default::default());
        self.on_pool(|running| {
            running.viewer.take().map(|viewer| viewer.finish(&running.islands.worlds, None))
        });
        stopped
    }

    /// Makes an edit on every island, or on the one that it names. One that is refused changes nothing.
    pub fn edit(&mut self, edit: Edit) -> Result {
        self.on_pool(|running| running.edit(&edit))
    }

    /// The same worlds in a session of their own, which writes nothing and reports to this monitor.
    pub fn copy(&mut self, monitor: Monitor) -> Result<Self> {
        Ok(Self { running: self.on_pool(|running| running.copy(monitor))?, pool: self.pool.clone() })
    }

    /// Writes a checkpoint, which [`Run::resume`] takes. A crash leaves either the old file or the new one.
    pub fn save(&mut self, file: impl AsRef<Path>) -> Result {
        let file = file.as_ref();
        self.on_pool(|running| storage::replace(file, |to| running.islands.write(String::new(), to)))
    }

    /// Records a session that has no folder yet, from this cycle on. Samples are taken once in `stats_every` cycles.
    pub fn record(&mut self, folder: impl AsRef<Path>, stats_every: impl Into<Option<u64>>) -> Result {
        if let Some(own) = self.folder() {
            return Err(Error::bad_input(format!("the run is recorded in {} already", own.display())));
        }
        self.running.run.recording.stats_every = stats_every.into();
        let folder = record::create_folder(folder.as_ref(), &self.running.run.monitor)?;
        self.on_pool(|running| running.start_recording(Some(folder)))
    }

    /// Saves a recorded session, writes its results and lets go of its folder. It can go on, unrecorded.
    pub fn stop_recording(&mut self) -> Result<Option<PathBuf>> {
        self.on_pool(Running::stop_recording)
    }

    /// Saves a recorded session and writes its results. A session that is only dropped keeps its last checkpoint.
    pub fn finish(self) -> Result<Summary> {
        self.pool.install(|| self.running.finish(Ok(None)))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("worlds", &self.worlds()).finish_non_exhaustive()
    }
}
