//! Whole organisms leave one island and arrive on another, between two cycles.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::World;
use crate::bot::{Bot, BotId};
use crate::checkpoint::CheckpointError;
use crate::chronicle::Passage;
use crate::lineage::Clade;
use crate::parallel::{Sharded, Slot};
use crate::random::{Chance, Dice, Purpose};
use crate::record::Parcel;
use crate::scenario::settings::Topology;
use crate::senses::Observer;
use crate::species::Taxon;

/// All that one island sends to another at one time.
#[derive(Serialize, Deserialize)]
pub struct Voyage {
    /// Where it comes from.
    pub from: u32,
    /// Where it goes.
    pub to: u32,
    parcel: Parcel,
    /// For each bot that is no corpse.
    papers: Vec<Option<(Taxon, Option<Clade>)>>,
}

/// The sides of the squarest torus of so many islands.
fn grid(count: u32) -> (u32, u32) {
    let rows = (1..=count.isqrt()).rfind(|&rows| count.is_multiple_of(rows)).unwrap_or(1);
    (count / rows, rows)
}

/// Another island than `from`, of at least two.
fn destination(from: u32, count: u32, topology: Topology, dice: &mut Dice) -> u32 {
    match topology {
        Topology::Ring => (from + 1) % count,
        Topology::All => (from + 1 + dice.index(count as usize - 1) as u32) % count,
        Topology::Grid => {
            let (columns, rows) = grid(count);
            let (x, y) = (from % columns, from / columns);
            let steps = [(1, 0), (columns - 1, 0), (0, 1), (0, rows - 1)];
            let (dx, dy) = dice.pick(&steps[..if rows > 1 { 4 } else { 2 }]);
            (y + dy) % rows * columns + (x + dx) % columns
        }
    }
}

/// The bot and all that is tied to it, however remotely.
fn organism(first: Slot, bots: &Sharded<Bot>, taken: &mut HashSet<u32>) -> Vec<Slot> {
    let mut members: Vec<Slot> = taken.insert(first.to_bits()).then_some(first).into_iter().collect();
    let mut next = 0;
    while let Some(&member) = members.get(next) {
        members.extend(
            bots[member].ties.iter().map(|tie| tie.partner).filter(|slot| taken.insert(slot.to_bits())),
        );
        next += 1;
    }
    members
}

#[doc(hidden)]
impl World {
    /// Takes out the organisms of living bots that are drawn by lot.
    pub fn emigrate(&mut self) -> Vec<Voyage> {
        let Self { setup, state, workshop, .. } = self;
        let (scenario, bots) = (&setup.scenario, &mut state.population.bots);
        let (rules, chance) = (&scenario.islands, Chance::new(scenario.settings.seed, state.cycles));
        let lots = bots.all().par_iter().flat_map_iter(|bots| {
            let living = bots.iter().filter(|bot| bot.is_alive());
            living.map(|bot| (chance.once(bot.id, Purpose::Emigration).to_bits(), bot.id, bot.slot))
        });
        let mut lots: Vec<_> = lots.collect();
        lots.par_sort_unstable();

        let (mut taken, mut parties) = (HashSet::new(), BTreeMap::<u32, Vec<Slot>>::new());
        let organisms = lots.iter().map(|&(_, id, slot)| (id, organism(slot, bots, &mut taken)));
        for (id, members) in
            organisms.filter(|(_, members)| !members.is_empty()).take(rules.migrants as usize)
        {
            let to = destination(
                scenario.island,
                rules.count,
                rules.topology,
                &mut chance.dice(id, Purpose::Destination),
            );
            parties.entry(to).or_default().extend(members);
        }

        let observer = Observer::new(&workshop.scene, &scenario.settings, setup.method);
        let voyage = |(to, mut members): (u32, Vec<Slot>)| {
            members.sort_unstable_by_key(|&slot| bots[slot].id);
            let parcel = Parcel::of(members.iter().map(|&slot| &bots[slot]), &[], &observer);
            let depart = |slot: Slot| {
                let (bot, chronicle) = (&mut bots[slot], &mut state.chronicle);
                let papers = bot.is_alive().then(|| {
                    let clade = chronicle.phylogeny.as_mut().and_then(|tree| {
                        tree.pin(bot.lineage);
                        bot.sperm.iter().for_each(|sperm| tree.pin(sperm.donor));
                        tree.clade_of(bot.lineage)
                    });
                    chronicle.note(Passage::Emigrated, bot, bot.species, &state.register, state.cycles);
                    (state.register.entry(bot.species).taxon, clade)
                });
                state.population.existing -= 1;
                state.population.living -= usize::from(bot.is_alive());
                bot.leave();
                bot.ties.clear();
                papers
            };
            Voyage { from: scenario.island, to, parcel, papers: members.into_iter().map(depart).collect() }
        };
        parties.into_iter().map(voyage).collect()
    }

    /// Puts the arrivals where they stood on their islands. They take fresh ids, by island and then by their old ones.
    pub fn immigrate(&mut self, mut voyages: Vec<Voyage>) -> Result<(), CheckpointError> {
        let Self { setup, state, .. } = self;
        let (population, field) = (&mut state.population, setup.scenario.settings.field.size());
        voyages.sort_unstable_by_key(|voyage| voyage.from);
        for Voyage { parcel, papers, .. } in voyages {
            let party = parcel.unpack(&setup.runtime).ok_or(CheckpointError::NONSENSE)?;
            let ids: HashMap<BotId, BotId> =
                party.bots.iter().map(|bot| (bot.id(), population.next_id())).collect();
            let renumber = |id: &mut BotId| *id = ids.get(id).copied().unwrap_or(BotId::NONE);
            let mut slots = HashMap::new();
            for (record, papers) in party.bots.iter().zip(papers) {
                let mut bot = record.to_bot(&party.stock);
                [&mut bot.id, &mut bot.parent].into_iter().for_each(renumber);
                bot.ties.iter_mut().for_each(|tie| renumber(&mut tie.partner_id));
                if let Some((taxon, clade)) = papers {
                    bot.species = state.register.welcome(taxon);
                    if let Some(tree) = &mut state.chronicle.phylogeny {
                        tree.naturalise(&mut bot, clade, taxon, state.cycles);
                    }
                    state.chronicle.note(
                        Passage::Immigrated,
                        &bot,
                        bot.species,
                        &state.register,
                        state.cycles,
                    );
                }
                slots.insert(bot.id, population.admit(bot, field));
            }
            for &slot in slots.values() {
                population.bots[slot].find_relations(|id| slots.get(&id).copied().unwrap_or(Slot::NONE));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn destinations(from: u32, count: u32, topology: Topology) -> Vec<u32> {
        let mut dice = Chance::new(1, 1).dice(BotId(1), Purpose::Destination);
        let all: std::collections::BTreeSet<u32> =
            (0..200).map(|_| destination(from, count, topology, &mut dice)).collect();
        all.into_iter().collect()
    }

    #[test]
    fn migrants_go_to_neighbours_only() {
        assert_eq!(destinations(3, 4, Topology::Ring), [0]);
        assert_eq!(destinations(2, 5, Topology::All), [0, 1, 3, 4]);
        assert_eq!(destinations(0, 12, Topology::Grid), [1, 3, 4, 8]);
        assert_eq!(destinations(0, 7, Topology::Grid), [1, 6]);
        assert_eq!(destinations(1, 2, Topology::Grid), [0]);
    }
}
