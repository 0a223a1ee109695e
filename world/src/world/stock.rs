//! What an experiment needs of a scenario's species: their founders, and variants of them.

use std::sync::Arc;

use darwinjit_compiler::Dna;

use super::World;
use crate::rules::mutation::single_mutant;
use crate::rules::random::{Chance, Purpose};
use crate::scenario::{Edit, Rates, Species, Switches};
use crate::state::BotId;

/// One of a scenario's species, as the events so far have left it.
#[derive(Clone, Debug)]
pub struct Stock {
    species: Species,
    has_extra_operators: bool,
    /// Its living members, with those of the species that have split off from it.
    pub living: u64,
}

impl Default for Stock {
    /// An animal with the default keys.
    fn default() -> Self {
        Self { species: Species::without_founders(String::new(), 0), has_extra_operators: false, living: 0 }
    }
}

impl Stock {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.species.name
    }

    /// Whether it is a plant.
    pub fn is_plant(&self) -> bool {
        self.species.switches.contains(Switches::PLANT)
    }

    /// The founders that the scenario began with.
    pub fn count(&self) -> u32 {
        self.species.count
    }

    /// The edit that brings in a species with the same keys, but with this name and DNA.
    pub fn variant(&self, name: &str, dna: &Dna, count: u32) -> Edit {
        let (mut variant, mut text) = (self.species.clone(), format!("count = {count}\n"));
        (variant.name, variant.dna, variant.organism_text) = (name.to_owned(), dna.clone(), Arc::default());
        variant.write("[species]", &mut text);
        Edit::parse(&text).with("species.count=0")
    }

    /// The DNA after a single mutation, with the name of its operator. The operators of birth are drawn in proportion to the
    /// species' rates, or to the default ones if it has none. It is `None` if they find nothing to change.
    pub fn mutant(&self, dna: &Dna, seed: u64, number: u64) -> Option<(Dna, &'static str)> {
        let dice = &mut Chance::new(seed, 0).dice(BotId(number), Purpose::Mutation);
        let mut mutate = |rates: &Rates| single_mutant(dna, rates, self.has_extra_operators, dice);
        let (mutant, operator) = mutate(&self.species.rates).or_else(|| mutate(&Rates::default()))?;
        Some((mutant, operator.key()))
    }
}

#[doc(hidden)]
impl World {
    /// The scenario's species, in its order.
    pub fn stocks(&self) -> Vec<Stock> {
        let has_extra_operators = self.settings().mutation.extra_operators;
        let species = self.scenario().species.iter().cloned().zip(self.strengths());
        species.map(|(species, side)| Stock { species, has_extra_operators, living: side.bots }).collect()
    }
}
