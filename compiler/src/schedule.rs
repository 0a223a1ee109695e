//! Where each value is computed. Both back ends follow the same plan.
//!
//! A value is either *held*: computed where it stands and kept in a register; or *deferred*: computed anew by
//! each instruction that uses it. Deferring turns the body into statements with expression trees. That is
//! what lets a condition stop at its first false term, moves work into the arm that needs it, and makes a
//! cell an operand.

use crate::Cell;
use crate::ir::{BranchId, InstId, Op, Operator, Program, Value};
use crate::layout::SLOTS;
use crate::tally::Tally;

/// Trees are no deeper than this, so that the back ends may recurse.
const DEEPEST_TREE: u8 = 32;

pub(crate) struct Schedule<'a> {
    pub(crate) program: &'a Program,
    plans: Vec<Plan>,
    /// What is not deferred, in order.
    pub(crate) statements: Vec<InstId>,
    /// By branch, the index in the body of its `End`.
    ends: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Plan {
    /// The id of the last statement that needs the value.
    needed_until: u32,
    uses: u8,
    depth: u8,
    is_held: bool,
}

/// The ids of the nearest stores after the present instruction. A load cannot be deferred past one that may
/// hit it.
struct NextStores {
    by_slot: [u32; SLOTS],
    /// One that has too many cells to list.
    anywhere: u32,
    first: u32,
}

impl NextStores {
    #[inline]
    fn note(&mut self, store: InstId, cells: Option<impl IntoIterator<Item = Cell>>) {
        self.first = store.0;
        match cells {
            Some(cells) => cells.into_iter().for_each(|cell| self.by_slot[cell.slot()] = store.0),
            None => self.anywhere = store.0,
        }
    }
}

/// The shape of a condition, for a back end to branch on.
pub(crate) enum Test {
    Constant(bool),
    /// The same test of another value, or its opposite if the flag is false.
    Of(bool, Value),
    /// Both if the flag is false, and either if it is true: the flag is the value of a term that decides
    /// alone.
    Joined(bool, Value, Value),
    Comparison(Operator, Value, Value),
    /// Whether the value itself is not 0.
    Flag,
}

impl Schedule<'_> {
    pub(crate) fn new(program: &Program) -> Schedule<'_> {
        let mut plans = vec![Plan::default(); program.insts.len()];
        let mut statements = Vec::with_capacity(program.body.len());
        let mut ends = vec![0; program.parents.len()];
        let mut next_stores = NextStores { by_slot: [u32::MAX; _], anywhere: u32::MAX, first: u32::MAX };
        let is_leaf = |value| matches!(program.op(value), Op::Constant(_) | Op::Load(_));

        for (index, (id, inst)) in program.body().enumerate().rev() {
            let plan = plans[id.index()];
            let is_single = plan.uses <= 1 && plan.depth < DEEPEST_TREE;
            let is_deferred = match inst.op {
                Op::Constant(_) => true,
                Op::Load(cell) => {
                    plan.needed_until <= next_stores.by_slot[cell.slot()].min(next_stores.anywhere)
                }
                Op::LoadAt(_) => is_single && plan.needed_until <= next_stores.first,
                // One fused instruction tests two cells as quickly as it tests a register.
                Op::Apply(operator, a, b) => {
                    is_single || operator.is_comparison() && is_leaf(a) && is_leaf(b)
                }
                Op::Near(..) => is_single,
                _ => false,
            };
            match inst.op {
                Op::Store(cell, _) => next_stores.note(id, Some([cell])),
                Op::StoreAt { address, .. } => {
                    next_stores.note(id, program.range(address).few_cells_written())
                }
                Op::StoreSpilled { addresses, .. } => next_stores.note(id, addresses.few_cells_written()),
                Op::End(branch) => ends[branch.0 as usize] = index as u32,
                _ => {}
            }
            let (at, depth) = if is_deferred { (plan.needed_until, plan.depth + 1) } else { (id.0, 0) };
            inst.op.for_each_operand(|value| {
                if let Some(operand) = value.inst() {
                    let operand = &mut plans[operand.index()];
                    operand.needed_until = operand.needed_until.max(at);
                    operand.uses = operand.uses.saturating_add(1);
                    operand.depth = operand.depth.max(depth);
                }
            });
            if !is_deferred {
                plans[id.index()].is_held = true;
                statements.push(id);
            }
        }
        statements.reverse();
        Schedule { program, plans, statements, ends }
    }

    /// What computes the value at each use, unless it is held.
    #[inline]
    pub(crate) fn deferred(&self, value: Value) -> Option<Op> {
        let is_held = value.inst().is_some_and(|id| self.plans[id.index()].is_held);
        (!is_held).then(|| self.program.op(value))
    }

    #[inline]
    pub(crate) fn test(&self, condition: Value) -> Test {
        match self.deferred(condition) {
            Some(Op::Constant(constant)) => Test::Constant(constant != 0),
            Some(Op::Apply(Operator::And, a, b)) => Test::Joined(false, a, b),
            Some(Op::Apply(Operator::Or, a, b)) => Test::Joined(true, a, b),
            Some(Op::Apply(operator @ (Operator::Eq | Operator::Ne), a, Value::ZERO))
                if self.program.range(a).is_boolean() || self.deferred(a).is_none() =>
            {
                Test::Of(operator == Operator::Ne, a)
            }
            Some(Op::Apply(operator, a, b)) if operator.is_comparison() => Test::Comparison(operator, a, b),
            _ => Test::Flag,
        }
    }

    /// The phis of a branch, each with the value that it takes from one arm.
    pub(crate) fn phis(&self, branch: BranchId, taken: bool) -> impl Iterator<Item = (InstId, Value)> {
        let after = &self.program.body[self.ends[branch.0 as usize] as usize + 1..];
        after.iter().map_while(move |&id| match self.program.insts[id.index()].op {
            Op::Phi(first, second) => Some((id, if taken { first } else { second })),
            _ => None,
        })
    }

    /// Whether there is nothing to do when the condition is not met.
    pub(crate) fn is_one_armed(&self, branch: BranchId) -> bool {
        let before_end = self.program.body[self.ends[branch.0 as usize] as usize - 1];
        self.program.insts[before_end.index()].op == Op::Else(branch)
            && self.program.cost(branch.arm(false)) == Tally::ZERO
            && self.phis(branch, false).next().is_none()
    }
}
