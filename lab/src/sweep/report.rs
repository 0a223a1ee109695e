//! A sweep's report. For each setting it shows the median over the seeds, in a band from the first quartile to the third.

use std::collections::{BTreeSet, HashMap};

use super::differences::MEASURES;
use super::plan::Plan;
use super::record::Record;
use super::tables::record_of;
use super::{Difference, SweepRun};
use crate::chart::{self, Chart, Series, Style};
use crate::error::Result;
use crate::palette::{self, AMBER, BLUE, Color, GREEN, ROSE, TEAL, VIOLET};
use crate::record::Log;
use crate::report::page::Page;
use crate::storage::ResultFiles;
use crate::text::{self, Table, grouped};

pub const NAME: &str = "report.html";
const MOST_POINTS: u64 = 300;
/// A chart shows this many settings. Further settings get further charts, up to a limit; the table has them all.
const GROUP: usize = 6;
const MOST_CHARTED: usize = 8 * GROUP;
const MOST_SPECIES: usize = 6;
const COLORS: [Color; GROUP] = [TEAL, AMBER, VIOLET, ROSE, BLUE, GREEN];

/// The columns of `sweep.csv` that are charted, with their titles.
const OF_ALL_BOTS: [(&str, &str); 6] = [
    ("population", "Living bots"),
    ("generation_mean", "Mean generation"),
    ("dna_length_mean", "Mean DNA length"),
    ("effective_share", "Effective share of DNA"),
    ("diversity", "Genome diversity, in bits"),
    ("energy_mean", "Mean energy"),
];
/// The first few are also charted for each species, from `sweep-species.csv`.
const OF_EACH_SPECIES: usize = 3;

const HEADING: [&str; 7] =
    ["setting", "bots", "quartiles", "animals", "runs died out", "generation", "DNA length"];

type Row = HashMap<String, String>;

/// The first quartile, the median and the third quartile. They are NaN if there are no values.
fn quartiles(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    [0.25, 0.5, 0.75].map(|share| {
        let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
        let place = share * last as f64;
        values[place.floor() as usize]
            + place.fract() * (values[place.ceil() as usize] - values[place.floor() as usize])
    })
}

/// The rows of a run's samples, and then those of its last cycle if that is no sample.
fn rows(log: Log, record: &Record) -> Vec<Row> {
    let end = record.end.clone().unwrap_or_default();
    let (samples, last) =
        if log == Log::Stats { (&record.stats, end.stats) } else { (&record.species, end.species) };
    let parse = |table: &[u8]| csv::Reader::from_reader(table).deserialize().flatten().collect::<Vec<Row>>();
    [parse(&[&log.header(), samples.as_bytes()].concat()), parse(last.as_bytes())].concat()
}

/// What the charts show: the cycles of their points, and the species that have charts of their own.
struct Layout {
    cycles: Vec<u64>,
    species: Vec<String>,
}

impl Layout {
    fn titles(&self) -> impl Iterator<Item = (String, &str)> {
        let of_all =
            OF_ALL_BOTS.iter().map(|(_, title)| ((*title).to_owned(), "animals and plants together"));
        let of_species = |name: &String| {
            let name = text::uncell(name).to_owned();
            OF_ALL_BOTS[..OF_EACH_SPECIES].iter().map(move |(_, title)| (format!("{title} of {name}"), ""))
        };
        of_all.chain(self.species.iter().flat_map(of_species))
    }

