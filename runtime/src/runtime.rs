//! The owner of genomes and their code.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use darwinjit_compiler::Dna;

use crate::genome::GenomeTable;
use crate::{Engine, Genome, Memory, Outcome, Surroundings, run_reference};

/// Compiles genomes and runs them with one [`Engine`].
pub struct Runtime {
    shared: Arc<Shared>,
}

pub(crate) struct Shared {
    engine: Engine,
    pub(crate) genomes: GenomeTable,
    runs: AtomicU64,
}

/// Why an engine is not to be had on this host.
#[derive(Clone, Debug, thiserror::Error)]
#[error("this host cannot run native code ({0}); the engines `auto` and `threaded` work without it")]
pub struct RuntimeError(pub(crate) String);

/// What a runtime has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Genomes interned. DNA that dies out and arises again counts again.
    pub genomes_seen: u64,
    /// Genomes that something still carries.
    pub genomes_alive: u64,
    /// Genomes compiled to machine code.
    pub genomes_compiled: u64,
    /// Time spent turning tokens into bytecode, summed over threads.
    pub translate_time: Duration,
    /// Time spent making machine code, summed over threads.
    pub compile_time: Duration,
    /// Runs of the reference interpreter.
    pub reference_runs: u64,
    /// Runs of bytecode.
    pub threaded_runs: u64,
    /// Runs of machine code.
    pub native_runs: u64,
}

impl Runtime {
    /// Fails only for [`Engine::Native`], on a host without native code.
    pub fn new(engine: Engine) -> Result<Runtime, RuntimeError> {
        Ok(Runtime {
            shared: Arc::new(Shared { engine, genomes: GenomeTable::new(), runs: AtomicU64::new(0) }),
        })
    }

    /// The engine that was asked for.
    pub fn engine(&self) -> Engine {
        self.shared.engine
    }

    /// The genome with this DNA.
    pub fn intern(&self, dna: Dna) -> Genome {
        self.shared.genomes.intern(dna, &self.shared)
    }

    /// A handle for a batch of runs on one thread.
    pub fn runner(&self) -> Runner<'_> {
        Runner { shared: &self.shared, runs: 0 }
    }

    /// Installs finished machine code and frees dead code.
    pub fn maintain(&self) {}

    /// The figures so far, less those of runners that are still alive.
    pub fn stats(&self) -> Stats {
        let (genomes_seen, genomes_alive) = self.shared.genomes.census();
        Stats {
            genomes_seen,
            genomes_alive,
            reference_runs: self.shared.runs.load(Ordering::Relaxed),
            ..Stats::default()
        }
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("engine", &self.engine()).field("stats", &self.stats()).finish()
    }
}

/// Runs genomes on one thread.
pub struct Runner<'a> {
    shared: &'a Shared,
    runs: u64,
}

impl Runner<'_> {
    /// Runs a genome once.
    pub fn run(&mut self, genome: &Genome, memory: &mut Memory, surroundings: &Surroundings) -> Outcome {
        self.runs += 1;
        run_reference(genome.dna(), memory, surroundings)
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        self.shared.runs.fetch_add(self.runs, Ordering::Relaxed);
    }
}
