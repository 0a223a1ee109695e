//! Discs, counting-sorted into rows of cells.
//!
//! Within a row the discs lie in order of their cells, so a window is one run of each row that it crosses.
//! Neighbouring rows form a *band*, which one task sorts. In a field too large for its population, rows are
//! folded onto each other and cells are widened, which keeps the grid's size in proportion to the discs.

use std::ops::Range;

use smallvec::SmallVec;

use super::lanes::{Lanes, WIDEST};
use crate::math::{Rect, Vec2, within};
use crate::parallel::{Apart, Outbox, Post, Slot, fan_out};

/// A larger disc is kept in a list that every search goes through, so that it does not widen every window.
const OVERSIZED: f32 = 1024.0;

/// A disc in single precision, made large enough to cover the rounding.
#[derive(Clone, Copy)]
pub(crate) struct Disc {
    pub x: f32,
    pub y: f32,
    pub radius: f32,
}

impl Disc {
    #[inline]
    pub fn covering(centre: Vec2, radius: f64) -> Self {
        let slack = 1.0 + (centre.x.abs() + centre.y.abs() + radius) * (1.0 / f64::from(1 << 20));
        Self { x: centre.x as f32, y: centre.y as f32, radius: (radius + slack) as f32 }
    }

    #[inline]
    pub fn window(self, margin: f32) -> [f32; 4] {
        let reach = self.radius + margin;
        [self.x - reach, self.y - reach, self.x + reach, self.y + reach]
    }
}

#[derive(Clone, Copy)]
struct Arrival {
    disc: Disc,

    cell: u32,
    slot: Slot,
}

#[derive(Clone, Copy, Default)]
struct Layout {
    /// These two hold the values for columns and for rows, twice.
    cells_per_unit: [f32; 4],
    last: [f32; 4],
    columns: usize,
    /// Rows are kept modulo this plus one.
    row_mask: usize,
    /// A band holds 2 to this power rows.
    band_shift: u32,
    bands: usize,
}

impl Layout {
    fn new(field: Vec2, discs: usize, shards: usize) -> Self {
        let discs = discs.max(1) as f64;
        let height = within(2.0 * (field.x * field.y / discs).sqrt(), 256.0, 2048.0);
        let most_cells = 8.0 * discs + 256.0;
        let field_rows = (field.y / height).ceil() as usize;
        let row_mask = field_rows.min(most_cells.sqrt() as usize).next_power_of_two() - 1;
        let rows = field_rows.min(row_mask + 1);
        let columns = (4.0 * field.x / height).min(most_cells / rows as f64).ceil() as usize;
        let band_shift = rows.div_ceil(shards).next_power_of_two().ilog2();
        let twice = |across: f64, down: f64| [across, down, across, down].map(|value| value as f32);
        Self {
            cells_per_unit: twice(columns as f64 / field.x, 1.0 / height),
            last: twice((columns - 1) as f64, (field_rows - 1) as f64),
            columns,
            row_mask,
            band_shift,
            bands: rows.div_ceil(1 << band_shift),
        }
    }

    /// The column and the row of a point, and those of another. Neither falls as its coordinate rises.
    #[inline(always)]
    fn cells(&self, corners: [f32; 4]) -> [u32; 4] {
        /// Adding this rounds to a whole number, which then stands in the low bits.
        const ROUNDER: f32 = 8_388_608.0;
        let mut cells = [0; 4];
        for index in 0..4 {
            let position = corners[index] * self.cells_per_unit[index] - 0.5;
            let position = if position > 0.0 { position } else { 0.0 };
            let position = if position < self.last[index] { position } else { self.last[index] };
            cells[index] = (position + ROUNDER).to_bits() - ROUNDER.to_bits();
        }
        cells
    }

    #[inline(always)]
    fn first_cell(&self, row: u32) -> usize {
        (row as usize & self.row_mask) * self.columns
    }

    fn cells_per_band(&self) -> usize {
        self.columns << self.band_shift
    }
}

/// The part of a grid's arrays that one task sorts.
struct Band<'a> {
    numbers: [&'a mut [f32]; 3],
    slots: &'a mut [Slot],
    ends: &'a mut [u32],
    /// The number of discs, and of cells, in the bands before.
    first_disc: u32,
    first_cell: u32,
    largest: f32,
}

impl Band<'_> {
    fn sort(&mut self, post: &Post<Arrival>, number: usize) {
        let Self {
            numbers: [ref mut x, ref mut y, ref mut radius],
            ref mut slots,
            ref mut ends,
            first_disc,
            first_cell,
            ..
        } = *self;
        let (count, ends, slots) = (slots.len(), &mut **ends, &mut **slots);
        let (x, y, radius) = (&mut x[..count], &mut y[..count], &mut radius[..count]);
        ends.fill(0);
        for bundle in post.bundles(number) {
            bundle.iter().for_each(|arrival| ends[(arrival.cell - first_cell) as usize] += 1);
        }
        // Each count becomes the cell's start, which the second loop moves on to its end.
        let mut total = first_disc;
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        let mut largest = 0;
        for bundle in post.bundles(number) {
            for &Arrival { disc, cell, slot } in bundle {
                let cursor = &mut ends[(cell - first_cell) as usize];
                let at = (*cursor - first_disc) as usize;
                *cursor += 1;
                (x[at], y[at], radius[at], slots[at]) = (disc.x, disc.y, disc.radius, slot);
                // Positive numbers are in the order of their bits.
                largest = disc.radius.to_bits().max(largest);
            }
        }
        self.largest = f32::from_bits(largest);
    }
}

/// One task's way into a grid.
pub(crate) struct Intake<'a> {
    layout: Layout,
    outbox: &'a mut Outbox<Arrival>,
}

