//! Sight, touch, taste and the self senses.

pub(crate) mod cone;
pub(crate) mod description;
pub(crate) mod eye;
pub(crate) mod own;
pub(crate) mod sight;
pub(crate) mod touch;

use crate::cells::Cells;

/// Clears what a bot senses for one run of its DNA only.
pub(crate) fn forget(cells: &mut impl Cells) {
    touch::clear(cells);
    description::clear(cells);
}
