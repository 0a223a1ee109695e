//! What has happened to bots: the counts of births and deaths, the log of lives, and the phylogeny. Nothing here affects
//! the world's future.

pub(crate) mod behaviour;
pub(crate) mod lineage;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;

use darwinjit_runtime::Genome;
use serde::{Deserialize, Serialize};

use self::behaviour::{Activity, Behaviour};
use self::lineage::Phylogeny;
use crate::state::{
    self, Attacker, BotId, BotRef, Cause, Handle, LifeEvents, LineageId, Report, SpeciesId, SpeciesTable,
    Taxon,
};

const MOST_CLOSED_ACCOUNTS: usize = 4096;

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
    /// For a bot that goes, what it has done in its life.
    pub behaviour: Option<Box<Behaviour>>,
    /// The id of the bot that killed it, and the name of that one's species unless that has long died out.
    pub killer: Option<(u64, Option<String>)>,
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

    /// The name of a species that lives, or has died out since the last sample.
    pub fn name(&self, id: SpeciesId, table: &SpeciesTable) -> Option<String> {
        let living = table.has(id).then(|| table.entry(id).taxon);
        living.or_else(|| Some(self.species.get(&id)?.0)).map(|taxon| table.name(taxon))
    }

    pub fn taxa(&self) -> impl Iterator<Item = Taxon> {
        self.species.values().map(|(taxon, _)| *taxon)
    }
}

/// What the history needs to know of a bot that comes or goes.
#[derive(Clone, Copy)]
pub(crate) struct Individual<'a> {
    id: BotId,
    parent: BotId,
    species: SpeciesId,
    lineage: LineageId,
    age: u32,
    genome: &'a Genome,
    behaviour: Option<&'a state::Behaviour>,
    killer: Option<Attacker>,
}

impl<'a> From<BotRef<'a>> for Individual<'a> {
    fn from(BotRef { identity, life, genotype, history, behaviour, .. }: BotRef<'a>) -> Self {
        Self {
            id: identity.id,
            parent: identity.parent,
            species: identity.species,
            lineage: history.lineage,
            age: life.age,
            genome: &genotype.genome,
            behaviour: Some(behaviour),
            killer: None,
        }
    }
}

impl<'a> From<&'a Report> for Individual<'a> {
    fn from(report: &'a Report) -> Self {
        let &Report { id, parent, species, lineage, age, ref genome, killer, .. } = report;
        Self { id, parent, species, lineage, age, genome, behaviour: report.behaviour.as_deref(), killer }
    }
}

#[derive(Default)]
pub(crate) struct History {
    pub accounts: Accounts,
    pub activity: Activity,
    pub phylogeny: Option<Phylogeny>,
    pub log: Option<Vec<Life>>,
    /// The id of the bot that a viewer shows, or 0.
    pub followed: AtomicU64,
    /// How the last such bot has left the world.
    pub fate: Option<Life>,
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
            if let Some(killer) = report.killer {
                self.activity.add_kill(killer.species, report.species, report.living_killer.is_some());
            }
        }
        if self.phylogeny.is_some() {
            return reports.into_iter().filter_map(|report| Some((report.handle?, report.lineage))).collect();
        }
        // A sample closes the accounts of extinct species, but a world without a phylogeny may never be sampled.
        if self.accounts.species.len() > 2 * species.entries().len() + MOST_CLOSED_ACCOUNTS {
            self.accounts.forget_extinct(species);
            self.activity.retain(|id| species.has(id));
        }
        Vec::new()
    }

    /// Notes that a founder or a seedling is put into the world, and returns its lineage.
    pub fn note_planting(&mut self, bot: Individual, species: &SpeciesTable, cycle: u64) -> LineageId {
        let join = |tree: &mut Phylogeny| {
            tree.join_root(bot.species, bot.genome, species.entry(bot.species).taxon, cycle)
        };
        let lineage = self.phylogeny.as_mut().map_or(LineageId::NONE, join);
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
        let (taxon, goes) = (*taxon, matches!(passage, Passage::Died(_) | Passage::Emigrated));
        if goes {
            self.phylogeny.iter_mut().for_each(|phylogeny| phylogeny.leave(bot.lineage, cycle));
            bot.behaviour.inspect(|behaviour| self.activity.add(bot.species, &behaviour.recent));
        }
        let is_fate = goes && bot.id.0 == *self.followed.get_mut();
        if is_fate || self.log.is_some() {
            let life = Life {
                cycle,
                passage,
                bot: bot.id.0,
                parent: Some(bot.parent.0).filter(|_| bot.parent != BotId::NONE),
                lineage: bot.lineage.some().map(|id| id.0),
                species: species.name(taxon),
                age: bot.age,
                behaviour: bot.behaviour.filter(|_| goes).map(|it| Box::new(Behaviour::of(&it.whole()))),
                killer: bot
                    .killer
                    .filter(|_| goes)
                    .map(|it| (it.id.0, self.accounts.name(it.species, species))),
            };
            if is_fate {
                self.fate = Some(life.clone());
            }
            self.log.as_mut().into_iter().zip([life]).for_each(|(log, life)| log.push(life));
        }
    }
}
