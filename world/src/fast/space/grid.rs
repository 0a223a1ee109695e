//! Discs, counting-sorted into rows of cells.
//!
//! Within a row the discs lie in order of their cells, so a window is one run of each row that it crosses.

use std::ops::Range;

use crossbeam_utils::CachePadded;
use fearless_simd::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::layout::Layout;
use super::queries::{BATCH, Queries, Shape};
use super::vectors::Vectors;
use crate::fast::parallel::{Mailboxes, Outbox, Slot, for_each_if};
use crate::math::{Rect, Vec2, max};

/// Single precision errs by less than this for each unit of a coordinate. A shape is enlarged by that error plus 1, which
/// is called its *slack*.
pub(super) const SLACK_PER_UNIT: f32 = 1.0 / (1 << 20) as f32;
/// A disc is entered so much too large that its bot can grow by this much without leaving it.
pub(crate) const LEEWAY: f32 = 2.0;
/// What is added to every radius, besides its slack for each unit.
pub(super) const PADDING: f32 = 1.0 + LEEWAY;
/// A disc that reaches further is kept in a list that every search goes through, so that it does not widen every
/// window.
const OVERSIZED: f32 = 4096.0;
/// Fewer discs are sorted by one thread.
const WORTH_SHARING: usize = 256;
const MANY_BANDS: usize = 32;

#[derive(Clone, Copy)]
struct Entry {
    /// `x`, `y`, radius and stride.
    numbers: [f32; 4],
    cell: u32,
    slot: Slot,
}

/// The furthest that a disc reaches from its centre, unless it is oversized: as it stands, and with its stride.
#[derive(Clone, Copy, Default)]
pub(crate) struct Margins {
    pub(super) standing: f32,
    pub(super) striding: f32,
}

impl Margins {
    #[inline(always)]
    fn join(self, other: Self) -> Self {
        Self { standing: max(self.standing, other.standing), striding: max(self.striding, other.striding) }
    }
}

/// The part of a grid's arrays that one task sorts.
struct Band<'a> {
    numbers: [&'a mut [f32]; 4],
    slots: &'a mut [u32],
    ends: &'a mut [u32],
    /// The number of discs, and of cells, in the bands before.
    first_disc: u32,
    first_cell: u32,
    margins: Margins,
}

impl Band<'_> {
    fn sort(&mut self, mail: &Mailboxes<Entry>, number: usize) {
        let (first_disc, first_cell, ends, slots) =
            (self.first_disc, self.first_cell, &mut *self.ends, &mut *self.slots);
        let [x, y, radius, stride] = self.numbers.each_mut().map(|numbers| &mut numbers[..slots.len()]);
        ends.fill(0);
        for bundle in mail.bundles(number) {
            bundle.iter().for_each(|entry| ends[(entry.cell - first_cell) as usize] += 1);
        }
        // Each count becomes the cell's start, which the second loop moves on to its end.
        let (mut total, mut margins) = (first_disc, Margins::default());
        ends.iter_mut().for_each(|end| total += std::mem::replace(end, total));
        for bundle in mail.bundles(number) {
            for &Entry { numbers, cell, slot } in bundle {
                let cursor = &mut ends[(cell - first_cell) as usize];
                let at = (*cursor - first_disc) as usize;
                *cursor += 1;
                ([x[at], y[at], radius[at], stride[at]], slots[at]) = (numbers, slot.to_bits());
                margins = margins.join(Margins { standing: numbers[2], striding: numbers[2] + numbers[3] });
            }
        }
        self.margins = margins;
    }
}

/// Gives a list of numbers this length, and may set any of them to 0. A large list of zeros comes from the system unwritten, so
/// its pages are then made by the tasks that fill it, and not by one thread.
fn make_room<T: Clone + Default>(list: &mut Vec<T>, len: usize) {
    if list.capacity() < len {
        *list = vec![T::default(); len + len / 4];
    }
    list.resize(len, T::default());
}

/// Through this, one task adds discs to a grid.
pub(crate) struct GridWriter<'a> {
    layout: Layout,
    outbox: &'a mut Outbox<Entry>,
}

