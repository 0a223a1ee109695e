//! The Muller plot, from `lineages.csv`: each lineage's share of the living, drawn inside the one that it arose in.

use std::collections::{BTreeMap, HashMap};

use super::rows::{CsvTable, Rows};
use super::timeline::Timeline;
use crate::chart::{Chart, Series, Style};
use crate::error::Result;
use crate::palette::{self, Color};

/// Only this many lineages are drawn. Each of the others is counted with its nearest ancestor that is.
const MOST_BANDS: usize = 500;
/// The legend names up to so many lineages that have swept, and then the largest at the end.
const MOST_SWEEPS: usize = 5;
/// A lineage has swept if it and its descendants were ever this share of all that descend from their founder.
const SWEPT: f64 = 0.5;

struct Lineage {
    parent: Option<u64>,
    species: String,
    /// Pairs of a point and the lineage's members then, one for each island. Samples between the points are skipped.
    counts: Vec<(usize, f64)>,
}

#[derive(Default)]
struct Lineages(BTreeMap<u64, Lineage>);

/// A lineage as it is drawn.
struct Band {
    id: Option<u64>,
    name: String,
    children: Vec<usize>,
    /// Its share at each point, without its children's and with them.
    own: Vec<f64>,
    whole: Vec<f64>,
    /// Its lower edge.
    low: Vec<f64>,
}

pub struct Muller {
    pub chart: Chart,
    /// The colours of the lineages in the legend.
    colors: HashMap<u64, Color>,
}

impl Muller {
    pub fn read(table: &CsvTable) -> Result<Self> {
        // The file holds only some of a long run's samples.
        let timeline = &Timeline::read(table)?;
        let mut bands = Lineages::read(table, timeline)?.bands(timeline.len());
        let order = lay_out(&mut bands);
        let named = name_leaders(&mut bands, &order);
        let colors: HashMap<u64, Color> =
            named.iter().filter_map(|&band| bands[band].id).zip(palette::DISTINCT).collect();
        // One sample shows no change, and would fill the plot as if it had lasted.
        let series =
            order.into_iter().filter(|_| timeline.len() > 1).filter_map(|band| bands[band].series(&colors));
        let note = "share of the living, with their descendants";
        Ok(Self { chart: Chart::new("Lineages", Style::Shares, timeline.axis(), series).note(note), colors })
    }

    pub fn color(&self, lineage: u64) -> Color {
        color(lineage, &self.colors)
    }
}

fn color(lineage: u64, named: &HashMap<u64, Color>) -> Color {
    named.get(&lineage).copied().unwrap_or_else(|| palette::lineage(lineage).muted())
}

/// Gives the bands for the legend, and says in their names what is special about them.
fn name_leaders(bands: &mut [Band], order: &[usize]) -> Vec<usize> {
    let mut founders = vec![0; bands.len()];
    for &band in order {
        bands[band]
            .children
            .iter()
            .for_each(|&child| founders[child] = if band == 0 { child } else { founders[band] });
    }
    let has_swept = |&band: &usize| {
        let mut shares = bands[band].whole.iter().zip(&bands[founders[band]].whole);
        founders[band] != band && shares.any(|(own, all)| *own > SWEPT * all)
    };
    let mut sweeps = Vec::from_iter((1..bands.len()).filter(has_swept));
    // The first sweep stays, and of the others those that had the most members of their own.
    let area = |band: usize| bands[band].own.iter().sum::<f64>();
    sweeps.get_mut(1..).into_iter().for_each(|later| later.sort_by(|&a, &b| area(b).total_cmp(&area(a))));
    sweeps.truncate(MOST_SWEEPS);
    let at_end = |band: usize| bands[band].own.last().copied().unwrap_or(0.0);
    let mut largest = Vec::from_iter((1..bands.len()).filter(|&band| at_end(band) > 0.0));
    largest.sort_by(|&a, &b| at_end(b).total_cmp(&at_end(a)));
    let leader = largest
        .first()
        .copied()
        .filter(|&first| largest.get(1).is_some_and(|&second| at_end(second) < at_end(first)));
    let mut named = Vec::new();
    for band in leader.into_iter().chain(sweeps.iter().copied()).chain(largest) {
        if !named.contains(&band) && named.len() < palette::DISTINCT.len() {
            let remarks =
                [(Some(band) == leader, " · largest at the end"), (sweeps.contains(&band), " · swept")];
            bands[band].name.extend(remarks.into_iter().filter_map(|(holds, words)| holds.then_some(words)));
            named.push(band);
        }
    }
    named
}

impl Lineages {
    fn read(table: &CsvTable, timeline: &Timeline) -> Result<Self> {
        let mut rows = Rows::open(table)?;
        let [cycle, lineage, parent, species, population] =
            rows.columns(["cycle", "lineage", "parent", "species", "population"])?;
        let (mut lineages, mut current) = (Self::default(), 0);
        while rows.advance()? {
            let (cycle, id) = (rows.count(cycle)?, rows.count(lineage)?);
            let Some(point) = timeline.point_of(cycle) else { break };
            if std::mem::replace(&mut current, point) != point {
                lineages.keep(|_, lineage| !lineage.counts.is_empty());
            }
            let parent = rows.optional(parent)?;
            let new = || Lineage { parent, species: rows.name(species).to_owned(), counts: Vec::new() };
            let counts = &mut lineages.0.entry(id).or_insert_with(new).counts;
            if timeline.cycles[point] == cycle {
                counts.push((point, rows.count(population)? as f64));
            }
        }
        Ok(lineages)
    }

