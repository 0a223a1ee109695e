//! Finds the brightest thing in each eye.

use super::eye::{self, Eye, Prospect, REACH};
use super::scene::{Portrait, Scene};
use crate::bot::BotId;
use crate::math::{CAP, Rect, Vec2, max, min, to_cell};
use crate::parallel::Slot;
use crate::scenario::Settings;
use crate::space::Beam;

/// In a crowd the first search reaches this many times the distance between neighbours, and each further one
/// this many times as far as the one before.
const FIRST_REACH: f64 = 4.0;
const REACH_GROWTH: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Tests every bot in a square around the viewer.
    Plain,
    /// Sifts out the bots in the eyes' sectors, nearest first.
    Sifted,
}

/// What the focus eye sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Nothing,
    Bot(Slot),
    /// Its place in the list, and the point seen.
    Obstacle(usize, Vec2),
}

pub(super) struct Sight {
    /// Of the eyes that were asked for.
    pub readings: [i16; 9],
    pub focus_reading: i16,
    pub target: Target,
}

/// An eye during a search, with the nearest bot that it has seen.
#[derive(Clone, Copy, Default)]
struct Watch {
    eye: Eye,
    /// The gap of that bot; until there is one, the greatest gap that the eye sees.
    gap: f64,
    id: u64,
    slot: Slot,
}

/// The reusable room of a search.
#[derive(Default)]
pub(super) struct Search {
    watches: [Watch; 9],
    beams: [Beam; 9],
    candidates: Vec<Slot>,
    obstacles: Vec<usize>,
}

