//! Bots without a parent: founders, placed bots and repopulated plants.

mod first_bots;
mod placed;
mod replanting;

use darwinjit_compiler::Cell;
use darwinjit_runtime::{Genome, Memory};

pub(crate) use self::first_bots::FirstBots;
pub(crate) use self::placed::first_shots;
pub(crate) use self::replanting::PlantSurvey;
use super::Setup;
use super::body::size;
use super::random::{Chance, Dice, Purpose};
use super::senses::own::show_genotype;
use super::ties::commands::FULL_PATIENCE;
use crate::cells::Cells;
use crate::math::{Rect, UNITS_PER_RADIAN, Vec2, max, whole};
use crate::scenario::{Placement, Scenario, Switches};
use crate::state::{
    Bot, BotId, Climate, Economy, Environment, Genotype, Heading, Heredity, Identity, Life, Motion, Reserves,
    SpeciesId, SpeciesTable, Status,
};

pub(crate) const FOUNDER_BODY: f64 = 1000.0;
/// Founders keep this far from the right and bottom edges.
const INSET: f64 = 60.0;

/// The environment of a world before its first cycle.
pub(crate) fn environment(scenario: &Scenario) -> Environment {
    let island = (scenario.islands() > 1).then_some(scenario.island);
    Environment {
        cycles: scenario.first_cycle(),
        last_id: BotId(scenario.last_placed_id() + scenario.founders() - scenario.bots.len() as u64),
        scenery: scenario.scenery.clone(),
        species: SpeciesTable::new(&scenario.species, scenario.first_species, island),
        economy: Economy::new(&scenario.settings),
        climate: Climate { day_clock: scenario.start.day_clock, ..Climate::new(&scenario.settings) },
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
        behaviour: Default::default(),
        memory: Memory::default(),
    };
    show_genotype(&bot.genotype, &mut bot.memory);
    bot
}

/// One of the scenario's species, by its index there and by its id in this world.
#[derive(Clone, Copy)]
pub(crate) struct Stock {
    pub index: usize,
    pub id: SpeciesId,
}

impl Stock {
    /// A species that the world begins with has its index for an id.
    fn original(index: usize) -> Self {
        Self { index, id: SpeciesId(index as u32) }
    }
}

/// Founders of one species, whose bots have the ids from `first_id` on. A founder is one bot, or the bots of an organism.
/// Each bot can be made without the others.
pub(crate) struct Founders<'a> {
    pub setup: &'a Setup,
    pub chance: &'a Chance,
    pub stock: Stock,
    pub first_id: u64,
    pub placement: Placement,
}

