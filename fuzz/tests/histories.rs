//! Checkpoints, the phylogeny and migration, on a world in which much goes on.

use std::collections::{BTreeSet, HashSet};

use darwinjit_fuzz::oracles::checkpoint::{self, BUSY_WORLD};
use darwinjit_fuzz::oracles::lineage;
use darwinjit_fuzz::seeded;
use darwinjit_world::unstable::{Migrants, Passage};
use darwinjit_world::{BotView, Engine, Options, Scenario, ScenarioBuilder, World};

#[test]
fn damaged_checkpoints_are_refused_or_harmless() {
    let loaded = (0..400).filter(|&seed| seeded(seed, checkpoint::any_damage_is_refused_or_harmless)).count();
    assert!((40..360).contains(&loaded), "{loaded} tampered checkpoints loaded");
}

#[test]
fn every_way_to_a_new_genome_is_in_the_phylogeny() {
    let mut world = World::new(Scenario::parse(BUSY_WORLD).unwrap(), Options::default()).unwrap();
    world.keep_lineages();
    let mut origins = BTreeSet::new();
    for _ in 0..150 {
        world.step().unwrap();
        let nodes = world.ancestors();
        origins.extend(
            nodes.iter(world.scenario()).map(|node| (node.origin, node.parents.iter().flatten().count())),
        );
        lineage::holds_the_living(std::slice::from_ref(&world), &[]);
        let sample = world.sample();
        assert_eq!(sample.bands.iter().map(|band| band.population).sum::<u64>(), world.population() as u64);
    }
    for origin in [("founder", 0), ("mutation", 1), ("infection", 2), ("sex", 2)] {
        assert!(origins.contains(&origin), "{origins:?}");
    }
}

#[test]
fn old_ancestors_are_handed_out_and_none_is_lost() {
    let text = "[[species]]\nname = 'changeling'\ncount = 20\ndna = '1 2 3 4 5 6'\nmutation = { rate = 0, point = 0.001 }";
    let text = text.replace("1 2 3 4 5 6", &"7 ".repeat(300));
    let mut world =
        World::new(Scenario::parse(&text).unwrap(), Options::default().engine(Engine::Reference)).unwrap();
    world.keep_lineages();
    let mut retired = Vec::new();
    while retired.len() < 2 {
        (0..100).for_each(|_| world.step().unwrap());
        retired.extend(
            Some(world.sample().retired).filter(|nodes| nodes.iter(world.scenario()).next().is_some()),
        );
        assert!(world.ancestors().iter(world.scenario()).count() < 10_200 && world.cycle() < 10_000);
    }
    lineage::holds_the_living(std::slice::from_ref(&world), &retired);
}

/// A bot as it must arrive.
fn portrait(bot: BotView) -> String {
    let goods = [bot.energy(), bot.body(), bot.aim()];
    format!(
        "{:?}",
        (bot.species(), bot.position(), goods, bot.age(), bot.ties().count(), bot.dna(), bot.memory())
    )
}

#[test]
fn migration_neither_loses_nor_doubles_an_organism() {
    for topology in ["ring", "grid", "all"] {
        let keys = ["islands.count=4", "islands.interval=10", &format!("islands.topology={topology}")];
        let builder = keys
            .iter()
            .try_fold(ScenarioBuilder::from_text(BUSY_WORLD).unwrap(), |builder, key| builder.set(key));
        let scenario = builder.unwrap().build().unwrap();
        let mut islands: Vec<World> = (0..4)
            .map(|island| World::island(scenario.clone(), island, Options::default()).unwrap())
            .collect();
        islands.iter_mut().for_each(World::keep_lineages);
        let everyone = |islands: &[World]| {
            let mut all: Vec<String> = islands.iter().flat_map(World::bots).map(portrait).collect();
            all.sort();
            all
        };
        let (mut arrived, mut tied) = (0, 0);
        for _ in 0..8 {
            islands.iter_mut().for_each(|world| (0..10).for_each(|_| world.step().unwrap()));
            let before = everyone(&islands);
            islands.iter_mut().for_each(|world| drop(world.take_lives()));
            let mut groups: Vec<Migrants> = islands.iter_mut().flat_map(World::emigrate).collect();
            for (island, world) in (0..).zip(&mut islands) {
                world.immigrate(groups.extract_if(.., |group| group.to == island).collect()).unwrap();
                let lives = world.take_lives();
                let newcomers: HashSet<u64> = lives
                    .iter()
                    .filter(|life| life.passage == Passage::Immigrated)
                    .map(|life| life.bot)
                    .collect();
                arrived += newcomers.len();
                tied += world
                    .bots()
                    .filter(|bot| newcomers.contains(&bot.id()) && bot.ties().count() > 0)
                    .count();
                assert_eq!(world.bots().len(), world.population() + world.corpses());
            }
            assert_eq!(everyone(&islands), before);
            islands.iter_mut().for_each(|world| drop(world.sample()));
            lineage::holds_the_living(&islands, &[]);
        }
        let total = |count: fn(&darwinjit_world::Figures) -> u64| {
            islands.iter().map(|world| count(&world.census().overall)).sum::<u64>()
        };
        assert_eq!(
            [total(|figures| figures.emigrants), total(|figures| figures.immigrants)],
            [arrived as u64; 2]
        );
        assert!(arrived >= 8 * 4 * 5 && tied > 10, "{arrived} arrived, {tied} with ties");
    }
}
