//! The bytecode interpreter. [`machine`] says what an opcode does, and [`dispatch`] how the next one is
//! reached.

mod dispatch;
mod machine;

use std::mem::MaybeUninit;

use darwinjit_compiler::unstable::arithmetic::Environment;
use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::layout::SpillStack;
use darwinjit_compiler::unstable::tally::Totals;
use machine::{Frame, Machine};

use crate::memory::Banks;

/// This many registers lie on the thread's stack, which is enough for all but freak genomes.
const STACK_REGISTERS: usize = 512;

/// Runs bytecode once, and adds to the totals, but for its markers.
///
/// # Safety
///
/// The banks must be those of a memory that nothing else is using, and the free one must have been opened for
/// all that the bytecode can do.
#[inline(never)]
pub(crate) unsafe fn run(
    bytecode: &Bytecode,
    banks: Banks,
    environment: &Environment,
    totals: &mut Totals,
    stack: &mut SpillStack,
) {
    let mut few = MaybeUninit::<[i32; STACK_REGISTERS]>::uninit();
    let mut many: Vec<i32>;
    let registers = if bytecode.registers() <= STACK_REGISTERS {
        few.as_mut_ptr().cast()
    } else {
        many = Vec::with_capacity(bytecode.registers());
        many.as_mut_ptr()
    };
    let mut frame = Frame::new(bytecode, banks, registers, environment, stack);
    // SAFETY: the frame has the bytecode's charges and enough registers, and the caller vouches for the
    // banks.
    totals.tally += unsafe { dispatch::run(Machine::new(bytecode, banks, &mut frame)) };
    totals.tie_flags |= frame.tie_flags;
}
