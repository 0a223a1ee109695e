//! What `stats.csv` says of all species together, and its charts.

use std::collections::BTreeMap;

use super::rows::{CsvTable, Rows};
use super::timeline::{Spread, Timeline};
use crate::chart::{Chart, Series, Style};
use crate::error::Result;
use crate::palette::{self, AMBER, BLUE, Color, GREEN, OTHERS, ROSE, TEAL, VIOLET};

const MOST_ISLANDS: usize = 12;
const CAUSE: &str = "deaths_";

/// How the values of several islands are combined.
#[derive(Clone, Copy)]
enum Pooling {
    Sum,
    /// Weighted by population.
    Mean,
    Most,
}

const COLUMNS: [(&str, Pooling); 12] = [
    ("population", Pooling::Sum),
    ("plants", Pooling::Sum),
    ("births", Pooling::Sum),
    ("planted", Pooling::Sum),
    ("deaths", Pooling::Sum),
    ("genomes", Pooling::Sum),
    ("energy_mean", Pooling::Mean),
    ("generation_mean", Pooling::Mean),
    ("generation_max", Pooling::Most),
    ("mutations_mean", Pooling::Mean),
    ("effective_share", Pooling::Mean),
    ("diversity", Pooling::Mean),
];

struct Track {
    name: String,
    pooling: Pooling,
    /// The values of the islands in the sample that is being read.
    sample: Spread,
    /// The combined value of the latest sample.
    last: f64,
    points: Vec<Spread>,
}

pub struct Overall<'a> {
    timeline: &'a Timeline,
    tracks: Vec<Track>,
    /// The populations of the first few islands.
    islands: BTreeMap<u64, Vec<Spread>>,
    pub island_count: u64,
    /// How many samples each point stands for.
    pub samples: Vec<f64>,
}

impl<'a> Overall<'a> {
    pub fn read(table: &CsvTable, timeline: &'a Timeline) -> Result<Self> {
        let mut rows = Rows::open(table)?;
        let [cycle, island, population] = rows.columns(["cycle", "island", "population"])?;
        let causes = rows.names().filter(|name| name.starts_with(CAUSE)).map(|name| (name, Pooling::Sum));
        let blank = vec![Spread::EMPTY; timeline.len()];
        let track = |(name, pooling): (&str, _)| Track {
            name: name.to_owned(),
            pooling,
            sample: Spread::EMPTY,
            last: f64::NAN,
            points: blank.clone(),
        };
        let tracks: Vec<Track> = COLUMNS.into_iter().chain(causes).map(track).collect();
        let columns = tracks.iter().map(|track| rows.column(&track.name)).collect::<Result<Vec<_>>>()?;
        let samples = vec![0.0; timeline.len()];
        let mut overall = Self { timeline, tracks, islands: BTreeMap::new(), island_count: 0, samples };

        let mut open: Option<(u64, usize)> = None;
        while rows.advance()? {
            let (cycle, island, population) =
                (rows.count(cycle)?, rows.count(island)?, rows.amount(population)?);
            let Some(point) = timeline.point_of(cycle) else { break };
            if let Some((_, point)) = open.replace((cycle, point)).filter(|&(before, _)| before != cycle) {
                overall.close_sample(point);
            }
            for (track, &column) in overall.tracks.iter_mut().zip(&columns) {
                let weight = if matches!(track.pooling, Pooling::Mean) { population } else { 1.0 };
                track.sample.add(rows.amount(column)?, weight);
            }
            overall.island_count = overall.island_count.max(island.saturating_add(1));
            if island < MOST_ISLANDS as u64 {
                overall.islands.entry(island).or_insert_with(|| blank.clone())[point].add(population, 1.0);
            }
        }
        open.into_iter().for_each(|(_, point)| overall.close_sample(point));
        Ok(overall)
    }

    fn close_sample(&mut self, point: usize) {
        self.samples[point] += 1.0;
        for track in &mut self.tracks {
            let sample = std::mem::replace(&mut track.sample, Spread::EMPTY);
            track.last = match track.pooling {
                Pooling::Sum => sample.sum,
                Pooling::Mean => sample.mean(),
                Pooling::Most => sample.high,
            };
            track.points[point].add(track.last, 1.0);
        }
    }

