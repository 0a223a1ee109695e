//! The spill stack in Cranelift's IR: a ring on the machine's stack, without branches.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use cranelift_codegen::ir::{InstBuilder, StackSlot, StackSlotData, StackSlotKind, Type, Value};
use cranelift_frontend::{FunctionBuilder, Variable};

use super::translate::TRUSTED;
use crate::layout::SPILL_RING;

/// The values on the stack are those numbered from `floor`, exclusive, to `top`.
#[derive(Clone, Copy)]
pub(super) struct SpillStack {
    ring: StackSlot,
    top: Variable,
    floor: Variable,
    pointer: Type,
}

impl SpillStack {
    pub(super) fn new(builder: &mut FunctionBuilder<'_>, pointer: Type) -> SpillStack {
        let ring = StackSlotData::new(StackSlotKind::ExplicitSlot, (SPILL_RING * size_of::<i32>()) as u32, 2);
        let [top, floor] = [(); 2].map(|()| {
            let (variable, zero) = (builder.declare_var(I32), builder.ins().iconst(I32, 0));
            builder.def_var(variable, zero);
            variable
        });
        SpillStack { ring: builder.create_sized_stack_slot(ring), top, floor, pointer }
    }

    pub(super) fn push(self, builder: &mut FunctionBuilder<'_>, value: Value) {
        let place = self.place(builder, 1);
        builder.ins().store(TRUSTED, value, place, 0);
        let top = builder.use_var(self.top);
        let top = builder.ins().iadd_imm_s(top, 1);
        builder.def_var(self.top, top);
    }

    pub(super) fn pop(self, builder: &mut FunctionBuilder<'_>) -> Value {
        let value = self.peek(builder, 0);
        let (top, floor) = (builder.use_var(self.top), builder.use_var(self.floor));
        let top = builder.ins().iadd_imm_s(top, -1);
        let top = builder.ins().smax(top, floor);
        builder.def_var(self.top, top);
        value
    }

    pub(super) fn keep(self, builder: &mut FunctionBuilder<'_>, count: u8) {
        let (top, floor) = (builder.use_var(self.top), builder.use_var(self.floor));
        let lowest = builder.ins().iadd_imm_s(top, -i64::from(count));
        let floor = builder.ins().smax(floor, lowest);
        builder.def_var(self.floor, floor);
    }

    pub(super) fn swap(self, builder: &mut FunctionBuilder<'_>) {
        let (b, a) = (self.peek(builder, 0), self.peek(builder, 1));
        let has_both = self.is_deeper_than(builder, 1);
        let top = builder.ins().select(has_both, a, b);
        // With fewer than two values, these write below the floor, where nothing is kept.
        for (offset, value) in [(0, top), (-1, b)] {
            let place = self.place(builder, offset);
            builder.ins().store(TRUSTED, value, place, 0);
        }
    }

    pub(super) fn over(self, builder: &mut FunctionBuilder<'_>) {
        let (a, place) = (self.peek(builder, 1), self.place(builder, 1));
        builder.ins().store(TRUSTED, a, place, 0);
        let grows = self.is_deeper_than(builder, 0);
        let (growth, top) = (builder.ins().uextend(I32, grows), builder.use_var(self.top));
        let top = builder.ins().iadd(top, growth);
        builder.def_var(self.top, top);
    }

    /// The value with `depth` others above it, or 0.
    fn peek(self, builder: &mut FunctionBuilder<'_>, depth: i64) -> Value {
        let place = self.place(builder, -depth);
        let (value, zero) = (builder.ins().load(I32, TRUSTED, place, 0), builder.ins().iconst(I32, 0));
        let exists = self.is_deeper_than(builder, depth);
        builder.ins().select(exists, value, zero)
    }

    fn is_deeper_than(self, builder: &mut FunctionBuilder<'_>, depth: i64) -> Value {
        let (top, floor) = (builder.use_var(self.top), builder.use_var(self.floor));
        let count = builder.ins().isub(top, floor);
        builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, count, depth)
    }

    fn place(self, builder: &mut FunctionBuilder<'_>, above_top: i64) -> Value {
        let top = builder.use_var(self.top);
        let index = builder.ins().iadd_imm_s(top, above_top);
        let index = builder.ins().band_imm_u(index, SPILL_RING as i64 - 1);
        let index = builder.ins().uextend(self.pointer, index);
        let (offset, ring) =
            (builder.ins().ishl_imm_u(index, 2), builder.ins().stack_addr(self.pointer, self.ring, 0));
        builder.ins().iadd(ring, offset)
    }
}
