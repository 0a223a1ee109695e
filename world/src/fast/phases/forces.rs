//! The forces phase up to the collisions, and the decay of corpses.
//!
//! For most bots this phase changes nothing that another bot could notice before they collide or move. So it is
//! *deferred* until then, when they are in the cache anyway. Only the *urgent* bots go through it at its proper time.

use darwinjit_compiler::Cell;

use super::{Terrain, in_id_order, per_bot};
use crate::fast::bot::{Bot, Bots, Shots, watched};
use crate::fast::broad_phase::BroadPhase;
use crate::fast::parallel::{FEW, Sharded, Slot, for_each_if};
use crate::fast::prefetch;
use crate::fast::sight::SenseReader;
use crate::math::{Axis, Vec2};
use crate::rules::body::death::{self, corpse};
use crate::rules::physics::{edges, forces, jump, obstacles};
use crate::rules::random::Purpose;
use crate::rules::{Cycle, Obstacles};
use crate::scenario::Teleporter;
use crate::scenario::settings::Physics;
use crate::state::Motion;

#[derive(Default)]
pub(in crate::fast) struct Forces {
    /// The multibots that are about to jump. They move others, so they go one by one.
    jumpers: Sharded<Slot>,
    corpses: Sharded<Slot>,
}

/// Tells whether a bot's forces cannot be deferred, because they may shift or resize it, or because others depend on them.
pub(super) struct Urgency<'a> {
    physics: &'a Physics,
    field: Vec2,
    /// It is `None` if there are no obstacles and no teleporters.
    terrain: Option<Terrain<'a>>,
}

impl<'a> Urgency<'a> {
    #[inline(always)]
    pub fn new(terrain: Terrain<'a>, cycle: &'a Cycle) -> Self {
        let is_empty = terrain.obstacles.all.is_empty() && terrain.teleporters.is_empty();
        Self { physics: &cycle.settings.physics, field: cycle.field, terrain: (!is_empty).then_some(terrain) }
    }

    #[inline(always)]
    pub fn holds_for(&self, bot: &Bot) -> bool {
        let is_in_the_way = |terrain: Terrain| {
            terrain.obstacles.any_meets(obstacles::square(&bot.motion))
                || is_swallowed(bot, terrain.teleporters)
        };
        bot.is_tied
            || bot.identity.is_corpse()
            || !bot.is_sized(self.physics)
            || edges::is_crossing(&bot.motion, self.field)
            || self.terrain.is_some_and(is_in_the_way)
    }
}

#[inline(always)]
fn is_swallowed(bot: &Bot, teleporters: &[Teleporter]) -> bool {
    teleporters.iter().any(|teleporter| teleporter.swallows(bot.identity, bot.motion))
}

/// Applies the forces of a bot that is not urgent, unless it has had them.
#[inline(always)]
pub(super) fn apply_deferred(bot: &mut Bot, cycle: &Cycle) {
    if !bot.is_pushed {
        per_bot::pay_upkeep_and_weigh(bot, cycle);
        per_bot::push(bot, cycle);
    }
}

/// The steps between the teleporters and the edges.
#[inline]
fn prepare(bot: &mut Bot, terrain: Terrain, cycle: &Cycle) {
    per_bot::pay_upkeep_and_weigh(bot, cycle);
    if obstacles::leave(
        &mut bot.motion,
        &bot.heading,
        &mut bot.forces,
        &mut bot.memory,
        terrain.obstacles,
        cycle,
    ) {
        let focus_reading = SenseReader::new(terrain.snapshot, cycle.settings).peek(bot, Cell::EYEF);
        obstacles::feel(focus_reading, watched!(bot));
    }
}

impl Forces {
    /// Takes the tied bots as far as the edges, so that their ties can pull.
    pub fn prepare_tied(&mut self, bots: &mut Bots, tied: &Sharded<Slot>, terrain: Terrain, cycle: &Cycle) {
        let (shards, is_many, physics) = (bots.count(), tied.total() > FEW, &cycle.settings.physics);
        if !terrain.teleporters.is_empty() {
            for_each_if(
                is_many,
                (bots.all_mut(), tied.all(), self.jumpers.shards(shards)),
                |_, (bots, tied, jumpers)| {
                    for &slot in tied.iter() {
                        let bot = &mut bots[slot.index()];
                        bot.resize(physics);
                        if !bot.ties.multibot {
                            teleport(bot, terrain.teleporters, cycle);
                        } else if is_swallowed(bot, terrain.teleporters) {
                            jumpers.push(slot);
                        }
                    }
                },
            );
            for leader in in_id_order(&mut self.jumpers, bots) {
                teleport(&mut Organism { bots, leader }, terrain.teleporters, cycle);
            }
        }

        let wraps = cycle.settings.field.wrap_x || cycle.settings.field.wrap_y;
        for_each_if(
            is_many,
            (bots.all_mut(), tied.all(), self.jumpers.shards(shards)),
            |_, (bots, tied, jumpers)| {
                prefetch::each_listed::<{ prefetch::PHYSICAL }>(tied, bots, |bot| {
                    bot.resize(physics);
                    prepare(bot, terrain, cycle);
                    if wraps && edges::is_crossing(&bot.motion, cycle.field) && bot.ties.multibot {
                        jumpers.push(bot.slot);
                    } else {
                        meet_edges(bot, cycle);
                    }
                });
            },
        );
        for leader in in_id_order(&mut self.jumpers, bots) {
            meet_edges(&mut Organism { bots, leader }, cycle);
        }
    }

