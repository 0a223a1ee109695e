//! The threads that a task may use.

use std::num::NonZero;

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
