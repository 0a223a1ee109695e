//! What holds for the whole of one cycle.

use std::f64::consts::TAU;

use darwinjit_runtime::{Prices, Runtime};

use crate::bot::BotId;
use crate::contest::Witness;
use crate::genetics;
use crate::math::Vec2;
use crate::random::Chance;
use crate::scenario::Settings;
use crate::scenario::settings::Physics;
use crate::senses::Method;
use crate::world::Setup;

/// The rules as they stand in one cycle. Every phase reads this, and none changes it.
pub(crate) struct Cycle<'a> {
    /// Counted from 1.
    pub number: u64,
    pub settings: &'a Settings,
    pub runtime: &'a Runtime,
    pub witness: &'a Witness,
    pub method: Method,
    verify_one_in: u64,
    pub chance: Chance,
    /// The factor on every price.
    pub multiplier: f64,
    /// The factor on every probability of mutation.
    pub mutation_factor: f64,
    pub tide: Tide,
    pub field: Vec2,
}

impl<'a> Cycle<'a> {
    pub fn new(number: u64, setup: &'a Setup, multiplier: f64) -> Self {
        let (settings, clock) = (&setup.scenario.settings, number - 1);
        Self {
            number,
            settings,
            runtime: &setup.runtime,
            witness: &setup.witness,
            method: setup.method,
            verify_one_in: setup.verify_one_in,
            chance: Chance::new(settings.seed, number),
            multiplier,
            mutation_factor: genetics::factor(&settings.mutation, clock),
            tide: Tide::at(clock, &settings.physics),
            field: settings.field.size(),
        }
    }

    /// The cycles completed, which waves and timetables run on.
    pub fn clock(&self) -> u64 {
        self.number - 1
    }

    /// Whether this bot's run of DNA is to be checked. Every bot has its turn.
    #[inline]
    pub fn verifies(&self, bot: BotId) -> bool {
        self.verify_one_in != 0 && (bot.0 + self.number).is_multiple_of(self.verify_one_in)
    }

    /// What a key of `[costs]` comes to.
    #[inline]
    pub fn price(&self, cost: f64) -> f64 {
        cost * self.multiplier
    }

    pub fn dna_prices(&self) -> Prices {
        dna_prices(self.settings, self.multiplier)
    }
}

pub(crate) fn dna_prices(settings: &Settings, multiplier: f64) -> Prices {
    let (costs, mut prices) = (&settings.costs, Prices::default());
    prices.number = costs.number * multiplier;
    prices.read = costs.read * multiplier;
    prices.basic = costs.basic * multiplier;
    prices.advanced = costs.advanced * multiplier;
    prices.bitwise = costs.bitwise * multiplier;
    prices.condition = costs.condition * multiplier;
    prices.logic = costs.logic * multiplier;
    prices.store = costs.store * multiplier;
    prices.flow = costs.flow * multiplier;
    prices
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
