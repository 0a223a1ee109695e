//! DNA as the viewer and the report show it: a statement to a line, gene by gene.

use std::fmt::Write;
use std::ops::Range;

use darwinjit_compiler::{Class, Dna};

use crate::text;

pub struct Listing<'a> {
    pub dna: &'a Dna,
    /// Each token as a bot file spells it.
    words: Vec<String>,
    pub lines: Vec<Line>,
}

pub struct Line {
    /// The number of its gene, counted from 1. Tokens between genes have none.
    pub gene: Option<usize>,
    pub tokens: Range<usize>,
}

impl<'a> Listing<'a> {
    pub fn of(dna: &'a Dna) -> Self {
        Self::spelt(dna, &dna.to_string())
    }

    /// The words are those of a text that has `def` lines and then a word for each token.
    pub fn spelt(dna: &'a Dna, text: &str) -> Self {
        let words = text.lines().filter(|line| !line.starts_with("def ")).flat_map(str::split_whitespace);
        let tokens = dna.tokens();
        let mut genes = vec![None; tokens.len()];
        (1..).zip(dna.gene_spans()).for_each(|(gene, span)| genes[span].fill(Some(gene)));
        let mut lines: Vec<Line> = Vec::new();
        for (index, (token, gene)) in tokens.iter().zip(genes).enumerate() {
            let follows_a_statement = || {
                matches!(
                    tokens[index - 1].class(),
                    Class::Comparison | Class::Store | Class::Marker | Class::Logic
                )
            };
            let stands_apart = || match token.class() {
                Class::Marker => true,
                Class::Logic => tokens[index - 1].class() == Class::Marker,
                _ => follows_a_statement(),
            };
            match lines.last_mut() {
                Some(line) if line.gene == gene && !stands_apart() => line.tokens.end += 1,
                _ => lines.push(Line { gene, tokens: index..index + 1 }),
            }
        }
        Self { dna, words: words.map(str::to_owned).collect(), lines }
    }

    pub fn words(&self, line: &Line) -> &[String] {
        &self.words[line.tokens.clone()]
    }

    /// Some tokens on one line.
    pub fn text(&self, tokens: Range<usize>) -> String {
        self.words[tokens].join(" ")
    }

    /// The indices of the tokens of some lines.
    pub fn tokens(&self, lines: Range<usize>) -> Range<usize> {
        let start = |line: usize| self.lines.get(line).map_or(self.words.len(), |line| line.tokens.start);
        start(lines.start)..start(lines.end)
    }

    /// A line as a `<code>` element, in the classes of `theme.css`. Its stores and markers carry the indices of
    /// their tokens, and the tokens that are `marked` stand in `<mark>`.
    pub fn html(&self, line: &Line, marked: impl Fn(usize) -> bool) -> String {
        let is_marker = self.dna.tokens()[line.tokens.start].class() == Class::Marker;
        let mut html = String::from(if is_marker { "<code>" } else { "<code class=\"inner\">" });
        for (index, word) in line.tokens.clone().zip(self.words(line)) {
            let (class, can_fire) = match self.dna.tokens()[index].class() {
                Class::Number if word.starts_with('.') => ("cell", false),
                Class::Number => ("number", false),
                Class::Read => ("read", false),
                Class::Store => ("store", true),
                Class::Marker => ("marker", true),
                _ => ("word", false),
            };
            let tag = if marked(index) { "mark" } else { "span" };
            let token = if can_fire { format!(" data-token=\"{index}\"") } else { String::new() };
            let _ = write!(html, "<{tag} class=\"{class}\"{token}>{}</{tag}> ", text::html(word));
        }
        html + "</code>"
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_compiler::BotFile;

    use super::*;

    #[test]
    fn lines_end_with_statements_and_with_genes() {
        let file = BotFile::parse("7 cond *.eye5 0 > 1 2 < and start 10 .up store 3 else stop 4 5").unwrap();
        let listing = Listing::of(file.dna());
        let line = |line: &Line| format!("{} {}", line.gene.unwrap_or(0), listing.words(line).join(" "));
        assert_eq!(
            listing.lines.iter().map(line).collect::<Vec<_>>().join("|"),
            "0 7|1 cond|1 *.eye5 0 >|1 1 2 < and|1 start|1 10 .up store|1 3|2 else|2 stop|0 4 5"
        );
        assert!(
            listing.html(&listing.lines[2], |index| index == 4).contains("<mark class=\"word\">&gt;</mark>")
        );
    }
}
