//! Where the bots are stored.
//!
//! Each shard holds a compact patch of the field, in the order of a space-filling curve, so that neighbours share
//! tasks and cache lines. A dead bot leaves an empty slot, a child goes to the end of its parent's shard, and bots move.
//! All that wears the order down, and a *rebalancing* restores it from time to time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use rayon::prelude::*;

use super::bot::{Bot, Bots, OwnedShot, Shots};
use super::parallel::{Blocks, Partition, Sharded, Slot, for_each};
use super::prefetch;
use crate::math::{Vec2, within};
use crate::state::{self, BotId, BotSource, Shot};

/// A rebalancing is due after so many cycles, or once one slot in so many is empty or out of order.
const REBALANCING_INTERVAL: u64 = 128;
const TOLERATED_DISORDER: usize = 3;
/// Bots change shards in at most so many waves, since a bot on its way takes memory twice.
const WAVES: usize = 6;
const SAMPLES_PER_SHARD: usize = 64;

pub(crate) struct Population {
    pub bots: Bots,
    /// The bots that exist, corpses included, and those that live, as the last cycle left them.
    pub existing: usize,
    pub living: usize,
    /// Whether any bot has another slot than in the latest snapshot, or there is none.
    pub slots_have_changed: bool,
    /// The place on the curve at which each shard but the first begins.
    borders: Vec<u64>,
    /// The number of slots after the last rebalancing, and the cycles since.
    ordered: usize,
    staleness: u64,
}

/// A place on the Z-order curve. The id tells apart bots at the same place, so that a crowd can be split.
fn place(position: Vec2, id: BotId, field: Vec2) -> u64 {
    let scale = f64::from(u16::MAX) / field.x.max(field.y);
    let spread = |value: f64| {
        let bits = within(value * scale, 0.0, u16::MAX.into()) as u32;
        let bits = (bits | bits << 8) & 0x00ff_00ff;
        let bits = (bits | bits << 4) & 0x0f0f_0f0f;
        let bits = (bits | bits << 2) & 0x3333_3333;
        (bits | bits << 1) & 0x5555_5555
    };
    u64::from(spread(position.x) | spread(position.y) << 1) << 32 | id.0 & u64::from(u32::MAX)
}

impl Population {
    /// Gives every bot a slot, and puts every shot into the shard of its owner.
    pub fn new(source: &impl BotSource, shots: Vec<Shot>, field: Vec2) -> (Self, Shots) {
        let placed = |number| {
            let (id, position) = source.locate(number);
            (place(position, id, field), number)
        };
        let mut order: Vec<(u64, usize)> = (0..source.count()).into_par_iter().map(placed).collect();
        order.par_sort_unstable();
        let (count, partition) = (order.len(), Partition::of(order.len()));
        let (shards, start) = (partition.shards, |shard| partition.start(shard, count));
        let mut bots = Bots::default();
        for_each(bots.shards(shards), |shard, bots| {
            let numbers = order[start(shard)..start(shard + 1)].iter().enumerate();
            bots.extend(
                numbers.map(|(index, &(_, number))| Bot::new(source.make(number), Slot::new(shard, index))),
            );
        });

        let mut slots: Vec<(BotId, Slot)> = bots.items().map(|bot| (bot.identity.id, bot.slot)).collect();
        slots.par_sort_unstable();
        let slot_of =
            |id| slots.binary_search_by_key(&id, |&(id, _)| id).map_or(Slot::NONE, |place| slots[place].1);
        for_each(bots.all_mut(), |_, bots| bots.iter_mut().for_each(|bot| bot.find_relations(slot_of)));
        let mut owned = Shots::default();
        let lists = owned.shards(shards);
        for (number, shot) in shots.into_iter().enumerate() {
            let owner = slot_of(shot.serial.owner);
            lists[owner.some().map_or(number % shards, Slot::shard)].push(OwnedShot { shot, owner });
        }
        let population = Self {
            existing: count,
            living: bots.items().filter(|bot| bot.is_alive()).count(),
            bots,
            borders: (1..shards).map(|shard| order[start(shard)].0).collect(),
            ordered: count,
            slots_have_changed: true,
            staleness: 0,
        };
        (population, owned)
    }

    /// Puts a bot that was not born here into the shard where it belongs. Its relations are the caller's to find.
    pub fn admit(&mut self, bot: state::Bot, field: Vec2) -> Slot {
        let place = place(bot.motion.position, bot.identity.id, field);
        let shard = self.borders.partition_point(|&border| border <= place);
        let bots = &mut self.bots.all_mut()[shard];
        let slot = Slot::new(shard, bots.len());
        (self.existing, self.living) =
            (self.existing + 1, self.living + usize::from(bot.identity.is_alive()));
        bots.push(Bot::new(bot, slot));
        slot
    }

    /// Rebalances if that is due. Slots change only here.
    pub fn rebalance_if_due(&mut self, shots: &mut Shots, field: Vec2) {
        self.staleness += 1;
        let slots = self.bots.total();
        let disorder = (slots - self.existing) + (slots - self.ordered);
        if self.staleness >= REBALANCING_INTERVAL || disorder * TOLERATED_DISORDER > self.existing + 64 {
            self.rebalance(shots, field);
        }
    }

