//! Recognises files that are plainly no bots. Any text loads as DNA, since an unknown word is the number 0, so a table or
//! a checkpoint that is given by mistake would otherwise run as a bot that does nothing.
//!
//! Real bots can be very odd. So each test here looks for what another kind of file has, and not for what a bot lacks.

use std::path::Path;

use super::decode;
use super::load::{is_blank, lines, numeric_prefix};
use crate::{Class, words};

/// Text without a statement of DNA is taken for prose from this many words on, if three quarters of them are unknown.
const PROSE_WORDS: usize = 40;
/// A file is binary if a tenth of it, and at least this many characters, are control characters.
const BINARY_CHARACTERS: usize = 16;
/// Without a statement of DNA, this many control characters are enough.
const FEW_BINARY_CHARACTERS: usize = 3;

const CHECKPOINT: &str = "a checkpoint, which `darwinjit resume` goes on with";
const SIGNATURES: [(&[u8], &str); 12] = [
    (b"darwinjit\r\n\x1a", CHECKPOINT),
    (b"\x89PNG", "a picture"),
    (b"\xff\xd8\xff", "a picture"),
    (b"GIF87a", "a picture"),
    (b"GIF89a", "a picture"),
    (b"%PDF-", "a PDF document"),
    (b"{\\rtf", "a rich-text document; save it as plain text"),
    (b"\xd0\xcf\x11\xe0", "an Office document; save it as plain text"),
    (b"PK\x03\x04", "a ZIP archive or an Office document"),
    (b"\x1f\x8b", "a compressed file"),
    (b"7z\xbc\xaf", "a compressed file"),
    (b"Rar!\x1a", "a compressed file"),
];

/// The endings that give a file away if it is prose or has no statement of DNA. A list of numbers could otherwise be a bot.
const ENDINGS: [(&[&str], &str); 10] = [
    (&["bin", "sim", "dbo"], BINARY),
    (&["toml"], "a scenario or another TOML file"),
    (&["djc"], "a damaged checkpoint"),
    (&["csv", "tsv"], "a table"),
    (&["json", "jsonl"], JSON),
    (&["html", "htm", "xml", "md"], MARKUP),
    (&["png", "jpg", "jpeg", "gif", "bmp", "svg", "pbm", "pgm", "ppm", "xpm"], "a picture"),
    (&["set"], SETTINGS),
    (&["mrate"], "a list of mutation rates"),
    (&["py", "sh", "bat", "ps1", "r", "log"], "a script or a log"),
];
const BINARY: &str = "binary data, such as a picture or a saved simulation";
const JSON: &str = "JSON, such as a summary, a trace or a league's record";
const MARKUP: &str = "a web page or another document with markup";
const SETTINGS: &str = "a settings file of DarwinBots, which `darwinjit init --from` converts";

/// What a file is, if it is plainly no bot. The answer completes the sentence "It is …".
pub fn other_kind_of_file(name: &Path, bytes: &[u8]) -> Option<&'static str> {
    if let Some((_, kind)) = SIGNATURES.iter().find(|(signature, _)| bytes.starts_with(signature)) {
        return Some(kind);
    }
    let text = decode(bytes);
    let code = code_lines(&text);
    let words = WordCounts::of(&code);
    let kinds = [
        (is_unmarked_utf16(bytes), "UTF-16 text without a byte order mark; save it as UTF-8"),
        (is_binary(&code, &words), BINARY),
        (is_markup(&code, &words), MARKUP),
        (is_json(&code), JSON),
        (is_scenario(&code, &words), "a scenario, whose name must end in .toml"),
        (is_settings(&code), SETTINGS),
        (is_table(&code) || !words.has_statement && is_separated(&code), "a table"),
    ];
    let by_content = kinds.into_iter().find_map(|(is_it, kind)| is_it.then_some(kind));
    let is_prose = words.all >= PROSE_WORDS && 4 * words.unknown > 3 * words.all;
    if by_content.is_some() || words.has_statement && !is_prose {
        return by_content;
    }
    let ending = name.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let by_ending =
        ENDINGS.into_iter().find_map(|(endings, kind)| endings.contains(&&*ending).then_some(kind));
    by_ending.or((is_prose && !words.has_statement).then_some("text without any DNA"))
}

/// Whether text has no statement of DNA, and either no words or mostly unknown ones. That is too little to refuse a file
/// that a user has named, but enough to pass over one that merely lies in a folder of bots.
pub fn holds_no_dna(text: &str) -> bool {
    let words = WordCounts::of(&code_lines(text));
    !words.has_statement && 2 * words.unknown >= words.all
}