/// The numbers of the bits that are set.
#[inline(always)]
pub(super) fn bits(mut mask: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

impl Search {
    /// Looks with the eyes whose bits are set.
    pub fn look(
        &mut self,
        scene: &Scene,
        viewer: &Portrait,
        eyes: u16,
        settings: &Settings,
        method: Method,
    ) -> Sight {
        let (gaze, light) = (&viewer.gaze, eye::light(viewer.position.y, scene.day, settings));
        let balanced = gaze.widths.iter().map(|&width| i32::from(width)).sum::<i32>() == 0;
        let mut furthest = 0.0;
        for index in bits(eyes) {
            let eye = Eye::new(index, viewer.forward, gaze.directions[index], gaze.widths[index], light);
            let gap = if balanced { min(eye.reach, REACH * light) } else { eye.reach };
            self.watches[index] = Watch { eye, gap, id: u64::MAX, slot: Slot::NONE };
            furthest = max(furthest, eye.reach);
        }

        self.obstacles.clear();
        if !scene.obstacles.is_empty() {
            let around =
                Rect::around(viewer.position, furthest + viewer.radius + f64::from(scene.grid.largest()));
            self.obstacles.extend(
                (0..scene.obstacles.len()).filter(|&index| scene.obstacles[index].rect.meets(&around)),
            );
        }
        let opaque = !settings.obstacles.transparent && !self.obstacles.is_empty();
        match method {
            Method::Plain => {
                scene
                    .grid
                    .meeting(Rect::around(viewer.position, furthest + viewer.radius), &mut self.candidates);
                self.consider(scene, viewer, eyes, opaque);
            }
            Method::Sifted => self.search_outwards(scene, viewer, eyes, furthest, opaque),
        }

        let focus = eye::focus_eye(gaze.focus);
        let mut sight = Sight { readings: [0; 9], focus_reading: 0, target: Target::Nothing };
        for index in bits(eyes) {
            let Watch { eye, gap, slot, .. } = self.watches[index];
            let mut best = slot
                .some()
                .map_or((0.0, Target::Nothing), |slot| (eye.bot_brightness(gap), Target::Bot(slot)));
            if settings.obstacles.visible {
                best = self.with_obstacles(best, &self.watches[index], scene, viewer);
            }
            sight.readings[index] = to_cell(best.0);
            if index == focus {
                (sight.focus_reading, sight.target) = (sight.readings[index], best.1);
            }
        }
        sight
    }

    /// An eye that has seen a bot within the reach of a search can see no nearer one beyond it.
    #[inline(always)]
    fn search_outwards(
        &mut self,
        scene: &Scene,
        viewer: &Portrait,
        mut eyes: u16,
        furthest: f64,
        opaque: bool,
    ) {
        let standard = viewer.gaze.directions == [0; 9] && viewer.gaze.widths == [0; 9];
        let mut reach = FIRST_REACH * scene.grid.spacing(viewer.position);
        while eyes != 0 {
            if reach * 1.5 > furthest {
                reach = furthest;
            }
            let beam = |Watch { eye, gap, .. }: &Watch| Beam {
                axis: eye.axis,
                cos: eye.cos,
                sin: eye.sin,
                length: max(min(*gap, reach), 0.0) + viewer.radius,
            };
            let mut count = 0;
            if standard {
                // Standard eyes lie edge to edge, so one beam covers them.
                let (left, right) = (eyes.trailing_zeros() as usize, eyes.ilog2() as usize);
                let (axis, half) = eye::span(left, right, viewer.forward);
                self.beams[0] = Beam { axis, cos: half.x, sin: -half.y, length: reach + viewer.radius };
                count = 1;
            } else {
                for index in bits(eyes) {
                    self.beams[count] = beam(&self.watches[index]);
                    count += 1;
                }
            }
            scene.grid.in_beams(viewer.position, &self.beams[..count], &mut self.candidates);
            self.consider(scene, viewer, eyes, opaque);
            if reach == furthest {
                return;
            }
            eyes = bits(eyes)
                .filter(|&index| self.watches[index].gap > reach)
                .fold(0, |eyes, index| eyes | 1 << index);
            reach *= REACH_GROWTH;
        }
    }

    /// The exact test. Of two bots at the same gap, the one with the lower id is seen.
    #[inline(always)]
    fn consider(&mut self, scene: &Scene, viewer: &Portrait, eyes: u16, opaque: bool) {
        for &slot in &self.candidates {
            let &Portrait { position, radius, id: BotId(id), .. } = &scene.portraits[slot];
            if id == viewer.id.0 {
                continue;
            }
            let prospect = Prospect::new(position - viewer.position, radius, viewer.radius);
            let mut nearer = 0;
            for index in bits(eyes) {
                let watch = &self.watches[index];
                nearer |= u16::from((prospect.gap <= watch.gap) & watch.eye.covers(&prospect)) << index;
            }
            let hides = |&index: &usize| hides(&scene.obstacles[index].rect, viewer.position, position);
            if opaque && nearer != 0 && self.obstacles.iter().any(hides) {
                continue;
            }
            for index in bits(nearer) {
                let watch = &mut self.watches[index];
                if prospect.gap < watch.gap || id < watch.id {
                    (watch.gap, watch.id, watch.slot) = (prospect.gap, id, slot);
                }
            }
        }
    }

    /// The brighter of what an eye has seen and the obstacles, then the nearer, then the earlier.
    fn with_obstacles(
        &self,
        mut best: (f64, Target),
        watch: &Watch,
        scene: &Scene,
        viewer: &Portrait,
    ) -> (f64, Target) {
        let mut best_gap = if best.1 == Target::Nothing { f64::INFINITY } else { watch.gap };
        for &index in &self.obstacles {
            let rect = &scene.obstacles[index].rect;
            if rect.contains_strictly(viewer.position) {
                return (CAP, Target::Obstacle(index, viewer.position));
            }
            let Some(point) = watch.eye.point_seen(viewer.position, rect) else { continue };
            let gap = (point - viewer.position).length() - viewer.radius;
            let brightness = watch.eye.brightness(gap);
            if brightness > best.0 || (brightness == best.0 && gap < best_gap) {
                (best, best_gap) = ((brightness, Target::Obstacle(index, point)), gap);
            }
        }
        best
    }
}

/// Whether the segment between two points meets a side of the rectangle.
fn hides(rect: &Rect, from: Vec2, to: Vec2) -> bool {
    rect.entry(from, to - from).is_some() && !(rect.contains_strictly(from) && rect.contains_strictly(to))
}
