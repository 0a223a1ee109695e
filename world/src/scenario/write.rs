//! A scenario as TOML with every setting spelt out, which reads back as the same scenario.

use toml_writer::{ToTomlValue, TomlKeyBuilder, TomlStringBuilder};

use super::key::Section;
use super::tree::{Entries, Node, Value, ZERO_WIDTH};
use super::{Moment, Scenario};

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
        if self.start.cycle > 0 || self.start.last_id > 0 || self.start.day_clock > 0 {
            text += "\n[start]\n";
            self.start.write(&mut text);
        }
        self.given_species[..self.first_species]
            .iter()
            .for_each(|species| species.write("[[species]]", &mut text));
        for (number, changes) in &self.island_changes {
            text += &format!("\n[[island]]\nnumber = {number}\n{}", changes.text);
        }
        text += &self.placed_text;
        text.extend(self.events.iter().map(|event| event.text.as_str()));
        text
    }

    /// Forgets what the species' authors call their cells, which has no effect on a run.
    #[doc(hidden)]
    pub fn forget_cell_names(&mut self) {
        self.given_species.iter_mut().for_each(|species| species.cell_names = Default::default());
    }

    /// The values in force now, as TOML: the settings, and a `[[species]]` table for each species.
    #[doc(hidden)]
    pub fn current_values(&self) -> toml::Table {
        let mut text = String::new();
        self.settings.write(&mut text);
        for species in &self.species {
            let (mut keys, no_dna) = (species.clone(), darwinjit_compiler::Dna::from_tokens(Vec::new()));
            (keys.dna, keys.organism_text) = (no_dna, Default::default());
            keys.write("[[species]]", &mut text);
        }
        text.parse().unwrap_or_default()
    }

    /// What the settings and the events hold in store for a world, in no form to be read back.
    pub(crate) fn rules_ahead(&self, now: Moment) -> String {
        let mut settings = String::new();
        self.settings.write(&mut settings);
        let mut text: String =
            settings.split_inclusive('\n').filter(|line| !UNHASHED.contains(line)).collect();
        if self.islands.count > 1 {
            self.islands.write(&mut text);
        }
        let ahead = self.events.iter().enumerate().filter(|(index, event)| event.lies_ahead(*index, now));
        text.extend(ahead.map(|(_, event)| event.text.as_str()));
        for (index, species) in self.species.iter().enumerate() {
            text += &species.organism_text;
            text.extend((!species.is_present).then(|| format!("absent {index}\n")));
        }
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

fn key(name: &str) -> String {
    if TomlKeyBuilder::new(name).as_unquoted().is_some() { name.to_owned() } else { quoted(name) }
}

/// A value on one line.
fn inline(value: &Value) -> String {
    match value {
        Value::Text(text) => quoted(text),
        Value::List(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(|item| inline(&item.value))).join(", "))
        }
        Value::Table(table) => {
            let pairs = table.iter().map(|(name, node)| format!("{} = {}", key(name), inline(&node.value)));
            format!("{{ {} }}", Vec::from_iter(pairs).join(", "))
        }
        value => value.to_string(),
    }
}

/// A line for each value, with dotted keys for nested tables. A bot's cells all stand on one line.
pub(super) fn entries(prefix: &str, table: &Entries, text: &mut String) {
    for (name, node) in table {
        let path = format!("{prefix}{}", key(name));
        match &node.value {
            Value::Table(inner) if !inner.is_empty() && name != "memory" => {
                entries(&(path + "."), inner, text)
            }
            Value::List(items) if matches!(items.first(), Some(Node { value: Value::Table(_), .. })) => {
                let lines: String =
                    items.iter().map(|item| format!("    {},\n", inline(&item.value))).collect();
                *text += &format!("{path} = [\n{lines}]\n");
            }
            value => *text += &format!("{path} = {}\n", inline(value)),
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