impl Intake<'_> {
    #[inline(always)]
    pub fn add(&mut self, centre: Vec2, radius: f64, slot: Slot) {
        let disc = Disc::covering(centre, radius);
        let (layout, [column, row, ..]) = (&self.layout, self.layout.cells([disc.x, disc.y, 0.0, 0.0]));
        let (band, cell) = if disc.radius > OVERSIZED {
            (layout.bands, layout.bands * layout.cells_per_band())
        } else {
            ((row as usize & layout.row_mask) >> layout.band_shift, layout.first_cell(row) + column as usize)
        };
        self.outbox.send(band, Arrival { disc, cell: cell as u32, slot });
    }
}

/// An index of discs. Fill it through [`open`](Self::open), [`sort`](Self::sort) it, and search it.
pub(crate) struct Grid {
    layout: Layout,
    post: Post<Arrival>,
    /// `x`, `y` and radius, in order of cells. They run on for one vector beyond the last disc.
    pub(super) numbers: [Vec<f32>; 3],
    pub(super) slots: Vec<Slot>,
    /// Where each cell starts. After the last cell come the oversized discs.
    starts: Vec<u32>,
    oversized: Range<usize>,
    /// The largest radius that is not oversized.
    pub(super) largest: f32,
    pub lanes: Lanes,
    /// The distance between neighbours, if they were spread evenly.
    spacing: f64,
}

impl Grid {
    pub fn new(lanes: Lanes) -> Self {
        let (layout, post, numbers, slots, starts) = Default::default();
        Self { layout, post, numbers, slots, starts, oversized: 0..0, largest: 0.0, lanes, spacing: 0.0 }
    }

    /// Starts afresh for about so many discs, and gives each of `shards` tasks its way in.
    pub fn open(
        &mut self,
        field: Vec2,
        discs: usize,
        shards: usize,
    ) -> impl rayon::iter::IndexedParallelIterator<Item = Intake<'_>> {
        use rayon::prelude::*;
        let layout = Layout::new(field, discs, shards);
        (self.layout, self.spacing) = (layout, (field.x * field.y / discs.max(1) as f64).sqrt());
        self.post.outboxes(shards).par_iter_mut().map(move |outbox| {
            outbox.reset(layout.bands + 1);
            Intake { layout, outbox }
        })
    }

    pub fn sort(&mut self) {
        let Self { layout, post, numbers, slots, starts, .. } = self;
        let sizes: SmallVec<[usize; 16]> = (0..=layout.bands).map(|band| post.count(band)).collect();
        let (total, cells) = (sizes.iter().sum(), layout.cells_per_band());
        numbers.iter_mut().for_each(|numbers| numbers.resize(total + WIDEST, 0.0));
        slots.resize(total, Slot::NONE);
        starts.resize(layout.bands * cells + 2, 0);

        let (mut numbers, mut slots, mut first_disc) =
            (numbers.each_mut().map(Vec::as_mut_slice), slots.as_mut_slice(), 0);
        let mut bands = SmallVec::<[Apart<Band>; 16]>::new();
        for (number, (ends, &size)) in starts[1..].chunks_mut(cells).zip(&sizes).enumerate() {
            let numbers = numbers.each_mut().map(|numbers| numbers.split_off_mut(..size).unwrap_or_default());
            let slots = slots.split_off_mut(..size).unwrap_or_default();
            bands.push(Apart(Band {
                numbers,
                slots,
                ends,
                first_disc,
                first_cell: (number * cells) as u32,
                largest: 0.0,
            }));
            first_disc += size as u32;
        }
        bands[layout.bands].sort(post, layout.bands);
        fan_out(&mut bands[..layout.bands], |number, band| band.sort(post, number));
        self.largest = bands[..layout.bands].iter().map(|band| band.largest).fold(0.0, f32::max);
        self.oversized = total - sizes[layout.bands]..total;
    }

    /// The first column and row of a window, and its last.
    #[inline(always)]
    pub(super) fn cells(&self, window: [f32; 4]) -> [u32; 4] {
        self.layout.cells(window)
    }

    /// Gives the start and end of runs that hold every disc in those cells, and all oversized ones, each once.
    #[inline(always)]
    pub(super) fn runs(&self, [left, top, right, bottom]: [u32; 4], mut visit: impl FnMut(u32, u32)) {
        for row in top..bottom.min(top + self.layout.row_mask as u32) + 1 {
            let first = self.layout.first_cell(row);
            visit(self.starts[first + left as usize], self.starts[first + right as usize + 1]);
        }
        if !self.oversized.is_empty() {
            visit(self.oversized.start as u32, self.oversized.end as u32);
        }
    }

    /// Every disc that may reach into the rectangle, without sifting.
    pub fn meeting(&self, rect: Rect) -> Vec<Slot> {
        let [low, high] = [rect.min, rect.max].map(|corner| Disc::covering(corner, 0.0).window(self.largest));
        let mut found = Vec::new();
        self.runs(self.cells([low[0], low[1], high[2], high[3]]), |first, end| {
            found.extend(&self.slots[first as usize..end as usize])
        });
        found
    }

    /// About how far apart the discs lie around a point: closer than on average only in a real crowd.
    #[inline(always)]
    pub fn spacing(&self, point: Vec2) -> f64 {
        /// So many in a cell can be chance.
        const CHANCE: u32 = 6;
        let [column, row, ..] = self.layout.cells([point.x as f32, point.y as f32, 0.0, 0.0]);
        let cell = self.layout.first_cell(row) + column as usize;
        let crowd = self.starts[cell + 1] - self.starts[cell];
        if crowd <= CHANCE {
            return self.spacing;
        }
        let [across, down, ..] = self.layout.cells_per_unit;
        (1.0 / f64::from(across * down * crowd as f32)).sqrt().min(self.spacing)
    }
}
