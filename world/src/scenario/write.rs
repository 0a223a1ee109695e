//! A scenario as TOML with every setting spelt out, which reads back as the same scenario.

use std::fmt::Write;

use super::Scenario;
use super::key::Section;
use super::tree::{Entries, Value};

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
        let mut text = String::new();
        self.settings.write(&mut text);
        if self.islands.count > 1 {
            self.islands.write(&mut text);
        }
        self.events.iter().filter(|event| event.lies_ahead(cycles)).for_each(|event| event.write(&mut text));
        text
    }
}

/// A TOML string. Unusual blanks are escaped, as the reader would make plain ones of them.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            ' ' => quoted.push(c),
            _ if c.is_control() || c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}') => {
                write!(quoted, "\\u{:04x}", c as u32).expect("a string takes any text");
            }
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// A line for each value, with dotted keys for nested tables.
pub(super) fn entries(prefix: &str, table: &Entries, text: &mut String) {
    for (key, node) in table {
        let is_bare = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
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
