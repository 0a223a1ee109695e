//! What the language server says about a document. Places are offsets in its text.

use std::ops::Range;

use darwinjit_compiler::unstable::tools::{Finding, meaning};
use darwinjit_compiler::unstable::words::{ALL_WORDS, spelt};
use darwinjit_compiler::{Cell, Sysvar};
use lsp_types::{
    CodeAction, CodeActionKind, CompletionItem, CompletionItemKind, Diagnostic, DiagnosticRelatedInformation,
    DiagnosticSeverity, Hover, HoverContents, Location, MarkupContent, MarkupKind, NumberOrString,
    SymbolKind, TextEdit, WorkspaceEdit,
};
use serde_json::{Value, json};

use super::document::Document;

fn describe(sysvar: &Sysvar) -> String {
    format!("cell {}: {}", sysvar.cell().address(), sysvar.meaning())
}

impl Document {
    fn location(&self, span: &Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let error = self.file.as_ref().err().map(|error| Diagnostic {
            severity: Some(DiagnosticSeverity::ERROR),
            ..Diagnostic::new_simple(self.range(&error.span()), error.to_string())
        });
        error.into_iter().chain(self.findings.iter().map(|finding| self.warning(finding))).collect()
    }

    fn warning(&self, finding: &Finding) -> Diagnostic {
        let related = |(span, message): &(_, String)| DiagnosticRelatedInformation {
            location: self.location(span),
            message: message.clone(),
        };
        let lines = [&finding.message, &finding.label]
            .into_iter()
            .chain(&finding.note)
            .filter(|line| !line.is_empty());
        Diagnostic {
            severity: Some(DiagnosticSeverity::WARNING),
            code: Some(NumberOrString::String(finding.lint.name().to_owned())),
            source: Some("darwinjit".to_owned()),
            related_information: Some(finding.related.iter().map(related).collect()),
            ..Diagnostic::new_simple(self.range(&finding.span), Vec::from_iter(lines.cloned()).join("\n"))
        }
    }

    /// Those of the warnings on the lines of a range.
    pub fn fixes(&self, lines: lsp_types::Range) -> Vec<CodeAction> {
        let action = |finding: &Finding| {
            let (fix, place) = (finding.fix.as_ref()?, self.range(&finding.span));
            let edit = TextEdit::new(self.range(&fix.span), fix.replacement.clone());
            (place.start.line <= lines.end.line && place.end.line >= lines.start.line).then(|| CodeAction {
                title: fix.message.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![self.warning(finding)]),
                edit: Some(WorkspaceEdit::new([(self.uri.clone(), vec![edit])].into())),
                is_preferred: Some(fix.is_sure),
                ..CodeAction::default()
            })
        };
        self.findings.iter().filter_map(action).collect()
    }

    /// A name counts from the line after its `def`.
    fn definitions_before(&self, at: usize) -> impl Iterator<Item = (&str, i16, Range<usize>)> {
        self.file.iter().flat_map(|file| file.definitions()).filter(move |(.., line)| line.start <= at)
    }

    /// The name in a word such as `.up` or `*.up`, with the place where it begins.
    fn name_at(&self, at: usize) -> Option<(&str, usize)> {
        let word = self.word_at(at)?;
        let name = self.text[word.clone()].trim_start_matches('*').strip_prefix('.')?;
        Some((name, word.end - name.len()))
    }

    fn definition_at(&self, at: usize) -> Option<(&str, i16, Range<usize>)> {
        let (name, _) = self.name_at(at)?;
        self.definitions_before(at).filter(|&(defined, ..)| defined == name).last()
    }

    pub fn definition(&self, at: usize) -> Option<Location> {
        self.definition_at(at).map(|(.., line)| self.location(&line))
    }

    /// After a dot these are the names, and elsewhere the words.
    pub fn completions(&self, at: usize) -> Vec<CompletionItem> {
        let Some(word) = self.word_at(at) else { return Vec::new() };
        let name = self.name_at(at).filter(|&(_, start)| start <= at);
        let range = self.range(&(name.map_or(word.start, |(_, start)| start)..at));
        let item = |label: &str, kind, detail: String| CompletionItem {
            kind: Some(kind),
            text_edit: Some(TextEdit::new(range, label.to_owned()).into()),
            ..CompletionItem::new_simple(label.to_owned(), detail)
        };
        if name.is_none() {
            let word = |&token| {
                item(
                    &format!("{token}"),
                    CompletionItemKind::KEYWORD,
                    meaning(token).unwrap_or("").to_owned(),
                )
            };
            return ALL_WORDS.iter().map(word).collect();
        }
        let own = self
            .definitions_before(at)
            .map(|(name, value, _)| item(name, CompletionItemKind::CONSTANT, format!("defined as {value}")));
        own.chain(Sysvar::all().iter().map(|it| item(it.name(), CompletionItemKind::VARIABLE, describe(it))))
            .collect()
    }

    pub fn hover(&self, at: usize) -> Option<Hover> {
        let span = self.word_at(at)?;
        let word = &self.text[span.clone()];
        let own = self.definition_at(at).map(|(name, value, _)| format!(".{name} is defined as {value}"));
        let sysvar = || {
            let by_address = || word.strip_prefix('*')?.parse::<Cell>().ok()?.name();
            let sysvar = Sysvar::named(self.name_at(at).map(|(name, _)| name).or_else(by_address)?)?;
            Some(format!(".{}, {}\n{}", sysvar.name(), describe(sysvar), sysvar.upkeep()))
        };
        let value = own.or_else(sysvar).or_else(|| meaning(spelt(word)?).map(str::to_owned))?;
        let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::PlainText, value });
        Some(Hover { contents, range: Some(self.range(&span)) })
    }

    /// The `def`s and the genes. A gene has the comment above it in its name.
    pub fn outline(&self) -> Vec<Value> {
        let Ok(file) = &self.file else { return Vec::new() };
        let symbol = |name: String, kind: SymbolKind, span: Range<usize>| {
            let range = self.range(&span);
            json!({ "name": name, "kind": kind, "range": range, "selectionRange": range })
        };
        let definitions =
            file.definitions().map(|(name, _, line)| symbol(format!(".{name}"), SymbolKind::CONSTANT, line));
        let gene = |(number, tokens): (usize, Range<usize>)| {
            let span = file.token_span(tokens.start)?.start..file.token_span(tokens.end - 1)?.end;
            let above = self.text[..span.start].trim_end().rsplit(['\r', '\n']).next()?.trim_start();
            let remark = above.strip_prefix('\'').map(|remark| format!(": {:.80}", remark.trim()));
            Some(symbol(format!("gene {number}{}", remark.unwrap_or_default()), SymbolKind::FUNCTION, span))
        };
        definitions.chain((1..).zip(file.dna().gene_spans()).filter_map(gene)).collect()
    }
}
