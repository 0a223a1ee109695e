//! The files that grow as a run goes. A checkpoint marks how far each went, and `resume` cuts them back to there.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{rows, set_aside};
use crate::failure::{Failure, Outcome};
use crate::{files, terminal};

/// A mark holds a checksum of so many bytes before it. An editor that saves the file anew moves or changes those.
const TAIL: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Stats,
    Species,
    Lineages,
    Timing,
    Lives,
    Ancestry,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Stats, Self::Species, Self::Lineages, Self::Timing, Self::Lives, Self::Ancestry];

    pub fn name(self) -> &'static str {
        ["stats.csv", "species.csv", "lineages.csv", "timing.csv", "lives.csv", "ancestry.bin"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub length: u64,
    tail: u64,
}

impl Mark {
    fn at(length: u64, mut file: &File) -> io::Result<Self> {
        let mut tail = vec![0; length.min(TAIL) as usize];
        file.seek(SeekFrom::Start(length - tail.len() as u64))?;
        file.read_exact(&mut tail)?;
        Ok(Self { length, tail: xxh3_64(&tail) })
    }

    /// What a journal held at this mark, if it still does.
    pub fn find(self, path: &Path) -> Option<io::Take<File>> {
        let mut file = File::open(path)
            .ok()
            .filter(|file| Self::at(self.length, file).is_ok_and(|mark| mark == self))?;
        file.rewind().ok().map(|()| file.take(self.length))
    }
}

pub struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
    /// Whether it holds all that the checkpoint knew of.
    pub is_whole: bool,
}

impl Journal {
    /// Goes on from `mark`. The part before it is in `origin`, which is another folder for a fork.
    pub fn open(kind: Kind, folder: &Path, mark: Option<Mark>, origin: Option<&Path>) -> Outcome<Self> {
        let (path, mark) = (folder.join(kind.name()), mark.filter(|mark| mark.length > 0));
        let earlier = mark.zip(origin).and_then(|(mark, origin)| mark.find(&origin.join(kind.name())));
        let is_whole = mark.is_none() || earlier.is_some();
        if !is_whole && path.exists() {
            set_aside(&path, "changed", "has been changed, so a new one begins")?;
        } else if !is_whole {
            let why = if origin.is_some() { "is missing or changed" } else { "is not beside the checkpoint" };
            terminal::tell("warning", &format!("the run's {} {why}, so a new one begins", kind.name()));
        }
        let open = || {
            let mut file = File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            let length = match earlier {
                Some(earlier) if origin == Some(folder) => earlier.limit(),
                Some(mut earlier) => io::copy(&mut earlier, &mut file)?,
                None => 0,
            };
            file.set_len(length).map(|()| (file, length))
        };
        let (file, length) = open().map_err(Failure::cannot_write(&path))?;
        let mut journal = Self { path, file, length, is_whole };
        if length == 0 {
            journal.append(&rows::heading(kind))?;
        }
        Ok(journal)
    }

    /// Adds all of the bytes or, on a full disk, none.
    pub fn append(&mut self, bytes: &[u8]) -> Outcome {
        if let Err(error) =
            self.file.seek(SeekFrom::Start(self.length)).and_then(|_| self.file.write_all(bytes))
        {
            let _ = self.file.set_len(self.length);
            return Err(Failure::cannot_write(&self.path)(error));
        }
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// An editor saves by putting another file in its place, and this one would then grow unseen.
    fn reclaim_name(&mut self) -> Outcome {
        let (open, named) =
            (self.file.try_clone().and_then(Handle::from_file), Handle::from_path(&self.path));
        if open.is_ok_and(|open| named.is_ok_and(|named| named == open)) {
            return Ok(());
        }
        if self.path.exists() {
            set_aside(&self.path, "changed", "has been replaced while the run went on")?;
        }
        files::replace(&self.path, |copy| {
            self.file.rewind().and_then(|()| io::copy(&mut self.file, copy)).map(drop)
        })?;
        self.file = File::options()
            .read(true)
            .write(true)
            .open(&self.path)
            .map_err(Failure::cannot_write(&self.path))?;
        Ok(())
    }

    /// Waits until all is on the disk.
    pub fn mark(&mut self) -> Outcome<Mark> {
        self.reclaim_name()?;
        self.file
            .sync_data()
            .and_then(|()| Mark::at(self.length, &self.file))
            .map_err(Failure::cannot_write(&self.path))
    }
}
