//! The one table of opcodes. The emitter, the printer and the interpreter's handlers all derive from it.
//!
//! An opcode is an [`Action`] on the result of an [`Operation`] on two [`Source`]s. A few opcodes are enough
//! to run anything. The others are *fused*: each does the work of several of those, and the emitter uses
//! whichever it finds here. They are the forms that real and evolved genomes use most: see
//! `docs/compiler.md`.

use crate::ir::Operator::{self, *};

/// What an instruction does with its result. `target` is the instruction's field of that name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Puts it in the accumulator, and in register `target`.
    Set,
    /// Skips `target` instructions unless it is 0.
    JumpIf,
    /// Skips `target` instructions if it is 0.
    JumpUnless,
    /// Writes it to a cell and pays a charge, both of which `target` names.
    Store,
    /// The same, after wrapping it into a cell's range.
    StoreWrapped,
    /// Writes it, wrapped, at the address in the accumulator, and pays charge number `target`.
    StoreAt,
    /// The same, and raises that cell's tie flag if it has one.
    StoreAtAndFlag,
    /// Does store word number `target` on the spill stack. The result is the word's position.
    StoreSpilled,
    /// Raises the tie flags that it has bits for.
    Flag,
    /// Pushes it onto the spill stack.
    Push,
    /// Keeps only that many values on the spill stack.
    Keep,
    /// `swap`, on the spill stack.
    Swap,
    /// `over`, on the spill stack.
    Over,
    /// Pays charge number `target`.
    Charge,
    /// Skips `target` instructions.
    Jump,
    /// Ends the run.
    Return,
}

/// How an instruction gets its result from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The left operand, or 0 if there is none.
    Copy,
    /// The content of the cell that the left operand reaches.
    Fetch,
    /// The top of the spill stack, which it takes.
    Pop,
    /// `~=`, with the third operand in register `target`.
    Near,
    /// `!~=`, likewise.
    NotNear,
    /// An operator of the IR.
    Apply(Operator),
}

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// There is none.
    None,
    /// In the accumulator.
    Acc,
    /// In a register.
    Reg,
    /// In the instruction.
    Imm,
    /// In a cell, which the instruction names by its slot.
    Cell,
}

