//! DarwinBots' own files. Each is turned into the keys of a scenario.
//!
//! In a `.set` file of DarwinBots 2.42 to 2.48, only its position says what a value means, so the reader is the list of
//! values in their order. Each release added its own at the end, and a file may stop wherever one did.

pub(crate) mod mrate;
mod parts;
mod saves;
mod sheet;
mod values;

use std::collections::HashSet;

use self::parts::Reader;
pub(crate) use self::saves::{MAX_SAVE_BYTES, organism, saved_world};
pub use self::values::SetError;
use crate::scenario::Draft;

/// A `.set` file, read.
#[derive(Clone, Debug)]
pub struct LegacySettings {
    /// Its species have neither a name nor DNA yet.
    draft: Draft,
    /// The name of each species' bot file. A letter beyond ASCII is U+FFFD, unless the file was saved as Unicode.
    pub bot_files: Vec<String>,
    /// What the file holds and the scenario does not, or not as it stands.
    pub notes: Vec<String>,
    /// How many values the file has.
    pub values: usize,
}

impl LegacySettings {
    /// The largest file that is read. One with 100 species and 1000 obstacles has a fortieth of it.
    pub const MAX_BYTES: u64 = 4 << 20;

    /// Reads a file's bytes.
    pub fn read(bytes: &[u8]) -> Result<Self, SetError> {
        let text = darwinjit_compiler::decode(bytes);
        let mut reader = Reader::new(&text);
        reader.read()?;
        let Reader { values, sheet, bot_files, .. } = reader;
        let draft = Draft { heading: Vec::new(), keys: sheet.keys };
        Ok(Self { draft, bot_files, notes: sheet.notes, values: values.count })
    }

    /// The scenario, given the path of each of the [`bot_files`](Self::bot_files) from the scenario's folder.
    /// A species is named after its file. If that name is taken, a number is put after it.
    pub fn draft(&self, paths: &[String]) -> Draft {
        let (mut draft, mut taken) = (self.draft.clone(), HashSet::new());
        let tables = draft.keys["species"].as_array_mut().into_iter().flatten();
        for (species, path) in tables.filter_map(|species| species.as_table_mut()).zip(paths) {
            let file = path.rsplit('/').next().unwrap_or(path);
            let stem = file.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("txt"));
            let stem = stem.map_or(file, |(stem, _)| stem);
            let mut names =
                std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem} {number}")));
            let name = names.find(|name| taken.insert(name.clone())).unwrap_or_default();
            species.extend(
                [("name".to_owned(), name), ("file".to_owned(), path.clone())]
                    .map(|(key, text)| (key, text.into())),
            );
        }
        draft
    }
}
