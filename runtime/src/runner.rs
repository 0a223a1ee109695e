//! The hot path: one run of one genome, in the best form that it has.

use std::fmt;
use std::mem::MaybeUninit;

use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::native::Entry;

use crate::native::{CodeCache, Pin};
use crate::prefetch::prefetch_lines;
use crate::runtime::Shared;
use crate::{Engine, Genome, Memory, Outcome, Surroundings, interpreter, run_reference, tiering};

/// Runs genomes on one thread. Runs are quickest when those of one genome come together.
pub struct Runner<'a> {
    shared: &'a Shared,
    /// Runs of bytecode up to and including the next at which the tier is thought about.
    until_review: u32,
    sampling_key: u64,
    /// The address of the bytecode that ran last.
    latest: usize,
    reference_runs: u64,
    threaded_runs: u64,
    native_runs: u64,
    _pin: Option<Pin>,
}

impl Runner<'_> {
    pub(crate) fn new(shared: &Shared) -> Runner<'_> {
        let mut runner = Runner {
            shared,
            until_review: 0,
            sampling_key: shared.counters.runners.next(),
            latest: 0,
            reference_runs: 0,
            threaded_runs: 0,
            native_runs: 0,
            _pin: shared.cache.as_ref().map(CodeCache::pin),
        };
        runner.plan_review();
        runner
    }

    /// Runs a genome once. One that another runtime interned runs as that runtime would run it.
    #[inline]
    pub fn run(&mut self, genome: &Genome, memory: &mut Memory, surroundings: &Surroundings) -> Outcome {
        if !std::ptr::eq(&*genome.0.owner, self.shared) {
            return run_foreign(genome, memory, surroundings);
        }
        match self.run_machine_code(genome, memory, surroundings) {
            Some(outcome) => outcome,
            None => self.interpret(genome, memory, surroundings),
        }
    }

    /// The genome must be of this runner's runtime.
    #[inline(always)]
    fn run_machine_code(
        &mut self,
        genome: &Genome,
        memory: &mut Memory,
        surroundings: &Surroundings,
    ) -> Option<Outcome> {
        let entry = genome.0.native.entry();
        if entry.is_null() {
            return None;
        }
        self.native_runs += 1;
        let banks = memory.banks(genome.0.free_use.writes);
        let mut receipt = MaybeUninit::uninit();
        // SAFETY: the code is an `Entry`, which the borrowed genome and this runner's pin keep mapped. It
        // writes the free bank only if the effects say that it may, and it fills in the whole receipt.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(entry);
            entry(banks.named, banks.free, &surroundings.0, receipt.as_mut_ptr());
            Some(Outcome(receipt.assume_init()))
        }
    }

    fn interpret(&mut self, genome: &Genome, memory: &mut Memory, surroundings: &Surroundings) -> Outcome {
        let Some(bytecode) = &genome.0.bytecode else {
            self.reference_runs += 1;
            return run_reference(genome.dna(), memory, surroundings);
        };
        self.until_review -= 1;
        if self.until_review == 0 {
            self.review(genome, bytecode);
            if let Some(outcome) = self.run_machine_code(genome, memory, surroundings) {
                return outcome;
            }
        }
        self.threaded_runs += 1;
        // With thousands of genomes, each is out of the cache when its turn comes, and jumps hide its lines
        // from the processor's own prefetcher.
        let address = std::ptr::from_ref(bytecode).addr();
        if std::mem::replace(&mut self.latest, address) != address {
            prefetch_lines(bytecode.instructions(), 48);
            prefetch_lines(bytecode.charges(), 16);
        }
        let banks = memory.banks(genome.0.free_use.writes);
        // SAFETY: the memory is borrowed exclusively, and `free_use` comes from the same program as the
        // bytecode.
        Outcome(unsafe { interpreter::run(bytecode, banks, &surroundings.0) })
    }

    /// Sees to machine code for a genome that has none.
    #[cold]
    fn review(&mut self, genome: &Genome, bytecode: &Bytecode) {
        let Shared { engine, cache, counters, tuning, background, .. } = self.shared;
        match (engine, cache) {
            (Engine::Native, Some(cache)) => cache.install(),
            (Engine::Auto, Some(_)) => {
                let finished = counters.threaded_runs.get() + counters.native_runs.get();
                let needed = tuning.runs_to_earn.unwrap_or_else(|| tiering::runs_to_earn(bytecode));
                if genome.0.heat.sample(finished + self.threaded_runs + self.native_runs, needed) {
                    background.request(&genome.0);
                }
            }
            _ => {}
        }
        self.plan_review();
    }

    fn plan_review(&mut self) {
        self.until_review = match self.shared.engine {
            Engine::Native => 1,
            Engine::Auto => tiering::sample_gap(self.sampling_key, self.threaded_runs),
            Engine::Reference | Engine::Threaded => u32::MAX,
        };
    }
}

/// Only a runner of the genome's own runtime keeps its code from being moved.
#[cold]
fn run_foreign(genome: &Genome, memory: &mut Memory, surroundings: &Surroundings) -> Outcome {
    Runner::new(&genome.0.owner).run(genome, memory, surroundings)
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        let counters = &self.shared.counters;
        counters.reference_runs.add(self.reference_runs);
        counters.threaded_runs.add(self.threaded_runs);
        counters.native_runs.add(self.native_runs);
    }
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("engine", &self.shared.engine).finish_non_exhaustive()
    }
}
