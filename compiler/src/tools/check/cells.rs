//! Stores that nothing can see, and reads that nothing feeds.

use std::collections::HashMap;

use super::{Lint, Report};
use crate::ir::Value;
use crate::tools::action::Action;
use crate::tools::genes::Section;
use crate::tools::overwritten::Overwritten;
use crate::tools::survey::Survey;
use crate::words::{Store, Word};
use crate::{Cell, CellSet, Class, Sysvar, SysvarKind};

pub(super) fn check(report: &mut Report<'_>, survey: &Survey<'_>) {
    let mut walk = Walk { report, survey, read: CellSet::EMPTY, next_stores: HashMap::new() };
    let mut cells = Overwritten::new();
    for (gene, entry) in survey.genes.iter().rev() {
        let after = cells.clone();
        let mut paths = (0..2).rev().filter(|&body| entry.can_take(body)).map(|body| {
            let mut cells = after.clone();
            gene.bodies[body]
                .iter()
                .for_each(|section| walk.section(section, entry.verdict.is_some(), &mut cells));
            cells
        });
        cells = paths.next().expect("conditions hold or fail");
        paths.for_each(|other| cells.merge(&other));
        gene.tests.iter().for_each(|section| walk.section(section, true, &mut cells));
        if survey.edits_genes {
            cells.merge(&after);
        }
    }
    never_written(report, survey);
}

struct Later {
    index: usize,
    gate: Value,
    /// Whether every run reaches it.
    is_certain: bool,
}

/// From the last token to the first.
struct Walk<'a, 'b> {
    report: &'a mut Report<'b>,
    survey: &'a Survey<'a>,
    /// The cells that a later word can read.
    read: CellSet,
    /// By cell, the later `store`s to it, the nearest last.
    next_stores: HashMap<Cell, Vec<Later>>,
}

impl Walk<'_, '_> {
    fn section(&mut self, section: &Section, is_certain: bool, cells: &mut Overwritten) {
        let survey = self.survey;
        for index in section.words.clone().rev() {
            let Some(fact) = &survey.facts[index] else { continue };
            let Action::Store(word) = Action::of(survey.tokens[index]) else {
                let read = survey.cells_read(survey.tokens[index], fact);
                self.read = self.read.union(&read);
                cells.read(&read);
                continue;
            };
            let (gate, address) = (survey.gate(fact), survey.address(fact));
            if let Some(cell) = address.only_cell().filter(|_| gate != Value::ZERO) {
                if !self.report.has_slip(index - 1..index + 1) {
                    self.store(section, index, cell, gate, cells);
                }
                if word == Store::Store && address.constant().is_some() {
                    self.next_stores.entry(cell).or_default().push(Later { index, gate, is_certain });
                }
            }
            cells.store(word, gate, address);
        }
    }

    fn store(&mut self, section: &Section, index: usize, cell: Cell, gate: Value, cells: &Overwritten) {
        let (tokens, report) = (self.survey.tokens, &mut *self.report);
        let is_named = tokens[index - 1].class() == Class::Number;
        let span = report.stretch(index - usize::from(is_named)..index + 1);
        let name = if is_named { report.shown(index - 1) } else { cell.to_string() };
        let sense = Sysvar::at(cell.address()).filter(|sysvar| sysvar.is_overwritten());
        if let Some(sense) = sense.filter(|_| !self.read.contains(cell)) {
            let clears = index >= 2 && tokens[index - 2] == crate::Token::number(0) && is_named;
            let finding = report.add(
                if clears { Lint::ClearedSense } else { Lint::WriteToSense },
                span,
                format!("`{cell}` is there to be read, not stored to"),
            );
            finding.label("the world overwrites this cell before the DNA runs again");
            finding.note(format!("`{cell}` only reports: {}", sense.meaning()));
        } else if !cells.sees(gate, &CellSet::EMPTY.with(cell)) {
            const NEAR: usize = 64;
            let later = self.next_stores.get(&cell).map_or(&[][..], Vec::as_slice);
            let fits = |later: &&Later| {
                [gate, Value::ONE].contains(&later.gate)
                    && (later.is_certain || section.words.contains(&later.index))
            };
            let later = later.iter().rev().take(NEAR).find(fits).map(|later| report.span(later.index));
            let finding = report.add(
                Lint::OverwrittenStore,
                span,
                format!("this store to `{name}` is always overwritten"),
            );
            finding
                .label("nothing sees this value")
                .note("the world acts on memory only after all genes have run");
            finding.related.extend(later.map(|later| (later, "overwritten here".to_owned())));
        }
    }
}

fn never_written(report: &mut Report<'_>, survey: &Survey<'_>) {
    let tokens = survey.tokens;
    let mut written = CellSet::EMPTY;
    for (index, &token) in tokens.iter().enumerate() {
        match (Word::of(token), &survey.facts[index]) {
            (Word::Store(_), Some(fact)) => written = written.union(&survey.address(fact).cells_written()),
            // An address that is merely named may be where this bot's kin write, through a tie or a shot. Or
            // its store may never run, which has a warning of its own.
            (Word::Number(address), _) if address != 0 => written.insert(Cell::wrapping(address.into())),
            _ => {}
        }
    }
    for (index, &token) in tokens.iter().enumerate() {
        let Word::Read(address) = Word::of(token) else { continue };
        let cell = Cell::wrapping(address.into());
        let is_free = Sysvar::at(cell.address()).is_none_or(|sysvar| sysvar.kind() == SysvarKind::Free);
        if is_free
            && !written.contains(cell)
            && survey.facts[index].is_some()
            && !report.slips.contains(&index)
        {
            written.insert(cell);
            let message = format!("cell {} is read but never written", cell.address());
            report
                .add(Lint::NeverWritten, report.span(index), message)
                .label("this is 0, unless another bot writes here");
        }
    }
}
