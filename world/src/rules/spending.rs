//! Adds up what each species spends its energy on, if a contest asks. It changes nothing in the world.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use crate::state::SpeciesId;

/// Something that costs energy. What goes into body or to a child is not spent, since the species keeps it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expense {
    /// Running DNA.
    Dna,
    /// Age, and the upkeep of body and DNA.
    Living,
    /// Thrust.
    Moving,
    /// Firing, with the energy that shots give away.
    Shooting,
    /// Shell, slime, venom and poison.
    Substances,
    /// Making ties.
    Ties,
    /// What is lost in each birth.
    Births,
}

impl Expense {
    /// The expense in a few words.
    pub fn words(self) -> &'static str {
        match self {
            Self::Dna => "running DNA",
            Self::Living => "age and upkeep",
            Self::Moving => "moving",
            Self::Shooting => "shooting",
            Self::Substances => "shell, slime, venom and poison",
            Self::Ties => "making ties",
            Self::Births => "births",
        }
    }
}

type Sums = BTreeMap<(SpeciesId, Expense), f64>;

/// By default it notes nothing.
#[derive(Default)]
pub(crate) struct SpendingLog(Option<Mutex<Sums>>);

impl SpendingLog {
    /// Gives the amount back.
    #[inline(always)]
    pub fn note(&self, species: SpeciesId, expense: Expense, energy: f64) -> f64 {
        if let Some(sums) = &self.0 {
            add(sums, (species, expense), energy);
        }
        energy
    }

    /// Gives the sums since the last call. The first call begins the log.
    pub fn take(&mut self) -> Sums {
        let old = self.0.replace(Mutex::default()).unwrap_or_default();
        old.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cold]
#[inline(never)]
fn add(sums: &Mutex<Sums>, key: (SpeciesId, Expense), energy: f64) {
    *sums.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default() += energy;
}
