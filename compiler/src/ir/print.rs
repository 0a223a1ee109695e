//! Listings of the IR. The alternate form, `{:#}`, adds each value's range.

use std::fmt;

use super::{Arm, Op, Program, Value};
use crate::tally::Tally;

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Results are numbered afresh, so that a listing does not show what was removed.
        let mut numbers = vec![usize::MAX; self.insts.len()];
        for (number, (id, _)) in self.body().filter(|(_, inst)| inst.op.has_result()).enumerate() {
            numbers[id.index()] = number;
        }
        let name = |value: Value| match value.inst() {
            Some(id) => format!("v{}", numbers[id.index()]),
            None => self.range(value).min.to_string(),
        };
        let charge = |f: &mut fmt::Formatter<'_>, depth: usize, arm: Arm| match self.cost(arm) {
            Tally::ZERO => Ok(()),
            cost => writeln!(f, "{}charge {cost:?}", indent(depth)),
        };

        charge(f, 0, Arm::TOP)?;
        let mut depth = 0;
        let mut body = self.body().peekable();
        while let Some((id, inst)) = body.next() {
            let text = match inst.op {
                Op::If(branch, condition) => {
                    writeln!(f, "{}if {}", indent(depth), name(condition))?;
                    depth += 1;
                    charge(f, depth, branch.arm(true))?;
                    continue;
                }
                Op::Else(branch) => {
                    let is_empty = body.peek().is_some_and(|(_, next)| next.op == Op::End(branch));
                    if !is_empty || self.cost(branch.arm(false)) != Tally::ZERO {
                        writeln!(f, "{}else", indent(depth - 1))?;
                        charge(f, depth, branch.arm(false))?;
                    }
                    continue;
                }
                Op::End(_) => {
                    depth -= 1;
                    "end".to_owned()
                }
                Op::Constant(constant) => constant.to_string(),
                Op::Apply(operator, a, _) if operator.is_unary() => {
                    format!("{} {}", operator.name(), name(a))
                }
                Op::Apply(operator, a, b) => format!("{} {}, {}", operator.name(), name(a), name(b)),
                Op::Near(true, operands) => format!("near {}", operands.map(name).join(", ")),
                Op::Near(false, operands) => format!("not_near {}", operands.map(name).join(", ")),
                Op::Load(cell) => format!("load {cell}"),
                Op::LoadAt(address) => format!("load [{}]", name(address)),
                Op::Store(cell, value) => format!("store {cell}, {}", name(value)),
                Op::StoreAt { address, value, flags } => {
                    format!(
                        "store{} [{}], {}",
                        if flags { "_and_flag" } else { "" },
                        name(address),
                        name(value)
                    )
                }
                Op::StoreSpilled { word, .. } => format!("spilled {}", word.token()),
                Op::Flag(cell) => format!("flag {cell}"),
                Op::Push(value) => format!("push {}", name(value)),
                Op::Pop => "pop".to_owned(),
                Op::Keep(count) => format!("keep {count}"),
                Op::Swap => "swap".to_owned(),
                Op::Over => "over".to_owned(),
                Op::Phi(taken, skipped) => format!("phi {}, {}", name(taken), name(skipped)),
            };
            f.write_str(&indent(depth))?;
            match (inst.op.has_result(), f.alternate()) {
                (true, true) => writeln!(f, "{} = {text}  ; {:?}", name(Value::of(id)), inst.range)?,
                (true, false) => writeln!(f, "{} = {text}", name(Value::of(id)))?,
                (false, _) => writeln!(f, "{text}")?,
            }
        }
        Ok(())
    }
}

fn indent(depth: usize) -> String {
    "    ".repeat(depth)
}
