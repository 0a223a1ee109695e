//! Runs the DNA of one block of bots, after the looks that it needs, and lets the bots forget.

use darwinjit_runtime::{Outcome, Prices, Runner};

use crate::fast::bot::Bot;
use crate::fast::parallel::BLOCK;
use crate::fast::prefetch::{self, fetch};
use crate::fast::sight::{self, LookBatch, SenseReader, Snapshot};
use crate::fast::space::BATCH;
use crate::fast::verify::{Disagreement, Expectation};
use crate::rules::Cycle;
use crate::rules::thinking::{self, Thinking};
use crate::state::ZoneId;

/// The code and the cells of so many bots are fetched at once, so that the waits for their pages overlap.
const FETCHED_TOGETHER: usize = 8;

/// What the task of one shard needs to run DNA.
pub(super) struct DnaTask<'a> {
    cycle: &'a Cycle<'a>,
    snapshot: &'a Snapshot,
    reader: SenseReader<'a>,
    looks: LookBatch<'a>,
    runner: Runner<'a>,
    prices: Prices,
    thinking: Thinking,
    queue: Queue,
}

impl<'a> DnaTask<'a> {
    pub fn new(snapshot: &'a Snapshot, cycle: &'a Cycle) -> Self {
        Self {
            cycle,
            snapshot,
            reader: SenseReader::new(snapshot, cycle.settings),
            looks: LookBatch::new(),
            queue: Queue::new(),
            runner: cycle.runtime.runner(),
            prices: thinking::prices(cycle.settings, cycle.multiplier(ZoneId::default())),
            thinking: Thinking::new(cycle.settings, cycle.number),
        }
    }

    /// Notes that the bot at this index of the coming block is to run its DNA.
    #[inline(always)]
    pub fn enqueue(&mut self, bot: &Bot, index: usize) {
        self.reader.prefetch(bot);
        bot.genotype.genome.prefetch_handle();
        // Kin share most of their code, and as a rule also their species and their number of genes.
        self.queue.push(
            (bot.identity.species.0 as u8).wrapping_mul(11).wrapping_add(bot.genotype.genes as u8),
            index,
        );
    }

    /// Runs the DNA of the bots that have been enqueued. All look first, and their memory is then still in the cache.
    pub fn run(&mut self, block: &mut [Bot], next_block: *const Bot) {
        for batch in block.chunks_mut(BATCH) {
            for bot in batch.iter() {
                fetch::<{ prefetch::EYES | prefetch::DESCRIPTION | prefetch::TOUCH }>(bot);
                bot.genotype.genome.prefetch_segments();
            }
            self.reader.fill_for_dna(batch, &mut self.looks);
        }
        let ((order, count), mut outcomes) = (self.queue.take(), [Outcome::default(); BLOCK]);
        let order = &order[..count];
        for (place, &index) in order.iter().enumerate() {
            if place % FETCHED_TOGETHER == 0 {
                for &later in order.iter().skip(place + 4).take(FETCHED_TOGETHER) {
                    let later = &block[usize::from(later)];
                    fetch::<{ prefetch::COMMANDS | prefetch::SELF_SENSES | prefetch::TOUCH }>(later);
                    later.memory.prefetch_for(&later.genotype.genome);
                    later.genotype.genome.prefetch_code();
                }
            }
            fetch::<{ prefetch::CORE }>(next_block.wrapping_add(place));
            let Bot { identity, motion, genotype, memory, .. } = &mut block[usize::from(index)];
            let mut surroundings = self.thinking.surroundings(identity.id, motion.position);
            self.runner.run_in_place(&genotype.genome, memory, &mut surroundings, &mut outcomes[place]);
        }
        self.snapshot.grid.vectors.run(
            #[inline(always)]
            || {
                // In a loop of its own, this sum is vectorised.
                let mut energies = [0.0; BLOCK];
                for (energy, outcome) in energies.iter_mut().zip(&outcomes[..count]) {
                    *energy = outcome.energy(&self.prices);
                }
                if !self.cycle.zones.is_empty() {
                    for (place, &index) in order.iter().enumerate() {
                        energies[place] =
                            self.energy_in(block[usize::from(index)].motion.zone, &outcomes[place]);
                    }
                }
                for (place, &index) in order.iter().enumerate() {
                    pay_and_forget(&mut block[usize::from(index)], &outcomes[place], energies[place]);
                }
            },
        );
    }

    fn energy_in(&self, zone: ZoneId, outcome: &Outcome) -> f64 {
        outcome.energy(&thinking::prices(self.cycle.settings, self.cycle.multiplier(zone)))
    }

    /// Runs one bot's DNA at once, and compares the result with that of the reference interpreter.
    #[cold]
    pub fn run_and_verify(&mut self, bot: &mut Bot) -> Option<Disagreement> {
        let expectation = Expectation::of(bot, self.thinking, self.snapshot, self.cycle);
        self.reader.fill_for_dna(std::slice::from_mut(bot), &mut self.looks);
        let surroundings = self.thinking.surroundings(bot.identity.id, bot.motion.position);
        let outcome = self.runner.run(&bot.genotype.genome, &mut bot.memory, &surroundings);
        pay_and_forget(bot, &outcome, self.energy_in(bot.motion.zone, &outcome));
        expectation.check(bot, outcome, self.snapshot, self.cycle)
    }
}

#[inline(always)]
fn pay_and_forget(bot: &mut Bot, outcome: &Outcome, energy: f64) {
    thinking::pay_for_run(outcome, energy, &mut bot.reserves, &mut bot.ties);
    sight::forget(bot);
}

/// Sorts the bots of a block so that kin run one after another, which keeps the branch predictor right.
struct Queue {
    /// The group of each bot, and its index in the block.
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

    /// Empties the queue. Returns the indices group by group, and how many there are.
    fn take(&mut self) -> ([u8; BLOCK], usize) {
        let (mut order, mut cursors, mut total) = ([0; BLOCK], std::mem::replace(&mut self.sizes, [0; _]), 0);
        cursors.iter_mut().for_each(|cursor| total += std::mem::replace(cursor, total));
        for &(group, index) in &self.bots[..self.count] {
            let cursor = &mut cursors[usize::from(group) % Self::GROUPS];
            order[usize::from(*cursor)] = index;
            *cursor += 1;
        }
        (order, std::mem::take(&mut self.count))
    }
}
