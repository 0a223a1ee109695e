//! Takes the needless words out of one section, from its last to its first.
//!
//! The main rule: a stretch of words goes, or gives way to a literal, if the survey shows that what comes
//! before it already leaves all that is demanded after it. That covers unused values, overwritten stores, constant
//! expressions and conditions, and pairs that undo each other.

use super::demand::Demand;
use super::{Kept, signature};
use crate::ir::Value;
use crate::layout::TIE_CELLS;
use crate::stores::Pops;
use crate::tools::action::{Action, Side};
use crate::tools::genes::Section;
use crate::tools::overwritten::Overwritten;
use crate::tools::survey::{Fact, Survey};
use crate::words::{Basic, Logic, Store};
use crate::{Cell, CellSet, Class, Token};

/// The longest stretch that is tried. What is longer goes piece by piece, or from the inside in later rounds.
const LONGEST: usize = 24;

/// All that the rest of a run can see.
#[derive(Clone)]
pub(super) struct Needs {
    pub(super) stacks: [Demand; 2],
    pub(super) cells: Overwritten,
}

impl Needs {
    pub(super) fn merge(&mut self, other: &Needs) {
        self.stacks = [0, 1].map(|side| self.stacks[side].merged(other.stacks[side]));
        self.cells.merge(&other.cells);
    }
}

pub(super) struct Pruner<'a> {
    pub(super) survey: &'a Survey<'a>,
    pub(super) keeps_signature: bool,
    /// Whether the genes from here to the first must keep their numbers.
    pub(super) keeps_numbers: bool,
}

