//! The `[[event]]` tables of a scenario: what happens to a world between two cycles.

use std::collections::HashMap;

use super::error::{Place, ScenarioError};
use super::key::{Bounds, Key, Section, Setting, UNLIMITED, section};
use super::settings::Preset;
use super::table::Table;
use super::tree::{self, Entries, Node, Value};
use super::{Settings, write};

section!(EventKeys {
    at: Option<i64> = None, in (0, UNLIMITED); "it happens once this many cycles are done; `every` unless given"
    every: Option<i64> = None, in (1, UNLIMITED); "it happens again after every so many cycles"
    until: Option<i64> = None, in (0, UNLIMITED); "it happens no later than this"
    add: Option<String> = None; "the name of a species, of which founders are added"
    count: u32 = 5, in (0, 1_000_000); "how many founders"
});

#[derive(Clone, Debug)]
pub(crate) struct Event {
    keys: EventKeys,
    /// The settings that it changes, all of them checked.
    changes: Entries,
    /// An index into the scenario's species, and the number of founders.
    pub addition: Option<(usize, u32)>,
}

impl Event {
    pub(super) fn keys() -> Vec<(&'static str, Vec<Key>)> {
        vec![("event", EventKeys::keys())]
    }

    pub(super) fn read(
        mut table: Table,
        settings: &Settings,
        species: &HashMap<&str, usize>,
    ) -> Result<Self, ScenarioError> {
        let [add_place, until_place] = ["add", "until"].map(|key| table.place_of(key));
        let mut keys = EventKeys::read(&mut table)?;
        let mut changes = Entries::new();
        // A key in quotes, such as "sun.energy", means the same as one without.
        for (key, node) in table.table("set")?.drain() {
            tree::merge(&mut changes, &key, node)?;
        }
        table.finish()?;
        keys.at = Some(table.require("at", keys.at.or(keys.every))?);
        if keys.until.is_some_and(|until| Some(until) < keys.at) {
            return Err(table.error(&until_place, "until", "comes before the event first happens"));
        }
        if keys.add.is_none() && changes.is_empty() {
            return Err(table.error(&add_place, "add", "or `set` is required"));
        }
        let find = |name: &str| {
            let complaint = format!("must be the name of a [[species]], not \"{name:.60}\"");
            species.get(name).copied().ok_or_else(|| table.error(&add_place, "add", complaint))
        };
        let addition = keys.add.as_deref().map(find).transpose()?.map(|species| (species, keys.count));
        Self { keys, changes, addition }.checked(settings)
    }

    /// The event that makes these assignments, each `KEY=VALUE`, once `cycles` are done.
    pub fn assigning(
        cycles: u64,
        assignments: &[String],
        settings: &Settings,
    ) -> Result<Self, ScenarioError> {
        let mut changes = Entries::new();
        assignments.iter().try_for_each(|assignment| tree::assign(&mut changes, assignment))?;
        let keys = EventKeys { at: Some(cycles as i64), every: None, until: None, add: None, count: 0 };
        Self { keys, changes, addition: None }.checked(settings)
    }

    fn checked(self, settings: &Settings) -> Result<Self, ScenarioError> {
        const FIXED: [&str; 7] = ["preset", "islands", "species", "bot", "obstacle", "teleporter", "event"];
        if let Some((key, node)) = self.changes.iter().find(|(key, _)| FIXED.contains(&key.as_str())) {
            let complaint = "cannot change once a world has begun; the seed and the world's rules can";
            return Err(ScenarioError::at_key(first_place(node), key, complaint));
        }
        settings.clone().update(Table::root(self.changes.clone()))?;
        Ok(self)
    }

    /// The last time that it has happened or happens, up to when `cycles` are done.
    pub fn latest(&self, cycles: u64) -> Option<u64> {
        let (at, until) = (self.keys.at? as u64, self.keys.until.map_or(u64::MAX, |until| until as u64));
        let since = cycles.min(until).checked_sub(at)?;
        Some(at + self.keys.every.map_or(0, |every| since - since % every as u64))
    }

    /// Whether it is yet to happen, or to happen again, in a world that has done `cycles`.
    pub fn lies_ahead(&self, cycles: u64) -> bool {
        self.latest(u64::MAX) >= Some(cycles)
    }

    pub fn changes_settings(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Whether it sets a key, given by its parts.
    pub fn sets(&self, path: &[&str]) -> bool {
        let mut table = Some(&self.changes);
        path.iter().all(|&part| {
            let node = table.and_then(|table| table.get(part));
            table =
                node.and_then(|node| if let Value::Table(inner) = &node.value { Some(inner) } else { None });
            node.is_some()
        })
    }

    pub(super) fn change(&self, settings: &mut Settings) {
        settings.update(Table::root(self.changes.clone())).expect("an event is checked when it is made");
    }

    pub fn write(&self, text: &mut String) {
        *text += "\n[[event]]\n";
        let mut keys = String::new();
        self.keys.write(&mut keys);
        text.extend(
            keys.split_inclusive('\n').filter(|line| self.addition.is_some() || !line.starts_with("count")),
        );
        write::entries("set.", &self.changes, text);
    }
}

fn first_place(node: &Node) -> &Place {
    match &node.value {
        Value::Table(inner) => inner.values().next().map_or(&node.place, first_place),
        _ => &node.place,
    }
}
