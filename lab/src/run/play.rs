//! The loop of a run. Every process goes through it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use darwinjit_world::{Edit, Scenario, World};

use super::outputs::SummaryFile;
use super::past::Past;
use super::start::{self, RootState};
use super::summary::Summary;
use super::trace::{self, Trace};
use super::{FOREVER, Run};
use crate::error::{Error, ErrorKind, Result};
use crate::islands::Islands;
use crate::machine;
use crate::monitor::{Monitor, Progress};
use crate::processes::Processes;
use crate::record::{self, Metadata, Recorder, RunFiles};
use crate::stop::{LocalState, StopChecker, StopReason};
use crate::storage::Folder;
use crate::watch::Viewer;

/// A run that is watched or traced but not recorded is sampled once in this many cycles all the same. A sample groups the
/// bots into the clades that the page colours them by, and keeps the phylogeny small.
const CLADE_INTERVAL: u64 = 100;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub fn play(run: Run, processes: &Processes) -> Result<Summary> {
    machine::pool(machine::threads(run.threads, processes.cores())?)?.install(move || {
        let mut running = Running::start(run, processes)?;
        let (first_cycle, last_cycle) = (running.islands.cycle, running.last_cycle);
        let ending = running.go(last_cycle, None);
        let is_out_of_memory = matches!(ending, Ok(Some(Stop { shortage: Some(_), .. })));
        let has_unsaved_work = running.recorder.is_none() && running.islands.cycle > first_cycle;
        if is_out_of_memory && has_unsaved_work && running.run.save_if_out_of_memory {
            running.start_recording(None)?;
        }
        running.finish(ending)
    })
}

/// What has ended a run early.
pub struct Stop {
    pub reason: StopReason,
    /// The figures, if the system's memory is running out.
    pub shortage: Option<String>,
    /// The island and the id of the bot that has met `--stop-when`.
    bot: Option<(u32, u64)>,
}

/// A run between two cycles. Its methods must be called on its pool of threads.
pub struct Running<'a> {
    pub run: Run,
    /// As it was at the start. The worlds' own scenarios also hold the edits since.
    scenario: Scenario,
    pub islands: Islands<'a>,
    pub last_cycle: u64,
    checker: StopChecker,
    pub recorder: Option<Recorder>,
    /// Whether every ancestor of the living is still in the worlds' phylogenies or in the run's folder.
    has_all_ancestors: bool,
    /// Whether the root has a trace.
    pub is_traced: bool,
    trace: Option<Trace>,
    summary_file: Option<SummaryFile>,
    pub viewer: Option<Viewer>,
    pub past: Past,
    /// Of this process alone.
    bot_cycles: u64,
    time: Duration,
}

impl<'a> Running<'a> {
    pub fn start(mut run: Run, processes: &'a Processes) -> Result<Self> {
        let trace = run.trace.take();
        let is_traced = trace.is_some();
        let (plan, root) =
            processes.on_root(|| start::prepare(&run, trace, processes, rayon::current_num_threads()))?;
        let RootState { scenario, mut checkpoint, files, summary_file, trace, viewer } =
            root.unwrap_or_default();
        let scenario = scenario.map_or_else(|| Scenario::parse(&plan.scenario), Ok)?;
        let mut metadata = Metadata::from_json(&plan.metadata).unwrap_or_default();
        let (last_cycle, growth) = (metadata.last_cycle, metadata.growth.take().unwrap_or(0.0));
        let mut islands = match plan.restored_at {
            Some(cycle) => Islands::restore(processes, &scenario, cycle, checkpoint.as_mut(), run.options)?,
            None => Islands::create(processes, &scenario, run.options)?,
        };
        drop(checkpoint);
        let has_retired =
            metadata.positions.get(record::Log::Ancestry.name()).is_some_and(|end| end.length > 0);
        let mut recorder = plan.is_recorded.then(|| Recorder::new(files, metadata));
        match &mut recorder {
            Some(recorder) => recorder.begin(&mut islands, plan.restored_at.is_none())?,
            None => {
                if viewer.is_some() || is_traced || run.keeps_lineages {
                    islands.worlds.iter_mut().for_each(World::keep_lineages);
                }
                islands.settle();
            }
        }
        if let Some((viewer, folder)) = viewer.as_ref().zip(recorder.as_ref().and_then(Recorder::folder)) {
            viewer.load_history(&folder, islands.worlds.len());
        }
        let checker =
            StopChecker::new(run.stop.clone(), Instant::now(), processes.on_this_machine(), growth)?;
        let has_all_ancestors = recorder.is_some() || !has_retired;
        Ok(Self {
            last_cycle,
            recorder,
            has_all_ancestors,
            is_traced,
            trace,
            summary_file,
            viewer,
            ..Self::with(run, scenario, islands, checker)
        })
    }

