//! What a runtime has done, for summaries.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// What a runtime has done so far. Under [`Engine::Auto`](crate::Engine::Auto) it depends on the timing of
/// threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Genomes interned. DNA that dies out and arises again counts again.
    pub genomes_seen: u64,
    /// Genomes that something still carries.
    pub genomes_alive: u64,
    /// Genomes that have had a run wholly in machine code.
    pub genomes_compiled: u64,
    /// Segments turned into bytecode. Genomes share those that they have in common.
    #[doc(hidden)]
    pub segments_translated: u64,
    /// Time spent turning tokens into bytecode, summed over threads.
    pub translate_time: Duration,
    /// Time spent making machine code, summed over threads.
    pub compile_time: Duration,
    /// The executable memory that is mapped now, in bytes.
    pub code_bytes: u64,
    /// Runs of the reference interpreter.
    pub reference_runs: u64,
    /// Runs that were bytecode, wholly or in part.
    pub threaded_runs: u64,
    /// Runs that were wholly machine code.
    pub native_runs: u64,
}

/// The running totals.
#[derive(Default)]
pub(crate) struct Counters {
    pub(crate) runners: Counter,
    pub(crate) genomes_seen: Counter,
    pub(crate) genomes_dead: Counter,
    pub(crate) genomes_compiled: Counter,
    pub(crate) segments_translated: Counter,
    pub(crate) translate_nanos: Counter,
    pub(crate) compile_nanos: Counter,
    pub(crate) reference_runs: Counter,
    pub(crate) threaded_runs: Counter,
    pub(crate) native_runs: Counter,
}

#[derive(Default)]
pub(crate) struct Counter(AtomicU64);

impl Counter {
    pub(crate) fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }

    /// Gives the count before.
    pub(crate) fn next(&self) -> u64 {
        self.0.fetch_add(1, Ordering::Relaxed)
    }

    pub(crate) fn add(&self, count: u64) {
        if count != 0 {
            self.0.fetch_add(count, Ordering::Relaxed);
        }
    }

    /// Adds the nanoseconds that the work takes.
    pub(crate) fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(start.elapsed().as_nanos() as u64);
        result
    }
}
