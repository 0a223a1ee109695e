//! Everything that the root process does before a run's first cycle: it reads the scenario or the checkpoint, checks the
//! request, and opens every file, so that a wrong path costs nothing.

use std::path::{Path, PathBuf};

use darwinjit_world::Scenario;
use serde::{Deserialize, Serialize};

use super::outputs::{SummaryFile, refuse_clashes};
use super::trace::{Trace, TraceTarget};
use super::{DEFAULT_CYCLES, FOREVER, Run, changes};
use crate::error::{Error, Result};
use crate::islands::islands_of;
use crate::monitor::Message;
use crate::processes::Processes;
use crate::record::{self, Checkpoint, Metadata, RunFiles};
use crate::storage::Folder;
use crate::watch::Viewer;
use crate::{memory, source};

/// What the root tells the other processes.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// As TOML.
    pub scenario: String,
    /// The cycle of the checkpoint that holds the islands, or `None` if they are to be made from the scenario.
    pub restored_at: Option<u64>,
    /// The [`Metadata`] as JSON.
    pub metadata: String,
    pub is_recorded: bool,
}

/// What only the root has.
#[derive(Default)]
pub struct RootState {
    pub scenario: Option<Scenario>,
    pub checkpoint: Option<Checkpoint>,
    pub files: Option<RunFiles>,
    pub summary_file: Option<SummaryFile>,
    pub trace: Option<Trace>,
    pub viewer: Option<Viewer>,
}

struct Start {
    scenario: Scenario,
    metadata: Metadata,
    folder: Option<Folder>,
    checkpoint: Option<Checkpoint>,
}

pub fn prepare(
    run: &Run,
    trace: Option<TraceTarget>,
    processes: &Processes,
    threads: usize,
) -> Result<(Plan, RootState)> {
    run.stop.condition()?;
    let Start { scenario, mut metadata, folder, checkpoint } = match &run.resumes {
        Some(save) if source::has_extension(save, "sim") => {
            new(run, Scenario::load(save)?, &run.source.assignments())?
        }
        Some(from) => resumed(run, from)?,
        None => new(run, run.source.load()?, &[])?,
    };
    let restored_at = checkpoint.as_ref().filter(|it| it.head.islands > 0).map(|it| it.head.cycle);
    // This comes before anything is written, so that a refusal leaves no folder.
    let worlds = islands_of(0, processes, scenario.islands()).len();
    let busy = processes.on_this_machine().min(scenario.islands() as usize);
    match checkpoint.as_ref().filter(|_| restored_at.is_some()) {
        Some(Checkpoint { path, bots, .. }) => memory::check_stored_bots(
            &path.display().to_string(),
            bots.iter().take(worlds).sum(),
            threads,
            busy,
        )?,
        None => memory::check_founders(&scenario, worlds, threads, busy)?,
    }
    run.recording.apply(&mut metadata, folder.is_some())?;
    if run.trace_every == 0 {
        return Err(Error::bad_input("--trace-every must be 1 or more"));
    }
    let mut taken: Vec<PathBuf> = run.source.files().chain(&run.resumes).cloned().collect();
    taken.extend(run.newcomers.iter().map(|(file, _)| file).chain(&run.event_files).cloned());
    folder.iter().for_each(|folder| taken.extend(record::files_in(&folder.path())));
    refuse_clashes(
        &taken,
        run.summary.as_deref().into_iter().chain(trace.as_ref().and_then(TraceTarget::path)),
    )?;

    let viewer = run.watch.as_ref().map(|watch| watch.start(&run.monitor)).transpose()?;
    let summary_file = run.summary.as_deref().map(SummaryFile::create).transpose()?;
    let trace = trace.map(|target| Trace::open(target, restored_at.unwrap_or(0))).transpose()?;
    let files =
        folder.map(|folder| RunFiles::open(folder, &scenario, &metadata, checkpoint.as_ref())).transpose()?;
    if processes.count() > scenario.islands() as usize {
        let (count, islands) = (processes.count(), scenario.islands());
        run.monitor.warn_of_input([format!(
            "{count} processes share {islands} islands, so some have nothing to do"
        )]);
    }
    let plan = Plan {
        scenario: scenario.to_toml(),
        restored_at,
        metadata: metadata.to_json(),
        is_recorded: files.is_some(),
    };
    Ok((plan, RootState { scenario: Some(scenario), checkpoint, files, summary_file, trace, viewer }))
}

