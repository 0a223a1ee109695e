//! Store-to-load forwarding: remembers what each cell holds, from its last store or load.
//!
//! A note dies with the arm that made it. That also covers the merge: a store in either arm has replaced the
//! note from before the branch, so afterwards the cell is unknown.

use super::builder::Scopes;
use crate::ir::{Arm, Value};
use crate::layout::SLOTS;
use crate::{Cell, CellSet};

pub(super) struct Forwarding {
    /// One for each cell that has ever had one. The first is a placeholder.
    notes: Vec<(Value, Arm)>,
    /// By slot, the index of the cell's note, or 0. This is quicker to clear than a note for every cell.
    indices: [u16; SLOTS],
    /// The cells whose notes hold.
    noted: CellSet,
}

impl Forwarding {
    #[inline(always)]
    pub(super) fn new() -> Forwarding {
        let mut notes = Vec::with_capacity(32);
        notes.push((Value::ZERO, Arm::TOP));
        Forwarding { notes, indices: [0; _], noted: CellSet::EMPTY }
    }

    #[inline]
    pub(super) fn content(&self, cell: Cell, scopes: &Scopes) -> Option<Value> {
        let (value, arm) = self.notes[usize::from(self.indices[cell.slot()])];
        (self.noted.contains(cell) && scopes.is_open(arm)).then_some(value)
    }

    #[inline]
    pub(super) fn note(&mut self, cell: Cell, value: Value, scopes: &Scopes) {
        let (index, note) = (&mut self.indices[cell.slot()], (value, scopes.current));
        if *index == 0 {
            *index = self.notes.len() as u16;
            self.notes.push(note);
        } else {
            self.notes[usize::from(*index)] = note;
        }
        self.noted.insert(cell);
    }

    /// A store at a computed address may have changed any of these.
    pub(super) fn forget(&mut self, cells: &CellSet) {
        self.noted = self.noted.without(cells);
    }
}