impl GridWriter<'_> {
    /// The `stride` is how far from its centre the disc may be when a path meets it.
    #[inline(always)]
    pub fn add(&mut self, centre: Vec2, radius: f64, stride: f32, slot: Slot) {
        let (layout, [x, y, radius]) = (&self.layout, [centre.x, centre.y, radius].map(|value| value as f32));
        let radius = radius + PADDING + (x.abs() + y.abs() + stride) * SLACK_PER_UNIT;
        let [column, row] = layout.locate([x, y]);
        let (band, cell) = if radius + stride > OVERSIZED {
            (layout.bands, (layout.bands * layout.cells_per_band()) as u32)
        } else {
            (((row & layout.row_mask) >> layout.band_shift) as usize, layout.cell([column, row]))
        };
        self.outbox.send(band, Entry { numbers: [x, y, radius, stride], cell, slot });
    }
}

/// An index of discs. Fill it through [`open`](Self::open), [`sort`](Self::sort) it, and search it with a
/// [`GridSearch`](super::GridSearch).
pub(crate) struct Grid {
    pub(super) layout: Layout,
    mail: Mailboxes<Entry>,
    /// `x`, `y`, radius and stride, and the slots, in order of cells. Each list is padded with a batch of
    /// discs that nothing meets, so that a whole vector can be loaded from any place.
    pub(super) numbers: [Vec<f32>; 4],
    pub(super) slots: Vec<u32>,
    /// Where each cell starts. After the last cell come the oversized discs.
    pub(super) starts: Vec<u32>,
    pub(super) oversized: Range<u32>,
    pub(super) margins: Margins,
    pub vectors: Vectors,
    spacing: f32,
}

/// A grid's numbers and slots, cut to one length so that one test of bounds serves them all.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    pub numbers: [&'a [f32]; 4],
    pub slots: &'a [u32],
}

impl Grid {
    pub fn new(vectors: Vectors) -> Self {
        let (layout, mail, numbers, slots, starts, margins) = Default::default();
        Self { layout, mail, numbers, slots, starts, oversized: 0..0, margins, vectors, spacing: 0.0 }
    }

    pub(super) fn len(&self) -> usize {
        self.oversized.end as usize
    }

    /// Whether most cells are empty, so that it pays to drop a search's empty rows before it tests any.
    #[inline(always)]
    pub(super) fn is_sparse(&self) -> bool {
        self.starts.len() > 4 * self.len()
    }

