//! A scenario's TOML as a tree in which every value remembers where it was written.

use std::collections::BTreeMap;
use std::fmt;

use toml::de::{DeTable, DeValue};

use super::error::{Place, ScenarioError};

/// The characters without width that the reader drops.
pub(super) const ZERO_WIDTH: [char; 2] = ['\u{200b}', '\u{feff}'];

/// Keys are kept in lower case, so that their case does not matter.
pub(crate) type Entries = BTreeMap<String, Node>;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Value,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Table(Entries),
    Date,
}

impl Value {
    /// A value that a program has given, and that stands in no file.
    pub fn unplaced(self) -> Node {
        Node { value: self, place: Place::Nowhere }
    }
}

impl From<toml::Value> for Value {
    fn from(value: toml::Value) -> Self {
        match value {
            toml::Value::Boolean(value) => Self::Bool(value),
            toml::Value::Integer(value) => Self::Int(value.into()),
            toml::Value::Float(value) => Self::Float(value),
            toml::Value::String(text) => Self::Text(text),
            toml::Value::Datetime(_) => Self::Date,
            toml::Value::Array(items) => {
                Self::List(items.into_iter().map(|item| Self::from(item).unplaced()).collect())
            }
            toml::Value::Table(table) => Self::Table(entries_of(table)),
        }
    }
}

/// The tree of a table that a program has made. Its keys must be in lower case.
pub(crate) fn entries_of(table: toml::Table) -> Entries {
    table.into_iter().map(|(key, value)| (key, Value::from(value).unplaced())).collect()
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(f, "{value}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(text) => write!(f, "\"{text:.60}\""),
            Self::List(items) if items.len() <= 4 => {
                let items: Vec<_> = items.iter().map(|item| item.value.to_string()).collect();
                write!(f, "[{}]", items.join(", "))
            }
            Self::List(items) => write!(f, "a list of {}", items.len()),
            Self::Table(_) => f.write_str("a table"),
            Self::Date => f.write_str("a date"),
        }
    }
}

/// Parses a whole scenario.
pub(crate) fn parse(text: &str) -> Result<Entries, ScenarioError> {
    let text = tidy(text);
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let place = |offset: usize| Place::Line(line_ends.partition_point(|&end| end < offset) + 1);
    let table = DeTable::parse(&text).map_err(|error| {
        let at = error.span().map_or(0, |span| span.start);
        let line_start = text.get(..at).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
        let line = text[line_start..].lines().next().unwrap_or_default().trim();
        let advice = if line.contains('\\') { "; in a path, write / in place of each backslash" } else { "" };
        ScenarioError::new(&place(at), format!("is not TOML: {}, in `{line:.80}`{advice}", error.message()))
    })?;
    convert_table(table.into_inner(), &place)
}

/// Gives text from old editors and from web pages the line ends and blanks that TOML knows.
fn tidy(text: &str) -> String {
    let plain = |c: char| match c {
        '\r' => Some('\n'),
        _ if ZERO_WIDTH.contains(&c) => None,
        _ if c.is_whitespace() && !c.is_ascii() => Some(' '),
        _ => Some(c),
    };
    text.replace("\r\n", "\n").chars().filter_map(plain).collect()
}

fn convert_table(table: DeTable<'_>, place: &dyn Fn(usize) -> Place) -> Result<Entries, ScenarioError> {
    let mut entries = Entries::new();
    for (key, value) in table {
        let here = place(key.span().start);
        let name = key.get_ref().to_ascii_lowercase();
        let node = Node { value: convert(value.into_inner(), place)?, place: here.clone() };
        if let Some(twin) = entries.insert(name.clone(), node) {
            return Err(ScenarioError::at_key(
                &here.max(twin.place),
                name,
                "is given twice, in different letter case",
            ));
        }
    }
    Ok(entries)
}

