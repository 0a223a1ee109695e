//! Cells and tie flags in Cranelift's IR. Every address is reduced to a slot first, so no access can stray.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::translate::{TRUSTED, Translator};
use crate::Cell;
use crate::ir::Value;
use crate::layout::{CELLS, NAMED_SLOTS, SLOT_OF_ADDRESS, tie_flag};
use crate::tally::Totals;

const CELL_BYTES: usize = size_of::<i16>();

impl Translator<'_> {
    pub(super) fn load(&mut self, cell: Cell) -> clif::Value {
        let (bank, offset) = self.place(cell);
        self.builder.ins().sload16(I32, TRUSTED, bank, offset)
    }

    pub(super) fn store(&mut self, cell: Cell, value: Value) {
        let ((bank, offset), value) = (self.place(cell), self.value(value));
        self.builder.ins().istore16(TRUSTED, value, bank, offset);
    }

    pub(super) fn load_at(&mut self, address: Value) -> clif::Value {
        let address = self.value(address);
        let reduced = self.reduced(address);
        let place = self.computed_place(reduced);
        self.builder.ins().sload16(I32, TRUSTED, place, 0)
    }

    pub(super) fn store_at(&mut self, address: Value, value: Value, flags: bool) {
        let (value, address) = (self.value(value), self.value(address));
        let reduced = self.reduced(address);
        let place = self.computed_place(reduced);
        self.builder.ins().istore16(TRUSTED, value, place, 0);
        if flags {
            self.flag_at(reduced);
        }
    }

    pub(super) fn flag(&mut self, cell: Cell) {
        let raised = self.builder.ins().iconst(I8, i64::from(tie_flag(cell.address().into())));
        self.raise(raised);
    }

    fn flag_at(&mut self, reduced: clif::Value) {
        let bit = self.builder.ins().iadd_imm_s(reduced, -i64::from(Cell::TIEANG1.address()));
        let has_flag = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, bit, i64::from(u8::BITS));
        let raised = self.builder.ins().ishl(has_flag, bit);
        self.raise(raised);
    }

    fn raise(&mut self, raised: clif::Value) {
        let offset = offset_of!(Totals, tie_flags) as i32;
        let flags = self.builder.ins().load(I8, TRUSTED, self.totals, offset);
        let flags = self.builder.ins().bor(flags, raised);
        self.builder.ins().store(TRUSTED, flags, self.totals, offset);
    }

    fn place(&self, cell: Cell) -> (clif::Value, i32) {
        match cell.slot().checked_sub(NAMED_SLOTS) {
            None => (self.named, (cell.slot() * CELL_BYTES) as i32),
            Some(slot) => (self.free, (slot * CELL_BYTES) as i32),
        }
    }

    fn computed_place(&mut self, reduced: clif::Value) -> clif::Value {
        let builder = &mut self.builder;
        let index = builder.ins().uextend(self.pointer, reduced);
        let table = builder.ins().iconst(self.pointer, SLOT_OF_ADDRESS.as_ptr().expose_provenance() as i64);
        let entry = builder.ins().ishl_imm_u(index, 1);
        let entry = builder.ins().iadd(table, entry);
        let slot = builder.ins().uload16(self.pointer, TRUSTED, entry, 0);
        let is_named = builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, slot, NAMED_SLOTS as i64);
        let before_free = builder.ins().iadd_imm_s(self.free, -((NAMED_SLOTS * CELL_BYTES) as i64));
        let bank = builder.ins().select(is_named, self.named, before_free);
        let offset = builder.ins().ishl_imm_u(slot, 1);
        builder.ins().iadd(bank, offset)
    }

    /// `abs(address) % 1000`. It does not trust the address's range, so that a fault there stays within the
    /// bot.
    fn reduced(&mut self, address: clif::Value) -> clif::Value {
        // Multiplying by this and dropping the bits divides any 32-bit number by 1000.
        const BITS: u32 = 38;
        const RECIPROCAL: u64 = (1u64 << BITS).div_ceil(CELLS as u64);
        let builder = &mut self.builder;
        let address = builder.ins().iabs(address);
        let wide = builder.ins().uextend(I64, address);
        let thousands = builder.ins().imul_imm_u(wide, RECIPROCAL as i64);
        let thousands = builder.ins().ushr_imm_u(thousands, i64::from(BITS));
        let thousands = builder.ins().ireduce(I32, thousands);
        let whole = builder.ins().imul_imm_u(thousands, CELLS as i64);
        builder.ins().isub(address, whole)
    }
}
