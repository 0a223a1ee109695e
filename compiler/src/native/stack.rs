//! The spill stack in Cranelift's IR. Pushes and pops are inline and without branches; the rest calls the
//! runtime.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self as clif, InstBuilder};

use super::translate::{TRUSTED, Translator};
use crate::layout::{SPILL_RING, SpillStack};
use crate::words::Store;

const TOP: i32 = offset_of!(SpillStack, top) as i32;
const DEPTH: i32 = offset_of!(SpillStack, depth) as i32;
const RING: i32 = offset_of!(SpillStack, ring) as i32;

impl Translator<'_> {
    pub(super) fn push(&mut self, value: clif::Value) {
        let top = self.update(TOP, |this, top| this.builder.ins().iadd_imm_s(top, 1));
        self.update(DEPTH, |this, depth| this.builder.ins().iadd_imm_s(depth, 1));
        let entry = self.entry(top);
        self.builder.ins().store(TRUSTED, value, entry, RING);
    }

    pub(super) fn pop(&mut self) -> clif::Value {
        let (top, depth, one) = (self.field(TOP), self.field(DEPTH), self.constant(1));
        let popped = self.builder.ins().umin(depth, one);
        for (field, old) in [(TOP, top), (DEPTH, depth)] {
            let new = self.builder.ins().isub(old, popped);
            self.set_field(field, new);
        }
        let entry = self.entry(top);
        let value = self.builder.ins().load(I32, TRUSTED, entry, RING);
        self.builder.ins().imul(value, popped)
    }

    pub(super) fn keep(&mut self, count: u8) {
        let count = self.constant(count.into());
        self.update(DEPTH, |this, depth| this.builder.ins().umin(depth, count));
    }

    pub(super) fn shuffle(&mut self, helper: extern "C" fn(&mut SpillStack)) {
        self.call(helper as *const (), &[self.stack], false);
    }

    pub(super) fn store_spilled(&mut self, word: Store, position: u16) {
        const { assert!(Store::Store.cost().low == 0, "stores are counted in the upper half") };
        let [number, position] = [word as i32 - 1, position.into()].map(|constant| self.constant(constant));
        let arguments = [self.stack, number, position, self.named, self.free, self.environment, self.totals];
        let wrote = self.call(self.helpers.store as *const (), &arguments, true)[0];
        let wrote = self.builder.ins().uextend(I64, wrote);
        let cost = self.builder.ins().imul_imm_u(wrote, word.cost().high as i64);
        self.tally[1] = self.builder.ins().iadd(self.tally[1], cost);
    }

    fn field(&mut self, offset: i32) -> clif::Value {
        self.builder.ins().load(I32, TRUSTED, self.stack, offset)
    }

    fn set_field(&mut self, offset: i32, value: clif::Value) {
        self.builder.ins().store(TRUSTED, value, self.stack, offset);
    }

    fn update(&mut self, offset: i32, change: impl Fn(&mut Self, clif::Value) -> clif::Value) -> clif::Value {
        let old = self.field(offset);
        let new = change(self, old);
        self.set_field(offset, new);
        new
    }

    /// The address of an entry of the ring, less the ring's offset.
    fn entry(&mut self, number: clif::Value) -> clif::Value {
        let index = self.builder.ins().band_imm_u(number, SPILL_RING as i64 - 1);
        let index = self.builder.ins().uextend(self.pointer, index);
        let offset = self.builder.ins().ishl_imm_u(index, i64::from(size_of::<i32>().ilog2()));
        self.builder.ins().iadd(self.stack, offset)
    }
}
