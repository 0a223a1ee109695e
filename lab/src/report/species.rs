//! What `species.csv` says: charts of the species with the highest peaks, and a table of those that live at the end.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use super::fates::CAUSES;
use super::overall::Overall;
use super::rows::{CsvTable, Rows};
use super::timeline::{Spread, Timeline};
use crate::chart::{self, Chart, Series, Style};
use crate::error::Result;
use crate::palette::{self, Color};
use crate::text;
use crate::text::grouped;

const MOST_CHARTED: usize = 12;
const MOST_LISTED: usize = 12;
/// Species are ranked by their peaks, so those with low ones can be forgotten once there are this many.
const MOST_CANDIDATES: usize = 4096;
/// The table's columns after the population: a name in the file, a heading, and the digits after the point.
const MEANS: [(&str, &str, usize); 6] = [
    ("generation_mean", "generation", 1),
    ("mutations_mean", "mutations", 1),
    ("dna_length_mean", "DNA length", 1),
    ("energy_mean", "energy", 0),
    ("age_mean", "age", 0),
    ("diversity", "diversity", 2),
];

#[derive(Clone)]
struct Candidate {
    peak: u64,
    /// The row in which it first appears.
    debut: u64,
    color: [u8; 3],
}

pub struct Charted {
    pub name: String,
    /// The bots on all islands, summed over a point's samples.
    pub members: Vec<f64>,
    /// Its deaths at each point, by [`CAUSES`].
    pub deaths: Vec<[f64; CAUSES.len()]>,
    /// The last sample at which it lived, and the one after that.
    pub last_seen: (u64, Option<u64>),
    dna_length: Vec<Spread>,
}

#[derive(Clone)]
struct Survivor {
    color: [u8; 3],
    population: u64,
    means: [Spread; MEANS.len()],
}

pub struct Species {
    pub charted: Vec<Charted>,
    has_others: bool,
    /// The species that live at the last sample, the most numerous first.
    survivors: Vec<(String, Survivor)>,
    colors: HashMap<String, Color>,
}

impl Species {
    pub fn read(table: &CsvTable, timeline: &Timeline) -> Result<Self> {
        let (leaders, has_others) = leaders(table)?;
        let track = |(name, _): &(String, Candidate)| Charted {
            name: name.clone(),
            members: vec![0.0; timeline.len()],
            deaths: vec![[0.0; _]; timeline.len()],
            last_seen: (0, None),
            dna_length: vec![Spread::EMPTY; timeline.len()],
        };
        let mut charted: Vec<Charted> = leaders.iter().map(track).collect();
        let mut survivors: BTreeMap<String, Survivor> = BTreeMap::new();

        let mut rows = Rows::open(table)?;
        let [cycle, name, color, population, dna_length] =
            rows.columns(["cycle", "species", "color", "population", "dna_length_mean"])?;
        let means = rows.columns(MEANS.map(|(name, ..)| name))?;
        let causes = CAUSES.map(|(cause, _)| rows.column(&format!("deaths_{cause}")).ok());
        while rows.advance()? {
            let (cycle, name, population) = (rows.count(cycle)?, rows.name(name), rows.count(population)?);
            let Some(point) = timeline.point_of(cycle) else { break };
            if let Some(species) = charted.iter_mut().find(|species| species.name == name) {
                species.members[point] += population as f64;
                for (deaths, column) in species.deaths[point].iter_mut().zip(causes) {
                    *deaths += column.map(|column| rows.amount(column)).transpose()?.unwrap_or(0.0).max(0.0);
                }
                match &mut species.last_seen {
                    seen if population > 0 => *seen = (cycle, None),
                    (alive, after @ None) if cycle > *alive => *after = Some(cycle),
                    _ => {}
                }
                species.dna_length[point].add(rows.amount(dna_length)?, population as f64);
            }
            if population > 0 && timeline.cycles.last() == Some(&cycle) {
                let blank = Survivor { color: rows.color(color)?, population: 0, means: [Spread::EMPTY; _] };
                let survivor = survivors.entry(name.to_owned()).or_insert(blank);
                survivor.population = survivor.population.saturating_add(population);
                for (mean, column) in survivor.means.iter_mut().zip(means) {
                    mean.add(rows.amount(column)?, population as f64);
                }
            }
        }
        let mut survivors = Vec::from_iter(survivors);
        survivors.sort_by_key(|(_, survivor)| std::cmp::Reverse(survivor.population));

        let mut named: Vec<_> = leaders.iter().map(|(name, leader)| (name.as_str(), leader.color)).collect();
        let uncharted =
            survivors.iter().filter(|(name, _)| charted.iter().all(|species| species.name != *name));
        named.extend(uncharted.map(|(name, survivor)| (name.as_str(), survivor.color)));
        let colors = palette::species(named.iter().copied());
        let colors = named.iter().map(|&(name, _)| name.to_owned()).zip(colors).collect();
        Ok(Self { charted, has_others, survivors, colors })
    }

