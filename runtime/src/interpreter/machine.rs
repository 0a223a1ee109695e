//! What each opcode does, written once for all of them.
//!
//! [`Machine::step`] is always inlined with a constant opcode, so its matches fold away and leave a handler
//! of a few instructions.

use std::hint::select_unpredictable;
use std::ops::ControlFlow;

use darwinjit_compiler::Cell;
use darwinjit_compiler::unstable::arithmetic::{self as math, Environment};
use darwinjit_compiler::unstable::bytecode::{Action, Bytecode, Instruction, Opcode, Operation, Source};
use darwinjit_compiler::unstable::layout::{NAMED_SLOTS, SpillStack, tie_flag};
use darwinjit_compiler::unstable::tally::Tally;
use darwinjit_compiler::unstable::words::Store;

use crate::memory::Banks;
use crate::stack;

/// The state that stays in hardware registers: six words, as many as x86-64 passes there.
pub(super) struct Machine<'a, 'b> {
    pub(super) next: *const Instruction,
    pub(super) accumulator: i32,
    pub(super) named: *mut i16,
    pub(super) frame: &'a mut Frame<'b>,
    pub(super) tally: Tally,
}

/// The rest of a run's state.
pub(super) struct Frame<'a> {
    /// Where the free bank's slot 0 would be, so that both banks are indexed by slot.
    free: *mut i16,
    registers: *mut i32,
    charges: *const Tally,
    environment: &'a Environment,
    pub(super) tie_flags: u8,
    stack: &'a mut SpillStack,
}

impl<'a> Frame<'a> {
    #[inline]
    pub(super) fn new(
        bytecode: &'a Bytecode,
        banks: Banks,
        registers: *mut i32,
        environment: &'a Environment,
        stack: &'a mut SpillStack,
    ) -> Frame<'a> {
        Frame {
            free: banks.free.wrapping_sub(NAMED_SLOTS),
            registers,
            charges: bytecode.charges(),
            environment,
            tie_flags: 0,
            stack,
        }
    }
}

impl<'a, 'b> Machine<'a, 'b> {
    #[inline]
    pub(super) fn new(bytecode: &Bytecode, banks: Banks, frame: &'a mut Frame<'b>) -> Machine<'a, 'b> {
        let tally = bytecode.charge(Bytecode::FIRST_CHARGE);
        Machine { next: bytecode.instructions().as_ptr(), accumulator: 0, named: banks.named, frame, tally }
    }

    /// Executes the next instruction, and breaks if it ends the run.
    ///
    /// # Safety
    ///
    /// `next` must point at an instruction with this opcode, in the bytecode that the machine was made for.
    #[inline(always)]
    pub(super) unsafe fn step(&mut self, opcode: Opcode) -> ControlFlow<()> {
        // SAFETY: `Bytecode::verify` holds for all bytecode. So jumps land on instructions, the last of which
        // returns, and registers, charges and slots are within bounds. Registers are written before they are
        // read.
        unsafe {
            let instruction = *self.next;
            self.next = self.next.add(1);
            let target = instruction.target();
            let [left, right] = instruction.operands(opcode);
            let (a, b) = (self.operand(opcode.left, left), self.operand(opcode.right, right));
            let result = match opcode.operation {
                Operation::Copy => a,
                Operation::Fetch => (*self.cell(Cell::wrapping(a).slot())).into(),
                Operation::Pop => stack::pop(self.frame.stack),
                Operation::Near => math::near(a, b, *self.frame.registers.add(target)).into(),
                Operation::NotNear => math::not_near(a, b, *self.frame.registers.add(target)).into(),
                Operation::Apply(operator) => operator.apply(a, b, self.frame.environment),
            };
            match opcode.action {
                Action::Set => {
                    self.accumulator = result;
                    *self.frame.registers.add(target) = result;
                }
                Action::JumpIf | Action::JumpUnless => {
                    if (result != 0) == matches!(opcode.action, Action::JumpIf) {
                        keep_branch();
                        self.next = self.next.add(target);
                    }
                }
                Action::Store | Action::StoreWrapped => {
                    let (slot, charge) = instruction.slot_and_charge();
                    let wraps = matches!(opcode.action, Action::StoreWrapped);
                    *self.cell(slot) = if wraps { math::wrap(result.into()) } else { result } as i16;
                    self.tally += *self.frame.charges.add(charge);
                }
                Action::StoreAt | Action::StoreAtAndFlag => {
                    *self.cell(Cell::wrapping(self.accumulator).slot()) = math::wrap(result.into()) as i16;
                    self.tally += *self.frame.charges.add(target);
                    if matches!(opcode.action, Action::StoreAtAndFlag) {
                        self.frame.tie_flags |= tie_flag(self.accumulator);
                    }
                }
                Action::StoreSpilled => {
                    let (word, frame) = (Store::ALL[target], &mut *self.frame);
                    let banks = Banks { named: self.named, free: frame.free.wrapping_add(NAMED_SLOTS) };
                    if let Some(flags) =
                        stack::store(frame.stack, word, result as u16, banks, frame.environment)
                    {
                        frame.tie_flags |= flags;
                        self.tally += word.cost();
                    }
                }
                Action::Flag => self.frame.tie_flags |= result as u8,
                Action::Push => stack::push(self.frame.stack, result),
                Action::Keep => stack::keep(self.frame.stack, result as u32),
                Action::Swap => stack::swap(self.frame.stack),
                Action::Over => stack::over(self.frame.stack),
                Action::Charge => self.tally += *self.frame.charges.add(target),
                Action::Jump => self.next = self.next.add(target),
                Action::Return => return ControlFlow::Break(()),
            }
        }
        ControlFlow::Continue(())
    }

    /// # Safety
    ///
    /// `number` must be that of a written register, or the slot of a cell, if `source` says that it is one.
    #[inline(always)]
    unsafe fn operand(&self, source: Source, number: i32) -> i32 {
        match source {
            Source::None => 0,
            Source::Acc => self.accumulator,
            Source::Imm => number,
            // SAFETY: the caller vouches for the number.
            Source::Reg => unsafe { *self.frame.registers.add(number as u32 as usize) },
            // SAFETY: likewise.
            Source::Cell => unsafe { *self.cell(number as u16 as usize) }.into(),
        }
    }

    #[inline(always)]
    fn cell(&self, slot: usize) -> *mut i16 {
        select_unpredictable(slot < NAMED_SLOTS, self.named, self.frame.free).wrapping_add(slot)
    }
}

/// Stops a jump from becoming a conditional move, which would make the next dispatch wait for the condition.
#[inline(always)]
fn keep_branch() {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: it is no instruction at all.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}
