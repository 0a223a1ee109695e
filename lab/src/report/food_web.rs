//! What `food_web.csv` says: who has fed on whom, and who has killed whom.

use std::collections::BTreeMap;
use std::f64::consts::TAU;
use std::fmt::Write;

use super::rows::{CsvTable, Rows};
use super::species::Species;
use super::timeline::Timeline;
use crate::error::Result;
use crate::palette::{self, Color};
use crate::text::{self, Table, grouped};

/// An arrow is drawn if it carries at least this share of what its eater has had.
const LEAST_SHARE: f64 = 0.02;
const MOST_ROWS: usize = 30;

#[derive(Default)]
struct Flow {
    energy: f64,
    /// By point.
    kills: BTreeMap<usize, u64>,
}

pub struct FoodWeb {
    /// The charted species, and then all others together and corpses.
    nodes: Vec<(String, Color)>,
    /// By the indices of the eater and of its source.
    flows: BTreeMap<[usize; 2], Flow>,
}

impl FoodWeb {
    pub fn read(table: &CsvTable, timeline: &Timeline, species: &Species) -> Result<Self> {
        let mut nodes =
            Vec::from_iter(species.charted.iter().map(|it| (it.name.clone(), species.color(&it.name))));
        let (others, mut flows, mut rows) = (nodes.len(), BTreeMap::<_, Flow>::new(), Rows::open(table)?);
        let [cycle, eater, source, shots, ties, kills] =
            rows.columns(["cycle", "species", "source", "energy_from_shots", "energy_from_ties", "kills"])?;
        while rows.advance()? {
            let Some(point) = timeline.point_of(rows.count(cycle)?) else { break };
            let node = |name: &str| {
                nodes.iter().position(|it| it.0 == name).unwrap_or(others + usize::from(name.is_empty()))
            };
            let flow = flows.entry([eater, source].map(|column| node(rows.name(column)))).or_default();
            flow.energy += (rows.amount(shots)? + rows.amount(ties)?).max(0.0);
            let killed = flow.kills.entry(point).or_default();
            *killed = killed.saturating_add(rows.count(kills)?);
        }
        nodes
            .extend([("other species".to_owned(), palette::OTHERS), ("corpses".to_owned(), palette::CORPSE)]);
        Ok(Self { nodes, flows })
    }

    pub fn is_empty(&self) -> bool {
        self.flows.is_empty()
    }

    /// The species that has killed the most of this one, from this point on.
    pub fn main_killer(&self, victim: &str, from: usize) -> Option<&str> {
        let of_victim = self.flows.iter().filter(|([_, source], _)| self.nodes[*source].0 == victim);
        let kills = of_victim.map(|([eater, _], flow)| {
            (flow.kills.range(from..).map(|(_, kills)| kills).sum::<u64>(), *eater)
        });
        kills.max().filter(|&(kills, _)| kills > 0).map(|(_, eater)| &*self.nodes[eater].0)
    }

    fn share(&self, [eater, _]: [usize; 2], flow: &Flow) -> f64 {
        let eaten: f64 =
            self.flows.iter().filter(|([other, _], _)| *other == eater).map(|(_, flow)| flow.energy).sum();
        flow.energy / eaten.max(f64::MIN_POSITIVE)
    }

    pub fn table(&self) -> Table {
        let mut flows = Vec::from_iter(&self.flows);
        flows.sort_by(|a, b| b.1.energy.total_cmp(&a.1.energy));
        let row = |&(&pair, flow): &(&[usize; 2], &Flow)| {
            let [eater, source] = pair.map(|node| self.nodes[node].0.clone());
            let share = format!("{:.0}%", 100.0 * self.share(pair, flow));
            vec![eater, source, grouped(flow.energy as u64), share, grouped(flow.kills.values().sum())]
        };
        let heading = ["eater", "fed on", "energy", "of its meals", "kills"].map(String::from).to_vec();
        Table { heading, rows: flows.iter().take(MOST_ROWS).map(row).collect() }
    }

    /// The species stand on a circle. An arrow leads from the eaten to the eater, and is the wider the more energy it carries.
    pub fn svg(&self) -> String {
        let used = Vec::from_iter(
            (0..self.nodes.len()).filter(|node| self.flows.keys().any(|pair| pair.contains(node))),
        );
        let place = |node: usize| {
            let angle = TAU * used.iter().position(|&it| it == node).unwrap_or(0) as f64 / used.len() as f64;
            [110.0 * angle.sin(), 110.0 * angle.cos()]
        };
        let (most, mut shapes) =
            (self.flows.values().map(|flow| flow.energy).fold(1.0, f64::max), String::new());
        for (&[eater, source], flow) in
            self.flows.iter().filter(|&(&pair, flow)| self.share(pair, flow) >= LEAST_SHARE)
        {
            let ([x, y], [from_x, from_y], color) = (place(eater), place(source), self.nodes[source].1);
            let width = 1.0 + 6.0 * (flow.energy / most).sqrt();
            let _ = write!(shapes, "<g stroke=\"{color}\" stroke-width=\"{width:.1}\" opacity=\"0.8\">");
            if eater == source {
                let _ = write!(shapes, "<circle cx=\"{x:.0}\" cy=\"{y:.0}\" r=\"16\"/></g>");
                continue;
            }
            let (length, angle) =
                ((x - from_x).hypot(y - from_y) - 22.0, (y - from_y).atan2(x - from_x).to_degrees());
            let _ = write!(
                shapes,
                "<g transform=\"translate({from_x:.0} {from_y:.0}) rotate({angle:.1}) translate(0 5)\"><path d=\"M20 0H{:.0}\"/>\
                 <path d=\"M{length:.0} 0l-12 -7v14z\" fill=\"{color}\" stroke=\"none\"/></g></g>",
                length - 11.0
            );
        }
        for &node in &used {
            let ([x, y], (name, color)) = (place(node), &self.nodes[node]);
            let (label, below) =
                (text::html(&text::shortened(name, 16)), y + if y < -1.0 { -24.0 } else { 34.0 });
            let _ = write!(
                shapes,
                "<circle cx=\"{x:.0}\" cy=\"{y:.0}\" r=\"10\" fill=\"{color}\"/><text x=\"{x:.0}\" y=\"{below:.0}\">{label}</text>"
            );
        }
        format!(
            "<svg class=\"web\" role=\"img\" aria-label=\"The food web\" viewBox=\"-170 -155 340 310\" fill=\"none\">{shapes}</svg>"
        )
    }
}
