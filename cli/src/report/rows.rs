//! Reads a run's CSV files row by row, with columns found by their names.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use csv::{ErrorKind, Reader, StringRecord};

use crate::failure::{Failure, Outcome};
use crate::text;

pub struct Rows {
    path: PathBuf,
    reader: Reader<File>,
    header: StringRecord,
    row: StringRecord,
}

#[derive(Clone, Copy)]
pub struct Column(usize);

impl Rows {
    pub fn open(path: &Path) -> Outcome<Self> {
        let unreadable = |error| unreadable(path, &error);
        let mut reader = Reader::from_path(path).map_err(unreadable)?;
        let header =
            reader.headers().map_err(unreadable)?.iter().map(|name| name.trim().to_lowercase()).collect();
        Ok(Self { path: path.to_owned(), reader, header, row: StringRecord::new() })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.header.iter()
    }

    pub fn column(&self, name: &str) -> Outcome<Column> {
        let missing = || Failure::BadInput(format!("{}: line 1 names no column {name}", self.path.display()));
        self.names().position(|other| other == name).map(Column).ok_or_else(missing)
    }

    pub fn columns<const N: usize>(&self, names: [&str; N]) -> Outcome<[Column; N]> {
        let mut columns = [Column(0); N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column = self.column(name)?;
        }
        Ok(columns)
    }

    /// Tells whether there is another row. A short last one is none: a run is writing it, or was killed in doing so.
    pub fn advance(&mut self) -> Outcome<bool> {
        self.reader.read_record(&mut self.row).or_else(|error| {
            let is_short = matches!(error.kind(), ErrorKind::UnequalLengths { expected_len, len, .. } if len < expected_len);
            let is_torn = is_short && matches!(self.reader.read_record(&mut self.row), Ok(false));
            if is_torn { Ok(false) } else { Err(unreadable(&self.path, &error)) }
        })
    }

    /// A name as it was before [`text::cell`].
    pub fn name(&self, Column(index): Column) -> &str {
        let cell = &self.row[index];
        cell.strip_prefix('\'').filter(|name| text::cell(name) == cell).unwrap_or(cell)
    }

    /// `None` for an empty cell.
    pub fn optional<T: FromStr>(&self, column: Column) -> Outcome<Option<T>> {
        let cell = self.row[column.0].trim();
        (!cell.is_empty()).then(|| cell.parse().map_err(|_| self.misfit(column, "a number"))).transpose()
    }

    pub fn count(&self, column: Column) -> Outcome<u64> {
        self.optional(column)?.ok_or_else(|| self.misfit(column, "a number"))
    }

    /// NaN for an empty cell.
    pub fn amount(&self, column: Column) -> Outcome<f64> {
        Ok(self.optional(column)?.unwrap_or(f64::NAN))
    }

    pub fn color(&self, column: Column) -> Outcome<[u8; 3]> {
        let digits = self.row[column.0].trim().trim_start_matches('#');
        let color =
            u32::from_str_radix(digits, 16).map_err(|_| self.misfit(column, "a colour like #30c060"))?;
        let [_, red, green, blue] = color.to_be_bytes();
        Ok([red, green, blue])
    }

    pub fn misfit(&self, Column(index): Column, wanted: &str) -> Failure {
        let (path, line) = (self.path.display(), self.row.position().map_or(0, csv::Position::line));
        let (name, cell) = (&self.header[index], &self.row[index]);
        Failure::BadInput(format!("{path}: line {line}: {name} must be {wanted}, not \"{cell:.60}\""))
    }
}

fn unreadable(path: &Path, error: &csv::Error) -> Failure {
    Failure::BadInput(format!("cannot read {}: {error}", path.display()))
}
