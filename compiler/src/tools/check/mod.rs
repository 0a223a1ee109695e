//! Finds the mistakes that DarwinBots runs without a word.
//!
//! A warning must be right. So each lint says only what holds in every run, and keeps quiet where a slip that
//! has been reported is the cause.

mod addresses;
mod cells;
mod definitions;
mod flow;
mod fouls;
mod operands;
mod spelling;
mod statements;
mod suggest;

use std::collections::HashSet;
use std::ops::Range;

pub use self::fouls::Ban;
use super::survey::Survey;
use super::tokens_that_run;
use crate::text::printable;
use crate::{BotFile, Class, Sysvar};

macro_rules! lints {
    ($($lint:ident $name:literal,)*) => {
        /// A kind of mistake. `docs/tools.md` describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Lint {
            $(#[doc = concat!("`", $name, "`")] $lint,)*
        }

        impl Lint {
            /// Every lint.
            pub const ALL: &[Lint] = &[$(Lint::$lint),*];

            /// The name that users know it by.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Lint::$lint => $name,)*
                }
            }
        }
    };
}

lints! {
    UnknownWord "unknown-word",
    UnknownSysvar "unknown-sysvar",
    RoundedNumber "rounded-number",
    BadDefinition "bad-definition",
    Redefinition "redefinition",
    AddressCompared "address-compared",
    StoreInConditions "store-in-conditions",
    OutsideGene "outside-gene",
    NeverRuns "never-runs",
    EmptyStack "empty-stack",
    LeftoverCondition "leftover-condition",
    OverwrittenStore "overwritten-store",
    WriteToSense "write-to-sense",
    NeverWritten "never-written",
    SwappedOperands "swapped-operands",
    MissingStore "missing-store",
    MissingComparison "missing-comparison",
    ValueAsAddress "value-as-address",
    AddressAsValue "address-as-value",
    DefinedOnSysvar "defined-on-sysvar",
    Foul "foul",
    ClearedSense "cleared-sense",
    SwitchedOff "switched-off",
}

impl Lint {
    /// Whether authors mostly do this on purpose, so that it is reported only on request.
    pub fn is_habit(self) -> bool {
        matches!(self, Lint::ClearedSense | Lint::SwitchedOff)
    }
}

/// One mistake. Spans are bytes of the text, and each string but a fix's replacement is safe to print.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Its kind.
    pub lint: Lint,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub span: Range<usize>,
    /// What happens there.
    pub label: String,
    /// Other places that bear on it, each with how.
    pub related: Vec<(Range<usize>, String)>,
    /// The rule behind it, or advice that is no single edit.
    pub note: Option<String>,
    /// What was most likely meant.
    pub fix: Option<Fix>,
}

/// An edit of the text.
#[derive(Clone, Debug)]
pub struct Fix {
    /// What it does.
    pub message: String,
    /// The bytes to replace, which may be none.
    pub span: Range<usize>,
    /// What to put there.
    pub replacement: String,
    /// Whether nothing else can well have been meant, so that it may be made without asking.
    pub is_sure: bool,
}

impl Finding {
    fn label(&mut self, label: impl Into<String>) -> &mut Finding {
        self.label = label.into();
        self
    }

    fn related(&mut self, span: Range<usize>, label: impl Into<String>) -> &mut Finding {
        self.related.push((span, label.into()));
        self
    }

    fn note(&mut self, note: impl Into<String>) -> &mut Finding {
        self.note = Some(note.into());
        self
    }

    fn fix(
        &mut self,
        message: impl Into<String>,
        span: Range<usize>,
        replacement: impl Into<String>,
    ) -> &mut Finding {
        self.fix =
            Some(Fix { message: message.into(), span, replacement: replacement.into(), is_sure: false });
        self
    }

    /// Marks the fix as sure, or not.
    fn sure(&mut self, is_sure: bool) -> &mut Finding {
        self.fix.iter_mut().for_each(|fix| fix.is_sure = is_sure);
        self
    }
}

/// The mistakes in a file that was loaded from `source`, in the order of the text.
pub fn check(file: &BotFile, source: &str) -> Vec<Finding> {
    Vec::from_iter(check_fully(file, source, &[]).into_iter().filter(|finding| !finding.lint.is_habit()))
}

