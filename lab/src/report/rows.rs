//! Reads a run's CSV files row by row, with columns found by their names.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use csv::{ErrorKind, Reader, StringRecord};

use crate::error::{Error, Result};
use crate::text;

/// A CSV file, and rows that follow it if they are of a later cycle than its own last row.
pub struct CsvTable {
    pub path: PathBuf,
    /// The further rows, under a header of their own.
    pub last_rows: Vec<u8>,
}

pub struct Rows {
    path: PathBuf,
    reader: Reader<File>,
    header: StringRecord,
    row: StringRecord,
    /// The further rows, with their cells in the order of the file's columns.
    last_rows: std::vec::IntoIter<StringRecord>,
    /// The cycle of the latest row that was read from the file.
    file_cycle: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Column(usize);

impl Rows {
    pub fn open(CsvTable { path, last_rows }: &CsvTable) -> Result<Self> {
        let unreadable = |error| unreadable(path, &error);
        let mut reader = Reader::from_path(path).map_err(unreadable)?;
        let header: StringRecord =
            reader.headers().map_err(unreadable)?.iter().map(|name| name.trim().to_lowercase()).collect();
        let in_file_order = |row: HashMap<String, String>| {
            header.iter().map(|name| row.get(name).map_or("", String::as_str)).collect()
        };
        let last_rows: Vec<_> =
            Reader::from_reader(&last_rows[..]).deserialize().flatten().map(in_file_order).collect();
        Ok(Self {
            path: path.clone(),
            reader,
            header,
            row: StringRecord::new(),
            last_rows: last_rows.into_iter(),
            file_cycle: None,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.header.iter()
    }

    pub fn column(&self, name: &str) -> Result<Column> {
        let missing = || Error::bad_input(format!("{}: line 1 names no column {name}", self.path.display()));
        self.names().position(|other| other == name).map(Column).ok_or_else(missing)
    }

    pub fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[Column; N]> {
        let mut columns = [Column(0); N];
        for (column, name) in columns.iter_mut().zip(names) {
            *column = self.column(name)?;
        }
        Ok(columns)
    }

    /// Moves to the next row, and tells whether there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let column = self.column("cycle")?;
        if !self.reader.is_done() && self.read_from_file()? {
            self.file_cycle = Some(self.count(column)?);
            return Ok(true);
        }
        let Some(row) = self.last_rows.next() else { return Ok(false) };
        self.row = row;
        Ok(Some(self.count(column)?) > self.file_cycle)
    }

    /// A short last row does not count, as a run is still writing it or was killed while it did.
    fn read_from_file(&mut self) -> Result<bool> {
        self.reader.read_record(&mut self.row).or_else(|error| {
            let is_short = matches!(error.kind(), ErrorKind::UnequalLengths { expected_len, len, .. } if len < expected_len);
            let is_torn = is_short && matches!(self.reader.read_record(&mut self.row), Ok(false));
            if is_torn { Ok(false) } else { Err(unreadable(&self.path, &error)) }
        })
    }

    /// A name, without the apostrophe that [`text::cell`] may have put before it.
    pub fn name(&self, Column(index): Column) -> &str {
        text::uncell(&self.row[index])
    }

    /// The number in a cell, or `None` if it is empty.
    pub fn optional<T: FromStr>(&self, column: Column) -> Result<Option<T>> {
        let cell = self.row[column.0].trim();
        (!cell.is_empty()).then(|| cell.parse().map_err(|_| self.misfit(column, "a number"))).transpose()
    }

    pub fn count(&self, column: Column) -> Result<u64> {
        self.optional(column)?.ok_or_else(|| self.misfit(column, "a number"))
    }

    /// The number in a cell, or NaN if it is empty.
    pub fn amount(&self, column: Column) -> Result<f64> {
        Ok(self.optional(column)?.unwrap_or(f64::NAN))
    }

    pub fn color(&self, column: Column) -> Result<[u8; 3]> {
        let digits = self.row[column.0].trim().trim_start_matches('#');
        let color =
            u32::from_str_radix(digits, 16).map_err(|_| self.misfit(column, "a colour like #30c060"))?;
        let [_, red, green, blue] = color.to_be_bytes();
        Ok([red, green, blue])
    }

    /// The error for a cell that does not hold what is `wanted`.
    pub fn misfit(&self, Column(index): Column, wanted: &str) -> Error {
        let (path, line) = (self.path.display(), self.row.position().map_or(0, csv::Position::line));
        let (name, cell) = (&self.header[index], &self.row[index]);
        Error::bad_input(format!("{path}: line {line}: {name} must be {wanted}, not \"{cell:.60}\""))
    }
}

fn unreadable(path: &Path, error: &csv::Error) -> Error {
    Error::bad_input(format!("cannot read {}: {error}", path.display()))
}
