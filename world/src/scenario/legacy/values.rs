//! The syntax of a `.set` file: numbers, switches and quoted text, with no names.

/// What is wrong with a `.set` file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct SetError {
    /// Counted from 1.
    pub line: usize,
    message: String,
}

pub(super) type Read<T = ()> = Result<T, SetError>;

/// The values of a file, in order. Each is `None` once the file has ended, if it may end there.
pub(super) struct Values<'a> {
    rest: &'a str,
    line: usize,
    /// The line of the value last taken.
    taken_line: usize,
    pub count: usize,
    pub may_end: bool,
}

/// Beside blanks and commas: what web pages leave in text, a blank of Windows-1252, and the end mark of DOS.
fn parts_values(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | '\u{200b}' | '\u{feff}' | '\u{fffd}' | '\u{1a}')
}

impl<'a> Values<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1, taken_line: 1, count: 0, may_end: false }
    }

    /// About the value last taken.
    pub fn error(&self, message: impl Into<String>) -> SetError {
        SetError { line: self.taken_line, message: message.into() }
    }

    /// The next value as it is written.
    pub fn word(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start_matches(parts_values);
        let gap = &self.rest[..self.rest.len() - text.len()];
        self.line += gap.matches(['\n', '\r']).count() - gap.matches("\r\n").count();
        let length = match text.strip_prefix('"') {
            Some(inner) => {
                inner.find(['"', '\n', '\r']).map(|end| 1 + end + usize::from(inner[end..].starts_with('"')))
            }
            None => text.find(parts_values),
        };
        let word;
        (word, self.rest) = text.split_at(length.unwrap_or(text.len()));
        if word.is_empty() {
            return None;
        }
        (self.count, self.taken_line) = (self.count + 1, self.line);
        Some(word)
    }

    fn take<T>(&mut self, kind: &str, parse: impl FnOnce(&'a str) -> Option<T>) -> Read<Option<T>> {
        match self.word() {
            Some(word) => parse(word).map(Some).ok_or_else(|| {
                let number = self.count;
                self.error(format!(
                    "value {number} of a DarwinBots settings file is {kind}, and this is `{word:.60}`"
                ))
            }),
            None if self.may_end => Ok(None),
            None => Err(self.error(format!(
                "the file ends after {} values, before the species and the field are complete",
                self.count
            ))),
        }
    }

    pub fn number(&mut self) -> Read<Option<f64>> {
        self.take("a number", |word| word.parse().ok().filter(|number: &f64| number.is_finite()))
    }

    pub fn switch(&mut self) -> Read<Option<bool>> {
        self.take("#TRUE# or #FALSE#", |word| {
            word.strip_prefix('#')?.strip_suffix('#')?.to_ascii_lowercase().parse().ok()
        })
    }

    pub fn text(&mut self) -> Read<Option<&'a str>> {
        self.take("text in straight double quotes", |word| word.strip_prefix('"')?.strip_suffix('"'))
    }

    pub fn numbers<const N: usize>(&mut self) -> Read<[Option<f64>; N]> {
        let mut numbers = [None; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    /// Checks and drops values: a number for each `n`, a switch for each `b`, and text for each `s`.
    pub fn skip(&mut self, kinds: &str) -> Read {
        kinds.chars().try_for_each(|kind| match kind {
            'b' => self.switch().map(drop),
            's' => self.text().map(drop),
            _ => self.number().map(drop),
        })
    }
}