fn refuse_past_cycle(run: &Run, name: impl std::fmt::Display, cycle: u64) -> Result {
    match run.last_cycle.filter(|&last| last < cycle) {
        Some(last) => Err(Error::bad_input(format!(
            "{name} is at cycle {cycle}, past --cycles {last}, which counts from the very start"
        ))),
        None => Ok(()),
    }
}

fn new(run: &Run, mut scenario: Scenario, assignments: &[String]) -> Result<Start> {
    run.monitor.warn_of_input(scenario.warnings());
    let cycle = scenario.first_cycle();
    refuse_past_cycle(run, "the world", cycle)?;
    changes::schedule(run, assignments, &mut scenario, cycle, None)?;
    let folder = match &run.out {
        Some(path) => Some(record::create_folder(path, &run.monitor)?),
        None if run.out_numbered => record::create_numbered_folder(&run.monitor),
        None => None,
    };
    // A small world would be over before its page is open.
    let last_cycle =
        run.last_cycle.unwrap_or(if run.watch.is_some() { FOREVER } else { cycle + DEFAULT_CYCLES });
    Ok(Start { scenario, metadata: Metadata { last_cycle, ..Metadata::default() }, folder, checkpoint: None })
}

fn resumed(run: &Run, from: &Path) -> Result<Start> {
    let (monitor, name) = (&run.monitor, from.display());
    if source::is_scenario(from) {
        return Err(Error::bad_input(format!(
            "{name} is a scenario and no checkpoint: `darwinjit run` starts it"
        )));
    }
    let own = record::run_folder_of(from)?;
    let is_own =
        |out: &Path| own.as_ref().is_some_and(|own| same_file::is_same_file(own, out).unwrap_or(false));
    let fork = run.out.as_deref().filter(|&out| !is_own(out));
    let stays =
        |own: &&Path| fork.is_none() && !run.read_only && (from.is_dir() || Checkpoint::is_newest(from, own));
    // The lock comes first, so that no other process writes a newer checkpoint after this one is chosen.
    let locked = own.as_deref().filter(stays).map(|own| Folder::lock(own, monitor)).transpose()?;
    let mut checkpoint = Checkpoint::choose(from, monitor)?;

    let (cycle, mut metadata, mut scenario) = (
        checkpoint.head.cycle,
        checkpoint.metadata.clone(),
        run.scenario.as_ref().unwrap_or(&checkpoint.scenario).clone(),
    );
    refuse_past_cycle(run, &name, cycle)?;
    changes::schedule(run, &run.source.assignments(), &mut scenario, cycle, Some(&mut checkpoint))?;
    metadata.last_cycle = match run.last_cycle {
        Some(last) => last,
        None if metadata.last_cycle == 0 => cycle + DEFAULT_CYCLES,
        None => metadata.last_cycle.max(cycle),
    };
    let folder = match (locked, fork) {
        (Some(folder), _) => Some(folder),
        (None, Some(fork)) => Some(record::create_folder(fork, monitor)?),
        (None, None) if run.out.is_some() => {
            return Err(Error::bad_input(
                "an older checkpoint cannot go on in its own folder: name a new one with --out",
            ));
        }
        (None, None) => None,
    };
    monitor.send(Message::Resuming { checkpoint: checkpoint.path.clone(), cycle });
    let note = |text: &str| monitor.send(Message::Note(text.to_owned()));
    if folder.is_none() {
        note("nothing is recorded, as this is no folder's latest checkpoint; --out makes a fork");
    }
    if metadata.last_cycle == cycle && run.last_cycle.is_none() {
        note("the run has reached its last cycle; --cycles or --forever takes it further");
    }
    Ok(Start { scenario, metadata, folder, checkpoint: Some(checkpoint) })
}
