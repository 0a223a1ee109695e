//! The types that a key can have, and the macro that turns a list of keys into a struct, its reader and its
//! rows in the manual.

use std::num::NonZeroI32;

use super::error::ScenarioError;
use super::settings::Preset;
use super::table::Table;
use super::tree::Value;

/// The range of a numeric key, ends included.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
}

/// As a lower bound: any number above 0.
pub(crate) const ABOVE_ZERO: f64 = f64::MIN_POSITIVE;
/// As an upper bound: no limit but that of the type.
pub(crate) const UNLIMITED: f64 = f64::MAX;

impl Bounds {
    pub(crate) const NONE: Self = Self::new(-UNLIMITED, UNLIMITED);

    pub(crate) const fn new(min: f64, max: f64) -> Self {
        Self { min, max }
    }

    fn hold(self, value: f64) -> bool {
        (self.min..=self.max).contains(&value)
    }

    fn words(self) -> String {
        match (self.min, self.max) {
            (ABOVE_ZERO, UNLIMITED) => "above 0".to_owned(),
            (ABOVE_ZERO, max) => format!("above 0 and at most {max}"),
            (min, UNLIMITED) => format!("from {min} up"),
            (min, max) => format!("from {min} to {max}"),
        }
    }
}

/// What a key accepts, for programs that make scenarios up.
#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Int,
    /// Any number.
    Number,
    /// A list of so many numbers.
    Numbers(usize),
    /// One of these words.
    Word(&'static [&'static str]),
    /// Any text.
    Text,
    /// A list of whole numbers of any length, or the word `all`.
    Listed,
}

/// One row of the table of keys.
#[derive(Clone, Debug)]
pub struct Key {
    /// The key within its table.
    pub name: &'static str,
    /// Its type.
    pub shape: Shape,
    /// Its range, if it is numeric.
    pub bounds: Bounds,
    /// Type and range in words.
    pub kind: String,
    /// The default as TOML; empty if there is none.
    pub default: String,
    /// The value under the `f1` preset, if that is another.
    pub f1: Option<String>,
    /// What it does.
    pub meaning: &'static str,
}

pub(crate) trait Setting: Sized {
    const SHAPE: Shape;
    fn read(value: &Value, bounds: Bounds) -> Option<Self>;
    /// What would be right, to follow "must be".
    fn kind(bounds: Bounds) -> String;
    /// As TOML; empty for no value.
    fn show(&self) -> String;
}

impl Setting for bool {
    const SHAPE: Shape = Shape::Bool;
    fn read(value: &Value, _: Bounds) -> Option<Self> {
        match value {
            Value::Bool(value) => Some(*value),
            Value::Text(text) => text.to_ascii_lowercase().parse().ok(),
            _ => None,
        }
    }
    fn kind(_: Bounds) -> String {
        "true or false".to_owned()
    }
    fn show(&self) -> String {
        self.to_string()
    }
}

impl Setting for f64 {
    const SHAPE: Shape = Shape::Number;
    fn read(value: &Value, bounds: Bounds) -> Option<Self> {
        match *value {
            Value::Int(value) => Some(value as f64),
            Value::Float(value) => Some(value),
            _ => None,
        }
        .filter(|&value| bounds.hold(value))
    }
    fn kind(bounds: Bounds) -> String {
        format!("a number {}", bounds.words())
    }
    fn show(&self) -> String {
        // Without a point or an exponent it would be read as a whole number, which has a range and no -0.
        let is_special = self.abs() > 1e15 || self.abs() < 1e-9 && self.to_bits() != 0;
        if is_special { format!("{self:?}") } else { self.to_string() }
    }
}

macro_rules! whole_numbers {
    ($($int:ty),*) => {$(
        impl Setting for $int {
            const SHAPE: Shape = Shape::Int;
            fn read(value: &Value, bounds: Bounds) -> Option<Self> {
                let whole = match *value {
                    Value::Int(value) => value,
                    // People write a million as 1e6.
                    Value::Float(value) if value.fract() == 0.0 => value as i128,
                    _ => return None,
                };
                whole.try_into().ok().filter(|_| bounds.hold(whole as f64))
            }
            fn kind(bounds: Bounds) -> String {
                let max = if bounds.max == UNLIMITED { <$int>::MAX.to_string() } else { bounds.max.to_string() };
                format!("a whole number from {} to {max}", bounds.min)
            }
            fn show(&self) -> String {
                self.to_string()
            }
        }
    )*};
}
whole_numbers!(i16, i32, u32, i64);

impl Setting for NonZeroI32 {
    const SHAPE: Shape = Shape::Int;
    fn read(value: &Value, bounds: Bounds) -> Option<Self> {
        Self::new(i32::read(value, bounds)?)
    }
    fn kind(bounds: Bounds) -> String {
        i32::kind(bounds) + " other than 0"
    }
    fn show(&self) -> String {
        self.to_string()
    }
}

impl Setting for String {
    const SHAPE: Shape = Shape::Text;
    fn read(value: &Value, _: Bounds) -> Option<Self> {
        match value {
            Value::Text(text) => Some(text.clone()),
            _ => None,
        }
    }
    fn kind(_: Bounds) -> String {
        "text in quotes".to_owned()
    }
    fn show(&self) -> String {
        super::write::quoted(self)
    }
}

