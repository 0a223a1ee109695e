//! Words that get other operands than their author meant.
//!
//! This walk reads a genome as its author does: every store pops its operands. What a skipped store leaves behind
//! can hide an empty stack in some runs, but is never what was meant.

use std::collections::HashSet;

use super::{Lint, Report};
use crate::arithmetic::STACK_CAPACITY;
use crate::ir::Value;
use crate::stores::Pops;
use crate::tools::action::{Action, Shuffle, Side};
use crate::tools::genes::Section;
use crate::tools::survey::{Fact, Survey};
use crate::words::{Logic, Word};
use crate::{Cell, Class, Sysvar, SysvarKind};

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

/// For each stack, the tokens that pushed its values.
type Origins = [Vec<usize>; 2];

pub(super) fn check(report: &mut Report<'_>, survey: &Survey<'_>) {
    let tokens = survey.tokens;
    let is_cell = |&index: &usize| {
        tokens[index].class() == Class::Read || tokens.get(index + 1).is_some_and(|next| next.is_store())
    };
    let cell_names =
        (0..tokens.len()).filter(is_cell).map(|index| report.word(index).trim_start_matches('*')).collect();
    let mut walk = Walk { report, survey, cell_names, origins: Origins::default(), is_muddled: false };
    for (gene, entry) in &survey.genes {
        if let Some(tests) = &gene.tests {
            walk.origins[Side::Booleans as usize].clear();
            walk.section(tests);
            walk.origins[Side::Booleans as usize].clear();
        }
        // Of the stacks that the two bodies leave, the deeper counts.
        let (before, mut deepest) = (walk.origins.clone(), Origins::default());
        for body in (0..2).filter(|&body| entry.can_take(body)) {
            walk.origins.clone_from(&before);
            gene.bodies[body].iter().for_each(|section| walk.section(section));
            for (deepest, left) in deepest.iter_mut().zip(&mut walk.origins) {
                if left.len() > deepest.len() {
                    std::mem::swap(deepest, left);
                }
            }
        }
        walk.origins = deepest;
    }
}

struct Walk<'a, 'b> {
    report: &'a mut Report<'b>,
    survey: &'a Survey<'a>,
    /// The words that are somewhere read or stored to. Other defined names are constants.
    cell_names: HashSet<&'b str>,
    origins: Origins,
    /// Whether something has been reported since the last store, so that the stacks are not as they were meant.
    is_muddled: bool,
}

impl Walk<'_, '_> {
    fn section(&mut self, section: &Section) {
        let mut has_leftover = false;
        self.is_muddled = false;
        for index in section.words.clone() {
            let Some(fact) = &self.survey.facts[index] else { continue };
            self.is_muddled |= self.report.slips.contains(&index);
            match Action::of(self.survey.tokens[index]) {
                Action::Compute { pops, onto } => {
                    let operands = self.pop(index, Side::Integers, pops[0]);
                    self.pop(index, Side::Booleans, pops[1]);
                    if let (Side::Booleans, &[a, b, ..]) = (onto, &operands[..]) {
                        self.comparison(a, b);
                        self.comparison(b, a);
                    }
                    self.push(onto, index);
                }
                Action::Shuffle(side, word) => self.shuffle(index, side, word),
                Action::Store(word) => {
                    has_leftover = has_leftover || self.leftover(section, index, fact);
                    let has_operand = word.pops() != Pops::Never;
                    self.pop(index, Side::Integers, 1 + usize::from(has_operand));
                    self.is_muddled = self.report.slips.contains(&index);
                }
                Action::Mark | Action::Nothing => {}
            }
        }
    }

    fn push(&mut self, side: Side, origin: usize) {
        let stack = &mut self.origins[side as usize];
        if stack.len() == STACK_CAPACITY {
            stack.remove(0);
        }
        stack.push(origin);
    }

    fn shuffle(&mut self, index: usize, side: Side, word: Shuffle) {
        let stack = &mut self.origins[side as usize];
        match (word, &mut stack[..]) {
            (Shuffle::Dup, &mut [.., origin]) | (Shuffle::Over, &mut [.., origin, _]) => {
                self.push(side, origin)
            }
            (Shuffle::Swap, [.., a, b]) => std::mem::swap(a, b),
            (Shuffle::Drop, _) => _ = stack.pop(),
            (Shuffle::Clear, _) => stack.clear(),
            (Shuffle::Dup, _) if side == Side::Integers => {
                self.pop(index, side, 1);
                (0..2).for_each(|_| self.push(side, index));
            }
            (Shuffle::Over, [_]) => self.push(side, index),
            (Shuffle::Dup | Shuffle::Swap | Shuffle::Over, _) => {}
        }
    }

