//! A league's folder: what is played, and a journal of the rounds so far, from which the league resumes.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::formats::Format;
use super::ledger::{Ledger, Pairing};
use super::referee::Round;
use super::roster::Fighter;
use super::rules::Rules;
use crate::failure::{Failure, Outcome};
use crate::files;

const CHARTER: &str = "league.json";
const JOURNAL: &str = "journal.jsonl";
/// Of both files.
const VERSION: u32 = 1;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// All that decides a league.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Charter {
    pub format: Format,
    pub rules: Rules,
    pub fighters: Vec<Fighter>,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    /// The release that began the league. Another may play a round differently.
    release: String,
    #[serde(flatten)]
    charter: T,
}

/// A part of the file that every version has.
#[derive(Deserialize)]
struct Stamp {
    version: u32,
}

impl Charter {
    pub fn read(folder: &Path, warnings: &mut Vec<String>) -> Outcome<Self> {
        let path = folder.join(CHARTER);
        let refuse =
            |why: String| Failure::bad_input(format!("cannot resume from {}: {why}", path.display()));
        let bytes = fs::read(&path).map_err(|error| refuse(error.to_string()))?;
        let text = darwinjit_compiler::decode(&bytes);
        let Stamp { version } = serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        if version > VERSION {
            return Err(refuse(format!("it has format {version}, which needs a later darwinjit")));
        }
        let Stored::<Self> { release, charter, .. } =
            serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        if charter.rules.most_rounds == 0 {
            return Err(refuse("`most_rounds` must be 1 or more".to_owned()));
        }
        if release != RELEASE {
            warnings.push(format!(
                "darwinjit {release} began this league, and its rounds may not replay exactly"
            ));
        }
        Ok(charter)
    }

    /// Makes a folder for this league, or checks that the one there is for the same.
    fn claim(&self, folder: &Path) -> Outcome {
        let shown = folder.display();
        if folder.join(CHARTER).exists() {
            let stored = Self::read(folder, &mut Vec::new())?;
            let other = match () {
                () if stored == *self => return Ok(()),
                () if stored.fighters != self.fighters => "other bots",
                () => "other rules",
            };
            return Err(Failure::bad_input(format!(
                "{shown} holds a league with {other}: go on with it by `--resume`, or choose another folder"
            )));
        }
        fs::create_dir_all(folder).map_err(Failure::cannot_create(folder))?;
        // A start that was killed can have left the charter half written.
        let is_leftover = |name: OsString| name.to_string_lossy().starts_with(&format!("{CHARTER}."));
        let mut entries = folder.read_dir().map_err(Failure::cannot_create(folder))?;
        if entries.any(|entry| entry.is_ok_and(|entry| !is_leftover(entry.file_name()))) {
            return Err(Failure::bad_input(format!("{shown} is not empty: choose another folder")));
        }
        let stored = Stored { version: VERSION, release: RELEASE.to_owned(), charter: self };
        files::replace(&folder.join(CHARTER), |file| {
            serde_json::to_writer_pretty(&mut *file, &stored)?;
            writeln!(file)
        })
    }
}

/// One line of the journal.
#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    pairing: Pairing,
    /// Counted from 0.
    round: u32,
    #[serde(flatten)]
    result: Round,
}

impl Entry {
    fn fits(&self, fighters: usize) -> bool {
        let places = self.pairing.fighters.len();
        let named = self.result.fouls.iter().map(|&(place, _)| place).chain(self.result.winner);
        self.pairing.fighters.iter().all(|&fighter| fighter < fighters)
            && self.result.bots.len() == places
            && named.max().is_none_or(|place| place < places)
    }
}

/// Holds the folder against other processes for as long as it lives.
pub struct Journal {
    path: PathBuf,
    file: File,
}

impl Journal {
    /// Opens the league's folder, new or not, and enters the rounds that it holds into the ledger.
    pub fn open(
        folder: &Path,
        charter: &Charter,
        ledger: &mut Ledger,
        warnings: &mut Vec<String>,
    ) -> Outcome<Self> {
        charter.claim(folder)?;
        let path = folder.join(JOURNAL);
        let file = File::options().read(true).append(true).create(true).open(&path);
        let file = file.map_err(Failure::cannot_create(&path))?;
        // Some network file systems have no locks, which is no reason not to play.
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Failure::bad_input(format!("another darwinjit is playing in {}", folder.display())));
        }
        files::remove_partials(folder);
        let mut journal = Self { path, file };
        let damaged =
            journal.recover(charter.fighters.len(), ledger).map_err(Failure::cannot_write(&journal.path))?;
        if let Some(line) = damaged {
            let path = journal.path.display();
            warnings.push(format!(
                "{path}:{line}: a damaged line is passed over; a round that is missing is played again"
            ));
        }
        Ok(journal)
    }

    /// Gives the first line that is damaged.
    fn recover(&mut self, fighters: usize, ledger: &mut Ledger) -> io::Result<Option<usize>> {
        let (mut reader, mut line) = (BufReader::new(&self.file), Vec::new());
        let (mut lines, mut length, mut damaged) = (0, 0, None);
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            (lines, length) = (lines + 1, length + line.len() as u64);
            match serde_json::from_slice::<Entry>(&line).ok().filter(|entry| entry.fits(fighters)) {
                Some(entry) => ledger.enter(&entry.pairing, entry.round, entry.result),
                None => damaged = damaged.or(Some(lines)),
            }
            line.clear();
        }
        // What follows the last line end was cut short by a kill or a full disk.
        if !line.is_empty() {
            File::options().write(true).open(&self.path)?.set_len(length)?;
        }
        Ok(damaged)
    }

    /// The line is not waited for: one that a power cut loses is only played again.
    pub fn append(&mut self, pairing: &Pairing, round: u32, result: &Round) -> Outcome {
        let entry = Entry { pairing: pairing.clone(), round, result: result.clone() };
        let line = serde_json::to_string(&entry).expect("an entry holds only numbers and text") + "\n";
        self.file.write_all(line.as_bytes()).map_err(Failure::cannot_write(&self.path))
    }
}
