//! A run's folder: its checkpoints, its logs and its results. `docs/runs.md` is the manual.

mod ancestor;
mod checkpoints;
mod files;
pub mod genomes;
mod logs;
mod metadata;
mod phylogeny;
pub mod phylogeny_file;
mod recorder;
mod results;
pub mod tables;

use std::fs;
use std::path::{Path, PathBuf};

pub use darwinjit_world::unstable::RankBy;

pub use self::ancestor::{Ancestor, line_of_descent};
pub use self::checkpoints::{Checkpoint, open_world};
pub use self::files::RunFiles;
pub use self::logs::Log;
pub use self::metadata::{Metadata, RecordingOptions};
pub use self::phylogeny_file::{PhylogenyFormat, export_phylogeny};
pub use self::recorder::Recorder;
pub use self::results::Report;
use crate::contest::League;
use crate::error::{Error, Result};
use crate::monitor::{Message, Monitor};
use crate::storage::{Folder, LOCK};
use crate::sweep::Sweep;

const SCENARIO: &str = "scenario.toml";
pub const CHECKPOINTS: &str = "checkpoints";

/// Every file that a run may write in this folder, apart from its checkpoints.
pub fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let names = [SCENARIO].into_iter().chain(Log::ALL.map(Log::name)).chain(results::NAMES);
    names.map(|name| folder.join(name))
}

/// Locks the folder for a new run. It may hold other files, but none with a name that a run uses.
pub fn create_folder(path: &Path, monitor: &Monitor) -> Result<Folder> {
    let refuse_another_run = || {
        let complaint = match files_in(path).find(|file| file.exists()) {
            _ if is_run(path) || Sweep::is_in(path) => {
                "holds a run or a sweep, which `darwinjit resume` goes on with".to_owned()
            }
            Some(file) => format!("holds {}, which a run would write over", file.display()),
            None => return Ok(()),
        };
        Err(Error::bad_input(format!("{} {complaint}; give --out another folder", path.display())))
    };
    refuse_another_run()?;
    let folder = Folder::lock(path, monitor)?;
    // Another run may have started and ended here before the lock was taken.
    refuse_another_run().map(|()| folder)
}

/// Makes the first of `darwinjit-run-1`, `darwinjit-run-2` and so on that does not exist.
pub fn create_numbered_folder(monitor: &Monitor) -> Option<Folder> {
    let paths = (1..).map(|number| PathBuf::from(format!("darwinjit-run-{number}")));
    let mut attempts = paths.map(|path| (fs::create_dir(&path), path));
    let (made, path) = attempts.find(|(made, path)| made.is_ok() || path.symlink_metadata().is_err())?;
    if let Err(error) = made {
        monitor.warn(format!("cannot create {}, so nothing is recorded: {error}", path.display()));
        return None;
    }
    monitor.send(Message::Recording(path.clone()));
    create_folder(&path, monitor).ok().map(Folder::removed_if_unused)
}

pub fn is_run(folder: &Path) -> bool {
    !checkpoints::list(folder).is_empty()
}

/// The run's folder that `path` is, or that the checkpoint at `path` lies in.
pub fn run_folder_of(path: &Path) -> Result<Option<PathBuf>> {
    let cannot_read = |error| Error::bad_input(format!("cannot read {}: {error}", path.display()));
    if !path.metadata().map_err(cannot_read)?.is_dir() {
        // `checkpoints` can be a link to elsewhere, and a folder of that name need not belong to a run.
        let full = std::path::absolute(path).map_err(cannot_read)?;
        let folder = full.parent().filter(|parent| parent.ends_with(CHECKPOINTS)).and_then(Path::parent);
        let is_a_run =
            |folder: &&Path| [LOCK, Log::Timing.name()].iter().any(|name| folder.join(name).exists());
        return Ok(folder.filter(is_a_run).map(Path::to_owned));
    }
    if !is_run(path) {
        let why = if Sweep::is_in(path) {
            "it holds a sweep, whose report `darwinjit resume` writes".to_owned()
        } else if crate::Assay::is_in(path) {
            "it holds an assay, which the same `darwinjit assay` command goes on with".to_owned()
        } else if League::is_in(path) {
            "it holds a league, which `darwinjit league --resume` goes on with".to_owned()
        } else {
            format!("it has nothing in {CHECKPOINTS}/")
        };
        return Err(Error::bad_input(format!("{} is no run's folder: {why}", path.display())));
    }
    Ok(Some(path.to_owned()))
}
