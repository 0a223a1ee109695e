//! The plain stepper: the 15 phases of a cycle, one after another, over a list of bots, on one thread.
//!
//! It is to the world what the reference interpreter is to DNA. It fuses, defers and caches nothing, and is never tuned.
//! Read it to learn how the world works, and add a new rule here first. The fast stepper is tested against it.

mod actions;
mod forces;
mod grid;
mod lives;
mod movement;
mod sensing;
mod shots;
mod sun;

use crate::rules::physics::motion;
use crate::rules::thinking::{self, Thinking};
use crate::rules::{Cycle, Setup, senses, ties};
use crate::state::{Bot, BotId, BotSource, Environment, Handle, Report, Shot};

pub(crate) struct Plain {
    /// Living bots and corpses, in order of their ids.
    pub bots: Vec<Bot>,
    pub shots: Vec<Shot>,
    /// What there is to tell of the bots that have been removed in this cycle.
    reports: Vec<Report>,
}

impl Plain {
    pub fn new(source: &impl BotSource, shots: Vec<Shot>) -> Self {
        let mut bots: Vec<Bot> = (0..source.count()).map(|number| source.make(number)).collect();
        bots.sort_by_cached_key(|bot| bot.identity.id);
        Self { bots, shots, reports: Vec::new() }
    }

    /// Runs one cycle, and returns what there is to tell of it. `docs/world.md` has the same table of phases in words.
    #[rustfmt::skip]
    pub fn step(&mut self, environment: &mut Environment, setup: &Setup) -> Vec<Report> {
        let cycle = &Cycle::begin(environment, setup);                   //  1 prices
        self.find_zones(cycle);
        self.run_dna(cycle);                                             //  2 DNA
        self.forget();                                                   //  3 forgetting
        let mut energy = self.fly_shots(environment, cycle);             //  4 shots
        let touched = self.apply_forces(environment, cycle);             //  5 forces
        self.take_census(environment, cycle);                            //  6 census
        self.move_bots(environment, cycle);                              //  7 movement
        let requests = self.act(environment, cycle);                     //  8 actions
        let seen = self.sense(environment, cycle);                       //  9 sensing
        self.make_ties(&seen, &touched, cycle);                          // 10 new ties
        let dead = self.age(&mut energy, cycle);                         // 11 ageing
        self.give_births(requests, environment, cycle);                  // 12 births
        self.remove(&dead);                                              // 13 deaths
        environment.scenery.wander(cycle);                               // 14 scenery
        self.shine(energy, environment, setup, cycle);                   // 15 sun
        self.end_cycle()
    }

    /// The rest of phase 1.
    fn find_zones(&mut self, cycle: &Cycle) {
        self.bots.iter_mut().for_each(|bot| bot.motion.zone = cycle.zone_at(bot.motion.position));
    }

    /// Phase 2. The world has made the runtime's engine the reference interpreter.
    fn run_dna(&mut self, cycle: &Cycle) {
        let (thinking, mut runner) = (Thinking::new(cycle.settings, cycle.number), cycle.runtime.runner());
        for bot in self.active_bots() {
            let prices = thinking::prices(cycle.settings, cycle.multiplier(bot.motion.zone));
            let surroundings = thinking.surroundings(bot.identity.id, bot.motion.position);
            let outcome = runner.run(&bot.genotype.genome, &mut bot.memory, &surroundings);
            thinking::pay_for_run(&outcome, outcome.energy(&prices), &mut bot.reserves, &mut bot.ties);
        }
    }

    /// Phase 3.
    fn forget(&mut self) {
        self.active_bots().for_each(|bot| senses::forget(&mut bot.memory));
    }

    /// Phase 13, and wherever else bots leave the world. The ids must be in order, since what a partner is left with
    /// depends on the order in which it loses its ties.
    pub fn remove(&mut self, ids: &[BotId]) {
        for &id in ids {
            let place = self.place(id);
            for tie in std::mem::take(&mut self.bots[place].ties.ends) {
                let partner = self.place(tie.partner);
                let Bot { ties, memory, .. } = &mut self.bots[partner];
                ties::untie(ties, id, memory);
            }
        }
        for mut bot in self.bots.extract_if(.., |bot| ids.binary_search(&bot.identity.id).is_ok()) {
            self.reports.extend(bot.history.take_report(
                bot.identity,
                bot.life.age,
                &bot.genotype,
                &mut bot.behaviour,
                None,
            ));
        }
    }

    fn end_cycle(&mut self) -> Vec<Report> {
        for (place, bot) in (0..).zip(&mut self.bots) {
            bot.motion = motion::end_cycle(bot.motion);
            self.reports.extend(bot.history.take_report(
                bot.identity,
                bot.life.age,
                &bot.genotype,
                &mut bot.behaviour,
                Some(Handle(place)),
            ));
        }
        let mut reports = std::mem::take(&mut self.reports);
        for report in &mut reports {
            let killer = report.killer.and_then(|killer| self.find(killer.id));
            report.living_killer = killer
                .filter(|&place| self.bots[place].identity.is_alive())
                .map(|place| Handle(place as u32));
        }
        reports
    }

    fn active_bots(&mut self) -> impl Iterator<Item = &mut Bot> {
        self.bots.iter_mut().filter(|bot| bot.identity.is_active())
    }

    /// Where in the list the bot with this id stands, if it is in the world.
    pub fn find(&self, id: BotId) -> Option<usize> {
        self.bots.binary_search_by_key(&id, |bot| bot.identity.id).ok()
    }

    /// The same for a bot that is known to be in the world, as the partner of a tie is.
    fn place(&self, id: BotId) -> usize {
        self.find(id).expect("the bot is in the world")
    }

    /// Where in the list the bot at the other end of a tie stands.
    pub fn partner(&self, place: usize, tie: usize) -> usize {
        self.place(self.bots[place].ties.ends[tie].partner)
    }

    fn pair(&mut self, a: usize, b: usize) -> [&mut Bot; 2] {
        self.bots.get_disjoint_mut([a, b]).expect("these are two bots of the list")
    }
}
