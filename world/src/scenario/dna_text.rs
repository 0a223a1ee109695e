//! DNA as the text of a scenario. Unlike a bot file, this holds every token that mutation can make.
//!
//! A token that no word spells is written as in the phylogeny, with its class and its value: `VOID/2/77`.

use std::collections::BTreeMap;

use darwinjit_compiler::{BotFile, Class, Dna, LoadError, Sysvar, Token};

const RAW: &str = "VOID/";

/// The token that a word such as `VOID/2/77` stands for.
pub(crate) fn raw_token(word: &str) -> Option<Token> {
    let (class, value) = word.strip_prefix(RAW)?.split_once('/')?;
    Some(Token::new(*Class::ALL.get(class.parse::<usize>().ok()?)?, value.parse().ok()?))
}

/// Reads such text, or that of any bot file.
pub fn parse(text: &str) -> Result<BotFile, LoadError> {
    let file = BotFile::parse(text)?;
    if !file.unknown_words().iter().any(|word| raw_token(word.text()).is_some()) {
        return Ok(file);
    }
    let tokens = file.dna().tokens().iter().enumerate();
    let raw = |index| raw_token(text.get(file.token_span(index)?)?);
    Ok(BotFile::new(Dna::from_tokens(tokens.map(|(index, &token)| raw(index).unwrap_or(token)).collect())))
}

/// Text that [`parse`] turns into the same tokens.
pub fn write(dna: &Dna) -> String {
    let text = dna.to_string();
    if loads_as(&text, dna.tokens()) {
        return text;
    }
    let spell = |&token: &Token| {
        let word = Some(token.to_string()).filter(|word| loads_as(word, &[token]));
        let word = word.unwrap_or_else(|| format!("{RAW}{}/{}", token.class() as u8, token.value()));
        word + if matches!(token.class(), Class::Store | Class::Marker) { "\n" } else { " " }
    };
    dna.tokens().iter().map(spell).collect()
}

fn loads_as(text: &str, tokens: &[Token]) -> bool {
    BotFile::parse(text).is_ok_and(|file| file.dna().tokens() == tokens)
}

/// What an author calls cells, by their addresses.
pub(crate) type CellNames = BTreeMap<i16, String>;

/// Whether the token at this index is read as a cell, or is the address of a store.
fn is_cell(tokens: &[Token], index: usize) -> bool {
    let is_stored_to = tokens.get(index + 1).is_some_and(|next| next.class() == Class::Store);
    tokens[index].class() == Class::Read || tokens[index].class() == Class::Number && is_stored_to
}

/// The names that a file, loaded from `text`, has defined and uses for cells.
pub(crate) fn cell_names(file: &BotFile, text: &str) -> CellNames {
    let tokens = file.dna().tokens();
    let name = |index: usize| {
        let name = text.get(file.token_span(index)?)?.trim_start_matches('*').strip_prefix('.')?;
        let is_plain =
            name.len() <= 64 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        (is_plain && tokens[index].value() != 0 && Sysvar::named(name).is_none())
            .then(|| (tokens[index].value(), name.to_owned()))
    };
    (0..tokens.len()).filter(|&index| is_cell(tokens, index)).filter_map(name).collect()
}

/// Like [`write`], with a `def` for each of these names, and with the names in place of the cells.
pub(crate) fn write_named(dna: &Dna, names: &CellNames) -> String {
    let (plain, tokens, mut indices) = (write(dna), dna.tokens(), 0..dna.tokens().len());
    if names.is_empty() {
        return plain;
    }
    let mut text = String::from_iter(names.iter().map(|(address, name)| format!("def {name} {address}\n")));
    for piece in plain.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let index =
            (!word.is_empty()).then(|| indices.next()).flatten().filter(|&index| is_cell(tokens, index));
        match index.and_then(|index| names.get(&tokens[index].value())) {
            Some(name) => {
                text += &format!(
                    "{}.{name}{}",
                    if word.starts_with('*') { "*" } else { "" },
                    &piece[word.len()..]
                )
            }
            None => text += piece,
        }
    }
    if loads_as(&text, tokens) { text } else { plain }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_names_of_cells_come_back_and_those_of_constants_do_not() {
        let text = "def role 60\ndef speed 7\ncond *.role 0 = start .speed .role store 1 7 store stop";
        let (file, names) = (parse(text).unwrap(), CellNames::from([(60, "role".to_owned())]));
        assert_eq!(cell_names(&file, text), names);
        let written =
            Vec::from_iter(write_named(file.dna(), &names).split_whitespace().map(str::to_owned)).join(" ");
        assert_eq!(written, "def role 60 cond *.role 0 = start 7 .role store 1 .shoot store stop");
    }

    #[test]
    fn every_token_comes_back() {
        let values = [i16::MIN, -32000, -1, 0, 2, 5, 77, 1000, 1001, i16::MAX];
        let tokens = Class::ALL.into_iter().flat_map(|class| values.map(|value| Token::new(class, value)));
        let dna = Dna::from_tokens(tokens.collect());
        assert_eq!(parse(&write(&dna)).unwrap().dna(), &dna);
    }
}
