//! Phase 5: all that acts on a bot from outside. Each step ends for all bots before the next begins.

use std::collections::BTreeMap;

use darwinjit_compiler::Cell;

use super::Plain;
use super::grid::Grid;
use crate::math::{Axis, Rect, Vec2};
use crate::rules::body::{affliction, size, upkeep};
use crate::rules::physics::collision::{Bounce, overlap};
use crate::rules::physics::{edges, forces, jump, obstacles};
use crate::rules::random::Purpose;
use crate::rules::senses::description::{self, Appearance, Onlooker};
use crate::rules::senses::touch::touch;
use crate::rules::ties::senses::{self as tie_senses, TieSenses};
use crate::rules::ties::springs::{self, FarEnd};
use crate::rules::{Cycle, ties};
use crate::scenario::{Obstacle, Teleporter};
use crate::state::{Bot, BotId, Environment, Motion};

impl Plain {
    /// Returns, for each bot that has collided, the last bot that it collided with.
    pub(super) fn apply_forces(
        &mut self,
        environment: &Environment,
        cycle: &Cycle,
    ) -> BTreeMap<BotId, BotId> {
        for bot in &mut self.bots {
            bot.motion.radius = size::radius_of(bot.reserves, &cycle.settings.physics);
        }
        self.teleport(&environment.scenery.teleporters, cycle);
        for bot in &mut self.bots {
            pay_upkeep_and_weigh(bot, cycle);
            leave_obstacles(bot, &environment.scenery.obstacles, cycle);
        }
        self.meet_edges(cycle);
        self.pull_ties();
        self.write_through_ties(cycle);
        self.push(cycle);
        let touched = self.collide(cycle);
        self.describe_touched(&touched);
        self.sense_through_ties();
        touched
    }

    fn teleport(&mut self, teleporters: &[Teleporter], cycle: &Cycle) {
        let is_swallowed = |bot: &Bot| teleporters.iter().any(|it| it.swallows(bot.identity, bot.motion));
        // A multibot's jump moves other bots too, so the bots that go alone go first.
        for multibots in [false, true] {
            for place in self.places_of(|bot| bot.ties.multibot == multibots && is_swallowed(bot)) {
                let mut dice = cycle.chance.dice(self.bots[place].identity.id, Purpose::Teleport);
                for teleporter in teleporters {
                    if teleporter.swallows(self.bots[place].identity, self.bots[place].motion) {
                        self.jump(place, jump::random_target(cycle.field, &mut dice));
                    }
                }
            }
        }
    }

    fn meet_edges(&mut self, cycle: &Cycle) {
        let is_crossing = |bot: &Bot| edges::is_crossing(&bot.motion, cycle.field);
        // As with teleporters, the bots that go alone go first. A multibot may have been carried off before its turn.
        for multibots in [false, true] {
            for place in self.places_of(|bot| bot.ties.multibot == multibots && is_crossing(bot)) {
                if !is_crossing(&self.bots[place]) {
                    continue;
                }
                let start = self.bots[place].motion.position;
                for axis in Axis::BOTH {
                    let Bot { motion, forces, memory, .. } = &mut self.bots[place];
                    if let Some(target) = edges::meet(axis, start, motion, forces, memory, cycle) {
                        self.jump(place, target);
                    }
                }
            }
        }
    }

    fn places_of(&self, is_wanted: impl Fn(&Bot) -> bool) -> Vec<usize> {
        (0..self.bots.len()).filter(|&place| is_wanted(&self.bots[place])).collect()
    }

    fn jump(&mut self, leader: usize, target: Vec2) {
        let members = jump::organism(leader, |place| {
            let ties = &self.bots[place].ties;
            ties.ends.iter().filter(|_| ties.multibot).map(|tie| self.place(tie.partner))
        });
        let motions = members.iter().map(|&member| &self.bots[member].motion);
        let shift = jump::shift(&self.bots[leader].motion, motions, target);
        for member in members {
            self.bots[member].motion = jump::land(self.bots[member].motion, shift);
        }
    }

    /// Every bot pulls against its partners as they were before any was pulled.
    fn pull_ties(&mut self) {
        let far_ends_of = |bot: &Bot| {
            let partners = bot.ties.ends.iter().map(|tie| &self.bots[self.place(tie.partner)]);
            let own = (bot.identity.id, bot.motion.position);
            partners
                .map(|it| FarEnd::of(own, it.identity, &it.motion, &it.heading, &it.ties))
                .collect::<Vec<_>>()
        };
        let far_ends: Vec<_> = self.bots.iter().map(far_ends_of).collect();
        for (Bot { identity, motion, heading, forces, ties, memory, .. }, far_ends) in
            self.bots.iter_mut().zip(far_ends)
        {
            for partner in springs::pull(*identity, motion, heading, forces, ties, &far_ends, memory) {
                ties::untie(ties, partner, memory);
            }
        }
    }

