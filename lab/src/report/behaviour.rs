//! What `behaviour.csv` says: how each species' way of life has changed.

use super::rows::{CsvTable, Rows};
use super::species::Species;
use super::timeline::Timeline;
use crate::chart::{Chart, Series, Style};
use crate::error::Result;

/// Each column with the title of its chart, and the cycles of one bot that its figure is given for.
const COLUMNS: [(&str, &str, f64); 8] = [
    ("distance", "Distance", 1.0),
    ("shots_fired", "Shots fired", 100.0),
    ("children", "Children", 1000.0),
    ("kills", "Kills", 1000.0),
    ("ties_made", "Ties made", 1000.0),
    ("energy_from_light", "Energy from light", 1.0),
    ("energy_from_shots", "Energy from shots", 1.0),
    ("energy_from_ties", "Energy through ties", 1.0),
];

/// A chart for each thing that some species has done. `samples` tells how many each point stands for.
pub fn charts(
    table: &CsvTable,
    timeline: &Timeline,
    species: &Species,
    samples: &[f64],
) -> Result<Vec<Chart>> {
    let mut sums = vec![vec![None::<[f64; COLUMNS.len()]>; timeline.len()]; species.charted.len()];
    let mut rows = Rows::open(table)?;
    let ([cycle, name], columns) =
        (rows.columns(["cycle", "species"])?, rows.columns(COLUMNS.map(|(name, ..)| name))?);
    while rows.advance()? {
        let Some(point) = timeline.point_of(rows.count(cycle)?) else { break };
        let Some(place) = species.charted.iter().position(|it| it.name == rows.name(name)) else { continue };
        for (sum, column) in sums[place][point].get_or_insert_default().iter_mut().zip(columns) {
            *sum += rows.amount(column)?;
        }
    }
    let chart = |(column, (_, title, cycles)): (usize, (&str, &str, f64))| {
        let lines = species.charted.iter().zip(&sums).filter_map(|(charted, sums)| {
            let bots = |point: usize| charted.members[point] / samples[point];
            let rate = |point: usize| {
                let before = point.checked_sub(1)?;
                let lived = bots(point).midpoint(bots(before))
                    * (timeline.cycles[point] - timeline.cycles[before]) as f64;
                Some(sums[point]?[column] * cycles / lived)
            };
            let rates = Vec::from_iter((0..timeline.len()).map(|point| rate(point).unwrap_or(f64::NAN)));
            rates
                .iter()
                .any(|rate| rate.is_finite() && *rate != 0.0)
                .then(|| Series::new(&charted.name, species.color(&charted.name), rates))
        });
        let (lines, note) = (
            Vec::from_iter(lines),
            if cycles == 1.0 {
                "of a bot in a cycle".to_owned()
            } else {
                format!("of a bot in {cycles} cycles")
            },
        );
        (!lines.is_empty()).then(|| Chart::new(title, Style::Lines, timeline.axis(), lines).note(&note))
    };
    Ok(COLUMNS.into_iter().enumerate().filter_map(chart).collect())
}
