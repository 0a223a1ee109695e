//! The plants that are added when the stock runs low.

use std::f64::consts::TAU;

use super::{Stock, of_species, random_place};
use crate::rules::Setup;
use crate::rules::random::{Chance, Purpose};
use crate::scenario::{Scenario, Species, Switches};
use crate::state::{Bot, BotId, Identity, LifeEvents, SpeciesTable};

/// What the living plants say about the species that may be replanted.
#[derive(Clone, Default)]
pub(crate) struct PlantSurvey {
    /// Whether any plant has lived for a whole cycle.
    is_established: bool,
    /// For each of the scenario's species, whether it or a species that split off has a member with chloroplasts.
    is_green: Vec<bool>,
}

impl PlantSurvey {
    pub fn new(scenario: &Scenario) -> Self {
        Self { is_established: false, is_green: vec![false; scenario.species.len()] }
    }

    #[inline]
    pub fn add(&mut self, bot: Identity, age: u32, chloroplasts: f64, species: &SpeciesTable) {
        if bot.is_plant() {
            self.is_established |= age >= 1;
            self.is_green[species.entry(bot.species).taxon.origin as usize] |= chloroplasts > 0.0;
        }
    }

    /// Whether no further plant can change it.
    pub fn is_complete(&self, scenario: &Scenario) -> bool {
        let is_known =
            |(species, &is_green): (&Species, &bool)| is_green || !species.switches.contains(Switches::PLANT);
        self.is_established && scenario.species.iter().zip(&self.is_green).all(is_known)
    }

    #[must_use]
    pub fn merge(mut self, other: Self) -> Self {
        self.is_established |= other.is_established;
        self.is_green.iter_mut().zip(other.is_green).for_each(|(own, other)| *own |= other);
        self
    }

    /// One batch of new plants, with the ids after `last_id`. They are of the species that are still green, or of any
    /// species of plants if none is established.
    pub fn seedlings(
        &self,
        setup: &Setup,
        (last_id, table): (&mut BotId, &SpeciesTable),
        chance: &Chance,
    ) -> impl Iterator<Item = Bot> {
        let Scenario { species, settings, .. } = &setup.scenario;
        let is_eligible = |&index: &usize| {
            species[index].is_present
                && species[index].switches.contains(Switches::PLANT)
                && (self.is_green[index] || !self.is_established)
        };
        let stock = |index| Some(Stock { index, id: table.id_of(index)? });
        let eligible: Vec<Stock> = (0..species.len()).filter(is_eligible).filter_map(stock).collect();
        let count = if eligible.is_empty() { 0 } else { settings.plants.repopulate_count };
        (0..count).map(move |_| {
            let id = last_id.advance();
            let mut dice = chance.dice(id, Purpose::Founding);
            let stock = dice.pick(&eligible);
            let position = random_place(&setup.scenario, species[stock.index].region, &mut dice);
            let mut seedling = of_species(setup, id, stock, position, TAU * dice.uniform());
            seedling.history.events = LifeEvents::PLANTED;
            seedling
        })
    }
}
