//! One shot's record.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Key, Keys, SharedData, are_in_range};
use crate::math::Vec2;
use crate::state::{LineageId, Serial, Shot, ShotKind, SpeciesId, Sperm, Toxin};

#[derive(Serialize, Deserialize)]
pub(super) struct ShotRecord {
    /// What can affect the future, and so counts in the state hash.
    pub hashed: Hashed,
    donor: Option<LineageId>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Hashed {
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
            ShotKind::Venom(toxin) | ShotKind::Poison(toxin) => (Some(*toxin), None),
            ShotKind::Virus(virus) => (None, Some(keys.of_tokens(&virus.0))),
            ShotKind::Sperm(Some(sperm)) => (None, Some(keys.of_genome(&sperm.genome))),
            _ => (None, None),
        };
        let motion = [shot.position, shot.velocity, shot.previous];
        let hashed =
            Hashed { serial, species, flavour: kind.flavour(), toxin, dna, motion, age, range, value };
        Self { hashed, donor: kind.donor() }
    }

    /// The shot, or `None` if the rules could not work with it.
    pub fn to_shot(&self, shared: &SharedData) -> Option<Shot> {
        let Hashed { serial, species, flavour, toxin, dna, motion, age, range, value } = self.hashed;
        let is_sound =
            are_in_range(motion.iter().flat_map(|vector| [vector.x, vector.y]).chain([range, value]))
                && dna.is_none_or(|key| shared.has_dna(key))
                && (age == 0 || f64::from(age) <= range && age < u32::MAX);
        let donor = self.donor.unwrap_or_default();
        let kind = match flavour {
            _ if !is_sound => return None,
            -1 => ShotKind::TakeEnergy,
            -2 => ShotKind::Energy,
            -3 => ShotKind::Venom(toxin?),
            -4 => ShotKind::Waste,
            -5 => ShotKind::Poison(toxin?),
            -6 => ShotKind::TakeBody,
            -7 => ShotKind::Virus(Box::new((Arc::new(shared.tokens(dna?)), donor))),
            -8 => ShotKind::Sperm(dna.map(|key| Box::new(Sperm { genome: shared.genome(key), donor }))),
            address => ShotKind::Memory(Some(address).filter(|&address| address > 0)?),
        };
        let [position, velocity, previous] = motion;
        Some(Shot { position, velocity, previous, age, range, value, serial, species, kind })
    }
}
