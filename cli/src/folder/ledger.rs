//! The chief's side of a recording: the open files of a folder.
//!
//! The newest whole checkpoint is the truth. It holds the scenario and says how far each journal went, and whatever a
//! crash has left beyond that is cut off when the folder is next opened.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use darwinjit_world::unstable::Head;

use super::journal::{Journal, Kind};
use super::{CHECKPOINTS, Checkpoint, Folder, Notes, SCENARIO, checkpoints, set_aside};
use crate::failure::{Failure, Outcome};
use crate::files;

pub struct Ledger {
    folder: Folder,
    journals: BTreeMap<Kind, Journal>,
    /// Whether the folder's newest checkpoint lacks what the flags have changed, or is another folder's.
    pub(super) is_stale: bool,
}

impl Ledger {
    pub fn open(folder: Folder, scenario: &str, notes: &Notes, from: Option<&Checkpoint>) -> Outcome<Self> {
        let (path, shelf) = (folder.path.clone(), folder.path.join(CHECKPOINTS));
        fs::create_dir_all(&shelf).map_err(Failure::cannot_create(&shelf))?;
        [&path, &shelf].into_iter().for_each(|folder| files::remove_partials(folder));
        let home = from.and_then(|from| from.home.as_deref());
        let stays = home.is_some_and(|home| same_file::is_same_file(home, &path).unwrap_or(false));
        let mut ledger = Self { folder, journals: BTreeMap::new(), is_stale: false };

        if let Some(from) = from.filter(|_| stays) {
            let lives = path.join(Kind::Lives.name());
            if notes.log_lives && !from.notes.log_lives && lives.exists() {
                set_aside(&lives, "changed", "is not of this run")?;
            }
            from.damaged.iter().try_for_each(|damaged| set_aside(damaged, "damaged", "is passed over"))?;
            let written = fs::read(path.join(SCENARIO)).ok();
            if written.is_some_and(|text| {
                ![&from.head.scenario, scenario].contains(&&*String::from_utf8_lossy(&text))
            }) {
                let why = "is not the checkpoint's scenario, which the run follows; --set changes a setting";
                set_aside(&path.join(SCENARIO), "changed", why)?;
            }
        }
        if from.is_none_or(|from| from.head.islands == 0) {
            // This costs nothing, and lets a run be resumed while its founders are still being made.
            let head = Head { scenario: scenario.to_owned(), cycle: 0, islands: 0, notes: notes.to_json() };
            ledger.write_checkpoint(&head, false, |_| Ok(()))?;
            ledger.write_scenario(scenario)?;
        } else {
            let is_same =
                |from: &Checkpoint| from.head.scenario == scenario && from.head.notes == notes.to_json();
            ledger.is_stale = !stays || !from.is_some_and(is_same);
        }
        for kind in Kind::ALL.into_iter().filter(|&kind| kind != Kind::Lives || notes.log_lives) {
            let (mark, origin) =
                (notes.marks.get(kind.name()).copied(), if stays { Some(&*path) } else { home });
            ledger.journals.insert(kind, Journal::open(kind, &path, mark, origin)?);
        }
        Ok(ledger)
    }

    pub fn path(&self) -> &Path {
        &self.folder.path
    }

    /// Whether the ancestors that the worlds have handed out are still to be had.
    pub fn has_ancestry(&self) -> bool {
        self.journals[&Kind::Ancestry].is_whole
    }

    pub(super) fn append(&mut self, kind: Kind, bytes: &[u8]) -> Outcome {
        self.journals
            .get_mut(&kind)
            .filter(|_| !bytes.is_empty())
            .map_or(Ok(()), |journal| journal.append(bytes))
    }

    /// Puts the journals on the disk, and notes how far they go.
    pub(super) fn mark(&mut self, notes: &mut Notes) -> Outcome {
        let mark = |(kind, journal): (&Kind, &mut Journal)| Ok((kind.name().to_owned(), journal.mark()?));
        notes.marks = self.journals.iter_mut().map(mark).collect::<Outcome<_>>()?;
        Ok(())
    }

    pub(super) fn write_checkpoint(
        &self,
        head: &Head,
        keep: bool,
        islands: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Outcome {
        let keep = keep || checkpoints::path(self.path(), head.cycle, true).exists();
        files::replace(&checkpoints::path(self.path(), head.cycle, keep), |file| {
            head.write(&mut *file)?;
            islands(file)
        })?;
        checkpoints::thin(self.path());
        Ok(())
    }

    /// Only once a checkpoint holds the same text.
    pub(super) fn write_scenario(&self, text: &str) -> Outcome {
        let path = self.path().join(SCENARIO);
        if fs::read(&path).is_ok_and(|written| written == text.as_bytes()) {
            return Ok(());
        }
        files::replace(&path, |file| file.write_all(text.as_bytes()))
    }
}
