//! The search for bots, as the rule states it. The reference engine uses it, and tests hold the fast one to it.

use super::eye::{self, Eye, Prospect};
use super::sight::{Nearest, View, bits};
use crate::math::max;
use crate::parallel::Slot;

/// How far from the viewer's centre the rim of a bot that it sees can lie.
pub(super) fn reach(view: &View) -> f64 {
    bits(view.eyes).map(|index| Eye::new(index, &view.viewer.gaze.shapes).reach).fold(0.0, max)
        + view.viewer.radius
}

pub(super) fn search(view: &View, candidates: &[Slot], found: &mut [Nearest; 9]) {
    let (viewer, portraits) = (view.viewer, &view.scene.portraits);
    let others =
        candidates.iter().map(|&slot| (slot, &portraits[slot])).filter(|(_, other)| other.id != viewer.id);
    let prospects: Vec<_> = others
        .filter(|(_, other)| !view.is_hidden(other.position))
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
        if let Some(&(Prospect { gap, .. }, _, slot)) =
            seen.min_by(|a, b| a.0.gap.total_cmp(&b.0.gap).then(a.1.cmp(&b.1)))
        {
            found[index] =
                Nearest { slot, gap, brightness: eye::bot_brightness(eye.reach * view.light, gap) };
        }
    }
}
