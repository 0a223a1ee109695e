//! What has happened to bots: the counts of births and deaths, the log of lives, and the phylogeny. Nothing here affects
//! the world's future.

pub(crate) mod lineage;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use self::lineage::Phylogeny;
use crate::state::{
    BotId, BotRef, Cause, Handle, LifeEvents, LineageId, Report, SpeciesId, SpeciesTable, Taxon,
};

/// A way into the world, or out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    /// From a parent.
    Born,
    /// Put in as a repopulated plant, or by an event.
    Planted,
    /// From another island.
    Immigrated,
    /// To another island.
    Emigrated,
    /// Turned into a corpse, or removed.
    Died(Cause),
}

impl Passage {
    pub(crate) fn index(self) -> usize {
        match self {
            Self::Born => 0,
            Self::Planted => 1,
            Self::Immigrated => 2,
            Self::Emigrated => 3,
            Self::Died(cause) => 4 + cause as usize,
        }
    }
}

/// How often each [`Passage`] has been taken. The list leaves room for more causes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counts(pub [u64; 16]);

impl Counts {
    pub fn since(self, earlier: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].wrapping_sub(earlier.0[index])))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Account {
    pub total: Counts,
    /// The total at the last sample.
    pub sampled: Counts,
}

/// One line of the log of lives.
#[derive(Clone, Debug)]
pub struct Life {
    /// The cycles completed when it had happened.
    pub cycle: u64,
    /// What happened.
    pub passage: Passage,
    /// The bot's id.
    pub bot: u64,
    /// Its parent's.
    pub parent: Option<u64>,
    /// Its node of the phylogeny.
    pub lineage: Option<u64>,
    /// The name of its species.
    pub species: String,
    /// The cycles that it has lived.
    pub age: u32,
}

/// The accounts of the world, and of each species until a sample has shown that it died out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Accounts {
    pub overall: Account,
    pub species: BTreeMap<SpeciesId, (Taxon, Account)>,
}

impl Accounts {
    pub fn forget_extinct(&mut self, species: &SpeciesTable) {
        self.species.retain(|&id, _| species.has(id));
    }

    pub fn taxa(&self) -> impl Iterator<Item = Taxon> {
        self.species.values().map(|(taxon, _)| *taxon)
    }
}

/// What the history needs to know of a bot that comes or goes.
#[derive(Clone, Copy)]
pub(crate) struct Individual {
    id: BotId,
    parent: BotId,
    species: SpeciesId,
    lineage: LineageId,
    age: u32,
}

impl From<BotRef<'_>> for Individual {
    fn from(BotRef { identity, life, history, .. }: BotRef) -> Self {
        Self {
            id: identity.id,
            parent: identity.parent,
            species: identity.species,
            lineage: history.lineage,
            age: life.age,
        }
    }
}

impl From<&Report> for Individual {
    fn from(&Report { id, parent, species, lineage, age, .. }: &Report) -> Self {
        Self { id, parent, species, lineage, age }
    }
}

#[derive(Default)]
pub(crate) struct History {
    pub accounts: Accounts,
    pub phylogeny: Option<Phylogeny>,
    pub log: Option<Vec<Life>>,
}

impl History {
    /// Takes in the reports of a cycle. Returns the lineage that each of their bots now has, if a phylogeny is kept.
    pub fn record(
        &mut self,
        mut reports: Vec<Report>,
        species: &SpeciesTable,
        cycle: u64,
    ) -> Vec<(Handle, LineageId)> {
        if reports.is_empty() {
            return Vec::new();
        }
        if self.phylogeny.is_some() || self.log.is_some() {
            reports.sort_unstable_by_key(|report| report.id);
        }
        for report in reports.iter_mut().filter(|report| report.events.contains(LifeEvents::PLANTED)) {
            report.lineage = self.note_planting((&*report).into(), species, cycle);
        }
        if let Some(phylogeny) = &mut self.phylogeny {
            phylogeny.grow(&mut reports, species, cycle);
        }
        for report in &reports {
            let birth = report.events.contains(LifeEvents::BORN).then_some(Passage::Born);
            for passage in birth.into_iter().chain(report.cause.map(Passage::Died)) {
                self.note(passage, report.into(), species, cycle);
            }
        }
        if self.phylogeny.is_some() {
            return reports.into_iter().filter_map(|report| Some((report.handle?, report.lineage))).collect();
        }
        // Without a phylogeny no samples are taken, so nothing else closes the accounts of extinct species.
        if self.accounts.species.len() > 2 * species.entries().len() {
            self.accounts.forget_extinct(species);
        }
        Vec::new()
    }

    /// Notes that a founder or a seedling is put into the world, and returns its lineage.
    pub fn note_planting(&mut self, bot: Individual, species: &SpeciesTable, cycle: u64) -> LineageId {
        let lineage =
            self.phylogeny.as_mut().map_or(LineageId::NONE, |phylogeny| phylogeny.join_root(bot.species));
        self.note(Passage::Planted, Individual { lineage, ..bot }, species, cycle);
        lineage
    }

    pub fn note(&mut self, passage: Passage, bot: Individual, species: &SpeciesTable, cycle: u64) {
        let open = || (species.entry(bot.species).taxon, Account::default());
        let (taxon, account) = self.accounts.species.entry(bot.species).or_insert_with(open);
        for account in [account, &mut self.accounts.overall] {
            let count = &mut account.total.0[passage.index()];
            *count = count.wrapping_add(1);
        }
        if let (Some(phylogeny), Passage::Died(_) | Passage::Emigrated) = (&mut self.phylogeny, passage) {
            phylogeny.leave(bot.lineage, cycle);
        }
        if let Some(log) = &mut self.log {
            log.push(Life {
                cycle,
                passage,
                bot: bot.id.0,
                parent: Some(bot.parent.0).filter(|_| bot.parent != BotId::NONE),
                lineage: bot.lineage.some().map(|id| id.0),
                species: species.name(*taxon),
                age: bot.age,
            });
        }
    }
}
