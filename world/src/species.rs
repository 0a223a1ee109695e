//! The species of a world: those of the scenario, those that split off, and how many members each has.

use serde::{Deserialize, Serialize};

use crate::bot::Bot;
use crate::scenario::Species;

/// The scenario's species count from 0, and founded ones follow. No number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SpeciesId(pub u32);

impl SpeciesId {
    /// That of a corpse.
    pub const NONE: Self = Self(u32::MAX);
}

/// What a species is known by on every island, and after it has died out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Taxon {
    /// The index of the scenario's species that this is or descends from.
    pub origin: u32,
    /// For a founded species: the island where that happened, if there are several, and its number there.
    founding: Option<(Option<u32>, u32)>,
    pub color: [u8; 3],
}

/// Its name, from that of its origin.
pub(crate) fn taxon_name(taxon: Taxon, origin: &str) -> String {
    match taxon.founding {
        None => origin.to_owned(),
        Some((None, number)) => format!("({number}){origin}"),
        Some((Some(island), number)) => format!("({island}.{number}){origin}"),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub id: SpeciesId,
    pub taxon: Taxon,
    #[serde(skip)]
    pub name: String,
    /// Living members at the last census.
    members: u64,
}

/// The scenario's species, then the founded ones that have not died out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Register {
    entries: Vec<Entry>,
    originals: usize,
    /// Those that have come from other islands included.
    founded: u32,
    /// If there are several.
    island: Option<u32>,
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
    pub fn new(species: &[Species], island: Option<u32>) -> Self {
        let entry = |(origin, species): (u32, &Species)| Entry {
            id: SpeciesId(origin),
            taxon: Taxon { origin, founding: None, color: species.color },
            name: species.name.clone(),
            members: species.count.into(),
        };
        let entries = (0..).zip(species).map(entry).collect();
        Self { entries, originals: species.len(), founded: 0, island, everyone: 0 }
    }

    /// A stored register with its names; `None` if it is not one of these species.
    pub fn named(mut self, species: &[Species]) -> Option<Self> {
        let ids = self.originals as u64 + u64::from(self.founded);
        let is_sound = self.originals == species.len()
            && ids <= u32::MAX.into()
            && self.entries.is_sorted_by(|a, b| a.id < b.id)
            && self.entries.iter().all(|entry| u64::from(entry.id.0) < ids && self.knows(entry.taxon))
            && self.entries.iter().filter(|entry| (entry.id.0 as usize) < self.originals).count()
                == self.originals;
        for entry in self.entries.iter_mut().filter(|_| is_sound) {
            entry.name = taxon_name(entry.taxon, &species[entry.taxon.origin as usize].name);
        }
        is_sound.then_some(self)
    }

    pub fn knows(&self, taxon: Taxon) -> bool {
        (taxon.origin as usize) < self.originals
    }

    pub fn has(&self, id: SpeciesId) -> bool {
        self.entries.get(self.index(id)).is_some_and(|entry| entry.id == id)
    }

    pub fn name(&self, taxon: Taxon) -> String {
        taxon_name(taxon, &self.entries[taxon.origin as usize].name)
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

    /// All but names and colours, which decide nothing.
    pub fn essence(&self) -> impl Serialize {
        let entries: Vec<_> = self
            .entries
            .iter()
            .map(|entry| (entry.id, entry.taxon.origin, entry.taxon.founding, entry.members))
            .collect();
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
        let (origin, founding) =
            (self.entry(bot.species).taxon.origin, Some((self.island, self.founded + 1)));
        bot.species = self.open(Taxon { origin, founding, color: bot.heredity.color });
        bot.heredity.mutations = 0;
        true
    }

    /// The species here of an immigrant. It is opened if need be, whatever the limit.
    pub fn welcome(&mut self, taxon: Taxon) -> SpeciesId {
        let known = self.entries.iter().find(|entry| entry.taxon == taxon).map(|entry| entry.id);
        known.unwrap_or_else(|| self.open(taxon))
    }

    fn open(&mut self, taxon: Taxon) -> SpeciesId {
        let id = SpeciesId(self.originals as u32 + self.founded);
        self.founded += 1;
        self.entries.push(Entry { id, taxon, name: self.name(taxon), members: 1 });
        id
    }
}
