//! New values for settings and for the keys of species: the table `set` of an event or of an island.

use std::collections::BTreeMap;

use super::error::ScenarioError;
use super::table::Table;
use super::tree::{self, Entries, Node, Value};
use super::{Rates, Settings, Species, rates, write};

/// All of them have been checked.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    settings: Entries,
    /// By the index of the species.
    pub species: BTreeMap<usize, Entries>,
    /// The lines that say the same in a scenario.
    pub text: String,
}

/// When the changes are made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    BeforeFounding,
    Running,
}

impl Changes {
    /// Reads the table `set` out of another.
    pub(super) fn read(
        outer: &mut Table,
        stage: Stage,
        settings: &Settings,
        species: &[Species],
    ) -> Result<Self, ScenarioError> {
        const FIXED: [&str; 11] = [
            "preset",
            "islands",
            "island",
            "start",
            "bot",
            "tie",
            "shot",
            "obstacle",
            "teleporter",
            "zone",
            "event",
        ];
        let mut changes = Self::default();
        for (key, node) in tree::flatten("", outer.table("set")?.drain()) {
            let (head, rest) = key.split_once('.').unwrap_or((&key, ""));
            let head = head.to_ascii_lowercase();
            if FIXED.contains(&head.as_str()) {
                let complaint =
                    "cannot change once a world has begun; the seed, the world's rules and species can";
                return Err(ScenarioError::at_key(&node.place, head, complaint));
            } else if head == "species" {
                let (index, key) = choose(species, rest, &node)?;
                refuse_fixed(key, stage, &node)?;
                tree::put(changes.species.entry(index).or_default(), key, node)?;
            } else {
                tree::put(&mut changes.settings, &key, node)?;
            }
        }
        settings.clone().update(Table::root(changes.settings.clone()))?;
        write::entries("set.", &changes.settings, &mut changes.text);
        for (&index, keys) in &changes.species {
            species[index].clone().update(&mut Table::under("species", keys.clone()))?;
            write::entries(&format!("set.species.{}.", label(species, index)), keys, &mut changes.text);
        }
        Ok(changes)
    }

    pub fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.species.is_empty()
    }

    /// Whether it sets a key of the settings, given by its parts.
    pub fn sets(&self, path: &[&str]) -> bool {
        let mut table = Some(&self.settings);
        path.iter().all(|&part| {
            let node = table.and_then(|table| table.get(part));
            table =
                node.and_then(|node| if let Value::Table(inner) = &node.value { Some(inner) } else { None });
            node.is_some()
        })
    }

    pub(super) fn apply(&self, settings: &mut Settings) {
        settings.update(Table::root(self.settings.clone())).expect("changes are checked when they are read");
    }

    pub(super) fn apply_to_species(&self, species: &mut [Species]) {
        for (&index, keys) in &self.species {
            species[index]
                .update(&mut Table::root(keys.clone()))
                .expect("changes are checked when they are read");
        }
    }
}

/// What the changes to a species make of one member's own rates, or `None` if they leave rates alone.
pub(crate) fn changed_rates(keys: &Entries, own: &Rates) -> Option<Rates> {
    let Value::Table(mutation) = &keys.get("mutation")?.value else { return None };
    rates::updated(own.clone(), Table::root(mutation.clone())).ok()
}

/// The species that a key such as `alga.mutation.rate` begins with, by name or else by number, and the rest of the key.
/// The keys of a file have lost their letter case, so that counts only where it tells two names apart.
fn choose<'k>(species: &[Species], key: &'k str, node: &Node) -> Result<(usize, &'k str), ScenarioError> {
    let rest_after = |name: &str| {
        let (start, rest) = key.split_at_checked(name.len())?;
        rest.strip_prefix('.').filter(|_| start.eq_ignore_ascii_case(name))
    };
    let named =
        species.iter().enumerate().filter_map(|(index, species)| Some((index, rest_after(&species.name)?)));
    let numbered = || {
        let (number, rest) = key.split_once('.')?;
        let index = number.trim_start_matches('#').parse::<usize>().ok()?.checked_sub(1)?;
        (index < species.len()).then_some((index, rest))
    };
    let by_name = named.min_by_key(|&(index, rest)| (rest.len(), !key.starts_with(&species[index].name)));
    by_name.filter(|_| !key.starts_with('#') || numbered().is_none()).or_else(numbered).ok_or_else(|| {
        let complaint =
            "picks no species of this scenario: write species.NAME.KEY, or species.1.KEY for the first";
        ScenarioError::at_key(&node.place, format!("species.{key:.80}"), complaint)
    })
}

/// How a key names a species, so that [`choose`] finds it again whatever species are added later.
fn label(species: &[Species], index: usize) -> String {
    let name = &species[index].name;
    let is_plain =
        name.bytes().all(|byte| byte.is_ascii_lowercase() || b"-_ ".contains(&byte)) && !name.is_empty();
    write::quoted(&if is_plain { name.clone() } else { format!("#{}", index + 1) })
}

fn refuse_fixed(key: &str, stage: Stage, node: &Node) -> Result<(), ScenarioError> {
    let complaint = match key.to_ascii_lowercase().as_str() {
        "name" => "cannot change",
        "file" | "dna" => "cannot change; an event's `change` gives bots other DNA",
        "count" if stage == Stage::Running => {
            "cannot change once a world has begun; an event's `add` brings in founders"
        }
        _ => return Ok(()),
    };
    Err(ScenarioError::at_key(&node.place, format!("species.{key}"), complaint))
}
