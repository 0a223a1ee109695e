//! DNA as the text of a scenario. Unlike a bot file, this holds every token that mutation can make.
//!
//! A token that no word spells is written as in the phylogeny, with its class and its value: `VOID/2/77`.

use darwinjit_compiler::{BotFile, Class, Dna, LoadError, Token};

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
    let loads_as =
        |text: &str, tokens: &[Token]| BotFile::parse(text).is_ok_and(|file| file.dna().tokens() == tokens);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_token_comes_back() {
        let values = [i16::MIN, -32000, -1, 0, 2, 5, 77, 1000, 1001, i16::MAX];
        let tokens = Class::ALL.into_iter().flat_map(|class| values.map(|value| Token::new(class, value)));
        let dna = Dna::from_tokens(tokens.collect());
        assert_eq!(parse(&write(&dna)).unwrap().dna(), &dna);
    }
}
