//! When a segment has earned machine code under [`Engine::Auto`](crate::Engine::Auto), and the thread that
//! makes it.
//!
//! Compiling takes a core from the world, so it must pay. A segment is compiled once the time that it has lost
//! as bytecode equals the time that compiling takes, which is never worse than twice the best choice in
//! hindsight. It must also have a fair share of all runs: code that runs seldom is out of the caches each
//! time, and then machine code is no faster.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock, Weak};

use darwinjit_compiler::unstable::arithmetic::mix;
use darwinjit_compiler::unstable::bytecode::Bytecode;

use crate::runtime::Shared;
use crate::segment::Segment;

/// One run of bytecode in this many, on average, is counted for all of them. The others touch nothing shared.
const SAMPLE_PERIOD: u32 = 64;
/// A segment with less than one run in this many stays bytecode.
const LEAST_SHARE: u64 = 1000;
/// The most segments that are compiled before their batch is installed.
const BATCH: usize = 32;

/// How many runs repay compiling. Its time and the saving per run both grow with the code, but for a fixed
/// cost.
pub(crate) fn runs_to_earn(bytecode: &Bytecode) -> u32 {
    const AT_ANY_SIZE: u32 = 10_000;
    const FIXED_COST: u32 = 200_000;
    AT_ANY_SIZE + FIXED_COST / bytecode.instructions().len() as u32
}

/// The runs up to the next sample. The gaps are random, so that no order of bots can hide a segment from them.
pub(crate) fn sample_gap(key: u64, runs: u64) -> u32 {
    // A geometric gap has no memory, so a runner that lives for only a few runs samples as fairly as any.
    let uniform = ((mix(key, runs) >> 40) + 1) as f32 / (1 << 24) as f32;
    (uniform.ln() / (1.0 - 1.0 / SAMPLE_PERIOD as f32).ln()) as u32 + 1
}

/// How much a segment has run lately.
#[derive(Default)]
pub(crate) struct Heat {
    runs: AtomicU32,
    /// The runs of all genomes when `runs` began to count.
    since: AtomicU64,
    has_earned: AtomicBool,
}

impl Heat {
    /// Counts a sample, taken when all genomes together had run `clock` times. True once, when code is
    /// earned.
    pub(crate) fn sample(&self, clock: u64, needed: u32) -> bool {
        let before = self.runs.fetch_add(SAMPLE_PERIOD, Relaxed);
        if before == 0 {
            self.since.store(clock, Relaxed);
        }
        if clock.saturating_sub(self.since.load(Relaxed)) > u64::from(needed) * LEAST_SHARE {
            self.runs.store(0, Relaxed);
            return false;
        }
        before >= needed && !self.has_earned.swap(true, Relaxed)
    }

    /// After an eviction, code must be earned afresh.
    pub(crate) fn cool(&self) {
        self.runs.store(0, Relaxed);
        self.has_earned.store(false, Relaxed);
    }
}

/// The thread that compiles. It starts with the first request, and ends with the runtime. Nothing ever waits
/// for it.
#[derive(Default)]
pub(crate) struct Background {
    requests: OnceLock<Sender<Weak<Segment>>>,
}

impl Background {
    pub(crate) fn request(&self, segment: &Arc<Segment>) {
        let requests = self.requests.get_or_init(|| {
            let ((sender, receiver), shared) = (channel(), Arc::downgrade(&segment.owner));
            // Without the thread, or if the host forbids executable memory, everything stays bytecode.
            let thread = std::thread::Builder::new().name("darwinjit-compiler".to_owned());
            _ = thread.spawn(move || serve(&shared, &receiver));
            sender
        });
        _ = requests.send(Arc::downgrade(segment));
    }
}

fn serve(shared: &Weak<Shared>, requests: &Receiver<Weak<Segment>>) -> Option<()> {
    shared.upgrade()?.cache.as_ref()?.probe().ok()?;
    loop {
        let first = requests.recv().ok()?;
        let shared = shared.upgrade()?;
        let batch = std::iter::once(first).chain(requests.try_iter());
        for segment in batch.filter_map(|segment| segment.upgrade()).take(BATCH) {
            if let Some(code) = shared.machine_code(&segment) {
                shared.submit(&segment, code);
            }
        }
        shared.cache.as_ref()?.install();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many samples it takes a segment with one run in `share` to earn its code.
    fn samples_to_earn(share: u64) -> Option<u64> {
        let heat = Heat::default();
        (0..100_000).find(|sample| heat.sample(sample * u64::from(SAMPLE_PERIOD) * share, 6400))
    }

    #[test]
    fn only_a_segment_with_a_fair_share_earns_code() {
        assert_eq!([1, 900, 1100].map(samples_to_earn), [Some(100), Some(100), None]);
    }

    #[test]
    fn code_is_earned_once_until_it_is_evicted() {
        let heat = Heat::default();
        let times_earned = || (0..1000).filter(|_| heat.sample(0, 640)).count();
        assert_eq!((times_earned(), times_earned()), (1, 0));
        heat.cool();
        assert_eq!(times_earned(), 1);
    }

    #[test]
    fn gaps_average_the_period() {
        let mean = (0..100_000).map(|runs| u64::from(sample_gap(7, runs))).sum::<u64>() as f64 / 100_000.0;
        assert!((mean - f64::from(SAMPLE_PERIOD)).abs() < 1.0, "{mean}");
    }
}
