//! Writes files so that a crash or a full disk leaves either the old one or the new one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::failure::{Failure, Outcome};

/// What the name of a file that is still being written ends with.
const PARTIAL: &str = "partial";

/// Has `write` fill a file beside `path`, and puts it in place once it is on the disk.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    // `report` may write a file while its run does.
    let partial: PathBuf = path.with_added_extension(format!("{}.{PARTIAL}", std::process::id()));
    let attempt = || {
        let mut file = BufWriter::new(File::create(&partial)?);
        write(&mut file)?;
        file.into_inner()?.sync_all()?;
        fs::rename(&partial, path)
    };
    attempt().map_err(|error| {
        let _ = fs::remove_file(&partial);
        Failure::cannot_write(path)(error)
    })?;
    // Makes the new name last. Not every system lets a folder be opened.
    let _ = path.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
    Ok(())
}

/// Clears away what killed processes were writing.
pub fn remove_partials(folder: &Path) {
    let is_partial = |path: &PathBuf| {
        let process = path.with_extension("").extension().and_then(|id| id.to_str()?.parse::<u32>().ok());
        process.is_some() && path.extension().is_some_and(|ending| ending == PARTIAL)
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    paths.filter(is_partial).for_each(|path| drop(fs::remove_file(path)));
}
