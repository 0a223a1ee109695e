//! The looks that cannot wait for the next run of the DNA, and new ties.

use darwinjit_compiler::Cell;

use crate::bot::{Bot, BotId, lines};
use crate::cycle::Cycle;
use crate::parallel::{FEW, Groups, Link, Sharded, Slot, fan_out_if};
use crate::senses::{Batch, Observer, Scene, Sighting, Target};
use crate::space::BATCH;
use crate::{cells, ties};

#[derive(Default)]
pub(crate) struct Sensing {
    /// One for each onlooker. They are kept aside until all have looked.
    sightings: Sharded<Option<Sighting>>,
    attempts: Sharded<Link>,
    groups: Groups,
}

impl Sensing {
    pub fn look(
        &mut self,
        bots: &mut Sharded<Bot>,
        onlookers: &Sharded<Slot>,
        [scene, last_scene]: [&Scene; 2],
        cycle: &Cycle,
    ) {
        let (shards, all) = (bots.count(), &*bots);
        fan_out_if(
            onlookers.total() > FEW,
            (onlookers.all(), self.sightings.shards(shards)),
            |shard, (onlookers, sightings)| {
                let [observer, earlier] =
                    [scene, last_scene].map(|scene| Observer::new(scene, cycle.settings, cycle.method));
                let (shard, mut batch) = (&all.all()[shard], Batch::new());
                sightings.clear();
                sightings.resize(onlookers.len(), None);
                for (slots, sightings) in onlookers.chunks(BATCH).zip(sightings.chunks_mut(BATCH)) {
                    for &slot in slots {
                        lines::fetch::<{ lines::MIND | lines::COMMANDS }>(&shard[slot.index()]);
                        scene.portraits.prefetch_viewer(slot);
                    }
                    observer.look_early(slots.iter().map(|slot| &shard[slot.index()]), &mut batch);
                    observer.each_sighting(&batch, |place, sighting| {
                        sightings[place] = Some(sighting);
                        if let (Target::Bot(seen), Some(cell)) =
                            (sighting.target(), spied_cell(&shard[slots[place].index()]))
                        {
                            lines::fetch_cell(&all[seen], cell);
                        }
                    });
                    for (slot, sighting) in slots
                        .iter()
                        .zip(sightings)
                        .filter_map(|(slot, sighting)| Some((slot, sighting.as_mut()?)))
                    {
                        if let Target::Bot(seen) = sighting.target() {
                            sighting.spied = spied_cell(&shard[slot.index()]).map(|cell| {
                                observer
                                    .peek_at_clock(&all[seen], cell)
                                    .unwrap_or_else(|| earlier.peek_before_look(&all[seen], cell))
                            });
                        }
                    }
                }
            },
        );
        let lists = (bots.all_mut(), onlookers.all(), self.sightings.all(), self.attempts.shards(shards));
        fan_out_if(onlookers.total() > FEW, lists, |_, (bots, onlookers, sightings, attempts)| {
            let observer = Observer::new(scene, cycle.settings, cycle.method);
            attempts.clear();
            const WRITTEN: u32 = lines::MIND | lines::COMMANDS | lines::EYES | lines::DESCRIPTION;
            for (from, sighting) in lines::listed::<WRITTEN>(onlookers, bots.as_ptr()).zip(sightings.iter()) {
                let bot = &mut bots[from.index()];
                sighting.iter().for_each(|sighting| observer.store(bot, sighting));
                if bot.get(Cell::TIE) == 0 {
                    continue;
                }
                let seen = sighting.as_ref().map_or(Target::Nothing, Sighting::target);
                match tie_target(bot, seen, scene).filter(|_| cycle.settings.rules.ties) {
                    Some(to) => attempts.push(Link { order: (bot.id.0, 0), from, to }),
                    None => bot.set(Cell::TIE, 0),
                }
            }
        });
    }

    /// Carries out the attempts that [`look`](Self::look) has chosen.
    pub fn make_ties(&mut self, bots: &mut Sharded<Bot>, scene: &Scene, cycle: &Cycle) {
        self.groups.run(bots, &self.attempts, |members| {
            let observer = Observer::new(scene, cycle.settings, cycle.method);
            for place in 0..members.links().len() {
                members.fetch_ahead(place, lines::fetch::<{ lines::ACTING }>);
                let (maker, target) = members.linked(place);
                ties::attempt(maker, target, cycle, &observer);
            }
        });
    }
}

/// What the bot sees, else its parent if it is newborn, else what it last touched; and that only within reach.
fn tie_target(bot: &Bot, seen: Target, scene: &Scene) -> Option<Slot> {
    let present = |slot: Slot| slot.some().filter(|&slot| scene.portraits[slot].id != BotId::NONE);
    let target = match seen {
        Target::Obstacle(..) => None,
        Target::Bot(slot) => Some(slot),
        Target::Nothing => present(bot.parent_slot).filter(|_| bot.age <= 1).or(present(bot.touched)),
    };
    target.filter(|&slot| ties::within_reach(bot, &scene.portraits[slot]))
}

fn spied_cell(spy: &Bot) -> Option<Cell> {
    cells::named_by(spy.get(Cell::MEMLOC))
}
