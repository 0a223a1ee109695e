//! What each word of the language does, in a line. `docs/language.md` has the details.

use crate::Token;
use crate::words::Word;

/// Operands are written `a b`, with `b` on top of the stack.
const MEANINGS: &[(&str, &str)] = &[
    ("cond", "Begins a gene. The conditions after it must all hold for its body to run."),
    ("start", "Begins a body, which runs if the conditions before it hold."),
    ("else", "Begins a body that runs if the conditions before it do not hold."),
    ("stop", "Ends a gene."),
    ("end", "Ends the DNA. Nothing after it is loaded."),
    ("add", "a b add gives a + b."),
    ("sub", "a b sub gives a - b."),
    ("mult", "a b mult gives a times b."),
    ("div", "a b div gives a / b, rounded, or 0 if b is 0."),
    ("mod", "a b mod gives the remainder of a / b, with the sign of a."),
    ("rnd", "a rnd gives a random number from 0 to a."),
    ("*", "a * gives what cell a holds."),
    ("sgn", "a sgn gives -1, 0 or 1, by the sign of a."),
    ("abs", "a abs gives a without its sign."),
    ("dup", "Copies the top number."),
    ("drop", "Removes the top number."),
    ("clear", "Removes all numbers."),
    ("swap", "Swaps the top two numbers."),
    ("over", "Copies the second number to the top."),
    ("angle", "x y angle gives the heading from the bot to that point. A full turn is 1256."),
    ("dist", "x y dist gives the distance from the bot to that point."),
    ("ceil", "a b ceil gives the lesser of the two: b is a ceiling."),
    ("floor", "a b floor gives the greater of the two: b is a floor."),
    ("sqr", "a sqr gives the square root of a."),
    ("pow", "a b pow gives a to the power b."),
    ("pyth", "a b pyth gives the square root of a² + b²."),
    ("anglecmp", "a b anglecmp gives a - b the short way round, from -628 to 628."),
    ("root", "a b root gives the b-th root of a."),
    ("logx", "a b logx gives the logarithm of a to base b."),
    ("sin", "a sin gives 32000 times the sine of the angle a."),
    ("cos", "a cos gives 32000 times the cosine of the angle a."),
    ("debugint", "Pops a number and pushes it back, at no cost."),
    ("debugbool", "Pops a condition and pushes it back, at no cost."),
    ("~", "a ~ flips every bit of a."),
    ("&", "a b & gives the bits that are set in both."),
    ("|", "a b | gives the bits that are set in either."),
    ("^", "a b ^ gives the bits that are set in just one."),
    ("++", "a ++ gives a + 1."),
    ("--", "a -- gives a - 1."),
    ("-", "a - gives -a. To subtract, use sub."),
    ("<<", "a << doubles a."),
    (">>", "a >> halves a, rounding down."),
    ("<", "a b < is true if a is less than b."),
    (">", "a b > is true if a is greater than b."),
    ("=", "a b = is true if a equals b."),
    ("!=", "a b != is true if a differs from b."),
    ("<=", "a b <= is true if a is at most b."),
    (">=", "a b >= is true if a is at least b."),
    ("%=", "a b %= is true if b is within 10% of a, and a is not negative."),
    ("!%=", "The opposite of %=."),
    ("~=", "a b d ~= is true if b is within d% of a."),
    ("!~=", "The opposite of ~=."),
    ("and", "Is true if the top two conditions both are."),
    ("or", "Is true if either of the top two conditions is."),
    ("xor", "Is true if just one of the top two conditions is."),
    ("not", "Turns the top condition into its opposite."),
    ("true", "A condition that always holds."),
    ("false", "A condition that never holds."),
    ("dupbool", "Copies the top condition."),
    ("dropbool", "Removes the top condition."),
    ("clearbool", "Removes all conditions, so that stores run again."),
    ("swapbool", "Swaps the top two conditions."),
    ("overbool", "Copies the second condition to the top."),
    ("store", "value cell store puts the value into the cell, unless the top condition is false."),
    ("inc", "cell inc adds 1 to the cell."),
    ("dec", "cell dec takes 1 from the cell."),
    ("addstore", "value cell addstore adds the value to the cell."),
    ("substore", "value cell substore takes the value from the cell."),
    ("multstore", "value cell multstore multiplies the cell by the value."),
    ("divstore", "value cell divstore divides the cell by the value."),
    ("ceilstore", "value cell ceilstore lowers the cell to the value, if it is above it."),
    ("floorstore", "value cell floorstore raises the cell to the value, if it is below it."),
    ("rndstore", "cell rndstore replaces the cell with a random number from 0 to what it held."),
    ("sgnstore", "cell sgnstore replaces the cell with its sign."),
    ("absstore", "cell absstore takes the sign off the cell."),
    ("sqrstore", "cell sqrstore replaces the cell with its square root."),
    ("negstore", "cell negstore flips the sign of the cell."),
];

/// What a word does. Numbers and reads have no entry.
pub fn meaning(token: Token) -> Option<&'static str> {
    let spelling = Word::of(token).spelling()?;
    MEANINGS.iter().find(|(word, _)| *word == spelling).map(|&(_, meaning)| meaning)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_has_a_meaning() {
        let lacking = crate::words::ALL_WORDS.iter().filter(|&&token| meaning(token).is_none());
        assert_eq!(Vec::from_iter(lacking.map(Token::to_string)), [""; 0]);
    }
}
