//! What a watched run does for its page: edits, saving, going back in time and forking from there.

use std::path::{Path, PathBuf};

use super::play::Running;
use crate::error::{Error, Result};
use crate::record::{self, Metadata, Recorder, RunFiles};
use crate::text::grouped;
use crate::watch::{Action, Turn, Viewer};

impl Running<'_> {
    /// Serves the page, and returns when the next cycle of the present may begin.
    pub fn attend(&mut self) -> Result {
        let Some(mut viewer) = self.viewer.take() else { return Ok(()) };
        let attended = self.serve(&mut viewer);
        (self.viewer, self.past.shown) = (Some(viewer), None);
        attended
    }

    fn serve(&mut self, viewer: &mut Viewer) -> Result {
        if self.islands.processes.count() > 1 {
            viewer.show(&self.islands.worlds, "a run on several processes cannot be changed from its page");
            return Ok(());
        }
        viewer.note_present(&self.islands.worlds);
        if self.past.wants_snapshot(&self.islands, viewer.is_watched()) {
            self.take_snapshot(viewer);
        }
        loop {
            let shown = self.past.shown.as_ref().map(|islands| islands.cycle);
            match (viewer.next_turn(&self.past.shown.as_ref().unwrap_or(&self.islands).worlds), shown) {
                (Turn::Run | Turn::Step, None) => return Ok(()),
                (Turn::Run, Some(_)) if self.run.monitor.is_stopped() => return Ok(()),
                (Turn::Step, Some(cycle)) => self.go_to(cycle + 1, viewer)?,
                (Turn::Run, Some(_)) => {
                    if let Err(error) = self.fork(viewer) {
                        viewer.pause();
                        viewer.announce(error.to_string());
                    }
                }
                (Turn::Act(pending), _) => {
                    let outcome = self.act(&pending.action, viewer);
                    pending.reply(outcome.map_err(|error| error.to_string()));
                }
                (Turn::Idle, _) => {
                    if let Some(recorder) =
                        self.recorder.as_mut().filter(|recorder| recorder.has_edit_to_save())
                    {
                        recorder.after_poll(&self.islands, true)?;
                    }
                }
            }
        }
    }

    fn take_snapshot(&mut self, viewer: &Viewer) {
        let record = self
            .recorder
            .as_mut()
            .and_then(|recorder| recorder.folder().zip(recorder.metadata(&self.islands)));
        self.past.take_snapshot(&self.islands, record);
        viewer.set_earliest(self.past.earliest());
    }

    /// Gives what was done, in words.
    fn act(&mut self, action: &Action, viewer: &mut Viewer) -> Result<String> {
        let shown = self.past.shown.as_ref().unwrap_or(&self.islands);
        match action {
            Action::GoTo(cycle) => self.go_to(*cycle, viewer).map(|()| String::new()),
            Action::Back => self.go_to(shown.cycle.saturating_sub(1), viewer).map(|()| String::new()),
            Action::Save => {
                let folder = self.save_now()?;
                self.take_snapshot(viewer);
                Ok(format!("Cycle {} is saved in {}", grouped(self.islands.cycle), folder.display()))
            }
            Action::Change(change) => {
                let (edits, words) = change.edits(&shown.worlds).map_err(Error::bad_input)?;
                // An edit that is refused must not fork the run.
                edits.iter().take(1).try_for_each(|edit| shown.check(edit).map(drop))?;
                self.fork(viewer)?;
                self.past.note_edit(&self.islands);
                edits.iter().try_for_each(|edit| self.edit(edit))?;
                viewer.mark_edit(self.islands.cycle, &words);
                viewer.note_present(&self.islands.worlds);
                Ok(words)
            }
        }
    }

    /// Saves the present, in a numbered folder if the run has none.
    fn save_now(&mut self) -> Result<PathBuf> {
        if self.recorder.is_none() {
            self.start_recording(None)?;
        }
        self.publish()?.ok_or_else(|| Error::other("no folder can be made where darwinjit was started"))
    }

    /// Pauses, and shows this cycle or the nearest that there is. The present stays as it is.
    fn go_to(&mut self, cycle: u64, viewer: &mut Viewer) -> Result {
        viewer.hold();
        let earliest =
            self.past.earliest().ok_or_else(|| Error::bad_input("this world is too large to go back in"))?;
        let (cycle, old) = (cycle.max(earliest), self.past.shown.take());
        if let Some(snapshot) = self.past.before(cycle).filter(|_| cycle < self.islands.cycle) {
            let scenario = self.past.scenario_at(cycle, self.islands.worlds[0].scenario())?;
            let leads_there = |it: &crate::islands::Islands| {
                (snapshot.cycle..=cycle).contains(&it.cycle)
                    && it.worlds[0].scenario().event_count() == scenario.event_count()
            };
            let mut islands =
                old.filter(leads_there).map_or_else(|| snapshot.restore(&scenario, self.run.options), Ok)?;
            islands.settle();
            while islands.cycle < cycle && !viewer.is_interrupted(&islands.worlds) {
                islands.step()?;
                if scenario.migrates_after(islands.cycle) {
                    islands.migrate()?;
                }
                islands.settle();
            }
            self.past.shown = Some(islands);
        }
        viewer.note_past();
        Ok(())
    }

    /// Makes the past that is shown, if any, the present. What was the present stays in its folder, and the run goes on in a
    /// new one. An unrecorded run is first given a folder, unless the fork has the same future anyway.
    fn fork(&mut self, viewer: &Viewer) -> Result {
        let Some(cycle) = self.past.shown.as_ref().map(|islands| islands.cycle) else { return Ok(()) };
        if self.is_traced {
            return Err(Error::bad_input(
                "a traced run cannot go on from its past, as its trace would have cycles twice",
            ));
        }
        let trunk = (self.recorder.is_some() || self.past.has_edits_after(cycle))
            .then(|| self.save_now())
            .transpose()?;
        let scenario = self.past.scenario_at(cycle, self.islands.worlds[0].scenario())?;
        let snapshot = self.past.before(cycle).expect("the past that is shown came from a snapshot");
        let (mut islands, mut recorder) = (snapshot.restore(&scenario, self.run.options)?, None);
        if let Some(trunk) = &trunk {
            let folder = record::create_folder(&fork_path(trunk), &self.run.monitor)?;
            let (origin, metadata) = snapshot.record.clone().unzip();
            let metadata =
                metadata.unwrap_or_else(|| Metadata { last_cycle: self.last_cycle, ..Metadata::default() });
            if origin.is_none() {
                islands.worlds.iter_mut().for_each(darwinjit_world::World::restart_lineages);
            }
            let files = RunFiles::fork(folder, &scenario, &metadata, origin.as_deref())?;
            let recorder = recorder.insert(Recorder::new(Some(files), metadata));
            recorder
                .begin(&mut islands, origin.is_none())
                .and_then(|()| recorder.after_poll(&islands, true))?;
        }
        islands.settle();
        let left_at = grouped(std::mem::replace(&mut self.islands, islands).cycle);
        (self.recorder, self.past.shown) = (recorder, None);
        while self.islands.cycle < cycle {
            self.cycle()?;
        }
        self.past.forget_after(cycle);
        viewer.forget_after(Some(cycle));
        viewer.note_present(&self.islands.worlds);
        if let Some((trunk, fork)) = trunk.zip(self.recorder.as_ref().and_then(Recorder::folder)) {
            let (trunk, fork, cycle) = (trunk.display(), fork.display(), grouped(cycle));
            viewer.announce(format!("The run up to cycle {left_at} stays in {trunk}. Its fork from cycle {cycle} is recorded in {fork}"));
        }
        Ok(())
    }
}

/// The first of `NAME-fork-1`, `NAME-fork-2` and so on that does not exist, beside the folder `NAME`.
fn fork_path(trunk: &Path) -> PathBuf {
    let trunk =
        if trunk.file_name().is_some() { trunk.to_owned() } else { trunk.canonicalize().unwrap_or_default() };
    let name = trunk.file_name().unwrap_or_default().to_string_lossy();
    let name = name.rsplit_once("-fork-").map_or(&*name, |(name, _)| name);
    let mut paths = (1..).map(|number| trunk.with_file_name(format!("{name}-fork-{number}")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
