//! Where the bots are stored.
//!
//! Each shard holds a compact patch of the field, in the order of a space-filling curve, so that neighbours share
//! tasks and cache lines. Births, deaths and motion wear that order down, and a *regrouping* restores it.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::bot::{Bot, BotId};
use crate::math::{Vec2, within};
use crate::parallel::{Post, Sharded, Slot, fan_out};
use crate::shots::Shot;

/// A regrouping is due after so many cycles, or once one slot in so many is empty or out of order.
const REGROUPING_INTERVAL: u64 = 128;
const TOLERATED_DISORDER: usize = 3;
const SAMPLES_PER_SHARD: usize = 64;

pub(crate) struct Population {
    pub bots: Sharded<Bot>,
    /// The bots that exist, corpses included, and those that live, as the last cycle left them.
    pub existing: usize,
    pub living: usize,
    pub last_id: BotId,
    /// Whether any bot has another slot than in the latest scene, or there is none.
    pub slots_have_changed: bool,
    /// The place on the curve at which each shard but the first begins.
    borders: Vec<u64>,
    /// The number of slots after the last regrouping, and the cycles since.
    ordered: usize,
    staleness: u64,
}

/// A place on the Z-order curve. The id parts bots that share one, so that a crowd can be split.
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

/// Enough shards to keep every thread busy, and none so small that handing it over costs more than its work. Each
/// wastes up to a huge page of memory, so a large world has no more than it needs.
fn shards_for(bots: usize) -> usize {
    let threads = rayon::current_num_threads();
    let for_threads =
        if threads == 1 { 1 } else { (bots / 128).min(4 * threads).max((bots / 768).min(16 * threads)) };
    let wanted = for_threads.max((bots / 1024).min(64));
    let wanted = if wanted > threads { wanted - wanted % threads } else { wanted };
    wanted.max(bots / (Slot::MAX_INDEX / 64) + 1).min(Slot::MAX_SHARDS)
}

/// The slots that a shard of so many bots will have by the next regrouping, if about as many are born as die.
fn with_room(bots: usize) -> usize {
    bots + bots / (2 * TOLERATED_DISORDER - 1)
}

impl Population {
    /// Makes `count` bots. `locate` tells the id and the position of each, and `make` makes it.
    pub fn new(
        count: usize,
        field: Vec2,
        locate: impl Fn(usize) -> (BotId, Vec2) + Sync,
        make: impl Fn(usize) -> Bot + Sync,
    ) -> Self {
        let placed = |number| {
            let (id, position) = locate(number);
            (place(position, id, field), number)
        };
        let mut order: Vec<(u64, usize)> = (0..count).into_par_iter().map(placed).collect();
        order.par_sort_unstable();
        let shards = shards_for(count);
        let start = |shard: usize| shard * count / shards;
        let mut bots = Sharded::<Bot>::default();
        fan_out(bots.shards(shards), |shard, bots| {
            bots.reserve_exact(with_room(start(shard + 1) - start(shard)));
            let numbers = order[start(shard)..start(shard + 1)].iter().enumerate();
            bots.extend(
                numbers.map(|(index, &(_, number))| Bot { slot: Slot::new(shard, index), ..make(number) }),
            );
        });
        Self {
            existing: count,
            living: bots.items().filter(|bot| bot.is_alive()).count(),
            last_id: bots.items().map(|bot| bot.id).max().unwrap_or_default(),
            bots,
            borders: (1..shards).map(|shard| order[start(shard)].0).collect(),
            ordered: count,
            slots_have_changed: true,
            staleness: 0,
        }
    }

    pub fn next_id(&mut self) -> BotId {
        self.last_id.0 += 1;
        self.last_id
    }

    /// Puts a bot that has no parent here into the shard where it belongs.
    pub fn admit(&mut self, bot: Bot, field: Vec2) -> Slot {
        let place = place(bot.position, bot.id, field);
        let shard = self.borders.partition_point(|&border| border <= place);
        let bots = &mut self.bots.all_mut()[shard];
        let slot = Slot::new(shard, bots.len());
        (self.existing, self.living) = (self.existing + 1, self.living + usize::from(bot.is_alive()));
        bots.push(Bot { slot, ..bot });
        slot
    }

    /// Regroups if that is due. Slots change only here.
    pub fn tidy(&mut self, shots: &mut Sharded<Shot>, field: Vec2) {
        self.staleness += 1;
        let slots = self.bots.total();
        let disorder = (slots - self.existing) + (slots - self.ordered);
        if self.staleness >= REGROUPING_INTERVAL || disorder * TOLERATED_DISORDER > self.existing + 64 {
            self.regroup(shots, field);
        }
    }

