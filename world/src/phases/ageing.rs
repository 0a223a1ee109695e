//! Ageing and the death test for the eventful bots, with the first tests of each attempt to reproduce.

use super::Closing;
use crate::body;
use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::parallel::{FEW, PerShard, Sharded, Slot, fan_out_if};
use crate::plants::{Climate, Tally};
use crate::reproduction::{self, Request};
use crate::senses::{Observer, Scene};

#[derive(Default)]
pub(crate) struct Ageing {
    pub attempts: Sharded<(Slot, Request)>,
    tallies: PerShard<Tally>,
}

impl Ageing {
    /// Lists the `dead`. The tally covers all eventful bots, those included.
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        (closings, dead): (&PerShard<Closing>, &mut Sharded<Slot>),
        (scene, climate): (&Scene, &Climate),
        cycle: &Cycle,
    ) -> Tally {
        let shards = bots.count();
        let listed = (closings.all(), dead.shards(shards), self.attempts.shards(shards));
        let lists = (bots.all_mut(), listed, self.tallies.shards(shards));
        let count: usize = closings.iter().map(|closing| closing.eventful.len()).sum();
        fan_out_if(count > FEW, lists, |_, (bots, (closing, dead, attempts), tally)| {
            let observer = Observer::new(scene, cycle.settings, cycle.method);
            attempts.clear();
            tally.0 = Tally::default();
            for slot in lines::listed::<{ lines::CORE | lines::TRAITS | lines::TOUCH }>(
                &closing.eventful,
                bots.as_ptr(),
            ) {
                let bot = &mut bots[slot.index()];
                body::age(bot);
                let fate = body::fate(bot, cycle.settings);
                if fate.becomes_corpse | fate.is_removed {
                    bot.die(body::cause_of_death(bot));
                }
                if fate.becomes_corpse {
                    body::become_corpse(bot, cycle.settings, &observer);
                }
                if fate.is_removed {
                    dead.push(slot);
                }
                if let Some(request) = bot.request.take()
                    && bot.is_alive()
                    && reproduction::may_try(bot, request, cycle, climate)
                {
                    attempts.push((slot, request));
                }
                tally.0 += Tally::of(bot);
            }
        });
        self.tallies.iter().copied().sum()
    }
}
