//! Phase 8: what an active bot does besides moving.

use super::Plain;
use crate::rules::body::{making, size, upkeep, waste};
use crate::rules::physics::forces;
use crate::rules::plants::chloroplasts;
use crate::rules::reproduction::{self, Request};
use crate::rules::shots::firing::{self, Shooter};
use crate::rules::ties::senses::Measures;
use crate::rules::{Cycle, mutation};
use crate::state::{Bot, BotId, Climate, Environment, Shot};

impl Plain {
    /// Returns the bots that ask for a child.
    pub(super) fn act(&mut self, environment: &mut Environment, cycle: &Cycle) -> Vec<(BotId, Request)> {
        self.measure_ties();
        let mut requests = Vec::new();
        for bot in self.bots.iter_mut().filter(|bot| bot.identity.is_active()) {
            let request = act(bot, &mut self.shots, &environment.climate, cycle);
            requests.extend(request.map(|request| (bot.identity.id, request)));
        }
        let rules = &cycle.settings.mutation;
        for Bot { identity, heredity, genotype, .. } in self.active_bots() {
            if heredity.rates.enabled && heredity.has_diverged(genotype.length, rules) {
                mutation::speciate(identity, heredity, &mut environment.species, rules);
            }
        }
        requests
    }

    /// Writes `.tieang` and `.tielen`, for inert bots and corpses too.
    fn measure_ties(&mut self) {
        for place in 0..self.bots.len() {
            let Bot { motion, heading, ties, memory, .. } = &self.bots[place];
            let measures = Measures::take(motion, heading, ties, memory, |tie| {
                let partner = &self.bots[self.partner(place, tie)];
                (&partner.motion, partner.reserves.body)
            });
            let Bot { reserves, ties, memory, .. } = &mut self.bots[place];
            measures.write(reserves.body, ties, memory);
        }
    }
}

fn act(bot: &mut Bot, shots: &mut Vec<Shot>, climate: &Climate, cycle: &Cycle) -> Option<Request> {
    let Bot { motion, heading, reserves, substances, ties, genotype, heredity, history, memory, .. } = bot;
    let (identity, shooter) = (bot.identity, Shooter::new(&bot.identity, motion, heading, ties));
    mutation::mutate_in_life((identity.id, bot.life.age), heredity, genotype, history, memory, cycle);
    making::make_substances((shooter.identity, motion.zone), ties, reserves, substances, memory, cycle);
    shots.extend(waste::handle_waste(shooter, reserves, substances, memory, cycle));
    let radius_of = |reserves| size::radius_of(reserves, &cycle.settings.physics);
    let shot =
        firing::fire(shooter, (genotype, history.lineage), radius_of, reserves, substances, memory, cycle);
    shots.extend(shot.inspect(|shot| bot.behaviour.recent.count_shot(shot)));
    *reserves = chloroplasts::tend((identity, motion.zone), *reserves, memory, climate, cycle);
    *reserves = making::convert_body(*reserves, memory);
    motion.buoyancy = forces::adjust_buoyancy(motion.buoyancy, memory);
    let is_fertile = reproduction::age_sperm(&mut bot.fertility, memory);
    let request = reproduction::ask(identity, is_fertile, memory, cycle);
    *reserves = upkeep::shock(identity, *reserves, bot.remembered);
    request
}
