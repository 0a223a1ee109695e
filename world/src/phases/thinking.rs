//! The DNA and forgetting phases.

use darwinjit_runtime::{Surroundings, draws, prefetch};

use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::parallel::{PerShard, Sharded, Slot, fan_out};
use crate::senses::{self, Observer, Scene};
use crate::shots;
use crate::space::Grid;
use crate::verify::{Disagreement, Expectation};

/// So many bots look, and then think genome by genome while their memory is still in the cache.
const BLOCK: usize = 255;

#[derive(Default)]
pub(crate) struct Thinking {
    /// The bots that have ties, or all of them under mutual gravity.
    pub tethered: Sharded<Slot>,
    findings: PerShard<Option<Disagreement>>,
}

impl Thinking {
    /// While there are shots, `targets` is given every bot's sweep.
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        scene: &Scene,
        (targets, under_fire): (&mut Grid, bool),
        cycle: &Cycle,
    ) -> Option<Disagreement> {
        let (shards, settings) = (bots.count(), cycle.settings);
        let intakes = targets.open(cycle.field, bots.total(), shards);
        let lists = (bots.all_mut(), intakes, self.tethered.shards(shards), self.findings.shards(shards));
        fan_out(lists, |_, (bots, mut intake, tethered, finding)| {
            let observer = Observer::new(scene, settings, cycle.method);
            let (mut runner, prices) = (cycle.runtime.runner(), cycle.dna_prices());
            let world = Surroundings::new(0).field(settings.field.width, settings.field.height);
            tethered.clear();
            for block in bots.chunks_mut(BLOCK) {
                let mut queue = Queue::new();
                for (index, bot) in block.iter_mut().enumerate() {
                    lines::fetch_after::<{ lines::CORE }>(bot);
                    if !bot.exists() {
                        continue;
                    }
                    if under_fire {
                        let (centre, radius) = shots::sweep(bot);
                        intake.add(centre, radius, bot.slot);
                    }
                    bot.tethered =
                        bot.tethered && !bot.ties.is_empty() || settings.physics.mutual_gravity != 0.0;
                    if bot.tethered {
                        tethered.push(bot.slot);
                    }
                    if bot.is_active() {
                        observer.prepare(bot);
                        prefetch(bot.genome.dna());
                        queue.push(bot.interests.group, index);
                    }
                }
                for bot in lines::stream::<{ lines::EYES | lines::DESCRIPTION }>(block) {
                    lines::fetch::<{ lines::COMMANDS | lines::STATUS | lines::TOUCH }>(bot);
                    bot.genome.prefetch();
                    if !cycle.verifies(bot.id) {
                        observer.fill_for_dna(bot);
                    }
                }
                queue.for_each(|index, next| {
                    block.get(next).inspect(|bot| bot.memory.prefetch_for(&bot.genome));
                    let bot = &mut block[index];
                    let surroundings = world
                        .draws(draws(settings.seed, cycle.number, bot.id.0))
                        .position(bot.position.x as f32, bot.position.y as f32);
                    let expectation = cycle.verifies(bot.id).then(|| {
                        let expectation = Expectation::of(bot, surroundings, scene, cycle);
                        observer.fill_for_dna(bot);
                        expectation
                    });
                    let outcome = runner.run(&bot.genome, &mut bot.memory, &surroundings);
                    bot.energy -= outcome.energy(&prices);
                    bot.tie_marks |= outcome.tie_flags();
                    senses::forget(bot);
                    if let Some(found) =
                        expectation.and_then(|expectation| expectation.check(bot, outcome, scene, cycle))
                    {
                        finding.0 = finding.take().into_iter().chain([found]).min_by_key(Disagreement::bot);
                    }
                });
            }
        });
        self.findings.all_mut().iter_mut().filter_map(|finding| finding.take()).min_by_key(Disagreement::bot)
    }
}

/// The bots of a block, chained by genome group. Runs of one genome in a row keep the branch predictor right.
struct Queue {
    heads: [u8; Self::GROUPS],
    next: [u8; BLOCK + 1],
    filled: u64,
}

impl Queue {
    const GROUPS: usize = 64;
    const END: u8 = BLOCK as u8;

    fn new() -> Self {
        Self { heads: [Self::END; _], next: [Self::END; _], filled: 0 }
    }

    #[inline]
    fn push(&mut self, group: u8, index: usize) {
        let group = usize::from(group) % Self::GROUPS;
        self.next[index] = std::mem::replace(&mut self.heads[group], index as u8);
        self.filled |= 1 << group;
    }

    /// Gives each index with the next of its group, which lies beyond the block if there is none.
    #[inline]
    fn for_each(mut self, mut visit: impl FnMut(usize, usize)) {
        while self.filled != 0 {
            let mut index = self.heads[self.filled.trailing_zeros() as usize];
            while index != Self::END {
                visit(index.into(), self.next[usize::from(index)].into());
                index = self.next[usize::from(index)];
            }
            self.filled &= self.filled - 1;
        }
    }
}
