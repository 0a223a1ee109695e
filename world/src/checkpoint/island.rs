//! One world in a checkpoint: a frame for its land, then frames of bots and shots, then frames of nodes.

use std::io::{self, Read, Write};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::CheckpointError;
use super::frames::{self, Frame};
use crate::bot::{Bot, BotId};
use crate::chronicle::{Accounts, Chronicle};
use crate::economy::Economy;
use crate::lineage::{LineageId, Node, Phylogeny};
use crate::parallel::{Sharded, Slot, fan_out};
use crate::plants::Climate;
use crate::population::Population;
use crate::record::{Parcel, Unpacked};
use crate::scenery::Scenery;
use crate::senses::Observer;
use crate::shots::Shot;
use crate::species::Register;
use crate::world::{Setup, State};
use crate::{Options, Scenario, World};

/// Ids and cycles stay below this, so that no count can overflow.
const MOST_COUNTED: u64 = 1 << 60;

/// All of a world that is neither bot, shot nor node.
#[derive(Serialize, Deserialize)]
struct Land {
    island: u32,
    cycles: u64,
    last_id: BotId,
    scenery: Scenery,
    register: Register,
    economy: Economy,
    climate: Climate,
    accounts: Accounts,
    /// `None` in a world that keeps no phylogeny.
    next_lineage: Option<LineageId>,
    /// How many frames of each kind follow.
    parcels: u32,
    node_lists: u32,
}

enum Piece<'a> {
    Inhabitants(&'a [Bot], &'a [Shot]),
    Nodes(&'a [Node]),
}

impl World {
    /// Writes its part of a checkpoint. Only a few frames are in memory at a time.
    #[doc(hidden)]
    pub fn write_island(&self, mut writer: impl Write) -> io::Result<()> {
        let Self { setup, state, workshop, .. } = self;
        let bots = state.population.bots.iter().flat_map(|bots| bots.chunks(frames::BOTS));
        let shots = state.shots.iter().flat_map(|shots| shots.chunks(4 * frames::BOTS));
        let mut pieces: Vec<Piece> = bots.map(|bots| Piece::Inhabitants(bots, &[])).collect();
        pieces.extend(shots.map(|shots| Piece::Inhabitants(&[], shots)));
        let (parcels, phylogeny) = (pieces.len(), state.chronicle.phylogeny.as_ref());
        pieces.extend(phylogeny.iter().flat_map(|tree| tree.nodes.chunks(frames::NODES)).map(Piece::Nodes));
        let land = Land {
            island: setup.scenario.island,
            cycles: state.cycles,
            last_id: state.population.last_id,
            scenery: state.scenery.clone(),
            register: state.register.clone(),
            economy: state.economy.clone(),
            climate: state.climate.clone(),
            accounts: state.chronicle.accounts.clone(),
            next_lineage: phylogeny.map(|tree| tree.next_id),
            parcels: parcels as u32,
            node_lists: (pieces.len() - parcels) as u32,
        };
        writer.write_all(&frames::seal(&land, 0))?;

        let observer = Observer::new(&workshop.scene, &setup.scenario.settings, setup.method);
        let seal = |&(number, ref piece): &(u64, Piece)| match *piece {
            Piece::Inhabitants(bots, shots) => {
                frames::seal(&Parcel::of(bots.iter().filter(|bot| bot.exists()), shots, &observer), number)
            }
            Piece::Nodes(nodes) => frames::seal(&nodes, number),
        };
        let pieces: Vec<(u64, Piece)> = (1..).zip(pieces).collect();
        for round in pieces.chunks(16 * rayon::current_num_threads()) {
            let sealed: Vec<Vec<u8>> = round.par_iter().with_max_len(1).map(seal).collect();
            sealed.iter().try_for_each(|frame| writer.write_all(frame))?;
        }
        Ok(())
    }
}

/// One island of a checkpoint, still compressed, with every checksum right.
#[derive(Serialize, Deserialize)]
pub struct StoredIsland {
    land: Land,
    frames: Vec<Frame>,
}

impl StoredIsland {
    /// Reads no further than its end.
    pub fn read(mut reader: impl Read) -> Result<Self, CheckpointError> {
        let land: Land = Frame::read(&mut reader, 0)?.open()?;
        let count = u64::from(land.parcels) + u64::from(land.node_lists);
        let frames = (1..=count).map(|number| Frame::read(&mut reader, number)).collect::<Result<_, _>>()?;
        Ok(Self { land, frames })
    }

