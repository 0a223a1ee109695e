//! The forces phase up to the collisions, and the census.

use super::in_id_order;
use crate::body;
use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::parallel::{PerShard, Sharded, Slot, fan_out};
use crate::physics::{self, Attractor, Organism};
use crate::scenery::Scenery;
use crate::senses::{Observer, Scene};
use crate::shots::Shot;
use crate::space::Grid;
use crate::species::{Count, Register};

#[derive(Default)]
pub(crate) struct Forces {
    /// The multibots that are about to jump. They move others, so they go one by one.
    jumpers: Sharded<Slot>,
    pub counts: PerShard<Count>,
    corpses: Sharded<Slot>,
}

/// Upkeep, afflictions, anchoring, mass and obstacles.
#[inline(always)]
fn prepare(bot: &mut Bot, scenery: &Scenery, cycle: &Cycle, observer: &Observer) {
    let settings = cycle.settings;
    bot.resize(&settings.physics);
    bot.added_mass = physics::added_mass(bot.radius, &settings.physics);
    if bot.is_alive() {
        body::pay_upkeep(bot, cycle);
    }
    if bot.is_active() {
        body::suffer(bot);
    }
    physics::anchor_and_weigh(bot, settings);
    if !scenery.obstacles.is_empty() {
        physics::leave_obstacles(bot, &scenery.obstacles, cycle, observer);
    }
}

fn teleport_alone(bot: &mut Bot, scenery: &Scenery, cycle: &Cycle) {
    bot.resize(&cycle.settings.physics);
    physics::teleport(bot, &scenery.teleporters, cycle);
}

impl Forces {
    /// Takes the tethered bots as far as the edges.
    pub fn prepare_tethered(
        &mut self,
        bots: &mut Sharded<Bot>,
        tethered: &Sharded<Slot>,
        (scenery, scene): (&Scenery, &Scene),
        cycle: &Cycle,
    ) {
        let shards = bots.count();
        if !scenery.teleporters.is_empty() {
            fan_out(
                (bots.all_mut(), tethered.all(), self.jumpers.shards(shards)),
                |_, (bots, tethered, jumpers)| {
                    for &slot in tethered.iter() {
                        let bot = &mut bots[slot.index()];
                        bot.resize(&cycle.settings.physics);
                        if !bot.multibot {
                            teleport_alone(bot, scenery, cycle);
                        } else if scenery.teleporters.iter().any(|teleporter| teleporter.swallows(bot)) {
                            jumpers.push(slot);
                        }
                    }
                },
            );
            for leader in in_id_order(&mut self.jumpers, bots) {
                physics::teleport(&mut Organism { bots, leader }, &scenery.teleporters, cycle);
            }
        }

        let wraps = cycle.settings.field.wrap_x || cycle.settings.field.wrap_y;
        fan_out(
            (bots.all_mut(), tethered.all(), self.jumpers.shards(shards)),
            |_, (bots, tethered, jumpers)| {
                let observer = Observer::new(scene, cycle.settings, cycle.method);
                for slot in lines::listed::<{ lines::PHYSICAL }>(tethered, bots.as_ptr()) {
                    let bot = &mut bots[slot.index()];
                    prepare(bot, scenery, cycle, &observer);
                    match physics::near_edge(bot, cycle.field) {
                        true if bot.multibot && wraps => jumpers.push(slot),
                        true => physics::meet_edges(bot, cycle),
                        false => {}
                    }
                }
            },
        );
        for leader in in_id_order(&mut self.jumpers, bots) {
            if physics::near_edge(&bots[leader], cycle.field) {
                physics::meet_edges(&mut Organism { bots, leader }, cycle);
            }
        }
    }

    /// Takes every bot as far as the collisions, counts it, and puts it into `bodies`.
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        bodies: &mut Grid,
        (scenery, scene): (&Scenery, &Scene),
        register: &Register,
        cycle: &Cycle,
    ) {
        let (shards, gravity) = (bots.count(), cycle.settings.physics.mutual_gravity);
        let attractors = if gravity != 0.0 { attractors(bots) } else { Vec::new() };
        let intakes = bodies.open(cycle.field, bots.total(), shards);
        let lists = (bots.all_mut(), intakes, self.counts.shards(shards), self.corpses.shards(shards));
        fan_out(lists, |_, (bots, mut intake, count, corpses)| {
            let observer = Observer::new(scene, cycle.settings, cycle.method);
            count.reset(register);
            corpses.clear();
            for bot in lines::stream::<{ lines::PHYSICAL }>(bots) {
                if !bot.tethered {
                    if !scenery.teleporters.is_empty() {
                        teleport_alone(bot, scenery, cycle);
                    }
                    prepare(bot, scenery, cycle, &observer);
                    if physics::near_edge(bot, cycle.field) {
                        physics::meet_edges(bot, cycle);
                    }
                }
                if !bot.anchored {
                    physics::attract(bot, &attractors, gravity);
                    physics::push(bot, cycle);
                }
                bot.touched = Slot::NONE;
                intake.add(bot.position, bot.radius, bot.slot);
                count.add(bot, register);
                if bot.is_corpse() {
                    corpses.push(bot.slot);
                }
            }
        });
        bodies.sort();
    }

    /// Lets the corpses of the census decay, and lists the spent ones.
    pub fn decay(
        &self,
        bots: &mut Sharded<Bot>,
        shots: &mut Sharded<Shot>,
        spent: &mut Sharded<Slot>,
        cycle: &Cycle,
    ) {
        if !self.corpses.any() {
            return;
        }
        let lists = (bots.all_mut(), self.corpses.all(), shots.all_mut(), spent.shards(self.corpses.count()));
        fan_out(lists, |_, (bots, corpses, shots, spent)| {
            for &slot in corpses.iter() {
                match &mut bots[slot.index()] {
                    corpse if corpse.body <= 0.0 => spent.push(slot),
                    corpse => body::decay(corpse, cycle, shots),
                }
            }
        });
    }
}

fn attractors(bots: &Sharded<Bot>) -> Vec<Attractor> {
    let mut all: Vec<&Bot> = bots.items().filter(|bot| bot.exists()).collect();
    all.sort_unstable_by_key(|bot| bot.id);
    all.into_iter().map(Attractor::of).collect()
}
