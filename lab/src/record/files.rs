//! The open files of a recorded run, which only the root process has.
//!
//! The newest whole checkpoint decides what the folder means. It holds the scenario and says how far each log went.
//! Whatever a crash has left beyond that is cut off when the folder is next opened.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use darwinjit_world::Scenario;
use darwinjit_world::unstable::Head;

use super::{CHECKPOINTS, Checkpoint, Log, Metadata, SCENARIO, checkpoints};
use crate::error::{Error, Result};
use crate::storage::{AppendLog, Folder, keep_trying};
use crate::text::grouped;

type Logs = BTreeMap<Log, AppendLog>;

pub struct RunFiles {
    pub folder: Folder,
    scenario: String,
    logs: Logs,
    /// Whether the ancestors that the worlds have moved to `ancestry.bin` are still there.
    pub has_ancestry: bool,
    /// The cycle and the file of the newest checkpoint, unless it is out of date or belongs to another folder.
    saved: Option<(u64, PathBuf)>,
    /// Whether a log could not be written since the last checkpoint.
    has_failed_write: bool,
}

/// The state to be saved.
pub struct Snapshot<'a> {
    pub cycle: u64,
    pub islands: u32,
    pub metadata: &'a Metadata,
    pub write_islands: &'a dyn Fn(&mut dyn Write) -> io::Result<()>,
}

impl RunFiles {
    /// `from` is the checkpoint that the run goes on from, in this folder or in another.
    pub fn open(
        folder: Folder,
        scenario: &Scenario,
        metadata: &Metadata,
        from: Option<&Checkpoint>,
    ) -> Result<Self> {
        let origin = from.and_then(|from| from.run_folder.as_deref());
        Self::open_from(
            folder,
            scenario,
            metadata,
            origin,
            from,
            from.is_none_or(|from| from.head.islands == 0),
        )
    }

    /// For worlds that are in memory already. The logs of the folder `origin` are copied as far as the metadata says.
    pub fn fork(
        folder: Folder,
        scenario: &Scenario,
        metadata: &Metadata,
        origin: Option<&Path>,
    ) -> Result<Self> {
        Self::open_from(folder, scenario, metadata, origin, None, false)
    }

    fn open_from(
        folder: Folder,
        scenario: &Scenario,
        metadata: &Metadata,
        origin: Option<&Path>,
        from: Option<&Checkpoint>,
        lacks_worlds: bool,
    ) -> Result<Self> {
        let (first_cycle, scenario) = (scenario.first_cycle(), scenario.to_toml());
        folder.make_subfolder(CHECKPOINTS)?;
        ["", CHECKPOINTS].into_iter().for_each(|subfolder| folder.remove_partials(subfolder));
        let path = folder.locate()?;
        let own = from
            .filter(|_| origin.is_some_and(|origin| same_file::is_same_file(origin, &path).unwrap_or(false)));
        if let Some(own) = own {
            set_aside_what_does_not_fit(&folder, &scenario, metadata, own)?;
        }
        let mut files = Self {
            folder,
            scenario,
            logs: Logs::new(),
            has_ancestry: true,
            saved: None,
            has_failed_write: false,
        };
        if lacks_worlds {
            // A checkpoint without islands costs nothing, and lets a run be resumed while its founders are being made.
            let empty = Snapshot { cycle: first_cycle, islands: 0, metadata, write_islands: &|_| Ok(()) };
            write_checkpoint(&files.folder, &files.scenario, &files.logs, &empty)?;
            files.write_scenario()?;
        }
        for log in Log::ALL.into_iter().filter(|&log| log != Log::Lives || metadata.log_lives) {
            let position = metadata.positions.get(log.name()).copied();
            let unwritten = metadata.unwritten.get(log.name()).map_or(&[][..], Vec::as_slice);
            let opened = log.open(
                &files.folder,
                position,
                if own.is_some() { Some(&path) } else { origin },
                unwritten,
            )?;
            files.has_ancestry &= opened.is_whole || log != Log::Ancestry;
            files.logs.insert(log, opened.file);
        }
        files.flush();
        // Flags, a converted table or a lost one can each make the checkpoint out of date.
        let is_current = |own: &&Checkpoint| {
            own.head.islands > 0
                && own.head.scenario == files.scenario
                && own.metadata == files.with_positions(metadata)
        };
        let name =
            |own: &Checkpoint| PathBuf::from(CHECKPOINTS).join(own.path.file_name().unwrap_or_default());
        files.saved = own.filter(is_current).map(|own| (own.head.cycle, name(own)));
        Ok(files)
    }

