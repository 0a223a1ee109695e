//! Files that a task writes anew each time that it ends, such as `standings.csv`. If a user has changed one, it is kept
//! as `NAME.changed`.
//!
//! To tell that, the file `.checksums` has a line for each with its checksum and its name. A page carries its checksum
//! in a comment at its end, as it names its folder and would make the lists of two equal runs differ.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Folder, commit, rename, write_beside};
use crate::error::{Error, Result};

const CHECKSUMS: &str = ".checksums";
const PAGE_CHECKSUM: &str = "<!-- checksum ";
const CHANGED: &str = "has been changed, and would be written over";

pub struct ResultFiles<'a> {
    pub folder: &'a Folder,
    /// The checksums that each file has had, the latest last. There are several after a crash.
    checksums: BTreeMap<String, Vec<u64>>,
    /// Whether to keep a file whose checksum is not listed, as the first release listed none.
    keeps_unlisted: bool,
}

struct Hasher(Xxh3);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `None` for a file that is missing or empty, and so holds nothing to keep.
fn checksum(path: &Path) -> Option<u64> {
    let mut hasher = Hasher(Xxh3::new());
    (io::copy(&mut File::open(path).ok()?, &mut hasher).ok()? > 0).then(|| hasher.0.digest())
}

impl<'a> ResultFiles<'a> {
    pub fn open(folder: &'a Folder) -> Result<Self> {
        let mut checksums = BTreeMap::<_, Vec<_>>::new();
        for line in fs::read_to_string(folder.file(CHECKSUMS)?).unwrap_or_default().lines() {
            if let Some((Ok(sum), name)) =
                line.split_once(' ').map(|(sum, name)| (u64::from_str_radix(sum, 16), name))
            {
                checksums.entry(name.to_owned()).or_default().push(sum);
            }
        }
        Ok(Self { folder, checksums, keeps_unlisted: false })
    }

    /// For tables that normally come out the same each time: keeps one that is not listed and differs from the new one.
    pub fn keeping_unlisted(self) -> Self {
        Self { keeps_unlisted: true, ..self }
    }

    /// Sets the file aside unless it is as a task wrote it, or as it is about to be written.
    fn keep_if_changed(&self, name: &str, new: Option<u64>) -> Result {
        let Some(found) = checksum(&self.folder.file(name)?).filter(|&found| Some(found) != new) else {
            return Ok(());
        };
        match self.checksums.get(name) {
            Some(known) if !known.contains(&found) => self.folder.set_aside(name, "changed", CHANGED),
            None if self.keeps_unlisted => {
                self.folder.set_aside(name, "changed", "may have been changed, and would be written over")
            }
            _ => Ok(()),
        }
    }

    /// Replaces a file. Those in subfolders are bot files, of which there can be thousands, so they are not synced.
    pub fn write(&mut self, name: &str, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        let (path, sync) = (self.folder.file(name)?, !name.contains('/'));
        let temporary = write_beside(&path, sync, write).map_err(Error::cannot_write(&path))?;
        let new =
            checksum(&self.folder.file(name)?.with_file_name(temporary.file_name().unwrap_or_default()));
        self.keep_if_changed(name, new)?;
        if let Some(new) = new {
            // The checksum is listed first, so that the file counts as unchanged wherever a crash comes.
            let list = self.folder.file(CHECKSUMS)?;
            let file = File::options().append(true).create(true).open(&list);
            let line = format!("\n{new:016x} {name}");
            file.and_then(|mut file| file.write_all(line.as_bytes())).map_err(Error::cannot_write(&list))?;
            self.checksums.entry(name.to_owned()).or_default().push(new);
        }
        let path = self.folder.file(name)?;
        if sync { commit(temporary, &path) } else { rename(temporary, &path) }
            .map_err(Error::cannot_write(&path))
    }

    pub fn write_page(&mut self, name: &str, html: &str) -> Result {
        let seal = |html: &str| format!("{html}{PAGE_CHECKSUM}{:016x} -->\n", xxh3_64(html.as_bytes()));
        let old = fs::read(self.folder.file(name)?).unwrap_or_default();
        let old = String::from_utf8_lossy(&old);
        // The pages of the first release have no checksum.
        let is_unchanged = match old.rsplit_once(PAGE_CHECKSUM) {
            Some((html, _)) => seal(html) == old,
            None => old.is_empty() || old.starts_with("<!doctype html>") && old.ends_with("</html>\n"),
        };
        if !is_unchanged {
            self.folder.set_aside(name, "changed", CHANGED)?;
        }
        self.folder.replace(name, |file| file.write_all(seal(html).as_bytes()))
    }

    /// Removes a file that an earlier end has written, and that has no successor.
    pub fn remove(&mut self, name: &str) -> Result {
        self.keep_if_changed(name, None)?;
        self.folder.remove(name);
        self.checksums.remove(name);
        Ok(())
    }

    /// Shortens the list to the latest checksum of each file.
    pub fn finish(self) -> Result {
        let mut latest = self.checksums.iter().filter_map(|(name, sums)| Some((name, sums.last()?)));
        self.folder
            .replace(CHECKSUMS, |file| latest.try_for_each(|(name, sum)| writeln!(file, "{sum:016x} {name}")))
    }
}
