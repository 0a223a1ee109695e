//! Keeps threads awake between the passes of a step.
//!
//! Rayon puts a thread to sleep after some microseconds without work, and waking it takes as long as a whole pass
//! over a thousand bots. So while a step lasts, idle threads spin: they ask rayon for work again and again.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use rayon::Yield;

/// A thread that has had no work for so long stops spinning. The limit also prevents a deadlock, in which a thread
/// began to spin in the middle of some work that the step itself is waiting for.
const PATIENCE: Duration = Duration::from_micros(500);

thread_local! {
    /// Whether this thread is within a step, running it or spinning for it.
    static IS_ENGAGED: Cell<bool> = const { Cell::new(false) };
}

/// Runs a step in the current pool, with up to so many other threads spinning. Busy threads stay at their work.
pub(crate) fn with_spinning_threads<T: Send>(helpers: usize, step: impl FnOnce() -> T + Send) -> T {
    let is_over = AtomicBool::new(false);
    rayon::scope(|scope| {
        for _ in 0..helpers.min(rayon::current_num_threads() - 1) {
            scope.spawn(|_| {
                if !IS_ENGAGED.get() {
                    engaged(|| spin_until(|| is_over.load(Relaxed)));
                }
            });
        }
        let result = engaged(step);
        is_over.store(true, Relaxed);
        result
    })
}

fn engaged<T>(work: impl FnOnce() -> T) -> T {
    let before = IS_ENGAGED.replace(true);
    let result = work();
    IS_ENGAGED.set(before);
    result
}

/// Does the pool's work until something is over. It may give up early, so it cannot serve as a barrier.
pub(super) fn spin_until(is_over: impl Fn() -> bool) {
    let mut idle_since = None;
    while !is_over() {
        if rayon::yield_now() == Some(Yield::Executed) {
            idle_since = None;
        } else if idle_since.get_or_insert_with(Instant::now).elapsed() < PATIENCE {
            std::thread::yield_now();
        } else {
            return;
        }
    }
}
