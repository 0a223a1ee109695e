//! Sets up the world of a round, and plays it to its end.

use darwinjit_runtime::mix;
use darwinjit_world::unstable::{Venue, quoted};
use darwinjit_world::{Engine, Scenario, ScenarioBuilder, World};

use super::ledger::Pairing;
use super::referee::{Referee, Round};
use super::roster::Fighter;
use super::rules::{Class, Rules, Tradition};
use crate::failure::{Failure, Outcome};
use crate::machine;

/// A fighter keeps its colour whichever is seeded first.
const COLORS: [&str; 7] = ["#f05a50", "#4696fa", "#fab432", "#aa78f0", "#f078c8", "#50d7e1", "#c8966e"];

pub struct Arena<'a> {
    pub rules: &'a Rules,
    pub fighters: &'a [Fighter],
    digests: Vec<u64>,
    venue: Venue,
}

impl<'a> Arena<'a> {
    /// Fails if the rules make no valid scenario.
    pub fn new(rules: &'a Rules, fighters: &'a [Fighter], engine: Engine) -> Outcome<Self> {
        let venue = Venue::new(engine, fighters.iter().map(|fighter| fighter.dna.clone()))?;
        let arena = Self { rules, fighters, digests: fighters.iter().map(Fighter::digest).collect(), venue };
        let first = Pairing { fighters: vec![0, 1], leg: 0 };
        machine::check_memory(&arena.scenario(&first, &[0, 1], 0)?, 1)?;
        Ok(arena)
    }

    /// All fighters, in an order that the seed and their DNA fix.
    pub fn draw(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.fighters.len());
        order.sort_by_key(|&fighter| mix(self.rules.seed, self.digests[fighter]));
        order
    }

    /// The pairing's places in the order in which they are seeded. The first has the lowest ids, and with them
    /// whatever the world settles by id, so the order turns from round to round.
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

    fn scenario(&self, pairing: &Pairing, seeding: &[usize], round: u32) -> Outcome<Scenario> {
        let rules = self.rules;
        let fighter = |place: usize| &self.fighters[pairing.fighters[place]];
        let mut plant = "plant".to_owned();
        while seeding.iter().any(|&place| fighter(place).name == plant) {
            plant.push('_');
        }
        // The original turns off each species' own switch and not the world's, which leaves `.mrepro` its effect.
        let is_original = rules.tradition == Tradition::Original;
        let species = |name: &str, dna: &str, keys: String| {
            let (name, dna) = (quoted(name), quoted(dna));
            format!("[[species]]\nname = {name}\ndna = {dna}\nmutation.enabled = {}\n{keys}\n", !is_original)
        };
        let mut text = format!("preset = 'f1'\nmutation.enabled = {is_original}\n");
        text += &species(&plant, &rules.plant_dna, format!("plant = true\ncount = {}", rules.plants));
        for &place in seeding {
            let (color, multibot) = (COLORS[place % COLORS.len()], rules.class == Class::Mb);
            let Rules { founders, energy, .. } = rules;
            let keys = format!(
                "count = {founders}\nenergy = {energy}\ncolor = '{color}'\nmultibot_only = {multibot}"
            );
            text += &species(&fighter(place).name, &fighter(place).dna.to_string(), keys);
        }
        let seed = format!("seed={}", self.seed(pairing, round));
        let settings = rules.class.settings().iter().copied();
        let mut assignments = settings.chain(rules.overrides.iter().chain([&seed]).map(String::as_str));
        Ok(assignments.try_fold(ScenarioBuilder::from_text(&text)?, ScenarioBuilder::set)?.build()?)
    }

    /// Plays a round, counted from 0. `attend` sees the world before every cycle, and can call the round off by
    /// answering false.
    pub fn play(
        &self,
        pairing: &Pairing,
        round: u32,
        mut attend: impl FnMut(&World) -> bool,
    ) -> Outcome<(World, Option<Round>)> {
        let seeding = self.seeding(pairing, round);
        let mut world =
            self.venue.open(self.scenario(pairing, &seeding, round)?, self.rules.class.forbidden());
        let mut referee = Referee::new(self.rules, &seeding);
        while attend(&world) {
            world.step().map_err(|error| Failure::Other(error.to_string()))?;
            if let Some(result) = referee.judge(&mut world) {
                return Ok((world, Some(result)));
            }
        }
        Ok((world, None))
    }
}
