//! One walk forward that notes, for each token, what holds there in every run.
//!
//! The IR cannot tell that: a token that folds away leaves no instruction, and a gated one leaves two. So this
//! walk follows the tokens, and has the compiler's forward passes work out their values. It assumes nothing of a
//! cell at the start, since the world and other bots can write any of them between runs.

use std::collections::HashMap;

use super::action::{Action, Side};
use super::genes::{Gene, Section, edits_genes, genes};
use super::stacks::{Stack, Stacks, unknown};
use crate::ir::{Operator, Program, Range, Value};
use crate::layout::SLOTS;
use crate::lower::Evaluator;
use crate::stores::Pops;
use crate::words::{Basic, Store, Word};
use crate::{Cell, CellSet, Token};

/// What is known of a word that can run.
#[derive(Clone, Copy)]
pub(super) struct Fact {
    /// Both stacks, by [`Side`].
    pub(super) before: [Stack; 2],
    pub(super) after: [Stack; 2],
    /// For a store: whether the cell already holds what it writes.
    pub(super) is_repeat: bool,
}

/// What is known of a gene as a whole.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// The boolean stack that earlier genes leave.
    pub(super) booleans: Stack,
    /// Whether its conditions hold, if that is the same in every run.
    pub(super) verdict: Option<bool>,
}

impl Entry {
    /// Whether a run can take the first body, or the second.
    pub(super) fn can_take(self, body: usize) -> bool {
        self.verdict != Some(body == 1)
    }
}

pub(super) struct Survey<'a> {
    pub(super) tokens: &'a [Token],
    pub(super) genes: Vec<(Gene, Entry)>,
    /// By token. There is none for a word that never runs, nor for a store among conditions.
    pub(super) facts: Vec<Option<Fact>>,
    pub(super) stacks: [Stacks; 2],
    /// Holds the values.
    pub(super) program: Program,
    /// See [`edits_genes`]. Each gene is then surveyed as one that may be missing.
    pub(super) edits_genes: bool,
}

impl<'a> Survey<'a> {
    pub(super) fn new(tokens: &'a [Token]) -> Survey<'a> {
        let mut walk = Walk {
            tokens,
            evaluator: Evaluator::new(tokens),
            stacks: Side::BOTH.map(Stacks::new),
            state: State { stacks: [Stack::EMPTY; 2], cells: vec![None; SLOTS] },
            facts: vec![None; tokens.len()],
        };
        let edits_genes = edits_genes(tokens);
        let visit = |gene: Gene| {
            let without = edits_genes.then(|| walk.state.clone());
            let entry = walk.gene(&gene);
            without.into_iter().for_each(|without| walk.merge(&without));
            (gene, entry)
        };
        let genes = genes(tokens).into_iter().map(visit).collect();
        let program = walk.evaluator.into_builder().program;
        Survey { tokens, genes, facts: walk.facts, stacks: walk.stacks, program, edits_genes }
    }

    /// The value on top of one stack of a pair.
    pub(super) fn top(&self, stacks: [Stack; 2], side: Side) -> Value {
        self.stacks[side as usize].top(stacks[side as usize]).value
    }

    /// The boolean that a store looks at.
    pub(super) fn gate(&self, fact: &Fact) -> Value {
        self.top(fact.before, Side::Booleans)
    }

    /// The address that a store or a `*` pops.
    pub(super) fn address(&self, fact: &Fact) -> Range {
        self.program.range(self.top(fact.before, Side::Integers))
    }

    /// The cells that a word other than a store can read.
    pub(super) fn cells_read(&self, token: Token, fact: &Fact) -> CellSet {
        match Word::of(token) {
            Word::Read(address) => CellSet::EMPTY.with(Cell::wrapping(address.into())),
            Word::Basic(Basic::Fetch) => self.address(fact).cells_read(),
            _ => CellSet::EMPTY,
        }
    }
}

#[derive(Clone)]
struct State {
    stacks: [Stack; 2],
    /// By slot, what a cell is known to hold.
    cells: Vec<Option<Value>>,
}

struct Walk<'a> {
    tokens: &'a [Token],
    evaluator: Evaluator<'a>,
    stacks: [Stacks; 2],
    state: State,
    facts: Vec<Option<Fact>>,
}

