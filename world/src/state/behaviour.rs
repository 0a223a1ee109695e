//! What a bot has done. None of it affects the world's future.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize, Serializer};

use super::{BotId, Identity, Shot, ShotKind, SpeciesId};

/// The things that a [`Tally`] counts. Checkpoints store the counts in this order.
#[derive(Clone, Copy)]
pub(crate) enum Deed {
    TakeEnergyShot,
    TakeBodyShot,
    EnergyShot,
    VenomShot,
    WasteShot,
    VirusShot,
    SpermShot,
    MemoryShot,
    Hit,
    Tie,
    Child,
    Kill,
}

pub(crate) const DEEDS: usize = Deed::Kill as usize + 1;

/// What one bot has done over some time. Energy counts with ten for each unit of body that came with it.
///
/// What changes most often comes last, where the fast stepper keeps it beside the parts that it needs in every cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredTally", into = "StoredTally")]
#[repr(C)]
pub(crate) struct Tally {
    pub counts: [u32; DEEDS],
    pub energy_from_ties: f64,
    pub energy_from_shots: f64,
    pub energy_from_light: f64,
    pub distance: f64,
}

/// Its [amounts](Tally::amounts) and its counts, as checkpoints store them.
type StoredTally = ([f64; 4], [u32; DEEDS]);

impl From<Tally> for StoredTally {
    fn from(tally: Tally) -> Self {
        (tally.amounts(), tally.counts)
    }
}

impl From<StoredTally> for Tally {
    fn from(
        ([distance, energy_from_light, energy_from_shots, energy_from_ties], counts): StoredTally,
    ) -> Self {
        Self { counts, energy_from_ties, energy_from_shots, energy_from_light, distance }
    }
}

impl Tally {
    #[inline]
    pub fn count(&mut self, deed: Deed) {
        self.counts[deed as usize] = self.counts[deed as usize].saturating_add(1);
    }

    /// Counts a shot that the bot has fired on purpose.
    #[inline]
    pub fn count_shot(&mut self, shot: &Shot) {
        self.count(match shot.kind {
            ShotKind::TakeEnergy => Deed::TakeEnergyShot,
            ShotKind::TakeBody => Deed::TakeBodyShot,
            ShotKind::Energy => Deed::EnergyShot,
            ShotKind::Venom(_) | ShotKind::Poison(_) => Deed::VenomShot,
            ShotKind::Waste => Deed::WasteShot,
            ShotKind::Virus(_) => Deed::VirusShot,
            ShotKind::Sperm(_) => Deed::SpermShot,
            ShotKind::Memory(_) => Deed::MemoryShot,
        });
    }

    pub fn amounts(&self) -> [f64; 4] {
        [self.distance, self.energy_from_light, self.energy_from_shots, self.energy_from_ties]
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.distance += other.distance;
        self.energy_from_light += other.energy_from_light;
        self.energy_from_shots += other.energy_from_shots;
        self.energy_from_ties += other.energy_from_ties;
        self.counts
            .iter_mut()
            .zip(other.counts)
            .for_each(|(count, more)| *count = count.saturating_add(more));
    }
}

/// The last bot that has fed on another in this cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed(4))]
pub(crate) struct Attacker {
    pub id: BotId,
    pub species: SpeciesId,
}

impl From<Identity> for Attacker {
    fn from(Identity { id, species, .. }: Identity) -> Self {
        Self { id, species }
    }
}

/// What a bot has done in its life.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "(Tally, Option<Box<Tally>>)")]
#[repr(C)]
pub(crate) struct Behaviour {
    /// What it had done when the statistics last took its tally, and since. A world without statistics needs no box.
    pub earlier: Option<Box<Tally>>,
    pub recent: Tally,
    /// It is cleared when the cycle ends, and so is never stored.
    pub attacker: Option<Attacker>,
}

impl Serialize for Behaviour {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.recent, &self.earlier).serialize(serializer)
    }
}

impl From<(Tally, Option<Box<Tally>>)> for Behaviour {
    fn from((recent, earlier): (Tally, Option<Box<Tally>>)) -> Self {
        Self { earlier, recent, attacker: None }
    }
}

impl Behaviour {
    pub fn whole(&self) -> Tally {
        let mut whole = self.earlier.as_deref().copied().unwrap_or_default();
        whole += self.recent;
        whole
    }

    /// Returns the recent tally, which from now on counts as earlier.
    pub fn take_recent(&mut self) -> Tally {
        **self.earlier.get_or_insert_default() += self.recent;
        std::mem::take(&mut self.recent)
    }
}
