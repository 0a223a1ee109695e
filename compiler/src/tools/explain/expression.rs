//! Values as infix expressions, with no more brackets than they need.

use std::collections::HashMap;

use super::leftovers::Leftovers;
use super::naming::Naming;
use crate::ir::{InstId, Op, Operator, Program, Value};
use crate::tools::is_plain_name;
use crate::{BotFile, Cell, Class, Sysvar};

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Or,
    And,
    Not,
    Comparison,
    Bits,
    Sum,
    Product,
    Atom,
}

pub(super) struct Text {
    pub(super) text: String,
    level: Level,
}

impl Text {
    fn atom(text: String) -> Text {
        Text { text, level: Level::Atom }
    }

    /// In brackets, unless it binds at least this tightly.
    pub(super) fn at(self, level: Level) -> String {
        if self.level >= level { self.text } else { format!("({})", self.text) }
    }

    pub(super) fn and(self, other: Text) -> Text {
        Text { text: format!("{} and {}", self.at(Level::And), other.at(Level::And)), level: Level::And }
    }
}

pub(super) struct Printer<'a> {
    pub(super) program: &'a Program,
    pub(super) leftovers: Leftovers,
    naming: Naming,
    /// The names that the file has defined for the cells that it reads or stores to.
    names: HashMap<Cell, String>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(program: &'a Program, file: &BotFile, source: &str) -> Printer<'a> {
        let tokens = crate::tools::tokens_that_run(file.dna());
        let (mut names, mut cells) = (HashMap::new(), HashMap::new());
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.class() <= Class::Read) {
            let is_cell =
                token.class() == Class::Read || tokens.get(index + 1).is_some_and(|next| next.is_store());
            let word = &source[file.token_span(index).unwrap_or_default()];
            let Some(name) = word.trim_start_matches('*').strip_prefix('.').filter(|_| is_cell) else {
                continue;
            };
            let cell = Cell::wrapping(token.value().into());
            // No name may stand for two cells, or pass for another thing.
            if Sysvar::named(name).is_some() || token.value() == 0 || !is_distinct(name) {
                continue;
            }
            if *cells.entry(name).or_insert(cell) == cell {
                names.entry(cell).or_insert_with(|| name.to_owned());
            }
        }
        let leftovers = Leftovers::new(program);
        Printer { program, naming: Naming::new(program, &leftovers), leftovers, names }
    }

    /// A cell with two sysvars always goes by the one that the manual uses.
    fn cell_name(&self, cell: Cell) -> Option<&str> {
        const USUAL: [&str; 8] =
            ["aimdx", "aimsx", "velup", "ypos", "refvelup", "strvenom", "strpoison", "light"];
        let usual = || USUAL.into_iter().find(|name| Sysvar::named(name).is_some_and(|it| it.cell() == cell));
        self.names.get(&cell).map(String::as_str).or_else(usual).or(cell.name())
    }

    pub(super) fn cell(&self, cell: Cell) -> String {
        self.cell_name(cell).map_or_else(|| format!("mem[{}]", cell.address()), str::to_owned)
    }

    /// A value that serves as an address. A cell's address is its name after a dot, as in DNA.
    pub(super) fn address(&self, value: Value) -> Text {
        let named = |value| {
            let address = self.program.constant(value).filter(|address| (1..=1000).contains(address))?;
            Some(format!(".{}", self.cell_name(Cell::wrapping(address))?))
        };
        match self.inline(value) {
            _ if let Some(name) = named(value) => Text::atom(name),
            Some(Op::Apply(Operator::Mul | Operator::SaturatingMul, a, b)) => {
                let [left, right] = match [a, b].map(|factor| self.program.constant(factor).is_some()) {
                    [false, true] => [self.value(a), self.address(b)],
                    _ => [self.address(a), self.value(b)],
                };
                Text {
                    text: format!("{} * {}", left.at(Level::Product), right.at(Level::Atom)),
                    level: Level::Product,
                }
            }
            _ => self.value(value),
        }
    }

    /// A value that is stored in a cell, or compared with it.
    pub(super) fn content(&self, cell: Cell, value: Value) -> Text {
        const HOLD_ADDRESSES: [Cell; 7] =
            [Cell::SHOOT, Cell::SHFLAV, Cell::MEMLOC, Cell::TMEMLOC, Cell::TIELOC, Cell::PLOC, Cell::VLOC];
        if HOLD_ADDRESSES.contains(&cell) { self.address(value) } else { self.value(value) }
    }

    /// The name of an instruction's result, if it has a line of its own.
    pub(super) fn name(&self, id: InstId) -> Option<String> {
        self.naming.numbers[id.index()].map(|number| format!("${number}"))
    }

    /// What computes a value that is spelt out.
    pub(super) fn inline(&self, value: Value) -> Option<Op> {
        value
            .inst()
            .is_none_or(|id| self.naming.numbers[id.index()].is_none())
            .then(|| self.program.op(value))
    }

    pub(super) fn value(&self, value: Value) -> Text {
        value.inst().and_then(|id| self.name(id)).map_or_else(|| self.definition(value), Text::atom)
    }

    pub(super) fn negation(&self, condition: Value) -> Text {
        match self.inline(condition) {
            Some(Op::Apply(Operator::Eq, a, Value::ZERO)) if self.is_condition(a) => self.value(a),
            Some(Op::Apply(operator, a, b)) if let Some(opposite) = operator.negated() => {
                self.operation(opposite, a, b)
            }
            _ => Text { text: format!("not {}", self.value(condition).at(Level::Atom)), level: Level::Not },
        }
    }

    /// A value spelt out, even if it has a name.
    pub(super) fn definition(&self, value: Value) -> Text {
        match self.program.op(value) {
            Op::Constant(constant) => Text::atom(constant.to_string()),
            Op::Load(cell) => Text::atom(self.cell(cell)),
            Op::LoadAt(address) => Text::atom(format!("mem[{}]", self.address(address).text)),
            Op::Near(true, operands) => self.call("near", &operands),
            Op::Near(false, operands) => self.call("not_near", &operands),
            Op::Apply(operator, a, b) => self.operation(operator, a, b),
            // Lowering makes these only for a boolean that one arm leaves, with 0 for the other.
            Op::Phi(taken, skipped) => {
                let condition = self.condition_of(value);
                match skipped {
                    Value::ZERO => self.value(condition).and(self.value(taken)),
                    _ => self.negation(condition).and(self.value(skipped)),
                }
            }
            _ => Text::atom(place_name(
                value.inst().and_then(|id| self.leftovers.pops.get(&id.index())).map_or(0, |pop| pop.0),
            )),
        }
    }

    /// That of the branch that a `Phi` stands after.
    fn condition_of(&self, phi: Value) -> Value {
        phi.inst().map_or(Value::ONE, |id| self.naming.conditions[id.index()])
    }

    fn is_condition(&self, value: Value) -> bool {
        matches!(self.program.op(value), Op::Near(..) | Op::Phi(..))
            || self.program.applied(value).is_some_and(|(operator, ..)| {
                operator.is_comparison() || matches!(operator, Operator::And | Operator::Or | Operator::Close)
            })
    }

    fn operation(&self, operator: Operator, a: Value, b: Value) -> Text {
        use Operator::*;
        let infix = |a: Value, sign: &str, b: Text, level: Level| {
            let (left, right) = match level {
                Level::Or | Level::And => (level, level),
                Level::Sum => (Level::Sum, Level::Product),
                Level::Product => (Level::Product, Level::Atom),
                Level::Comparison => (Level::Sum, Level::Sum),
                _ => (Level::Atom, Level::Atom),
            };
            Text { text: format!("{} {sign} {}", self.value(a).at(left), b.at(right)), level }
        };
        let (sign, level) = match operator {
            Eq if b == Value::ZERO && self.is_condition(a) => return self.negation(a),
            // Bots without conditions add them up for "or".
            Ne if let (Value::ZERO, Some(Op::Apply(Add, x, y))) = (b, self.inline(a))
                && [x, y].iter().all(|&term| self.program.range(term).min >= 0) =>
            {
                let [x, y] = [x, y].map(|term| {
                    if self.is_condition(term) { self.value(term) } else { self.operation(Ne, term, b) }
                });
                return Text { text: format!("{} or {}", x.text, y.text), level: Level::Or };
            }
            And if matches!(self.inline(b), Some(Op::Phi(_, Value::ZERO))) && self.condition_of(b) == a => {
                return self.value(b);
            }
            // After a gene that may leave a condition, each later one is worked out for both cases.
            Or if let (Some(Op::Apply(And, met, x)), Some(Op::Apply(And, unmet, y))) =
                (self.inline(a), self.inline(b))
                && self.inline(unmet) == Some(Op::Apply(Eq, met, Value::ZERO))
                && self.value(x).text == self.value(y).text =>
            {
                return self.value(x);
            }
            Eq | Ne if let (Some(Op::Load(cell)), Some(1..)) = (self.inline(a), self.program.constant(b)) => {
                return infix(
                    a,
                    if operator == Eq { "==" } else { "!=" },
                    self.content(cell, b),
                    Level::Comparison,
                );
            }
            Ne if self.is_condition(a) && self.is_condition(b) => ("xor", Level::Comparison),
            Sub if a == Value::ZERO => {
                return Text { text: format!("-{}", self.value(b).at(Level::Atom)), level: Level::Product };
            }
            Add | BitAdd | WrapAdd if let Some(constant @ ..0) = self.program.constant(b) => {
                return infix(a, "-", Text::atom(constant.unsigned_abs().to_string()), Level::Sum);
            }
            Add | LossyAdd | BitAdd | WrapAdd => ("+", Level::Sum),
            Sub | LossySub => ("-", Level::Sum),
            Mul | SaturatingMul => ("*", Level::Product),
            Div => ("/", Level::Product),
            Mod => ("%", Level::Product),
            BitAnd => ("&", Level::Bits),
            BitOr => ("|", Level::Bits),
            BitXor => ("^", Level::Bits),
            Halve => return infix(a, ">>", self.value(Value::ONE), Level::Bits),
            Eq => ("==", Level::Comparison),
            Ne => ("!=", Level::Comparison),
            Lt => ("<", Level::Comparison),
            Le => ("<=", Level::Comparison),
            Gt => (">", Level::Comparison),
            Ge => (">=", Level::Comparison),
            And => ("and", Level::And),
            Or => ("or", Level::Or),
            Rnd => return self.call("rnd", &[a]),
            RndCell => return self.call("rndstore", &[a]),
            Sign => return self.call("sgn", &[a]),
            Sqr => return self.call("sqrt", &[a]),
            _ => return self.call(operator.name(), &[a, b][..if operator.is_unary() { 1 } else { 2 }]),
        };
        infix(a, sign, self.value(b), level)
    }

    fn call(&self, function: &str, operands: &[Value]) -> Text {
        let operands: Vec<String> = operands.iter().map(|&operand| self.value(operand).text).collect();
        Text::atom(format!("{function}({})", operands.join(", ")))
    }
}

/// Whether a defined name cannot be taken for a number, a difference or a word of the rules.
fn is_distinct(name: &str) -> bool {
    is_plain_name(name)
        && name.starts_with(char::is_alphabetic)
        && !name.contains('-')
        && !["and", "or", "xor", "not", "if", "else", "mem"].contains(&name)
        && name.strip_prefix("stack").is_none_or(|rest| rest.parse::<u8>().is_err())
}

/// A place of the stack, counted from 0 at the top.
pub(super) fn place_name(place: usize) -> String {
    format!("stack{}", place + 1)
}
