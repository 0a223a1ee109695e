//! One round over a whole genome, from its last gene to its first: prunes each section, and keeps the markers that
//! what is left needs.

use super::demand::Demand;
use super::words::{Needs, Pruner};
use super::{Keep, Kept};
use crate::Token;
use crate::tools::action::{Action, Side};
use crate::tools::genes::{Gene, Section};
use crate::tools::overwritten::Overwritten;
use crate::tools::stacks::{FOLLOWED, Stack};
use crate::tools::survey::{Entry, Survey};
use crate::words::{Logic, Marker};

const BOOLEANS: usize = Side::Booleans as usize;

pub(super) fn round(tokens: &[Token], keep: Keep) -> Vec<Kept> {
    let survey = &Survey::new(tokens);
    let keeps_numbers = keep.gene_numbers || survey.edits_genes;
    let mut pruner = Pruner { survey, keeps_signature: keep.signature, keeps_numbers };
    let mut needs = Needs { stacks: [Demand::default(); 2], cells: Overwritten::new() };
    // What the last marker leaves in `.thisgene` is no part of the promise.
    needs.cells.mark();
    let mut kept = Vec::with_capacity(tokens.len());
    for (gene, entry) in survey.genes.iter().rev() {
        let without = survey.edits_genes.then(|| needs.clone());
        let rest = prune(&mut pruner, gene, *entry, &mut needs);
        without.inspect(|without| needs.merge(without));
        write_backwards(gene, rest, pruner.keeps_numbers, &mut kept);
    }
    kept.reverse();
    kept
}

/// The words that are left of a gene, each list from its last to its first.
struct Rest {
    /// None if the `cond` goes too.
    tests: Option<Vec<Kept>>,
    bodies: [Vec<Kept>; 2],
}

fn prune(pruner: &mut Pruner<'_>, gene: &Gene, entry: Entry, needs: &mut Needs) -> Rest {
    let survey = pruner.survey;
    let mut bodies = [Vec::new(), Vec::new()];
    let mut merged: Option<Needs> = None;
    for body in (0..2).filter(|&body| entry.can_take(body)) {
        let mut before = needs.clone();
        if let Some(section) = &gene.bodies[body] {
            bodies[body] = pruner.section(section, &mut before);
        }
        merged.inspect(|other| before.merge(other));
        merged = Some(before);
    }
    *needs = merged.expect("conditions hold or fail");
    let Some(section) = &gene.tests else { return Rest { tests: None, bodies } };

    let is_idle = bodies.iter().all(Vec::is_empty);
    let tests = &survey.tokens[section.words.clone()];
    if tests == [Logic::False.token()] && !pruner.keeps_numbers {
        bodies.swap(0, 1);
        needs.stacks[BOOLEANS] = Demand::default();
        return Rest { tests: Some(Vec::new()), bodies };
    }
    // A `cond` also empties the boolean stack. In a virus, that may hold anything.
    let must_clear =
        !needs.stacks[BOOLEANS].is_met(&survey.stacks[BOOLEANS], entry.booleans, Stack::EMPTY, 0);
    if tests.is_empty() && !must_clear && (is_idle || !survey.edits_genes) {
        return Rest { tests: None, bodies };
    }
    let may_push = |&&token: &&Token| {
        matches!(
            Action::of(token),
            Action::Compute { onto: Side::Booleans, .. } | Action::Shuffle(Side::Booleans, _)
        )
    };
    needs.stacks[BOOLEANS] = match tests.iter().filter(may_push).count() {
        _ if is_idle => Demand::default(),
        ..FOLLOWED => Demand::JUDGED,
        _ => Demand::EVERYTHING,
    };
    let tests = pruner.section(section, needs);
    needs.stacks[BOOLEANS] = Demand::default();
    Rest { tests: Some(tests), bodies }
}

fn write_backwards(gene: &Gene, Rest { tests, bodies }: Rest, keeps_numbers: bool, kept: &mut Vec<Kept>) {
    let first = gene.sections().next().map_or(0, |section| section.marker);
    let marker = |marker: Marker, section: &Option<Section>| Kept {
        token: marker.token(),
        origin: section.as_ref().map_or(first, |section| section.marker),
    };
    let counts_twice = keeps_numbers && gene.bodies.iter().all(Option::is_some);
    let is_idle = bodies.iter().all(Vec::is_empty);
    let is_stub = keeps_numbers && is_idle && tests.is_none();
    let has_marker =
        [counts_twice || is_stub || !bodies[0].is_empty(), counts_twice || !bodies[1].is_empty()];

    // Conditions without a body would take the next gene's, unless that has a `cond`.
    let is_open = tests.is_some() && has_marker == [false; 2];
    let must_stop = is_open && kept.last().is_some_and(|next| next.token != Marker::Cond.token());
    if must_stop || gene.stop.is_some() && (tests.is_some() || !is_idle) {
        kept.push(Kept { token: Marker::Stop.token(), origin: gene.stop.unwrap_or(first) });
    }
    for (body, words) in bodies.into_iter().enumerate().rev() {
        kept.extend(words);
        kept.extend(
            has_marker[body].then(|| marker([Marker::Start, Marker::Else][body], &gene.bodies[body])),
        );
    }
    if let Some(words) = tests {
        kept.extend(words);
        kept.push(marker(Marker::Cond, &gene.tests));
    }
}
