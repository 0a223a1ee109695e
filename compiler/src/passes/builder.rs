//! Makes instructions, and puts each through the forward passes first.

use super::forwarding::Forwarding;
use super::numbering::Numbering;
use super::{Passes, fold, ranges};
use crate::Cell;
use crate::ir::{Arm, BranchId, Inst, Op, Operator, Program, Range, Value};
use crate::layout::TIE_CELLS;
use crate::segment::Depth;
use crate::tally::Tally;
use crate::words::Store;

/// Which arms are open at the point being built. Only their values dominate it.
pub(super) struct Scopes {
    pub(super) current: Arm,
    open: Vec<bool>,
}

impl Scopes {
    #[inline]
    pub(super) fn is_open(&self, arm: Arm) -> bool {
        self.open[arm.index()]
    }
}

pub(crate) struct Builder {
    pub(crate) program: Program,
    /// The token that new instructions come from.
    pub(crate) token: u16,
    pub(crate) passes: Passes,
    scopes: Scopes,
    numbering: Numbering,
    forwarding: Forwarding,
    pub(super) fuel: fold::Fuel,
}

impl Builder {
    #[inline(always)]
    pub(crate) fn new(tokens: usize, passes: Passes) -> Builder {
        fn top_level<T>(first: T, arms: usize) -> Vec<T> {
            let mut by_arm = Vec::with_capacity(arms);
            by_arm.push(first);
            by_arm
        }
        let branches = tokens / 8 + 1;
        Builder {
            program: Program {
                insts: Vec::with_capacity(tokens + 16),
                body: Vec::new(),
                parents: Vec::with_capacity(branches),
                costs: top_level(Tally::ZERO, 2 * branches),
                markers: 0,
                genes: 0,
                live_in: Depth::NONE,
                preserves_stack: false,
            },
            token: 0,
            passes,
            scopes: Scopes { current: Arm::TOP, open: top_level(true, 2 * branches) },
            numbering: Numbering::new(tokens),
            forwarding: Forwarding::new(),
            fuel: fold::Fuel::new(tokens),
        }
    }

    /// Adds an instruction that no pass has a say in.
    #[inline(always)]
    pub(crate) fn append(&mut self, op: Op, range: Range) -> Value {
        let value = self.program.next_value();
        self.program.insts.push(Inst { op, range, token: self.token });
        value
    }

    /// Adds an instruction without a result.
    #[inline]
    pub(crate) fn effect(&mut self, op: Op) {
        self.append(op, Range::of(0));
    }

    #[inline]
    pub(crate) fn constant(&mut self, constant: i32) -> Value {
        match i16::try_from(constant) {
            Ok(small) => Value::small(small),
            Err(_) => self.append(Op::Constant(constant), Range::of(constant)),
        }
    }

    pub(crate) fn apply(&mut self, mut operator: Operator, mut a: Value, mut b: Value) -> Value {
        let (mut range_a, mut range_b) = (self.program.range(a), self.program.range(b));
        if self.passes.contains(Passes::RANGES) {
            match ranges::narrow(operator, range_a, range_b) {
                ranges::Narrowed::To(narrower) => operator = narrower,
                ranges::Narrowed::First => return a,
                ranges::Narrowed::Second => return b,
                ranges::Narrowed::WrappedSum => {
                    let sum = self.apply(Operator::Add, a, b);
                    return self.unary(Operator::Wrap, sum);
                }
            }
        }
        if self.passes.contains(Passes::FOLD) {
            if range_a.constant().is_some()
                && let Some(mirrored) = operator.mirrored()
            {
                (operator, a, b, range_a, range_b) = (mirrored, b, a, range_b, range_a);
            }
            if let Some(simpler) = fold::simplify(self, operator, a, b) {
                return simpler;
            }
        }
        let range = ranges::result(operator, range_a, range_b);
        if let Some(constant) = range.constant().filter(|_| self.passes.contains(Passes::RANGES)) {
            return self.constant(constant);
        }
        if self.passes.contains(Passes::NUMBERING)
            && let Some(earlier) = self.numbering.find_or_note((operator, a, b), &self.program, &self.scopes)
        {
            return earlier;
        }
        self.append(Op::Apply(operator, a, b), range)
    }

