//! The SSA form of a genome, from which the effects and both back ends are made.
//!
//! DNA has no loops and no jumps, so control flow is structured: a program is one list of instructions in
//! which [`Op::If`], [`Op::Else`] and [`Op::End`] bracket the two arms of a branch. A value dominates the
//! rest of the arm that defines it, so no pass needs a dominator tree or a work list, and each takes one
//! walk.
//!
//! There is one type, the integer. A boolean is an integer whose [`Range`] lies within 0 to 1.

mod operator;
mod print;
mod range;
mod verify;

pub use operator::Operator;
pub use range::Range;

use crate::Cell;
use crate::segment::Depth;
use crate::tally::Tally;
use crate::words::Store;

/// An operand: a small constant, or the result of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(i32);

impl Value {
    /// 0, which is also false, and the second operand of an operator that takes one.
    pub const ZERO: Value = Value::small(0);
    /// 1, which is also true.
    pub const ONE: Value = Value::small(1);

    #[inline]
    pub(crate) const fn small(constant: i16) -> Value {
        Value((constant as i32) << 1 | 1)
    }

    #[inline]
    pub(crate) const fn of(id: InstId) -> Value {
        Value((id.0 as i32) << 1)
    }

    /// The instruction that computes the value, unless it is a small constant.
    #[inline]
    pub const fn inst(self) -> Option<InstId> {
        if self.0 & 1 == 0 { Some(InstId(self.0 as u32 >> 1)) } else { None }
    }

    #[inline]
    pub(crate) const fn bits(self) -> u32 {
        self.0 as u32
    }
}

/// Names an instruction. Ids rise in the order of execution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InstId(pub(crate) u32);

impl InstId {
    /// For tables with an entry per instruction.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names a branch. A branch has a higher id than those that it lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BranchId(pub(crate) u32);

impl BranchId {
    /// The arm that runs when the condition is, or is not, met.
    #[inline]
    pub const fn arm(self, taken: bool) -> Arm {
        Arm(2 * self.0 + 2 - taken as u32)
    }
}

/// Names one arm of a branch, or the program's top level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arm(u32);

impl Arm {
    /// What always runs.
    pub const TOP: Arm = Arm(0);

    #[inline]
    pub(crate) const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// A constant that is too large to be a [`Value`] by itself.
    Constant(i32),
    /// A pure function of one or two values.
    Apply(Operator, Value, Value),
    /// `~=`, or `!~=` if the flag is false.
    Near(bool, [Value; 3]),
    /// The content of a cell.
    Load(Cell),
    /// The content of the cell that a computed address reaches.
    LoadAt(Value),
    /// Writes a value that lies within a cell's range.
    Store(Cell, Value),
    /// Writes such a value at a computed address.
    StoreAt {
        /// Is never 0.
        address: Value,
        /// What is written.
        value: Value,
        /// Whether it also raises the cell's tie flag, if that has one.
        flags: bool,
    },
    /// Raises the tie flag of a cell.
    Flag(Cell),
    /// Pushes onto the *spill stack*: the part of the integer stack whose depth depends on the path taken.
    Push(Value),
    /// Takes the top of the spill stack, or 0 if it is empty.
    Pop,
    /// Discards all but this many values from the top of the spill stack, which has no capacity of its own.
    Keep(u8),
    /// `swap`, on the spill stack.
    Swap,
    /// `over`, on the spill stack.
    Over,
    /// A whole store word on the spill stack: it pops, writes, raises the flag and charges, as the word does.
    StoreSpilled {
        /// Which word.
        word: Store,
        /// The word's position, which chooses its random draw.
        position: u16,
        /// Holds the address that it pops.
        addresses: Range,
    },
    /// Opens the arm that runs if the boolean is true.
    If(BranchId, Value),
    /// Closes that arm and opens the other.
    Else(BranchId),
    /// Closes the branch.
    End(BranchId),
    /// Stands after an `End`: the first value if the branch was taken, and else the second.
    Phi(Value, Value),
}

impl Op {
    /// Visits the values that the instruction uses.
    #[inline]
    pub fn for_each_operand(self, mut visit: impl FnMut(Value)) {
        match self {
            Op::Near(_, operands) => operands.into_iter().for_each(visit),
            Op::Apply(_, a, b) | Op::StoreAt { address: a, value: b, .. } | Op::Phi(a, b) => {
                visit(a);
                visit(b);
            }
            Op::LoadAt(a) | Op::Store(_, a) | Op::Push(a) | Op::If(_, a) => visit(a),
            Op::Constant(_) | Op::Load(_) | Op::Pop | Op::Keep(_) | Op::Swap | Op::Over => {}
            Op::Flag(_) | Op::StoreSpilled { .. } | Op::Else(_) | Op::End(_) => {}
        }
    }