    /// About how many bots it holds, without unpacking them. The last census came before the last cycle's births.
    pub fn estimated_bots(&self) -> u64 {
        let Land { parcels, register, last_id, cycles, .. } = &self.land;
        let at_most = if *cycles == 0 { last_id.0 } else { register.everyone.saturating_mul(2) };
        at_most.min(u64::from(*parcels) * frames::BOTS as u64)
    }

    /// The world, under the scenario that the checkpoint's head has.
    pub fn restore(self, mut scenario: Scenario, options: Options) -> Result<World, CheckpointError> {
        let Self { land, frames } = self;
        let is_sound = land.island < scenario.islands()
            && land.cycles.max(land.last_id.0) < MOST_COUNTED
            && land.scenery.is_sound()
            && land.economy.is_sound()
            && land.climate.is_sound();
        scenario.begin(land.island);
        scenario.catch_up(land.cycles);
        let register =
            land.register.named(&scenario.species).filter(|_| is_sound).ok_or(CheckpointError::NONSENSE)?;
        let setup = Setup::new(scenario, options)?;

        let (parcels, node_lists) = frames.split_at(land.parcels as usize);
        let unpack =
            |frame: &Frame| frame.open::<Parcel>()?.unpack(&setup.runtime).ok_or(CheckpointError::NONSENSE);
        let parcels = parcels.par_iter().map(unpack).collect::<Result<Vec<_>, _>>()?;
        let node_lists = node_lists.par_iter().map(Frame::open).collect::<Result<Vec<Vec<Node>>, _>>()?;
        let (mut population, shots) = settle(parcels, &setup).ok_or(CheckpointError::NONSENSE)?;
        let is_sound = population.last_id <= land.last_id
            && population.bots.items().all(|bot| bot.is_corpse() || register.has(bot.species))
            && land.accounts.taxa().all(|taxon| register.knows(taxon));
        if !is_sound {
            return Err(CheckpointError::NONSENSE);
        }
        population.last_id = land.last_id;
        let tree = |next_id| {
            let nodes = node_lists.into_iter().flatten().collect();
            Phylogeny::restore(
                nodes,
                (next_id, setup.scenario.islands()),
                &population.bots,
                &setup.genomes,
                &register,
            )
            .ok_or(CheckpointError::NONSENSE)
        };
        let chronicle = Chronicle {
            accounts: land.accounts,
            phylogeny: land.next_lineage.map(tree).transpose()?,
            log: None,
        };
        let Land { cycles, scenery, economy, climate, .. } = land;
        let state = State { cycles, population, shots, scenery, register, economy, climate, chronicle };
        Ok(World::assemble(setup, state, options))
    }
}

/// Gives every bot a slot, and every tie and shot the slots that it names. `None` if ids or ties do not match.
fn settle(parcels: Vec<Unpacked>, setup: &Setup) -> Option<(Population, Sharded<Shot>)> {
    let records: Vec<_> =
        parcels.iter().flat_map(|parcel| parcel.bots.iter().map(|bot| (bot, &parcel.stock))).collect();
    let mut population = Population::new(
        records.len(),
        setup.scenario.settings.field.size(),
        |number| (records[number].0.id(), records[number].0.position()),
        |number| records[number].0.to_bot(records[number].1),
    );
    let mut slots: Vec<(BotId, Slot)> = population.bots.items().map(|bot| (bot.id, bot.slot)).collect();
    slots.par_sort_unstable();
    let slot_of =
        |id: BotId| slots.binary_search_by_key(&id, |&(id, _)| id).map_or(Slot::NONE, |place| slots[place].1);
    fan_out(population.bots.all_mut(), |_, bots| bots.iter_mut().for_each(|bot| bot.find_relations(slot_of)));

    let bots = &population.bots;
    let has_whole_ties = |bot: &Bot| {
        bot.ties.iter().enumerate().all(|(place, tie)| {
            let partner = tie.partner.some().filter(|&slot| slot != bot.slot).map(|slot| &bots[slot]);
            bot.tie_to(tie.partner_id) == Some(place)
                && partner.is_some_and(|partner| partner.tie_to(bot.id).is_some())
        })
    };
    let is_sound = slots.is_sorted_by(|a, b| a.0 < b.0)
        && slot_of(BotId::NONE) == Slot::NONE
        && bots.all().par_iter().all(|bots| bots.iter().all(has_whole_ties));

    let mut shots = Sharded::<Shot>::default();
    let shards = shots.shards(bots.count());
    for (number, shot) in parcels.into_iter().flat_map(|parcel| parcel.shots).enumerate() {
        let owner_slot = slot_of(shot.serial.owner);
        shards[owner_slot.some().map_or(number % bots.count(), Slot::shard)]
            .push(Shot { owner_slot, ..shot });
    }
    is_sound.then_some((population, shots))
}
