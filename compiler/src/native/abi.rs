//! How machine code is called, and what it calls. Cranelift's code and the baseline compiler's are alike in this.

use crate::arithmetic::{self as math, Environment};
use crate::layout::SpillStack;
use crate::tally::Totals;
use crate::words::Store;

/// Gives a function, or the type of one, the calling convention of machine code. What comes before `fn` stands in
/// brackets.
///
/// On x86-64 that is System V's even under Windows, so that the baseline compiler needs to know only one.
#[cfg(target_arch = "x86_64")]
#[doc(hidden)]
#[macro_export]
macro_rules! extern_native {
    ([$($before:tt)*] fn $($after:tt)*) => { $($before)* extern "sysv64" fn $($after)* };
}

/// On other processors, machine code has the calling convention of C.
#[cfg(not(target_arch = "x86_64"))]
#[doc(hidden)]
#[macro_export]
macro_rules! extern_native {
    ([$($before:tt)*] fn $($after:tt)*) => { $($before)* extern "C" fn $($after)* };
}

/// The signature of a segment's machine code. It takes the named bank, the free bank, the environment, and the totals
/// and the stack of the run so far.
///
/// It writes only the cells that the segment's effects list. It adds to the totals, except for the count of markers.
pub type Entry = extern_native!([unsafe] fn(*mut i16, *mut i16, &Environment, &mut Totals, &mut SpillStack));

/// What machine code calls to do the rare words on the spill stack.
#[derive(Clone, Copy)]
pub struct StackHelpers {
    /// `swap`
    pub swap: extern_native!([] fn(&mut SpillStack)),
    /// `over`
    pub over: extern_native!([] fn(&mut SpillStack)),
    /// A store word, given the bits of a [`SpilledStore`] and the entry's arguments. It adds its cost to the totals.
    pub store: extern_native!([unsafe] fn(&mut SpillStack, u32, *mut i16, *mut i16, &Environment, &mut Totals)),
}

/// A store word that works on the spill stack. It is passed as one argument, so that all arguments fit in registers.
#[derive(Clone, Copy, Debug)]
pub struct SpilledStore {
    /// Which word.
    pub word: Store,
    /// The word's position, which chooses its random draw.
    pub position: u16,
}

impl SpilledStore {
    pub(crate) fn to_bits(self) -> u32 {
        u32::from(self.position) << u8::BITS | (self.word as u32 - 1)
    }

    /// Decodes the argument that machine code passes.
    #[inline]
    pub fn from_bits(bits: u32) -> SpilledStore {
        SpilledStore { word: Store::ALL[usize::from(bits as u8)], position: (bits >> u8::BITS) as u16 }
    }
}

/// The function for `~=`, or for `!~=` if the flag is false. It takes three integers and gives one.
pub(crate) fn near_helper(wanted: bool) -> *const () {
    extern_native!([] fn near(a: i32, b: i32, d: i32) -> i32 { math::near(a, b, d).into() });
    extern_native!([] fn not_near(a: i32, b: i32, d: i32) -> i32 { math::not_near(a, b, d).into() });
    if wanted { near as *const () } else { not_near as *const () }
}
