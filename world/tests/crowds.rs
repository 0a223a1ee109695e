//! Worlds that are too crowded for the fuzzer, in which the fast stepper takes ways of its own.

use darwinjit_world::{Engine, Options, Scenario, World};

/// Compares the two steppers after each cycle, on three threads.
fn verified(text: &str, cycles: u64) -> World {
    rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
        let options = Options::default().engine(Engine::Threaded).verify_world(true);
        let mut world = World::new(Scenario::parse(text).unwrap(), options).unwrap();
        (0..cycles).for_each(|_| world.step().unwrap());
        world
    })
}

#[test]
fn bots_that_start_on_one_spot_part_by_the_rule() {
    let world = verified(
        "[[species]]\nname = 'a'\ncount = 700\nregion = [0.5, 0.5, 0.501, 0.501]\n\
         dna = 'start *.eye2 *.eye8 sub .aimdx store 9 .up store 310 .memloc store -1 .shoot store stop'",
        4,
    );
    assert!(world.bots().any(|bot| bot.position()[0] < 15_500.0));
}

#[test]
fn a_huge_organism_obeys_its_commands_in_order() {
    let world = verified(
        "field = { width = 9000, height = 9000 }\n[[species]]\nname = 'a'\ncount = 1000\n\
         dna = 'start *.robage 8 < 9 rnd 1 add .tie store dropbool 137 .aimdx store 90 rnd .sharenrg store \
         50 .stifftie store 40 rnd 39 sub 0 floor .deltie store stop'",
        26,
    );
    assert!(world.bots().map(|bot| bot.ties().count()).sum::<usize>() > 3000);
}
