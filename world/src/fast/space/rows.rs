//! The runs of discs that a batch of queries has to test. Each query has a rectangular window of cells, and there is one
//! run for each row that the window crosses.
//!
//! A search tests the first vector of discs of every run, then the second of every run that has one, and so on.

use fearless_simd::prelude::*;

use super::grid::Grid;
use super::queries::{BATCH, Queries, Shape, load};
use crate::math::bits;

/// Columns of numbers with spare capacity behind them, since a vector is always stored whole.
pub(super) struct Lists<const N: usize> {
    pub columns: [Vec<u32>; N],
    pub len: usize,
}

impl<const N: usize> Default for Lists<N> {
    fn default() -> Self {
        Self { columns: [const { Vec::new() }; N], len: 0 }
    }
}

impl<const N: usize> Lists<N> {
    /// So many rows of the columns, filled or not.
    #[inline(always)]
    pub fn with_room(&mut self, needed: usize) -> [&mut [u32]; N] {
        if self.columns[0].len() < needed {
            self.columns.iter_mut().for_each(|column| column.resize(2 * needed, 0));
        }
        self.columns.each_mut().map(|column| &mut column[..needed])
    }

    #[inline(always)]
    pub fn filled(&self) -> [&[u32]; N] {
        self.columns.each_ref().map(|column| &column[..self.len])
    }
}

/// For each: the query, and the start and end, first in cells and then in discs.
#[derive(Default)]
pub(super) struct Rows(Lists<3>);

impl Rows {
    #[inline(always)]
    pub fn list<S: Simd, P: Shape>(&mut self, simd: S, grid: &Grid, queries: &mut Queries<P>) {
        let (lanes, layout, mut len) = (S::u32s::LEN, grid.layout, 0);
        for first in (0..BATCH).step_by(lanes) {
            let mut is_open = S::mask32s::from_bitmask(simd, (queries.open >> first).into());
            if !is_open.any_true() {
                continue;
            }
            let ([left, top, right, bottom], numbers) =
                (queries.prepare(simd, first, grid.margins), counting(simd) + first as u32);
            let ([left, mut row], [right, bottom]) =
                (layout.locate_all(simd, [left, top]), layout.locate_all(simd, [right, bottom]));
            let bottom = bottom.min(row + layout.row_mask);
            let own_row = layout.locate_all(simd, [load(simd, &queries.y, first); 2])[1] & layout.row_mask;
            while is_open.any_true() {
                let mut is_listed = is_open;
                if queries.shape.skips_own_row() {
                    is_listed &= (row & layout.row_mask).simd_ne(own_row);
                }
                let (cell, columns) =
                    ((row & layout.row_mask) * layout.columns, self.0.with_room(len + lanes));
                for (column, values) in columns.into_iter().zip([numbers, cell + left, cell + right + 1]) {
                    values.compress(is_listed).store_slice(&mut column[len..]);
                }
                len += is_listed.to_bitmask().count_ones() as usize;
                is_open &= row.cast_signed().simd_lt(bottom.cast_signed());
                row += 1;
            }
        }
        let meet_oversized = if grid.oversized.is_empty() { 0 } else { queries.open };
        for query in bits(meet_oversized) {
            let row = [query as u32, grid.starts.len() as u32 - 2, grid.starts.len() as u32 - 1];
            self.0.with_room(len + 1).into_iter().zip(row).for_each(|(column, value)| column[len] = value);
            len += 1;
        }
        let ([numbers, firsts, ends], starts) = (self.0.with_room(len), &grid.starts[..]);
        if grid.is_sparse() {
            let mut kept = 0;
            for row in 0..len {
                let (first, end) = (starts[firsts[row] as usize], starts[ends[row] as usize]);
                (numbers[kept], firsts[kept], ends[kept]) = (numbers[row], first, end);
                kept += usize::from(first != end);
            }
            len = kept;
        } else {
            for (first, end) in firsts.iter_mut().zip(ends) {
                (*first, *end) = (starts[*first as usize], starts[*end as usize]);
            }
        }
        self.0.len = len;
    }

    /// The queries, the first discs and the ends of the rows that have discs left, if there are any.
    #[inline(always)]
    pub fn left(&self) -> Option<[&[u32]; 3]> {
        (self.0.len > 0).then(|| self.0.filled())
    }

    /// Takes a vector of discs off each row, and drops the rows that have no more.
    #[inline(always)]
    pub fn shorten<S: Simd>(&mut self, simd: S) {
        let (lanes, count, mut kept) = (S::u32s::LEN, self.0.len, 0);
        let mut columns = self.0.with_room(count + lanes);
        for row in (0..count).step_by(lanes) {
            let mut values = [S::u32s::splat(simd, 0); 3];
            for (values, column) in values.iter_mut().zip(&columns) {
                *values = S::u32s::from_slice(simd, &column[row..row + lanes]);
            }
            values[1] += lanes as u32;
            let goes_on = values[1].simd_lt(values[2]) & counting(simd).simd_lt((count - row) as u32);
            for (values, column) in values.into_iter().zip(&mut columns) {
                values.compress(goes_on).store_slice(&mut column[kept..kept + lanes]);
            }
            kept += goes_on.to_bitmask().count_ones() as usize;
        }
        self.0.len = kept;
    }
}

/// 0, 1, 2 and so on.
#[inline(always)]
pub(crate) fn counting<S: Simd>(simd: S) -> S::u32s {
    S::u32s::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15][..S::u32s::LEN])
}
