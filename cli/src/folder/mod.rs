//! A run's folder: its checkpoints, its journals and its results. `docs/runs.md` is the manual.

pub mod ancestor;
mod checkpoints;
mod journal;
mod ledger;
mod notes;
mod phylogeny;
mod recorder;
pub mod results;
pub mod rows;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

pub use self::checkpoints::Checkpoint;
pub use self::journal::Kind;
pub use self::ledger::Ledger;
pub use self::notes::{Args, Notes};
pub use self::recorder::Recorder;
use crate::failure::{Failure, Outcome};
use crate::{sweep, terminal};

const SCENARIO: &str = "scenario.toml";
const LOCK: &str = ".lock";
pub const CHECKPOINTS: &str = "checkpoints";

/// Keeps other processes out of a folder until it is dropped, or this process dies.
pub struct Lock(File);

impl Lock {
    /// Makes the folder if need be.
    pub fn take(folder: &Path) -> Outcome<Self> {
        fs::create_dir_all(folder).map_err(Failure::cannot_create(folder))?;
        let path = folder.join(LOCK);
        let file =
            File::options().append(true).create(true).open(&path).map_err(Failure::cannot_create(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(Self(file)),
            Err(TryLockError::WouldBlock) => {
                Err(Failure::bad_input(format!("{} is in use by another darwinjit", folder.display())))
            }
            // Some cluster file systems have no locks.
            Err(TryLockError::Error(error)) => {
                terminal::tell("warning", &format!("cannot lock {}: {error}", folder.display()));
                Ok(Self(file))
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

/// A folder that this process alone writes to.
pub struct Folder {
    pub path: PathBuf,
    _lock: Lock,
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let names =
        [SCENARIO].into_iter().chain(journal::Kind::ALL.map(journal::Kind::name)).chain(results::NAMES);
    names.map(|name| folder.join(name))
}

impl Folder {
    /// For a new run. Files with other names than a run's may be there.
    pub fn create(path: &Path) -> Outcome<Self> {
        let refuse_another_run = || {
            let complaint = match files_in(path).find(|file| file.exists()) {
                _ if is_run(path) || sweep::is_sweep(path) => {
                    "holds a run or a sweep, which `darwinjit resume` goes on with".to_owned()
                }
                Some(file) => format!("holds {}, which a run would write over", file.display()),
                None => return Ok(()),
            };
            Err(Failure::bad_input(format!("{} {complaint}; give --out another folder", path.display())))
        };
        refuse_another_run()?;
        let folder = Self::open(path)?;
        refuse_another_run().map(|()| folder)
    }

    /// The first of `darwinjit-run-1`, `darwinjit-run-2` and so on that is not there.
    pub fn create_fresh() -> Option<Self> {
        let mut attempts = (1..)
            .map(|number| PathBuf::from(format!("darwinjit-run-{number}")))
            .map(|path| (fs::create_dir(&path), path));
        let (made, path) = attempts.find(|(made, path)| made.is_ok() || path.symlink_metadata().is_err())?;
        if let Err(error) = made {
            terminal::tell(
                "warning",
                &format!("cannot create {}, so nothing is recorded: {error}", path.display()),
            );
            return None;
        }
        terminal::tell("recording", &path.display().to_string());
        Self::create(&path).ok()
    }

    pub fn open(path: &Path) -> Outcome<Self> {
        Ok(Self { path: path.to_owned(), _lock: Lock::take(path)? })
    }

    /// All that a run may write, but for checkpoints.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        files_in(&self.path)
    }
}

fn is_run(folder: &Path) -> bool {
    !checkpoints::list(folder).is_empty()
}

/// The run's folder that `path` is, or that it is a checkpoint of.
pub fn home_of(path: &Path) -> Outcome<Option<PathBuf>> {
    let cannot_read = |error| Failure::bad_input(format!("cannot read {}: {error}", path.display()));
    if !path.metadata().map_err(cannot_read)?.is_dir() {
        // `checkpoints` can be a link to elsewhere, and a folder of that name need not be a run's.
        let full = std::path::absolute(path).map_err(cannot_read)?;
        let home = full.parent().filter(|parent| parent.ends_with(CHECKPOINTS)).and_then(Path::parent);
        let is_a_run = |home: &&Path| [LOCK, Kind::Timing.name()].iter().any(|name| home.join(name).exists());
        return Ok(home.filter(is_a_run).map(Path::to_owned));
    }
    if !is_run(path) {
        let why = match sweep::is_sweep(path) {
            true => "it holds a sweep, whose report `darwinjit resume` writes".to_owned(),
            false => format!("it has nothing in {CHECKPOINTS}/"),
        };
        return Err(Failure::bad_input(format!("{} is no run's folder: {why}", path.display())));
    }
    Ok(Some(path.to_owned()))
}

/// Renames a file that cannot be used, so that nothing writes over it, and says so.
fn set_aside(path: &Path, label: &str, why: &str) -> Outcome {
    let name = |copy| {
        path.with_added_extension(if copy == 1 { label.to_owned() } else { format!("{label}-{copy}") })
    };
    let aside = (1..).map(name).find(|aside| !aside.exists()).unwrap_or_default();
    fs::rename(path, &aside).map_err(Failure::cannot_write(&aside))?;
    terminal::tell("warning", &format!("{} {why}. It is now {}", path.display(), aside.display()));
    Ok(())
}
