//! One bot's record.

use std::sync::Arc;

use darwinjit_compiler::Cell;
use serde::{Deserialize, Serialize};

use super::{Key, Keys, SharedData, are_in_range};
use crate::math::{CAP, Vec2};
use crate::rules::ties::commands::FULL_PATIENCE;
use crate::scenario::Switches;
use crate::state::{
    Affliction, Afflictions, Behaviour, Bot, BotHistory, BotId, Fertility, Forces, Genotype, Heading,
    Heredity, Identity, Life, LineageId, MOST_TIES, Motion, Remembered, Reserves, SpeciesId, Sperm, Status,
    Substances, Tie, Ties, Virus, ZoneId,
};

#[derive(Serialize, Deserialize)]
pub(crate) struct BotRecord {
    /// What can affect the future, and so counts in the state hash.
    pub(super) hashed: Hashed,
    color: [u8; 3],
    /// Its own, and that of its sperm's donor.
    lineages: [LineageId; 2],
    /// A parcel stores it apart, since the first format had none.
    #[serde(skip)]
    pub(super) behaviour: Behaviour,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Hashed {
    id: BotId,
    parent: BotId,
    species: SpeciesId,
    status: Status,
    switches: Switches,
    dna: Key,
    rates: Key,
    /// Position, velocity and displacement.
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
    /// The numbered tie cells that were stored into, the delay for sharing chloroplasts, and the patience.
    tie_state: [u8; 3],
    virus: (Option<Key>, i16),
    /// With its countdown, and the last cycle of shunning.
    sperm: (Option<Key>, i8, u64),
    inheritance: Option<[i16; 15]>,
    decay_clock: u32,
    /// Clocks, load, generation and mutations.
    heredity: ([u32; 2], f64, u32, u32),
    /// The cells that are not 0, by address.
    memory: Vec<(u16, i16)>,
}

impl BotRecord {
    /// Every part is taken apart in full, so that a new field does not compile until it is stored or passed over here.
    pub(super) fn of(bot: &Bot, keys: &mut impl Keys) -> Self {
        let Bot {
            identity,
            motion,
            heading,
            forces: _,
            reserves,
            substances,
            remembered,
            life,
            afflictions,
            ..
        } = *bot;
        let Identity { id, parent, species, status, switches } = identity;
        let Motion { position, radius, mass, velocity, displacement, origin: _, buoyancy, anchored, zone: _ } =
            motion;
        let Heading { angle, forward: _, spin } = heading;
        let Reserves { energy, body, chloroplasts } = reserves;
        let Substances { shell, slime, venom, poison, waste, permanent_waste } = substances;
        let Life { age, decay_clock, kills, patience, chloroplast_delay, doomed } = life;
        let Afflictions { paralysis, poisoning } = afflictions;
        let Ties { ref ends, organism_body, multibot, stored } = bot.ties;
        let Heredity { ref rates, clocks, load, generation, mutations, color } = bot.heredity;
        let Fertility { ref sperm, shuns_until, countdown } = bot.fertility;
        let Virus { ref gene, timer } = bot.virus;
        let hashed = Hashed {
            id,
            parent,
            species,
            status,
            switches,
            dna: keys.of_genome(&bot.genotype.genome),
            rates: keys.of_rates(rates),
            motion: [position, velocity, displacement],
            bearing: [angle, spin, buoyancy, radius, mass, organism_body],
            goods: [energy, body, chloroplasts, shell, slime, venom, poison, waste, permanent_waste],
            remembered: [remembered.energy, remembered.body],
            flags: [anchored, multibot, doomed],
            age,
            kills,
            afflictions: [paralysis, poisoning],
            ties: ends.to_vec(),
            tie_state: [stored, chloroplast_delay, patience],
            virus: (gene.as_ref().map(|gene| keys.of_tokens(gene)), timer),
            sperm: (sperm.as_ref().map(|sperm| keys.of_genome(&sperm.genome)), countdown, shuns_until),
            inheritance: bot.inheritance.as_deref().copied(),
            decay_clock,
            heredity: (clocks, load, generation, mutations),
            memory: bot.memory.iter().map(|(cell, value)| (cell.address(), value)).collect(),
        };
        let lineages = [bot.history.lineage, sperm.as_ref().map_or(LineageId::NONE, |sperm| sperm.donor)];
        Self { hashed, color, lineages, behaviour: bot.behaviour.clone() }
    }

