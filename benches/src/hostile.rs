//! Genomes of the greatest length, each made to be slow in some part of the compiler.

use darwinjit_compiler::{BotFile, Dna, MAX_TOKENS};

/// A name, a beginning, and what is then repeated, with `#` standing for a number that changes each time.
const PATTERNS: [(&str, &str, &str); 26] = [
    ("a branch per two tokens", "start *1 0 > FULL inc", "not inc"),
    ("gates over a full stack", "start *1 0 > FULL", "not # dup inc"),
    ("gates that spill", "start", "*# 0 > 1 2 3 4 5 6 7 8 inc"),
    ("computed stores", "start", "*# addstore"),
    ("computed stores under gates", "start *1 0 >", "not *# multstore"),
    ("nothing but stores of leftovers", "start *1 0 > FULL inc", "not STORES"),
    ("a gate for each store of leftovers", "start *1 0 > FULL inc", "not multstore"),
    ("stores of leftovers", "start *1 0 >", "# dup not store"),
    ("gated sums of leftovers", "start *1 0 > FULL inc", "not *# *2 *3 add add mult inc"),
    ("gated arithmetic", "start *1 0 >", "not *# sgn ++ << abs ~ sqr -- sin 5 addstore"),
    ("gated updates", "start *1 0 >", "not # multstore"),
    ("gated shuffles", "start *1 0 > FULL inc", "not dup swap over ++ swap inc"),
    ("gated computed loads", "start *1 0 > FULL inc", "not * * * * * * * * * * * * dup inc"),
    ("gated roots", "start *1 0 > FULL inc", "not *# sqr dup pyth dup ceil 3 div ++ ++ ++ ++ swap inc"),
    ("gated swaps", "start *1 0 > FULL inc", "not swap over swap over swap over swap over inc"),
    ("gated signs", "start *1 0 > FULL inc", "not sgn -- abs - ~ >> << - ++ abs dup inc"),
    ("computed loads", "start *1", "* dup # store"),
    ("a chain of products", "start *1 sgn", "*# sgn mult dup inc"),
    ("a chain of squares", "start *1 sgn", "dup mult dup inc"),
    ("one deep expression", "start *1", "*# add"),
    ("one long condition", "cond false", "*# # > or"),
    ("tiny genes", "start *1 0 > FULL inc", "cond *# < start inc else dec"),
    ("two boolean stacks", "cond *1 0 > start *2 0 > else *3 0 > start", "*# 0 > xor 5 inc"),
    ("shuffles of the spill stack", "start *1 0 > FULL inc true", "swap over add"),
    ("overflowing stacks", "start *1 0 > inc", "*# dup dup <"),
    ("constant powers and roots", "start", "# 3 root sin # logx"),
];

/// Each genome with its name.
pub fn genomes() -> impl Iterator<Item = (&'static str, Dna)> {
    PATTERNS.into_iter().map(|(name, beginning, repeated)| {
        const END: &str = " start 1 store 2 store";
        let beginning = beginning.replace("FULL", &"*9 ".repeat(100));
        let repeated = &repeated.replace("STORES", &"multstore ".repeat(50));
        let words = |text: &str| text.split_whitespace().count();
        let times = (MAX_TOKENS - words(&beginning) - words(END)) / words(repeated);
        let middle =
            (0..times).map(|time| format!(" {}", repeated.replace('#', &(1 + time * 7 % 997).to_string())));
        let text = beginning + &middle.collect::<String>() + END;
        (name, BotFile::parse(&text).expect("the pattern loads").dna().clone())
    })
}