impl Pruner<'_> {
    /// The words that stay, the last first. `needs` moves from the section's end to before its marker.
    pub(super) fn section(&mut self, section: &Section, needs: &mut Needs) -> Vec<Kept> {
        let words: Vec<(usize, &Fact)> = section
            .words
            .clone()
            .filter_map(|index| Some((index, self.survey.facts[index].as_ref()?)))
            .collect();
        let (mut rest, mut kept) = (&words[..], Vec::new());
        while let Some(&(index, fact)) = rest.last() {
            let mut keep = |token: Token, origin: usize, fact: &Fact, this: &mut Self, needs: &mut Needs| {
                this.demand(token, fact, needs);
                kept.push(Kept { token, origin });
            };
            let length = if let Some((length, literal)) = self.shortcut(rest, needs) {
                literal.into_iter().for_each(|token| keep(token, index, fact, self, needs));
                length
            } else {
                let (length, staying) = match self.neutral_operand(rest, needs) {
                    Some(length) => (length, &rest[rest.len() - length + 1..rest.len() - 1]),
                    None => (1, &rest[rest.len() - 1..]),
                };
                for &(index, fact) in staying.iter().rev() {
                    keep(self.survey.tokens[index], index, fact, self, needs);
                }
                length
            };
            rest = &rest[..rest.len() - length];
        }
        self.keeps_numbers |= needs.cells.mark();
        kept
    }

    /// The stretch at the end of `words` whose removal saves most, and the token to put in its place.
    fn shortcut(&self, words: &[(usize, &Fact)], needs: &Needs) -> Option<(usize, Option<Token>)> {
        let survey = self.survey;
        let &(last, fact) = words.last()?;
        let demands = [needs.stacks[0].counting_depth(), needs.stacks[1]];
        let literal = self.literal(last, fact, demands);
        let (mut best, mut writes) = (None, false);
        for (length, &(index, first)) in (1..=LONGEST).zip(words.iter().rev()) {
            if self.is_needed(index, first, needs) {
                break;
            }
            writes |= matches!(Action::of(survey.tokens[index]), Action::Store(_) | Action::Mark);
            let is_met = |demands: [Demand; 2], after: [_; 2]| {
                (0..2).all(|side| {
                    demands[side].is_met(&survey.stacks[side], first.before[side], after[side], length)
                })
            };
            if is_met(demands, fact.after) {
                best = Some((length, None));
            } else if let Some((token, side)) = literal.filter(|_| best != Some((length - 1, None))) {
                let (mut demands, mut after) = (demands, fact.after);
                demands[side] = demands[side].pushed();
                after[side] = survey.stacks[side].top(after[side]).beneath?;
                // A read must not move up past a store, and a value that nothing sees is no better as 0.
                let is_allowed = match token.class() {
                    Class::Read => !writes,
                    _ => length > 1 || needs.stacks[side].sees_top(),
                };
                if is_allowed && is_met(demands, after) {
                    best = Some((length, Some(token)));
                }
            }
        }
        best
    }

    /// The length of a stretch such as `0 X add` or `false X or` at the end of `words`, for which X will do.
    fn neutral_operand(&self, words: &[(usize, &Fact)], needs: &Needs) -> Option<usize> {
        let survey = self.survey;
        let (&(last, fact), earlier) = words.split_last()?;
        let Action::Compute { pops, onto } = Action::of(survey.tokens[last]) else { return None };
        let side = onto as usize;
        if pops[side] != 2 || survey.top(fact.before, onto) != survey.top(fact.after, onto) {
            return None;
        }
        let mut wanted = 1;
        for (length, &(index, first)) in (2..=LONGEST).zip(earlier.iter().rev()) {
            let Action::Compute { pops, onto: pushes } = Action::of(survey.tokens[index]) else {
                return None;
            };
            if wanted == 0 && (pushes == onto || pops[side] > 0) {
                let (stacks, demand) = (&survey.stacks[side], needs.stacks[side].pushed());
                let beneath = stacks.top(fact.after[side]).beneath?;
                let is_literal = pops == [0, 0] && pushes == onto;
                return (is_literal && demand.is_met(stacks, first.before[side], beneath, length))
                    .then_some(length);
            }
            wanted = wanted + pops[side] - usize::from(pushes == onto);
        }
        None
    }

    /// A token without operands that pushes what this word does, and the stack that it goes on.
    fn literal(&self, index: usize, fact: &Fact, demands: [Demand; 2]) -> Option<(Token, usize)> {
        let survey = self.survey;
        let (Action::Compute { onto: side, .. } | Action::Shuffle(side, _)) =
            Action::of(survey.tokens[index])
        else {
            return None;
        };
        let top = survey.stacks[side as usize].top(fact.after[side as usize]);
        let constant =
            survey.program.constant(top.value).or((!demands[side as usize].sees_top()).then_some(0));
        let token = match (side, constant) {
            _ if !top.is_filled => return None,
            (Side::Booleans, Some(0)) => Logic::False.token(),
            (Side::Booleans, Some(_)) => Logic::True.token(),
            (Side::Integers, Some(constant)) => Token::number(constant.try_into().ok()?),
            _ if survey.tokens[index] == Basic::Fetch.token() => {
                Token::read(Cell::wrapping(survey.address(fact).constant()?).address() as i16)
            }
            _ => return None,
        };
        (!self.keeps_signature || !signature::counts_alone(token)).then_some((token, side as usize))
    }

    /// Whether a word has an effect beyond the stacks that can be seen.
    fn is_needed(&self, index: usize, fact: &Fact, needs: &Needs) -> bool {
        match Action::of(self.survey.tokens[index]) {
            Action::Store(word) => {
                let (gate, cells) = (self.survey.gate(fact), self.survey.address(fact).cells_written());
                let flags = word.pops() != Pops::Never && cells.intersects(&TIE_CELLS);
                gate != Value::ZERO && (flags || !fact.is_repeat && needs.cells.sees(gate, &cells))
            }
            Action::Mark => needs.cells.sees(Value::ONE, &CellSet::EMPTY.with(Cell::THISGENE)),
            _ => false,
        }
    }

    /// Moves `needs` to before a token that stays.
    fn demand(&mut self, token: Token, fact: &Fact, needs: &mut Needs) {
        match Action::of(token) {
            Action::Compute { pops, onto } => {
                let demand = &mut needs.stacks[onto as usize];
                if demand.is_all_judged() && token == Logic::False.token() {
                    *demand = Demand::default();
                } else if !(demand.is_all_judged() && token == Logic::And.token()) {
                    let is_seen = demand.sees_top();
                    *demand = demand.pushed();
                    for (demand, pops) in needs.stacks.iter_mut().zip(pops) {
                        (0..pops).for_each(|_| *demand = demand.popped(is_seen));
                    }
                    if is_seen {
                        needs.cells.read(&self.survey.cells_read(token, fact));
                    }
                }
            }
            Action::Shuffle(side, word) => {
                needs.stacks[side as usize] = needs.stacks[side as usize].shuffled(word)
            }
            Action::Store(word) => self.demand_store(word, fact, needs),
            Action::Mark => self.keeps_numbers |= needs.cells.mark(),
            Action::Nothing => {}
        }
    }

    fn demand_store(&self, word: Store, fact: &Fact, needs: &mut Needs) {
        let (gate, address) = (self.survey.gate(fact), self.survey.address(fact));
        let [after, booleans] = needs.stacks;
        let is_seen = needs.cells.sees(gate, &address.cells_written());
        let mut integers = if word.pops() == Pops::Never { after } else { after.popped(is_seen) };
        if word.pops() == Pops::IfItWrites && address.contains(0) {
            integers = integers.merged(after);
        }
        integers = integers.popped(true);
        if gate != Value::ONE {
            integers = integers.merged(after);
        }
        needs.stacks = [integers, booleans.with_top()];
        needs.cells.store(word, gate, address);
    }
}
