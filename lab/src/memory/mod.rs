//! Keeps a task within the memory that it may use. A failed allocation ends the process at once, so a task has to stop
//! while the next cycle and the saving still fit.

mod limits;

use std::time::{Duration, Instant};

use bytesize::ByteSize;
use darwinjit_world::Scenario;
use serde::{Deserialize, Serialize};

pub use self::limits::resident_memory;
use self::limits::room;
use crate::error::{Error, Result};

/// Measuring takes longer than a small world's cycle. So it is done this often, and whenever the population has grown by
/// this share and by at least this many bots.
const INTERVAL: Duration = Duration::from_millis(100);
const GROWTH_STEP: f64 = 0.02;
const LEAST_GROWTH_STEP: u64 = 500;
/// Saving a world and writing its results takes up to this share of its memory again, and this much besides.
const SAVING_SHARE: f64 = 0.1;
const SAVING_BYTES: u64 = 8 << 20;
/// The memory of a bot that has just been loaded, with its share of the indexes.
const LOADED_BOT_BYTES: u64 = 2000;
/// How much of the remembered growth is kept in each cycle. It halves in about 70 cycles, so a population that divides
/// in waves is expected to do so again.
const GROWTH_DECAY: f64 = 0.99;

fn size(bytes: u64) -> String {
    ByteSize(bytes).display().si().to_string()
}

/// Refuses a scenario whose founders do not fit into memory, when this process holds `worlds` worlds of it and runs
/// `threads` threads, and `processes` such processes share the machine.
pub fn check_founders(scenario: &Scenario, worlds: usize, threads: usize, processes: usize) -> Result {
    let room = room(resident_memory(), threads, processes);
    let fits = scenario.check_memory(room.bytes / worlds.max(1) as u64);
    fits.map_err(|error| Error::bad_input(format!("{error} within {}", room.limit)))
}

/// Refuses to load this many bots from a checkpoint if they do not fit into memory.
pub fn check_stored_bots(checkpoint: &str, bots: u64, threads: usize, processes: usize) -> Result {
    let (needed, room) = (bots * LOADED_BOT_BYTES, room(resident_memory(), threads, processes));
    if needed <= room.bytes {
        return Ok(());
    }
    Err(Error::bad_input(format!(
        "{checkpoint}: its bots need about {} of memory, and {} are available within {}",
        size(needed),
        size(room.bytes),
        room.limit
    )))
}

/// Why the next cycle must not be run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shortage {
    /// It would pass the limit that the user has given.
    UserLimit,
    /// It would pass a limit of the system. The text gives the figures.
    SystemLimit(String),
}

/// Predicts the memory of the next cycle from how fast the population has grown lately.
pub struct MemoryGuard {
    user_limit: Option<u64>,
    processes: usize,
    /// The largest recent growth of the population in one cycle, as a share of it.
    pub growth: f64,
    /// The growth in the last cycle.
    last_growth: f64,
    population: Option<u64>,
    /// When memory was last measured, and the population then.
    measured: Option<(Instant, u64)>,
    /// The share of the tightest limit that was in use then.
    used_share: f64,
}

impl MemoryGuard {
    /// `growth` is what an earlier guard of the same run had seen.
    pub fn new(user_limit: Option<u64>, processes: usize, growth: f64) -> Self {
        Self {
            user_limit,
            processes,
            growth,
            last_growth: 0.0,
            population: None,
            measured: None,
            used_share: 0.0,
        }
    }

    /// To be called before every cycle, with the bots and corpses of this process.
    pub fn follow(&mut self, population: u64) {
        if let Some(before) = self.population.replace(population) {
            // The few bots of a small world can double by chance, which says little about a large one.
            let growth = population.saturating_sub(before) as f64 / before.max(LEAST_GROWTH_STEP) as f64;
            self.last_growth = growth.min(1.0);
            self.growth = self.last_growth.max(self.growth * GROWTH_DECAY);
        }
    }

    /// Whether a limit could be reached within this many cycles.
    pub fn is_near_limit(&self, cycles: i32) -> bool {
        self.used_share * (1.0 + self.growth).powi(cycles) > 0.5
    }

    pub fn check(&mut self) -> Option<Shortage> {
        let (now, population) = (Instant::now(), self.population.unwrap_or(0));
        let is_fresh = |&(then, before): &(Instant, u64)| {
            now - then < INTERVAL
                && population < before + LEAST_GROWTH_STEP.max((before as f64 * GROWTH_STEP) as u64)
        };
        if self.measured.as_ref().is_some_and(is_fresh) {
            return None;
        }
        self.measured = Some((now, population));
        let resident = resident_memory();
        let room = room(resident, rayon::current_num_threads(), self.processes);
        let tightest = resident.saturating_add(room.bytes).min(self.user_limit.unwrap_or(u64::MAX));
        self.used_share = resident as f64 / tightest as f64;

        // Only the bots' part of the memory grows with them. The program's own is large beside a small world.
        let of_bots = resident.min(population * 10 * LOADED_BOT_BYTES);
        let [likely, growth] =
            [self.last_growth, self.growth].map(|share| (of_bots as f64 * (share + GROWTH_STEP)) as u64);
        // Passing the user's limit a little does no harm, while passing the system's loses the run.
        if self.user_limit.is_some_and(|limit| resident + likely > limit) {
            return Some(Shortage::UserLimit);
        }
        let needed = growth + ((resident + growth) as f64 * SAVING_SHARE) as u64 + SAVING_BYTES;
        (needed > room.bytes).then(|| {
            Shortage::SystemLimit(format!(
                "memory is running out: this process holds {} and may soon need {} more, but {} leaves {}",
                size(resident),
                size(needed),
                room.limit,
                size(room.bytes)
            ))
        })
    }
}
