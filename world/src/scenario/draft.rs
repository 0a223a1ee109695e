//! A scenario for a person to edit: the keys that are set, among all others with their defaults, each explained.
//!
//! The comments come from the table of keys, so they say what the reader does.

use std::fmt::{self, Display, Formatter};

use toml::{Table, Value};

use crate::scenario::Scenario;
use crate::scenario::key::{Key, Shape};
use crate::scenario::write::quoted;

/// The tables that a scenario can have many of.
const LISTS: [&str; 6] = ["species", "bot", "obstacle", "teleporter", "zone", "event"];
/// The tables that few people write by hand. They stand in a draft only if they are set, and then without comments.
const UNEXPLAINED: [&str; 5] = ["tie", "shot", "start", "event.kill", "event.change"];
const WIDTH: usize = 110;
const LEGEND: &str = "A key with # before it is not set, and shows the value that then holds. Lengths are in field \
                      units, and angles in 1256ths of a turn.";

/// It prints as a scenario file.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// Paragraphs for the top of the file.
    pub heading: Vec<String>,
    /// The keys that are set.
    pub keys: Table,
}

impl Draft {
    /// Of the text's comments, those before its first key are kept.
    pub fn parse(text: &str) -> Result<Self, toml::de::Error> {
        let comments = Vec::from_iter(text.lines().map_while(|line| Some(line.strip_prefix('#')?.trim())));
        let heading = comments.split(|line| line.is_empty()).map(|lines| lines.join(" ")).collect();
        Ok(Self { heading, keys: text.parse()? })
    }
}

impl Display for Draft {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for paragraph in &self.heading {
            comment(f, paragraph)?;
            writeln!(f, "#")?;
        }
        comment(f, LEGEND)?;
        let is_f1 = self.keys.get("preset").and_then(Value::as_str) == Some("f1");
        Writer { f, tables: &Scenario::keys(), is_f1 }.table("", Some(&self.keys), true)
    }
}

struct Writer<'a, 'f> {
    f: &'a mut Formatter<'f>,
    tables: &'a [(&'static str, Vec<Key>)],
    is_f1: bool,
}

impl Writer<'_, '_> {
    /// A table and those within it. Without `values` it is only a pattern, all in comments. Only the first table of
    /// a list is `explained`; the others have just the keys that are set.
    fn table(&mut self, path: &str, values: Option<&Table>, explained: bool) -> fmt::Result {
        let (tables, empty) = (self.tables, Table::new());
        let keys = tables.iter().find(|(name, _)| *name == path).map_or(&[][..], |(_, keys)| keys);
        let inner = |&(name, _): &(&'static str, _)| {
            let (outer, last) = name.rsplit_once('.').unwrap_or(("", name));
            (outer == path && !name.is_empty() && !UNEXPLAINED.contains(&name)).then_some((name, last))
        };
        let inner = Vec::from_iter(tables.iter().filter_map(inner));

        let off = if values.is_some() { "" } else { "#" };
        match path {
            "" => writeln!(self.f)?,
            _ if LISTS.contains(&path) => writeln!(self.f, "\n{off}[[{path}]]")?,
            _ => writeln!(self.f, "\n{off}[{path}]")?,
        }
        let given = values.unwrap_or(&empty);
        keys.iter().try_for_each(|key| self.key(key, given.get(key.name), explained))?;
        // Tables whose keys are the user's, such as a bot's memory.
        for (name, value) in given {
            if keys.iter().all(|key| key.name != name) && inner.iter().all(|(_, last)| last != name) {
                writeln!(self.f, "{name} = {value}")?;
            }
        }
        for (name, last) in inner {
            match given.get(last) {
                Some(Value::Array(list)) if !list.is_empty() => (list.iter().enumerate())
                    .try_for_each(|(index, item)| self.table(name, item.as_table(), index == 0))?,
                Some(Value::Table(table)) => self.table(name, Some(table), explained)?,
                _ if !explained => {}
                _ => self.table(name, values.and((!LISTS.contains(&name)).then_some(&empty)), true)?,
            }
        }
        Ok(())
    }

