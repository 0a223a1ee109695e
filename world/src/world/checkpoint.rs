//! Saving and loading a world. In a checkpoint, an island is one frame for its environment, then frames of bots and
//! shots, and then frames of the phylogeny's nodes.

use std::io::{self, Read, Write};

use darwinjit_runtime::Runtime;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stepper::{Chunk, Stepper};
use super::{Options, World};
use crate::history::behaviour::Activity;
use crate::history::lineage::{Node, Phylogeny};
use crate::history::{Accounts, History};
use crate::math::Vec2;
use crate::record::frames::{self, Frame};
use crate::record::{self, BotRecord, CheckpointError, Head, Parcel, SharedData, Unpacked};
use crate::rules::Setup;
use crate::scenario::{Moment, Scenario, Zone};
use crate::state::{Bot, BotId, BotSource, Environment, LineageId, SpeciesId};

/// The first frame of an island.
#[derive(Serialize, Deserialize)]
struct IslandHead {
    island: u32,
    environment: Environment,
    accounts: Accounts,
    /// `None` in a world that keeps no phylogeny.
    next_lineage: Option<LineageId>,
    /// How many frames of each kind follow.
    parcels: u32,
    node_lists: u32,
    /// These three are new in format 2.
    zones: Vec<Zone>,
    activity: Activity,
    events_done: usize,
}

/// What one further frame is to hold.
enum Content<'a> {
    Inhabitants(Chunk),
    Nodes(&'a [Node]),
}

impl World {
    /// Writes a checkpoint, which every later release loads and `darwinjit resume` takes.
    pub fn save(&self, mut writer: impl Write) -> io::Result<()> {
        let head = Head {
            scenario: self.scenario().to_toml(),
            cycle: self.cycle(),
            islands: 1,
            notes: String::new(),
        };
        head.write(&mut writer)?;
        self.write_island(&mut writer)?;
        writer.flush()
    }

    /// The world of a checkpoint, which goes on exactly as the one that was saved. Of several islands it is the first,
    /// with no migration, and [`warnings`](Self::warnings) says so.
    pub fn load(mut reader: impl Read, options: Options) -> Result<Self, CheckpointError> {
        let head = Head::read(&mut reader)?;
        let mut scenario = head.scenario()?;
        scenario.warn_of_other_islands();
        match head.islands {
            0 => Ok(Self::new(scenario, options)?),
            _ => StoredIsland::read(&mut reader)?.restore(scenario, options),
        }
    }

    /// Writes its part of a checkpoint. Only a few frames are in memory at a time.
    #[doc(hidden)]
    pub fn write_island(&self, writer: impl Write) -> io::Result<()> {
        self.write_frames(writer, true)
    }

    /// The same. Unless it `compresses`, that is several times as quick and as large.
    #[doc(hidden)]
    pub fn write_frames(&self, mut writer: impl Write, compresses: bool) -> io::Result<()> {
        let Self { stepper, history, .. } = self;
        let mut contents: Vec<Content> = stepper.chunks().into_iter().map(Content::Inhabitants).collect();
        let (parcels, phylogeny) = (contents.len(), history.phylogeny.as_ref());
        contents
            .extend(phylogeny.iter().flat_map(|tree| tree.nodes.chunks(frames::NODES)).map(Content::Nodes));
        let head = IslandHead {
            island: self.scenario().island,
            environment: self.environment.clone(),
            accounts: history.accounts.clone(),
            next_lineage: phylogeny.map(|tree| tree.next_id),
            parcels: parcels as u32,
            node_lists: (contents.len() - parcels) as u32,
            zones: self.environment.scenery.zones.clone(),
            activity: history.activity.clone(),
            events_done: self.events_done,
        };
        writer.write_all(&frames::seal(&head, 0))?;

        let settings = self.settings();
        let seal = |&(number, ref content): &(u64, Content)| match content {
            Content::Inhabitants(chunk) => {
                let bots = stepper.handles_in(chunk).map(|handle| stepper.bot(handle, settings));
                frames::seal_as(&Parcel::of(bots, stepper.shots_in(chunk)), number, compresses)
            }
            Content::Nodes(nodes) => frames::seal_as(nodes, number, compresses),
        };
        let contents: Vec<(u64, Content)> = (1..).zip(contents).collect();
        for batch in contents.chunks(16 * rayon::current_num_threads()) {
            let sealed: Vec<Vec<u8>> = batch.par_iter().with_max_len(1).map(seal).collect();
            sealed.iter().try_for_each(|frame| writer.write_all(frame))?;
        }
        Ok(())
    }
}

/// One island of a checkpoint, still compressed, with every checksum right.
#[derive(Serialize, Deserialize)]
pub struct StoredIsland {
    head: IslandHead,
    frames: Vec<Frame>,
}

impl StoredIsland {
    /// Reads no further than its end.
    pub fn read(mut reader: impl Read) -> Result<Self, CheckpointError> {
        let head: IslandHead = Frame::read(&mut reader, 0)?.open()?;
        let count = u64::from(head.parcels) + u64::from(head.node_lists);
        let frames = (1..=count).map(|number| Frame::read(&mut reader, number)).collect::<Result<_, _>>()?;
        Ok(Self { head, frames })
    }

