//! Takes samples and checkpoints when they are due. Every process has a recorder, and the root's has the files.

use std::io::Write;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use darwinjit_world::World;
use rayon::prelude::*;

use super::files::Snapshot;
use super::results::Results;
use super::{Checkpoint, Log, Metadata, RunFiles, tables};
use crate::error::Result;
use crate::islands::Islands;
use crate::memory;

/// How often the root looks whether its files are still there.
const FOLDER_CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// An edit is saved after this long, or after so many times the time that a save takes if that is longer.
const EDIT_DELAY: (Duration, u32) = (Duration::from_secs(2), 30);
/// How often the end of a run is written if its folder is moved or removed meanwhile.
const FINISH_ATTEMPTS: u32 = 3;

/// Bytes for a log, with their time and island. They are written in that order, whichever process has made them.
type Entry = (Log, Time, u32, Vec<u8>);

/// A cycle, and whether the edits after it have been made.
type Time = (u64, bool);

pub struct Recorder {
    files: Option<RunFiles>,
    metadata: Metadata,
    unsent: Vec<Entry>,
    start: Instant,
    last_save: Instant,
    /// How long the last save took.
    save_time: Duration,
    /// When the first edit was made that no checkpoint holds yet.
    unsaved_edit: Option<Instant>,
    last_folder_check: Instant,
    /// The time of the last sample, and this process's bot-cycles then.
    last_sample: (Instant, u64),
}

fn falls_on(cycle: u64, period: impl Into<Option<NonZeroU64>>) -> bool {
    period.into().is_some_and(|period| cycle.is_multiple_of(period.get()))
}

/// Whether the sample with this number goes into `lineages.csv`. The first thousand do, and then 500 for each doubling
/// of the run's length, which is all that a plot can show.
fn has_bands(sample: u64) -> bool {
    sample.is_multiple_of((sample / 1000 + 1).next_power_of_two())
}

/// The methods that take the islands are collective calls.
impl Recorder {
    pub fn new(files: Option<RunFiles>, metadata: Metadata) -> Self {
        let now = Instant::now();
        let (start, last_save, last_folder_check) = (now, now, now);
        Self {
            files,
            metadata,
            unsent: Vec::new(),
            start,
            last_save,
            save_time: Duration::ZERO,
            unsaved_edit: None,
            last_folder_check,
            last_sample: (now, 0),
        }
    }

    /// To be called before the first cycle. `is_new` tells that the worlds have just been made from the scenario.
    pub fn begin(&mut self, islands: &mut Islands, is_new: bool) -> Result {
        let has_ancestry =
            islands.processes.ask_root(|| self.files.as_ref().is_some_and(|files| files.has_ancestry));
        for world in &mut islands.worlds {
            if !has_ancestry {
                world.restart_lineages();
            }
            world.keep_lineages();
            if self.metadata.keep_extinct {
                world.keep_extinct_lineages();
            }
            if self.metadata.log_lives {
                // The first call switches the log on.
                world.take_lives();
            }
        }
        if is_new {
            self.sample(islands, 0);
        }
        islands.settle();
        self.note_lives(islands, true);
        if is_new {
            return Ok(());
        }
        self.save(islands)?;
        self.files.as_ref().map_or(Ok(()), RunFiles::write_scenario)
    }

    fn note_lives(&mut self, islands: &mut Islands, is_settled: bool) {
        for (island, world) in islands.numbers().zip(&mut islands.worlds).filter(|_| self.metadata.log_lives)
        {
            let lives = Some(world.take_lives()).filter(|lives| !lives.is_empty());
            let time = (world.cycle(), is_settled);
            self.unsent.extend(lives.map(|lives| (Log::Lives, time, island, tables::lives(island, &lives))));
        }
    }

    /// To be called after every cycle, with this process's bot-cycles so far. It settles the islands.
    pub fn after_cycle(&mut self, islands: &mut Islands, bot_cycles: u64) -> Result {
        let cycle = islands.cycle;
        self.note_lives(islands, false);
        if falls_on(cycle, self.metadata.stats_every) {
            self.sample(islands, bot_cycles);
        }
        islands.settle();
        self.note_lives(islands, true);
        if falls_on(cycle, self.metadata.checkpoint_every) || falls_on(cycle, self.metadata.keep_every) {
            self.save(islands)?;
        }
        Ok(())
    }

    /// To be called after an edit.
    pub fn note_edit(&mut self, islands: &mut Islands) {
        self.note_lives(islands, true);
        self.unsaved_edit.get_or_insert_with(Instant::now);
    }

    pub fn has_edit_to_save(&self) -> bool {
        self.unsaved_edit
            .is_some_and(|then| then.elapsed() >= EDIT_DELAY.0.max(EDIT_DELAY.1 * self.save_time))
    }

    /// How the run is recorded, and how far its logs go now. Only the root has this.
    pub fn metadata(&mut self, islands: &Islands) -> Option<Metadata> {
        self.write_rows(islands);
        self.files.as_ref().map(|files| files.with_positions(&self.metadata))
    }

    pub fn folder(&self) -> Option<PathBuf> {
        self.files.as_ref().map(|files| files.folder.path())
    }

