//! The species of a world: those of the scenario, those that split off, and how many members each has.

use serde::{Deserialize, Serialize};

use super::Identity;
use crate::scenario::Species;

/// The species that a world begins with count from 0, and those that come later follow. No number is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SpeciesId(pub u32);

impl SpeciesId {
    /// A corpse belongs to no species.
    pub const NONE: Self = Self(u32::MAX);
}

/// What identifies a species on every island, and after it has died out. Its id holds on one island only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Taxon {
    /// The index of the scenario's species that this is or descends from.
    pub origin: u32,
    /// For a species that split off: the island where that happened, if there are several, and its number there.
    founding: Option<(Option<u32>, u32)>,
    pub color: [u8; 3],
}

impl Taxon {
    /// Its name, given that of its origin. The third species to split off `alga` is `(3)alga`.
    pub fn name(self, origin: &str) -> String {
        match self.founding {
            None => origin.to_owned(),
            Some((None, number)) => format!("({number}){origin}"),
            Some((Some(island), number)) => format!("({island}.{number}){origin}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub id: SpeciesId,
    pub taxon: Taxon,
    #[serde(skip)]
    pub name: String,
    /// Its living members at the last census.
    members: u64,
}

/// The scenario's species that have come in so far, and those that have split off and not died out, in order of their ids.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SpeciesTable {
    entries: Vec<Entry>,
    /// The number of species that the world began with.
    originals: usize,
    /// The number that have been added since, by an event, by splitting off or by coming from another island.
    founded: u32,
    /// The island that this is, if there are several.
    island: Option<u32>,
    /// All bots at the last census, corpses included.
    pub everyone: u64,
    /// The names of all the scenario's species, those that events bring in included.
    #[serde(skip)]
    names: Vec<String>,
}

/// A count of some of a world's bots, by species. The census adds such counts up.
#[derive(Default)]
pub(crate) struct Headcount {
    members: Vec<u32>,
    everyone: u32,
    plants: u32,
}

impl Headcount {
    pub fn reset(&mut self, species: &SpeciesTable) {
        self.members.clear();
        self.members.resize(species.entries.len(), 0);
        (self.everyone, self.plants) = (0, 0);
    }

    #[inline]
    pub fn add(&mut self, bot: Identity, species: &SpeciesTable) {
        self.everyone += 1;
        if bot.is_alive() {
            self.members[species.index(bot.species)] += 1;
            self.plants += u32::from(bot.is_plant());
        }
    }
}

impl SpeciesTable {
    /// The world begins with the first `originals` of these species.
    pub fn new(species: &[Species], originals: usize, island: Option<u32>) -> Self {
        let entry = |(origin, species): (u32, &Species)| Entry {
            id: SpeciesId(origin),
            taxon: Taxon { origin, founding: None, color: species.color },
            name: species.name.clone(),
            members: u64::from(species.count) * species.founder_size() as u64,
        };
        let entries = (0..).zip(&species[..originals]).map(entry).collect();
        let mut table = Self { entries, originals, founded: 0, island, everyone: 0, names: Vec::new() };
        table.learn_names(species);
        table
    }

    /// Must be called when the scenario has gained species.
    pub fn learn_names(&mut self, species: &[Species]) {
        self.names.extend(species[self.names.len()..].iter().map(|species| species.name.clone()));
    }

    /// Gives a table from a checkpoint its names back. Returns `None` if it cannot belong to these species.
    pub fn named(mut self, species: &[Species], originals: usize) -> Option<Self> {
        self.learn_names(species);
        let ids = self.originals as u64 + u64::from(self.founded);
        let is_sound = self.originals == originals
            && ids <= u32::MAX.into()
            && self.entries.is_sorted_by(|a, b| a.id < b.id)
            && self.entries.iter().all(|entry| u64::from(entry.id.0) < ids && self.knows(entry.taxon))
            && self.entries.iter().filter(|entry| (entry.id.0 as usize) < self.originals).count()
                == self.originals;
        for entry in self.entries.iter_mut().filter(|_| is_sound) {
            entry.name = entry.taxon.name(&species[entry.taxon.origin as usize].name);
        }
        is_sound.then_some(self)
    }

    /// Whether a taxon descends from a species of this scenario.
    pub fn knows(&self, taxon: Taxon) -> bool {
        (taxon.origin as usize) < self.names.len()
    }

    pub fn has(&self, id: SpeciesId) -> bool {
        self.entries.get(self.index(id)).is_some_and(|entry| entry.id == id)
    }

    pub fn name(&self, taxon: Taxon) -> String {
        taxon.name(&self.names[taxon.origin as usize])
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

    #[inline]
    pub fn entry(&self, id: SpeciesId) -> &Entry {
        &self.entries[self.index(id)]
    }

    #[inline]
    pub fn members(&self, id: SpeciesId) -> u64 {
        self.entries[self.index(id)].members
    }

    /// Adds the counts up, and forgets the species that split off and have died out. Returns the numbers of animals
    /// and of plants.
    pub fn take_census<'a>(&mut self, counts: impl IntoIterator<Item = &'a Headcount>) -> (u64, u64) {
        self.entries.iter_mut().for_each(|entry| entry.members = 0);
        let mut plants = 0;
        self.everyone = 0;
        for count in counts {
            for (entry, &more) in self.entries.iter_mut().zip(&count.members) {
                entry.members += u64::from(more);
            }
            self.everyone += u64::from(count.everyone);
            plants += u64::from(count.plants);
        }
        self.entries.retain(|entry| {
            entry.members > 0 || entry.taxon.founding.is_none() || (entry.id.0 as usize) < self.originals
        });
        (self.entries.iter().map(|entry| entry.members).sum::<u64>() - plants, plants)
    }

    /// What the state hash covers: all but the names and the colours, which decide nothing.
    pub fn hashed(&self) -> impl Serialize {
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

    /// Adds a species of one member that splits off from another.
    pub fn split_off(&mut self, from: SpeciesId, color: [u8; 3]) -> SpeciesId {
        let (origin, founding) = (self.entry(from).taxon.origin, Some((self.island, self.founded + 1)));
        self.add(Taxon { origin, founding, color })
    }

    /// The id that an immigrant's species has here. If it has none yet it is added, whatever `max_species` says.
    pub fn find_or_add(&mut self, taxon: Taxon) -> SpeciesId {
        self.find(taxon.origin, taxon.founding).unwrap_or_else(|| self.add(taxon))
    }

    fn find(&self, origin: u32, founding: Option<(Option<u32>, u32)>) -> Option<SpeciesId> {
        let is_it = |entry: &&Entry| (entry.taxon.origin, entry.taxon.founding) == (origin, founding);
        self.entries.iter().find(is_it).map(|entry| entry.id)
    }

    /// The id of the scenario's species with this index, if that has come into the world.
    pub fn id_of(&self, origin: usize) -> Option<SpeciesId> {
        self.find(origin as u32, None)
    }

    /// The same for a species that comes in now, unless it has before.
    pub fn bring_in(&mut self, origin: usize, color: [u8; 3]) -> SpeciesId {
        self.find_or_add(Taxon { origin: origin as u32, founding: None, color })
    }

    pub fn recolor(&mut self, id: SpeciesId, color: [u8; 3]) {
        let index = self.index(id);
        self.entries[index].taxon.color = color;
    }

    fn add(&mut self, taxon: Taxon) -> SpeciesId {
        let id = SpeciesId(self.originals as u32 + self.founded);
        self.founded += 1;
        self.entries.push(Entry { id, taxon, name: self.name(taxon), members: 1 });
        id
    }
}
