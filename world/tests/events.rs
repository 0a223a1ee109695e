//! Scheduled events, and changes to a running world.

use darwinjit_compiler::Cell;
use darwinjit_world::{Options, Scenario, World};

const SWIMMER: &str =
    "[[species]]\nname = 'swimmer'\ncount = 3\ndna = 'cond start 100 .up store 99 rnd .aimdx store stop'\n";

fn world(more: &str) -> World {
    World::new(Scenario::parse(&format!("{SWIMMER}{more}")).unwrap(), Options::default()).unwrap()
}

fn run(world: &mut World, cycles: u64) {
    (0..cycles).for_each(|_| world.step().unwrap());
}

fn cell(world: &World, cell: Cell) -> i16 {
    world.bots().next().unwrap().memory().get(cell)
}

#[test]
fn a_setting_changes_once_so_many_cycles_are_done() {
    for key in ["set.physics.max_velocity = 7", "set = { 'Physics.max_velocity' = 7 }"] {
        let mut world = world(&format!("[[event]]\nat = 4\n{key}"));
        run(&mut world, 4);
        assert_eq!(cell(&world, Cell::MAXVEL), 40);
        run(&mut world, 1);
        assert_eq!(cell(&world, Cell::MAXVEL), 7);
    }
}

#[test]
fn founders_come_every_so_many_cycles_until_the_end() {
    let mut world = world("[[event]]\nevery = 2\nuntil = 5\nadd = 'swimmer'\ncount = 10");
    let populations = [(); 8].map(|()| {
        run(&mut world, 1);
        world.population()
    });
    assert_eq!(populations, [3, 3, 13, 13, 23, 23, 23, 23]);
    assert_eq!(world.census().overall.planted, 20);
}

#[test]
fn a_new_multiplier_takes_effect() {
    let mut world = world("[costs]\nage = 1\n[[event]]\nat = 10\nset.costs.multiplier = 0");
    run(&mut world, 11);
    let energy = cell(&world, Cell::NRG);
    run(&mut world, 10);
    assert!(energy < 3000 && cell(&world, Cell::NRG) == energy);
}

#[test]
fn a_night_ends_with_its_clock() {
    let mut world =
        world("[sun]\nday_night = true\nday_length = 3\n[[event]]\nat = 5\nset.sun.day_night = false");
    run(&mut world, 5);
    assert_eq!(cell(&world, Cell::DAYTIME), 0);
    run(&mut world, 1);
    assert_eq!(cell(&world, Cell::DAYTIME), 1);
}

#[test]
fn the_scenario_of_a_changed_world_repeats_it() {
    let (mut changed, mut plain) = (world(""), world(""));
    run(&mut changed, 5);
    changed.set(["seed=9", "physics.brownian=2"]).unwrap();
    run(&mut changed, 5);
    run(&mut plain, 10);
    assert_ne!(changed.state_hash(), plain.state_hash());
    for scenario in [changed.scenario().clone(), Scenario::parse(&changed.scenario().to_toml()).unwrap()] {
        let mut repeated = World::new(scenario, Options::default()).unwrap();
        run(&mut repeated, 10);
        assert_eq!(repeated.state_hash(), changed.state_hash());
    }
}

#[test]
fn a_wrong_event_is_refused_with_its_line() {
    for (event, complaint) in [
        ("add = 'swimmer'", "5: `event.at` is required"),
        ("at = 1", "`event.add` or `set` is required"),
        ("at = 1\nadd = 'diver'", "7: `event.add` must be the name"),
        ("at = 9\nuntil = 3\nadd = 'swimmer'", "7: `event.until` comes before"),
        ("at = 1\nset.sun.energi = 1", "7: `sun.energi` is not a scenario key; did you mean `sun.energy`?"),
        ("at = 1\nset.sun.energy = -1", "7: `sun.energy` must be"),
        ("at = 1\nset.islands.count = 2", "7: `islands` cannot change"),
    ] {
        let error = Scenario::parse(&format!("{SWIMMER}[[event]]\n{event}")).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn odd_names_and_numbers_survive_being_written() {
    let text = "[mutation]\nmultiplier = 1e300\n[[species]]\nname = \"a\\u00a0'''\\\"\\\\\\n\"\ndna = 'stop'";
    let scenario = Scenario::parse(&Scenario::parse(text).unwrap().to_toml()).unwrap();
    assert!(scenario.to_toml().contains("multiplier = 1e300"));
    assert_eq!(World::new(scenario, Options::default()).unwrap().species(), [("a\u{a0}'''\"\\\n", 5)]);
}
