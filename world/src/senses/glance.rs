//! A *glance* is a look with one eye, which is all that simple bots and spies take.
//!
//! The grid names the one bot that the eye seems to see, and the rule then tests that bot alone. A glance that this
//! leaves in doubt is taken again as an ordinary look.

use std::cell::RefCell;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::eye::{self, Eye};
use super::plain::prospect;
use super::scene::Portrait;
use super::sight::{Sight, Stage, Target};
use crate::math::{min, to_cell};
use crate::parallel::Slot;
use crate::space::{BATCH, Beam, Beams, Nearest, Probes};

/// In a crowd, a glance reaches this many times the distance between neighbours.
const CROWDED_REACH: f32 = 4.0;

#[derive(Clone, Copy)]
struct Glance<'a> {
    viewer: &'a Portrait,
    /// In the light that there is.
    eye: Eye,
    /// The greatest gap that the eye sees across, and that its beam covers.
    limit: f64,
    searched: f64,
    seen: Slot,
    reading: i16,
}

/// Up to a batch of them.
pub(super) struct Glances<'a> {
    all: [Glance<'a>; BATCH],
    beams: Probes<Beams>,
    /// The number, direction and width of the latest eye, which the next one is likely to share.
    latest: ([i16; 3], Eye),
}

impl<'a> Glances<'a> {
    pub fn new() -> Self {
        let (eye, limit, searched, seen, reading) = Default::default();
        let blank = Glance { viewer: &Portrait::VACANT, eye, limit, searched, seen, reading };
        Self { all: [blank; _], beams: Probes::default(), latest: ([-1; _], eye) }
    }

    pub fn clear(&mut self) {
        self.beams.clear();
    }

    pub fn len(&self) -> usize {
        self.beams.len()
    }

    /// Adds a glance with eye number `index`, and gives its place.
    #[inline(always)]
    pub fn push(&mut self, stage: &Stage, (viewer, seat): (&'a Portrait, Slot), index: usize) -> usize {
        let shapes = &viewer.gaze.shapes;
        let key = [index as i16, shapes[index], shapes[9 + index]];
        if key != self.latest.0 {
            self.latest = (key, Eye::new(index, shapes));
        }
        let (eye, light) = (&self.latest.1, eye::light(viewer.position.y, stage.scene.day, stage.settings));
        let place = self.beams.add(viewer.position, seat);
        let glance = &mut self.all[place];
        (glance.viewer, glance.limit) = (viewer, eye.limit(shapes) * light);
        glance.eye = Eye { reach: eye.reach * light, ..*eye };
        place
    }

    /// Takes the glances, and gives a bit for each that remains in doubt.
    pub fn take(&mut self, stage: &Stage) -> u32 {
        thread_local!(static ROOM: RefCell<Box<Nearest>> = RefCell::default());
        ROOM.with_borrow_mut(
            |room| dispatch!(stage.scene.grid.lanes.level(), simd => self.search(simd, stage, room)),
        )
    }

    #[inline(always)]
    fn search<S: Simd>(&mut self, simd: S, stage: &Stage, nearest: &mut Nearest) -> u32 {
        let (glances, beams, scene) = (&mut self.all[..self.beams.len()], &mut self.beams, stage.scene);
        let crowding = scene.grid.crowding(simd, beams);
        for (place, glance) in glances.iter_mut().enumerate() {
            let (Portrait { radius, forward, .. }, Eye { axis, cos, sin, .. }) = (*glance.viewer, glance.eye);
            let reach = CROWDED_REACH * min(scene.grid.spacing(), crowding[place]);
            glance.searched = min(glance.limit, reach.into());
            let (axis, length) = (axis.turned(forward), (glance.searched + radius) as f32);
            let (axis, half) = ([axis.x as f32, axis.y as f32], [cos as f32, sin as f32]);
            beams.aim(place, Beam { axis, half, length, hollow: f32::NEG_INFINITY });
        }
        let (found, mut doubts) = nearest.search(simd, &scene.grid, beams);
        for &slot in &found[..glances.len()] {
            scene.portraits.prefetch_seen(slot);
        }
        for (place, (glance, slot)) in glances.iter_mut().zip(found).enumerate() {
            (glance.seen, glance.reading) = (slot, 0);
            let is_sure = slot.some().map_or(glance.searched == glance.limit, |slot| {
                let other = prospect(glance.viewer, &scene.portraits[slot]);
                glance.reading = to_cell(eye::bot_brightness(glance.eye.reach, other.gap));
                (other.gap <= glance.searched) & glance.eye.covers(&other)
            });
            doubts |= u32::from(!is_sure) << place;
        }
        doubts
    }

    /// What a glance that is not in doubt has come to. Every eye has its reading.
    #[inline(always)]
    pub fn sight(&self, place: usize) -> Sight {
        let Glance { seen, reading, .. } = self.all[place];
        Sight { readings: [reading; _], target: seen.some().map_or(Target::Nothing, Target::Bot) }
    }
}
