//! An assay's folder: a journal of the worlds that have been played, and the results.
//!
//! A world is known by a digest of all that decides its outcome. So an assay finds what any earlier one in the folder has
//! played for it, and can never take up the outcome of another world.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{AssayResult, page};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::storage::{self, AppendLog, Folder, LOCK, ResultFiles, keep_trying};

pub const NAME: &str = "worlds.jsonl";

/// A line of the journal is this as JSON: a world's digest in hexadecimal, and the bots that each genome had left.
type Entry = (String, [u64; 2]);

#[derive(Default)]
pub struct Journal {
    outcomes: HashMap<u64, [u64; 2]>,
    file: Option<(Folder, AppendLog)>,
}

impl Journal {
    pub fn open(path: Option<&Path>, monitor: &Monitor) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::default()) };
        let is_foreign = |entry: PathBuf| !entry.ends_with(LOCK) && !storage::is_partial(&entry);
        if !path.join(NAME).exists() && storage::entries(path).any(is_foreign) {
            return Err(Error::bad_input(format!(
                "{} is not empty, and holds no assay: choose another folder",
                path.display()
            )));
        }
        let folder = Folder::lock(path, monitor)?;
        folder.remove_partials("");
        let mut bytes = std::fs::read(folder.file(NAME)?).unwrap_or_default();
        // What follows the last line end was cut short by a kill. A world whose line is damaged is played again.
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
        let entries =
            bytes.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
        let outcomes = entries
            .filter_map(|(digest, bots)| Some((u64::from_str_radix(&digest, 16).ok()?, bots)))
            .collect();
        let log = AppendLog::open(&folder, NAME, Vec::new(), bytes.len() as u64)?;
        Ok(Self { outcomes, file: Some((folder, log)) })
    }

    pub fn outcome(&self, world: u64) -> Option<[u64; 2]> {
        self.outcomes.get(&world).copied()
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.file.as_ref().map(|(folder, _)| folder.path())
    }

    pub fn add(&mut self, world: u64, bots: [u64; 2]) -> Result {
        self.outcomes.insert(world, bots);
        let line = serde_json::json!([format!("{world:016x}"), bots]).to_string() + "\n";
        self.file.iter_mut().for_each(|(_, log)| log.push(line.as_bytes()));
        self.write_anywhere(|_| Ok(()))
    }

    /// Writes the tables and the page, and gives the folder that holds them.
    pub fn publish(mut self, result: &AssayResult) -> Result<Option<PathBuf>> {
        self.write_anywhere(|folder| {
            let mut files = ResultFiles::open(folder)?;
            for (name, content) in result.files() {
                match content {
                    Some(content) => files.write(name, |file| file.write_all(&content))?,
                    None => files.remove(name)?,
                }
            }
            files.write_page("report.html", &page::render(result))?;
            files.finish()
        })?;
        Ok(self.folder())
    }

    fn write_anywhere(&mut self, write: impl Fn(&Folder) -> Result) -> Result {
        let Some((folder, log)) = &mut self.file else { return Ok(()) };
        keep_trying(&folder.monitor.clone(), || storage::write_with_log(folder, log, "assay", &write))?
    }
}
