//! Births. The birthplaces are tested in parallel, accepted in order of the parents' ids, and the children are then conceived
//! and made in parallel.

use darwinjit_runtime::mix;
use smallvec::SmallVec;

use super::in_id_order;
use crate::fast::bot::{Bot, Bots};
use crate::fast::parallel::{FEW, PerShard, Sharded, Slot, for_each_if};
use crate::fast::sight::Snapshot;
use crate::fast::space::{BATCH, Candidate, GridSearch, Queries, Squares};
use crate::math::{Vec2, max};
use crate::rules::plants::Totals;
use crate::rules::reproduction::attempt::Birthplace;
use crate::rules::reproduction::birth::{self, parent};
use crate::rules::reproduction::conception::Conception;
use crate::rules::reproduction::{self, Request};
use crate::rules::{Cycle, mutation};
use crate::state::{BotId, SpeciesTable};

/// Up to this many children are made by one thread, which is quicker than to share the work.
const FEW_BIRTHS: usize = 4;

/// An attempt whose birthplace is free of the bots that there are.
#[derive(Clone, Copy)]
struct Attempt {
    parent: BotId,
    slot: Slot,
    request: Request,
    place: Birthplace,
    mate_is_too_distant: bool,
}

/// An attempt that has been accepted.
struct Birth {
    attempt: Attempt,
    child: BotId,
    /// [`Births::conceive`] fills it in.
    conception: Option<Conception>,
}

#[derive(Default)]
pub(in crate::fast) struct Births {
    passed: Sharded<Attempt>,
    queue: Vec<Attempt>,
    newborns: Newborns,
    accepted: Sharded<Birth>,
    /// The children that have mutated enough to found a species.
    diverged: Sharded<Slot>,
    totals: PerShard<Totals>,
}

impl Births {
    /// Returns the change in the world's plant cover.
    pub fn run(
        &mut self,
        bots: &mut Bots,
        attempts: &Sharded<(Slot, Request)>,
        snapshot: &Snapshot,
        (last_id, species): (&mut BotId, &mut SpeciesTable),
        cycle: &Cycle,
    ) -> Totals {
        self.test(bots, attempts, snapshot, cycle);
        if !self.passed.any() {
            return Totals::default();
        }
        self.accept(bots, last_id, cycle);
        self.conceive(bots, cycle);
        let (shards, is_many) = (bots.count(), self.accepted.total() > FEW_BIRTHS);
        let lists = (
            bots.all_mut(),
            self.accepted.all_mut(),
            self.diverged.shards(shards),
            self.totals.shards(shards),
        );
        for_each_if(is_many, lists, |shard, (bots, accepted, diverged, totals)| {
            let cover = |bot: &Bot| Totals::cover(bot.reserves, bot.motion.radius);
            **totals = Totals::default();
            for Birth { attempt, child: id, conception } in accepted.drain(..) {
                let Attempt { slot: parent_slot, request, place, .. } = attempt;
                let conception = conception.expect("every child has been conceived");
                let has_diverged = conception.has_diverged;
                let slot = Slot::new(shard, bots.len());
                let bot = &mut bots[parent_slot.index()];
                **totals -= cover(bot);
                let child = birth::give_birth(
                    parent!(bot, &mut bot.memory),
                    request,
                    conception,
                    (id, place.centre),
                    cycle,
                );
                bot.note_tie((id, slot), None);
                bot.senses.has_tie_senses = true;
                **totals += cover(bot);
                let child = bots.push(Bot::new(child, slot));
                child.find_relations(|_| parent_slot);
                **totals += cover(child);
                diverged.extend(has_diverged.then_some(slot));
            }
        });
        for slot in in_id_order(&mut self.diverged, bots) {
            let Bot { identity, heredity, .. } = &mut bots[slot];
            mutation::speciate(identity, heredity, species, &cycle.settings.mutation);
        }
        self.totals.iter().copied().sum()
    }

