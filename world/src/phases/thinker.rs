//! The DNA and forgetting phases for one block of bots, with the looks that their DNA needs.

use darwinjit_runtime::{Outcome, Prices, Runner, Surroundings, mix};

use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::senses::{self, Batch, Observer, Scene};
use crate::space::BATCH;
use crate::verify::{Disagreement, Expectation};

/// So many bots look, and then think kin by kin while their memory is still in the cache.
pub(super) const BLOCK: usize = 7 * BATCH;

#[inline(always)]
fn settle(bot: &mut Bot, outcome: &Outcome, energy: f64) {
    bot.energy -= energy;
    bot.tie_marks |= outcome.tie_flags();
    senses::forget(bot);
}

pub(super) struct Thinker<'a> {
    cycle: &'a Cycle<'a>,
    scene: &'a Scene,
    observer: Observer<'a>,
    looks: Batch<'a>,
    runner: Runner<'a>,
    prices: Prices,
    world: Surroundings,
    /// What [`draws`](darwinjit_runtime::draws) makes of the seed and the cycle.
    draws: u64,
    queue: Queue,
}

impl<'a> Thinker<'a> {
    pub fn new(scene: &'a Scene, cycle: &'a Cycle) -> Self {
        Self {
            cycle,
            scene,
            observer: Observer::new(scene, cycle.settings, cycle.method),
            looks: Batch::new(),
            queue: Queue::new(),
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

    /// Notes that the bot at this index of the coming block is to think.
    #[inline(always)]
    pub fn enqueue(&mut self, bot: &Bot, index: usize) {
        self.observer.prepare(bot);
        bot.genome.prefetch_handle();
        // Kin share most segments, and as a rule their species and their number of genes.
        self.queue.push((bot.species.0 as u8).wrapping_mul(11).wrapping_add(bot.genes as u8), index);
    }

    pub fn think(&mut self, block: &mut [Bot]) {
        for batch in block.chunks_mut(BATCH) {
            for bot in batch.iter() {
                lines::fetch::<{ lines::EYES | lines::DESCRIPTION | lines::TOUCH }>(bot);
                bot.genome.prefetch_segments();
            }
            self.observer.fill_for_dna(batch, &mut self.looks);
        }
        let ((order, count), mut outcomes) = (self.queue.take(), [Outcome::default(); BLOCK]);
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
    pub fn think_and_check(&mut self, bot: &mut Bot) -> Option<Disagreement> {
        let surroundings = self.surroundings(bot);
        let expectation = Expectation::of(bot, surroundings, self.scene, self.cycle);
        self.observer.fill_for_dna(std::slice::from_mut(bot), &mut self.looks);
        let outcome = self.runner.run(&bot.genome, &mut bot.memory, &surroundings);
        settle(bot, &outcome, outcome.energy(&self.prices));
        expectation.check(bot, outcome, self.scene, self.cycle)
    }
}

/// The bots of a block, to be sorted into groups. Runs of the same segments in a row keep the branch predictor right.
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

    /// Gives the indices group by group, and their number.
    fn take(&mut self) -> ([u8; 256], usize) {
        let (mut order, mut cursors, mut total) = ([0; 256], std::mem::replace(&mut self.sizes, [0; _]), 0);
        cursors.iter_mut().for_each(|cursor| total += std::mem::replace(cursor, total));
        for &(group, index) in &self.bots[..self.count] {
            let cursor = &mut cursors[usize::from(group) % Self::GROUPS];
            order[usize::from(*cursor)] = index;
            *cursor += 1;
        }
        (order, std::mem::take(&mut self.count))
    }
}
