//! Dynamic costs: the factor on all prices, steered by the population.

use std::collections::VecDeque;

use crate::scenario::Settings;
use crate::scenario::settings::DynamicCosts;
use crate::state::Economy;

/// The population is sampled once in this many cycles, and this many samples are kept.
const SAMPLING: usize = 10;
const PATIENCE: i64 = 10;
const STEP: f64 = 1e-7;

impl Economy {
    pub fn new(settings: &Settings) -> Self {
        let multiplier = settings.costs.multiplier;
        Self { multiplier, aside: None, patience: 0, populations: [0; 2], samples: VecDeque::new() }
    }

    /// Goes on from another multiplier, whatever the steering and the brake have made of the last.
    pub fn restart_at(&mut self, multiplier: f64) {
        (self.multiplier, self.aside) = (multiplier, None);
    }

    pub fn note_census(&mut self, animals: u64, plants: u64, rules: &DynamicCosts) {
        self.populations = [self.populations[1], animals + if rules.count_plants { plants } else { 0 }];
    }

    /// Sets the multiplier for the cycle that begins at `clock`.
    pub fn set_prices(&mut self, clock: u64, rules: &DynamicCosts) {
        let population = self.populations[0];
        if clock.is_multiple_of(SAMPLING as u64) {
            self.samples.truncate(SAMPLING - 1);
            self.samples.push_front(population);
        }
        if rules.enabled {
            self.steer(population, self.samples.get(SAMPLING - 1).copied().unwrap_or(0), rules);
        }
        if population < rules.free_below as u64 && self.multiplier != 0.0 {
            self.aside = Some(std::mem::take(&mut self.multiplier));
        } else if let Some(multiplier) = self.aside.take_if(|_| population > rules.restore_above as u64) {
            self.multiplier = multiplier;
        }
    }

    fn steer(&mut self, population: u64, old: u64, rules: &DynamicCosts) {
        self.patience = if population == old { self.patience - 1 } else { PATIENCE };
        let upper = rules.target as f64 * (1.0 + rules.upper_margin / 100.0);
        let lower = rules.target as f64 * (1.0 - rules.lower_margin / 100.0);
        let (count, impatient) = (population as f64, self.patience <= 0);
        let excess = if count > upper && (population > old || impatient) {
            count - upper
        } else if count < lower && (population < old || impatient) {
            count - lower
        } else {
            return;
        };
        self.patience = PATIENCE;
        self.multiplier += excess * rules.sensitivity * STEP;
        if self.multiplier < 0.0 && !rules.allow_negative {
            self.multiplier = 0.0;
        }
    }
}
