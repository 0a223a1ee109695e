//! The first pass over all bots. It runs their DNA, and sorts them into the lists of the passes that follow.

use super::Terrain;
use super::dna::DnaTask;
use super::forces::Urgency;
use crate::fast::bot::{Bot, Bots};
use crate::fast::broad_phase::BroadPhase;
use crate::fast::parallel::{PerShard, Sharded, Slot, for_each};
use crate::fast::prefetch;
use crate::fast::space::GridWriter;
use crate::fast::verify::Disagreement;
use crate::rules::Cycle;
use crate::state::{BotId, Headcount, SpeciesTable};

#[derive(Default)]
pub(in crate::fast) struct Thinking {
    /// The bots that have ties, or have only just lost them. Under mutual gravity every bot depends on others, and so all
    /// are listed.
    pub tied: Sharded<Slot>,
    /// Those, and all others whose forces [cannot be deferred](Urgency).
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
        let is_verified = |bot: BotId| (bot.0 + cycle.number).is_multiple_of(one_in);
        let population = bots.total();
        let writers = broad_phase.rebuilt.open(cycle.field, if rebuilds { population } else { 0 }, shards);
        let listed =
            (self.tied.shards(shards), self.urgent.shards(shards), broad_phase.displaced.shards(shards));
        let lists =
            (bots.all_mut(), writers, listed, self.counts.shards(shards), self.disagreements.shards(shards));
        for_each(lists, |shard, (bots, writer, (tied, urgent, displaced), count, disagreement)| {
            [&mut *tied, urgent, displaced].into_iter().for_each(|list| list.clear());
            count.reset(species);
            if shard == 0 {
                // Here the other threads need not wait for it.
                cycle.runtime.maintain();
            }
            let mut sorter = Sorter { writer: rebuilds.then_some(writer), tied, urgent, displaced, count };
            let mut task = DnaTask::new(terrain.snapshot, cycle, population);
            for (block, next_block) in bots.blocks_mut() {
                terrain.snapshot.grid.vectors.run(
                    #[inline(always)]
                    || sorter.sort(block, &mut task, terrain, species, cycle),
                );
                if one_in != 0 {
                    let found = task.verify(block, is_verified);
                    **disagreement =
                        disagreement.take().into_iter().chain(found).min_by_key(Disagreement::bot);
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

/// Sorts the bots of one shard into its lists, and into the queue for their DNA.
struct Sorter<'a> {
    /// There is one if the grid is being rebuilt.
    writer: Option<GridWriter<'a>>,
    tied: &'a mut Vec<Slot>,
    urgent: &'a mut Vec<Slot>,
    displaced: &'a mut Vec<Slot>,
    count: &'a mut Headcount,
}

impl Sorter<'_> {
    #[inline(always)]
    fn sort(
        &mut self,
        block: &mut [Bot],
        task: &mut DnaTask,
        terrain: Terrain,
        species: &SpeciesTable,
        cycle: &Cycle,
    ) {
        let (urgency, has_zones) = (Urgency::new(terrain, cycle), !cycle.zones.is_empty());
        let is_all_tied = cycle.settings.physics.mutual_gravity != 0.0;
        for (index, bot) in block.iter_mut().enumerate() {
            prefetch::fetch_after::<{ prefetch::CORE }>(bot);
            if !bot.exists {
                continue;
            }
            self.count.add(bot.identity, species);
            if has_zones {
                bot.motion.zone = cycle.zone_at(bot.motion.position);
            }
            if let Some(writer) = &mut self.writer {
                bot.enter_grid(writer, bot.motion.displacement);
            }
            if bot.becomes_displaced() {
                self.displaced.push(bot.slot);
            }
            if bot.is_tied | is_all_tied {
                (bot.is_tied, bot.senses.is_ordinary) = (true, false);
                self.tied.push(bot.slot);
            }
            if urgency.holds_for(bot) {
                self.urgent.push(bot.slot);
            }
            if bot.identity.is_active() {
                task.enqueue(bot, index);
            }
        }
    }
}
