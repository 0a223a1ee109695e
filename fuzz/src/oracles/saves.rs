//! The reader of DarwinBots' saves: any bytes are refused, or give a world that runs and repeats from its scenario.

use arbitrary::{Result, Unstructured};
use darwinjit_world::unstable::organism_scenario;
use darwinjit_world::{Engine, Options, Scenario, ScenarioBuilder, World};

use super::world::{POOLS, check};
use crate::generators::dna;
use crate::generators::save::Save;

/// Reads the bytes as a world and as an organism. Gives the world that either makes, before its first cycle.
pub fn opens_or_is_refused(bytes: &[u8]) -> Option<World> {
    let world = ScenarioBuilder::from_saved_world("a.sim".to_owned(), bytes).and_then(ScenarioBuilder::build);
    let scenario = world.or_else(|_| organism_scenario(bytes)).ok()?;
    let (text, options) = (scenario.to_toml(), Options::default().engine(Engine::Threaded));
    let resolved = Scenario::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    POOLS[0].install(|| {
        let mut worlds = [(scenario.clone(), options), (resolved, options.engine(Engine::Reference))]
            .map(|(scenario, options)| World::new(scenario, options).unwrap());
        for _ in 0..3 {
            worlds.iter_mut().for_each(|world| world.step().unwrap());
            worlds[0].compare(&worlds[1]).unwrap_or_else(|found| panic!("{found} on\n{text}"));
            check(&worlds[0], &text);
        }
        World::new(scenario, options).ok()
    })
}

/// A made-up save opens whole. Cut short or with some bytes changed, it opens or is refused. Tells whether it then opened.
pub fn any_save_opens(u: &mut Unstructured<'_>) -> Result<bool> {
    let (version, bots, is_world): (_, i16, bool) = (u.arbitrary()?, u.int_in_range(1..=4)?, u.ratio(3, 4)?);
    let (cut, damage): (Option<u16>, [(u16, bool, u8); 12]) = (u.arbitrary::<Option<u16>>()?, u.arbitrary()?);
    let save = Save { version, species: "a.txt".to_owned(), dna: dna::any(u)?, bots, cycle: 7 };
    let mut bytes = if is_world { save.world() } else { save.organism() };
    let whole = opens_or_is_refused(&bytes).unwrap_or_else(|| panic!("{save:?} is refused"));
    assert_eq!(
        whole.bots().map(|bot| (bot.dna(), bot.age())).collect::<Vec<_>>(),
        vec![(&save.dna, 77); bots as usize]
    );
    for (place, is_near_end, byte) in damage {
        // Most of a bot's record is unused, and the settings are at the end.
        let (place, length) = (usize::from(place), bytes.len());
        bytes[if is_near_end { length - 1 - place % 1500 } else { place % 3000 }] = byte;
    }
    bytes.truncate(cut.filter(|cut| cut % 2 == 0).map_or(usize::MAX, usize::from));
    Ok(opens_or_is_refused(&bytes).is_some())
}