/// The lines that are not empty, without their comments.
fn code_lines(text: &str) -> Vec<&str> {
    // Some editors and disks pad a file with zeros.
    let lines = lines(text.trim_end_matches('\0'))
        .map(|line| line.split('\'').next().unwrap_or_default().trim_matches(is_blank));
    lines.filter(|line| !line.is_empty() && !line.starts_with('/')).collect()
}

#[derive(Default)]
struct WordCounts {
    all: usize,
    unknown: usize,
    /// Whether a store follows a number or a cell's name, as in `10 .up store`.
    has_statement: bool,
}

impl WordCounts {
    fn of(code: &[&str]) -> Self {
        let (mut counts, mut follows_value) = (Self::default(), false);
        for word in code.iter().flat_map(|line| line.split(is_blank)).filter(|word| !word.is_empty()) {
            let (token, operand) = (words::spelt(word), word.trim_start_matches('*'));
            let is_value =
                !operand.is_empty() && (operand.starts_with('.') || numeric_prefix(operand) == operand);
            counts.all += 1;
            counts.unknown += usize::from(token.is_none() && !is_value);
            counts.has_statement |= follows_value && token.is_some_and(|token| token.class() == Class::Store);
            follows_value = is_value;
        }
        counts
    }
}

/// In such text every other byte is zero, as long as the characters are ASCII.
fn is_unmarked_utf16(bytes: &[u8]) -> bool {
    let is_text = |byte: u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    let is_character = |pair: &[u8]| pair.contains(&0) && is_text(pair[0] | pair[1]);
    bytes.get(..16).is_some_and(|start| start.chunks(2).all(is_character))
}

fn is_binary(code: &[&str], words: &WordCounts) -> bool {
    let characters = || code.iter().flat_map(|line| line.chars());
    let controls =
        characters().filter(|&character| character.is_ascii_control() && !is_blank(character)).count();
    match words.has_statement {
        true => controls >= BINARY_CHARACTERS && 10 * controls >= characters().count(),
        false => controls >= FEW_BINARY_CHARACTERS,
    }
}

/// A bot that was pasted from a forum can begin with a tag such as `<pre>`, so only the tags that open a page decide alone.
fn is_markup(code: &[&str], words: &WordCounts) -> bool {
    let start: String = code.first().into_iter().flat_map(|line| line.chars()).take(9).collect();
    let is_tag = start.strip_prefix('<').is_some_and(|name| name.starts_with(char::is_alphabetic));
    let opens_a_page = ["<!doctype", "<html", "<?xml", "<svg", "<head", "<body", "<!--"]
        .iter()
        .any(|tag| start.to_lowercase().starts_with(tag));
    opens_a_page || is_tag && !words.has_statement
}

fn is_json(code: &[&str]) -> bool {
    let start: String =
        code.iter().flat_map(|line| line.chars()).filter(|&character| !is_blank(character)).take(3).collect();
    start.starts_with("{\"") || start == "[{\""
}

/// A scenario can hold whole bots, so its list of species gives it away even if there are statements of DNA.
fn is_scenario(code: &[&str], words: &WordCounts) -> bool {
    let is_key = |key: &str| is_name(key) && words::spelt(key).is_none();
    let lists_species = |line: &&str| {
        let start: String = line.chars().filter(|&character| !is_blank(character)).take(11).collect();
        ["[[species]]", "species=["].iter().any(|opening| start.to_lowercase().starts_with(opening))
    };
    let is_toml = |line: &str| match line.strip_prefix('[') {
        Some(table) => is_name(table.trim_matches(['[', ']'])),
        None => line.split_once('=').is_some_and(|(key, _)| is_key(key.trim_end())),
    };
    let lines = || code.iter().filter(|line| !line.starts_with('#'));
    code.iter().any(lists_species)
        || !words.has_statement && lines().any(|line| line.contains('=')) && lines().all(|line| is_toml(line))
}

/// Visual Basic writes the switches of a `.set` file in this form.
fn is_settings(code: &[&str]) -> bool {
    code.iter()
        .flat_map(|line| line.split(','))
        .filter(|&value| value == "#TRUE#" || value == "#FALSE#")
        .count()
        >= 3
}

/// A table begins with three or more names between commas, semicolons or tabs, and its next row is no narrower.
fn is_table(code: &[&str]) -> bool {
    let [header, rest @ ..] = code else { return false };
    [',', ';', '\t'].into_iter().any(|separator| {
        let is_column = |cell: &str| is_name(cell.trim_matches('"')) && words::spelt(cell).is_none();
        // An apostrophe in a row has cut it short like a comment, so two cells are enough there.
        header.split(separator).count() >= 3
            && header.split(separator).all(is_column)
            && rest.first().is_none_or(|row| row.matches(separator).count() >= 2)
    })
}

