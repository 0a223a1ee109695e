//! The second pass over all bots: the move, the actions and the self senses. It ends by taking the snapshot.

use darwinjit_compiler::Cell;

use super::finishing::Remainder;
use super::forces::apply_deferred;
use super::{in_id_order, per_bot};
use crate::fast::bot::{Bot, Bots, OwnedShot, Shots};
use crate::fast::ordinary;
use crate::fast::parallel::{BLOCK, Blocks, PerShard, Sharded, Slot, for_each};
use crate::fast::prefetch::{self, fetch};
use crate::fast::radius::RadiusCache;
use crate::fast::sight::{BotSnapshot, PendingLook, Snapshot, SpiedCells};
use crate::fast::space::{GridWriter, ObstacleGrid};
use crate::rules::plants::Totals;
use crate::rules::reproduction::birth;
use crate::rules::senses::{description, own, sight};
use crate::rules::ties::senses::{self as tie_senses, Measures, TieSenses};
use crate::rules::ties::{commands, making};
use crate::rules::{Cycle, mutation};
use crate::state::{BotId, Climate, SpeciesTable};

/// So many bots go through each step together. The steps of one bot have to wait for each other, but the processor can
/// overlap those of several bots.
const GROUP: usize = 8;

#[derive(Default)]
pub(in crate::fast) struct Actions {
    /// The bots whose look cannot be deferred, because they make a tie, or spy on a cell that the snapshot lacks.
    pub early_lookers: Sharded<Slot>,
    spied_cells: SpiedCells,
    pub remainders: PerShard<Remainder>,
    /// The bots that have mutated enough to found a species.
    diverged: Sharded<Slot>,
}

impl Actions {
    /// Returns the totals of the bots that have aged in this pass.
    pub fn run(
        &mut self,
        bots: &mut Bots,
        shots: &mut Shots,
        snapshot: &mut Snapshot,
        (species, climate): (&SpeciesTable, &Climate),
        cycle: &Cycle,
    ) -> Totals {
        let (shards, vectors, rules) = (bots.count(), snapshot.grid.vectors, &cycle.settings.mutation);
        let speciates = rules.speciation_percent > 0 && species.has_room(rules.max_species);
        let is_lit = climate.will_be_lit(&cycle.settings.sun);
        let obstacles = &*snapshot.obstacles;
        if cycle.clock().is_multiple_of(SpiedCells::INTERVAL) {
            self.spied_cells = SpiedCells::choose(bots);
        }
        let mut copies = snapshot.bots.open(bots);
        let writers = (&mut copies[..], snapshot.grid.open(cycle.field, bots.total(), shards));
        let listed =
            (self.early_lookers.shards(shards), self.diverged.shards(shards), self.remainders.shards(shards));
        for_each((bots.all_mut(), shots.all_mut(), writers, listed), |_, lists| {
            let (bots, shots, (copies, grid), (early_lookers, diverged, remainder)) = lists;
            early_lookers.clear();
            remainder.begin(bots.len());
            let mut task = Task {
                cycle,
                species,
                climate,
                obstacles,
                is_lit,
                speciates,
                spied_cells: self.spied_cells.clone(),
                shots,
                grid,
                early_lookers,
                diverged,
                remainder,
                stride: 0,
            };
            vectors.run(
                #[inline(always)]
                || {
                    // In a world of one shard, the DNA pass has ended with the last block, which is still in the cache.
                    for ((block, next_block), copies) in
                        bots.blocks_backwards().zip(copies.chunks_mut(BLOCK).rev())
                    {
                        task.run_block(block, next_block, copies);
                    }
                },
            );
        });
        snapshot.grid.sort();
        self.remainders.iter().map(|remainder| remainder.totals).sum()
    }

    /// Lets the diverged bots found species. They have sensed the census already, and so do that again.
    pub fn found_species(&mut self, bots: &mut Bots, species: &mut SpeciesTable, cycle: &Cycle) {
        for slot in in_id_order(&mut self.diverged, bots) {
            let Bot { identity, heredity, memory, .. } = &mut bots[slot];
            if mutation::speciate(identity, heredity, species, &cycle.settings.mutation) {
                own::sense_census(identity.species, species, memory);
            }
        }
    }
}

/// What the task of one shard works with.
struct Task<'a> {
    cycle: &'a Cycle<'a>,
    species: &'a SpeciesTable,
    climate: &'a Climate,
    obstacles: &'a ObstacleGrid,
    /// Whether the sun will shine at the end of this cycle.
    is_lit: bool,
    /// Whether a species can be founded in this cycle.
    speciates: bool,
    spied_cells: SpiedCells,
    shots: &'a mut Blocks<OwnedShot>,
    grid: GridWriter<'a>,
    early_lookers: &'a mut Vec<Slot>,
    diverged: &'a mut Vec<Slot>,
    remainder: &'a mut Remainder,
    /// How many bytes further on the next group lies.
    stride: usize,
}

