//! Births: birthplaces are tested in parallel, accepted in order of the parents' ids, and children built in parallel.

use darwinjit_runtime::mix;
use smallvec::SmallVec;

use super::in_id_order;
use crate::bot::{Bot, BotId};
use crate::cycle::Cycle;
use crate::genetics;
use crate::math::{Vec2, max};
use crate::parallel::{FEW, PerShard, Sharded, Slot, fan_out_if};
use crate::plants::Tally;
use crate::population::Population;
use crate::reproduction::{self, Birthplace, Request};
use crate::senses::Scene;
use crate::space::{BATCH, Candidate, Probes, Sieve, Squares};
use crate::species::Register;

#[derive(Clone, Copy)]
struct Attempt {
    parent: BotId,
    slot: Slot,
    request: Request,
    place: Birthplace,
    too_distant: bool,
}

#[derive(Default)]
pub(crate) struct Births {
    passed: Sharded<Attempt>,
    queue: Vec<Attempt>,
    cradles: Cradles,
    accepted: Sharded<(Attempt, BotId)>,
    diverged: Sharded<Slot>,
    tallies: PerShard<Tally>,
}

impl Births {
    /// Gives the change in the world's plant cover.
    pub fn run(
        &mut self,
        population: &mut Population,
        attempts: &Sharded<(Slot, Request)>,
        scene: &Scene,
        register: &mut Register,
        cycle: &Cycle,
    ) -> Tally {
        self.test(&population.bots, attempts, scene, cycle);
        if !self.passed.any() {
            return Tally::default();
        }
        self.accept(population, cycle);
        let (bots, rules) = (&mut population.bots, &cycle.settings.mutation);
        let (shards, speciates) = (bots.count(), register.has_room(rules.max_species));
        let is_many = self.accepted.total() > 1;
        let lists = (
            bots.all_mut(),
            self.accepted.all_mut(),
            self.diverged.shards(shards),
            self.tallies.shards(shards),
        );
        fan_out_if(is_many, lists, |shard, (bots, accepted, diverged, tally)| {
            tally.0 = Tally::default();
            for (attempt, id) in accepted.drain(..) {
                let slot = Slot::new(shard, bots.len());
                let parent = &mut bots[attempt.slot.index()];
                let mutates = genetics::has_pass(&parent.heredity, attempt.request.is_eager(parent), rules);
                tally.0 -= Tally::cover(parent);
                let child = reproduction::give_birth(
                    parent,
                    attempt.request,
                    (id, slot, attempt.place.centre),
                    cycle,
                );
                tally.0 += Tally::cover(parent);
                tally.0 += Tally::cover(&child);
                diverged.extend(
                    (speciates && mutates && child.heredity.has_diverged(child.dna_length, rules))
                        .then_some(slot),
                );
                bots.push(child);
            }
        });
        for slot in in_id_order(&mut self.diverged, bots) {
            register.found(&mut bots[slot], rules.max_species);
        }
        self.tallies.iter().copied().sum()
    }

    fn test(
        &mut self,
        bots: &Sharded<Bot>,
        attempts: &Sharded<(Slot, Request)>,
        scene: &Scene,
        cycle: &Cycle,
    ) {
        fan_out_if(
            attempts.total() > FEW,
            (attempts.all(), self.passed.shards(bots.count())),
            |_, (attempts, passed)| {
                for batch in attempts.chunks(BATCH) {
                    let (mut squares, mut blocked) = (Probes::<Squares>::default(), [false; BATCH]);
                    let place =
                        |&(slot, request)| Birthplace::of(&bots[slot], request, &cycle.settings.physics);
                    let places: SmallVec<[Birthplace; BATCH]> = batch.iter().map(place).collect();
                    places
                        .iter()
                        .zip(batch)
                        .for_each(|(place, &(slot, _))| squares.push(place.tested, place.room, slot));
                    Sieve::lend(|sieve| {
                        sieve.gather([&scene.grid], &mut squares);
                        for Candidate { probe, slot } in sieve.candidates() {
                            blocked[probe] = blocked[probe]
                                || places[probe].is_blocked_by(bots[slot].position, bots[slot].radius);
                        }
                    });
                    for ((&(slot, request), &place), blocked) in batch.iter().zip(&places).zip(blocked) {
                        let parent = &bots[slot];
                        if !blocked && !place.is_walled_off(parent, &scene.obstacles, cycle) {
                            let too_distant = reproduction::mate_is_too_distant(parent, request);
                            passed.push(Attempt { parent: parent.id, slot, request, place, too_distant });
                        }
                    }
                }
            },
        );
    }

    fn accept(&mut self, population: &mut Population, cycle: &Cycle) {
        self.queue.extend(self.passed.drain());
        self.queue.sort_unstable_by_key(|attempt| attempt.parent);
        self.cradles.clear(&self.queue);
        let accepted = self.accepted.shards(population.bots.count());
        for attempt in self.queue.drain(..) {
            if self.cradles.block(&attempt.place) {
                continue;
            }
            if attempt.too_distant {
                reproduction::shun_sperm(&mut population.bots[attempt.slot], cycle);
            } else {
                self.cradles.add(&attempt.place);
                accepted[attempt.slot.shard()].push((attempt, population.next_id()));
            }
        }
    }
}

/// The children accepted so far, in a hash table of square cells.
#[derive(Default)]
struct Cradles {
    /// The furthest that a child can block. A cell is twice as wide, so four cells hold all that can.
    reach: f64,
    heads: Vec<usize>,
    /// Centre, radius, and the next child in the same bucket.
    children: Vec<(Vec2, f64, usize)>,
}

impl Cradles {
    fn clear(&mut self, attempts: &[Attempt]) {
        let largest =
            |size: fn(&Birthplace) -> f64| attempts.iter().map(|attempt| size(&attempt.place)).fold(0.0, max);
        self.reach = largest(|place| place.room) + largest(|place| place.child_radius) + 1.0;
        self.heads.clear();
        self.heads.resize((4 * attempts.len()).next_power_of_two(), usize::MAX);
        self.children.clear();
    }

    fn cell(&self, point: Vec2) -> [i64; 2] {
        [point.x, point.y].map(|value| (value / (2.0 * self.reach)).floor() as i64)
    }

    fn bucket(&self, [x, y]: [i64; 2]) -> usize {
        mix(x as u64, y as u64) as usize & (self.heads.len() - 1)
    }

    fn add(&mut self, place: &Birthplace) {
        let bucket = self.bucket(self.cell(place.centre));
        let next = std::mem::replace(&mut self.heads[bucket], self.children.len());
        self.children.push((place.centre, place.child_radius, next));
    }

    fn block(&self, place: &Birthplace) -> bool {
        let [x, y] = self.cell(place.tested - Vec2::splat(self.reach));
        [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].into_iter().any(|cell| {
            let first = self.children.get(self.heads[self.bucket(cell)]);
            let mut chain = std::iter::successors(first, |child| self.children.get(child.2));
            chain.any(|&(centre, radius, _)| place.is_blocked_by(centre, radius))
        })
    }
}
