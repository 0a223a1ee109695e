//! One bot's record.

use std::sync::Arc;

use darwinjit_compiler::Cell;
use serde::{Deserialize, Serialize};

use super::{Key, Keys, Stock, are_tame};
use crate::body::Affliction;
use crate::bot::{Bot, BotId, Size, State, Switches};
use crate::genetics::Heredity;
use crate::lineage::LineageId;
use crate::math::{CAP, Vec2};
use crate::reproduction::Sperm;
use crate::senses::Observer;
use crate::species::SpeciesId;
use crate::ties::{self, Tie};

#[derive(Serialize, Deserialize)]
pub(crate) struct BotRecord {
    /// What can affect the future.
    pub(super) essence: Essence,
    color: [u8; 3],
    /// Its own, and that of its sperm's donor.
    lineages: [LineageId; 2],
}

#[derive(Serialize, Deserialize)]
pub(super) struct Essence {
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
    pub(super) fn of(bot: &Bot, keys: &mut impl Keys, observer: &Observer) -> Self {
        let (heredity, sperm) = (&bot.heredity, bot.sperm.as_ref());
        let essence = Essence {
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
                sperm.map(|sperm| keys.of_tokens(sperm.genome.dna().tokens())),
                bot.fertility,
                bot.shuns_until,
            ),
            legacy: bot.legacy.as_deref().copied(),
            decay_clock: bot.decay_clock,
            heredity: (heredity.clocks, heredity.load, heredity.generation, heredity.mutations),
            memory: observer.whole_memory(bot).iter().map(|(cell, value)| (cell.address(), value)).collect(),
        };
        let lineages = [bot.lineage, sperm.map_or(LineageId::NONE, |sperm| sperm.donor)];
        Self { essence, color: heredity.color, lineages }
    }

    pub fn id(&self) -> BotId {
        self.essence.id
    }

    pub fn position(&self) -> Vec2 {
        self.essence.motion[0]
    }

    /// Whether [`to_bot`](Self::to_bot) can make of it a bot that the rules can work with.
    pub(super) fn is_sound(&self, stock: &Stock) -> bool {
        let it = &self.essence;
        let in_range = |value: i16| f64::from(value).abs() <= CAP;
        [Some(it.dna), it.sperm.0, it.virus.0].into_iter().flatten().all(|key| stock.has_dna(key))
            && stock.has_rates(it.rates)
            && it.state != State::Gone
            && (it.state == State::Corpse) == (it.species == SpeciesId::NONE)
            && are_tame(it.motion.iter().flat_map(|vector| [vector.x, vector.y]))
            && are_tame(it.bearing.into_iter().chain(it.goods).chain(it.remembered))
            && it.bearing[3] >= 1.0
            && it.heredity.1.is_finite()
            && it.afflictions.iter().all(Affliction::is_sound)
            && it.ties.len() <= ties::MOST_TIES
            && it.ties.iter().all(Tie::is_sound)
            && it.tie_state[2] <= ties::FULL_PATIENCE
            && it.kills >= 0
            && it.decay_clock < u32::MAX
            && it.memory.iter().all(|&(address, value)| Cell::new(address).is_some() && in_range(value))
    }

    /// The bot, with no slot, neither its own nor another's.
    pub fn to_bot(&self, stock: &Stock) -> Bot {
        let it = &self.essence;
        let (clocks, load, generation, mutations) = it.heredity;
        let heredity =
            Heredity { rates: stock.rates(it.rates), clocks, load, generation, mutations, color: self.color };
        let mut bot = Bot::new(it.id, it.species, it.switches, stock.genome(it.dna), heredity);
        (bot.parent, bot.state, bot.age, bot.kills) = (it.parent, it.state, it.age, it.kills);
        [bot.position, bot.velocity, bot.drift] = it.motion;
        [bot.heading, bot.spin, bot.buoyancy, bot.radius, bot.mass, bot.organism_body] = it.bearing;
        [
            bot.energy,
            bot.body,
            bot.chloroplasts,
            bot.shell,
            bot.slime,
            bot.venom,
            bot.poison,
            bot.waste,
            bot.permanent_waste,
        ] = it.goods;
        [bot.remembered_energy, bot.remembered_body] = it.remembered;
        [bot.anchored, bot.multibot, bot.doomed] = it.flags;
        [bot.paralysis, bot.poisoning] = it.afflictions;
        [bot.tie_marks, bot.chloroplast_delay, bot.loneliness] = it.tie_state;
        (bot.ties, bot.legacy, bot.decay_clock) =
            (it.ties[..].into(), it.legacy.map(Box::new), it.decay_clock);
        (bot.virus, bot.virus_timer) = (it.virus.0.map(|key| Arc::new(stock.tokens(key))), it.virus.1);
        bot.sperm = it.sperm.0.map(|key| Sperm { genome: stock.genome(key), donor: self.lineages[1] });
        (bot.fertility, bot.shuns_until, bot.lineage) = (it.sperm.1, it.sperm.2, self.lineages[0]);
        bot.memory =
            it.memory.iter().filter_map(|&(address, value)| Some((Cell::new(address)?, value))).collect();

        bot.face(bot.heading);
        (bot.origin, bot.size, bot.tethered) = (bot.position, Size::of(bot.body), !bot.ties.is_empty());
        (bot.described, bot.tie_sensed) = (true, true);
        if bot.is_corpse() {
            bot.signature = [0; _];
        }
        bot
    }
}
