//! The loop that `run` and `resume` share. Every process goes through it, and the chief has the [`Desk`].

use std::path::PathBuf;
use std::time::Instant;

use darwinjit_world::{Scenario, StepError, World};
use serde::{Deserialize, Serialize};

use super::controls::{Controls, FOREVER};
use super::islands::{self, Islands};
use super::progress::Progress;
use super::stops::{Poll, Sentry, Stop};
use super::summary::{Summary, SummaryFile};
use super::trace::Trace;
use super::{interrupt, repro, source};
use crate::failure::{Failure, Outcome};
use crate::folder::{Checkpoint, Folder, Ledger, Notes, Recorder};
use crate::team::Team;
use crate::watch::Viewer;
use crate::{machine, terminal};

/// Several islands are polled once in so many cycles, in one process too: so where a run stops does not depend on
/// the processes, and they need not wait for each other in every cycle.
const POLL_INTERVAL: u64 = 10;
/// A run that is watched and not recorded is sampled all the same, as that draws the clades that the page colours by.
const CLADE_INTERVAL: u64 = 100;

/// What every process must know.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    scenario: String,
    /// The cycle of the checkpoint whose islands the chief hands out; `None` if they are to be founded.
    restored_at: Option<u64>,
    /// As JSON, which leaves room for more.
    notes: String,
    is_recorded: bool,
    has_ancestry: bool,
}

/// The files of a run.
pub struct Desk {
    scenario: Scenario,
    checkpoint: Option<Checkpoint>,
    ledger: Option<Ledger>,
    summary: Option<SummaryFile>,
    trace: Option<Trace>,
    viewer: Option<Viewer>,
}

impl Desk {
    /// Opens every file, so that a wrong path costs nothing.
    pub fn set_up<'a>(
        controls: &'a Controls,
        inputs: impl Iterator<Item = &'a PathBuf>,
        (scenario, mut notes): (Scenario, Notes),
        folder: Option<Folder>,
        checkpoint: Option<Checkpoint>,
    ) -> Outcome<(Plan, Self)> {
        controls.recording.amend(&mut notes, folder.is_some())?;
        let taken: Vec<PathBuf> = inputs.cloned().chain(folder.iter().flat_map(Folder::files)).collect();
        source::refuse_clashes(taken.iter(), [&controls.summary, &controls.trace].into_iter().flatten())?;
        let viewer = controls.watch.start()?;
        let restored_at = checkpoint.as_ref().filter(|it| it.head.islands > 0).map(|it| it.head.cycle);
        let summary = controls.summary.as_deref().map(SummaryFile::create).transpose()?;
        let trace =
            controls.trace.as_deref().map(|path| Trace::open(path, restored_at.unwrap_or(0))).transpose()?;

        let text = scenario.to_toml();
        let ledger =
            folder.map(|folder| Ledger::open(folder, &text, &notes, checkpoint.as_ref())).transpose()?;
        let plan = Plan {
            scenario: text,
            restored_at,
            notes: notes.to_json(),
            is_recorded: ledger.is_some(),
            has_ancestry: ledger.as_ref().is_none_or(Ledger::has_ancestry),
        };
        Ok((plan, Self { scenario, checkpoint, ledger, summary, trace, viewer }))
    }
}

/// Refuses islands that do not fit on the chief's machine.
pub fn check_memory(scenario: &Scenario, team: Team) -> Outcome {
    let each = islands::share(0, team, scenario.islands()).len();
    machine::check_memory(scenario, (each * team.neighbours()).min(scenario.islands() as usize))
}