impl Founders<'_> {
    /// For the bot with this number, counted from 0: where its founder stands, that founder's first id, and its draws.
    fn founder_of(&self, number: u64) -> (Vec2, u64, Dice) {
        let (scenario, species) = (&self.setup.scenario, &self.setup.scenario.species[self.stock.index]);
        let size = species.founder_size() as u64;
        let first_id = self.first_id + number - number % size;
        let mut dice = self.chance.dice(BotId(first_id), Purpose::Founding);
        let position = match self.placement {
            Placement::OwnRegion => random_place(scenario, species.region, &mut dice),
            Placement::Region(region) => random_place(scenario, region, &mut dice),
            Placement::Around(centre) => self.around(centre, number / size),
        };
        (position, first_id, dice)
    }

    /// Founders stand like the seeds of a sunflower, far enough apart not to touch.
    fn around(&self, centre: Vec2, founder: u64) -> Vec2 {
        const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
        let Scenario { settings, species, .. } = &self.setup.scenario;
        let species = &species[self.stock.index];
        let chloroplasts =
            if species.switches.contains(Switches::PLANT) { settings.plants.start_chloroplasts } else { 0 };
        let extent = species
            .organism
            .iter()
            .map(|bot| (bot.position - species.organism[0].position).length())
            .fold(0.0, max);
        let spacing = 2.0 * (size::radius(FOUNDER_BODY, chloroplasts.into(), &settings.physics) + extent);
        let offset = Vec2::direction(GOLDEN_ANGLE * founder as f64) * (spacing * (founder as f64).sqrt());
        Rect { min: Vec2::ZERO, max: settings.field.size() }.nearest_point(centre + offset)
    }

    /// How far the bots of an organism are moved from where its species has them, for its first bot to stand at `position`.
    /// It is kept within the field, as far as it fits.
    fn shift(&self, position: Vec2) -> Vec2 {
        let Scenario { settings, species, .. } = &self.setup.scenario;
        let organism = &species[self.stock.index].organism;
        let field = Rect { min: Vec2::ZERO, max: settings.field.size() };
        let pull_in = |shift: Vec2, bot: &crate::scenario::PlacedBot| {
            field.nearest_point(bot.position + shift) - bot.position
        };
        organism.iter().fold(position - organism[0].position, pull_in)
    }

    pub fn position(&self, number: u64) -> Vec2 {
        let (position, first_id, _) = self.founder_of(number);
        let member = self.setup.scenario.species[self.stock.index]
            .organism
            .get((self.first_id + number - first_id) as usize);
        member.map_or(position, |member| member.position + self.shift(position))
    }

    pub fn make(&self, number: u64) -> Bot {
        let ((position, first_id, mut dice), id) = (self.founder_of(number), self.first_id + number);
        let organism = &self.setup.scenario.species[self.stock.index].organism;
        if let Some(member) = organism.get((id - first_id) as usize) {
            let renumber = |old| {
                organism.iter().position(|bot| bot.id == old).map_or(0, |place| first_id + place as u64)
            };
            return placed::make(
                self.setup,
                member,
                Some(self.stock),
                member.position + self.shift(position),
                renumber,
            );
        }
        let mut bot =
            of_species(self.setup, BotId(id), self.stock, position, f64::from(dice.between(0, 628)) / 100.0);
        bot.memory.set(Cell::TIMER, dice.between(-32000, 32000) as i16);
        bot
    }
}

fn random_place(scenario: &Scenario, [left, top, right, bottom]: [f64; 4], dice: &mut Dice) -> Vec2 {
    let room = scenario.settings.field.size() - Vec2::splat(INSET);
    let mut draw =
        |low, high, side: f64| f64::from(dice.between(whole(low * side) as i32, whole(high * side) as i32));
    Vec2::new(draw(left, right, room.x), draw(top, bottom, room.y))
}

/// The status of a living bot with these switches.
pub(crate) fn status_under(switches: Switches) -> Status {
    if switches.contains(Switches::INERT) { Status::Inert } else { Status::Active }
}

/// A bot as its species describes it.
fn of_species(setup: &Setup, id: BotId, stock: Stock, position: Vec2, angle: f64) -> Bot {
    let (settings, species) = (&setup.scenario.settings, &setup.scenario.species[stock.index]);
    let switches = species.switches;
    let identity =
        Identity { id, parent: BotId::NONE, species: stock.id, status: status_under(switches), switches };
    let mut bot = blank(
        identity,
        setup.genomes[stock.index].clone(),
        Heredity::new(species.rates.clone(), species.color),
    );
    let chloroplasts = if identity.is_plant() { settings.plants.start_chloroplasts.into() } else { 0.0 };
    bot.reserves = Reserves { energy: species.energy, body: FOUNDER_BODY, chloroplasts };
    let (radius, mass) = (size::radius_of(bot.reserves, &settings.physics), size::mass(bot.reserves, 0.0));
    bot.motion = Motion { position, origin: position, radius, mass, anchored: species.fixed, ..bot.motion };
    bot.heading = Heading::new(angle, 0.0);
    bot.memory.report(Cell::SETAIM, UNITS_PER_RADIAN * angle);
    bot.memory.set(Cell::FIXPOS, species.fixed.into());
    bot
}
