//! Whole worlds: sound after every cycle, and the same on every engine, thread count and vector width.

use std::collections::HashSet;
use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use darwinjit_world::{Engine, Options, Scenario, StateHash, VectorWidth, World};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::generators::scenario::scenario;

/// A case ends early once its cycles have cost so much, which keeps a population boom from taking minutes.
const BUDGET: usize = 12_000;

pub(super) static POOLS: LazyLock<[ThreadPool; 3]> =
    LazyLock::new(|| [1, 2, 7].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap()));

/// Runs a made-up scenario plainly on one thread, and with every shortcut on several, from its resolved text
/// and through checkpoints. Gives the last state.
pub fn any_world_agrees(u: &mut Unstructured<'_>) -> Result<StateHash> {
    let engine =
        *u.choose(&[Engine::Threaded, Engine::Threaded, Engine::Auto, Engine::Auto, Engine::Native])?;
    let options = Options::default().engine(engine).vector_width(*u.choose(&VectorWidth::available())?);
    let (pool, options) = (u.choose(&POOLS[1..])?, options.verify(*u.choose(&[0, 0, 3])?));
    let (cycles, stops) = (u.int_in_range(1..=120)?, u.arbitrary::<u8>()?);
    let text = scenario(u)?;
    let scenario = Scenario::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));

    let expected = POOLS[0].install(|| {
        let mut world = World::new(scenario.clone(), Options::default().engine(Engine::Reference)).unwrap();
        let (mut hashes, mut spent) = (Vec::new(), 0);
        while world.cycle() < cycles && spent < BUDGET {
            world.step().unwrap();
            spent += check(&world, &text);
            if world.cycle().is_power_of_two() || world.cycle() == cycles || spent >= BUDGET {
                hashes.push((world.cycle(), world.state_hash()));
            }
        }
        hashes
    });
    pool.install(|| {
        let resolved = Scenario::parse(&scenario.to_toml()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut world = World::new(resolved, options).unwrap();
        world.keep_lineages();
        for (place, &(cycle, hash)) in expected.iter().enumerate() {
            (world.cycle()..cycle)
                .for_each(|_| world.step().unwrap_or_else(|error| panic!("{error}\n{text}")));
            assert_eq!(world.state_hash(), hash, "after cycle {cycle} with {options:?} of\n{text}");
            if stops >> place & 1 == 1 {
                world.sample();
                let mut checkpoint = Vec::new();
                world.save(&mut checkpoint).unwrap();
                world =
                    World::load(&checkpoint[..], options).unwrap_or_else(|error| panic!("{error}\n{text}"));
            }
        }
        super::lineage::holds_the_living(std::slice::from_ref(&world), &[]);
        Ok(world.state_hash())
    })
}

/// Every number is finite, and every tie has two ends. Returns the [`weight`] of the world.
pub(super) fn check(world: &World, text: &str) -> usize {
    let ends: HashSet<(u64, u64)> =
        world.bots().flat_map(|bot| bot.ties().map(move |partner| (bot.id(), partner))).collect();
    assert!(ends.iter().all(|&(a, b)| a != b && ends.contains(&(b, a))), "a tie has one end in\n{text}");
    assert_eq!(
        ends.len(),
        world.bots().map(|bot| bot.ties().count()).sum(),
        "two bots have two ties in\n{text}"
    );
    assert_eq!(world.bots().len(), world.population() + world.corpses());
    for bot in world.bots() {
        let goods =
            [bot.energy(), bot.body(), bot.waste(), bot.shell(), bot.slime(), bot.venom(), bot.poison()];
        let shape = [bot.aim(), bot.radius(), bot.mass(), bot.chloroplasts()];
        let numbers = [&goods[..], &shape, &bot.position(), &bot.velocity()].concat();
        assert!(numbers.iter().all(|number| number.is_finite()), "{bot:?} has {numbers:?} in\n{text}");
    }
    weight(world)
}

/// About how long a cycle of the world takes, counted in ordinary bots.
pub(super) fn weight(world: &World) -> usize {
    let bots = world.bots().map(|bot| 1 + bot.dna().length() / 200 + bot.waste() as usize / 2000);
    bots.sum::<usize>() + world.shots() / 20
}

/// Any bytes are a scenario or get a message, and a small scenario runs.
pub fn loads_or_is_refused(bytes: &[u8]) {
    match Scenario::parse(&darwinjit_compiler::decode(bytes)) {
        Err(error) => assert!(!error.to_string().is_empty()),
        Ok(scenario) if scenario.check_memory(1 << 20).is_ok() => POOLS[0].install(|| {
            let mut world = World::new(scenario, Options::default().engine(Engine::Threaded)).unwrap();
            world.step().unwrap();
            check(&world, &String::from_utf8_lossy(bytes));
        }),
        Ok(_) => {}
    }
}

/// The same for a made-up scenario with a few bytes changed.
pub fn any_damaged_scenario_loads_or_is_refused(u: &mut Unstructured<'_>) -> Result<()> {
    let damage: [(u16, u8); 3] = u.arbitrary()?;
    let mut bytes = scenario(u)?.into_bytes();
    for (place, byte) in damage {
        let place = usize::from(place) % bytes.len();
        bytes[place] = b"0129-.e =\n\"'[]x\xff"[usize::from(byte) % 16];
    }
    loads_or_is_refused(&bytes);
    Ok(())
}