    fn rebalance(&mut self, shots: &mut Shots, field: Vec2) {
        // Borders that still divide the bots fairly stay, and with them most bots.
        let (before, wanted) = (self.bots.count(), Partition::of(self.existing).shards);
        if 4 * before.abs_diff(wanted) > wanted
            || !Partition::new(before).tolerates(self.bots.iter().map(Blocks::len))
        {
            self.draw_borders(wanted, field);
        }
        self.move_bots(shots, field);
        (self.ordered, self.staleness, self.slots_have_changed) = (self.existing, 0, true);
    }

    fn draw_borders(&mut self, shards: usize, field: Vec2) {
        let place = |bot: &Bot| place(bot.motion.position, bot.identity.id, field);
        let stride = (self.existing / (shards * SAMPLES_PER_SHARD)).max(1);
        let mut samples = Sharded::<u64>::default();
        for_each((self.bots.all(), samples.shards(self.bots.count())), |_, (bots, samples)| {
            let sampled = (0..bots.len()).step_by(stride).map(|index| &bots[index]);
            samples.extend(sampled.filter(|bot| bot.exists).map(place));
        });
        let mut samples: Vec<u64> = samples.drain().collect();
        samples.sort_unstable();
        let starts = (1..shards).map(|shard| Partition::new(shards).start(shard, samples.len()));
        self.borders = starts.map(|start| samples.get(start).copied().unwrap_or(0)).collect();
    }

    /// Drops the empty slots, and takes bots to the shards whose patches they are in. With three waves left, a shard
    /// gives up about a third of its bots at most. Returns whether any shard has had to hold bots back.
    fn exchange_bots(&mut self, waves_left: usize, field: Vec2) -> bool {
        let (borders, shards, are_left) = (&self.borders, self.bots.count(), AtomicBool::new(false));
        let mut leaving = Sharded::<(usize, Box<Bot>)>::default();
        for_each((self.bots.all_mut(), leaving.shards(shards)), |shard, (bots, leaving)| {
            let home = |bot: &Bot| {
                prefetch::fetch_after::<{ prefetch::PLACE }>(bot);
                let place = place(bot.motion.position, bot.identity.id, field);
                bot.exists.then(|| borders.partition_point(|&border| border <= place))
            };
            let homes: Vec<Option<usize>> = bots.iter().map(home).collect();
            let most = bots.len() / waves_left + 64;
            for (index, home) in homes.into_iter().enumerate().rev() {
                match home {
                    None => drop(bots.swap_remove(index)),
                    Some(home) if home == shard => {}
                    Some(_) if leaving.len() == most => are_left.store(true, Relaxed),
                    Some(home) => leaving.push((home, Box::new(bots.swap_remove(index)))),
                }
            }
        });
        let mut arriving = Sharded::default();
        let lists = arriving.shards(shards);
        leaving.drain().for_each(|(home, bot)| lists[home].push(bot));
        for_each((self.bots.all_mut(), lists), |_, (bots, arriving)| {
            bots.extend(arriving.drain(..).map(|bot| *bot))
        });
        are_left.into_inner()
    }

    fn move_bots(&mut self, shots: &mut Shots, field: Vec2) {
        let (before, shards, mut moves) =
            (self.bots.count(), self.borders.len() + 1, Sharded::<AtomicU32>::default());
        for_each((self.bots.all(), moves.shards(before)), |_, (bots, moves)| {
            moves.resize_with(bots.len(), || AtomicU32::new(Slot::NONE.to_bits()));
        });
        self.bots.shards(before.max(shards));
        let mut waves_left = WAVES;
        while self.exchange_bots(waves_left, field) {
            waves_left -= 1;
        }
        for_each(self.bots.shards(shards), |shard, bots| {
            bots.sort_by_key(|bot| place(bot.motion.position, bot.identity.id, field));
            for (index, bot) in bots.iter_mut().enumerate() {
                let old = std::mem::replace(&mut bot.slot, Slot::new(shard, index));
                moves[old].store(bot.slot.to_bits(), Relaxed);
            }
        });

        // A shot can fly in any shard, and soon ends. So it stays where it is, unless that shard goes.
        for gone in shards..shots.count() {
            let homeless = std::mem::take(&mut *shots.all_mut()[gone]);
            shots.all_mut()[gone % shards].extend(homeless);
        }
        let follow = |slot: &mut Slot| {
            *slot = slot.some().map_or(Slot::NONE, |old| Slot::from_bits(moves[old].load(Relaxed)))
        };
        for_each((self.bots.all_mut(), shots.shards(shards)), |_, (bots, shots)| {
            shots.iter_mut().for_each(|shot| follow(&mut shot.owner));
            for bot in prefetch::stream::<{ prefetch::FORCES | prefetch::PARTNERS }>(bots) {
                follow(&mut bot.parent_slot);
                bot.partners.iter_mut().for_each(follow);
            }
        });
    }
}
