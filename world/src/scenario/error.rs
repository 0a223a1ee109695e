//! What is wrong with a scenario, and where.

use std::fmt;

/// Where a value was written.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Place {
    /// A line of the scenario's text, counted from 1.
    Line(usize),
    /// An override, such as `physics.brownian=2`.
    Override(String),
    #[default]
    Nowhere,
}

/// A scenario that cannot be used. Its text names the file, the line or key, and what would be right.
#[derive(Clone, Debug)]
pub struct ScenarioError {
    file: Option<String>,
    place: Place,
    key: Option<String>,
    message: String,
}

impl ScenarioError {
    pub(crate) fn new(place: &Place, message: impl Into<String>) -> Self {
        Self { file: None, place: place.clone(), key: None, message: message.into() }
    }

    /// For an edit that does not fit the world as it is.
    pub(crate) fn of_edit(key: &str, message: String) -> Self {
        Self::at_key(&Place::Nowhere, format!("event.{key}"), message)
    }

    pub(crate) fn at_key(place: &Place, key: impl Into<String>, message: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..Self::new(place, message) }
    }

    /// Names the file, unless the error lies in another one that is named already.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        if !matches!(self.place, Place::Override(_)) {
            self.file.get_or_insert_with(|| file.to_owned());
        }
        self
    }

    /// The line at fault, counted from 1, in the scenario or in the bot file that the message names.
    pub fn line(&self) -> Option<usize> {
        match self.place {
            Place::Line(line) => Some(line),
            _ => None,
        }
    }

    /// The key at fault, such as `physics.max_velocity`.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.place) {
            (_, Place::Override(text)) => write!(f, "in `{text}`: ")?,
            (Some(file), Place::Line(line)) => write!(f, "{file}:{line}: ")?,
            (None, Place::Line(line)) => write!(f, "line {line}: ")?,
            (Some(file), Place::Nowhere) => write!(f, "{file}: ")?,
            (None, Place::Nowhere) => {}
        }
        if let Some(key) = &self.key {
            write!(f, "`{key}` ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ScenarioError {}
