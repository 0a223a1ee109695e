//! The shots phase: all hits are found first, and then applied victim by victim. Returned shots get a second round.

use darwinjit_runtime::prefetch;
use fearless_simd::Simd;

use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::parallel::{Outbox, PerShard, Post, Sharded, Slot, fan_out};
use crate::plants::Tally;
use crate::random::Purpose;
use crate::scenery::Obstacle;
use crate::shots::{Kind, Shot, first_hit, strike};
use crate::space::{Grid, Sieve, sifting};

/// So many shots find their candidates, which are then on their way from memory when the shots test them.
const VOLLEY: usize = 48;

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
}

impl Shooting {
    /// `targets` has been given every bot's sweep. Gives the energy that was in flight.
    pub fn run(
        &mut self,
        shots: &mut Sharded<Shot>,
        bots: &mut Sharded<Bot>,
        targets: &mut Grid,
        obstacles: &[Obstacle],
        cycle: &Cycle,
    ) -> Tally {
        targets.sort();
        let (shards, targets) = (bots.count(), &*targets);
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
        let lists = (bots.all_mut(), self.returned.shards(shards), self.kills.outboxes(shards));
        fan_out(lists, |shard, (bots, returned, kills)| {
            kills.reset(shards);
            let mut queue: Vec<(Slot, &Hit)> = hits.inbox(shard).map(|hit| (hit.victim, hit)).collect();
            queue.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| a.1.shot.serial.cmp(&b.1.shot.serial)));
            const STRUCK: u32 = lines::CORE | lines::SUBSTANCES | lines::TOUCH;
            queue.iter().for_each(|(victim, _)| lines::fetch::<STRUCK>(&bots[victim.index()]));
            for hits in queue.chunk_by(|a, b| a.0 == b.0) {
                let victim = &mut bots[hits[0].0.index()];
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
        fan_out(bots.all_mut(), |shard, bots| {
            self.kills.inbox(shard).for_each(|owner| bots[owner.index()].add_kill())
        });
    }
}

/// What shots fly through.
struct Course<'a> {
    bots: &'a Sharded<Bot>,
    targets: &'a Grid,
    obstacles: &'a [Obstacle],
    cycle: &'a Cycle<'a>,
}

impl Course<'_> {
    /// Takes each shot one step, and gives the energy that they carried.
    fn fly(&self, shots: &mut Vec<Shot>, hits: &mut Outbox<Hit>) -> Tally {
        hits.reset(self.bots.count());
        sifting!(self.targets, sieve => self.fly_with(sieve, shots, hits))
    }

    /// Goes from the last shot to the first, so that one that ends can leave its place to the last.
    #[inline(always)]
    fn fly_with<S: Simd>(&self, sieve: Sieve<S>, shots: &mut Vec<Shot>, hits: &mut Outbox<Hit>) -> Tally {
        let (mut energy, mut candidates) = (Tally::default(), Vec::with_capacity(2 * VOLLEY));
        for first in (0..shots.len()).step_by(VOLLEY).rev() {
            let volley = first..shots.len().min(first + VOLLEY);
            let mut starts = [0; VOLLEY + 1];
            candidates.clear();
            for (shot, end) in shots[volley.clone()].iter_mut().zip(&mut starts[1..]) {
                shot.meet_edges(self.cycle);
                sieve.along(
                    shot.position,
                    shot.velocity,
                    #[inline(always)]
                    |slot| {
                        if slot != shot.owner_slot {
                            lines::fetch::<{ lines::PLACE | lines::FOOD }>(&self.bots[slot]);
                            candidates.push(slot);
                        }
                    },
                );
                *end = candidates.len();
            }
            for index in volley.rev() {
                let shot = &mut shots[index];
                prefetch(std::ptr::from_ref(shot).wrapping_sub(VOLLEY));
                if matches!(shot.kind, Kind::Energy) {
                    energy += Tally::energy(shot.value);
                }
                if let Some((victim, time)) =
                    first_hit(shot, self.bots, &candidates[starts[index - first]..starts[index - first + 1]])
                {
                    hits.send(victim.shard(), Hit { victim, time, shot: shots.swap_remove(index) });
                } else if !shot.advance(self.obstacles, self.cycle) {
                    shots.swap_remove(index);
                }
            }
        }
        energy
    }
}
