//! How the rest of the world reads and changes the fast stepper's bots between two cycles.

use std::collections::HashMap;

use darwinjit_runtime::{Genome, Memory};

use super::Fast;
use super::bot::Bot;
use super::parallel::{Slot, for_each};
use super::prefetch;
use super::sight::{SenseReader, SensesUsed};
use crate::scenario::Settings;
use crate::state::{self, Behaviour, BotId, BotRef, Handle, LineageId, Shot};

impl From<Slot> for Handle {
    #[inline]
    fn from(slot: Slot) -> Self {
        Self(slot.to_bits())
    }
}

impl From<Handle> for Slot {
    #[inline]
    fn from(handle: Handle) -> Self {
        Self::from_bits(handle.0)
    }
}

impl Fast {
    #[inline(always)]
    fn bot(&self, handle: Handle) -> &Bot {
        &self.population.bots[handle.into()]
    }

    /// The numbers of bots with the corpses, and without.
    pub fn counts(&self) -> (usize, usize) {
        (self.population.existing, self.population.living)
    }

    /// For each shard, its numbers of slots and of shots.
    pub fn shard_sizes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.population.bots.iter().zip(self.shots.iter()).map(|(bots, shots)| (bots.len(), shots.len()))
    }

    /// The bot in a slot, unless the slot is empty. Slots are expected to be asked for in order.
    #[inline(always)]
    pub fn handle_at(&self, shard: usize, index: usize) -> Option<Handle> {
        let bot = &self.population.bots.all()[shard][index];
        prefetch::fetch_after::<{ prefetch::PLACE | prefetch::RESERVES }>(bot);
        bot.exists.then(|| bot.slot.into())
    }

    #[inline(always)]
    pub fn shot_at(&self, shard: usize, index: usize) -> &Shot {
        &self.shots.all()[shard][index].shot
    }

    #[inline(always)]
    pub fn parts(&self, handle: Handle) -> BotRef<'_> {
        self.bot(handle).parts()
    }

    pub fn partner(&self, handle: Handle, tie: usize) -> Handle {
        self.bot(handle).partners[tie].into()
    }

    pub fn memory(&self, handle: Handle, settings: &Settings) -> Memory {
        SenseReader::new(&self.snapshot, settings).whole_memory(self.bot(handle))
    }

    /// A copy of its memory in which at least the cells that this genome reads are right.
    pub fn memory_for(&self, genome: &Genome, handle: Handle, settings: &Settings) -> Memory {
        SenseReader::new(&self.snapshot, settings).memory_for(SensesUsed::of(genome), self.bot(handle))
    }

    pub fn behaviour_mut(&mut self, handle: Handle) -> &mut Behaviour {
        &mut self.population.bots[handle.into()].behaviour
    }

    /// Changes a bot in any way that leaves its id and its ties alone, and does not kill or revive it.
    pub fn change(&mut self, handle: Handle, settings: &Settings, change: impl FnOnce(&mut state::Bot)) {
        let mut logical = self.logical_bot(handle, settings);
        change(&mut logical);
        let bot = &mut self.population.bots[handle.into()];
        let (parent_slot, partners) = (bot.parent_slot, std::mem::take(&mut bot.partners));
        *bot = Bot { parent_slot, partners, ..Bot::new(logical, bot.slot) };
    }

    pub fn logical_bot(&self, handle: Handle, settings: &Settings) -> state::Bot {
        self.bot(handle).to_logical(self.memory(handle, settings))
    }

    /// Its own lineage, and that of the sperm that it holds.
    pub fn lineages_mut(&mut self, handle: Handle) -> (&mut LineageId, Option<&mut LineageId>) {
        let bot = &mut self.population.bots[handle.into()];
        (&mut bot.history.lineage, bot.fertility.sperm.as_mut().map(|sperm| &mut sperm.donor))
    }

    /// Works out all pending looks, which were taken under these settings. That must be done before settings change.
    pub fn finish_looks(&mut self, settings: &Settings) {
        for_each(self.population.bots.all_mut(), |_, bots| {
            let reader = SenseReader::new(&self.snapshot, settings);
            prefetch::stream::<{ prefetch::RESERVES }>(bots).for_each(|bot| reader.fill_all(bot));
        });
    }

    /// Adds bots whose partners, and whose parents if they have any in the world, are all among them.
    pub fn add(&mut self, bots: impl Iterator<Item = state::Bot>, settings: &Settings) {
        let population = &mut self.population;
        let slots: HashMap<BotId, Slot> =
            bots.map(|bot| (bot.identity.id, population.admit(bot, settings.field.size()))).collect();
        for &slot in slots.values() {
            population.bots[slot].find_relations(|id| slots.get(&id).copied().unwrap_or(Slot::NONE));
        }
        population.rebalance_if_due(&mut self.shots, settings.field.size());
    }

    /// Takes a bot out of the world, and cuts its ties.
    pub fn remove(&mut self, handle: Handle) {
        let population = &mut self.population;
        let bot = &mut population.bots[handle.into()];
        population.existing -= 1;
        population.living -= usize::from(bot.is_alive());
        bot.leave();
        bot.ties.ends.clear();
        let id = bot.identity.id;
        std::mem::take(&mut bot.partners).into_iter().for_each(|partner| population.bots[partner].untie(id));
    }
}
