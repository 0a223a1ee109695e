//! The structure that the markers give a genome.

use std::ops::Range;

use crate::words::{Marker, Word};
use crate::{Cell, Token};

/// A marker and the words after it, up to the next marker.
#[derive(Clone, Debug)]
pub(super) struct Section {
    pub(super) marker: usize,
    pub(super) words: Range<usize>,
}

/// Conditions and the bodies that they decide on. With both bodies, DarwinBots counts it as two genes.
#[derive(Clone, Debug)]
pub(super) struct Gene {
    /// Without them, the gene runs as if they held.
    pub(super) tests: Option<Section>,
    /// What runs if the conditions hold, and what runs if they do not.
    pub(super) bodies: [Option<Section>; 2],
    /// The `stop` that closes it.
    pub(super) stop: Option<usize>,
}

impl Gene {
    pub(super) fn sections(&self) -> impl DoubleEndedIterator<Item = &Section> {
        self.tests.iter().chain(self.bodies.iter().flatten())
    }
}

/// The tokens that lie in none of these genes are skipped in every run.
pub(super) fn genes(tokens: &[Token]) -> Vec<Gene> {
    let marker =
        |(at, &token)| if let Word::Marker(marker) = Word::of(token) { Some((at, marker)) } else { None };
    let markers: Vec<(usize, Marker)> = tokens.iter().enumerate().filter_map(marker).collect();
    let ends = markers.iter().skip(1).map(|&(at, _)| at).chain([tokens.len()]);
    let mut sections = markers.iter().zip(ends).peekable();
    let mut genes = Vec::new();
    while sections.peek().is_some() {
        let mut take = |wanted: Marker| {
            let (&(marker, _), end) = sections.next_if(|&(&(_, marker), _)| marker == wanted)?;
            Some(Section { marker, words: marker + 1..end })
        };
        let (tests, first) = (take(Marker::Cond), take(Marker::Start));
        let second = if tests.is_some() || first.is_none() { take(Marker::Else) } else { None };
        let gene = Gene { tests, bodies: [first, second], stop: take(Marker::Stop).map(|stop| stop.marker) };
        if gene.sections().next().is_some() {
            genes.push(gene);
        }
    }
    genes
}

/// Whether the genome names `.delgene` or `.mkvirus`. Its genes then come and go by their numbers, and what one
/// of them does can be no reason to change another.
pub(super) fn edits_genes(tokens: &[Token]) -> bool {
    [Cell::DELGENE, Cell::MKVIRUS].iter().any(|cell| tokens.contains(&Token::number(cell.address() as i16)))
}
