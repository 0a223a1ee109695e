//! Sets up the world of a round, and plays it to its end.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use darwinjit_runtime::mix;
use darwinjit_world::unstable::{Venue, quoted};
use darwinjit_world::{Scenario, ScenarioBuilder, World};

use super::Execution;
use super::debrief::{Observer, RoundLog};
use super::referee::{Referee, Round};
use super::roster::Fighter;
use super::rules::{Class, MatchRules, Ruleset};
use super::scoreboard::Pairing;
use crate::error::Result;
use crate::memory;
use crate::palette::Color;

/// A fighter keeps its colour whichever is seeded first.
pub const COLORS: [[u8; 3]; 7] = [
    [240, 90, 80],
    [70, 150, 250],
    [250, 180, 50],
    [170, 120, 240],
    [240, 120, 200],
    [80, 215, 225],
    [200, 150, 110],
];

/// What all rounds of a contest share: the rules, the fighters and their compiled code.
pub struct Arena<'a> {
    pub rules: &'a MatchRules,
    pub fighters: &'a [Fighter],
    digests: Vec<u64>,
    venue: Venue,
    bot_cycles: AtomicU64,
    /// The log of each round of a single match, by its number, if logs are kept.
    logs: Option<Mutex<HashMap<u32, RoundLog>>>,
}

impl<'a> Arena<'a> {
    /// Fails if the rules make no valid scenario.
    pub fn new(rules: &'a MatchRules, fighters: &'a [Fighter], execution: &Execution) -> Result<Self> {
        let venue = Venue::new(execution.engine, fighters.iter().map(|fighter| fighter.dna.clone()))?;
        let digests = fighters.iter().map(Fighter::digest).collect();
        let arena = Self { rules, fighters, digests, venue, bot_cycles: AtomicU64::new(0), logs: None };
        let first = Pairing { fighters: vec![0, 1], leg: 0 };
        let scenario = arena.scenario(rules, &first, &[0, 1], 0)?;
        // The fighters' files have had their warnings. Only those that the overrides add are new.
        let without = MatchRules { overrides: Vec::new(), ..rules.clone() };
        let known = arena.scenario(&without, &first, &[0, 1], 0)?;
        execution
            .monitor
            .warn_of_input(scenario.warnings().filter(|&new| known.warnings().all(|old| old != new)));
        memory::check_founders(&scenario, 1, 1, 1)?;
        Ok(arena)
    }

    pub fn keep_logs(&mut self) {
        self.logs = Some(Mutex::default());
    }

    /// The logs of these rounds, counted from 0, if logs are kept.
    pub fn take_logs(&self, rounds: std::ops::Range<u32>) -> Vec<RoundLog> {
        let Some(mut logs) =
            self.logs.as_ref().map(|logs| logs.lock().unwrap_or_else(PoisonError::into_inner))
        else {
            return Vec::new();
        };
        rounds.filter_map(|round| logs.remove(&round)).collect()
    }

