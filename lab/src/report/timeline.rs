//! Thins a run of any length down to the points of a chart.

use super::rows::{CsvTable, Rows};
use crate::error::Result;

const MOST_POINTS: u64 = 400;

/// Each point stands for the samples after the point before it, up to its own cycle.
pub struct Timeline {
    pub cycles: Vec<u64>,
    pub samples: u64,
}

impl Timeline {
    /// A file's first and last sample are always points, and the others are about evenly spaced.
    pub fn read(table: &CsvTable) -> Result<Self> {
        let mut rows = Rows::open(table)?;
        let column = rows.column("cycle")?;
        let (mut timeline, mut stride, mut last) = (Self { cycles: Vec::new(), samples: 0 }, 1, None);
        while rows.advance()? {
            let cycle = rows.count(column)?;
            match last.replace(cycle) {
                Some(last) if last > cycle => return Err(rows.misfit(column, &format!("at least {last}"))),
                Some(last) if last == cycle => continue,
                _ => {}
            }
            timeline.samples += 1;
            let points = &mut timeline.cycles;
            if points.last().is_none_or(|point| cycle - point >= stride) {
                points.push(cycle);
            }
            if points.len() as u64 > MOST_POINTS {
                stride = (cycle - points[0]).div_ceil(MOST_POINTS / 2);
                points.dedup_by(|later, kept| *later - *kept < stride);
            }
        }
        timeline.cycles.extend(last);
        timeline.cycles.dedup();
        Ok(timeline)
    }

    pub fn len(&self) -> usize {
        self.cycles.len()
    }

    /// The point that a sample belongs to. It is `None` for one that a running run has added since this was read.
    pub fn point_of(&self, cycle: u64) -> Option<usize> {
        Some(self.cycles.partition_point(|&point| point < cycle)).filter(|&point| point < self.len())
    }

    pub fn axis(&self) -> Vec<f64> {
        self.cycles.iter().map(|&cycle| cycle as f64).collect()
    }
}

/// The sum and the range of the values that fall on one point.
#[derive(Clone, Copy)]
pub struct Spread {
    pub sum: f64,
    weight: f64,
    pub low: f64,
    pub high: f64,
}

impl Spread {
    pub const EMPTY: Self = Self { sum: 0.0, weight: 0.0, low: f64::NAN, high: f64::NAN };

    /// Adds a value, unless it is NaN.
    pub fn add(&mut self, value: f64, weight: f64) {
        if value.is_finite() {
            (self.sum, self.weight) = (self.sum + value * weight, self.weight + weight);
            (self.low, self.high) = (self.low.min(value), self.high.max(value));
        }
    }

    /// The weighted mean, or NaN if there are no values.
    pub fn mean(&self) -> f64 {
        self.sum / self.weight
    }
}
