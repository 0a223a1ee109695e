//! Collects the keys of a converted scenario, and holds each within its range.

use std::collections::HashMap;

use toml::{Table, Value};

use crate::scenario::Operator::{self, *};
use crate::scenario::Scenario;
use crate::scenario::key::{Key, Shape};

/// A file has room for 21 operators, of which these exist.
pub(super) const OPERATORS: [Operator; 11] = [
    Point,
    MinorDeletion,
    Reversal,
    Insertion,
    Amplification,
    MajorDeletion,
    CopyError,
    RateChange,
    Translocation,
    SysvarPoint,
    SysvarCopyError,
];
/// Runs of the 71 prices that are keys under `costs` as they stand, each from its first position.
const PRICES: [(usize, &str); 5] = [
    (0, "number read basic advanced bitwise condition logic store chloroplast flow"),
    (20, "move turn tie shot dna_upkeep dna_copy venom poison slime shell"),
    (30, "body_upkeep age age_start age_slope"),
    (53, "dynamic.target multiplier"),
    (57, "dynamic.upper_margin dynamic.lower_margin dynamic.restore_above"),
];

/// For the values in which 0 stands for a default.
pub(super) fn unless_zero(number: Option<f64>, default: f64) -> Option<f64> {
    number.map(|number| if number == 0.0 { default } else { number })
}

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
        let mut known: HashMap<String, Key> = paths.collect();
        let rates = known.iter().filter_map(|(path, key)| {
            Some((format!("bot.mutation.{}", path.strip_prefix("species.mutation.")?), key.clone()))
        });
        known.extend(Vec::from_iter(rates));
        Self { known, keys: Table::new(), item: 0, notes: Vec::new() }.with_lists(&["species", "obstacle"])
    }

    /// Makes these keys lists of tables.
    pub fn with_lists(mut self, names: &[&str]) -> Self {
        self.keys.extend(names.iter().map(|&name| (name.to_owned(), Value::Array(Vec::new()))));
        self
    }

    /// Sets the keys under `costs` from DarwinBots' list of prices.
    pub fn prices(&mut self, prices: &[Option<f64>; 71]) {
        for (first, keys) in PRICES {
            keys.split(' ')
                .zip(&prices[first..])
                .for_each(|(key, &price)| self.number(&format!("costs.{key}"), price));
        }
        let growth = [(51, "log"), (60, "linear")].into_iter().find(|&(place, _)| prices[place] == Some(1.0));
        self.set("costs.age_growth", Some(growth.map_or("constant", |(_, word)| word)));
        self.number("costs.dynamic.free_below", prices[52].map(|bots| bots.max(0.0)));
        self.number("costs.dynamic.sensitivity", unless_zero(prices[55], 50.0));
        self.set("costs.dynamic.enabled", prices[56].map(|value| value != 0.0));
        self.set("costs.dynamic.count_plants", prices[61].map(|value| value != 0.0));
        self.set("costs.dynamic.allow_negative", prices[62].map(|value| value == 1.0));
    }

    pub fn set(&mut self, path: &str, value: Option<impl Into<Value>>) {
        debug_assert!(self.known.contains_key(path) || path == "bot.memory", "{path}");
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
            _ if number.is_nan() => 0.0_f64.clamp(bounds.min, bounds.max),
            Shape::Int => number.round_ties_even().clamp(bounds.min, bounds.max.min(EXACT)),
            _ => number.clamp(bounds.min, bounds.max),
        };
        let value = |number: f64| match number.fract() == 0.0 && number.abs() <= EXACT {
            true => Value::Integer(number as i64),
            false => Value::Float(number),
        };
        if fitted != number {
            let which = match path.split_once('.') {
                Some((list @ ("species" | "obstacle" | "teleporter" | "bot" | "tie" | "shot"), _)) => {
                    format!(" of {list} {}", self.item + 1)
                }
                _ => String::new(),
            };
            let [number, fitted] =
                [number, fitted].map(|number| format!("{number:?}").trim_end_matches(".0").to_owned());
            self.notes.push(format!("`{path}`{which} must be {kind}, so {number} becomes {fitted}"));
        }
        value(fitted)
    }
}