/// Whether there are several lines, and each has a comma, or each a semicolon. No word of DNA has either.
fn is_separated(code: &[&str]) -> bool {
    code.len() >= 2
        && [',', ';'].into_iter().any(|separator| code.iter().all(|line| line.contains(separator)))
}

/// Whether this could be a key or the name of a column, such as `sun.energy`.
fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || "_.-".contains(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kind_of_txt(bytes: &[u8]) -> Option<&'static str> {
        other_kind_of_file(Path::new("file.txt"), bytes)
    }

    #[test]
    fn an_ending_decides_only_where_there_is_no_real_dna() {
        for name in ["dots.PGM", "hunter.mrate", "counts.csv", "cut short.djc"] {
            assert!(other_kind_of_file(Path::new(name), b"1\n2\n3").is_some(), "{name}");
            assert_eq!(other_kind_of_file(Path::new(name), b"start 10 .up store stop"), None, "{name}");
        }
        let lesson = "Here is how a bot swims, in a few short words. ".repeat(9) + "10 .up store";
        assert_eq!(other_kind_of_file(Path::new("lesson.md"), lesson.as_bytes()), Some(MARKUP));
    }

    #[test]
    fn other_files_are_named() {
        let prose = "These are the bots of our spring league. Start with the first, and store the results. "
            .repeat(4);
        let utf16: Vec<u8> = "\u{feff}cycle;island;population\r\n0;0;5\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let files: [(&[u8], &str); _] = [
            (b"\x93\x01\xe4 \x07\xb0k\x02", "binary data"),
            (b"s\0t\0a\0r\0t\0 \0s\0t\0o\0p\0", "UTF-16"),
            (b"<div>Our league</div>", "a web page"),
            (b"cycle,living bots\n0,25\n", "a table"),
            (b"0;25\n100;31\n", "a table"),
            (b"darwinjit\r\n\x1a\x01\0\0\0", "a checkpoint"),
            (b"\x89PNG\r\n", "a picture"),
            (b"BM6\0\x01\0\0\0\0\x006\0\0\0(\0\0\0@\0\0\0@\0\0\0\x01\0\x18", "binary data"),
            (b"\xef\xbb\xbf\r\n<!DOCTYPE html><code>10 .up store</code>", "a web page"),
            (b"{\n  \"cycles\": 3\n}", "JSON"),
            (b"{\"cycle\":1,\"bots\":[]}\n{\"cycle\":2,\"bots\":[]}", "JSON"),
            (b"# A pond\n[[ Species ]]\ndna = '''\nstart 10 .up store stop\n'''", "a scenario"),
            (b"species = [{ name = \"a\", dna = \"start 1 .up store\" }]", "a scenario"),
            (b"# Empty\npreset = 'f1'\n[sun]\nenergy = 3", "a scenario"),
            (b"-1\n\"pond\"\n#TRUE#\n3\n#FALSE#\n#FALSE#\n", "a settings file"),
            (b"id,ancestor_list,edits\n1,[NONE],0:0:start 10 .up store stop\n", "a table"),
            (b"\"rank\"\t\"bot\"\t\"points\"\n", "a table"),
            (&utf16, "a table"),
            (prose.as_bytes(), "text without"),
        ];
        for (bytes, kind) in files {
            let found = kind_of_txt(bytes);
            assert!(
                found.is_some_and(|found| found.starts_with(kind)),
                "{}: {found:?}",
                bytes.escape_ascii()
            );
        }
    }

    #[test]
    fn odd_bots_are_still_bots() {
        let essay = "My bot hunts by night and hides by day, as its elder brother did. ".repeat(20);
        for text in [
            "",
            "banana",
            "end",
            "0 0 0\n\u{1a}",
            "<pre>start 10 .up store stop</pre>",
            &"0 ".repeat(500),
            "cond\tstart\tstop\n1\t2\t3",
            "[code]\ncond *.eye5 0 = start 10 .up store stop\n[/code]",
            "Hunter,by,me\ncond start 10 .up store stop",
            "' <html> [[species]]\n/ a,b,c\ndef speed 10\nstart .speed .up store stop",
            "cond\n*.eye5 0 =\n*50 1 =\nstart\nstop",
            "Name = Hunter\nstart 10 .up store stop",
            &format!("{essay}\nstart 10 .up store stop\nend\n{essay}"),
            &format!("start 10 .up store stop\n'#tag:{}\n{}", "\0".repeat(45), "\0".repeat(400)),
        ] {
            assert_eq!(kind_of_txt(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn a_note_holds_no_dna_but_a_zerobot_does() {
        let texts = [
            "",
            "' Only a comment",
            "Read me",
            "Start here",
            "0 0 0",
            "cond start stop",
            "my own bot 1 .up store",
        ];
        assert_eq!(texts.map(holds_no_dna), [true, true, true, true, false, false, false]);
    }
}
