//! IR to bytecode: covers each statement's tree with the largest opcodes that the table has.

use super::{Action, Bytecode, Instruction, Opcode, Operation, Source};
use crate::ir::{Arm, BranchId, Op, Operator, Program, Value};
use crate::layout::tie_flag;
use crate::schedule::{Schedule, Test};
use crate::tally::Tally;

const SCRATCH: u32 = Bytecode::SCRATCH_REGISTER as u32;
/// How many of the latest charges are searched for one that can be shared.
const RECENT_CHARGES: usize = 8;

pub(super) fn emit(program: &Program) -> Bytecode {
    let schedule = Schedule::new(program);
    let mut emitter = Emitter {
        schedule: &schedule,
        code: Vec::with_capacity(program.body.len() + 1),
        charges: Vec::with_capacity(program.parents.len() + 2),
        registers: vec![SCRATCH; program.insts.len()],
        next_register: SCRATCH + 1,
        most_registers: SCRATCH + 1,
        accumulator: None,
        unpaid: None,
        open: Vec::new(),
    };
    emitter.charges.extend([Tally::ZERO, program.cost(Arm::TOP)]);
    for &id in &schedule.statements {
        emitter.statement(Value::of(id), program.insts[id.index()].op);
    }
    emitter.bare(Action::Return, 0);
    Bytecode::assemble(&emitter.charges, &emitter.code, emitter.most_registers, program.markers())
}

#[derive(Clone, Copy)]
struct Operand(Source, i32);

impl Operand {
    const NONE: Operand = Operand(Source::None, 0);
    const ACC: Operand = Operand(Source::Acc, 0);
}

/// The jumps to a place that is still to come: one more than the index of the latest, whose target is the
/// same for the one before it, and so on to 0.
#[derive(Default)]
struct Label(u32);

/// What must be restored after an arm.
struct OpenBranch {
    /// Where the jumps out of the present arm go.
    exit: Label,
    unpaid: Option<u32>,
    next_register: u32,
}

struct Emitter<'a> {
    schedule: &'a Schedule<'a>,
    code: Vec<Instruction>,
    charges: Vec<Tally>,
    /// By instruction, the register of a held value.
    registers: Vec<u32>,
    /// Registers are given out like a stack: those of an arm, and those within a tree, are free again after
    /// it.
    next_register: u32,
    most_registers: u32,
    /// The held value that the last `Set` computed. Where that value dominates, no other `Set` can have run
    /// since.
    accumulator: Option<Value>,
    /// The present arm's charge, until one of its stores has taken it on.
    unpaid: Option<u32>,
    open: Vec<OpenBranch>,
}

