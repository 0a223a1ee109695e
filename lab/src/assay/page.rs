//! An assay's `report.html`.

use std::collections::HashMap;

use darwinjit_compiler::unstable::tools::explain;
use darwinjit_world::{BotFile, Dna};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::results::Kind;
use super::{AssayResult, Effect};
use crate::chart::{Chart, Series, Style, intervals};
use crate::listing::Listing;
use crate::palette::{OTHERS, ROSE, TEAL};
use crate::report::page::Page;
use crate::text::{self, grouped};

const MOST_ROWS: usize = 200;
const MOST_MUTATIONS: usize = 30;
const BINS: usize = 21;

pub fn render(result: &AssayResult) -> String {
    let title = match result.kind {
        Kind::Against => "One genome against another",
        Kind::Knockouts => "Knockouts",
        Kind::Mutants => "Single mutants",
        Kind::Line => "A line of descent",
    };
    let mut page = Page::new(title, &format!("{} {}", result.verdict(), result.method()));
    if result.kind == Kind::Line {
        let (ancestors, note) =
            (&result.ancestors, "advantage over the founder per 1,000 cycles, in its 95% interval");
        // Fitness holds until the next ancestor arises, so the curve has steps.
        let before =
            |pair: &[Effect]| [(pair[1].cycle, pair[0].advantage), (pair[1].cycle, pair[1].advantage)];
        let first = ancestors.first().map(|founder| (founder.cycle, founder.advantage));
        let points = Vec::from_iter(first.into_iter().chain(ancestors.windows(2).flat_map(before)));
        let series = Series::new("advantage", TEAL, points.iter().map(|(_, it)| it.value));
        let series = series.band(points.iter().map(|(_, it)| [it.low, it.high])).in_legend(false);
        let cycles = points.iter().map(|(cycle, _)| cycle.unwrap_or(0) as f64).collect();
        page.chart(&Chart::new("Fitness along the line", Style::Lines, cycles, [series]).note(note), 260);
        show_mutations(&mut page, result);
    }
    match result.kind {
        Kind::Against => {}
        Kind::Mutants => page.titled(
            "Distribution of fitness effects",
            "mutants by their advantage",
            &histogram(&result.effects),
        ),
        _ => {
            let note = "red: the genome is less fit without it; green: fitter; grey: proved neutral, or the founder's. Point at a word for its figures";
            page.titled("The genome", note, &heat_map(result));
        }
    }
    let mut measured = Vec::from_iter(result.effects.iter().filter(|effect| !effect.proved_neutral));
    measured.sort_by(|a, b| b.advantage.value.abs().total_cmp(&a.advantage.value.abs()));
    let rows =
        Vec::from_iter(measured.iter().take(MOST_ROWS).map(|effect| (effect.label(), effect.advantage)));
    let note =
        if measured.len() > MOST_ROWS { "the largest; effects.csv has all" } else { "the largest first" };
    page.titled("Measured effects", note, &intervals([result.noun(), "advantage (95% interval)"], &rows));
    page.html()
}

fn rules(dna: &Dna) -> String {
    let text = dna.to_string();
    BotFile::parse(&text).map(|file| explain(&file, &text)).unwrap_or_default()
}

/// Each mutation that matters, as the rules that the last genome has with it and would have without it.
fn show_mutations(page: &mut Page, result: &AssayResult) {
    let explanation = match result.reverted.len() {
        0 => "Reverting a single mutation made no clear difference.",
        _ => "Green rules are there with the mutation, and red ones without it.",
    };
    page.heading("The mutations that mattered", explanation);
    let with = rules(&result.dna);
    for (index, reverted) in result.reverted.iter().take(MOST_MUTATIONS) {
        let (effect, without) = (&result.effects[*index], rules(reverted));
        let [old, new] =
            [&without, &with].map(|text| Vec::from_iter(text.lines().filter(|line| !line.is_empty())));
        let marked = |tag: &str, lines: &[&str]| {
            String::from_iter(lines.iter().map(|line| format!("<{tag}>{}</{tag}>", text::html(line))))
        };
        let changes = capture_diff_slices(Algorithm::Myers, &old, &new)
            .into_iter()
            .filter(|it| it.tag() != DiffTag::Equal);
        let html = String::from_iter(
            changes.map(|it| marked("del", &old[it.old_range()]) + &marked("ins", &new[it.new_range()])),
        );
        let html = if html.is_empty() {
            "The rules stay the same, but the signature or the length does not."
        } else {
            &html
        };
        page.titled(
            &effect.label(),
            &format!("reverted: {}", effect.advantage.signed()),
            &format!("<pre>{html}</pre>"),
        );
    }
}

