//! The operators in Cranelift's IR.
//!
//! The common ones are inline. Those with a rare corner test for it and call their helper in a cold block.
//! Those that need `libm`, or that few bots use, always call.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self as clif, AbiParam, InstBuilder, MemFlagsData, Signature};

use super::near_helper;
use super::translate::{TRUSTED, Translator};
use crate::arithmetic::{
    self as math, CELL_LIMIT, DRAW_BITS, EXACT_IN_SINGLE, Environment, GIGA, ROUNDING_BIAS,
};
use crate::ir::Operator::{self, *};
use crate::ir::{Range, Value};

impl Translator<'_> {
    pub(super) fn apply(&mut self, operator: Operator, a: Value, b: Value) -> clif::Value {
        if operator.is_comparison() {
            let holds = self.compare(operator, a, b);
            return self.builder.ins().uextend(I32, holds);
        }
        let (range_a, range_b) = (self.schedule.program.range(a), self.schedule.program.range(b));
        let (a, b) = (self.value(a), self.value(b));
        let builder = &mut self.builder;
        match operator {
            Add => builder.ins().iadd(a, b),
            Sub => builder.ins().isub(a, b),
            Mul => builder.ins().imul(a, b),
            Min => builder.ins().smin(a, b),
            Max => builder.ins().smax(a, b),
            And => builder.ins().band(a, b),
            Or => builder.ins().bor(a, b),
            Abs => builder.ins().iabs(a),
            Halve => builder.ins().sshr_imm_u(a, 1),
            Sign => {
                let negated = builder.ins().ineg(a);
                let (negative, positive) =
                    (builder.ins().sshr_imm_u(a, 31), builder.ins().ushr_imm_u(negated, 31));
                builder.ins().bor(negative, positive)
            }
            BitAdd | BitAnd | BitOr | BitXor => self.bitwise(operator, a, b),
            LossyAdd | LossySub => {
                let exact =
                    if operator == LossyAdd { builder.ins().iadd(a, b) } else { builder.ins().isub(a, b) };
                self.unless_beyond(EXACT_IN_SINGLE, &[(a, range_a), (b, range_b)], exact, operator, [a, b])
            }
            Wrap => self.unless_beyond(CELL_LIMIT, &[(a, range_a)], a, operator, [a, b]),
            Single => self.unless_beyond(EXACT_IN_SINGLE, &[(a, range_a)], a, operator, [a, b]),
            SaturatingMul => self.saturating_product(a, b),
            Div => self.quotient(a, b, range_b),
            Mod => self.remainder(a, b, range_b),
            Sqr => self.square_root(a),
            Pyth => self.hypotenuse(a, b),
            Close => self.close(a, b),
            Rnd => self.random(a, range_b.min as u16),
            Gene => {
                // No genome has so many genes that the sum needs its limits.
                let before =
                    builder.ins().load(I32, TRUSTED, self.environment, offset_of!(Environment, genes) as i32);
                builder.ins().iadd(before, a)
            }
            _ => self.call_helper(operator, [a, b]),
        }
    }

    /// One of the six exact comparisons, as an `i8`.
    pub(super) fn compare(&mut self, operator: Operator, a: Value, b: Value) -> clif::Value {
        let condition = match operator {
            Eq => IntCC::Equal,
            Ne => IntCC::NotEqual,
            Lt => IntCC::SignedLessThan,
            Le => IntCC::SignedLessThanOrEqual,
            Gt => IntCC::SignedGreaterThan,
            Ge => IntCC::SignedGreaterThanOrEqual,
            _ => unreachable!("{operator:?} is not a comparison"),
        };
        let (a, b) = (self.value(a), self.value(b));
        self.builder.ins().icmp(condition, a, b)
    }

    pub(super) fn near(&mut self, wanted: bool, operands: [Value; 3]) -> clif::Value {
        let operands = operands.map(|operand| self.value(operand));
        self.call(near_helper(wanted), &operands, true)[0]
    }

    fn call_helper(&mut self, operator: Operator, [a, b]: [clif::Value; 2]) -> clif::Value {
        self.call(operator.helper(), &[a, b, self.environment], true)[0]
    }

    /// Calls a function of integers and pointers that gives an integer, or nothing.
    pub(super) fn call(
        &mut self,
        function: *const (),
        arguments: &[clif::Value],
        returns: bool,
    ) -> &[clif::Value] {
        let builder = &mut self.builder;
        let signature = *self.signatures.entry(function).or_insert_with(|| {
            let parameter = |kind| if kind == I32 { AbiParam::new(I32).sext() } else { AbiParam::new(kind) };
            let mut signature = Signature::new(builder.func.signature.call_conv);
            signature
                .params
                .extend(arguments.iter().map(|&value| parameter(builder.func.dfg.value_type(value))));
            signature.returns.extend(returns.then_some(parameter(I32)));
            builder.import_signature(signature)
        });
        let function = builder.ins().iconst(self.pointer, function.expose_provenance() as i64);
        let call = builder.ins().call_indirect(signature, function, arguments);
        builder.inst_results(call)
    }

    /// `usual`, if every checked value is within the limit, and else what the operator's helper gives.
    fn unless_beyond(
        &mut self,
        limit: i32,
        checked: &[(clif::Value, Range)],
        usual: clif::Value,
        operator: Operator,
        operands: [clif::Value; 2],
    ) -> clif::Value {
        let mut is_beyond = None;
        for &(value, _) in checked.iter().filter(|(_, range)| range.magnitude() > limit) {
            let shifted = self.builder.ins().iadd_imm_s(value, i64::from(limit));
            let this =
                self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, shifted, 2 * i64::from(limit));
            is_beyond = Some(is_beyond.map_or(this, |other| self.builder.ins().bor(other, this)));
        }
        let Some(is_beyond) = is_beyond else { return usual };
        let (corner, done) = (self.builder.create_block(), self.builder.create_block());
        let result = self.builder.append_block_param(done, I32);
        self.builder.ins().brif(is_beyond, corner, &[], done, &[usual.into()]);
        self.builder.set_cold_block(corner);
        self.enter(corner);
        let helped = self.call_helper(operator, operands);
        self.builder.ins().jump(done, &[helped.into()]);
        self.enter(done);
        result
    }

    fn bitwise(&mut self, operator: Operator, a: clif::Value, b: clif::Value) -> clif::Value {
        let bits = match operator {
            BitAdd => self.builder.ins().iadd(a, b),
            BitAnd => self.builder.ins().band(a, b),
            BitOr => self.builder.ins().bor(a, b),
            _ => self.builder.ins().bxor(a, b),
        };
        let (least, zero) = (self.constant(i32::MIN), self.constant(0));
        let is_least = self.builder.ins().icmp(IntCC::Equal, bits, least);
        self.builder.ins().select(is_least, zero, bits)
    }

    fn saturating_product(&mut self, a: clif::Value, b: clif::Value) -> clif::Value {
        let builder = &mut self.builder;
        let [a, b] = [a, b].map(|factor| builder.ins().sextend(I64, factor));
        let [least, most] = [-GIGA, GIGA].map(|limit| builder.ins().iconst(I64, i64::from(limit)));
        let product = builder.ins().imul(a, b);
        let product = builder.ins().smax(product, least);
        let product = builder.ins().smin(product, most);
        builder.ins().ireduce(I32, product)
    }

    fn quotient(&mut self, a: clif::Value, b: clif::Value, divisors: Range) -> clif::Value {
        let [x, y] = [a, b].map(|operand| self.builder.ins().fcvt_from_sint(F64, operand));
        let quotient = self.builder.ins().fdiv(x, y);
        let quotient = self.round(quotient);
        if divisors.contains(0) { self.builder.ins().select(b, quotient, b) } else { quotient }
    }

    fn remainder(&mut self, a: clif::Value, mut b: clif::Value, divisors: Range) -> clif::Value {
        if divisors.contains(0) {
            // Dividing by 1 instead leaves the 0 that is wanted.
            let one = self.constant(1);
            b = self.builder.ins().select(b, b, one);
        }
        self.builder.ins().srem(a, b)
    }

    fn square_root(&mut self, a: clif::Value) -> clif::Value {
        let zero = self.constant(0);
        let builder = &mut self.builder;
        let a = builder.ins().smax(a, zero);
        let x = builder.ins().fcvt_from_sint(F32, a);
        let root = builder.ins().sqrt(x);
        let root = builder.ins().fpromote(F64, root);
        self.round(root)
    }

    fn hypotenuse(&mut self, a: clif::Value, b: clif::Value) -> clif::Value {
        let builder = &mut self.builder;
        let [x, y] = [a, b].map(|side| {
            let side = builder.ins().fcvt_from_sint(F32, side);
            builder.ins().fmul(side, side)
        });
        let sum = builder.ins().fadd(x, y);
        let (root, most) = (builder.ins().sqrt(sum), builder.ins().f32const(GIGA as f32));
        let root = builder.ins().fmin(root, most);
        let root = builder.ins().fpromote(F64, root);
        self.round(root)
    }

    fn close(&mut self, a: clif::Value, b: clif::Value) -> clif::Value {
        let builder = &mut self.builder;
        let [x, y] = [a, b].map(|operand| builder.ins().fcvt_from_sint(F32, operand));
        let ten = builder.ins().f32const(10.0);
        let margin = builder.ins().fdiv(x, ten);
        let (least, most) = (builder.ins().fsub(x, margin), builder.ins().fadd(x, margin));
        let above = builder.ins().fcmp(FloatCC::LessThanOrEqual, least, y);
        let below = builder.ins().fcmp(FloatCC::LessThanOrEqual, y, most);
        let both = builder.ins().band(above, below);
        builder.ins().uextend(I32, both)
    }

    /// [`math::rnd`] of [`math::draw`].
    fn random(&mut self, a: clif::Value, position: u16) -> clif::Value {
        let builder = &mut self.builder;
        let key = builder.ins().load(I64, TRUSTED, self.environment, offset_of!(Environment, draws) as i32);
        let mut bits =
            builder.ins().iadd_imm_s(key, (u64::from(position) + 1).wrapping_mul(math::MIX_STEP) as i64);
        let stir = |builder: &mut cranelift_frontend::FunctionBuilder<'_>, bits, shift: u32| {
            let shifted = builder.ins().ushr_imm_u(bits, i64::from(shift));
            builder.ins().bxor(bits, shifted)
        };
        for (shift, factor) in math::MIX_ROUNDS {
            bits = stir(builder, bits, shift);
            bits = builder.ins().imul_imm_s(bits, factor as i64);
        }
        let bits = stir(builder, bits, math::MIX_LAST_SHIFT);
        let draw = builder.ins().ushr_imm_u(bits, 32);
        let draw = builder.ins().imul_imm_u(draw, (1 << DRAW_BITS) - 1);
        let draw = builder.ins().ushr_imm_u(draw, 32);
        let draw = builder.ins().iadd_imm_s(draw, 1);
        let count = builder.ins().sextend(I64, a);
        let count = builder.ins().iadd_imm_s(count, 1);
        let scaled = builder.ins().imul(count, draw);
        let scaled = builder.ins().sshr_imm_u(scaled, i64::from(DRAW_BITS));
        builder.ins().ireduce(I32, scaled)
    }

    /// The nearest integer to a double, ties to even.
    fn round(&mut self, x: clif::Value) -> clif::Value {
        let builder = &mut self.builder;
        let bias = builder.ins().f64const(ROUNDING_BIAS);
        let biased = builder.ins().fadd(x, bias);
        let bits = builder.ins().bitcast(I64, MemFlagsData::new(), biased);
        builder.ins().ireduce(I32, bits)
    }
}
