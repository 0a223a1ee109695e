//! Collisions. The overlapping pairs are all found first, then parted in order of their ids, and last described to each
//! other.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::forces::apply_deferred;
use super::pile;
use crate::fast::bot::{Bot, Bots};
use crate::fast::broad_phase::BroadPhase;
use crate::fast::parallel::{Components, Link, Members, Rounds, Sharded, Slot, for_each, read_then_write};
use crate::fast::prefetch::{self, fetch};
use crate::fast::sight::{SenseReader, Snapshot};
use crate::fast::space::{BATCH, GridSearch, Queries, Squares};
use crate::rules::Cycle;
use crate::rules::physics::collision::{Bounce, overlap};
use crate::rules::senses::description::{self, Appearance, Description, Onlooker};
use crate::rules::senses::touch::touch;

/// The most pairs that are listed for each bot. They take about as much memory as two bots.
const MOST_CONTACTS: usize = 100;
/// The bots of so many pairs stay in the nearest cache.
const JUDGED_TOGETHER: usize = 128;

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
    pub fn run(&mut self, bots: &mut Bots, broad_phase: &BroadPhase, snapshot: &Snapshot, cycle: &Cycle) {
        let (bounce, reader) =
            (Bounce::new(&cycle.settings.physics), SenseReader::new(snapshot, cycle.settings));
        if find_contacts(bots, broad_phase, snapshot, MOST_CONTACTS, &mut self.contacts).is_err() {
            self.contacts = Sharded::default();
            push_all(bots, cycle);
            pile::each_contact(bots, snapshot.grid.vectors, cycle.field, |a, b| _ = collide(a, b, bounce));
            return self.describe_crowd(bots, &reader);
        }
        if let Some(rounds) = Rounds::needed(&self.contacts, bots.total(), 1) {
            push_all(bots, cycle);
            self.part_crowd(bots, rounds, bounce);
            return self.describe_crowd(bots, &reader);
        }
        self.components.run(bots, &self.contacts, |members| {
            snapshot.grid.vectors.run(
                #[inline(always)]
                || part_members(members, bounce, &reader, cycle),
            );
        });
    }

    fn part_crowd(&mut self, bots: &mut Bots, rounds: usize, bounce: Bounce) {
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
    fn describe_crowd(&mut self, bots: &mut Bots, reader: &SenseReader) {
        for_each((bots.all(), self.touched.shards(bots.count())), |_, (bots, touched)| {
            touched.clear();
            touched.extend(
                bots.iter().filter(|bot| bot.is_alive() && bot.touched != Slot::NONE).map(|bot| bot.slot),
            );
        });
        let read = |bot: &Bot, bots: &Bots| {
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

/// Gives the bots of some components their forces, parts them, and describes them to each other.
#[inline(always)]
fn part_members(members: &mut Members<'_, Bot>, bounce: Bounce, reader: &SenseReader, cycle: &Cycle) {
    let mut collided = SmallVec::<[usize; 256]>::new();
    for place in 0..members.links().len() {
        members.fetch_ahead(place, fetch::<{ prefetch::PHYSICAL }>);
        let (a, b) = members.linked(place);
        apply_deferred(a, cycle);
        apply_deferred(b, cycle);
        if collide(a, b, bounce) {
            const DESCRIBING: u32 =
                prefetch::TIES | prefetch::SELF_SENSES | prefetch::EYE_SHAPES | prefetch::DESCRIPTION;
            fetch::<DESCRIBING>(a);
            fetch::<DESCRIBING>(b);
            collided.push(place);
        }
    }
    describe_members(members, &collided, reader);
}

/// In a crowd most bots need their forces now, so all get them, in the order of their slots.
fn push_all(bots: &mut Bots, cycle: &Cycle) {
    for_each(bots.all_mut(), |_, bots| {
        prefetch::stream::<{ prefetch::PHYSICAL }>(bots).for_each(|bot| apply_deferred(bot, cycle));
    });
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

/// Gives each bot the description of the last one that it has touched, given the places of the links that collided.
/// Spies read before anything is written.
#[inline(always)]
fn describe_members(members: &mut Members<'_, Bot>, collided: &[usize], reader: &SenseReader) {
    let is_told = |bot: &Bot, other: &Bot| bot.touched == other.slot && bot.identity.is_alive();
    let spy = |bot: &Bot, other: &Bot| {
        let cell = description::spied_cell(&bot.memory).filter(|_| is_told(bot, other));
        cell.map(|cell| reader.peek(other, cell))
    };
    let read = |&place: &usize| {
        let (a, b) = members.linked(place);
        [spy(a, b), spy(b, a)]
    };
    let spied: SmallVec<[_; 256]> = collided.iter().map(read).collect();
    for (&place, [by_a, by_b]) in collided.iter().zip(spied) {
        let (a, b) = members.linked(place);
        if is_told(a, b) {
            tell(a, &describe(a, b, by_a));
        }
        if is_told(b, a) {
            tell(b, &describe(b, a, by_b));
        }
    }
}

/// So many bots lie on top of each other that the list of their pairs would take far more memory than the bots do.
#[derive(Debug)]
pub(in crate::fast) struct TooManyContacts;

/// Lists every pair that overlaps, with the lower id first. It gives up beyond about `most_each` pairs for each bot.
pub(in crate::fast) fn find_contacts(
    bots: &Bots,
    broad_phase: &BroadPhase,
    snapshot: &Snapshot,
    most_each: usize,
    contacts: &mut Sharded<Link>,
) -> Result<(), TooManyContacts> {
    let (main_grid, shards) = (broad_phase.main_grid(snapshot), bots.count());
    let most = most_each * (bots.total() / shards).max(256);
    let is_overflowing = AtomicBool::new(false);
    for_each((contacts.shards(shards), broad_phase.displaced.all()), |part, (contacts, displaced)| {
        contacts.clear();
        let mut judged = 0;
        let search = GridSearch::with_scratch(|search| {
            // A displaced bot may also show in the main grid, so each search notes how many displaced bots its pairs
            // must have in order to count. Judging many pairs at a time gives their bots time to be prefetched.
            let mut note = |from, to, displaced| {
                [from, to].into_iter().for_each(|slot: Slot| fetch::<{ prefetch::PLACE }>(&bots[slot]));
                contacts.push(Link { order: (displaced, 0), from, to });
                if contacts.len() == judged + JUDGED_TOGETHER {
                    judge(contacts, judged, bots);
                    judged = contacts.len();
                }
                if contacts.len() > most { Err(TooManyContacts) } else { Ok(()) }
            };
            search.pairs(main_grid, (part, shards), |from, to| note(from, to, 0))?;
            for batch in displaced.chunks(BATCH) {
                let mut squares = Queries::<Squares>::default();
                batch.iter().for_each(|&slot| {
                    squares.push(bots[slot].motion.position, bots[slot].motion.radius, slot)
                });
                search.gather([main_grid], &mut squares);
                search.candidates().try_for_each(|found| note(batch[found.query], found.slot, 1))?;
            }
            let displaced_grid = broad_phase.displaced_grid();
            displaced_grid
                .map_or(Ok(()), |grid| search.pairs(grid, (part, shards), |from, to| note(from, to, 2)))
        });
        if search.is_err() {
            return is_overflowing.store(true, Relaxed);
        }
        judge(contacts, judged, bots);
    });
    if is_overflowing.into_inner() { Err(TooManyContacts) } else { Ok(()) }
}

/// Of the pairs from the `first` on, keeps those that count and overlap, and puts the lower id of each first.
fn judge(contacts: &mut Vec<Link>, first: usize, bots: &Bots) {
    let (pairs, mut kept) = (&mut contacts[first..], 0);
    for place in 0..pairs.len() {
        let Link { order: (displaced, _), from, to } = pairs[place];
        let (a, b) = (&bots[from], &bots[to]);
        let counts =
            (u64::from(a.is_displaced()) + u64::from(b.is_displaced()) == displaced) & a.exists & b.exists;
        let (a, b) = std::hint::select_unpredictable(a.identity.id < b.identity.id, (a, b), (b, a));
        pairs[kept] = Link { order: (a.identity.id.0, b.identity.id.0), from: a.slot, to: b.slot };
        kept += usize::from(counts & overlap(&a.motion, &b.motion));
    }
    contacts.truncate(first + kept);
}
