//! One shot's record.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Key, Keys, Stock, are_tame};
use crate::body::Toxin;
use crate::lineage::LineageId;
use crate::math::Vec2;
use crate::parallel::Slot;
use crate::reproduction::Sperm;
use crate::shots::{Kind, Serial, Shot};
use crate::species::SpeciesId;

#[derive(Serialize, Deserialize)]
pub(super) struct ShotRecord {
    /// What can affect the future.
    pub essence: Essence,
    donor: Option<LineageId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Essence {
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
    pub fn of(shot: &Shot, keys: &mut impl Keys) -> Self {
        let &Shot { serial, species, age, range, value, ref kind, .. } = shot;
        let (toxin, dna) = match kind {
            Kind::Venom(toxin) | Kind::Poison(toxin) => (Some(*toxin), None),
            Kind::Virus(gene, _) => (None, Some(keys.of_tokens(gene))),
            Kind::Sperm(Some(sperm)) => (None, Some(keys.of_tokens(sperm.genome.dna().tokens()))),
            _ => (None, None),
        };
        let motion = [shot.position, shot.velocity, shot.previous];
        let essence =
            Essence { serial, species, flavour: kind.flavour(), toxin, dna, motion, age, range, value };
        Self { essence, donor: kind.donor() }
    }

    /// The shot, with no slot for its owner; `None` if the rules could not work with it.
    pub fn to_shot(&self, stock: &Stock) -> Option<Shot> {
        let Essence { serial, species, flavour, toxin, dna, motion, age, range, value } = self.essence;
        let is_sound = are_tame(motion.iter().flat_map(|vector| [vector.x, vector.y]).chain([range, value]))
            && dna.is_none_or(|key| stock.has_dna(key))
            && (age == 0 || f64::from(age) <= range && age < u32::MAX);
        let donor = self.donor.unwrap_or_default();
        let kind = match flavour {
            _ if !is_sound => return None,
            -1 => Kind::TakeEnergy,
            -2 => Kind::Energy,
            -3 => Kind::Venom(toxin?),
            -4 => Kind::Waste,
            -5 => Kind::Poison(toxin?),
            -6 => Kind::TakeBody,
            -7 => Kind::Virus(Arc::new(stock.tokens(dna?)), donor),
            -8 => Kind::Sperm(dna.map(|key| Sperm { genome: stock.genome(key), donor })),
            address => Kind::Memory(Some(address).filter(|&address| address > 0)?),
        };
        let [position, velocity, previous] = motion;
        Some(Shot {
            position,
            velocity,
            previous,
            age,
            owner_slot: Slot::NONE,
            range,
            value,
            serial,
            species,
            kind,
        })
    }
}
