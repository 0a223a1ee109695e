//! How work is shared out. Nothing here knows a rule of the world.
//!
//! Bots live in *shards*, each a compact patch of the field, and a pass gives every shard to one task. What has
//! to cross between shards travels by [`Post`], or runs in [`Groups`]. The number of shards follows the number of
//! threads, so no result may depend on which shard holds a bot, or where in it.

mod groups;
mod post;
mod sharded;

use std::cell::Cell;
use std::time::{Duration, Instant};

use rayon::prelude::*;

pub(crate) use self::groups::{Groups, Link, Members};
pub(crate) use self::post::{Outbox, Post};
pub(crate) use self::sharded::{Apart, PerShard, Sharded, Slot};

thread_local! {
    /// While a step is being timed: how long this thread has been inside `fan_out`.
    static SHARED_TIME: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// Runs `task` on every item, each with its index, on the current rayon pool.
pub(crate) fn fan_out<I>(items: I, task: impl Fn(usize, I::Item) + Sync)
where
    I: IntoParallelIterator<Iter: IndexedParallelIterator>,
{
    // Taking the total away keeps another world, whose step this thread may steal meanwhile, from adding to it.
    let timing = SHARED_TIME.take().map(|total| (total, Instant::now()));
    // Erasing the task's type compiles rayon's plumbing once for each kind of item, not once for each pass.
    let task: &(dyn Fn(usize, I::Item) + Sync) = &task;
    each(items.into_par_iter(), task);
    SHARED_TIME.set(timing.map(|(total, start)| total + start.elapsed()));
}

fn each<I: IndexedParallelIterator>(items: I, task: &(dyn Fn(usize, I::Item) + Sync)) {
    items.with_max_len(1).enumerate().for_each(|(index, item)| task(index, item));
}

/// Lets the listed items read all the others and then change themselves, in two passes, so that none sees what
/// another has changed. Each task makes itself a `reader`, and `notes` carries what that found over to `write`.
pub(crate) fn consult<T: Send + Sync, N: Send + Sync, R: FnMut(&T, &Sharded<T>) -> Option<N>>(
    items: &mut Sharded<T>,
    listed: &Sharded<Slot>,
    notes: &mut Sharded<(Slot, N)>,
    reader: impl Fn() -> R + Sync,
    write: impl Fn(&mut T, &N) + Sync,
) {
    if !listed.any() {
        return;
    }
    let all = &*items;
    fan_out((listed.all(), notes.shards(all.count())), |_, (listed, notes)| {
        let mut read = reader();
        notes.clear();
        notes.extend(listed.iter().filter_map(|&slot| Some((slot, read(&all[slot], all)?))));
    });
    if notes.any() {
        fan_out((items.all_mut(), notes.all()), |_, (items, notes)| {
            notes.iter().for_each(|(slot, note)| write(&mut items[slot.index()], note));
        });
    }
}

/// Runs `work`, and tells how much of its time went into tasks that more threads could have shared.
pub(crate) fn measure_shared<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let outer = SHARED_TIME.replace(Some(Duration::ZERO));
    let result = work();
    (result, SHARED_TIME.replace(outer).unwrap_or_default())
}
