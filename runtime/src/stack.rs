//! The spill stack at run time. The interpreter does everything to it here, and machine code all but push and
//! pop.

use darwinjit_compiler::unstable::arithmetic::Environment;
use darwinjit_compiler::unstable::layout::{NAMED_SLOTS, SPILL_RING, SpillStack, tie_flag};
use darwinjit_compiler::unstable::native::{SpilledStore, StackHelpers};
use darwinjit_compiler::unstable::tally::Totals;
use darwinjit_compiler::unstable::words::{Pops, Store};
use darwinjit_compiler::{Cell, extern_native};

use crate::memory::Banks;

pub(crate) const HELPERS: StackHelpers =
    StackHelpers { swap: swap_helper, over: over_helper, store: store_helper };

#[inline]
fn depth(stack: &SpillStack) -> u32 {
    stack.top - stack.bottom
}

#[inline]
pub(crate) fn push(stack: &mut SpillStack, value: i32) {
    stack.ring[stack.top as usize % SPILL_RING].write(value);
    stack.top += 1;
}

#[inline]
pub(crate) fn pop(stack: &mut SpillStack) -> i32 {
    let value = peek(stack, 0);
    stack.top -= depth(stack).min(1);
    value
}

/// Discards all but so many values.
#[inline]
pub(crate) fn keep(stack: &mut SpillStack, count: u32) {
    stack.bottom = stack.bottom.max(stack.top.saturating_sub(count));
}

#[inline]
pub(crate) fn swap(stack: &mut SpillStack) {
    if depth(stack) >= 2 {
        stack.ring.swap((stack.top - 1) as usize % SPILL_RING, (stack.top - 2) as usize % SPILL_RING);
    }
}

#[inline]
pub(crate) fn over(stack: &mut SpillStack) {
    if depth(stack) > 0 {
        push(stack, peek(stack, 1));
    }
}

/// The value with `above` others above it, or 0.
#[inline]
fn peek(stack: &SpillStack, above: u32) -> i32 {
    if above >= depth(stack) {
        return 0;
    }
    // SAFETY: each value below `top` has been pushed.
    unsafe { stack.ring[(stack.top - above - 1) as usize % SPILL_RING].assume_init() }
}

/// Does a store word, but for its charge. If it writes, it gives the tie flags that it raises.
///
/// # Safety
///
/// The bank of whatever cell the top of the stack reaches must be writable.
#[inline]
pub(crate) unsafe fn store(
    stack: &mut SpillStack,
    word: Store,
    position: u16,
    banks: Banks,
    environment: &Environment,
) -> Option<u8> {
    let address = pop(stack);
    let has_operand = word.pops() == Pops::Always || word.pops() == Pops::IfItWrites && address != 0;
    let operand = if has_operand { pop(stack) } else { 0 };
    if address == 0 {
        return None;
    }
    let slot = Cell::wrapping(address).slot();
    // SAFETY: a cell's slot lies within its bank, and the caller vouches that the bank is writable.
    unsafe {
        let cell =
            if slot < NAMED_SLOTS { banks.named.add(slot) } else { banks.free.add(slot - NAMED_SLOTS) };
        *cell = word.result((*cell).into(), operand, position, environment) as i16;
    }
    Some(if has_operand { tie_flag(address) } else { 0 })
}

extern_native!([] fn swap_helper(stack: &mut SpillStack) { swap(stack) });
extern_native!([] fn over_helper(stack: &mut SpillStack) { over(stack) });

extern_native!([
    /// # Safety
    ///
    /// As for [`store`].
    unsafe
] fn store_helper(
    stack: &mut SpillStack,
    bits: u32,
    named: *mut i16,
    free: *mut i16,
    environment: &Environment,
    totals: &mut Totals,
) {
    let SpilledStore { word, position } = SpilledStore::from_bits(bits);
    // SAFETY: the caller vouches for the banks.
    if let Some(flags) = unsafe { store(stack, word, position, Banks { named, free }, environment) } {
        totals.tie_flags |= flags;
        totals.tally += word.cost();
    }
});
