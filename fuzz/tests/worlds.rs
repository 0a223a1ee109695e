//! A seeded slice of the world and scenario fuzz targets.

use darwinjit_fuzz::oracles::steppers::{Coverage, any_world_steps_alike};
use darwinjit_fuzz::oracles::world;
use darwinjit_fuzz::seeded;
use darwinjit_world::{Engine, Options, Scenario, VectorWidth, World};

#[test]
fn random_worlds_are_sound_and_agree() {
    let cases = std::env::var("DARWINJIT_WORLDS").map_or(60, |count| count.parse().unwrap());
    (0..cases).for_each(|seed| _ = seeded(seed, world::any_world_agrees));
}

#[test]
fn the_steppers_agree_after_every_cycle() {
    let mut seen = Coverage::default();
    (0..150).for_each(|seed| seen += seeded(seed, |bytes| any_world_steps_alike(bytes, 60)));
    let Coverage { births, deaths, multibots, infections, sex, obstacles, teleporters, events, .. } = seen;
    let counts = [births, deaths, multibots, infections, sex, obstacles, teleporters, events];
    assert!(counts.iter().all(|&worlds| worlds >= 5), "the worlds are too tame: {seen:?}");
}

#[test]
fn damaged_scenarios_load_or_are_refused() {
    (0..300).for_each(|seed| seeded(seed, world::any_damaged_scenario_loads_or_is_refused));
}

#[test]
fn the_world_oracles_make_do_with_few_bytes() {
    for bytes in [&[][..], &[0; 40], &[255; 40], &[255; 4000]] {
        world::any_world_agrees(&mut arbitrary::Unstructured::new(bytes)).unwrap();
        any_world_steps_alike(&mut arbitrary::Unstructured::new(bytes), 10).unwrap();
        world::loads_or_is_refused(bytes);
    }
}

/// Without vectors, a search also meets bots that lie beyond its reach, and a wall out there can hide them.
#[test]
fn a_far_wall_hides_bots_at_every_vector_width() {
    let scenario = Scenario::parse(
        "field = { width = 6000, height = 6000 }
        obstacle = [{ x = 0, y = 3000, width = 6000, height = 100 }]
        [[species]]
        name = 'watcher'
        count = 600
        region = [0, 0.3, 1, 0.35]
        dna = 'start *.eye1 *.eye5 add *.eye9 add 50 store 97 .aimdx store 20 .fdbody store stop'
        [[species]]
        name = 'hidden'
        count = 150
        region = [0, 0.52, 1, 0.55]
        dna = 'stop'",
    )
    .unwrap();
    for width in VectorWidth::available() {
        let [mut fast, mut plain] =
            [Options::default().vector_width(width), Options::default().engine(Engine::Reference)]
                .map(|options| World::new(scenario.clone(), options).unwrap());
        for _ in 0..12 {
            [&mut fast, &mut plain].into_iter().for_each(|world| world.step().unwrap());
            fast.compare(&plain).unwrap_or_else(|found| panic!("{found}, at {width}"));
        }
    }
}
