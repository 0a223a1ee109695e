//! The shots phase. All hits are found first, and then applied victim by victim. Returned shots get a second round.

use darwinjit_runtime::prefetch_whole;
use smallvec::SmallVec;

use super::{Terrain, per_bot};
use crate::fast::bot::{Bot, Bots, OwnedShot, Shots, watched};
use crate::fast::broad_phase::BroadPhase;
use crate::fast::ordinary;
use crate::fast::parallel::{
    BLOCK, Blocks, FEW, Mailboxes, Outbox, PerShard, Sharded, Slot, for_each, for_each_if,
};
use crate::fast::prefetch::{self, fetch};
use crate::fast::radius::RadiusCache;
use crate::fast::space::{BATCH, Candidate, Grid, GridSearch, ObstacleGrid, Paths, Queries, Vectors};
use crate::math::bits;
use crate::rules::Cycle;
use crate::rules::plants::Totals;
use crate::rules::random::{Dice, Purpose};
use crate::rules::shots::hits::{self, Hit, victim};
use crate::state::{Attacker, BotId, Shot};

/// A shot on its way to the shard of its victim.
struct Arrival {
    victim: Slot,
    owner: Slot,
    time: f64,
    shot: Shot,
}

/// How many hits ahead of its work a task prefetches their shots.
const AHEAD: usize = 6;
/// What a hit reads and writes of its victim, as a rule.
const STRUCK: u32 = prefetch::MOTION
    | prefetch::RESERVES
    | prefetch::HEADING
    | prefetch::HISTORY
    | prefetch::DEEDS
    | prefetch::ATTACKER
    | prefetch::SUBSTANCES
    | prefetch::TOUCH;

impl Arrival {
    #[inline(always)]
    fn strike(
        &self,
        bot: &mut Bot,
        number: u32,
        dice: &mut Dice,
        returned: &mut Blocks<OwnedShot>,
        cycle: &Cycle,
    ) -> Option<Credit> {
        let &Self { ref shot, owner, time, .. } = self;
        let impact = hits::strike(victim!(bot, watched!(bot)), Hit { shot, time, number }, dice, cycle);
        bot.senses.is_ordinary &= ordinary::survives(shot, &bot.substances);
        per_bot::send(impact.returned, bot.slot, returned);
        if bot.behaviour.attacker.is_some_and(|Attacker { id, .. }| id == shot.serial.owner) {
            bot.attacker = owner;
        }
        let (is_aimed, has_killed) = (shot.is_aimed(), impact.killed);
        ((is_aimed || has_killed) && owner != Slot::NONE).then_some(Credit { owner, is_aimed, has_killed })
    }
}

/// What the owner of a shot that has hit is to be credited with.
#[derive(Clone, Copy)]
struct Credit {
    owner: Slot,
    is_aimed: bool,
    has_killed: bool,
}

fn give_credits(credits: &[Credit], shard: &mut Blocks<Bot>) {
    for credits in credits.chunks(BATCH) {
        credits.iter().for_each(|credit| fetch::<{ prefetch::DEEDS }>(&shard[credit.owner.index()]));
        for &Credit { owner, is_aimed, has_killed } in credits {
            let Bot { life, behaviour, memory, .. } = &mut shard[owner.index()];
            hits::credit((is_aimed, has_killed), life, &mut behaviour.recent, memory);
        }
    }
}

#[derive(Default)]
pub(in crate::fast) struct Shooting {
    hits: Mailboxes<Arrival>,
    returned: Shots,
    credits: Mailboxes<Credit>,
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
            let flight = Flight { bots, grids, vectors: snapshot.grid.vectors, obstacles, cycle };
            let is_many = self.returned.total() > FEW;
            let lists = (shots.all_mut(), self.returned.all_mut(), self.hits.outboxes(shards));
            for_each_if(is_many, lists, |_, (shots, returned, hits)| {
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
        for_each_if(hits.total() > FEW, lists, |shard, (bots, returned, credits, victims)| {
            credits.reset(shards);
            let mut queue = SmallVec::<[(Slot, &Arrival); 256]>::new();
            hits.bundles(shard).for_each(|hits| queue.extend(hits.iter().map(|hit| (hit.victim, hit))));
            queue.sort_unstable_by_key(|&(victim, _)| victim);
            let first = victims.len();
            victims.extend(queue.chunk_by(|a, b| a.0 == b.0).map(|hits| hits[0].0));
            // Most owners are in the shard of their victims, and are credited as soon as that has had all its hits.
            let mut own_credits = SmallVec::<[Credit; 256]>::new();
            let mut rest = &mut queue[..];
            for (place, victim) in victims[first..].iter().enumerate() {
                prefetch::fetch_listed::<STRUCK>(&victims[first..], place, bots);
                let count = rest.iter().take_while(|hit| hit.0 == *victim).count();
                rest.iter().skip(AHEAD).take(count).for_each(|&(_, arrival)| prefetch_whole(arrival));
                let hits = rest.split_off_mut(..count).unwrap_or_default();
                hits.sort_unstable_by_key(|(_, arrival)| arrival.shot.serial);
                let bot = &mut bots[victim.index()];
                let mut dice = cycle.chance.dice(bot.identity.id, round);
                for (number, (_, arrival)) in (0..).zip(hits) {
                    match arrival.strike(bot, number, &mut dice, returned, cycle) {
                        Some(credit) if credit.owner.shard() == shard => own_credits.push(credit),
                        Some(credit) => credits.send(credit.owner.shard(), credit),
                        None => {}
                    }
                }
            }
            give_credits(&own_credits, bots);
            for victims in victims[first..].chunks(BATCH) {
                RadiusCache::renew::<BATCH>(&mut **bots, victims.iter().map(|slot| slot.index()));
            }
        });
        if !self.credits.is_empty() {
            for_each_if(self.credits.total() > FEW, bots.all_mut(), |shard, bots| {
                self.credits.bundles(shard).for_each(|credits| give_credits(credits, bots));
            });
        }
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
        if shots.len() == 0 {
            return Totals::default();
        }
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
            // The last shots will take the places of those that end.
            (shots.len().saturating_sub(AHEAD)..shots.len()).for_each(|last| prefetch_whole(&shots[last]));
            let batch = shots.run_mut(first, BATCH);
            paths.clear();
            for (place, owned) in batch.iter_mut().enumerate() {
                prefetch_whole(next_batch.wrapping_add(place));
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
