//! What the rules are given besides the bots: the settings, the prices and the random draws of one cycle.

use std::f64::consts::TAU;

use darwinjit_runtime::{Genome, Runtime};

use super::fouls::FoulLog;
use super::meals::MealLog;
use super::mutation;
use super::random::Chance;
use super::spending::SpendingLog;
use crate::math::Vec2;
use crate::scenario::settings::Physics;
use crate::scenario::{MOST_ZONES, Scenario, Settings, Zone};
use crate::state::{Environment, ZoneId};

/// What a world keeps for its whole life.
pub(crate) struct Setup {
    pub scenario: Scenario,
    /// The genome of each of the scenario's species.
    pub genomes: Vec<Genome>,
    pub runtime: Runtime,
    pub fouls: FoulLog,
    pub spending: SpendingLog,
    pub meals: MealLog,
}

impl Setup {
    pub fn new(scenario: Scenario, runtime: Runtime) -> Self {
        let (genomes, fouls, spending, meals) = Default::default();
        let mut setup = Self { scenario, genomes, runtime, fouls, spending, meals };
        setup.intern_new_species();
        setup
    }

    /// Must be called when the scenario has gained species.
    pub fn intern_new_species(&mut self) {
        let new = &self.scenario.species[self.genomes.len()..];
        self.genomes.extend(new.iter().map(|species| self.runtime.intern(species.dna.clone())));
    }
}

/// What holds for the whole of one cycle. Every phase reads this, and none changes it.
pub(crate) struct Cycle<'a> {
    /// Counted from 1.
    pub number: u64,
    pub settings: &'a Settings,
    pub runtime: &'a Runtime,
    pub fouls: &'a FoulLog,
    pub spending: &'a SpendingLog,
    pub meals: &'a MealLog,
    pub chance: Chance,
    pub zones: Vec<Zone>,
    /// The factor on every price, outside all zones and then in each.
    multipliers: [f64; MOST_ZONES + 1],
    /// Whether any DNA can mutate.
    pub mutates: bool,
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
        let (zones, mut multipliers) = (environment.scenery.zones.clone(), [multiplier; _]);
        multipliers[1..].iter_mut().zip(&zones).for_each(|(factor, zone)| *factor *= zone.cost_multiplier);
        Self {
            number,
            settings,
            runtime: &setup.runtime,
            fouls: &setup.fouls,
            spending: &setup.spending,
            meals: &setup.meals,
            chance: Chance::new(settings.seed, number),
            zones,
            multipliers,
            mutates: settings.mutation.is_on(),
            mutation_factor: mutation::factor(&settings.mutation, clock),
            tide: Tide::at(clock, &settings.physics),
            field: settings.field.size(),
        }
    }

    /// The cycles completed. Waves and timetables run on this.
    pub fn clock(&self) -> u64 {
        self.number - 1
    }

    /// The factor on every price in a zone.
    #[inline(always)]
    pub fn multiplier(&self, zone: ZoneId) -> f64 {
        self.multipliers[usize::from(zone.0)]
    }

    /// The price that a key of `[costs]` has in this cycle, in a zone.
    #[inline(always)]
    pub fn price(&self, cost: f64, zone: ZoneId) -> f64 {
        cost * self.multiplier(zone)
    }

    /// The last zone that holds a point.
    #[inline(always)]
    pub fn zone_at(&self, point: Vec2) -> ZoneId {
        ZoneId(
            self.zones.iter().rposition(|zone| zone.rect.contains(point)).map_or(0, |place| place as u8 + 1),
        )
    }

    /// The factor on the light at a point.
    #[inline(always)]
    pub fn light_at(&self, point: Vec2) -> f64 {
        self.zones.iter().rfind(|zone| zone.rect.contains(point)).map_or(1.0, |zone| zone.light)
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
