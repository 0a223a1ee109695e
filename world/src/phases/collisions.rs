//! Collisions: pairs are found from one snapshot, parted in order of their ids, and described to each other last.

use darwinjit_compiler::Cell;

use crate::bot::{Bot, lines};
use crate::cells;
use crate::cycle::Cycle;
use crate::parallel::{Groups, Link, Post, Sharded, Slot, fan_out};
use crate::physics::{collide, overlap, parting_share};
use crate::senses::{Description, Observer, Scene};
use crate::space::Grid;

#[derive(Default)]
pub(crate) struct Collisions {
    contacts: Sharded<Link>,
    groups: Groups,
    descriptions: Post<(Slot, Description)>,
}

impl Collisions {
    pub fn run(&mut self, bots: &mut Sharded<Bot>, bodies: &Grid, scene: &Scene, cycle: &Cycle) {
        find_contacts(bots, bodies, &mut self.contacts);
        if !self.contacts.any() {
            return;
        }
        let elasticity = cycle.settings.physics.elasticity;
        let share = parting_share(elasticity);
        self.groups.run(
            bots,
            &self.contacts,
            lines::fetch::<{ lines::CORE | lines::HEREDITY | lines::TOUCH }>,
            |members, link| {
                let (a, b) = members.pair(link.from, link.to);
                collide(a, b, elasticity, share);
            },
        );

        let all = &*bots;
        fan_out(
            (self.contacts.all(), self.descriptions.outboxes(self.contacts.count())),
            |_, (contacts, outbox)| {
                let observer = Observer::new(scene, cycle.settings, cycle.method);
                outbox.reset(all.count());
                for (place, link) in contacts.iter().enumerate() {
                    for later in contacts.get(place + 2).into_iter().flat_map(|link| [link.from, link.to]) {
                        lines::fetch::<{ lines::SEEN | lines::HEREDITY | lines::COMMANDS }>(&all[later]);
                    }
                    let (a, b) = (&all[link.from], &all[link.to]);
                    for (bot, other) in [(a, b), (b, a)] {
                        if bot.touched == other.slot && !bot.is_corpse() {
                            let mut description = Description::by_touch(bot, other);
                            description.spied =
                                cells::named_by(bot.get(Cell::MEMLOC)).map(|cell| observer.peek(other, cell));
                            outbox.send(bot.slot.shard(), (bot.slot, description));
                        }
                    }
                }
            },
        );
        fan_out(bots.all_mut(), |shard, bots| {
            const WRITTEN: u32 = lines::MIND | lines::EYES | lines::DESCRIPTION;
            self.descriptions.inbox(shard).for_each(|(slot, _)| lines::fetch::<WRITTEN>(&bots[slot.index()]));
            self.descriptions.inbox(shard).for_each(|(slot, description)| {
                let bot = &mut bots[slot.index()];
                description.write(&mut bot.memory);
                bot.described = true;
            });
        });
    }
}

/// Every pair that overlaps, with the lower id first.
pub(crate) fn find_contacts(bots: &Sharded<Bot>, bodies: &Grid, contacts: &mut Sharded<Link>) {
    fan_out(contacts.shards(bots.count()), |part, contacts| {
        contacts.clear();
        // Two loops, so that the bots are on their way before the second one needs them.
        bodies.pairs(part, bots.count(), |from, to| {
            [from, to].into_iter().for_each(|slot| lines::fetch::<{ lines::PLACE }>(&bots[slot]));
            contacts.push(Link { order: (0, 0), from, to });
        });
        contacts.retain_mut(|link| {
            let (a, b) = (&bots[link.from], &bots[link.to]);
            let (a, b) = if a.id < b.id { (a, b) } else { (b, a) };
            *link = Link { order: (a.id.0, b.id.0), from: a.slot, to: b.slot };
            overlap(a, b)
        });
    });
}
