//! Interned genomes: equal DNA is compiled once, and its code is freed with its last carrier.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use darwinjit_compiler::{Dna, Effects};
use hashbrown::HashTable;

use crate::lock;
use crate::runtime::Shared;

/// DNA that is ready to run. Clones share one compiled form, and compare equal by identity.
#[derive(Clone)]
pub struct Genome(pub(crate) Arc<Interned>);

/// Tells the genomes of one runtime apart, so that runs can be grouped.
///
/// It depends on the timing of threads, so it must never decide anything in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GenomeId(u64);

pub(crate) struct Interned {
    id: GenomeId,
    pub(crate) owner: Arc<Shared>,
    pub(crate) dna: Dna,
    hash: u64,
}

impl Genome {
    /// The tokens.
    #[inline]
    pub fn dna(&self) -> &Dna {
        &self.0.dna
    }

    /// The cells that a run can read and write. [`Engine::Reference`](crate::Engine::Reference) does not know.
    #[inline]
    pub fn effects(&self) -> Option<&Effects> {
        None
    }

    /// A key to group runs by.
    #[inline]
    pub fn id(&self) -> GenomeId {
        self.0.id
    }

    /// One bit for each cache line of the free bank that a run touches.
    #[inline]
    pub(crate) fn free_lines(&self) -> u32 {
        0
    }
}

impl PartialEq for Genome {
    #[inline]
    fn eq(&self, other: &Genome) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Genome {}

impl fmt::Debug for Genome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Genome").field("id", &self.0.id.0).field("length", &self.dna().length()).finish()
    }
}

impl Drop for Interned {
    fn drop(&mut self) {
        self.owner.genomes.forget(self);
    }
}

const SHARDS: usize = 64;

/// The living genomes of a runtime, in shards so that births on many threads seldom meet.
pub(crate) struct GenomeTable {
    hasher: hashbrown::DefaultHashBuilder,
    shards: [Shard; SHARDS],
    seen: AtomicU64,
    dead: AtomicU64,
}

#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u64, Weak<Interned>)>>);

impl GenomeTable {
    pub(crate) fn new() -> GenomeTable {
        GenomeTable {
            hasher: Default::default(),
            shards: std::array::from_fn(|_| Shard::default()),
            seen: AtomicU64::new(0),
            dead: AtomicU64::new(0),
        }
    }

    /// How many genomes have been interned, and how many of them are alive.
    pub(crate) fn census(&self) -> (u64, u64) {
        let dead = self.dead.load(Ordering::Relaxed);
        let seen = self.seen.load(Ordering::Relaxed);
        (seen, seen.saturating_sub(dead))
    }

    /// The living genome with this DNA, or a new one.
    pub(crate) fn intern(&self, dna: Dna, owner: &Arc<Shared>) -> Genome {
        let hash = self.hasher.hash_one(&dna);
        // Declared before the guard, to be dropped after it: a genome that dies locks its shard.
        let mut collisions = Vec::new();
        let mut shard = lock(&self.shard(hash).0);
        let candidates = shard.iter_hash(hash).filter(|(other, _)| *other == hash);
        for known in candidates.filter_map(|(_, genome)| genome.upgrade()) {
            if known.dna == dna {
                return Genome(known);
            }
            collisions.push(known);
        }
        let id = GenomeId(self.seen.fetch_add(1, Ordering::Relaxed));
        let genome = Arc::new(Interned { id, owner: owner.clone(), dna, hash });
        shard.insert_unique(hash, (hash, Arc::downgrade(&genome)), |&(hash, _)| hash);
        Genome(genome)
    }

    fn forget(&self, genome: &Interned) {
        let mut shard = lock(&self.shard(genome.hash).0);
        if let Ok(entry) = shard.find_entry(genome.hash, |(_, known)| std::ptr::eq(known.as_ptr(), genome)) {
            entry.remove();
        }
        self.dead.fetch_add(1, Ordering::Relaxed);
    }

    /// The table itself uses the lowest and the highest bits of a hash.
    fn shard(&self, hash: u64) -> &Shard {
        &self.shards[(hash >> 32) as usize % SHARDS]
    }
}
