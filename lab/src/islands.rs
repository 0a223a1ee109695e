//! The worlds of a run, spread over its processes. Most runs have one world in one process.

use std::io::{self, Write};
use std::ops::Range;

use darwinjit_world::unstable::{Head, Migrants as Migrant, StoredIsland};
use darwinjit_world::{CheckpointError, Edit, Options, Scenario, StepError, World};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::memory;
use crate::processes::Processes;
use crate::record::Checkpoint;

pub struct Islands<'a> {
    pub processes: &'a Processes,
    /// The worlds of this process. The root has the first island, and another process may have none.
    pub worlds: Vec<World>,
    /// The number of islands in all processes together.
    pub count: u32,
    pub cycle: u64,
}

/// The numbers of the islands that the process of this rank holds.
pub fn islands_of(rank: usize, processes: &Processes, count: u32) -> Range<u32> {
    let first = |rank: usize| (rank * count as usize).div_ceil(processes.count()) as u32;
    first(rank)..first(rank + 1)
}

impl<'a> Islands<'a> {
    /// Makes this process's worlds as they are before the first cycle.
    pub fn create(processes: &'a Processes, scenario: &Scenario, options: Options) -> Result<Self> {
        let (count, create) = (scenario.islands(), |island| World::island(scenario.clone(), island, options));
        let worlds = islands_of(processes.rank(), processes, count).into_par_iter().map(create);
        Ok(Self {
            processes,
            worlds: worlds.collect::<Result<_, _>>()?,
            count,
            cycle: scenario.first_cycle(),
        })
    }

    /// A collective call. The root has the checkpoint of this cycle, and sends each island to its process.
    pub fn restore(
        processes: &'a Processes,
        scenario: &Scenario,
        cycle: u64,
        checkpoint: Option<&mut Checkpoint>,
        options: Options,
    ) -> Result<Self> {
        let count = scenario.islands();
        let mine = islands_of(processes.rank(), processes, count);
        let (name, stored): (String, Vec<StoredIsland>) = match checkpoint {
            None => ("the checkpoint".to_owned(), mine.map(|_| processes.receive(0)).collect()),
            Some(checkpoint) => {
                checkpoint.rewind()?;
                let stored = mine.map(|_| checkpoint.next_island()).collect::<Result<_>>()?;
                for rank in 1..processes.count() {
                    for _ in islands_of(rank, processes, count) {
                        processes.send(rank, &checkpoint.next_island()?);
                    }
                }
                (checkpoint.path.display().to_string(), stored)
            }
        };
        let bots = stored.iter().map(StoredIsland::estimated_bots).sum();
        memory::check_stored_bots(&name, bots, rayon::current_num_threads(), processes.on_this_machine())?;
        let worlds = stored.into_par_iter().map(|island| island.restore(scenario.clone(), options));
        let worlds =
            worlds.collect::<Result<_, _>>().map_err(|error| Error::bad_input(format!("{name}: {error}")))?;
        Ok(Self { processes, worlds, count, cycle })
    }

    /// Writes a checkpoint with these notes. This process must have all islands.
    pub fn write(&self, notes: String, to: &mut dyn Write) -> io::Result<()> {
        let scenario = self.worlds[0].scenario().to_toml();
        Head { scenario, cycle: self.cycle, islands: self.count, notes }.write(&mut *to)?;
        self.worlds.iter().try_for_each(|world| world.write_island(&mut *to))
    }

    /// The worlds of this process without their scenario, for [`from_bytes`](Self::from_bytes).
    pub fn to_bytes(&self, compresses: bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.worlds
            .iter()
            .for_each(|world| world.write_frames(&mut bytes, compresses).expect("a vector takes any bytes"));
        bytes
    }

    /// For a single process. The scenario is the one that the worlds had, perhaps with further events.
    pub fn from_bytes(mut bytes: &[u8], scenario: &Scenario, options: Options) -> Result<Self> {
        let worlds = (0..scenario.islands())
            .map(|_| StoredIsland::read(&mut bytes)?.restore(scenario.clone(), options));
        let worlds: Vec<World> = worlds.collect::<Result<_, CheckpointError>>().map_err(Error::other)?;
        Ok(Self {
            processes: Processes::single(),
            count: scenario.islands(),
            cycle: worlds[0].cycle(),
            worlds,
        })
    }

    /// The scenario that each world would have after an edit, unless one of them refuses it.
    pub fn check(&self, edit: &Edit) -> Result<Vec<Scenario>> {
        Ok(self.worlds.iter().map(|world| world.scenario_with(edit.clone())).collect::<Result<_, _>>()?)
    }

    /// Makes an edit on all islands, or on none. This process must have them all.
    pub fn edit(&mut self, edit: &Edit) -> Result {
        let scenarios = self.check(edit)?;
        self.worlds.iter_mut().zip(scenarios).for_each(|(world, scenario)| world.follow(scenario));
        Ok(())
    }

    pub fn state_hash(&self) -> String {
        darwinjit_world::StateHash::of_islands(&Vec::from_iter(self.worlds.iter().map(World::state_hash)))
            .to_string()
    }

    /// This process's worlds, each with the number of its island.
    pub fn numbered(&self) -> impl Iterator<Item = (u32, &World)> {
        self.numbers().zip(&self.worlds)
    }

    pub fn numbers(&self) -> Range<u32> {
        islands_of(self.processes.rank(), self.processes, self.count)
    }

    /// The living bots of this process.
    pub fn population(&self) -> u64 {
        self.worlds.iter().map(|world| world.population() as u64).sum()
    }

    /// Runs a cycle on every world, even if one of them fails. Migration and a sample may follow, and then
    /// [`settle`](Self::settle) must.
    pub fn step(&mut self) -> Result<(), StepError> {
        self.cycle += 1;
        match &mut self.worlds[..] {
            [world] => world.advance(),
            worlds => {
                worlds.par_iter_mut().with_max_len(1).map(World::advance).reduce(|| Ok(()), Result::and)
            }
        }
    }

    /// Lets the events happen that are due `at_once`. They stand for edits that a user has made after this cycle was
    /// sampled.
    pub fn settle(&mut self) {
        self.worlds.iter_mut().for_each(World::settle);
    }

    /// A collective call that moves organisms between islands. All of them leave before any arrives.
    pub fn migrate(&mut self) -> Result {
        let (processes, count) = (self.processes, self.count);
        let mut departures: Vec<Migrant> =
            self.worlds.par_iter_mut().flat_map_iter(World::emigrate).collect();
        let by_process = (0..processes.count()).map(|rank| {
            let theirs = islands_of(rank, processes, count);
            departures.extract_if(.., |migrant| theirs.contains(&migrant.to)).collect::<Vec<_>>()
        });
        let mut arrivals: Vec<Vec<Migrant>> = self.numbers().map(|_| Vec::new()).collect();
        for migrant in processes.all_to_all(by_process.collect()).into_iter().flatten() {
            arrivals[(migrant.to - self.numbers().start) as usize].push(migrant);
        }
        let landed = (&mut self.worlds, arrivals)
            .into_par_iter()
            .try_for_each(|(world, migrants)| world.immigrate(migrants));
        landed.map_err(|error| Error::other(format!("cannot take in migrants: {error}")))
    }
}
