//! Shares work among threads. Nothing here knows a rule of the world.
//!
//! Bots are stored in *shards*, each of which covers a compact patch of the field. A *pass* runs one task for each
//! shard, and ends when all have ended. What has to cross from one shard to another travels through [`Mailboxes`], or
//! runs in [`Components`]. The number of shards follows the number of threads, so no result may depend on which shard
//! holds a bot, or where in it.

mod blocks;
mod components;
mod mailboxes;
mod partition;
mod pass;
mod rounds;
mod sharded;
mod team;

pub(crate) use self::blocks::{BLOCK, Blocks};
pub(crate) use self::components::{Components, Link, Members};
pub(crate) use self::mailboxes::{Mailboxes, Outbox};
pub(crate) use self::partition::Partition;
pub(crate) use self::pass::{as_shared, for_each, for_each_if, measure_shared};
pub(crate) use self::rounds::Rounds;
pub(crate) use self::sharded::{PerShard, Sharded, Slot};
pub(crate) use self::team::with_team;

/// A pass over no more bots than this stays on one thread, which is done before another could begin.
pub(crate) const FEW: usize = 24;

/// Lets the listed items read all the others and then change themselves, in two passes, so that none sees what another
/// has changed. `notes` carries what was read over to `write`.
pub(crate) fn read_then_write<T: Send + Sync, N: Send + Sync>(
    items: &mut PerShard<Blocks<T>>,
    listed: &Sharded<Slot>,
    notes: &mut Sharded<(Slot, N)>,
    read: impl Fn(&T, &PerShard<Blocks<T>>) -> Option<N> + Sync,
    write: impl Fn(&mut T, &N) + Sync,
) {
    let count = listed.total();
    if count == 0 {
        return;
    }
    let all = &*items;
    for_each_if(count > FEW, (listed.all(), notes.shards(all.count())), |_, (listed, notes)| {
        notes.clear();
        notes.extend(listed.iter().filter_map(|&slot| Some((slot, read(&all[slot], all)?))));
    });
    if notes.any() {
        for_each_if(count > FEW, (items.all_mut(), notes.all()), |_, (items, notes)| {
            notes.iter().for_each(|(slot, note)| write(&mut items[slot.index()], note));
        });
    }
}