    /// Takes the urgent bots as far as the collisions. The `victims` of shots are resized, which can make them urgent too.
    /// Whoever has left its disc in the grid is listed as displaced.
    pub fn run(
        &mut self,
        bots: &mut Bots,
        [urgent, victims]: [&Sharded<Slot>; 2],
        broad_phase: &mut BroadPhase,
        terrain: Terrain,
        cycle: &Cycle,
    ) {
        let (shards, physics) = (bots.count(), &cycle.settings.physics);
        let attractors = if physics.mutual_gravity != 0.0 { motions_in_id_order(bots) } else { Vec::new() };
        let urgency = Urgency::new(terrain, cycle);
        let apply = |bot: &mut Bot| {
            if !bot.is_tied {
                bot.resize(physics);
                teleport(bot, terrain.teleporters, cycle);
                prepare(bot, terrain, cycle);
                meet_edges(bot, cycle);
            }
            bot.forces.impulse = forces::attract(&bot.motion, bot.forces.impulse, &attractors, physics);
            per_bot::push(bot, cycle);
        };
        let listed =
            (urgent.all(), victims.all(), broad_phase.displaced.all_mut(), self.corpses.shards(shards));
        let is_many = urgent.total() + victims.total() > FEW;
        for_each_if(is_many, (bots.all_mut(), listed), |_, (bots, (urgent, victims, displaced, corpses))| {
            corpses.clear();
            prefetch::each_listed::<{ prefetch::PHYSICAL }>(urgent, bots, |bot| {
                apply(bot);
                displaced.extend(bot.becomes_displaced().then_some(bot.slot));
                corpses.extend(bot.identity.is_corpse().then_some(bot.slot));
            });
            prefetch::each_listed::<{ prefetch::CORE }>(victims, bots, |bot| {
                if !bot.is_pushed {
                    bot.resize(physics);
                    if urgency.holds_for(bot) {
                        apply(bot);
                    }
                    displaced.extend(bot.becomes_displaced().then_some(bot.slot));
                }
            });
        });
        broad_phase.gather_displaced(bots, cycle.field);
    }

    /// Lets the corpses decay, and lists the spent ones.
    pub fn decay(&self, bots: &mut Bots, shots: &mut Shots, spent: &mut Sharded<Slot>, cycle: &Cycle) {
        if !self.corpses.any() {
            return;
        }
        let lists = (bots.all_mut(), self.corpses.all(), shots.all_mut(), spent.shards(self.corpses.count()));
        for_each_if(self.corpses.total() > FEW, lists, |_, (bots, corpses, shots, spent)| {
            for &slot in corpses.iter() {
                match &mut bots[slot.index()] {
                    bot if death::is_spent(bot.reserves) => spent.push(slot),
                    bot => per_bot::send(death::decay(corpse!(bot), &mut bot.memory, cycle), slot, shots),
                }
            }
        });
    }
}

fn motions_in_id_order(bots: &Bots) -> Vec<Motion> {
    let mut all: Vec<&Bot> = bots.items().filter(|bot| bot.exists).collect();
    all.sort_unstable_by_key(|bot| bot.identity.id);
    all.into_iter().map(|bot| bot.motion).collect()
}

/// What jumps: a bot alone, or a multibot with its organism.
trait Jumper {
    /// The bot that sets the jump off.
    fn leader(&mut self) -> &mut Bot;
    fn jump(&mut self, target: Vec2);
}

fn land(bot: &mut Bot, shift: Vec2) {
    bot.motion = jump::land(bot.motion, shift);
    bot.note_jump();
}

impl Jumper for Bot {
    fn leader(&mut self) -> &mut Bot {
        self
    }

    fn jump(&mut self, target: Vec2) {
        land(self, jump::shift(&self.motion, std::iter::empty(), target));
    }
}

struct Organism<'a> {
    bots: &'a mut Bots,
    leader: Slot,
}

impl Jumper for Organism<'_> {
    fn leader(&mut self) -> &mut Bot {
        &mut self.bots[self.leader]
    }

    fn jump(&mut self, target: Vec2) {
        let bots = &*self.bots;
        let members = jump::organism(self.leader, |slot| {
            bots[slot].partners.iter().copied().filter(move |_| bots[slot].ties.multibot)
        });
        let shift =
            jump::shift(&bots[self.leader].motion, members.iter().map(|&slot| &bots[slot].motion), target);
        members.into_iter().for_each(|slot| land(&mut self.bots[slot], shift));
    }
}

#[inline]
fn teleport(jumper: &mut impl Jumper, teleporters: &[Teleporter], cycle: &Cycle) {
    let mut dice = None;
    for teleporter in teleporters {
        let Bot { identity, motion, .. } = *jumper.leader();
        if teleporter.swallows(identity, motion) {
            let dice = dice.get_or_insert_with(|| cycle.chance.dice(identity.id, Purpose::Teleport));
            jumper.jump(jump::random_target(cycle.field, dice));
        }
    }
}

#[inline]
fn meet_edges(jumper: &mut impl Jumper, cycle: &Cycle) {
    if edges::is_crossing(&jumper.leader().motion, cycle.field) {
        let start = jumper.leader().motion.position;
        for axis in Axis::BOTH {
            let Bot { motion, forces, memory, .. } = jumper.leader();
            if let Some(target) = edges::meet(axis, start, motion, forces, memory, cycle) {
                jumper.jump(target);
            }
        }
    }
}
