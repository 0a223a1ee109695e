//! Tokens to IR: the flow of genes and gates becomes branches.
//!
//! The interpreter's three modes leave no trace. Which mode a token is met in follows from the markers before
//! it, up to one condition per gene, so each stretch of tokens is either lowered, lowered under a branch, or
//! left out.

mod booleans;
mod evaluator;
mod integers;
mod stores;
mod words;

use std::iter::Peekable;
use std::ops::Range;

use booleans::Booleans;
pub(crate) use evaluator::Evaluator;
use integers::Integers;

use crate::ir::{Op, Operator, Program, Value};
use crate::passes::{Builder, Passes};
use crate::segment::{Boundary, Depth};
use crate::words::{Advanced, Marker, Word};
use crate::{Cell, Class, MAX_TOKENS, Token};

pub(crate) fn lower(tokens: &[Token], boundary: Boundary, passes: Passes) -> Program {
    let tokens = &tokens[..tokens.len().min(MAX_TOKENS)];
    let mut lowering = Lowering {
        tokens,
        builder: Builder::new(tokens.len(), passes),
        integers: if boundary.follows_genes { Integers::unknown() } else { Integers::default() },
        booleans: Booleans::default(),
        gene: 0,
        follows_genes: boundary.follows_genes,
    };
    lowering.segment(boundary.in_body);
    let Lowering { mut builder, mut integers, gene, .. } = lowering;
    builder.program.genes = gene as u16;
    let is_balanced = integers.hand_on(&mut builder, boundary.live_out != Depth::NONE);
    builder.program.preserves_stack =
        is_balanced && builder.program.insts.iter().all(|inst| preserves_stack(inst.op));
    builder.program.markers = tokens.iter().filter(|token| token.class() == Class::Marker).count() as u16;
    builder.program
}

/// Whether the few values on top of the spill stack stay as they are.
fn preserves_stack(op: Op) -> bool {
    !op.uses_stack() || matches!(op, Op::Keep(count) if u32::from(count) >= Depth::SHALLOW.values())
}

struct Lowering<'a> {
    tokens: &'a [Token],
    builder: Builder,
    integers: Integers,
    booleans: Booleans,
    /// Counted within the segment.
    gene: i16,
    follows_genes: bool,
}

/// A marker and the tokens that follow it, up to the next.
struct Section {
    marker: Marker,
    at: usize,
    tokens: Range<usize>,
}

fn sections(tokens: &[Token]) -> impl Iterator<Item = Section> {
    let markers = tokens.iter().enumerate().filter(|(_, token)| token.class() == Class::Marker);
    let mut markers = markers
        .filter_map(
            |(at, &token)| if let Word::Marker(marker) = Word::of(token) { Some((at, marker)) } else { None },
        )
        .peekable();
    std::iter::from_fn(move || {
        let (at, marker) = markers.next()?;
        Some(Section { marker, at, tokens: at + 1..markers.peek().map_or(tokens.len(), |&(next, _)| next) })
    })
}

/// What the second arm of a branch does to the integer stack.
#[derive(Clone, Copy, PartialEq)]
enum Otherwise {
    LeavesStack,
    MayChangeStack,
}