pub fn play(team: Team, controls: &Controls, prepare: impl FnOnce() -> Outcome<(Plan, Desk)>) -> Outcome {
    interrupt::listen();
    let (plan, desk) = team.agree(prepare)?;
    let (scenario, mut checkpoint, ledger, summary_file, trace, viewer) = match desk {
        Some(Desk { scenario, checkpoint, ledger, summary, trace, viewer }) => {
            (scenario, checkpoint, ledger, summary, trace, viewer)
        }
        None => (Scenario::parse(&plan.scenario)?, None, None, None, None, None),
    };
    let (notes, speaks) =
        (Notes::from_json(&plan.notes).unwrap_or_default(), team.is_chief() && !controls.quiet);
    if speaks && team.size() > scenario.islands() as usize {
        terminal::tell(
            "warning",
            &format!(
                "{} processes share {} islands, so some have nothing to do",
                team.size(),
                scenario.islands()
            ),
        );
    }
    let threads = controls.threads.unwrap_or_else(|| machine::cores_among(team.neighbours()));
    machine::pool(Some(threads))?.install(|| {
        let mut islands = match plan.restored_at {
            Some(cycle) => {
                Islands::restore(team, (&scenario, cycle), checkpoint.as_mut(), controls.options())?
            }
            None => Islands::found(team, &scenario, controls.options())?,
        };
        drop(checkpoint);
        let goal = notes.goal;
        let mut recorder = plan.is_recorded.then(|| Recorder::new(ledger, plan.scenario, notes));
        if let Some(recorder) = &mut recorder {
            recorder.begin(&mut islands, plan.restored_at.is_none(), plan.has_ancestry)?;
        }
        if recorder.is_none() && viewer.is_some() {
            islands.worlds.iter_mut().for_each(World::keep_lineages);
        }
        let progress = Progress::new(islands.cycle, Some(goal).filter(|&goal| goal != FOREVER), !speaks);
        let mut run =
            Run { islands, scenario: &scenario, controls, recorder, trace, viewer, progress, bot_cycles: 0 };
        let (ending, seconds) = (run.go(goal), run.progress.finish());

        let Run { islands, recorder, trace, viewer, bot_cycles, .. } = run;
        let traced = match trace.map_or(Ok(()), Trace::close) {
            Err(Failure::OutputClosed) if recorder.is_some() => Err(Failure::Interrupted),
            traced => traced,
        };
        let stop = match ending {
            Ok(stop) => stop,
            Err(Failure::Disagreement(_)) if team.size() == 1 => None,
            Err(failure) => return Err(failure),
        };
        let recorded =
            recorder.filter(|_| ending.is_ok()).map(|recorder| recorder.finish(&islands)).transpose()?;
        viewer.into_iter().for_each(|viewer| viewer.finish(&islands.worlds));
        let mut printed = Ok(());
        if !controls.quiet || controls.summary.is_some() {
            let summary = Summary::of(&islands, bot_cycles, seconds, controls.engine);
            if let Some(summary) = summary.map(|summary| summary.ended(stop, recorded.flatten())) {
                summary_file.map_or(Ok(()), |file| file.write(&summary))?;
                if speaks {
                    printed = terminal::print(&summary);
                }
            }
        }
        ending.and(traced).and(if stop == Some(Stop::Interrupt) {
            Err(Failure::Interrupted)
        } else {
            printed
        })
    })
}

struct Run<'a> {
    islands: Islands<'a>,
    scenario: &'a Scenario,
    controls: &'a Controls,
    recorder: Option<Recorder>,
    trace: Option<Trace>,
    viewer: Option<Viewer>,
    progress: Progress,
    /// Of this process.
    bot_cycles: u64,
}

impl Run<'_> {
    /// Tells what stopped the run before `goal`, if anything did.
    fn go(&mut self, goal: u64) -> Outcome<Option<Stop>> {
        let mut sentry = Sentry::new(&self.controls.stops);
        while self.islands.cycle < goal {
            self.viewer.iter_mut().for_each(|viewer| viewer.attend(&self.islands.worlds));
            if self.islands.count == 1 || self.islands.cycle.is_multiple_of(POLL_INTERVAL) {
                let is_time = self.recorder.as_ref().is_some_and(Recorder::is_time_for_checkpoint);
                let poll: Poll = sentry.poll(&self.islands, self.bot_cycles, is_time);
                self.progress.show(self.islands.cycle, &poll, Instant::now());
                if poll.stop.is_some() {
                    return Ok(poll.stop);
                }
                if let Some(recorder) = &mut self.recorder {
                    recorder.catch_up(&self.islands, poll.wants_checkpoint)?;
                }
            }
            self.cycle()?;
        }
        Ok(None)
    }

    fn cycle(&mut self) -> Outcome {
        let Self { islands, controls, .. } = self;
        self.bot_cycles += islands.population();
        let stepped = islands.step();
        if self.scenario.migrates_after(islands.cycle) {
            islands.migrate()?;
        }
        if controls.trace.is_some() && islands.cycle.is_multiple_of(controls.trace_every) {
            Trace::follow(self.trace.as_mut(), islands)?;
        }
        match stepped {
            Err(StepError::Disagreement(finding)) => Err(repro::explain(&finding, controls.engine)),
            Err(error) => Err(Failure::Other(error.to_string())),
            Ok(()) => match &mut self.recorder {
                Some(recorder) => recorder.follow(islands, self.bot_cycles),
                None => {
                    if self.viewer.is_some() && islands.cycle.is_multiple_of(CLADE_INTERVAL) {
                        islands.worlds.iter_mut().for_each(|world| drop(world.sample()));
                    }
                    Ok(())
                }
            },
        }
    }
}
