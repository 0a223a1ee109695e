//! The files of a run that grow as it goes, and how they are taken up again from a checkpoint.
//!
//! A checkpoint notes how far each log went. A resumed run cuts the log back to there, and a fork copies it up to there.
//!
//! A table that an earlier release has begun may have other columns than today's. It is then renamed, as in
//! `stats.csv.old-columns`, and a new one is made from it. The old file stays, because the positions in older checkpoints
//! refer to it. So a crash at any step does no harm: the next start finds the old file and converts it again.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::tables::{self, BehaviourRow, FeedingRow, LifeRow, LineageRow, SpeciesRow, StatsRow, TimingRow};
use crate::error::{Error, Result};
use crate::storage::{self, AppendLog, Folder, Position};

const OLD_COLUMNS: &str = "old-columns";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Log {
    Stats,
    Species,
    Lineages,
    Timing,
    Lives,
    Ancestry,
    Behaviour,
    FoodWeb,
}

/// A log that has been opened for a run.
pub struct Opened {
    pub file: AppendLog,
    /// Whether it holds everything that the checkpoint knew of.
    pub is_whole: bool,
}

impl Log {
    pub const ALL: [Self; 8] = [
        Self::Stats,
        Self::Species,
        Self::Lineages,
        Self::Timing,
        Self::Lives,
        Self::Ancestry,
        Self::Behaviour,
        Self::FoodWeb,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stats => "stats.csv",
            Self::Species => "species.csv",
            Self::Lineages => "lineages.csv",
            Self::Timing => "timing.csv",
            Self::Lives => "lives.csv",
            Self::Ancestry => "ancestry.bin",
            Self::Behaviour => "behaviour.csv",
            Self::FoodWeb => "food_web.csv",
        }
    }

    /// The first line of a table. `ancestry.bin` has none.
    pub fn header(self) -> Vec<u8> {
        match self {
            Self::Stats => tables::header::<StatsRow>(),
            Self::Species => tables::header::<SpeciesRow>(),
            Self::Lineages => tables::header::<LineageRow>(),
            Self::Timing => tables::header::<TimingRow>(),
            Self::Lives => tables::header::<LifeRow>(),
            Self::Ancestry => Vec::new(),
            Self::Behaviour => tables::header::<BehaviourRow>(),
            Self::FoodWeb => tables::header::<FeedingRow>(),
        }
    }

    /// The file in `folder` that holds this log up to `position`: the log itself, or one with older columns.
    fn find(self, folder: &Path, position: Position) -> Option<(PathBuf, io::Take<std::fs::File>)> {
        let prefix = format!("{}.{OLD_COLUMNS}", self.name());
        let is_older =
            |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix));
        let mut paths =
            [folder.join(self.name())].into_iter().chain(storage::entries(folder).filter(is_older));
        paths.find_map(|path| position.read_up_to(&path).map(|content| (path, content)))
    }

    /// Opens the log in `folder`, to go on from `position`. The part before that is in the folder `origin`, which for a
    /// fork is another one. `unwritten` holds the rows after `position` that a full disk had refused.
    pub fn open(
        self,
        folder: &Folder,
        position: Option<Position>,
        origin: Option<&Path>,
        unwritten: &[u8],
    ) -> Result<Opened> {
        let (name, header, path) = (self.name(), self.header(), folder.file(self.name())?);
        let open = |length| AppendLog::open(folder, name, self.header(), length);
        let Some(position) = position.filter(|position| position.length > 0) else {
            // The first release did not write these, so in its folders a file of that name is the user's.
            if matches!(self, Self::Behaviour | Self::FoodWeb) && !may_begin_with(&path, &header) {
                folder.set_aside(name, "changed", "is not of this run")?;
            }
            let mut file = open(0)?;
            file.push(unwritten);
            return Ok(Opened { file, is_whole: true });
        };
        let Some((found, content)) = origin.and_then(|origin| self.find(origin, position)) else {
            if path.exists() {
                folder.set_aside(name, "changed", "has been changed, so a new one begins")?;
            } else {
                let why =
                    if origin.is_some() { "is missing or changed" } else { "is not beside the checkpoint" };
                folder.monitor.warn(format!("the run's {name} {why}, so a new one begins"));
            }
            return Ok(Opened { file: open(0)?, is_whole: false });
        };

        let mut content = BufReader::new(content);
        let start = content
            .fill_buf()
            .map_err(|error| Error::other(format!("cannot read {}: {error}", found.display())))?;
        let has_todays_columns = start.starts_with(&header);
        if found == path && has_todays_columns {
            keep_foreign_tail(folder, name, position, &header)?;
            let mut file = open(position.length)?;
            file.push(unwritten);
            return Ok(Opened { file, is_whole: true });
        }
        if found == path {
            let why = "has the columns of another release, so it is copied under a new header";
            let aside = folder.rename_aside(name, OLD_COLUMNS)?;
            folder.monitor.send(crate::Message::Note(format!(
                "{} {why}. The original is now {}",
                path.display(),
                aside.display()
            )));
        }
        let mut content = content.chain(unwritten);
        folder.replace(name, |copy| match has_todays_columns {
            true => io::copy(&mut content, copy).map(drop),
            false => copy.write_all(&header).and_then(|()| tables::convert(content, &header, copy)),
        })?;
        let length = folder.file(name)?.metadata().map_err(Error::cannot_write(&path))?.len();
        Ok(Opened { file: open(length)?, is_whole: true })
    }
}

/// Whether a file is missing, or has as much of this header as its length allows.
fn may_begin_with(path: &Path, header: &[u8]) -> bool {
    let mut start = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(header.len() as u64).read_to_end(&mut start));
    header.starts_with(&start)
}

/// What follows a checkpoint's position is about to be cut off. A killed run leaves rows there, which will be written
/// again. If a user has added anything else, a copy of the file is kept.
fn keep_foreign_tail(folder: &Folder, name: &str, position: Position, header: &[u8]) -> Result {
    let path = folder.file(name)?;
    let has_foreign_rows = || -> io::Result<bool> {
        let mut file = std::fs::File::open(&path)?;
        io::Seek::seek(&mut file, io::SeekFrom::Start(position.length))?;
        let columns = header.split(|&byte| byte == b',').count();
        let mut reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(&file);
        let mut row = csv::ByteRecord::new();
        let mut is_last_short = false;
        while reader.read_byte_record(&mut row)? {
            // A power cut can leave zeros in place of the last rows.
            let has_cycle =
                row[0].iter().all(u8::is_ascii_digit) && !row[0].is_empty() || row[0].contains(&0);
            if !has_cycle || row.len() > columns || std::mem::replace(&mut is_last_short, row.len() < columns)
            {
                return Ok(true);
            }
        }
        // A row that a kill has cut short has no line end.
        let mut last = [0];
        io::Seek::seek(&mut file, io::SeekFrom::End(-1))?;
        file.read_exact(&mut last)?;
        Ok(is_last_short && last == *b"\n")
    };
    if header.is_empty() || !has_foreign_rows().map_err(Error::cannot_write(&path))? {
        return Ok(());
    }
    let aside = folder.copy_aside(
        name,
        "changed",
        &mut std::fs::File::open(&path).map_err(Error::cannot_write(&path))?,
    )?;
    folder.monitor.warn(format!(
        "{} has lines that are not the run's. With them it is now {}",
        path.display(),
        aside.display()
    ));
    Ok(())
}
