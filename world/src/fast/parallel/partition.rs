//! How many shards a world has, and how large each is meant to be.
//!
//! Every task costs some time besides its work, so shards should be few. But at the end of a pass the threads wait for the
//! last task, so that should be short. The shards of each thread therefore shrink from the first to the last, as in guided
//! self-scheduling. With two threads and five shards each, they hold 41%, 26%, 16%, 10% and 6% of a thread's bots.
//!
//! The more threads there are, the more equal the shards. Each thread then has a small patch of the field, whose bots may all
//! be costly, and the other threads can help it only with whole shards.

use super::Slot;

#[derive(Clone, Copy)]
pub(crate) struct Partition {
    pub shards: usize,
    threads: usize,
}

impl Partition {
    /// A partition into this many shards, for the threads of the current rayon pool.
    pub fn new(shards: usize) -> Self {
        Self { shards, threads: rayon::current_num_threads() }
    }

    /// The partition that suits this many bots. Every shard has a mailbox for every other, so a large world gets no more
    /// shards than it needs.
    pub fn of(bots: usize) -> Self {
        let threads = rayon::current_num_threads();
        // A thread gets up to 5 shards of at least 128 bots on average, or up to 16 of at least 768.
        let counts = [(128, 5), (768, 16)].map(|(least, most)| (bots / least).min(most * threads));
        let for_threads = if threads == 1 { 1 } else { counts.into_iter().fold(1, usize::max) };
        let wanted = for_threads.max((bots / 3072).min(64));
        let wanted = if wanted > threads { wanted - wanted % threads } else { wanted };
        Self { shards: wanted.max(bots / (Slot::MAX_INDEX / 64) + 1).min(Slot::MAX_SHARDS), threads }
    }

    /// How many of a world's `bots` belong in the shards before `shard`.
    pub fn start(self, shard: usize, bots: usize) -> usize {
        let Self { shards, threads } = self;
        if threads == 1 || !shards.is_multiple_of(threads) {
            return shard * bots / shards;
        }
        let each = shards / threads;
        // Each of a thread's shards is this factor times as large as the one before.
        let shrinking = 1.0 - 3.0 / (each + threads + 1) as f64;
        let held_by = |first_shards: usize| 1.0 - shrinking.powi(first_shards as i32);
        let shares = (shard / each) as f64 + held_by(shard % each) / held_by(each);
        (shares * bots as f64 / threads as f64) as usize
    }

    /// Whether shards of these sizes will do. None may exceed its intended size by more than a third of the average size.
    pub fn tolerates(self, sizes: impl Iterator<Item = usize> + Clone) -> bool {
        let bots = sizes.clone().sum();
        let meant = |shard| self.start(shard + 1, bots) - self.start(shard, bots);
        sizes.enumerate().all(|(shard, size)| size <= meant(shard) + bots / (3 * self.shards))
    }
}

#[cfg(test)]
mod tests {
    use rayon::ThreadPoolBuilder;

    use super::*;

    fn sizes(partition: Partition, bots: usize) -> Vec<usize> {
        let size = |shard| partition.start(shard + 1, bots) - partition.start(shard, bots);
        (0..partition.shards).map(size).collect()
    }

    #[test]
    fn the_shards_of_each_thread_shrink() {
        assert_eq!(sizes(Partition { shards: 10, threads: 2 }, 2000), [414, 259, 162, 101, 64].repeat(2));
        assert_eq!(sizes(Partition { shards: 3, threads: 1 }, 900), [300; 3]);
        assert_eq!(sizes(Partition { shards: 3, threads: 8 }, 900), [300; 3]);
    }

    #[test]
    fn every_bot_has_a_shard_and_no_shard_is_empty_or_near_its_limit() {
        for threads in [1, 2, 3, 8, 64] {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            for bots in [1, 127, 256, 1000, 3801, 99_999, 1_000_000, 50_000_000] {
                let partition = pool.install(|| Partition::of(bots));
                let sizes = sizes(partition, bots);
                assert_eq!((partition.start(0, bots), sizes.iter().sum::<usize>()), (0, bots));
                assert!(sizes.iter().all(|size| (1..Slot::MAX_INDEX / 16).contains(size)), "{sizes:?}");
                assert!(partition.tolerates(sizes.into_iter()));
            }
        }
    }

    #[test]
    fn a_shard_that_has_swollen_calls_for_new_borders() {
        let partition = Partition { shards: 4, threads: 2 };
        assert!(partition.tolerates([700, 300, 650, 350].into_iter()));
        assert!(!partition.tolerates([500; 4].into_iter()));
    }
}
