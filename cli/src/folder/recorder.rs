//! Takes samples and checkpoints when they are due. Every process has a recorder, and the chief's has the ledger.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Instant;

use darwinjit_world::World;
use darwinjit_world::unstable::Head;
use rayon::prelude::*;

use super::journal::Kind;
use super::results::Results;
use super::{Checkpoint, Ledger, Notes, rows};
use crate::failure::{Failure, Outcome};
use crate::machine;
use crate::run::islands::Islands;

/// Bytes for a journal. They go in by cycle and then by island, whichever process has made them.
type Entry = (u64, u32, Kind, Vec<u8>);

pub struct Recorder {
    ledger: Option<Ledger>,
    scenario: String,
    notes: Notes,
    unsent: Vec<Entry>,
    /// When the last checkpoint was finished, and its cycle.
    saved: (Instant, Option<u64>),
    start: Instant,
    /// The time and this process's bot-cycles at the last sample.
    sampled: (Instant, u64),
}

fn falls_on(cycle: u64, period: impl Into<Option<NonZeroU64>>) -> bool {
    period.into().is_some_and(|period| cycle.is_multiple_of(period.get()))
}

/// All of these are collective calls, but for the question about the time.
impl Recorder {
    pub fn new(ledger: Option<Ledger>, scenario: String, notes: Notes) -> Self {
        let now = Instant::now();
        Self {
            ledger,
            scenario,
            notes,
            unsent: Vec::new(),
            saved: (now, None),
            start: now,
            sampled: (now, 0),
        }
    }

    pub fn begin(&mut self, islands: &mut Islands, is_founding: bool, has_ancestry: bool) -> Outcome {
        for world in &mut islands.worlds {
            if !has_ancestry {
                world.restart_lineages();
            }
            world.keep_lineages();
            if self.notes.log_lives {
                world.take_lives();
            }
        }
        if is_founding {
            return self.sample(islands, 0);
        }
        let is_stale = self.ledger.as_ref().is_some_and(|ledger| ledger.is_stale) || !has_ancestry;
        if islands.team.share(is_stale).contains(&true) {
            self.save(islands)?;
        }
        self.saved.1 = Some(islands.cycle);
        self.ledger.as_ref().map_or(Ok(()), |ledger| ledger.write_scenario(&self.scenario))
    }

    /// To be called after every cycle, with this process's bot-cycles so far.
    pub fn follow(&mut self, islands: &mut Islands, bot_cycles: u64) -> Outcome {
        let cycle = islands.cycle;
        if self.notes.log_lives {
            for (island, world) in islands.numbers().zip(&mut islands.worlds) {
                self.unsent.push((cycle, island, Kind::Lives, rows::lives(island, &world.take_lives())));
            }
        }
        if falls_on(cycle, self.notes.stats_every) {
            self.sample(islands, bot_cycles)?;
        }
        if falls_on(cycle, self.notes.checkpoint_every) || falls_on(cycle, self.notes.keep_every) {
            self.save(islands)?;
        }
        Ok(())
    }

    pub fn is_time_for_checkpoint(&self) -> bool {
        self.ledger.is_some() && self.saved.0.elapsed() >= self.notes.checkpoint_interval
    }

    /// To be called whenever the processes have been polled.
    pub fn catch_up(&mut self, islands: &Islands, wants_checkpoint: bool) -> Outcome {
        match (wants_checkpoint, self.notes.log_lives) {
            (true, _) => self.save(islands),
            (false, true) => self.send(islands),
            (false, false) => Ok(()),
        }
    }

    /// Saves, and writes the results. Gives the chief the folder.
    pub fn finish(mut self, islands: &Islands) -> Outcome<Option<PathBuf>> {
        self.save(islands)?;
        let Some(ledger) = &mut self.ledger else { return Ok(None) };
        if islands.team.size() > 1 {
            Results::write_for(Checkpoint::choose(ledger.path())?, ledger.path(), false)?;
        } else {
            ledger.mark(&mut self.notes)?;
            let mut results = Results::new(ledger.path(), islands.worlds[0].scenario(), &self.notes);
            islands.numbered().try_for_each(|(island, world)| results.add(island, world))?;
            results.write()?;
        }
        Ok(Some(ledger.path().to_owned()))
    }

    fn sample(&mut self, islands: &mut Islands, bot_cycles: u64) -> Outcome {
        let (cycle, now) = (islands.cycle, Instant::now());
        let (then, earlier) = std::mem::replace(&mut self.sampled, (now, bot_cycles));
        let process = rows::Process {
            seconds: (now - self.start).as_secs_f64(),
            speed: (bot_cycles - earlier) as f64 / (now - then).as_secs_f64().max(1e-9),
            resident: machine::resident_memory(),
        };
        let has_bands = rows::has_bands(cycle / self.notes.stats_every);
        let sample = |(island, world): (u32, &mut World)| {
            let sample = world.sample();
            let entries = [
                (Kind::Stats, rows::stats(island, &sample.census, world)),
                (Kind::Species, rows::species(island, &sample.census)),
                (Kind::Lineages, rows::lineages(cycle, island, if has_bands { &sample.bands } else { &[] })),
                (Kind::Timing, rows::timing(island, world, &process)),
                (Kind::Ancestry, sample.retired.to_bytes()),
            ];
            entries.map(|(kind, bytes)| (cycle, island, kind, bytes))
        };
        self.unsent
            .par_extend((islands.numbers(), &mut islands.worlds).into_par_iter().flat_map_iter(sample));
        self.send(islands)
    }

    fn send(&mut self, islands: &Islands) -> Outcome {
        let mut entries = islands.team.gather(std::mem::take(&mut self.unsent));
        let Some(ledger) = &mut self.ledger else { return Ok(()) };
        entries.sort_by_key(|&(cycle, island, kind, _)| (kind, cycle, island));
        for entries in entries.chunk_by(|a, b| a.2 == b.2) {
            ledger.append(
                entries[0].2,
                &entries.iter().map(|entry| &entry.3[..]).collect::<Vec<_>>().concat(),
            )?;
        }
        Ok(())
    }

    fn save(&mut self, islands: &Islands) -> Outcome {
        let (cycle, team) = (islands.cycle, islands.team);
        if self.saved.1 == Some(cycle) {
            return Ok(());
        }
        self.send(islands)?;
        let write = |file: &mut dyn std::io::Write| {
            islands.worlds.iter().try_for_each(|world| world.write_island(&mut *file))
        };
        match &mut self.ledger {
            None => team.pour(None, write).map_err(|error| Failure::Other(error.to_string()))?,
            Some(ledger) => {
                ledger.mark(&mut self.notes)?;
                let head = Head {
                    scenario: self.scenario.clone(),
                    cycle,
                    islands: islands.count,
                    notes: self.notes.to_json(),
                };
                ledger.write_checkpoint(&head, falls_on(cycle, self.notes.keep_every), |file| {
                    team.pour(Some(file), write)
                })?;
            }
        }
        self.saved = (Instant::now(), Some(cycle));
        Ok(())
    }
}
