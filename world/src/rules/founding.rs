//! Bots without a parent: founders, placed bots and repopulated plants.

use std::f64::consts::TAU;

use darwinjit_compiler::Cell;
use darwinjit_runtime::{Genome, Memory};

use super::Setup;
use super::body::size;
use super::random::{Chance, Dice, Purpose};
use super::senses::own::show_genotype;
use super::ties::commands::FULL_PATIENCE;
use crate::cells::Cells;
use crate::math::{UNITS_PER_RADIAN, Vec2, whole};
use crate::scenario::{PlacedBot, Scenario, Switches};
use crate::state::{
    Bot, BotId, BotSource, Climate, Economy, Environment, Genotype, Heading, Heredity, Identity, Life,
    LifeEvents, Motion, Reserves, SpeciesId, SpeciesTable, Status, Substances,
};

pub(crate) const FOUNDER_BODY: f64 = 1000.0;
/// Founders keep this far from the right and bottom edges.
const INSET: f64 = 60.0;

/// The environment of a world before its first cycle.
pub(crate) fn environment(scenario: &Scenario) -> Environment {
    Environment {
        cycles: 0,
        last_id: BotId(scenario.founders()),
        scenery: scenario.scenery.clone(),
        species: SpeciesTable::new(&scenario.species, (scenario.islands() > 1).then_some(scenario.island)),
        economy: Economy::new(&scenario.settings),
        climate: Climate::new(&scenario.settings),
    }
}

/// What every new bot starts from. It has no energy and no body, and its memory shows only its DNA.
#[inline(always)]
pub(crate) fn blank(identity: Identity, genome: Genome, heredity: Heredity) -> Bot {
    let mut bot = Bot {
        identity,
        motion: Motion::default(),
        heading: Heading { angle: 0.0, forward: Vec2::new(1.0, 0.0), spin: 0.0 },
        forces: Default::default(),
        reserves: Default::default(),
        substances: Default::default(),
        remembered: Default::default(),
        life: Life { patience: FULL_PATIENCE, ..Life::default() },
        afflictions: Default::default(),
        ties: Default::default(),
        genotype: Genotype::of(genome),
        heredity,
        inheritance: None,
        fertility: Default::default(),
        virus: Default::default(),
        history: Default::default(),
        memory: Memory::default(),
    };
    show_genotype(&bot.genotype, &mut bot.memory);
    bot
}

/// The bots that a world begins with: the `[[bot]]` entries, and then each species' founders. They are numbered from 0
/// in this order, and each can be made without the others.
pub(crate) struct FirstBots<'a> {
    setup: &'a Setup,
    chance: Chance,
    /// For each species, the number after that of its last founder.
    ends: Vec<usize>,
}

impl<'a> FirstBots<'a> {
    pub fn new(setup: &'a Setup) -> Self {
        let Scenario { settings, species, bots, .. } = &setup.scenario;
        let ends = species.iter().scan(bots.len(), |end, species| {
            *end += species.count as usize;
            Some(*end)
        });
        Self { setup, chance: Chance::new(settings.seed, 0), ends: ends.collect() }
    }

    fn id_and_species(&self, number: usize) -> (BotId, usize) {
        (BotId(number as u64 + 1), self.ends.partition_point(|&end| end <= number))
    }
}

impl BotSource for FirstBots<'_> {
    fn count(&self) -> usize {
        self.setup.scenario.founders() as usize
    }

    fn locate(&self, number: usize) -> (BotId, Vec2) {
        let (id, species) = self.id_and_species(number);
        match self.setup.scenario.bots.get(number) {
            Some(bot) => (id, bot.position),
            None => (
                id,
                random_place(&self.setup.scenario, species, &mut self.chance.dice(id, Purpose::Founding)),
            ),
        }
    }

    fn make(&self, number: usize) -> Bot {
        let (id, species) = self.id_and_species(number);
        match self.setup.scenario.bots.get(number) {
            Some(bot) => placed(self.setup, id, bot),
            None => founder(self.setup, id, species, &self.chance),
        }
    }
}

fn random_place(scenario: &Scenario, species: usize, dice: &mut Dice) -> Vec2 {
    let [left, top, right, bottom] = scenario.species[species].region;
    let room = scenario.settings.field.size() - Vec2::splat(INSET);
    let mut draw =
        |low, high, side: f64| f64::from(dice.between(whole(low * side) as i32, whole(high * side) as i32));
    Vec2::new(draw(left, right, room.x), draw(top, bottom, room.y))
}

