//! The forces phase up to the collisions, and the decay of corpses.

use super::{Whereabouts, in_id_order};
use crate::body;
use crate::bot::{Bot, lines};
use crate::cycle::Cycle;
use crate::math::Rect;
use crate::parallel::{FEW, Sharded, Slot, fan_out_if};
use crate::physics::{self, Attractor, Organism};
use crate::scenery::Scenery;
use crate::senses::{Observer, Scene};
use crate::shots::Shot;

#[derive(Default)]
pub(crate) struct Forces {
    /// The multibots that are about to jump. They move others, so they go one by one.
    jumpers: Sharded<Slot>,
    corpses: Sharded<Slot>,
}

/// Whether a bot's forces cannot wait for its move: they may shift or resize it, or others depend on them.
#[inline(always)]
pub(super) fn is_restless(bot: &Bot, scenery: &Scenery, cycle: &Cycle) -> bool {
    let meets_scenery = || {
        let around = Rect::around(bot.position, bot.radius);
        scenery.obstacles.iter().any(|obstacle| obstacle.rect.overlaps(&around))
            || scenery.teleporters.iter().any(|teleporter| teleporter.swallows(bot))
    };
    bot.tethered
        | bot.is_corpse()
        | !bot.is_sized(&cycle.settings.physics)
        | physics::near_edge(bot, cycle.field)
        || meets_scenery()
}

/// Upkeep, afflictions, anchoring and mass.
#[inline(always)]
fn weigh_down(bot: &mut Bot, cycle: &Cycle) {
    bot.added_mass = physics::added_mass(bot.radius, &cycle.settings.physics);
    if bot.is_alive() {
        body::pay_upkeep(bot, cycle);
    }
    if bot.is_active() {
        body::suffer(bot);
    }
    physics::anchor_and_weigh(bot, cycle.settings);
}

#[inline(always)]
fn push(bot: &mut Bot, cycle: &Cycle) {
    if !bot.anchored {
        physics::push(bot, cycle);
    }
    (bot.touched, bot.is_pushed) = (Slot::NONE, true);
}

/// All the forces on a bot that is not [restless](is_restless), unless it has had them.
#[inline(always)]
pub(super) fn exert_late(bot: &mut Bot, cycle: &Cycle) {
    if !bot.is_pushed {
        weigh_down(bot, cycle);
        push(bot, cycle);
    }
}

/// From the radius to the obstacles.
#[inline]
fn prepare(bot: &mut Bot, scenery: &Scenery, cycle: &Cycle, observer: &Observer) {
    bot.resize(&cycle.settings.physics);
    weigh_down(bot, cycle);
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
            fan_out_if(
                tethered.total() > FEW,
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
        fan_out_if(
            tethered.total() > FEW,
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

    /// Takes the restless bots as far as the collisions. The `victims` of shots are resized, which can make them
    /// restless too. Whoever has left its disc becomes a stray.
    pub fn run(
        &mut self,
        bots: &mut Sharded<Bot>,
        [restless, victims]: [&Sharded<Slot>; 2],
        whereabouts: &mut Whereabouts,
        (scenery, scene): (&Scenery, &Scene),
        cycle: &Cycle,
    ) {
        let (shards, gravity) = (bots.count(), cycle.settings.physics.mutual_gravity);
        let attractors = if gravity != 0.0 { attractors(bots) } else { Vec::new() };
        let listed =
            (restless.all(), victims.all(), whereabouts.strays.all_mut(), self.corpses.shards(shards));
        let is_many = restless.total() + victims.total() > FEW;
        fan_out_if(is_many, (bots.all_mut(), listed), |_, (bots, (restless, victims, strays, corpses))| {
            let observer = Observer::new(scene, cycle.settings, cycle.method);
            let exert = |bot: &mut Bot| {
                if !bot.tethered {
                    teleport_alone(bot, scenery, cycle);
                    prepare(bot, scenery, cycle, &observer);
                    if physics::near_edge(bot, cycle.field) {
                        physics::meet_edges(bot, cycle);
                    }
                }
                if !bot.anchored {
                    physics::attract(bot, &attractors, gravity);
                }
                push(bot, cycle);
            };
            corpses.clear();
            for slot in lines::listed::<{ lines::PHYSICAL }>(restless, bots.as_ptr()) {
                let bot = &mut bots[slot.index()];
                exert(bot);
                strays.extend(bot.goes_astray().then_some(slot));
                corpses.extend(bot.is_corpse().then_some(slot));
            }
            for slot in lines::listed::<{ lines::CORE }>(victims, bots.as_ptr()) {
                let bot = &mut bots[slot.index()];
                if !bot.is_pushed {
                    bot.resize(&cycle.settings.physics);
                    if is_restless(bot, scenery, cycle) {
                        exert(bot);
                    }
                    strays.extend(bot.goes_astray().then_some(slot));
                }
            }
        });
        whereabouts.gather_strays(bots, cycle.field);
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
        fan_out_if(self.corpses.total() > FEW, lists, |_, (bots, corpses, shots, spent)| {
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