    #[inline]
    pub(crate) fn unary(&mut self, operator: Operator, a: Value) -> Value {
        self.apply(operator, a, Value::ZERO)
    }

    pub(crate) fn negate(&mut self, a: Value) -> Value {
        self.apply(Operator::Sub, Value::ZERO, a)
    }

    pub(crate) fn not(&mut self, boolean: Value) -> Value {
        self.apply(Operator::Eq, boolean, Value::ZERO)
    }

    pub(crate) fn near(&mut self, wanted: bool, operands: [Value; 3]) -> Value {
        let folded =
            self.passes.contains(Passes::FOLD).then(|| fold::near(&self.program, wanted, operands)).flatten();
        folded.unwrap_or_else(|| self.append(Op::Near(wanted, operands), Range::BOOLEAN))
    }

    #[inline]
    pub(crate) fn load(&mut self, cell: Cell) -> Value {
        if let Some(known) = self.known(cell) {
            return known;
        }
        let value = self.append(Op::Load(cell), Range::CELL);
        self.forwarding.note(cell, value, &self.scopes);
        value
    }

    pub(crate) fn load_at(&mut self, address: Value) -> Value {
        match self.program.constant(address) {
            Some(address) => self.load(Cell::wrapping(address)),
            None => self.append(Op::LoadAt(address), Range::CELL),
        }
    }

    #[inline]
    pub(crate) fn store(&mut self, cell: Cell, value: Value) {
        if self.known(cell) != Some(value) {
            self.effect(Op::Store(cell, value));
            self.forwarding.note(cell, value, &self.scopes);
        }
    }

    pub(crate) fn store_at(&mut self, address: Value, value: Value, may_flag: bool) {
        let cells = self.program.range(address).cells_written();
        self.effect(Op::StoreAt { address, value, flags: may_flag && cells.intersects(&TIE_CELLS) });
        self.forwarding.forget(&cells);
    }

    pub(crate) fn store_spilled(&mut self, word: Store, addresses: Range) {
        self.effect(Op::StoreSpilled { word, position: self.token + 1, addresses });
        self.forwarding.forget(&addresses.cells_written());
    }

    /// The cell that a store reaches with this address, if there is only one.
    pub(crate) fn only_cell(&self, address: Value) -> Option<Cell> {
        self.program.range(address).only_cell().filter(|_| self.passes.contains(Passes::RANGES))
    }

    /// Which arm a branch on this condition would always take.
    #[inline]
    pub(crate) fn decided(&self, condition: Value) -> Option<bool> {
        self.program
            .constant(condition)
            .filter(|_| self.passes.contains(Passes::FOLD))
            .map(|constant| constant != 0)
    }

    #[inline]
    pub(crate) fn charge(&mut self, cost: Tally) {
        self.program.costs[self.scopes.current.index()] += cost;
    }

    pub(crate) fn open_branch(&mut self, condition: Value) -> BranchId {
        let branch = BranchId(self.program.parents.len() as u32);
        self.effect(Op::If(branch, condition));
        self.program.parents.push(self.scopes.current);
        self.program.costs.extend([Tally::ZERO; 2]);
        self.scopes.open.extend([true; 2]);
        self.scopes.current = branch.arm(true);
        branch
    }

    pub(crate) fn switch_arm(&mut self, branch: BranchId) {
        self.effect(Op::Else(branch));
        self.leave_for(branch.arm(false));
    }

    pub(crate) fn close_branch(&mut self, branch: BranchId) {
        self.effect(Op::End(branch));
        self.leave_for(self.program.parents[branch.0 as usize]);
    }

    fn leave_for(&mut self, arm: Arm) {
        self.scopes.open[self.scopes.current.index()] = false;
        self.scopes.current = arm;
    }

    #[inline]
    fn known(&self, cell: Cell) -> Option<Value> {
        self.forwarding.content(cell, &self.scopes).filter(|_| self.passes.contains(Passes::FORWARDING))
    }
}
