//! The fighters: finding their files, and naming them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use darwinjit_compiler::{BotFile, Dna};
use darwinjit_runtime::mix;
use darwinjit_world::load_bot;
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fighter {
    /// Unique in a contest.
    pub name: String,
    #[serde(with = "as_text")]
    pub dna: Dna,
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
    /// Stands for the fighter in seeds and draws, so that neither its name nor its comments sway a result.
    pub fn digest(&self) -> u64 {
        let tokens = self.dna.tokens().iter();
        tokens.fold(0, |digest, token| {
            mix(digest, (token.class() as u64) << 16 | u64::from(token.value() as u16))
        })
    }
}

/// Each is named after its file. If that name is taken, a number is put after it.
pub fn load(files: &[PathBuf], warnings: &mut Vec<String>) -> Outcome<Vec<Fighter>> {
    let mut taken = HashSet::new();
    let load = |file: &PathBuf| {
        let (bot, warning) = load_bot(file)?;
        warnings.extend(warning);
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let mut names =
            std::iter::once(stem.to_string()).chain((2..).map(|number| format!("{stem} {number}")));
        let name = names.find(|name| taken.insert(name.clone())).expect("the numbers do not end");
        Ok(Fighter { name, dna: bot.dna().clone() })
    };
    files.iter().map(load).collect()
}

/// The paths, with each folder replaced by the bot files in it.
pub fn files(paths: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    let expand = |path: &PathBuf| if path.is_dir() { bots_in(path) } else { Ok(vec![path.clone()]) };
    Ok(paths.iter().map(expand).collect::<Outcome<Vec<_>>>()?.concat())
}

fn bots_in(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let listing = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        listing.map_err(|error| Failure::bad_input(format!("cannot read {}: {error}", folder.display())))?;
    // Hidden files are editors' and macOS's own.
    files.retain(|path| {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !is_hidden && !path.is_dir() && path.extension().is_some_and(|end| end.eq_ignore_ascii_case("txt"))
    });
    if files.is_empty() {
        return Err(Failure::bad_input(format!(
            "{} holds no bot files, which end in .txt",
            folder.display()
        )));
    }
    files.sort_by_cached_key(|path| {
        (natural(&path.file_stem().unwrap_or_default().to_string_lossy()), path.clone())
    });
    Ok(files)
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
