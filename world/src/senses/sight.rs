//! What each eye sees: the nearest bot in it, or a brighter obstacle.

use smallvec::SmallVec;

use super::eye::{self, Eye};
use super::optics::{LANES, PerEye};
use super::scene::{Portrait, Scene};
use super::{plain, search};
use crate::math::{CAP, Rect, Vec2, bits, to_cell};
use crate::parallel::Slot;
use crate::scenario::Settings;
use crate::space::BATCH;

/// No eye reaches further.
const HORIZON: f64 = 2721.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Tests every bot in a square around the viewer, eye by eye.
    Plain,
    /// Sifts out the bots in the eyes' sector, nearest first, and tests all eyes at once.
    Sifted,
    /// Tests every bot in the world.
    #[cfg(test)]
    Exhaustive,
}

/// What the focus eye sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Target {
    Nothing,
    Bot(Slot),
    /// Its place in the list, and the point seen.
    Obstacle(usize, Vec2),
}

/// What a look comes to.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    /// Of the eyes that were asked for, and then of the focus eye again.
    pub readings: [i16; 10],
    pub target: Target,
}

/// One look on its way. A search fills in the lanes of the eyes that are asked for.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct View<'a> {
    pub viewer: &'a Portrait,
    pub light: f64,
    pub forward: [f32; 2],
    pub seat: Slot,
    /// One bit for each eye that is asked for.
    pub eyes: u16,
    pub focus: u8,
    /// The nearest bot in each eye, with its gap or else the eye's limit, and the reading in the low bits.
    pub slots: PerEye<u32>,
    pub gaps: PerEye<f32>,
    pub readings: PerEye<u32>,
}

impl View<'_> {
    #[inline(always)]
    pub fn seen_by(&self, eye: usize) -> Option<Slot> {
        Slot::from_bits(self.slots.0[eye % LANES]).some()
    }
}

/// A batch of them.
pub(super) struct Views<'a> {
    pub all: [View<'a>; BATCH],
    pub count: usize,
}

impl<'a> Views<'a> {
    pub fn new() -> Self {
        let (light, forward, seat, eyes, focus, slots, gaps, readings) = Default::default();
        let blank =
            View { viewer: &Portrait::VACANT, light, forward, seat, eyes, focus, slots, gaps, readings };
        Self { all: [blank; _], count: 0 }
    }

    #[inline(always)]
    pub fn asked(&self) -> &[View<'a>] {
        &self.all[..self.count]
    }

    #[inline(always)]
    pub fn asked_mut(&mut self) -> &mut [View<'a>] {
        &mut self.all[..self.count]
    }
}

/// A scene with the rules for looking at it.
#[derive(Clone, Copy)]
pub(super) struct Stage<'a> {
    pub scene: &'a Scene,
    pub settings: &'a Settings,
    pub method: Method,
}

impl<'a> Stage<'a> {
    /// Makes `view` a look with the eyes whose bits are set. There must be one.
    #[inline(always)]
    pub fn set_view(&self, view: &mut View<'a>, (viewer, seat): (&'a Portrait, Slot), eyes: u16) {
        (view.viewer, view.seat, view.focus) = (viewer, seat, eye::focus_eye(viewer.gaze.focus) as u8);
        (view.forward, view.eyes) = ([viewer.forward.x as f32, viewer.forward.y as f32], eyes);
        view.light = eye::light(viewer.position.y, self.scene.day, self.settings);
    }

    /// Whether a look with one eye may be taken as a [glance](super::glance).
    #[inline(always)]
    pub fn allows_glances(&self) -> bool {
        self.method == Method::Sifted && self.scene.grid.lanes.0.is_some() && self.scene.obstacles.is_empty()
    }

    /// Finds the bots of the views.
    pub fn search(&self, views: &mut Views) {
        let candidates = match self.method {
            Method::Sifted => return search::search(self, views),
            Method::Plain => plain::candidates,
            #[cfg(test)]
            Method::Exhaustive => |stage: &Stage, _: &View| stage.scene.everyone(),
        };
        for view in views.asked_mut() {
            view.slots = PerEye([Slot::NONE.to_bits(); _]);
            plain::search(self, view, view.eyes, candidates(self, view));
        }
    }

    /// What a view comes to after its search.
    #[inline(always)]
    pub fn sight(&self, view: &View) -> Sight {
        let focus = usize::from(view.focus) % LANES;
        let mut readings: [i16; 10] = std::array::from_fn(|eye| view.readings.0[eye] as i16);
        readings[9] = view.readings.0[focus] as i16;
        let mut sight = Sight { readings, target: view.seen_by(focus).map_or(Target::Nothing, Target::Bot) };
        if self.settings.obstacles.visible {
            sight = self.with_obstacles(view, sight);
        }
        sight
    }

    #[inline(always)]
    pub fn has_screens(&self) -> bool {
        !self.scene.obstacles.is_empty() && !self.settings.obstacles.transparent
    }

    /// Whether the segment between the viewer's centre and a point meets a side of an obstacle.
    pub fn hides(&self, viewer: &Portrait, point: Vec2) -> bool {
        let (from, around) = (viewer.position, Rect::spanning(viewer.position, point));
        self.scene.obstacles.iter().map(|obstacle| &obstacle.rect).any(|rect| {
            rect.meets(&around)
                && rect.entry(from, point - from).is_some()
                && !(rect.contains_strictly(from) && rect.contains_strictly(point))
        })
    }

    /// An eye sees an obstacle in place of a bot if it is brighter, or as bright and nearer. Of two, it sees the first.
    #[inline(never)]
    fn with_obstacles(&self, view: &View, mut sight: Sight) -> Sight {
        let focus = usize::from(view.focus);
        let &Portrait { position, radius, forward, .. } = view.viewer;
        let around = Rect::around(position, HORIZON);
        let rects = self.scene.obstacles.iter().map(|obstacle| &obstacle.rect).enumerate();
        let near: SmallVec<[(usize, &Rect); 16]> = rects.filter(|(_, rect)| rect.meets(&around)).collect();
        if let Some(&(number, _)) = near.iter().find(|(_, rect)| rect.contains_strictly(position)) {
            return Sight { readings: [CAP as i16; _], target: Target::Obstacle(number, position) };
        }
        for index in bits(view.eyes).filter(|_| !near.is_empty()) {
            let eye = Eye::new(index, &view.viewer.gaze.shapes).in_field(forward, view.light);
            let gap =
                view.seen_by(index).map(|slot| plain::prospect(view.viewer, &self.scene.portraits[slot]).gap);
            let mut best =
                gap.map_or((0.0, f64::NEG_INFINITY), |gap| (eye::bot_brightness(eye.reach, gap), -gap));
            for &(number, rect) in &near {
                let Some(point) = eye.point_seen(position, rect) else { continue };
                let gap = (point - position).length() - radius;
                let merit = (eye::brightness(eye.reach, gap), -gap);
                if merit > best {
                    (best, sight.readings[index]) = (merit, to_cell(merit.0));
                    sight.target =
                        if index == focus { Target::Obstacle(number, point) } else { sight.target };
                }
            }
        }
        sight.readings[9] = sight.readings[focus];
        sight
    }
}
