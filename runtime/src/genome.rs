//! Interned genomes: equal DNA is compiled once, and its code is freed with its last carrier.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::layout::{FREE_CELLS, NAMED_SLOTS};
use darwinjit_compiler::unstable::native::MachineCode;
use darwinjit_compiler::unstable::tools::{Keep, simplify};
use darwinjit_compiler::{Cell, CellSet, Dna, Effects};
use hashbrown::HashTable;

use crate::lock;
use crate::memory::LINE_SLOTS;
use crate::native::CodeSlot;
use crate::prefetch::prefetch_lines;
use crate::runtime::Shared;
use crate::tiering::Heat;

/// DNA that is ready to run. Clones share one compiled form, and compare equal by identity.
#[derive(Clone)]
pub struct Genome(pub(crate) Arc<Interned>);

/// Tells the genomes of one runtime apart, so that runs can be grouped.
///
/// It depends on the timing of threads, so it must never decide anything in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GenomeId(u64);

/// What every run reads comes first. The alignment keeps it off the line of the reference counts, which
/// births write.
#[repr(C, align(64))]
pub(crate) struct Interned {
    pub(crate) owner: Arc<Shared>,
    pub(crate) free_use: FreeUse,
    pub(crate) bytecode: Option<Bytecode>,
    pub(crate) native: CodeSlot,
    id: GenomeId,
    effects: Option<Effects>,
    pub(crate) dna: Dna,
    hash: u64,
    pub(crate) heat: Heat,
    effective_tokens: OnceLock<u32>,
}

/// What an engine makes of new DNA at once. The reference makes nothing.
#[derive(Default)]
pub(crate) struct Prepared {
    pub(crate) bytecode: Option<Bytecode>,
    pub(crate) effects: Option<Effects>,
    pub(crate) machine_code: Option<MachineCode>,
}

/// What a genome does with the free bank.
#[derive(Clone, Copy, Default)]
pub(crate) struct FreeUse {
    /// One bit for each cache line that is worth fetching ahead of a run.
    lines: u32,
    pub(crate) writes: bool,
}

impl FreeUse {
    fn of(effects: &Effects) -> FreeUse {
        /// More cells than this come of a computed address, which touches just one of them.
        const MOST_CELLS: usize = 64;
        let line = |cell: Cell| 1 << ((cell.slot() - NAMED_SLOTS) / LINE_SLOTS);
        let lines = |cells: &CellSet| {
            let free = cells.intersection(&FREE_CELLS);
            let mut cells = free.iter();
            let lines = cells.by_ref().take(MOST_CELLS).fold(0, |lines, cell| lines | line(cell));
            (if cells.next().is_none() { lines } else { 0 }, lines != 0)
        };
        let ((read, _), (written, writes)) = (lines(effects.reads()), lines(effects.writes()));
        FreeUse { lines: read | written, writes }
    }
}

impl Genome {
    /// How many tokens are left of it without its junk. It is worked out once, when it is first asked for.
    #[doc(hidden)]
    pub fn effective_tokens(&self) -> usize {
        *self
            .0
            .effective_tokens
            .get_or_init(|| simplify(self.dna(), Keep::default()).dna().tokens().len() as u32)
            as usize
    }

    /// The tokens.
    #[inline]
    pub fn dna(&self) -> &Dna {
        &self.0.dna
    }

    /// The cells that a run can read and write. [`Engine::Reference`](crate::Engine::Reference) does not
    /// know.
    #[inline]
    pub fn effects(&self) -> Option<&Effects> {
        self.0.effects.as_ref()
    }

    /// A key to group runs by.
    #[inline]
    pub fn id(&self) -> GenomeId {
        self.0.id
    }

    /// Starts to fetch what [`prefetch`](Self::prefetch) and a run read first.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_handle(&self) {
        crate::prefetch(Arc::as_ptr(&self.0));
    }

    /// Starts to fetch the beginning of the genome's bytecode, unless it has machine code.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch(&self) {
        if let Some(bytecode) = self.0.bytecode.as_ref().filter(|_| self.0.native.entry().is_null()) {
            prefetch_lines(bytecode.instructions(), 2);
            prefetch_lines(bytecode.charges(), 1);
        }
    }

    /// One bit for each cache line of the free bank that a run touches.
    #[inline]
    pub(crate) fn free_lines(&self) -> u32 {
        self.0.free_use.lines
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
struct Shard(Mutex<Entries>);

/// Each genome with its hash.
type Entries = HashTable<(u64, Weak<Interned>)>;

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
        // Declared before the guards, to be dropped after them: a genome that dies locks its shard.
        let mut collisions = Vec::new();
        let mut find = |shard: &Entries| {
            let candidates = shard.iter_hash(hash).filter(|(other, _)| *other == hash);
            for known in candidates.filter_map(|(_, genome)| genome.upgrade()) {
                if known.dna == dna {
                    return Some(Genome(known));
                }
                collisions.push(known);
            }
            None
        };
        if let Some(known) = find(&lock(&self.shard(hash).0)) {
            return known;
        }
        // No lock is held while compiling. Should two threads race with the same DNA, one's work is thrown
        // away.
        let Prepared { bytecode, effects, machine_code } = owner.prepare(&dna);
        let mut shard = lock(&self.shard(hash).0);
        if let Some(known) = find(&shard) {
            return known;
        }
        let genome = Arc::new(Interned {
            id: GenomeId(self.seen.fetch_add(1, Ordering::Relaxed)),
            owner: owner.clone(),
            free_use: effects.as_ref().map(FreeUse::of).unwrap_or_default(),
            bytecode,
            native: CodeSlot::default(),
            effects,
            dna,
            hash,
            heat: Heat::default(),
            effective_tokens: OnceLock::new(),
        });
        if let Some(machine_code) = machine_code {
            owner.submit(&genome, machine_code);
        }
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