    /// The metadata, with the present state of the logs.
    pub fn with_positions(&self, metadata: &Metadata) -> Metadata {
        with_positions(metadata, &self.logs)
    }

    pub fn append(&mut self, log: Log, bytes: &[u8]) {
        self.logs.get_mut(&log).into_iter().for_each(|log| log.push(bytes));
    }

    /// Writes what has been appended. If that fails, the rows stay in memory, and the next save deals with the cause.
    pub fn flush(&mut self) {
        for log in self.logs.values_mut().filter(|log| !log.pending().is_empty() || log.end().length == 0) {
            self.has_failed_write |= log.flush(&self.folder).is_err();
        }
    }

    pub fn has_failed_write(&self) -> bool {
        self.has_failed_write
    }

    /// Whether the newest checkpoint or a log has gone from the folder, so that a crash now would lose work.
    pub fn has_lost_files(&self) -> bool {
        let has_checkpoint = |path: PathBuf| match &self.saved {
            Some((_, name)) => path.join(name).exists(),
            None => !checkpoints::list(&path).is_empty(),
        };
        !self.folder.locate().is_ok_and(has_checkpoint)
            || self.logs.values().any(|log| !log.is_in(&self.folder))
    }

    /// For a scenario that an edit has added to.
    pub fn set_scenario(&mut self, scenario: &Scenario) {
        (self.scenario, self.saved) = (scenario.to_toml(), None);
    }

    /// Makes the next save write a checkpoint, even if it has one of the same cycle.
    pub fn mark_out_of_date(&mut self) {
        self.saved = None;
    }

    /// Writes a checkpoint somewhere, unless the folder has one of this cycle. An error means that the run cannot go on,
    /// and says where it is saved.
    pub fn save(&mut self, snapshot: &Snapshot) -> Result {
        let is_saved = self.saved.as_ref().is_some_and(|(cycle, _)| *cycle == snapshot.cycle);
        if is_saved && !self.has_failed_write && !self.has_lost_files() {
            return Ok(());
        }
        let monitor = self.folder.monitor.clone();
        keep_trying(&monitor, || self.save_anywhere(snapshot))?.map_or(Ok(()), Err)
    }

    /// Fails if nothing could be saved. Gives the error that ends the run if only the checkpoint could.
    fn save_anywhere(&mut self, snapshot: &Snapshot) -> Result<Option<Error>> {
        let Err(cause) = self.save_with_logs(snapshot) else { return Ok(None) };
        let checkpoint_alone =
            |folder: &Folder| write_checkpoint(folder, &self.scenario, &self.logs, snapshot);
        let _ = self.logs.values().try_for_each(|log| log.sync(&self.folder));
        let elsewhere = match checkpoint_alone(&self.folder) {
            Ok(_) => None,
            Err(_) => Some(self.folder.rescue(checkpoint_alone).ok_or(cause)?.0),
        };
        // The checkpoint may have fitted because someone has made room just now, and then the logs fit too.
        let Err(cause) = self.save_with_logs(snapshot) else {
            elsewhere.into_iter().for_each(Folder::discard);
            return Ok(None);
        };
        let own = self.folder.path();
        let place = elsewhere.as_ref().map_or_else(|| own.clone(), Folder::path);
        let tables = elsewhere
            .map(|_| format!(". Copy its tables and ancestry.bin there from {} first", own.display()));
        Ok(Some(cause.adding(format!(
            "The run is saved at cycle {} in {}, and `darwinjit resume` goes on with it{}",
            grouped(snapshot.cycle),
            place.display(),
            tables.unwrap_or_default()
        ))))
    }

