//! The fast stepper against the plain one, after every cycle.

use arbitrary::{Result, Unstructured};
use darwinjit_world::{Cell, Engine, Options, Scenario, VectorWidth, World};

use super::world::{POOLS, weight};
use crate::generators::scenario::scenario;

/// Once a world weighs more than this, half of each species is culled. That keeps a population boom from taking minutes.
/// A world on several threads may grow further, since a small one has only one shard.
const HEAVIEST: [usize; 2] = [100, 500];

/// What has happened in a case, or in how many cases it has. Tests use it to see that the cases reach every kind of rule.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Coverage {
    pub bot_cycles: u64,
    pub births: u64,
    pub deaths: u64,
    pub multibots: u64,
    pub infections: u64,
    pub sex: u64,
    pub obstacles: u64,
    pub teleporters: u64,
    pub events: u64,
}

impl std::ops::AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.bot_cycles += other.bot_cycles;
        self.births += other.births;
        self.deaths += other.deaths;
        self.multibots += other.multibots;
        self.infections += other.infections;
        self.sex += other.sex;
        self.obstacles += other.obstacles;
        self.teleporters += other.teleporters;
        self.events += other.events;
    }
}

/// Runs a made-up scenario on both steppers for so many cycles, and compares all of their state after each. The fast
/// stepper gets a random engine, vector width and number of threads.
pub fn any_world_steps_alike(u: &mut Unstructured<'_>, cycles: u64) -> Result<Coverage> {
    let engine = *u.choose(&[Engine::Threaded, Engine::Threaded, Engine::Threaded, Engine::Auto])?;
    let options = Options::default().engine(engine).vector_width(*u.choose(&VectorWidth::available())?);
    let (pool, text) = (&POOLS[*u.choose(&[0, 0, 0, 0, 0, 0, 1, 2])?], scenario(u)?);
    let scenario = Scenario::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let species = text.matches("[[species]]").count();
    let has = |table: &str| u64::from(text.contains(table));
    let (obstacles, teleporters, events) = (has("[[obstacle]]"), has("[[teleporter]]"), has("[[event]]"));
    let mut coverage = Coverage { obstacles, teleporters, events, ..Coverage::default() };

    pool.install(|| {
        let mut worlds = [options, Options::default().engine(Engine::Reference)]
            .map(|options| World::new(scenario.clone(), options).unwrap());
        worlds.iter_mut().for_each(World::keep_lineages);
        for cycle in 1..=cycles {
            worlds.iter_mut().for_each(|world| world.step().unwrap());
            let [fast, plain] = &worlds;
            fast.compare(plain).unwrap_or_else(|found| panic!("{found}, with {options:?} on\n{text}"));
            coverage.bot_cycles += plain.bots().len() as u64;
            if cycle.is_multiple_of(20) {
                let is_multibot = |bot: darwinjit_world::BotView| bot.memory().get(Cell::MULTI) == 1;
                coverage.multibots |=
                    u64::from(plain.bots().filter(|bot| bot.ties().count() > 0).any(is_multibot));
            }
            if weight(plain) > HEAVIEST[usize::from(pool.current_num_threads() > 1)] {
                let strengths = plain.strengths();
                for world in &mut worlds {
                    (0..species).for_each(|side| drop(world.cull(side, strengths[side].bots / 2)));
                }
            }
        }
        // Comparing numbers does not tell 0 from −0, and the hash does.
        let [fast, plain] = &worlds;
        assert_eq!(fast.state_hash(), plain.state_hash(), "with {options:?} on\n{text}");
        let (figures, ancestors) = (plain.census().overall, plain.ancestors());
        let has_arisen = |origin| u64::from(ancestors.iter(&scenario).any(|node| node.origin == origin));
        (coverage.births, coverage.deaths) = ((figures.births > 0).into(), (figures.deaths() > 0).into());
        (coverage.infections, coverage.sex) = (has_arisen("infection"), has_arisen("sex"));
    });
    Ok(coverage)
}
