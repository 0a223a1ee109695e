//! Takes bots out of the world, and cuts their ties.

use crate::bot::{Bot, BotId};
use crate::parallel::{FEW, PerShard, Post, Sharded, Slot, fan_out_if};
use crate::plants::Tally;

#[derive(Default)]
pub(crate) struct Removal {
    /// The bots that the next [`run`](Self::run) removes.
    pub marked: Sharded<Slot>,
    /// A bot that has gone, and a partner that it leaves.
    bereaved: Post<(BotId, Slot)>,
    tallies: PerShard<Tally>,
}

impl Removal {
    /// Gives the plant cover that has gone.
    pub fn run(&mut self, bots: &mut Sharded<Bot>) -> Tally {
        if !self.marked.any() {
            return Tally::default();
        }
        let (shards, is_many) = (bots.count(), self.marked.total() > FEW);
        let lists = (
            bots.all_mut(),
            self.marked.all_mut(),
            self.bereaved.outboxes(shards),
            self.tallies.shards(shards),
        );
        fan_out_if(is_many, lists, |_, (bots, marked, bereaved, tally)| {
            bereaved.reset(shards);
            tally.0 = Tally::default();
            for slot in marked.drain(..) {
                let bot = &mut bots[slot.index()];
                tally.0 += Tally::cover(bot);
                bot.leave();
                bot.ties.drain(..).for_each(|tie| bereaved.send(tie.partner.shard(), (bot.id, tie.partner)));
            }
        });
        if !self.bereaved.is_empty() {
            fan_out_if(is_many, bots.all_mut(), |shard, bots| {
                let mut losses: Vec<_> = self.bereaved.inbox(shard).copied().collect();
                losses.sort_unstable();
                losses.into_iter().for_each(|(gone, partner)| bots[partner.index()].untie(gone));
            });
        }
        self.tallies.iter().copied().sum()
    }
}
