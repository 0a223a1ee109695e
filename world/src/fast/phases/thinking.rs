//! The first pass over all bots. It runs their DNA, and sorts them into the lists of the passes that follow.

use super::dna::DnaTask;
use super::{Terrain, forces};
use crate::fast::bot::Bots;
use crate::fast::broad_phase::BroadPhase;
use crate::fast::parallel::{PerShard, Sharded, Slot, for_each};
use crate::fast::prefetch;
use crate::fast::verify::Disagreement;
use crate::rules::Cycle;
use crate::state::{BotId, Headcount, SpeciesTable};

#[derive(Default)]
pub(in crate::fast) struct Thinking {
    /// The bots that have ties. Under mutual gravity every bot depends on others, and so all are listed.
    pub tied: Sharded<Slot>,
    /// Those, and all others whose forces [cannot be deferred](forces::is_urgent).
    pub urgent: Sharded<Slot>,
    /// The counts for the census. No bot comes or goes before that.
    pub counts: PerShard<Headcount>,
    /// One run of DNA in so many is checked against the reference interpreter, or none if this is 0.
    pub verify_one_in: u64,
    disagreements: PerShard<Option<Disagreement>>,
}

impl Thinking {
    pub fn run(
        &mut self,
        bots: &mut Bots,
        broad_phase: &mut BroadPhase,
        terrain: Terrain,
        species: &SpeciesTable,
        cycle: &Cycle,
    ) {
        let (shards, rebuilds, one_in) = (bots.count(), broad_phase.is_rebuilt, self.verify_one_in);
        // Every bot has its turn to be verified.
        let is_verified = |bot: BotId| one_in != 0 && (bot.0 + cycle.number).is_multiple_of(one_in);
        let writers = broad_phase.rebuilt.open(cycle.field, if rebuilds { bots.total() } else { 0 }, shards);
        let listed =
            (self.tied.shards(shards), self.urgent.shards(shards), broad_phase.displaced.shards(shards));
        let lists =
            (bots.all_mut(), writers, listed, self.counts.shards(shards), self.disagreements.shards(shards));
        for_each(lists, |_, (bots, mut writer, (tied, urgent, displaced), count, disagreement)| {
            let mut task = DnaTask::new(terrain.snapshot, cycle);
            let is_all_tied = cycle.settings.physics.mutual_gravity != 0.0;
            [&mut *tied, urgent, displaced].into_iter().for_each(|list| list.clear());
            count.reset(species);
            for (block, next_block) in bots.blocks_mut() {
                for (index, bot) in block.iter_mut().enumerate() {
                    prefetch::fetch_after::<{ prefetch::CORE }>(bot);
                    if !bot.exists {
                        continue;
                    }
                    count.add(bot.identity, species);
                    if !cycle.zones.is_empty() {
                        bot.motion.zone = cycle.zone_at(bot.motion.position);
                    }
                    if rebuilds {
                        bot.enter_grid(&mut writer, bot.motion.displacement);
                    }
                    if bot.becomes_displaced() {
                        displaced.push(bot.slot);
                    }
                    bot.is_tied = bot.is_tied && !bot.ties.ends.is_empty() || is_all_tied;
                    if bot.is_tied {
                        tied.push(bot.slot);
                    }
                    if forces::is_urgent(bot, terrain, cycle) {
                        urgent.push(bot.slot);
                    }
                    if bot.identity.is_active() && is_verified(bot.identity.id) {
                        let found = task.run_and_verify(bot);
                        **disagreement =
                            disagreement.take().into_iter().chain(found).min_by_key(Disagreement::bot);
                    } else if bot.identity.is_active() {
                        task.enqueue(bot, index);
                    }
                }
                task.run(block, next_block);
            }
        });
        if rebuilds {
            broad_phase.rebuilt.sort();
        }
    }

    /// Of all that the last pass has found, that of the bot with the lowest id.
    pub fn take_disagreement(&mut self) -> Option<Disagreement> {
        self.disagreements.all_mut().iter_mut().filter_map(|found| found.take()).min_by_key(Disagreement::bot)
    }
}