fn convert(value: DeValue<'_>, place: &dyn Fn(usize) -> Place) -> Result<Value, ScenarioError> {
    Ok(match value {
        DeValue::Boolean(value) => Value::Bool(value),
        DeValue::Integer(value) => i128::from_str_radix(value.as_str(), value.radix())
            .map_or(Value::Float(f64::INFINITY), Value::Int),
        DeValue::Float(value) => Value::Float(value.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Datetime(_) => Value::Date,
        DeValue::Table(table) => Value::Table(convert_table(table, place)?),
        DeValue::Array(items) => Value::List(
            items
                .into_iter()
                .map(|item| {
                    Ok(Node { place: place(item.span().start), value: convert(item.into_inner(), place)? })
                })
                .collect::<Result<_, ScenarioError>>()?,
        ),
    })
}

/// The longest key, `species.NAME.mutation.rate`, has far fewer parts.
const MAX_KEY_PARTS: usize = 16;

/// Applies `KEY=VALUE`.
pub(crate) fn assign(root: &mut Entries, text: &str) -> Result<(), ScenarioError> {
    let (key, node) = assignment(text)?;
    insert(root, key, node)
}

/// The two sides of `KEY=VALUE`. A value that is not TOML counts as text, so a shell needs no quotes around a word.
pub(crate) fn assignment(assignment: &str) -> Result<(&str, Node), ScenarioError> {
    let place = Place::Override(assignment.to_owned());
    let Some((key, text)) =
        assignment.split_once('=').filter(|(key, _)| key.split('.').count() <= MAX_KEY_PARTS)
    else {
        return Err(ScenarioError::new(&place, "write KEY=VALUE, such as physics.max_velocity=60"));
    };
    let value = match DeValue::parse(text.trim()) {
        Ok(value) => convert(value.into_inner(), &|_| place.clone())?,
        Err(_) => Value::Text(text.trim().to_owned()),
    };
    Ok((key.trim(), Node { value, place }))
}

/// Each value of a table and of the tables within it, under its dotted key. So `"sun.energy"` in quotes means the same
/// as without.
pub(crate) fn flatten(prefix: &str, entries: Entries) -> Vec<(String, Node)> {
    let expand = |(key, node): (String, Node)| match node.value {
        Value::Table(inner) => flatten(&format!("{prefix}{key}."), inner),
        _ => vec![(format!("{prefix}{key}"), node)],
    };
    entries.into_iter().flat_map(expand).collect()
}

/// Puts a value under a dotted key.
pub(crate) fn put(entries: &mut Entries, key: &str, node: Node) -> Result<(), ScenarioError> {
    if key.split('.').count() > MAX_KEY_PARTS {
        return Err(ScenarioError::at_key(&node.place, format!("{key:.80}"), "is not a scenario key"));
    }
    insert(entries, key, node)
}

fn insert(entries: &mut Entries, key: &str, node: Node) -> Result<(), ScenarioError> {
    let Some((head, rest)) = key.split_once('.') else {
        entries.insert(key.to_ascii_lowercase(), node);
        return Ok(());
    };
    let table = || Node { value: Value::Table(Entries::new()), place: node.place.clone() };
    match &mut entries.entry(head.to_ascii_lowercase()).or_insert_with(table).value {
        Value::Table(inner) => insert(inner, rest, node),
        Value::List(items) => match select(items, rest) {
            Some((inner, rest)) => insert(inner, rest, node),
            None => Err(ScenarioError::at_key(
                &node.place,
                key,
                format!(
                    "picks no `{head}` of this scenario: write {head}.NAME.KEY, or {head}.1.KEY for the first"
                ),
            )),
        },
        _ => Err(ScenarioError::at_key(&node.place, head, "is a value, not a table of keys")),
    }
}

/// Finds the table of a list that `key` begins with, by name or else by number, and the rest of the key.
fn select<'a, 'k>(items: &'a mut [Node], key: &'k str) -> Option<(&'a mut Entries, &'k str)> {
    let by_name = items.iter().enumerate().filter_map(|(index, item)| {
        let Value::Table(entries) = &item.value else { return None };
        Some((index, key.strip_prefix(&super::species::name_of(entries)?)?.strip_prefix('.')?))
    });
    let (index, rest) = by_name.min_by_key(|(_, rest)| rest.len()).or_else(|| {
        let (number, rest) = key.split_once('.')?;
        Some((number.parse::<usize>().ok()?.checked_sub(1)?, rest))
    })?;
    match &mut items.get_mut(index)?.value {
        Value::Table(entries) => Some((entries, rest)),
        _ => None,
    }
}
