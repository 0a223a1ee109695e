//! A simplified genome as text, with the names that its author gave.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use super::Simplified;
use crate::text::ends_line;
use crate::tools::is_plain_name;
use crate::words::Marker;
use crate::{BotFile, Class, Sysvar};

impl Simplified {
    /// Text that loads as [`dna`](Simplified::dna), given the file that was simplified and its text. Lines
    /// end in CRLF, as DarwinBots needs.
    pub fn text(&self, file: &BotFile, source: &str) -> String {
        let tokens = self.dna.tokens();
        // A file with definitions loses its first word, unless that is a marker.
        let may_define = tokens.first().is_some_and(|first| first.class() == Class::Marker);
        let definitions =
            file.definitions.iter().filter(|definition| may_define && is_plain_name(&definition.name));
        let defined: HashMap<&str, i16> =
            definitions.map(|definition| (&*definition.name, definition.value)).collect();
        let value_of = |name: &str| {
            defined.get(name).copied().or_else(|| Some(Sysvar::named(name)?.cell().address() as i16))
        };

        let (mut used, mut genes) = (BTreeMap::<&&str, &i16>::new(), String::new());
        for (index, &token) in tokens.iter().enumerate() {
            let is_marker = token.class() == Class::Marker;
            let previous = index.checked_sub(1).map(|previous| tokens[previous]);
            genes += match previous {
                Some(previous) if previous == Marker::Stop.token() => "\n\n",
                Some(_) if is_marker => "\n",
                Some(previous) if !ends_line(previous) => " ",
                _ => "\n",
            };
            if !is_marker && previous.is_none_or(ends_line) {
                genes += "  ";
            }
            let is_read = token.class() == Class::Read;
            let written = self.origin(index).and_then(|origin| file.token_span(origin));
            let written = written.and_then(|span| source[span].trim_start_matches('*').strip_prefix('.'));
            let is_address = is_read || tokens.get(index + 1).is_some_and(|next| next.is_store());
            let mut names = written.into_iter().chain(token.sysvar_name().filter(|_| is_address));
            let name =
                names.find(|&name| token.class() <= Class::Read && value_of(name) == Some(token.value()));
            used.extend(name.and_then(|name| defined.get_key_value(name)));
            let _ = match (name, is_read) {
                (Some(name), true) => write!(genes, "*.{name}"),
                (Some(name), false) => write!(genes, ".{name}"),
                (None, true) => write!(genes, "*{}", token.value()),
                (None, false) => write!(genes, "{token}"),
            };
        }
        let definitions: String = used.iter().map(|(name, value)| format!("def {name} {value}\n")).collect();
        let counts = [("generation", file.generation()), ("mutations", file.mutations())];
        let counts = counts
            .into_iter()
            .filter(|&(_, count)| count > 0)
            .map(|(key, count)| format!("'#{key}: {count}\n"));
        let metadata: String = counts.chain(file.tag().map(|tag| format!("'#tag:{tag}\n"))).collect();
        format!("{metadata}{definitions}{genes}\nend\n").trim_start_matches('\n').replace('\n', "\r\n")
    }
}
