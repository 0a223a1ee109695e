//! Finds the mistakes that DarwinBots runs without a word.
//!
//! A warning must be right. So each lint says only what holds in every run, and keeps quiet where a slip that
//! has been reported is the cause.

mod cells;
mod definitions;
mod flow;
mod operands;
mod spelling;
mod suggest;

use std::collections::HashSet;
use std::ops::Range;

use super::survey::Survey;
use super::tokens_that_run;
use crate::BotFile;
use crate::text::printable;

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
        self.fix = Some(Fix { message: message.into(), span, replacement: replacement.into() });
        self
    }
}

/// The mistakes in a file that was loaded from `source`, in the order of the text.
pub fn check(file: &BotFile, source: &str) -> Vec<Finding> {
    let mut report = Report { file, source, slips: HashSet::new(), findings: Vec::new() };
    let survey = Survey::new(tokens_that_run(file.dna()));
    spelling::check(&mut report);
    definitions::check(&mut report);
    operands::check(&mut report, &survey);
    flow::check(&mut report, &survey);
    cells::check(&mut report, &survey);
    report.findings.sort_by_key(|finding| (finding.span.start, finding.lint));
    report.findings
}

struct Report<'a> {
    file: &'a BotFile,
    source: &'a str,
    /// The tokens that are known not to be what their author meant.
    slips: HashSet<usize>,
    findings: Vec<Finding>,
}

impl<'a> Report<'a> {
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