    pub fn id(&self) -> BotId {
        self.hashed.id
    }

    pub fn position(&self) -> Vec2 {
        self.hashed.motion[0]
    }

    pub fn species(&self) -> SpeciesId {
        self.hashed.species
    }

    pub fn partners(&self) -> impl Iterator<Item = BotId> {
        self.hashed.ties.iter().map(|tie| tie.partner)
    }

    /// Whether [`to_bot`](Self::to_bot) can make of it a bot that the rules can work with.
    pub(super) fn is_sound(&self, shared: &SharedData) -> bool {
        let it = &self.hashed;
        let fits_a_cell = |value: f64| value.abs() <= CAP;
        [Some(it.dna), it.sperm.0, it.virus.0].into_iter().flatten().all(|key| shared.has_dna(key))
            && shared.has_rates(it.rates)
            && (it.status == Status::Corpse) == (it.species == SpeciesId::NONE)
            && !(it.status == Status::Corpse && it.switches.contains(Switches::PLANT))
            && are_in_range(it.motion.iter().flat_map(|vector| [vector.x, vector.y]))
            && are_in_range(it.bearing.into_iter().chain(it.goods).chain(it.remembered))
            && it.bearing[3] >= 1.0
            && it.heredity.1.is_finite()
            && it.afflictions.iter().all(|affliction| fits_a_cell(affliction.count))
            && it.ties.len() <= MOST_TIES
            && are_in_range(it.ties.iter().flat_map(|tie| [tie.rest_length].into_iter().chain(tie.lock)))
            && it.tie_state[2] <= FULL_PATIENCE
            && are_in_range(
                self.behaviour.recent.amounts().into_iter().chain(self.behaviour.whole().amounts()),
            )
            && (0..=32000).contains(&it.kills)
            && it.decay_clock < u32::MAX
            && it
                .memory
                .iter()
                .all(|&(address, value)| Cell::new(address).is_some() && fits_a_cell(value.into()))
    }

    pub fn to_bot(&self, shared: &SharedData) -> Bot {
        let it = &self.hashed;
        let Hashed { id, parent, species, status, switches, age, kills, decay_clock, .. } = *it;
        let [position, velocity, displacement] = it.motion;
        let [angle, spin, buoyancy, radius, mass, organism_body] = it.bearing;
        let [energy, body, chloroplasts, shell, slime, venom, poison, waste, permanent_waste] = it.goods;
        let ([anchored, multibot, doomed], [stored, chloroplast_delay, patience]) = (it.flags, it.tie_state);
        let ([paralysis, poisoning], (clocks, load, generation, mutations)) = (it.afflictions, it.heredity);
        let ([lineage, donor], (sperm, countdown, shuns_until)) = (self.lineages, it.sperm);
        let sperm = sperm.map(|key| Sperm { genome: shared.genome(key), donor });
        let mut genotype = Genotype::of(shared.genome(it.dna));
        if status == Status::Corpse {
            genotype.signature = [0; _];
        }
        Bot {
            identity: Identity { id, parent, species, status, switches },
            motion: Motion {
                position,
                radius,
                mass,
                velocity,
                displacement,
                origin: position,
                buoyancy,
                anchored,
                zone: ZoneId::default(),
            },
            heading: Heading::new(angle, spin),
            forces: Forces::default(),
            reserves: Reserves { energy, body, chloroplasts },
            substances: Substances { shell, slime, venom, poison, waste, permanent_waste },
            remembered: Remembered { energy: it.remembered[0], body: it.remembered[1] },
            life: Life { age, decay_clock, kills, patience, chloroplast_delay, doomed },
            afflictions: Afflictions { paralysis, poisoning },
            ties: Ties { ends: it.ties[..].into(), organism_body, multibot, stored },
            genotype,
            heredity: Heredity {
                rates: shared.rates(it.rates),
                clocks,
                load,
                generation,
                mutations,
                color: self.color,
            },
            inheritance: it.inheritance.map(Box::new),
            fertility: Fertility { sperm, shuns_until, countdown },
            virus: Virus { gene: it.virus.0.map(|key| Arc::new(shared.tokens(key))), timer: it.virus.1 },
            history: BotHistory { lineage, ..BotHistory::default() },
            behaviour: self.behaviour.clone(),
            memory: it
                .memory
                .iter()
                .filter_map(|&(address, value)| Some((Cell::new(address)?, value)))
                .collect(),
        }
    }
}
