//! What ends a run before its last cycle.

use std::time::{Duration, Instant};

use darwinjit_world::World;
use darwinjit_world::unstable::Condition;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::islands::Islands;
use crate::memory::{MemoryGuard, Shortage};

/// A run of several islands looks at its populations once in this many cycles, so that its processes need not wait for
/// each other in every cycle. It does so in a single process too, so that it stops at the same cycle on any number.
const POLL_INTERVAL: u64 = 10;

/// Whether a run of this many islands compares its population with the limits after this cycle.
pub(crate) fn counts_bots_at(cycle: u64, islands: u32) -> bool {
    islands == 1 || cycle.is_multiple_of(POLL_INTERVAL)
}

/// What ends a run early. The run is saved first, and can be resumed.
///
/// Whatever is set here, a run also stops before it exhausts the memory that the system allows it, with
/// [`ErrorKind::OutOfMemory`](crate::ErrorKind::OutOfMemory).
///
/// ```
/// use darwinjit_lab::{Run, Source, StopConditions, StopReason};
///
/// let doomed = Source::text("costs.age = 100\n[[species]]\nname = 'stone'\ndna = 'stop'");
/// let summary = Run::new(doomed).stop(StopConditions::new().on_extinction(true)).play()?;
/// assert_eq!((summary.stopped_by, summary.population), (Some(StopReason::Extinction), 0));
/// # Ok::<(), darwinjit_lab::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StopConditions {
    pub(crate) population: PopulationLimits,
    pub(crate) when: Option<String>,
    max_time: Option<Duration>,
    max_memory: Option<u64>,
}

/// The conditions that depend only on the world, and so stop a run at the same cycle on every machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PopulationLimits {
    pub on_extinction: bool,
    pub max_population: Option<u64>,
}

impl StopConditions {
    /// No conditions.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Stops when no animal lives. In a scenario of plants alone, stops when no bot does.
        on_extinction(bool) => population.on_extinction;
        /// Stops when more bots than this are alive.
        max_population(Option<u64>) => population.max_population;
        /// Stops after this much wall time.
        max_time(Option<Duration>) => max_time;
        /// Stops when a process holds more bytes than this, or is likely to after the next cycle.
        max_memory(Option<u64>) => max_memory;
    }

    /// Stops after the first cycle that leaves this true of a living bot's memory. It is what stands between `cond` and
    /// `start`, as in `*.kills 3 >`.
    #[must_use]
    pub fn when(self, conditions: impl Into<String>) -> Self {
        Self { when: Some(conditions.into()), ..self }
    }

    /// The same, after this much of the time has been used.
    pub(crate) fn less_time(self, used: Duration) -> Self {
        Self { max_time: self.max_time.map(|time| time.saturating_sub(used)), ..self }
    }

    pub(crate) fn condition(&self) -> Result<Option<Condition>> {
        let refuse = |why| Error::bad_input(format!("--stop-when cannot be used: {why}"));
        self.when.as_deref().map(Condition::parse).transpose().map_err(refuse)
    }
}

impl PopulationLimits {
    pub fn reason(self, is_extinct: bool, population: u64) -> Option<StopReason> {
        let is_crowded = self.max_population.is_some_and(|most| population > most);
        (self.on_extinction && is_extinct)
            .then_some(StopReason::Extinction)
            .or(is_crowded.then_some(StopReason::Population))
    }
}

/// Why a run ended before its last cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// The [`StopToken`](crate::StopToken) was stopped.
    Interrupt,
    /// [`StopConditions::on_extinction`] held.
    Extinction,
    /// [`StopConditions::max_population`] was passed.
    Population,
    /// [`StopConditions::max_memory`], or a limit of the system, was reached.
    Memory,
    /// [`StopConditions::max_time`] was up.
    Time,
    /// [`StopConditions::when`] held.
    Condition,
}