impl Lowering<'_> {
    fn segment(&mut self, in_body: bool) {
        let mut sections = sections(self.tokens).peekable();
        if in_body {
            self.body(0..sections.peek().map_or(self.tokens.len(), |first| first.at));
        } else if let Some(first) = self.tokens.iter().position(|token| token.class() == Class::Marker)
            && Word::of(self.tokens[first]) == Word::Void
        {
            // A marker that spells no word only writes `.thisgene`. Among skipped tokens that changes nothing,
            // unless no marker has come before it.
            self.mark(first);
        }
        while let Some(section) = sections.next() {
            self.gene += i16::from(section.marker != Marker::Stop);
            self.mark(section.at);
            match section.marker {
                Marker::Cond => self.conditional_gene(section.tokens, &mut sections),
                Marker::Start => self.body(section.tokens),
                Marker::Else | Marker::Stop => {}
            }
        }
    }

    fn mark(&mut self, at: usize) {
        self.builder.token = at as u16;
        let own = Value::small(self.gene);
        let number = if self.follows_genes { self.builder.unary(Operator::Gene, own) } else { own };
        self.builder.store(Cell::THISGENE, number);
    }

    /// From the tokens after a `cond` to the end of the bodies that they decide on.
    fn conditional_gene(
        &mut self,
        tests: Range<usize>,
        sections: &mut Peekable<impl Iterator<Item = Section>>,
    ) {
        self.booleans.clear();
        self.run(tests, false);
        let Some(first) = sections.next_if(|next| matches!(next.marker, Marker::Start | Marker::Else)) else {
            return self.booleans.clear();
        };
        let second = sections.next_if(|next| first.marker == Marker::Start && next.marker == Marker::Else);
        self.mark(first.at);
        let mut condition = self.booleans.judge(&mut self.builder);
        if first.marker == Marker::Else {
            condition = self.builder.not(condition);
        }

        let gene = self.gene;
        let mut leftovers = [Booleans::default(), Booleans::default()];
        let otherwise = if second.is_some() { Otherwise::MayChangeStack } else { Otherwise::LeavesStack };
        let decided = self.branch(condition, otherwise, |this, taken| {
            this.gene = gene;
            if taken {
                this.body(first.tokens.clone());
            }
            if let Some(second) = &second {
                this.gene += 1;
                this.mark(second.at);
                if !taken {
                    this.body(second.tokens.clone());
                }
            }
            leftovers[usize::from(!taken)] = std::mem::take(&mut this.booleans);
        });
        let [taken, skipped] = leftovers;
        self.booleans = match decided {
            Some(true) => taken,
            Some(false) => skipped,
            None => Booleans::merge(&mut self.builder, condition, taken, skipped),
        };
    }

    /// Tokens whose stores run if the top boolean allows.
    ///
    /// All the stores under one value of that gate share a branch. It begins as early as it can, to take in
    /// the words that compute their operands. Its second arm has the same words without the stores, so there
    /// the operands pile up on the stack, as a rule to be removed as dead.
    fn body(&mut self, mut rest: Range<usize>) {
        while !rest.is_empty() {
            let (mut end, mut stores_end) = (rest.end, rest.start);
            for index in rest.clone() {
                let token = self.tokens[index];
                match token.class() {
                    Class::Store => stores_end = index + 1,
                    Class::Comparison | Class::Logic => end = index + 1,
                    _ if token == Advanced::DebugBool.token() => end = index + 1,
                    _ => {}
                }
                if index + 1 == end {
                    break;
                }
            }
            if stores_end > rest.start {
                let gate = self.booleans.top(&mut self.builder);
                let gated = rest.start..stores_end;
                if gate == Value::ONE {
                    self.run(gated, true);
                } else {
                    self.branch(gate, Otherwise::MayChangeStack, |this, open| this.run(gated.clone(), open));
                }
            }
            self.run(stores_end..end, false);
            rest.start = end;
        }
    }

    /// Lowers each arm that can run, telling `arm` which it is. If only one can, it is returned.
    fn branch(
        &mut self,
        condition: Value,
        otherwise: Otherwise,
        mut arm: impl FnMut(&mut Self, bool),
    ) -> Option<bool> {
        if let Some(taken) = self.builder.decided(condition) {
            arm(self, taken);
            return Some(taken);
        }
        self.integers.settle(&mut self.builder);
        let before = self.integers.clone();
        let branch = self.builder.open_branch(condition);
        arm(self, true);
        let stays_symbolic = otherwise == Otherwise::LeavesStack && self.integers.has_same_values(&before);
        self.integers.leave_arm(&mut self.builder, stays_symbolic);
        let taken = std::mem::replace(&mut self.integers, before);

        self.builder.switch_arm(branch);
        arm(self, false);
        self.integers.leave_arm(&mut self.builder, stays_symbolic);
        self.builder.close_branch(branch);
        self.integers.merge(&taken);
        None
    }
}