    pub fn has_died_of(&self, cause: &str) -> bool {
        let is_it = |(deaths, (name, _)): (&f64, (&str, &str))| name == cause && *deaths > 0.0;
        self.charted.iter().flat_map(|it| &it.deaths).any(|deaths| deaths.iter().zip(CAUSES).any(is_it))
    }

    pub fn living(&self) -> usize {
        self.survivors.len()
    }

    /// The colour of a species. One that is neither charted nor alive is grey.
    pub fn color(&self, name: &str) -> Color {
        self.colors.get(name).copied().unwrap_or(palette::OTHERS)
    }

    pub fn population_chart(&self, timeline: &Timeline, overall: &Overall) -> Chart {
        let mut rest: Vec<f64> = overall.means("population").collect();
        let mut series = Vec::new();
        for species in &self.charted {
            let means: Vec<f64> =
                species.members.iter().zip(&overall.samples).map(|(sum, count)| sum / count).collect();
            rest.iter_mut().zip(&means).for_each(|(rest, mean)| *rest = (*rest - mean).max(0.0));
            series.push(Series::new(&species.name, self.color(&species.name), means));
        }
        series.extend(self.has_others.then(|| Series::new("others", palette::OTHERS, rest)));
        Chart::new("Population", Style::Stack, timeline.axis(), series).note("living bots by species")
    }

    pub fn dna_chart(&self, timeline: &Timeline) -> Chart {
        let line = |species: &Charted| {
            Series::new(&species.name, self.color(&species.name), species.dna_length.iter().map(Spread::mean))
        };
        Chart::new("DNA length", Style::Lines, timeline.axis(), self.charted.iter().map(line))
            .note("mean tokens")
    }

    /// The table of the living species as HTML, or `None` if there are none.
    pub fn table(&self) -> Option<String> {
        let headings: String = MEANS.iter().map(|(_, heading, _)| format!("<th>{heading}</th>")).collect();
        let mut html = format!("<table><tr><th>species</th><th>bots</th>{headings}</tr>");
        for (name, Survivor { population, means, .. }) in self.survivors.iter().take(MOST_LISTED) {
            let (swatch, name, population) =
                (chart::swatch(self.color(name)), text::html(name), grouped(*population));
            let _ = write!(html, "<tr><td><div>{swatch}<bdi>{name}</bdi></div></td><td>{population}</td>");
            for (mean, (_, _, digits)) in means.iter().map(Spread::mean).zip(MEANS) {
                let mean =
                    if digits == 0 { grouped(mean.round() as u64) } else { format!("{mean:.digits$}") };
                let _ = write!(html, "<td>{mean}</td>");
            }
            html += "</tr>";
        }
        html += "</table>";
        if self.living() > MOST_LISTED {
            let _ = write!(html, "<small>and {} more</small>", grouped((self.living() - MOST_LISTED) as u64));
        }
        (self.living() > 0).then_some(html)
    }
}

/// The species with the highest peaks, in order of appearance, and whether there are others.
fn leaders(table: &CsvTable) -> Result<(Vec<(String, Candidate)>, bool)> {
    let best = |candidates: HashMap<String, Candidate>, count: usize| {
        let mut best = Vec::from_iter(candidates);
        best.sort_by_key(|(_, candidate)| (std::cmp::Reverse(candidate.peak), candidate.debut));
        best.truncate(count);
        best
    };
    let mut rows = Rows::open(table)?;
    let [name, color, population] = rows.columns(["species", "color", "population"])?;
    let (mut candidates, mut debut) = (HashMap::<String, Candidate>::new(), 0);
    while rows.advance()? {
        let (name, peak) = (rows.name(name), rows.count(population)?);
        debut += 1;
        match candidates.get_mut(name) {
            Some(candidate) => candidate.peak = candidate.peak.max(peak),
            None if peak == 0 => {}
            None => {
                _ = candidates.insert(name.to_owned(), Candidate { peak, debut, color: rows.color(color)? })
            }
        }
        if candidates.len() > MOST_CANDIDATES {
            candidates = best(candidates, MOST_CANDIDATES / 2).into_iter().collect();
        }
    }
    let has_others = candidates.len() > MOST_CHARTED;
    let mut leaders = best(candidates, MOST_CHARTED);
    leaders.sort_by_key(|(_, candidate)| candidate.debut);
    Ok((leaders, has_others))
}
