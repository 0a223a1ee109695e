//! Text for people. Whatever came from a file passes through [`plain`] on its way to a terminal.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

use crate::failure::{Failure, Outcome};

/// The text with its control characters, and those that reorder a line, spelt out.
pub fn plain(text: &str) -> String {
    let is_unruly =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_unruly(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// One line on standard error. If nobody reads it any more, the work goes on.
pub fn tell(label: &str, message: &str) {
    let _ = writeln!(std::io::stderr(), "{label}: {}", plain(message));
}

/// A result, on standard output.
pub fn print(text: impl Display) -> Outcome {
    write!(std::io::stdout().lock(), "{text}").map_err(Failure::cannot_write(Path::new("standard output")))
}

/// 1234567 as `1,234,567`.
pub fn grouped(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// Three significant digits and a suffix, as in `12.3M`.
pub fn compact(value: f64) -> String {
    let scales = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, suffix) = scales.into_iter().find(|&(scale, _)| value >= scale * 0.9995).unwrap_or((1.0, ""));
    let value = value / scale;
    format!("{value:.*}{suffix}", usize::from(value < 99.95) + usize::from(value < 9.995))
}

/// Rows under a heading. The first `left` columns are set to the left, and the others to the right.
pub fn table(heading: &[&str], rows: &[Vec<String>], left: usize) -> String {
    let heading: Vec<String> = heading.iter().map(ToString::to_string).collect();
    let rows: Vec<Vec<String>> =
        [&heading].into_iter().chain(rows).map(|row| row.iter().map(|cell| plain(cell)).collect()).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..heading.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| {
            if column < left { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        };
        row.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned()
            + "\n"
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_lose_their_power() {
        assert_eq!(plain("é\u{1b}[2J\n"), "é\\u{1b}[2J\\n");
    }

    #[test]
    fn compact_numbers_keep_three_digits() {
        assert_eq!([0.0, 99.96, 999.6, 12_345_678.0].map(compact), ["0.00", "100", "1.00k", "12.3M"]);
    }
}
