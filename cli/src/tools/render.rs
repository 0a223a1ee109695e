//! Messages that quote a bot file, in the manner of rustc.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Patch, Renderer, Snippet};
use darwinjit_compiler::unstable::tools::Finding;

use crate::failure::{Failure, Outcome};
use crate::terminal;

/// The longest line that is quoted whole, in bytes. A whole genome may stand on one line, and is then quoted only around the place.
const LONG_LINE: usize = 400;
const MARGIN: usize = 50;
/// A longer stretch of code is shown by its first line.
const LONG_SPAN: usize = 2000;
/// Characters are counted in blocks of this many bytes, so that a column is quickly found in the longest line.
const BLOCK: usize = 1024;

/// A file's text, and where its lines begin.
pub struct Page<'a> {
    pub name: String,
    text: &'a str,
    lines: Vec<usize>,
    /// The number of characters before each block.
    characters: Vec<usize>,
}

/// A part of the text that is quoted.
struct Quote {
    bytes: Range<usize>,
    line: usize,
    /// Whether it begins in the middle of that line.
    is_cut: bool,
}

impl<'a> Page<'a> {
    pub fn new(path: &Path, text: &'a str) -> Page<'a> {
        let ends =
            text.match_indices(['\r', '\n']).map(|(at, _)| at).filter(|&at| !text[at..].starts_with("\r\n"));
        let lines = [0].into_iter().chain(ends.map(|end| end + 1)).collect();
        let counts = text.as_bytes().chunks(BLOCK).scan(0, |count, block| {
            *count += characters(block);
            Some(*count)
        });
        let characters = [0].into_iter().chain(counts).collect();
        Page { name: terminal::plain(&path.display().to_string()), text, lines, characters }
    }

    /// The line and the column of a byte, counting characters from 1.
    pub fn place(&self, byte: usize) -> (usize, usize) {
        let line = self.line(byte);
        let before = |byte: usize| {
            self.characters[byte / BLOCK] + characters(&self.text.as_bytes()[byte / BLOCK * BLOCK..byte])
        };
        (line, before(byte) - before(self.lines[line - 1]) + 1)
    }

    /// The start of a span, up to the end of its line.
    pub fn excerpt(&self, span: Range<usize>) -> &'a str {
        let start =
            &self.text[span.start..self.text.floor_char_boundary(span.end.min(span.start + LONG_LINE))];
        start.split(['\r', '\n']).next().unwrap_or_default()
    }

    /// `repeats` are the places of further warnings with the same text.
    pub fn warning(&self, finding: &Finding, repeats: &[&Finding]) -> Outcome {
        const LISTED: usize = 12;
        let mut lines: Vec<String> =
            repeats.iter().take(LISTED).map(|repeat| self.line(repeat.span.start).to_string()).collect();
        lines.dedup();
        let (more, plural) =
            (if repeats.len() > LISTED { ", ..." } else { "" }, if lines.len() > 1 { "s" } else { "" });
        let again = (!repeats.is_empty())
            .then(|| format!("{} more like this, on line{plural} {}{more}", repeats.len(), lines.join(", ")));
        let related =
            finding.related.iter().map(|(span, label)| (AnnotationKind::Context, span.clone(), &**label));
        let marks =
            [(AnnotationKind::Primary, finding.span.clone(), &*finding.label)].into_iter().chain(related);
        let marks = marks.filter(|(_, span, _)| !span.is_empty());
        let title = Level::WARNING.primary_title(&*finding.message).id(finding.lint.name());
        let notes = finding.note.iter().chain(&again).map(|note| Level::NOTE.message(&**note));
        let mut groups = vec![title.elements(self.snippets(marks)).elements(notes)];
        if let Some(fix) = &finding.fix {
            let quote = self.quote(&fix.span);
            let patch = Patch::new(quote.within(&fix.span), terminal::plain(&fix.replacement));
            groups.push(
                Level::HELP
                    .secondary_title(terminal::plain(&fix.message))
                    .element(self.snippet(&quote).patch(patch)),
            );
        }
        print(&groups)
    }

