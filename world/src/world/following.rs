//! Follows what bots' DNA does: the cells that it stores, and conditions on their memory.

use std::collections::{BTreeMap, HashMap};

use darwinjit_compiler::{BotFile, Cell, Class};
use darwinjit_runtime::unstable::run_in_steps;
use darwinjit_runtime::{Engine, Genome, Prices, Runtime, Surroundings};
use rayon::prelude::*;

use super::{BotView, World};
use crate::rules::thinking::{self, Thinking};
use crate::state::{BotId, Handle};

/// What the DNA of some bots has stored in the last cycle.
#[derive(Default)]
pub(super) struct Stores {
    /// The bots to follow in the next cycle, where an empty list means all.
    wanted: Option<Vec<u64>>,
    by_bot: HashMap<BotId, BTreeMap<u16, i16>>,
}

/// What stands between `cond` and `start`, as a test of a bot's memory.
#[derive(Clone, Debug)]
pub struct Condition {
    runtime: Runtime,
    genome: Genome,
}

impl Condition {
    /// Fails with the reason.
    pub fn parse(text: &str) -> Result<Self, String> {
        let given = BotFile::parse(text).map_err(|error| error.to_string())?;
        let has = |class| given.dna().tokens().iter().any(|token| token.class() == class);
        if let Some(word) = given.unknown_words().first() {
            return Err(format!("`{:.30}` is no word of DNA", word.text()));
        } else if has(Class::Marker) || has(Class::Store) {
            return Err(
                "it takes only what stands between `cond` and `start`, without those and without stores"
                    .to_owned(),
            );
        } else if !has(Class::Comparison) && !has(Class::Logic) {
            return Err("it compares nothing; write it as in `*.kills 3 >`".to_owned());
        }
        // Every run tells whether it has stored into this cell, whatever the cell held before.
        let gene =
            BotFile::parse(&format!("cond {} start 1 {} store stop", given.dna(), Cell::TIEANG1.address()));
        let runtime = Runtime::new(Engine::Threaded).map_err(|error| error.to_string())?;
        Ok(Self { genome: runtime.intern(gene.map_err(|error| error.to_string())?.dna().clone()), runtime })
    }
}

#[doc(hidden)]
impl World {
    /// The lowest id of a living bot of whose memory the condition is true.
    pub fn first_where(&self, condition: &Condition) -> Option<u64> {
        let in_chunk = |chunk| {
            let mut runner = condition.runtime.runner();
            let is_true = |&handle: &Handle| {
                let mut memory = self.stepper.memory_for(&condition.genome, handle, self.settings());
                runner.run(&condition.genome, &mut memory, &self.surroundings(handle)).tie_flags() != 0
            };
            let living = self
                .stepper
                .handles_in(&chunk)
                .filter(|&handle| self.stepper.parts(handle).identity.is_alive());
            living.filter(is_true).map(|handle| self.stepper.parts(handle).identity.id.0).min()
        };
        self.stepper.chunks().into_par_iter().filter_map(in_chunk).min()
    }

    /// Makes the next step note what the DNA of these bots [stores](BotView::stored), or of all if none is named.
    pub fn follow_stores(&mut self, ids: &[u64]) {
        self.stores.wanted = Some(ids.to_vec());
    }

    /// To be called just before a cycle. DNA runs first in that, so it can be run here on a copy of each memory.
    pub(super) fn note_stores(&mut self) {
        let Some(ids) = self.stores.wanted.take() else { return self.stores.by_bot.clear() };
        let followed =
            self.stepper.par_bots().filter(|(_, bot)| ids.is_empty() || ids.contains(&bot.identity.id.0));
        let stores = followed.filter(|(_, bot)| bot.identity.is_active()).map(|(handle, bot)| {
            let (mut memory, mut stored) = (self.stepper.memory(handle, self.settings()), BTreeMap::new());
            run_in_steps(&bot.genotype.dna(), &mut memory, &self.surroundings(handle), |step| {
                stored.extend(step.write.map(|(cell, _, value)| (cell.address(), value)));
            });
            (bot.identity.id, stored)
        });
        self.stores.by_bot = stores.collect();
    }

    /// Lets every event happen that is due before the next cycle.
    pub fn run_due_events(&mut self) {
        self.index.take();
        self.run_events_up_to(self.scenario().events.len());
    }

    /// What a bot's DNA is given in the next cycle.
    pub(super) fn surroundings(&self, handle: Handle) -> Surroundings {
        let bot = self.stepper.parts(handle);
        Thinking::new(self.settings(), self.cycle() + 1).surroundings(bot.identity.id, bot.motion.position)
    }
}

#[doc(hidden)]
impl<'a> BotView<'a> {
    /// If it was [followed](World::follow_stores): the last value that its DNA stored at each address in the last cycle.
    pub fn stored(self) -> Option<&'a BTreeMap<u16, i16>> {
        self.world.stores.by_bot.get(&self.parts().identity.id)
    }

    /// What its DNA is given so many cycles from now, counted from 1, if it stays where it is.
    pub fn surroundings_in(self, cycles: u64) -> Surroundings {
        let (bot, world) = (self.parts(), self.world);
        Thinking::new(world.settings(), world.cycle() + cycles)
            .surroundings(bot.identity.id, bot.motion.position)
    }

    /// What the words of its DNA cost where it stands.
    pub fn prices(self) -> Prices {
        let (environment, position) = (&self.world.environment, self.parts().motion.position);
        let zone = environment.scenery.zones.iter().rfind(|zone| zone.rect.contains(position));
        thinking::prices(
            self.world.settings(),
            environment.economy.multiplier * zone.map_or(1.0, |zone| zone.cost_multiplier),
        )
    }
}
