//! Keeps users' text as text in a CSV cell, a page or a file name. For terminals, see [`terminal`](crate::terminal).

/// For a CSV cell: a spreadsheet would run text that starts like a formula, so that gets an apostrophe before it.
pub fn cell(text: &str) -> String {
    let starts_a_formula =
        text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if starts_a_formula { format!("'{text}") } else { text.to_owned() }
}

/// For the content of an element, or the value of an attribute in double quotes.
pub fn html(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(text).into_owned()
}

/// A part of a file name that every system takes, and no shell needs quoted. Two texts can give the same.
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
