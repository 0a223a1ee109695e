//! Finds the discs near a place, so that no phase has to try every pair of bots.

use crate::math::{Rect, Vec2, max};

const CELL_SIDE: f64 = 512.0;

/// A list of discs, sorted by the square cell that holds each one's centre.
pub(super) struct Grid {
    /// The row and the column of each disc's cell, and the disc's place in the list.
    cells: Vec<([i64; 2], usize)>,
    largest_radius: f64,
}

fn cell_of(point: Vec2) -> [i64; 2] {
    [point.y, point.x].map(|value| (value / CELL_SIDE).floor() as i64)
}

impl Grid {
    /// Takes the centre and the radius of each disc.
    pub fn new(discs: impl Iterator<Item = (Vec2, f64)>) -> Self {
        let (mut cells, mut largest_radius) = (Vec::new(), 0.0);
        for (place, (centre, radius)) in discs.enumerate() {
            cells.push((cell_of(centre), place));
            largest_radius = max(largest_radius, radius);
        }
        cells.sort_unstable();
        Self { cells, largest_radius }
    }

    /// The places of all discs that reach into a rectangle, and of some others.
    pub fn near(&self, area: Rect) -> Vec<usize> {
        // The extra hundredth is far more than any rounding.
        let margin = Vec2::splat(1.01 * self.largest_radius + 1.0);
        let ([top, left], [bottom, right]) = (cell_of(area.min - margin), cell_of(area.max + margin));
        if bottom.abs_diff(top) > self.cells.len() as u64 {
            return (0..self.cells.len()).collect();
        }
        let row = |row| {
            let first = self.cells.partition_point(|&(cell, _)| cell < [row, left]);
            self.cells[first..].iter().take_while(move |&&(cell, _)| cell <= [row, right])
        };
        (top..=bottom).flat_map(row).map(|&(_, place)| place).collect()
    }
}
