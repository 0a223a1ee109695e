//! Forbidden acts and culling.

use darwinjit_world::unstable::{Act, Venue};
use darwinjit_world::{Engine, Options, Scenario, World};

const ALL: [Act; 10] = {
    use Act::*;
    [Virus, TieFeeding, Shell, Slime, Venom, Poison, Tie, MemoryShot, Sex, GeneDeletion]
};

/// A bot of side 0 faces one of side `opposite`.
fn face_to_face(orders: &str, keys: &str, opposite: &str) -> Scenario {
    Scenario::parse(&format!(
        "[[species]]\nname = 'a'\ncount = 0\ndna = 'cond start {orders} stop'\n{keys}\n\
         [[species]]\nname = 'b'\ncount = 0\ndna = 'cond start stop'\n\
         [[bot]]\nspecies = 'a'\nx = 5000\ny = 5000\n\
         [[bot]]\nspecies = '{opposite}'\nx = 5500\ny = 5000\naim = 628"
    ))
    .unwrap()
}

fn open(scenario: Scenario, forbidden: &[Act]) -> World {
    Venue::new(Engine::Auto, []).unwrap().open(scenario, forbidden)
}

/// Also checks that watching leaves the world as it would be.
fn fouls(scenario: Scenario, forbidden: &[Act]) -> Vec<Act> {
    let mut unwatched = World::new(scenario.clone(), Options::default()).unwrap();
    let (mut world, mut seen) = (open(scenario, forbidden), Vec::new());
    for _ in 0..40 {
        world.step().unwrap();
        unwatched.step().unwrap();
        seen.extend(world.take_fouls());
    }
    assert_eq!(world.state_hash(), unwatched.state_hash());
    assert!(seen.iter().all(|&(side, _)| side == 0));
    ALL.into_iter().filter(|&act| seen.contains(&(0, act))).collect()
}

#[test]
fn every_act_is_seen_when_it_takes_effect() {
    let feeding = "7 .tie store 7 .tienum store -1 .tieloc store -10 .tieval store";
    let mating = "-8 .shoot store 10 .sexrepro store 628 .aimdx *.fertilized sgn mult store";
    for (orders, opposite, expected) in [
        ("1 .mkvirus store", "b", &[Act::Virus][..]),
        ("9 .mkvirus store 9 .delgene store -5 .mkshell store", "b", &[]),
        ("5 .mkshell store", "b", &[Act::Shell]),
        ("5 .mkslime store", "b", &[Act::Slime]),
        ("5 .strvenom store", "b", &[Act::Venom]),
        ("5 .strpoison store", "b", &[Act::Poison]),
        ("50 .shoot store", "b", &[Act::MemoryShot]),
        ("-1 .shoot store 30 .repro store 100 .aimdx store", "b", &[]),
        ("1 .delgene store", "b", &[Act::GeneDeletion]),
        (feeding, "b", &[Act::TieFeeding, Act::Tie]),
        (feeding, "a", &[Act::Tie]),
        (mating, "a", &[Act::Sex]),
    ] {
        assert_eq!(fouls(face_to_face(orders, "", opposite), &ALL), expected, "{orders}");
    }
}

#[test]
fn plants_and_allowed_acts_are_passed_over() {
    let orders = "5 .mkslime store 5 .mkshell store";
    assert_eq!(fouls(face_to_face(orders, "", "b"), &[Act::Slime]), [Act::Slime]);
    assert_eq!(fouls(face_to_face(orders, "plant = true", "b"), &ALL), []);
}

#[test]
fn culling_takes_the_poorest_then_the_lowest_ids() {
    let bots = [(500, 100), (100, 100), (1000, 10), (1000, 10), (10, 300)].into_iter().enumerate().map(
        |(place, (energy, body))| {
            format!(
                "[[bot]]\nspecies = 'a'\nx = {}\ny = 900\nenergy = {energy}\nbody = {body}\n",
                900 * place
            )
        },
    );
    let species =
        "[[species]]\nname = 'a'\ndna = ''\ncount = 0\n[[species]]\nname = 'b'\ndna = ''\ncount = 1\n";
    let mut world = open(Scenario::parse(&format!("{species}{}", bots.collect::<String>())).unwrap(), &[]);
    let ids = |world: &World| world.bots().map(|bot| bot.id()).collect::<Vec<_>>();
    world.cull(0, 2);
    assert_eq!(ids(&world), [1, 4, 5, 6]);
    let sides: Vec<_> = world.strengths().iter().map(|side| (side.bots, side.worth)).collect();
    assert_eq!(sides, [(3, 5_610_000), (1, 13_000_000)]);
    world.cull(0, u64::MAX);
    assert_eq!((ids(&world), world.population()), (vec![6], 1));
}

#[test]
fn culling_a_few_of_many_takes_those_that_sorting_would() {
    // Bots with the same remainder of their place are worth the same.
    let text = (0..300).fold("[[species]]\nname = 'a'\ndna = ''\ncount = 0\n".to_owned(), |text, place| {
        let (x, energy) = (place * 7919 % 30_000, 100 + place * 37 % 50);
        text + &format!("[[bot]]\nspecies = 'a'\nx = {x}\ny = 900\nenergy = {energy}\n")
    });
    let mut world = open(Scenario::parse(&text).unwrap(), &[]);
    for count in [0, 1, 8, 40] {
        let mut bots: Vec<_> = world.bots().map(|bot| (bot.energy() as u64, bot.id())).collect();
        bots.sort_unstable();
        let mut expected: Vec<u64> = bots[..count].iter().map(|&(_, id)| id).collect();
        let mut culled = world.cull(0, count as u64);
        [&mut expected, &mut culled].into_iter().for_each(|ids| ids.sort_unstable());
        assert_eq!(culled, expected);
    }
}

#[test]
fn a_culled_world_is_the_same_on_every_engine_and_thread_count() {
    let scenario = Scenario::parse(
        "preset = 'f1'\n[[species]]\nname = 'a'\ncount = 600\n\
         dna = 'cond start *.robage 1 add .tie store *.refnrg *.eye5 add *.trefnrg add 50 store 30 .aimdx store stop'",
    )
    .unwrap();
    let play = |(engine, threads)| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut world = Venue::new(engine, []).unwrap().open(scenario.clone(), &[]);
            for _ in 0..30 {
                world.step().unwrap();
                world.cull(0, 10);
            }
            let ids: Vec<u64> = world.bots().map(|bot| bot.id()).collect();
            assert!(world.bots().flat_map(|bot| bot.ties()).filter(|id| ids.contains(id)).count() > 100);
            assert!(world.bots().flat_map(|bot| bot.ties()).all(|id| ids.contains(&id)));
            (world.population(), world.state_hash())
        })
    };
    let [plain, fast] = [(Engine::Reference, 1), (Engine::Auto, 3)].map(play);
    assert_eq!((fast, plain.0), (plain, 300));
}
