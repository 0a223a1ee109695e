//! Collisions. The overlapping pairs are all found first, then parted in order of their ids, and last described to each
//! other.

use super::forces::apply_deferred;
use crate::fast::bot::Bot;
use crate::fast::broad_phase::BroadPhase;
use crate::fast::parallel::{Components, Link, Members, Rounds, Sharded, Slot, for_each, read_then_write};
use crate::fast::prefetch::{self, fetch};
use crate::fast::sight::{SenseReader, Snapshot};
use crate::fast::space::{BATCH, GridSearch, Queries, Squares};
use crate::rules::Cycle;
use crate::rules::physics::collision::{Bounce, overlap};
use crate::rules::senses::description::{self, Appearance, Description, Onlooker};
use crate::rules::senses::touch::touch;

#[derive(Default)]
pub(in crate::fast) struct Collisions {
    contacts: Sharded<Link>,
    components: Components,
    /// The rest is used only in a crowd.
    rounds: Rounds,
    touched: Sharded<Slot>,
    descriptions: Sharded<(Slot, Description)>,
}

impl Collisions {
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        broad_phase: &BroadPhase,
        snapshot: &Snapshot,
        cycle: &Cycle,
    ) {
        find_contacts(bots, broad_phase, snapshot, &mut self.contacts);
        let (bounce, reader) =
            (Bounce::new(&cycle.settings.physics), SenseReader::new(snapshot, cycle.settings));
        if let Some(rounds) = Rounds::needed(&self.contacts, bots.total()) {
            self.part_crowd(bots, rounds, bounce, cycle);
            return self.describe_crowd(bots, &reader);
        }
        self.components.run(bots, &self.contacts, |members| {
            let mut touched = Vec::with_capacity(2 * members.links().len());
            for place in 0..members.links().len() {
                members.fetch_ahead(place, fetch::<{ prefetch::PHYSICAL }>);
                let (a, b) = members.linked(place);
                apply_deferred(a, cycle);
                apply_deferred(b, cycle);
                let is_first =
                    |bot: &Bot| (bot.touched == Slot::NONE && bot.identity.is_alive()).then_some(bot.slot);
                let firsts = [is_first(a), is_first(b)];
                if collide(a, b, bounce) {
                    firsts.into_iter().flatten().for_each(|slot| touched.push(slot));
                }
            }
            describe_members(members, &touched, &reader);
        });
    }

    /// In a crowd most bots need their forces now, so all get them, in the order of their slots.
    fn part_crowd(&mut self, bots: &mut Sharded<Bot>, rounds: usize, bounce: Bounce, cycle: &Cycle) {
        for_each(bots.all_mut(), |_, bots| {
            prefetch::stream::<{ prefetch::PHYSICAL }>(bots).for_each(|bot| apply_deferred(bot, cycle));
        });
        self.rounds.run(bots, &self.contacts, rounds, |members| {
            for place in 0..members.links().len() {
                const LINES: u32 = prefetch::MOTION | prefetch::HEADING | prefetch::FORCES | prefetch::TOUCH;
                members.fetch_ahead(place, fetch::<LINES>);
                let (a, b) = members.linked(place);
                collide(a, b, bounce);
            }
        });
    }

    /// Does what [`describe_members`] does, for all bots at once. All must have had their forces.
    fn describe_crowd(&mut self, bots: &mut Sharded<Bot>, reader: &SenseReader) {
        for_each((bots.all(), self.touched.shards(bots.count())), |_, (bots, touched)| {
            touched.clear();
            touched.extend(
                bots.iter().filter(|bot| bot.is_alive() && bot.touched != Slot::NONE).map(|bot| bot.slot),
            );
        });
        let read = |bot: &Bot, bots: &Sharded<Bot>| {
            let other = &bots[bot.touched];
            Some(describe(
                bot,
                other,
                description::spied_cell(&bot.memory).map(|cell| reader.peek(other, cell)),
            ))
        };
        read_then_write(bots, &self.touched, &mut self.descriptions, read, tell);
    }
}