impl Emitter<'_> {
    fn statement(&mut self, value: Value, op: Op) {
        match op {
            Op::Store(cell, stored) => {
                let charge = self.unpaid.take_if(|charge| *charge < Instruction::FUSED_CHARGES).unwrap_or(0);
                let target = cell.slot() as u32 | charge << Instruction::SLOT_BITS;
                match self.wrapped(stored) {
                    Some(inner) => self.act(Action::StoreWrapped, target, inner),
                    None => self.act(Action::Store, target, stored),
                }
            }
            Op::StoreAt { address, value, flags } => {
                let (free, value) = (self.next_register, self.wrapped(value).unwrap_or(value));
                let stored = match self.operand(value) {
                    Operand(Source::Acc, _) => Operand(Source::Reg, self.in_register(value) as i32),
                    direct => direct,
                };
                self.in_accumulator(address);
                let action = if flags { Action::StoreAtAndFlag } else { Action::StoreAt };
                let charge = self.unpaid.take().unwrap_or(0);
                self.finish(action, charge, Operation::Copy, stored, Operand::NONE);
                self.next_register = free;
            }
            Op::StoreSpilled { word, position, .. } => {
                self.act(Action::StoreSpilled, word as u32 - 1, Value::small(position as i16));
            }
            Op::Flag(cell) => self.act(Action::Flag, 0, Value::small(tie_flag(cell.address().into()).into())),
            Op::Push(pushed) => self.act(Action::Push, 0, pushed),
            Op::Keep(count) => self.act(Action::Keep, 0, Value::small(count.into())),
            Op::Swap => self.bare(Action::Swap, 0),
            Op::Over => self.bare(Action::Over, 0),
            Op::If(branch, condition) => self.open_branch(branch, condition),
            Op::Else(branch) => self.switch_arm(branch),
            Op::End(branch) => self.close_branch(branch),
            Op::Phi(..) => {}
            Op::Constant(_) | Op::Apply(..) | Op::Near(..) | Op::Load(_) | Op::LoadAt(_) | Op::Pop => {
                let register = self.new_register();
                self.compute(Action::Set, register, op);
                self.registers[value.inst().expect("a statement is an instruction").index()] = register;
                self.accumulator = Some(value);
            }
        }
    }

    fn open_branch(&mut self, branch: BranchId, condition: Value) {
        for (phi, _) in self.schedule.phis(branch, true) {
            self.registers[phi.index()] = self.new_register();
        }
        let mut exit = Label::default();
        self.jump_when(false, condition, &mut exit);
        self.open.push(OpenBranch { exit, unpaid: self.unpaid, next_register: self.next_register });
        self.enter_arm(branch.arm(true));
    }

    fn switch_arm(&mut self, branch: BranchId) {
        self.leave_arm(branch, true);
        if !self.schedule.is_one_armed(branch) {
            let mut end = Label::default();
            self.jump(&mut end);
            let second = std::mem::replace(&mut self.open.last_mut().expect("branches nest").exit, end);
            self.bind(second);
            self.enter_arm(branch.arm(false));
        }
    }

    fn close_branch(&mut self, branch: BranchId) {
        self.leave_arm(branch, false);
        let closed = self.open.pop().expect("branches nest");
        self.bind(closed.exit);
        self.unpaid = closed.unpaid;
    }

    fn enter_arm(&mut self, arm: Arm) {
        let cost = self.schedule.program.cost(arm);
        self.unpaid = (cost != Tally::ZERO).then(|| {
            let recent = self.charges.len().saturating_sub(RECENT_CHARGES)..self.charges.len();
            let known = recent.into_iter().find(|&index| self.charges[index] == cost);
            known.unwrap_or_else(|| {
                self.charges.push(cost);
                self.charges.len() - 1
            }) as u32
        });
    }

    fn leave_arm(&mut self, branch: BranchId, taken: bool) {
        for (phi, value) in self.schedule.phis(branch, taken) {
            self.act(Action::Set, self.registers[phi.index()], value);
        }
        if let Some(charge) = self.unpaid.take() {
            self.bare(Action::Charge, charge);
        }
        self.next_register = self.open.last().expect("branches nest").next_register;
    }

    /// Jumps if the condition is `wanted`, and evaluates no more of it than that takes.
    fn jump_when(&mut self, wanted: bool, condition: Value, label: &mut Label) {
        match self.schedule.test(condition) {
            Test::Constant(constant) if constant == wanted => self.jump(label),
            Test::Constant(_) => {}
            Test::Of(same, inner) => self.jump_when(wanted == same, inner, label),
            Test::Joined(decisive, a, b) if decisive == wanted => {
                self.jump_when(wanted, a, label);
                self.jump_when(wanted, b, label);
            }
            Test::Joined(decisive, a, b) => {
                let mut decided = Label::default();
                self.jump_when(decisive, a, &mut decided);
                self.jump_when(wanted, b, label);
                self.bind(decided);
            }
            Test::Comparison(operator, a, b) => {
                let operator =
                    if wanted { operator } else { operator.negated().expect("it is a comparison") };
                self.compute(Action::JumpIf, label.0, Op::Apply(operator, a, b));
                label.0 = self.code.len() as u32;
            }
            Test::Flag => {
                self.act(if wanted { Action::JumpIf } else { Action::JumpUnless }, label.0, condition);
                label.0 = self.code.len() as u32;
            }
        }
    }

    fn jump(&mut self, label: &mut Label) {
        self.bare(Action::Jump, label.0);
        label.0 = self.code.len() as u32;
    }

    fn bind(&mut self, mut label: Label) {
        let here = self.code.len() as u32;
        while let Some(index) = label.0.checked_sub(1) {
            let jump = &mut self.code[index as usize];
            let earlier = jump.target() as u32;
            jump.head = u32::from(jump.code()) | (here - label.0) << u8::BITS;
            label.0 = earlier;
        }
    }

    /// Performs an action on a value. The last instruction emitted is the one that acts.
    fn act(&mut self, action: Action, target: u32, value: Value) {
        match self.schedule.deferred(value) {
            Some(op) => self.compute(action, target, op),
            None => self.finish(action, target, Operation::Copy, self.operand(value), Operand::NONE),
        }
    }

    /// Performs an action on the result of `op`, likewise.
    fn compute(&mut self, action: Action, target: u32, op: Op) {
        let free = self.next_register;
        let (operation, left, right) = match op {
            Op::Constant(constant) => (Operation::Copy, Operand(Source::Imm, constant), Operand::NONE),
            Op::Load(cell) => (Operation::Copy, Operand(Source::Cell, cell.slot() as i32), Operand::NONE),
            Op::Pop => (Operation::Pop, Operand::NONE, Operand::NONE),
            Op::LoadAt(address) => self.unary(action, Operation::Fetch, address),
            Op::Apply(operator, a, _) if operator.is_unary() => {
                self.unary(action, Operation::Apply(operator), a)
            }
            Op::Apply(operator, a, b) => self.binary(action, operator, a, b),
            Op::Near(wanted, [a, b, d]) => {
                let third = self.new_register();
                self.act(Action::Set, third, d);
                let right = Operand(Source::Reg, self.in_register(b) as i32);
                let left = self.in_accumulator(a);
                self.finish(
                    Action::Set,
                    third,
                    if wanted { Operation::Near } else { Operation::NotNear },
                    left,
                    right,
                );
                (Operation::Copy, Operand(Source::Reg, third as i32), Operand::NONE)
            }
            _ => unreachable!("{op:?} is not an expression"),
        };
        self.finish(action, target, operation, left, right);
        self.next_register = free;
    }

    /// What a store can wrap by itself.
    fn wrapped(&self, value: Value) -> Option<Value> {
        if let Op::Apply(Operator::Wrap, inner, _) = self.schedule.deferred(value)? {
            Some(inner)
        } else {
            None
        }
    }

    #[inline(always)]
    fn unary(&mut self, action: Action, operation: Operation, a: Value) -> (Operation, Operand, Operand) {
        let left = self.operand(a);
        let is_direct = left.0.is_encoded() && offers(action, operation, left, Operand::NONE);
        (operation, if is_direct { left } else { self.in_accumulator(a) }, Operand::NONE)
    }

    /// Brings two operands to where some opcode can take them, with as few instructions as may be.
    #[inline(always)]
    fn binary(
        &mut self,
        action: Action,
        operator: Operator,
        a: Value,
        b: Value,
    ) -> (Operation, Operand, Operand) {
        let (left, right) = (self.operand(a), self.operand(b));
        let is_small = |operand: Operand| operand.0.is_encoded() && i16::try_from(operand.1).is_ok();
        if is_small(left)
            && is_small(right)
            && let Some(direct) = form(action, operator, left, right)
        {
            return direct;
        }
        // One of the two goes to the accumulator: by preference, one that is there already.
        let b_is_ready = self.accumulator == Some(b);
        for loads_b in [b_is_ready, !b_is_ready] {
            let (loaded, left, right) =
                if loads_b { (b, left, Operand::ACC) } else { (a, Operand::ACC, right) };
            if (left.0.is_encoded() || right.0.is_encoded())
                && let Some(form) = form(action, operator, left, right)
            {
                self.in_accumulator(loaded);
                return form;
            }
        }
        let right = Operand(Source::Reg, self.in_register(b) as i32);
        (Operation::Apply(operator), self.in_accumulator(a), right)
    }

    /// Where a value can be had without computing anything. For a tree, that is the accumulator, once it is
    /// there.
    #[inline(always)]
    fn operand(&self, value: Value) -> Operand {
        match self.schedule.deferred(value) {
            Some(Op::Constant(constant)) => Operand(Source::Imm, constant),
            Some(Op::Load(cell)) => Operand(Source::Cell, cell.slot() as i32),
            Some(_) => Operand::ACC,
            None => {
                Operand(Source::Reg, value.inst().map_or(SCRATCH, |id| self.registers[id.index()]) as i32)
            }
        }
    }

    fn in_accumulator(&mut self, value: Value) -> Operand {
        if self.accumulator != Some(value) {
            self.act(Action::Set, SCRATCH, value);
        }
        Operand::ACC
    }

    fn in_register(&mut self, value: Value) -> u32 {
        if let Operand(Source::Reg, register) = self.operand(value) {
            return register as u32;
        }
        let register = self.new_register();
        self.act(Action::Set, register, value);
        register
    }

    fn new_register(&mut self) -> u32 {
        self.next_register += 1;
        self.most_registers = self.most_registers.max(self.next_register);
        self.next_register - 1
    }

    /// One fused instruction if the table has it, and else the operation followed by the action.
    #[inline(always)]
    fn finish(&mut self, action: Action, target: u32, operation: Operation, left: Operand, right: Operand) {
        let fused = Opcode { action, operation, left: left.0, right: right.0 };
        let operands = match (left.0.is_encoded(), right.0.is_encoded()) {
            (true, true) => u32::from(left.1 as u16) | (right.1 as u32) << 16,
            (true, false) => left.1 as u32,
            (false, _) => right.1 as u32,
        };
        if fused.code().is_some() {
            self.push(fused, target, operands);
        } else {
            self.push(Opcode { action: Action::Set, ..fused }, SCRATCH, operands);
            self.push(Opcode { left: Source::Acc, ..Opcode::bare(action) }, target, 0);
        }
    }

    fn bare(&mut self, action: Action, target: u32) {
        self.push(Opcode::bare(action), target, 0);
    }

    #[inline(always)]
    fn push(&mut self, opcode: Opcode, target: u32, operands: u32) {
        let code = opcode.code().expect("the plain opcodes cover everything");
        // A genome has at most 32000 tokens, and none makes more than a few dozen instructions.
        assert!(target >> Instruction::TARGET_BITS == 0);
        self.code.push(Instruction { head: u32::from(code) | target << u8::BITS, operands });
        if opcode.action == Action::Set {
            self.accumulator = None;
        }
    }
}

/// Whether the operation can take these operands, either fused with the action or before it.
#[inline(always)]
fn offers(action: Action, operation: Operation, left: Operand, right: Operand) -> bool {
    let fused = Opcode { action, operation, left: left.0, right: right.0 };
    fused.code().is_some() || Opcode { action: Action::Set, ..fused }.code().is_some()
}

/// The operator on these operands, or its mirror image, if the table offers either.
#[inline(always)]
fn form(
    action: Action,
    operator: Operator,
    left: Operand,
    right: Operand,
) -> Option<(Operation, Operand, Operand)> {
    if offers(action, Operation::Apply(operator), left, right) {
        return Some((Operation::Apply(operator), left, right));
    }
    let mirrored = Operation::Apply(operator.mirrored()?);
    offers(action, mirrored, right, left).then_some((mirrored, right, left))
}
