//! Instructions as statements, and branches as `if` and `else`.

use std::fmt::Write;
use std::ops::RangeInclusive;

use super::expression::{Printer, Text, place_name};
use super::leftovers::{Change, Source};
use crate::Cell;
use crate::ir::{Inst, InstId, Op, Operator, Value};
use crate::stores::Pops;

/// An `if` with one statement is written on one line, if that is no longer than this. Longer lines are wrapped.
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
    let (mut rules, mut last_gene) = (Vec::new(), 0);
    while let Some((id, inst)) = insts.next() {
        let gene = gene_of(inst.token);
        if let Some(change) =
            printer.leftovers.changes.get(&id.index()).and_then(|it| assignment(printer, it))
        {
            rules.push(Rule { genes: last_gene..=last_gene, form: Form::Statement(change) });
        }
        last_gene = if inst.op.uses_stack() { gene } else { last_gene };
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

/// As in `stack1, stack2 = 140, stack1`. Where many values only move up or down, `stack3…` stands for all from there on.
fn assignment(printer: &Printer<'_>, change: &Change) -> Option<String> {
    let source = |place| match change.source(place) {
        Source::Value(value) => printer.value(value).text,
        Source::Place(from) => place_name(from),
    };
    let (mut own, moved): (Vec<_>, Vec<_>) = change.places().partition(|&place| place < change.pushed.len());
    let is_abridged = moved.len() > 2;
    own.extend(moved.iter().take(if is_abridged { 1 } else { 2 }));
    let [places, sources] = [&place_name as &dyn Fn(usize) -> String, &source]
        .map(|text| Vec::from_iter(own.iter().map(|&place| text(place))).join(", "));
    let (more, more_sources) =
        (if is_abridged { "…" } else { "" }, if is_abridged && change.kept.is_none() { "…" } else { "" });
    (!own.is_empty()).then(|| format!("{places}{more} = {sources}{more_sources}"))
}

fn statement(printer: &Printer<'_>, id: InstId, op: Op) -> Option<String> {
    // Every store wraps its value into a cell's range, so that goes without saying.
    let unwrapped = |value| {
        if let Some(Op::Apply(Operator::Wrap, inner, _)) = printer.inline(value) { inner } else { value }
    };
    let assign = |place: String, cell: Option<Cell>, value: Value| match printer.inline(unwrapped(value)) {
        Some(Op::Apply(operator @ (Operator::Add | Operator::Sub), old, step))
            if printer.value(old).text == place =>
        {
            let (adds, step) = match printer.program.constant(step) {
                Some(step @ ..0) => (operator == Operator::Sub, step.unsigned_abs().to_string()),
                _ => (operator == Operator::Add, printer.value(step).text),
            };
            format!("{place} {}= {step}", if adds { '+' } else { '-' })
        }
        _ => {
            let value = unwrapped(value);
            format!(
                "{place} = {}",
                cell.map_or_else(|| printer.value(value), |cell| printer.content(cell, value)).text
            )
        }
    };
    Some(match op {
        _ if let Some(name) = printer.name(id) => {
            format!("{name} = {}", printer.definition(Value::of(id)).text)
        }
        Op::Store(cell, value) => assign(printer.cell(cell), Some(cell), value),
        Op::StoreAt { address, value, .. } => {
            assign(format!("mem[{}]", printer.address(address).text), None, value)
        }
        Op::Swap if printer.leftovers.is_needed[id.index()] => "swap(stack1, stack2)".to_owned(),
        Op::StoreSpilled { word, .. } if word.pops() == Pops::Never => {
            format!("{}(mem[stack1])", word.token())
        }
        Op::StoreSpilled { word, .. } => format!("{}(mem[stack1], stack2)", word.token()),
        _ => return None,
    })
}

impl Rule {
    pub(super) fn write(&self, text: &mut String, depth: usize) {
        let indent = "    ".repeat(depth);
        let (condition, arms) = match &self.form {
            Form::Statement(statement) => return wrap(text, &indent, statement),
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
                    wrap(text, &indent, head.trim_start());
                    rules.iter().for_each(|rule| rule.write(text, depth + 1));
                }
            }
        }
    }
}

/// Writes a line, and breaks it before the operators that bind most loosely if it is too long.
fn wrap(text: &mut String, indent: &str, mut line: &str) {
    const SIGNS: [&str; 7] = [" or ", " and ", " = ", ", ", " + ", " - ", " "];
    let mut margin = indent.to_owned();
    while margin.len() + line.len() > WIDTH {
        let (room, mut depth) = (WIDTH.saturating_sub(margin.len()), 0);
        let breaks = line.char_indices().take_while(|&(at, _)| at <= room).filter_map(|(at, c)| {
            depth += i32::from(matches!(c, '(' | '[')) - i32::from(matches!(c, ')' | ']'));
            let sign = SIGNS.iter().position(|sign| line[at..].starts_with(sign))?;
            (at > room / 2).then_some((
                sign == SIGNS.len() - 1,
                depth,
                sign,
                std::cmp::Reverse(at + usize::from(c == ',')),
            ))
        });
        let Some((.., std::cmp::Reverse(at))) = breaks.min() else { break };
        _ = writeln!(text, "{margin}{}", &line[..at]);
        (margin, line) = (format!("{indent}        "), line[at..].trim_start());
    }
    _ = writeln!(text, "{margin}{line}");
}
