//! The rules that every program keeps, whichever passes made it. The back ends rely on them.

use super::{Arm, BranchId, InstId, Op, Operator, Program, Value};
use crate::arithmetic::CELL_LIMIT;

impl Program {
    /// Checks nesting, dominance and operand ranges. An error is a fault of the compiler, never of the DNA.
    pub fn verify(&self) -> Result<(), String> {
        let mut open = vec![false; self.costs.len()];
        open[Arm::TOP.index()] = true;
        let homes = vec![None; self.insts.len()];
        let mut verifier = Verifier { program: self, homes, open, arms: vec![Arm::TOP], merged: None };
        for (id, inst) in self.body() {
            verifier
                .check(id, inst.op)
                .map_err(|rule| format!("{:?}, from token {}: {rule}", inst.op, inst.token))?;
        }
        require(self.body.is_sorted_by(|a, b| a < b), "ids must rise")?;
        Ok(require(verifier.arms == [Arm::TOP], "a branch is left open")?)
    }
}

struct Verifier<'a> {
    program: &'a Program,
    /// By instruction, the arm in which its result has been defined.
    homes: Vec<Option<Arm>>,
    open: Vec<bool>,
    arms: Vec<Arm>,
    /// The branch that a phi would belong to.
    merged: Option<BranchId>,
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

impl Verifier<'_> {
    fn check(&mut self, id: InstId, op: Op) -> Verdict {
        if let Op::Phi(taken, skipped) = op {
            let branch = self.merged.ok_or("a phi must follow the end of its branch")?;
            let reaches =
                |value, taken| self.is_visible(value) || self.home(value) == Some(branch.arm(taken));
            require(
                reaches(taken, true) && reaches(skipped, false),
                "an operand does not reach its arm's end",
            )?;
        } else {
            self.merged = None;
            let mut dominated = true;
            op.for_each_operand(|value| dominated &= self.is_visible(value));
            require(dominated, "an operand does not dominate its use")?;
        }
        self.check_ranges(op)?;
        match op {
            Op::If(branch, _) => {
                let parent = self.program.parents[branch.0 as usize];
                require(self.arms.last() == Some(&parent), "the branch lies outside its parent")?;
                self.enter(branch.arm(true));
            }
            Op::Else(branch) => {
                self.leave(branch.arm(true))?;
                self.enter(branch.arm(false));
            }
            Op::End(branch) => {
                self.leave(branch.arm(false))?;
                self.merged = Some(branch);
            }
            _ if op.has_result() => self.homes[id.index()] = self.arms.last().copied(),
            _ => {}
        }
        Ok(())
    }

    fn check_ranges(&self, op: Op) -> Verdict {
        let range = |value| self.program.range(value);
        match op {
            Op::If(_, condition) => require(range(condition).is_boolean(), "a condition must be a boolean"),
            Op::Apply(Operator::And | Operator::Or, a, b) => {
                require(range(a).is_boolean() && range(b).is_boolean(), "logic takes booleans")
            }
            Op::Apply(Operator::Rnd | Operator::RndCell, _, position) => {
                require(position.inst().is_none(), "a draw's position must be a constant")
            }
            Op::Apply(operator, _, b) if operator.is_unary() => {
                require(b == Value::ZERO, "it takes one operand")
            }
            Op::Store(_, value) | Op::StoreAt { value, .. } => {
                require(range(value).magnitude() <= CELL_LIMIT, "the value may not fit in a cell")
            }
            _ => Ok(()),
        }
    }

    fn home(&self, value: Value) -> Option<Arm> {
        value.inst().map_or(Some(Arm::TOP), |id| self.homes[id.index()])
    }

    fn is_visible(&self, value: Value) -> bool {
        self.home(value).is_some_and(|arm| self.open[arm.index()])
    }

    fn enter(&mut self, arm: Arm) {
        self.open[arm.index()] = true;
        self.arms.push(arm);
    }

    fn leave(&mut self, arm: Arm) -> Verdict {
        self.open[arm.index()] = false;
        require(self.arms.pop() == Some(arm), "branches must nest")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::{Passes, compile};
    use crate::{BotFile, Cell};

    /// The complaint about a sound program, once its last instruction is replaced.
    fn complaint(last: impl Fn(&dyn Fn(Op) -> Value) -> Op) -> String {
        let bot = BotFile::parse("cond *.eye5 0 > start *.nrg *.body add .up store cond").unwrap();
        let mut program = compile(bot.dna(), Passes::ALL);
        let op = last(&|op| Value::of(program.body().find(|(_, inst)| inst.op == op).unwrap().0));
        let id = *program.body.last().unwrap();
        program.insts[id.index()].op = op;
        program.verify().unwrap_err()
    }

    #[test]
    fn each_broken_rule_is_named() {
        assert!(complaint(|find| Op::Push(find(Op::Load(Cell::NRG)))).contains("dominate"));
        assert!(complaint(|find| Op::Phi(Value::ZERO, find(Op::Load(Cell::NRG)))).contains("reach"));
        assert!(complaint(|find| Op::If(BranchId(0), find(Op::Load(Cell::EYE5)))).contains("boolean"));
        assert!(complaint(|_| Op::Store(Cell::UP, Value::small(32_001))).contains("fit"));
        assert!(complaint(|_| Op::End(BranchId(0))).contains("nest"));
        assert!(complaint(|_| Op::If(BranchId(0), Value::ONE)).contains("left open"));
    }
}
