//! A list split into shards, and the address of an item in it.

use std::ops::{Index, IndexMut};

use crossbeam_utils::CachePadded;

/// Where a bot is stored. It holds until the next rebalancing, and is not reused before that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(u32);

impl Default for Slot {
    fn default() -> Self {
        Self::NONE
    }
}

impl Slot {
    const INDEX_BITS: u32 = 22;
    /// One less than would fit, which keeps `NONE` free.
    pub const MAX_SHARDS: usize = (1 << (32 - Self::INDEX_BITS)) - 1;
    pub const MAX_INDEX: usize = (1 << Self::INDEX_BITS) - 1;
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn new(shard: usize, index: usize) -> Self {
        debug_assert!(shard < Self::MAX_SHARDS && index <= Self::MAX_INDEX);
        Self(((shard << Self::INDEX_BITS) | index) as u32)
    }

    #[inline]
    pub fn shard(self) -> usize {
        (self.0 >> Self::INDEX_BITS) as usize
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize & Self::MAX_INDEX
    }

    #[inline]
    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    #[inline]
    pub fn to_bits(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// One value for each shard, each in cache lines of its own, so that two tasks never write to one line.
#[derive(Debug)]
pub(crate) struct PerShard<T>(Vec<CachePadded<T>>);

/// One list for each shard. A [`Slot`] indexes an item.
pub(crate) type Sharded<T> = PerShard<Vec<T>>;

impl<T> Default for PerShard<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Default> PerShard<T> {
    /// The values, made up or cut down to `count` of them. Those that stay keep their contents.
    pub fn shards(&mut self, count: usize) -> &mut [CachePadded<T>] {
        self.0.resize_with(count, CachePadded::default);
        &mut self.0
    }
}

impl<T> PerShard<T> {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn all(&self) -> &[CachePadded<T>] {
        &self.0
    }

    pub fn all_mut(&mut self) -> &mut [CachePadded<T>] {
        &mut self.0
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.iter().map(|value| &**value)
    }
}

impl<T> Sharded<T> {
    #[cfg(test)]
    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.iter().flatten()
    }

    /// Takes all items out, and keeps the lists' capacity.
    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        self.0.iter_mut().flat_map(|shard| shard.drain(..))
    }

    pub fn total(&self) -> usize {
        self.iter().map(Vec::len).sum()
    }

    pub fn any(&self) -> bool {
        self.iter().any(|shard| !shard.is_empty())
    }
}

impl<T> Index<Slot> for Sharded<T> {
    type Output = T;
    #[inline]
    fn index(&self, slot: Slot) -> &T {
        &self.0[slot.shard()][slot.index()]
    }
}

impl<T> IndexMut<Slot> for Sharded<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.0[slot.shard()][slot.index()]
    }
}
