//! A look with several eyes while it is being worked out, and what all searches need to know.

use arrayvec::ArrayVec;

use super::eye_sets::LANES;
use super::snapshot::{BotSnapshot, Snapshot};
use super::{exact, many_eyes};
use crate::fast::parallel::Slot;
use crate::fast::space::BATCH;
use crate::math::{Rect, Vec2};
use crate::rules::Obstacles;
use crate::rules::senses::eye;
use crate::rules::senses::sight::{self, Sight, Target, Viewer};
use crate::scenario::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    /// Filters the bots in the eyes' sector with vector instructions, nearest first.
    Vectorised,
    /// Applies the rule to every bot in a square around the viewer. `--verify` checks the other method against this.
    Exact,
}

/// After a search, this lane repeats that of the focus eye.
const FOCUS: usize = 9;

/// One look. A search fills in the lanes of the eyes that are asked for.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct View<'a> {
    pub viewer: &'a BotSnapshot,
    pub light: f64,
    /// The viewer's.
    pub slot: Slot,
    /// One bit for each eye that is asked for.
    pub eyes: u16,
    /// The nearest bot in each eye, and what the eye reads of it.
    pub slots: [Slot; LANES],
    pub readings: [i16; LANES],
}

impl View<'_> {
    #[inline(always)]
    pub fn seen_by(&self, eye: usize) -> Option<Slot> {
        self.slots[eye % LANES].some()
    }

    /// Its result after the search, unless obstacles are visible.
    #[inline(always)]
    pub fn sight_of_bots(&self) -> Sight<Slot> {
        let target = self.seen_by(FOCUS).map_or(Target::Nothing, Target::Bot);
        Sight { readings: std::array::from_fn(|eye| self.readings[eye]), target }
    }

    /// The viewer, as the rule takes it.
    pub fn exact(&self) -> Viewer {
        let &BotSnapshot { position, radius, forward, focus, .. } = self.viewer;
        let shapes = self.viewer.extras().shapes;
        Viewer { position, radius, forward, light: self.light, shapes, focus: focus.into() }
    }
}

/// A batch of views.
pub(super) type Views<'a> = ArrayVec<View<'a>, BATCH>;

/// A snapshot, with the settings and the method for looking at it.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub snapshot: &'a Snapshot,
    pub settings: &'a Settings,
    pub method: Method,
}

impl<'a> Context<'a> {
    /// Adds a look with the eyes whose bits are set. There must be at least one.
    #[inline(always)]
    pub fn add_view(&self, (viewer, slot): (&'a BotSnapshot, Slot), eyes: u16, views: &mut Views<'a>) {
        // To copy a view that has just been put together would mean waiting for its narrow writes.
        static BLANK: View = View {
            viewer: &BotSnapshot::VACANT,
            light: 0.0,
            slot: Slot::NONE,
            eyes: 0,
            slots: [Slot::NONE; _],
            readings: [0; _],
        };
        views.push(BLANK);
        if let Some(view) = views.last_mut() {
            view.light = eye::light(viewer.position.y, self.snapshot.is_day, self.settings);
            (view.viewer, view.slot, view.eyes) = (viewer, slot, eyes);
        }
    }

    /// Whether a look with one eye may use the [search for that](super::one_eye).
    #[inline(always)]
    pub fn allows_single_eyes(&self) -> bool {
        self.method == Method::Vectorised
            && self.snapshot.grid.vectors.0.is_some()
            && (self.snapshot.obstacles.all.is_empty() || !self.settings.obstacles.visible)
    }

    /// Finds the bots that the views see.
    pub fn search(&self, views: &mut Views) {
        let grid = &self.snapshot.grid;
        if self.method == Method::Vectorised && grid.vectors.0.is_some() && grid.largest_radius().is_finite()
        {
            many_eyes::search(self, views);
        } else {
            views.iter_mut().for_each(|view| exact::search_around(self, view));
        }
        for View { viewer, slots, readings, .. } in views {
            let focus = usize::from(viewer.focus) % LANES;
            (slots[FOCUS], readings[FOCUS]) = (slots[focus], readings[focus]);
            self.snapshot.bots.prefetch(slots[focus], viewer.has_extras);
        }
    }

    /// The result of a view after its search.
    #[inline(never)]
    pub fn sight(&self, view: &View) -> Sight<Slot> {
        view.exact().add_obstacles(
            view.sight_of_bots(),
            view.eyes,
            |eye| self.gap(view, eye),
            &*self.snapshot.obstacles,
            self.settings,
        )
    }

    /// The exact gap to the bot that an eye sees.
    pub fn gap(&self, view: &View, eye: usize) -> Option<f64> {
        view.seen_by(eye).map(|slot| view.viewer.relative(&self.snapshot.bots[slot]).gap)
    }

    #[inline(always)]
    pub fn has_opaque_obstacles(&self) -> bool {
        !self.snapshot.obstacles.all.is_empty() && !self.settings.obstacles.transparent
    }

    /// Whether an obstacle may hide a bot whose rim is at most so far from a viewer's centre.
    #[inline(always)]
    pub fn may_hide_within(&self, viewer: &BotSnapshot, distance: f32) -> bool {
        let around = Rect::around(viewer.position, f64::from(distance + self.snapshot.grid.largest_radius()));
        self.snapshot.obstacles.any_meets(around)
    }

    /// Whether an obstacle hides the bot at this point from a viewer.
    #[inline(always)]
    pub fn hides(&self, viewer: &BotSnapshot, point: Vec2) -> bool {
        sight::is_hidden(viewer.position, point, &*self.snapshot.obstacles, self.settings)
    }
}