impl Task<'_> {
    #[inline(always)]
    fn run_block(&mut self, block: &mut [Bot], next_block: *const Bot, copies: &mut [BotSnapshot]) {
        let last = (block.len() - 1) / GROUP;
        for (number, (group, copies)) in block.chunks_mut(GROUP).zip(copies.chunks_mut(GROUP)).enumerate() {
            self.stride = if number == last {
                next_block.addr().wrapping_sub(group.as_ptr().addr())
            } else {
                size_of_val(group)
            };
            self.run(group, copies);
        }
    }

    /// Returns a function that gives the bot at the same place in the next group, for prefetching.
    #[inline(always)]
    fn ahead(&self) -> impl Fn(&Bot) -> *const Bot + use<> {
        let stride = self.stride;
        move |bot| std::ptr::from_ref(bot).wrapping_byte_add(stride)
    }

    #[inline(always)]
    fn run(&mut self, group: &mut [Bot], copies: &mut [BotSnapshot]) {
        let (cycle, ahead) = (self.cycle, self.ahead());
        self.move_untied(group);
        for bot in group.iter_mut() {
            fetch::<{ prefetch::HEREDITY | prefetch::HISTORY }>(ahead(bot));
            if bot.is_active() {
                per_bot::act(bot, self.shots, self.climate, cycle);
            }
        }
        RadiusCache::renew::<GROUP>(group, 0..group.len());
        for bot in group.iter_mut() {
            fetch::<{ prefetch::SELF_SENSES | prefetch::TOUCH }>(ahead(bot));
            if bot.is_active() {
                self.sense(bot);
            }
        }
        for (bot, copy) in group.iter_mut().zip(copies) {
            copy.prefetch_after(GROUP, !bot.senses.is_ordinary);
            self.take_snapshot(bot, copy);
            self.remainder.finish_or_list(bot, self.is_lit, cycle);
        }
    }

    /// Takes the bots without ties from the forces to the start of the actions. Tied bots have got there already.
    #[inline(always)]
    fn move_untied(&mut self, group: &mut [Bot]) {
        let (cycle, ahead, is_untied) =
            (self.cycle, self.ahead(), |bot: &&mut Bot| bot.exists & !bot.is_tied);
        for bot in group.iter_mut().inspect(|bot| fetch::<{ prefetch::CORE }>(ahead(bot))) {
            if !bot.senses.is_ordinary {
                // Neighbours are often kin, so the bot ahead is likely to need these lines too.
                fetch::<{ prefetch::RARE }>(ahead(bot));
                fetch::<{ prefetch::RARE }>(bot);
            }
            let shooter = prefetch::only_if(bot.memory.get(Cell::SHOOT) != 0, bot);
            fetch::<{ prefetch::FIRING }>(shooter);
            fetch::<{ prefetch::INHERITANCE }>(prefetch::only_if(birth::may_inherit(bot.life.age), bot));
            if is_untied(&bot) {
                apply_deferred(bot, cycle);
            }
        }
        const STEERING: u32 =
            prefetch::HEADING | prefetch::FORCES | prefetch::SUBSTANCES | prefetch::COMMANDS;
        for bot in group.iter_mut().inspect(|bot| fetch::<STEERING>(ahead(bot))).filter(is_untied) {
            if bot.senses.has_tie_senses && tie_senses::are_due(bot.identity, bot.life.age) {
                TieSenses::NOTHING.write(&mut bot.memory);
                bot.senses.has_tie_senses = false;
            }
            if !bot.senses.is_ordinary {
                commands::obey_alone(bot.identity, &mut bot.life, &mut bot.ties, &mut bot.memory);
            }
            per_bot::steer(bot, self.shots, cycle);
        }
        for bot in group.iter_mut().filter(is_untied) {
            if per_bot::advance(bot, self.obstacles, cycle) {
                bot.leave();
            }
            Measures::default().write(bot.reserves.body, &mut bot.ties, &mut bot.memory);
        }
    }

    #[inline(always)]
    fn sense(&mut self, bot: &mut Bot) {
        per_bot::sense_self(bot, self.species, self.cycle);
        let rules = &self.cycle.settings.mutation;
        if self.speciates
            && bot.heredity.rates.enabled
            && bot.heredity.has_diverged(bot.genotype.length, rules)
        {
            self.diverged.push(bot.slot);
        }
    }

    /// Puts a bot into the snapshot, and leaves its look pending.
    #[inline(always)]
    fn take_snapshot(&mut self, bot: &mut Bot, copy: &mut BotSnapshot) {
        if !bot.exists {
            copy.id = BotId::NONE;
            return;
        }
        debug_assert!(
            !bot.senses.is_ordinary || ordinary::holds(bot),
            "{:?} is not ordinary",
            bot.identity.id
        );
        if !bot.senses.is_ordinary {
            (bot.is_tied, bot.senses.is_ordinary) = (!bot.ties.ends.is_empty(), ordinary::holds(bot));
        }
        let look = if sight::looks(bot.identity) { PendingLook::whole(bot.slot) } else { PendingLook::DONE };
        (bot.last_look, bot.senses.look) = (bot.senses.look, look);
        copy.copy(bot, &self.spied_cells);
        let spies_early = description::spied_cell(&bot.memory).is_some() & copy.spies_on.is_none();
        if (spies_early | making::is_ordered(&bot.memory)) & bot.identity.is_active() {
            self.early_lookers.push(bot.slot);
        }
        bot.enter_grid(&mut self.grid, bot.motion.position - bot.motion.origin);
        bot.is_pushed = false;
    }
}
