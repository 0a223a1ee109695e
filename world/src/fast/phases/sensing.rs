//! The looks that cannot be deferred until the next run of the DNA, and new ties.

use crate::fast::bot::{Bot, Bots};
use crate::fast::parallel::{Components, FEW, Link, Sharded, Slot, for_each_if};
use crate::fast::prefetch::{self, fetch};
use crate::fast::sight::{LookBatch, SenseReader, Sighting, Snapshot};
use crate::fast::space::BATCH;
use crate::rules::Cycle;
use crate::rules::senses::description::{Subject, spied_cell};
use crate::rules::senses::sight::Target;
use crate::rules::ties::making::{self, Choices};
use crate::rules::ties::senses::{self as tie_senses, TieSenses};
use crate::rules::ties::tied_bot;
use crate::state::BotId;

#[derive(Default)]
pub(in crate::fast) struct Sensing {
    /// One for each bot that looks early. They are kept aside until all have looked.
    sightings: Sharded<Option<Sighting>>,
    attempts: Sharded<Link>,
    components: Components,
}

impl Sensing {
    /// Lets the listed bots look, and those that have stored `.tie` choose their targets.
    pub fn look(
        &mut self,
        bots: &mut Bots,
        lookers: &Sharded<Slot>,
        snapshots: [&Snapshot; 2],
        cycle: &Cycle,
    ) {
        let (shards, all, is_many) = (bots.count(), &*bots, lookers.total() > FEW);
        let [reader, earlier] = snapshots.map(|snapshot| SenseReader::new(snapshot, cycle.settings));
        for_each_if(is_many, (lookers.all(), self.sightings.shards(shards)), |_, (lookers, sightings)| {
            sightings.clear();
            if lookers.is_empty() {
                return;
            }
            sightings.resize(lookers.len(), None);
            let mut batch = LookBatch::new();
            for (slots, sightings) in lookers.chunks(BATCH).zip(sightings.chunks_mut(BATCH)) {
                for &slot in slots {
                    fetch::<{ prefetch::RESERVES | prefetch::GENOTYPE | prefetch::COMMANDS }>(&all[slot]);
                    snapshots[0].bots.prefetch(slot, true);
                }
                reader.look_early(slots.iter().map(|&slot| &all[slot]), &mut batch);
                reader.each_sighting(&batch, |place, sighting| {
                    sightings[place] = Some(sighting);
                    if let (Target::Bot(seen), Some(cell)) =
                        (sighting.target(), spied_cell(&all[slots[place]].memory))
                    {
                        prefetch::fetch_cell(&all[seen], cell);
                    }
                });
                for (&slot, sighting) in slots.iter().zip(sightings) {
                    if let Some(sighting) = sighting
                        && let (Target::Bot(seen), Some(cell)) =
                            (sighting.target(), spied_cell(&all[slot].memory))
                    {
                        let clock = reader.peek_at_clock(&all[seen], cell);
                        sighting.spied =
                            Some(clock.unwrap_or_else(|| earlier.peek_before_look(&all[seen], cell)));
                    }
                }
            }
        });
        let lists = (bots.all_mut(), lookers.all(), self.sightings.all(), self.attempts.shards(shards));
        for_each_if(is_many, lists, |_, (bots, lookers, sightings, attempts)| {
            attempts.clear();
            const WRITTEN: u32 =
                prefetch::RESERVES | prefetch::COMMANDS | prefetch::EYES | prefetch::DESCRIPTION;
            for (place, (&from, sighting)) in lookers.iter().zip(sightings.iter()).enumerate() {
                prefetch::fetch_listed::<WRITTEN>(lookers, place, bots);
                let bot = &mut bots[from.index()];
                sighting.iter().for_each(|sighting| reader.store(bot, sighting));
                if making::is_ordered(&bot.memory) {
                    let seen = sighting.as_ref().map_or(Target::Nothing, Sighting::target);
                    let target = choose_target(bot, seen, snapshots[0], cycle);
                    attempts.extend(target.map(|to| Link { order: (bot.identity.id.0, 0), from, to }));
                }
            }
        });
    }

    /// Carries out the attempts that [`look`](Self::look) has listed.
    pub fn make_ties(&mut self, bots: &mut Bots, snapshot: &Snapshot, cycle: &Cycle) {
        self.components.run(bots, &self.attempts, |members| {
            for place in 0..members.links().len() {
                members.fetch_ahead(place, fetch::<{ prefetch::ACTING }>);
                let (maker, target) = members.linked(place);
                attempt(maker, target, snapshot, cycle);
            }
        });
    }
}

fn choose_target(bot: &mut Bot, seen: Target<Slot>, snapshot: &Snapshot, cycle: &Cycle) -> Option<Slot> {
    let present = |slot: Slot| slot.some().filter(|&slot| snapshot.bots[slot].id != BotId::NONE);
    let choices = Choices { seen, parent: present(bot.parent_slot), touched: present(bot.touched) };
    let locate = |slot| (snapshot.bots[slot].position, snapshot.bots[slot].radius);
    making::choose_target((&bot.motion, bot.life.age), choices, locate, &mut bot.memory, cycle)
}

fn attempt(maker: &mut Bot, target: &mut Bot, snapshot: &Snapshot, cycle: &Cycle) {
    let (own_end, far_end) =
        (maker.ties.place_of(target.identity.id), target.ties.place_of(maker.identity.id));
    let is_made =
        making::attempt(tied_bot!(maker, &mut maker.memory), tied_bot!(target, &mut target.memory), cycle);
    maker.note_tie((target.identity.id, target.slot), own_end);
    target.note_tie((maker.identity.id, maker.slot), far_end);
    if is_made {
        // The target may have aged already, so its age and its clocks come from the snapshot.
        let reader = SenseReader::new(snapshot, cycle.settings);
        let peek = |cell| reader.peek_at_clock(target, cell).unwrap_or_else(|| reader.peek(target, cell));
        let subject = Subject { age: snapshot.bots[target.slot].age, ..target.parts().into() };
        let spied = tie_senses::spied_cell(&maker.memory).map(peek);
        TieSenses::of(maker.heading.forward, &maker.memory, subject, &target.memory, spied)
            .write(&mut maker.memory);
        maker.senses.has_tie_senses = true;
    }
}
