//! Instructions as statements, and branches as `if` and `else`.

use std::fmt::Write;
use std::ops::RangeInclusive;

use super::expression::{Printer, Text};
use crate::ir::{Inst, InstId, Op, Operator, Value};

/// An `if` with one statement is written on one line, if that is no longer than this.
const WIDTH: usize = 100;

pub(super) struct Rule {
    /// One gene, or one and its `else`.
    pub(super) genes: RangeInclusive<usize>,
    form: Form,
}

enum Form {
    Statement(String),
    If(Text, [Vec<Rule>; 2]),
}

pub(super) fn rules(printer: &Printer<'_>, gene_of: &dyn Fn(u16) -> usize) -> Vec<Rule> {
    arm(printer, gene_of, &mut printer.program.body())
}

/// Takes instructions up to the end of the present arm. Branches nest no deeper than gene, gate and address.
fn arm(
    printer: &Printer<'_>,
    gene_of: &dyn Fn(u16) -> usize,
    insts: &mut dyn Iterator<Item = (InstId, &Inst)>,
) -> Vec<Rule> {
    let mut rules = Vec::new();
    while let Some((id, inst)) = insts.next() {
        let gene = gene_of(inst.token);
        match inst.op {
            Op::Else(_) | Op::End(_) => break,
            Op::If(_, condition) => {
                let arms = [(); 2].map(|()| arm(printer, gene_of, insts));
                let last = arms.iter().flatten().map(|rule| *rule.genes.end()).max();
                rules.extend(
                    last.map(|last| Rule { genes: gene..=last, form: branch(printer, condition, arms) }),
                );
            }
            op => {
                let form = statement(printer, id, op).map(Form::Statement);
                rules.extend(form.map(|form| Rule { genes: gene..=gene, form }));
            }
        }
    }
    rules
}

fn branch(printer: &Printer<'_>, condition: Value, mut arms: [Vec<Rule>; 2]) -> Form {
    let condition = if arms[0].is_empty() {
        arms.swap(0, 1);
        printer.negation(condition)
    } else {
        printer.value(condition)
    };
    let is_nest = arms[1].is_empty() && arms[0].len() == 1;
    let is_plain_if =
        |rule: &mut Rule| is_nest && matches!(&rule.form, Form::If(_, arms) if arms[1].is_empty());
    match arms[0].pop_if(is_plain_if) {
        Some(Rule { form: Form::If(inner, arms), .. }) => Form::If(condition.and(inner), arms),
        _ => Form::If(condition, arms),
    }
}

fn statement(printer: &Printer<'_>, id: InstId, op: Op) -> Option<String> {
    // Every store wraps its value into a cell's range, so that goes without saying.
    let unwrapped = |value| {
        if let Some(Op::Apply(Operator::Wrap, inner, _)) = printer.inline(value) { inner } else { value }
    };
    let assign = |place: String, value: Value| match printer.inline(unwrapped(value)) {
        Some(Op::Apply(operator @ (Operator::Add | Operator::Sub), old, step))
            if printer.value(old).text == place =>
        {
            let (adds, step) = match printer.program.constant(step) {
                Some(step @ ..0) => (operator == Operator::Sub, step.unsigned_abs().to_string()),
                _ => (operator == Operator::Add, printer.value(step).text),
            };
            format!("{place} {}= {step}", if adds { '+' } else { '-' })
        }
        _ => format!("{place} = {}", printer.value(unwrapped(value)).text),
    };
    Some(match op {
        _ if let Some(name) = printer.name(id) => {
            format!("{name} = {}", printer.definition(Value::of(id)).text)
        }
        Op::Store(cell, value) => assign(printer.cell(cell), value),
        Op::StoreAt { address, value, .. } => assign(format!("mem[{}]", printer.value(address).text), value),
        Op::Push(value) => format!("push({})", printer.value(value).text),
        Op::Pop => "pop()".to_owned(),
        Op::Keep(count) => format!("keep({count})"),
        Op::Swap => "swap()".to_owned(),
        Op::Over => "over()".to_owned(),
        Op::StoreSpilled { word, .. } => format!("{}()", word.token()),
        _ => return None,
    })
}

impl Rule {
    pub(super) fn write(&self, text: &mut String, depth: usize) {
        let indent = "    ".repeat(depth);
        let (condition, arms) = match &self.form {
            Form::Statement(statement) => return text.push_str(&format!("{indent}{statement}\n")),
            Form::If(condition, arms) => (condition, arms),
        };
        for (head, arm) in
            [format!("{indent}if {}:", condition.text), format!("{indent}else:")].iter().zip(arms)
        {
            match &arm[..] {
                [] => {}
                [Rule { form: Form::Statement(only), .. }] if head.len() + only.len() < WIDTH => {
                    _ = writeln!(text, "{head} {only}");
                }
                rules => {
                    _ = writeln!(text, "{head}");
                    rules.iter().for_each(|rule| rule.write(text, depth + 1));
                }
            }
        }
    }
}
