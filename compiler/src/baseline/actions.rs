//! The templates of the actions: what an instruction does with its result.

use std::mem::offset_of;

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi};

use super::Compiler;
use super::operands::{Operand, frame_offset};
use crate::Cell;
use crate::arithmetic as math;
use crate::bytecode::{Action, Bytecode, Instruction, Opcode, Operation};
use crate::ir::Operator;
use crate::layout::{SPILL_RING, SpillStack};
use crate::native::SpilledStore;
use crate::tally::{Tally, Totals};
use crate::words::Store;

const TOP: i8 = offset_of!(SpillStack, top) as i8;
const BOTTOM: i8 = offset_of!(SpillStack, bottom) as i8;
const RING: i8 = offset_of!(SpillStack, ring) as i8;
const _: () = assert!(SPILL_RING == 1 << u8::BITS, "the lowest byte of `top` serves as the index");

const TALLY_LOW: i8 = offset_of!(Totals, tally.low) as i8;
const TALLY_HIGH: i8 = offset_of!(Totals, tally.high) as i8;
const TIE_FLAGS: i8 = offset_of!(Totals, tie_flags) as i8;

impl Compiler<'_> {
    /// `saves` tells whether the accumulator must outlast the instruction.
    pub(super) fn instruction(&mut self, index: usize, instruction: Instruction, saves: bool) {
        let (opcode, target) = (instruction.opcode(), instruction.target());
        let [left, right] = instruction.operands(opcode);
        let (left, right) = (Operand::new(opcode.left, left), Operand::new(opcode.right, right));
        if saves {
            self.set_register(Bytecode::SCRATCH_REGISTER);
        }
        let mut comparison = None;
        match opcode.action {
            Action::Set => {
                self.compute(opcode.operation, left, right, target);
                if target != Bytecode::SCRATCH_REGISTER {
                    self.set_register(target);
                }
            }
            Action::JumpIf => comparison = Some(self.test(opcode.operation, left, right)),
            Action::JumpUnless => comparison = self.test(opcode.operation, left, right).negated(),
            Action::Jump => {}
            Action::Store | Action::StoreWrapped => {
                let (slot, charge) = instruction.slot_and_charge();
                self.store(slot, opcode, left, right);
                self.charge(charge);
            }
            Action::StoreAt | Action::StoreAtAndFlag => {
                self.store_at(left, opcode.action == Action::StoreAtAndFlag);
                self.charge(target);
            }
            Action::StoreSpilled => self.store_spilled(Store::ALL[target], left),
            Action::Flag => {
                self.load_eax(left);
                x64!(self.asm; or [BYTE totals + TIE_FLAGS], al);
            }
            Action::Push => self.push(left),
            Action::Keep => self.keep(left),
            Action::Swap => self.call(self.helpers.swap as *const (), |asm| x64!(asm; mov rdi, spills)),
            Action::Over => self.call(self.helpers.over as *const (), |asm| x64!(asm; mov rdi, spills)),
            Action::Charge => self.charge(target),
            Action::Return => self.epilogue(),
        }
        if saves {
            self.load_eax(Operand::Frame(frame_offset(Bytecode::SCRATCH_REGISTER)));
        }
        if matches!(opcode.action, Action::Jump | Action::JumpIf | Action::JumpUnless) {
            let label = self.label_of(index + 1 + target);
            self.jump(comparison, label);
        }
    }

    /// Jumps always, or if a comparison holds by the flags.
    fn jump(&mut self, comparison: Option<Operator>, label: DynamicLabel) {
        match comparison {
            None => x64!(self.asm; jmp =>label),
            Some(Operator::Eq) => x64!(self.asm; je =>label),
            Some(Operator::Ne) => x64!(self.asm; jne =>label),
            Some(Operator::Lt) => x64!(self.asm; jl =>label),
            Some(Operator::Le) => x64!(self.asm; jle =>label),
            Some(Operator::Gt) => x64!(self.asm; jg =>label),
            Some(Operator::Ge) => x64!(self.asm; jge =>label),
            Some(other) => unreachable!("{other:?} is not a comparison"),
        }
    }

    fn store(&mut self, slot: usize, opcode: Opcode, left: Operand, right: Operand) {
        if let (Operation::Copy, Operand::Imm(constant)) = (opcode.operation, left) {
            return x64_with_cell!(self.asm; [mov] slot [, math::wrap(constant.into()) as i16]);
        }
        self.compute(opcode.operation, left, right, 0);
        if opcode.action == Action::StoreWrapped {
            self.apply(Operator::Wrap, Operand::None);
        }
        x64_with_cell!(self.asm; [mov] slot [, ax]);
    }

    /// The address is in the accumulator.
    fn store_at(&mut self, value: Operand, flags: bool) {
        self.reduce_address();
        self.load_eax(value);
        self.apply(Operator::Wrap, Operand::None);
        self.find_cell();
        x64!(self.asm; mov [rcx + 2 * rdx], ax);
        if flags {
            x64!(self.asm
                ; lea ecx, [r11 + -i32::from(Cell::TIEANG1.address())]
                ; cmp ecx, u8::BITS as i32
                ; setb al
                ; shl eax, cl
                ; or [BYTE totals + TIE_FLAGS], al
            );
        }
    }

    fn store_spilled(&mut self, word: Store, position: Operand) {
        let Operand::Imm(position) = position else { unreachable!("a position is a constant") };
        let store = SpilledStore { word, position: position as u16 }.to_bits();
        self.call(self.helpers.store as *const (), |asm| {
            x64!(asm
                ; mov rdx, named
                ; mov rcx, free
                ; mov rdi, spills
                ; mov esi, store as i32
                ; mov r8, environment
                ; mov r9, totals
            );
        });
    }

    pub(super) fn charge(&mut self, number: usize) {
        let Tally { low, high } = self.bytecode.charge(number);
        // A gate's arm is charged only for stores, which are counted in the upper half.
        if low == 0 {
            if high != 0 {
                x64!(self.asm; mov rdx, QWORD high as i64; add [BYTE totals + TALLY_HIGH], rdx);
            }
            return;
        }
        match i32::try_from(low as i64) {
            Ok(short) => x64!(self.asm; add QWORD [BYTE totals + TALLY_LOW], short),
            Err(_) => x64!(self.asm; mov rdx, QWORD low as i64; add [BYTE totals + TALLY_LOW], rdx),
        }
        match i32::try_from(high as i64) {
            Ok(short) => x64!(self.asm; adc QWORD [BYTE totals + TALLY_HIGH], short),
            Err(_) => x64!(self.asm; mov rdx, QWORD high as i64; adc [BYTE totals + TALLY_HIGH], rdx),
        }
    }

    fn push(&mut self, value: Operand) {
        self.load_eax(value);
        x64!(self.asm
            ; movzx edx, BYTE [BYTE spills + TOP]
            ; mov [BYTE spills + 4 * rdx + RING], eax
            ; inc DWORD [BYTE spills + TOP]
        );
    }

    /// Takes the top of the spill stack into `eax`, or 0 if it is empty.
    pub(super) fn pop(&mut self) {
        // The first three make -1 if there is a value to take, and otherwise 0.
        x64!(self.asm
            ; mov eax, [BYTE spills + BOTTOM]
            ; cmp eax, [BYTE spills + TOP]
            ; sbb eax, eax
            ; add [BYTE spills + TOP], eax
            ; movzx edx, BYTE [BYTE spills + TOP]
            ; and eax, [BYTE spills + 4 * rdx + RING]
        );
    }

    fn keep(&mut self, count: Operand) {
        self.load_ecx(count);
        x64!(self.asm
            ; mov eax, [BYTE spills + TOP]
            ; sub eax, ecx
            ; cmp eax, [BYTE spills + BOTTOM]
            ; cmovl eax, [BYTE spills + BOTTOM]
            ; mov [BYTE spills + BOTTOM], eax
        );
    }
}
