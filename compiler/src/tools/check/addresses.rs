//! A `*` too few or too many: an address where a cell's content was meant, and the reverse.

use std::collections::HashSet;

use super::operands::Uses;
use super::{Lint, Report};
use crate::tools::action::{Action, Side};
use crate::tools::survey::Survey;
use crate::words::{Advanced, Basic, Word};
use crate::{Cell, Class, Sysvar, SysvarKind, Token};

/// Cells whose value is an address, and so may well be compared with one.
const HOLD_ADDRESSES: [Cell; 11] = [
    Cell::SHOOT,
    Cell::SHFLAV,
    Cell::SHUP,
    Cell::SHDN,
    Cell::SHSX,
    Cell::SHDX,
    Cell::MEMLOC,
    Cell::TMEMLOC,
    Cell::TIELOC,
    Cell::PLOC,
    Cell::VLOC,
];

/// Whether a cell may hold an address: by its nature, or because it carries any value to another bot.
pub(super) fn holds_addresses(cell: Cell) -> bool {
    HOLD_ADDRESSES.contains(&cell)
        || [Cell::SHOOTVAL, Cell::TIEVAL, Cell::VENVAL, Cell::PVAL].contains(&cell)
        || (Cell::OUT1..=Cell::OUT10).contains(&cell)
        || (Cell::TOUT1..=Cell::TOUT10).contains(&cell)
}

/// Whether a sense shows a cell of another bot, which may hold anything.
pub(super) fn relays(cell: Cell) -> bool {
    [Cell::MEMVAL, Cell::TMEMVAL].contains(&cell)
        || (Cell::IN1..=Cell::IN10).contains(&cell)
        || (Cell::TIN1..=Cell::TIN10).contains(&cell)
}

pub(super) fn is_order(sysvar: &Sysvar) -> bool {
    matches!(sysvar.kind(), SysvarKind::Command | SysvarKind::Setting)
}

fn is_measure(sysvar: &Sysvar) -> bool {
    matches!(sysvar.kind(), SysvarKind::Sense | SysvarKind::Status)
}

pub(super) fn check(report: &mut Report<'_>, survey: &Survey<'_>, uses: &Uses) {
    let (tokens, mut seen) = (survey.tokens, HashSet::new());
    for (index, &token) in tokens.iter().enumerate() {
        // The values here are plain quantities, so no address should have gone into them.
        let quantities = match (Action::of(token), uses.operands(index)) {
            (Action::Compute { onto: Side::Booleans, .. }, &[a, b, ..]) => {
                let pairs = [(a, b), (b, a)];
                pairs.into_iter().for_each(|(operand, other)| comparison(report, tokens, operand, other));
                let is_plain = |other: usize| {
                    tokens[other].class() == Class::Number && !report.word(other).starts_with('.')
                };
                pairs.into_iter().filter(|&(_, other)| is_plain(other)).map(|(operand, _)| operand).collect()
            }
            (_, operands) if matches!(Word::of(token), Word::Advanced(Advanced::Angle | Advanced::Dist)) => {
                operands.to_vec()
            }
            (Action::Store(_), &[ref value @ .., address]) if address + 1 == index => {
                star_too_many(report, tokens, address, index);
                let cell = Cell::wrapping(tokens[address].value().into());
                let is_variable =
                    report.read_names.contains(report.word(address)) && !uses.is_read_as_address(cell);
                let takes_quantity =
                    report.sysvar(address).map_or(is_variable && cell.name().is_none(), is_order);
                if tokens[address].class() == Class::Number && takes_quantity && !holds_addresses(cell) {
                    value.to_vec()
                } else {
                    Vec::new()
                }
            }
            _ => Vec::new(),
        };
        let mut waiting = quantities;
        while let Some(operand) = waiting.pop() {
            match Word::of(tokens[operand]) {
                _ if !seen.insert(operand) || report.slips.contains(&operand) => {}
                Word::Number(_)
                    if report.sysvar(operand).map_or_else(|| is_variable(report, operand), is_measure) =>
                {
                    star_too_few(report, Lint::AddressAsValue, operand)
                }
                Word::Basic(Basic::Fetch) => {}
                _ => waiting.extend(uses.operands(operand)),
            }
        }
    }
}

/// Whether a word is a defined name that is both stored to and read.
fn is_variable(report: &Report<'_>, token: usize) -> bool {
    let word = report.word(token);
    word.starts_with('.') && report.stored_names.contains(word) && report.read_names.contains(word)
}

/// `.nrg 1000 >`
fn comparison(report: &mut Report<'_>, tokens: &[Token], operand: usize, other: usize) {
    let (word, sysvar) = (report.word(operand), report.sysvar(operand));
    let is_slip = match Word::of(tokens[other]) {
        Word::Number(_) => sysvar.is_some() || report.is_cell_name(word),
        Word::Read(address) => {
            let cell = Cell::wrapping(address.into());
            sysvar.is_some()
                && Sysvar::at(cell.address()).is_some_and(is_measure)
                && !HOLD_ADDRESSES.contains(&cell)
                && !relays(cell)
        }
        _ => false,
    };
    if is_slip && word.starts_with('.') && !report.slips.contains(&operand) {
        star_too_few(report, Lint::AddressCompared, operand);
    }
}

fn star_too_few(report: &mut Report<'_>, lint: Lint, operand: usize) {
    let (span, shown, address) =
        (report.span(operand), report.shown(operand), report.file.dna().tokens()[operand].value());
    let is_sure = lint == Lint::AddressCompared || report.sysvar(operand).is_some();
    report.slips.insert(operand);
    report
        .add(lint, span.clone(), format!("`{shown}` is an address, not what the cell holds"))
        .label(format!("this is always {address}"))
        .fix(format!("read the cell with `*{shown}`"), span.start..span.start, "*")
        .sure(is_sure);
}

/// `50 *.repro store`
fn star_too_many(report: &mut Report<'_>, tokens: &[Token], address: usize, store: usize) {
    let Some(name) = report.word(address).strip_prefix('*').filter(|name| name.starts_with('.')) else {
        return;
    };
    // A cell that the bot also stores to by name may be where it keeps an address.
    let sysvar = report.sysvar(address);
    let is_filled = report.stored_names.contains(name);
    let is_slip = sysvar.map_or(!is_filled, |it| is_order(it) && !(is_filled && holds_addresses(it.cell())));
    if is_slip && tokens[address].class() == Class::Read && !report.has_slip(address..store + 1) {
        let (span, shown) = (report.span(address), report.shown(address));
        report.slips.extend([address, store]);
        report
            .add(
                Lint::ValueAsAddress,
                span.clone(),
                format!("`{shown}` is what the cell holds, not its address"),
            )
            .label("the store goes to the cell of that number, and nowhere if it is 0")
            .fix("leave the `*` out", span.start..span.start + 1, "")
            .sure(sysvar.is_some());
    }
}