    /// About how many bots it holds, without unpacking them. The last census came before the last cycle's births, and
    /// before any events since.
    pub fn estimated_bots(&self) -> u64 {
        let Environment { species, last_id, cycles, .. } = &self.head.environment;
        let is_counted = *cycles > 0 && species.everyone > 0 && self.head.events_done == 0;
        let at_most = if is_counted { species.everyone.saturating_mul(2) } else { last_id.0 };
        at_most.min(u64::from(self.head.parcels) * frames::BOTS as u64)
    }

    /// The world, under the scenario that the checkpoint's head has.
    pub fn restore(self, mut scenario: Scenario, options: Options) -> Result<World, CheckpointError> {
        let Self {
            head:
                IslandHead {
                    island,
                    mut environment,
                    accounts,
                    next_lineage,
                    parcels,
                    zones,
                    activity,
                    events_done,
                    ..
                },
            frames,
        } = self;
        environment.scenery.zones = zones;
        let is_sound = island < scenario.islands()
            && events_done <= scenario.events.len()
            && record::is_sound(&environment);
        scenario.begin(island);
        scenario.catch_up(Moment { cycles: environment.cycles, events_done });
        environment.species = environment
            .species
            .named(&scenario.species, scenario.first_species)
            .filter(|_| is_sound)
            .ok_or(CheckpointError::NONSENSE)?;
        let setup = Setup::new(scenario, Runtime::new(options.engine)?);

        let (parcels, node_lists) = frames.split_at(parcels as usize);
        let unpack =
            |frame: &Frame| frame.open::<Parcel>()?.unpack(&setup.runtime).ok_or(CheckpointError::NONSENSE);
        let mut parcels = parcels.par_iter().map(unpack).collect::<Result<Vec<_>, _>>()?;
        let node_lists = node_lists.par_iter().map(Frame::open).collect::<Result<Vec<Vec<Node>>, _>>()?;
        let shots = parcels.iter_mut().flat_map(|parcel| std::mem::take(&mut parcel.shots)).collect();
        let bots = StoredBots::of(&parcels);
        if !bots.fit(&environment) || !accounts.taxa().all(|taxon| environment.species.knows(taxon)) {
            return Err(CheckpointError::NONSENSE);
        }
        let stepper = Stepper::new(&bots, shots, &setup.scenario.settings, options);
        drop(parcels);

        let tree = |next_id| {
            let nodes = node_lists.into_iter().flatten().collect();
            let living = stepper.bots().filter(|(_, bot)| bot.identity.is_alive());
            let carriers = living.map(|(_, bot)| (bot.history.lineage, &bot.genotype.genome));
            Phylogeny::restore(
                nodes,
                (next_id, setup.scenario.islands()),
                carriers,
                &setup.genomes[..setup.scenario.first_species],
                &environment.species,
            )
            .ok_or(CheckpointError::NONSENSE)
        };
        let history = History {
            accounts,
            activity,
            phylogeny: next_lineage.map(tree).transpose()?,
            ..History::default()
        };
        Ok(World { events_done, ..World::assemble(environment, stepper, history, setup, options) })
    }
}

/// The records of an island's bots in order of their ids, each with the DNA and the rates of its parcel.
struct StoredBots<'a>(Vec<(BotId, &'a BotRecord, &'a SharedData<'a>)>);

impl<'a> StoredBots<'a> {
    fn of(parcels: &'a [Unpacked]) -> Self {
        let records =
            parcels.iter().flat_map(|parcel| parcel.bots.iter().map(|bot| (bot.id(), bot, &parcel.shared)));
        let mut records: Vec<_> = records.collect();
        records.par_sort_unstable_by_key(|&(id, ..)| id);
        Self(records)
    }

    /// Whether the ids are unique and have been given out, the species are known, and every tie has two ends.
    fn fit(&self, environment: &Environment) -> bool {
        let find = |id| self.0.binary_search_by_key(&id, |&(id, ..)| id).ok().map(|place| self.0[place].1);
        let fits = |&(id, bot, _): &(BotId, &BotRecord, _)| {
            let ends_at = |bot: &BotRecord, other| bot.partners().filter(|&partner| partner == other).count();
            (1..=environment.last_id.0).contains(&id.0)
                && (bot.species() == SpeciesId::NONE || environment.species.has(bot.species()))
                && bot
                    .partners()
                    .all(|other| other != id && find(other).is_some_and(|other| ends_at(other, id) == 1))
        };
        self.0.is_sorted_by(|a, b| a.0 < b.0) && self.0.par_iter().all(fits)
    }
}

impl BotSource for StoredBots<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn locate(&self, number: usize) -> (BotId, Vec2) {
        (self.0[number].0, self.0[number].1.position())
    }

    fn make(&self, number: usize) -> Bot {
        self.0[number].1.to_bot(self.0[number].2)
    }
}
