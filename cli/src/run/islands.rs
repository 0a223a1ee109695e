//! The worlds of a run, spread over its processes. Most runs have one of each.

use std::ops::Range;

use darwinjit_world::unstable::{StoredIsland, Voyage};
use darwinjit_world::{Options, Scenario, StepError, World};
use rayon::prelude::*;

use crate::failure::{Failure, Outcome};
use crate::folder::Checkpoint;
use crate::team::Team;

pub struct Islands<'a> {
    pub team: Team<'a>,
    /// Those of this process. The chief has the first, and a process can have none.
    pub worlds: Vec<World>,
    /// Of all processes.
    pub count: u32,
    pub cycle: u64,
}

/// The islands of a process.
pub fn share(rank: usize, team: Team, count: u32) -> Range<u32> {
    let first = |rank: usize| (rank * count as usize).div_ceil(team.size()) as u32;
    first(rank)..first(rank + 1)
}

impl<'a> Islands<'a> {
    pub fn found(team: Team<'a>, scenario: &Scenario, options: Options) -> Outcome<Self> {
        let count = scenario.islands();
        let found = |island| World::island(scenario.clone(), island, options);
        let worlds = share(team.rank(), team, count).into_par_iter().map(found).collect::<Result<_, _>>()?;
        Ok(Self { team, worlds, count, cycle: 0 })
    }

    /// The chief has the checkpoint, and hands each island to its process.
    pub fn restore(
        team: Team<'a>,
        (scenario, cycle): (&Scenario, u64),
        checkpoint: Option<&mut Checkpoint>,
        options: Options,
    ) -> Outcome<Self> {
        let count = scenario.islands();
        let mine = share(team.rank(), team, count);
        let (name, stored): (String, Vec<StoredIsland>) = match checkpoint {
            None => ("the checkpoint".to_owned(), mine.map(|_| team.receive(0)).collect()),
            Some(checkpoint) => {
                checkpoint.rewind()?;
                let stored = mine.map(|_| checkpoint.next_island()).collect::<Outcome<_>>()?;
                for rank in 1..team.size() {
                    share(rank, team, count)
                        .try_for_each(|_| checkpoint.next_island().map(|island| team.send(rank, &island)))?;
                }
                (checkpoint.path.display().to_string(), stored)
            }
        };
        let worlds = stored.into_par_iter().map(|island| island.restore(scenario.clone(), options));
        let worlds = worlds
            .collect::<Result<_, _>>()
            .map_err(|error| Failure::bad_input(format!("{name}: {error}")))?;
        Ok(Self { team, worlds, count, cycle })
    }

    /// This process's worlds, each with its number.
    pub fn numbered(&self) -> impl Iterator<Item = (u32, &World)> {
        self.numbers().zip(&self.worlds)
    }

    pub fn numbers(&self) -> Range<u32> {
        share(self.team.rank(), self.team, self.count)
    }

    /// The living bots of this process.
    pub fn population(&self) -> u64 {
        self.worlds.iter().map(|world| world.population() as u64).sum()
    }

    /// Runs a cycle on each world, whatever becomes of the others.
    pub fn step(&mut self) -> Result<(), StepError> {
        self.cycle += 1;
        match &mut self.worlds[..] {
            [world] => world.step(),
            worlds => worlds.par_iter_mut().with_max_len(1).map(World::step).reduce(|| Ok(()), Result::and),
        }
    }

    /// All organisms leave before any arrives.
    pub fn migrate(&mut self) -> Outcome {
        let (team, count) = (self.team, self.count);
        let mut departures: Vec<Voyage> = self.worlds.par_iter_mut().flat_map_iter(World::emigrate).collect();
        let mail = (0..team.size()).map(|rank| {
            let theirs = share(rank, team, count);
            departures.extract_if(.., |voyage| theirs.contains(&voyage.to)).collect::<Vec<_>>()
        });
        let mut arrivals: Vec<Vec<Voyage>> = self.numbers().map(|_| Vec::new()).collect();
        for voyage in team.exchange(mail.collect()).into_iter().flatten() {
            arrivals[(voyage.to - self.numbers().start) as usize].push(voyage);
        }
        let landed = (&mut self.worlds, arrivals)
            .into_par_iter()
            .try_for_each(|(world, voyages)| world.immigrate(voyages));
        landed.map_err(|error| Failure::Other(format!("cannot take in migrants: {error}")))
    }
}
