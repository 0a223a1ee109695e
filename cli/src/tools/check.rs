//! `darwinjit check`: the mistakes in bot files.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use darwinjit_compiler::unstable::tools::{Finding, Lint, check_fully};
use darwinjit_compiler::{BotFile, LoadError};
use darwinjit_lab::Class;
use darwinjit_runtime::Prices;
use darwinjit_world::ScenarioError;
use darwinjit_world::unstable::read_bot;
use serde_json::{Value, json};

use super::fix::fix_file;
use super::render::Page;
use super::{Pricing, counted, energy, interval};
use crate::contest::rules::CLASSES;
use crate::failure::{Failure, Outcome};
use crate::flags::choice;
use crate::terminal;

/// How many warnings of one kind a file gets without `--all`.
const SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  darwinjit check bots/*.txt --allow outside-gene\n  darwinjit check mine.txt --fix --class f2"
)]
pub struct Args {
    /// The bot files
    #[arg(required = true, value_name = "BOT")]
    bots: Vec<PathBuf>,
    /// Leave out a kind of warning
    #[arg(long, value_name = "LINT", value_delimiter = ',', value_parser = lint_parser(), ignore_case = true)]
    allow: Vec<Lint>,
    /// Show every warning in full: habits and repeats too, and more than ten of a kind in a file
    #[arg(long)]
    all: bool,
    /// Also report what authors mostly do on purpose: clearing a sense, and switching a gene off
    #[arg(long)]
    habits: bool,

    /// Also warn of stores that this class of contest forbids
    #[arg(long, ignore_case = true, value_parser = choice(CLASSES))]
    class: Option<Class>,

    /// First make the fixes that are sure. The file as it was is kept beside it, with .bak after its name
    #[arg(long)]
    fix: bool,

    #[command(flatten)]
    pricing: Pricing,
    /// Print one JSON object, with every warning
    #[arg(long)]
    json: bool,
}

fn lint_parser() -> impl TypedValueParser<Value = Lint> {
    let named = |name: String| Lint::ALL.iter().copied().find(|lint| lint.name().eq_ignore_ascii_case(&name));
    PossibleValuesParser::new(Lint::ALL.iter().map(|lint| lint.name()))
        .try_map(move |name| named(name).ok_or("there is no such lint"))
}

enum Verdict {
    Unreadable(ScenarioError),
    Refused(LoadError),
    Loads { file: Box<BotFile>, findings: Vec<Finding>, energy: [f64; 2] },
}

pub fn main(args: &Args) -> Outcome {
    let prices = args.pricing.prices()?;
    let (mut reports, mut failures) = (Vec::new(), 0);
    for path in &args.bots {
        if args.fix {
            fix_file(path, &args.allow)?;
        }
        let (text, verdict) = judge(path, args, &prices);
        let page = Page::new(path, &text);
        failures += usize::from(!matches!(verdict, Verdict::Loads { .. }));
        if args.json {
            reports.push(report(path, &page, &verdict));
        } else {
            show(&page, &verdict, args)?;
        }
    }
    if args.json {
        terminal::print(format_args!("{}\n", json!({ "files": reports })))?;
    }
    match failures {
        0 => Ok(()),
        _ => Err(Failure::bad_input(format_args!("{} did not load", counted(failures, "file")))),
    }
}

fn judge(path: &Path, args: &Args, prices: &Prices) -> (String, Verdict) {
    let text = match read_bot(path) {
        Ok(text) => text,
        Err(error) => return (String::new(), Verdict::Unreadable(error)),
    };
    let verdict = BotFile::parse(&text).map_or_else(Verdict::Refused, |file| {
        let mut findings = check_fully(&file, &text, &args.class.unwrap_or_default().bans());
        findings.retain(|finding| {
            !args.allow.contains(&finding.lint) && (args.habits || args.all || !finding.lint.is_habit())
        });
        Verdict::Loads { findings, energy: energy(file.dna(), prices), file: Box::new(file) }
    });
    (text, verdict)
}

fn show(page: &Page<'_>, verdict: &Verdict, args: &Args) -> Outcome {
    let (dna, findings, energy) = match verdict {
        Verdict::Unreadable(error) => return page.error(&error.to_string(), None),
        Verdict::Refused(error) => return page.error(&error.to_string(), Some(error.span())),
        Verdict::Loads { file, findings, energy } => (file.dna(), findings, *energy),
    };
    // Each warning that is shown in full, with the later ones that have the same text.
    let (mut groups, mut places): (Vec<Vec<&Finding>>, _) = (Vec::new(), HashMap::new());
    for finding in findings {
        let place =
            if args.all { groups.len() } else { *places.entry(&finding.message).or_insert(groups.len()) };
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(finding);
    }
    let mut counts: BTreeMap<Lint, (usize, usize)> = BTreeMap::new();
    for group in groups {
        let (shown, hidden) = counts.entry(group[0].lint).or_default();
        if args.all || *shown < SHOWN {
            *shown += 1;
            page.warning(group[0], &group[1..])?;
        } else {
            *hidden += group.len();
        }
    }
    for (lint, (_, hidden)) in counts.into_iter().filter(|&(_, (_, hidden))| hidden > 0) {
        terminal::print(format_args!("note: `--all` shows {hidden} more of `{}`\n", lint.name()))?;
    }
    if findings.iter().any(|finding| finding.fix.as_ref().is_some_and(|fix| fix.is_sure)) && !args.fix {
        terminal::print("note: `--fix` makes the fixes that are sure\n")?;
    }
    terminal::print(format_args!(
        "{}: {}; {}, {}; energy a cycle at {}: {}\n",
        page.name,
        if findings.is_empty() { "no warnings".to_owned() } else { counted(findings.len(), "warning") },
        counted(dna.tokens().len(), "token"),
        counted(dna.gene_count(), "gene"),
        args.pricing.name(),
        interval(energy),
    ))
}

fn report(path: &Path, page: &Page<'_>, verdict: &Verdict) -> Value {
    let span = |span: &Range<usize>| {
        let [(line, column), (end_line, end_column)] = [span.start, span.end].map(|byte| page.place(byte));
        json!({ "line": line, "column": column, "end_line": end_line, "end_column": end_column })
    };
    let warning = |finding: &Finding| {
        let related = finding.related.iter().map(|(at, label)| json!({ "span": span(at), "label": label }));
        let fix = finding.fix.as_ref();
        json!({
            "lint": finding.lint.name(),
            "message": finding.message,
            "span": span(&finding.span),
            "text": page.excerpt(finding.span.clone()),
            "label": finding.label,
            "related": related.collect::<Vec<_>>(),
            "note": finding.note,
            "fix": fix.map(|fix| json!({ "message": fix.message, "span": span(&fix.span), "replacement": fix.replacement, "sure": fix.is_sure })),
        })
    };
    let path = path.display().to_string();
    let failed = |message: String, span: Option<Value>| json!({ "path": path, "loads": false, "error": { "message": message, "span": span }, "warnings": [] });
    match verdict {
        Verdict::Unreadable(error) => failed(error.to_string(), None),
        Verdict::Refused(error) => failed(error.to_string(), Some(span(&error.span()))),
        Verdict::Loads { file, findings, energy: [least, most] } => json!({
            "path": path,
            "loads": true,
            "error": null,
            "warnings": findings.iter().map(warning).collect::<Vec<_>>(),
            "tokens": file.dna().tokens().len(),
            "genes": file.dna().gene_count(),
            "energy": { "least": least, "most": most },
        }),
    }
}
