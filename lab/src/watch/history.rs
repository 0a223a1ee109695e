//! An island's figures over time, in bounded memory, and the charts that the page shows of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use darwinjit_world::{Census, SpeciesFigures, World};
use serde::{Deserialize, Serialize};

use crate::chart::{Chart, Series, Size, Style};
use crate::palette::{self, Color};
use crate::record::Log;
use crate::text;

const MOST_SAMPLES: usize = 300;
/// A sample keeps this many of its most numerous species. A chart shows the `MOST_SERIES` with the highest peaks.
const MOST_SPECIES: usize = 24;
const MOST_SERIES: usize = 10;
/// How old the latest sample may grow while a page is open.
const FRESH: Duration = Duration::from_millis(500);
/// Births and deaths are averaged over this many samples.
const SMOOTHING: usize = 5;
const SIZE: Size = Size(300, 116);

#[derive(Clone, Default)]
pub struct History {
    /// The samples that are kept, which are at least `stride` cycles apart.
    samples: Vec<Arc<Sample>>,
    stride: u64,
    latest: Option<Arc<Sample>>,
}

pub struct Sample {
    taken: Instant,
    cycle: u64,
    population: u64,
    /// These five count from the world's first cycle.
    births: u64,
    planted: u64,
    immigrants: u64,
    emigrants: u64,
    deaths: u64,
    diversity: Option<f64>,
    /// The most numerous first.
    species: Vec<Species>,
    species_count: usize,
}

#[derive(Clone, Serialize)]
struct Species {
    name: String,
    color: Color,
    population: u64,
    #[serde(skip)]
    dna_length: Option<f64>,
}

#[derive(Serialize)]
pub struct Panel {
    species: Vec<Species>,
    species_count: usize,
    charts: String,
}

impl Sample {
    pub fn of(world: &World) -> Self {
        let Census { cycle, overall, species, .. } = world.census();
        let colors = palette::species(species.iter().map(|species| (species.name.as_str(), species.color)));
        let describe = |(SpeciesFigures { name, figures, .. }, color)| Species {
            name,
            color,
            population: figures.population,
            dna_length: figures.dna_length,
        };
        let mut living: Vec<_> =
            species.into_iter().zip(colors).map(describe).filter(|it| it.population > 0).collect();
        living.sort_by_key(|species| Reverse(species.population));
        Self {
            taken: Instant::now(),
            cycle,
            population: overall.population,
            births: overall.births,
            planted: overall.planted,
            immigrants: overall.immigrants,
            emigrants: overall.emigrants,
            deaths: overall.deaths(),
            diversity: overall.diversity,
            species_count: living.len(),
            species: living.drain(..).take(MOST_SPECIES).collect(),
        }
    }

    fn species(&self, name: &str) -> Option<&Species> {
        self.species.iter().find(|species| species.name == name)
    }

    fn population_of(&self, name: &str) -> u64 {
        self.species(name).map_or(0, |species| species.population)
    }
}

impl History {
    pub fn wants(&self, cycle: u64, is_watched: bool, now: Instant) -> bool {
        let is_stale = |latest: &Arc<Sample>| latest.cycle != cycle && now > latest.taken + FRESH;
        self.would_keep(cycle) || is_watched && self.latest.as_ref().is_some_and(is_stale)
    }

    fn would_keep(&self, cycle: u64) -> bool {
        self.samples.last().is_none_or(|last| cycle >= last.cycle + self.stride.max(1))
    }

    pub fn add(&mut self, sample: Sample) {
        let sample = Arc::new(sample);
        if self.would_keep(sample.cycle) {
            self.samples.push(sample.clone());
        }
        if self.samples.len() > MOST_SAMPLES {
            self.stride = 2 * (sample.cycle - self.samples[0].cycle).div_ceil(MOST_SAMPLES as u64);
            self.samples.dedup_by(|later, kept| later.cycle < kept.cycle + self.stride);
        }
        self.latest = Some(sample);
    }

    pub fn forget_after(&mut self, cycle: Option<u64>) {
        self.samples.retain(|sample| Some(sample.cycle) <= cycle);
        (self.latest, self.stride) = (self.samples.last().cloned(), cycle.map_or(0, |_| self.stride));
    }

