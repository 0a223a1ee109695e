//! Cuts a disagreement between engines down to a case that a person can read.

use darwinjit_compiler::{Cell, Class, Dna, Token};

use crate::{Engine, Memory, Runtime, Surroundings, run_reference};

/// Bounds the time taken: the search ends when it has tried this many tokens in all.
const TOKEN_BUDGET: usize = 4_000_000;

/// The smallest case found on which `engine` still differs from the reference, or `None` if it agrees on this
/// one.
///
/// For [`Engine::Auto`], a difference in either tier counts.
pub fn shrink(
    engine: Engine,
    dna: &Dna,
    memory: &Memory,
    surroundings: &Surroundings,
) -> Option<(Dna, Memory)> {
    let tiers = if engine == Engine::Auto { vec![Engine::Threaded, Engine::Native] } else { vec![engine] };
    tiers.into_iter().filter_map(|tier| Runtime::new(tier).ok()).find_map(|runtime| {
        minimise(dna, memory, |dna, memory| {
            let (mut expected, mut actual) = (memory.clone(), memory.clone());
            let outcome = runtime.runner().run(&runtime.intern(dna.clone()), &mut actual, surroundings);
            outcome != run_reference(dna, &mut expected, surroundings) || actual != expected
        })
    })
}

/// Delta debugging on the tokens and the cells in turn, until neither gets smaller.
fn minimise(dna: &Dna, memory: &Memory, differs: impl Fn(&Dna, &Memory) -> bool) -> Option<(Dna, Memory)> {
    if !differs(dna, memory) {
        return None;
    }
    let mut budget = TOKEN_BUDGET;
    let mut holds = |tokens: &[Token], cells: &[(Cell, i16)]| {
        budget = budget.saturating_sub(tokens.len() + 1);
        budget > 0 && differs(&Dna::from_tokens(tokens.to_vec()), &cells.iter().copied().collect())
    };
    let (mut tokens, mut cells) = (dna.tokens().to_vec(), memory.iter().collect::<Vec<_>>());
    loop {
        let size = tokens.len() + cells.len();
        remove_runs(&mut tokens, |tokens| holds(tokens, &cells));
        remove_runs(&mut cells, |cells| holds(&tokens, cells));
        if tokens.len() + cells.len() == size {
            break;
        }
    }
    // A token that only keeps a `rnd` at its position, or the stack at its depth, may as well be a 0.
    for index in 0..tokens.len() {
        let original = std::mem::replace(&mut tokens[index], Token::number(0));
        if original.class() == Class::Marker || !holds(&tokens, &cells) {
            tokens[index] = original;
        }
    }
    Some((Dna::from_tokens(tokens), cells.into_iter().collect()))
}

/// Removes every run of items without which `holds` stays true: long runs first, and short ones at every
/// offset.
fn remove_runs<T: Copy>(items: &mut Vec<T>, mut holds: impl FnMut(&[T]) -> bool) {
    const SHORT: usize = 4;
    let mut length = items.len();
    while length > 0 {
        let mut start = 0;
        while start + length <= items.len() {
            let without = [&items[..start], &items[start + length..]].concat();
            if holds(&without) {
                *items = without;
            } else {
                start += if length <= SHORT { 1 } else { length };
            }
        }
        length = if length <= SHORT { length - 1 } else { (length / 2).max(SHORT) };
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_compiler::BotFile;

    use super::*;

    fn dna(text: &str) -> Dna {
        BotFile::parse(text).unwrap().dna().clone()
    }

    #[test]
    fn only_what_the_fault_needs_is_left() {
        let bot = dna(
            "cond *.nrg 9 > start 3 .up store *.eye5 2 mult .dx store 50 inc stop start 1 .dn store stop",
        );
        let memory = Memory::from_iter([(Cell::NRG, 10), (Cell::EYE5, 21), (Cell::BODY, 4)]);
        let writes_42 = |dna: &Dna, memory: &Memory| {
            let mut memory = memory.clone();
            run_reference(dna, &mut memory, &Surroundings::new(0));
            memory.get(Cell::DX) == 42
        };
        let expected = (dna("start *.eye5 2 mult .dx store"), Memory::from_iter([(Cell::EYE5, 21)]));
        assert_eq!(minimise(&bot, &memory, writes_42), Some(expected));
    }

    #[test]
    fn agreement_has_nothing_to_shrink() {
        for engine in Engine::ALL {
            assert_eq!(
                shrink(engine, &dna("start 9 rnd .up store"), &Memory::default(), &Surroundings::new(1)),
                None
            );
        }
    }
}
