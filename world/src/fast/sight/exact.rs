//! Searches by the rule itself, in double precision. The vectorised searches fall back on this when they are in doubt.

use super::view::{Context, View};
use crate::fast::parallel::Slot;
use crate::math::{Rect, bits};
use crate::rules::senses::eye::Eye;

/// Every bot in a square that holds all that the view's eyes can see.
pub(super) fn candidates(context: &Context, view: &View) -> Vec<Slot> {
    context.snapshot.grid.meeting(Rect::around(view.viewer.position, view.exact().range(view.eyes)))
}

/// Notes in the view which of the candidates these eyes see.
pub(super) fn search(
    context: &Context,
    view: &mut View,
    eyes: u16,
    candidates: impl IntoIterator<Item = Slot>,
) {
    let (viewer, bots) = (view.exact(), &context.snapshot.bots);
    let others =
        candidates.into_iter().filter(|&slot| slot != view.slot).map(|slot| (slot, bots[slot].disc()));
    let nearest =
        viewer.nearest_bots(eyes, others.filter(|(_, other)| !context.hides(view.viewer, other.position)));
    for index in bits(eyes) {
        let limit = || Eye::new(index, &viewer.shapes).limit(&viewer.shapes) * viewer.light;
        let (slot, gap) = nearest[index].unwrap_or_else(|| (Slot::NONE, limit()));
        (view.slots.0[index], view.gaps.0[index]) = (slot.to_bits(), gap as f32);
    }
    read_again(context, view, eyes);
}

/// Works out the readings of these eyes from the bots that they see.
#[cold]
pub(super) fn read_again(context: &Context, view: &mut View, eyes: u16) {
    let viewer = view.exact();
    for index in bits(eyes) {
        view.readings.0[index] = context.gap(view, index).map_or(0, |gap| viewer.reading(index, gap) as u32);
    }
}
