//! What an unknown word was most likely meant to be.

use crate::text::{Definition, numeric_prefix};
use crate::words::{Word, spelt};
use crate::{Class, Sysvar, Token};

/// No word or name worth suggesting is longer, and comparing takes time by the square.
const LONGEST: usize = 40;

/// How other languages, and word processors, write words of this one.
const FOREIGN: [(&str, &str); 24] = [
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
];

/// Text to put in the word's place, which loads without a slip after these definitions.
pub(super) fn replacement(word: &str, definitions: &[Definition]) -> Option<String> {
    if word.len() > LONGEST {
        return None;
    }
    let is_name =
        |name: &str| Sysvar::named(name).is_some() || definitions.iter().any(|known| known.name == name);
    let is_number = |text: &str| text.parse::<i16>().is_ok();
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
    let parted = |is_fit: &dyn Fn(&str, &str) -> bool| {
        let mut halves = (1..word.len()).rev().filter_map(|at| word.split_at_checked(at));
        let (first, second) =
            halves.find(|(first, second)| is_known(first) && is_known(second) && is_fit(first, second))?;
        Some(format!("{first} {second}"))
    };
    // `.eye10` is no `.eye1 0`, nor `.upor` an `.up or`: only a change from one kind of character to another, or a
    // whole store word, is taken for a missing space.
    let is_plain_seam = |first: &str, second: &str| {
        let starts = |test: fn(char) -> bool| second.starts_with(test);
        second.ends_with("store")
            || is_number(first) && !starts(|c| c.is_ascii_digit())
            || starts(|c| !c.is_alphanumeric()) && first.ends_with(char::is_alphanumeric)
    };
    let misspelt = || {
        if word.starts_with(['.', '*']) {
            let sysvars = Sysvar::all().iter().map(|sysvar| sysvar.name());
            let names = definitions.iter().map(|known| &*known.name).chain(sysvars);
            nearest(bare, names).map(|name| format!("{star}.{name}"))
        } else if numeric_prefix(word).is_empty() && word.contains(char::is_alphabetic) {
            nearest(word, words()).map(str::to_owned)
        } else {
            None
        }
    };
    foreign().or_else(repunctuated).or_else(|| parted(&is_plain_seam)).or_else(misspelt)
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
