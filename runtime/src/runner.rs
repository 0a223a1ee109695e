//! The hot path: one run of one genome, in the best form that it has.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use darwinjit_compiler::unstable::layout::SpillStack;
use darwinjit_compiler::unstable::native::Entry;

use crate::native::{CodeCache, Pin};
use crate::runtime::Shared;
use crate::segment::Segment;
use crate::{Engine, Genome, Memory, Outcome, Surroundings, interpreter, run_reference, tiering};

/// Runs genomes on one thread. Runs are quickest when those of kindred genomes come together.
pub struct Runner<'a> {
    shared: &'a Shared,
    /// Segments of bytecode to be run, up to and including the next at which the tier is thought about.
    until_review: u32,
    sampling_key: u64,
    reviews: u64,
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
            reviews: 0,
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
        if !std::ptr::eq(&*genome.0.owner, self.shared) || genome.0.segments.is_empty() {
            return *outcome = self.run_otherwise(genome, memory, surroundings);
        }
        let (Genome(genome), Surroundings(environment), Outcome(totals)) = (genome, surroundings, outcome);
        let (banks, mut stack, mut is_native) =
            (memory.banks(genome.free_use.writes), SpillStack::empty(), true);
        for segment in &genome.segments {
            let entry = Some(segment.native.entry()).filter(|entry| !entry.is_null());
            // SAFETY: machine code is an `Entry`, which the borrowed genome and this runner's pin keep mapped.
            // The memory is borrowed exclusively. A segment writes its free bank only if its effects, which
            // `free_use` covers, say that it may.
            unsafe {
                if let Some(entry) = entry.or_else(|| self.count_bytecode(segment)) {
                    let entry = std::mem::transmute::<*const u8, Entry>(entry);
                    entry(banks.named, banks.free, environment, totals, &mut stack);
                } else {
                    is_native = false;
                    interpreter::run(&segment.bytecode, banks, environment, totals, &mut stack);
                }
            }
            environment.skip(segment.extent.0, segment.extent.1);
        }
        self.native_runs += u64::from(is_native);
        self.threaded_runs += u64::from(!is_native);
        if is_native & (genome.rare.load(Relaxed) != 0) {
            self.shared.counters.genomes_compiled.add((genome.rare.swap(0, Relaxed) != 0).into());
        }
        totals.markers = genome.markers;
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

    /// Notes that a segment is about to run as bytecode. Gives its machine code, if that makes some.
    #[inline(always)]
    fn count_bytecode(&mut self, segment: &Arc<Segment>) -> Option<*const u8> {
        self.until_review -= 1;
        if self.until_review != 0 {
            return None;
        }
        self.review(segment);
        Some(segment.native.entry()).filter(|entry| !entry.is_null())
    }

    /// Sees to machine code for a segment that has none.
    #[cold]
    fn review(&mut self, segment: &Arc<Segment>) {
        let Shared { engine, cache, counters, tuning, background, .. } = self.shared;
        match (engine, cache) {
            (Engine::Native, Some(cache)) => cache.install(),
            (Engine::Auto, Some(_)) => {
                let finished = counters.threaded_runs.get() + counters.native_runs.get();
                let needed = tuning.runs_to_earn.unwrap_or_else(|| tiering::runs_to_earn(&segment.bytecode));
                if segment.heat.sample(finished + self.threaded_runs + self.native_runs, needed) {
                    background.request(segment);
                }
            }
            _ => {}
        }
        self.reviews += 1;
        self.plan_review();
    }

    fn plan_review(&mut self) {
        self.until_review = match self.shared.engine {
            Engine::Native => 1,
            Engine::Auto => tiering::sample_gap(self.sampling_key, self.reviews),
            Engine::Reference | Engine::Threaded => u32::MAX,
        };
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
