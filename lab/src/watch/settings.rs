//! The settings panel: each key that can change in a running world, with its meaning, its range and its value.

use darwinjit_world::World;
use darwinjit_world::unstable::{Key, Shape, scenario_keys};
use serde::Serialize;
use serde_json::Value;

/// The keys that hold for good once a world has begun.
const FIXED: [&str; 5] = ["preset", "name", "file", "dna", "count"];
const MOST_SPECIES: usize = 100;

#[derive(Serialize)]
pub struct Section {
    title: String,
    keys: Vec<Setting>,
}

#[derive(Serialize)]
struct Setting {
    /// As `--set` takes it.
    key: String,
    name: &'static str,
    meaning: &'static str,
    range: String,
    /// The values to choose from, if there are few.
    choices: Option<&'static [&'static str]>,
    value: String,
}

/// The values of a world, which [`sections`] lays out on the server's thread.
pub fn values(world: &World) -> Value {
    serde_json::json!(world.scenario().current_values())
}

fn section(title: String, prefix: &str, keys: &[Key], values: &Value) -> Section {
    let setting = |key: &Key| Setting {
        key: format!("{prefix}{}", key.name),
        name: key.name,
        meaning: key.meaning,
        range: key.kind.clone(),
        choices: match key.shape {
            Shape::Bool => Some(&["false", "true"]),
            Shape::Word(words) => Some(words),
            _ => None,
        },
        value: match &values[key.name] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            value => value.to_string(),
        },
    };
    Section { title, keys: keys.iter().filter(|key| !FIXED.contains(&key.name)).map(setting).collect() }
}

pub fn sections(values: &Value) -> Vec<Section> {
    let (tables, mut sections) = (scenario_keys(), Vec::new());
    let inner = |values: &Value, path: &str| {
        path.split_terminator('.').fold(values, |table, name| &table[name]).clone()
    };
    for (name, keys) in tables.iter().filter(|(name, _)| inner(values, name).is_object()) {
        let (title, prefix) =
            if name.is_empty() { ("world", String::new()) } else { (*name, format!("{name}.")) };
        sections.push(section(title.to_owned(), &prefix, keys, &inner(values, name)));
    }
    for (number, species) in (1..).zip(values["species"].as_array().into_iter().flatten()).take(MOST_SPECIES)
    {
        for (rest, keys) in
            tables.iter().filter_map(|(name, keys)| Some((name.strip_prefix("species")?, keys)))
        {
            let title =
                format!("species {}{}", species["name"].as_str().unwrap_or(""), rest.replace('.', ": "));
            sections.push(section(
                title,
                &format!("species.#{number}{rest}."),
                keys,
                &inner(species, rest.trim_start_matches('.')),
            ));
        }
    }
    sections
}
