//! A league's folder: what is played, and a journal of the rounds so far, from which the league resumes.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::formats::Format;
use super::referee::Round;
use super::roster::Fighter;
use super::rules::MatchRules;
use super::scoreboard::{Pairing, Scoreboard};
use super::{LeagueResult, page, tables};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::storage::{self, AppendLog, Folder, LOCK, ResultFiles, keep_trying};

pub const DEFINITION: &str = "league.json";
const JOURNAL: &str = "journal.jsonl";
/// The version of the format of both files. Version 2 adds organisms, replaced fighters, two formats and `own_fouls_only`.
const VERSION: u32 = 2;
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// Everything that decides the result of a league.
#[derive(Serialize, Deserialize)]
pub struct Definition {
    pub format: Format,
    pub rules: MatchRules,
    pub fighters: Vec<Fighter>,
    /// How many of the last fighters are not yet in the folder.
    #[serde(skip)]
    pub newcomers: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    /// The release that began the league. Another may play a round differently.
    release: String,
    #[serde(flatten)]
    definition: T,
}

/// The part of `league.json` that every version has.
#[derive(Deserialize)]
struct VersionOnly {
    version: u32,
}

impl Definition {
    pub fn read(folder: &Path, monitor: &Monitor) -> Result<Self> {
        let path = folder.join(DEFINITION);
        let refuse = |why: String| Error::bad_input(format!("cannot resume from {}: {why}", path.display()));
        let bytes = fs::read(&path).map_err(|error| refuse(error.to_string()))?;
        let text = darwinjit_compiler::decode(&bytes);
        let VersionOnly { version } =
            serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        if version > VERSION {
            return Err(refuse(format!("it has format {version}, which needs a later darwinjit")));
        }
        let Stored::<Self> { release, definition, .. } =
            serde_json::from_str(&text).map_err(|error| refuse(error.to_string()))?;
        if definition.rules.most_rounds == 0 {
            return Err(refuse("`most_rounds` must be 1 or more".to_owned()));
        }
        let replaces_earlier = |(index, fighter): (usize, &Fighter)| {
            fighter
                .replaces
                .is_none_or(|old| index >= 2 && old < index && definition.fighters[old].name == fighter.name)
        };
        if !definition.fighters.iter().enumerate().all(replaces_earlier) {
            return Err(refuse(
                "a fighter `replaces` one that is not before it, or has another name".to_owned(),
            ));
        }
        if release != RELEASE {
            monitor.warn_of_input([format!(
                "darwinjit {release} began this league, and its rounds may not replay exactly"
            )]);
        }
        Ok(definition)
    }

    /// Fails unless the folder is new, or empty, or holds this same league, but for the last `newcomers` fighters.
    fn check_fits(&self, folder: &Path, newcomers: usize) -> Result {
        let shown = folder.display();
        if folder.join(DEFINITION).exists() {
            let stored = Self::read(folder, &Monitor::new())?;
            let other = match () {
                () if stored.fighters != self.fighters[..self.fighters.len() - newcomers] => "other bots",
                () if stored.format == self.format && stored.rules == self.rules => return Ok(()),
                () => "other rules",
            };
            return Err(Error::bad_input(format!(
                "{shown} holds a league with {other}: go on with it by `--resume`, or choose another folder"
            )));
        }
        // A start that was killed can have left its lock and a half-written file.
        if storage::entries(folder).any(|entry| !entry.ends_with(LOCK) && !storage::is_partial(&entry)) {
            return Err(Error::bad_input(format!("{shown} is not empty: choose another folder")));
        }
        Ok(())
    }

    fn write_if_missing(&self, folder: &Folder) -> Result {
        if folder.file(DEFINITION)?.exists() {
            return Ok(());
        }
        self.write(folder)
    }

