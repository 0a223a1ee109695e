//! Collisions: pairs are found from one snapshot, parted in order of their ids, and described to each other last.

use darwinjit_compiler::Cell;

use super::Whereabouts;
use super::forces::exert_late;
use crate::bot::{Bot, lines};
use crate::cells;
use crate::cycle::Cycle;
use crate::parallel::{Groups, Link, Members, Sharded, Slot, Spells, consult, fan_out};
use crate::physics::{collide, overlap, parting_share};
use crate::senses::{Description, Observer, Scene};
use crate::space::{BATCH, Probes, Sieve, Squares};

#[derive(Default)]
pub(crate) struct Collisions {
    contacts: Sharded<Link>,
    groups: Groups,
    /// For a crowd.
    spells: Spells,
    touched: Sharded<Slot>,
    descriptions: Sharded<(Slot, Description)>,
}

impl Collisions {
    pub fn run(&mut self, bots: &mut Sharded<Bot>, whereabouts: &Whereabouts, scene: &Scene, cycle: &Cycle) {
        find_contacts(bots, whereabouts, scene, &mut self.contacts);
        let (elasticity, observer) =
            (cycle.settings.physics.elasticity, Observer::new(scene, cycle.settings, cycle.method));
        let share = parting_share(elasticity);
        if let Some(spells) = Spells::needed(&self.contacts, bots.total()) {
            self.part_crowd(bots, spells, cycle, |a, b| _ = collide(a, b, elasticity, share));
            return self.describe_crowd(bots, &observer);
        }
        self.groups.run(bots, &self.contacts, |members| {
            let mut touched = Vec::with_capacity(2 * members.links().len());
            for place in 0..members.links().len() {
                members.fetch_ahead(place, lines::fetch::<{ lines::PHYSICAL }>);
                let (a, b) = members.linked(place);
                exert_late(a, cycle);
                exert_late(b, cycle);
                let firsts =
                    [&*a, &*b].map(|bot| (bot.touched == Slot::NONE && !bot.is_corpse()).then_some(bot.slot));
                if collide(a, b, elasticity, share) {
                    firsts.into_iter().flatten().for_each(|slot| touched.push(slot));
                }
            }
            describe(members, &touched, &observer);
        });
    }

    /// In a crowd many bots need their forces now, so all get them, in the order of their slots.
    fn part_crowd(
        &mut self,
        bots: &mut Sharded<Bot>,
        spells: usize,
        cycle: &Cycle,
        part: impl Fn(&mut Bot, &mut Bot) + Sync,
    ) {
        fan_out(bots.all_mut(), |_, bots| {
            lines::stream::<{ lines::PHYSICAL }>(bots).for_each(|bot| exert_late(bot, cycle))
        });
        self.spells.run(bots, &self.contacts, spells, |members| {
            for place in 0..members.links().len() {
                members.fetch_ahead(
                    place,
                    lines::fetch::<{ lines::PLACE | lines::MIND | lines::HEREDITY | lines::TOUCH }>,
                );
                let (a, b) = members.linked(place);
                part(a, b);
            }
        });
    }

    /// [`describe`] for all bots at once. They must have had their forces.
    fn describe_crowd(&mut self, bots: &mut Sharded<Bot>, observer: &Observer) {
        fan_out((bots.all(), self.touched.shards(bots.count())), |_, (bots, touched)| {
            let is_told = |bot: &&Bot| bot.is_alive() && bot.touched != Slot::NONE;
            touched.clear();
            touched.extend(bots.iter().filter(is_told).map(|bot| bot.slot));
        });
        let read = |bot: &Bot, bots: &Sharded<Bot>| {
            let other = &bots[bot.touched];
            let mut description = Description::by_touch(bot, other);
            description.spied = cells::named_by(bot.get(Cell::MEMLOC)).map(|cell| observer.peek(other, cell));
            Some(description)
        };
        consult(
            bots,
            &self.touched,
            &mut self.descriptions,
            || read,
            |bot, description| {
                description.write(&mut bot.memory);
                bot.described = true;
            },
        );
    }
}

/// Gives each bot the description of the last one that it has touched. Spies read before anything is written.
fn describe(members: &mut Members<'_, Bot>, touched: &[Slot], observer: &Observer) {
    let mut contacts = Vec::with_capacity(touched.len());
    for &slot in touched {
        let bot = members.get(slot);
        lines::fetch::<{ lines::STATUS | lines::GAZE | lines::EYES | lines::DESCRIPTION }>(bot);
        let (other, cell) = (bot.touched, cells::named_by(bot.get(Cell::MEMLOC)));
        contacts.push((slot, other, cell.map(|cell| observer.peek(members.get(other), cell))));
    }
    for (slot, other, spied) in contacts {
        let (bot, other) = members.pair(slot, other);
        let mut description = Description::by_touch(bot, other);
        description.spied = spied;
        description.write(&mut bot.memory);
        bot.described = true;
    }
}

/// Every pair that overlaps, with the lower id first.
pub(crate) fn find_contacts(
    bots: &Sharded<Bot>,
    whereabouts: &Whereabouts,
    scene: &Scene,
    contacts: &mut Sharded<Link>,
) {
    let (settled, shards) = (whereabouts.settled(scene), bots.count());
    fan_out((contacts.shards(shards), whereabouts.strays.all()), |part, (contacts, strays)| {
        contacts.clear();
        Sieve::lend(|sieve| {
            // The order is at first the number of strays that the pair must have to count. Judging the pairs in a
            // second loop gives their bots time to arrive.
            let mut note = |from, to, strays| {
                [from, to]
                    .into_iter()
                    .for_each(|slot: Slot| lines::fetch::<{ lines::PLACE | lines::MIND }>(&bots[slot]));
                contacts.push(Link { order: (strays, 0), from, to });
            };
            sieve.pairs(settled, (part, shards), |from, to| note(from, to, 0));
            for batch in strays.chunks(BATCH) {
                let mut squares = Probes::<Squares>::default();
                batch.iter().for_each(|&slot| squares.push(bots[slot].position, bots[slot].radius, slot));
                sieve.gather([settled], &mut squares);
                sieve.candidates().for_each(|found| note(batch[found.probe], found.slot, 1));
            }
            if let Some(grid) = whereabouts.stray_grid() {
                sieve.pairs(grid, (part, shards), |from, to| note(from, to, 2));
            }
        });
        contacts.retain_mut(|link| {
            let (a, b) = (&bots[link.from], &bots[link.to]);
            let counts =
                (u64::from(a.is_stray()) + u64::from(b.is_stray()) == link.order.0) & a.exists() & b.exists();
            let (a, b) = std::hint::select_unpredictable(a.id < b.id, (a, b), (b, a));
            *link = Link { order: (a.id.0, b.id.0), from: a.slot, to: b.slot };
            counts & overlap(a, b)
        });
    });
}
