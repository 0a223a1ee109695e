//! The spill stack at run time. The interpreter does everything to it here, and machine code all but push and
//! pop.

use darwinjit_compiler::Cell;
use darwinjit_compiler::unstable::arithmetic::Environment;
use darwinjit_compiler::unstable::layout::{NAMED_SLOTS, SPILL_RING, SpillStack, tie_flag};
use darwinjit_compiler::unstable::native::StackHelpers;
use darwinjit_compiler::unstable::tally::Totals;
use darwinjit_compiler::unstable::words::{Pops, Store};

use crate::memory::Banks;

pub(crate) const HELPERS: StackHelpers = StackHelpers { swap, over, store: store_for_machine_code };

#[inline]
pub(crate) fn push(stack: &mut SpillStack, value: i32) {
    (stack.top, stack.depth) = (stack.top + 1, stack.depth + 1);
    stack.ring[stack.top as usize % SPILL_RING].write(value);
}

#[inline]
pub(crate) fn pop(stack: &mut SpillStack) -> i32 {
    let (value, popped) = (peek(stack, 0), stack.depth.min(1));
    (stack.top, stack.depth) = (stack.top - popped, stack.depth - popped);
    value
}

#[inline]
pub(crate) extern "C" fn swap(stack: &mut SpillStack) {
    if stack.depth >= 2 {
        stack.ring.swap(stack.top as usize % SPILL_RING, (stack.top - 1) as usize % SPILL_RING);
    }
}

#[inline]
pub(crate) extern "C" fn over(stack: &mut SpillStack) {
    if stack.depth > 0 {
        push(stack, peek(stack, 1));
    }
}

/// The value with `above` others above it, or 0.
#[inline]
fn peek(stack: &SpillStack, above: u32) -> i32 {
    if above >= stack.depth {
        return 0;
    }
    // SAFETY: `depth` never exceeds `top`, and each entry from 1 to `top` has been pushed.
    unsafe { stack.ring[(stack.top - above) as usize % SPILL_RING].assume_init() }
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

/// # Safety
///
/// As for [`store`].
unsafe extern "C" fn store_for_machine_code(
    stack: &mut SpillStack,
    word: i32,
    position: i32,
    named: *mut i16,
    free: *mut i16,
    environment: &Environment,
    totals: &mut Totals,
) -> i32 {
    let (word, banks) = (Store::ALL[word as usize], Banks { named, free });
    // SAFETY: the caller vouches for the banks.
    let flags = unsafe { store(stack, word, position as u16, banks, environment) };
    totals.tie_flags |= flags.unwrap_or(0);
    flags.is_some().into()
}
