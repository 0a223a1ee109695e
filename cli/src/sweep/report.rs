//! A sweep's report: for each setting the median over its seeds, in a band from the first quartile to the third.

use std::collections::HashMap;
use std::path::Path;

use super::plan::Plan;
use super::tables::record_of;
use crate::chart::{self, Chart, Series, Style};
use crate::failure::Outcome;
use crate::folder::{Kind, rows};
use crate::palette::{self, AMBER, BLUE, Color, GREEN, ROSE, TEAL, VIOLET};
use crate::report::page::Page;
use crate::terminal::{self, grouped};
use crate::text;

pub const NAME: &str = "report.html";
const MOST_POINTS: u64 = 300;
/// More settings than this go into further groups of charts, up to a limit; the table has all.
const GROUP: usize = 6;
const MOST_CHARTED: usize = 8 * GROUP;
const MOST_SPECIES: usize = 6;
const COLORS: [Color; GROUP] = [TEAL, AMBER, VIOLET, ROSE, BLUE, GREEN];

/// The column and its title. The first is summed over islands, and the others are averaged.
const MEASURES: [(&str, &str); 6] = [
    ("population", "Living bots"),
    ("generation_mean", "Mean generation"),
    ("dna_length_mean", "Mean DNA length"),
    ("effective_share", "Effective share of DNA"),
    ("diversity", "Genome diversity, in bits"),
    ("energy_mean", "Mean energy"),
];

/// The first quartile, the median and the third quartile; NaN without values.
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

/// Turns the rows of runs into curves over the same cycles: one for each measure, then one for each species.
struct Reader {
    cycles: Vec<u64>,
    species: Vec<String>,
}

impl Reader {
    fn rows(kind: Kind, text: &str) -> Vec<HashMap<String, String>> {
        let table = [&rows::heading(kind), text.as_bytes()].concat();
        csv::Reader::from_reader(&table[..]).deserialize().flatten().collect()
    }

    fn curves(&self, stats: &str, species: &str) -> Vec<Vec<f64>> {
        let mut sums = vec![vec![[0.0; 2]; self.cycles.len()]; MEASURES.len() + self.species.len()];
        let mut add = |curve: usize, row: &HashMap<String, String>, column: &str| {
            let point = self.cycles.binary_search(&row["cycle"].parse().ok()?).ok()?;
            let ([sum, count], value) = (&mut sums[curve][point], row[column].parse::<f64>().ok()?);
            (*sum, *count) = (*sum + value, if column == "population" { 1.0 } else { *count + 1.0 });
            Some(())
        };
        for row in Self::rows(Kind::Stats, stats) {
            MEASURES.iter().enumerate().for_each(|(curve, (column, _))| _ = add(curve, &row, column));
        }
        for row in Self::rows(Kind::Species, species) {
            let place = self.species.iter().position(|name| *name == row["species"]);
            place.and_then(|place| add(MEASURES.len() + place, &row, "population"));
        }
        sums.into_iter().map(|curve| curve.into_iter().map(|[sum, count]| sum / count).collect()).collect()
    }
}

const HEADING: [&str; 6] = ["setting", "bots", "quartiles", "runs died out", "generation", "DNA length"];

/// Writes the page, and gives its table for a terminal.
pub fn write(plan: &Plan, folder: &Path) -> Outcome<String> {
    let (every, samples) = (plan.stats_every.get(), plan.cycles / plan.stats_every);
    let stride = samples.div_ceil(MOST_POINTS).max(1);
    let cycles: Vec<u64> = (0..=samples)
        .filter(|sample| (samples - sample).is_multiple_of(stride))
        .map(|sample| sample * every)
        .collect();
    let first = plan.jobs().next().map(|job| record_of(job, folder)).transpose()?.unwrap_or_default();
    let founders = Reader::rows(Kind::Species, &first.species)
        .into_iter()
        .take_while(|row| row["cycle"] == "0" && row["island"] == "0");
    let reader =
        Reader { cycles, species: founders.take(MOST_SPECIES).map(|row| row["species"].clone()).collect() };

    let (mut table, mut charted) = (Vec::new(), Vec::<Vec<Vec<[f64; 3]>>>::new());
    for setting in 0..plan.settings.len() {
        let read = |job| {
            record_of(job, folder).map(|record| {
                ((record.population, record.means), reader.curves(&record.stats, &record.species))
            })
        };
        let ((populations, means), runs): ((Vec<u64>, Vec<_>), Vec<_>) =
            plan.jobs_of(setting).map(read).collect::<Outcome<_>>()?;
        let spread = |curve: usize| {
            (0..reader.cycles.len())
                .map(|point| quartiles(runs.iter().map(|run| run[curve][point])))
                .collect()
        };
        let curves: Vec<Vec<[f64; 3]>> = (0..MEASURES.len() + reader.species.len()).map(spread).collect();
        let [low, median, high] = quartiles(populations.iter().map(|&count| count as f64))
            .map(|count| grouped(count.round() as u64));
        let last =
            |which: usize| match quartiles(means.iter().flatten().map(|means: &[f64; 2]| means[which]))[1] {
                median if median.is_nan() => "-".to_owned(),
                median => format!("{median:.1}"),
            };
        let extinct = populations.iter().filter(|&&count| count == 0).count();
        table.push(vec![
            plan.label(setting),
            median,
            format!("{low} to {high}"),
            extinct.to_string(),
            last(0),
            last(1),
        ]);
        charted.extend((setting < MOST_CHARTED).then_some(curves));
    }

    let name =
        folder.canonicalize().ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    let mut page = Page::new(
        name.as_deref().unwrap_or("A sweep"),
        "A line is the median over the seeds, and its band holds the middle half of them.",
    );
    let counts = [("settings", plan.settings.len() as u64), ("seeds", plan.seeds), ("cycles", plan.cycles)];
    page.figures(&counts.map(|(name, count)| (name, grouped(count))));
    page.card(&format!("<h3>At the end <small>medians</small></h3>{}", html_table(&table)));
    let titles = MEASURES.iter().map(|(_, title)| (*title).to_owned());
    let titles: Vec<String> =
        titles.chain(reader.species.iter().map(|name| format!("Living bots of {name}"))).collect();
    for (first, group) in (0..).step_by(GROUP).zip(charted.chunks(GROUP)) {
        let range = format!("Settings {} to {} of {}.", first + 1, first + group.len(), plan.settings.len());
        page.heading(
            "Over cycles",
            if plan.settings.len() > GROUP { &range } else { "Point at a chart for its values." },
        );
        for (curve, title) in titles.iter().enumerate() {
            let series = (first..).zip(group).map(|(setting, curves)| {
                let points = curves[curve].iter();
                Series::new(plan.label(setting), color(setting), points.clone().map(|point| point[1]))
                    .band(points.map(|&[low, _, high]| [low, high]))
            });
            page.half_chart(&Chart::new(
                title,
                Style::Lines,
                reader.cycles.iter().map(|&cycle| cycle as f64).collect(),
                series,
            ));
        }
    }
    page.write(&folder.join(NAME))?;
    Ok(terminal::table(&HEADING, &table, 1))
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
