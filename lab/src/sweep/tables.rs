//! The CSV files of a sweep. They hold the rows of all runs in order, each led by its run's setting, seed and values.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde::Serialize;

use super::SweepRun;
use super::plan::{Job, Plan};
use super::record::{End, Record};
use crate::error::{Error, Result};
use crate::record::tables::{self, Fixed};
use crate::record::{Log, genomes};
use crate::stop::StopReason;
use crate::storage::{Folder, ResultFiles};
use crate::text;

pub const NAMES: [&str; 3] = ["sweep.csv", "sweep-species.csv", "runs.csv"];

/// The columns of `runs.csv` after the leading ones.
#[derive(Default, Serialize)]
struct RunRow<'a> {
    cycles: u64,
    population: u64,
    state_hash: &'a str,
    animals: u64,
    died_out: bool,
    animal_generation_mean: Option<Fixed<4>>,
    animal_dna_length_mean: Option<Fixed<4>>,
    stopped_by: Option<StopReason>,
}

/// Gives the cycle that a run has reached, and its record.
pub fn record_of(job: Job, folder: &Folder) -> Result<(u64, Record)> {
    let path = folder.file(job.checkpoint())?;
    Record::read(&path).map_err(|error| Error::other(format!("{}: {error}", path.display())))
}

/// A number keeps its sign, and any other value stays text.
fn cell(value: &str) -> String {
    if value.parse::<f64>().is_ok_and(f64::is_finite) { value.to_owned() } else { text::cell(value) }
}

/// Writes the tables, and gives the end of each run.
pub fn write(plan: &Plan, files: &mut ResultFiles) -> Result<Vec<SweepRun>> {
    let ([overall, species, ends], folder) = (NAMES, files.folder);
    table(plan, files, overall, &Log::Stats.header(), |job| Ok(record_of(job, folder)?.1.stats.into()))?;
    table(plan, files, species, &Log::Species.header(), |job| Ok(record_of(job, folder)?.1.species.into()))?;
    write_genomes(plan, files)?;
    let mut runs = Vec::new();
    table(plan, files, ends, &tables::header::<RunRow>(), |job| {
        let (cycles, record) = record_of(job, folder)?;
        let stopped_by = plan.stop_reason(cycles, &record);
        let Record { population, state_hash, end, .. } = record;
        let End { animals, died_out, means, .. } = end.unwrap_or_default();
        let [generation, dna_length] = [0, 1].map(|which| means.map(|means| means[which]));
        let row = tables::csv([RunRow {
            cycles,
            population,
            state_hash: &state_hash,
            animals,
            died_out,
            animal_generation_mean: generation.map(Fixed),
            animal_dna_length_mean: dna_length.map(Fixed),
            stopped_by,
        }]);
        let (setting, values, seed) = (job.setting + 1, plan.settings[job.setting].values.clone(), job.seed);
        runs.push(SweepRun {
            setting,
            values,
            seed,
            cycles,
            population,
            state_hash,
            animals,
            died_out,
            generation,
            dna_length,
            stopped_by,
        });
        Ok(row)
    })?;
    Ok(runs)
}

fn write_genomes(plan: &Plan, files: &mut ResultFiles) -> Result {
    let mut names = BTreeSet::new();
    files.folder.make_subfolder(genomes::NAME)?;
    for job in plan.jobs() {
        for (rank, (species, text)) in
            (1..).zip(record_of(job, files.folder)?.1.end.unwrap_or_default().genomes)
        {
            let name = format!("{}-{rank:02}-{}.txt", job.name(), text::file_name(&species));
            files.write(&format!("{}/{name}", genomes::NAME), |file| file.write_all(text.as_bytes()))?;
            names.insert(name);
        }
    }
    genomes::remove_others(files, genomes::NAME, &names)
}

fn table(
    plan: &Plan,
    files: &mut ResultFiles,
    name: &str,
    header: &[u8],
    mut rows_of: impl FnMut(Job) -> Result<Vec<u8>>,
) -> Result {
    files.write(name, |file: &mut dyn Write| {
        let mut writer = csv::Writer::from_writer(file);
        let mut write = |lead: [String; 2], values: &[String], rows: &[u8]| {
            let lead: Vec<String> = lead.into_iter().chain(values.iter().map(|value| cell(value))).collect();
            let mut rows = csv::ReaderBuilder::new().has_headers(false).from_reader(rows);
            rows.records()
                .try_for_each(|row| writer.write_record(lead.iter().map(String::as_str).chain(&row?)))
        };
        write(["setting", "seed"].map(String::from), &plan.keys, header)?;
        for job in plan.jobs() {
            let lead = [(job.setting + 1).to_string(), job.seed.to_string()];
            write(lead, &plan.settings[job.setting].values, &rows_of(job).map_err(io::Error::other)?)?;
        }
        writer.flush()
    })
}
