//! The hot path: one run of one genome, in the best form that it has.

use std::fmt;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::Relaxed;

use darwinjit_compiler::unstable::layout::SpillStack;
use darwinjit_compiler::unstable::native::Entry;

use crate::genome::{Interned, rare_bits};
use crate::native::{CodeCache, Pin};
use crate::runtime::Shared;
use crate::segment::Segment;
use crate::tiering::Tier;
use crate::{Engine, Genome, Memory, Outcome, Surroundings, interpreter, run_reference, tiering};

/// Runs genomes on one thread. Runs are quickest when those of kindred genomes come together.
pub struct Runner<'a> {
    shared: &'a Shared,
    /// The runs up to and including the next that is counted towards the tiers of its segments.
    until_sample: u32,
    sampling_key: u64,
    samples: u64,
    reference_runs: u64,
    threaded_runs: u64,
    native_runs: u64,
    _pin: Option<Pin>,
}

impl Runner<'_> {
    pub(crate) fn new(shared: &Shared) -> Runner<'_> {
        let mut runner = Runner {
            shared,
            until_sample: 0,
            sampling_key: shared.counters.runners.next(),
            samples: 0,
            reference_runs: 0,
            threaded_runs: 0,
            native_runs: 0,
            _pin: shared.cache.as_ref().map(CodeCache::pin),
        };
        runner.plan_sample();
        runner
    }

    /// Runs a genome once. One that another runtime interned runs as that runtime would run it.
    #[inline]
    pub fn run(&mut self, genome: &Genome, memory: &mut Memory, surroundings: &Surroundings) -> Outcome {
        let mut outcome = Outcome::default();
        self.run_in_place(genome, memory, &mut { *surroundings }, &mut outcome);
        outcome
    }

    /// [`run`](Self::run) without copies, which would wait for the narrow writes before them. The outcome must be
    /// blank, and the surroundings serve for no other run.
    #[doc(hidden)]
    #[inline(always)]
    pub fn run_in_place(
        &mut self,
        genome: &Genome,
        memory: &mut Memory,
        surroundings: &mut Surroundings,
        outcome: &mut Outcome,
    ) {
        let segments = genome.0.segments.as_slice();
        if !std::ptr::eq(&*genome.0.owner, self.shared) || segments.is_empty() {
            return *outcome = self.run_otherwise(genome, memory, surroundings);
        }
        let (Genome(genome), Surroundings(environment), Outcome(totals)) = (genome, surroundings, outcome);
        let (banks, mut stack) = (memory.banks(genome.free_use), SpillStack::empty());
        let mut is_native = true;
        for segment in segments {
            // SAFETY: machine code is an `Entry`, which the borrowed genome and this runner's pin keep mapped.
            // The memory is borrowed exclusively. Its free bank is opened for `free_use`, which covers all that
            // the segments can do to it.
            unsafe {
                if let Some(entry) = segment.native.entry().or_else(|| self.install_for(segment)) {
                    let entry = std::mem::transmute::<NonNull<u8>, Entry>(entry);
                    entry(banks.named, banks.free, environment, totals, &mut stack);
                } else {
                    is_native = false;
                    interpreter::run(&segment.bytecode, banks, environment, totals, &mut stack);
                }
            }
            environment.skip(segment.extent.0, segment.extent.1);
        }
        if !is_native {
            self.threaded_runs += 1;
        } else {
            self.native_runs += 1;
            if !genome.has_run_native.load(Relaxed) {
                self.shared
                    .counters
                    .genomes_compiled
                    .add((!genome.has_run_native.swap(true, Relaxed)).into());
            }
        }
        totals.markers = genome.markers;
        self.until_sample -= 1;
        if self.until_sample == 0 {
            self.sample(genome);
        }
    }

    #[cold]
    fn run_otherwise(
        &mut self,
        genome: &Genome,
        memory: &mut Memory,
        surroundings: &Surroundings,
    ) -> Outcome {
        if !std::ptr::eq(&*genome.0.owner, self.shared) {
            // Only a runner of the genome's own runtime keeps its code from being moved.
            return Runner::new(&genome.0.owner).run(genome, memory, surroundings);
        }
        self.reference_runs += 1;
        run_reference(genome.dna(), memory, surroundings)
    }

    /// Under [`Engine::Native`], code waits in a batch until the first segment of that batch is to run.
    #[inline(always)]
    fn install_for(&self, segment: &Segment) -> Option<NonNull<u8>> {
        self.shared.cache.as_ref().filter(|_| self.shared.engine == Engine::Native)?.install();
        segment.native.entry()
    }

    /// Counts a run towards the tiers of a genome's segments, and sees to the code that they have earned.
    #[cold]
    fn sample(&mut self, genome: &Interned) {
        let Shared { engine, cache, counters, tuning, background, .. } = self.shared;
        let cache = cache.as_ref().filter(|_| *engine == Engine::Auto);
        let finished = counters.threaded_runs.get() + counters.native_runs.get();
        let clock = finished + self.threaded_runs + self.native_runs;
        for segment in genome.segments.iter().filter(|segment| !segment.hotness.has_earned(Tier::Optimised)) {
            let needed =
                tuning.runs_to_optimise.unwrap_or_else(|| tiering::runs_to_optimise(&segment.bytecode));
            match cache.and(segment.hotness.sample(clock, needed)) {
                // This is quicker than to wake another thread, and the bytecode is in this one's cache.
                Some(Tier::Baseline) => {
                    self.shared.compile(segment, Tier::Baseline, tiering::mapping_due(clock))
                }
                Some(Tier::Optimised) => background.request(segment),
                None => {}
            }
        }
        cache.inspect(|cache| cache.install_if_due(clock));
        // Writing only a change keeps the line in the caches of other threads.
        let rare = rare_bits(&genome.segments);
        if genome.rare.load(Relaxed) != rare {
            genome.rare.store(rare, Relaxed);
        }
        self.samples += 1;
        self.plan_sample();
    }

    fn plan_sample(&mut self) {
        self.until_sample = tiering::sample_gap(self.sampling_key, self.samples);
    }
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
