//! Ageing and the death test for the bots that the actions pass has left, with the first tests of each wish for a child.

use super::finishing::{Remainder, totals_of};
use super::per_bot;
use crate::fast::bot::Bots;
use crate::fast::parallel::{FEW, PerShard, Sharded, Slot, for_each_if};
use crate::fast::prefetch;
use crate::fast::sight::{SenseReader, Snapshot};
use crate::rules::Cycle;
use crate::rules::body::death::{self, Fate, dying};
use crate::rules::plants::Totals;
use crate::rules::reproduction::{Request, attempt};
use crate::state::Climate;

#[derive(Default)]
pub(in crate::fast) struct Ageing {
    pub attempts: Sharded<(Slot, Request)>,
    totals: PerShard<Totals>,
}

impl Ageing {
    /// Lists the `dead`. Returns the totals of all bots that it has aged, the dead included.
    pub fn run(
        &mut self,
        bots: &mut Bots,
        (remainders, dead): (&PerShard<Remainder>, &mut Sharded<Slot>),
        (snapshot, climate): (&Snapshot, &Climate),
        cycle: &Cycle,
    ) -> Totals {
        let shards = bots.count();
        let listed = (remainders.all(), dead.shards(shards), self.attempts.shards(shards));
        let lists = (bots.all_mut(), listed, self.totals.shards(shards));
        let count: usize = remainders.iter().map(|remainder| remainder.unaged.len()).sum();
        for_each_if(count > FEW, lists, |_, (bots, (remainder, dead, attempts), totals)| {
            attempts.clear();
            **totals = Totals::default();
            prefetch::each_listed::<{ prefetch::CORE | prefetch::FORCES | prefetch::TOUCH }>(
                &remainder.unaged,
                bots,
                |bot| {
                    per_bot::grow_older(bot);
                    let fate = Fate::of(bot.reserves, bot.life, cycle.settings);
                    if fate.is_death() {
                        // Its report is about to copy its tallies.
                        prefetch::fetch::<{ prefetch::DEEDS | prefetch::PARTNERS }>(bot);
                        let cause = death::cause(bot.identity, bot.reserves, bot.life, bot.history.events);
                        bot.history.note_death(bot.identity, cause);
                    }
                    if fate.becomes_corpse {
                        // A corpse keeps for good what it last saw.
                        SenseReader::new(snapshot, cycle.settings).fill_all(bot);
                        death::become_corpse(dying!(bot), &mut bot.memory, cycle.settings);
                    }
                    if fate.is_removed {
                        dead.push(bot.slot);
                    }
                    if let Some(request) = bot.request.take()
                        && attempt::may_try(
                            request,
                            bot.identity,
                            bot.reserves,
                            &mut bot.life,
                            climate,
                            cycle,
                        )
                    {
                        attempts.push((bot.slot, request));
                    }
                    **totals += totals_of(bot);
                },
            );
        });
        self.totals.iter().copied().sum()
    }
}
