//! The first pass over all bots. It has them think, and sorts them into the lists of the phases that follow.

use super::thinker::{BLOCK, Thinker};
use super::{Whereabouts, forces};
use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::parallel::{PerShard, Sharded, Slot, fan_out};
use crate::scenery::Scenery;
use crate::senses::Scene;
use crate::shots;
use crate::species::{Count, Register};
use crate::verify::Disagreement;

#[derive(Default)]
pub(crate) struct Thinking {
    /// The bots that have ties, or all of them under mutual gravity.
    pub tethered: Sharded<Slot>,
    /// Those, and all others whose forces cannot wait.
    pub restless: Sharded<Slot>,
    /// For the census. No bot comes or goes before that.
    pub counts: PerShard<Count>,
    findings: PerShard<Option<Disagreement>>,
}

impl Thinking {
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        whereabouts: &mut Whereabouts,
        (scene, scenery, register): (&Scene, &Scenery, &Register),
        cycle: &Cycle,
    ) -> Option<Disagreement> {
        let (shards, is_fresh) = (bots.count(), whereabouts.is_fresh);
        let intakes = whereabouts.fresh.open(cycle.field, if is_fresh { bots.total() } else { 0 }, shards);
        let listed =
            (self.tethered.shards(shards), self.restless.shards(shards), whereabouts.strays.shards(shards));
        let lists =
            (bots.all_mut(), intakes, listed, self.counts.shards(shards), self.findings.shards(shards));
        fan_out(lists, |_, (bots, mut intake, (tethered, restless, strays), count, finding)| {
            let mut thinker = Thinker::new(scene, cycle);
            [&mut *tethered, restless, strays].into_iter().for_each(|list| list.clear());
            count.reset(register);
            for block in bots.chunks_mut(BLOCK) {
                for (index, bot) in block.iter_mut().enumerate() {
                    lines::fetch_after::<{ lines::CORE }>(bot);
                    if !bot.exists() {
                        continue;
                    }
                    count.add(bot, register);
                    if is_fresh {
                        bot.enter(&mut intake, shots::stride(bot.velocity, bot.drift));
                    }
                    if bot.goes_astray() {
                        strays.push(bot.slot);
                    }
                    bot.tethered =
                        bot.tethered && !bot.ties.is_empty() || cycle.settings.physics.mutual_gravity != 0.0;
                    if bot.tethered {
                        tethered.push(bot.slot);
                    }
                    if forces::is_restless(bot, scenery, cycle) {
                        restless.push(bot.slot);
                    }
                    if bot.is_active() && cycle.verifies(bot.id) {
                        let found = thinker.think_and_check(bot);
                        finding.0 = finding.take().into_iter().chain(found).min_by_key(Disagreement::bot);
                    } else if bot.is_active() {
                        thinker.enqueue(bot, index);
                    }
                }
                thinker.think(block);
            }
        });
        if is_fresh {
            whereabouts.fresh.sort();
        }
        self.findings.all_mut().iter_mut().filter_map(|finding| finding.take()).min_by_key(Disagreement::bot)
    }
}
