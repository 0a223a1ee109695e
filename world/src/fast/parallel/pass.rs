//! Hands the items of a pass to the threads.
//!
//! Each thread has its own share of neighbouring items, which is the same in every pass, so a shard stays in the caches
//! of one core. A thread that has finished its share steals from those of others, starting at their far ends.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use rayon::iter::plumbing::{Producer, ProducerCallback};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::team;

/// A worker steals from the shares of at most so many others. The leader goes through all.
const NEIGHBOURS: usize = 7;

thread_local! {
    /// It is counted only while a stage is being timed.
    static SHARING: Cell<Option<Sharing>> = const { Cell::new(None) };
}

/// The passes that all threads could share, each of which ends in a barrier, and the time that they took.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sharing {
    pub passes: u64,
    pub time: Duration,
}

/// Runs `task` on every item, each with its index, on the current rayon pool.
pub(crate) fn for_each<I>(items: I, task: impl Fn(usize, I::Item) + Sync)
where
    I: IntoParallelIterator<Iter: IndexedParallelIterator>,
{
    let items = items.into_par_iter();
    let count = items.len();
    let pass = Pass { task: &task, count, threads: team::size().min(count) };
    as_shared(|| items.with_producer(pass));
}

/// [`for_each`], unless there is so little to do that handing it over would take longer.
pub(crate) fn for_each_if<I>(is_worth_sharing: bool, items: I, task: impl Fn(usize, I::Item) + Sync)
where
    I: IntoParallelIterator<Iter: IndexedParallelIterator>,
{
    if is_worth_sharing {
        return for_each(items, task);
    }
    let items = items.into_par_iter();
    let pass = Pass { task: &task, count: items.len(), threads: 1 };
    items.with_producer(pass);
}

/// Runs work that all threads share, and tells the stopwatch so.
pub(crate) fn as_shared(work: impl FnOnce()) {
    // Taking the total away keeps another world, whose step this thread may steal meanwhile, from adding to it.
    let timing = SHARING.take().map(|total| (total, Instant::now()));
    work();
    SHARING.set(
        timing.map(|(total, start)| Sharing { passes: total.passes + 1, time: total.time + start.elapsed() }),
    );
}

/// Runs `work`, and tells how much of it more threads could have shared.
pub(crate) fn measure_shared<T>(work: impl FnOnce() -> T) -> (T, Sharing) {
    let outer = SHARING.replace(Some(Sharing::default()));
    let result = work();
    (result, SHARING.replace(outer).unwrap_or_default())
}

struct Pass<'a, T> {
    /// Erasing its type compiles this plumbing once for each kind of item, not once for each pass.
    task: &'a (dyn Fn(usize, T) + Sync),
    count: usize,
    threads: usize,
}

impl<T> ProducerCallback<T> for Pass<'_, T> {
    type Output = ();

    fn callback<P: Producer<Item = T>>(self, mut items: P) {
        let Self { task, count, threads } = self;
        if threads <= 1 {
            return items.into_iter().enumerate().for_each(|(index, item)| task(index, item));
        }
        let mut shares = SmallVec::<[CachePadded<Share<P>>; 4]>::new();
        for thread in 0..threads {
            let (indices, own) = (thread * count / threads..(thread + 1) * count / threads, items);
            let (own, rest) = own.split_at(indices.len());
            shares.push(CachePadded::new(Share(Mutex::new(Some((indices, own))))));
            items = rest;
        }
        let work_through = |share: usize, end| {
            while let Some((index, item)) = shares[share % threads].take(end) {
                task(index, item);
            }
        };
        team::share(&|own| {
            work_through(own, End::Front);
            let others = (own + 1..own + threads).take(if own == 0 { threads } else { NEIGHBOURS });
            others.for_each(|share| work_through(share, End::Back));
        });
    }
}

/// The items that no thread has taken yet, with their indices.
struct Share<P>(Mutex<Option<(Range<usize>, P)>>);

#[derive(Clone, Copy)]
enum End {
    Front,
    Back,
}

impl<P: Producer> Share<P> {
    fn take(&self, end: End) -> Option<(usize, P::Item)> {
        let mut share = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut indices, items) = share.take()?;
        let (index, (taken, rest)) = match end {
            End::Front => (indices.next()?, items.split_at(1)),
            End::Back => {
                let (index, (rest, taken)) = (indices.next_back()?, items.split_at(indices.len()));
                (index, (taken, rest))
            }
        };
        *share = Some((indices, rest));
        drop(share);
        Some((index, taken.into_iter().next()?))
    }
}