fn heat_map(result: &AssayResult) -> String {
    let (listing, spans) = (Listing::of(&result.dna), Vec::from_iter(result.dna.gene_spans()));
    let by_lineage: HashMap<_, _> = result.effects.iter().map(|effect| (effect.lineage, effect)).collect();
    let mut effects =
        Vec::from_iter(result.tokens.iter().map(|origin| by_lineage.get(&Some(origin.lineage)).copied()));
    effects.resize(result.dna.tokens().len(), None);
    for effect in &result.effects {
        let tokens =
            effect.gene.map(|gene| spans[gene - 1].clone()).or(effect.token.map(|token| token - 1..token));
        effects[tokens.unwrap_or_default()].fill(Some(effect));
    }
    let largest = result.effects.iter().map(|effect| effect.advantage.value.abs()).fold(1e-9, f64::max);
    let word = |token: usize| {
        let word = text::html(&listing.text(token..token + 1));
        let Some(effect) = effects[token] else { return format!("<span>{word}</span> ") };
        let figures =
            if effect.proved_neutral { "proved neutral".to_owned() } else { effect.advantage.signed() };
        let title = text::html(&format!("{}; {figures}", effect.label()));
        let color = if effect.advantage.value < 0.0 { ROSE } else { TEAL };
        let strength = if effect.advantage.excludes_zero() {
            50.0 + 130.0 * effect.advantage.value.abs() / largest
        } else {
            0.0
        };
        let class = if effect.proved_neutral { "" } else { "tested" };
        format!(
            "<span class=\"{class}\" style=\"background:{color}{:02x}\" title=\"{title}\">{word}</span> ",
            strength as u8
        )
    };
    let lines = listing
        .lines
        .iter()
        .map(|line| format!("<code>{}</code>", String::from_iter(line.tokens.clone().map(word))));
    format!("<div class=\"dna heat\">{}</div>", String::from_iter(lines))
}

/// Bins of equal width, of which the middle one is centred on 0.
fn histogram(effects: &[Effect]) -> String {
    let largest = effects.iter().map(|effect| effect.advantage.value.abs()).fold(1e-9, f64::max);
    let (middle, mut counts) = ((BINS / 2) as f64, [0_u64; BINS]);
    effects
        .iter()
        .for_each(|effect| counts[(middle * (1.0 + effect.advantage.value / largest)).round() as usize] += 1);
    let tallest = counts.into_iter().max().unwrap_or(1) as f64;
    let row = |(bin, count): (usize, u64)| {
        let centre = (bin as f64 / middle - 1.0) * largest;
        let color = [ROSE, OTHERS, TEAL][usize::from(bin >= BINS / 2) + usize::from(bin > BINS / 2)];
        format!(
            "<tr><td>{centre:+.2}</td><td>{}</td><td><svg height=\"12\"><rect width=\"{:.1}%\" height=\"12\" fill=\"{color}\"/></svg></td></tr>",
            grouped(count),
            100.0 * count as f64 / tallest
        )
    };
    let used = counts.iter().position(|&count| count > 0).unwrap_or(0)
        ..=counts.iter().rposition(|&count| count > 0).unwrap_or(0);
    let rows = String::from_iter(used.map(|bin| row((bin, counts[bin]))));
    format!(
        "<table class=\"intervals bins\"><tr><th>advantage</th><th>mutants</th><th></th></tr>{rows}</table>"
    )
}