    /// One run's value at each point, for each of the [`titles`](Self::titles). Populations are summed over the islands,
    /// and each other figure is a mean that weights an island by its population.
    fn curves(&self, record: &Record) -> Vec<Vec<f64>> {
        let mut sums = vec![vec![[0.0; 2]; self.cycles.len()]; self.titles().count()];
        let mut add = |first_curve: usize, columns: &[(&str, &str)], row: &Row| {
            let number = |column: &str| row.get(column)?.parse::<f64>().ok();
            let (point, population) =
                (self.cycles.binary_search(&row.get("cycle")?.parse().ok()?).ok()?, number("population")?);
            for (curve, &(column, _)) in (first_curve..).zip(columns) {
                let [sum, weight] = &mut sums[curve][point];
                match number(column) {
                    Some(value) if column == "population" => (*sum, *weight) = (*sum + value, 1.0),
                    Some(value) => (*sum, *weight) = (*sum + value * population, *weight + population),
                    None => {}
                }
            }
            Some(())
        };
        rows(Log::Stats, record).iter().for_each(|row| _ = add(0, &OF_ALL_BOTS, row));
        for row in rows(Log::Species, record) {
            let place = self.species.iter().position(|name| Some(name) == row.get("species"));
            place.and_then(|place| {
                add(OF_ALL_BOTS.len() + OF_EACH_SPECIES * place, &OF_ALL_BOTS[..OF_EACH_SPECIES], &row)
            });
        }
        sums.into_iter().map(|curve| curve.into_iter().map(|[sum, weight]| sum / weight).collect()).collect()
    }
}

fn table_row(label: String, runs: &[SweepRun]) -> Vec<String> {
    let whole = |count: f64| grouped(count.round() as u64);
    let [low, bots, high] = quartiles(runs.iter().map(|run| run.population as f64)).map(whole);
    let median = |value: fn(&SweepRun) -> Option<f64>| match quartiles(runs.iter().filter_map(value))[1] {
        median if median.is_nan() => "-".to_owned(),
        median => format!("{median:.1}"),
    };
    let animals = whole(quartiles(runs.iter().map(|run| run.animals as f64))[1]);
    let died_out = runs.iter().filter(|run| run.died_out).count().to_string();
    vec![
        label,
        bots,
        format!("{low} to {high}"),
        animals,
        died_out,
        median(|run| run.generation),
        median(|run| run.dna_length),
    ]
}

/// Writes the page, and gives its table.
pub fn write(
    plan: &Plan,
    runs: &[SweepRun],
    differences: &[Difference],
    files: &mut ResultFiles,
) -> Result<Table> {
    let (folder, every, samples) = (files.folder, plan.stats_every.get(), plan.cycles / plan.stats_every);
    let first_sample = plan.first_cycle.div_ceil(every).min(samples);
    let stride = (samples - first_sample).div_ceil(MOST_POINTS).max(1);
    let thinned = (first_sample..=samples)
        .filter(|sample| (samples - sample).is_multiple_of(stride))
        .map(|sample| sample * every);
    let cycles = Vec::from_iter(thinned.chain([plan.cycles]).collect::<BTreeSet<u64>>());
    let first = plan.jobs().next().map(|job| record_of(job, folder)).transpose()?.unwrap_or_default().1;
    let species = rows(Log::Species, &first);
    let is_first = |row: &&Row| ["cycle", "island"].iter().all(|&column| row[column] == species[0][column]);
    let founders: Vec<String> =
        species.iter().take_while(is_first).map(|row| row["species"].clone()).collect();
    let layout = Layout { cycles, species: founders.iter().take(MOST_SPECIES).cloned().collect() };

    let by_setting: Vec<&[SweepRun]> = runs.chunks(plan.seeds as usize).collect();
    let rows = by_setting.iter().enumerate().map(|(setting, runs)| table_row(plan.label(setting), runs));
    let table = Table { heading: HEADING.map(String::from).to_vec(), rows: rows.collect() };

    let name = folder
        .locate()?
        .canonicalize()
        .ok()
        .and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    let subtitle = "A line is the median over the seeds, and its band holds the middle half of them.";
    let mut page = Page::new(name.as_deref().unwrap_or("A sweep"), subtitle);
    let counts = [("settings", plan.settings.len() as u64), ("seeds", plan.seeds), ("cycles", plan.cycles)];
    page.figures(&counts.map(|(name, count)| (name, grouped(count))));
    let note = "medians; generation and DNA length are the animals', unless the scenario has only plants";
    page.card(&format!("<h3>At the end <small>{note}</small></h3>{}", html_table(&table.rows)));

    for (measure, _) in MEASURES {
        let rows = differences.iter().filter(|it| it.measure == measure).take(MOST_CHARTED);
        let rows = Vec::from_iter(rows.map(|it| (it.label.clone(), it.difference)));
        if !rows.is_empty() {
            let note = format!("at the end, minus that of {}, seed by seed", plan.label(0));
            page.titled(
                &format!("Difference in {measure}"),
                &note,
                &chart::intervals(["setting", "mean (95% interval)"], &rows),
            );
        }
    }
    let (axis, charted) =
        (Vec::from_iter(layout.cycles.iter().map(|&cycle| cycle as f64)), by_setting.len().min(MOST_CHARTED));
    let has_stopped_runs = runs.iter().any(|run| run.stopped_by.is_some());
    for first in (0..charted).step_by(GROUP) {
        let group = first..charted.min(first + GROUP);
        let mut remarks = vec![match plan.settings.len() {
            ..=GROUP => "Point at a chart for its values.".to_owned(),
            all => format!("Settings {} to {} of {all}.", group.start + 1, group.end),
        }];
        remarks.extend(
            has_stopped_runs.then(|| "A run counts only until a stop condition has ended it.".to_owned()),
        );
        let too_many = format!(
            "Only the first {MOST_SPECIES} of {} species have charts; sweep-species.csv has all.",
            founders.len()
        );
        remarks.extend((founders.len() > MOST_SPECIES).then_some(too_many));
        page.heading("Over cycles", &remarks.join(" "));
        if has_stopped_runs {
            let going = |setting: usize| {
                let count = |&cycle: &u64| {
                    by_setting[setting].iter().filter(|run| run.cycles >= cycle).count() as f64
                };
                Series::new(plan.label(setting), color(setting), layout.cycles.iter().map(count))
            };
            page.half_chart(&Chart::new(
                "Runs still going",
                Style::Lines,
                axis.clone(),
                group.clone().map(going),
            ));
        }
        let spreads =
            group.clone().map(|setting| spread(plan, setting, &layout, files)).collect::<Result<Vec<_>>>()?;
        for (curve, (title, note)) in layout.titles().enumerate() {
            let series = group.clone().zip(&spreads).map(|(setting, curves)| {
                let points = curves[curve].iter();
                Series::new(plan.label(setting), color(setting), points.clone().map(|point| point[1]))
                    .band(points.map(|&[low, _, high]| [low, high]))
            });
            page.half_chart(&Chart::new(&title, Style::Lines, axis.clone(), series).note(note));
        }
    }
    files.write_page(NAME, &page.html()).map(|()| table)
}

