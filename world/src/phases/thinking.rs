//! The DNA and forgetting phases, in a pass that also sorts the bots into the lists of the phases that follow.

use darwinjit_runtime::{Outcome, Prices, Runner, Surroundings, mix};

use super::{Whereabouts, forces};
use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::parallel::{PerShard, Sharded, Slot, fan_out};
use crate::scenery::Scenery;
use crate::senses::{self, Batch, Observer, Scene};
use crate::shots;
use crate::space::BATCH;
use crate::species::{Count, Register};
use crate::verify::{Disagreement, Expectation};

/// So many bots look, and then think species by species while their memory is still in the cache.
const BLOCK: usize = 7 * BATCH;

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
                let mut queue = Queue::new();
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
                        thinker.observer.prepare(bot);
                        bot.genome.prefetch_handle();
                        queue.push(bot.species.0 as u8, index);
                    }
                }
                thinker.think(block, &queue);
            }
        });
        if is_fresh {
            whereabouts.fresh.sort();
        }
        self.findings.all_mut().iter_mut().filter_map(|finding| finding.take()).min_by_key(Disagreement::bot)
    }
}

#[inline(always)]
fn settle(bot: &mut Bot, outcome: &Outcome, energy: f64) {
    bot.energy -= energy;
    bot.tie_marks |= outcome.tie_flags();
    senses::forget(bot);
}

struct Thinker<'a> {
    cycle: &'a Cycle<'a>,
    scene: &'a Scene,
    observer: Observer<'a>,
    looks: Batch<'a>,
    runner: Runner<'a>,
    prices: Prices,
    world: Surroundings,
    /// What [`draws`](darwinjit_runtime::draws) makes of the seed and the cycle.
    draws: u64,
}

impl<'a> Thinker<'a> {
    fn new(scene: &'a Scene, cycle: &'a Cycle) -> Self {
        Self {
            cycle,
            scene,
            observer: Observer::new(scene, cycle.settings, cycle.method),
            looks: Batch::new(),
            runner: cycle.runtime.runner(),
            prices: cycle.dna_prices(),
            draws: mix(cycle.settings.seed, cycle.number),
            world: Surroundings::new(0).field(cycle.settings.field.width, cycle.settings.field.height),
        }
    }

    #[inline(always)]
    fn surroundings(&self, bot: &Bot) -> Surroundings {
        self.world.draws(mix(self.draws, bot.id.0)).position(bot.position.x as f32, bot.position.y as f32)
    }

    fn think(&mut self, block: &mut [Bot], queue: &Queue) {
        for batch in block.chunks_mut(BATCH) {
            for bot in batch.iter() {
                lines::fetch::<{ lines::EYES | lines::DESCRIPTION | lines::TOUCH }>(bot);
                bot.genome.prefetch_segments();
            }
            self.observer.fill_for_dna(batch, &mut self.looks);
        }
        let ((order, count), mut outcomes) = (queue.order(), [Outcome::default(); BLOCK]);
        let order = &order[..count];
        for (place, &index) in order.iter().enumerate() {
            if let Some(&later) = order.get(place + 4) {
                let later = &block[usize::from(later)];
                lines::fetch::<{ lines::COMMANDS | lines::STATUS }>(later);
                later.memory.prefetch_for(&later.genome);
                later.genome.prefetch_code();
            }
            lines::fetch::<{ lines::CORE }>(block.as_ptr().wrapping_add(BLOCK + place));
            let bot = &mut block[usize::from(index)];
            let mut surroundings = self.surroundings(bot);
            self.runner.run_in_place(&bot.genome, &mut bot.memory, &mut surroundings, &mut outcomes[place]);
        }
        self.scene.grid.lanes.run(
            #[inline(always)]
            || {
                let mut energies = [0.0; BLOCK];
                for (energy, outcome) in energies.iter_mut().zip(&outcomes[..count]) {
                    *energy = outcome.energy(&self.prices);
                }
                for (place, &index) in order.iter().enumerate() {
                    settle(&mut block[usize::from(index)], &outcomes[place], energies[place]);
                }
            },
        );
    }

    #[cold]
    fn think_and_check(&mut self, bot: &mut Bot) -> Option<Disagreement> {
        let surroundings = self.surroundings(bot);
        let expectation = Expectation::of(bot, surroundings, self.scene, self.cycle);
        self.observer.fill_for_dna(std::slice::from_mut(bot), &mut self.looks);
        let outcome = self.runner.run(&bot.genome, &mut bot.memory, &surroundings);
        settle(bot, &outcome, outcome.energy(&self.prices));
        expectation.check(bot, outcome, self.scene, self.cycle)
    }
}

/// The bots of a block, to be sorted by species. Runs of the same segments in a row keep the branch predictor right.
struct Queue {
    /// Group and index.
    bots: [(u8, u8); BLOCK],
    count: usize,
    sizes: [u8; Self::GROUPS],
}

impl Queue {
    const GROUPS: usize = 64;

    fn new() -> Self {
        Self { bots: [(0, 0); _], count: 0, sizes: [0; _] }
    }

    #[inline(always)]
    fn push(&mut self, group: u8, index: usize) {
        self.sizes[usize::from(group) % Self::GROUPS] += 1;
        self.bots[self.count] = (group, index as u8);
        self.count += 1;
    }

    fn order(&self) -> ([u8; 256], usize) {
        let (mut order, mut cursors, mut total) = ([0; 256], self.sizes, 0);
        cursors.iter_mut().for_each(|cursor| total += std::mem::replace(cursor, total));
        for &(group, index) in &self.bots[..self.count] {
            let cursor = &mut cursors[usize::from(group) % Self::GROUPS];
            order[usize::from(*cursor)] = index;
            *cursor += 1;
        }
        (order, self.count)
    }
}