    /// Saves the checkpoint and the logs in the run's folder, or else in a new one, where the run then goes on.
    fn save_with_logs(&mut self, snapshot: &Snapshot) -> Result {
        let mut save_here = || save_all(&self.folder, &self.scenario, &mut self.logs, snapshot);
        // The second attempt succeeds if the folder was moved in the middle of the first.
        let name = match save_here().or_else(|_| save_here()) {
            Ok(name) => name,
            // The limit on the size of files holds everywhere.
            Err(cause) if cause.is_file_too_large() => return Err(cause),
            Err(cause) => {
                let copy_all = |folder: &Folder| {
                    let copies = self.logs.iter().map(|(&log, file)| Ok((log, file.copy_to(folder)?)));
                    let mut logs = copies.collect::<Result<_>>()?;
                    Ok((save_all(folder, &self.scenario, &mut logs, snapshot)?, logs))
                };
                let Some((folder, (name, logs))) = self.folder.rescue(copy_all) else { return Err(cause) };
                folder.monitor.warn(format!(
                    "{cause}. The run is saved at cycle {} in {}, and goes on there",
                    grouped(snapshot.cycle),
                    folder.path().display()
                ));
                (self.folder, self.logs) = (folder, logs);
                name
            }
        };
        (self.saved, self.has_failed_write) = (Some((snapshot.cycle, name)), false);
        Ok(())
    }

    /// To be called only once a checkpoint holds the same scenario.
    pub fn write_scenario(&self) -> Result {
        if fs::read(self.folder.file(SCENARIO)?).is_ok_and(|written| written == self.scenario.as_bytes()) {
            return Ok(());
        }
        self.folder.replace(SCENARIO, |file| file.write_all(self.scenario.as_bytes()))
    }
}

/// Keeps the files that a run would write over when it goes on from one of its own checkpoints.
fn set_aside_what_does_not_fit(
    folder: &Folder,
    scenario: &str,
    metadata: &Metadata,
    own: &Checkpoint,
) -> Result {
    if metadata.log_lives && !own.metadata.log_lives && folder.file(Log::Lives.name())?.exists() {
        folder.set_aside(Log::Lives.name(), "changed", "is not of this run")?;
    }
    for damaged in &own.damaged {
        let name = PathBuf::from(CHECKPOINTS).join(damaged.file_name().unwrap_or_default());
        folder.set_aside(name, "damaged", "is passed over")?;
    }
    let written = fs::read(folder.file(SCENARIO)?).ok();
    if written.is_some_and(|text| ![&own.head.scenario, scenario].contains(&&*String::from_utf8_lossy(&text)))
    {
        let why = "is not the checkpoint's scenario, which the run follows; --set changes a setting";
        folder.set_aside(SCENARIO, "changed", why)?;
    }
    Ok(())
}

fn with_positions(metadata: &Metadata, logs: &Logs) -> Metadata {
    let named = || logs.iter().map(|(log, file)| (log.name().to_owned(), file));
    let unwritten = named().filter(|(_, file)| !file.pending().is_empty());
    Metadata {
        positions: named().map(|(name, file)| (name, file.end())).collect(),
        unwritten: unwritten.map(|(name, file)| (name, file.pending().to_vec())).collect(),
        ..metadata.clone()
    }
}

/// Puts the logs on the disk, and then a checkpoint. Gives the checkpoint's name.
fn save_all(folder: &Folder, scenario: &str, logs: &mut Logs, snapshot: &Snapshot) -> Result<PathBuf> {
    logs.values_mut().try_for_each(|log| log.restore(folder).and_then(|()| log.sync(folder)))?;
    let name = write_checkpoint(folder, scenario, logs, snapshot)?;
    if !folder.file(SCENARIO)?.exists() {
        // The checkpoint holds the scenario too, so a failure here loses nothing.
        let _ = folder.replace(SCENARIO, |file| file.write_all(scenario.as_bytes()));
    }
    Ok(name)
}

fn write_checkpoint(folder: &Folder, scenario: &str, logs: &Logs, snapshot: &Snapshot) -> Result<PathBuf> {
    let &Snapshot { cycle, islands, metadata, write_islands } = snapshot;
    let head = Head {
        scenario: scenario.to_owned(),
        cycle,
        islands,
        notes: with_positions(metadata, logs).to_json(),
    };
    let is_due = islands > 0 && metadata.keep_every.is_some_and(|period| cycle.is_multiple_of(period.get()));
    let name = checkpoints::name(cycle, is_due || folder.file(checkpoints::name(cycle, true))?.exists());
    folder.make_subfolder(CHECKPOINTS)?;
    folder.replace_in_parts(&name, |file| head.write(&mut *file).and_then(|()| write_islands(file)))?;
    checkpoints::remove_old(folder);
    Ok(name)
}
