//! The logical state of a world: what can affect its future, free of slots, caches and pending looks.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use darwinjit_compiler::Token;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::World;
use crate::body::{Affliction, Toxin};
use crate::bot::{Bot, BotId, State, Switches};
use crate::genetics::Rates;
use crate::math::Vec2;
use crate::senses::Observer;
use crate::shots::{Kind, Serial, Shot};
use crate::species::SpeciesId;
use crate::ties::Tie;

/// A digest of a world's state. It prints as 32 hexadecimal digits.
///
/// Scenario, seed and cycle fix it within a release, whatever the engine, the threads and the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateHash(u128);

impl fmt::Display for StateHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Names a token sequence or a table of rates by its content, as many bots share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key([u8; 16]);

pub(crate) fn digest(value: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(value).expect("records hold nothing that cannot be written"))
}

pub(crate) fn plain_tokens(tokens: &[Token]) -> Vec<(u8, i16)> {
    tokens.iter().map(|token| (token.class() as u8, token.value())).collect()
}

/// The keys worked out so far, by the address of what they name.
#[derive(Default)]
pub(crate) struct Keys<'a> {
    pub tokens: HashMap<*const [Token], (Key, &'a [Token])>,
    pub rates: HashMap<*const Rates, (Key, &'a Rates)>,
}

impl<'a> Keys<'a> {
    pub fn of_tokens(&mut self, tokens: &'a [Token]) -> Key {
        self.tokens
            .entry(tokens)
            .or_insert_with(|| (Key(digest(&plain_tokens(tokens)).to_le_bytes()), tokens))
            .0
    }

    fn of_rates(&mut self, rates: &'a Arc<Rates>) -> Key {
        self.rates.entry(Arc::as_ptr(rates)).or_insert_with(|| (Key(digest(&**rates).to_le_bytes()), rates)).0
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct BotRecord {
    pub id: BotId,
    pub parent: BotId,
    pub species: SpeciesId,
    pub state: State,
    pub switches: Switches,
    pub dna: Key,
    pub rates: Key,
    /// Position, velocity and drift.
    pub motion: [Vec2; 3],
    /// Heading, spin, buoyancy, radius, mass and the organism's body.
    pub bearing: [f64; 6],
    /// Energy, body, chloroplasts, shell, slime, venom, poison, waste and permanent waste.
    pub goods: [f64; 9],
    /// Energy and body.
    pub remembered: [f64; 2],
    /// Anchored, multibot and doomed.
    pub flags: [bool; 3],
    pub age: u32,
    pub kills: i16,
    pub afflictions: [Affliction; 2],
    pub ties: Vec<Tie>,
    /// The tie marks, the delay for sharing chloroplasts, and the clock of `multibot_only`.
    pub tie_state: [u8; 3],
    pub virus: (Option<Key>, i16),
    /// With its fertility, and the last cycle of shunning.
    pub sperm: (Option<Key>, i8, u64),
    pub legacy: Option<[i16; 15]>,
    pub decay_clock: u32,
    /// Clocks, load, generation, mutations and colour.
    pub heredity: ([u32; 2], f64, u32, u32, [u8; 3]),
    /// The cells that are not 0, by address.
    pub memory: Vec<(u16, i16)>,
}

impl BotRecord {
    pub fn of<'a>(bot: &'a Bot, keys: &mut Keys<'a>, observer: &Observer) -> Self {
        let heredity = &bot.heredity;
        Self {
            id: bot.id,
            parent: bot.parent,
            species: bot.species,
            state: bot.state,
            switches: bot.switches,
            dna: keys.of_tokens(bot.genome.dna().tokens()),
            rates: keys.of_rates(&heredity.rates),
            motion: [bot.position, bot.velocity, bot.drift],
            bearing: [bot.heading, bot.spin, bot.buoyancy, bot.radius, bot.mass, bot.organism_body],
            goods: [
                bot.energy,
                bot.body,
                bot.chloroplasts,
                bot.shell,
                bot.slime,
                bot.venom,
                bot.poison,
                bot.waste,
                bot.permanent_waste,
            ],
            remembered: [bot.remembered_energy, bot.remembered_body],
            flags: [bot.anchored, bot.multibot, bot.doomed],
            age: bot.age,
            kills: bot.kills,
            afflictions: [bot.paralysis, bot.poisoning],
            ties: bot.ties.to_vec(),
            tie_state: [bot.tie_marks, bot.chloroplast_delay, bot.loneliness],
            virus: (bot.virus.as_ref().map(|gene| keys.of_tokens(gene)), bot.virus_timer),
            sperm: (
                bot.sperm.as_ref().map(|sperm| keys.of_tokens(sperm.dna().tokens())),
                bot.fertility,
                bot.shuns_until,
            ),
            legacy: bot.legacy.as_deref().copied(),
            decay_clock: bot.decay_clock,
            heredity: (
                heredity.clocks,
                heredity.load,
                heredity.generation,
                heredity.mutations,
                heredity.color,
            ),
            memory: observer.whole_memory(bot).iter().map(|(cell, value)| (cell.address(), value)).collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ShotRecord {
    pub serial: Serial,
    pub species: SpeciesId,
    pub flavour: i16,
    pub toxin: Option<Toxin>,
    /// Of a virus or of sperm.
    pub dna: Option<Key>,
    /// Position, velocity and previous position.
    pub motion: [Vec2; 3],
    pub age: u32,
    pub range: f64,
    pub value: f64,
}

impl ShotRecord {
    pub fn of<'a>(shot: &'a Shot, keys: &mut Keys<'a>) -> Self {
        let &Shot { serial, species, age, range, value, ref kind, .. } = shot;
        let (toxin, dna) = match kind {
            Kind::Venom(toxin) | Kind::Poison(toxin) => (Some(*toxin), None),
            Kind::Virus(gene) => (None, Some(keys.of_tokens(gene))),
            Kind::Sperm(Some(genome)) => (None, Some(keys.of_tokens(genome.dna().tokens()))),
            _ => (None, None),
        };
        let motion = [shot.position, shot.velocity, shot.previous];
        Self { serial, species, flavour: kind.flavour(), toxin, dna, motion, age, range, value }
    }
}

/// The digests of bots and shots are added up, so their order does not matter.
pub(crate) fn hash(world: &World) -> StateHash {
    let World { setup, state, workshop, .. } = world;
    let scenario = &setup.scenario;
    let shards = (state.population.bots.all(), state.shots.all()).into_par_iter().map(|(bots, shots)| {
        let (mut keys, observer) =
            (Keys::default(), Observer::new(&workshop.scene, &scenario.settings, setup.method));
        let bots = bots
            .iter()
            .filter(|bot| bot.exists())
            .map(|bot| digest(&BotRecord::of(bot, &mut keys, &observer)));
        let sum = bots.fold(0, u128::wrapping_add);
        shots.iter().map(|shot| digest(&ShotRecord::of(shot, &mut keys))).fold(sum, u128::wrapping_add)
    });
    let inhabitants = shards.reduce(|| 0, u128::wrapping_add);
    let templates = scenario.species.iter().map(|species| {
        (
            plain_tokens(species.dna.tokens()),
            species.energy,
            species.region,
            species.fixed,
            species.switches,
            &*species.rates,
        )
    });
    let rules = (format!("{:?}", scenario.settings), templates.collect::<Vec<_>>());
    let surroundings = (&state.scenery, &state.register, &state.economy, &state.climate);
    StateHash(digest(&(rules, state.cycles, state.population.last_id, surroundings, inhabitants)))
}
