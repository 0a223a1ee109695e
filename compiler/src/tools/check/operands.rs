//! Follows each number and condition from the word that gives it to the word that takes it.
//!
//! This walk reads a genome as its author does: every store pops its operands. What a skipped store leaves behind
//! can hide an empty stack in some runs, but is never what was meant.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::addresses::holds_addresses;
use super::{Lint, Report};
use crate::arithmetic::STACK_CAPACITY;
use crate::ir::Value;
use crate::stores::Pops;
use crate::tools::action::{Action, Shuffle, Side};
use crate::tools::genes::Section;
use crate::tools::survey::{Fact, Survey};
use crate::words::{Basic, Logic, Word};
use crate::{Cell, Class};

/// For each stack, the tokens that pushed its values.
type Origins = [Vec<usize>; 2];

/// Which word takes the number that each word gives. Tokens go by their indices.
#[derive(Default)]
pub(super) struct Uses {
    /// By token, the tokens that gave its integer operands, the lowest first.
    operands: Vec<Vec<usize>>,
    /// The tokens that give a number which no word takes.
    unused: HashSet<usize>,
    /// The cells whose content some word takes as an address.
    pointers: HashSet<Cell>,
    shortages: BTreeMap<usize, Shortage>,
}

/// A word that finds too few operands.
struct Shortage {
    side: Side,
    needed: usize,
    found: usize,
    /// The first token of its statement.
    since: usize,
}

impl Uses {
    pub(super) fn operands(&self, token: usize) -> &[usize] {
        &self.operands[token]
    }

    pub(super) fn is_unused(&self, token: usize) -> bool {
        self.unused.contains(&token)
    }

    pub(super) fn is_read_as_address(&self, cell: Cell) -> bool {
        self.pointers.contains(&cell)
    }

    pub(super) fn has_shortage(&self, tokens: Range<usize>) -> bool {
        self.shortages.range(tokens).next().is_some()
    }

    /// Where the expression that ends in this token begins.
    pub(super) fn first_token(&self, mut token: usize) -> usize {
        while let Some(&first) = self.operands[token].iter().min() {
            token = first;
        }
        token
    }
}

/// Reports the words that find too few operands, unless another mistake in their statement has been reported.
pub(super) fn report_shortages(report: &mut Report<'_>, uses: &Uses) {
    for (&index, &Shortage { side, needed, found, since }) in &uses.shortages {
        if report.has_slip(since..index + 1) {
            continue;
        }
        report.slips.insert(index);
        let (noun, padding) = if side == Side::Integers { ("number", "0") } else { ("condition", "true") };
        let needs = if needed == 1 { format!("a {noun}") } else { format!("{needed} {noun}s") };
        let has = if found == 0 { "none".to_owned() } else { format!("only {found}") };
        let leftovers =
            if side == Side::Integers { ", or whatever a skipped store has left behind" } else { "" };
        report
            .add(
                Lint::EmptyStack,
                report.span(index),
                format!("`{}` pops from an empty stack", report.shown(index)),
            )
            .label(format!("needs {needs}, and is given {has}"))
            .note(format!("it takes {padding} instead{leftovers}"));
    }
}

pub(super) fn check(report: &mut Report<'_>, survey: &Survey<'_>) -> Uses {
    let uses = Uses { operands: vec![Vec::new(); survey.tokens.len()], ..Uses::default() };
    let mut walk = Walk {
        report,
        survey,
        uses,
        origins: Origins::default(),
        is_muddled: false,
        statement: 0,
        last_loan: 0,
    };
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
    // Where genes hand numbers on, what either body of a gene leaves may be taken later.
    let forks = survey.genes.iter().filter(|(gene, _)| gene.bodies.iter().all(Option::is_some));
    for body in
        forks.flat_map(|(gene, _)| gene.bodies.iter().flatten()).filter(|body| body.marker < walk.last_loan)
    {
        body.words.clone().for_each(|index| _ = walk.uses.unused.remove(&index));
    }
    walk.uses
}

struct Walk<'a, 'b> {
    report: &'a mut Report<'b>,
    survey: &'a Survey<'a>,
    uses: Uses,
    origins: Origins,
    /// Whether something has been reported since the last store, so that the stacks are not as they were meant.
    is_muddled: bool,
    /// The token after the last store or marker.
    statement: usize,
    /// The last word that has taken a number from an earlier section.
    last_loan: usize,
}

impl Walk<'_, '_> {
    fn section(&mut self, section: &Section) {
        let mut has_leftover = false;
        (self.is_muddled, self.statement) = (false, section.words.start);
        for index in section.words.clone() {
            let Some(fact) = &self.survey.facts[index] else { continue };
            self.is_muddled |= self.report.slips.contains(&index);
            match Action::of(self.survey.tokens[index]) {
                Action::Compute { pops, onto } => {
                    self.take_operands(section, index, pops[0]);
                    self.pop(index, Side::Booleans, pops[1]);
                    self.uses.unused.extend((onto == Side::Integers).then_some(index));
                    self.push(onto, index);
                }
                Action::Shuffle(side, word) => self.shuffle(index, side, word),
                Action::Store(word) => {
                    has_leftover = has_leftover || self.leftover(section, index, fact);
                    let has_operand = word.pops() != Pops::Never;
                    self.take_operands(section, index, 1 + usize::from(has_operand));
                    self.is_muddled =
                        self.report.slips.contains(&index) || self.uses.shortages.contains_key(&index);
                    self.statement = index + 1;
                }
                Action::Mark | Action::Nothing => {}
            }
        }
    }

    fn take_operands(&mut self, section: &Section, index: usize, count: usize) {
        let (tokens, operands) = (self.survey.tokens, self.pop(index, Side::Integers, count));
        if operands.iter().any(|&origin| origin < section.marker) {
            self.last_loan = index;
        }
        let takes_address = tokens[index].is_store() || Word::of(tokens[index]) == Word::Basic(Basic::Fetch);
        let is_sent = tokens[index].is_store()
            && operands.last().is_some_and(|&last| {
                tokens[last].class() == Class::Number
                    && holds_addresses(Cell::wrapping(tokens[last].value().into()))
            });
        let addresses = if is_sent {
            &operands[..]
        } else {
            &operands[operands.len().saturating_sub(takes_address.into())..]
        };
        for &address in addresses {
            // An address is often multiplied by 0 or 1 first.
            let sources =
                self.uses.operands[address].iter().chain([&address]).map(|&source| Word::of(tokens[source]));
            self.uses.pointers.extend(sources.filter_map(|word| {
                if let Word::Read(from) = word { Some(Cell::wrapping(from.into())) } else { None }
            }));
        }
        self.uses.operands[index] = operands;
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
            (Shuffle::Drop, _) => {
                stack.pop().into_iter().for_each(|origin| _ = self.uses.unused.remove(&origin))
            }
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
            self.uses
                .shortages
                .insert(index, Shortage { side, needed: count, found: found.len(), since: self.statement });
        }
        found.iter().for_each(|origin| _ = self.uses.unused.remove(origin));
        found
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
