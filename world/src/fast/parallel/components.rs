//! Runs rules that change two bots at once, in a fixed order and yet in parallel.
//!
//! Bots that no chain of links connects cannot affect each other. So a lock-free union-find sorts the links into
//! connected components. Each task takes whole components, and goes through their links in order. The result is that
//! of one thread going through all links in order. A single huge component is one thread's work, which
//! [`Rounds`](super::Rounds) can avoid.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;
use darwinjit_runtime::prefetch;
use smallvec::SmallVec;

use super::{BLOCK, Blocks, Mailboxes, PerShard, Sharded, Slot, for_each, for_each_if};

/// With fewer links than this, sorting them into components costs more than it saves.
const WORTH_SHARING: usize = 48;
/// A thread that works alone sorts them only if there are so many that their items would not stay in the cache.
const WORTH_SORTING_ALONE: usize = 2048;
/// With fewer, one thread does that sorting sooner than several.
const WORTH_SORTING_TOGETHER: usize = 200;
/// A task takes whole components of about so many links at a time, whose items then stay in the cache.
const CHUNK: usize = 128;
/// How many links ahead of its work a task prefetches.
const AHEAD: usize = 3;

/// Two bots that a rule may change together.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// Links are handled in this order, which must come from ids and be unique.
    pub order: (u64, u64),
    pub from: Slot,
    pub to: Slot,
}

/// The scratch space for finding components, which is kept from one run to the next.
#[derive(Default)]
pub(crate) struct Components {
    forest: Forest,
    /// With the roots of their components.
    routed: Mailboxes<(Slot, Link)>,
    queues: PerShard<Queue>,
    addresses: Addresses,
}

#[derive(Default)]
struct Queue {
    waiting: Vec<(Slot, Link)>,
    chunk: Vec<Link>,
}

impl Components {
    /// Gives each task some whole components.
    pub fn run<T: Send>(
        &mut self,
        items: &mut PerShard<Blocks<T>>,
        links: &Sharded<Link>,
        task: impl Fn(&mut Members<'_, T>) + Sync,
    ) {
        let lists: SmallVec<[&[Link]; 32]> = links.iter().map(Vec::as_slice).collect();
        self.run_lists(items, &lists, task);
    }

    pub(super) fn run_lists<T: Send>(
        &mut self,
        items: &mut PerShard<Blocks<T>>,
        links: &[&[Link]],
        task: impl Fn(&mut Members<'_, T>) + Sync,
    ) {
        let (count, total): (usize, usize) = (items.count(), links.iter().map(|links| links.len()).sum());
        if total == 0 {
            return;
        }
        let Self { forest, routed, queues, addresses } = self;
        addresses.note(items);
        let addresses = &*addresses;
        let work_through = |queue: &mut Vec<Link>| {
            queue.sort_unstable_by_key(|link| u128::from(link.order.0) << 64 | u128::from(link.order.1));
            task(&mut Members { addresses, links: queue, items: PhantomData });
            queue.clear();
        };

        let queues = queues.shards(count);
        let least = if rayon::current_num_threads() > 1 { WORTH_SHARING } else { WORTH_SORTING_ALONE };
        if count == 1 || total < least {
            let all = &mut queues[0].chunk;
            links.iter().for_each(|links| all.extend_from_slice(links));
            return work_through(all);
        }
        forest.clear(&addresses.shards);
        let (forest, is_many) = (&*forest, total > WORTH_SORTING_TOGETHER);
        for_each_if(is_many, links, |_, links| forest.join_all(links));
        for_each_if(is_many, (links, routed.outboxes(links.len())), |_, (links, outbox)| {
            outbox.reset(count);
            for link in *links {
                let root = forest.root(link.from);
                outbox.send(root.shard(), (root, *link));
            }
        });
        for_each(queues, |shard, queue: &mut CachePadded<Queue>| {
            let Queue { waiting, chunk } = &mut **queue;
            routed.bundles(shard).for_each(|bundle| waiting.extend_from_slice(bundle));
            if waiting.len() > 2 * CHUNK {
                waiting.sort_unstable_by_key(|&(root, _)| root);
                for component in waiting.chunk_by(|a, b| a.0 == b.0) {
                    chunk.extend(component.iter().map(|&(_, link)| link));
                    if chunk.len() >= CHUNK {
                        work_through(chunk);
                    }
                }
                waiting.clear();
            }
            chunk.extend(waiting.drain(..).map(|(_, link)| link));
            work_through(chunk);
        });
    }
}

/// The items that one task may change: those that its links connect.
pub(crate) struct Members<'a, T> {
    addresses: &'a Addresses,
    /// In order.
    links: &'a [Link],
    items: PhantomData<&'a mut T>,
}

impl<'a, T> Members<'a, T> {
    pub fn links(&self) -> &'a [Link] {
        self.links
    }

    /// Calls `fetch` on the two items of a link a little after the one at this place.
    #[inline(always)]
    pub fn fetch_ahead(&self, place: usize, fetch: impl Fn(*const T)) {
        if let Some(later) = self.links.get(place + AHEAD) {
            fetch(self.addresses.of(later.from));
            fetch(self.addresses.of(later.to));
        }
    }

    /// The two items of the link at this place.
    #[inline(always)]
    pub fn linked(&mut self, place: usize) -> (&mut T, &mut T) {
        let Link { from, to, .. } = self.links[place];
        assert_ne!(from, to);
        // SAFETY: `run` borrows all items exclusively, and the two slots differ and are in bounds. No other task can
        // reach them, since all links of a component go to one task. `&mut self` keeps this task's uses apart.
        unsafe { (&mut *self.addresses.of(from), &mut *self.addresses.of(to)) }
    }
}

