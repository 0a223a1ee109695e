//! The fighters: finding their files, and naming them.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use darwinjit_compiler::unstable::file_kind::{holds_no_dna, other_kind_of_file};
use darwinjit_compiler::{BotFile, Dna, MAX_FILE_BYTES, decode};
use darwinjit_runtime::mix;
use darwinjit_world::load_bot;
use darwinjit_world::unstable::organism_lines;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::monitor::{Message, Monitor};
use crate::source::has_extension;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fighter {
    /// No two fighters of a contest have the same name, unless one has replaced the other.
    pub name: String,
    #[serde(with = "as_text")]
    pub dna: Dna,
    /// For a `.dbo` file, the lines of a `[[species]]` table that make each founder that organism.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub organism: String,
    /// The index of the fighter whose place it has taken in a league.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<usize>,
    #[serde(skip)]
    pub file: Option<PathBuf>,
}

/// Where a fighter was read from makes no difference.
impl PartialEq for Fighter {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.dna, &self.organism, self.replaces)
            == (&other.name, &other.dna, &other.organism, other.replaces)
    }
}

mod as_text {
    use serde::{Deserializer, Serializer};

    use super::*;

    pub fn serialize<S: Serializer>(dna: &Dna, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(dna)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Dna, D::Error> {
        let bot = BotFile::parse(&String::deserialize(from)?).map_err(serde::de::Error::custom)?;
        Ok(bot.dna().clone())
    }
}

impl Fighter {
    pub fn new(name: &str, dna: &Dna) -> Self {
        Self { name: name.to_owned(), dna: dna.clone(), organism: String::new(), replaces: None, file: None }
    }

    /// A hash of its tokens. Seeds and the seeding order come from this, so its name and comments cannot affect a result.
    pub fn digest(&self) -> u64 {
        let tokens = self.dna.tokens().iter();
        let words = tokens.map(|token| (token.class() as u64) << 16 | u64::from(token.value() as u16));
        words.chain(self.organism.bytes().map(u64::from)).fold(0, mix)
    }
}

/// A fighter, or a folder of them, as the user has named it.
#[derive(Clone, Debug)]
pub enum Entrant {
    Bot(String, Dna),
    File(PathBuf),
    FileOrFolder(PathBuf),
}

/// A bot from a file is named after the file. If a name is taken, a number is put after it.
pub fn load(entrants: &[Entrant], monitor: &Monitor) -> Result<Vec<Fighter>> {
    let (mut fighters, mut taken) = (Vec::new(), HashSet::new());
    let mut enter = |name: &str, dna: &Dna, organism: String, file: Option<&PathBuf>| {
        let mut names =
            std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
        let unique = names.find(|name| taken.insert(name.clone())).expect("the numbers do not end");
        if let Some(file) = file.filter(|_| unique != name) {
            monitor.send(Message::Note(format!(
                "{} fights as \"{unique}\", since its name is taken",
                file.display()
            )));
        }
        fighters.push(Fighter { organism, file: file.cloned(), ..Fighter::new(&unique, dna) });
    };
    for entrant in entrants {
        let files = match entrant {
            Entrant::Bot(name, dna) => {
                enter(name, dna, String::new(), None);
                continue;
            }
            Entrant::FileOrFolder(folder) if folder.is_dir() => bots_in(folder, monitor)?,
            Entrant::File(file) | Entrant::FileOrFolder(file) => vec![file.clone()],
        };
        for file in files {
            let (bot, warning) = load_bot(&file)?;
            monitor.warn_of_input(warning);
            enter(
                &file.file_stem().unwrap_or_default().to_string_lossy(),
                bot.dna(),
                organism_lines(&file)?.unwrap_or_default(),
                Some(&file),
            );
        }
    }
    Ok(fighters)
}

/// Adds newcomers to a league's fighters. One with the name of a fighter replaces it, unless it is the same bot.
pub fn admit(fighters: &mut Vec<Fighter>, newcomers: Vec<Fighter>, monitor: &Monitor) {
    for newcomer in newcomers {
        let replaces = fighters.iter().rposition(|fighter| fighter.name == newcomer.name);
        let note = match replaces.map(|old| &fighters[old]) {
            Some(old) if (&old.dna, &old.organism) == (&newcomer.dna, &newcomer.organism) => {
                monitor.send(Message::Note(format!("{} is in the league already", newcomer.name)));
                continue;
            }
            Some(_) => "replaces the bot of that name",
            None => "enters the league",
        };
        monitor.send(Message::Note(format!("{} {note}", newcomer.name)));
        fighters.push(Fighter { replaces, ..newcomer });
    }
}

/// The `.txt` and `.dbo` files of a folder that hold bots, in the order of their names.
fn bots_in(folder: &Path, monitor: &Monitor) -> Result<Vec<PathBuf>> {
    let listing = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        listing.map_err(|error| Error::bad_input(format!("cannot read {}: {error}", folder.display())))?;
    // Hidden files belong to editors or to macOS.
    files.retain(|path| {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && !path.is_dir() && (has_extension(path, "txt") || has_extension(path, "dbo"))
    });
    files.sort_by_cached_key(|path| {
        (natural(&path.file_stem().unwrap_or_default().to_string_lossy()), path.clone())
    });
    files.retain(|path| {
        let other = other_content(path).filter(|_| !has_extension(path, "dbo"));
        other.inspect(|kind| monitor.warn(format!("{} is left out, as it is {kind}", path.display())));
        other.is_none()
    });
    if files.is_empty() {
        return Err(Error::bad_input(format!("{} holds no bot files, which end in .txt", folder.display())));
    }
    Ok(files)
}

/// What a file in a folder of bots holds, if that is no bot. One that cannot be read counts as a bot, so that its error is
/// reported.
fn other_content(path: &Path) -> Option<&'static str> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64).read_to_end(&mut bytes)).ok()?;
    let kind = if bytes.is_empty() { "empty" } else { "text without any DNA" };
    other_kind_of_file(path, &bytes).or_else(|| holds_no_dna(&decode(&bytes)).then_some(kind))
}

/// Sorts as a file manager does: without regard to case, and with 2 before 10.
fn natural(name: &str) -> String {
    let chars: Vec<char> = name.to_lowercase().chars().collect();
    let pieces = chars.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).map(String::from_iter);
    let pad = |piece: String| {
        if piece.starts_with(|c: char| c.is_ascii_digit()) { format!("{piece:0>20}") } else { piece }
    };
    pieces.map(pad).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_sort_by_value() {
        let mut names = ["b", "10-x", "A 10", "2-x", "a 9"];
        names.sort_by_key(|name| super::natural(name));
        assert_eq!(names, ["2-x", "10-x", "a 9", "A 10", "b"]);
    }
}
