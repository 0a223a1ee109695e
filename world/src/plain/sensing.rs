//! Phases 9 and 10: the self senses, sight, and the ties that bots then make.

use std::collections::BTreeMap;

use super::Plain;
use super::forces::tie_senses_of;
use super::grid::Grid;
use crate::cells::Cells;
use crate::math::Rect;
use crate::rules::Cycle;
use crate::rules::body::size;
use crate::rules::senses::description::{self, Appearance, Description, Onlooker};
use crate::rules::senses::own;
use crate::rules::senses::sight::{self, ALL_EYES, Disc, READINGS, Sight, Target, Viewer};
use crate::rules::ties::making::{self, Choices};
use crate::rules::ties::tied_bot;
use crate::state::{Bot, BotId, Environment};

/// What a bot sees, and the description of what its focus eye sees.
type Look = (Sight<usize>, Option<Description>);

fn disc(bot: &Bot) -> Disc {
    Disc { id: bot.identity.id, position: bot.motion.position, radius: bot.motion.radius }
}

impl Plain {
    /// Phase 9. Returns what the focus eye of each bot sees, in the order of the list.
    pub(super) fn sense(&mut self, environment: &Environment, cycle: &Cycle) -> Vec<Target<usize>> {
        for Bot { identity, motion, heading, reserves, remembered, memory, .. } in self.active_bots() {
            motion.radius = size::radius_of(*reserves, &cycle.settings.physics);
            own::sense_reserves(reserves, remembered, memory);
            own::sense_place(motion, heading, memory, cycle.field);
            own::sense_census(identity.species, &environment.species, memory);
        }
        // All bots look before any is told what it sees, since a spy can read another's eyes.
        let grid = Grid::new(self.bots.iter().map(|bot| (bot.motion.position, bot.motion.radius)));
        let looks: Vec<_> =
            (0..self.bots.len()).map(|place| self.look(place, &grid, environment, cycle)).collect();
        let tell = |(bot, look): (&mut Bot, Option<Look>)| {
            let Some((sight, description)) = look else { return Target::Nothing };
            bot.memory.set_group(&READINGS, sight.readings);
            description.inspect(|description| description.write(&mut bot.memory));
            sight.target
        };
        self.bots.iter_mut().zip(looks).map(tell).collect()
    }

    fn look(
        &self,
        place: usize,
        grid: &Grid,
        Environment { scenery, climate, .. }: &Environment,
        cycle: &Cycle,
    ) -> Option<Look> {
        let bot = Some(&self.bots[place]).filter(|bot| sight::looks(bot.identity))?;
        let viewer = Viewer::new(disc(bot), bot.heading.forward, &bot.memory, climate.day, cycle.settings);
        let near = grid.near(Rect::around(viewer.position, viewer.range(ALL_EYES)));
        let others =
            near.into_iter().filter(|&other| other != place).map(|other| (other, disc(&self.bots[other])));
        let sight = viewer.look(others, &scenery.obstacles[..], cycle.settings);

        let onlooker = Onlooker::new(bot.heading.forward, &bot.memory);
        let description = match sight.target {
            Target::Nothing => None,
            Target::Bot(seen) => {
                let seen = &self.bots[seen];
                let spied = description::spied_cell(&bot.memory).map(|cell| seen.memory.get(cell));
                let appearance = Appearance::of(seen.parts().into(), &seen.memory);
                Some(onlooker.describe_bot(appearance, seen.motion.velocity, spied))
            }
            Target::Obstacle(seen, point) => {
                Some(onlooker.describe_obstacle(&scenery.obstacles[seen], point, cycle.field))
            }
        };
        Some((sight, description))
    }

    /// Phase 10. All bots choose their targets, and then they try in order of their ids.
    pub(super) fn make_ties(
        &mut self,
        seen: &[Target<usize>],
        touched: &BTreeMap<BotId, BotId>,
        cycle: &Cycle,
    ) {
        let (discs, mut attempts): (Vec<Disc>, _) = (self.bots.iter().map(disc).collect(), Vec::new());
        for (place, &seen) in seen.iter().enumerate() {
            let Bot { identity, memory, .. } = &self.bots[place];
            if !identity.is_active() || !making::is_ordered(memory) {
                continue;
            }
            let touched = touched.get(&identity.id).and_then(|&other| self.find(other));
            let choices = Choices { seen, parent: self.find(identity.parent), touched };
            let Bot { motion, life, memory, .. } = &mut self.bots[place];
            let locate = |other: usize| (discs[other].position, discs[other].radius);
            let target = making::choose_target((motion, life.age), choices, locate, memory, cycle);
            attempts.extend(target.map(|target| (place, target)));
        }
        for (maker, target) in attempts {
            let [maker, target] = self.pair(maker, target);
            if making::attempt(
                tied_bot!(maker, &mut maker.memory),
                tied_bot!(target, &mut target.memory),
                cycle,
            ) {
                tie_senses_of(maker, target).write(&mut maker.memory);
            }
        }
    }
}
