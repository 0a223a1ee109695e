//! Numbers that one gene leaves on the stack for another, as the named values `stack1`, `stack2` and so on.
//!
//! `stack1` is the top. Each stretch of pops and pushes becomes one assignment to those names, and a value that no later
//! statement can use is left out.

use std::collections::HashMap;

use crate::ir::{Op, Program, Value};
use crate::stores::Pops;

/// One bit for each place of the stack, the top being bit 0. The stack holds fewer values than that.
type Places = u128;

/// What a stretch of instructions does to the stack.
#[derive(Default)]
pub(super) struct Change {
    pub(super) popped: usize,
    /// The lowest first. `None` is a copy of the second place, which `over` makes.
    pub(super) pushed: Vec<Option<Value>>,
    /// How many of the older values are kept, if not all.
    pub(super) kept: Option<usize>,
    /// The places that can be used afterwards.
    pub(super) used_later: Places,
}

/// Where a place gets its value from.
pub(super) enum Source {
    Value(Value),
    Place(usize),
}

impl Change {
    pub(super) fn source(&self, place: usize) -> Source {
        match self.pushed.iter().rev().nth(place) {
            Some(&Some(value)) => Source::Value(value),
            Some(None) => Source::Place(1),
            None if self.kept.is_some_and(|kept| place >= kept) => Source::Value(Value::ZERO),
            None => Source::Place(place - self.pushed.len() + self.popped),
        }
    }

    /// The places that it changes and that matter.
    pub(super) fn places(&self) -> impl Iterator<Item = usize> {
        let is_changed = |&place: &usize| !matches!(self.source(place), Source::Place(from) if from == place);
        (0..Places::BITS as usize).filter(|place| self.used_later >> place & 1 != 0).filter(is_changed)
    }
}

pub(super) struct Leftovers {
    /// For each pop, its place, and the index of the instruction before which that name still holds its value.
    pub(super) pops: HashMap<usize, (usize, usize)>,
    /// By the index of the instruction before which it is shown.
    pub(super) changes: HashMap<usize, Change>,
    /// By instruction, whether anything that is shown depends on it.
    pub(super) is_needed: Vec<bool>,
}

fn bit(place: usize) -> Places {
    (1 as Places).checked_shl(place as u32).unwrap_or(0)
}

impl Leftovers {
    pub(super) fn new(program: &Program) -> Self {
        let mut leftovers = Self {
            pops: HashMap::new(),
            changes: HashMap::new(),
            is_needed: vec![false; program.insts.len()],
        };
        leftovers.gather(program);
        leftovers.find_uses(program);
        leftovers
    }

    fn gather(&mut self, program: &Program) {
        let (mut change, mut pops) = (Change::default(), Vec::new());
        for (id, inst) in program.body() {
            let has_pushed = !change.pushed.is_empty() || change.kept.is_some();
            let goes_on = match inst.op {
                Op::If(..)
                | Op::Else(_)
                | Op::End(_)
                | Op::Swap
                | Op::Over
                | Op::Keep(_)
                | Op::StoreSpilled { .. } => false,
                Op::Pop | Op::Store(..) | Op::StoreAt { .. } => !has_pushed,
                _ => change.kept.is_none() && !change.pushed.contains(&None),
            };
            if !goes_on && (has_pushed || change.popped > 0) {
                self.pops.extend(pops.drain(..).zip(0..).map(|(pop, place)| (pop, (place, id.index()))));
                self.changes.insert(id.index(), std::mem::take(&mut change));
            }
            match inst.op {
                Op::Pop => {
                    pops.push(id.index());
                    change.popped += 1;
                }
                Op::Push(value) => change.pushed.push(Some(value)),
                Op::Over => change.pushed.push(None),
                Op::Keep(count) => change.kept = Some(count.into()),
                _ => {}
            }
        }
        self.pops.extend(pops.into_iter().zip(0..).map(|(pop, place)| (pop, (place, usize::MAX))));
    }

    /// Walks backward, with the places that a later statement can use.
    fn find_uses(&mut self, program: &Program) {
        let (mut used, mut branches): (Places, Vec<Places>) = (0, Vec::new());
        for (id, inst) in program.body().rev() {
            let index = id.index();
            self.is_needed[index] |= match inst.op {
                Op::Swap => used & 3 != 0,
                Op::Push(_) => false,
                op => !op.has_result(),
            };
            match inst.op {
                Op::End(_) => branches.push(used),
                Op::Else(_) => std::mem::swap(&mut used, branches.last_mut().expect("branches nest")),
                Op::If(..) => used |= branches.pop().expect("branches nest"),
                Op::Swap if used & 3 != 0 => used |= 3,
                Op::StoreSpilled { word, .. } if word.pops() == Pops::Never => used = used << 1 | 1,
                Op::StoreSpilled { .. } => used = used << 1 | used << 2 | 3,
                _ => {}
            }
            if self.is_needed[index] {
                inst.op.for_each_operand(|value| {
                    value.inst().into_iter().for_each(|id| self.is_needed[id.index()] = true)
                });
                used |= self.pops.get(&index).map_or(0, |&(place, _)| bit(place));
            }
            let Some(change) = self.changes.get_mut(&index) else { continue };
            change.used_later = std::mem::take(&mut used);
            for place in (0..Places::BITS as usize).filter(|place| change.used_later >> place & 1 != 0) {
                match change.source(place) {
                    Source::Place(from) => used |= bit(from),
                    Source::Value(value) => {
                        value.inst().into_iter().for_each(|id| self.is_needed[id.index()] = true)
                    }
                }
            }
        }
    }
}