impl<const N: usize> Setting for [f64; N] {
    const SHAPE: Shape = Shape::Numbers(N);
    fn read(value: &Value, bounds: Bounds) -> Option<Self> {
        let Value::List(items) = value else { return None };
        let numbers: Option<Vec<f64>> = items.iter().map(|item| f64::read(&item.value, bounds)).collect();
        numbers?.try_into().ok()
    }
    fn kind(bounds: Bounds) -> String {
        format!("a list of {N} numbers {}", bounds.words())
    }
    fn show(&self) -> String {
        format!("[{}]", self.map(|number| number.show()).join(", "))
    }
}

/// Some of a world's bots, obstacles or the like, by their numbers.
#[derive(Clone, Debug)]
pub(crate) enum Listed {
    All,
    /// In order, and without repeats.
    Numbers(Vec<u64>),
}

impl Listed {
    pub fn has(&self, number: u64) -> bool {
        match self {
            Self::All => true,
            Self::Numbers(numbers) => numbers.binary_search(&number).is_ok(),
        }
    }

    /// The numbers that it names one by one.
    pub fn named(&self) -> &[u64] {
        if let Self::Numbers(numbers) = self { numbers } else { &[] }
    }
}

impl Setting for Listed {
    const SHAPE: Shape = Shape::Listed;

    fn read(value: &Value, _: Bounds) -> Option<Self> {
        let number =
            |value: &Value| i64::read(value, Bounds::new(1.0, UNLIMITED)).map(|number| number as u64);
        let mut numbers = match value {
            Value::Text(text) => return text.trim().eq_ignore_ascii_case("all").then_some(Self::All),
            Value::List(items) => items.iter().map(|item| number(&item.value)).collect::<Option<_>>()?,
            value => vec![number(value)?],
        };
        numbers.sort_unstable();
        numbers.dedup();
        Some(Self::Numbers(numbers))
    }

    fn kind(_: Bounds) -> String {
        "a list of whole numbers from 1 up, or \"all\"".to_owned()
    }

    fn show(&self) -> String {
        if let Self::Numbers(numbers) = self { format!("{numbers:?}") } else { "\"all\"".to_owned() }
    }
}

impl<T: Setting> Setting for Option<T> {
    const SHAPE: Shape = T::SHAPE;
    fn read(value: &Value, bounds: Bounds) -> Option<Self> {
        T::read(value, bounds).map(Some)
    }
    fn kind(bounds: Bounds) -> String {
        T::kind(bounds)
    }
    fn show(&self) -> String {
        self.as_ref().map(T::show).unwrap_or_default()
    }
}

/// Defines an enum whose variants are written as quoted words, in any case.
macro_rules! words {
    ($name:ident { $($variant:ident $word:literal),* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name { $($variant),* }

        impl Setting for $name {
            const SHAPE: Shape = Shape::Word(&[$($word),*]);
            fn read(value: &Value, _: Bounds) -> Option<Self> {
                match String::read(value, Bounds::NONE)?.trim().to_ascii_lowercase().as_str() {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
            fn kind(_: Bounds) -> String {
                format!("one of {}", [$(stringify!($word)),*].join(", "))
            }
            fn show(&self) -> String {
                match self { $(Self::$variant => stringify!($word).to_owned()),* }
            }
        }
    };
}
pub(crate) use words;

/// One table of a scenario.
pub(crate) trait Section: Sized {
    fn preset(preset: Preset) -> Self;
    /// Takes from the table the keys that it has.
    fn update(&mut self, table: &mut Table) -> Result<(), ScenarioError>;
    /// A line for each key that has a value.
    fn write(&self, text: &mut String);
    fn keys() -> Vec<Key>;

    fn read(table: &mut Table) -> Result<Self, ScenarioError> {
        let mut section = Self::preset(Preset::Default);
        section.update(table).map(|()| section)
    }
}

/// Defines one table of a scenario. A row is `name: type = default, f1 value, in (min, max); "meaning"`.
macro_rules! section {
    ($name:ident {
        $($key:ident: $type:ty = $default:expr $(, f1 $f1:expr)? $(, in ($min:expr, $max:expr))?; $meaning:literal)*
    }) => {
        #[derive(Clone, Debug)]
        pub(crate) struct $name {
            $(#[doc = $meaning] pub $key: $type,)*
        }

        impl $crate::scenario::key::Section for $name {
            fn preset(preset: Preset) -> Self {
                Self {$(
                    $key: match preset {
                        $(Preset::F1 => $f1,)?
                        _ => $default,
                    },
                )*}
            }

            fn update(&mut self, table: &mut Table) -> Result<(), ScenarioError> {
                $(if let Some(value) = table.get(section!(@name $key), section!(@bounds $($min, $max)?))? {
                    self.$key = value;
                })*
                Ok(())
            }

            fn write(&self, text: &mut String) {
                for (key, value) in [$((section!(@name $key), self.$key.show())),*] {
                    if !value.is_empty() {
                        *text += &format!("{key} = {value}\n");
                    }
                }
            }

            fn keys() -> Vec<Key> {
                vec![$(Key {
                    name: section!(@name $key),
                    shape: <$type>::SHAPE,
                    bounds: section!(@bounds $($min, $max)?),
                    kind: <$type>::kind(section!(@bounds $($min, $max)?)),
                    default: <$type>::show(&$default),
                    f1: None$(.or(Some(<$type>::show(&$f1))))?,
                    meaning: $meaning,
                },)*]
            }
        }
    };
    (@name $key:ident) => { stringify!($key).trim_start_matches("r#") };
    (@bounds) => { Bounds::NONE };
    (@bounds $min:expr, $max:expr) => { Bounds::new(f64::from($min), f64::from($max)) };
}
pub(crate) use section;
