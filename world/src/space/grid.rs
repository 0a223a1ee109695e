//! Discs, counting-sorted into rows of cells.
//!
//! Within a row the discs lie in order of their cells, so a window is one run of each row that it crosses.
//! Neighbouring rows form a *band*, which one task sorts. In a field too large for its population, rows are
//! folded onto each other and cells are widened, which keeps the grid's size in proportion to the discs.

use std::ops::Range;

use super::lanes::{Lanes, WIDEST};
use crate::math::{Rect, Vec2, within};
use crate::parallel::{Outbox, PerShard, Post, Slot, fan_out};

/// A larger disc is kept in a list that every search goes through, so that it does not widen every window.
const OVERSIZED: f32 = 1024.0;

/// A disc in single precision, made large enough to cover the rounding.
#[derive(Clone, Copy)]
pub(super) struct Disc {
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
    /// Counted within its band.
    cell: u32,
    slot: Slot,
}

#[derive(Clone, Copy, Default)]
struct Layout {
    rows_per_unit: f32,
    columns_per_unit: f32,
    last_row: f32,
    last_column: f32,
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
        Self {
            rows_per_unit: (1.0 / height) as f32,
            columns_per_unit: (columns as f64 / field.x) as f32,
            last_row: (field_rows - 1) as f32,
            last_column: (columns - 1) as f32,
            columns,
            row_mask,
            band_shift,
            bands: rows.div_ceil(1 << band_shift),
        }
    }

    #[inline(always)]
    fn row(&self, y: f32) -> usize {
        index(y * self.rows_per_unit, self.last_row)
    }

    #[inline(always)]
    fn column(&self, x: f32) -> usize {
        index(x * self.columns_per_unit, self.last_column)
    }

    /// The band of a row, and the row's first cell within it.
    #[inline(always)]
    fn locate(&self, row: usize) -> (usize, usize) {
        let row = row & self.row_mask;
        (row >> self.band_shift, (row & ((1 << self.band_shift) - 1)) * self.columns)
    }
}

/// A whole number from 0 to `last` that never falls as `position` rises. Adding 2²³ rounds without a conversion.
#[inline(always)]
fn index(position: f32, last: f32) -> usize {
    const ROUNDER: f32 = 8_388_608.0;
    let position = position - 0.5;
    let low = if position > 0.0 { position } else { 0.0 };
    ((if low < last { low } else { last } + ROUNDER).to_bits() - ROUNDER.to_bits()) as usize
}

/// The discs of some rows. The three arrays of numbers run on for one vector beyond the last disc.
#[derive(Default)]
pub(super) struct Band {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub radius: Vec<f32>,
    pub slots: Vec<Slot>,
    /// Where each cell starts, and where the last one ends.
    starts: Vec<u32>,
    largest: f32,
}

impl Band {
    fn sort(&mut self, cells: usize, post: &Post<Arrival>, number: usize) {
        // Counting two places up lets the second loop turn each cell's cursor into the next one's start.
        self.starts.clear();
        self.starts.resize(cells + 2, 0);
        let starts = self.starts.as_mut_slice();
        post.inbox(number).for_each(|arrival| starts[arrival.cell as usize + 2] += 1);
        let mut total = 0;
        for start in &mut *starts {
            total += *start;
            *start = total;
        }
        self.slots.resize(total as usize, Slot::NONE);
        for numbers in [&mut self.x, &mut self.y, &mut self.radius] {
            numbers.resize(total as usize + WIDEST, 0.0);
        }
        let mut largest = 0.0;
        post.inbox(number).for_each(|&Arrival { disc, cell, slot }| {
            let cursor = &mut starts[cell as usize + 1];
            let at = *cursor as usize;
            *cursor += 1;
            (self.x[at], self.y[at], self.radius[at], self.slots[at]) = (disc.x, disc.y, disc.radius, slot);
            largest = if disc.radius > largest { disc.radius } else { largest };
        });
        self.largest = largest;
    }
}

/// One task's way into a grid.
pub(crate) struct Intake<'a> {
    layout: Layout,
    outbox: &'a mut Outbox<Arrival>,
}

