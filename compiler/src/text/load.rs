//! Text to tokens.

use std::collections::HashMap;
use std::ops::Range;

use super::checksum::Checksum;
use super::{BotFile, Definition, LoadError, MAX_DEFINITIONS, Problem, UnknownWord, clean_tag, printable};
use crate::{Class, Dna, Sysvar, Token, words};

pub(super) fn load(text: &str) -> Result<BotFile, LoadError> {
    let mut loader = Loader { text, ..Loader::default() };
    for line in lines(text) {
        loader.line += 1;
        loader.read_line(line).map_err(|problem| LoadError {
            line: loader.line,
            span: loader.span.clone(),
            problem,
        })?;
        loader.checksum.add_line(line);
        if !line.is_empty() {
            loader.older_checksum.add_line(line);
        }
    }
    Ok(loader.finish())
}

#[derive(Default)]
struct Loader<'a> {
    text: &'a str,
    line: usize,
    /// The word or the definition that is being read.
    span: Range<usize>,
    tokens: Vec<Token>,
    spans: Vec<Range<u32>>,
    unknown_words: Vec<UnknownWord>,
    names: HashMap<Vec<u8>, i16>,
    definitions: Vec<Definition>,
    generation: u32,
    mutations: u32,
    tag: Option<String>,
    checksum: Checksum,
    /// That of DarwinBots 2.44, which leaves out empty lines.
    older_checksum: Checksum,
}

impl Loader<'_> {
    fn read_line(&mut self, line: &str) -> Result<(), Problem> {
        let uncommented = match line.find('\'') {
            Some(0) | None => line,
            Some(quote) => &line[..quote],
        };
        let line = uncommented.trim_matches(is_blank);
        if let Some(comment) = line.strip_prefix(['\'', '/']) {
            if let Some(entry) = comment.strip_prefix('#') {
                self.read_metadata(&single_spaced(entry));
            }
            Ok(())
        } else if line.starts_with("def") {
            self.span = self.span_of(line);
            self.define(&single_spaced(line))
        } else {
            split_words(line).try_for_each(|word| self.read_word(word))
        }
    }

    fn read_metadata(&mut self, entry: &str) {
        let Some((key, value)) = entry.split_once(':') else { return };
        let value = value.trim_matches(' ');
        match key.trim_end_matches(' ') {
            "generation" | "fullgeneration" => self.generation = value.parse().unwrap_or(self.generation),
            "mutations" => self.mutations = value.parse().unwrap_or(self.mutations),
            "tag" => self.tag = clean_tag(value),
            "hash" if value != self.checksum.text() && value != self.older_checksum.text() => {
                (self.generation, self.mutations) = (0, 0)
            }
            _ => {}
        }
    }

    /// DarwinBots drops four bytes, whatever the fourth is, so a name need not be valid UTF-8.
    fn define(&mut self, line: &str) -> Result<(), Problem> {
        const KEYWORD: usize = "def ".len();
        let rest = line.as_bytes().get(KEYWORD..).unwrap_or_default();
        let space = rest.iter().position(|&byte| byte == b' ');
        let space = space.ok_or_else(|| Problem::BadDefinition(printable(line)))?;
        let (value, _) = number(&line[KEYWORD + space + 1..])?;
        if self.definitions.len() == MAX_DEFINITIONS {
            return Err(Problem::TooManyDefinitions);
        }
        self.names.insert(rest[..space].to_vec(), value);
        let name = String::from_utf8_lossy(&rest[..space]).into_owned();
        self.definitions.push(Definition { name, value, span: self.span.clone() });
        Ok(())
    }

    fn span_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    fn read_word(&mut self, word: &str) -> Result<(), Problem> {
        self.span = self.span_of(word);
        let span = self.span.clone();
        self.spans.push(span.start as u32..span.end as u32);
        if let Some(token) = words::spelt(word) {
            self.tokens.push(token);
            return Ok(());
        }
        let (class, operand) = match word.strip_prefix('*') {
            Some(address) => (Class::Read, address),
            None => (Class::Number, word),
        };
        let (value, understood) = match operand.strip_prefix('.') {
            Some(name) => self.value_of(name).map_or((0, false), |value| (value, true)),
            None => number(operand)?,
        };
        if !understood {
            self.unknown_words.push(UnknownWord { text: printable(word), line: self.line, span, value });
        }
        self.tokens.push(Token::new(class, value));
        Ok(())
    }

    fn value_of(&self, name: &str) -> Option<i16> {
        let sysvar = || Sysvar::named(name).map(|sysvar| sysvar.cell().address() as i16);
        self.names.get(name.as_bytes()).copied().or_else(sysvar)
    }

    fn finish(mut self) -> BotFile {
        // DarwinBots loses this token, and `.dnalen` and the signature show it.
        let outside_genes = |token: &Token| !matches!(token.class(), Class::Marker | Class::End);
        let widen = |span: &Range<u32>| span.start as usize..span.end as usize;
        let mut lost_word = None;
        if !self.definitions.is_empty() && self.tokens.first().is_some_and(outside_genes) {
            self.tokens.remove(0);
            lost_word = Some(widen(&self.spans.remove(0)));
        }
        let mut words = self.tokens.iter().zip(&self.spans);
        let end = words.find(|(token, _)| **token == Token::END).map(|(_, span)| widen(span));
        let marker = words.find(|(token, _)| token.class() == Class::Marker).map(|(_, span)| widen(span));
        let dna = Dna::from_tokens(self.tokens);
        self.spans.truncate(dna.tokens().len());
        BotFile {
            generation: self.generation,
            mutations: self.mutations,
            tag: self.tag,
            spans: self.spans,
            unknown_words: self.unknown_words,
            definitions: self.definitions,
            lost_word,
            end: end.map(|end| (end, marker)),
            ..BotFile::new(dna)
        }
    }
}

/// Lines end at LF, CRLF or CR.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

/// Bots get pasted from web pages, which bring invisible spaces of their own.
pub(crate) fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200b}' | '\u{feff}')
}

fn split_words(line: &str) -> impl Iterator<Item = &str> {
    line.split(is_blank).filter(|word| !word.is_empty())
}

fn single_spaced(line: &str) -> String {
    let indent = if line.starts_with(is_blank) { " " } else { "" };
    indent.to_owned() + &split_words(line).collect::<Vec<_>>().join(" ")
}

/// The rounded value of the text's numeric prefix, and whether that prefix is all of the text.
fn number(text: &str) -> Result<(i16, bool), Problem> {
    let prefix = numeric_prefix(text);
    let value = prefix.parse().map_or(0.0, f64::round_ties_even);
    if !(f64::from(i16::MIN)..=f64::from(i16::MAX)).contains(&value) {
        return Err(Problem::OutOfRange(printable(prefix)));
    }
    Ok((value as i16, prefix.len() == text.len()))
}

/// The longest match of `[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?` at the start.
pub(crate) fn numeric_prefix(text: &str) -> &str {
    let bytes = text.as_bytes();
    let one_of =
        |at: usize, set: &[u8]| at + usize::from(bytes.get(at).is_some_and(|byte| set.contains(byte)));
    let digits = |at: usize| at + bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();

    let whole = one_of(0, b"+-");
    let point = digits(whole);
    let fraction = one_of(point, b".");
    let mantissa = digits(fraction);
    if point == whole && mantissa == fraction {
        return "";
    }
    let letter = one_of(mantissa, b"eE");
    let exponent = one_of(letter, b"+-");
    let end = digits(exponent);
    &text[..if letter > mantissa && end > exponent { end } else { mantissa }]
}