/// The quartiles over the seeds of one setting, for each curve and each point.
fn spread(plan: &Plan, setting: usize, layout: &Layout, files: &ResultFiles) -> Result<Vec<Vec<[f64; 3]>>> {
    let curves_of = |job| record_of(job, files.folder).map(|(_, record)| layout.curves(&record));
    let runs = plan.jobs_of(setting).map(curves_of).collect::<Result<Vec<_>>>()?;
    let spread = |curve: usize| {
        (0..layout.cycles.len()).map(|point| quartiles(runs.iter().map(|run| run[curve][point]))).collect()
    };
    Ok((0..layout.titles().count()).map(spread).collect())
}

fn color(setting: usize) -> Color {
    if setting < MOST_CHARTED { COLORS[setting % GROUP] } else { palette::OTHERS }
}

fn html_table(rows: &[Vec<String>]) -> String {
    let heading: String = HEADING.iter().map(|name| format!("<th>{name}</th>")).collect();
    let row = |(setting, row): (usize, &Vec<String>)| {
        let cells: String = row[1..].iter().map(|cell| format!("<td>{cell}</td>")).collect();
        format!(
            "<tr><td><div>{}<bdi>{}</bdi></div></td>{cells}</tr>",
            chart::swatch(color(setting)),
            text::html(&row[0])
        )
    };
    format!("<table><tr>{heading}</tr>{}</table>", rows.iter().enumerate().map(row).collect::<String>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn quartiles_lie_between_the_values_and_pass_over_gaps() {
        assert_eq!(super::quartiles([4.0, f64::NAN, 1.0, 3.0, 2.0].into_iter()), [1.75, 2.5, 3.25]);
        assert!(super::quartiles([f64::NAN].into_iter())[1].is_nan());
    }
}
