//! Phases 6, 11 and 12: the census and the decay of corpses, ageing and the death test, and births.

use super::Plain;
use super::grid::Grid;
use crate::math::Rect;
use crate::rules::body::death::{self, Fate, corpse, dying};
use crate::rules::plants::Totals;
use crate::rules::reproduction::attempt::{self, Birthplace};
use crate::rules::reproduction::birth::{self, parent};
use crate::rules::reproduction::conception::Conception;
use crate::rules::reproduction::{self, Request};
use crate::rules::{Cycle, mutation};
use crate::state::{BotId, Environment, Headcount};

/// An attempt to reproduce that has passed its own tests.
struct Attempt {
    parent: usize,
    request: Request,
    place: Birthplace,
}

impl Plain {
    /// Phase 6.
    pub(super) fn take_census(
        &mut self,
        Environment { species, economy, .. }: &mut Environment,
        cycle: &Cycle,
    ) {
        let mut count = Headcount::default();
        count.reset(species);
        self.bots.iter().for_each(|bot| count.add(bot.identity, species));
        let (animals, plants) = species.take_census([&count]);
        economy.note_census(animals, plants, &cycle.settings.dynamic_costs);

        let mut spent = Vec::new();
        for bot in self.bots.iter_mut().filter(|bot| bot.identity.is_corpse()) {
            if death::is_spent(bot.reserves) {
                spent.push(bot.identity.id);
            } else {
                self.shots.extend(death::decay(corpse!(bot), &mut bot.memory, cycle));
            }
        }
        self.remove(&spent);
    }

    /// Phase 11. Adds the energy of all bots to that of the world, and returns the bots that are to be removed.
    pub(super) fn age(&mut self, energy: &mut Totals, cycle: &Cycle) -> Vec<BotId> {
        let mut dead = Vec::new();
        for bot in self.bots.iter_mut().filter(|bot| bot.identity.is_alive()) {
            bot.life.age = death::grow_older(bot.life.age, &mut bot.memory);
            let fate = Fate::of(bot.reserves, bot.life, cycle.settings);
            if fate.is_death() {
                let cause = death::cause(bot.identity, bot.reserves, bot.life, bot.history.events);
                bot.history.note_death(bot.identity, cause);
            }
            if fate.becomes_corpse {
                death::become_corpse(dying!(bot), &mut bot.memory, cycle.settings);
            }
            dead.extend(fate.is_removed.then_some(bot.identity.id));
        }
        *energy += self.bots.iter().map(|bot| Totals::energy_of_bot(bot.reserves)).sum();
        dead
    }

    /// Phase 12. All attempts are tested against the world as it is before any birth. Then they go ahead in order of the
    /// parents' ids, unless an earlier child is in the way.
    pub(super) fn give_births(
        &mut self,
        requests: Vec<(BotId, Request)>,
        environment: &mut Environment,
        cycle: &Cycle,
    ) {
        let attempts = self.test_attempts(requests, environment, cycle);
        let grid =
            Grid::new(attempts.iter().map(|attempt| (attempt.place.centre, attempt.place.child_radius)));
        let mut is_born = vec![false; attempts.len()];
        for (number, &Attempt { parent, request, place }) in attempts.iter().enumerate() {
            let earlier =
                grid.near(Rect::around(place.tested, place.room)).into_iter().filter(|&other| is_born[other]);
            if earlier
                .map(|other| attempts[other].place)
                .any(|it| place.is_blocked_by(it.centre, it.child_radius))
            {
                continue;
            }
            let bot = &mut self.bots[parent];
            if reproduction::mate_is_too_distant(request, &bot.genotype, &bot.fertility) {
                bot.fertility = reproduction::shunning(cycle);
                continue;
            }
            let id = environment.last_id.advance();
            let conception = Conception::of(bot.parts(), &bot.memory, request, cycle);
            let has_diverged = conception.has_diverged;
            let mut child = birth::give_birth(
                parent!(bot, &mut bot.memory),
                request,
                conception,
                (id, place.centre),
                cycle,
            );
            if has_diverged {
                let rules = &cycle.settings.mutation;
                mutation::speciate(&mut child.identity, &mut child.heredity, &mut environment.species, rules);
            }
            self.bots.push(child);
            is_born[number] = true;
        }
    }

    fn test_attempts(
        &mut self,
        requests: Vec<(BotId, Request)>,
        environment: &Environment,
        cycle: &Cycle,
    ) -> Vec<Attempt> {
        let grid = Grid::new(self.bots.iter().map(|bot| (bot.motion.position, bot.motion.radius)));
        let mut attempts = Vec::new();
        for (id, request) in requests {
            let parent = self.place(id);
            let bot = &mut self.bots[parent];
            if !attempt::may_try(
                request,
                bot.identity,
                bot.reserves,
                &mut bot.life,
                &environment.climate,
                cycle,
            ) {
                continue;
            }
            let place =
                Birthplace::of(request, &bot.motion, &bot.heading, bot.reserves, &cycle.settings.physics);
            let is_walled_off =
                place.is_walled_off(bot.motion.position, &environment.scenery.obstacles[..], cycle);
            let others = grid
                .near(Rect::around(place.tested, place.room))
                .into_iter()
                .filter(|&other| other != parent);
            let is_blocked = others
                .map(|other| self.bots[other].motion)
                .any(|it| place.is_blocked_by(it.position, it.radius));
            if !is_walled_off && !is_blocked {
                attempts.push(Attempt { parent, request, place });
            }
        }
        attempts
    }
}
