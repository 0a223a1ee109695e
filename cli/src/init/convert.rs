//! Turns a `.set` file into a scenario, and finds the bots that it names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use darwinjit_world::load_bot;
use darwinjit_world::unstable::{Draft, LegacySettings};
use walkdir::WalkDir;

use crate::failure::{Failure, Outcome};

/// A message for the terminal, with its label.
pub type Remark = (&'static str, String);

/// `scenario_folder` is the folder that the scenario will lie in, if that is known.
pub fn convert(
    file: &Path,
    folders: &[PathBuf],
    scenario_folder: Option<&Path>,
) -> Outcome<(Draft, Vec<Remark>)> {
    let settings = read(file)?;
    let index = BotIndex::of(folders, file)?;
    let scenario_folder =
        scenario_folder.and_then(|scenario_folder| Path::new(".").join(scenario_folder).canonicalize().ok());
    let mut remarks = Vec::from_iter(settings.notes.iter().map(|note| ("note", note.clone())));
    let mut locate = |name: &String| {
        let (path, warning) = match index.find(name) {
            Some(path) => match load_bot(path) {
                Ok((_, warning)) => (path_from(scenario_folder.as_deref(), path), warning),
                Err(error) => (path_from(scenario_folder.as_deref(), path), Some(error.to_string())),
            },
            None => {
                let advice = "put it beside the scenario, or name its folder with `--bots`";
                (name.clone(), Some(format!("the bot \"{name}\" was not found: {advice}")))
            }
        };
        remarks.extend(warning.map(|warning| ("warning", warning)));
        path
    };
    let mut draft = settings.draft(&Vec::from_iter(settings.bot_files.iter().map(&mut locate)));
    let source = file.file_name().unwrap_or_default().display();
    draft
        .heading
        .push(format!("Converted from the {} values of the DarwinBots settings {source}.", settings.values));
    draft.heading.extend(settings.notes.iter().map(|note| format!("Note: {note}.")));
    Ok((draft, remarks))
}

fn read(file: &Path) -> Outcome<LegacySettings> {
    let (shown, mut bytes) = (file.display(), Vec::new());
    File::open(file)
        .and_then(|file| file.take(LegacySettings::MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::bad_input(format!("{shown}: cannot read it: {error}")))?;
    if bytes.len() as u64 > LegacySettings::MAX_BYTES {
        let limit = LegacySettings::MAX_BYTES >> 20;
        return Err(Failure::bad_input(format!("{shown}: it is larger than the limit of {limit} MiB")));
    }
    LegacySettings::read(&bytes)
        .map_err(|error| Failure::bad_input(format!("{shown}:{}: {error}", error.line)))
}

/// A bot under the scenario's folder is named from there, so that the two can be moved together.
fn path_from(scenario_folder: Option<&Path>, bot: &Path) -> String {
    // The bot itself may be a link, whose name is the one that counts.
    let folder = bot.parent().and_then(|folder| folder.canonicalize().ok());
    let path = folder.zip(bot.file_name()).map_or(bot.to_owned(), |(folder, name)| folder.join(name));
    let path =
        scenario_folder.and_then(|scenario_folder| path.strip_prefix(scenario_folder).ok()).unwrap_or(&path);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The files among which bots are looked for, with their names. The first that fits is taken.
struct BotIndex(Vec<(String, PathBuf)>);

impl BotIndex {
    fn of(folders: &[PathBuf], settings: &Path) -> Outcome<Self> {
        if let Some(folder) = folders.iter().find(|folder| !folder.is_dir()) {
            return Err(Failure::bad_input(format!(
                "`--bots` takes a folder, and {} is none",
                folder.display()
            )));
        }
        let beside = WalkDir::new(Path::new(".").join(settings.parent().unwrap_or(settings))).max_depth(1);
        let mut files = Vec::new();
        for walk in folders.iter().map(WalkDir::new).chain([beside]) {
            let entries = walk.sort_by_file_name().into_iter().flatten();
            let mut found = Vec::from_iter(entries.filter(|entry| !entry.file_type().is_dir()));
            found.sort_by_key(walkdir::DirEntry::depth);
            files.extend(
                found
                    .into_iter()
                    .map(|entry| (entry.file_name().to_string_lossy().into(), entry.into_path())),
            );
        }
        Ok(Self(files))
    }

    /// Looks for the exact name, and then for one in another letter case, as Windows ignores that. DarwinBots wrote the
    /// name in the code page of its machine, so letters beyond ASCII may be lost. Then any such letters match, provided
    /// that only one name fits.
    fn find(&self, wanted: &str) -> Option<&Path> {
        let fitting = |form: fn(&str) -> String| {
            let wanted = form(wanted);
            self.0.iter().filter(move |(name, _)| form(name) == wanted)
        };
        let by_ascii_pattern = || {
            let first =
                fitting(ascii_pattern).next().filter(|_| wanted.contains(char::REPLACEMENT_CHARACTER))?;
            fitting(ascii_pattern).all(|(name, _)| *name == first.0).then_some(first)
        };
        let found = fitting(str::to_owned)
            .next()
            .or_else(|| fitting(str::to_lowercase).next())
            .or_else(by_ascii_pattern);
        found.map(|(_, path)| path.as_path())
    }
}

/// The name in lower case, with one mark for each run of letters beyond ASCII.
fn ascii_pattern(name: &str) -> String {
    let mark = |c: char| if c.is_ascii() { c.to_ascii_lowercase() } else { char::REPLACEMENT_CHARACTER };
    let mut chars = Vec::from_iter(name.chars().map(mark));
    chars.dedup_by(|a, b| !a.is_ascii() && a == b);
    chars.into_iter().collect()
}
