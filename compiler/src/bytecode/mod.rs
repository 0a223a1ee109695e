//! Register bytecode: what a genome runs as from its first cycle, on any host.
//!
//! The machine has registers and an accumulator. DNA's expressions are mostly chains, so the accumulator
//! carries nearly every intermediate result in a hardware register, and cells and constants are operands as
//! they stand. Jumps only go forward.

mod emit;
mod opcodes;
mod print;

pub use opcodes::{Action, OPCODES, Opcode, Operation, Source};

use crate::Cell;
use crate::ir::Program;
use crate::layout::SLOTS;
use crate::tally::Tally;
use crate::words::Store;

/// Eight bytes: a code, a 24-bit target, and 32 bits of operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct Instruction {
    head: u32,
    operands: u32,
}

impl Instruction {
    const TARGET_BITS: u32 = 24;
    const SLOT_BITS: u32 = SLOTS.ilog2();
    /// A store can pay only the charges below this.
    const FUSED_CHARGES: u32 = 1 << (Instruction::TARGET_BITS - Instruction::SLOT_BITS);

    /// The word that has the bytes of this number.
    fn holding(bits: u64) -> Instruction {
        let (low, high) = (bits as u32, (bits >> u32::BITS) as u32);
        let (head, operands) = if cfg!(target_endian = "little") { (low, high) } else { (high, low) };
        Instruction { head, operands }
    }

    #[inline]
    fn held(self) -> u64 {
        let (low, high) = if cfg!(target_endian = "little") {
            (self.head, self.operands)
        } else {
            (self.operands, self.head)
        };
        u64::from(low) | u64::from(high) << u32::BITS
    }

    /// The index of the instruction's opcode in [`OPCODES`].
    #[inline(always)]
    pub const fn code(self) -> u8 {
        self.head as u8
    }

    /// What the instruction does.
    pub fn opcode(self) -> Opcode {
        Opcode::of(self.code())
    }

    /// A register, a distance or a charge, as the [`Action`] says.
    #[inline(always)]
    pub const fn target(self) -> usize {
        (self.head >> u8::BITS) as usize
    }

    /// The slot that a store writes, and the charge that it pays.
    #[inline(always)]
    pub const fn slot_and_charge(self) -> (usize, usize) {
        (self.target() % SLOTS, self.target() >> Instruction::SLOT_BITS)
    }

    /// The numbers that stand for the left and the right operand, where `opcode` encodes them.
    #[inline(always)]
    pub const fn operands(self, opcode: Opcode) -> [i32; 2] {
        let whole = self.operands as i32;
        if opcode.is_packed() { [whole as i16 as i32, whole >> 16] } else { [whole, whole] }
    }
}

/// A segment's bytecode. It prints as a listing.
///
/// Only [`Bytecode::new`] makes one, and the interpreter relies on what [`Bytecode::verify`] checks.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Bytecode {
    /// The charges, each in two words, and then the instructions. One piece costs fewer cache misses than two.
    words: Box<[Instruction]>,
    charges: u32,
    registers: u32,
    markers: u16,
}

impl Bytecode {
    /// The register that takes the results that only the accumulator is needed for. No instruction reads it.
    pub const SCRATCH_REGISTER: usize = 0;
    /// The charge that is nothing.
    pub const NO_CHARGE: usize = 0;
    /// The charge that every run pays.
    pub const FIRST_CHARGE: usize = 1;

    /// Emits a program.
    pub fn new(program: &Program) -> Bytecode {
        let bytecode = emit::emit(program);
        debug_assert_eq!(bytecode.verify(), Ok(()));
        bytecode
    }

    fn assemble(charges: &[Tally], instructions: &[Instruction], registers: u32, markers: u16) -> Bytecode {
        let halves = charges.iter().flat_map(|charge| [charge.low, charge.high]);
        let mut words = Vec::with_capacity(2 * charges.len() + instructions.len());
        words.extend(halves.map(Instruction::holding));
        words.extend_from_slice(instructions);
        Bytecode { words: words.into(), charges: charges.len() as u32, registers, markers }
    }

    /// The instructions. The last returns.
    #[inline]
    pub fn instructions(&self) -> &[Instruction] {
        &self.words[2 * self.charges as usize..]
    }

    /// Where the charges that instructions name lie. The instructions follow them.
    #[inline]
    pub fn charges(&self) -> *const Tally {
        self.words.as_ptr().cast()
    }

    /// The bytes that the charges and the instructions take.
    #[inline]
    pub fn size(&self) -> usize {
        size_of_val(&*self.words)
    }

    /// The charge with this number.
    #[inline]
    pub fn charge(&self, number: usize) -> Tally {
        Tally { low: self.words[2 * number].held(), high: self.words[2 * number + 1].held() }
    }

    /// How many registers a run needs. Each is written before it is read.
    #[inline]
    pub fn registers(&self) -> usize {
        self.registers as usize
    }

    /// How many markers every run is charged for.
    #[inline]
    pub fn markers(&self) -> u16 {
        self.markers
    }

    /// Checks that no instruction reaches outside the code, the charges, the registers or the cells.
    pub fn verify(&self) -> Result<(), String> {
        if self.instructions().last().map(|last| last.opcode().action) != Some(Action::Return) {
            return Err("the code does not end by returning".to_owned());
        }
        for (index, &instruction) in self.instructions().iter().enumerate() {
            let (opcode, target) = (instruction.opcode(), instruction.target());
            let (slot, charge) = instruction.slot_and_charge();
            let target_is_sound = match opcode.action {
                Action::Set => target < self.registers(),
                Action::Jump | Action::JumpIf | Action::JumpUnless => {
                    index + 1 + target < self.instructions().len()
                }
                Action::Store | Action::StoreWrapped => {
                    Cell::in_slot(slot).is_some() && charge < self.charges as usize
                }
                Action::StoreSpilled => target < Store::ALL.len(),
                Action::Charge | Action::StoreAt | Action::StoreAtAndFlag => target < self.charges as usize,
                Action::Flag | Action::Push | Action::Keep | Action::Swap | Action::Over | Action::Return => {
                    true
                }
            };
            let mut operands = [opcode.left, opcode.right].into_iter().zip(instruction.operands(opcode));
            let operands_are_sound = operands.all(|(source, number)| match source {
                Source::Reg => (number as usize) < self.registers(),
                Source::Cell => Cell::in_slot(number as usize).is_some(),
                Source::None | Source::Acc | Source::Imm => true,
            });
            if !(target_is_sound && operands_are_sound) {
                return Err(format!("instruction {index}, {opcode:?}, is out of bounds"));
            }
        }
        Ok(())
    }
}