    fn with(run: Run, scenario: Scenario, islands: Islands<'a>, checker: StopChecker) -> Self {
        Self {
            run,
            scenario,
            last_cycle: 0,
            islands,
            checker,
            recorder: None,
            has_all_ancestors: true,
            is_traced: false,
            trace: None,
            summary_file: None,
            viewer: None,
            past: Past::default(),
            bot_cycles: 0,
            time: Duration::ZERO,
        }
    }

    /// The same worlds, in a run that writes nothing.
    pub fn copy(&self, monitor: Monitor) -> Result<Self> {
        let (scenario, old) = (self.islands.worlds[0].scenario().clone(), &self.run);
        let islands = Islands::from_bytes(&self.islands.to_bytes(false), &scenario, old.options)?;
        let run = Run::new(crate::Source::new()).options(old.options).monitor(monitor).stop(old.stop.clone());
        let checker = StopChecker::new(old.stop.clone(), Instant::now(), 1, 0.0)?;
        let has_all_ancestors = self.has_all_ancestors && self.recorder.is_none();
        Ok(Self { has_all_ancestors, ..Self::with(run, scenario, islands, checker) })
    }

    /// Runs up to `last_cycle`, or until a cycle ends after the `deadline`.
    pub fn go(&mut self, last_cycle: u64, deadline: Option<Instant>) -> Result<Option<Stop>> {
        let start = Instant::now();
        let ending = self.cycles(last_cycle, deadline);
        self.time += start.elapsed();
        ending
    }

