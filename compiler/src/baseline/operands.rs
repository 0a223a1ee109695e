//! Where the operands of an instruction are, and how they get into `eax` and `ecx`.

use dynasmrt::DynasmApi;

use super::Compiler;
use crate::bytecode::Source;
use crate::layout::{CELLS, NAMED_SLOTS, SLOT_OF_ADDRESS};

#[derive(Clone, Copy)]
pub(super) enum Operand {
    None,
    Eax,
    Ecx,
    /// A register of the bytecode, by its offset in the frame.
    Frame(i32),
    /// A cell, by its slot.
    Cell(usize),
    Imm(i32),
}

impl Operand {
    #[inline]
    pub(super) fn new(source: Source, number: i32) -> Operand {
        match source {
            Source::None => Operand::None,
            Source::Acc => Operand::Eax,
            Source::Reg => Operand::Frame(frame_offset(number as usize)),
            Source::Imm => Operand::Imm(number),
            Source::Cell => Operand::Cell(number as usize),
        }
    }
}

/// Where a register of the bytecode lies.
pub(super) fn frame_offset(register: usize) -> i32 {
    (register * size_of::<i32>()) as i32
}

/// Defines a function that brings an operand into a register, and leaves the flags as they are.
macro_rules! loader {
    ($name:ident, $register:ident, $own:ident, $other:ident, $other_register:ident) => {
        pub(super) fn $name(&mut self, operand: Operand) {
            match operand {
                Operand::None | Operand::$own => {}
                Operand::$other => x64!(self.asm; mov $register, $other_register),
                Operand::Frame(offset) => match i8::try_from(offset) {
                    Ok(short) => x64!(self.asm; mov $register, [BYTE rsp + short]),
                    Err(_) => x64!(self.asm; mov $register, [rsp + offset]),
                },
                Operand::Cell(slot) => x64_with_cell!(self.asm; [movsx $register,] slot []),
                Operand::Imm(constant) => x64!(self.asm; mov $register, constant),
            }
        }
    };
}

impl Compiler<'_> {
    loader!(load_eax, eax, Eax, Ecx, ecx);
    loader!(load_ecx, ecx, Ecx, Eax, eax);

    /// Brings the left operand into `eax`, and gives where the right one is after that.
    pub(super) fn load_left(&mut self, left: Operand, mut right: Operand) -> Operand {
        if let Operand::Eax = right {
            self.load_ecx(right);
            right = Operand::Ecx;
        }
        self.load_eax(left);
        right
    }

    /// Copies `eax` to a register of the bytecode.
    pub(super) fn set_register(&mut self, register: usize) {
        let offset = frame_offset(register);
        match i8::try_from(offset) {
            Ok(short) => x64!(self.asm; mov [BYTE rsp + short], eax),
            Err(_) => x64!(self.asm; mov [rsp + offset], eax),
        }
    }

    /// Puts `abs(eax) % 1000` in `r11`, whatever the number, so that no access can leave the bot's memory.
    pub(super) fn reduce_address(&mut self) {
        // Multiplying by this and dropping the bits divides any 32-bit number by 1000.
        const BITS: i8 = 38;
        const RECIPROCAL: i32 = (1u64 << BITS).div_ceil(CELLS as u64) as i32;
        x64!(self.asm
            ; mov r11d, eax
            ; neg r11d
            ; cmovs r11d, eax
            ; imul rdx, r11, RECIPROCAL
            ; shr rdx, BITS
            ; imul edx, edx, CELLS as i32
            ; sub r11d, edx
        );
    }

    /// Makes `[rcx + 2 * rdx]` the cell at the reduced address in `r11`.
    pub(super) fn find_cell(&mut self) {
        x64!(self.asm
            ; mov rdx, QWORD SLOT_OF_ADDRESS.as_ptr().expose_provenance() as i64
            ; movzx edx, WORD [rdx + 2 * r11]
            ; lea rcx, [free + -((NAMED_SLOTS * size_of::<i16>()) as i32)]
            ; cmp edx, NAMED_SLOTS as i32
            ; cmovb rcx, named
        );
    }
}