    fn key(&mut self, key: &Key, value: Option<&Value>, explained: bool) -> fmt::Result {
        let default = key.f1.as_ref().filter(|_| self.is_f1).unwrap_or(&key.default);
        // A default can also be the name of another key.
        let is_value = default.parse::<Value>().is_ok();
        if explained {
            let kind =
                if matches!(key.shape, Shape::Bool) { String::new() } else { format!(" ({})", key.kind) };
            let like = if is_value || default.is_empty() {
                String::new()
            } else {
                format!("; `{default}` unless given")
            };
            comment(self.f, &format!("{}{like}{kind}", key.meaning))?;
        }
        match value {
            Some(Value::String(text)) if key.name != "dna" => {
                writeln!(self.f, "{} = {}", key.name, quoted(text))
            }
            Some(value) => writeln!(self.f, "{} = {value}", key.name),
            None if explained && is_value => writeln!(self.f, "#{} = {default}", key.name),
            None if explained => writeln!(self.f, "#{} =", key.name),
            None => Ok(()),
        }
    }
}

/// The text may be a user's, and cannot end its comment.
fn comment(f: &mut Formatter<'_>, text: &str) -> fmt::Result {
    let mut line = String::from("#");
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()) {
        if line.len() > 1 && line.chars().count() + word.chars().count() >= WIDTH {
            writeln!(f, "{line}")?;
            line.truncate(1);
        }
        line.extend([" ", word]);
    }
    writeln!(f, "{line}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, World};

    const TEXT: &str = "# One\n# paragraph.\n#\n# Another.\npreset = 'f1'\nsun.energy = 7\ncosts.dynamic.target = 9\n\
        [[species]]\nname = 'a'\ndna = \"' it's '''\\ncond start 5 .up store stop\"\n\
        [[species]]\nname = 'b'\ndna = '1'\nmutation.rate = 9\n\
        [[bot]]\nspecies = 'b'\nx = 1\ny = 2\nmemory = { '50' = 7 }\n\
        [[bot]]\nspecies = 'b'\nx = 200\ny = 2\n[[tie]]\nfrom = 1\nto = 2\n";

    fn hash(text: &str) -> String {
        World::new(Scenario::parse(text).unwrap(), Options::default()).unwrap().state_hash().to_string()
    }

    #[test]
    fn a_draft_is_the_same_scenario_and_names_every_key() {
        let draft = Draft::parse(TEXT).unwrap().to_string();
        assert_eq!(hash(&draft), hash(TEXT));
        assert!(draft.starts_with("# One paragraph.\n#\n# Another.\n"));
        for key in Scenario::keys()
            .into_iter()
            .filter(|(name, _)| !UNEXPLAINED.contains(name))
            .flat_map(|(_, keys)| keys)
        {
            let assignment = format!("{} =", key.name);
            assert!(
                draft.lines().any(|line| line.trim_start_matches('#').starts_with(&assignment)),
                "{assignment}"
            );
        }
    }

    #[test]
    fn the_values_shown_are_those_that_hold() {
        for text in [TEXT, &TEXT.replace("'f1'", "'default'")] {
            let (draft, mut is_pattern) = (Draft::parse(text).unwrap().to_string(), false);
            let set = draft.lines().map(|line| {
                is_pattern = line.starts_with("#[") || is_pattern && !line.starts_with('[');
                let is_default = !is_pattern && !line.starts_with("# ") && !line.ends_with('=');
                format!("{}\n", line.strip_prefix('#').filter(|_| is_default).unwrap_or(line))
            });
            let set: String = set.collect();
            assert!(set.contains("\nmax_velocity = "));
            assert_eq!(hash(&set), hash(text));
        }
    }
}