    fn track(&self, name: &str) -> &Track {
        self.tracks.iter().find(|track| track.name == name).expect("the column is among those read")
    }

    pub fn last(&self, name: &str) -> f64 {
        self.track(name).last
    }

    pub fn total(&self, name: &str) -> f64 {
        self.track(name).points.iter().map(|point| point.sum).sum()
    }

    pub fn means(&self, name: &str) -> impl Iterator<Item = f64> {
        self.track(name).points.iter().map(Spread::mean)
    }

    /// The events per cycle at each point. The first point has none, as no time has passed before it.
    fn rates(&self, name: &str) -> Vec<f64> {
        let (cycles, points) = (&self.timeline.cycles, &self.track(name).points);
        let rate =
            |at: usize| at.checked_sub(1).map(|before| points[at].sum / (cycles[at] - cycles[before]) as f64);
        (0..points.len()).map(|at| rate(at).unwrap_or(f64::NAN)).collect()
    }

    fn line(&self, label: &str, name: &str, color: Color) -> Series {
        banded(label, color, &self.track(name).points)
    }

    fn lines(&self, title: &str, note: &str, series: impl IntoIterator<Item = Series>) -> Chart {
        Chart::new(title, Style::Lines, self.timeline.axis(), series).note(note)
    }

    pub fn population_charts(&self) -> Vec<Chart> {
        let rate = |label: &str, name: &str, color| Series::new(label, color, self.rates(name));
        let events = [
            rate("births", "births", TEAL),
            rate("deaths", "deaths", ROSE),
            rate("planted", "planted", OTHERS),
        ];
        let causes =
            self.tracks.iter().filter_map(|track| Some((track.name.strip_prefix(CAUSE)?, &track.name)));
        let causes =
            causes.zip([AMBER, VIOLET, ROSE, BLUE, TEAL, GREEN, palette::CORPSE, OTHERS].into_iter().cycle());
        let causes = causes.filter(|((_, name), _)| self.total(name) > 0.0);
        let causes = causes.map(|((cause, name), color)| rate(cause, name, color));
        let totals = [self.line("all", "population", BLUE), self.line("plants", "plants", GREEN)];
        let island = |(island, points): (&u64, &Vec<Spread>)| {
            banded(&format!("island {island}"), palette::lineage(*island), points)
        };
        vec![
            self.lines("Births and deaths", "per cycle", events),
            Chart::new("Deaths by cause", Style::Stack, self.timeline.axis(), causes).note("per cycle"),
            match self.island_count {
                0 | 1 => self.lines("Living bots", "", totals),
                count if count as usize > MOST_ISLANDS => self.lines(
                    "Islands",
                    &format!("living bots on the first {MOST_ISLANDS}"),
                    self.islands.iter().map(island),
                ),
                _ => self.lines("Islands", "living bots", self.islands.iter().map(island)),
            },
            self.lines(
                "Energy",
                "mean of the living",
                [self.line("energy", "energy_mean", AMBER).in_legend(false)],
            ),
        ]
    }

    pub fn evolution_charts(&self) -> Vec<Chart> {
        let alone = |title: &str, note: &str, name: &str, color| {
            self.lines(title, note, [self.line(&title.to_lowercase(), name, color).in_legend(false)])
        };
        let (each, all) = if self.island_count > 1 {
            (", mean of the islands", ", summed over the islands")
        } else {
            ("", "")
        };
        let effective =
            Series::new("percent", TEAL, self.means("effective_share").map(|share| 100.0 * share));
        let generations =
            [self.line("mean", "generation_mean", BLUE), self.line("highest", "generation_max", OTHERS)];
        vec![
            self.lines(
                "Effective DNA",
                "percent of tokens that can have an effect",
                [effective.in_legend(false)],
            ),
            alone("Diversity", &format!("entropy of the genomes in bits{each}"), "diversity", VIOLET),
            alone("Genomes", &format!("different ones among the living{all}"), "genomes", BLUE),
            self.lines("Generation", "", generations),
            alone("Mutations", "mean since the species was founded", "mutations_mean", ROSE),
        ]
    }
}

/// The mean at each point, in a band from the lowest value to the highest.
fn banded(label: &str, color: Color, points: &[Spread]) -> Series {
    Series::new(label, color, points.iter().map(Spread::mean))
        .band(points.iter().map(|point| [point.low, point.high]))
}
