//! The CSV files of a sweep: the rows of all runs in their order, each led by what sets its run apart.

use std::io::{self, Write};
use std::path::Path;

use super::job::Record;
use super::plan::{Job, Plan};
use crate::failure::{Failure, Outcome};
use crate::folder::{Kind, rows};
use crate::{files, text};

pub const NAMES: [&str; 3] = ["sweep.csv", "sweep-species.csv", "runs.csv"];

pub fn record_of(job: Job, folder: &Path) -> Outcome<Record> {
    let path = job.checkpoint(folder);
    Record::read(&path)
        .map(|(_, record)| record)
        .map_err(|error| Failure::Other(format!("{}: {error}", path.display())))
}

/// A number keeps its sign, and any other value stays text.
fn cell(value: &str) -> String {
    if value.parse::<f64>().is_ok_and(f64::is_finite) { value.to_owned() } else { text::cell(value) }
}

pub fn write(plan: &Plan, folder: &Path) -> Outcome {
    let [overall, species, runs] = NAMES;
    table(plan, folder, overall, &rows::heading(Kind::Stats), |record| record.stats)?;
    table(plan, folder, species, &rows::heading(Kind::Species), |record| record.species)?;
    let ending = |record: Record| format!("{},{},{}\n", plan.cycles, record.population, record.state_hash);
    table(plan, folder, runs, b"cycles,population,state_hash\n", ending)
}

fn table(plan: &Plan, folder: &Path, name: &str, heading: &[u8], rows: impl Fn(Record) -> String) -> Outcome {
    files::replace(&folder.join(name), |file: &mut dyn Write| {
        let mut writer = csv::Writer::from_writer(file);
        let mut extend = |lead: [String; 2], more: &[String], rows: &[u8]| {
            let lead: Vec<String> = lead.into_iter().chain(more.iter().map(|value| cell(value))).collect();
            let mut rows = csv::ReaderBuilder::new().has_headers(false).from_reader(rows);
            rows.records()
                .try_for_each(|row| writer.write_record(lead.iter().map(String::as_str).chain(&row?)))
        };
        extend(["setting", "seed"].map(String::from), &plan.keys, heading)?;
        for job in plan.jobs() {
            let path = job.checkpoint(folder);
            let (_, record) = Record::read(&path)
                .map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
            let lead = [(job.setting + 1).to_string(), job.seed.to_string()];
            extend(lead, &plan.settings[job.setting].values, rows(record).as_bytes())?;
        }
        writer.flush()
    })
}
