//! Interned genomes: equal DNA is one list of segments, which is freed with its last carrier.

use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use darwinjit_compiler::unstable::layout::{FREE_CELLS, NAMED_SLOTS};
use darwinjit_compiler::unstable::segment::are_same;
use darwinjit_compiler::unstable::tools::{Keep, simplify};
use darwinjit_compiler::{Cell, CellSet, Dna, Effects};

use crate::Engine;
use crate::memory::LINE_SLOTS;
use crate::prefetch::{prefetch, prefetch_lines};
use crate::runtime::Shared;
use crate::segment::{self, Segment, Segments};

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
    pub(crate) markers: u16,
    /// One bit for each of the first segments that had no machine code when the genome arose, and so is rare, and
    /// [`NOT_YET_NATIVE`]. A run that is wholly machine code clears them all.
    pub(crate) rare: AtomicU32,
    /// The reference has none.
    pub(crate) segments: Segments,
    id: GenomeId,
    effects: Option<Effects>,
    pub(crate) dna: Dna,
    hash: u64,
    effective_tokens: OnceLock<u32>,
}

/// Set until the genome has had a run wholly in machine code, which the statistics count.
const NOT_YET_NATIVE: u32 = 1 << 31;

/// The living genome with this DNA, or a new one. That is made sooner from one that it is much like.
pub(crate) fn intern(dna: Dna, like: Option<&Genome>, owner: &Arc<Shared>) -> Genome {
    let (table, counters) = (&owner.genomes, &owner.counters);
    let hash = table.hash(&dna);
    if let Some(known) = table.find(hash, |known| are_same(known.dna.tokens(), dna.tokens())) {
        return Genome(known);
    }
    let is_compiled = owner.engine != Engine::Reference;
    let like =
        like.filter(|like| Arc::ptr_eq(&like.0.owner, owner)).map(|like| (like.dna(), &like.0.segments[..]));
    let segments = if is_compiled { segment::link(&dna, like, owner) } else { Segments::new() };
    let effects = is_compiled.then(|| Effects::of_all(segments.iter().map(|segment| &segment.effects)));
    let rare =
        (0..NOT_YET_NATIVE.ilog2()).zip(&segments).filter(|(_, segment)| segment.native.entry().is_null());
    let genome = Arc::new(Interned {
        owner: owner.clone(),
        free_use: effects.as_ref().map(FreeUse::of).unwrap_or_default(),
        markers: segments.iter().map(|segment| segment.bytecode.markers()).sum(),
        rare: AtomicU32::new(rare.fold(NOT_YET_NATIVE, |bits, (place, _)| bits | 1 << place)),
        segments,
        id: GenomeId(counters.genomes_seen.next()),
        effects,
        dna,
        hash,
        effective_tokens: OnceLock::new(),
    });
    Genome(table.add(hash, &genome, |known| known.dna == genome.dna))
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

    /// Starts to fetch the list of its segments. This is the first of three steps that bring a rare genome into
    /// the cache, each of which reads what the one before has fetched.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_handle(&self) {
        prefetch_lines(std::slice::from_ref(&*self.0), 3);
    }

    /// The second step.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_segments(&self) {
        self.rare_segments().for_each(|segment| prefetch(segment));
    }

    /// The third step.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_code(&self) {
        for Segment { bytecode, .. } in self.rare_segments() {
            (0..4).for_each(|line| prefetch(bytecode.charges().wrapping_byte_add(64 * line)));
        }
    }

    #[inline]
    fn rare_segments(&self) -> impl Iterator<Item = &Segment> {
        let mut rare = self.0.rare.load(Ordering::Relaxed) & !NOT_YET_NATIVE;
        std::iter::from_fn(move || {
            let place = (rare != 0).then(|| rare.trailing_zeros())?;
            rare &= rare - 1;
            Some(&*self.0.segments[place as usize])
        })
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
        self.owner.genomes.forget(self.hash, self);
        self.owner.counters.genomes_dead.add(1);
    }
}
