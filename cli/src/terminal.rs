//! Text for people. Whatever came from a file passes through [`plain`] on its way to a terminal.

use std::fmt::Display;
use std::io::Write;
use std::path::Path;

pub use darwinjit_lab::unstable::{grouped, plain};

use crate::failure::{Failure, Outcome};

/// Prints one line on standard error. If nobody reads that any more, the work goes on.
pub fn eprint_line(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", plain(line));
}

/// Prints `label: message` on standard error.
pub fn tell(label: &str, message: &str) {
    eprint_line(&format!("{label}: {message}"));
}

/// Prints a result on standard output.
pub fn print(text: impl Display) -> Outcome {
    write!(std::io::stdout().lock(), "{text}").map_err(Failure::cannot_write(Path::new("standard output")))
}

/// Three significant digits and a suffix, as in `12.3M`.
pub fn compact(value: f64) -> String {
    let scales = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (scale, suffix) = scales.into_iter().find(|&(scale, _)| value >= scale * 0.9995).unwrap_or((1.0, ""));
    let value = value / scale;
    format!("{value:.*}{suffix}", usize::from(value < 99.95) + usize::from(value < 9.995))
}

/// Lays out rows under a heading. The first `left` columns are aligned to the left, and the others to the right.
pub fn table(heading: &[impl ToString], rows: &[Vec<String>], left: usize) -> String {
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
    fn compact_numbers_keep_three_digits() {
        assert_eq!([0.0, 99.96, 999.6, 12_345_678.0].map(compact), ["0.00", "100", "1.00k", "12.3M"]);
    }
}
