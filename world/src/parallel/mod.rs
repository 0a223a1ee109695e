//! How work is shared out. Nothing here knows a rule of the world.
//!
//! Bots live in *shards*, each a compact patch of the field, and a pass gives every shard to one task. What has
//! to cross between shards travels by [`Post`], or runs in [`Groups`]. The number of shards follows the number of
//! threads, so no result may depend on which shard holds a bot, or where in it.

mod fan;
mod groups;
mod post;
mod sharded;
mod spells;
mod standby;

pub(crate) use self::fan::{Start, as_shared, fan_out, fan_out_from, fan_out_if, measure_shared};
pub(crate) use self::groups::{Groups, Link, Members};
pub(crate) use self::post::{Outbox, Post};
pub(crate) use self::sharded::{Apart, PerShard, Sharded, Slot};
pub(crate) use self::spells::Spells;
pub(crate) use self::standby::with_standby;

/// One thread is through with so few bots before another has heard of them.
pub(crate) const FEW: usize = 24;

/// Lets the listed items read all the others and then change themselves, in two passes, so that none sees what
/// another has changed. Each task makes itself a `reader`, and `notes` carries what that found over to `write`.
pub(crate) fn consult<T: Send + Sync, N: Send + Sync, R: FnMut(&T, &Sharded<T>) -> Option<N>>(
    items: &mut Sharded<T>,
    listed: &Sharded<Slot>,
    notes: &mut Sharded<(Slot, N)>,
    reader: impl Fn() -> R + Sync,
    write: impl Fn(&mut T, &N) + Sync,
) {
    let count = listed.total();
    if count == 0 {
        return;
    }
    let all = &*items;
    fan_out_if(count > FEW, (listed.all(), notes.shards(all.count())), |_, (listed, notes)| {
        let mut read = reader();
        notes.clear();
        notes.extend(listed.iter().filter_map(|&slot| Some((slot, read(&all[slot], all)?))));
    });
    if notes.any() {
        fan_out_if(count > FEW, (items.all_mut(), notes.all()), |_, (items, notes)| {
            notes.iter().for_each(|(slot, note)| write(&mut items[slot.index()], note));
        });
    }
}
