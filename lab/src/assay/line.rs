//! A line of descent: where each token of its last genome comes from, and that genome with each mutation reverted.

use std::path::Path;

use darwinjit_compiler::Token;
use darwinjit_compiler::unstable::tools::Phenotype;
use darwinjit_world::Dna;
use darwinjit_world::unstable::Edits;

use super::measure::{Bench, Contrast};
use super::results::Kind;
use super::{AssayResult, Effect, TokenOrigin};
use crate::error::Result;
use crate::listing::Listing;
use crate::record::line_of_descent;
use crate::record::phylogeny_file::{PhylogenyFile, origin_of};

/// Of the ancestors that may act differently from the one before, at most so many are measured, at even steps.
const MOST_ANCESTORS: usize = 24;

/// A token that some genome on the line has had. Steps are counted from the founder, which is 0.
#[derive(Clone, Copy)]
struct Site {
    token: Token,
    made: usize,
    removed: Option<usize>,
    /// Whether other tokens took its place when it was removed.
    is_replaced: bool,
}

#[derive(Default)]
pub struct Line {
    /// Each step, with its lineage, cycle, operator and change.
    steps: Vec<Effect>,
    /// Every token that has ever been, in the order of the genome.
    sites: Vec<Site>,
    /// The steps at which the genome may have come to act differently.
    turns: Vec<usize>,
    species: String,
}

/// The lineage of this species that has the most carriers.
pub fn most_numerous(run: &Path, species: &str) -> Result<u64> {
    let (file, mut best) = (PhylogenyFile::open(run)?, None);
    file.read(|row| {
        best = best.max(row.is_of(species).then_some((row.num_orgs, std::cmp::Reverse(row.id))))
    })?;
    best.map(|(_, id)| id.0)
        .ok_or_else(|| file.refuse(format!("no lineage of \"{species}\" has living descendants")))
}

impl Line {
    pub fn read(run: &Path, id: u64) -> Result<Self> {
        let (mut line, mut before) = (Self::default(), None::<Phenotype>);
        for (step, ancestor) in line_of_descent(run, id)?.enumerate() {
            let ancestor = ancestor?;
            let edits = if step == 0 {
                Ok(Edits::between(&[], ancestor.dna.tokens()))
            } else {
                ancestor.edits.parse()
            };
            line.apply(step, &edits.unwrap_or_default());
            let phenotype = Phenotype::of(&ancestor.dna);
            line.turns.extend(before.is_some_and(|before| !before.is_same(&phenotype)).then_some(step));
            let operator = if ancestor.operators.is_empty() { ancestor.origin } else { ancestor.operators };
            let (lineage, cycle) = (Some(ancestor.id), Some(ancestor.cycle));
            line.steps.push(Effect {
                lineage,
                cycle,
                operator: Some(operator),
                change: ancestor.edits,
                ..Effect::default()
            });
            (before, line.species) = (Some(phenotype), ancestor.species);
        }
        Ok(line)
    }

    /// The scenario's species that its last genome belongs to.
    pub fn species(&self) -> &str {
        origin_of(&self.species)
    }

    fn apply(&mut self, step: usize, edits: &Edits) {
        let present =
            Vec::from_iter((0..self.sites.len()).filter(|&site| self.sites[site].removed.is_none()));
        for (removed, inserted) in edits.iter().rev() {
            for &site in &present[removed.clone()] {
                (self.sites[site].removed, self.sites[site].is_replaced) = (Some(step), !inserted.is_empty());
            }
            let place = removed.end.checked_sub(1).map_or(0, |last| present[last] + 1);
            let sites = inserted.into_iter().map(|token| Site {
                token,
                made: step,
                removed: None,
                is_replaced: false,
            });
            self.sites.splice(place..place, sites);
        }
    }

    fn genome(&self, has: impl Fn(&Site) -> bool) -> Dna {
        Dna::from_tokens(self.sites.iter().filter(|site| has(site)).map(|site| site.token).collect())
    }

