//! Text to tokens to text.

use arbitrary::{Result, Unstructured};
use darwinjit_compiler::unstable::words::Word;
use darwinjit_compiler::{BotFile, Dna, Token, decode};
use darwinjit_runtime::{Memory, Surroundings};

use crate::generators::{dna, text};

/// The bytes as a file, and then a text and a genome drawn from them.
pub fn any_text_round_trips(u: &mut Unstructured<'_>) -> Result<()> {
    loads_or_is_refused(u.peek_bytes(u.len()).unwrap_or_default());
    loads_or_is_refused(text::bot_text(u)?.as_bytes());
    let file = BotFile::new(dna::any(u)?)
        .with_generation(u.arbitrary()?)
        .with_mutations(u.int_in_range(0..=1 << 30)?);
    round_trips(&file.with_tag(u.arbitrary()?));
    Ok(())
}

/// Any bytes either give an error on one of their lines, or load with spans that lie in the text and then
/// round-trip, and the authors' tools cope with them.
pub fn loads_or_is_refused(bytes: &[u8]) {
    let text = decode(bytes);
    match BotFile::from_bytes(bytes) {
        Err(error) => {
            assert!((1..=text.split(['\r', '\n']).count()).contains(&error.line()), "{error} in {text:?}");
            assert!(!error.to_string().contains(char::is_control), "{error:?} is not safe to print");
        }
        Ok(file) => {
            let tokens =
                (0..file.dna().tokens().len()).map(|index| file.token_span(index).expect("it has a span"));
            for span in tokens.chain(file.unknown_words().iter().map(|word| word.span())) {
                let word = text.get(span).expect("a span lies in the text");
                assert!(!word.is_empty() && !word.contains(char::is_whitespace), "{word:?} in {text:?}");
            }
            round_trips(&file);
            super::tools::reads_any_text(&text, &[(Memory::default(), Surroundings::new(0))]);
        }
    }
}

/// Both ways of writing a genome load as its tokens, and an export keeps its metadata and is a fixed point.
pub fn round_trips(file: &BotFile) {
    let spelt = |&token: &Token| if Word::of(token) == Word::Void { Token::number(0) } else { token };
    let expected = Dna::from_tokens(file.dna().tokens().iter().map(spelt).collect());
    assert_eq!(BotFile::parse(&file.dna().to_string()).expect("plain text loads").dna(), &expected);

    let text = file.export();
    let loaded = BotFile::parse(&text).expect("an export loads");
    assert_eq!(loaded.dna(), &expected, "{text}");
    assert_eq!((loaded.generation(), loaded.tag()), (file.generation(), file.tag()), "{text}");
    assert_eq!(loaded.mutations(), file.mutations().min(2_000_000_000), "{text}");
    if &expected == file.dna() {
        assert_eq!(loaded.export(), text);
    }
}
