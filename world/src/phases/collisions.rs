//! Collisions: pairs are found from one snapshot, parted in order of their ids, and described to each other last.

use darwinjit_compiler::Cell;

use super::Whereabouts;
use super::forces::exert_late;
use crate::bot::{Bot, lines};
use crate::cells;
use crate::cycle::Cycle;
use crate::parallel::{Groups, Link, Members, Sharded, Slot, fan_out};
use crate::physics::{collide, overlap, parting_share};
use crate::senses::{Description, Observer, Scene};
use crate::space::{BATCH, Probes, Sieve, Squares};

#[derive(Default)]
pub(crate) struct Collisions {
    contacts: Sharded<Link>,
    groups: Groups,
}

impl Collisions {
    pub fn run(&mut self, bots: &mut Sharded<Bot>, whereabouts: &Whereabouts, scene: &Scene, cycle: &Cycle) {
        find_contacts(bots, whereabouts, scene, &mut self.contacts);
        let elasticity = cycle.settings.physics.elasticity;
        let share = parting_share(elasticity);
        self.groups.run(bots, &self.contacts, |members, contacts| {
            let mut has_spy = false;
            for link in members.fetching(contacts, lines::fetch::<{ lines::PHYSICAL | lines::SEEN }>) {
                let (a, b) = members.pair(link.from, link.to);
                exert_late(a, cycle);
                exert_late(b, cycle);
                collide(a, b, elasticity, share);
                has_spy |= (a.get(Cell::MEMLOC) | b.get(Cell::MEMLOC)) != 0;
            }
            describe(members, contacts, has_spy.then(|| Observer::new(scene, cycle.settings, cycle.method)));
        });
    }
}

/// Gives each bot the description of the last one that it has touched. Spies read before anything is written.
fn describe(members: &mut Members<'_, Bot>, contacts: &[Link], spying: Option<Observer>) {
    let is_told = |bot: &Bot, other: &Bot| bot.touched == other.slot && !bot.is_corpse();
    let mut spied = Vec::new();
    for (link, observer) in contacts.iter().map_while(|link| Some((link, spying?))) {
        let (a, b) = members.pair(link.from, link.to);
        for (bot, other) in [(&*a, &*b), (b, a)].into_iter().filter(|(bot, other)| is_told(bot, other)) {
            spied.extend(
                cells::named_by(bot.get(Cell::MEMLOC)).map(|cell| (bot.slot, observer.peek(other, cell))),
            );
        }
    }
    let tell = |bot: &mut Bot, other: &Bot| {
        if is_told(bot, other) {
            Description::by_touch(bot, other).write(&mut bot.memory);
            bot.described = true;
        }
    };
    for link in members.fetching(contacts, lines::fetch::<{ lines::EYES | lines::DESCRIPTION }>) {
        let (a, b) = members.pair(link.from, link.to);
        tell(a, b);
        tell(b, a);
    }
    spied.into_iter().for_each(|(spy, value)| members.get(spy).set(Cell::MEMVAL, value));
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