impl Walk<'_> {
    fn gene(&mut self, gene: &Gene) -> Entry {
        const BOOLEANS: usize = Side::Booleans as usize;
        let mut entry = Entry { booleans: self.state.stacks[BOOLEANS], verdict: Some(true) };
        if let Some(tests) = &gene.tests {
            self.state.stacks[BOOLEANS] = Stack::EMPTY;
            self.section(Some(tests), false);
            let all = self.stacks[BOOLEANS].top(self.state.stacks[BOOLEANS]).all;
            entry.verdict = verdict(&self.evaluator.builder().program, all);
            self.state.stacks[BOOLEANS] = Stack::EMPTY;
        }
        match entry.verdict {
            Some(holds) => self.section(gene.bodies[usize::from(!holds)].as_ref(), true),
            None => {
                let mut other = self.state.clone();
                self.section(gene.bodies[0].as_ref(), true);
                std::mem::swap(&mut self.state, &mut other);
                self.section(gene.bodies[1].as_ref(), true);
                self.merge(&other);
            }
        }
        entry
    }

    fn merge(&mut self, other: &State) {
        Side::BOTH.into_iter().for_each(|side| self.merge_stack(side, other.stacks[side as usize]));
        for (cell, other) in self.state.cells.iter_mut().zip(&other.cells) {
            cell.take_if(|value| Some(*value) != *other);
        }
    }

    fn merge_stack(&mut self, side: Side, other: Stack) {
        let stack = &mut self.state.stacks[side as usize];
        *stack = self.stacks[side as usize].merge(self.evaluator.builder(), *stack, other);
    }

    fn section(&mut self, section: Option<&Section>, is_body: bool) {
        // The gene's number is not taken as a constant: `*.thisgene` must stay right when genes come and go.
        self.state.cells[Cell::THISGENE.slot()] = None;
        for index in section.into_iter().flat_map(|section| section.words.clone()) {
            let (before, mut is_repeat) = (self.state.stacks, false);
            match Action::of(self.tokens[index]) {
                Action::Compute { pops, onto } => self.compute(index, pops, onto),
                Action::Shuffle(side, word) => {
                    let stack = &mut self.state.stacks[side as usize];
                    self.stacks[side as usize].shuffle(self.evaluator.builder(), stack, word);
                }
                Action::Store(word) if is_body => is_repeat = self.store(index, word),
                Action::Mark => self.state.cells[Cell::THISGENE.slot()] = None,
                Action::Store(_) | Action::Nothing => continue,
            }
            self.facts[index] = Some(Fact { before, after: self.state.stacks, is_repeat });
        }
    }

    fn compute(&mut self, index: usize, pops: [usize; 2], onto: Side) {
        let mut operands = [[Value::ZERO; 3]; 2];
        for side in Side::BOTH {
            for operand in operands[side as usize][..pops[side as usize]].iter_mut().rev() {
                *operand = self.pop(side);
            }
        }
        let (integers, booleans) = (&operands[0][..pops[0]], &operands[1][..pops[1]]);
        let value = match Word::of(self.tokens[index]) {
            Word::Read(address) => self.load(Cell::wrapping(address.into())),
            Word::Basic(Basic::Fetch) => match self.evaluator.builder().program.constant(integers[0]) {
                Some(address) => self.load(Cell::wrapping(address)),
                None => unknown(self.evaluator.builder(), Range::CELL),
            },
            _ if onto == Side::Integers => self.evaluator.integer(index, integers),
            _ => self.evaluator.boolean(index, integers, booleans),
        };
        self.stacks[onto as usize].push(
            self.evaluator.builder(),
            &mut self.state.stacks[onto as usize],
            value,
        );
    }

    /// Gives whether the store leaves its cell as it is.
    fn store(&mut self, index: usize, word: Store) -> bool {
        let [unpopped, booleans] = self.state.stacks;
        let gate = self.stacks[Side::Booleans as usize].top(booleans).value;
        if gate == Value::ZERO {
            return false;
        }
        let address = self.pop(Side::Integers);
        let address = self.evaluator.builder().program.range(address);
        let without_operand = self.state.stacks[Side::Integers as usize];
        let has_operand =
            word.pops() == Pops::Always || word.pops() != Pops::Never && address.magnitude() > 0;
        let operand = if has_operand { self.pop(Side::Integers) } else { Value::ZERO };
        if word.pops() == Pops::IfItWrites && address.contains(0) {
            self.merge_stack(Side::Integers, without_operand);
        }
        if gate != Value::ONE {
            self.merge_stack(Side::Integers, unpopped);
        }
        let Some(cell) = address.only_cell().or(address.constant().filter(|&at| at != 0).map(Cell::wrapping))
        else {
            address.cells_written().iter().for_each(|cell| self.state.cells[cell.slot()] = None);
            return false;
        };
        let old = self.load(cell);
        let new = self.evaluator.stored(index, word, old, operand);
        if new != old {
            self.state.cells[cell.slot()] = (gate == Value::ONE && !address.contains(0)).then_some(new);
        }
        new == old
    }

    fn pop(&mut self, side: Side) -> Value {
        self.stacks[side as usize].pop(self.evaluator.builder(), &mut self.state.stacks[side as usize])
    }

    fn load(&mut self, cell: Cell) -> Value {
        *self.state.cells[cell.slot()].get_or_insert_with(|| unknown(self.evaluator.builder(), Range::CELL))
    }
}

/// What a gene's conditions come to in every run. Besides a constant, that is false for bounds on one value that
/// exclude each other.
fn verdict(program: &Program, all: Value) -> Option<bool> {
    /// `dupbool and` doubles the terms each time.
    const MOST_TERMS: usize = 256;
    if let Some(constant) = program.constant(all) {
        return Some(constant != 0);
    }
    let mut bounds: HashMap<u32, (i64, i64)> = HashMap::new();
    let mut terms = vec![all];
    for _ in 0..MOST_TERMS {
        let Some((operator, a, b)) = program.applied(terms.pop()?) else { continue };
        let (least, most) = match (operator, program.constant(b).map(i64::from)) {
            (Operator::And, _) => {
                terms.extend([a, b]);
                continue;
            }
            (Operator::Eq, Some(k)) => (k, k),
            (Operator::Lt, Some(k)) => (i64::MIN, k - 1),
            (Operator::Le, Some(k)) => (i64::MIN, k),
            (Operator::Gt, Some(k)) => (k + 1, i64::MAX),
            (Operator::Ge, Some(k)) => (k, i64::MAX),
            _ => continue,
        };
        let bound = bounds.entry(a.bits()).or_insert((least, most));
        *bound = (bound.0.max(least), bound.1.min(most));
        if bound.0 > bound.1 {
            return Some(false);
        }
    }
    None
}
