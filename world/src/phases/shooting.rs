//! The shots phase: all hits are found first, and then applied victim by victim. Returned shots get a second round.

use darwinjit_runtime::prefetch;

use super::Whereabouts;
use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::parallel::{FEW, Outbox, PerShard, Post, Sharded, Slot, fan_out, fan_out_if};
use crate::plants::Tally;
use crate::random::Purpose;
use crate::scenery::{Obstacle, Scenery};
use crate::senses::Scene;
use crate::shots::{Kind, Meeting, Shot, strike};
use crate::space::{BATCH, Candidate, Grid, Paths, Probes, Sieve};

struct Hit {
    victim: Slot,
    time: f64,
    shot: Shot,
}

#[derive(Default)]
pub(crate) struct Shooting {
    hits: Post<Hit>,
    returned: Sharded<Shot>,
    /// The owners that have killed.
    kills: Post<Slot>,
    energies: PerShard<Tally>,
    /// The bots that were hit in this cycle, some of them twice.
    pub victims: Sharded<Slot>,
}

impl Shooting {
    /// Gives the energy that was in flight.
    pub fn run(
        &mut self,
        shots: &mut Sharded<Shot>,
        bots: &mut Sharded<Bot>,
        whereabouts: &mut Whereabouts,
        (scenery, scene): (&Scenery, &Scene),
        cycle: &Cycle,
    ) -> Tally {
        let (shards, obstacles) = (bots.count(), &scenery.obstacles);
        self.victims.shards(shards).iter_mut().for_each(|victims| victims.clear());
        if !shots.any() {
            return Tally::default();
        }
        whereabouts.gather_strays(bots, cycle.field);
        let targets = [Some(whereabouts.settled(scene)), whereabouts.stray_grid()];
        let course = Course { bots, targets, obstacles, cycle };
        let lists = (shots.all_mut(), self.hits.outboxes(shards), self.energies.shards(shards));
        fan_out(lists, |_, (shots, hits, energy)| energy.0 = course.fly(shots, hits));

        if !self.hits.is_empty() {
            self.apply(bots, Purpose::FirstHits, cycle);
            if !self.kills.is_empty() {
                self.credit_kills(bots);
            }
            let course = Course { bots, targets, obstacles, cycle };
            fan_out(
                (shots.all_mut(), self.returned.all_mut(), self.hits.outboxes(shards)),
                |_, (shots, returned, hits)| {
                    course.fly(returned, hits);
                    shots.append(returned);
                },
            );
        }
        if !self.hits.is_empty() {
            self.apply(bots, Purpose::ReturnedHits, cycle);
        }
        self.energies.iter().copied().sum()
    }

    fn apply(&mut self, bots: &mut Sharded<Bot>, round: Purpose, cycle: &Cycle) {
        let (shards, hits) = (bots.count(), &self.hits);
        let lists = (
            bots.all_mut(),
            self.returned.shards(shards),
            self.kills.outboxes(shards),
            self.victims.all_mut(),
        );
        fan_out(lists, |shard, (bots, returned, kills, victims)| {
            kills.reset(shards);
            let mut queue: Vec<(Slot, &Hit)> = hits.inbox(shard).map(|hit| (hit.victim, hit)).collect();
            queue.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.shot.serial.cmp(&b.1.shot.serial)));
            const STRUCK: u32 = lines::CORE | lines::SUBSTANCES | lines::TOUCH;
            queue.iter().for_each(|(victim, _)| lines::fetch::<STRUCK>(&bots[victim.index()]));
            for hits in queue.chunk_by(|a, b| a.0 == b.0) {
                let victim = &mut bots[hits[0].0.index()];
                victims.push(victim.slot);
                let mut dice = cycle.chance.dice(victim.id, round);
                for (number, (_, Hit { shot, time, .. })) in (0..).zip(hits) {
                    let impact = strike(victim, shot, *time, number, cycle, &mut dice);
                    returned.extend(impact.returned);
                    if let Some(owner) = shot.owner_slot.some().filter(|_| impact.killed) {
                        kills.send(owner.shard(), owner);
                    }
                }
            }
        });
    }

    fn credit_kills(&self, bots: &mut Sharded<Bot>) {
        fan_out_if(self.kills.total() > 4 * FEW, bots.all_mut(), |shard, bots| {
            self.kills.inbox(shard).for_each(|owner| bots[owner.index()].add_kill())
        });
    }
}

/// What shots fly through.
struct Course<'a> {
    bots: &'a Sharded<Bot>,
    targets: [Option<&'a Grid>; 2],
    obstacles: &'a [Obstacle],
    cycle: &'a Cycle<'a>,
}

impl Course<'_> {
    /// Takes each shot one step, and gives the energy that they carried. It goes from the last shot to the first,
    /// so that one that ends can leave its place to the last.
    fn fly(&self, shots: &mut Vec<Shot>, hits: &mut Outbox<Hit>) -> Tally {
        hits.reset(self.bots.count());
        Sieve::lend(|sieve| self.fly_through(sieve, shots, hits))
    }

    fn fly_through(&self, sieve: &mut Sieve, shots: &mut Vec<Shot>, hits: &mut Outbox<Hit>) -> Tally {
        let (mut energy, mut paths) = (Tally::default(), Probes::<Paths>::default());
        for first in (0..shots.len()).step_by(BATCH).rev() {
            let end = shots.len().min(first + BATCH);
            paths.clear();
            for shot in &mut shots[first..end] {
                let earlier = std::ptr::from_ref(shot).wrapping_sub(BATCH);
                prefetch(earlier);
                prefetch(earlier.wrapping_byte_add(64));
                shot.meet_edges(self.cycle);
                paths.push(shot.position, shot.velocity, shot.owner_slot);
                energy += Tally::energy(if matches!(shot.kind, Kind::Energy) { shot.value } else { 0.0 });
            }
            sieve.gather(self.targets.into_iter().flatten(), &mut paths);
            sieve
                .candidates()
                .for_each(|found| lines::fetch::<{ lines::PLACE | lines::FOOD }>(&self.bots[found.slot]));
            let mut meetings = [Meeting::NONE; BATCH];
            for Candidate { probe, slot } in sieve.candidates() {
                meetings[probe].consider(&shots[first + probe], &self.bots[slot]);
            }
            for index in (first..end).rev() {
                let Meeting { victim, time, .. } = meetings[index - first];
                if victim != Slot::NONE {
                    hits.send(victim.shard(), Hit { victim, time, shot: shots.swap_remove(index) });
                } else if !shots[index].advance(self.obstacles, self.cycle) {
                    shots.swap_remove(index);
                }
            }
        }
        energy
    }
}
