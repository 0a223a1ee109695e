//! The spill stack in Cranelift's IR. Pushes and pops are inline and without branches; the rest calls the
//! runtime.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::SpilledStore;
use super::translate::{TRUSTED, Translator};
use crate::layout::{SPILL_RING, SpillStack};
use crate::words::Store;

const TOP: i32 = offset_of!(SpillStack, top) as i32;
const BOTTOM: i32 = offset_of!(SpillStack, bottom) as i32;
const RING: i32 = offset_of!(SpillStack, ring) as i32;

impl Translator<'_> {
    pub(super) fn push(&mut self, value: clif::Value) {
        let top = self.field(TOP);
        let entry = self.entry(top);
        self.builder.ins().store(TRUSTED, value, entry, RING);
        let top = self.builder.ins().iadd_imm_s(top, 1);
        self.set_field(TOP, top);
    }

    pub(super) fn pop(&mut self) -> clif::Value {
        let (top, bottom, one) = (self.field(TOP), self.field(BOTTOM), self.constant(1));
        let depth = self.builder.ins().isub(top, bottom);
        let popped = self.builder.ins().umin(depth, one);
        let top = self.builder.ins().isub(top, popped);
        self.set_field(TOP, top);
        let entry = self.entry(top);
        let value = self.builder.ins().load(I32, TRUSTED, entry, RING);
        self.builder.ins().imul(value, popped)
    }

    pub(super) fn keep(&mut self, count: u8) {
        let (top, bottom) = (self.field(TOP), self.field(BOTTOM));
        let lowest_kept = self.builder.ins().iadd_imm_s(top, -i64::from(count));
        let bottom = self.builder.ins().smax(bottom, lowest_kept);
        self.set_field(BOTTOM, bottom);
    }

    pub(super) fn shuffle(&mut self, helper: *const ()) {
        self.call(helper, &[self.stack], false);
    }

    pub(super) fn store_spilled(&mut self, word: Store, position: u16) {
        let store = self.constant(SpilledStore { word, position }.to_bits() as i32);
        let arguments = [self.stack, store, self.named, self.free, self.environment, self.totals];
        self.call(self.helpers.store as *const (), &arguments, false);
    }

    fn field(&mut self, offset: i32) -> clif::Value {
        self.builder.ins().load(I32, TRUSTED, self.stack, offset)
    }

    fn set_field(&mut self, offset: i32, value: clif::Value) {
        self.builder.ins().store(TRUSTED, value, self.stack, offset);
    }

    /// The address of an entry of the ring, less the ring's offset.
    fn entry(&mut self, number: clif::Value) -> clif::Value {
        let index = self.builder.ins().band_imm_u(number, SPILL_RING as i64 - 1);
        let index = self.builder.ins().uextend(self.pointer, index);
        let offset = self.builder.ins().ishl_imm_u(index, i64::from(size_of::<i32>().ilog2()));
        self.builder.ins().iadd(self.stack, offset)
    }
}
