//! Searches sectors that are made up of narrower ones, for callers who want only the nearest disc in each of those.
//!
//! In a crowd a sector holds dozens of discs. They are first collected for each sector apart, and then tested against each
//! part with the discs in the lanes of a vector. A disc is dropped if, in every part that it may lie in, another is sure
//! to be nearer.

use fearless_simd::prelude::*;

use super::grid::{Grid, PADDING};
use super::queries::{BATCH, Queries, Sectors, Shape, edge_distances};
use super::rows::{Lists, counting};
use super::search::GridSearch;

/// The most discs in a shortlist. A list that fills up is thinned out and starts again.
const ROOM: usize = 80;
const MOST_LANES: usize = 16;

/// A part of a sector, with the same apex.
pub(crate) struct Part {
    pub axis: [f32; 2],
    /// The cosine and sine of half its angle.
    pub half: [f32; 2],
    /// No disc is wanted whose rim is further than this from the apex.
    pub length: f32,
}

/// The parts of a batch of sectors. A disc lies in a part if its centre is at most atan(radius / distance) beside it.
pub(crate) trait Parts {
    /// Whether it is possible, and worth the time, to thin out so many discs of a sector.
    fn thins(&self, query: usize, discs: usize) -> bool;

    fn of(&self, query: usize) -> impl Iterator<Item = Part>;
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Column<T>([T; ROOM]);

/// The discs of one sector, relative to its apex.
#[derive(Clone, Copy)]
struct Shortlist {
    x: Column<f32>,
    y: Column<f32>,
    radius: Column<f32>,
    slots: Column<u32>,
}

pub(crate) struct Shortlists {
    lists: [Shortlist; BATCH],
    /// For the list that is being thinned out: each disc's distance, its gap, and that gap if it may lie in a part.
    distances: Column<f32>,
    gaps: Column<f32>,
    gaps_in_part: Column<f32>,
    /// It is 0 or less for a disc that is to be kept.
    leads: Column<f32>,
}

impl Default for Shortlists {
    fn default() -> Self {
        let zeros = Column([0.0; _]);
        let lists = [Shortlist { x: zeros, y: zeros, radius: zeros, slots: Column([0; _]) }; _];
        Self { lists, distances: zeros, gaps: zeros, gaps_in_part: zeros, leads: zeros }
    }
}

impl Column<f32> {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> S::f32s {
        S::f32s::from_slice(simd, &self.0[first..first + S::f32s::LEN])
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, first: usize, values: S::f32s) {
        values.store_slice(&mut self.0[first..first + S::f32s::LEN]);
    }
}

impl Shortlists {
    /// As [`GridSearch::gather`], but it may leave out discs that are the nearest in none of the parts. Returns how
    /// many discs it has met.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        GridSearch { rows, found }: &mut GridSearch,
        grid: &Grid,
        sectors: &mut Queries<Sectors>,
        parts: &impl Parts,
    ) -> usize {
        let (lanes, columns, mut lens, mut met) = (S::u32s::LEN, grid.columns(), [0; BATCH], 0);
        found.len = 0;
        rows.list(simd, grid, sectors);
        while let Some([numbers, firsts, ends]) = rows.left() {
            for ((&number, &first), &end) in numbers.iter().zip(firsts).zip(ends) {
                let query = number as usize % BATCH;
                if lens[query] > ROOM - MOST_LANES {
                    std::hint::cold_path();
                    met += lens[query];
                    self.pass_on(simd, query, std::mem::take(&mut lens[query]), sectors, parts, found);
                }
                let discs = sectors.discs(simd, query, columns, first);
                let passed = (counting(simd) + first).cast_signed().simd_lt(end as i32)
                    & Sectors::may_report(sectors, query, discs)
                    & Sectors::may_meet(sectors, query, discs);
                let (list, len) = (&mut self.lists[query], lens[query]);
                list.x.store::<S>(len, discs.x.compress(passed));
                list.y.store::<S>(len, discs.y.compress(passed));
                list.radius.store::<S>(len, discs.radius.compress(passed));
                discs.slots.compress(passed).store_slice(&mut list.slots.0[len..len + lanes]);
                lens[query] += passed.to_bitmask().count_ones() as usize;
            }
            rows.shorten(simd);
        }
        for query in sectors.open_places() {
            self.pass_on(simd, query, lens[query], sectors, parts, found);
        }
        met + lens.iter().sum::<usize>()
    }

