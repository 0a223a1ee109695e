//! Phase 4: shots hit, or else fly on.

use super::Plain;
use super::grid::Grid;
use crate::math::Rect;
use crate::rules::Cycle;
use crate::rules::plants::Totals;
use crate::rules::random::Purpose;
use crate::rules::shots::flight;
use crate::rules::shots::hits::{self, Hit, victim};
use crate::state::{Bot, Environment, Shot};

impl Plain {
    /// Returns the energy that was in flight. The shots that victims send back take their first step at once, in a
    /// second round. Nothing is sent back for those.
    pub(super) fn fly_shots(&mut self, environment: &Environment, cycle: &Cycle) -> Totals {
        let energy = self.shots.iter().map(Totals::energy_of_shot).sum();
        let reach = |bot: &Bot| {
            bot.motion.radius + f64::from(flight::stride(bot.motion.velocity, bot.motion.displacement))
        };
        let grid = Grid::new(self.bots.iter().map(|bot| (bot.motion.position, reach(bot))));
        let mut shots = std::mem::take(&mut self.shots);
        for round in [Purpose::FirstHits, Purpose::ReturnedHits] {
            let hits = self.find_hits(shots, &grid, environment, cycle);
            shots = self.apply_hits(hits, round, cycle);
        }
        energy
    }

    /// Takes each shot one step, and keeps those that fly on. Returns the victim and the time of each that hits.
    fn find_hits(
        &mut self,
        shots: Vec<Shot>,
        grid: &Grid,
        environment: &Environment,
        cycle: &Cycle,
    ) -> Vec<(usize, f64, Shot)> {
        let mut hits = Vec::new();
        for mut shot in shots {
            shot.meet_edges(cycle);
            let near = grid.near(Rect::spanning(shot.position, shot.position + shot.velocity));
            let meetings = near.into_iter().filter_map(|place| {
                let Bot { identity, motion, life, .. } = &self.bots[place];
                Some((shot.meets(identity, motion, life)?, place))
            });
            if let Some((time, victim)) =
                meetings.reduce(|first, other| if other < first { other } else { first })
            {
                hits.push((victim, time, shot));
            } else if shot.advance(&environment.scenery.obstacles[..], cycle) {
                self.shots.push(shot);
            }
        }
        hits
    }

    /// Each victim takes its hits in the order of the shots' creation. Returns the shots that the victims send back.
    fn apply_hits(&mut self, mut hits: Vec<(usize, f64, Shot)>, round: Purpose, cycle: &Cycle) -> Vec<Shot> {
        let (mut returned, mut owners) = (Vec::new(), Vec::new());
        hits.sort_by_key(|(victim, _, shot)| (*victim, shot.serial));
        for hits in hits.chunk_by(|a, b| a.0 == b.0) {
            let bot = &mut self.bots[hits[0].0];
            let mut dice = cycle.chance.dice(bot.identity.id, round);
            for (number, &(_, time, ref shot)) in (0..).zip(hits) {
                let impact =
                    hits::strike(victim!(bot, &mut bot.memory), Hit { shot, time, number }, &mut dice, cycle);
                returned.extend(impact.returned);
                owners.push((shot.serial.owner, shot.is_aimed(), impact.killed));
            }
        }
        for (owner, is_aimed, has_killed) in owners {
            if let Some(place) = self.find(owner) {
                let Bot { life, behaviour, memory, .. } = &mut self.bots[place];
                hits::credit((is_aimed, has_killed), life, &mut behaviour.recent, memory);
            }
        }
        returned
    }
}
