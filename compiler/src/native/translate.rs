//! Statements, branches and charges in Cranelift's IR.

use std::collections::HashMap;
use std::mem::offset_of;

use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{
    self as clif, AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, Signature, Type,
};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};

use super::StackHelpers;
use crate::ir::{Arm, BranchId, Op, Program, Value};
use crate::schedule::{Schedule, Test};
use crate::tally::{Tally, Totals};

pub(super) const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub(super) fn translate(program: &Program, isa: &dyn TargetIsa, helpers: StackHelpers) -> clif::Function {
    let pointer = isa.pointer_type();
    // The same as `extern_native!` chooses.
    let mut signature = Signature::new(if cfg!(target_arch = "x86_64") {
        CallConv::SystemV
    } else {
        isa.default_call_conv()
    });
    signature.params.extend([AbiParam::new(pointer); 5]);
    let mut function = clif::Function::with_name_signature(Default::default(), signature);

    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);
    let [named, free, environment, totals, stack] =
        builder.block_params(entry).try_into().expect("it has five parameters");
    let first = program.cost(Arm::TOP);
    let schedule = Schedule::new(program);
    let mut translator = Translator {
        schedule: &schedule,
        held: vec![None; program.insts.len()],
        tally: [first.low, first.high].map(|half| builder.ins().iconst(I64, half as i64)),
        stack,
        open: Vec::new(),
        signatures: HashMap::new(),
        builder,
        helpers,
        pointer,
        named,
        free,
        environment,
        totals,
    };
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
    pub(super) environment: clif::Value,
    pub(super) totals: clif::Value,
    pub(super) helpers: StackHelpers,
    /// Of the helpers called so far.
    pub(super) signatures: HashMap<*const (), clif::SigRef>,
    /// By instruction, the result of one that is held.
    held: Vec<Option<clif::Value>>,
    /// The lower and the upper half, at the present point.
    tally: [clif::Value; 2],
    pub(super) stack: clif::Value,
    open: Vec<OpenBranch>,
}

/// A branch's end takes both halves of the tally and then the phis, as block parameters.
#[derive(Clone, Copy)]
struct OpenBranch {
    second_arm: Option<Block>,
    end: Block,
    tally_before: [clif::Value; 2],
}

/// Where a jump goes, with its arguments.
type Target<'a> = (Block, &'a [BlockArg]);

impl Translator<'_> {
    fn end(&mut self) {
        let offsets = [offset_of!(Totals, tally.low), offset_of!(Totals, tally.high)].map(|at| at as i32);
        let before = offsets.map(|offset| self.builder.ins().load(I64, TRUSTED, self.totals, offset));
        for (half, offset) in self.tally_plus(before).into_iter().zip(offsets) {
            self.builder.ins().store(TRUSTED, half, self.totals, offset);
        }
        self.builder.ins().return_(&[]);
    }

    fn tally_plus(&mut self, more: [clif::Value; 2]) -> [clif::Value; 2] {
        let [tally, more] = [self.tally, more].map(|[low, high]| self.builder.ins().iconcat(low, high));
        let total = self.builder.ins().iadd(tally, more);
        self.builder.ins().isplit(total).into()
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
                self.push(value);
            }
            Op::Keep(count) => self.keep(count),
            Op::Swap => self.shuffle(self.helpers.swap as *const ()),
            Op::Over => self.shuffle(self.helpers.over as *const ()),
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
            Op::Pop => self.pop(),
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

    fn open_branch(&mut self, branch: BranchId, condition: Value) {
        let (first, end) = (self.builder.create_block(), self.builder.create_block());
        let second_arm = (!self.schedule.is_one_armed(branch)).then(|| self.builder.create_block());
        for _ in self.tally {
            self.builder.append_block_param(end, I64);
        }
        for (phi, _) in self.schedule.phis(branch, true) {
            self.held[phi.index()] = Some(self.builder.append_block_param(end, I32));
        }
        let tally = self.tally.map(BlockArg::from);
        self.branch_on(condition, (first, &[]), second_arm.map_or((end, &tally), |second| (second, &[])));
        self.open.push(OpenBranch { second_arm, end, tally_before: self.tally });
        self.enter(first);
        self.charge(branch.arm(true));
    }

    fn switch_arm(&mut self, branch: BranchId) {
        let open = *self.open.last().expect("branches nest");
        self.leave_arm(branch, true, open.end);
        if let Some(second) = open.second_arm {
            self.enter(second);
            self.tally = open.tally_before;
            self.charge(branch.arm(false));
        }
    }

    fn close_branch(&mut self, branch: BranchId) {
        let open = self.open.pop().expect("branches nest");
        if open.second_arm.is_some() {
            self.leave_arm(branch, false, open.end);
        }
        self.enter(open.end);
        self.tally = [0, 1].map(|half| self.builder.block_params(open.end)[half]);
    }

    fn leave_arm(&mut self, branch: BranchId, taken: bool, end: Block) {
        let mut arguments = self.tally.map(BlockArg::from).to_vec();
        arguments
            .extend(self.schedule.phis(branch, taken).map(|(_, value)| BlockArg::from(self.value(value))));
        self.builder.ins().jump(end, &arguments);
    }

    /// Ends the block with a jump to `met` or `unmet`, and evaluates no more of the condition than that
    /// takes.
    fn branch_on(&mut self, condition: Value, met: Target<'_>, unmet: Target<'_>) {
        let flag = match self.schedule.test(condition) {
            Test::Of(true, inner) => return self.branch_on(inner, met, unmet),
            Test::Of(false, inner) => return self.branch_on(inner, unmet, met),
            Test::Joined(decisive, a, b) => {
                let undecided: Target<'_> = (self.builder.create_block(), &[]);
                let (a_met, a_unmet) = if decisive { (met, undecided) } else { (undecided, unmet) };
                self.branch_on(a, a_met, a_unmet);
                self.enter(undecided.0);
                return self.branch_on(b, met, unmet);
            }
            Test::Comparison(operator, a, b) => self.compare(operator, a, b),
            Test::Constant(_) | Test::Flag => self.value(condition),
        };
        self.builder.ins().brif(flag, met.0, met.1, unmet.0, unmet.1);
    }

    fn charge(&mut self, arm: Arm) {
        let (builder, [low, high]) = (&mut self.builder, self.tally);
        self.tally = match self.schedule.program.cost(arm) {
            Tally::ZERO => return,
            // A gate's arm is charged only for stores, which are counted in the upper half.
            Tally { low: 0, high: cost } => [low, builder.ins().iadd_imm_s(high, cost as i64)],
            cost => {
                let cost = [cost.low, cost.high].map(|half| builder.ins().iconst(I64, half as i64));
                self.tally_plus(cost)
            }
        };
    }
}
