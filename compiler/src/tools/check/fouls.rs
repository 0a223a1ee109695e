//! Stores that ask for what a class of contest forbids.

use std::ops::RangeInclusive;

use super::{Lint, Report};
use crate::Cell;
use crate::ir::{Range, Value};
use crate::tools::action::{Action, Side};
use crate::tools::survey::Survey;
use crate::words::Store;

/// Some values that must not be stored in a cell.
#[derive(Clone, Debug)]
pub struct Ban {
    /// The cell.
    pub cell: Cell,
    /// The values.
    pub values: RangeInclusive<i16>,
    /// The act that they ask for, as in `making shell`.
    pub act: &'static str,
    /// The name of the class that forbids it.
    pub class: String,
}

pub(super) fn check(report: &mut Report<'_>, survey: &Survey<'_>, bans: &[Ban]) {
    for (index, fact) in survey.facts.iter().enumerate() {
        let (Some(fact), Action::Store(word)) = (fact, Action::of(survey.tokens[index])) else { continue };
        let Some(cell) = survey.address(fact).only_cell().filter(|_| survey.gate(fact) != Value::ZERO) else {
            continue;
        };
        let integers = &survey.stacks[Side::Integers as usize];
        let operand = integers.top(fact.before[Side::Integers as usize]).beneath;
        let value = match word {
            Store::Store => {
                operand.map_or(Range::CELL, |stack| survey.program.range(integers.top(stack).value))
            }
            Store::Inc => Range::of(1),
            Store::Dec => Range::of(-1),
            _ => Range::CELL,
        };
        // `.shoot` and `.tieloc` have lawful uses too, so a value of which nothing is known is not held against them.
        let is_unknown = value.min <= Range::CELL.min && value.max >= Range::CELL.max;
        let is_broken = |ban: &&Ban| {
            let overlaps =
                value.min <= (*ban.values.end()).into() && value.max >= (*ban.values.start()).into();
            ban.cell == cell && overlaps && !(is_unknown && [Cell::SHOOT, Cell::TIELOC].contains(&cell))
        };
        if let Some(Ban { act, class, .. }) = bans.iter().find(is_broken) {
            report
                .add(Lint::Foul, report.stretch(index - 1..index + 1), format!("{class} forbids {act}"))
                .label("this store asks for that")
                .note("a fighter loses the round as soon as one of its bots does it");
        }
    }
}
