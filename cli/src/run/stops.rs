//! What ends a run before its last cycle.

use std::time::{Duration, Instant};

use bytesize::ByteSize;
use darwinjit_world::World;
use serde::{Deserialize, Serialize};

use super::interrupt;
use super::islands::Islands;
use crate::machine;

/// Asking the system for the memory in use takes longer than a small world's cycle.
const MEMORY_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args, Default, PartialEq)]
#[group(id = "stops")]
#[command(next_help_heading = "Stopping early (the run is saved first)")]
pub struct Args {
    /// Stop when no animal lives; in a world of plants alone, when no bot does
    #[arg(long)]
    stop_on_extinction: bool,
    /// Stop after this much wall time, as in 90s, 12h or 3days
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    pub max_time: Option<Duration>,
    /// Stop when more bots than this are alive
    #[arg(long, value_name = "N")]
    max_population: Option<u64>,
    /// Stop when a process holds more memory than this, as in 8GB or 500MiB
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
}

impl Args {
    pub fn has_more_than_a_time(&self) -> bool {
        *self != Self { max_time: self.max_time, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    Interrupt,
    Extinction,
    Population,
    Memory,
    Time,
}

impl Stop {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Interrupt => "it was interrupted",
            Self::Extinction => "the bots died out",
            Self::Population => "the population passed --max-population",
            Self::Memory => "its memory passed --max-memory",
            Self::Time => "--max-time was up",
        }
    }
}

/// What all processes together know.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Poll {
    pub stop: Option<Stop>,
    /// Whether the clock asks for a checkpoint.
    pub wants_checkpoint: bool,
    pub population: u64,
    pub bot_cycles: u64,
    is_extinct: bool,
}

pub struct Sentry<'a> {
    args: &'a Args,
    start: Instant,
    weighed: Option<Instant>,
}

impl<'a> Sentry<'a> {
    pub fn new(args: &'a Args) -> Self {
        Self { args, start: Instant::now(), weighed: None }
    }

    /// A collective call. The other two arguments are this process's.
    pub fn poll(&mut self, islands: &Islands, bot_cycles: u64, wants_checkpoint: bool) -> Poll {
        let (args, now) = (self.args, Instant::now());
        let limit = args.max_memory.filter(|_| self.weighed.is_none_or(|last| now - last >= MEMORY_INTERVAL));
        self.weighed = limit.map(|_| now).or(self.weighed);
        let reasons = [
            (Stop::Interrupt, interrupt::has_come()),
            (Stop::Memory, limit.is_some_and(|limit| machine::resident_memory() > limit.as_u64())),
            (Stop::Time, args.max_time.is_some_and(|limit| now - self.start >= limit)),
        ];
        let mine = Poll {
            stop: reasons.into_iter().find_map(|(stop, holds)| holds.then_some(stop)),
            wants_checkpoint,
            population: islands.population(),
            bot_cycles,
            is_extinct: args.stop_on_extinction && islands.worlds.iter().all(World::is_extinct),
        };
        let join = |a: Poll, b: Poll| Poll {
            stop: a.stop.into_iter().chain(b.stop).min(),
            wants_checkpoint: a.wants_checkpoint || b.wants_checkpoint,
            population: a.population + b.population,
            bot_cycles: a.bot_cycles + b.bot_cycles,
            is_extinct: a.is_extinct && b.is_extinct,
        };
        let all = islands.team.share(mine).into_iter().reduce(join).unwrap_or(mine);
        let is_crowded = args.max_population.is_some_and(|most| all.population > most);
        let more = [all.is_extinct.then_some(Stop::Extinction), is_crowded.then_some(Stop::Population)];
        Poll { stop: more.into_iter().chain([all.stop]).flatten().min(), ..all }
    }
}
