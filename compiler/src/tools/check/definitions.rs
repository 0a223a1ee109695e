//! Lines that begin with `def`, and define something else than they seem to.

use std::collections::HashMap;
use std::ops::Range;

use super::{Lint, Report};
use crate::text::{Definition, is_blank, numeric_prefix, printable};
use crate::{Class, Sysvar, SysvarKind, Token};

pub(super) fn check(report: &mut Report<'_>) {
    let mut known: HashMap<&str, &Definition> = HashMap::new();
    for definition in &report.file.definitions {
        form(report, definition, &known);
        let (span, name, value) = (definition.span.clone(), printable(&definition.name), definition.value);
        match (known.insert(&definition.name, definition), Sysvar::named(&definition.name)) {
            (Some(earlier), _) if earlier.value != value => {
                report
                    .add(Lint::Redefinition, span, format!("`.{name}` is defined twice"))
                    .label(format!("from here on it is {value}"))
                    .related(earlier.span.clone(), format!("it was {}", earlier.value));
            }
            (None, Some(sysvar)) if sysvar.cell().address() as i16 != value => {
                report
                    .add(Lint::Redefinition, span, format!("`.{name}` hides the sysvar of that name"))
                    .label(format!("from here on it is {value}, not {}", sysvar.cell().address()));
            }
            (None, None) => on_sysvar(report, definition),
            _ => {}
        }
    }
}

/// Whether the author shows that they know the cell: by naming it in a remark, or by listening to what it sends.
fn is_known(report: &Report<'_>, definition: &Definition, sysvar: &Sysvar) -> bool {
    let remark = report.source[definition.span.end..].lines().next().unwrap_or("");
    let receiver = Some(sysvar.name())
        .filter(|name| name.contains("out"))
        .and_then(|name| Sysvar::named(&name.replace("out", "in")));
    let is_read = |cell: &Sysvar| {
        report.file.dna().tokens().contains(&Token::new(Class::Read, cell.cell().address() as i16))
    };
    remark.contains(&format!(".{}", sysvar.name())) || receiver.is_some_and(is_read)
}

/// `def course 410`, if `.course` is used as a cell of the bot's own.
fn on_sysvar(report: &mut Report<'_>, definition: &Definition) {
    let word = format!(".{}", definition.name);
    let is_variable = report.stored_names.contains(&*word);
    let sysvar =
        u16::try_from(definition.value).ok().and_then(Sysvar::at).filter(|it| it.kind() != SysvarKind::Free);
    if let Some(sysvar) = sysvar.filter(|sysvar| is_variable && !is_known(report, definition, sysvar)) {
        report
            .add(
                Lint::DefinedOnSysvar,
                definition.span.clone(),
                format!("cell {} is the sysvar `.{}`", definition.value, sysvar.name()),
            )
            .label(format!("the world uses this cell too: {}", sysvar.meaning()))
            .note("for a variable of your own, take a free cell, such as one from 50 to 193");
    }
}

fn form(report: &mut Report<'_>, definition: &Definition, known: &HashMap<&str, &Definition>) {
    let (source, line) = (report.source, definition.span.clone());
    let span_of = |word: &str| -> Range<usize> {
        let start = word.as_ptr().addr() - source.as_ptr().addr();
        start..start + word.len()
    };
    let words: Vec<&str> =
        source[line.clone()].split(is_blank).filter(|word| !word.is_empty()).take(4).collect();
    let (shown, value) = (printable(&definition.name), definition.value);
    match words[..] {
        [keyword, ..] if keyword != "def" => {
            report
                .add(
                    Lint::BadDefinition,
                    line,
                    format!("`{}` makes this line a definition", printable(keyword)),
                )
                .label(format!("defines `.{shown}` as {value}"))
                .note("any line that begins with the letters `def` is one, and gives no DNA");
        }
        [_, name, ..] if name.starts_with(['.', '*']) => {
            report
                .add(Lint::BadDefinition, span_of(name), "a name is defined without its dot")
                .label(format!("this defines `.{shown}`"))
                .fix("leave it out", span_of(name), name.trim_start_matches(['.', '*']))
                .sure(true);
        }
        [_, _, written, ..] if !written.parse::<f64>().is_ok_and(|written| written == f64::from(value)) => {
            let message = format!("`{}` is not a whole number", printable(written));
            let finding = report.add(Lint::BadDefinition, span_of(written), message);
            finding.label(format!("`.{shown}` becomes {value}"));
            let named = written.strip_prefix('.').and_then(|name| {
                let sysvar = || Some(Sysvar::named(name)?.cell().address() as i16);
                known.get(name).map(|known| known.value).or_else(sysvar).or(name.parse().ok())
            });
            if let Some(number) = named {
                finding.fix("write the number itself", span_of(written), number.to_string()).sure(true);
            }
        }
        // A remark after the value does no harm.
        [_, _, _, next]
            if crate::words::spelt(next).is_some() || next == "def" || numeric_prefix(next) == next =>
        {
            report
                .add(Lint::BadDefinition, span_of(next).start..line.end, "words after a definition")
                .label("these are ignored")
                .note("a definition is one name and one number, on a line of its own");
        }
        _ => {}
    }
}
