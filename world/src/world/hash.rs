//! The digest of what can affect a world's future. Names, colours, statistics and lineages are no part of it.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::World;
use crate::record::{Digests, digest, plain_tokens};

/// A digest of a world's state. It prints as 32 hexadecimal digits.
///
/// Scenario, seed and cycle fix it within a release, whatever the engine, the threads and the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StateHash(u128);

impl StateHash {
    /// The hash of a run of islands, given that of each island in their order.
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

impl World {
    /// A digest of everything that can affect the future of the world.
    pub fn state_hash(&self) -> StateHash {
        let (Self { environment, stepper, .. }, scenario) = (self, self.scenario());
        // The digests of bots and shots are added up, so their order does not matter.
        let chunks = stepper.chunks().into_par_iter().map(|chunk| {
            let mut digests = Digests::default();
            let bots = stepper
                .handles_in(&chunk)
                .map(|handle| digests.of_bot(&stepper.bot(handle, &scenario.settings)));
            let sum = bots.fold(0, u128::wrapping_add);
            stepper.shots_in(&chunk).map(|shot| digests.of_shot(shot)).fold(sum, u128::wrapping_add)
        });
        let inhabitants = chunks.reduce(|| 0, u128::wrapping_add);
        let templates = scenario.species.iter().map(|it| {
            (plain_tokens(it.dna.tokens()), it.energy, it.region, it.fixed, it.switches, &*it.rates)
        });
        let rules = (scenario.rules_ahead(self.now()), templates.collect::<Vec<_>>());
        let rest =
            (&environment.scenery, environment.species.hashed(), &environment.economy, &environment.climate);
        let hash = digest(&(rules, environment.cycles, environment.last_id, rest, inhabitants));
        StateHash(environment.scenery.zones.iter().fold(hash, |hash, zone| digest(&(hash, zone))))
    }
}
