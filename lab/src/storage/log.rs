//! A file that only grows, such as `stats.csv`. Rows that the disk refuses wait in memory.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use same_file::Handle;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Folder;
use crate::error::{Error, Result};

const TAIL_BYTES: u64 = 4096;

/// How long a log was at some time, with a checksum of its last 4 KB then. That is enough to notice that an editor has
/// saved the file anew, without reading all of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub length: u64,
    tail: u64,
}

impl Position {
    pub fn at(length: u64, mut file: &File) -> io::Result<Self> {
        let mut tail = vec![0; length.min(TAIL_BYTES) as usize];
        file.seek(SeekFrom::Start(length - tail.len() as u64))?;
        file.read_exact(&mut tail)?;
        Ok(Self { length, tail: xxh3_64(&tail) })
    }

    fn is_in(self, file: &File) -> bool {
        Self::at(self.length, file).is_ok_and(|found| found == self)
    }

    /// The content of the log at `path` up to this position, unless it has been changed.
    pub fn read_up_to(self, path: &Path) -> Option<io::Take<File>> {
        let mut file = File::open(path).ok().filter(|file| self.is_in(file))?;
        file.rewind().ok().map(|()| file.take(self.length))
    }
}

pub struct AppendLog {
    name: &'static str,
    /// What an empty log begins with.
    header: Vec<u8>,
    file: File,
    end: Position,
    /// What belongs after `end` and is not yet written.
    pending: Vec<u8>,
}

impl AppendLog {
    /// Opens or makes the file, and cuts it to `length`.
    pub fn open(folder: &Folder, name: &'static str, header: Vec<u8>, length: u64) -> Result<Self> {
        let path = folder.file(name)?;
        let open = || {
            let file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            if file.metadata()?.len() != length {
                file.set_len(length)?;
            }
            Ok((Position::at(length, &file)?, file))
        };
        let (end, file) = open().map_err(Error::cannot_write(&path))?;
        Ok(Self { name, header, file, end, pending: Vec::new() })
    }

    /// How far the file goes.
    pub fn end(&self) -> Position {
        self.end
    }

    pub fn pending(&self) -> &[u8] {
        &self.pending
    }

    /// Adds bytes, which the next [`flush`](Self::flush) writes.
    pub fn push(&mut self, bytes: &[u8]) {
        self.pending.extend(bytes);
    }

    /// Writes all pending bytes or, on a full disk, none.
    pub fn flush(&mut self, folder: &Folder) -> Result {
        self.undo_outside_changes(folder)?;
        let header = if self.end.length == 0 { &self.header[..] } else { &[] };
        if header.is_empty() && self.pending.is_empty() {
            return Ok(());
        }
        let (mut file, start) = (&self.file, self.end.length);
        let mut write = || {
            file.seek(SeekFrom::Start(start))?;
            file.write_all(header)?;
            file.write_all(&self.pending)?;
            Position::at(start + (header.len() + self.pending.len()) as u64, file)
        };
        let written = write().inspect_err(|_| drop(self.file.set_len(start)));
        self.end = written.map_err(Error::cannot_write(&folder.path().join(self.name)))?;
        self.pending.clear();
        Ok(())
    }

    /// If someone else has written into the open file, keeps a copy of it, and goes on with what is left of the log.
    fn undo_outside_changes(&mut self, folder: &Folder) -> Result {
        if self.file.metadata().is_ok_and(|file| file.len() == self.end.length) {
            return Ok(());
        }
        let path = folder.file(self.name)?;
        self.file.rewind().map_err(Error::cannot_write(&path))?;
        let aside = folder.copy_aside(self.name, "changed", &mut self.file)?;
        let is_whole = self.end.is_in(&self.file);
        let length = if is_whole { self.end.length } else { 0 };
        let cut = self.file.set_len(length).and_then(|()| Position::at(length, &self.file));
        self.end = cut.map_err(Error::cannot_write(&path))?;
        let consequence = if is_whole { "" } else { ", so a new one begins" };
        let (path, aside) = (path.display(), aside.display());
        folder.monitor.warn(format!("{path} has been changed{consequence}. The changed file is now {aside}"));
        Ok(())
    }

    fn copy(&self, length: u64, to: &mut dyn Write) -> io::Result<()> {
        (&self.file).rewind()?;
        io::copy(&mut (&self.file).take(length), to).map(drop)
    }

    /// The same log in another folder. The open file can be read even if it has been deleted.
    pub fn copy_to(&self, folder: &Folder) -> Result<Self> {
        let length = if self.end.is_in(&self.file) { self.end.length } else { 0 };
        folder.replace(self.name, |copy| self.copy(length, copy))?;
        Ok(Self {
            pending: self.pending.clone(),
            ..Self::open(folder, self.name, self.header.clone(), length)?
        })
    }

    /// Whether the log's name in the folder still leads to the open file.
    pub fn is_in(&self, folder: &Folder) -> bool {
        let open = self.file.try_clone().and_then(Handle::from_file).ok();
        folder
            .file(self.name)
            .is_ok_and(|path| Handle::from_path(path).is_ok_and(|named| Some(named) == open))
    }

    /// Makes sure that the whole log is in the folder. An editor saves by putting another file in its place, after
    /// which the open file would grow without a name.
    pub fn restore(&mut self, folder: &Folder) -> Result {
        if !self.is_in(folder) {
            if fs::symlink_metadata(folder.file(self.name)?).is_ok() {
                folder.set_aside(self.name, "changed", "has been replaced while the run went on")?;
            }
            *self = self.copy_to(folder)?;
        }
        self.flush(folder)
    }

    /// Waits until what has been written is on the disk.
    pub fn sync(&self, folder: &Folder) -> Result {
        self.file.sync_data().map_err(Error::cannot_write(&folder.path().join(self.name)))
    }
}
