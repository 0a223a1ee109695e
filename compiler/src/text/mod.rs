//! Bot files: DarwinBots' text format, in and out.

mod checksum;
mod export;
pub(crate) mod kind;
mod load;

use std::borrow::Cow;
use std::ops::Range;

pub(crate) use export::{ends_line, write_plain};
pub(crate) use load::{is_blank, numeric_prefix};

use crate::Dna;

/// The largest bot file that loads, in bytes. A genome that fills all 32000 tokens takes about a hundredth of
/// it.
pub const MAX_FILE_BYTES: usize = 32 << 20;
const MAX_DEFINITIONS: usize = 1000;
const MAX_TAG_BYTES: usize = 45;

/// Turns a file's bytes into text: UTF-8, or UTF-16 after its byte order mark, with invalid bytes replaced.
///
/// Windows' code pages write a no-break space as the byte A0, which pasting from a web page brings in. Between ASCII
/// characters, that byte is read as one.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, encoding, has_invalid_bytes) = encoding_rs::UTF_8.decode(bytes);
    if !has_invalid_bytes || encoding != encoding_rs::UTF_8 {
        return text;
    }
    let mut repaired = Vec::with_capacity(bytes.len());
    for run in bytes.chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
        match run.iter().all(|&byte| byte == 0xa0) {
            true => repaired.extend("\u{a0}".repeat(run.len()).bytes()),
            false => repaired.extend(run),
        }
    }
    Cow::Owned(encoding_rs::UTF_8.decode(&repaired).0.into_owned())
}

/// A genome with the metadata that DarwinBots saves beside it.
///
/// ```
/// use darwinjit_compiler::BotFile;
///
/// let bot = BotFile::parse("cond *.eye5 0 > start 10 .up store stop")?;
/// let saved = BotFile::new(bot.dna().clone()).with_generation(7).export();
/// assert_eq!(BotFile::parse(&saved)?.generation(), 7);
/// # Ok::<(), darwinjit_compiler::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct BotFile {
    dna: Dna,
    generation: u32,
    mutations: u32,
    /// Whether the generation and the mutations are exported.
    has_counts: bool,
    tag: Option<String>,
    inherited: [i16; 20],
    spans: Vec<Range<u32>>,
    unknown_words: Vec<UnknownWord>,
    pub(crate) definitions: Vec<Definition>,
    /// The bytes of the first word, if it was left out.
    pub(crate) lost_word: Option<Range<usize>>,
    /// The bytes of the first `end`, and of the first `cond`, `start`, `else` or `stop` after it.
    pub(crate) end: Option<(Range<usize>, Option<Range<usize>>)>,
}

/// A line that begins with `def`.
#[derive(Clone, Debug)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) value: i16,
    /// The line's bytes, without blanks around it or a comment.
    pub(crate) span: Range<usize>,
}

impl BotFile {
    /// The name and the value of each `def`, with the bytes of its line.
    #[doc(hidden)]
    pub fn definitions(&self) -> impl Iterator<Item = (&str, i16, Range<usize>)> {
        self.definitions.iter().map(|it| (&*it.name, it.value, it.span.clone()))
    }

    /// A file for this genome, with no metadata yet.
    pub fn new(dna: Dna) -> BotFile {
        BotFile {
            dna,
            generation: 0,
            mutations: 0,
            has_counts: true,
            tag: None,
            inherited: [0; 20],
            spans: Vec::new(),
            unknown_words: Vec::new(),
            definitions: Vec::new(),
            lost_word: None,
            end: None,
        }
    }

    /// Loads text. Unknown words are no error: see [`unknown_words`](BotFile::unknown_words).
    pub fn parse(text: &str) -> Result<BotFile, LoadError> {
        check_size(text.len())?;
        load::load(text)
    }

    /// Loads a file's content, as [`decode`] reads it.
    pub fn from_bytes(bytes: &[u8]) -> Result<BotFile, LoadError> {
        check_size(bytes.len())?;
        load::load(&decode(bytes))
    }

