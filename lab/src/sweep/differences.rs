//! How the end of each setting's runs differs from that of the first setting's, seed by seed.

use std::io;

use serde::Serialize;

use super::SweepRun;
use super::plan::Plan;
use crate::error::Result;
use crate::record::tables::{self, Fixed};
use crate::statistics::Estimate;
use crate::storage::ResultFiles;
use crate::text::{self, Table};

pub const NAME: &str = "differences.csv";

type Measure = fn(&SweepRun) -> Option<f64>;

pub const MEASURES: [(&str, Measure); 4] = [
    ("population", |run| Some(run.population as f64)),
    ("animals", |run| Some(run.animals as f64)),
    ("generation", |run| run.generation),
    ("dna_length", |run| run.dna_length),
];

/// How one figure of a sweep's setting differs from that of the first setting, at the end of their runs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The number of the setting, counted from 1.
    pub setting: usize,
    /// The setting in words, as in `sun.energy=10`.
    pub label: String,
    /// `population`, `animals`, `generation` or `dna_length`.
    pub measure: &'static str,
    /// The seeds under which both settings have that figure.
    pub seeds: usize,
    /// The mean over those seeds of this setting's figure minus the first's.
    pub difference: Estimate,
}

#[derive(Default, Serialize)]
struct Row {
    setting: usize,
    label: String,
    measure: &'static str,
    seeds: usize,
    difference: Fixed<4>,
    low: Fixed<4>,
    high: Fixed<4>,
}

impl Difference {
    /// The differences as text, with a row for each setting and a column for each measure.
    pub fn table(all: &[Self]) -> Table {
        let row = |of_setting: &[Self]| {
            let cell = |name| {
                of_setting
                    .iter()
                    .find(|it| it.measure == name)
                    .map_or("-".to_owned(), |it| it.difference.signed())
            };
            [of_setting[0].label.clone()].into_iter().chain(MEASURES.map(|(name, _)| cell(name))).collect()
        };
        let heading = ["minus the first setting", "bots", "animals", "generation", "DNA length"]
            .map(String::from)
            .to_vec();
        Table { heading, rows: all.chunk_by(|a, b| a.setting == b.setting).map(row).collect() }
    }
}

pub fn write(plan: &Plan, runs: &[SweepRun], files: &mut ResultFiles) -> Result<Vec<Difference>> {
    let (first, others) = runs.split_at(plan.seeds as usize);
    let of_setting = |(index, runs): (usize, &[SweepRun])| {
        MEASURES.map(|(measure, value)| {
            let samples = Vec::from_iter(
                runs.iter().zip(first).filter_map(|(run, base)| Some(value(run)? - value(base)?)),
            );
            let (setting, label, seeds) = (index + 2, plan.label(index + 1), samples.len());
            Some(Difference { setting, label, measure, seeds, difference: Estimate::mean(&samples)? })
        })
    };
    let all = Vec::from_iter(others.chunks(first.len()).enumerate().flat_map(of_setting).flatten());
    let rows = all.iter().map(|&Difference { setting, ref label, measure, seeds, difference }| {
        let [difference, low, high] = [difference.value, difference.low, difference.high].map(Fixed);
        Row { setting, label: text::cell(label), measure, seeds, difference, low, high }
    });
    let write =
        |file: &mut dyn io::Write| file.write_all(&[tables::header::<Row>(), tables::csv(rows)].concat());
    files.write(NAME, write).map(|()| all)
}
