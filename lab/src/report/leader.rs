//! A leading genome beside its founder's, line by line.

use std::fmt::Write;
use std::ops::Range;
use std::time::{Duration, Instant};

use darwinjit_compiler::Dna;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use crate::listing::Listing;
use crate::text::{self, counted, grouped};

/// After this long, the diff stops looking for the shortest list of changes.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);
/// Unchanged lines that show on each side of a change.
const CONTEXT: usize = 3;

pub struct Leader {
    pub species: String,
    pub lineage: u64,
    pub carriers: u64,
    /// How many genomes lie on the way from the founder's to this, this one included.
    pub steps: u64,
    pub dna: Dna,
    pub founder: Dna,
}

impl Leader {
    pub fn html(&self) -> String {
        let listing = Listing::of(&self.dna);
        let Changes { mut html, gained, lost } = changes(&Listing::of(&self.founder), &listing);
        if self.dna == self.founder {
            let lines = String::from_iter(listing.lines.iter().map(|line| listing.html(line, |_| false)));
            let _ = write!(html, "<div class=\"dna\">{lines}</div>");
        }
        format!(
            "<h3><bdi>{}</bdi> <small>lineage {} · {} · {} from its founder · {} gained, {} lost</small></h3>{html}",
            text::html(&self.species),
            self.lineage,
            counted(self.carriers, "carrier"),
            counted(self.steps, "step"),
            counted(gained, "token"),
            grouped(lost),
        )
    }
}

/// How a genome differs from its founder's, and in how many tokens.
pub struct Changes {
    pub html: String,
    gained: u64,
    lost: u64,
}

pub fn changes(old: &Listing, new: &Listing) -> Changes {
    // Like every other length, this one counts the closing `end`, as `.dnalen` does.
    let size = |dna: &Dna| {
        format!("{}, {}", counted(dna.length() as u64, "token"), counted(dna.gene_count() as u64, "gene"))
    };
    if old.dna == new.dna {
        return Changes {
            html: format!("<p>It is its founder's DNA, unchanged: {}.</p>", size(new.dna)),
            gained: 0,
            lost: 0,
        };
    }
    let deadline = Some(Instant::now() + DIFF_TIMEOUT);
    let [old_lines, new_lines] =
        [old, new].map(|listing| listing.lines.iter().map(|line| listing.words(line)).collect::<Vec<_>>());
    let (mut rows, mut lost, mut gained) = (String::new(), 0, 0);
    for change in capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline) {
        if change.tag() == DiffTag::Equal {
            rows += &unchanged(old, new, change);
            continue;
        }
        let (before, after) = (old.tokens(change.old_range()), new.tokens(change.new_range()));
        let (mut is_lost, mut is_gained) = (vec![false; before.len()], vec![false; after.len()]);
        let (from, to) = (&old.dna.tokens()[before.clone()], &new.dna.tokens()[after.clone()]);
        for edit in capture_diff_slices_deadline(Algorithm::Myers, from, to, deadline) {
            is_lost[edit.old_range()].fill(edit.tag() != DiffTag::Equal);
            is_gained[edit.new_range()].fill(edit.tag() != DiffTag::Equal);
        }
        lost += is_lost.iter().filter(|&&is| is).count() as u64;
        gained += is_gained.iter().filter(|&&is| is).count() as u64;
        let (old_range, new_range) = (change.old_range(), change.new_range());
        for row in 0..old_range.len().max(new_range.len()) {
            rows += &side(old, old_range.clone().nth(row), "lost", |token| is_lost[token - before.start]);
            rows += &side(new, new_range.clone().nth(row), "gained", |token| is_gained[token - after.start]);
        }
    }
    let (before, now) = (size(old.dna), size(new.dna));
    let html = format!(
        "<div class=\"dna changes\"><p>Founder <small>{before}</small></p><p>Now <small>{now}</small></p>{rows}</div>"
    );
    Changes { html, gained, lost }
}

/// Both sides of some rows, of which a long middle is folded away.
fn unchanged(old: &Listing, new: &Listing, lines: DiffOp) -> String {
    let (old_range, new_range) = (lines.old_range(), lines.new_range());
    let rows = |rows: Range<usize>| {
        let row = |row: usize| {
            side(old, Some(old_range.start + row), "", |_| false)
                + &side(new, Some(new_range.start + row), "", |_| false)
        };
        rows.map(row).collect::<String>()
    };
    let count = old_range.len();
    if count <= 3 * CONTEXT {
        return rows(0..count);
    }
    let (mut html, folded) = (rows(0..CONTEXT), CONTEXT..count - CONTEXT);
    let summary = format!("<summary>{}</summary>", counted(folded.len() as u64, "unchanged line"));
    let _ = write!(html, "<details>{summary}<div class=\"changes\">{}</div></details>", rows(folded));
    html + &rows(count - CONTEXT..count)
}

/// One side of a row, with the number of the gene that begins there.
fn side(listing: &Listing, line: Option<usize>, class: &str, marked: impl Fn(usize) -> bool) -> String {
    let Some(index) = line else { return "<div class=\"gap\"></div>".to_owned() };
    let line = &listing.lines[index];
    let begun = line.gene.filter(|_| index == 0 || listing.lines[index - 1].gene != line.gene);
    let gene = begun.map_or(String::new(), |gene| format!(" data-gene=\"{gene}\""));
    format!("<div class=\"{class}\"{gene}>{}</div>", listing.html(line, marked))
}