    /// The text of a file that DarwinBots loads, with CRLF line ends.
    pub fn export(&self) -> String {
        export::export(self)
    }

    /// The genome.
    pub fn dna(&self) -> &Dna {
        &self.dna
    }

    /// The bot's generation; 0 if the file gives none, or was edited after it was saved.
    pub fn generation(&self) -> u32 {
        self.generation
    }

    /// The mutations that the bot had gathered; 0 if the file gives none, or was edited after it was saved.
    pub fn mutations(&self) -> u32 {
        self.mutations
    }

    /// The bot's label.
    pub fn tag(&self) -> Option<&str> {
        self.tag.as_deref()
    }

    /// The words that are probably slips, in the order of the text.
    pub fn unknown_words(&self) -> &[UnknownWord] {
        &self.unknown_words
    }

    /// The bytes of the loaded text that gave the token at this index of [`Dna::tokens`].
    pub fn token_span(&self, index: usize) -> Option<Range<usize>> {
        self.spans.get(index).map(|span| span.start as usize..span.end as usize)
    }

    /// Sets the generation.
    #[must_use]
    pub fn with_generation(self, generation: u32) -> BotFile {
        BotFile { generation, ..self }
    }

    /// Sets the number of mutations.
    #[must_use]
    pub fn with_mutations(self, mutations: u32) -> BotFile {
        BotFile { mutations, ..self }
    }

    /// Leaves the generation and the mutations out of the export, for a genome whose history is not known.
    #[doc(hidden)]
    #[must_use]
    pub fn without_counts(self) -> BotFile {
        BotFile { has_counts: false, ..self }
    }

    /// Sets the label. It is cut to 45 bytes, and each byte that is not printable ASCII becomes `?`.
    #[must_use]
    pub fn with_tag(self, tag: &str) -> BotFile {
        BotFile { tag: clean_tag(tag), ..self }
    }

    /// Sets cells 971 to 990, which export writes as a first gene that deletes itself.
    #[must_use]
    pub fn with_inherited_memory(self, inherited: [i16; 20]) -> BotFile {
        BotFile { inherited, ..self }
    }
}

/// A word that is neither in the language, nor a known name, nor wholly a number. It loads all the same.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownWord {
    text: String,
    line: usize,
    span: Range<usize>,
    value: i16,
}

impl UnknownWord {
    /// The word, shortened and safe to print on a terminal.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its line, counting from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Its bytes in the loaded text.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The number that it loads as: 0, unless it begins with digits.
    pub fn value(&self) -> i16 {
        self.value
    }
}

/// Why a bot file does not load. The message names neither the file nor the line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct LoadError {
    line: usize,
    span: Range<usize>,
    problem: Problem,
}

impl LoadError {
    /// The line at fault, counting from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The bytes of the word or the definition at fault.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("`{0}` is out of range: numbers run from -32768 to 32767, and `mult` makes larger ones")]
    OutOfRange(String),
    #[error("`{0}` begins with `def`, so it must be a definition such as `def count 60`")]
    BadDefinition(String),
    #[error("too many definitions: a bot may have {MAX_DEFINITIONS}")]
    TooManyDefinitions,
    #[error("the file is too large to be a bot: the limit is {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
}

fn check_size(bytes: usize) -> Result<(), LoadError> {
    if bytes > MAX_FILE_BYTES {
        Err(LoadError { line: 1, span: 0..0, problem: Problem::TooLarge })
    } else {
        Ok(())
    }
}

fn clean_tag(tag: &str) -> Option<String> {
    let shown = |byte: u8| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '?' };
    let tag: String = tag.bytes().take(MAX_TAG_BYTES).map(shown).collect();
    let tag = tag.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    (!tag.is_empty()).then_some(tag)
}

/// The start of someone's text, without the characters that a terminal would obey.
pub(crate) fn printable(text: &str) -> String {
    const SHOWN: usize = 40;
    let mut shown = String::new();
    let mut characters = text.chars();
    for character in characters.by_ref().take(SHOWN) {
        match character {
            ' '..='~' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    if characters.next().is_some() {
        shown.push_str("...");
    }
    shown
}
