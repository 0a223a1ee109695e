//! The files that a run writes outside its folder.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Summary;
use crate::error::{Error, Result};

/// The file of `--summary`. An older summary stays in it until there is a new one.
pub struct SummaryFile(PathBuf, File);

impl SummaryFile {
    pub fn create(path: &Path) -> Result<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(path);
        Ok(Self(path.to_owned(), file.map_err(Error::cannot_create(path))?))
    }

    pub fn write(self, summary: &Summary) -> Result {
        let Self(path, mut file) = self;
        let mut write = || {
            // It may be a pipe or a device, such as `/dev/stdout`.
            if file.metadata()?.is_file() {
                file.set_len(0)?;
            }
            file.write_all((summary.to_json() + "\n").as_bytes())
        };
        write().map_err(Error::cannot_write(&path))
    }
}

/// Refuses an output that would destroy one of the `taken` files, a checkpoint, or another output.
pub fn refuse_clashes<'a>(taken: &[PathBuf], outputs: impl Iterator<Item = &'a Path>) -> Result {
    let identity = |path: &Path| {
        let full = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let in_real_folder = || Some(full.parent()?.canonicalize().ok()?.join(full.file_name()?));
        full.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| full.clone())
    };
    let mut taken: Vec<PathBuf> = taken.iter().map(|path| identity(path)).collect();
    for output in outputs.filter(|path| path.is_file() || !path.exists()) {
        if output.extension().is_some_and(|ending| ending == "djc") {
            return Err(Error::bad_input(format!("{} has the name of a checkpoint", output.display())));
        }
        if taken.contains(&identity(output)) {
            let complaint = format!("{} is named twice, and writing it would destroy it", output.display());
            return Err(Error::bad_input(complaint));
        }
        taken.push(identity(output));
    }
    Ok(())
}
