//! Statistics, against worlds whose figures can be worked out by hand.

use darwinjit_world::{Cause, Census, Options, Scenario, World};

fn census(text: &str, cycles: u64) -> Census {
    let scenario = Scenario::parse(&format!("mutation.enabled = false\n{text}")).unwrap();
    let mut world = World::new(scenario, Options::default()).unwrap();
    (0..cycles).for_each(|_| world.step().unwrap());
    world.census()
}

fn species(name: &str, count: u32, dna: &str, more: &str) -> String {
    format!("[[species]]\nname = '{name}'\ncount = {count}\ndna = '{dna}'\n{more}\n")
}

#[test]
fn means_and_diversity_are_those_of_the_living() {
    let text = species("a", 2, "cond start 1 50 store stop", "energy = 100")
        + &species("b", 1, "1 2 3 4 5 6", "energy = 400")
        + &species("c", 1, "9 9 9 9 9 9 9 9 9 9 9 9", "energy = 400")
        + &species("none", 0, "1", "");
    let Census { overall, species, .. } = census(&text, 3);
    assert_eq!((overall.population, overall.genomes, overall.diversity), (4, 3, Some(1.5)));
    assert_eq!((overall.energy, overall.body, overall.age), (Some(250.0), Some(1000.0), Some(3.0)));
    assert_eq!((overall.dna_length, overall.max_dna_length), (Some(8.5), Some(13)));
    assert_eq!(species[1].figures.effective_share, Some(0.0));
    assert_eq!(overall.effective_share, species[0].figures.effective_share.map(|share| share * 12.0 / 30.0));
    assert!(species[0].figures.effective_share >= Some(4.0 / 6.0));
    assert_eq!((species[0].figures.diversity, species[3].figures.energy), (Some(0.0), None));
}

#[test]
fn each_death_has_its_cause() {
    let duel = |hunter: &str| {
        let place = |name, x| format!("[[bot]]\nspecies = '{name}'\nx = {x}\ny = 500\n");
        species("prey", 0, "stop", "energy = 300")
            + &species("hunter", 0, hunter, "")
            + &place("hunter", 500)
            + &place("prey", 760)
    };
    let cases = [
        (Cause::Starved, "costs.age = 100\n".to_owned() + &species("a", 1, "stop", "")),
        (Cause::Wasted, species("a", 1, "start 100 .fdbody store stop", "")),
        (Cause::Shot, duel("start -1 .shoot store stop")),
        (
            Cause::Drained,
            duel("start 1 .tie store 1 .tienum store -1 .tieloc store -1000 .tieval store stop"),
        ),
        (Cause::Lonely, species("a", 1, "stop", "multibot_only = true")),
        (
            Cause::Stingy,
            "rules.kill_stingy_parents = true\n".to_owned()
                + &species("a", 1, "start 100 .repro store stop", ""),
        ),
        (Cause::Giant, "rules.max_body = 999\n".to_owned() + &species("a", 1, "stop", "")),
    ];
    for (cause, text) in cases {
        for corpses in [true, false] {
            let Census { overall, species, .. } =
                census(&format!("corpses.enabled = {corpses}\n{text}"), 300);
            assert_eq!(
                [overall.deaths(), overall.deaths_by(cause), species[0].figures.deaths_by(cause)],
                [1; 3],
                "{cause:?}"
            );
        }
    }
}

#[test]
fn births_and_deaths_add_up_to_the_population() {
    let text = "costs.age = 20\nplants.max_population = 20\n".to_owned()
        + &species("a", 20, "cond *.robage 20 mod 9 = start 50 .repro store stop", "")
        + &species("moss", 1, "stop", "plant = true");
    let Census { overall, species, .. } = census(&text, 300);
    assert!(overall.births > 10 && overall.deaths() > 10 && overall.planted > 0, "{overall:?}");
    assert_eq!(21 + overall.births + overall.planted - overall.deaths(), overall.population);
    assert_eq!(20 + species[0].figures.births - species[0].figures.deaths(), species[0].figures.population);
}
