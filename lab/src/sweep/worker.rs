//! Plays single runs of a sweep. All that a run has done lies in one checkpoint.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use darwinjit_world::CheckpointError;

use super::folder::SweepFolder;
use super::plan::{Job, Plan, RUNS};
use super::record::Record;
use super::{Sweep, fork};
use crate::error::{Error, Result};
use crate::islands::Islands;
use crate::processes::Processes;
use crate::record::{self, Checkpoint, Metadata};
use crate::run::Run;
use crate::stop::{LocalState, StopChecker, StopConditions, StopReason};

/// What the threads of one process share.
pub struct Worker<'a> {
    pub sweep: &'a Sweep,
    pub plan: &'a Plan,
    pub folder: &'a SweepFolder,
    pub start: Instant,
    /// How many processes of the job share this machine's memory.
    pub processes: usize,
    /// What has stopped the whole sweep, with the figures if the system's memory is running out.
    pub stop: OnceLock<(StopReason, Option<String>)>,
    pub has_failed: AtomicBool,
}

impl Worker<'_> {
    pub fn is_stopping(&self) -> bool {
        self.stop.get().is_some() || self.has_failed.load(Relaxed)
    }

    /// Plays a run until it ends or the sweep stops, and saves it. Tells whether it has ended.
    pub fn run(&self, job: Job) -> Result<bool> {
        if self.plan.keep_runs { self.run_in_folder(job) } else { self.run_in_memory(job) }
    }

    fn conditions(&self) -> StopConditions {
        let mut conditions = self.sweep.stop.clone();
        (conditions.population, conditions.when) = (self.plan.limits, self.plan.stop_when.clone());
        conditions
    }

    /// The run is recorded like any other. When it has ended, its tables and its last state become the sweep's checkpoint.
    fn run_in_folder(&self, job: Job) -> Result<bool> {
        let (Self { sweep, plan, .. }, scenario, folder) =
            (self, self.plan.scenario(job)?, self.folder.current());
        let path = folder.file(RUNS)?.join(job.name());
        let run = match &plan.fork {
            _ if record::is_run(&path) => Run::resume(&path),
            Some(_) => Run::resume(folder.file(fork::NAME)?).following(scenario.clone()).out(&path),
            None => Run::new(scenario.clone()).out(&path),
        };
        let run = run
            .cycles(plan.cycles)
            .stats_every(plan.stats_every.get())
            .checkpoint_interval(sweep.checkpoint_interval);
        let run = run
            .threads(rayon::current_num_threads())
            .options(sweep.options)
            .monitor(sweep.monitor.for_part());
        let summary = run.stop(self.conditions().less_time(self.start.elapsed())).play()?;
        if let Some(reason @ (StopReason::Interrupt | StopReason::Memory | StopReason::Time)) =
            summary.stopped_by
        {
            let _ = self.stop.set((reason, None));
            return Ok(false);
        }
        let path = summary.folder.unwrap_or(path);
        let mut checkpoint = Checkpoint::choose(&path, &sweep.monitor)?;
        let islands = Islands::restore(
            Processes::single(),
            &scenario,
            summary.cycles,
            Some(&mut checkpoint),
            sweep.options,
        )?;
        let mut record = Record::of_folder(&path)
            .map_err(|error| Error::other(format!("cannot read {}: {error}", path.display())))?;
        record.met_condition = summary.condition_bot.and(plan.stop_when.clone());
        self.save(job, &islands, &mut record).map(|()| true)
    }

    fn run_in_memory(&self, job: Job) -> Result<bool> {
        let (Self { sweep, plan, .. }, scenario, single) =
            (self, self.plan.scenario(job)?, Processes::single());
        let (mut islands, mut record) =
            match self.earlier(job)?.map_or_else(|| self.trunk(), |earlier| Ok(Some(earlier)))? {
                Some((mut checkpoint, record)) => (
                    Islands::restore(
                        single,
                        &scenario,
                        checkpoint.head.cycle,
                        Some(&mut checkpoint),
                        sweep.options,
                    )?,
                    record,
                ),
                None => {
                    let (mut islands, mut record) =
                        (Islands::create(single, &scenario, sweep.options)?, Record::default());
                    record.sample(&mut islands);
                    (islands, record)
                }
            };
        islands.settle();
        let mut checker = StopChecker::new(self.conditions(), self.start, self.processes, record.growth)?;
        let interval = sweep.checkpoint_interval.unwrap_or(Metadata::default().checkpoint_interval);
        let mut saved = Instant::now();
        let has_ended = loop {
            if islands.cycle >= plan.cycles {
                break true;
            }
            let local = || LocalState { is_interrupted: sweep.monitor.is_stopped(), ..LocalState::default() };
            match checker.poll(&islands, local).and_then(|poll| Some((poll.stop?, poll.shortage))) {
                Some((StopReason::Extinction | StopReason::Population, _)) => break true,
                Some(stop) => drop(self.stop.set(stop)),
                None => {}
            }
            if self.is_stopping() {
                break false;
            }
            if saved.elapsed() >= interval {
                self.save(job, &islands, &mut record)?;
                saved = Instant::now();
            }
            islands.step()?;
            if scenario.migrates_after(islands.cycle) {
                islands.migrate()?;
            }
            if islands.cycle.is_multiple_of(plan.stats_every.get()) {
                record.sample(&mut islands);
            }
            islands.settle();
            record.met_condition =
                checker.bot_meeting_condition(&islands).and_then(|_| plan.stop_when.clone());
            if record.met_condition.is_some() {
                break true;
            }
        };
        record.growth = checker.memory.growth;
        self.save(job, &islands, &mut record).map(|()| has_ended)
    }

    /// The checkpoint that every run is forked from, if there is one.
    fn trunk(&self) -> Result<Option<(Checkpoint, Record)>> {
        let open = |_| Checkpoint::choose(&self.folder.current().file(fork::NAME)?, &self.sweep.monitor);
        Ok(self.plan.fork.as_ref().map(open).transpose()?.map(|checkpoint| (checkpoint, Record::default())))
    }

    /// The checkpoint that the folder has of a run. If it is damaged the run begins again, as its seed repeats it.
    fn earlier(&self, job: Job) -> Result<Option<(Checkpoint, Record)>> {
        let Some(path) = self.folder.current().file(job.checkpoint()).ok().filter(|path| path.exists())
        else {
            return Ok(None);
        };
        match Checkpoint::open(&path).and_then(|checkpoint| Ok((checkpoint, Record::read(&path)?.1))) {
            Ok(earlier) => Ok(Some(earlier)),
            Err(error @ CheckpointError::Damaged(_)) => {
                self.sweep.monitor.warn(format!("{}: {error}, so this run begins again", path.display()));
                Ok(None)
            }
            // The folder has been moved or removed just now.
            Err(_) if !path.exists() => self.earlier(job),
            Err(error) => Err(Error::bad_input(format!("{}: {error}", path.display()))),
        }
    }

    fn save(&self, job: Job, islands: &Islands, record: &mut Record) -> Result {
        let notes = record.close(islands, islands.cycle.is_multiple_of(self.plan.stats_every.get()));
        self.folder.save(self.plan, job, |file| islands.write(notes.clone(), file))
    }
}
