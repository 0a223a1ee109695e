//! Ageing and the death test, with the world's sums and the first tests of each attempt to reproduce.

use crate::body;
use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::parallel::{PerShard, Sharded, Slot, fan_out};
use crate::plants::{Climate, Tally};
use crate::reproduction::{self, Request};
use crate::senses::{Observer, Scene};

#[derive(Default)]
pub(crate) struct Ageing {
    pub attempts: Sharded<(Slot, Request)>,
    tallies: PerShard<Tally>,
}

impl Ageing {
    /// Lists the `dead`. The tally covers every bot, those included.
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        dead: &mut Sharded<Slot>,
        (scene, climate): (&Scene, &Climate),
        cycle: &Cycle,
    ) -> Tally {
        let shards = bots.count();
        let lists =
            (bots.all_mut(), dead.shards(shards), self.attempts.shards(shards), self.tallies.shards(shards));
        fan_out(lists, |_, (bots, dead, attempts, sum)| {
            let observer = Observer::new(scene, cycle.settings, cycle.method);
            let mut tally = Tally::default();
            attempts.clear();
            for bot in lines::stream::<{ lines::CORE | lines::TRAITS | lines::TOUCH }>(bots) {
                if bot.is_alive() {
                    body::age(bot);
                    let fate = body::fate(bot, cycle.settings);
                    if fate.becomes_corpse | fate.is_removed {
                        bot.die(body::cause_of_death(bot));
                    }
                    if fate.becomes_corpse {
                        body::become_corpse(bot, cycle.settings, &observer);
                    }
                    if fate.is_removed {
                        dead.push(bot.slot);
                    }
                    if let Some(request) = bot.request.take()
                        && bot.is_alive()
                        && reproduction::may_try(bot, request, cycle, climate)
                    {
                        attempts.push((bot.slot, request));
                    }
                }
                tally += Tally::cover(bot);
                tally += Tally::energy_of(bot);
            }
            sum.0 = tally;
        });
        self.tallies.iter().copied().sum()
    }
}
