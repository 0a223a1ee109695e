//! The threads that a task may use.

use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

const MOST_THREADS: usize = 1024;

/// How many threads this process can run at once, within its binding to processors and its quota.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// The number of threads that was asked for, or else `default`.
pub fn threads(asked: Option<usize>, default: usize) -> Result<usize> {
    match asked {
        None => Ok(default),
        Some(threads @ 1..=MOST_THREADS) => Ok(threads),
        Some(threads) => {
            Err(Error::bad_input(format!("--threads must be from 1 to {MOST_THREADS}, not {threads}")))
        }
    }
}

/// Starts a pool of this many threads.
pub fn pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Error::other(format!("cannot start {threads} threads: {error}")))
}

/// A pool that all who ask for this many threads share, so that a thousand small worlds do not start a thousand pools.
pub fn shared_pool(threads: usize) -> Result<Arc<ThreadPool>> {
    // A process that is forked, as Python's `multiprocessing` does, inherits this list but none of the threads.
    static POOLS: Mutex<Vec<(u32, Weak<ThreadPool>)>> = Mutex::new(Vec::new());
    let (mut pools, process) = (POOLS.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    pools.retain(|(owner, pool)| *owner == process && pool.strong_count() > 0);
    let known = pools
        .iter()
        .filter_map(|(_, pool)| pool.upgrade())
        .find(|pool| pool.current_num_threads() == threads);
    known.map_or_else(
        || pool(threads).map(Arc::new).inspect(|new| pools.push((process, Arc::downgrade(new)))),
        Ok,
    )
}

/// Does each job on one of `threads` threads, each of which has a pool of its own, until one job fails.
pub fn share_out<J: Send>(
    jobs: impl Iterator<Item = J> + Send,
    threads: usize,
    work: impl Fn(J) -> Result + Sync,
) -> Result {
    let queue = Mutex::new(Some(jobs));
    let next = || queue.lock().ok()?.as_mut()?.next();
    let work_off = || {
        let done = pool(1).and_then(|pool| pool.install(|| std::iter::from_fn(next).try_for_each(&work)));
        done.inspect_err(|_| drop(queue.lock().map(|mut jobs| jobs.take())))
    };
    std::thread::scope(|scope| {
        let handles = Vec::from_iter((0..threads).map(|_| scope.spawn(work_off)));
        handles
            .into_iter()
            .try_for_each(|handle| handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