    fn write(&self, folder: &Folder) -> Result {
        let stored = Stored { version: VERSION, release: RELEASE.to_owned(), definition: self };
        folder.replace(DEFINITION, |file| {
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

/// The locked folder of a league, with its open journal.
pub struct LeagueFolder<'a> {
    folder: Folder,
    definition: &'a Definition,
    journal: AppendLog,
}

impl<'a> LeagueFolder<'a> {
    /// Opens the folder, new or not, and enters the rounds that it holds into the scoreboard.
    pub fn open(
        path: &Path,
        definition: &'a Definition,
        scoreboard: &mut Scoreboard,
        monitor: &Monitor,
    ) -> Result<Self> {
        definition.check_fits(path, definition.newcomers)?;
        let (folder, journal_path) = (Folder::lock(path, monitor)?, path.join(JOURNAL));
        // Another league may have begun here before the lock was taken.
        definition.check_fits(path, definition.newcomers)?;
        if definition.newcomers > 0 {
            definition.write(&folder)
        } else {
            definition.write_if_missing(&folder)
        }?;
        folder.remove_partials("");
        let mut length = 0;
        if journal_path.exists() {
            let file = File::open(&journal_path).map_err(Error::cannot_create(&journal_path))?;
            // The first release locks the journal in place of the folder.
            if let Err(TryLockError::WouldBlock) = file.try_lock_shared() {
                return Err(Error::bad_input(format!("another darwinjit is playing in {}", path.display())));
            }
            let damaged;
            (length, damaged) = read_journal(&file, definition.fighters.len(), scoreboard)
                .map_err(Error::cannot_write(&journal_path))?;
            let place = damaged.map(|line| format!("{}:{line}", journal_path.display()));
            monitor.warn_of_input(place.map(|place| {
                format!("{place}: a damaged line is passed over; a round that is missing is played again")
            }));
        }
        let journal = AppendLog::open(&folder, JOURNAL, Vec::new(), length)?;
        Ok(Self { folder, definition, journal })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path()
    }

    /// Adds a round to the journal. It is not synced, as a round that a power cut loses is simply played again.
    pub fn append(&mut self, pairing: &Pairing, round: u32, result: &Round) -> Result {
        let entry = Entry { pairing: pairing.clone(), round, result: result.clone() };
        self.journal.push(
            (serde_json::to_string(&entry).expect("an entry holds only numbers and text") + "\n").as_bytes(),
        );
        self.write_anywhere(|_| Ok(()))
    }

    /// Writes the tables and the page, and gives the folder that holds them.
    pub fn publish(mut self, league: &LeagueResult) -> Result<PathBuf> {
        let written = self.write_anywhere(|folder| {
            let mut files = ResultFiles::open(folder)?.keeping_unlisted();
            tables::write(&mut files, league)?;
            files.write_page("standings.html", &page::render(league))?;
            files.finish()
        });
        let advice = format!(
            "Its rounds are saved: `darwinjit league --resume {}` writes the standings",
            self.path().display()
        );
        written.map(|()| self.path()).map_err(|error| error.adding(advice))
    }

    /// Brings the journal up to date and calls `write`, in this folder or else in a new one.
    fn write_anywhere(&mut self, write: impl Fn(&Folder) -> Result) -> Result {
        let Self { folder, definition, journal } = self;
        let write = |folder: &Folder| definition.write_if_missing(folder).and_then(|()| write(folder));
        keep_trying(&folder.monitor.clone(), || storage::write_with_log(folder, journal, "league", write))?
    }
}

/// Gives the length of the journal's complete lines, and the number of the first that is damaged. What follows the last
/// line end was cut short by a kill.
fn read_journal(
    file: &File,
    fighters: usize,
    scoreboard: &mut Scoreboard,
) -> io::Result<(u64, Option<usize>)> {
    let (mut reader, mut line) = (BufReader::new(file), Vec::new());
    let (mut lines, mut length, mut damaged) = (0, 0, None);
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        (lines, length) = (lines + 1, length + line.len() as u64);
        match serde_json::from_slice::<Entry>(&line).ok().filter(|entry| entry.fits(fighters)) {
            Some(entry) => scoreboard.enter(&entry.pairing, entry.round, entry.result),
            None => damaged = damaged.or(Some(lines)),
        }
        line.clear();
    }
    Ok((length, damaged))
}