    /// Adds to the candidates those discs of a list that are to be kept.
    #[inline(always)]
    fn pass_on<S: Simd>(
        &mut self,
        simd: S,
        query: usize,
        len: usize,
        sectors: &Queries<Sectors>,
        parts: &impl Parts,
        found: &mut Lists<2>,
    ) {
        let (lanes, thins, mut filled) = (S::u32s::LEN, parts.thins(query, len), found.len);
        if thins {
            self.rank(simd, query, len, sectors.tolerance(query), parts);
        }
        let ([queries, slots], list) = (found.with_room(filled + ROOM + MOST_LANES), &self.lists[query]);
        let mut first = 0;
        loop {
            let mut is_kept = (counting(simd) + first as u32).cast_signed().simd_lt(len as i32);
            if thins {
                is_kept &= self.leads.load(simd, first).simd_le(0.0);
            }
            let kept = S::u32s::from_slice(simd, &list.slots.0[first..first + lanes]).compress(is_kept);
            kept.store_slice(&mut slots[filled..filled + lanes]);
            S::u32s::splat(simd, query as u32).store_slice(&mut queries[filled..filled + lanes]);
            (filled, first) = (filled + is_kept.to_bitmask().count_ones() as usize, first + lanes);
            if first >= len {
                break;
            }
        }
        found.len = filled;
    }

    /// Works out the [`leads`](Self::leads) of a list. A distance or a radius is off by less than the `tolerance`.
    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S, query: usize, len: usize, tolerance: f32, parts: &impl Parts) {
        let Self { lists, distances, gaps, gaps_in_part, leads } = self;
        let (list, never, lanes) = (&lists[query], S::f32s::splat(simd, f32::INFINITY), S::f32s::LEN);
        let vectors = (0..len.div_ceil(lanes).min(ROOM / lanes)).map(|number| number * lanes);
        for first in vectors.clone() {
            let (x, y) = (list.x.load(simd, first), list.y.load(simd, first));
            let distance = x.mul_add(x, y * y).sqrt();
            let is_disc = (counting(simd) + first as u32).cast_signed().simd_lt(len as i32);
            distances.store::<S>(first, distance);
            gaps.store::<S>(
                first,
                is_disc.select(distance - (list.radius.load(simd, first) - PADDING), never),
            );
            leads.store::<S>(first, never);
        }
        for Part { axis, half, length } in parts.of(query) {
            let mut surely_met = S::f32s::splat(simd, length);
            for first in vectors.clone() {
                let (distance, gap) = (distances.load(simd, first), gaps.load(simd, first));
                let (offset, radius) =
                    ([list.x.load(simd, first), list.y.load(simd, first)], list.radius.load(simd, first));
                let [outside, onwards] = edge_distances::<S>(offset, axis, half);
                // This is 0 or less for a disc that lies in the part.
                let miss = outside.mul_sub(distance, (radius - PADDING) * onwards.max(0.0));
                let error = distance.mul_add(3.0, radius) * tolerance;
                surely_met = surely_met.min((miss + error).simd_lt(0.0).select(gap, never));
                gaps_in_part.store::<S>(first, miss.simd_le(error).select(gap, never));
            }
            let furthest = surely_met.reduce_min() + 4.0 * tolerance;
            for first in vectors.clone() {
                leads.store::<S>(
                    first,
                    leads.load(simd, first).min(gaps_in_part.load(simd, first) - furthest),
                );
            }
        }
    }
}