    /// Gives the operands that are there, the lowest first.
    fn pop(&mut self, index: usize, side: Side, count: usize) -> Vec<usize> {
        let stack = &mut self.origins[side as usize];
        let found = stack.split_off(stack.len().saturating_sub(count));
        // The true that an empty stack gives makes no difference to `and`.
        let is_harmless = side == Side::Booleans
            && !matches!(
                Word::of(self.survey.tokens[index]),
                Word::Logic(Logic::Or | Logic::Xor | Logic::Not)
            );
        if found.len() < count && !is_harmless && !self.is_muddled {
            self.is_muddled = true;
            self.report.slips.insert(index);
            let (noun, padding) =
                if side == Side::Integers { ("number", "0") } else { ("condition", "true") };
            let needs = if count == 1 { format!("a {noun}") } else { format!("{count} {noun}s") };
            let has = if found.is_empty() { "none".to_owned() } else { format!("only {}", found.len()) };
            let leftovers =
                if side == Side::Integers { ", or whatever a skipped store has left behind" } else { "" };
            let message = format!("`{}` pops from an empty stack", self.report.shown(index));
            self.report
                .add(Lint::EmptyStack, self.report.span(index), message)
                .label(format!("needs {needs}, and is given {has}"))
                .note(format!("it takes {padding} instead{leftovers}"));
        }
        found
    }

    /// `.nrg 1000 >`
    fn comparison(&mut self, operand: usize, other: usize) {
        let (tokens, report) = (self.survey.tokens, &mut *self.report);
        let word = report.word(operand);
        let Some(name) = word.strip_prefix('.').filter(|_| !report.has_slip(operand..operand + 1)) else {
            return;
        };
        let sysvar =
            Sysvar::named(name).filter(|sysvar| sysvar.cell().address() as i16 == tokens[operand].value());
        let is_slip = match Word::of(tokens[other]) {
            Word::Number(_) => sysvar.is_some() || self.cell_names.contains(word),
            Word::Read(address) => {
                let cell = Cell::wrapping(address.into());
                let kind = Sysvar::at(cell.address()).map(Sysvar::kind);
                let is_measure = matches!(kind, Some(SysvarKind::Sense | SysvarKind::Status));
                sysvar.is_some() && is_measure && !HOLD_ADDRESSES.contains(&cell) && !relays(cell)
            }
            _ => false,
        };
        if is_slip {
            let (span, shown) = (report.span(operand), report.shown(operand));
            report.slips.insert(operand);
            report
                .add(
                    Lint::AddressCompared,
                    span.clone(),
                    format!("`{shown}` is an address, not what the cell holds"),
                )
                .label(format!("this is always {}", tokens[operand].value()))
                .fix(format!("read the cell with `*{shown}`"), span.start..span.start, "*");
        }
    }

    /// Reports a store that is gated by a condition of an earlier gene, and gives whether this is one.
    fn leftover(&mut self, section: &Section, index: usize, fact: &Fact) -> bool {
        let origin = self.origins[Side::Booleans as usize].last().copied();
        let Some(origin) = origin.filter(|&origin| origin < section.marker) else { return false };
        if self.survey.gate(fact) == Value::ONE || self.survey.tokens[origin] == Logic::True.token() {
            return false;
        }
        let (span, condition, start) =
            (self.report.span(index), self.report.span(origin), self.report.span(section.marker));
        self.report
            .add(Lint::LeftoverCondition, span, "a condition of an earlier gene gates this one")
            .label("this runs only if that condition held")
            .related(condition, "this stays on the boolean stack, even past `stop`")
            .fix("`cond` empties the boolean stack", start.start..start.start, "cond ");
        true
    }
}

/// Whether a sense shows a cell of another bot, which may hold anything.
fn relays(cell: Cell) -> bool {
    [Cell::MEMVAL, Cell::TMEMVAL].contains(&cell)
        || (Cell::IN1..=Cell::IN10).contains(&cell)
        || (Cell::TIN1..=Cell::TIN10).contains(&cell)
}