/// The same, with the [habits](Lint::is_habit) too, and the stores that break one of these bans.
pub fn check_fully(file: &BotFile, source: &str, bans: &[Ban]) -> Vec<Finding> {
    let survey = Survey::new(tokens_that_run(file.dna()));
    let mut report = Report::new(file, source);
    spelling::check(&mut report);
    definitions::check(&mut report);
    let uses = operands::check(&mut report, &survey);
    statements::check(&mut report, &survey, &uses);
    addresses::check(&mut report, &survey, &uses);
    operands::report_shortages(&mut report, &uses);
    fouls::check(&mut report, &survey, bans);
    flow::check(&mut report, &survey);
    cells::check(&mut report, &survey);
    report.findings.sort_by_key(|finding| (finding.span.start, finding.lint));
    report.findings
}

/// The text with every sure fix made, and the number of those. One fix can bring another to light, so it is checked anew
/// a few times. A text that does not load is left as it is.
pub fn apply_sure_fixes(source: &str, allowed: &[Lint]) -> (String, usize) {
    const MOST_PASSES: usize = 8;
    let (mut text, mut count) = (source.to_owned(), 0);
    for _ in 0..MOST_PASSES {
        let Ok(file) = BotFile::parse(&text) else { break };
        let findings = check(&file, &text).into_iter().filter(|finding| !allowed.contains(&finding.lint));
        let mut fixes = Vec::from_iter(findings.filter_map(|finding| finding.fix).filter(|fix| fix.is_sure));
        fixes.sort_by_key(|fix| fix.span.start);
        // A misspelt word hides what its statement was meant to be, so such fixes come in a pass of their own.
        let is_spelling = |fix: &Fix| file.unknown_words().iter().any(|word| word.span() == fix.span);
        if fixes.iter().any(is_spelling) {
            fixes.retain(is_spelling);
        }
        let (mut fixed, mut copied, before) = (String::new(), 0, count);
        for fix in fixes {
            if fix.span.start >= copied {
                fixed.extend([&text[copied..fix.span.start], &fix.replacement]);
                (copied, count) = (fix.span.end, count + 1);
            }
        }
        text = fixed + &text[copied..];
        if count == before {
            break;
        }
    }
    (text, count)
}

struct Report<'a> {
    file: &'a BotFile,
    source: &'a str,
    /// The tokens that are known not to be what their author meant.
    slips: HashSet<usize>,
    /// The words, without a `*`, that are somewhere read, and those that are stored to.
    read_names: HashSet<&'a str>,
    stored_names: HashSet<&'a str>,
    findings: Vec<Finding>,
}

impl<'a> Report<'a> {
    fn new(file: &'a BotFile, source: &'a str) -> Self {
        let (slips, read_names, stored_names, findings) = Default::default();
        let (mut report, tokens) =
            (Report { file, source, slips, read_names, stored_names, findings }, tokens_that_run(file.dna()));
        for (index, token) in tokens.iter().enumerate() {
            if token.class() == Class::Read {
                report.read_names.insert(report.word(index).trim_start_matches('*'));
            } else if tokens.get(index + 1).is_some_and(|next| next.is_store()) {
                report.stored_names.insert(report.word(index));
            }
        }
        report
    }

    /// Whether a word is somewhere read or stored to. Other defined names are constants.
    fn is_cell_name(&self, word: &str) -> bool {
        self.read_names.contains(word) || self.stored_names.contains(word)
    }

    /// The sysvar that a number or a read is written as.
    fn sysvar(&self, token: usize) -> Option<&'static Sysvar> {
        let name = self.word(token).trim_start_matches('*').strip_prefix('.')?;
        Sysvar::named(name)
            .filter(|sysvar| sysvar.cell().address() as i16 == self.file.dna().tokens()[token].value())
    }

    fn add(&mut self, lint: Lint, span: Range<usize>, message: impl Into<String>) -> &mut Finding {
        let (message, label) = (message.into(), String::new());
        self.findings.push_mut(Finding {
            lint,
            message,
            span,
            label,
            related: Vec::new(),
            note: None,
            fix: None,
        })
    }

    fn span(&self, token: usize) -> Range<usize> {
        self.file.token_span(token).unwrap_or_default()
    }

    /// From the first of some tokens to the last.
    fn stretch(&self, tokens: Range<usize>) -> Range<usize> {
        self.span(tokens.start).start..self.span(tokens.end - 1).end
    }

    /// A token as it is written.
    fn word(&self, token: usize) -> &'a str {
        &self.source[self.span(token)]
    }

    fn shown(&self, token: usize) -> String {
        printable(self.word(token))
    }

    fn has_slip(&self, mut tokens: Range<usize>) -> bool {
        tokens.any(|token| self.slips.contains(&token))
    }
}
