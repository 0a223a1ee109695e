//! A genome as rules that read like a program.
//!
//! The genome is simplified, which takes its dead code out, and then lowered without the passes that share values
//! between statements, so that each expression stays where its author put it.

mod expression;
mod leftovers;
mod naming;
mod rules;

use self::expression::Printer;
use super::simplify::{Keep, simplify};
use crate::ir::{Op, Program};
use crate::passes::{Passes, sweep};
use crate::segment::Boundary;
use crate::tally::Tally;
use crate::{BotFile, Cell, Class, Dna};

/// The rules of each gene. Cells go by the names that the file, loaded from `source`, gives them.
pub fn explain(file: &BotFile, source: &str) -> String {
    let paragraphs = Vec::from_iter(explain_by_gene(file, source).into_iter().map(|(_, text)| text));
    if paragraphs.is_empty() { "no genes\n".to_owned() } else { paragraphs.join("\n") }
}

/// The paragraphs of that text, each with the number of its first gene. That of the genes without effect has none.
pub fn explain_by_gene(file: &BotFile, source: &str) -> Vec<(Option<usize>, String)> {
    let simplified = simplify(file.dna(), Keep { gene_numbers: true, ..Keep::default() });
    let dna = simplified.dna();
    let program = program(dna);
    let printer = Printer::new(&program, file, source);
    let starts: Vec<usize> = dna.gene_spans().map(|span| span.start).collect();
    let gene_of = |token: u16| starts.partition_point(|&start| start <= token.into());
    let rules = rules::rules(&printer, &gene_of);

    let (mut paragraphs, mut idle, mut shown) = (Vec::new(), Vec::new(), 0);
    for rules in rules.chunk_by(|a, b| a.genes.start() == b.genes.start()) {
        let first = *rules[0].genes.start();
        let last = rules.iter().map(|rule| *rule.genes.end()).fold(first, usize::max);
        let mut text = format!("{} {}:\n", if last > first { "genes" } else { "gene" }, numbers(first, last));
        rules.iter().for_each(|rule| rule.write(&mut text, 1));
        paragraphs.push((Some(first), text));
        idle.push((shown + 1, first - 1));
        shown = last;
    }
    idle.push((shown + 1, dna.gene_count()));
    let idle: Vec<String> = idle
        .into_iter()
        .filter(|(first, last)| first <= last)
        .map(|(first, last)| numbers(first, last))
        .collect();
    if !idle.is_empty() {
        paragraphs.push((None, format!("genes without effect: {}\n", idle.join(", "))));
    }
    if printer.leftovers.changes.values().any(|change| change.places().next().is_some()) {
        let legend =
            "stack1 is the top number that earlier genes have left on the stack, stack2 the next, and so on.";
        paragraphs.push((None, format!("{legend}\nOne that is not there counts as 0.\n")));
    }
    paragraphs
}

fn numbers(first: usize, last: usize) -> String {
    match last - first {
        0 => first.to_string(),
        1 => format!("{first}, {last}"),
        _ => format!("{first} to {last}"),
    }
}

/// Without what no author thinks of as a gene's work: its costs, and the markers' writes to `.thisgene`.
fn program(dna: &Dna) -> Program {
    let passes = Passes::ALL - Passes::NUMBERING - Passes::FORWARDING - Passes::DEAD_STORES;
    let mut program = crate::lower::lower(dna.tokens(), Boundary::default(), passes);
    program.costs.fill(Tally::ZERO);
    for inst in &mut program.insts {
        let is_mark = || dna.tokens()[usize::from(inst.token)].class() == Class::Marker;
        if matches!(inst.op, Op::Store(Cell::THISGENE, _)) && is_mark() {
            // Nothing uses it, so it is swept out.
            inst.op = Op::Constant(0);
        }
    }
    sweep(&mut program, Boundary::default(), passes);
    program
}
