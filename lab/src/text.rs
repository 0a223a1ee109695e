//! Formats numbers, and keeps users' text from being run as a formula, as markup or as an escape sequence.

/// Figures as text, with the same cells as the table on the task's page.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Table {
    /// The title of each column.
    pub heading: Vec<String>,
    /// The rows, each with a cell for every column.
    pub rows: Vec<Vec<String>>,
}

/// For a terminal: spells out control characters, and those that reorder a line.
pub fn plain(text: &str) -> String {
    let is_unsafe =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if is_unsafe(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// At most so many characters, and then `…` if any are left out.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Writes 1234567 as `1,234,567`.
pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// A count with its noun, as in `1 gene` and `1,200 genes`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// For a CSV cell: a spreadsheet would run text that starts like a formula, so that gets an apostrophe before it.
pub fn cell(text: &str) -> String {
    let starts_a_formula =
        text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if starts_a_formula { format!("'{text}") } else { text.to_owned() }
}

/// The text of a CSV cell, without the apostrophe that [`cell`] may have put before it.
pub fn uncell(text: &str) -> &str {
    text.strip_prefix('\'').filter(|name| cell(name) == text).unwrap_or(text)
}

/// For the content of an element, or the value of an attribute in double quotes.
pub fn html(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(text).into_owned()
}

/// Turns text into a part of a file name that every system takes and no shell needs quoted. Two different texts can
/// give the same name.
pub fn file_name(text: &str) -> String {
    const MOST_CHARS: usize = 40;
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = words.collect::<Vec<_>>().join("_").chars().take(MOST_CHARS).collect();
    if name.is_empty() { "_".to_owned() } else { name }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_text() {
        assert_eq!(plain("é\u{1b}[2J\n"), "é\\u{1b}[2J\\n");
    }

    #[test]
    fn digits_come_in_threes() {
        assert_eq!([0, 999, 1000, 1_002_030].map(grouped), ["0", "999", "1,000", "1,002,030"]);
    }

    #[test]
    fn formulas_become_text() {
        assert_eq!(["=1+1", " @x", "a=b"].map(cell), ["'=1+1", "' @x", "a=b"]);
    }

    #[test]
    fn markup_becomes_text() {
        assert_eq!(html("<b a=\"&\">"), "&lt;b a=&quot;&amp;&quot;&gt;");
    }

    #[test]
    fn names_cannot_leave_their_folder() {
        assert_eq!(["../é t/..", "..", "-rf"].map(file_name), ["é_t", "_", "rf"]);
    }
}
