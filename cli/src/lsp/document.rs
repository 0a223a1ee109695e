//! A bot file that is open in an editor, and the places in it. An editor counts lines, and UTF-16 units within them.

use std::ops::Range;

use darwinjit_compiler::unstable::tools::{Ban, Finding, check_fully};
use darwinjit_compiler::{BotFile, LoadError};
use lsp_types::{Position, Uri};

const MOST_FINDINGS: usize = 200;

pub struct Document {
    pub uri: Uri,
    pub text: String,
    pub file: Result<BotFile, LoadError>,
    pub findings: Vec<Finding>,
    line_starts: Vec<usize>,
}

impl Document {
    pub fn new(uri: Uri, text: &str, bans: &[Ban]) -> Self {
        let file = BotFile::parse(text);
        let findings = file.iter().flat_map(|file| check_fully(file, text, bans));
        let findings = findings.filter(|finding| !finding.lint.is_habit()).take(MOST_FINDINGS).collect();
        let ends = text.match_indices(['\r', '\n']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        let line_starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        Self { uri, text: text.to_owned(), file, findings, line_starts }
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, self.text[self.line_starts[line]..offset].encode_utf16().count() as u32)
    }

    pub fn range(&self, span: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(span.start), self.position(span.end))
    }

    /// A place beyond the end of its line counts as that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.line_starts.get(line as usize) else { return self.text.len() };
        let mut units = 0;
        let is_before = |c: &char| {
            units += c.len_utf16();
            units <= character as usize && !matches!(c, '\r' | '\n')
        };
        start + self.text[start..].chars().take_while(is_before).map(char::len_utf8).sum::<usize>()
    }

    /// The word that touches a place, which may be empty. There is none in a comment.
    pub fn word_at(&self, offset: usize) -> Option<Range<usize>> {
        let (before, after) = self.text.split_at(offset);
        let is_comment = before.rsplit(['\r', '\n']).next()?.contains('\'');
        let start = before.trim_end_matches(|c: char| !c.is_whitespace()).len();
        let rest = after.find(|c: char| c.is_whitespace() || c == '\'').unwrap_or(after.len());
        (!is_comment).then_some(start..offset + rest)
    }
}
