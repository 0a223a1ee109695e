//! Phase 7: the tie commands, turning, viruses and the move itself.

use darwinjit_runtime::Memory;

use super::Plain;
use crate::rules::Cycle;
use crate::rules::body::{death, upkeep};
use crate::rules::physics::{motion, obstacles};
use crate::rules::reproduction::birth;
use crate::rules::shots::virus::{self, host};
use crate::rules::ties::commands::{self, Commander};
use crate::rules::ties::{self, TiedBot, tied_bot};
use crate::state::{Cause, Environment};

impl Plain {
    pub(super) fn move_bots(&mut self, environment: &Environment, cycle: &Cycle) {
        for place in 0..self.bots.len() {
            commands::obey(&mut Turn { world: self, place }, cycle);
        }
        let mut giants = Vec::new();
        for bot in &mut self.bots {
            birth::inherit(bot.identity, bot.life.age, &bot.ties, &mut bot.inheritance, &mut bot.memory);
            if bot.identity.is_active() {
                let (heading, price) = motion::turn(bot.heading, bot.motion.zone, &mut bot.memory, cycle);
                (bot.heading, bot.reserves.energy) = (heading, bot.reserves.energy - price);
                if virus::tend(&mut bot.virus, &bot.genotype, &mut bot.memory) {
                    let shot = virus::obey(host!(bot, &mut bot.memory), cycle);
                    self.shots.extend(shot.inspect(|shot| bot.behaviour.recent.count_shot(shot)));
                }
            }
            let forces = std::mem::take(&mut bot.forces);
            bot.motion =
                motion::advance(bot.motion, bot.heading, forces, &mut bot.memory, &cycle.settings.physics);
            bot.motion.position =
                obstacles::stop_short(&bot.motion, &environment.scenery.obstacles[..], cycle);
            bot.behaviour.recent.distance += motion::distance(&bot.motion);
            (bot.reserves, bot.substances) = upkeep::hold_limits(bot.reserves, bot.substances);
            if death::is_giant(bot.reserves, bot.life.kills, cycle.settings) {
                bot.history.note_death(bot.identity, Cause::Giant);
                giants.push(bot.identity.id);
            }
        }
        self.remove(&giants);
    }
}

/// The world, while the bot at this place obeys its tie commands.
struct Turn<'a> {
    world: &'a mut Plain,
    place: usize,
}

impl Commander for Turn<'_> {
    type Cells = Memory;

    fn own(&mut self) -> TiedBot<'_, Memory> {
        let bot = &mut self.world.bots[self.place];
        tied_bot!(bot, &mut bot.memory)
    }

    fn with_partner(&mut self, tie: usize) -> (TiedBot<'_, Memory>, TiedBot<'_, Memory>) {
        let [bot, partner] = self.world.pair(self.place, self.world.partner(self.place, tie));
        (tied_bot!(bot, &mut bot.memory), tied_bot!(partner, &mut partner.memory))
    }

    fn cut(&mut self, tie: usize) {
        let (bot, partner) = self.with_partner(tie);
        ties::untie(bot.ties, partner.identity.id, bot.cells);
        ties::untie(partner.ties, bot.identity.id, partner.cells);
    }
}