    /// All writes are taken before any is made, and are then made in order of the writers' ids.
    fn write_through_ties(&mut self, cycle: &Cycle) {
        let take = |bot: &mut Bot| {
            let write = ties::take_write(bot.identity, &bot.ties, &mut bot.memory)?;
            Some((bot.ties.ends[write.tie].partner, write))
        };
        for (target, write) in self.bots.iter_mut().filter_map(take).collect::<Vec<_>>() {
            let place = self.place(target);
            let bot = &mut self.bots[place];
            write.make(bot.identity, &mut bot.memory, cycle);
        }
    }

    fn push(&mut self, cycle: &Cycle) {
        let (all, physics): (Vec<Motion>, _) =
            (self.bots.iter().map(|bot| bot.motion).collect(), &cycle.settings.physics);
        for Bot { identity, motion, heading, forces, reserves, memory, .. } in &mut self.bots {
            if physics.mutual_gravity != 0.0 {
                forces.impulse = forces::attract(motion, forces.impulse, &all, physics);
            }
            forces::push(*identity, motion, heading, forces, reserves, memory, cycle);
        }
    }

    /// Lists the pairs that overlap, and then parts them in order of their ids, unless an earlier pair has done so.
    fn collide(&mut self, cycle: &Cycle) -> BTreeMap<BotId, BotId> {
        let grid = Grid::new(self.bots.iter().map(|bot| (bot.motion.position, bot.motion.radius)));
        let mut pairs = Vec::new();
        for (a, Bot { motion, .. }) in self.bots.iter().enumerate() {
            let near = grid.near(Rect::around(motion.position, motion.radius)).into_iter();
            pairs.extend(near.filter(|&b| a < b && overlap(motion, &self.bots[b].motion)).map(|b| (a, b)));
        }
        pairs.sort_unstable();

        let (bounce, mut touched) = (Bounce::new(&cycle.settings.physics), BTreeMap::new());
        for (a, b) in pairs {
            let [a, b] = self.pair(a, b);
            if overlap(&a.motion, &b.motion) {
                bounce.collide(&mut a.motion, &mut b.motion);
                touch(b.motion.position - a.motion.position, &a.heading, &mut a.memory);
                touch(a.motion.position - b.motion.position, &b.heading, &mut b.memory);
                touched.extend([(a.identity.id, b.identity.id), (b.identity.id, a.identity.id)]);
            }
        }
        touched
    }

    /// Each living bot gets a description of the last bot that it touched. All are read before any is written.
    fn describe_touched(&mut self, touched: &BTreeMap<BotId, BotId>) {
        let describe = |(&id, &other): (&BotId, &BotId)| {
            let (place, other) = (self.place(id), &self.bots[self.place(other)]);
            let bot = Some(&self.bots[place]).filter(|bot| bot.identity.is_alive())?;
            let appearance = Appearance::of(other.parts().into(), &other.memory);
            let spied = description::spied_cell(&bot.memory).map(|cell| other.memory.get(cell));
            let onlooker = Onlooker::new(bot.heading.forward, &bot.memory);
            Some((place, onlooker.describe_bot(appearance, other.motion.velocity, spied)))
        };
        for (place, description) in touched.iter().filter_map(describe).collect::<Vec<_>>() {
            description.write(&mut self.bots[place].memory);
        }
    }

    /// All tie senses are read before any is written.
    fn sense_through_ties(&mut self) {
        let sense =
            |place: usize| match tie_senses::sensed_tie(&self.bots[place].ties, &self.bots[place].memory) {
                Some(tie) => (place, tie_senses_of(&self.bots[place], &self.bots[self.partner(place, tie)])),
                None => (place, TieSenses::NOTHING),
            };
        let due = self.places_of(|bot| tie_senses::are_due(bot.identity, bot.life.age));
        for (place, senses) in due.into_iter().map(sense).collect::<Vec<_>>() {
            senses.write(&mut self.bots[place].memory);
        }
    }
}

/// What a bot senses of a partner.
pub(super) fn tie_senses_of(bot: &Bot, partner: &Bot) -> TieSenses {
    let spied = tie_senses::spied_cell(&bot.memory).map(|cell| partner.memory.get(cell));
    TieSenses::of(bot.heading.forward, &bot.memory, partner.parts().into(), &partner.memory, spied)
}

fn pay_upkeep_and_weigh(bot: &mut Bot, cycle: &Cycle) {
    let Bot { identity, motion, forces, reserves, substances, life, afflictions, genotype, memory, .. } = bot;
    if identity.is_alive() {
        reserves.energy -=
            upkeep::price(*identity, life.age, reserves.body, genotype.length, motion.zone, cycle);
        *substances = upkeep::wear_off(*substances, memory);
    }
    if identity.is_active() {
        affliction::suffer(identity.id, afflictions, memory, cycle.fouls);
    }
    forces::anchor_and_weigh(motion, forces, *reserves, substances.shell, memory, cycle.settings);
}

fn leave_obstacles(Bot { motion, heading, forces, memory, .. }: &mut Bot, all: &[Obstacle], cycle: &Cycle) {
    if obstacles::leave(motion, heading, forces, memory, all, cycle) {
        obstacles::feel(memory.get(Cell::EYEF), memory);
    }
}
