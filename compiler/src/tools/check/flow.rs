//! Words that never run: by where they stand, or behind conditions that never hold.

use std::ops::Range;

use super::{Lint, Report};
use crate::ir::Value;
use crate::tools::genes::{Gene, Section};
use crate::tools::survey::{Entry, Survey};
use crate::words::{Logic, Marker};
use crate::{Class, MAX_TOKENS};

pub(super) fn check(report: &mut Report<'_>, survey: &Survey<'_>) {
    let mut covered = 0;
    for (gene, entry) in &survey.genes {
        for section in gene.sections() {
            outside(report, covered..section.marker);
            covered = section.words.end;
        }
        stores_in_conditions(report, survey, gene);
        dead_bodies(report, gene, *entry);
        gene.bodies.iter().flatten().for_each(|body| dead_stores(report, survey, body));
    }
    outside(report, covered..survey.tokens.len());
    if let Some((end, Some(marker))) = report.file.end.clone() {
        report
            .add(Lint::NeverRuns, marker, "genes after `end`")
            .label("nothing from here on is loaded")
            .related(end, "the genome ends here");
    } else if survey.tokens.is_empty() && report.findings.is_empty() {
        report.add(Lint::NeverRuns, 0..0, "the file has no DNA, so the bot does nothing");
    }
    if report.file.dna().tokens().len() > MAX_TOKENS {
        report
            .add(Lint::NeverRuns, report.span(MAX_TOKENS), "the genome is too long")
            .label(format!("nothing runs from here on: the limit is {MAX_TOKENS} tokens"));
    }
}

/// Tokens in no gene. A spare `stop` among them does no harm.
fn outside(report: &mut Report<'_>, gap: Range<usize>) {
    let tokens = report.file.dna().tokens();
    let lost = report.file.lost_word.clone().filter(|_| gap.start == 0);
    let lost =
        lost.filter(|lost| report.file.unknown_words().first().is_none_or(|slip| slip.span() != *lost));
    let code =
        gap.clone().filter(|index| tokens[*index].class() != Class::Marker && !report.slips.contains(index));
    let spans = lost.into_iter().chain(code.map(|index| report.span(index)));
    let Some(span) = spans.reduce(|first, next| first.start..next.end) else { return };
    let finding = report.add(Lint::OutsideGene, span.clone(), "code outside any gene");
    finding.label("this is skipped");
    let has = |class: Class| tokens[gap.clone()].iter().any(|token| token.class() == class);
    if has(Class::Comparison) && !has(Class::Store) && tokens.get(gap.end) == Some(&Marker::Start.token()) {
        finding.fix("to make it the condition of the gene below", span.start..span.start, "cond ");
    } else {
        finding.note("only words after a `cond`, `start` or `else` run, up to the next `stop`");
    }
}

fn stores_in_conditions(report: &mut Report<'_>, survey: &Survey<'_>, gene: &Gene) {
    let Some(tests) = &gene.tests else { return };
    let mut stores =
        tests.words.clone().filter(|index| survey.tokens[*index].is_store() && !report.slips.contains(index));
    let Some(first) = stores.next() else { return };
    let label = match stores.count() {
        0 => "this does nothing".to_owned(),
        1 => "this does nothing, and nor does the next store".to_owned(),
        more => format!("this does nothing, and nor do the next {more} stores"),
    };
    let (span, cond) = (report.span(first), report.span(tests.marker));
    let finding =
        report.add(Lint::StoreInConditions, span, format!("`{}` among conditions", report.shown(first)));
    finding.label(label).related(cond, "the conditions begin here").note(match gene.bodies {
        [None, None] => "this gene has no `start`, and stores run only after one",
        _ => "stores run only after `start` or `else`",
    });
}

fn dead_bodies(report: &mut Report<'_>, gene: &Gene, entry: Entry) {
    let Some(holds) = entry.verdict else { return };
    let Some(body) = gene.bodies[usize::from(holds)].as_ref().filter(|body| !body.words.is_empty()) else {
        return;
    };
    let span = report.span(body.marker);
    let Some(tests) = &gene.tests else {
        report
            .add(Lint::NeverRuns, span, "this `else` can never run")
            .label("it belongs to no `cond`")
            .note("`else` must follow a `cond`, or the `start` of one, with no `stop` between");
        return;
    };
    if report.has_slip(tests.words.clone()) {
        return;
    }
    let (message, why) = match (holds, tests.words.is_empty()) {
        (false, _) => ("this gene can never run", "these conditions never hold"),
        (true, false) => ("this `else` can never run", "these conditions always hold"),
        (true, true) => ("this `else` can never run", "with no condition, `start` always runs"),
    };
    let conditions = report.stretch(tests.marker..tests.words.end);
    let is_parked = !holds && tests.words.clone().any(|index| is_switch(report, index));
    report
        .add(if is_parked { Lint::SwitchedOff } else { Lint::NeverRuns }, span, message)
        .label("what follows is always skipped")
        .related(conditions, why);
}

/// The first store behind each inline condition that is always false.
fn dead_stores(report: &mut Report<'_>, survey: &Survey<'_>, body: &Section) {
    let (mut since, mut condition) = (body.words.start, None);
    for index in body.words.clone() {
        let Some(fact) = &survey.facts[index] else { continue };
        if matches!(survey.tokens[index].class(), Class::Comparison | Class::Logic) {
            condition = Some(index);
        } else if survey.tokens[index].is_store() {
            if let Some(condition) = condition.take()
                && survey.gate(fact) == Value::ZERO
                && !report.has_slip(since..index)
            {
                let lint = if (since..index).any(|word| is_switch(report, word)) {
                    Lint::SwitchedOff
                } else {
                    Lint::NeverRuns
                };
                let (span, condition) = (report.span(index), report.span(condition));
                report
                    .add(lint, span, format!("this `{}` can never run", report.shown(index)))
                    .label("always skipped")
                    .related(condition, "this is always false");
            }
            since = index;
        }
    }
}

/// Whether a word is `false`, or compares two constants, as in `0 1 =`. That is how authors switch a gene off.
fn is_switch(report: &Report<'_>, index: usize) -> bool {
    let tokens = report.file.dna().tokens();
    // A number that is used as a cell elsewhere has rather lost its `*`.
    let is_constant = |at: usize| {
        tokens[at].class() == Class::Number
            && (tokens[at].value() < 10 || !report.is_cell_name(report.word(at)))
    };
    let compares =
        tokens[index].class() == Class::Comparison && index >= 2 && (index - 2..index).all(is_constant);
    compares || tokens[index] == Logic::False.token()
}
