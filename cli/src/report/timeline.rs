//! Thins a run of any length down to the points of a chart.

use std::path::Path;

use super::rows::Rows;
use crate::failure::Outcome;

const MOST_POINTS: u64 = 400;

/// Each point stands for the samples after the point before it, up to its own cycle.
pub struct Timeline {
    pub cycles: Vec<u64>,
    pub samples: u64,
}

impl Timeline {
    /// From `stats.csv`. The first and the last sample are always points, and the others are evenly spread.
    pub fn read(path: &Path) -> Outcome<Self> {
        let mut rows = Rows::open(path)?;
        let column = rows.column("cycle")?;
        let (mut timeline, mut stride, mut last) = (Self { cycles: Vec::new(), samples: 0 }, 1, None);
        while rows.advance()? {
            let cycle = rows.count(column)?;
            match last.replace(cycle) {
                Some(last) if last > cycle => return Err(rows.misfit(column, &format!("at least {last}"))),
                Some(last) if last == cycle => continue,
                _ => {}
            }
            if timeline.samples.is_multiple_of(stride) {
                timeline.cycles.push(cycle);
            }
            timeline.samples += 1;
            if timeline.cycles.len() as u64 > MOST_POINTS {
                (timeline.cycles, stride) = (timeline.cycles.into_iter().step_by(2).collect(), 2 * stride);
            }
        }
        timeline.cycles.extend(last);
        timeline.cycles.dedup();
        Ok(timeline)
    }

    pub fn len(&self) -> usize {
        self.cycles.len()
    }

    /// `None` for a sample that a run has added since.
    pub fn point_of(&self, cycle: u64) -> Option<usize> {
        Some(self.cycles.partition_point(|&point| point < cycle)).filter(|&point| point < self.len())
    }

    pub fn axis(&self) -> Vec<f64> {
        self.cycles.iter().map(|&cycle| cycle as f64).collect()
    }
}

/// The values that fall on one point.
#[derive(Clone, Copy)]
pub struct Spread {
    pub sum: f64,
    weight: f64,
    pub low: f64,
    pub high: f64,
}

impl Spread {
    pub const EMPTY: Self = Self { sum: 0.0, weight: 0.0, low: f64::NAN, high: f64::NAN };

    /// NaN is no value.
    pub fn add(&mut self, value: f64, weight: f64) {
        if value.is_finite() {
            (self.sum, self.weight) = (self.sum + value * weight, self.weight + weight);
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        }
    }

    /// NaN without values.
    pub fn mean(&self) -> f64 {
        self.sum / self.weight
    }
}
