//! The files in `checkpoints/`: their names, which of them stay, and the choice of one to go on from.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use darwinjit_world::unstable::{Head, StoredIsland};
use darwinjit_world::{CheckpointError, Options, Scenario, World};

use super::{CHECKPOINTS, Notes, home_of};
use crate::failure::{Failure, Outcome};
use crate::terminal;

/// Besides those that are kept for good.
const LATEST_KEPT: usize = 3;
const ENDINGS: [&str; 2] = [".djc", ".kept.djc"];

pub struct Entry {
    pub cycle: u64,
    is_kept: bool,
    pub path: PathBuf,
}

pub fn path(folder: &Path, cycle: u64, is_kept: bool) -> PathBuf {
    folder.join(CHECKPOINTS).join(format!("cycle-{cycle:012}{}", ENDINGS[usize::from(is_kept)]))
}

/// The newest first.
pub fn list(folder: &Path) -> Vec<Entry> {
    let entry = |file: fs::DirEntry| {
        let name = file.file_name().into_string().ok()?;
        let (cycle, ending) =
            name.strip_prefix("cycle-").and_then(|rest| rest.split_at_checked(rest.find('.')?))?;
        Some(Entry {
            cycle: cycle.parse().ok()?,
            is_kept: ENDINGS.iter().position(|&it| it == ending)? == 1,
            path: file.path(),
        })
    };
    let mut entries: Vec<Entry> =
        fs::read_dir(folder.join(CHECKPOINTS)).into_iter().flatten().flatten().filter_map(entry).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse((entry.cycle, entry.is_kept)));
    entries
}

/// Removes the old ones. One that cannot be removed does no harm.
pub fn thin(folder: &Path) {
    list(folder)
        .iter()
        .skip(LATEST_KEPT)
        .filter(|entry| !entry.is_kept)
        .for_each(|entry| drop(fs::remove_file(&entry.path)));
}

/// An open checkpoint, all of whose checksums are right.
pub struct Checkpoint {
    pub path: PathBuf,
    /// The run's folder, if it lies in one.
    pub home: Option<PathBuf>,
    pub head: Head,
    pub scenario: Scenario,
    pub notes: Notes,
    /// Newer ones that were passed over.
    pub damaged: Vec<PathBuf>,
    reader: BufReader<File>,
    first_island: u64,
}

fn refusal(path: &Path) -> impl FnOnce(CheckpointError) -> Failure {
    move |error| Failure::bad_input(format!("{}: {error}", path.display()))
}

impl Checkpoint {
    /// The file that `from` names or, of a folder, the newest checkpoint that is whole.
    pub fn choose(from: &Path) -> Outcome<Self> {
        let home = home_of(from)?;
        if !from.is_dir() {
            return Ok(Self { home, ..Self::open(from).map_err(refusal(from))? });
        }
        let mut damaged = Vec::new();
        for Entry { path, .. } in list(from) {
            match Self::open(&path) {
                Ok(checkpoint) => return Ok(Self { home, damaged, ..checkpoint }),
                Err(error @ CheckpointError::Damaged(_)) => {
                    terminal::tell("warning", &format!("{}: {error}", path.display()));
                    damaged.push(path);
                }
                Err(error) => return Err(refusal(&path)(error)),
            }
        }
        let advice = "its scenario.toml repeats the run from the start";
        Err(Failure::bad_input(format!("every checkpoint in {} is damaged; {advice}", from.display())))
    }

    pub fn is_newest(file: &Path, folder: &Path) -> bool {
        list(folder)
            .first()
            .is_some_and(|newest| same_file::is_same_file(&newest.path, file).unwrap_or(false))
    }

    pub fn open(path: &Path) -> Result<Self, CheckpointError> {
        let mut reader = BufReader::new(File::open(path)?);
        let head = Head::read(&mut reader)?;
        let first_island = reader.stream_position()?;
        (0..head.islands).try_for_each(|_| StoredIsland::read(&mut reader).map(drop))?;
        if !reader.fill_buf()?.is_empty() {
            return Err(CheckpointError::Damaged("it goes on after its end"));
        }
        let notes = Notes::from_json(&head.notes).ok_or(CheckpointError::Damaged("its notes are garbled"))?;
        let mut scenario = head.scenario()?;
        if head.islands == 1 {
            // A program has saved one world of a scenario that has more.
            scenario.isolate();
        }
        Ok(Self {
            path: path.to_owned(),
            home: None,
            head,
            scenario,
            notes,
            damaged: Vec::new(),
            reader,
            first_island,
        })
    }

    /// Goes back to the first island.
    pub fn rewind(&mut self) -> Outcome {
        self.reader
            .seek(SeekFrom::Start(self.first_island))
            .map(drop)
            .map_err(|error| refusal(&self.path)(error.into()))
    }

    pub fn next_island(&mut self) -> Outcome<StoredIsland> {
        StoredIsland::read(&mut self.reader).map_err(refusal(&self.path))
    }

    /// Shows the islands one by one, so that only one is in memory at a time.
    pub fn visit(&mut self, mut visit: impl FnMut(u32, &World) -> Outcome) -> Outcome {
        let options = Options::default().engine(darwinjit_world::Engine::Reference);
        self.rewind()?;
        for island in 0..self.scenario.islands() {
            let mut world = match self.head.islands {
                0 => World::island(self.scenario.clone(), island, options)?,
                _ => self
                    .next_island()?
                    .restore(self.scenario.clone(), options)
                    .map_err(refusal(&self.path))?,
            };
            world.keep_lineages();
            visit(island, &world)?;
        }
        Ok(())
    }
}
