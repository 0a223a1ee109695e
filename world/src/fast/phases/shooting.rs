//! The shots phase. All hits are found first, and then applied victim by victim. Returned shots get a second round.

use darwinjit_runtime::prefetch as prefetch_line;

use super::{Terrain, per_bot};
use crate::fast::bot::{Bot, Bots, OwnedShot, Shots, watched};
use crate::fast::broad_phase::BroadPhase;
use crate::fast::parallel::{
    BLOCK, Blocks, FEW, Mailboxes, Outbox, PerShard, Sharded, Slot, for_each, for_each_if,
};
use crate::fast::prefetch::{self, fetch};
use crate::fast::space::{BATCH, Candidate, Grid, GridSearch, ObstacleGrid, Paths, Queries, Vectors};
use crate::math::bits;
use crate::rules::Cycle;
use crate::rules::plants::Totals;
use crate::rules::random::Purpose;
use crate::rules::shots::hits::{self, Hit, victim};
use crate::state::{BotId, Shot};

/// A shot on its way to the shard of its victim.
struct Arrival {
    victim: Slot,
    owner: Slot,
    time: f64,
    shot: Shot,
}

#[derive(Default)]
pub(in crate::fast) struct Shooting {
    hits: Mailboxes<Arrival>,
    returned: Shots,
    /// The owner of each shot that has hit, with whether it had aimed that and whether it has killed.
    credits: Mailboxes<(Slot, (bool, bool))>,
    energies: PerShard<Totals>,
    /// The bots that were hit in this cycle. One that was hit in both rounds is listed twice.
    pub victims: Sharded<Slot>,
}

impl Shooting {
    /// Returns the energy that was in flight.
    pub fn run(
        &mut self,
        shots: &mut Shots,
        bots: &mut Bots,
        broad_phase: &mut BroadPhase,
        Terrain { snapshot, obstacles, .. }: Terrain,
        cycle: &Cycle,
    ) -> Totals {
        let shards = bots.count();
        self.victims.shards(shards).iter_mut().for_each(|victims| victims.clear());
        if !shots.any() {
            return Totals::default();
        }
        broad_phase.gather_displaced(bots, cycle.field);
        let grids = [Some(broad_phase.main_grid(snapshot)), broad_phase.displaced_grid()];
        let flight = Flight { bots, grids, vectors: snapshot.grid.vectors, obstacles, cycle };
        let lists = (shots.all_mut(), self.hits.outboxes(shards), self.energies.shards(shards));
        for_each(lists, |_, (shots, hits, energy)| **energy = flight.step(shots, hits));

        if !self.hits.is_empty() {
            self.apply(bots, Purpose::FirstHits, cycle);
            if !self.credits.is_empty() {
                self.credit_owners(bots);
            }
            let flight = Flight { bots, grids, vectors: snapshot.grid.vectors, obstacles, cycle };
            let lists = (shots.all_mut(), self.returned.all_mut(), self.hits.outboxes(shards));
            for_each(lists, |_, (shots, returned, hits)| {
                flight.step(returned, hits);
                shots.extend(std::iter::from_fn(|| returned.pop()));
            });
        }
        if !self.hits.is_empty() {
            self.apply(bots, Purpose::ReturnedHits, cycle);
        }
        self.energies.iter().copied().sum()
    }

    fn apply(&mut self, bots: &mut Bots, round: Purpose, cycle: &Cycle) {
        let (shards, hits) = (bots.count(), &self.hits);
        let lists = (
            bots.all_mut(),
            self.returned.shards(shards),
            self.credits.outboxes(shards),
            self.victims.all_mut(),
        );
        for_each(lists, |shard, (bots, returned, credits, victims)| {
            credits.reset(shards);
            let mut queue: Vec<(Slot, &Arrival)> = hits.inbox(shard).map(|hit| (hit.victim, hit)).collect();
            queue.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.shot.serial.cmp(&b.1.shot.serial)));
            const STRUCK: u32 = prefetch::MOTION
                | prefetch::RESERVES
                | prefetch::HEADING
                | prefetch::HISTORY
                | prefetch::ATTACKER
                | prefetch::SUBSTANCES
                | prefetch::TOUCH;
            queue.iter().for_each(|(victim, _)| fetch::<STRUCK>(&bots[victim.index()]));
            for hits in queue.chunk_by(|a, b| a.0 == b.0) {
                let bot = &mut bots[hits[0].0.index()];
                victims.push(bot.slot);
                let mut dice = cycle.chance.dice(bot.identity.id, round);
                for (number, &(_, &Arrival { ref shot, owner, time, .. })) in (0..).zip(hits) {
                    let impact = hits::strike(
                        victim!(bot, watched!(bot)),
                        Hit { shot, time, number },
                        &mut dice,
                        cycle,
                    );
                    per_bot::send(impact.returned, bot.slot, returned);
                    if bot.behaviour.attacker.is_some_and(|attacker| attacker.id == shot.serial.owner) {
                        bot.attacker = owner;
                    }
                    if (shot.is_aimed() || impact.killed) && owner != Slot::NONE {
                        credits.send(owner.shard(), (owner, (shot.is_aimed(), impact.killed)));
                    }
                }
            }
        });
    }

    fn credit_owners(&self, bots: &mut Bots) {
        for_each_if(self.credits.total() > 4 * FEW, bots.all_mut(), |shard, bots| {
            self.credits
                .inbox(shard)
                .for_each(|(owner, _)| fetch::<{ prefetch::DEEDS }>(&bots[owner.index()]));
            for &(owner, deeds) in self.credits.inbox(shard) {
                let Bot { life, behaviour, memory, .. } = &mut bots[owner.index()];
                hits::credit(deeds, life, &mut behaviour.recent, memory);
            }
        });
    }
}