    /// Removes and returns the lineages that do not stay. Every lineage's parent becomes its nearest ancestor that stays.
    fn keep(&mut self, stays: impl Fn(u64, &Lineage) -> bool) -> Vec<Lineage> {
        let mut gone: BTreeMap<u64, Lineage> =
            self.0.extract_if(.., |&id, lineage| !stays(id, lineage)).collect();
        // Each step halves the distance to that ancestor. The steps are counted, as an edited file could hold a loop.
        for _ in 0..=gone.len().max(1).ilog2() {
            let parents: HashMap<u64, Option<u64>> = gone.iter().map(|(&id, it)| (id, it.parent)).collect();
            gone.values_mut()
                .for_each(|it| it.parent = it.parent.and_then(|id| *parents.get(&id).unwrap_or(&Some(id))));
        }
        for lineage in self.0.values_mut() {
            lineage.parent =
                lineage.parent.and_then(|id| gone.get(&id).map_or(Some(id), |parent| parent.parent));
        }
        gone.into_values().collect()
    }

    /// The first band is the parent of the founders. Its own share is that of the lineages with no ancestor in the plot.
    fn bands(mut self, points: usize) -> Vec<Band> {
        let mut totals = vec![0.0; points];
        self.0.values().flat_map(|it| &it.counts).for_each(|&(point, count)| totals[point] += count);
        let share = |&(point, count): &(usize, f64)| count / totals[point].max(1.0);
        // The last point weighs more, so that the bands of the final field are among those drawn.
        let weight = |count: &(usize, f64)| share(count) * if count.0 + 1 == points { 20.0 } else { 1.0 };
        let mut areas: Vec<(u64, f64)> =
            self.0.iter().map(|(&id, it)| (id, it.counts.iter().map(weight).sum())).collect();
        areas.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut drawn: Vec<u64> = areas.iter().take(MOST_BANDS).map(|&(id, _)| id).collect();
        drawn.sort_unstable();
        let minor = self.keep(|id, _| drawn.binary_search(&id).is_ok());
        let place =
            |id: Option<u64>| id.and_then(|id| drawn.binary_search(&id).ok()).map_or(0, |place| place + 1);

        let band = |id, name| {
            let zeros = vec![0.0; points];
            Band { id, name, children: Vec::new(), own: zeros.clone(), whole: zeros.clone(), low: zeros }
        };
        let mut bands = vec![band(None, "others".to_owned())];
        bands.extend(self.0.iter().map(|(&id, it)| band(Some(id), format!("{} · lineage {id}", it.species))));
        for (child, lineage) in (1..).zip(self.0.values()) {
            bands[place(lineage.parent)].children.push(child);
        }
        for (band, lineage) in (1..).zip(self.0.values()).chain(minor.iter().map(|it| (place(it.parent), it)))
        {
            lineage.counts.iter().for_each(|count| bands[band].own[count.0] += share(count));
        }
        bands
    }
}

/// Puts each band's children in its middle. Gives the bands with parents before their children.
fn lay_out(bands: &mut [Band]) -> Vec<usize> {
    let (mut order, mut next) = (vec![0], 0);
    while let Some(&band) = order.get(next) {
        order.extend(&bands[band].children);
        next += 1;
    }
    for point in 0..bands[0].own.len() {
        for &band in order.iter().rev() {
            let children: f64 = bands[band].children.iter().map(|&child| bands[child].whole[point]).sum();
            bands[band].whole[point] = bands[band].own[point] + children;
        }
        for &band in &order {
            // The first band's own share is drawn above the founders, and not around them.
            let mut edge =
                if band == 0 { 0.0 } else { bands[band].low[point] + bands[band].own[point] / 2.0 };
            for child in 0..bands[band].children.len() {
                let child = &mut bands[bands[band].children[child]];
                child.low[point] = edge;
                edge += child.whole[point];
            }
        }
    }
    order
}

impl Band {
    /// The band from just before it has members of its own until just after. Outside that span its children cover it.
    fn series(&self, named: &HashMap<u64, Color>) -> Option<Series> {
        let first = self.own.iter().position(|&share| share > 0.0)?;
        let span = first.saturating_sub(1)..=self.own.iter().rposition(|&share| share > 0.0)? + 1;
        let shown = |point: usize, value: f64| if span.contains(&point) { value } else { f64::NAN };
        let points = 0..self.own.len();
        let edges = |at: usize| [self.low[at], self.low[at] + self.whole[at]].map(|edge| shown(at, edge));
        let color = self.id.map_or(palette::OTHERS, |id| color(id, named));
        let series = Series::new(&self.name, color, points.clone().map(|at| shown(at, self.whole[at])));
        Some(series.band(points.map(edges)).in_legend(self.id.is_some_and(|id| named.contains_key(&id))))
    }
}