    pub fn panel(self) -> Panel {
        let mut samples = self.samples;
        samples.extend(self.latest);
        samples.dedup_by_key(|sample| sample.cycle);
        Panel {
            species: samples.last().map_or(Vec::new(), |latest| {
                // A species that has died out stays in the legend for as long as it is in the chart.
                let gone =
                    most_numerous(&samples).into_iter().filter(|(name, _)| latest.species(name).is_none());
                let gone = gone.map(|(name, color)| Species {
                    name: name.to_owned(),
                    color,
                    population: 0,
                    dna_length: None,
                });
                latest.species.iter().cloned().chain(gone).collect()
            }),
            species_count: samples.last().map_or(0, |latest| latest.species_count),
            charts: charts(&samples).iter().map(|chart| chart.html(SIZE)).collect(),
        }
    }
}

/// The columns of `stats.csv` and `species.csv` that a sample is made from.
#[derive(Deserialize)]
struct Row {
    cycle: u64,
    island: usize,
    population: u64,
    births: u64,
    planted: u64,
    immigrants: u64,
    emigrants: u64,
    deaths: u64,
    diversity: Option<f64>,
    dna_length_mean: Option<f64>,
    species: String,
    #[serde(default)]
    color: String,
}

/// The history of each island from the tables of a run's folder, as far as they can be read.
pub fn read(folder: &Path, islands: usize) -> Vec<History> {
    let rows = |log: Log| {
        csv::Reader::from_path(folder.join(log.name()))
            .into_iter()
            .flat_map(|table| table.into_deserialize::<Row>().map_while(Result::ok))
    };
    let (mut histories, mut totals) = (vec![History::default(); islands], vec![[0_u64; 5]; islands]);
    let mut species_rows = rows(Log::Species).peekable();
    for row in rows(Log::Stats).filter(|row| row.island < islands) {
        let more = [row.births, row.planted, row.immigrants, row.emigrants, row.deaths];
        totals[row.island] = std::array::from_fn(|way| totals[row.island][way].saturating_add(more[way]));
        let own = Vec::from_iter(std::iter::from_fn(|| {
            species_rows.next_if(|it| (it.cycle, it.island) <= (row.cycle, row.island))
        }));
        if !histories[row.island].would_keep(row.cycle) {
            continue;
        }
        let channels =
            |row: &Row| u32::from_str_radix(row.color.trim_start_matches('#'), 16).unwrap_or(0).to_be_bytes();
        let colors = palette::species(
            own.iter().map(|it| (text::uncell(&it.species), *channels(it).last_chunk().unwrap_or(&[0; 3]))),
        );
        let describe = |(it, color): (&Row, Color)| Species {
            name: text::uncell(&it.species).to_owned(),
            color,
            population: it.population,
            dna_length: it.dna_length_mean,
        };
        let mut species = Vec::from_iter(own.iter().zip(colors).map(describe).filter(|it| it.population > 0));
        species.sort_by_key(|species| Reverse(species.population));
        let ([births, planted, immigrants, emigrants, deaths], species_count) =
            (totals[row.island], species.len());
        species.truncate(MOST_SPECIES);
        let Row { cycle, population, diversity, .. } = row;
        histories[row.island].add(Sample {
            taken: Instant::now(),
            cycle,
            population,
            births,
            planted,
            immigrants,
            emigrants,
            deaths,
            diversity,
            species,
            species_count,
        });
    }
    histories
}

fn charts(samples: &[Arc<Sample>]) -> [Chart; 4] {
    let line = |name: &str, color, value: &dyn Fn(&Sample) -> Option<f64>| {
        Series::new(name, color, samples.iter().map(|sample| value(sample).unwrap_or(f64::NAN)))
            .in_legend(false)
    };
    let shown = most_numerous(samples);
    let unnamed = |it: &Sample| {
        it.population.saturating_sub(shown.iter().map(|(name, _)| it.population_of(name)).sum())
    };
    let has_others = samples.iter().any(|sample| unnamed(sample) > 0);
    let others = has_others.then(|| line("others", palette::OTHERS, &|it| Some(unnamed(it) as f64)));
    let populations =
        shown.iter().map(|&(name, color)| line(name, color, &|it| Some(it.population_of(name) as f64)));
    let lengths = shown.iter().map(|&(name, color)| line(name, color, &|it| it.species(name)?.dna_length));
    let events = event_rates(samples).map(|(name, color, rates)| Series::new(name, color, rates));

    let cycles = || samples.iter().map(|sample| sample.cycle as f64).collect();
    [
        Chart::new("Population", Style::Stack, cycles(), populations.chain(others)),
        Chart::new("Births and deaths", Style::Lines, cycles(), events).note("per cycle"),
        Chart::new("DNA length", Style::Lines, cycles(), lengths).note("mean tokens"),
        Chart::new("Diversity", Style::Lines, cycles(), [line("bits", palette::VIOLET, &|it| it.diversity)])
            .note("entropy of the genomes in bits"),
    ]
}

