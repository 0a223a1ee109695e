//! A table of living values, found by their content. It keeps none of them alive.

use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex, Weak};

use crossbeam_utils::CachePadded;
use hashbrown::HashTable;

use crate::lock;

const SHARDS: usize = 64;

/// In shards, so that births on many threads seldom meet. A value must [`forget`](Self::forget) itself as it dies.
pub(crate) struct Table<T> {
    hasher: hashbrown::DefaultHashBuilder,
    shards: [Shard<T>; SHARDS],
}

type Shard<T> = CachePadded<Mutex<Entries<T>>>;

/// Each value with its hash.
type Entries<T> = HashTable<(u64, Weak<T>)>;

impl<T> Table<T> {
    pub(crate) fn new() -> Table<T> {
        Table { hasher: Default::default(), shards: std::array::from_fn(|_| Shard::default()) }
    }

    pub(crate) fn hash(&self, content: impl Hash) -> u64 {
        self.hasher.hash_one(content)
    }

    /// The living value with this hash that `is_wanted`.
    pub(crate) fn find(&self, hash: u64, is_wanted: impl Fn(&T) -> bool) -> Option<Arc<T>> {
        // Declared before the guard, to be dropped after it: a value that dies locks its shard.
        let mut others = Vec::new();
        let shard = lock(self.shard(hash));
        search(&shard, hash, is_wanted, &mut others)
    }

    /// Adds a value, unless another thread has added the same meanwhile. Gives the one that is in the table.
    pub(crate) fn add(&self, hash: u64, value: &Arc<T>, is_same: impl Fn(&T) -> bool) -> Arc<T> {
        let mut others = Vec::new();
        let mut shard = lock(self.shard(hash));
        search(&shard, hash, is_same, &mut others).unwrap_or_else(|| {
            shard.insert_unique(hash, (hash, Arc::downgrade(value)), |&(hash, _)| hash);
            value.clone()
        })
    }

    pub(crate) fn forget(&self, hash: u64, value: &T) {
        let mut shard = lock(self.shard(hash));
        if let Ok(entry) = shard.find_entry(hash, |(_, known)| std::ptr::eq(known.as_ptr(), value)) {
            entry.remove();
        }
    }

    /// The table itself uses the lowest and the highest bits of a hash.
    fn shard(&self, hash: u64) -> &Shard<T> {
        &self.shards[(hash >> 32) as usize % SHARDS]
    }
}

/// Leaves the values that only share the hash in `others`.
fn search<T>(
    entries: &Entries<T>,
    hash: u64,
    is_wanted: impl Fn(&T) -> bool,
    others: &mut Vec<Arc<T>>,
) -> Option<Arc<T>> {
    let candidates = entries.iter_hash(hash).filter(|(other, _)| *other == hash);
    for known in candidates.filter_map(|(_, value)| value.upgrade()) {
        if is_wanted(&known) {
            return Some(known);
        }
        others.push(known);
    }
    None
}
