//! The folder of a sweep, which all its threads write to. If it fails, they all move to another.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::plan::{self, Job, Plan, RUNS};
use super::{Sweep, differences, fork, report, tables};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::record::{CHECKPOINTS, genomes};
use crate::storage::{Folder, keep_trying};

pub struct SweepFolder(Mutex<Arc<Folder>>);

impl SweepFolder {
    /// Locks the folder and stores the plan, unless the folder holds something else.
    pub fn create(path: &Path, plan: &Plan, monitor: &Monitor) -> Result<Self> {
        let mut ours = tables::NAMES
            .into_iter()
            .chain([report::NAME, differences::NAME, fork::NAME, genomes::NAME, RUNS, CHECKPOINTS])
            .map(|name| path.join(name));
        if let Some(foreign) = ours.find(|path| path.exists()).filter(|_| !Sweep::is_in(path)) {
            return Err(Error::bad_input(format!(
                "{} is of no sweep; give --out another folder",
                foreign.display()
            )));
        }
        let folder = Folder::lock(path, monitor)?;
        if Sweep::is_in(path) {
            plan.check_extends(&Plan::read(path)?, path)?;
        }
        plan.write(&folder)?;
        folder.make_subfolder(RUNS)?;
        ["", RUNS].into_iter().for_each(|subfolder| folder.remove_partials(subfolder));
        Ok(Self(Mutex::new(Arc::new(folder))))
    }

    /// For the other processes of an MPI job. The root holds the lock.
    pub fn attach(path: &Path, monitor: &Monitor) -> Result<Self> {
        if !Sweep::is_in(path) {
            return Err(Error::bad_input(format!("every process of a sweep must see {}", path.display())));
        }
        Ok(Self(Mutex::new(Arc::new(Folder::attach(path, monitor)?))))
    }

    pub fn current(&self) -> Arc<Folder> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Makes sure that there is a folder with the plan, and gives its path.
    pub fn ensure(&self, plan: &Plan) -> Result<PathBuf> {
        self.write_anywhere(plan, |_| Ok(())).map(|()| self.current().path())
    }

    /// Writes the checkpoint of a run, in this folder or in another.
    pub fn save(&self, plan: &Plan, job: Job, write: impl Fn(&mut dyn Write) -> io::Result<()>) -> Result {
        self.write_anywhere(plan, |folder| folder.replace_in_parts(&job.checkpoint(), &write))
    }

    /// To be called when the results could not be written. Tells whether another attempt may succeed.
    pub fn recover(&self, plan: &Plan, cause: &Error) -> bool {
        let folder = self.current();
        let is_writable = plan.write(&folder).is_ok();
        !cause.is_file_too_large() && (is_writable || self.relocate(plan, &folder, cause, |_| Ok(())))
    }

    fn write_anywhere(&self, plan: &Plan, write: impl Fn(&Folder) -> Result) -> Result {
        let write_here = |folder: &Folder| {
            plan.fork.iter().try_for_each(|fork| fork.write_if_missing(folder))?;
            if !folder.file(plan::NAME)?.exists() {
                plan.write(folder)?;
            }
            folder.make_subfolder(RUNS).and_then(|()| write(folder))
        };
        keep_trying(&self.current().monitor, || {
            let folder = self.current();
            // The second attempt succeeds if the folder was moved in the middle of the first.
            match write_here(&folder).or_else(|_| write_here(&folder)) {
                Err(cause) if self.relocate(plan, &folder, &cause, write_here) => Ok(()),
                written => written,
            }
        })
    }

    /// Moves the sweep out of the folder `failed`, and calls `write` in the new one. Tells whether that succeeded.
    fn relocate(
        &self,
        plan: &Plan,
        failed: &Arc<Folder>,
        cause: &Error,
        write: impl Fn(&Folder) -> Result,
    ) -> bool {
        let mut current = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !Arc::ptr_eq(&current, failed) {
            // Another thread has moved it already.
            return write(&current).is_ok();
        }
        let fill = |new: &Folder| {
            plan.write(new).and_then(|()| new.make_subfolder(RUNS))?;
            // A run that cannot be copied is played again.
            for name in plan.jobs().map(Job::checkpoint) {
                let _ = failed.file(&name).map(|old| old.exists().then(|| new.copy_parts(&old, &name)));
            }
            write(new)
        };
        let Some((new, ())) = failed.rescue(fill) else { return false };
        new.monitor
            .warn(format!("{cause}. The sweep is saved in {}, and goes on there", new.path().display()));
        *current = Arc::new(new);
        true
    }
}
