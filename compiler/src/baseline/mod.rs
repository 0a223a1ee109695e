//! The baseline compiler: bytecode to x86-64 machine code, from one template for each opcode.
//!
//! It is for the many segments that only a few bots carry. Those run too seldom to repay Cranelift, and too seldom
//! for the processor to remember where the interpreter jumps after each of their instructions. This compiler takes
//! one pass. It allocates no registers and knows nothing of ranges, so code that runs very often is better left to
//! Cranelift.
//!
//! `eax` is the accumulator, `ecx` takes a right operand, and `edx` is for temporary values. The bytecode's registers
//! lie in the stack frame. No register that System V's convention tells a function to preserve is used.

/// Assembles instructions, with names for the registers that keep one job.
macro_rules! x64 {
    ($asm:expr; $($instructions:tt)*) => {
        dynasmrt::dynasm!($asm
            ; .arch x64
            ; .alias named, rdi
            ; .alias free, rsi
            ; .alias spills, r8
            ; .alias environment, r9
            ; .alias totals, r10
            ; $($instructions)*
        )
    };
}

/// Assembles one instruction, in which the cell in a slot stands between two lists of words. It takes the short
/// encoding where there is one, since this code is seldom in a near cache.
macro_rules! x64_with_cell {
    ($asm:expr; [$($before:tt)*] $slot:ident [$($after:tt)*]) => {{
        let free_slot = $slot.checked_sub(crate::layout::NAMED_SLOTS);
        let offset = (free_slot.unwrap_or($slot) * size_of::<i16>()) as i32;
        match (free_slot, i8::try_from(offset)) {
            (None, Ok(short)) => x64!($asm; $($before)* WORD [BYTE named + short] $($after)*),
            (None, Err(_)) => x64!($asm; $($before)* WORD [named + offset] $($after)*),
            (Some(_), Ok(short)) => x64!($asm; $($before)* WORD [BYTE free + short] $($after)*),
            (Some(_), Err(_)) => x64!($asm; $($before)* WORD [free + offset] $($after)*),
        }
    }};
}

mod actions;
mod calls;
mod operands;
mod operations;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

use self::calls::Calls;
use crate::bytecode::{Action, Bytecode, Instruction, Source};
use crate::native::{MachineCode, StackHelpers};

type Assembler = VecAssembler<X64Relocation>;

/// With more registers than this, the frame could reach past the guard page of the stack.
const MOST_REGISTERS: usize = 512;

/// Whether this host can run baseline code.
pub const IS_SUPPORTED: bool = cfg!(target_arch = "x86_64");

/// Machine code with the signature of [`Entry`](crate::native::Entry). There is none on other hosts than x86-64, or
/// for the rare bytecode that needs very many registers.
pub fn compile(bytecode: &Bytecode, helpers: StackHelpers) -> Option<MachineCode> {
    if !IS_SUPPORTED || bytecode.registers() > MOST_REGISTERS {
        return None;
    }
    let instructions = bytecode.instructions();
    let (count, saves) = (instructions.len(), must_save_accumulator(instructions));
    let has_frame = bytecode.registers() > 1 || saves.contains(&true);
    let mut compiler = Compiler {
        asm: Assembler::new_with_capacity(0, 24 * count + 64, 0, 0, count, 0, count),
        bytecode,
        helpers,
        frame_bytes: if has_frame { (4 * bytecode.registers()).next_multiple_of(16) as i32 } else { 0 },
        labels: vec![None; count],
        calls: Calls::default(),
    };
    compiler.prologue();
    for (index, (&instruction, saves)) in instructions.iter().zip(saves).enumerate() {
        if let Some(label) = compiler.labels[index] {
            x64!(compiler.asm; =>label);
        }
        compiler.instruction(index, instruction, saves);
    }
    compiler.finish_calls();
    Some(MachineCode { bytes: compiler.asm.finalize().ok()?, alignment: 16 })
}

/// Templates work in `eax`, though only `Set` may change the accumulator. This tells for each other instruction
/// whether a later one still reads the accumulator.
///
/// Jumps need no attention: the emitter never relies on the accumulator once a `Set` stands in between, even one that
/// may be skipped.
fn must_save_accumulator(instructions: &[Instruction]) -> Vec<bool> {
    let (mut saves, mut is_live) = (vec![false; instructions.len()], false);
    for (saves, instruction) in saves.iter_mut().zip(instructions).rev() {
        let opcode = instruction.opcode();
        *saves = is_live & (opcode.action != Action::Set);
        is_live = *saves
            | (opcode.left == Source::Acc)
            | (opcode.right == Source::Acc)
            | matches!(opcode.action, Action::StoreAt | Action::StoreAtAndFlag);
    }
    saves
}

struct Compiler<'a> {
    asm: Assembler,
    bytecode: &'a Bytecode,
    helpers: StackHelpers,
    /// A multiple of 16. Most segments need no frame.
    frame_bytes: i32,
    /// By instruction, its label if a jump goes there. Jumps only go forward, so that is known in time.
    labels: Vec<Option<DynamicLabel>>,
    calls: Calls,
}

impl Compiler<'_> {
    fn prologue(&mut self) {
        x64!(self.asm; mov environment, rdx; mov totals, rcx);
        if self.frame_bytes != 0 {
            x64!(self.asm; sub rsp, self.frame_bytes);
        }
        self.charge(Bytecode::FIRST_CHARGE);
    }

    fn epilogue(&mut self) {
        if self.frame_bytes != 0 {
            x64!(self.asm; add rsp, self.frame_bytes);
        }
        x64!(self.asm; ret);
    }

    fn label_of(&mut self, instruction: usize) -> DynamicLabel {
        *self.labels[instruction].get_or_insert_with(|| self.asm.new_dynamic_label())
    }
}
