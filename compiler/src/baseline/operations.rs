//! The templates of the operations: how an instruction gets its result into `eax`.

use std::mem::offset_of;

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::operands::{Operand, frame_offset};
use super::{Assembler, Compiler};
use crate::arithmetic::{CELL_LIMIT, EXACT_IN_SINGLE, Environment, GIGA};
use crate::bytecode::Operation;
use crate::ir::Operator::{self, *};
use crate::native::near_helper;

/// Assembles an instruction such as `add` on `eax` and an operand.
macro_rules! on_eax {
    ($compiler:ident, $instruction:ident, $right:ident) => {
        match $right {
            Operand::Imm(short @ -128..=127) => x64!($compiler.asm; $instruction eax, BYTE short as i8),
            Operand::Imm(constant) => x64!($compiler.asm; $instruction eax, constant),
            _ => {
                $compiler.load_ecx($right);
                x64!($compiler.asm; $instruction eax, ecx);
            }
        }
    };
}

/// Jumps if the magnitude of `edx`, less the limit, is above the limit.
fn jump_if_beyond(asm: &mut Assembler, limit: i32, target: DynamicLabel) {
    x64!(asm; cmp edx, limit.wrapping_mul(2); ja =>target);
}

impl Compiler<'_> {
    /// `third` is the register that holds the third operand, if the operation has one.
    pub(super) fn compute(&mut self, operation: Operation, left: Operand, right: Operand, third: usize) {
        let right = self.load_left(left, right);
        match operation {
            Operation::Copy => {}
            Operation::Fetch => {
                self.reduce_address();
                self.find_cell();
                x64!(self.asm; movsx eax, WORD [rcx + 2 * rdx]);
            }
            Operation::Pop => self.pop(),
            Operation::Near | Operation::NotNear => {
                self.load_ecx(right);
                x64!(self.asm; mov edx, [rsp + frame_offset(third)]);
                self.call(
                    near_helper(operation == Operation::Near),
                    |asm| x64!(asm; mov edi, eax; mov esi, ecx),
                );
            }
            Operation::Apply(operator) => self.apply(operator, right),
        }
    }

    /// Sets the flags, and gives the comparison that holds by them if the operation's result is not 0.
    pub(super) fn test(&mut self, operation: Operation, left: Operand, right: Operand) -> Operator {
        if let Operation::Apply(comparison) = operation
            && comparison.is_comparison()
        {
            let right = self.load_left(left, right);
            self.compare(right);
            return comparison;
        }
        self.compute(operation, left, right, 0);
        self.compare(Operand::Imm(0));
        Ne
    }

    /// Sets the flags for `eax` against an operand.
    fn compare(&mut self, right: Operand) {
        match right {
            Operand::Imm(0) => x64!(self.asm; test eax, eax),
            Operand::Imm(constant) => x64!(self.asm; cmp eax, constant),
            _ => {
                self.load_ecx(right);
                x64!(self.asm; cmp eax, ecx);
            }
        }
    }

    /// The left operand is in `eax`.
    pub(super) fn apply(&mut self, operator: Operator, right: Operand) {
        match (operator, right) {
            (Add | BitAdd, _) => on_eax!(self, add, right),
            (Sub, _) => on_eax!(self, sub, right),
            (And | BitAnd, _) => on_eax!(self, and, right),
            (Or | BitOr, _) => on_eax!(self, or, right),
            (BitXor, _) => on_eax!(self, xor, right),
            (Mul, Operand::Imm(factor)) => x64!(self.asm; imul eax, eax, factor),
            _ if operator.is_comparison() => {
                self.compare(right);
                self.set_if(operator);
            }
            _ => {
                self.load_ecx(right);
                self.apply_to_registers(operator);
            }
        }
        if matches!(operator, BitAdd | BitAnd | BitOr | BitXor) {
            // Subtracting 1 overflows only for `i32::MIN`, which must become 0.
            x64!(self.asm; xor edx, edx; cmp eax, BYTE 1; cmovo eax, edx);
        }
    }

    /// Makes `eax` 1 if the comparison holds by the flags, and otherwise 0.
    fn set_if(&mut self, comparison: Operator) {
        match comparison {
            Eq => x64!(self.asm; sete al),
            Ne => x64!(self.asm; setne al),
            Lt => x64!(self.asm; setl al),
            Le => x64!(self.asm; setle al),
            Gt => x64!(self.asm; setg al),
            Ge => x64!(self.asm; setge al),
            _ => unreachable!("{comparison:?} is not a comparison"),
        }
        x64!(self.asm; movzx eax, al);
    }

    /// The operands are in `eax` and `ecx`.
    fn apply_to_registers(&mut self, operator: Operator) {
        let asm = &mut self.asm;
        match operator {
            Mul => x64!(asm; imul eax, ecx),
            Min => x64!(asm; cmp eax, ecx; cmovg eax, ecx),
            Max => x64!(asm; cmp eax, ecx; cmovl eax, ecx),
            Abs => x64!(asm; mov edx, eax; neg eax; cmovs eax, edx),
            // This is twice the -1 or 0 of the sign bit, and a carry unless the number is 0.
            Sign => x64!(asm; cdq; neg eax; adc edx, edx; mov eax, edx),
            Halve => x64!(asm; sar eax, 1),
            // The conversion back rounds to the nearest integer, ties to even.
            Div => x64!(asm
                ; movd xmm0, eax
                ; movd xmm1, ecx
                ; cvtdq2pd xmm0, xmm0
                ; cvtdq2pd xmm1, xmm1
                ; divsd xmm0, xmm1
                ; cvtsd2si eax, xmm0
                ; test ecx, ecx
                ; cmovz eax, ecx
            ),
            // Dividing by 1 in place of 0 leaves the 0 that is wanted.
            Mod => x64!(asm; cmp ecx, BYTE 1; adc ecx, BYTE 0; cdq; idiv ecx; mov eax, edx),
            // No genome has so many genes that the sum needs its limits.
            Gene => x64!(asm; add eax, [BYTE environment + offset_of!(Environment, genes) as i8]),
            Wrap | Single => self.with_slow_path(operator, |asm, slow| {
                let limit = if operator == Wrap { CELL_LIMIT } else { EXACT_IN_SINGLE };
                x64!(asm; lea edx, [rax + limit]);
                jump_if_beyond(asm, limit, slow);
            }),
            LossyAdd | LossySub => self.with_slow_path(operator, |asm, slow| {
                x64!(asm; lea edx, [rax + EXACT_IN_SINGLE]);
                jump_if_beyond(asm, EXACT_IN_SINGLE, slow);
                x64!(asm; lea edx, [rcx + EXACT_IN_SINGLE]);
                jump_if_beyond(asm, EXACT_IN_SINGLE, slow);
                if operator == LossyAdd { x64!(asm; add eax, ecx) } else { x64!(asm; sub eax, ecx) }
            }),
            WrapAdd | SaturatingMul => self.with_slow_path(operator, |asm, slow| {
                let limit = if operator == WrapAdd { CELL_LIMIT } else { GIGA };
                x64!(asm; mov edx, eax);
                if operator == WrapAdd {
                    x64!(asm; add edx, ecx)
                } else {
                    x64!(asm; imul edx, ecx)
                }
                x64!(asm; jo =>slow; add edx, limit);
                jump_if_beyond(asm, limit, slow);
                x64!(asm; lea eax, [rdx + -limit]);
            }),
            _ => self.call_operator(operator),
        }
    }
}
