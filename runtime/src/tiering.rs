//! When a segment has earned machine code under [`Engine::Auto`](crate::Engine::Auto), and the thread that
//! runs Cranelift.
//!
//! Compiling takes a core from the world, so it must pay. A segment moves up a tier once the time that it has lost
//! in its present one equals the time that compiling takes, which is never worse than twice the best choice in
//! hindsight. For baseline code that is a few dozen runs. For Cranelift's it is about a hundred thousand, and the segment
//! must also have a fair share of all runs, or the processor would not remember its branches.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use darwinjit_compiler::unstable::arithmetic::mix;
use darwinjit_compiler::unstable::baseline;
use darwinjit_compiler::unstable::bytecode::Bytecode;

use crate::native::NEVER;
use crate::runtime::Shared;
use crate::segment::Segment;

/// One run of a genome in this many, on average, is counted for all of them. The others write nothing shared.
const SAMPLE_PERIOD: u32 = 32;
/// A segment with less than one run in this many is rare, and is not optimised.
const LEAST_SHARE: u64 = 1000;
/// With fewer runs than this, a segment's share is not yet known.
const RUNS_TO_JUDGE: u32 = 4 * SAMPLE_PERIOD;
/// Cranelift's code is gathered for at most this long, and then mapped together.
const BATCH_TIME: Duration = Duration::from_millis(10);

/// A kind of machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Made from bytecode in a few microseconds. Only x86-64 has it.
    Baseline,
    /// Made by Cranelift, which takes a hundred times as long.
    Optimised,
}

/// How many runs repay Cranelift. Its time and the saving per run both grow with the code, but for a fixed cost.
pub(crate) fn runs_to_optimise(bytecode: &Bytecode) -> u32 {
    const AT_ANY_SIZE: u32 = 10_000;
    const FIXED_COST: u32 = 200_000;
    /// It saves far less over baseline code than over bytecode.
    const DELAY: u32 = if baseline::IS_SUPPORTED { 8 } else { 1 };
    DELAY * (AT_ANY_SIZE + FIXED_COST / bytecode.instructions().len() as u32)
}

/// When baseline code that is made now is to be mapped, by the clock of all runs. Mapping takes two system calls and
/// a page at least, so it waits for more code, though not for long in a runtime that has only just begun.
pub(crate) fn mapping_due(clock: u64) -> u64 {
    const LONGEST_WAIT: u64 = 16_384;
    clock + (clock / 16).min(LONGEST_WAIT)
}

/// The runs up to the next sample. The gaps are random, so that no order of bots can hide a segment from them.
pub(crate) fn sample_gap(key: u64, runs: u64) -> u32 {
    // A geometric gap has no memory, so a runner that lives for only a few runs samples as fairly as any.
    let uniform = ((mix(key, runs) >> 40) + 1) as f32 / (1 << 24) as f32;
    (uniform.ln() / (1.0 - 1.0 / SAMPLE_PERIOD as f32).ln()) as u32 + 1
}

/// How much a segment has run lately. Threads may overwrite each other's samples, which only delays a promotion.
#[derive(Default)]
pub(crate) struct Hotness {
    runs: AtomicU32,
    /// The runs of all genomes when `runs` began to count, in units of [`LEAST_SHARE`].
    since: AtomicU32,
    is_common: AtomicBool,
    /// By tier, whether its code has been asked for.
    has_earned: [AtomicBool; 2],
}

impl Hotness {
    /// Counts a sample, taken when all genomes together had run `clock` times. Gives each tier once, when it is
    /// earned: the baseline at the first sample, and the other after `needed` runs.
    pub(crate) fn sample(&self, clock: u64, needed: u32) -> Option<Tier> {
        let (now, before) = ((clock / LEAST_SHARE) as u32, self.runs.load(Relaxed));
        // Each thread has its own idea of the clock, so `since` can be a little ahead.
        let elapsed = i64::from(now.wrapping_sub(self.since.load(Relaxed)) as i32);
        let before = if elapsed > needed.into() { 0 } else { before };
        if before == 0 {
            self.since.store(now, Relaxed);
        }
        self.runs.store(before.saturating_add(SAMPLE_PERIOD), Relaxed);
        let has_fair_share = before >= RUNS_TO_JUDGE && i64::from(before) >= elapsed;
        self.is_common.store(has_fair_share || before >= needed, Relaxed);
        let tier = if before >= needed { Tier::Optimised } else { Tier::Baseline };
        (!self.has_earned(tier) && !self.has_earned[tier as usize].swap(true, Relaxed)).then_some(tier)
    }