/// Parts two bots if they still overlap, and returns whether they did.
#[inline(always)]
fn collide(a: &mut Bot, b: &mut Bot, bounce: Bounce) -> bool {
    if !overlap(&a.motion, &b.motion) {
        return false;
    }
    bounce.collide(&mut a.motion, &mut b.motion);
    touch(b.motion.position - a.motion.position, &a.heading, &mut a.memory);
    touch(a.motion.position - b.motion.position, &b.heading, &mut b.memory);
    (a.touched, b.touched) = (b.slot, a.slot);
    true
}

#[inline(always)]
fn describe(bot: &Bot, other: &Bot, spied: Option<i16>) -> Description {
    let appearance = Appearance::of(other.parts().into(), &other.memory);
    Onlooker::new(bot.heading.forward, &bot.memory).describe_bot(appearance, other.motion.velocity, spied)
}

#[inline(always)]
fn tell(bot: &mut Bot, description: &Description) {
    description.write(&mut bot.memory);
    bot.senses.has_description = true;
}

/// Gives each bot the description of the last one that it has touched. Spies read before anything is written.
fn describe_members(members: &mut Members<'_, Bot>, touched: &[Slot], reader: &SenseReader) {
    let mut contacts = Vec::with_capacity(touched.len());
    for &slot in touched {
        let bot = members.get(slot);
        fetch::<{ prefetch::TIES | prefetch::SELF_SENSES | prefetch::EYE_SHAPES | prefetch::DESCRIPTION }>(
            bot,
        );
        let (other, cell) = (bot.touched, description::spied_cell(&bot.memory));
        contacts.push((slot, other, cell.map(|cell| reader.peek(members.get(other), cell))));
    }
    for (slot, other, spied) in contacts {
        let (bot, other) = members.pair(slot, other);
        tell(bot, &describe(bot, other, spied));
    }
}

/// Lists every pair that overlaps, with the lower id first.
pub(in crate::fast) fn find_contacts(
    bots: &Sharded<Bot>,
    broad_phase: &BroadPhase,
    snapshot: &Snapshot,
    contacts: &mut Sharded<Link>,
) {
    let (main_grid, shards) = (broad_phase.main_grid(snapshot), bots.count());
    for_each((contacts.shards(shards), broad_phase.displaced.all()), |part, (contacts, displaced)| {
        contacts.clear();
        GridSearch::with_scratch(|search| {
            // A displaced bot may also show in the main grid, so each search notes how many displaced bots its pairs
            // must have in order to count. Judging the pairs in a second loop gives their bots time to be prefetched.
            let mut note = |from, to, displaced| {
                [from, to].into_iter().for_each(|slot: Slot| fetch::<{ prefetch::PLACE }>(&bots[slot]));
                contacts.push(Link { order: (displaced, 0), from, to });
            };
            search.pairs(main_grid, (part, shards), |from, to| note(from, to, 0));
            for batch in displaced.chunks(BATCH) {
                let mut squares = Queries::<Squares>::default();
                batch.iter().for_each(|&slot| {
                    squares.push(bots[slot].motion.position, bots[slot].motion.radius, slot)
                });
                search.gather([main_grid], &mut squares);
                search.candidates().for_each(|found| note(batch[found.query], found.slot, 1));
            }
            if let Some(grid) = broad_phase.displaced_grid() {
                search.pairs(grid, (part, shards), |from, to| note(from, to, 2));
            }
        });
        contacts.retain_mut(|link| {
            let (a, b) = (&bots[link.from], &bots[link.to]);
            let counts = (u64::from(a.is_displaced()) + u64::from(b.is_displaced()) == link.order.0)
                & a.exists
                & b.exists;
            let (a, b) = std::hint::select_unpredictable(a.identity.id < b.identity.id, (a, b), (b, a));
            *link = Link { order: (a.identity.id.0, b.identity.id.0), from: a.slot, to: b.slot };
            counts & overlap(&a.motion, &b.motion)
        });
    });
}
