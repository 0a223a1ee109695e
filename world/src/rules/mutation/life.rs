//! The operators that work in every cycle of life.

use std::borrow::Cow;
use std::sync::Arc;

use darwinjit_compiler::{Dna, Token};

use super::edits;
use crate::cells::Cells;
use crate::math::{max, min, round};
use crate::rules::Cycle;
use crate::rules::random::{Dice, Purpose};
use crate::rules::senses::own::show_genotype;
use crate::scenario::{Operator, Rates};
use crate::state::{BotHistory, BotId, Genotype, Heredity, LifeEvents};

/// An operator strikes one bot at most so often in a cycle. Only rates with next to no run length come near it.
const MOST_EVENTS: usize = 10_000;
/// The operators that [`Heredity::clocks`] are for.
const CLOCKED: [Operator; 2] = [Operator::Point, Operator::SysvarPoint];

/// What is due for a bot in one cycle.
struct Due<'a> {
    bot: BotId,
    age: u32,
    heredity: &'a Heredity,
    cycle: &'a Cycle<'a>,
}

impl Due<'_> {
    #[inline(always)]
    fn runs(&self, operator: Operator) -> bool {
        (self.cycle.settings.mutation.extra_operators || !operator.is_extra())
            && self.heredity.rates[operator].one_in > 0.0
    }

    #[inline(always)]
    fn clocked(&self, clock: usize) -> bool {
        self.runs(CLOCKED[clock]) && self.heredity.clocks[clock] <= self.age
    }

    #[inline(always)]
    fn rate_change(&self) -> bool {
        let &Self { bot, heredity, cycle, .. } = self;
        !cycle.settings.mutation.drift
            && self.runs(Operator::RateChange)
            && cycle.chance.once(bot, Purpose::RateChange)
                * 100.0
                * heredity.rates[Operator::RateChange].one_in
                < cycle.mutation_factor
    }

    #[inline(always)]
    fn drift(&self) -> bool {
        let rules = &self.cycle.settings.mutation;
        rules.drift && self.age > 0 && self.age.is_multiple_of(rules.drift_interval)
    }

    #[inline(always)]
    fn any(&self) -> bool {
        self.cycle.mutates
            && self.heredity.rates.enabled
            && (self.clocked(0) || self.clocked(1) || self.rate_change() || self.drift())
    }
}

/// Lets the operators of life work on a bot of this age. In most cycles none is due.
#[inline(always)]
pub(crate) fn mutate_in_life(
    (bot, age): (BotId, u32),
    heredity: &mut Heredity,
    genotype: &mut Genotype,
    history: &mut BotHistory,
    cells: &mut impl Cells,
    cycle: &Cycle,
) {
    if (Due { bot, age, heredity, cycle }).any() && mutate((bot, age), heredity, genotype, history, cycle) {
        show_genotype(genotype, cells);
    }
}

/// Returns whether anything has mutated, if only a rate.
#[cold]
fn mutate(
    (bot, age): (BotId, u32),
    heredity: &mut Heredity,
    genotype: &mut Genotype,
    history: &mut BotHistory,
    cycle: &Cycle,
) -> bool {
    let due = Due { bot, age, heredity, cycle };
    let (clocked, rate_change, drift) =
        ([0, 1].map(|clock| due.clocked(clock)), due.rate_change(), due.drift());
    let (rules, dice) = (&cycle.settings.mutation, &mut cycle.chance.dice(bot, Purpose::Mutation));
    let dna = genotype.dna();
    let (mut tokens, mut mutations, mut operators) = (Cow::Borrowed(dna.tokens()), 0, history.operators);
    for (clock, operator) in CLOCKED.into_iter().enumerate() {
        if clocked[clock] && !tokens.is_empty() {
            let clocked = Clocked { operator, rates: &heredity.rates, factor: cycle.mutation_factor };
            mutations +=
                operators.note(operator, clocked.run(&mut heredity.clocks[clock], age, &mut tokens, dice));
        }
        if clock == 0 && rate_change {
            Arc::make_mut(&mut heredity.rates).change_one(dice);
            mutations += 1;
        }
    }
    if drift {
        Arc::make_mut(&mut heredity.rates).drift(true, rules, dice);
        heredity.clocks = [0; 2];
    }
    if mutations > 0 {
        heredity.record(mutations, rules, dice);
        if let Cow::Owned(tokens) = tokens {
            *genotype = Genotype::of(cycle.runtime.intern_mutant(Dna::from_tokens(tokens), &genotype.genome));
            (history.events, history.operators) = (history.events | LifeEvents::MUTATED, operators);
        }
    }
    mutations > 0
}

/// `point` or `sysvar_point`. They strike as a Poisson process, so only the time of the next event is drawn.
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

    /// Strikes as often as the clock says at this age, and returns the number of mutations.
    fn run(&self, clock: &mut u32, age: u32, tokens: &mut Cow<'_, [Token]>, dice: &mut Dice) -> u32 {
        if *clock < age || age == 0 {
            *clock = self.next(age, tokens.len(), dice);
        }
        let mut mutations = 0;
        for _ in 0..MOST_EVENTS {
            if *clock != age || age == 0 || age == u32::MAX {
                break;
            }
            let position = dice.index(tokens.len());
            let rest = &mut tokens.to_mut()[position..];
            mutations += match self.operator {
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
        mutations
    }
}