/// A founder of the scenario's species with this index, at a random place in its region.
pub(crate) fn founder(setup: &Setup, id: BotId, species: usize, chance: &Chance) -> Bot {
    let mut dice = chance.dice(id, Purpose::Founding);
    let position = random_place(&setup.scenario, species, &mut dice);
    let mut bot = of_species(setup, id, species, position, f64::from(dice.between(0, 628)) / 100.0);
    bot.memory.set(Cell::TIMER, dice.between(-32000, 32000) as i16);
    bot
}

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
        last_id: &mut BotId,
        chance: &Chance,
    ) -> impl Iterator<Item = Bot> {
        let Scenario { species, settings, .. } = &setup.scenario;
        let is_eligible = |&index: &usize| {
            species[index].switches.contains(Switches::PLANT)
                && (self.is_green[index] || !self.is_established)
        };
        let eligible: Vec<usize> = (0..species.len()).filter(is_eligible).collect();
        let count = if eligible.is_empty() { 0 } else { settings.plants.repopulate_count };
        (0..count).map(move |_| {
            let id = last_id.advance();
            let mut dice = chance.dice(id, Purpose::Founding);
            let species = dice.pick(&eligible);
            let position = random_place(&setup.scenario, species, &mut dice);
            let mut seedling = of_species(setup, id, species, position, TAU * dice.uniform());
            seedling.history.events = LifeEvents::PLANTED;
            seedling
        })
    }
}

fn placed(setup: &Setup, id: BotId, PlacedBot { species, position, keys, memory }: &PlacedBot) -> Bot {
    let mut bot = of_species(setup, id, *species, *position, keys.aim / UNITS_PER_RADIAN);
    let (velocity, usual) = (Vec2::new(keys.vx, keys.vy), bot.reserves);
    (bot.motion.velocity, bot.motion.displacement, bot.life.age) = (velocity, velocity, keys.age);
    bot.reserves = Reserves {
        energy: keys.energy.unwrap_or(usual.energy),
        body: keys.body,
        chloroplasts: keys.chloroplasts.unwrap_or(usual.chloroplasts),
    };
    let (shell, slime, venom, poison) = (keys.shell, keys.slime, keys.venom, keys.poison);
    bot.substances = Substances { shell, slime, venom, poison, waste: keys.waste, permanent_waste: 0.0 };
    for (cell, amount) in
        [(Cell::SHELL, shell), (Cell::SLIME, slime), (Cell::VENOM, venom), (Cell::POISON, poison)]
    {
        bot.memory.report(cell, amount);
    }
    memory.iter().for_each(|&(cell, value)| bot.memory.set(cell, value));
    bot.motion.radius = size::radius_of(bot.reserves, &setup.scenario.settings.physics);
    bot.motion.mass = size::mass(bot.reserves, shell);
    bot
}

/// A bot as the scenario's species with this index describes it.
fn of_species(setup: &Setup, id: BotId, index: usize, position: Vec2, angle: f64) -> Bot {
    let (settings, species) = (&setup.scenario.settings, &setup.scenario.species[index]);
    let switches = species.switches;
    let status = if switches.contains(Switches::INERT) { Status::Inert } else { Status::Active };
    let identity = Identity { id, parent: BotId::NONE, species: SpeciesId(index as u32), status, switches };
    let mut bot =
        blank(identity, setup.genomes[index].clone(), Heredity::new(species.rates.clone(), species.color));
    let chloroplasts = if identity.is_plant() { settings.plants.start_chloroplasts.into() } else { 0.0 };
    bot.reserves = Reserves { energy: species.energy, body: FOUNDER_BODY, chloroplasts };
    let (radius, mass) = (size::radius_of(bot.reserves, &settings.physics), size::mass(bot.reserves, 0.0));
    bot.motion = Motion { position, origin: position, radius, mass, anchored: species.fixed, ..bot.motion };
    bot.heading = Heading::new(angle, 0.0);
    bot.memory.report(Cell::SETAIM, UNITS_PER_RADIAN * angle);
    bot.memory.set(Cell::FIXPOS, species.fixed.into());
    bot
}
