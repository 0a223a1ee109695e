//! Statements, branches and charges in Cranelift's IR.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I8, I16, I32, I64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, Signature, Type,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};

use super::stack::SpillStack;
use crate::ir::{Arm, BranchId, Op, Program, Value};
use crate::schedule::{Schedule, Test};
use crate::tally::{Receipt, Tally};

pub(super) const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub(super) fn translate(
    program: &Program,
    isa: &dyn TargetIsa,
    context: &mut FunctionBuilderContext,
) -> clif::Function {
    let pointer = isa.pointer_type();
    let mut signature = Signature::new(isa.default_call_conv());
    signature.params.extend([AbiParam::new(pointer); 4]);
    let mut function = clif::Function::with_name_signature(Default::default(), signature);

    let mut builder = FunctionBuilder::new(&mut function, context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let [named, free, ambient, receipt] =
        builder.block_params(entry).try_into().expect("it has four parameters");
    let uses_stack = program.body().any(|(_, inst)| inst.op.uses_stack());
    let schedule = Schedule::new(program);
    let mut translator = Translator {
        schedule: &schedule,
        held: vec![None; program.insts.len()],
        tally: [I64; 2].map(|half| builder.declare_var(half)),
        stack: uses_stack.then(|| SpillStack::new(&mut builder, pointer)),
        open: Vec::new(),
        helper_signatures: Vec::new(),
        builder,
        pointer,
        named,
        free,
        ambient,
        receipt,
    };
    translator.begin();
    for &id in &schedule.statements {
        translator.held[id.index()] =
            translator.statement(program.insts[id.index()].op).or(translator.held[id.index()]);
    }
    translator.end();
    translator.builder.finalize(isa.frontend_config());
    function
}

pub(super) struct Translator<'a> {
    pub(super) schedule: &'a Schedule<'a>,
    pub(super) builder: FunctionBuilder<'a>,
    pub(super) pointer: Type,
    pub(super) named: clif::Value,
    pub(super) free: clif::Value,
    pub(super) ambient: clif::Value,
    pub(super) receipt: clif::Value,
    pub(super) helper_signatures: Vec<(Vec<Type>, clif::SigRef)>,
    /// By instruction, the result of one that is held.
    held: Vec<Option<clif::Value>>,
    /// The lower and the upper half.
    tally: [Variable; 2],
    stack: Option<SpillStack>,
    /// For each open branch, its second arm and its end, which are one block if that arm is empty.
    open: Vec<(Block, Block)>,
}

