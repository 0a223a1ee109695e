//! What species have done since the last sample, and who has fed on whom.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::math::{limit, whole};
use crate::rules::meals::{Meal, PARTS};
use crate::state::{DEEDS, Deed, SpeciesId, Tally};

/// What a bot has done in its life, or a species between two samples.
///
/// Energy counts with ten for each unit of body that came with it. Shots count only if they were fired on purpose, so the
/// energy and the poison that a victim sends back do not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Behaviour {
    /// Shots of all the kinds that follow.
    pub shots_fired: u64,
    /// Shots of −1.
    pub shots_take_energy: u64,
    /// Shots of −6.
    pub shots_take_body: u64,
    /// Gifts of energy.
    pub shots_energy: u64,
    /// Shots of venom.
    pub shots_venom: u64,
    /// Shots of waste.
    pub shots_waste: u64,
    /// Viruses.
    pub shots_virus: u64,
    /// Shots of sperm.
    pub shots_sperm: u64,
    /// Shots that write to a cell.
    pub shots_memory: u64,
    /// The shots that hit a bot or a corpse while their owner lived.
    pub shots_hit: u64,
    /// Ties made with `.tie`.
    pub ties_made: u64,
    /// Children borne.
    pub children: u64,
    /// The bots that died in a cycle in which this was the last to feed on them.
    pub kills: u64,
    /// In field units. Being pushed counts, and a jump across an edge or through a teleporter does not.
    pub distance: f64,
    /// What chloroplasts have yielded. Old ones can cost more than they yield.
    pub energy_from_light: f64,
    /// What shots of energy have brought: a victim's answers, gifts, and what corpses give off.
    pub energy_from_shots: f64,
    /// What was taken, given or shared through ties.
    pub energy_from_ties: f64,
}

impl Behaviour {
    fn new(
        counts: [u64; DEEDS],
        [distance, energy_from_light, energy_from_shots, energy_from_ties]: [f64; 4],
    ) -> Self {
        let count = |deed: Deed| counts[deed as usize];
        Self {
            shots_fired: counts[..Deed::Hit as usize].iter().copied().fold(0, u64::wrapping_add),
            shots_take_energy: count(Deed::TakeEnergyShot),
            shots_take_body: count(Deed::TakeBodyShot),
            shots_energy: count(Deed::EnergyShot),
            shots_venom: count(Deed::VenomShot),
            shots_waste: count(Deed::WasteShot),
            shots_virus: count(Deed::VirusShot),
            shots_sperm: count(Deed::SpermShot),
            shots_memory: count(Deed::MemoryShot),
            shots_hit: count(Deed::Hit),
            ties_made: count(Deed::Tie),
            children: count(Deed::Child),
            kills: count(Deed::Kill),
            distance,
            energy_from_light,
            energy_from_shots,
            energy_from_ties,
        }
    }

    pub(crate) fn of(tally: &Tally) -> Self {
        Self::new(tally.counts.map(u64::from), tally.amounts())
    }
}

/// The tallies of many bots, in whole numbers so that the order of adding does not matter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sums {
    counts: [u64; DEEDS],
    amounts: [i128; 4],
}

impl Sums {
    pub fn add(&mut self, tally: &Tally) {
        self.counts
            .iter_mut()
            .zip(tally.counts)
            .for_each(|(sum, count)| *sum = sum.wrapping_add(count.into()));
        for (sum, amount) in self.amounts.iter_mut().zip(tally.amounts()) {
            *sum = sum.wrapping_add(whole(limit(amount, 1e11) * PARTS).into());
        }
    }

    pub fn behaviour(&self) -> Behaviour {
        Behaviour::new(self.counts, self.amounts.map(|sum| sum as f64 / PARTS))
    }
}

/// What one species has taken from another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flow {
    /// In parts, by shots and through ties.
    parts: [i128; 2],
    pub kills: u64,
}

impl Flow {
    pub fn energies(&self) -> [f64; 2] {
        self.parts.map(|parts| parts as f64 / PARTS)
    }
}

/// What has happened since the last sample, apart from what the living still hold in their own tallies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub species: BTreeMap<SpeciesId, Sums>,
    /// By the eater and its source.
    pub food_web: BTreeMap<[SpeciesId; 2], Flow>,
}

impl Activity {
    pub fn add(&mut self, species: SpeciesId, tally: &Tally) {
        self.species.entry(species).or_default().add(tally);
    }

    pub fn add_meal(&mut self, (pair, parts): Meal) {
        let flow = self.food_web.entry(pair).or_default();
        flow.parts.iter_mut().zip(parts).for_each(|(sum, more)| *sum = sum.wrapping_add(more.into()));
    }

    /// A killer that lives counts the kill in its own tally.
    pub fn add_kill(&mut self, killer: SpeciesId, victim: SpeciesId, killer_lives: bool) {
        let flow = self.food_web.entry([killer, victim]).or_default();
        flow.kills = flow.kills.wrapping_add(1);
        if !killer_lives {
            let mut tally = Tally::default();
            tally.count(Deed::Kill);
            self.add(killer, &tally);
        }
    }

    /// Keeps only what concerns these species and corpses.
    pub fn retain(&mut self, keeps: impl Fn(SpeciesId) -> bool) {
        self.species.retain(|&id, _| keeps(id));
        self.food_web.retain(|pair, _| pair.iter().all(|&id| id == SpeciesId::NONE || keeps(id)));
    }
}
