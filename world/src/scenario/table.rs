//! Takes typed values out of one table of the tree, and objects to whatever is left over.

use super::error::{Place, ScenarioError};
use super::key::{Bounds, Setting};
use super::tree::{Entries, Node, Value};

pub(crate) struct Table {
    /// The keys that lead here, each followed by a dot.
    prefix: String,
    entries: Entries,
    place: Place,
    asked: Vec<&'static str>,
}

impl Table {
    pub fn root(entries: Entries) -> Self {
        Self { prefix: String::new(), entries, place: Place::Nowhere, asked: Vec::new() }
    }

    /// A table that is to be read as if it stood under these keys, such as `species.mutation`.
    pub fn under(path: &str, entries: Entries) -> Self {
        Self { prefix: format!("{path}."), ..Self::root(entries) }
    }

    /// An empty table at the same place, for making errors after this one has been used up.
    pub fn without_entries(&self) -> Self {
        Self {
            prefix: self.prefix.clone(),
            entries: Entries::new(),
            place: self.place.clone(),
            asked: Vec::new(),
        }
    }

    /// What has not been taken yet.
    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    /// Adds the entries whose keys it lacks.
    pub fn fill_in(&mut self, defaults: Entries) {
        for (key, node) in defaults {
            self.entries.entry(key).or_insert(node);
        }
    }

    /// Where `key` stands, or this table if the key is absent or taken.
    pub fn place_of(&self, key: &str) -> Place {
        self.entries.get(key).map_or(&self.place, |node| &node.place).clone()
    }

    pub fn path(&self, key: &str) -> String {
        format!("{}{key}", self.prefix)
    }

    pub fn error(&self, place: &Place, key: &str, message: impl Into<String>) -> ScenarioError {
        ScenarioError::at_key(place, self.path(key), message)
    }

    fn take(&mut self, key: &'static str) -> Option<Node> {
        self.asked.push(key);
        self.entries.remove(key)
    }

    pub fn get<T: Setting>(&mut self, key: &'static str, bounds: Bounds) -> Result<Option<T>, ScenarioError> {
        self.take(key).map(|node| self.convert(key, &node, bounds)).transpose()
    }

    pub fn convert<T: Setting>(&self, key: &str, node: &Node, bounds: Bounds) -> Result<T, ScenarioError> {
        T::read(&node.value, bounds).ok_or_else(|| {
            self.error(&node.place, key, format!("must be {}, not {}", T::kind(bounds), node.value))
        })
    }

    pub fn require<T>(&self, key: &str, value: Option<T>) -> Result<T, ScenarioError> {
        value.ok_or_else(|| self.error(&self.place, key, "is required"))
    }

    /// The table under `key`, empty if there is none.
    pub fn table(&mut self, key: &'static str) -> Result<Table, ScenarioError> {
        let empty = Node { value: Value::Table(Entries::new()), place: self.place.clone() };
        let node = self.take(key).unwrap_or(empty);
        self.nested(key, node, "must be a table of keys")
    }

    /// The table under `key`, if there is one.
    pub fn optional_table(&mut self, key: &'static str) -> Result<Option<Table>, ScenarioError> {
        self.take(key).map(|node| self.nested(key, node, "must be a table of keys")).transpose()
    }

    /// The tables of the list `[[key]]`.
    pub fn tables(&mut self, key: &'static str) -> Result<Vec<Table>, ScenarioError> {
        let complaint = format!("must be a list of tables, each headed [[{key}]]");
        match self.take(key) {
            None => Ok(Vec::new()),
            Some(Node { value: Value::List(items), .. }) => {
                items.into_iter().map(|item| self.nested(key, item, &complaint)).collect()
            }
            Some(node) => Err(self.error(&node.place, key, complaint)),
        }
    }

    fn nested(&self, key: &str, node: Node, complaint: &str) -> Result<Table, ScenarioError> {
        match node.value {
            Value::Table(entries) => {
                Ok(Table { prefix: self.path(key) + ".", entries, place: node.place, asked: Vec::new() })
            }
            _ => Err(self.error(&node.place, key, complaint)),
        }
    }

    /// Takes every entry, for a table whose keys are the user's.
    pub fn drain(&mut self) -> Entries {
        std::mem::take(&mut self.entries)
    }

    /// Fails if a key was never asked for.
    pub fn finish(&self) -> Result<(), ScenarioError> {
        let Some((key, node)) = self.entries.iter().min_by_key(|(_, node)| &node.place) else {
            return Ok(());
        };
        let key = format!("{key:.80}");
        let nearest = self.asked.iter().map(|known| (strsim::jaro_winkler(&key, known), known));
        let advice = match nearest.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((likeness, known)) if likeness > 0.8 => format!("did you mean `{}`?", self.path(known)),
            _ => format!("the keys here are {}", self.asked.join(", ")),
        };
        Err(self.error(&node.place, &key, format!("is not a scenario key; {advice}")))
    }
}
