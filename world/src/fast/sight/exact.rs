//! Searches by the rule itself, in double precision. The vectorised searches fall back on this when they are in doubt.

use super::view::{Context, View};
use crate::fast::parallel::Slot;
use crate::math::{Rect, bits};

/// Tries every bot in a square that holds all that the view's eyes can see.
pub(super) fn search_around(context: &Context, view: &mut View) {
    let square = Rect::around(view.viewer.position, view.exact().range(view.eyes));
    search(context, view, view.eyes, context.snapshot.grid.meeting(square));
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
        (view.slots[index], view.readings[index]) =
            nearest[index].map_or((Slot::NONE, 0), |(slot, gap)| (slot, viewer.reading(index, gap)));
    }
}
