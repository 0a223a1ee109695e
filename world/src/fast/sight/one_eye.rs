//! The fast search for a single eye, which is all that simple bots and spies need.
//!
//! The grid names the one bot that the eye seems to see, and the rule then tests that bot alone. If that leaves any
//! doubt, the look is done again by the search for many eyes.

use std::cell::RefCell;

use arrayvec::ArrayVec;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::pending::PendingLook;
use super::snapshot::BotSnapshot;
use super::view::Context;
use crate::fast::parallel::Slot;
use crate::fast::space::{BATCH, Nearest, Queries, Sectors};
use crate::math::{bits, min, to_cell};
use crate::rules::senses::eye::{self, Eye};

/// In a crowd, a look reaches this many times the distance between neighbours.
const CROWDED_REACH: f32 = 4.0;

/// One look, and after the search its result.
#[derive(Clone, Copy)]
pub(super) struct SingleEye<'a> {
    pub viewer: &'a BotSnapshot,
    pub pending: PendingLook,
    /// The viewer's place in its batch of bots.
    pub place: u8,
    /// Its place among the eyes of the batch.
    eye: u8,
    /// The eye's reach in this light, and the greatest gap that it sees across.
    reach: f64,
    limit: f64,
    pub seen: Option<&'a BotSnapshot>,
    pub seen_slot: Slot,
    pub reading: i16,
}

/// Up to a batch of looks with one eye each.
pub(super) struct SingleEyes<'a> {
    all: ArrayVec<SingleEye<'a>, BATCH>,
    sectors: Queries<Sectors>,
    /// For each look, its limit and its viewer's radius, as the vectors take them.
    limits: [f32; BATCH],
    radii: [f32; BATCH],
    /// Most looks share their eye with the one before.
    eyes: ArrayVec<Eye, { BATCH + 1 }>,
    /// A copy of the last of those eyes, and its number, direction and width.
    latest: (Eye, u64),
    /// One bit for each look that the search has left in doubt.
    doubts: u32,
}

impl<'a> SingleEyes<'a> {
    pub fn new() -> Self {
        Self {
            all: ArrayVec::new(),
            sectors: Queries::default(),
            limits: [0.0; _],
            radii: [0.0; _],
            eyes: ArrayVec::new(),
            latest: (Eye::default(), u64::MAX),
            doubts: 0,
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.sectors.clear();
        self.eyes.drain(..self.eyes.len().saturating_sub(1));
        self.doubts = 0;
    }

    /// Adds a look with eye number `index`.
    #[inline(always)]
    pub fn push(
        &mut self,
        context: &Context,
        (place, pending): (usize, PendingLook),
        viewer: &'a BotSnapshot,
        index: usize,
    ) {
        let shapes = &viewer.extras().shapes;
        let mut key = index as u64;
        if viewer.has_extras {
            key |= u64::from(shapes[index] as u16) << 16 | u64::from(shapes[9 + index] as u16) << 32;
        }
        if key != self.latest.1 {
            self.latest = (Eye::new(index, shapes), key);
            self.eyes.push(self.latest.0);
        }
        let (eye, light) =
            (&self.latest.0, eye::light(viewer.position.y, context.snapshot.is_day, context.settings));
        let (limit, reach, at) = (eye.limit(shapes) * light, eye.reach * light, self.all.len() % BATCH);
        let axis = eye.axis.turned(viewer.forward);
        self.sectors.place(at, viewer.position, pending.slot);
        self.sectors.turn(at, [axis.x as f32, axis.y as f32], [eye.cos as f32, eye.sin as f32]);
        (self.limits[at], self.radii[at]) = (limit as f32, viewer.radius as f32);
        let (place, eye) = (place as u8, self.eyes.len() as u8 - 1);
        let (seen, seen_slot, reading) = (None, Slot::NONE, 0);
        self.all.push(SingleEye { viewer, pending, place, eye, reach, limit, seen, seen_slot, reading });
    }

    /// Takes the looks.
    #[inline]
    pub fn take(&mut self, context: &Context<'a>) {
        thread_local!(static SCRATCH: RefCell<Box<Nearest>> = RefCell::default());
        if !self.all.is_empty() {
            SCRATCH.with_borrow_mut(
                |scratch| dispatch!(context.snapshot.grid.vectors.level(), simd => self.search(simd, context, scratch)),
            );
        }
    }

    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, context: &Context<'a>, nearest: &mut Nearest) {
        let (looks, sectors, snapshot) = (&mut self.all[..], &mut self.sectors, context.snapshot);
        sectors.open_first(looks.len());
        let reaches =
            snapshot.grid.crowding(simd, sectors).map(|it| CROWDED_REACH * min(snapshot.grid.spacing(), it));
        sectors.set_lengths(std::array::from_fn(|at| min(self.limits[at], reaches[at]) + self.radii[at]));
        let (found, mut doubts) = nearest.search(simd, &snapshot.grid, sectors);
        for (look, slot) in looks.iter_mut().zip(found) {
            snapshot.bots.prefetch(slot, look.viewer.has_extras);
            (look.seen, look.seen_slot) = (snapshot.bots.get(slot), slot);
        }
        let (eyes, may_be_hidden) = (&self.eyes[..], context.has_opaque_obstacles());
        for (at, (look, reach)) in looks.iter_mut().zip(reaches).enumerate() {
            let searched = min(look.limit, reach.into());
            let is_sure = look.seen.map_or(searched == look.limit, |seen| {
                let other = look.viewer.relative(seen);
                look.reading = to_cell(eye::bot_brightness(look.reach, other.gap));
                (other.gap <= searched) & eyes[usize::from(look.eye)].covers(&other)
                    && !(may_be_hidden && context.hides(look.viewer, seen.position))
            });
            if !is_sure {
                std::hint::cold_path();
                doubts |= 1 << at;
            }
        }
        self.doubts = doubts;
    }

    /// The looks that must be done again.
    #[inline(always)]
    pub fn doubtful(&self) -> impl Iterator<Item = &SingleEye<'a>> {
        bits(self.doubts).map(|at| &self.all[at])
    }

    /// Visits the other looks.
    #[inline(always)]
    pub fn each_sure(&self, mut visit: impl FnMut(&SingleEye<'a>)) {
        for (at, look) in self.all.iter().enumerate() {
            if self.doubts >> at & 1 == 0 {
                visit(look);
            }
        }
    }
}