    /// Whether the clock, an edit or trouble with the folder, calls for a checkpoint. Only the root ever says so.
    pub fn wants_checkpoint(&mut self) -> bool {
        let (Some(files), now) = (&self.files, Instant::now()) else { return false };
        let checks_folder = now - self.last_folder_check >= FOLDER_CHECK_INTERVAL;
        if checks_folder {
            self.last_folder_check = now;
        }
        now - self.last_save >= self.metadata.checkpoint_interval
            || self.has_edit_to_save()
            || files.has_failed_write()
            || checks_folder && files.has_lost_files()
    }

    /// To be called whenever the processes have been polled.
    pub fn after_poll(&mut self, islands: &Islands, wants_checkpoint: bool) -> Result {
        if wants_checkpoint {
            return self.save(islands);
        }
        if self.metadata.log_lives {
            self.write_rows(islands);
        }
        Ok(())
    }

    /// Notes for the last checkpoint how fast the population was growing when memory ran short.
    pub fn note_growth(&mut self, growth: f64) {
        self.metadata.growth = Some(growth);
        self.files.iter_mut().for_each(RunFiles::mark_out_of_date);
    }

    /// Saves the run, writes its results, and gives its folder.
    pub fn publish(&mut self, islands: &Islands) -> Result<PathBuf> {
        for attempt in 1.. {
            self.save(islands)?;
            let (folder, _) = islands.processes.on_root(|| {
                let files = self.files.as_ref().expect("the root has the files");
                let (path, written) = (files.folder.path(), write_results(files, &self.metadata, islands));
                let is_disturbed = files.has_lost_files() || files.folder.path() != path;
                if is_disturbed && attempt < FINISH_ATTEMPTS {
                    return Ok((None, ()));
                }
                let advice = || {
                    format!(
                        "The run is saved in {}, and `darwinjit report` writes its results",
                        path.display()
                    )
                };
                written.map_err(|error| error.adding(advice()))?;
                Ok((Some(path.display().to_string()), ()))
            })?;
            if let Some(folder) = folder {
                return Ok(self.folder().unwrap_or(folder.into()));
            }
        }
        unreachable!("the last attempt returns")
    }

    fn sample(&mut self, islands: &mut Islands, bot_cycles: u64) {
        let (cycle, now) = (islands.cycle, Instant::now());
        let (then, earlier) = std::mem::replace(&mut self.last_sample, (now, bot_cycles));
        let process = tables::ProcessFigures {
            seconds: (now - self.start).as_secs_f64(),
            bot_cycles_per_second: (bot_cycles - earlier) as f64 / (now - then).as_secs_f64().max(1e-9),
            resident_bytes: memory::resident_memory(),
        };
        let has_bands = has_bands(cycle / self.metadata.stats_every);
        let sample = |(island, world): (u32, &mut World)| {
            let sample = world.sample();
            let entries = [
                (Log::Stats, tables::stats(island, &sample.census, world)),
                (Log::Species, tables::species(island, &sample.census)),
                (Log::Lineages, tables::lineages(cycle, island, if has_bands { &sample.bands } else { &[] })),
                (Log::Timing, tables::timing(island, world, &process)),
                (Log::Ancestry, sample.retired.to_bytes()),
                (Log::Behaviour, tables::behaviour(island, &sample)),
                (Log::FoodWeb, tables::food_web(island, &sample)),
            ];
            entries.map(|(log, bytes)| (log, (cycle, false), island, bytes))
        };
        self.unsent
            .par_extend((islands.numbers(), &mut islands.worlds).into_par_iter().flat_map_iter(sample));
        self.write_rows(islands);
    }

    fn write_rows(&mut self, islands: &Islands) {
        let mut entries = islands.processes.gather(std::mem::take(&mut self.unsent));
        let Some(files) = &mut self.files else { return };
        entries.sort_by_key(|&(log, time, island, _)| (log, time, island));
        entries.iter().for_each(|(log, .., bytes)| files.append(*log, bytes));
        files.flush();
    }

    fn save(&mut self, islands: &Islands) -> Result {
        let (start, is_edited) = (Instant::now(), self.unsaved_edit.take().is_some());
        self.write_rows(islands);
        if let Some(files) = self.files.as_mut().filter(|_| is_edited) {
            files.set_scenario(islands.worlds[0].scenario());
        }
        let write_own =
            |file: &mut dyn Write| islands.worlds.iter().try_for_each(|world| world.write_island(&mut *file));
        let saved = islands.processes.write_on_root(write_own, |write_islands| {
            let snapshot = Snapshot {
                cycle: islands.cycle,
                islands: islands.count,
                metadata: &self.metadata,
                write_islands,
            };
            self.files.as_mut().expect("the root has the files").save(&snapshot)
        });
        (self.last_save, self.save_time) = (Instant::now(), start.elapsed());
        saved.unwrap_or(Ok(()))?;
        self.files.as_ref().filter(|_| is_edited).map_or(Ok(()), RunFiles::write_scenario)
    }
}

fn write_results(files: &RunFiles, metadata: &Metadata, islands: &Islands) -> Result {
    let folder = &files.folder;
    if islands.processes.count() > 1 {
        // The root holds only some of the islands, so it reads them all back from the checkpoint, one at a time.
        return Results::write_for(Checkpoint::choose(&folder.locate()?, &folder.monitor)?, folder, false);
    }
    let mut results = Results::new(folder, islands.worlds[0].scenario(), &files.with_positions(metadata))?;
    islands.numbered().try_for_each(|(island, world)| results.add(island, world))?;
    results.write(false)
}
