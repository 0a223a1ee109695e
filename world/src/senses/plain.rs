//! The search for bots, as the rule states it. The reference engine uses it, the fast search asks it when in
//! doubt, and tests hold the one to the other.

use smallvec::SmallVec;

use super::eye::{self, Eye, Prospect};
use super::scene::Portrait;
use super::sight::{Stage, View};
use crate::math::{Rect, bits, max, to_cell};
use crate::parallel::Slot;

/// Every bot in a square that holds all that the eyes can see.
pub(super) fn candidates(stage: &Stage, view: &View) -> Vec<Slot> {
    let reach = bits(view.eyes).map(|index| Eye::new(index, &view.viewer.gaze.shapes).reach).fold(0.0, max);
    stage.scene.grid.meeting(Rect::around(view.viewer.position, reach + view.viewer.radius))
}

pub(super) fn prospect(viewer: &Portrait, other: &Portrait) -> Prospect {
    Prospect::new(other.position - viewer.position, other.radius, viewer.radius, viewer.forward)
}

/// Notes what these eyes see: the nearest bot, and of two at the same gap the one with the lower id.
pub(super) fn search(stage: &Stage, view: &mut View, eyes: u16, candidates: impl IntoIterator<Item = Slot>) {
    let (viewer, portraits) = (view.viewer, &stage.scene.portraits);
    let others =
        candidates.into_iter().filter(|&slot| slot != view.seat).map(|slot| (slot, &portraits[slot]));
    let prospects: SmallVec<[_; 32]> = others
        .filter(|(_, other)| !(stage.has_screens() && stage.hides(viewer, other.position)))
        .map(|(slot, other)| (prospect(viewer, other), other.id, slot))
        .collect();
    for index in bits(eyes) {
        let eye = Eye::new(index, &viewer.gaze.shapes);
        let limit = eye.limit(&viewer.gaze.shapes) * view.light;
        let seen = prospects.iter().filter(|(bot, ..)| bot.gap <= limit && eye.covers(bot));
        let nearest = seen.min_by(|a, b| a.0.gap.total_cmp(&b.0.gap).then(a.1.cmp(&b.1)));
        view.gaps.0[index] = nearest.map_or(limit, |(bot, ..)| bot.gap) as f32;
        view.slots.0[index] = nearest.map_or(Slot::NONE, |&(.., slot)| slot).to_bits();
    }
    read_again(stage, view, eyes);
}

/// Works out the readings of these eyes from the bots that they see.
#[cold]
pub(super) fn read_again(stage: &Stage, view: &mut View, eyes: u16) {
    for index in bits(eyes) {
        let reach = Eye::new(index, &view.viewer.gaze.shapes).reach * view.light;
        let gap = view.seen_by(index).map(|slot| prospect(view.viewer, &stage.scene.portraits[slot]).gap);
        view.readings.0[index] = gap.map_or(0, |gap| to_cell(eye::bot_brightness(reach, gap)) as u32);
    }
}