    fn ancestor(&self, step: usize) -> Dna {
        self.genome(|site| site.made <= step && site.removed.is_none_or(|removed| removed > step))
    }

    /// The last genome without what a step has made, and with what it has removed. It is `None` if later steps have written
    /// over all of that.
    fn reverted(&self, step: usize) -> Option<Dna> {
        let lasts = self.sites.iter().any(|site| site.made == step && site.removed.is_none());
        let is_restored = |site: &Site| site.removed == Some(step) && (lasts || !site.is_replaced);
        (lasts || self.sites.iter().any(is_restored))
            .then(|| self.genome(|site| site.removed.is_none() && site.made != step || is_restored(site)))
    }

    pub fn measure(self, bench: &mut Bench, result: &mut AssayResult) -> Result {
        let (last, founder) = (self.steps.len() - 1, self.ancestor(0));
        let dna = self.ancestor(last);
        let stride = self.turns.len().div_ceil(MOST_ANCESTORS).max(1);
        let mut chosen = Vec::from_iter(self.turns.iter().copied().rev().step_by(stride));
        chosen.reverse();
        let against_founder = |&step: &usize| {
            let contrast =
                Contrast { tested: self.ancestor(step), reference: founder.clone(), shares_draws: true };
            (self.steps[step].clone(), Some(contrast))
        };
        let mut questions = vec![(self.steps[0].clone(), None)];
        questions.extend(chosen.iter().map(against_founder));
        let ancestors = questions.len();
        let reversions = (1..=last).filter_map(|step| Some((self.steps[step].clone(), self.reverted(step)?)));
        questions.extend(super::variants(&dna, reversions));

        result.ancestors = bench.measure(questions)?;
        result.effects = result.ancestors.split_off(ancestors);
        let step_of = |effect: &Effect| self.steps.iter().position(|step| step.lineage == effect.lineage);
        let mattered =
            result.effects.iter().enumerate().filter(|(_, effect)| effect.advantage.excludes_zero());
        result.reverted =
            mattered.filter_map(|(index, effect)| Some((index, self.reverted(step_of(effect)?)?))).collect();
        let listing = Listing::of(&dna);
        let origin = |(index, site): (usize, &Site)| {
            let Effect { lineage, cycle, operator, .. } = self.steps[site.made].clone();
            let (word, operator) = (listing.text(index..index + 1), operator.unwrap_or_default());
            TokenOrigin {
                token: index + 1,
                word,
                lineage: lineage.unwrap_or(0),
                cycle: cycle.unwrap_or(0),
                operator,
            }
        };
        result.tokens =
            self.sites.iter().filter(|site| site.removed.is_none()).enumerate().map(origin).collect();
        (result.kind, result.lineage, result.dna) = (Kind::Line, self.steps[last].lineage, dna);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mutation_is_reverted_in_the_last_genome_unless_it_has_been_written_over() {
        let mut line = Line::default();
        let steps = ["0:0:1 2 3 4", "1:1:20", "0:0:7;3:1:", "2:1:200", "4:0:5"];
        steps.iter().enumerate().for_each(|(step, edits)| line.apply(step, &edits.parse().unwrap()));
        let words = |dna: Dna| Vec::from_iter(dna.tokens().iter().map(|token| token.value()));
        assert_eq!(
            [0, 2, 4].map(|step| words(line.ancestor(step))),
            [&[1, 2, 3, 4][..], &[7, 1, 20, 3], &[7, 1, 200, 3, 5]]
        );
        let reverted = Vec::from_iter((1..=4).map(|step| line.reverted(step).map(words)));
        assert_eq!(
            reverted,
            [None, Some(vec![1, 200, 3, 5, 4]), Some(vec![7, 1, 20, 3, 5]), Some(vec![7, 1, 200, 3])]
        );
    }
}
