//! Saves work somewhere else when its own folder cannot take it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{AppendLog, Folder};
use crate::error::Result;
use crate::monitor::Monitor;

const SUFFIX: &str = "-rescued";
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

impl Folder {
    /// Makes a new folder and has `fill` write into it, in one place after another until that succeeds.
    ///
    /// The first place is this folder's own path, if nothing is there any more. The others are named `NAME-rescued`,
    /// and lie beside this folder, in the current folder, in the home folder and in the temporary folder.
    pub fn rescue<T>(&self, mut fill: impl FnMut(&Folder) -> Result<T>) -> Option<(Folder, T)> {
        let own = self.path();
        let absolute = std::path::absolute(&own).unwrap_or_else(|_| own.clone());
        let name = absolute.file_name().unwrap_or("darwinjit".as_ref()).to_string_lossy();
        let name = name.rsplit_once(SUFFIX).map_or(&*name, |(name, _)| name);
        let beside = if own.file_name().is_some() { own.parent() } else { absolute.parent() };
        let mut parents = vec![beside.map(Path::to_owned), Some(PathBuf::new())];
        parents.dedup();
        parents.extend([std::env::home_dir(), Some(std::env::temp_dir())]);
        let unused_name = |parent: PathBuf| {
            let numbered = (2..).map(|number| format!("{name}{SUFFIX}-{number}"));
            let mut paths =
                [format!("{name}{SUFFIX}")].into_iter().chain(numbered).map(|name| parent.join(name));
            paths.find(|path| path.symlink_metadata().is_err())
        };
        [own.clone()].into_iter().chain(parents.into_iter().flatten().filter_map(unused_name)).find_map(
            |path| {
                // This fails if the path exists, so the folder cannot be anyone else's.
                fs::create_dir(&path).ok()?;
                let folder =
                    Folder::lock(&path, &self.monitor).inspect_err(|_| drop(fs::remove_dir(&path))).ok()?;
                match fill(&folder) {
                    Ok(filled) => Some((folder, filled)),
                    Err(_) => {
                        folder.discard();
                        None
                    }
                }
            },
        )
    }

    /// Removes a folder that [`rescue`](Self::rescue) has made, with all that is in it.
    pub fn discard(self) {
        let path = self.locate();
        drop(self);
        let _ = path.map(fs::remove_dir_all);
    }
}

/// Brings a journal up to date and calls `write`, in its folder or else in a new one, which then takes that one's place.
/// The outer error means that no folder could be written, and the inner one that trying again would not help.
pub fn write_with_log(
    folder: &mut Folder,
    log: &mut AppendLog,
    task: &str,
    write: impl Fn(&Folder) -> Result,
) -> Result<Result> {
    let write_all = |folder: &Folder, log: &mut AppendLog| log.restore(folder).and_then(|()| write(folder));
    // The second attempt succeeds if the folder was moved in the middle of the first.
    let cause = match write_all(folder, log).or_else(|_| write_all(folder, log)) {
        Err(cause) if !cause.is_file_too_large() => cause,
        // The limit on the size of files holds everywhere, and the journal has all earlier entries.
        written => return Ok(written),
    };
    let copy = |new: &Folder| {
        let mut copy = log.copy_to(new)?;
        write_all(new, &mut copy).map(|()| copy)
    };
    let Some(rescued) = folder.rescue(copy) else { return Err(cause) };
    (*folder, *log) = rescued;
    folder
        .monitor
        .warn(format!("{cause}. The {task} is saved in {}, and goes on there", folder.path().display()));
    Ok(Ok(()))
}

/// Repeats an attempt to save until it succeeds, as giving up would lose the work that is in memory.
///
/// The first request to stop means "save and end", so it never ends the waiting. A further one does, if it comes after the
/// user has been warned.
pub fn keep_trying<T>(monitor: &Monitor, mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let (mut warned_at, mut pause) = (None, FIRST_PAUSE);
    loop {
        let before = monitor.stop_requests();
        let error = match attempt() {
            Ok(saved) => return Ok(saved),
            Err(error) => error,
        };
        if warned_at.is_some_and(|requests| requests > 0 && before > requests) {
            return Err(error.adding("The work since the last save is given up"));
        }
        if warned_at.is_none_or(|requests| before > requests) {
            let requests = *warned_at.insert(monitor.stop_requests());
            monitor.warn(format!(
                "{error}, and no other folder can be written either. The work waits in memory until there is room; \
                 interrupt it {} to give it up",
                if requests == 0 { "twice" } else { "once more" }
            ));
        }
        let start = Instant::now();
        while start.elapsed() < pause && Some(monitor.stop_requests()) == warned_at {
            std::thread::sleep(FIRST_PAUSE / 10);
        }
        pause = LONGEST_PAUSE.min(2 * pause);
    }
}
