//! Edited worlds: both steppers take an edit alike, and the scenario alone repeats the run.

use arbitrary::{Result, Unstructured};
use darwinjit_world::{Edit, Engine, Options, Scenario, World};

use super::lineage;
use super::world::{POOLS, check};
use crate::generators::edit::edit;
use crate::generators::scenario::scenario;

/// A case ends early once its cycles have cost so much.
const BUDGET: usize = 6000;

/// Throws edits at a made-up world on both steppers, of which the fast one goes through checkpoints. Gives the number of
/// edits that were made, and of those that were refused.
pub fn any_edits_agree_and_repeat(u: &mut Unstructured<'_>) -> Result<[u64; 2]> {
    let (pool, text) = (&POOLS[*u.choose(&[0, 0, 1])?], scenario(u)?);
    let species = text.matches("[[species]]").count();
    let plan = (0..12).map(|number| {
        Ok((u.int_in_range(0..=6)?, u.ratio(1, 4)?, edit(u, species, &format!("new {number}"))?))
    });
    let plan: Vec<(u64, bool, String)> = plan.collect::<Result<_>>()?;
    let options = [Engine::Threaded, Engine::Reference].map(|engine| Options::default().engine(engine));
    let start = |text: &str, options| {
        let scenario = Scenario::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut world = World::new(scenario, options).unwrap();
        world.keep_lineages();
        world
    };
    pool.install(|| {
        let (mut worlds, mut counts, mut spent) = (options.map(|options| start(&text, options)), [0; 2], 0);
        for (cycles, reloads, keys) in plan {
            let before = worlds[0].state_hash();
            let [fast, plain] =
                worlds.each_mut().map(|world| world.edit(Edit::parse(&keys)).map_err(|it| it.to_string()));
            assert_eq!(fast, plain);
            counts[usize::from(fast.is_err())] += 1;
            if let Err(error) = fast {
                assert!(error.contains("names bot") || error.contains("names number"), "{error}\n{keys}");
                assert_eq!(worlds[0].state_hash(), before, "a refused edit has changed the world:\n{keys}");
            }
            let text = worlds[0].scenario().to_toml();
            if reloads {
                let mut checkpoint = Vec::new();
                worlds[0].save(&mut checkpoint).unwrap();
                worlds[0] = World::load(&checkpoint[..], options[0])
                    .unwrap_or_else(|error| panic!("{error}\n{text}"));
            }
            for cycle in 0..=cycles {
                worlds[0].compare(&worlds[1]).unwrap_or_else(|found| panic!("{found} on\n{text}"));
                spent += check(&worlds[0], &text);
                if cycle < cycles && spent < BUDGET {
                    worlds.iter_mut().for_each(|world| world.step().unwrap());
                }
            }
        }
        let [fast, plain] = &worlds;
        lineage::holds_the_living(std::slice::from_ref(fast), &[]);
        let text = fast.scenario().to_toml();
        let mut again = start(&text, options[0]);
        (0..fast.cycle()).for_each(|_| again.step().unwrap());
        assert_eq!([again.state_hash(), plain.state_hash()], [fast.state_hash(); 2], "{text}");
        Ok(counts)
    })
}