    fn regroup(&mut self, shots: &mut Sharded<Shot>, field: Vec2) {
        // Borders that still part the bots fairly stay, and with them most bots.
        let (before, wanted) = (self.bots.count(), shards_for(self.existing));
        let (slots, largest) = (self.bots.total(), self.bots.iter().map(Vec::len).max().unwrap_or(0));
        if 4 * before.abs_diff(wanted) > wanted || 2 * largest * before > 3 * slots {
            self.draw_borders(wanted, field);
        }
        self.move_bots(shots, field);
        (self.ordered, self.staleness, self.slots_have_changed) = (self.existing, 0, true);
    }

    fn draw_borders(&mut self, shards: usize, field: Vec2) {
        let place = |bot: &Bot| place(bot.position, bot.id, field);
        let stride = (self.existing / (shards * SAMPLES_PER_SHARD)).max(1);
        let sampled = self.bots.all().par_iter().flat_map_iter(|bots| bots.iter().step_by(stride));
        let mut samples: Vec<u64> = sampled.filter(|bot| bot.exists()).map(place).collect();
        samples.sort_unstable();
        self.borders = (1..shards)
            .map(|shard| samples.get(shard * samples.len() / shards).copied().unwrap_or(0))
            .collect();
    }

    fn move_bots(&mut self, shots: &mut Sharded<Shot>, field: Vec2) {
        let (before, shards) = (self.bots.count(), self.borders.len() + 1);
        let place = |bot: &Bot| place(bot.position, bot.id, field);
        let (mut migrants, mut moves) = (Post::<Bot>::default(), Sharded::<AtomicU32>::default());
        let borders = &self.borders;
        fan_out(
            (self.bots.all_mut(), migrants.outboxes(before), moves.shards(before)),
            |shard, (bots, outbox, moves)| {
                moves.resize_with(bots.len(), || AtomicU32::new(Slot::NONE.to_bits()));
                outbox.reset(shards);
                let home = |bot: &Bot| {
                    let place = place(bot);
                    bot.exists().then(|| borders.partition_point(|&border| border <= place))
                };
                let homes: Vec<Option<usize>> = bots.iter().map(home).collect();
                // A box that grew would copy its bots again.
                outbox.make_room(homes.iter().flatten().copied().filter(|&home| home != shard));
                for (index, home) in homes.into_iter().enumerate().rev() {
                    match home {
                        None => drop(bots.swap_remove(index)),
                        Some(home) if home != shard => outbox.send(home, bots.swap_remove(index)),
                        Some(_) => {}
                    }
                }
            },
        );
        fan_out((self.bots.shards(shards), migrants.deliver(shards)), |shard, (bots, arrivals)| {
            let count = bots.len() + arrivals.iter().map(Vec::len).sum::<usize>();
            if bots.capacity() < with_room(count) || bots.capacity() > 3 * with_room(count) {
                let room = with_room(with_room(count));
                bots.shrink_to(room);
                let more = room - bots.len();
                bots.reserve_exact(more);
            }
            bots.extend(arrivals.into_iter().flatten());
            bots.sort_by_cached_key(place);
            for (index, bot) in bots.iter_mut().enumerate() {
                let old = std::mem::replace(&mut bot.slot, Slot::new(shard, index));
                moves[old].store(bot.slot.to_bits(), Relaxed);
            }
        });

        let follow = |slot: &mut Slot| {
            *slot = slot.some().map_or(Slot::NONE, |old| Slot::from_bits(moves[old].load(Relaxed)))
        };
        let mut post = Post::<Shot>::default();
        let senders = shots.count();
        fan_out((shots.all_mut(), post.outboxes(senders)), |shard, (shots, outbox)| {
            outbox.reset(shards);
            for mut shot in shots.drain(..) {
                follow(&mut shot.owner_slot);
                outbox.send(shot.owner_slot.some().map_or(shard % shards, Slot::shard), shot);
            }
        });
        fan_out(
            (self.bots.all_mut(), shots.shards(shards), post.deliver(shards)),
            |_, (bots, shots, arrivals)| {
                shots.extend(arrivals.into_iter().flatten());
                for bot in bots.iter_mut() {
                    follow(&mut bot.parent_slot);
                    bot.ties.iter_mut().for_each(|tie| follow(&mut tie.partner));
                }
            },
        );
    }
}
