//! What a run is charged for, as integer counts in one number.

use std::fmt;
use std::ops::{Add, AddAssign, Sub};

/// Stores are counted in these parts of a whole `store`, which every store word's share divides.
pub const STORE_PARTS: u32 = 280;

/// A priced class whose count depends on the path that a run takes. Markers always run, so they are not here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are the classes of tokens")]
pub enum CostClass {
    Number,
    Read,
    Condition,
    Logic,
    Bitwise,
    Basic,
    Advanced,
    /// In [`STORE_PARTS`].
    Store,
}

impl CostClass {
    const ALL: [CostClass; 8] = [
        CostClass::Number,
        CostClass::Read,
        CostClass::Basic,
        CostClass::Advanced,
        CostClass::Bitwise,
        CostClass::Condition,
        CostClass::Logic,
        CostClass::Store,
    ];

    const fn shift(self) -> u32 {
        self as u32 * 15
    }

    const fn width(self) -> u32 {
        if matches!(self, CostClass::Store) { 23 } else { 15 }
    }
}

/// The count of every [`CostClass`], packed so that charging for a whole block is one 128-bit addition.
///
/// At most 32000 tokens run, so 15 bits hold each of seven counts. A store is paid only when it pops an
/// address that some other token pushed, so at most 16000 are, and their 280ths fit in the other 23 bits.
///
/// Arithmetic is modulo 2^128. A tally may therefore hold a difference, as long as each run's total is a
/// count.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Tally {
    /// The lower 64 bits.
    pub low: u64,
    /// The upper 64 bits.
    pub high: u64,
}

impl Tally {
    /// Nothing.
    pub const ZERO: Tally = Tally::from_bits(0);

    /// `count` in one class.
    #[inline]
    pub const fn of(class: CostClass, count: u32) -> Tally {
        Tally::from_bits((count as u128) << class.shift())
    }

    /// The count in one class.
    #[inline]
    pub const fn count(self, class: CostClass) -> u32 {
        // Half by half, as vector instructions can do it.
        let bits = match class.shift() {
            0 => self.low,
            shift @ ..64 => self.low >> shift | self.high << (64 - shift),
            shift => self.high >> (shift - 64),
        };
        bits as u32 & ((1 << class.width()) - 1)
    }

    #[inline]
    const fn from_bits(bits: u128) -> Tally {
        Tally { low: bits as u64, high: (bits >> 64) as u64 }
    }

    #[inline]
    const fn bits(self) -> u128 {
        (self.high as u128) << 64 | self.low as u128
    }
}

/// What a run leaves besides its memory, in the layout that machine code writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Totals {
    /// The tokens that ran, but for the markers.
    pub tally: Tally,
    /// The markers.
    pub markers: u16,
    /// One bit for each cell from `.tieang1` to `.tielen4`.
    pub tie_flags: u8,
}

impl Add for Tally {
    type Output = Tally;

    #[inline]
    fn add(self, other: Tally) -> Tally {
        Tally::from_bits(self.bits().wrapping_add(other.bits()))
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Tally) {
        *self = *self + other;
    }
}

impl Sub for Tally {
    type Output = Tally;

    fn sub(self, other: Tally) -> Tally {
        Tally::from_bits(self.bits().wrapping_sub(other.bits()))
    }
}

/// Lists the counts that are not 0. One in the upper half of its range is shown as the difference it usually
/// is.
impl fmt::Debug for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let half = |class: CostClass| 1 << (class.width() - 1);
        let biased = CostClass::ALL.into_iter().fold(*self, |sum, class| sum + Tally::of(class, half(class)));
        let mut separator = "";
        for class in CostClass::ALL {
            let count = biased.count(class) as i32 - half(class) as i32;
            if count != 0 {
                write!(f, "{separator}{} {count}", format!("{class:?}").to_lowercase())?;
                separator = ", ";
            }
        }
        if separator.is_empty() { f.write_str("nothing") } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_counts_do_not_disturb_each_other() {
        let most = |class| if class == CostClass::Store { 16_000 * STORE_PARTS } else { 32_000 };
        let tally =
            CostClass::ALL.into_iter().fold(Tally::ZERO, |sum, class| sum + Tally::of(class, most(class)));
        assert!(CostClass::ALL.into_iter().all(|class| tally.count(class) == most(class)));
    }

    #[test]
    fn a_difference_can_be_added_back() {
        let (cheap, dear) = (Tally::of(CostClass::Read, 2), Tally::of(CostClass::Number, 3));
        assert_eq!(format!("{:?}", cheap - dear), "number -3, read 2");
        assert_eq!(cheap - dear + dear, cheap);
    }
}