/// What the processes of a run know together, between two cycles.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Poll {
    pub stop: Option<StopReason>,
    /// The figures, if the system's memory is running out.
    pub shortage: Option<String>,
    pub wants_checkpoint: bool,
    pub population: u64,
    pub bot_cycles: u64,
    is_extinct: bool,
    is_near_memory_limit: bool,
}

/// What one process adds to a [`Poll`].
#[derive(Default)]
pub(crate) struct LocalState {
    pub is_interrupted: bool,
    pub wants_checkpoint: bool,
    pub bot_cycles: u64,
}

pub(crate) struct StopChecker {
    conditions: StopConditions,
    condition: Option<Condition>,
    start: Instant,
    pub memory: MemoryGuard,
    polls_every_cycle: bool,
}

impl StopChecker {
    /// The time limit counts from `start`. The other arguments are those of [`MemoryGuard::new`].
    pub fn new(conditions: StopConditions, start: Instant, processes: usize, growth: f64) -> Result<Self> {
        let memory = MemoryGuard::new(conditions.max_memory, processes, growth);
        Ok(Self { condition: conditions.condition()?, conditions, start, memory, polls_every_cycle: true })
    }

    /// A collective call, to be made after every cycle. Gives the island and the id of the first bot that meets
    /// [`StopConditions::when`].
    pub fn bot_meeting_condition(&self, islands: &Islands) -> Option<(u32, u64)> {
        let condition = self.condition.as_ref()?;
        let own =
            islands.numbered().find_map(|(island, world)| Some((island, world.first_where(condition)?)));
        islands.processes.all_gather(own).into_iter().flatten().min()
    }

    /// A collective call, to be made before every cycle. It gives `None` in the cycles in which the processes of an MPI
    /// job do not talk to each other.
    pub fn poll(&mut self, islands: &Islands, local: impl FnOnce() -> LocalState) -> Option<Poll> {
        let corpses: usize = islands.worlds.iter().map(World::corpses).sum();
        self.memory.follow(islands.population() + corpses as u64);
        let counts_bots = counts_bots_at(islands.cycle, islands.count);
        if !counts_bots && !self.polls_every_cycle {
            return None;
        }
        let (local, shortage, limits) = (local(), self.memory.check(), self.conditions.population);
        let reasons = [
            (StopReason::Interrupt, local.is_interrupted),
            (StopReason::Memory, shortage.is_some()),
            (StopReason::Time, self.conditions.max_time.is_some_and(|limit| self.start.elapsed() >= limit)),
        ];
        let mine = Poll {
            stop: reasons.into_iter().find_map(|(reason, holds)| holds.then_some(reason)),
            shortage: if let Some(Shortage::SystemLimit(figures)) = shortage { Some(figures) } else { None },
            wants_checkpoint: local.wants_checkpoint,
            population: islands.population(),
            bot_cycles: local.bot_cycles,
            is_extinct: counts_bots && limits.on_extinction && islands.worlds.iter().all(World::is_extinct),
            is_near_memory_limit: self.memory.is_near_limit(POLL_INTERVAL as i32),
        };
        let join = |a: Poll, b: Poll| Poll {
            stop: a.stop.into_iter().chain(b.stop).min(),
            shortage: a.shortage.or(b.shortage),
            wants_checkpoint: a.wants_checkpoint || b.wants_checkpoint,
            population: a.population + b.population,
            bot_cycles: a.bot_cycles + b.bot_cycles,
            is_extinct: a.is_extinct && b.is_extinct,
            is_near_memory_limit: a.is_near_memory_limit || b.is_near_memory_limit,
        };
        let all = islands.processes.all_gather(mine).into_iter().reduce(join)?;
        // A new run has shown nothing of its growth yet.
        let is_new = islands.cycle < POLL_INTERVAL;
        self.polls_every_cycle = islands.processes.count() == 1 || all.is_near_memory_limit || is_new;
        let by_population = limits.reason(all.is_extinct, all.population).filter(|_| counts_bots);
        let stop = by_population.into_iter().chain(all.stop).min();
        Some(Poll { stop, shortage: all.shortage.filter(|_| stop == Some(StopReason::Memory)), ..all })
    }
}
