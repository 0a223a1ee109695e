//! What is known about a value without running the genome.

use std::fmt;

use crate::arithmetic::CELL_LIMIT;
use crate::{Cell, CellSet};

/// The multiples of `step` from `min` to `max`. Neither bound need be such a multiple.
///
/// The step is there for bots without conditions, which multiply an address by 0 or 1 to turn a store off or
/// on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Range {
    /// No value is lower.
    pub min: i32,
    /// No value is higher.
    pub max: i32,
    /// Divides every value, so it is 0 only if they all are.
    pub step: u32,
}

impl Range {
    /// What the integer stack can hold.
    pub const ANY: Range = Range::within(i32::MAX);
    /// What a cell can hold.
    pub const CELL: Range = Range::within(CELL_LIMIT);
    /// False and true.
    pub const BOOLEAN: Range = Range::between(0, 1);

    /// One number.
    #[inline]
    pub const fn of(constant: i32) -> Range {
        Range { min: constant, max: constant, step: constant.unsigned_abs() }
    }

    /// From `min` to `max`.
    #[inline]
    pub const fn between(min: i32, max: i32) -> Range {
        Range { min, max, step: 1 }
    }

    /// From `-limit` to `limit`.
    #[inline]
    pub const fn within(limit: i32) -> Range {
        Range::between(-limit, limit)
    }

    /// The only number in the range.
    #[inline]
    pub fn constant(self) -> Option<i32> {
        (self.min == self.max).then_some(self.min)
    }

    /// The largest absolute value.
    #[inline]
    pub fn magnitude(self) -> i32 {
        self.max.max(-self.min)
    }

    /// Whether no value is other than 0 or 1.
    #[inline]
    pub fn is_boolean(self) -> bool {
        self.min >= 0 && self.max <= 1
    }

    /// Whether the number is in the range.
    #[inline]
    pub fn contains(self, number: i32) -> bool {
        (self.min..=self.max).contains(&number) && number.unsigned_abs().is_multiple_of(self.step)
    }

    /// A range that holds both.
    #[inline]
    #[must_use]
    pub fn join(self, other: Range) -> Range {
        Range { min: self.min.min(other.min), max: self.max.max(other.max), step: self.common_step(other) }
    }

    /// The greatest step that both ranges have.
    #[inline]
    pub(crate) fn common_step(self, other: Range) -> u32 {
        let (mut a, mut b) = (self.step, other.step);
        if a == 1 || b == 1 {
            return 1;
        }
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    }

    /// The cell that a store reaches, if all these addresses but 0 reach the same one.
    #[inline]
    pub fn only_cell(self) -> Option<Cell> {
        (self.magnitude().unsigned_abs() / 2 < self.step).then(|| Cell::wrapping(self.step as i32))
    }

    /// The cells that a read at these addresses can reach.
    pub fn cells_read(self) -> CellSet {
        let cells = self.cells_written();
        if self.contains(0) { cells.with(Cell::wrapping(0)) } else { cells }
    }

    /// The cells that a store at these addresses can reach. At 0 it reaches none.
    #[inline]
    pub fn cells_written(self) -> CellSet {
        match self.few_cells_written() {
            Some(cells) => cells.collect(),
            None => CellSet::reached_by(self.least_address(), self.magnitude().unsigned_abs()),
        }
    }

    /// The same as a list, if it is short.
    #[inline]
    pub(crate) fn few_cells_written(self) -> Option<impl Iterator<Item = Cell>> {
        const FEW: u32 = 8;
        let (least, most, step) = (self.least_address(), self.magnitude().unsigned_abs(), self.step.max(1));
        let are_few = most.saturating_sub(least) / FEW < step;
        are_few.then(|| {
            (least.div_ceil(step)..=most / step).map(move |multiple| Cell::wrapping((multiple * step) as i32))
        })
    }

    /// No address but 0 has a lower absolute value.
    #[inline]
    fn least_address(self) -> u32 {
        self.min.max(-self.max).max(1).unsigned_abs()
    }
}

impl fmt::Debug for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.min, self.max)?;
        if self.step > 1 { write!(f, " by {}", self.step) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cells_of_a_range_are_those_of_its_addresses() {
        let bounds = [-2400, -1001, -1000, -30, -1, 0, 1, 7, 64, 505, 990, 1000, 1020, 1990];
        for (min, max) in bounds.into_iter().flat_map(|min| bounds.map(|max| (min, max))) {
            for step in [1, 7, 500, 1000] {
                let range = Range { min, max, step };
                let addresses = || (min..=max).filter(|&address| range.contains(address));
                let read: CellSet = addresses().map(Cell::wrapping).collect();
                let written: CellSet =
                    addresses().filter(|&address| address != 0).map(Cell::wrapping).collect();
                if read == CellSet::EMPTY {
                    continue;
                } else if step == 1 || step >= 500 {
                    assert_eq!((range.cells_read(), range.cells_written()), (read, written), "{range:?}");
                } else {
                    assert_eq!(read.without(&range.cells_read()), CellSet::EMPTY, "{range:?}");
                    assert_eq!(written.without(&range.cells_written()), CellSet::EMPTY, "{range:?}");
                }
                assert!(range.only_cell().is_none_or(|only| written.iter().all(|cell| cell == only)));
            }
        }
    }
}
