//! Phase 15: the stock of plants, replanting, and light.

use super::Plain;
use crate::rules::body::size;
use crate::rules::founding::PlantSurvey;
use crate::rules::plants::{Totals, sun};
use crate::rules::{Cycle, Setup};
use crate::state::{Bot, Environment};

impl Plain {
    /// `totals` holds the energy of the world.
    pub(super) fn shine(
        &mut self,
        mut totals: Totals,
        environment: &mut Environment,
        setup: &Setup,
        cycle: &Cycle,
    ) {
        let Environment { last_id, scenery, species, climate, .. } = environment;
        if climate.take_stock(&self.cover(), cycle.settings) {
            let mut survey = PlantSurvey::new(&setup.scenario);
            self.bots
                .iter()
                .for_each(|bot| survey.add(bot.identity, bot.life.age, bot.reserves.chloroplasts, species));
            self.bots.extend(survey.seedlings(setup, (last_id, species), &cycle.chance));
        }
        totals += self.cover();
        climate.advance(&totals, scenery.covered_area(), cycle);
        for Bot { motion, reserves, life, behaviour, memory, .. } in &mut self.bots {
            if sun::shine(motion.position, reserves, (life, &mut behaviour.recent), memory, climate, cycle) {
                motion.radius = size::radius_of(*reserves, &cycle.settings.physics);
            }
        }
    }

    fn cover(&self) -> Totals {
        self.bots.iter().map(|bot| Totals::cover(bot.reserves, bot.motion.radius)).sum()
    }
}
