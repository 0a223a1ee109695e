//! One run of a sweep. All that it has done lies in one checkpoint, whose notes hold its rows.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::time::{Duration, Instant};

use darwinjit_world::unstable::Head;
use darwinjit_world::{CheckpointError, Options, StateHash, World};
use serde::{Deserialize, Serialize};

use super::plan::{Job, Plan};
use crate::failure::{Failure, Outcome};
use crate::folder::{Checkpoint, rows};
use crate::run::islands::Islands;
use crate::team::Team;
use crate::{files, terminal};

/// Stored as JSON.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The rows of `stats.csv` and `species.csv`, without headings.
    pub stats: String,
    pub species: String,
    /// These are as of the checkpoint.
    pub population: u64,
    pub state_hash: String,
    /// The mean generation and DNA length of the living.
    pub means: Option<[f64; 2]>,
}

impl Record {
    /// With the cycle that it reaches. Only the head of the checkpoint is read.
    pub fn read(path: &Path) -> Result<(u64, Self), CheckpointError> {
        let head = Head::read(BufReader::new(File::open(path)?))?;
        Ok((
            head.cycle,
            serde_json::from_str(&head.notes)
                .map_err(|_| CheckpointError::Damaged("its notes are garbled"))?,
        ))
    }

    fn sample(&mut self, islands: &mut Islands) {
        for (island, world) in (0..).zip(&mut islands.worlds) {
            let census = world.sample().census;
            self.stats += &String::from_utf8_lossy(&rows::stats(island, &census, world));
            self.species += &String::from_utf8_lossy(&rows::species(island, &census));
        }
    }
}

pub struct Worker<'a> {
    pub plan: &'a Plan,
    pub folder: &'a Path,
    pub options: Options,
    pub checkpoint_interval: Duration,
}

impl Worker<'_> {
    /// Takes a run to its last cycle, or saves it once `should_stop`.
    pub fn run(&self, job: Job, should_stop: impl Fn() -> bool) -> Outcome {
        let (path, scenario) = (job.checkpoint(self.folder), self.plan.scenario(job)?);
        let (mut islands, mut record) = match self.earlier(&path)? {
            Some((mut checkpoint, record)) => {
                let start = (&scenario, checkpoint.head.cycle);
                (Islands::restore(Team::ALONE, start, Some(&mut checkpoint), self.options)?, record)
            }
            None => {
                let (mut islands, mut record) =
                    (Islands::found(Team::ALONE, &scenario, self.options)?, Record::default());
                record.sample(&mut islands);
                (islands, record)
            }
        };
        let mut saved = Instant::now();
        while islands.cycle < self.plan.cycles && !should_stop() {
            if saved.elapsed() >= self.checkpoint_interval {
                save(&path, &islands, &mut record)?;
                saved = Instant::now();
            }
            islands.step().map_err(|error| Failure::Other(error.to_string()))?;
            if scenario.migrates_after(islands.cycle) {
                islands.migrate()?;
            }
            if islands.cycle.is_multiple_of(self.plan.stats_every.get()) {
                record.sample(&mut islands);
            }
        }
        save(&path, &islands, &mut record)
    }

    /// A run whose checkpoint is damaged begins again, since its seed repeats it.
    fn earlier(&self, path: &Path) -> Outcome<Option<(Checkpoint, Record)>> {
        if !path.exists() {
            return Ok(None);
        }
        match Checkpoint::open(path).and_then(|checkpoint| Ok((checkpoint, Record::read(path)?.1))) {
            Ok(earlier) => Ok(Some(earlier)),
            Err(error @ CheckpointError::Damaged(_)) => {
                terminal::tell("warning", &format!("{}: {error}, so this run begins again", path.display()));
                Ok(None)
            }
            Err(error) => Err(Failure::bad_input(format!("{}: {error}", path.display()))),
        }
    }
}

fn save(path: &Path, islands: &Islands, record: &mut Record) -> Outcome {
    let hashes: Vec<StateHash> = islands.worlds.iter().map(World::state_hash).collect();
    (record.population, record.state_hash) =
        (islands.population(), StateHash::of_islands(&hashes).to_string());
    let living = islands.worlds.iter().flat_map(World::bots).filter(|bot| !bot.is_corpse());
    let sums = living.fold([0; 2], |[generations, length], bot| {
        [generations + bot.generation(), length + bot.dna().length() as u64]
    });
    record.means = (record.population > 0).then(|| sums.map(|sum| sum as f64 / record.population as f64));
    let (scenario, notes) = (islands.worlds[0].scenario().to_toml(), serde_json::to_string(record));
    let notes = notes.expect("a record holds nothing that cannot be written");
    files::replace(path, |file| {
        Head { scenario, cycle: islands.cycle, islands: islands.count, notes }.write(&mut *file)?;
        islands.worlds.iter().try_for_each(|world| world.write_island(&mut *file))
    })
}
