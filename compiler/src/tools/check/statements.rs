//! Statements with a word missing, or with their operands the wrong way round.

use std::collections::HashSet;

use super::addresses::{holds_addresses, is_order, relays};
use super::operands::Uses;
use super::{Lint, Report};
use crate::tools::action::Action;
use crate::tools::genes::Section;
use crate::tools::survey::Survey;
use crate::words::Word;
use crate::{Cell, Class, Sysvar, SysvarKind};

/// The most tokens of a statement that are looked at.
const LONGEST: usize = 32;

pub(super) fn check(report: &mut Report<'_>, survey: &Survey<'_>, uses: &Uses) {
    // The words of the cells that the bot puts a named address into.
    let fills = |store: usize| match *uses.operands(store) {
        [value, address] if survey.tokens[store].is_store() && report.word(value).starts_with('.') => {
            Some(report.word(address))
        }
        _ => None,
    };
    let pointers = HashSet::from_iter((0..survey.tokens.len()).filter_map(fills));
    for (gene, _) in &survey.genes {
        gene.tests.iter().for_each(|tests| missing_comparison(report, survey, uses, tests));
        for body in gene.bodies.iter().flatten() {
            body.words
                .clone()
                .for_each(|index| swapped_operands(report, survey, uses, &pointers, body, index));
            missing_stores(report, survey, uses, body);
            missing_gate(report, survey, uses, body);
        }
    }
}

/// Whether a token names a cell that bots store to: a command, a setting, or a cell of the author's own.
fn names_target(report: &Report<'_>, survey: &Survey<'_>, index: usize) -> bool {
    let word = report.word(index);
    let is_own = || word.starts_with('.') && report.is_cell_name(word);
    survey.tokens[index].class() == Class::Number && report.sysvar(index).map_or_else(is_own, is_order)
}

/// `.up 10 store`
fn swapped_operands(
    report: &mut Report<'_>,
    survey: &Survey<'_>,
    uses: &Uses,
    pointers: &HashSet<&str>,
    body: &Section,
    store: usize,
) {
    let tokens = survey.tokens;
    let (Action::Store(_), &[name, address]) = (Action::of(tokens[store]), uses.operands(store)) else {
        return;
    };
    let is_one_statement =
        name >= body.marker && address + 1 == store && (1..LONGEST).contains(&address.saturating_sub(name));
    if !is_one_statement || report.has_slip(name..store + 1) {
        return;
    }
    // An author may keep an address in a cell, and store through it.
    let could_be_meant = |index: usize| match Word::of(tokens[index]) {
        Word::Number(_) => {
            report.word(index).starts_with('.')
                && (report.sysvar(index).is_some() || report.is_cell_name(report.word(index)))
        }
        Word::Read(from) => {
            let cell = Cell::wrapping(from.into());
            let is_measure = Sysvar::at(cell.address())
                .is_some_and(|it| matches!(it.kind(), SysvarKind::Sense | SysvarKind::Status));
            let name = report.word(index).trim_start_matches('*');
            let is_quantity = is_measure
                || cell.name().is_none() && report.stored_names.contains(name) && !pointers.contains(name);
            !is_quantity || holds_addresses(cell) || relays(cell)
        }
        _ => !matches!(Action::of(tokens[index]), Action::Compute { .. }),
    };
    let keeps_address = |index: usize| {
        let (word, cell) = (report.word(index), Cell::wrapping(tokens[index].value().into()));
        tokens[index].class() == Class::Number
            && report.read_names.contains(word)
            && cell.name().is_none()
            && uses.is_read_as_address(cell)
            || tokens[index].value() > 100 && tokens[index].class() == Class::Number && holds_addresses(cell)
    };
    // `6 1 add` is how a bot keeps its stores to `.shoot` out of its signature.
    let target = survey.facts[store].as_ref().and_then(|fact| survey.address(fact).constant());
    let is_disguised =
        name + 2 < store && target.is_some_and(|target| holds_addresses(Cell::wrapping(target)));
    if is_disguised
        || !names_target(report, survey, name)
        || (name + 1..store).any(|index| could_be_meant(index) || keeps_address(index))
    {
        return;
    }
    let (span, value, shown) =
        (report.stretch(name..store), &report.source[report.stretch(name + 1..store)], report.shown(name));
    let swapped = format!("{value} {}", report.word(name));
    report.slips.extend(name..=store);
    report
        .add(Lint::SwappedOperands, span.clone(), "the operands of this store are swapped")
        .label(format!("this stores the address of `{shown}` in another cell"))
        .fix("the value comes first, and then the cell", span, swapped)
        .sure(true);
}

