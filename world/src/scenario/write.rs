//! A scenario as TOML with every setting spelt out, which reads back as the same scenario.

use toml_writer::{ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use super::Scenario;
use super::key::Section;
use super::tree::{Entries, Value, ZERO_WIDTH};

/// Settings that the first release did not have, at their defaults. They are left out of the state hash, so that a
/// scenario that does not use them keeps its hash.
const UNHASHED: [&str; 2] = ["full_price = false\n", "solid = false\n"];

impl Scenario {
    /// The text of a scenario file that needs no other file and leans on no default setting.
    pub fn to_toml(&self) -> String {
        let mut text = String::new();
        self.initial().write(&mut text);
        text += "\n[islands]\n";
        self.islands.write(&mut text);
        self.species.iter().for_each(|species| species.write(&mut text));
        text += &self.placed_text;
        self.events.iter().for_each(|event| event.write(&mut text));
        text
    }

    /// What the settings and the events hold in store for a world that has done `cycles`, in no form to be read back.
    pub(crate) fn rules_ahead(&self, cycles: u64) -> String {
        let mut settings = String::new();
        self.settings.write(&mut settings);
        let mut text: String =
            settings.split_inclusive('\n').filter(|line| !UNHASHED.contains(line)).collect();
        if self.islands.count > 1 {
            self.islands.write(&mut text);
        }
        self.events.iter().filter(|event| event.lies_ahead(cycles)).for_each(|event| event.write(&mut text));
        text
    }
}

/// A TOML string. Unusual blanks are escaped, as the reader would make plain ones of them.
pub fn quoted(text: &str) -> String {
    let is_unusual =
        |c: char| !c.is_ascii() && (c.is_control() || c.is_whitespace()) || ZERO_WIDTH.contains(&c);
    let escaped = |c: char| if is_unusual(c) { format!("\\u{:04x}", c as u32) } else { c.to_string() };
    TomlStringBuilder::new(text).as_basic().to_toml_value().chars().map(escaped).collect()
}

/// A line for each value, with dotted keys for nested tables.
pub(super) fn entries(prefix: &str, table: &Entries, text: &mut String) {
    for (key, node) in table {
        let is_bare = TomlKeyBuilder::new(key).as_unquoted().is_some();
        let key = format!("{prefix}{}", if is_bare { key.clone() } else { quoted(key) });
        match &node.value {
            Value::Table(inner) => entries(&(key + "."), inner, text),
            Value::Text(value) => *text += &format!("{key} = {}\n", quoted(value)),
            value => *text += &format!("{key} = {value}\n"),
        }
    }
}

/// The tables of the lists with these names, as they were given.
pub(super) fn lists(root: &Entries, names: &[&str]) -> String {
    let mut text = String::new();
    for name in names {
        let Some(Value::List(items)) = root.get(*name).map(|node| &node.value) else { continue };
        for item in items {
            if let Value::Table(table) = &item.value {
                text += &format!("\n[[{name}]]\n");
                entries("", table, &mut text);
            }
        }
    }
    text
}