    fn cycles(&mut self, last_cycle: u64, deadline: Option<Instant>) -> Result<Option<Stop>> {
        let mut reported: Option<Instant> = None;
        while self.islands.cycle < last_cycle {
            self.attend()?;
            let local = || LocalState {
                // A trace that cannot be written ends the run as an interrupt does, so that the run is saved.
                is_interrupted: self.run.monitor.is_stopped()
                    || self.trace.as_ref().is_some_and(Trace::has_failed),
                wants_checkpoint: self.recorder.as_mut().is_some_and(Recorder::wants_checkpoint),
                bot_cycles: self.bot_cycles,
            };
            if let Some(poll) = self.checker.poll(&self.islands, local) {
                if self.islands.processes.is_root()
                    && reported.is_none_or(|then| then.elapsed() >= PROGRESS_INTERVAL)
                {
                    reported = Some(Instant::now());
                    self.run.monitor.progress(Progress::Run {
                        cycle: self.islands.cycle,
                        last_cycle: Some(last_cycle).filter(|&last| last != FOREVER),
                        population: poll.population,
                        bot_cycles: poll.bot_cycles,
                    });
                }
                if let Some(reason) = poll.stop {
                    return Ok(Some(Stop { reason, shortage: poll.shortage, bot: None }));
                }
                if let Some(recorder) = &mut self.recorder {
                    recorder.after_poll(&self.islands, poll.wants_checkpoint)?;
                }
            }
            let start = Instant::now();
            self.cycle()?;
            self.past.add_work(start.elapsed());
            if let bot @ Some(_) = self.checker.bot_meeting_condition(&self.islands) {
                return Ok(Some(Stop { reason: StopReason::Condition, shortage: None, bot }));
            }
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        Ok(None)
    }

    pub fn cycle(&mut self) -> Result {
        let islands = &mut self.islands;
        self.bot_cycles += islands.population();
        let traces = self.is_traced && (islands.cycle + 1).is_multiple_of(self.run.trace_every);
        if traces {
            islands.worlds.iter_mut().for_each(|world| world.follow_stores(self.run.trace_bot.as_slice()));
        }
        let stepped = islands.step();
        if self.scenario.migrates_after(islands.cycle) {
            islands.migrate()?;
        }
        if traces {
            trace::write_cycle(self.trace.as_mut(), islands, self.run.trace_bot);
        }
        stepped?;
        if let Some(recorder) = &mut self.recorder {
            return recorder.after_cycle(islands, self.bot_cycles);
        }
        if (self.viewer.is_some() || self.is_traced) && islands.cycle.is_multiple_of(CLADE_INTERVAL) {
            islands
                .worlds
                .iter_mut()
                .for_each(|world| self.has_all_ancestors &= world.sample().retired.is_empty());
        }
        islands.settle();
        Ok(())
    }

    /// Makes an edit on every island that it is for. This process must have them all.
    pub fn edit(&mut self, edit: &Edit) -> Result {
        let known = self.islands.worlds[0].warnings().count();
        self.islands.edit(edit)?;
        self.run.monitor.warn_of_input(self.islands.worlds[0].warnings().skip(known));
        self.recorder.iter_mut().for_each(|recorder| recorder.note_edit(&mut self.islands));
        Ok(())
    }

    /// Gives a folder to a run that has had none: this one, or else a numbered one. Its tables begin at this cycle.
    pub fn start_recording(&mut self, folder: Option<Folder>) -> Result {
        let mut metadata = Metadata { last_cycle: self.last_cycle, ..Metadata::default() };
        self.run.recording.apply(&mut metadata, true)?;
        let (has_folder, files) = self.islands.processes.on_root(|| {
            let open = |folder| RunFiles::fork(folder, self.islands.worlds[0].scenario(), &metadata, None);
            let files =
                folder.or_else(|| record::create_numbered_folder(&self.run.monitor)).map(open).transpose()?;
            Ok((files.is_some(), files))
        })?;
        if has_folder {
            if !std::mem::replace(&mut self.has_all_ancestors, true) {
                self.islands.worlds.iter_mut().for_each(World::restart_lineages);
            }
            let recorder = self.recorder.insert(Recorder::new(files.flatten(), metadata));
            recorder
                .begin(&mut self.islands, true)
                .and_then(|()| recorder.after_poll(&self.islands, true))?;
        }
        Ok(())
    }

    /// Saves a recorded run and writes its results. Gives its folder.
    pub fn publish(&mut self) -> Result<Option<PathBuf>> {
        self.recorder.as_mut().map(|recorder| recorder.publish(&self.islands)).transpose()
    }

    /// Publishes a recorded run, and lets go of its folder.
    pub fn stop_recording(&mut self) -> Result<Option<PathBuf>> {
        let folder = self.publish()?;
        self.has_all_ancestors &= self.recorder.take().is_none();
        self.islands.worlds.iter_mut().for_each(World::stop_logging_lives);
        Ok(folder)
    }

    fn summary(&self) -> Summary {
        Summary::of(&self.islands, self.bot_cycles, self.time, self.run.options)
    }

    /// Saves the run, unless a check has found its state to be wrong, and sums it up.
    pub fn finish(mut self, ending: Result<Option<Stop>>) -> Result<Summary> {
        let traced = self.trace.take().map_or(Ok(()), Trace::close);
        let met_by = ending.as_ref().ok().and_then(|stop| stop.as_ref()?.bot);
        let (stopped_by, shortage, failure) = match ending {
            Ok(None) => (None, None, None),
            Ok(Some(stop)) => (Some(stop.reason), stop.shortage, None),
            Err(error) if error.kind() == ErrorKind::Disagreement && self.islands.processes.count() == 1 => {
                (None, None, Some(error))
            }
            Err(error) => return Err(error),
        };
        if stopped_by == Some(StopReason::Memory) {
            self.recorder.iter_mut().for_each(|recorder| recorder.note_growth(self.checker.memory.growth));
        }
        let folder = if failure.is_none() { self.publish()? } else { None };
        self.viewer
            .take()
            .into_iter()
            .for_each(|viewer| viewer.finish(&self.islands.worlds, folder.as_deref()));
        let shortage = shortage.map(|figures| out_of_memory(&figures, folder.as_deref()));
        let (condition_island, condition_bot) = met_by.unzip();
        let summary = Summary { stopped_by, condition_island, condition_bot, folder, ..self.summary() };
        let written = self.summary_file.map_or(Ok(()), |file| file.write(&summary));
        match failure.or(shortage).or(traced.err()).or(written.err()) {
            Some(error) => Err(error.with_summary(summary)),
            None => Ok(summary),
        }
    }
}

fn out_of_memory(figures: &str, folder: Option<&Path>) -> Error {
    let advice = match folder.map(Path::display) {
        Some(folder) => {
            format!("The run is saved in {folder}: go on with `darwinjit resume` where there is more memory")
        }
        None => {
            "The run is stopped. With --out it would be saved, and could go on where there is more memory"
                .to_owned()
        }
    };
    Error::new(ErrorKind::OutOfMemory, figures).adding(advice).collective()
}