    fn test(&mut self, bots: &Bots, attempts: &Sharded<(Slot, Request)>, snapshot: &Snapshot, cycle: &Cycle) {
        let birthplace = |&(slot, request): &(Slot, Request)| {
            let Bot { motion, heading, reserves, .. } = &bots[slot];
            Birthplace::of(request, motion, heading, *reserves, &cycle.settings.physics)
        };
        let lists = (attempts.all(), self.passed.shards(bots.count()));
        for_each_if(attempts.total() > FEW, lists, |_, (attempts, passed)| {
            for batch in attempts.chunks(BATCH) {
                let places: SmallVec<[Birthplace; BATCH]> = batch.iter().map(birthplace).collect();
                let (mut squares, mut is_blocked) = (Queries::<Squares>::default(), [false; BATCH]);
                places
                    .iter()
                    .zip(batch)
                    .for_each(|(place, &(slot, _))| squares.push(place.tested, place.room, slot));
                GridSearch::with_scratch(|search| {
                    search.gather([&snapshot.grid], &mut squares);
                    for Candidate { query, slot } in search.candidates() {
                        let other = &bots[slot].motion;
                        is_blocked[query] =
                            is_blocked[query] || places[query].is_blocked_by(other.position, other.radius);
                    }
                });
                for ((&(slot, request), &place), is_blocked) in batch.iter().zip(&places).zip(is_blocked) {
                    let Bot { identity, motion, genotype, fertility, .. } = &bots[slot];
                    if !is_blocked && !place.is_walled_off(motion.position, &*snapshot.obstacles, cycle) {
                        let mate_is_too_distant =
                            reproduction::mate_is_too_distant(request, genotype, fertility);
                        passed.push(Attempt {
                            parent: identity.id,
                            slot,
                            request,
                            place,
                            mate_is_too_distant,
                        });
                    }
                }
            }
        });
    }

    fn accept(&mut self, bots: &mut Bots, last_id: &mut BotId, cycle: &Cycle) {
        self.queue.extend(self.passed.drain());
        self.queue.sort_unstable_by_key(|attempt| attempt.parent);
        self.newborns.clear(&self.queue);
        let accepted = self.accepted.shards(bots.count());
        for attempt in self.queue.drain(..) {
            if self.newborns.blocks(&attempt.place) {
                continue;
            }
            if attempt.mate_is_too_distant {
                bots[attempt.slot].fertility = reproduction::shunning(cycle);
            } else {
                self.newborns.add(&attempt.place);
                accepted[attempt.slot.shard()].push(Birth {
                    attempt,
                    child: last_id.advance(),
                    conception: None,
                });
            }
        }
    }

    /// Settles the DNA of each child. One mutant can take far longer than the other children of its shard, since it must be
    /// translated, so each child is a task of its own.
    fn conceive(&mut self, bots: &Bots, cycle: &Cycle) {
        let births: Vec<&mut Birth> = self.accepted.all_mut().iter_mut().flat_map(|own| &mut **own).collect();
        for_each_if(births.len() > 1, births, |_, Birth { attempt, conception, .. }| {
            let parent = &bots[attempt.slot];
            *conception = Some(Conception::of(parent.parts(), &parent.memory, attempt.request, cycle));
        });
    }
}

/// The children accepted so far, in a hash table of square cells.
#[derive(Default)]
struct Newborns {
    /// The greatest distance at which a child can be in the way of another. A cell is twice as wide, so four cells hold
    /// all children that can be in the way of one.
    reach: f64,
    heads: Vec<usize>,
    /// Centre, radius, and the next child in the same bucket.
    children: Vec<(Vec2, f64, usize)>,
}

impl Newborns {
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

    fn blocks(&self, place: &Birthplace) -> bool {
        let [x, y] = self.cell(place.tested - Vec2::splat(self.reach));
        [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]].into_iter().any(|cell| {
            let first = self.children.get(self.heads[self.bucket(cell)]);
            let mut chain = std::iter::successors(first, |child| self.children.get(child.2));
            chain.any(|&(centre, radius, _)| place.is_blocked_by(centre, radius))
        })
    }
}
