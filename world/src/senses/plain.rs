//! The search for bots, as the rule states it. The reference engine uses it, and tests hold the fast one to it.

use super::eye::{self, Eye, Prospect};
use super::sight::{Stage, View, bits};
use crate::math::{Rect, max, to_cell};
use crate::parallel::Slot;

/// Every bot in a square that holds all that the eyes can see.
pub(super) fn candidates(stage: &Stage, view: &View) -> Vec<Slot> {
    let reach = bits(view.eyes).map(|index| Eye::new(index, &view.viewer.gaze.shapes).reach).fold(0.0, max);
    stage.scene.grid.meeting(Rect::around(view.viewer.position, reach + view.viewer.radius))
}

pub(super) fn search(stage: &Stage, view: &mut View, candidates: &[Slot]) {
    let (viewer, portraits) = (view.viewer, &stage.scene.portraits);
    let others = candidates.iter().filter(|&&slot| slot != view.seat).map(|&slot| (slot, &portraits[slot]));
    let prospects: Vec<_> = others
        .filter(|(_, other)| !(stage.has_screens() && stage.hides(viewer, other.position)))
        .map(|(slot, other)| {
            (
                Prospect::new(other.position - viewer.position, other.radius, viewer.radius, viewer.forward),
                other.id,
                slot,
            )
        })
        .collect();
    for index in bits(view.eyes) {
        let eye = Eye::new(index, &viewer.gaze.shapes);
        let limit = eye.limit(&viewer.gaze.shapes) * view.light;
        let seen = prospects.iter().filter(|(bot, ..)| bot.gap <= limit && eye.covers(bot));
        view.note(index, Slot::NONE, limit, 0);
        if let Some(&(Prospect { gap, .. }, _, slot)) =
            seen.min_by(|a, b| a.0.gap.total_cmp(&b.0.gap).then(a.1.cmp(&b.1)))
        {
            view.note(index, slot, gap, to_cell(eye::bot_brightness(eye.reach * view.light, gap)));
        }
    }
}
