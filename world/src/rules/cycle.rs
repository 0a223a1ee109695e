//! What the rules are given besides the bots: the settings, the prices and the random draws of one cycle.

use std::f64::consts::TAU;

use darwinjit_runtime::{Genome, Runtime};

use super::fouls::FoulLog;
use super::mutation;
use super::random::Chance;
use crate::math::Vec2;
use crate::scenario::settings::Physics;
use crate::scenario::{Scenario, Settings};
use crate::state::Environment;

/// What a world keeps for its whole life.
pub(crate) struct Setup {
    pub scenario: Scenario,
    /// The genome of each of the scenario's species.
    pub genomes: Vec<Genome>,
    pub runtime: Runtime,
    pub fouls: FoulLog,
}

impl Setup {
    pub fn new(scenario: Scenario, runtime: Runtime) -> Self {
        let genomes = scenario.species.iter().map(|species| runtime.intern(species.dna.clone())).collect();
        Self { scenario, genomes, runtime, fouls: FoulLog::default() }
    }
}

/// What holds for the whole of one cycle. Every phase reads this, and none changes it.
pub(crate) struct Cycle<'a> {
    /// Counted from 1.
    pub number: u64,
    pub settings: &'a Settings,
    pub runtime: &'a Runtime,
    pub fouls: &'a FoulLog,
    pub chance: Chance,
    /// The factor on every price.
    pub multiplier: f64,
    /// The factor on every probability of mutation.
    pub mutation_factor: f64,
    pub tide: Tide,
    /// The width and the height of the field.
    pub field: Vec2,
}

impl<'a> Cycle<'a> {
    /// Begins the next cycle with its first phase, in which the prices are set and the waves move on.
    pub fn begin(environment: &mut Environment, setup: &'a Setup) -> Self {
        let (settings, clock) = (&setup.scenario.settings, environment.cycles);
        environment.economy.set_prices(clock, &settings.dynamic_costs);
        environment.cycles += 1;
        let (number, multiplier) = (environment.cycles, environment.economy.multiplier);
        Self {
            number,
            settings,
            runtime: &setup.runtime,
            fouls: &setup.fouls,
            chance: Chance::new(settings.seed, number),
            multiplier,
            mutation_factor: mutation::factor(&settings.mutation, clock),
            tide: Tide::at(clock, &settings.physics),
            field: settings.field.size(),
        }
    }

    /// The cycles completed. Waves and timetables run on this.
    pub fn clock(&self) -> u64 {
        self.number - 1
    }

    /// The price that a key of `[costs]` has in this cycle.
    #[inline]
    pub fn price(&self, cost: f64) -> f64 {
        cost * self.multiplier
    }
}

/// Gravity, jostling and light, as the tide leaves them.
pub(crate) struct Tide {
    /// From 0 at ebb to 1 at flood, and 1 without tides.
    pub level: f64,
    pub gravity: f64,
    pub brownian: f64,
    /// The factor on what light yields.
    pub light: f64,
}

impl Tide {
    const EBB_GRAVITY: f64 = 4.0;
    const SURF_LEVEL: f64 = 0.8;
    const SURF: f64 = 10.0;

    fn at(clock: u64, physics: &Physics) -> Self {
        let period = u64::from(physics.tide_period);
        if period == 0 {
            return Self { level: 1.0, gravity: physics.gravity_y, brownian: physics.brownian, light: 1.0 };
        }
        let phase = ((clock + u64::from(physics.tide_offset)) % period) as f64 / period as f64;
        let level = ((1.0 + libm::sin(TAU * phase)) / 2.0).sqrt();
        Self {
            level,
            gravity: Self::EBB_GRAVITY * (1.0 - level),
            brownian: if level > Self::SURF_LEVEL { Self::SURF } else { 0.0 },
            light: 1.0 - level,
        }
    }
}
