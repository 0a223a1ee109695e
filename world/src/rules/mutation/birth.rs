//! The operators that work on a child.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use darwinjit_compiler::{Dna, MAX_TOKENS, Token};

use super::edits;
use crate::math::{max, round};
use crate::rules::Cycle;
use crate::rules::random::Dice;
use crate::scenario::settings::Mutation;
use crate::scenario::{Operator, Operators, Rates};
use crate::state::Heredity;

/// The operators of birth, in the order in which they run.
const AT_BIRTH: [Operator; 8] = {
    use Operator::*;
    [
        CopyError,
        SysvarCopyError,
        Insertion,
        Reversal,
        Translocation,
        Amplification,
        MajorDeletion,
        MinorDeletion,
    ]
};

/// The DNA after one strike of one operator of birth, which is drawn in proportion to these rates. It is `None` if no
/// operator finds anything to change.
pub(crate) fn single_mutant(
    dna: &Dna,
    rates: &Rates,
    extras: bool,
    dice: &mut Dice,
) -> Option<(Dna, Operator)> {
    const ATTEMPTS: usize = 1000;
    let weight = |operator: Operator| match rates[operator].one_in {
        one_in if one_in > 0.0 && (extras || !operator.is_extra()) => 1.0 / one_in,
        _ => 0.0,
    };
    let (total, count): (f64, _) = (AT_BIRTH.map(weight).iter().sum(), dna.tokens().len());
    (0..ATTEMPTS).take_while(|_| count > 0 && total > 0.0).find_map(|_| {
        let (mut lot, position) = (dice.uniform() * total, dice.index(count));
        let operator = AT_BIRTH.into_iter().find(|&operator| {
            lot -= weight(operator);
            lot < 0.0
        })?;
        let mut child =
            Embryo { tokens: dna.tokens().into(), mutations: 0, operators: Operators::default(), dice };
        match operator {
            Operator::SysvarCopyError => {
                _ = edits::edit_sysvar(&mut child.tokens.to_mut()[position..], child.dice)
            }
            Operator::Insertion => child.insertions(rates, Trials::new(position..position + 1, 1.0)),
            _ => _ = child.hit(operator, position, rates),
        }
        Some((Dna::from_tokens(child.tokens.into_owned()), operator)).filter(|(mutant, _)| mutant != dna)
    })
}

/// Whether the operators run on a child at all.
pub(crate) fn mutates_at_birth(heredity: &Heredity, eager: bool, rules: &Mutation) -> bool {
    rules.is_on() && (heredity.rates.enabled || (eager && !rules.drift))
}

/// Turns a copy of the parent's heredity into the child's. `mixed` is the outcome of a crossover, and `eager` is true
/// under `.mrepro`. Returns the child's DNA, unless it is the parent's, the operators that have changed it, and whether
/// the child inherits memory.
pub(crate) fn mutate_at_birth(
    heredity: &mut Heredity,
    parent: &Dna,
    mixed: Option<Vec<Token>>,
    eager: bool,
    cycle: &Cycle,
    dice: &mut Dice,
) -> (Option<Dna>, Operators, bool) {
    let rules = &cycle.settings.mutation;
    let mut child = Embryo {
        tokens: mixed.map_or(Cow::Borrowed(parent.tokens()), Cow::Owned),
        mutations: 0,
        operators: Operators::default(),
        dice,
    };
    match (mutates_at_birth(heredity, eager, rules), rules.drift) {
        (false, _) => {}
        (true, false) if eager => child.pass(&heredity.rates.hastened(), cycle),
        (true, false) => child.pass(&heredity.rates, cycle),
        (true, true) => {
            for _ in 0..if eager { child.dice.between(2, 4) } else { 1 } {
                Arc::make_mut(&mut heredity.rates).drift(false, rules, child.dice);
                child.pass(&heredity.rates, cycle);
            }
        }
    }
    let Embryo { tokens, mutations, operators, .. } = child;

    let parent_is_loaded = heredity.load > 0.0;
    (heredity.generation, heredity.clocks) = (heredity.generation.saturating_add(1), [0; 2]);
    heredity.record(mutations, rules, dice);
    let forgets = rules.epigenetic_reset && parent_is_loaded && heredity.load > rules.epigenetic_limit.into();
    if forgets {
        heredity.load = 0.0;
    }
    (if let Cow::Owned(tokens) = tokens { Some(Dna::from_tokens(tokens)) } else { None }, operators, !forgets)
}

/// One independent trial for each of a range of positions. Only the distances between the hits are drawn.
struct Trials {
    positions: Range<usize>,
    /// The logarithm of the chance of a miss.
    log_miss: f64,
}

