//! The loop of a run. Every process goes through it.

use std::path::Path;
use std::time::{Duration, Instant};

use darwinjit_world::{Scenario, World};

use super::start::{self, RootState};
use super::summary::Summary;
use super::trace::{self, Trace};
use super::{FOREVER, Run};
use crate::error::{Error, ErrorKind, Result};
use crate::islands::Islands;
use crate::machine;
use crate::monitor::Progress;
use crate::processes::Processes;
use crate::record::{self, Metadata, Recorder, RunFiles};
use crate::stop::{LocalState, StopChecker, StopReason};
use crate::watch::Viewer;

/// A run that is watched or traced but not recorded is sampled once in this many cycles all the same. A sample groups the
/// bots into the clades that the page colours them by, and keeps the phylogeny small.
const CLADE_INTERVAL: u64 = 100;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub fn play(mut run: Run, processes: &Processes) -> Result<Summary> {
    let (trace, threads) = (run.trace.take(), machine::threads(run.threads, processes.cores())?);
    let is_traced = trace.is_some();
    let (plan, root) = processes.on_root(|| start::prepare(&run, trace, processes, threads))?;
    let RootState { scenario, mut checkpoint, files, summary_file, trace, viewer } = root.unwrap_or_default();
    let scenario = scenario.map_or_else(|| Scenario::parse(&plan.scenario), Ok)?;
    let mut metadata = Metadata::from_json(&plan.metadata).unwrap_or_default();
    let (last_cycle, growth) = (metadata.last_cycle, metadata.growth.take().unwrap_or(0.0));

    machine::pool(threads)?.install(move || {
        let mut islands = match plan.restored_at {
            Some(cycle) => Islands::restore(processes, &scenario, cycle, checkpoint.as_mut(), run.options)?,
            None => Islands::create(processes, &scenario, run.options)?,
        };
        drop(checkpoint);
        let mut recorder = plan.is_recorded.then(|| Recorder::new(files, metadata));
        match &mut recorder {
            Some(recorder) => recorder.begin(&mut islands, plan.restored_at.is_none())?,
            None => {
                if viewer.is_some() || is_traced {
                    islands.worlds.iter_mut().for_each(World::keep_lineages);
                }
                islands.settle();
            }
        }
        let start = Instant::now();
        let checker = StopChecker::new(run.stop.clone(), start, processes.on_this_machine(), growth)?;
        let mut running = Running {
            run: &run,
            scenario: &scenario,
            islands,
            checker,
            recorder,
            is_traced,
            trace,
            viewer,
            bot_cycles: 0,
        };
        let first_cycle = running.islands.cycle;
        let ending = running.go(last_cycle);
        let is_out_of_memory = matches!(ending, Ok(Some(Stop { shortage: Some(_), .. })));
        let has_unsaved_work = running.recorder.is_none() && running.islands.cycle > first_cycle;
        if is_out_of_memory && has_unsaved_work && run.save_if_out_of_memory {
            running.start_recording(last_cycle)?;
        }
        let summary = running.finish(ending, start.elapsed());
        match (summary_file, summary.as_ref().map_or_else(Error::summary, Some)) {
            (Some(file), Some(figures)) => match file.write(figures) {
                Err(error) if summary.is_ok() => Err(error.with_summary(figures.clone())),
                _ => summary,
            },
            _ => summary,
        }
    })
}

/// What has ended a run early.
struct Stop {
    reason: StopReason,
    /// The figures, if the system's memory is running out.
    shortage: Option<String>,
    /// The island and the id of the bot that has met `--stop-when`.
    bot: Option<(u32, u64)>,
}

struct Running<'a> {
    run: &'a Run,
    scenario: &'a Scenario,
    islands: Islands<'a>,
    checker: StopChecker,
    recorder: Option<Recorder>,
    /// Whether the root has a trace.
    is_traced: bool,
    trace: Option<Trace>,
    viewer: Option<Viewer>,
    /// Of this process alone.
    bot_cycles: u64,
}

impl Running<'_> {
    fn go(&mut self, last_cycle: u64) -> Result<Option<Stop>> {
        let mut reported: Option<Instant> = None;
        while self.islands.cycle < last_cycle {
            self.viewer.iter_mut().for_each(|viewer| viewer.before_cycle(&self.islands.worlds));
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
            self.cycle()?;
            if let bot @ Some(_) = self.checker.bot_meeting_condition(&self.islands) {
                return Ok(Some(Stop { reason: StopReason::Condition, shortage: None, bot }));
            }
        }
        Ok(None)
    }

    fn cycle(&mut self) -> Result {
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
            islands.worlds.iter_mut().for_each(|world| drop(world.sample()));
        }
        islands.settle();
        Ok(())
    }

    /// Gives a numbered folder to a run that has had none. Its tables and its phylogeny begin at this cycle.
    fn start_recording(&mut self, last_cycle: u64) -> Result {
        let metadata = Metadata { last_cycle, ..Metadata::default() };
        let (has_folder, files) = self.islands.processes.on_root(|| {
            let open = |folder| RunFiles::open(folder, self.scenario, &metadata, None);
            let files = record::create_numbered_folder(&self.run.monitor).map(open).transpose()?;
            Ok((files.is_some(), files))
        })?;
        if has_folder {
            self.islands.worlds.iter_mut().for_each(World::restart_lineages);
            self.recorder = Some(Recorder::new(files.flatten(), metadata));
        }
        Ok(())
    }

    /// Saves the run, unless a check has found its state to be wrong, and sums it up.
    fn finish(self, ending: Result<Option<Stop>>, time: Duration) -> Result<Summary> {
        let Self { run, islands, checker, mut recorder, trace, viewer, bot_cycles, .. } = self;
        let traced = trace.map_or(Ok(()), Trace::close);
        let met_by = ending.as_ref().ok().and_then(|stop| stop.as_ref()?.bot);
        let (stop, shortage, failure) = match ending {
            Ok(None) => (None, None, None),
            Ok(Some(stop)) => (Some(stop.reason), stop.shortage, None),
            Err(error) if error.kind() == ErrorKind::Disagreement && islands.processes.count() == 1 => {
                (None, None, Some(error))
            }
            Err(error) => return Err(error),
        };
        if stop == Some(StopReason::Memory) {
            recorder.iter_mut().for_each(|recorder| recorder.note_growth(checker.memory.growth));
        }
        let folder =
            recorder.filter(|_| failure.is_none()).map(|recorder| recorder.finish(&islands)).transpose()?;
        viewer.into_iter().for_each(|viewer| viewer.finish(&islands.worlds));
        let shortage = shortage.map(|figures| out_of_memory(&figures, folder.as_deref()));
        let summary = Summary {
            stopped_by: stop,
            condition_island: met_by.map(|it| it.0),
            condition_bot: met_by.map(|it| it.1),
            folder,
            ..Summary::of(&islands, bot_cycles, time, run.options)
        };
        match failure.or(shortage).or(traced.err()) {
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