    /// All fighters, in an order that the seed and their DNA fix.
    pub fn draw(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.fighters.len());
        order.sort_by_key(|&fighter| mix(self.rules.seed, self.digests[fighter]));
        order
    }

    /// The pairing's places, in the order in which their species enter the scenario. The first species gets the lowest
    /// bot ids, which win where the world breaks a tie by id. So the order rotates from round to round.
    fn seeding(&self, pairing: &Pairing, round: u32) -> Vec<usize> {
        let mut order = Vec::from_iter(0..pairing.fighters.len());
        order.sort_by_key(|&place| mix(self.rules.seed, self.digests[pairing.fighters[place]]));
        order.rotate_left((round + pairing.leg) as usize % pairing.fighters.len());
        order
    }

    fn seed(&self, pairing: &Pairing, round: u32) -> u64 {
        let fighters =
            pairing.fighters.iter().map(|&fighter| self.digests[fighter]).fold(0, u64::wrapping_add);
        [fighters, pairing.leg.into(), round.into()].into_iter().fold(self.rules.seed, mix) >> 1
    }

    fn scenario(
        &self,
        rules: &MatchRules,
        pairing: &Pairing,
        seeding: &[usize],
        round: u32,
    ) -> Result<Scenario> {
        let fighter = |place: usize| &self.fighters[pairing.fighters[place]];
        let mut plant = "plant".to_owned();
        while seeding.iter().any(|&place| fighter(place).name == plant) {
            plant.push('_');
        }
        // DarwinBots switches mutation off for each species and not for the world, so `.mrepro` still mutates there.
        let is_original = rules.ruleset == Ruleset::Original;
        let species = |name: &str, dna: &str, keys: String| {
            let (name, dna) = (quoted(name), quoted(dna));
            format!("[[species]]\nname = {name}\ndna = {dna}\nmutation.enabled = {}\n{keys}\n", !is_original)
        };
        let mut text = format!("preset = 'f1'\nmutation.enabled = {is_original}\n");
        text += &species(&plant, &rules.plant_dna, format!("plant = true\ncount = {}", rules.plants));
        for &place in seeding {
            let (color, multibot) = (Color(COLORS[place % COLORS.len()]), rules.class == Class::Mb);
            let MatchRules { founders, energy, .. } = rules;
            let keys = format!(
                "count = {founders}\nenergy = {energy}\ncolor = '{color}'\nmultibot_only = {multibot}\n{}",
                fighter(place).organism
            );
            text += &species(&fighter(place).name, &fighter(place).dna.to_string(), keys);
        }
        let seed = format!("seed={}", self.seed(pairing, round));
        let settings = rules.class.settings().iter().copied();
        let mut assignments = settings.chain(rules.overrides.iter().chain([&seed]).map(String::as_str));
        Ok(assignments.try_fold(ScenarioBuilder::from_text(&text)?, ScenarioBuilder::set)?.build()?)
    }

    /// Plays a round, counted from 0. `before_cycle` sees the world before every cycle, and cancels the round by
    /// returning false.
    pub fn play(
        &self,
        pairing: &Pairing,
        round: u32,
        mut before_cycle: impl FnMut(&mut World) -> bool,
    ) -> Result<(World, Option<Round>)> {
        let seeding = self.seeding(pairing, round);
        let mut world = self
            .venue
            .open(self.scenario(self.rules, pairing, &seeding, round)?, self.rules.class.forbidden());
        if self.rules.own_fouls_only {
            world.excuse_planted_orders(self.rules.class.forbidden());
        }
        let fighters = || pairing.fighters.iter().map(|&fighter| &self.fighters[fighter]);
        let mut referee = Referee::new(self.rules, &seeding);
        let sides = referee.sides.iter().copied().zip(fighters().map(|fighter| fighter.name.clone()));
        let mut observer = self.logs.as_ref().map(|_| Observer::new(&mut world, sides.collect()));
        let (mut bot_cycles, mut result) = (0, None);
        while result.is_none() && before_cycle(&mut world) {
            bot_cycles += world.population() as u64;
            observer.iter_mut().for_each(|observer| observer.before_cycle(&world));
            world.step()?;
            observer.iter_mut().for_each(|observer| observer.after_cycle(&mut world));
            result = referee.judge(&mut world);
        }
        if let Some((logs, observer)) = self.logs.as_ref().zip(observer).filter(|_| result.is_some()) {
            let log = observer.finish(referee.culls, fighters().map(|fighter| &fighter.dna));
            logs.lock().unwrap_or_else(PoisonError::into_inner).insert(round, log);
        }
        self.bot_cycles.fetch_add(if result.is_some() { bot_cycles } else { 0 }, Relaxed);
        Ok((world, result))
    }

    /// The sum of the living bots over all cycles of the rounds that it has played to their end.
    pub fn bot_cycles(&self) -> u64 {
        self.bot_cycles.load(Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_world::{Options, load_bot};

    use super::*;
    use crate::{Monitor, Rules, builtin};

    #[test]
    fn the_f1_preset_is_the_world_of_a_round() {
        let fighter = |name: &str| {
            let (bot, _) =
                load_bot(format!("{}/worlds/bots/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
            Fighter::new(name, bot.dna())
        };
        let (fighters, rules) =
            (["hunter", "leech"].map(fighter), Rules::new().resolve(&Monitor::new()).unwrap());
        let arena = Arena::new(&rules, &fighters, &Execution::default()).unwrap();
        let round = arena.scenario(&rules, &Pairing::duel(0, 1, 0), &[0, 1], 0).unwrap();
        let preset = ScenarioBuilder::from_text(&builtin::inline(builtin::F1)).unwrap();
        let preset = preset.set(&format!("seed={}", round.seed())).unwrap().build().unwrap();
        let [round, preset] = [round, preset].map(|scenario| {
            let mut world = World::new(scenario, Options::default()).unwrap();
            (0..300).for_each(|_| world.step().unwrap());
            world.state_hash()
        });
        assert_eq!(round, preset);
    }
}
