//! Bots without a parent: founders, placed bots and repopulated plants.

use std::f64::consts::TAU;

use darwinjit_compiler::Cell;
use darwinjit_runtime::Genome;

use crate::bot::{Bot, BotId, FOUNDER_BODY, Switches};
use crate::genetics::Heredity;
use crate::math::{UNITS_PER_RADIAN, Vec2, whole};
use crate::physics;
use crate::population::Population;
use crate::random::{Chance, Dice, Purpose};
use crate::scenario::{PlacedBot, Scenario};
use crate::species::SpeciesId;
use crate::world::Setup;

/// Founders keep this far from the right and bottom edges.
const INSET: f64 = 60.0;

/// Makes bots of a scenario's species.
#[derive(Clone, Copy)]
pub(crate) struct Nursery<'a> {
    pub scenario: &'a Scenario,
    /// One for each species.
    pub genomes: &'a [Genome],
}

impl<'a> Nursery<'a> {
    pub fn of(setup: &'a Setup) -> Self {
        Self { scenario: &setup.scenario, genomes: &setup.genomes }
    }

    /// The `[[bot]]` entries, then each species' founders.
    pub fn populate(self) -> Population {
        let Scenario { settings, species, bots: placed, .. } = self.scenario;
        let chance = &Chance::new(settings.seed, 0);
        let ends = species.iter().scan(placed.len(), |end, species| {
            *end += species.count as usize;
            Some(*end)
        });
        let ends: Vec<usize> = ends.collect();
        let id = |number: usize| BotId(number as u64 + 1);
        let species_of = |number| ends.partition_point(|&end| end <= number);
        let locate = |number: usize| match placed.get(number) {
            Some(bot) => (id(number), bot.position),
            None => {
                (id(number), self.place(species_of(number), &mut chance.dice(id(number), Purpose::Founding)))
            }
        };
        let make = |number: usize| match placed.get(number) {
            Some(bot) => self.placed(id(number), bot),
            None => self.founder(id(number), species_of(number), chance),
        };
        Population::new(self.scenario.founders() as usize, settings.field.size(), locate, make)
    }

    fn place(self, species: usize, dice: &mut Dice) -> Vec2 {
        let [left, top, right, bottom] = self.scenario.species[species].region;
        let room = self.scenario.settings.field.size() - Vec2::splat(INSET);
        let mut draw = |low, high, side: f64| {
            f64::from(dice.between(whole(low * side) as i32, whole(high * side) as i32))
        };
        Vec2::new(draw(left, right, room.x), draw(top, bottom, room.y))
    }

    pub fn founder(self, id: BotId, species: usize, chance: &Chance) -> Bot {
        let mut dice = chance.dice(id, Purpose::Founding);
        let position = self.place(species, &mut dice);
        let mut bot = self.fresh(id, species, position, f64::from(dice.between(0, 628)) / 100.0);
        bot.set(Cell::TIMER, dice.between(-32000, 32000) as i16);
        bot
    }

    /// A repopulated plant, of one of the `eligible` species.
    pub fn seedling(self, id: BotId, eligible: &[usize], chance: &Chance) -> Bot {
        let mut dice = chance.dice(id, Purpose::Founding);
        let species = dice.pick(eligible);
        self.fresh(id, species, self.place(species, &mut dice), TAU * dice.uniform())
    }

    fn placed(self, id: BotId, PlacedBot { species, position, keys, memory }: &PlacedBot) -> Bot {
        let mut bot = self.fresh(id, *species, *position, keys.aim / UNITS_PER_RADIAN);
        bot.velocity = Vec2::new(keys.vx, keys.vy);
        (bot.drift, bot.age, bot.body) = (bot.velocity, keys.age, keys.body);
        bot.energy = keys.energy.unwrap_or(bot.energy);
        bot.chloroplasts = keys.chloroplasts.unwrap_or(bot.chloroplasts);
        (bot.shell, bot.slime, bot.venom, bot.poison, bot.waste) =
            (keys.shell, keys.slime, keys.venom, keys.poison, keys.waste);
        for (cell, amount) in [
            (Cell::SHELL, bot.shell),
            (Cell::SLIME, bot.slime),
            (Cell::VENOM, bot.venom),
            (Cell::POISON, bot.poison),
        ] {
            bot.report(cell, amount);
        }
        memory.iter().for_each(|&(cell, value)| bot.poke(cell, value));
        bot.resize(&self.scenario.settings.physics);
        physics::weigh(&mut bot);
        bot
    }

    fn fresh(self, id: BotId, index: usize, position: Vec2, heading: f64) -> Bot {
        let (settings, species) = (&self.scenario.settings, &self.scenario.species[index]);
        let heredity = Heredity::new(species.rates.clone(), species.color);
        let mut bot =
            Bot::new(id, SpeciesId(index as u32), species.switches, self.genomes[index].clone(), heredity);
        (bot.position, bot.origin, bot.anchored) = (position, position, species.fixed);
        (bot.energy, bot.body) = (species.energy, FOUNDER_BODY);
        if species.switches.has(Switches::PLANT) {
            bot.chloroplasts = settings.plants.start_chloroplasts.into();
        }
        bot.face(heading);
        bot.resize(&settings.physics);
        physics::weigh(&mut bot);
        bot.report(Cell::SETAIM, UNITS_PER_RADIAN * heading);
        bot.set(Cell::FIXPOS, species.fixed.into());
        bot
    }
}