/// Where the items lie in memory.
#[derive(Default)]
struct Addresses {
    shards: Vec<Extent>,
    blocks: Vec<*mut ()>,
}

/// A shard's first place in the list of blocks, and its number of items.
struct Extent {
    first_block: usize,
    len: usize,
}

// SAFETY: the pointers are only followed by `Members`, during the `run` that noted them, and for items that are `Send`.
unsafe impl Send for Addresses {}
// SAFETY: as above.
unsafe impl Sync for Addresses {}

impl Addresses {
    fn note<T>(&mut self, items: &mut PerShard<Blocks<T>>) {
        self.shards.clear();
        self.blocks.clear();
        for shard in items.all_mut() {
            self.shards.push(Extent { first_block: self.blocks.len(), len: shard.len() });
            self.blocks.extend(shard.blocks_mut().map(|(block, _)| block.as_mut_ptr().cast()));
        }
    }

    #[inline(always)]
    fn of<T>(&self, slot: Slot) -> *mut T {
        let (shard, index) = (&self.shards[slot.shard()], slot.index());
        assert!(index < shard.len);
        self.blocks[shard.first_block + index / BLOCK].cast::<T>().wrapping_add(index % BLOCK)
    }
}

/// A union-find forest. An entry is an epoch in its high half and a parent in its low half; one from an earlier
/// epoch counts as a root, so clearing is free. A parent is always a lower slot, which rules out cycles.
#[derive(Default)]
struct Forest {
    entries: Sharded<AtomicU64>,
    epoch: u32,
}

impl Forest {
    fn clear(&mut self, shards: &[Extent]) {
        self.epoch = self.epoch.checked_add(1).unwrap_or_else(|| {
            self.entries = Sharded::default();
            1
        });
        for (entries, shard) in self.entries.shards(shards.len()).iter_mut().zip(shards) {
            entries.resize_with(shard.len, AtomicU64::default);
        }
    }

    #[inline]
    fn entry(&self, parent: Slot) -> u64 {
        u64::from(self.epoch) << 32 | u64::from(parent.to_bits())
    }

    #[inline]
    fn parent(&self, entry: u64) -> Option<Slot> {
        (entry >> 32 == u64::from(self.epoch)).then(|| Slot::from_bits(entry as u32))
    }

    #[inline]
    fn root(&self, mut slot: Slot) -> Slot {
        while let Some(parent) = self.parent(self.entries[slot].load(Relaxed)) {
            let Some(grandparent) = self.parent(self.entries[parent].load(Relaxed)) else { return parent };
            // Halving the path is safe in a race: an ancestor stays an ancestor, and only roots are ever joined.
            self.entries[slot].store(self.entry(grandparent), Relaxed);
            slot = grandparent;
        }
        slot
    }

    /// Each join waits for all that came before it, so its entries are fetched well ahead.
    fn join_all(&self, links: &[Link]) {
        for links in links.chunks(CHUNK) {
            links.iter().flat_map(|link| [link.from, link.to]).for_each(|slot| prefetch(&self.entries[slot]));
            links.iter().for_each(|link| self.join(link.from, link.to));
        }
    }

    fn join(&self, mut a: Slot, mut b: Slot) {
        loop {
            (a, b) = (self.root(a), self.root(b));
            if a == b {
                return;
            }
            let higher = &self.entries[a.max(b)];
            let seen = higher.load(Relaxed);
            if self.parent(seen).is_none()
                && higher.compare_exchange(seen, self.entry(a.min(b)), Relaxed, Relaxed).is_ok()
            {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use darwinjit_runtime::mix;

    use super::*;
    use crate::fast::parallel::Rounds;

    /// An order-sensitive rule gives, in components and in rounds, what it gives on one list.
    #[test]
    fn components_agree_with_one_pass_in_order() {
        let slot = |n: u64| Slot::new(n as usize % 8, n as usize / 8 % 300);
        let rule = |a: u64, b: u64| (mix(a, b), mix(b, !a));
        let numbered = || {
            let mut items = PerShard::<Blocks<u64>>::default();
            items
                .shards(8)
                .iter_mut()
                .zip(0..)
                .for_each(|(shard, n)| shard.extend((0..300).map(|i| n * 300 + i)));
            items
        };
        let (mut components, mut in_rounds) = (Components::default(), Rounds::default());
        for (total, rounds) in [(10, 1), (10, 30), (500, 1), (700, 1), (3000, 1), (3000, 2), (9000, 17)] {
            let (mut expected, mut items, mut links) = (numbered(), numbered(), Sharded::<Link>::default());
            for n in 0..total {
                let (from, to) = (slot(mix(total, n)), slot(mix(!total, n)));
                if from != to {
                    (expected[from], expected[to]) = rule(expected[from], expected[to]);
                    links.shards(8)[n as usize % 8].push(Link { order: (n / 3, n % 3), from, to });
                }
            }
            let task = |members: &mut Members<u64>| {
                for place in 0..members.links().len() {
                    let (a, b) = members.linked(place);
                    (*a, *b) = rule(*a, *b);
                }
            };
            match rounds {
                1 => components.run(&mut items, &links, task),
                _ => in_rounds.run(&mut items, &links, rounds, task),
            }
            assert!(items.items().eq(expected.items()), "{total} links in {rounds} rounds");
        }
    }
}
