//! The owner of genomes and their code.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_utils::CachePadded;
use darwinjit_compiler::Dna;
use darwinjit_compiler::unstable::baseline;
use darwinjit_compiler::unstable::ir::{Passes, compile_segment};
use darwinjit_compiler::unstable::segment::LEAST_SEGMENT_TOKENS;

use crate::genome::{self, Interned};
use crate::native::CodeCache;
use crate::segment::Segment;
use crate::stats::Counters;
use crate::table::Table;
use crate::tiering::{Background, Tier};
use crate::{Engine, Genome, Runner, Stats, stack};

/// Compiles genomes and runs them with one [`Engine`]. Any number of threads may use it at once, and clones
/// share their genomes and code.
#[derive(Clone)]
pub struct Runtime {
    shared: Arc<Shared>,
}

/// What a runtime's genomes keep alive.
pub(crate) struct Shared {
    pub(crate) engine: Engine,
    pub(crate) tuning: Tuning,
    pub(crate) genomes: Table<Interned>,
    pub(crate) segments: Table<Segment>,
    /// Present if there can be machine code.
    pub(crate) cache: Option<CodeCache>,
    pub(crate) background: Background,
    /// Padded, so that writing them does not slow the threads that read the other fields.
    pub(crate) counters: CachePadded<Counters>,
}

/// Choices that never change a result, for tests that must reach what ordinary runs seldom do.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The compiler's passes.
    pub passes: Passes,
    /// How many tokens a segment has at least.
    pub segment_tokens: usize,
    /// Under [`Engine::Auto`], the runs that earn optimised code, in place of the estimate of what pays.
    pub runs_to_optimise: Option<u32>,
    /// Under [`Engine::Native`], the kind of code that every segment gets.
    pub native_tier: Tier,
    /// Under [`Engine::Auto`], the most bytes of machine code to keep.
    pub cache_bytes: usize,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning {
            passes: Passes::ALL,
            segment_tokens: LEAST_SEGMENT_TOKENS,
            runs_to_optimise: None,
            native_tier: Tier::Optimised,
            cache_bytes: 32 << 20,
        }
    }
}

impl Tuning {
    /// [`Runtime::new`], with these choices.
    pub fn runtime(self, engine: Engine) -> Result<Runtime, RuntimeError> {
        let cache = match engine {
            Engine::Reference | Engine::Threaded => None,
            Engine::Auto => CodeCache::new(self.cache_bytes).ok(),
            Engine::Native => {
                let cache = CodeCache::new(usize::MAX).map_err(RuntimeError)?;
                cache.probe().map_err(RuntimeError)?;
                Some(cache)
            }
        };
        let shared = Shared {
            engine,
            tuning: self,
            genomes: Table::new(),
            segments: Table::new(),
            cache,
            background: Background::default(),
            counters: CachePadded::default(),
        };
        Ok(Runtime { shared: Arc::new(shared) })
    }
}

/// Why an engine is not to be had on this host.
#[derive(Clone, Debug, thiserror::Error)]
#[error("this host cannot run native code ({0}); the engines `auto` and `threaded` work without it")]
pub struct RuntimeError(String);

impl Runtime {
    /// Fails only for [`Engine::Native`], on a host without native code.
    pub fn new(engine: Engine) -> Result<Runtime, RuntimeError> {
        Tuning::default().runtime(engine)
    }

    /// The engine that was asked for.
    pub fn engine(&self) -> Engine {
        self.shared.engine
    }

    /// The genome with this DNA. If none is alive, it is compiled on this thread, as far as the engine needs.
    pub fn intern(&self, dna: Dna) -> Genome {
        genome::intern(dna, None, &self.shared)
    }

    /// [`intern`](Self::intern), for DNA that is much like a genome's.
    #[doc(hidden)]
    pub fn intern_mutant(&self, dna: Dna, parent: &Genome) -> Genome {
        genome::intern(dna, Some(parent), &self.shared)
    }

    /// A handle for a batch of runs on one thread. Keep it for a cycle or less: it delays the freeing of
    /// code.
    pub fn runner(&self) -> Runner<'_> {
        Runner::new(&self.shared)
    }

    /// Installs finished machine code and frees dead code. Call it between cycles; as a rule it is three
    /// loads.
    #[inline]
    pub fn maintain(&self) {
        if let Some(cache) = &self.shared.cache {
            cache.maintain();
        }
    }

    /// The figures so far, less those of runners that are still alive.
    pub fn stats(&self) -> Stats {
        let Shared { cache, counters, .. } = &*self.shared;
        let (genomes_dead, genomes_seen) = (counters.genomes_dead.get(), counters.genomes_seen.get());
        Stats {
            genomes_seen,
            genomes_alive: genomes_seen.saturating_sub(genomes_dead),
            genomes_compiled: counters.genomes_compiled.get(),
            segments_translated: counters.segments_translated.get(),
            translate_time: Duration::from_nanos(counters.translate_nanos.get()),
            compile_time: Duration::from_nanos(counters.compile_nanos.get()),
            code_bytes: cache.as_ref().map_or(0, |cache| cache.mapped_bytes() as u64),
            reference_runs: counters.reference_runs.get(),
            threaded_runs: counters.threaded_runs.get(),
            native_runs: counters.native_runs.get(),
        }
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").field("engine", &self.engine()).field("stats", &self.stats()).finish()
    }
}

impl Shared {
    /// Makes machine code for a segment, and adds it to the cache's next batch, which is to be mapped by the time
    /// that it is `due`.
    ///
    /// For Cranelift the IR is made anew, which takes a fiftieth of its time and saves keeping the IR of every segment.
    /// Should a compiler refuse the segment, it goes on in the form that it has, and [`Stats`] shows that it does.
    pub(crate) fn compile(&self, segment: &Arc<Segment>, tier: Tier, due: u64) {
        let Some(cache) = &self.cache else { return };
        let code = self.counters.compile_nanos.time(|| match tier {
            Tier::Baseline => baseline::compile(&segment.bytecode, stack::HELPERS),
            Tier::Optimised => cache
                .backend
                .compile(&compile_segment(&segment.tokens, segment.boundary, self.tuning.passes))
                .ok(),
        });
        if let Some(code) = code {
            cache.submit(segment, tier, code, due);
        }
    }
}
