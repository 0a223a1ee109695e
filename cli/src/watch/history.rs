//! An island's figures over time, in bounded memory, and the charts that the page shows of them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use darwinjit_world::World;
use darwinjit_world::unstable::Picture;
use serde::Serialize;

use crate::chart::{Chart, Series, Size, Style};
use crate::palette::{self, Color};

const MOST_SAMPLES: usize = 300;
/// A sample names its most numerous species, and a chart those with the highest peaks.
const MOST_SPECIES: usize = 24;
const MOST_SERIES: usize = 10;
/// How old the latest sample may grow while a page is open.
const FRESH: Duration = Duration::from_millis(500);
const SIZE: Size = Size(300, 116);

#[derive(Clone, Default)]
pub struct History {
    /// At least `stride` cycles apart.
    samples: Vec<Arc<Sample>>,
    stride: u64,
    latest: Option<Arc<Sample>>,
}

pub struct Sample {
    taken: Instant,
    cycle: u64,
    population: u64,
    /// The most numerous first.
    species: Vec<Species>,
    species_count: usize,
}

#[derive(Clone, Serialize)]
struct Species {
    name: String,
    color: Color,
    population: u64,
}

#[derive(Serialize)]
pub struct Panel {
    species: Vec<Species>,
    species_count: usize,
    energy_scale: Vec<(f64, Color)>,
    charts: String,
}

impl Sample {
    pub fn of(world: &World) -> Self {
        let colors = palette::species(Picture(world).species());
        let mut living: Vec<_> =
            world.species().into_iter().zip(colors).filter(|((_, count), _)| *count > 0).collect();
        living.sort_by_key(|((_, count), _)| Reverse(*count));
        let species = |&((name, count), color): &((&str, usize), Color)| Species {
            name: name.to_owned(),
            color,
            population: count as u64,
        };
        Self {
            taken: Instant::now(),
            cycle: world.cycle(),
            population: world.population() as u64,
            species: living.iter().take(MOST_SPECIES).map(species).collect(),
            species_count: living.len(),
        }
    }

    fn population_of(&self, name: &str) -> u64 {
        self.species.iter().find(|species| species.name == name).map_or(0, |species| species.population)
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

    pub fn panel(self) -> Panel {
        let mut samples = self.samples;
        samples.extend(self.latest);
        samples.dedup_by_key(|sample| sample.cycle);
        let cycles: Vec<f64> = samples.iter().map(|sample| sample.cycle as f64).collect();
        let charts = [Chart::new("Population", Style::Stack, cycles, populations(&samples))];
        Panel {
            species: samples.last().map_or(Vec::new(), |latest| latest.species.clone()),
            species_count: samples.last().map_or(0, |latest| latest.species_count),
            energy_scale: palette::energy_scale().collect(),
            charts: charts.iter().map(|chart| chart.html(SIZE)).collect(),
        }
    }
}

fn populations(samples: &[Arc<Sample>]) -> Vec<Series> {
    // Each with its peak, and its place in the order of appearance, which keeps the layers from changing places.
    let mut seen: BTreeMap<&str, (u64, usize, Color)> = BTreeMap::new();
    for species in samples.iter().flat_map(|sample| &sample.species) {
        let place = seen.len();
        let (peak, ..) = seen.entry(&species.name).or_insert((0, place, species.color));
        *peak = species.population.max(*peak);
    }
    let (count, mut shown) = (seen.len(), Vec::from_iter(seen));
    shown.sort_by_key(|&(_, (peak, ..))| Reverse(peak));
    shown.truncate(MOST_SERIES);
    shown.sort_by_key(|&(_, (_, place, _))| place);

    let series = |name, color, count: &dyn Fn(&Sample) -> u64| {
        Series::new(name, color, samples.iter().map(|sample| count(sample) as f64)).in_legend(false)
    };
    let named = |sample: &Sample| shown.iter().map(|(name, _)| sample.population_of(name)).sum::<u64>();
    let others =
        (count > shown.len()).then(|| series("others", palette::OTHERS, &|it| it.population - named(it)));
    shown
        .iter()
        .map(|&(name, (.., color))| series(name, color, &|it| it.population_of(name)))
        .chain(others)
        .collect()
}
