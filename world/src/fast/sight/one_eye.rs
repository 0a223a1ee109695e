//! The fast search for a single eye, which is all that simple bots and spies need.
//!
//! The grid names the one bot that the eye seems to see, and the rule then tests that bot alone. If that leaves any
//! doubt, the look is done again by the search for many eyes.

use std::cell::RefCell;

use arrayvec::ArrayVec;
use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::snapshot::BotSnapshot;
use super::view::Context;
use crate::fast::parallel::Slot;
use crate::fast::space::{BATCH, Nearest, Queries, Sector, Sectors};
use crate::math::{min, to_cell};
use crate::rules::senses::eye::{self, Eye};
use crate::rules::senses::sight::{Sight, Target};

/// In a crowd, a look reaches this many times the distance between neighbours.
const CROWDED_REACH: f32 = 4.0;

#[derive(Clone, Copy)]
struct SingleEye<'a> {
    viewer: &'a BotSnapshot,
    /// Its place among the eyes of the batch.
    eye: usize,
    /// The eye's reach in this light.
    reach: f64,
    /// The greatest gap that the eye sees across, and that its sector covers.
    limit: f64,
    searched: f64,
    seen: Slot,
    reading: i16,
}

/// Up to a batch of looks with one eye each.
pub(super) struct SingleEyes<'a> {
    all: ArrayVec<SingleEye<'a>, BATCH>,
    sectors: Queries<Sectors>,
    /// Most looks share their eye with the one before.
    eyes: ArrayVec<Eye, { BATCH + 1 }>,
    /// The number, direction and width of the last of those eyes.
    latest: [i16; 3],
}

impl<'a> SingleEyes<'a> {
    pub fn new() -> Self {
        Self { all: ArrayVec::new(), sectors: Queries::default(), eyes: ArrayVec::new(), latest: [-1; _] }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.sectors.clear();
        self.eyes.drain(..self.eyes.len().saturating_sub(1));
    }

    pub fn len(&self) -> usize {
        self.sectors.len()
    }

    /// Adds a look with eye number `index`, and gives its place.
    #[inline(always)]
    pub fn push(
        &mut self,
        context: &Context,
        (viewer, slot): (&'a BotSnapshot, Slot),
        index: usize,
    ) -> usize {
        let shapes = &viewer.shapes;
        let key = [index as i16, shapes[index], shapes[9 + index]];
        if key != self.latest {
            self.latest = key;
            self.eyes.push(Eye::new(index, shapes));
        }
        let (eye, light) =
            (self.eyes.len() - 1, eye::light(viewer.position.y, context.snapshot.is_day, context.settings));
        let (limit, reach) = (self.eyes[eye].limit(shapes) * light, self.eyes[eye].reach * light);
        self.all.push(SingleEye { viewer, eye, reach, limit, searched: 0.0, seen: Slot::NONE, reading: 0 });
        self.sectors.add(viewer.position, slot)
    }

    /// Takes the looks, and gives a bit for each that remains in doubt.
    pub fn take(&mut self, context: &Context) -> u32 {
        thread_local!(static SCRATCH: RefCell<Box<Nearest>> = RefCell::default());
        SCRATCH.with_borrow_mut(
            |scratch| dispatch!(context.snapshot.grid.vectors.level(), simd => self.search(simd, context, scratch)),
        )
    }

    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, context: &Context, nearest: &mut Nearest) -> u32 {
        let (looks, sectors, snapshot) = (&mut self.all[..], &mut self.sectors, context.snapshot);
        let crowding = snapshot.grid.crowding(simd, sectors);
        for (place, look) in looks.iter_mut().enumerate() {
            let (BotSnapshot { radius, forward, .. }, Eye { axis, cos, sin, .. }) =
                (*look.viewer, self.eyes[look.eye]);
            let reach = CROWDED_REACH * min(snapshot.grid.spacing(), crowding[place]);
            look.searched = min(look.limit, reach.into());
            let (axis, length) = (axis.turned(forward), (look.searched + radius) as f32);
            let (axis, half) = ([axis.x as f32, axis.y as f32], [cos as f32, sin as f32]);
            sectors.aim(place, Sector { axis, half, length, inner_radius: f32::NEG_INFINITY });
        }
        let (found, mut doubts) = nearest.search(simd, &snapshot.grid, sectors);
        for &slot in &found[..looks.len()] {
            snapshot.bots.prefetch_seen(slot);
        }
        for (place, (look, slot)) in looks.iter_mut().zip(found).enumerate() {
            (look.seen, look.reading) = (slot, 0);
            let is_sure = slot.some().map_or(look.searched == look.limit, |slot| {
                let other = look.viewer.relative(&snapshot.bots[slot]);
                look.reading = to_cell(eye::bot_brightness(look.reach, other.gap));
                (other.gap <= look.searched) & self.eyes[look.eye].covers(&other)
                    && !(context.has_opaque_obstacles()
                        && context.hides(look.viewer, snapshot.bots[slot].position))
            });
            doubts |= u32::from(!is_sure) << place;
        }
        doubts
    }

    /// The result of a look that is not in doubt. The reading is given for all eyes, and the caller picks the right one.
    #[inline(always)]
    pub fn sight(&self, place: usize) -> Sight<Slot> {
        let SingleEye { seen, reading, .. } = self.all[place];
        Sight { readings: [reading; _], target: seen.some().map_or(Target::Nothing, Target::Bot) }
    }
}