/// How many bots enter and leave the world in each way, per cycle. Together the ways explain every change of the
/// population. Apart from births and deaths, a way is listed only once a bot has taken it.
fn event_rates(samples: &[Arc<Sample>]) -> impl Iterator<Item = (&'static str, Color, Vec<f64>)> {
    type Count = fn(&Sample) -> i64;
    let ways: [(&str, Color, Count); 6] = [
        ("births", palette::TEAL, |it| it.births as i64),
        ("deaths", palette::ROSE, |it| it.deaths as i64),
        ("planted", palette::GREEN, |it| it.planted as i64),
        ("arrivals", palette::BLUE, |it| it.immigrants as i64),
        ("departures", palette::VIOLET, |it| it.emigrants as i64),
        // The world does not count the bots that a referee removes, so they are whatever is missing.
        ("culled", palette::AMBER, |it| {
            (it.births + it.planted + it.immigrants) as i64
                - (it.deaths + it.emigrants + it.population) as i64
        }),
    ];
    ways.into_iter().enumerate().filter_map(|(place, (name, color, count))| {
        let rate = |(index, later): (usize, &Arc<Sample>)| {
            let earlier = &samples[index.saturating_sub(SMOOTHING)];
            (count(later) - count(earlier)).max(0) as f64 / (later.cycle - earlier.cycle) as f64
        };
        let rates: Vec<f64> = samples.iter().enumerate().map(rate).collect();
        (place < 2 || rates.iter().any(|&rate| rate > 0.0)).then_some((name, color, rates))
    })
}

/// The species with the highest peaks, in order of appearance, which keeps a chart's layers from changing places.
fn most_numerous(samples: &[Arc<Sample>]) -> Vec<(&str, Color)> {
    let mut seen: BTreeMap<&str, (u64, usize, Color)> = BTreeMap::new();
    for species in samples.iter().flat_map(|sample| &sample.species) {
        let place = seen.len();
        let (peak, ..) = seen.entry(&species.name).or_insert((0, place, species.color));
        *peak = species.population.max(*peak);
    }
    let mut shown = Vec::from_iter(seen);
    shown.sort_by_key(|&(_, (peak, ..))| Reverse(peak));
    shown.truncate(MOST_SERIES);
    shown.sort_by_key(|&(_, (_, place, _))| place);
    shown.into_iter().map(|(name, (.., color))| (name, color)).collect()
}

#[cfg(test)]
mod tests {
    use darwinjit_world::{Options, Scenario};

    use super::*;

    #[test]
    fn the_ways_in_and_out_add_up_to_the_change_of_the_population() {
        let scenario = Scenario::parse(include_str!("../../../fuzz/worlds/busy.toml")).unwrap();
        let (mut world, mut samples) = (World::new(scenario, Options::default()).unwrap(), Vec::new());
        for _ in 0..=SMOOTHING {
            samples.push(Arc::new(Sample::of(&world)));
            (0..20).for_each(|_| world.step().unwrap());
            world.cull(1, 2);
        }
        let rates: BTreeMap<&str, f64> =
            event_rates(&samples).map(|(name, _, rates)| (name, rates[SMOOTHING])).collect();
        assert_eq!(Vec::from_iter(rates.keys().copied()), ["births", "culled", "deaths", "planted"]);
        let change = samples[SMOOTHING].population as f64 - samples[0].population as f64;
        assert!(
            (rates["births"] + rates["planted"] - rates["deaths"] - rates["culled"] - change / 100.0).abs()
                < 1e-9
        );
        assert_eq!(rates["culled"], 10.0 / 100.0);
    }

    #[test]
    fn a_long_history_stays_short_and_even() {
        let scenario = Scenario::parse("[[species]]\nname = 'a'\ndna = 'start stop'\ncount = 1").unwrap();
        let (world, mut history) = (World::new(scenario, Options::default()).unwrap(), History::default());
        let (now, mut taken) = (Instant::now(), 0);
        for cycle in 0..1_000_000 {
            if history.wants(cycle, false, now) {
                history.add(Sample { cycle, ..Sample::of(&world) });
                taken += 1;
            }
        }
        assert!(taken < 3000 && history.samples.len() <= MOST_SAMPLES && history.samples[0].cycle == 0);
        assert!(history.samples.array_windows().all(|[earlier, later]| later.cycle - earlier.cycle < 20_000));
    }
}
