//! The cells whose present value nothing later can see, for a walk from the last token to the first.

use crate::ir::{Range, Value};
use crate::words::Store;
use crate::{Cell, CellSet};

#[derive(Clone)]
pub(super) struct Overwritten {
    always: CellSet,
    /// The gate of the next store, and the cells that are overwritten if it is open.
    gated: (Value, CellSet),
}

impl Overwritten {
    /// At the end of a run, every cell is seen.
    pub(super) fn new() -> Overwritten {
        Overwritten { always: CellSet::EMPTY, gated: (Value::ONE, CellSet::EMPTY) }
    }

    /// Whether anything can see what a store behind this gate writes to one of these cells.
    pub(super) fn sees(&self, gate: Value, cells: &CellSet) -> bool {
        let rest = cells.without(&self.always);
        (if gate == self.gated.0 { rest.without(&self.gated.1) } else { rest }) != CellSet::EMPTY
    }

    pub(super) fn read(&mut self, cells: &CellSet) {
        self.always = self.always.without(cells);
        self.gated.1 = self.gated.1.without(cells);
    }

    /// Any word but `store` passes the old value on, so that is seen just if the new one is.
    pub(super) fn store(&mut self, word: Store, gate: Value, address: Range) {
        let Some(address) = address.constant().filter(|&address| word == Store::Store && address != 0) else {
            return;
        };
        let cell = Cell::wrapping(address);
        if gate == Value::ONE {
            return self.always.insert(cell);
        }
        if gate != self.gated.0 {
            self.gated = (gate, CellSet::EMPTY);
        }
        self.gated.1.insert(cell);
    }

    /// A marker. Gives whether the gene's number is seen.
    pub(super) fn mark(&mut self) -> bool {
        let is_seen = !self.always.contains(Cell::THISGENE);
        self.always.insert(Cell::THISGENE);
        is_seen
    }

    /// Where a run may go on either way.
    pub(super) fn merge(&mut self, other: &Overwritten) {
        *self = Overwritten { always: self.always.intersection(&other.always), ..Overwritten::new() };
    }
}
