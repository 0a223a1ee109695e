//! The least and the most that a run can cost.

use std::collections::BTreeMap;

use crate::Dna;
use crate::ir::{Arm, Op, Operator, Program, Value};
use crate::passes::{Passes, compile};
use crate::tally::{Tally, Totals};

/// No run costs less than the first, or more than the second. `price` tells what the counts of a run come to.
///
/// Branches on one condition, or on its opposite, are taken together. All others count as independent, so a run
/// need not reach either bound.
pub fn energy_bounds(dna: &Dna, price: impl Fn(Totals) -> f64) -> [f64; 2] {
    let program = compile(dna, Passes::ALL - Passes::COSTS);
    let price_of = |tally: Tally| price(Totals { tally, ..Totals::default() });
    let enter = |arm: Arm| Costs { sum: [price_of(program.cost(arm)); 2], by_condition: BTreeMap::new() };
    let mut current = enter(Arm::TOP);
    // For each open branch: the arm that it lies in, its condition, and the bounds of its first arm.
    let mut open: Vec<(Costs, Value, [f64; 2])> = Vec::new();
    for (_, inst) in program.body() {
        match inst.op {
            Op::If(branch, condition) => {
                open.push((std::mem::replace(&mut current, enter(branch.arm(true))), condition, [0.0; 2]));
            }
            Op::Else(branch) => {
                let taken = std::mem::replace(&mut current, enter(branch.arm(false))).bounds();
                open.last_mut().expect("branches nest").2 = taken;
            }
            Op::End(_) => {
                let (outer, condition, taken) = open.pop().expect("branches nest");
                let skipped = std::mem::replace(&mut current, outer).bounds();
                let (test, holds) = test_of(&program, condition);
                let arms = current.by_condition.entry(test).or_default();
                add(&mut arms[usize::from(holds)], taken);
                add(&mut arms[usize::from(!holds)], skipped);
            }
            Op::StoreSpilled { word, .. } => {
                let cost = price_of(word.cost());
                add(&mut current.sum, [cost.min(0.0), cost.max(0.0)]);
            }
            _ => {}
        }
    }
    let markers = price(Totals { markers: program.markers(), ..Totals::default() });
    current.bounds().map(|bound| bound + markers)
}

/// A comparison and its operands.
type Test = (u8, u32, u32);

/// What an arm costs so far, least and most.
struct Costs {
    sum: [f64; 2],
    /// That of its branches, if the test fails and if it holds.
    by_condition: BTreeMap<Test, [[f64; 2]; 2]>,
}

impl Costs {
    fn bounds(mut self) -> [f64; 2] {
        for [fails, holds] in self.by_condition.into_values() {
            add(&mut self.sum, [fails[0].min(holds[0]), fails[1].max(holds[1])]);
        }
        self.sum
    }
}

fn add(sum: &mut [f64; 2], [least, most]: [f64; 2]) {
    *sum = [sum[0] + least, sum[1] + most];
}

/// The same test for a condition and its opposite, and whether it holds when the condition does.
fn test_of(program: &Program, condition: Value) -> (Test, bool) {
    let comparison = program.applied(condition).filter(|(operator, ..)| operator.is_comparison());
    let (operator, a, b) = comparison.unwrap_or((Operator::Ne, condition, Value::ZERO));
    let opposite = operator.negated().unwrap_or(operator);
    (((operator as u8).min(opposite as u8), a.bits(), b.bits()), (operator as u8) < opposite as u8)
}
