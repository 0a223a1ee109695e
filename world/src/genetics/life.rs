//! The operators that work in every cycle of life.

use std::borrow::Cow;
use std::sync::Arc;

use darwinjit_compiler::{Dna, Token};

use super::{Operator, Rates, edits};
use crate::bot::{Bot, News};
use crate::cycle::Cycle;
use crate::math::{max, min, round};
use crate::random::{Dice, Purpose};

/// A clock strikes at most so often in a cycle. Only rates with next to no run length come near it.
const MOST_EVENTS: usize = 10_000;
const CLOCKED: [Operator; 2] = [Operator::Point, Operator::SysvarPoint];

#[inline(always)]
pub(crate) fn mutate_in_life(bot: &mut Bot, cycle: &Cycle) {
    let (rules, heredity) = (&cycle.settings.mutation, &bot.heredity);
    let rates = &*heredity.rates;
    if !rules.enabled || !rates.enabled {
        return;
    }
    let runs =
        |operator: Operator| rates[operator].one_in > 0.0 && (rules.extra_operators || !operator.is_extra());
    let due = [0, 1].map(|clock| heredity.clocks[clock] <= bot.age && runs(CLOCKED[clock]));
    let changes_rate = !rules.drift
        && runs(Operator::RateChange)
        && cycle.chance.once(bot.id, Purpose::RateChange) * 100.0 * rates[Operator::RateChange].one_in
            < cycle.mutation_factor;
    let drifts = rules.drift && bot.age > 0 && bot.age.is_multiple_of(rules.drift_interval);
    if due[0] | due[1] | changes_rate | drifts {
        mutate(bot, due, changes_rate, drifts, cycle);
    }
}

#[cold]
fn mutate(bot: &mut Bot, due: [bool; 2], changes_rate: bool, drifts: bool, cycle: &Cycle) {
    let (rules, heredity) = (&cycle.settings.mutation, &mut bot.heredity);
    let dice = &mut cycle.chance.dice(bot.id, Purpose::Mutation);
    let mut tokens = Cow::Borrowed(bot.genome.dna().tokens());
    let mut rise = 0;
    for clock in 0..2 {
        if due[clock] && !tokens.is_empty() {
            let operator =
                Clocked { operator: CLOCKED[clock], rates: &heredity.rates, factor: cycle.mutation_factor };
            rise += operator.run(&mut heredity.clocks[clock], bot.age, &mut tokens, dice);
        }
        if clock == 0 && changes_rate {
            Arc::make_mut(&mut heredity.rates).change_one(dice);
            rise += 1;
        }
    }
    if drifts {
        Arc::make_mut(&mut heredity.rates).drift(true, rules, dice);
        heredity.clocks = [0; 2];
    }
    if rise > 0 {
        heredity.record(rise, rules, dice);
        if let Cow::Owned(tokens) = tokens {
            bot.genome = cycle.runtime.intern_mutant(Dna::from_tokens(tokens), &bot.genome);
            bot.news.add(News::MUTATED);
        }
        bot.express_genome();
    }
}

/// `point` or `sysvar_point`: a Poisson process.
struct Clocked<'a> {
    operator: Operator,
    rates: &'a Rates,
    factor: f64,
}

impl Clocked<'_> {
    /// The age of the next event.
    fn next(&self, age: u32, tokens: usize, dice: &mut Dice) -> u32 {
        let mut one_in = self.rates.effective(self.operator, tokens, self.factor);
        if self.operator == Operator::SysvarPoint {
            one_in *= 1.33 / max(self.rates[Operator::Point].length(dice), 1.0);
        }
        let wait = dice.exponential() * 1000.0 * max(one_in, 1.0) / tokens as f64;
        age.saturating_add(round(min(wait, 1e10)) as u32)
    }

    /// Strikes as often as the clock says at this age, and gives the number of mutations.
    fn run(&self, clock: &mut u32, age: u32, tokens: &mut Cow<'_, [Token]>, dice: &mut Dice) -> u32 {
        if *clock < age || age == 0 {
            *clock = self.next(age, tokens.len(), dice);
        }
        let mut rise = 0;
        for _ in 0..MOST_EVENTS {
            if *clock != age || age == 0 || age == u32::MAX {
                break;
            }
            let position = dice.index(tokens.len());
            let rest = &mut tokens.to_mut()[position..];
            rise += match self.operator {
                Operator::Point => edits::edit_run(
                    rest,
                    self.rates[Operator::Point].length(dice),
                    self.rates.point_value_percent,
                    dice,
                ),
                _ => edits::edit_sysvar(rest, dice),
            };
            *clock = self.next(age, tokens.len(), dice);
        }
        rise
    }
}
