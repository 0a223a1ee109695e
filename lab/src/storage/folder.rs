//! A folder that this process writes to.
//!
//! A user may move or delete the folder of a running task, and start another task under the old name. So a path is not
//! enough to know a folder by. This process keeps the folder and its lock file open, and compares them with what the
//! path leads to before each write.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use same_file::Handle;

use super::{commit, entries, free_name, is_partial, write_beside};
use crate::error::{Error, ErrorKind, Result};
use crate::monitor::Monitor;

pub const LOCK: &str = ".lock";

pub struct Folder {
    state: Mutex<State>,
    /// The folders that were made for this one, innermost first. They are removed again if nothing is written.
    created: Vec<PathBuf>,
    pub monitor: Monitor,
}

struct State {
    path: PathBuf,
    /// The open folder. It is `None` only while this value is dropped.
    directory: Option<Handle>,
    lock: Option<Handle>,
}

impl Folder {
    /// Makes the folder if need be, and keeps other processes out until this value is dropped or the process dies.
    pub fn lock(path: &Path, monitor: &Monitor) -> Result<Self> {
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
        let created = path.ancestors().take_while(is_missing).map(Path::to_owned).collect();
        fs::create_dir_all(path).map_err(Error::cannot_create(path))?;
        let (mut folder, lock_path) = (Self::attach(path, monitor)?, path.join(LOCK));
        // Windows cannot lock a file that is open only for appending.
        let open_lock_file =
            || File::options().read(true).write(true).create(true).truncate(false).open(&lock_path);
        // A user may delete the lock file in the belief that it is stale. Where the folder itself can be locked too, that
        // lets no second process in.
        let is_folder_locked = |directory: &Handle| {
            cfg!(unix) && matches!(directory.as_file().try_lock(), Err(TryLockError::WouldBlock))
        };
        if folder.state().directory.as_ref().is_some_and(is_folder_locked) {
            return Err(in_use(path));
        }
        let file = open_lock_file().map_err(Error::cannot_create(&lock_path))?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Err(in_use(path)),
            // Some cluster file systems have no locks.
            Err(TryLockError::Error(error)) => {
                monitor.warn(format!("cannot lock {}: {error}", path.display()))
            }
        }
        folder.state().lock = Some(Handle::from_file(file).map_err(Error::cannot_create(&lock_path))?);
        folder.created = created;
        Ok(folder)
    }

    /// Opens a folder without its lock, which another process may hold.
    pub fn attach(path: &Path, monitor: &Monitor) -> Result<Self> {
        let directory = Handle::from_path(path)
            .map_err(|error| Error::bad_input(format!("cannot read {}: {error}", path.display())))?;
        let state = State { path: path.to_owned(), directory: Some(directory), lock: None };
        Ok(Self { state: Mutex::new(state), created: Vec::new(), monitor: monitor.clone() })
    }

    /// For a folder that the caller has just made: has it removed again if nothing gets written.
    pub fn removed_if_unused(mut self) -> Self {
        self.created = vec![self.path()];
        self
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where the folder was last seen. This is for messages; [`locate`](Self::locate) is for writing.
    pub fn path(&self) -> PathBuf {
        self.state().path.clone()
    }

    /// Where the folder is now. Fails if it has been deleted, or if another process has taken it over.
    pub fn locate(&self) -> Result<PathBuf> {
        let mut state = self.state();
        let lost = |path: &Path, why| Error::new(ErrorKind::Write, format!("{} {why}", path.display()));
        if !leads_to(&state.path, state.directory.as_ref()) {
            let moved = state.directory.as_ref().and_then(path_of);
            let moved = moved.filter(|path| leads_to(path, state.directory.as_ref()));
            let moved = moved.ok_or_else(|| lost(&state.path, "has been removed or cannot be read"))?;
            self.monitor.warn(format!(
                "{} has been moved to {}, and the work goes on there",
                state.path.display(),
                moved.display()
            ));
            state.path = moved;
        }
        let lock_path = state.path.join(LOCK);
        if state.lock.is_some() && !leads_to(&lock_path, state.lock.as_ref()) {
            // If the lock file is only missing, no other process has been here, as each leaves one.
            let file = File::create_new(&lock_path).ok();
            let file = file.filter(|file| !matches!(file.try_lock(), Err(TryLockError::WouldBlock)));
            let lock = file.and_then(|file| Handle::from_file(file).ok());
            state.lock = Some(lock.ok_or_else(|| lost(&state.path, "is no longer locked by this process"))?);
        }
        Ok(state.path.clone())
    }

    /// The path of a file in the folder, to be used at once.
    pub fn file(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        Ok(self.locate()?.join(name))
    }

    /// Makes a subfolder unless it exists.
    pub fn make_subfolder(&self, name: &str) -> Result {
        let path = self.file(name)?;
        fs::create_dir(&path)
            .or_else(|error| if path.is_dir() { Ok(()) } else { Err(Error::cannot_write(&path)(error)) })
    }

    /// Writes a file, so that a crash or a full disk leaves either the old one or the new one.
    pub fn replace(
        &self,
        name: impl AsRef<Path>,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result {
        let path = self.file(&name)?;
        let temporary = write_beside(&path, true, write).map_err(Error::cannot_write(&path))?;
        let path = self.file(&name)?;
        commit(temporary, &path).map_err(Error::cannot_write(&path))
    }

    /// Removes a file that is no longer needed. If that fails, the file does no harm.
    pub fn remove(&self, name: impl AsRef<Path>) {
        let _ = self.file(name).map(fs::remove_file);
    }

    /// Removes the half-written files of killed processes from a subfolder, or with `""` from the folder itself.
    pub fn remove_partials(&self, subfolder: &str) {
        for path in self.file(subfolder).iter().flat_map(|path| entries(path)).filter(|path| is_partial(path))
        {
            self.remove(Path::new(subfolder).join(path.file_name().unwrap_or_default()));
        }
    }

    /// Renames a file to `NAME.label`, so that nothing writes over it. Gives the new path.
    pub fn rename_aside(&self, name: impl AsRef<Path>, label: &str) -> Result<PathBuf> {
        let path = self.file(name)?;
        let aside = free_name(&path, label);
        fs::rename(&path, &aside).map_err(Error::cannot_write(&aside))?;
        Ok(aside)
    }

    /// Like [`rename_aside`](Self::rename_aside), with a warning that gives the reason.
    pub fn set_aside(&self, name: impl AsRef<Path>, label: &str, why: &str) -> Result {
        let aside = self.rename_aside(&name, label)?;
        self.monitor.warn(format!(
            "{} {why}. It is now {}",
            self.path().join(name).display(),
            aside.display()
        ));
        Ok(())
    }

    /// Writes `content` to `NAME.label`, and gives that path.
    pub fn copy_aside(&self, name: &str, label: &str, content: &mut dyn io::Read) -> Result<PathBuf> {
        let aside = free_name(&self.file(name)?, label);
        self.replace(aside.file_name().unwrap_or_default(), |copy| io::copy(content, copy).map(drop))?;
        Ok(aside)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let path = self.path();
        let is_unused = !self.created.is_empty()
            && leads_to(&path.join(LOCK), self.state().lock.as_ref())
            && entries(&path).all(|entry| entry.ends_with(LOCK));
        if is_unused {
            let _ = fs::remove_file(path.join(LOCK));
        }
        // Closing a file would not release its lock if a child process has inherited it.
        let mut state = self.state();
        for handle in [state.lock.take(), state.directory.take()].into_iter().flatten() {
            let _ = handle.as_file().unlock();
        }
        let _ = self.created.iter().filter(|_| is_unused).try_for_each(fs::remove_dir);
    }
}

fn in_use(path: &Path) -> Error {
    Error::bad_input(format!("{} is in use by another darwinjit", path.display()))
}

fn leads_to(path: &Path, open: Option<&Handle>) -> bool {
    Handle::from_path(path).is_ok_and(|found| Some(&found) == open)
}

/// Asks the system where an open folder is now.
#[cfg(target_os = "linux")]
fn path_of(directory: &Handle) -> Option<PathBuf> {
    use std::os::fd::AsRawFd;
    fs::read_link(format!("/proc/self/fd/{}", directory.as_raw_fd())).ok()
}

#[cfg(target_os = "macos")]
fn path_of(directory: &Handle) -> Option<PathBuf> {
    use std::os::unix::ffi::OsStringExt;
    Some(std::ffi::OsString::from_vec(rustix::fs::getpath(directory.as_file()).ok()?.into_bytes()).into())
}

/// Windows does not let a folder with open files be moved. Elsewhere a moved folder counts as removed.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn path_of(_: &Handle) -> Option<PathBuf> {
    None
}
