//! Reading scenario and bot files, within limits of size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use darwinjit_compiler::BotFile;
use darwinjit_compiler::unstable::file_kind::other_kind_of_file;

use super::error::{Place, ScenarioError};
use super::tree::{self, Entries, Value};
use super::{dna_text, legacy};

const MIB: u64 = 1 << 20;
pub(crate) const MAX_BOT_BYTES: u64 = 16 * MIB;
pub(crate) const MAX_SCENARIO_BYTES: u64 = 256 * MIB;

/// The bytes of a file, or the reason why they are not to be had.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot read it: {error}{}", path_advice(path)))?;
    if bytes.len() as u64 > limit {
        return Err(format!("it is larger than the limit of {} MiB", limit / MIB));
    }
    Ok(bytes)
}

/// In TOML's double quotes, the backslash in `"bots\tank.txt"` makes a tab. And only Windows parts folders with one.
fn path_advice(path: &Path) -> &'static str {
    let is_suspect = |character: char| character.is_control() || character == '\\' && !cfg!(windows);
    if path.to_string_lossy().contains(is_suspect) {
        "; write / between folders, not a backslash"
    } else {
        ""
    }
}

/// Like [`read`], for a file that no scenario names.
pub(crate) fn read_named(path: &Path, limit: u64) -> Result<Vec<u8>, ScenarioError> {
    read(path, limit)
        .map_err(|why| ScenarioError::new(&Place::Nowhere, why).in_file(&path.display().to_string()))
}

/// Fails if the file is plainly no bot, and says what it is.
pub(crate) fn refuse_other_files(path: &Path, bytes: &[u8]) -> Result<(), ScenarioError> {
    let refuse = |kind| ScenarioError::new(&Place::Nowhere, format!("it is no bot but {kind}"));
    other_kind_of_file(path, bytes)
        .map_or(Ok(()), |kind| Err(refuse(kind).in_file(&path.display().to_string())))
}

pub(crate) fn parse_bot(path: &Path, bytes: &[u8]) -> Result<BotFile, ScenarioError> {
    if is_organism(path, bytes) {
        let dna = legacy::organism(bytes).map_err(|error| error.in_file(&path.display().to_string()))?.dna;
        return Ok(BotFile::new(dna));
    }
    refuse_other_files(path, bytes)?;
    BotFile::from_bytes(bytes).map_err(|error| {
        ScenarioError::new(&Place::Line(error.line()), error.to_string()).in_file(&path.display().to_string())
    })
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|its| its.eq_ignore_ascii_case(extension))
}

/// A saved organism begins with a small count in two bytes. So a bot that is only misnamed still loads as text.
pub(crate) fn is_organism(path: &Path, bytes: &[u8]) -> bool {
    has_extension(path, "dbo") && (bytes.len() < 2 || bytes.iter().take(64).any(|&byte| byte == 0))
}

/// The keys of a species that these bytes stand for. The path only names them, and nothing is read from the disk.
pub(crate) fn keys_in(
    path: &Path,
    bytes: &[u8],
    warnings: &mut Vec<String>,
) -> Result<Entries, ScenarioError> {
    let name = path.display().to_string();
    if is_organism(path, bytes) {
        let organism = legacy::organism(bytes).map_err(|error| error.in_file(&name))?;
        warnings.extend(organism.notes.iter().map(|note| format!("{name}: {note}")));
        return Ok(tree::entries_of(organism.keys));
    }
    let bot = parse_bot(path, bytes)?;
    warnings.extend(remark(&name, &bot));
    let dna =
        dna_text::write_named(bot.dna(), &dna_text::cell_names(&bot, &darwinjit_compiler::decode(bytes)));
    Ok(Entries::from([("dna".to_owned(), Value::Text(dna).unplaced())]))
}

/// The keys of a species that a file stands for. A bot file gives `dna`, and the `.mrate` file beside it gives `mutation`.
pub(crate) fn species_keys(
    path: &Path,
    bytes: &[u8],
    warnings: &mut Vec<String>,
) -> Result<Entries, ScenarioError> {
    let mut keys = keys_in(path, bytes, warnings)?;
    let beside =
        ["mrate", "MRATE"].map(|ending| path.with_extension(ending)).into_iter().find(|path| path.is_file());
    if let Some(path) = beside.filter(|_| !is_organism(path, bytes)) {
        let name = path.display().to_string();
        let (rates, notes) =
            legacy::mrate::read(&read_named(&path, MIB)?).map_err(|error| error.in_file(&name))?;
        warnings.extend(notes.iter().map(|note| format!("{name}: {note}")));
        keys.insert("mutation".to_owned(), Value::Table(tree::entries_of(rates)).unplaced());
    }
    Ok(keys)
}

/// If this is a `.dbo` file, the lines of a `[[species]]` table that make its founders that organism. Each of its bots
/// gets the energy of the species in place of its own, so that a contest stays fair.
pub fn organism_lines(path: &Path) -> Result<Option<String>, ScenarioError> {
    let bytes = read_named(path, MAX_BOT_BYTES)?;
    if !is_organism(path, &bytes) {
        return Ok(None);
    }
    let (mut keys, mut text) = (species_keys(path, &bytes, &mut Vec::new())?, String::new());
    keys.retain(|key, _| key == "bot" || key == "tie");
    if let Some(Value::List(bots)) = keys.get_mut("bot").map(|node| &mut node.value) {
        for bot in bots {
            if let Value::Table(bot) = &mut bot.value {
                bot.remove("energy");
            }
        }
    }
    super::write::entries("", &keys, &mut text);
    Ok(Some(text))
}

/// Loads a bot file as a scenario would. Of a `.dbo` organism it takes the first bot. Beside the bot comes a one-line warning if it has unknown words,
/// or no DNA at all.
pub fn load_bot(path: impl AsRef<Path>) -> Result<(BotFile, Option<String>), ScenarioError> {
    let path = path.as_ref();
    let bot = parse_bot(path, &read_named(path, MAX_BOT_BYTES)?)?;
    let warning = remark(&path.display().to_string(), &bot);
    Ok((bot, warning))
}

/// What is odd about a bot that loads.
pub fn remark(source: &str, bot: &BotFile) -> Option<String> {
    const SHOWN: usize = 3;
    if bot.dna().tokens().is_empty() {
        return Some(format!("{source} is empty, so the bot does nothing"));
    }
    let words = bot.unknown_words();
    let mut list: Vec<_> = words
        .iter()
        .take(SHOWN)
        .map(|word| format!("`{:.30}` (line {})", word.text(), word.line()))
        .collect();
    if words.len() > SHOWN {
        list.push(format!("and {} more", words.len() - SHOWN));
    }
    let cause = match words.iter().any(|word| !word.text().is_ascii() || word.text().contains("\\u{")) {
        true => "; some have characters beyond ASCII, as word processors put in for ' and -",
        false => "",
    };
    (!list.is_empty()).then(|| format!("{source}: unknown words load as 0: {}{cause}", list.join(", ")))
}
