//! The species of a world: those of the scenario, those that split off, and how many members each has.

use serde::Serialize;

use crate::bot::Bot;
use crate::scenario::Species;

/// The scenario's species count from 0, and founded ones follow. No number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct SpeciesId(pub u32);

impl SpeciesId {
    /// That of a corpse.
    pub const NONE: Self = Self(u32::MAX);
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Entry {
    pub id: SpeciesId,
    pub name: String,
    /// The index of the scenario's species that this is or descends from.
    pub origin: usize,
    /// Living members at the last census.
    members: u64,
}

/// The scenario's species, then the founded ones that have not died out.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Register {
    entries: Vec<Entry>,
    originals: usize,
    founded: u32,
    /// All bots at the last census, corpses included.
    pub everyone: u64,
}

/// The counts of one shard.
#[derive(Default)]
pub(crate) struct Count {
    members: Vec<u32>,
    everyone: u32,
    plants: u32,
}

impl Count {
    pub fn reset(&mut self, register: &Register) {
        self.members.clear();
        self.members.resize(register.entries.len(), 0);
        (self.everyone, self.plants) = (0, 0);
    }

    #[inline]
    pub fn add(&mut self, bot: &Bot, register: &Register) {
        self.everyone += 1;
        if bot.is_alive() {
            self.members[register.index(bot.species)] += 1;
            self.plants += u32::from(bot.is_plant());
        }
    }
}

impl Register {
    pub fn new(species: &[Species]) -> Self {
        let entry = |(origin, species): (usize, &Species)| Entry {
            id: SpeciesId(origin as u32),
            name: species.name.clone(),
            origin,
            members: 0,
        };
        let entries = species.iter().enumerate().map(entry).collect();
        Self { entries, originals: species.len(), founded: 0, everyone: 0 }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Where in [`entries`](Self::entries) the species of a living bot stands.
    #[inline]
    pub fn index(&self, id: SpeciesId) -> usize {
        if (id.0 as usize) < self.originals {
            id.0 as usize
        } else {
            self.entries.partition_point(|entry| entry.id < id)
        }
    }

    pub fn entry(&self, id: SpeciesId) -> &Entry {
        &self.entries[self.index(id)]
    }

    #[inline]
    pub fn members(&self, id: SpeciesId) -> u64 {
        self.entries[self.index(id)].members
    }

    /// Adds the shards' counts up, forgets the founded species that have died out, and gives the numbers of
    /// animals and of plants.
    pub fn take_census<'a>(&mut self, counts: impl Iterator<Item = &'a Count>) -> (u64, u64) {
        self.entries.iter_mut().for_each(|entry| entry.members = 0);
        let mut plants = 0;
        self.everyone = 0;
        for count in counts {
            self.entries
                .iter_mut()
                .zip(&count.members)
                .for_each(|(entry, &more)| entry.members += u64::from(more));
            self.everyone += u64::from(count.everyone);
            plants += u64::from(count.plants);
        }
        self.entries.retain(|entry| entry.members > 0 || (entry.id.0 as usize) < self.originals);
        (self.entries.iter().map(|entry| entry.members).sum::<u64>() - plants, plants)
    }

    /// All but the names, which decide nothing.
    pub fn essence(&self) -> impl Serialize {
        let entries: Vec<_> =
            self.entries.iter().map(|entry| (entry.id, entry.origin, entry.members)).collect();
        (entries, self.founded, self.everyone)
    }

    pub fn has_room(&self, max_species: u32) -> bool {
        self.entries.len() < max_species as usize
            && self.originals as u64 + u64::from(self.founded) < u32::MAX.into()
    }

    /// Makes the bot the first member of a new species, if there is room for one.
    pub fn found(&mut self, bot: &mut Bot, max_species: u32) -> bool {
        if !self.has_room(max_species) {
            return false;
        }
        let origin = self.entry(bot.species).origin;
        bot.species = SpeciesId(self.originals as u32 + self.founded);
        bot.heredity.mutations = 0;
        self.founded += 1;
        let name = format!("({}){}", self.founded, self.entries[origin].name);
        self.entries.push(Entry { id: bot.species, name, origin, members: 1 });
        true
    }
}
