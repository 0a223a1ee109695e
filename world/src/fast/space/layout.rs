//! How a grid divides the field into cells.
//!
//! If a field is very large for its population, rows that lie far apart share their cells, and cells are widened. That
//! keeps the grid's size in proportion to the number of discs.

use fearless_simd::prelude::*;

use crate::math::{Vec2, within};

/// Adding this rounds to a whole number, which then stands in the low bits.
const ROUNDER: f32 = 8_388_608.0;
const ZERO: i32 = ROUNDER.to_bits().cast_signed();

#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    /// These two hold the values for columns and for rows.
    pub cells_per_unit: [f32; 2],
    last: [u32; 2],
    pub columns: u32,
    /// Rows are kept modulo this plus one.
    pub row_mask: u32,
    /// Neighbouring rows form a *band*, which one task sorts. It holds 2 to this power rows.
    pub band_shift: u32,
    pub bands: usize,
}

impl Layout {
    pub fn new(field: Vec2, discs: usize, tasks: usize) -> Self {
        let discs = discs.max(1) as f64;
        let height = within(2.0 * (field.x * field.y / discs).sqrt(), 256.0, 2048.0);
        let most_cells = 8.0 * discs + 256.0;
        let field_rows = (field.y / height).ceil() as usize;
        let row_mask = field_rows.min(most_cells.sqrt() as usize).next_power_of_two() - 1;
        let rows = field_rows.min(row_mask + 1);
        let columns = (4.0 * field.x / height).min(most_cells / rows as f64).ceil() as u32;
        let band_shift = rows.div_ceil(tasks).next_power_of_two().ilog2();
        Self {
            cells_per_unit: [(f64::from(columns) / field.x) as f32, (1.0 / height) as f32],
            last: [columns - 1, field_rows as u32 - 1],
            columns,
            row_mask: row_mask as u32,
            band_shift,
            bands: rows.div_ceil(1 << band_shift),
        }
    }

    /// The column and the row of a point. Neither falls as its coordinate rises.
    #[inline(always)]
    pub fn locate(&self, point: [f32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| {
            let position = point[axis] * self.cells_per_unit[axis] - 0.5 + ROUNDER;
            // Positive numbers are in the order of their bits, and negative ones below them.
            ((position.to_bits().cast_signed().max(ZERO) - ZERO) as u32).min(self.last[axis])
        })
    }

    /// [`locate`](Self::locate), operation for operation, for a vector of points.
    #[inline(always)]
    pub fn locate_all<S: Simd>(&self, simd: S, points: [S::f32s; 2]) -> [S::u32s; 2] {
        let mut cells = [S::u32s::splat(simd, 0); 2];
        for axis in 0..2 {
            let position = points[axis] * self.cells_per_unit[axis] - 0.5 + ROUNDER;
            cells[axis] =
                (position.to_bits().cast_signed().max(ZERO) - ZERO).cast_unsigned().min(self.last[axis]);
        }
        cells
    }

    #[inline(always)]
    pub fn cell(&self, [column, row]: [u32; 2]) -> u32 {
        (row & self.row_mask) * self.columns + column
    }

    pub fn cells_per_band(&self) -> usize {
        (self.columns as usize) << self.band_shift
    }
}
