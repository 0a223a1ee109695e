//! The files in `checkpoints/`: their names, which of them stay, and the choice of one to go on from.

use std::path::{Path, PathBuf};

use darwinjit_world::unstable::{Head, StoredIsland};
use darwinjit_world::{CheckpointError, Options, Scenario, World};

use super::{CHECKPOINTS, Metadata, run_folder_of};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::source::is_scenario;
use crate::storage::{self, Folder, PartsReader};
use crate::{memory, text};

/// How many of the latest checkpoints stay, besides those that are kept for good.
const LATEST_KEPT: usize = 3;
const ENDINGS: [&str; 2] = [".djc", ".kept.djc"];

pub struct Entry {
    pub cycle: u64,
    is_kept: bool,
    pub path: PathBuf,
}

/// The path of a checkpoint within its run's folder.
pub fn name(cycle: u64, is_kept: bool) -> PathBuf {
    Path::new(CHECKPOINTS).join(format!("cycle-{cycle:012}{}", ENDINGS[usize::from(is_kept)]))
}

/// The checkpoints of a run's folder, the newest first.
pub fn list(folder: &Path) -> Vec<Entry> {
    let entry = |path: PathBuf| {
        let name = path.file_name()?.to_str()?;
        let (cycle, ending) =
            name.strip_prefix("cycle-").and_then(|rest| rest.split_at_checked(rest.find('.')?))?;
        Some(Entry {
            cycle: cycle.parse().ok()?,
            is_kept: ENDINGS.iter().position(|&it| it == ending)? == 1,
            path: path.clone(),
        })
    };
    let mut entries: Vec<Entry> = storage::entries(&folder.join(CHECKPOINTS)).filter_map(entry).collect();
    entries.sort_by_key(|entry| std::cmp::Reverse((entry.cycle, entry.is_kept)));
    entries
}

/// Removes all but the latest checkpoints and those that are kept for good.
pub fn remove_old(folder: &Folder) {
    let entries = folder.locate().map(|path| list(&path)).unwrap_or_default();
    for entry in entries.iter().skip(LATEST_KEPT).filter(|entry| !entry.is_kept) {
        folder.remove_parts(&name(entry.cycle, false), 1);
    }
}

/// An open checkpoint, all of whose checksums are right.
pub struct Checkpoint {
    pub path: PathBuf,
    /// The run's folder, if the checkpoint lies in one.
    pub run_folder: Option<PathBuf>,
    pub head: Head,
    pub scenario: Scenario,
    pub metadata: Metadata,
    /// The newer checkpoints of that folder, which are damaged.
    pub damaged: Vec<PathBuf>,
    /// About how many bots each island holds.
    pub bots: Vec<u64>,
    reader: PartsReader,
}

fn refusal(path: &Path) -> impl FnOnce(CheckpointError) -> Error {
    move |error| Error::bad_input(format!("{}: {error}", path.display()))
}

impl Checkpoint {
    /// The file that `from` names or, of a folder, the newest checkpoint that is whole.
    pub fn choose(from: &Path, monitor: &Monitor) -> Result<Self> {
        let run_folder = run_folder_of(from)?;
        if !from.is_dir() {
            return Ok(Self { run_folder, ..Self::open(from).map_err(refusal(from))? });
        }
        let mut damaged = Vec::new();
        for Entry { path, .. } in list(from) {
            match Self::open(&path) {
                Ok(checkpoint) => return Ok(Self { run_folder, damaged, ..checkpoint }),
                Err(error @ CheckpointError::Damaged(_)) => {
                    monitor.warn(format!("{}: {error}", path.display()));
                    damaged.push(path);
                }
                Err(error) => return Err(refusal(&path)(error)),
            }
        }
        let advice = "its scenario.toml repeats the run from the start";
        Err(Error::bad_input(format!("every checkpoint in {} is damaged; {advice}", from.display())))
    }

    pub fn is_newest(file: &Path, folder: &Path) -> bool {
        list(folder)
            .first()
            .is_some_and(|newest| same_file::is_same_file(&newest.path, file).unwrap_or(false))
    }