    pub fn error(&self, message: &str, span: Option<Range<usize>>) -> Outcome {
        let marks = span.filter(|span| !span.is_empty()).map(|span| (AnnotationKind::Primary, span, ""));
        print(&[Level::ERROR
            .primary_title(terminal::plain(message))
            .elements(self.snippets(marks.into_iter()))])
    }

    /// One snippet for all marks if they lie near each other, and else one each.
    fn snippets<'b>(
        &'b self,
        marks: impl Iterator<Item = (AnnotationKind, Range<usize>, &'b str)>,
    ) -> Vec<Element<'b>> {
        let cut = |span: Range<usize>| match span.len() > LONG_SPAN {
            true => span.start..span.start + self.excerpt(span).len(),
            false => span,
        };
        let marks: Vec<_> = marks.map(|(kind, span, label)| (kind, cut(span), label)).collect();
        let hull = |marks: &[(_, Range<usize>, _)]| {
            marks
                .iter()
                .map(|mark| mark.1.clone())
                .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
                .unwrap_or_default()
        };
        let together = if hull(&marks).len() <= LONG_SPAN { marks.len().max(1) } else { 1 };
        let snippet = |marks: &[(AnnotationKind, Range<usize>, &'b str)]| {
            let quote = self.quote(&hull(marks));
            let annotations = marks.iter().map(|(kind, span, label)| {
                kind.span(quote.within(span)).label(Some(*label).filter(|label| !label.is_empty()))
            });
            // The renderer can tell the column only of a line that it has from the start.
            let (line, column) = self.place(marks[0].1.start);
            let origin = Origin::path(&*self.name).line(line).char_column(column);
            let origin = quote.is_cut.then(|| origin.into());
            origin.into_iter().chain([self.snippet(&quote).annotations(annotations).into()])
        };
        marks.chunks(together).flat_map(snippet).collect()
    }

    fn line(&self, byte: usize) -> usize {
        self.lines.partition_point(|&start| start <= byte)
    }

    /// The lines that a span lies on.
    fn quote(&self, span: &Range<usize>) -> Quote {
        let line = self.line(span.start);
        let (start, end) =
            (self.lines[line - 1], self.lines.get(self.line(span.end)).copied().unwrap_or(self.text.len()));
        let end = span.end + self.text[span.end..end].trim_end_matches(['\r', '\n']).len();
        let end =
            if end - span.end > LONG_LINE { self.text.floor_char_boundary(span.end + MARGIN) } else { end };
        let is_cut = span.start - start > LONG_LINE;
        let start = if is_cut { self.text.floor_char_boundary(span.start - MARGIN) } else { start };
        Quote { bytes: start..end, line, is_cut }
    }

    /// The quoted text is as long as the file's, byte for byte, and has nothing that a terminal would obey.
    fn snippet<T: Clone>(&self, quote: &Quote) -> Snippet<'_, T> {
        let text = &self.text[quote.bytes.clone()];
        let shown = text.char_indices().map(|(at, character)| match character {
            '\r' if !text[at..].starts_with("\r\n") => '\n',
            // The renderer replaces the other control characters, and those that reorder a line.
            '\u{80}'..='\u{9f}' => '¿',
            _ => character,
        });
        Snippet::source(shown.collect::<String>())
            .line_start(quote.line)
            .path((!quote.is_cut).then_some(&*self.name))
    }
}

impl Quote {
    fn within(&self, span: &Range<usize>) -> Range<usize> {
        span.start - self.bytes.start..span.end - self.bytes.start
    }
}

/// How many characters begin in these bytes of UTF-8.
fn characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

/// Prints in colour if standard output is a terminal that supports it.
fn print(groups: &[Group<'_>]) -> Outcome {
    let message = Renderer::styled().term_width(110).render(groups);
    writeln!(anstream::stdout(), "{message}\n").map_err(Failure::cannot_write(Path::new("standard output")))
}