    /// Whether the instruction uses the spill stack.
    #[inline]
    pub fn uses_stack(self) -> bool {
        matches!(self, Op::Push(_) | Op::Pop | Op::Keep(_) | Op::Swap | Op::Over | Op::StoreSpilled { .. })
    }

    /// Whether the instruction has a result.
    #[inline]
    pub fn has_result(self) -> bool {
        use Op::*;
        matches!(self, Constant(_) | Apply(..) | Near(..) | Load(_) | LoadAt(_) | Pop | Phi(..))
    }
}

/// An instruction, with what is known about it.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// The values that its result can take.
    pub range: Range,
    /// The index in [`Dna::tokens`](crate::Dna::tokens) of the token that it comes from.
    pub token: u16,
}

/// A genome, or a segment of one, in SSA form. It prints as a listing.
#[derive(Clone, Debug)]
pub struct Program {
    /// Every instruction ever made, by id.
    pub(crate) insts: Vec<Inst>,
    /// Those that no pass has removed, in order.
    pub(crate) body: Vec<InstId>,
    /// By branch, the arm that it lies in.
    pub(crate) parents: Vec<Arm>,
    /// By arm, what a run is charged for entering it.
    pub(crate) costs: Vec<Tally>,
    pub(crate) markers: u16,
    pub(crate) genes: u16,
    pub(crate) live_in: Depth,
    pub(crate) preserves_stack: bool,
}

impl Program {
    /// The instructions, in order.
    #[inline]
    pub fn body(&self) -> impl DoubleEndedIterator<Item = (InstId, &Inst)> + ExactSizeIterator {
        self.body.iter().map(|&id| (id, &self.insts[id.index()]))
    }

    /// What a run is charged for entering an arm.
    #[inline]
    pub fn cost(&self, arm: Arm) -> Tally {
        self.costs[arm.index()]
    }

    /// How many markers every run is charged for.
    pub fn markers(&self) -> u16 {
        self.markers
    }

    /// How many genes begin in it.
    pub fn genes(&self) -> u16 {
        self.genes
    }

    /// How many values at the top of the integer stack are live at its start: it or a later segment can use them.
    pub fn live_in(&self) -> Depth {
        self.live_in
    }

    /// Whether it leaves the top of the integer stack as it finds it, so that its code is the same for any small
    /// `live_out`.
    pub fn preserves_stack(&self) -> bool {
        self.preserves_stack
    }

    /// The result of the instruction that is added next.
    #[inline]
    pub(crate) fn next_value(&self) -> Value {
        Value::of(InstId(self.insts.len() as u32))
    }

    /// What computes a value.
    #[inline]
    pub fn op(&self, value: Value) -> Op {
        value.inst().map_or(Op::Constant(value.0 >> 1), |id| self.insts[id.index()].op)
    }

    /// The operator and the operands that compute a value, if that is how it comes about.
    #[inline(always)]
    pub fn applied(&self, value: Value) -> Option<(Operator, Value, Value)> {
        if let Op::Apply(operator, a, b) = self.insts[value.inst()?.index()].op {
            Some((operator, a, b))
        } else {
            None
        }
    }

    /// The number that a value stands for, if it is a constant.
    #[inline(always)]
    pub fn constant(&self, value: Value) -> Option<i32> {
        let Some(id) = value.inst() else { return Some(value.0 >> 1) };
        if let Op::Constant(constant) = self.insts[id.index()].op { Some(constant) } else { None }
    }

    /// The numbers that a value can be.
    #[inline(always)]
    pub fn range(&self, value: Value) -> Range {
        let Some(id) = value.inst() else { return Range::of(value.0 >> 1) };
        // Field by field, as it has often just been written: one wider load would wait for those stores to
        // retire.
        let Range { min, max, step } = self.insts[id.index()].range;
        Range { min, max, step }
    }
}
