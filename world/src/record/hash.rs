//! The digest of what can affect a world's future. Names, colours, statistics and lineages are no part of it.

use std::collections::HashMap;
use std::fmt;

use darwinjit_compiler::Token;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::{BotRecord, Key, Keys, ShotRecord, plain_tokens};
use crate::World;
use crate::genetics::Rates;
use crate::senses::Observer;

/// A digest of a world's state. It prints as 32 hexadecimal digits.
///
/// Scenario, seed and cycle fix it within a release, whatever the engine, the threads and the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StateHash(u128);

impl StateHash {
    /// That of all islands, from those of each in their order.
    #[doc(hidden)]
    pub fn of_islands(hashes: &[Self]) -> Self {
        if let [only] = hashes { *only } else { Self(digest(&hashes)) }
    }
}

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

fn digest(value: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(value).expect("records hold nothing that cannot be written"))
}

/// Keys by content, kept by the address of what they name.
#[derive(Default)]
struct Digests {
    tokens: HashMap<*const [Token], Key>,
    rates: HashMap<*const Rates, Key>,
}

impl Keys for Digests {
    fn of_tokens(&mut self, tokens: &[Token]) -> Key {
        *self.tokens.entry(tokens).or_insert_with(|| Key(digest(&plain_tokens(tokens))))
    }

    fn of_rates(&mut self, rates: &Rates) -> Key {
        *self.rates.entry(rates).or_insert_with(|| Key(digest(rates)))
    }
}

/// The digests of bots and shots are added up, so their order does not matter.
pub(crate) fn hash(world: &World) -> StateHash {
    let World { setup, state, workshop, .. } = world;
    let scenario = &setup.scenario;
    let shards = (state.population.bots.all(), state.shots.all()).into_par_iter().map(|(bots, shots)| {
        let (mut keys, observer) =
            (Digests::default(), Observer::new(&workshop.scene, &scenario.settings, setup.method));
        let bots = bots.iter().filter(|bot| bot.exists());
        let sum = bots
            .map(|bot| digest(&BotRecord::of(bot, &mut keys, &observer).essence))
            .fold(0, u128::wrapping_add);
        shots
            .iter()
            .map(|shot| digest(&ShotRecord::of(shot, &mut keys).essence))
            .fold(sum, u128::wrapping_add)
    });
    let inhabitants = shards.reduce(|| 0, u128::wrapping_add);
    let templates = scenario.species.iter().map(|species| {
        (
            plain_tokens(species.dna.tokens()),
            species.energy,
            species.region,
            species.fixed,
            species.switches,
            &*species.rates,
        )
    });
    let rules = (scenario.rules_ahead(state.cycles), templates.collect::<Vec<_>>());
    let surroundings = (&state.scenery, state.register.essence(), &state.economy, &state.climate);
    StateHash(digest(&(rules, state.cycles, state.population.last_id, surroundings, inhabitants)))
}