    #[inline(always)]
    pub(super) fn columns(&self) -> Columns<'_> {
        let numbers = self.numbers.each_ref().map(|numbers| &numbers[..self.slots.len()]);
        Columns { numbers, slots: &self.slots }
    }

    /// Starts afresh for about so many discs, and gives each of `shards` tasks a writer.
    pub fn open(
        &mut self,
        field: Vec2,
        discs: usize,
        shards: usize,
    ) -> impl rayon::iter::IndexedParallelIterator<Item = GridWriter<'_>> {
        use rayon::prelude::*;
        let layout = Layout::new(field, discs, if discs < WORTH_SHARING { 1 } else { shards });
        (self.layout, self.spacing) = (layout, (field.x * field.y / discs.max(1) as f64).sqrt() as f32);
        self.mail.outboxes(shards).par_iter_mut().map(move |outbox| {
            outbox.reset(layout.bands + 1);
            GridWriter { layout, outbox }
        })
    }

    pub fn sort(&mut self) {
        let Self { layout, mail, numbers, slots, starts, .. } = self;
        // With many shards, even counting what each has sent to each band is worth sharing.
        let mut sizes: SmallVec<[usize; 16]> = smallvec![0; layout.bands + 1];
        for_each_if(layout.bands > MANY_BANDS, &mut sizes[..], |band, size| *size = mail.count(band));
        let (total, cells) = (sizes.iter().sum::<usize>(), layout.cells_per_band());
        numbers.iter_mut().for_each(|numbers| make_room(numbers, total + BATCH));
        numbers[0][total..].fill(f32::NAN);
        make_room(slots, total + BATCH);
        make_room(starts, layout.bands * cells + 2);

        let (mut numbers, mut slots, mut first_disc) =
            (numbers.each_mut().map(Vec::as_mut_slice), slots.as_mut_slice(), 0);
        let mut bands = SmallVec::<[CachePadded<Band>; 16]>::new();
        for (number, (ends, &size)) in starts[1..].chunks_mut(cells).zip(&sizes).enumerate() {
            let numbers = numbers.each_mut().map(|numbers| numbers.split_off_mut(..size).unwrap_or_default());
            let slots = slots.split_off_mut(..size).unwrap_or_default();
            let (first_cell, margins) = ((number * cells) as u32, Margins::default());
            bands.push(CachePadded::new(Band { numbers, slots, ends, first_disc, first_cell, margins }));
            first_disc += size as u32;
        }
        bands[layout.bands].sort(mail, layout.bands);
        for_each_if(total >= WORTH_SHARING, &mut bands[..layout.bands], |number, band| {
            band.sort(mail, number)
        });
        self.margins =
            bands[..layout.bands].iter().fold(Margins::default(), |all, band| all.join(band.margins));
        self.oversized = (total - sizes[layout.bands]) as u32..total as u32;
    }

    /// Every disc that may reach into the rectangle, without filtering.
    pub fn meeting(&self, Rect { min, max }: Rect) -> Vec<Slot> {
        let corner = |point: Vec2, outwards: f32| {
            let [x, y] = [point.x as f32, point.y as f32];
            let margin = outwards * (self.margins.standing + 1.0 + (x.abs() + y.abs()) * SLACK_PER_UNIT);
            self.layout.locate([x + margin, y + margin])
        };
        let ([left, top], [right, bottom]) = (corner(min, -1.0), corner(max, 1.0));
        let start = |column, row| self.starts[self.layout.cell([column, row]) as usize];
        let runs =
            (top..=bottom.min(top + self.layout.row_mask)).map(|row| start(left, row)..start(right + 1, row));
        runs.chain([self.oversized.clone()])
            .flatten()
            .map(|disc| Slot::from_bits(self.slots[disc as usize]))
            .collect()
    }

    /// No disc has a greater radius.
    #[inline(always)]
    pub fn largest_radius(&self) -> f32 {
        if self.oversized.is_empty() { self.margins.standing } else { f32::INFINITY }
    }

    /// The distance between neighbours, if the discs were spread evenly.
    pub fn spacing(&self) -> f32 {
        self.spacing
    }

    /// About how far apart the discs lie around each query, if it is in a crowd, and else infinity.
    #[inline(always)]
    pub fn crowding<S: Simd, P: Shape>(&self, simd: S, queries: &Queries<P>) -> [f32; BATCH] {
        /// So many in a cell can be chance.
        const CHANCE: f32 = 3.0;
        let (layout, lanes, mut crowds) = (self.layout, S::f32s::LEN, [0; BATCH]);
        for at in (0..BATCH).step_by(lanes).map(|first| first..first + lanes) {
            let (x, y) = (
                S::f32s::from_slice(simd, &queries.x[at.clone()]),
                S::f32s::from_slice(simd, &queries.y[at.clone()]),
            );
            let [column, row] = layout.locate_all(simd, [x, y]);
            ((row & layout.row_mask) * layout.columns + column).store_slice(&mut crowds[at]);
        }
        for cell in &mut crowds[..queries.len()] {
            *cell = self.starts[*cell as usize + 1] - self.starts[*cell as usize];
        }
        let (area, mut spacings) =
            (1.0 / (layout.cells_per_unit[0] * layout.cells_per_unit[1]), [0.0; BATCH]);
        for (spacing, crowd) in spacings.iter_mut().zip(crowds) {
            let crowd = crowd as i32 as f32;
            *spacing = if crowd > CHANCE { (area / crowd).sqrt() } else { f32::INFINITY };
        }
        spacings
    }
}
