//! Takes bots out of the world, and cuts their ties.

use crate::fast::bot::Bots;
use crate::fast::parallel::{FEW, Mailboxes, PerShard, Sharded, Slot, for_each_if};
use crate::rules::plants::Totals;
use crate::state::BotId;

#[derive(Default)]
pub(in crate::fast) struct Removal {
    /// The bots that the next [`run`](Self::run) removes.
    pub marked: Sharded<Slot>,
    /// For each tie of a bot that has left: that bot's id, and the slot of its partner.
    cut_ties: Mailboxes<(BotId, Slot)>,
    totals: PerShard<Totals>,
}

impl Removal {
    /// Returns the plant cover that has gone.
    pub fn run(&mut self, bots: &mut Bots) -> Totals {
        if !self.marked.any() {
            return Totals::default();
        }
        let (shards, is_many) = (bots.count(), self.marked.total() > FEW);
        let lists = (
            bots.all_mut(),
            self.marked.all_mut(),
            self.cut_ties.outboxes(shards),
            self.totals.shards(shards),
        );
        for_each_if(is_many, lists, |_, (bots, marked, cut_ties, totals)| {
            cut_ties.reset(shards);
            **totals = Totals::default();
            for slot in marked.drain(..) {
                let bot = &mut bots[slot.index()];
                **totals += Totals::cover(bot.reserves, bot.motion.radius);
                bot.leave();
                bot.ties.ends.clear();
                bot.partners
                    .drain(..)
                    .for_each(|partner| cut_ties.send(partner.shard(), (bot.identity.id, partner)));
            }
        });
        if !self.cut_ties.is_empty() {
            for_each_if(is_many, bots.all_mut(), |shard, bots| {
                let mut losses: Vec<_> = self.cut_ties.inbox(shard).copied().collect();
                losses.sort_unstable();
                losses.into_iter().for_each(|(gone, partner)| bots[partner.index()].untie(gone));
            });
        }
        self.totals.iter().copied().sum()
    }
}
