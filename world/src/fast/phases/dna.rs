//! Runs the DNA of one block of bots, after the looks that it needs, and lets the bots forget.

use darwinjit_runtime::{Genome, Outcome, Prices, Runner};

use crate::fast::bot::Bot;
use crate::fast::parallel::BLOCK;
use crate::fast::prefetch::{self, fetch};
use crate::fast::sight::{self, LookBatch, SenseReader, Snapshot};
use crate::fast::space::BATCH;
use crate::fast::verify::{Disagreement, Expectation};
use crate::rules::Cycle;
use crate::rules::thinking::{self, Thinking};
use crate::state::{BotId, ZoneId};

/// The code and the cells of so many bots are fetched at once, so that the waits for their pages overlap.
const FETCHED_TOGETHER: usize = 8;
/// So many bots stay in the cache with their genomes, so that prefetching them would only cost time.
const SMALL_WORLD: usize = 512;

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
    /// Whether the world is [small](SMALL_WORLD).
    is_small: bool,
    /// Whether any bot of the last block had rare code or free cells, which lie outside the block.
    was_scattered: bool,
}

impl<'a> DnaTask<'a> {
    pub fn new(snapshot: &'a Snapshot, cycle: &'a Cycle, population: usize) -> Self {
        Self {
            cycle,
            snapshot,
            reader: SenseReader::new(snapshot, cycle.settings),
            looks: LookBatch::new(),
            queue: Queue::new(),
            was_scattered: population > SMALL_WORLD,
            is_small: population <= SMALL_WORLD,
            runner: cycle.runtime.runner(),
            prices: thinking::prices(cycle.settings, cycle.multiplier(ZoneId::default())),
            thinking: Thinking::new(cycle.settings, cycle.number),
        }
    }

    /// Notes that the bot at this index of the coming block is to run its DNA.
    #[inline(always)]
    pub fn enqueue(&mut self, bot: &Bot, index: usize) {
        if !self.is_small {
            self.reader.prefetch(bot);
            bot.genotype.genome.prefetch_handle();
        }
        // Kin share most of their code, and as a rule also their species and their number of genes.
        self.queue.push(
            (bot.identity.species.0 as u8).wrapping_mul(11).wrapping_add(bot.genotype.genes as u8),
            index,
        );
    }

    /// Runs the DNA of the bots that have been enqueued. All look first, and their memory is then still in the cache.
    pub fn run(&mut self, block: &mut [Bot], next_block: *const Bot) {
        if self.was_scattered {
            block.iter().for_each(|bot| bot.genotype.genome.prefetch_long_list());
        }
        let mut is_scattered = false;
        for batch in block.chunks_mut(BATCH) {
            for bot in batch.iter().filter(|_| !self.is_small) {
                fetch::<{ prefetch::EYES | prefetch::DESCRIPTION | prefetch::TOUCH }>(bot);
                is_scattered = is_scattered || bot.genotype.genome.is_scattered();
                if is_scattered {
                    bot.genotype.genome.prefetch_segments();
                }
            }
            self.reader.fill_for_dna(batch, &mut self.looks);
        }
        self.was_scattered = is_scattered;
        let ((sorted, count), mut outcomes) = (self.queue.take(), [Outcome::default(); BLOCK]);
        let order = &sorted[..count];
        for (place, &index) in order.iter().enumerate() {
            if !is_scattered {
                let later = block.as_ptr().wrapping_add(sorted[(place + 8).min(BLOCK - 1)].into());
                fetch::<{ prefetch::COMMANDS | prefetch::SELF_SENSES | prefetch::TOUCH }>(later);
            } else if place % FETCHED_TOGETHER == 0 {
                let coming = order.iter().skip(place + 4).take(FETCHED_TOGETHER);
                let coming = coming.map(|&index| &block[usize::from(index)]);
                for later in coming.clone() {
                    fetch::<{ prefetch::COMMANDS | prefetch::SELF_SENSES | prefetch::TOUCH }>(later);
                    later.memory.prefetch_for(&later.genotype.genome);
                }
                Genome::prefetch_code(coming.map(|bot| &bot.genotype.genome));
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

    /// Takes the chosen bots out of the queue, runs their DNA at once, and compares the results with those of the reference
    /// interpreter.
    #[cold]
    pub fn verify(&mut self, block: &mut [Bot], is_chosen: impl Fn(BotId) -> bool) -> Vec<Disagreement> {
        let ((order, count), mut found) = (self.queue.take(), Vec::new());
        for index in order[..count].iter().map(|&index| usize::from(index)) {
            if is_chosen(block[index].identity.id) {
                found.extend(self.run_and_verify(&mut block[index]));
            } else {
                self.enqueue(&block[index], index);
            }
        }
        found
    }

    fn run_and_verify(&mut self, bot: &mut Bot) -> Option<Disagreement> {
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
    /// The group of each bot, its place in that, and its index in the block.
    bots: [[u8; 3]; BLOCK],
    count: usize,
    sizes: [u8; Self::GROUPS],
}

impl Queue {
    const GROUPS: usize = 64;

    fn new() -> Self {
        Self { bots: [[0; _]; _], count: 0, sizes: [0; _] }
    }

    #[inline(always)]
    fn push(&mut self, group: u8, index: usize) {
        let size = &mut self.sizes[usize::from(group) % Self::GROUPS];
        self.bots[self.count] = [group, *size, index as u8];
        *size += 1;
        self.count += 1;
    }

    /// Empties the queue. Returns the indices group by group, and how many there are.
    fn take(&mut self) -> ([u8; BLOCK], usize) {
        let (mut order, mut starts, mut total) = ([0; BLOCK], std::mem::replace(&mut self.sizes, [0; _]), 0);
        starts.iter_mut().for_each(|start| total += std::mem::replace(start, total));
        for &[group, place, index] in &self.bots[..self.count] {
            order[usize::from(starts[usize::from(group) % Self::GROUPS] + place)] = index;
        }
        (order, std::mem::take(&mut self.count))
    }
}