impl Intake<'_> {
    #[inline]
    pub fn add(&mut self, centre: Vec2, radius: f64, slot: Slot) {
        let disc = Disc::covering(centre, radius);
        let (band, cell) = if disc.radius > OVERSIZED {
            (self.layout.bands, 0)
        } else {
            let (band, first) = self.layout.locate(self.layout.row(disc.y));
            (band, first + self.layout.column(disc.x))
        };
        self.outbox.send(band, Arrival { disc, cell: cell as u32, slot });
    }
}

/// An index of discs. Fill it through [`open`](Self::open), [`sort`](Self::sort) it, and search it.
pub(crate) struct Grid {
    layout: Layout,
    post: Post<Arrival>,
    /// The last one holds the oversized discs.
    bands: PerShard<Band>,
    /// The largest radius that is not oversized.
    pub(super) largest: f32,
    pub lanes: Lanes,
    /// The distance between neighbours, if they were spread evenly.
    spacing: f64,
}

impl Grid {
    pub fn new(lanes: Lanes) -> Self {
        let (layout, post, bands) = Default::default();
        Self { layout, post, bands, largest: 0.0, lanes, spacing: 0.0 }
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
        let Self { layout, post, bands, .. } = self;
        let (oversized, bands) = bands.shards(layout.bands + 1).split_last_mut().expect("there is a band");
        oversized.sort(1, post, layout.bands);
        fan_out(&mut *bands, |number, band| band.sort(layout.columns << layout.band_shift, post, number));
        self.largest = bands.iter().map(|band| band.largest).fold(0.0, f32::max);
    }

    /// Into how many parts the search for pairs is split.
    pub fn parts(&self) -> usize {
        self.bands.count()
    }

    #[inline(always)]
    pub(super) fn band(&self, number: usize) -> &Band {
        &self.bands.all()[number]
    }

    /// Visits runs that hold every disc whose centre lies in the window, and all oversized ones, each once.
    #[inline(always)]
    pub(super) fn runs<'a>(
        &'a self,
        [left, top, right, bottom]: [f32; 4],
        mut visit: impl FnMut(&'a Band, Range<usize>),
    ) {
        let layout = &self.layout;
        let (first, last) = (layout.column(left), layout.column(right));
        let top = layout.row(top);
        let end = layout.row(bottom).min(top + layout.row_mask) + 1;
        let oversized = self.band(layout.bands);
        // One call of `visit`, as it is inlined.
        for row in top..end + usize::from(!oversized.slots.is_empty()) {
            let (band, run) = if row < end {
                let (band, cell) = layout.locate(row);
                let band = self.band(band);
                (band, band.starts[cell + first] as usize..band.starts[cell + last + 1] as usize)
            } else {
                (oversized, 0..oversized.slots.len())
            };
            visit(band, run);
        }
    }

    /// Every disc that may reach into the rectangle, without sifting.
    pub fn meeting(&self, rect: Rect) -> Vec<Slot> {
        let [low, high] = [rect.min, rect.max].map(|corner| Disc::covering(corner, 0.0).window(self.largest));
        let mut found = Vec::new();
        self.runs([low[0], low[1], high[2], high[3]], |band, run| found.extend(&band.slots[run]));
        found
    }

    /// About how far apart the discs lie around a point: closer than on average only in a real crowd.
    #[inline(always)]
    pub fn spacing(&self, point: Vec2) -> f64 {
        /// So many in three cells can be chance.
        const CHANCE: u32 = 12;
        let layout = &self.layout;
        let (band, cell) = layout.locate(layout.row(point.y as f32));
        let (starts, column) = (&self.band(band).starts, layout.column(point.x as f32));
        let crowd = starts[cell + (column + 2).min(layout.columns)] - starts[cell + column.saturating_sub(1)];
        if crowd <= CHANCE {
            return self.spacing;
        }
        let area = 3.0 / f64::from(layout.rows_per_unit * layout.columns_per_unit);
        (area / f64::from(crowd)).sqrt().min(self.spacing)
    }
}
