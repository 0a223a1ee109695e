//! What a token can become.

use std::sync::LazyLock;

use darwinjit_compiler::{Cell, Class, Sysvar, Token};

use super::rates::MOST_DRAWS;
use crate::math::to_cell;
use crate::rules::random::Dice;

/// The classes that mutation knows, in the order of its draws.
const CLASSES: [Class; 9] = [
    Class::Number,
    Class::Read,
    Class::Basic,
    Class::Advanced,
    Class::Bitwise,
    Class::Comparison,
    Class::Logic,
    Class::Store,
    Class::Marker,
];

/// One address for each name.
struct Addresses {
    inputs: Vec<i16>,
    outputs: Vec<i16>,
    all: Vec<i16>,
}

static ADDRESSES: LazyLock<Addresses> = LazyLock::new(|| {
    let list = |keep: fn(&Sysvar) -> bool| {
        Sysvar::all()
            .iter()
            .filter(|sysvar| keep(sysvar))
            .map(|sysvar| sysvar.cell().address() as i16)
            .collect()
    };
    Addresses { inputs: list(Sysvar::mutation_in), outputs: list(Sysvar::mutation_out), all: list(|_| true) }
});

/// A uniform number from 0 to `count − 1` other than `except`.
fn other_than(except: Option<usize>, count: usize, dice: &mut Dice) -> usize {
    let Some(except) = except.filter(|&except| except < count) else { return dice.index(count) };
    let drawn = dice.index(count - 1);
    drawn + usize::from(drawn >= except)
}

fn nudge(value: i16, dice: &mut Dice) -> i16 {
    let mut draw = || {
        let size = f64::from(value).abs();
        let spread = if size > 1000.0 { size / 10.0 } else { dice.pick(&[94.0, 7.0]) };
        to_cell(dice.normal(value.into(), spread))
    };
    (0..MOST_DRAWS).map(|_| draw()).find(|&drawn| drawn != value).unwrap_or(value)
}

fn edit(token: Token, value_percent: f64, dice: &mut Dice) -> Token {
    let place = CLASSES.iter().position(|&class| class == token.class());
    let value = token.value();
    if place.is_some() && dice.chance(value_percent / 100.0) {
        return match token.class().mutation_words() {
            [] => Token::new(token.class(), nudge(value, dice)),
            words => words[other_than(words.iter().position(|&word| word == token), words.len(), dice)],
        };
    }
    let class = CLASSES[other_than(place, CLASSES.len(), dice)];
    match class.mutation_words() {
        [] => Token::new(class, value),
        words => words[usize::from(value.unsigned_abs().saturating_sub(1)) % words.len()],
    }
}

/// Edits up to `length` tokens from the first on, and tells how many.
pub(super) fn edit_run(tokens: &mut [Token], length: f64, value_percent: f64, dice: &mut Dice) -> u32 {
    let length = tokens.len().min(length as usize);
    tokens[..length].iter_mut().for_each(|token| *token = edit(*token, value_percent, dice));
    length as u32
}

pub(super) fn new_token(dice: &mut Dice) -> Token {
    let class = dice.pick(&CLASSES);
    match class.mutation_words() {
        [] => Token::new(class, nudge(to_cell(dice.normal(0.0, 500.0)), dice)),
        words => dice.pick(words),
    }
}

/// Makes the first token one that means something to the world, and tells how many mutations that was.
pub(super) fn edit_sysvar(tokens: &mut [Token], dice: &mut Dice) -> u32 {
    let output = dice.pick(&ADDRESSES.outputs);
    let is_value_of =
        |cell: Cell| tokens.len() > 3 && tokens[1..3] == [Token::number(cell.address() as i16), Token::STORE];
    tokens[0] = if is_value_of(Cell::SHOOT) {
        Token::number(dice.pick(&[-1, -2, -3, -4, -6, -8, output]))
    } else if is_value_of(Cell::FOCUSEYE) {
        Token::number(dice.between(-4, 4) as i16)
    } else if is_value_of(Cell::TIELOC) {
        Token::number(dice.pick(&[-1, -3, -4, -6, output]))
    } else if tokens.len() > 2 && dice.chance(1.0 / 3.0) {
        tokens[..2].copy_from_slice(&[Token::number(output), Token::STORE]);
        return 2;
    } else if dice.chance(1.0 / 5.0) {
        Token::number(dice.pick(&ADDRESSES.all) + 1000 * dice.between(0, 31) as i16)
    } else {
        Token::read(dice.pick(&ADDRESSES.inputs))
    };
    1
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::rules::random::{Chance, Purpose};
    use crate::state::BotId;

    #[test]
    fn the_lists_have_the_sizes_of_the_manual() {
        assert_eq!([&ADDRESSES.outputs, &ADDRESSES.inputs, &ADDRESSES.all].map(Vec::len), [98, 164, 255]);
    }

    #[test]
    fn an_edit_always_changes_a_token_and_reaches_every_word_of_its_class() {
        let mut dice = Chance::new(1, 1).dice(BotId(1), Purpose::Child);
        let mult = Token::new(Class::Basic, 3);
        let by_value: BTreeSet<_> = (0..500).map(|_| edit(mult, 100.0, &mut dice)).collect();
        assert_eq!(
            by_value,
            Class::Basic.mutation_words().iter().copied().filter(|&word| word != mult).collect()
        );
        let by_class: BTreeSet<_> = (0..500).map(|_| edit(mult, 0.0, &mut dice)).collect();
        assert!(
            by_class.len() == 8
                && by_class.iter().all(|token| token.value() == 3 && token.class() != Class::Basic)
        );
    }
}
