//! Store-to-load forwarding: remembers what each cell holds, from its last store or load.
//!
//! A note dies with the arm that made it. That also covers the merge: a store in either arm has replaced the
//! note from before the branch, so afterwards the cell is unknown.

use super::builder::Scopes;
use crate::ir::{Arm, Value};
use crate::layout::SLOTS;
use crate::{Cell, CellSet};

pub(super) struct Forwarding {
    notes: [(Value, Arm); SLOTS],
    noted: CellSet,
}

impl Forwarding {
    #[inline(always)]
    pub(super) fn new() -> Forwarding {
        Forwarding { notes: [(Value::ZERO, Arm::TOP); _], noted: CellSet::EMPTY }
    }

    #[inline]
    pub(super) fn content(&self, cell: Cell, scopes: &Scopes) -> Option<Value> {
        let (value, arm) = self.notes[cell.slot()];
        (self.noted.contains(cell) && scopes.is_open(arm)).then_some(value)
    }

    #[inline]
    pub(super) fn note(&mut self, cell: Cell, value: Value, scopes: &Scopes) {
        self.notes[cell.slot()] = (value, scopes.current);
        self.noted.insert(cell);
    }

    /// A store at a computed address may have changed any of these.
    pub(super) fn forget(&mut self, cells: &CellSet) {
        self.noted = self.noted.without(cells);
    }
}
