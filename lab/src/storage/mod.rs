//! Writing files so that no crash, full disk or moved folder loses work.
//!
//! | module | job |
//! |---|---|
//! | this one | replaces a file atomically |
//! | `folder` | a locked folder, which checks before each write that it is still this process's own |
//! | `rescue` | finds another place when that folder cannot be written |
//! | `log` | a file that grows, such as `stats.csv` |
//! | `parts` | a checkpoint that is larger than a file may be |
//! | `results` | files that are written anew each time, without losing a user's changes to them |

mod folder;
mod log;
mod parts;
mod rescue;
mod results;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

pub use self::folder::{Folder, LOCK};
pub use self::log::{AppendLog, Position};
pub use self::parts::PartsReader;
pub use self::rescue::{keep_trying, write_with_log};
pub use self::results::ResultFiles;
use crate::error::{Error, Result};

/// How the name of a file that is still being written ends.
const PARTIAL: &str = ".darwinjit-partial";

/// Writes the file at `path`, so that a crash or a full disk leaves either the old file or the new one.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
    write_beside(path, true, write)
        .and_then(|temporary| commit(temporary, path))
        .map_err(Error::cannot_write(path))
}

fn temporary_beside(path: &Path) -> io::Result<NamedTempFile> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    // Opening the file here gives it the usual permissions. Those of `tempfile` let only its owner read it.
    tempfile::Builder::new().prefix(".").suffix(PARTIAL).make_in(folder, |path| File::create_new(path))
}

/// Fills a temporary file in the folder of `path`. With `sync`, it waits until the content is on the disk.
fn write_beside(
    path: &Path,
    sync: bool,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<TempPath> {
    let (file, temporary) = temporary_beside(path)?.into_parts();
    let mut file = BufWriter::new(file);
    write(&mut file)?;
    let file = file.into_inner()?;
    if sync {
        file.sync_all()?;
    }
    Ok(temporary)
}

/// Gives a temporary file the name `path`. It is looked for beside `path`, as their folder may have been moved.
fn rename(temporary: TempPath, path: &Path) -> io::Result<()> {
    // Unlike `TempPath::persist`, this also replaces a file that a reader has open on Windows.
    fs::rename(path.with_file_name(temporary.file_name().unwrap_or_default()), path)
}

/// Like [`rename`], and makes the new name survive a power cut on the systems that can sync a folder.
fn commit(temporary: TempPath, path: &Path) -> io::Result<()> {
    rename(temporary, path)?;
    let _ = path.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
    Ok(())
}

/// Whether a killed process has left this file half written. The first release named those `NAME.PID.partial`.
pub fn is_partial(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let process = name.strip_suffix(".partial").and_then(|name| name.rsplit_once('.'));
    name.ends_with(PARTIAL) || process.is_some_and(|(_, id)| id.parse::<u32>().is_ok())
}

/// The first of `NAME.label`, `NAME.label-2` and so on that does not exist.
fn free_name(path: &Path, label: &str) -> PathBuf {
    let name = |copy| {
        path.with_added_extension(if copy == 1 { label.to_owned() } else { format!("{label}-{copy}") })
    };
    (1..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default()
}

/// The entries of a folder, or none if it cannot be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
