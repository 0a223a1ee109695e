//! What an unknown word was most likely meant to be.

use crate::text::{Definition, numeric_prefix};
use crate::words::{Word, spelt};
use crate::{Class, Sysvar, Token};

/// No word or name worth suggesting is longer, and comparing takes time by the square.
const LONGEST: usize = 40;

/// How other languages, and word processors, write words of this one.
const FOREIGN: [(&str, &str); 28] = [
    ("=>", ">="),
    ("=<", "<="),
    ("==", "="),
    ("<>", "!="),
    ("=!", "!="),
    ("=%", "%="),
    ("=~", "~="),
    ("≥", ">="),
    ("≤", "<="),
    ("≠", "!="),
    ("&gt;", ">"),
    ("&lt;", "<"),
    ("+", "add"),
    ("×", "mult"),
    ("/", "div"),
    ("%", "mod"),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("min", "ceil"),
    ("max", "floor"),
    ("rand", "rnd"),
    ("random", "rnd"),
    ("if", "cond"),
    (".down", ".dn"),
    (".left", ".sx"),
    (".right", ".dx"),
    ("*.energy", "*.nrg"),
];

/// Text to put in the word's place, which loads without a slip after these definitions. `lacks_operand`
/// tells that the word stands where two are needed. With it comes whether it is sure: a word that is merely near is a guess.
pub(super) fn replacement(
    word: &str,
    lacks_operand: bool,
    definitions: &[Definition],
) -> Option<(String, bool)> {
    if word.len() > LONGEST {
        return None;
    }
    let is_name =
        |name: &str| Sysvar::named(name).is_some() || definitions.iter().any(|known| known.name == name);
    let is_number = |text: &str| text.parse::<i16>().is_ok_and(|number| number.to_string() == text);
    let is_known = |word: &str| {
        let operand = word.strip_prefix('*').unwrap_or(word);
        spelt(word).is_some() || is_number(operand) || operand.strip_prefix('.').is_some_and(is_name)
    };
    let bare = word.trim_matches(['*', '.', ',', ';']);
    let star = if word.contains('*') { "*" } else { "" };
    let foreign = || {
        FOREIGN.iter().find(|(foreign, _)| word.eq_ignore_ascii_case(foreign)).map(|pair| pair.1.to_owned())
    };
    let repunctuated = || {
        let mut forms =
            [format!("{star}.{bare}"), format!("{star}{bare}"), word.replace(['−', '–', '—'], "-")];
        if !word.contains('.') {
            forms.swap(0, 1);
        }
        forms.into_iter().find(|form| !bare.is_empty() && is_known(form))
    };
    // `.eye10` is no `.eye1 0`, nor `.upor` an `.up or`, unless more speaks for a missing space.
    let is_seam = |&(first, second): &(&str, &str)| {
        let is_plain = second.ends_with("store")
            || lacks_operand && is_number(second)
            || is_number(first) && !second.starts_with(|c: char| c.is_ascii_digit())
            || first.ends_with(char::is_alphanumeric) && !second.starts_with(char::is_alphanumeric);
        is_plain && is_known(first) && is_known(second)
    };
    let parted = || {
        let mut halves = (1..word.len()).filter_map(|at| word.split_at_checked(at));
        halves.find(is_seam).map(|(first, second)| format!("{first} {second}"))
    };
    let infix = || {
        let at = word.find(['<', '>', '=', '!'])?;
        let (a, rest) = word.split_at(at);
        let (sign, b) = rest.split_at(rest.find(|c| !matches!(c, '<' | '>' | '=' | '!'))?);
        [a, b, sign].into_iter().all(is_known).then(|| format!("{a} {b} {sign}"))
    };
    let misspelt = || {
        if word.starts_with(['.', '*']) {
            let sysvars = Sysvar::all().iter().map(|sysvar| sysvar.name());
            let sysvars = sysvars.filter(|name| family(bare).is_none_or(|own| family(name) == Some(own)));
            let names = definitions.iter().map(|known| &*known.name).chain(sysvars);
            nearest(bare, names).map(|name| format!("{star}.{name}"))
        } else if numeric_prefix(word).is_empty() && word.contains(char::is_alphabetic) {
            nearest(word, words()).map(str::to_owned)
        } else {
            None
        }
    };
    let sure = foreign().or_else(repunctuated).or_else(parted).or_else(infix);
    // A bare word may be a remark, and only by chance the name of a sysvar or a word of another language.
    let is_bare = word.chars().all(char::is_alphabetic);
    sure.map(|text| (text, !is_bare)).or_else(|| misspelt().map(|text| (text, false)))
}

/// The prefix that says whose cell a sense shows. What a tie shows must not be offered for what an eye shows.
fn family(name: &str) -> Option<&'static str> {
    let starts =
        |prefix: &&str| name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    ["tref", "tmem", "tin", "tout", "ref", "my", "mem"].into_iter().find(starts)
}

fn words() -> impl Iterator<Item = &'static str> {
    let of_class = |class| (1..).map_while(move |value| Word::of(Token::new(class, value)).spelling());
    Class::ALL.into_iter().flat_map(of_class).filter(|word| word.len() > 2)
}

/// The first of the names that are fewest edits away, if those are few for the word's length.
fn nearest<'a>(word: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (word, most) = (word.to_ascii_lowercase(), (word.len() / 3).min(2));
    let names = names.filter(|name| name.len().abs_diff(word.len()) <= most);
    let distances = names.map(|name| (strsim::osa_distance(&word, &name.to_ascii_lowercase()), name));
    distances
        .filter(|&(distance, _)| distance <= most)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}