impl Source {
    /// Whether the operand takes room in the instruction.
    #[inline]
    pub const fn is_encoded(self) -> bool {
        matches!(self, Source::Reg | Source::Imm | Source::Cell)
    }
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the types say it")]
pub struct Opcode {
    pub action: Action,
    pub operation: Operation,
    pub left: Source,
    pub right: Source,
}

type Form = (Source, Source);

const NOTHING: Form = (Source::None, Source::None);
const A: Form = (Source::Acc, Source::None);
const R: Form = (Source::Reg, Source::None);
const I: Form = (Source::Imm, Source::None);
const C: Form = (Source::Cell, Source::None);
const AR: Form = (Source::Acc, Source::Reg);
const AI: Form = (Source::Acc, Source::Imm);
const AC: Form = (Source::Acc, Source::Cell);
const RI: Form = (Source::Reg, Source::Imm);
const II: Form = (Source::Imm, Source::Imm);
const IA: Form = (Source::Imm, Source::Acc);
const CA: Form = (Source::Cell, Source::Acc);
const CI: Form = (Source::Cell, Source::Imm);
const IC: Form = (Source::Imm, Source::Cell);
const CC: Form = (Source::Cell, Source::Cell);

/// With these and every operator in the form [`A`] or [`AR`], any program can be emitted.
const PLAIN: &[(Action, Operation, &[Form])] = &[
    (Action::Return, Operation::Copy, &[NOTHING]),
    (Action::Jump, Operation::Copy, &[NOTHING]),
    (Action::Charge, Operation::Copy, &[NOTHING]),
    (Action::Swap, Operation::Copy, &[NOTHING]),
    (Action::Over, Operation::Copy, &[NOTHING]),
    (Action::Keep, Operation::Copy, &[I]),
    (Action::Set, Operation::Copy, &[R, I, C]),
    (Action::Set, Operation::Fetch, &[A, C]),
    (Action::Set, Operation::Pop, &[NOTHING]),
    (Action::Set, Operation::Near, &[AR]),
    (Action::Set, Operation::NotNear, &[AR]),
    (Action::JumpIf, Operation::Copy, &[A, R]),
    (Action::JumpUnless, Operation::Copy, &[A, R]),
    (Action::Store, Operation::Copy, &[A, R, I, C]),
    (Action::StoreWrapped, Operation::Copy, &[A, R]),
    (Action::StoreAt, Operation::Copy, &[R, I, C]),
    (Action::StoreAtAndFlag, Operation::Copy, &[R, I, C]),
    (Action::StoreSpilled, Operation::Copy, &[I]),
    (Action::Flag, Operation::Copy, &[I]),
    (Action::Push, Operation::Copy, &[A, R, I, C]),
];

const FUSED: &[(Action, &[Operator], &[Form])] = &[
    (Action::JumpIf, &[Eq, Ne, Lt, Le, Gt, Ge], &[CI, CC, AI, AC, AR, RI]),
    (Action::Set, &[Eq, Ne, Lt, Gt, Ge], &[CI, CC, AI]),
    (Action::Set, &[Add, Mul], &[CI, CC, AI, AC, RI]),
    (Action::Set, &[Min, Max, Div, Mod], &[CI, AI, AC]),
    (Action::Set, &[Sub], &[CC, AC, IC, IA, CA]),
    (Action::Set, &[LossyAdd, SaturatingMul], &[AI, AC]),
    (Action::Set, &[BitAnd], &[CI, AI]),
    (Action::Set, &[Angle], &[CC, AC]),
    (Action::Set, &[Dist], &[CC]),
    (Action::Set, &[Rnd], &[AI, CI, II]),
    (Action::Set, &[RndCell], &[CI]),
    (Action::Set, &[Sign, Abs], &[C]),
    (Action::StoreWrapped, &[Add], &[CI, CC, AI, AC]),
    (Action::StoreWrapped, &[Sub], &[CC, IC]),
    (Action::StoreWrapped, &[Mul, Max], &[AI]),
    (Action::Store, &[Add, Mul, Min, Max], &[AI]),
    (Action::Store, &[Rnd], &[II]),
    (Action::Store, &[Gene], &[I]),
    (Action::Store, &[Angle], &[CC]),
];

const OPERATIONS: usize = 5 + Operator::ALL.len();
const SOURCES: usize = Source::Cell as usize + 1;
const KEYS: usize = (Action::Return as usize + 1) * OPERATIONS * SOURCES * SOURCES;
const NO_CODE: u8 = u8::MAX;

struct Table {
    opcodes: [Opcode; 256],
    codes: [u8; KEYS],
    count: usize,
}

static TABLE: Table = Table::new();

/// The opcode of each code. Those that are not in use return.
pub const OPCODES: [Opcode; 256] = Table::new().opcodes;

impl Table {
    const fn new() -> Table {
        let unused = Opcode::bare(Action::Return);
        let mut table = Table { opcodes: [unused; _], codes: [NO_CODE; _], count: 0 };
        let mut rest = PLAIN;
        while let [(action, operation, forms), others @ ..] = rest {
            table.add(*action, *operation, forms);
            rest = others;
        }
        let mut rest = Operator::ALL;
        while let [operator, others @ ..] = rest {
            table.add(
                Action::Set,
                Operation::Apply(*operator),
                if operator.is_unary() { &[A] } else { &[AR] },
            );
            rest = others;
        }
        let mut rest = FUSED;
        while let [(action, operators, forms), others @ ..] = rest {
            let mut operators = *operators;
            while let [operator, others @ ..] = operators {
                table.add(*action, Operation::Apply(*operator), forms);
                operators = others;
            }
            rest = others;
        }
        table
    }

    const fn add(&mut self, action: Action, operation: Operation, mut forms: &[Form]) {
        while let [(left, right), others @ ..] = forms {
            let opcode = Opcode { action, operation, left: *left, right: *right };
            assert!(self.count < NO_CODE as usize, "too many opcodes");
            assert!(self.codes[opcode.key()] == NO_CODE, "an opcode is listed twice");
            self.opcodes[self.count] = opcode;
            self.codes[opcode.key()] = self.count as u8;
            self.count += 1;
            forms = others;
        }
    }
}

impl Opcode {
    /// An action that needs no result.
    pub(super) const fn bare(action: Action) -> Opcode {
        Opcode { action, operation: Operation::Copy, left: Source::None, right: Source::None }
    }

    /// Whether two operands share the instruction, with 16 bits each. One alone has all 32.
    #[inline]
    pub const fn is_packed(self) -> bool {
        self.left.is_encoded() && self.right.is_encoded()
    }

    /// The opcode's place in [`OPCODES`], if it has one.
    #[inline]
    pub(super) fn code(self) -> Option<u8> {
        Some(TABLE.codes[self.key()]).filter(|&code| code != NO_CODE)
    }

    pub(super) fn of(code: u8) -> Opcode {
        TABLE.opcodes[usize::from(code)]
    }

    #[inline]
    const fn key(self) -> usize {
        let operation = match self.operation {
            Operation::Copy => 0,
            Operation::Fetch => 1,
            Operation::Pop => 2,
            Operation::Near => 3,
            Operation::NotNear => 4,
            Operation::Apply(operator) => 5 + operator as usize,
        };
        ((self.action as usize * OPERATIONS + operation) * SOURCES + self.left as usize) * SOURCES
            + self.right as usize
    }
}
