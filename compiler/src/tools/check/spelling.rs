//! Words that load as something that their author did not write.

use std::ops::Range;

use super::{Lint, Report, suggest};
use crate::text::{is_blank, numeric_prefix};
use crate::words::spelt;
use crate::{Class, UnknownWord};

/// A file with more unknown words than this is no bot, and looking for what each was meant to be takes time.
const MOST_WORDS: usize = 2000;

pub(super) fn check(report: &mut Report<'_>) {
    let (file, source) = (report.file, report.source);
    let mut slips: Vec<Range<usize>> = Vec::new();
    // After the `end`, a remark needs no apostrophe.
    let end = file.end.as_ref().map_or(source.len(), |(end, _)| end.start);
    let unknown =
        &file.unknown_words()[..file.unknown_words().partition_point(|word| word.span().start < end)];
    let (listed, others) = unknown.split_at(unknown.len().min(MOST_WORDS));
    for words in listed.chunk_by(|a, b| a.line() == b.line()) {
        if let Some(prose) = prose(source, words) {
            slips.push(prose.clone());
            let count = if words.len() == 1 {
                "an unknown word".to_owned()
            } else {
                format!("{} unknown words", words.len())
            };
            report
                .add(
                    Lint::UnknownWord,
                    prose.clone(),
                    format!("text that is not a comment: {count}, from `{}` on", words[0].text()),
                )
                .label("this is read as DNA, in which an unknown word is the number 0")
                .fix("begin a comment with a plain apostrophe", prose.start..prose.start, "'");
        } else {
            slips.extend(words.iter().map(UnknownWord::span));
            words.iter().for_each(|word| unknown_word(report, word));
        }
    }
    if let Some(next) = others.first() {
        slips.push(next.span().start..source.len());
        report
            .add(
                Lint::UnknownWord,
                next.span(),
                format!("more than {MOST_WORDS} unknown words: is this a bot?"),
            )
            .label(format!("{} from here on are not listed", others.len()));
    }
    for (index, token) in super::tokens_that_run(file.dna()).iter().enumerate() {
        let span = report.span(index);
        if slips
            .get(slips.partition_point(|slip| slip.end <= span.start))
            .is_some_and(|slip| slip.start <= span.start)
        {
            report.slips.insert(index);
        } else if token.class() <= Class::Read
            && let digits = report.word(index).trim_start_matches('*')
            && !digits.starts_with('.')
            && digits.parse::<f64>().is_ok_and(|written| written != f64::from(token.value()))
        {
            report
                .add(Lint::RoundedNumber, span, format!("`{}` is not a whole number", report.shown(index)))
                .label(format!("loads as {}", token.value()))
                .note("DNA has no fractions: scale with `mult`, and then `div`");
        }
    }
}

/// The rest of a line from its first unknown word, if that reads as a remark rather than as misspelt DNA.
fn prose(source: &str, words: &[UnknownWord]) -> Option<Range<usize>> {
    let start = words[0].span().start;
    let rest = source[start..].split(['\r', '\n', '\'']).next()?.trim_end_matches(is_blank);
    let is_plain = |word: &&UnknownWord| {
        let text = &source[word.span()];
        !text.starts_with(['.', '*'])
            && numeric_prefix(text).is_empty()
            && suggest::replacement(text, false, &[]).is_none()
    };
    let is_definition = source[words[0].span()].eq_ignore_ascii_case("def");
    let is_remark = rest.starts_with(['’', '‘', '`', '´', '"', '#', ';']) || rest.starts_with("//");
    let plain = words.iter().filter(is_plain).count();
    let is_mostly_plain =
        plain >= 2 && rest.split(is_blank).filter(|word| !word.is_empty()).nth(3 * plain).is_none();
    let is_prose = is_remark || is_mostly_plain && !is_definition;
    is_prose.then_some(start..start + rest.len())
}

/// Whether a word begins a line, and a comparison follows it at once.
fn lacks_operand(source: &str, word: &Range<usize>) -> bool {
    let before = source[..word.start].trim_end_matches([' ', '\t']);
    let next = source[word.end..].split(is_blank).find(|next| !next.is_empty()).and_then(spelt);
    before.ends_with(['\r', '\n']) && next.is_some_and(|next| next.class() == Class::Comparison)
}

fn unknown_word(report: &mut Report<'_>, word: &UnknownWord) {
    let (span, definitions) = (word.span(), &report.file.definitions);
    let (source, text) = (report.source, &report.source[span.clone()]);
    let (earlier, later) =
        definitions.split_at(definitions.partition_point(|known| known.span.start < span.start));
    let name = text.strip_prefix('*').unwrap_or(text).strip_prefix('.');
    let finding = match name {
        Some(_) => report.add(Lint::UnknownSysvar, span.clone(), format!("unknown sysvar `{}`", word.text())),
        None => report.add(Lint::UnknownWord, span.clone(), format!("unknown word `{}`", word.text())),
    };
    finding.label(match (text.starts_with('*'), word.value()) {
        (true, value) => format!("reads cell {}", crate::Cell::wrapping(value.into()).address()),
        (false, value) => format!("loads as the number {value}"),
    });
    if let Some(definition) = later.iter().find(|known| Some(&*known.name) == name) {
        finding
            .related(definition.span.clone(), "defined only here")
            .note("a name counts from the line after its `def`");
    } else if text.eq_ignore_ascii_case("def") {
        finding.note("`def` must be in lower case, and the first word of its line");
    } else if let Some((replacement, is_sure)) =
        suggest::replacement(text, lacks_operand(source, &span), earlier)
    {
        finding
            .fix(format!("did you mean `{}`?", crate::text::printable(&replacement)), span, replacement)
            .sure(is_sure);
    } else if name.is_some() {
        finding.note("a name of your own needs a line such as `def name 60` above it");
    }
}
