//! A seeded slice of the world and scenario fuzz targets.

use darwinjit_fuzz::oracles::steppers::{Coverage, any_world_steps_alike};
use darwinjit_fuzz::oracles::world;
use darwinjit_fuzz::seeded;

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