/// Whether a slip has been reported between the stores on either side of a token.
fn is_near_slip(report: &Report<'_>, survey: &Survey<'_>, body: &Section, index: usize) -> bool {
    let is_store = |&at: &usize| survey.tokens[at].is_store();
    let since = (body.words.start..index).rev().take_while(|at| !is_store(at)).take(LONGEST).last();
    let until = (index..body.words.end).take(LONGEST).find(is_store);
    report.has_slip(since.unwrap_or(index)..until.map_or(index + 2, |store| store + 1))
}

/// `50 .repro stop`
fn missing_stores(report: &mut Report<'_>, survey: &Survey<'_>, uses: &Uses, body: &Section) {
    let is_left = |&index: &usize| {
        uses.is_unused(index)
            && names_target(report, survey, index)
            && !is_near_slip(report, survey, body, index)
    };
    let names = Vec::from_iter(body.words.clone().filter(is_left));
    let has_value = |index: usize| index > body.words.start && uses.is_unused(index - 1);
    // Otherwise the words may be there, but in the wrong order.
    let is_sure = names.iter().all(|&index| has_value(index)) && !uses.has_shortage(body.words.clone());
    for index in names {
        let span = report.span(index);
        report.slips.insert(index);
        let finding = report.add(
            Lint::MissingStore,
            span.clone(),
            format!("nothing is stored in `{}`", report.shown(index)),
        );
        finding.label("this address is left on the stack, and never used");
        if has_value(index) {
            finding.fix("a `store` is missing", span.end..span.end, " store").sure(is_sure);
        } else {
            finding.note("write a value before it, and `store` after it");
        }
    }
}

/// `start *.eye5 40 -1 .shoot store`
fn missing_gate(report: &mut Report<'_>, survey: &Survey<'_>, uses: &Uses, body: &Section) {
    let last_store = body.words.clone().rfind(|&index| survey.tokens[index].is_store());
    for index in body.words.start..last_store.unwrap_or(0) {
        let is_pair =
            survey.tokens[index].class() == Class::Read && survey.tokens[index + 1].class() <= Class::Read;
        if is_pair
            && (index..index + 2).all(|it| uses.is_unused(it))
            && !is_near_slip(report, survey, body, index)
        {
            report.slips.insert(index);
            report
                .add(
                    Lint::MissingComparison,
                    report.stretch(index..index + 2),
                    "a comparison or a store is missing",
                )
                .label("nothing uses these two numbers");
        }
    }
}

/// `cond *.eye5 40 start`
fn missing_comparison(report: &mut Report<'_>, survey: &Survey<'_>, uses: &Uses, tests: &Section) {
    let has_store = tests.words.clone().any(|index| survey.tokens[index].is_store());
    if has_store || report.has_slip(tests.words.clone()) || uses.has_shortage(tests.words.clone()) {
        return;
    }
    let mut unused =
        tests.words.clone().filter(|&index| uses.is_unused(index) && uses.first_token(index) > tests.marker);
    let Some(first) = unused.next() else { return };
    let last = unused.next().filter(|&next| uses.first_token(next) == first + 1).unwrap_or(first);
    report
        .add(
            Lint::MissingComparison,
            report.stretch(uses.first_token(first)..last + 1),
            "a comparison is missing",
        )
        .label("nothing compares this, so it has no say in whether the gene runs")
        .note("a condition is two numbers and then a word such as `>` or `=`, as in `*.eye5 40 >`");
}