impl Translator<'_> {
    fn begin(&mut self) {
        let program = self.schedule.program;
        let first = program.cost(Arm::TOP);
        for (variable, half) in self.tally.into_iter().zip([first.low, first.high]) {
            let half = self.builder.ins().iconst(I64, half as i64);
            self.builder.def_var(variable, half);
        }
        let markers = self.builder.ins().iconst(I16, i64::from(program.markers()));
        self.builder.ins().store(TRUSTED, markers, self.receipt, offset_of!(Receipt, markers) as i32);
        let no_flags = self.builder.ins().iconst(I8, 0);
        self.builder.ins().store(TRUSTED, no_flags, self.receipt, offset_of!(Receipt, tie_flags) as i32);
    }

    fn end(&mut self) {
        let offsets = [offset_of!(Receipt, tally.low), offset_of!(Receipt, tally.high)];
        for (variable, offset) in self.tally.into_iter().zip(offsets) {
            let half = self.builder.use_var(variable);
            self.builder.ins().store(TRUSTED, half, self.receipt, offset as i32);
        }
        self.builder.ins().return_(&[]);
    }

    /// Gives the result, if the statement computes one.
    fn statement(&mut self, op: Op) -> Option<clif::Value> {
        match op {
            Op::Store(cell, value) => self.store(cell, value),
            Op::StoreAt { address, value, flags } => self.store_at(address, value, flags),
            Op::StoreSpilled { word, position, .. } => self.store_spilled(word, position),
            Op::Flag(cell) => self.flag(cell),
            Op::Push(value) => {
                let value = self.value(value);
                self.stack().push(&mut self.builder, value);
            }
            Op::Keep(count) => self.stack().keep(&mut self.builder, count),
            Op::Swap => self.stack().swap(&mut self.builder),
            Op::Over => self.stack().over(&mut self.builder),
            Op::If(branch, condition) => self.open_branch(branch, condition),
            Op::Else(branch) => self.switch_arm(branch),
            Op::End(branch) => self.close_branch(branch),
            Op::Phi(..) => {}
            _ => return Some(self.compute(op)),
        }
        None
    }

    /// A value as an `i32`.
    pub(super) fn value(&mut self, value: Value) -> clif::Value {
        match self.schedule.deferred(value) {
            Some(op) => self.compute(op),
            None => value.inst().and_then(|id| self.held[id.index()]).expect("a value dominates its uses"),
        }
    }

    fn compute(&mut self, op: Op) -> clif::Value {
        match op {
            Op::Constant(constant) => self.constant(constant),
            Op::Apply(operator, a, b) => self.apply(operator, a, b),
            Op::Near(wanted, operands) => self.near(wanted, operands),
            Op::Load(cell) => self.load(cell),
            Op::LoadAt(address) => self.load_at(address),
            Op::Pop => self.stack().pop(&mut self.builder),
            _ => unreachable!("{op:?} is not an expression"),
        }
    }

    pub(super) fn constant(&mut self, constant: i32) -> clif::Value {
        self.builder.ins().iconst(I32, i64::from(constant as u32))
    }

    /// Goes on in a block to which every jump has been made.
    pub(super) fn enter(&mut self, block: Block) {
        self.builder.switch_to_block(block);
        self.builder.seal_block(block);
    }

    pub(super) fn stack(&self) -> SpillStack {
        self.stack.expect("a program that uses the stack has one")
    }

    fn open_branch(&mut self, branch: BranchId, condition: Value) {
        let (first, end) = (self.builder.create_block(), self.builder.create_block());
        let second = if self.schedule.is_one_armed(branch) { end } else { self.builder.create_block() };
        for (phi, _) in self.schedule.phis(branch, true) {
            self.held[phi.index()] = Some(self.builder.append_block_param(end, I32));
        }
        self.branch_on(condition, first, second);
        self.open.push((second, end));
        self.enter(first);
        self.charge(self.schedule.program.cost(branch.arm(true)));
    }

    fn switch_arm(&mut self, branch: BranchId) {
        let &(second, end) = self.open.last().expect("branches nest");
        self.leave_arm(branch, true, end);
        if second != end {
            self.enter(second);
            self.charge(self.schedule.program.cost(branch.arm(false)));
        }
    }

    fn close_branch(&mut self, branch: BranchId) {
        let (second, end) = self.open.pop().expect("branches nest");
        if second != end {
            self.leave_arm(branch, false, end);
        }
        self.enter(end);
    }

    fn leave_arm(&mut self, branch: BranchId, taken: bool, end: Block) {
        let phis = self.schedule.phis(branch, taken);
        let arguments: Vec<BlockArg> = phis.map(|(_, value)| self.value(value).into()).collect();
        self.builder.ins().jump(end, &arguments);
    }

    /// Ends the block with a jump to `met` or `unmet`, and evaluates no more of the condition than that takes.
    fn branch_on(&mut self, condition: Value, met: Block, unmet: Block) {
        let flag = match self.schedule.test(condition) {
            Test::Of(true, inner) => return self.branch_on(inner, met, unmet),
            Test::Of(false, inner) => return self.branch_on(inner, unmet, met),
            Test::Joined(decisive, a, b) => {
                let undecided = self.builder.create_block();
                if decisive {
                    self.branch_on(a, met, undecided)
                } else {
                    self.branch_on(a, undecided, unmet)
                }
                self.enter(undecided);
                return self.branch_on(b, met, unmet);
            }
            Test::Comparison(operator, a, b) => self.compare(operator, a, b),
            Test::Constant(_) | Test::Flag => self.value(condition),
        };
        self.builder.ins().brif(flag, met, &[], unmet, &[]);
    }

    pub(super) fn charge(&mut self, cost: Tally) {
        let builder = &mut self.builder;
        if cost == Tally::ZERO {
            return;
        }
        let high = builder.use_var(self.tally[1]);
        let high = if cost.low == 0 {
            builder.ins().iadd_imm_s(high, cost.high as i64)
        } else {
            let low = builder.use_var(self.tally[0]);
            let [cost_low, cost_high] =
                [cost.low, cost.high].map(|half| builder.ins().iconst(I64, half as i64));
            let (total, cost) =
                (builder.ins().iconcat(low, high), builder.ins().iconcat(cost_low, cost_high));
            let total = builder.ins().iadd(total, cost);
            let (low, high) = builder.ins().isplit(total);
            builder.def_var(self.tally[0], low);
            high
        };
        builder.def_var(self.tally[1], high);
    }
}