/// The bot that a shot meets first, of those considered so far.
#[derive(Clone, Copy)]
pub(in crate::fast) struct Meeting {
    pub victim: Slot,
    pub time: f64,
    id: BotId,
}

impl Meeting {
    pub const NONE: Self = Self { victim: Slot::NONE, time: f64::INFINITY, id: BotId::NONE };

    #[inline(always)]
    pub fn consider(&mut self, shot: &Shot, bot: &Bot) {
        if let Some(time) = shot.meets(&bot.identity, &bot.motion, &bot.life)
            && (time, bot.identity.id) < (self.time, self.id)
            && bot.exists
        {
            *self = Self { victim: bot.slot, time, id: bot.identity.id };
        }
    }
}

/// What shots fly through.
struct Flight<'a> {
    bots: &'a Bots,
    grids: [Option<&'a Grid>; 2],
    vectors: Vectors,
    obstacles: &'a ObstacleGrid,
    cycle: &'a Cycle<'a>,
}

impl Flight<'_> {
    /// Takes each shot one step, and returns the energy that they carried.
    fn step(&self, shots: &mut Blocks<OwnedShot>, hits: &mut Outbox<Arrival>) -> Totals {
        hits.reset(self.bots.count());
        GridSearch::with_scratch(|search| {
            self.vectors.run(
                #[inline(always)]
                || self.step_with(search, shots, hits),
            )
        })
    }

    /// It goes from the last shot to the first, so that one that ends can leave its place to the last.
    #[inline(always)]
    fn step_with(
        &self,
        search: &mut GridSearch,
        shots: &mut Blocks<OwnedShot>,
        hits: &mut Outbox<Arrival>,
    ) -> Totals {
        let (mut energy, mut paths) = (Totals::default(), Queries::<Paths>::default());
        for first in (0..shots.len()).step_by(BATCH).rev() {
            const { assert!(BLOCK.is_multiple_of(BATCH)) };
            let next_batch = std::ptr::from_ref(&shots[first.saturating_sub(BATCH)]);
            let batch = shots.run_mut(first, BATCH);
            paths.clear();
            for (place, owned) in batch.iter_mut().enumerate() {
                let earlier = next_batch.wrapping_add(place);
                prefetch_line(earlier);
                prefetch_line(earlier.wrapping_byte_add(64));
                owned.shot.meet_edges(self.cycle);
                paths.push(owned.shot.position, owned.shot.velocity, owned.owner);
                energy += Totals::energy_of_shot(&owned.shot);
            }
            search.gather(self.grids.into_iter().flatten(), &mut paths);
            search.candidates().for_each(|found| fetch::<{ prefetch::MOTION }>(&self.bots[found.slot]));
            let mut meetings = [Meeting::NONE; BATCH];
            for Candidate { query, slot } in search.candidates() {
                meetings[query].consider(&batch[query].shot, &self.bots[slot]);
            }
            let mut ended = 0_u32;
            for (place, (owned, meeting)) in batch.iter_mut().zip(&meetings).enumerate() {
                ended |= u32::from(
                    meeting.victim != Slot::NONE || !owned.shot.advance(self.obstacles, self.cycle),
                ) << place;
            }
            for place in bits(ended.reverse_bits()).map(|mirrored| BATCH - 1 - mirrored) {
                let Meeting { victim, time, .. } = meetings[place];
                if victim == Slot::NONE {
                    shots.swap_remove(first + place);
                } else {
                    let OwnedShot { shot, owner } = shots.swap_remove(first + place);
                    hits.send(victim.shard(), Arrival { victim, owner, time, shot });
                }
            }
        }
        energy
    }
}
