//! A list that grows and shrinks in blocks of one size.
//!
//! A `Vec` of bots or shots would copy them all whenever it grew, and leave a hole in the heap that nothing else fits. Any block
//! fits where another has been, so a world needs little more memory than its bots fill.

use std::ops::{Index, IndexMut};

use darwinjit_runtime::prefetch_whole;

use super::{PerShard, Slot};

/// The items in a block. That many bots stay in a core's own cache while a pass goes over them several times, and they
/// nearly fill one of the sizes that allocators round up to.
pub(crate) const BLOCK: usize = 192;
/// A list keeps a spare block only if its items have at most this many bytes. Shots do, and bots do not.
const LARGEST_SPARED: usize = 256;

/// Every block but the last is full, and none is empty.
pub(crate) struct Blocks<T> {
    blocks: Vec<Vec<T>>,
    len: usize,
    /// The block that was emptied last, unless it is large. A list of shots shrinks and grows again in every cycle.
    spare: Vec<T>,
}

impl<T> Default for Blocks<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), len: 0, spare: Vec::new() }
    }
}

impl<T> Blocks<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> &mut T {
        if self.blocks.last().is_none_or(|block| block.len() == BLOCK) {
            self.add_block();
        }
        self.len += 1;
        self.blocks.last_mut().expect("there is a block with room").push_mut(item)
    }

    /// The first block starts small, since many lists stay short, as in a run of a thousand small islands.
    #[cold]
    fn add_block(&mut self) {
        let mut block = std::mem::take(&mut self.spare);
        block.reserve_exact(if self.len == 0 { BLOCK / 32 } else { BLOCK });
        self.blocks.push(block);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        (self.len > 0).then(|| self.swap_remove(self.len - 1))
    }

    /// Takes an item out, and puts the last one in its place.
    #[inline(always)]
    pub fn swap_remove(&mut self, index: usize) -> T {
        let item = match &mut self.blocks[index / BLOCK..] {
            [own, .., last] => std::mem::replace(&mut own[index % BLOCK], last.swap_remove(last.len() - 1)),
            own => own[0].swap_remove(index % BLOCK),
        };
        self.len -= 1;
        if self.len.is_multiple_of(BLOCK) {
            self.retire_block();
        }
        item
    }

    #[cold]
    fn retire_block(&mut self) {
        self.spare = self.blocks.pop().filter(|_| size_of::<T>() <= LARGEST_SPARED).unwrap_or_default();
    }

    #[inline]
    fn swap(&mut self, a: usize, b: usize) {
        match self.blocks.get_disjoint_mut([a / BLOCK, b / BLOCK]) {
            Ok([first, second]) => std::mem::swap(&mut first[a % BLOCK], &mut second[b % BLOCK]),
            Err(_) => self.blocks[a / BLOCK].swap(a % BLOCK, b % BLOCK),
        }
    }

    /// Sorts with at most one swap for each item.
    pub fn sort_by_key(&mut self, key: impl Fn(&T) -> u64) {
        let mut order: Vec<(u64, usize)> = self.iter().map(key).zip(0..).collect();
        order.sort_unstable();
        for start in 0..order.len() {
            let mut place = start;
            while order[place].1 != start {
                let source = std::mem::replace(&mut order[place].1, place);
                prefetch_whole(&self[order[source].1]);
                self.swap(place, source);
                place = source;
            }
            order[place].1 = place;
        }
    }

    /// At most so many items from the `first` on, as far as they lie in one block.
    #[inline]
    pub fn run_mut(&mut self, first: usize, most: usize) -> &mut [T] {
        let rest = &mut self.blocks[first / BLOCK][first % BLOCK..];
        let len = rest.len().min(most);
        &mut rest[..len]
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.blocks.iter().flatten()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.blocks.iter_mut().flatten()
    }

    /// Each block, with the address of the next one for prefetching.
    #[inline]
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = (&mut [T], *const T)> {
        let mut rest = self.blocks.as_mut_slice();
        std::iter::from_fn(move || {
            let block = rest.split_off_first_mut()?;
            let next = rest.first().map_or(block.as_ptr(), Vec::as_ptr);
            Some((block.as_mut_slice(), next))
        })
    }

    /// The same from the last block to the first.
    #[inline]
    pub fn blocks_backwards(&mut self) -> impl Iterator<Item = (&mut [T], *const T)> {
        let mut rest = self.blocks.as_mut_slice();
        std::iter::from_fn(move || {
            let block = rest.split_off_last_mut()?;
            let next = rest.last().map_or(block.as_ptr(), Vec::as_ptr);
            Some((block.as_mut_slice(), next))
        })
    }
}

impl<T> Extend<T> for Blocks<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| _ = self.push(item));
    }
}

/// It frees each block as soon as it has been through it.
impl<T> IntoIterator for Blocks<T> {
    type Item = T;
    type IntoIter = std::iter::Flatten<std::vec::IntoIter<Vec<T>>>;

    fn into_iter(self) -> Self::IntoIter {
        self.blocks.into_iter().flatten()
    }
}

impl<T> Index<usize> for Blocks<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.blocks[index / BLOCK][index % BLOCK]
    }
}

impl<T> IndexMut<usize> for Blocks<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.blocks[index / BLOCK][index % BLOCK]
    }
}

impl<T> PerShard<Blocks<T>> {
    pub fn items(&self) -> impl Iterator<Item = &T> {
        self.iter().flat_map(Blocks::iter)
    }

    pub fn total(&self) -> usize {
        self.iter().map(Blocks::len).sum()
    }

    pub fn any(&self) -> bool {
        self.iter().any(|shard| shard.len > 0)
    }
}

impl<T> Index<Slot> for PerShard<Blocks<T>> {
    type Output = T;
    #[inline(always)]
    fn index(&self, slot: Slot) -> &T {
        &self.all()[slot.shard()][slot.index()]
    }
}

impl<T> IndexMut<Slot> for PerShard<Blocks<T>> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.all_mut()[slot.shard()][slot.index()]
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_runtime::mix;

    use super::*;

    #[test]
    fn a_short_list_takes_little_memory_and_a_full_block_no_more_than_it_needs() {
        let mut list = Blocks::default();
        list.push(0);
        assert!(list.blocks[0].capacity() < BLOCK / 8);
        list.extend(1..BLOCK);
        assert_eq!(list.blocks[0].capacity(), BLOCK);
    }

    #[test]
    fn it_behaves_as_a_vec_does() {
        let (mut blocks, mut plain) = (Blocks::default(), Vec::new());
        for step in 0..6000 {
            // It grows for a thousand steps, and then shrinks.
            let draw = mix(1, step);
            if plain.is_empty() || draw % 8 < [7, 1][step as usize / 1000 % 2] {
                assert_eq!(blocks.push(draw), plain.push_mut(draw));
            } else {
                let index = (draw >> 8) as usize % plain.len();
                assert_eq!(blocks.swap_remove(index), plain.swap_remove(index));
            }
            if step % 300 == 0 {
                blocks.sort_by_key(|&item| item);
                plain.sort_unstable();
            }
            assert!(blocks.len() == plain.len() && blocks.iter().eq(&plain));
        }
    }
}
