//! Tokens to text.

use std::fmt::{self, Write};

use super::BotFile;
use super::checksum::Checksum;
use crate::arithmetic::GIGA;
use crate::{Class, Token};

const FIRST_INHERITED_CELL: usize = 971;
/// DarwinBots reads a higher generation as 0. The true one then gets a line of its own, which DarwinBots passes over.
const HIGHEST_GENERATION: u32 = i16::MAX as u32;

/// The token at an index as a file shows it: a number that is stored to goes by its sysvar's name.
fn spell(tokens: &[Token], index: usize) -> impl fmt::Display {
    let token = tokens[index];
    let is_target =
        token.class() == Class::Number && tokens.get(index + 1).is_some_and(|next| next.is_store());
    fmt::from_fn(move |f| match token.sysvar_name() {
        Some(name) if is_target => write!(f, ".{name}"),
        _ => write!(f, "{token}"),
    })
}

pub(crate) fn ends_line(token: Token) -> bool {
    matches!(token.class(), Class::Comparison | Class::Logic | Class::Store | Class::Marker)
}

/// The tokens alone, a statement to a line.
pub(crate) fn write_plain(tokens: &[Token], out: &mut impl Write) -> fmt::Result {
    for (index, &token) in tokens.iter().enumerate() {
        let starts_line = index == 0 || ends_line(tokens[index - 1]);
        let before = if starts_line && token.class() == Class::Marker { "" } else { " " };
        let after = if ends_line(token) || index + 1 == tokens.len() { "\n" } else { "" };
        write!(out, "{before}{}{after}", spell(tokens, index))?;
    }
    Ok(())
}

pub(super) fn export(file: &BotFile) -> String {
    let mut lines = Vec::new();
    if file.has_counts {
        lines.push(format!("'#generation: {}", file.generation.min(HIGHEST_GENERATION)));
        lines.push(format!("'#mutations: {}", file.mutations.min(GIGA as u32)));
        lines.extend(
            (file.generation > HIGHEST_GENERATION).then(|| format!("'#fullgeneration: {}", file.generation)),
        );
    }
    // No line among these may be empty: DarwinBots 2.44 leaves empty lines out of the hash, and 2.48 does not.
    inherited_memory(&file.inherited, &mut lines);
    genes(file, &mut lines);
    lines.push(String::new());

    let mut checksum = Checksum::default();
    lines.iter().for_each(|line| checksum.add_line(line));
    lines.extend(file.has_counts.then(|| format!("'#hash: {}", checksum.text())));
    lines.extend(file.tag.iter().map(|tag| format!("'#tag:{tag}")));
    lines.join("\r\n") + "\r\n"
}

fn inherited_memory(cells: &[i16], lines: &mut Vec<String>) {
    if cells.iter().all(|&value| value == 0) {
        return;
    }
    lines.push("start".to_owned());
    let set = (FIRST_INHERITED_CELL..).zip(cells).filter(|&(_, &value)| value != 0);
    lines.extend(set.map(|(address, value)| format!("{value} {address} store")));
    lines.extend(["*.thisgene .delgene store".to_owned(), "stop".to_owned()]);
}

fn genes(file: &BotFile, lines: &mut Vec<String>) {
    let banner = |gene: usize, verb: &str, index: usize| {
        format!("{:'<24}  Gene:  {gene} {verb} at position  {}  {:'<23}", "", index + 1, "")
    };
    let tokens = file.dna.tokens();
    let mut genes = (1..).zip(file.dna.gene_spans()).peekable();
    let mut line = String::new();
    let finish = |line: &mut String| (!line.is_empty()).then(|| std::mem::take(line));
    for (index, &token) in tokens.iter().enumerate() {
        if let Some(&(gene, _)) = genes.peek().filter(|(_, span)| span.start == index) {
            lines.extend(finish(&mut line));
            lines.push(banner(gene, "Begins", index));
        }
        line += &format!(" {}", spell(tokens, index));
        let ended = genes.next_if(|(_, span)| span.end == index + 1);
        if ends_line(token) || ended.is_some() {
            lines.extend(finish(&mut line));
        }
        lines.extend(ended.map(|(gene, _)| banner(gene, "Ends", index)));
    }
    lines.extend(finish(&mut line));
}