    /// Whether it has so small a share of all runs that its code is likely to be out of the caches.
    #[inline]
    pub(crate) fn is_rare(&self) -> bool {
        !self.is_common.load(Relaxed)
    }

    #[inline]
    pub(crate) fn has_earned(&self, tier: Tier) -> bool {
        self.has_earned[tier as usize].load(Relaxed)
    }

    /// After an eviction, code must be earned afresh.
    pub(crate) fn reset(&self) {
        self.runs.store(0, Relaxed);
        self.has_earned.iter().for_each(|has_earned| has_earned.store(false, Relaxed));
    }
}

/// The thread that runs Cranelift. It starts with the first request, and ends with the runtime. Nothing ever waits
/// for it.
#[derive(Default)]
pub(crate) struct Background {
    requests: OnceLock<Sender<Weak<Segment>>>,
}

impl Background {
    pub(crate) fn request(&self, segment: &Arc<Segment>) {
        let requests = self.requests.get_or_init(|| {
            let ((sender, receiver), shared) = (channel(), Arc::downgrade(&segment.owner));
            // Without the thread, or if the host forbids executable memory, segments stay as they are.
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
        let (shared, start) = (shared.upgrade()?, Instant::now());
        for segment in std::iter::once(first).chain(requests.try_iter()) {
            segment.upgrade().inspect(|segment| shared.compile(segment, Tier::Optimised, NEVER));
            if start.elapsed() > BATCH_TIME {
                break;
            }
        }
        shared.cache.as_ref()?.install();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many samples it takes a segment with one run in `share` to earn optimised code.
    fn samples_to_earn(share: u64) -> Option<u64> {
        let hotness = Hotness::default();
        let sample =
            |number: u64| hotness.sample(number * u64::from(SAMPLE_PERIOD) * share, 100 * SAMPLE_PERIOD);
        (0..100_000).find(|&number| sample(number) == Some(Tier::Optimised))
    }

    #[test]
    fn only_a_segment_with_a_fair_share_is_optimised() {
        assert_eq!([1, 900, 1100].map(samples_to_earn), [Some(100), Some(100), None]);
    }

    #[test]
    fn a_segment_is_rare_until_it_has_shown_a_fair_share() {
        let is_rare_after = |samples: u64, share: u64| {
            let hotness = Hotness::default();
            (0..samples)
                .for_each(|number| _ = hotness.sample(number * u64::from(SAMPLE_PERIOD) * share, 1 << 20));
            hotness.is_rare()
        };
        assert_eq!(
            [is_rare_after(2, 1), is_rare_after(50, 900), is_rare_after(50, 1100)],
            [true, false, true]
        );
    }

    #[test]
    fn each_tier_is_earned_once_until_the_code_is_evicted() {
        let hotness = Hotness::default();
        let earned = || (0..1000).filter_map(|_| hotness.sample(0, 640)).collect::<Vec<_>>();
        assert_eq!((earned(), earned()), (vec![Tier::Baseline, Tier::Optimised], vec![]));
        hotness.reset();
        assert_eq!(earned(), [Tier::Baseline, Tier::Optimised]);
    }

    #[test]
    fn gaps_average_the_period() {
        let mean = (0..100_000).map(|runs| u64::from(sample_gap(7, runs))).sum::<u64>() as f64 / 100_000.0;
        assert!((mean - f64::from(SAMPLE_PERIOD)).abs() < 1.0, "{mean}");
    }
}
