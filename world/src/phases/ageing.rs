//! Ageing and the death test, with the first tests of each attempt to reproduce.

use darwinjit_compiler::Cell;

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

/// Whether a bot that has acted may yet die, give birth or pay for a tie in this cycle. If not, ageing only moves
/// its clocks.
#[inline(always)]
pub(super) fn is_eventful(bot: &Bot, cycle: &Cycle) -> bool {
    let fate = body::fate(bot, cycle.settings);
    bot.is_alive()
        & (fate.becomes_corpse | fate.is_removed | bot.request.is_some() | (bot.get(Cell::TIE) != 0))
}

impl Ageing {
    /// Lists the `dead`. The tally covers all `eventful` bots, those included.
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        (eventful, dead): (&Sharded<Slot>, &mut Sharded<Slot>),
        (scene, climate): (&Scene, &Climate),
        cycle: &Cycle,
    ) -> Tally {
        let shards = bots.count();
        let listed = (eventful.all(), dead.shards(shards), self.attempts.shards(shards));
        let lists = (bots.all_mut(), listed, self.tallies.shards(shards));
        fan_out_if(eventful.total() > FEW, lists, |_, (bots, (eventful, dead, attempts), tally)| {
            let observer = Observer::new(scene, cycle.settings, cycle.method);
            attempts.clear();
            tally.0 = Tally::default();
            for slot in
                lines::listed::<{ lines::CORE | lines::TRAITS | lines::TOUCH }>(eventful, bots.as_ptr())
            {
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
