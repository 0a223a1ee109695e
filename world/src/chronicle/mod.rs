//! What happens to bots: births and deaths by species, the log of lives, and the calls that grow the phylogeny.
//! Nothing here affects the world's future.

mod census;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::census::{Census, Figures, SpeciesFigures};
use crate::bot::{Bot, BotId, Cause, News};
use crate::lineage::{LineageId, Phylogeny};
use crate::math::Vec2;
use crate::parallel::{Sharded, Slot};
use crate::population::Population;
use crate::shots::Shot;
use crate::species::{Register, SpeciesId, Taxon};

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
    fn index(self) -> usize {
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
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Counts([u64; 16]);

impl Counts {
    fn since(self, earlier: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].wrapping_sub(earlier.0[index])))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Account {
    total: Counts,
    /// The total at the last sample.
    sampled: Counts,
}

/// One line of the log of lives.
#[derive(Clone, Debug)]
pub struct Life {
    /// The cycles completed when it was over.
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
    overall: Account,
    species: BTreeMap<SpeciesId, (Taxon, Account)>,
}

#[derive(Default)]
pub(crate) struct Chronicle {
    pub accounts: Accounts,
    pub phylogeny: Option<Phylogeny>,
    pub log: Option<Vec<Life>>,
}

/// What the last pass of a cycle has found on a bot.
#[derive(Clone, Copy)]
pub(crate) struct Report {
    pub id: BotId,
    pub slot: Slot,
    pub news: News,
    species: SpeciesId,
    cause: Cause,
}

impl Report {
    /// Takes the bot's news, if any of it is to be told.
    #[inline(always)]
    pub fn take(bot: &mut Bot) -> Option<Self> {
        let news = std::mem::take(&mut bot.news);
        news.has(News::TOLD).then(|| Self {
            id: bot.id,
            slot: bot.slot,
            news,
            species: bot.last_species(),
            cause: bot.cause,
        })
    }
}

impl Chronicle {
    /// Takes in the reports of a cycle.
    pub fn close(
        &mut self,
        reports: &mut Sharded<Report>,
        bots: &mut Sharded<Bot>,
        shots: &Sharded<Shot>,
        register: &Register,
        cycle: u64,
    ) {
        if !reports.any() {
            return;
        }
        let mut reports: Vec<Report> = reports.drain().collect();
        if self.phylogeny.is_some() || self.log.is_some() {
            reports.sort_unstable_by_key(|report| report.id);
        }
        if let Some(phylogeny) = &mut self.phylogeny {
            phylogeny.grow(&reports, bots, register, cycle);
        }
        for Report { slot, news, species, cause, .. } in reports {
            let passages = [(News::BORN, Passage::Born), (News::DIED, Passage::Died(cause))];
            for (_, passage) in passages.into_iter().filter(|&(kind, _)| news.has(kind)) {
                self.note(passage, &bots[slot], species, register, cycle);
            }
        }
        if let Some(phylogeny) = self.phylogeny.as_mut().filter(|phylogeny| phylogeny.is_overgrown()) {
            phylogeny.prune(bots, shots);
        }
        // Where no samples are taken, nothing else closes the accounts of the extinct.
        if self.phylogeny.is_none() && self.accounts.species.len() > 2 * register.entries().len() {
            self.accounts.forget_extinct(register);
        }
    }

    /// Puts a founder or a seedling into the world.
    pub fn note_planting(
        &mut self,
        population: &mut Population,
        mut bot: Bot,
        field: Vec2,
        register: &Register,
        cycle: u64,
    ) -> Slot {
        if let Some(phylogeny) = &mut self.phylogeny {
            bot.lineage = phylogeny.join_root(bot.species);
        }
        self.note(Passage::Planted, &bot, bot.species, register, cycle);
        population.admit(bot, field)
    }

    /// Only the log and the phylogeny need to visit the bot itself.
    pub fn note(&mut self, passage: Passage, bot: &Bot, species: SpeciesId, register: &Register, cycle: u64) {
        let open = || (register.entry(species).taxon, Account::default());
        let (taxon, account) = self.accounts.species.entry(species).or_insert_with(open);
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
                lineage: LineageId::some(bot.lineage).map(|id| id.0),
                species: register.name(*taxon),
                age: bot.age,
            });
        }
    }
}

impl Accounts {
    fn forget_extinct(&mut self, register: &Register) {
        self.species.retain(|&id, _| register.has(id));
    }

    pub fn taxa(&self) -> impl Iterator<Item = Taxon> {
        self.species.values().map(|(taxon, _)| *taxon)
    }
}
