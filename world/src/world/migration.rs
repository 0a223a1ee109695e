//! Whole organisms leave one island and arrive on another, between two cycles.

use std::collections::{BTreeMap, HashMap, HashSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Stepper, World};
use crate::history::Passage;
use crate::history::lineage::Clade;
use crate::record::{CheckpointError, Parcel};
use crate::rules::random::{Chance, Dice, Purpose};
use crate::scenario::settings::Topology;
use crate::state::{BotId, Handle, Taxon};

/// All that one island sends to another at one time.
#[derive(Serialize, Deserialize)]
pub struct Migrants {
    /// Where it comes from.
    pub from: u32,
    /// Where it goes.
    pub to: u32,
    parcel: Parcel,
    /// The species and the clade of each bot, or `None` for a corpse.
    origins: Vec<Option<(Taxon, Option<Clade>)>>,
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

/// A bot and all that is tied to it, however remotely. It is empty if the bot has been taken already.
pub(super) fn organism(first: Handle, stepper: &Stepper, taken: &mut HashSet<Handle>) -> Vec<Handle> {
    let (mut members, mut next) = (Vec::from_iter(taken.insert(first).then_some(first)), 0);
    while let Some(&member) = members.get(next) {
        members.extend(stepper.partners(member).filter(|&partner| taken.insert(partner)));
        next += 1;
    }
    members
}

#[doc(hidden)]
impl World {
    /// Takes out the organisms of living bots that are drawn by lot.
    pub fn emigrate(&mut self) -> Vec<Migrants> {
        self.note_change();
        let Self { setup, environment, stepper, history, .. } = self;
        let (scenario, rules) = (&setup.scenario, &setup.scenario.islands);
        let chance = Chance::new(scenario.settings.seed, environment.cycles);
        let living = stepper.par_bots().filter(|(_, bot)| bot.identity.is_alive());
        let lot = |id| chance.once(id, Purpose::Emigration).to_bits();
        let mut lots: Vec<_> =
            living.map(|(handle, bot)| (lot(bot.identity.id), bot.identity.id, handle)).collect();
        lots.par_sort_unstable();

        let (mut taken, mut parties) = (HashSet::new(), BTreeMap::<u32, Vec<Handle>>::new());
        let organisms = lots.iter().map(|&(_, id, handle)| (id, organism(handle, stepper, &mut taken)));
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

        let mut depart = |&handle: &Handle| {
            let bot = Some(stepper.parts(handle)).filter(|bot| bot.identity.is_alive())?;
            let clade = history.phylogeny.as_mut().and_then(|tree| {
                tree.pin(bot.history.lineage);
                bot.fertility.sperm.iter().for_each(|sperm| tree.pin(sperm.donor));
                tree.clade_of(bot.history.lineage)
            });
            history.note(Passage::Emigrated, bot.into(), &environment.species, environment.cycles);
            Some((environment.species.entry(bot.identity.species).taxon, clade))
        };
        let pack = |(to, mut members): (u32, Vec<Handle>)| {
            members.sort_unstable_by_key(|&handle| stepper.parts(handle).identity.id);
            let bots = members.iter().map(|&handle| stepper.bot(handle, &scenario.settings));
            let (parcel, origins) =
                (Parcel::of(bots, std::iter::empty()), members.iter().map(&mut depart).collect());
            Migrants { from: scenario.island, to, parcel, origins }
        };
        let groups = parties.into_iter().map(pack).collect();
        stepper.remove(taken);
        groups
    }

    /// Puts the arrivals where they stood on their islands. They take fresh ids, by island and then by their old ones.
    pub fn immigrate(&mut self, mut groups: Vec<Migrants>) -> Result<(), CheckpointError> {
        self.note_change();
        let Self { setup, environment, stepper, history, .. } = self;
        groups.sort_unstable_by_key(|group| group.from);
        for Migrants { parcel, origins, .. } in groups {
            let party = parcel.unpack(&setup.runtime).ok_or(CheckpointError::NONSENSE)?;
            let ids: HashMap<BotId, BotId> =
                party.bots.iter().map(|bot| (bot.id(), environment.last_id.advance())).collect();
            let renumber = |id: &mut BotId| *id = ids.get(id).copied().unwrap_or(BotId::NONE);
            let arrivals = party.bots.iter().zip(origins).map(|(record, origin)| {
                let mut bot = record.to_bot(&party.shared);
                [&mut bot.identity.id, &mut bot.identity.parent].into_iter().for_each(renumber);
                bot.ties.ends.iter_mut().for_each(|tie| renumber(&mut tie.partner));
                if let Some((taxon, clade)) = origin {
                    // What it has done lately has been counted on the island that it comes from.
                    bot.behaviour.take_recent();
                    bot.identity.species = environment.species.find_or_add(taxon);
                    if let Some(tree) = &mut history.phylogeny {
                        let old = clade.map(|clade| (bot.history.lineage, clade));
                        bot.history.lineage =
                            tree.add_immigrant(&bot.genotype.genome, old, taxon, environment.cycles);
                    }
                    history.note(
                        Passage::Immigrated,
                        bot.parts().into(),
                        &environment.species,
                        environment.cycles,
                    );
                }
                bot
            });
            stepper.add(arrivals, &setup.scenario.settings);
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