    pub fn open(path: &Path) -> Result<Self, CheckpointError> {
        let mut reader = PartsReader::open(path)?;
        let head = Head::read(&mut reader)?;
        let bots = (0..head.islands).map(|_| Ok(StoredIsland::read(&mut reader)?.estimated_bots()));
        let bots = bots.collect::<Result<_, CheckpointError>>()?;
        if reader.has_more_in_part()? {
            return Err(CheckpointError::Damaged("it goes on after its end"));
        }
        let metadata =
            Metadata::from_json(&head.notes).ok_or(CheckpointError::Damaged("its notes are garbled"))?;
        let mut scenario = head.scenario()?;
        if head.islands == 1 {
            // `World::save` writes one world, even if its scenario has several islands.
            scenario.isolate();
        }
        Ok(Self {
            path: path.to_owned(),
            run_folder: None,
            head,
            scenario,
            metadata,
            damaged: Vec::new(),
            bots,
            reader,
        })
    }

    /// Goes back to the first island.
    pub fn rewind(&mut self) -> Result {
        let rewound = self.reader.rewind().map_err(CheckpointError::from);
        rewound.and_then(|()| Head::read(&mut self.reader)).map(drop).map_err(refusal(&self.path))
    }

    pub fn next_island(&mut self) -> Result<StoredIsland> {
        StoredIsland::read(&mut self.reader).map_err(refusal(&self.path))
    }

    /// Loads the islands one by one, so that only one need be in memory at a time. The scenario is the checkpoint's, perhaps
    /// with further events.
    pub fn islands(
        &mut self,
        scenario: &Scenario,
        options: Options,
    ) -> Result<impl Iterator<Item = Result<World>>> {
        self.rewind()?;
        Ok((0..scenario.islands()).map(move |island| {
            if self.head.islands == 0 {
                return Ok(World::island(scenario.clone(), island, options)?);
            }
            let stored = self.next_island()?;
            let (name, threads) = (self.path.display().to_string(), rayon::current_num_threads());
            memory::check_stored_bots(&name, stored.estimated_bots(), threads, 1)?;
            stored.restore(scenario.clone(), options).map_err(refusal(&self.path))
        }))
    }
}

/// One island, counted from 0, of a run's folder, a checkpoint, a scenario file or a `.sim` file. Of a folder it takes the
/// latest checkpoint. The world goes on alone, with no migration.
///
/// ```
/// use darwinjit_lab::{Monitor, Options, Run, Source, open_world};
///
/// let folder = tempfile::tempdir()?;
/// Run::new(Source::text("[[species]]\nname = 'stone'\ndna = 'stop'")).cycles(10).out(folder.path()).play()?;
/// let world = open_world(folder.path(), 0, Options::default(), &Monitor::new())?;
/// assert_eq!(world.bot(1).map(|bot| bot.age()), Some(10));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn open_world(path: impl AsRef<Path>, island: u32, options: Options, monitor: &Monitor) -> Result<World> {
    let path = path.as_ref();
    let mut checkpoint = (!is_scenario(path)).then(|| Checkpoint::choose(path, monitor)).transpose()?;
    let scenario = checkpoint.as_ref().map_or_else(|| Scenario::load(path), |it| Ok(it.scenario.clone()))?;
    if island >= scenario.islands() {
        let (name, islands) = (path.display(), text::counted(scenario.islands().into(), "island"));
        return Err(Error::bad_input(format!(
            "{name} has no island {island}: it has {islands}, counted from 0"
        )));
    }
    let mut world = match &mut checkpoint {
        Some(checkpoint) => {
            checkpoint.islands(&scenario, options)?.nth(island as usize).expect("it has that island")?
        }
        None => {
            monitor.warn_of_input(scenario.warnings());
            memory::check_founders(&scenario, 1, rayon::current_num_threads(), 1)?;
            World::island(scenario, island, options)?
        }
    };
    world.settle();
    Ok(world)
}
