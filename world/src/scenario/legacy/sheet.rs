//! Collects the keys of a converted scenario, and holds each within its range.

use std::collections::HashMap;

use toml::{Table, Value};

use crate::scenario::Scenario;
use crate::scenario::key::{Key, Shape};

/// Keys are given by their whole path, as in `species.mutation.rate`. `None` sets nothing.
pub(super) struct Sheet {
    known: HashMap<String, Key>,
    pub keys: Table,
    /// Which table of a list, such as `species`, is meant. It is added if it is the next.
    pub item: usize,
    pub notes: Vec<String>,
}

impl Sheet {
    pub fn new() -> Self {
        let paths = Scenario::keys().into_iter().flat_map(|(table, keys)| {
            let path = move |key: &Key| format!("{table}.{}", key.name).trim_start_matches('.').to_owned();
            keys.into_iter().map(move |key| (path(&key), key))
        });
        let lists = ["species", "obstacle"].map(|name| (name.to_owned(), Value::Array(Vec::new())));
        Self { known: paths.collect(), keys: lists.into_iter().collect(), item: 0, notes: Vec::new() }
    }

    pub fn set(&mut self, path: &str, value: Option<impl Into<Value>>) {
        debug_assert!(self.known.contains_key(path), "{path}");
        let Some(value) = value else { return };
        let (mut parts, mut table) = (path.split('.'), &mut self.keys);
        let name = parts.next_back().expect("a path has a part");
        for part in parts {
            let inner = match table.entry(part).or_insert(Table::new().into()) {
                Value::Array(list) => {
                    list.resize(list.len().max(self.item + 1), Table::new().into());
                    &mut list[self.item]
                }
                inner => inner,
            };
            table = inner.as_table_mut().expect("paths lead through tables");
        }
        table.insert(name.to_owned(), value.into());
    }

    pub fn number(&mut self, path: &str, number: Option<f64>) {
        let value = number.map(|number| self.fit(path, number));
        self.set(path, value);
    }

    /// If only the first few numbers are there, the others keep their defaults.
    pub fn numbers(&mut self, path: &str, numbers: &[Option<f64>]) {
        if numbers.iter().any(Option::is_some) {
            let mut list = self.known[path].default.parse::<Value>().expect("a list has a default");
            for (place, number) in numbers.iter().enumerate() {
                number.inspect(|&number| list[place] = self.fit(path, number));
            }
            self.set(path, Some(list));
        }
    }

    fn fit(&mut self, path: &str, number: f64) -> Value {
        /// Whole numbers up to here are exact.
        const EXACT: f64 = 9e15;
        let Key { bounds, shape, kind, .. } = &self.known[path];
        let fitted = match shape {
            Shape::Int => number.round_ties_even().clamp(bounds.min, bounds.max.min(EXACT)),
            _ => number.clamp(bounds.min, bounds.max),
        };
        let value = |number: f64| match number.fract() == 0.0 && number.abs() <= EXACT {
            true => Value::Integer(number as i64),
            false => Value::Float(number),
        };
        if fitted != number {
            let which = match path.split_once('.') {
                Some((list @ ("species" | "obstacle"), _)) => format!(" of {list} {}", self.item + 1),
                _ => String::new(),
            };
            let [number, fitted] =
                [number, fitted].map(|number| format!("{number:?}").trim_end_matches(".0").to_owned());
            self.notes.push(format!("`{path}`{which} must be {kind}, so {number} becomes {fitted}"));
        }
        value(fitted)
    }
}