impl Trials {
    fn new(positions: Range<usize>, one_in: f64) -> Self {
        Self { positions, log_miss: libm::log1p(-1.0 / max(one_in, 1.0)) }
    }

    fn next_hit(&mut self, dice: &mut Dice) -> Option<usize> {
        self.positions.nth((dice.exponential() / self.log_miss.abs()) as usize)
    }
}

struct Embryo<'a, 'b> {
    tokens: Cow<'a, [Token]>,
    mutations: u32,
    operators: Operators,
    dice: &'b mut Dice,
}

impl Embryo<'_, '_> {
    fn pass(&mut self, rates: &Rates, cycle: &Cycle) {
        use Operator::*;
        let extras = cycle.settings.mutation.extra_operators;
        for operator in AT_BIRTH {
            if rates[operator].one_in == 0.0 || (operator.is_extra() && !extras) {
                continue;
            }
            let (count, before) = (self.tokens.len(), self.mutations);
            let one_in = rates.effective(operator, count, cycle.mutation_factor);
            let mut trials = Trials::new(usize::from(operator == Amplification)..count, one_in);
            match operator {
                SysvarCopyError => self.sysvar_copy_errors(rates, one_in),
                Insertion => self.insertions(rates, trials),
                _ => {
                    while let Some(position) =
                        trials.next_hit(self.dice).filter(|&position| position < self.tokens.len())
                    {
                        self.mutations += self.hit(operator, position, rates);
                    }
                }
            }
            self.operators.note(operator, self.mutations - before);
        }
    }

    /// Lets an operator strike at a position, and returns the number of mutations that this counts as.
    fn hit(&mut self, operator: Operator, position: usize, rates: &Rates) -> u32 {
        let (rate, count) = (rates[operator], self.tokens.len());
        match operator {
            Operator::CopyError => {
                let length = round(rate.length(self.dice));
                return edits::edit_run(
                    &mut self.tokens.to_mut()[position..],
                    length,
                    rates.copy_value_percent,
                    self.dice,
                );
            }
            Operator::Reversal => {
                let half = (rate.whole_length(2.0, self.dice) / 2).min(position).min(count - 1 - position);
                if half == 0 {
                    return 0;
                }
                self.tokens.to_mut()[position - half..=position + half].reverse();
            }
            Operator::Translocation | Operator::Amplification => {
                let length = round(rate.length(self.dice)) as usize % (count + 1);
                let half = length.saturating_sub(1) / 2;
                let too_long = operator == Operator::Amplification && count + 2 * half + 1 >= MAX_TOKENS;
                if half == 0 || half > position || position + half >= count || too_long {
                    return 0;
                }
                let (tokens, span) = (self.tokens.to_mut(), position - half..=position + half);
                let segment = if operator == Operator::Amplification {
                    tokens[span].to_vec()
                } else {
                    tokens.drain(span).collect()
                };
                let place = if tokens.len() < 2 { 0 } else { 1 + self.dice.index(tokens.len() - 1) };
                tokens.splice(place..place, segment);
            }
            _ => drop(
                self.tokens.to_mut().drain(position..count.min(position + rate.whole_length(1.0, self.dice))),
            ),
        }
        1
    }

    fn sysvar_copy_errors(&mut self, rates: &Rates, one_in: f64) {
        let count = self.tokens.len();
        let mut trials =
            Trials::new(0..count, one_in / (0.75 * max(rates[Operator::CopyError].length(self.dice), 1.0)));
        let mut unpicked = None;
        while trials.next_hit(self.dice).is_some() {
            let unpicked: &mut Vec<usize> = unpicked.get_or_insert_with(|| (0..count).collect());
            let position = unpicked.swap_remove(self.dice.index(unpicked.len()));
            self.mutations += edits::edit_sysvar(&mut self.tokens.to_mut()[position..], self.dice);
        }
    }

    fn insertions(&mut self, rates: &Rates, mut trials: Trials) {
        let rate = rates[Operator::Insertion];
        let (mut grown, mut copied) = (Vec::new(), 0);
        while let Some(position) = trials.next_hit(self.dice) {
            let length = rate.whole_length(if rate.mean == 0.0 { 1.0 } else { 0.0 }, self.dice);
            if grown.len() + self.tokens.len() - copied + length >= MAX_TOKENS {
                break;
            }
            grown.extend(&self.tokens[copied..=position]);
            grown.extend((0..length).map(|_| edits::new_token(self.dice)));
            copied = position + 1;
            self.mutations += length as u32;
        }
        if copied > 0 {
            grown.extend(&self.tokens[copied..]);
            self.tokens = Cow::Owned(grown);
        }
    }
}
