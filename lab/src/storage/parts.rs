//! A file that is larger than the system allows, as under `ulimit -f` or on a FAT32 disk, is written in parts.
//!
//! The first part has the file's own name. The others add `.part0002` and so on, so `cat NAME NAME.part*` joins them.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Folder, commit, rename, temporary_beside};
use crate::error::{Error, Result};

const MOST_PARTS: usize = 9999;

/// Parts are counted from 1.
fn part_name(name: &Path, number: usize) -> PathBuf {
    if number == 1 { name.to_owned() } else { name.with_added_extension(format!("part{number:04}")) }
}

struct PartsWriter<'a> {
    path: &'a Path,
    /// The last of the parts.
    file: File,
    parts: Vec<TempPath>,
}

impl Write for PartsWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.file.write(bytes) {
            Err(error) if error.kind() == ErrorKind::FileTooLarge && self.parts.len() < MOST_PARTS => {
                self.file.sync_all()?;
                let (file, part) = temporary_beside(self.path)?.into_parts();
                self.file = file;
                self.parts.push(part);
                self.file.write(bytes)
            }
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.sync_all()
    }
}

impl Folder {
    /// Like [`replace`](Self::replace), in as many parts as it takes.
    pub fn replace_in_parts(
        &self,
        name: &Path,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result {
        let path = self.file(name)?;
        let fill = || {
            let (file, part) = temporary_beside(&path)?.into_parts();
            let mut writer = BufWriter::new(PartsWriter { path: &path, file, parts: vec![part] });
            write(&mut writer)?;
            writer.flush()?;
            Ok(writer.into_parts().0.parts)
        };
        let parts = fill().map_err(Error::cannot_write(&path))?;
        let count = parts.len();
        // The first part comes last, as its name is what makes the file exist.
        for (index, part) in parts.into_iter().enumerate().rev() {
            let path = self.file(part_name(name, index + 1))?;
            if index == 0 { commit(part, &path) } else { rename(part, &path) }
                .map_err(Error::cannot_write(&path))?;
        }
        self.remove_parts(name, count + 1);
        Ok(())
    }

    /// Removes the parts of a file from number `first` on. With 1, that is the whole file.
    pub fn remove_parts(&self, name: &Path, first: usize) {
        let names = (first..=MOST_PARTS).map(|number| part_name(name, number));
        names
            .take_while(|name| self.file(name).is_ok_and(|path| path.exists()))
            .for_each(|name| self.remove(name));
    }

    /// Copies a file with all its parts into this folder.
    pub fn copy_parts(&self, from: &Path, name: &Path) -> Result {
        self.replace_in_parts(name, |copy| io::copy(&mut PartsReader::open(from)?, copy).map(drop))
    }
}

/// Reads a file, and then its further parts if it has any.
pub struct PartsReader {
    path: PathBuf,
    first: File,
    /// The part that is being read, unless that is the first.
    later: Option<File>,
    number: usize,
}

impl PartsReader {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.to_owned(), first: File::open(path)?, later: None, number: 1 })
    }

    /// Goes back to the start. A file of one part can be read again even if it has been deleted meanwhile.
    pub fn rewind(&mut self) -> io::Result<()> {
        (self.later, self.number) = (None, 1);
        self.first.rewind()
    }

    /// Whether the part that is being read has more bytes. Any further parts may be left over from an older file.
    pub fn has_more_in_part(&mut self) -> io::Result<bool> {
        Ok(self.later.as_mut().unwrap_or(&mut self.first).read(&mut [0])? > 0)
    }
}

impl Read for PartsReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.later.as_mut().unwrap_or(&mut self.first).read(buffer)?;
        if count > 0 || buffer.is_empty() {
            return Ok(count);
        }
        match File::open(part_name(&self.path, self.number + 1)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(0),
            next => {
                self.number += 1;
                self.later.insert(next?).read(buffer)
            }
        }
    }
}
