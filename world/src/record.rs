//! The logical state of a world: what can affect its future, free of names, colours, slots and pending looks.

use std::collections::HashMap;
use std::fmt;

use darwinjit_compiler::Token;
use rayon::prelude::*;
use serde::Serialize;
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
#[derive(Clone, Copy, Serialize)]
struct Key(u128);

fn digest(value: &impl Serialize) -> u128 {
    xxh3_128(&postcard::to_stdvec(value).expect("records hold nothing that cannot be written"))
}

fn plain_tokens(tokens: &[Token]) -> Vec<(u8, i16)> {
    tokens.iter().map(|token| (token.class() as u8, token.value())).collect()
}

/// The keys worked out so far, by the address of what they name.
#[derive(Default)]
struct Keys {
    tokens: HashMap<*const [Token], Key>,
    rates: HashMap<*const Rates, Key>,
}

impl Keys {
    fn of_tokens(&mut self, tokens: &[Token]) -> Key {
        *self.tokens.entry(tokens).or_insert_with(|| Key(digest(&plain_tokens(tokens))))
    }

    fn of_rates(&mut self, rates: &Rates) -> Key {
        *self.rates.entry(rates).or_insert_with(|| Key(digest(rates)))
    }
}

#[derive(Serialize)]
struct BotRecord {
    id: BotId,
    parent: BotId,
    species: SpeciesId,
    state: State,
    switches: Switches,
    dna: Key,
    rates: Key,
    /// Position, velocity and drift.
    motion: [Vec2; 3],
    /// Heading, spin, buoyancy, radius, mass and the organism's body.
    bearing: [f64; 6],
    /// Energy, body, chloroplasts, shell, slime, venom, poison, waste and permanent waste.
    goods: [f64; 9],
    /// Energy and body.
    remembered: [f64; 2],
    /// Anchored, multibot and doomed.
    flags: [bool; 3],
    age: u32,
    kills: i16,
    afflictions: [Affliction; 2],
    ties: Vec<Tie>,
    /// The tie marks, the delay for sharing chloroplasts, and the clock of `multibot_only`.
    tie_state: [u8; 3],
    virus: (Option<Key>, i16),
    /// With its fertility, and the last cycle of shunning.
    sperm: (Option<Key>, i8, u64),
    legacy: Option<[i16; 15]>,
    decay_clock: u32,
    /// Clocks, load, generation and mutations.
    heredity: ([u32; 2], f64, u32, u32),
    /// The cells that are not 0, by address.
    memory: Vec<(u16, i16)>,
}

impl BotRecord {
    fn of(bot: &Bot, keys: &mut Keys, observer: &Observer) -> Self {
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
            heredity: (heredity.clocks, heredity.load, heredity.generation, heredity.mutations),
            memory: observer.whole_memory(bot).iter().map(|(cell, value)| (cell.address(), value)).collect(),
        }
    }
}

#[derive(Serialize)]
struct ShotRecord {
    serial: Serial,
    species: SpeciesId,
    flavour: i16,
    toxin: Option<Toxin>,
    /// Of a virus or of sperm.
    dna: Option<Key>,
    /// Position, velocity and previous position.
    motion: [Vec2; 3],
    age: u32,
    range: f64,
    value: f64,
}

impl ShotRecord {
    fn of(shot: &Shot, keys: &mut Keys) -> Self {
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
    let surroundings = (&state.scenery, state.register.essence(), &state.economy, &state.climate);
    StateHash(digest(&(rules, state.cycles, state.population.last_id, surroundings, inhabitants)))
}
