//! Interned genomes: equal DNA is one list of segments, which is freed with its last carrier.

use std::borrow::Cow;
use std::fmt;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use darwinjit_compiler::unstable::segment::{DnaFacts, are_same, running};
use darwinjit_compiler::unstable::tools::{Keep, simplify};
use darwinjit_compiler::{Dna, Effects, MAX_TOKENS, Token};

use crate::Engine;
use crate::free_bank::FreeUse;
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
    /// Whether it has had a run wholly in machine code, which the statistics count.
    pub(crate) has_run_native: AtomicBool,
    /// One bit for each of the first segments that [is rare](Segment::is_rare). It may be out of date.
    pub(crate) rare: AtomicU64,
    /// The reference has none.
    pub(crate) segments: Segments,
    id: GenomeId,
    effects: Option<Effects>,
    facts: DnaFacts,
    /// A mutant's tokens are in its segments, most of which it shares. They are put together here only if
    /// [`Genome::dna`] is called.
    dna: OnceLock<Dna>,
    hash: u64,
    effective_tokens: OnceLock<u32>,
}

/// The value of [`Interned::rare`].
pub(crate) fn rare_bits(segments: &[Arc<Segment>]) -> u64 {
    (0..u64::BITS)
        .zip(segments)
        .fold(0, |bits, (place, segment)| bits | u64::from(segment.is_rare()) << place)
}

/// The living genome with this DNA, or a new one. That is made sooner from one that it is much like.
pub(crate) fn intern(dna: Dna, like: Option<&Genome>, owner: &Arc<Shared>) -> Genome {
    let (table, counters) = (&owner.genomes, &owner.counters);
    let hash = table.hash(&dna);
    if let Some(known) = table.find(hash, |known| known.has(dna.tokens())) {
        return Genome(known);
    }
    let is_compiled = owner.engine != Engine::Reference;
    let known =
        like.filter(|like| Arc::ptr_eq(&like.0.owner, owner)).map_or(&[][..], |like| &like.0.segments);
    let segments = if is_compiled { segment::link(running(&dna), known, owner) } else { Segments::new() };
    let effects = is_compiled.then(|| Effects::of_all(segments.iter().map(|segment| &segment.effects)));
    let computes_addresses = segments.iter().any(|segment| segment.computes_addresses);
    let keeps_dna = known.is_empty() || dna.tokens().len() > MAX_TOKENS;
    let genome = Arc::new(Interned {
        owner: owner.clone(),
        free_use: effects
            .as_ref()
            .map(|effects| FreeUse::of(effects, computes_addresses))
            .unwrap_or_default(),
        markers: segments.iter().map(|segment| segment.bytecode.markers()).sum(),
        has_run_native: AtomicBool::new(false),
        rare: AtomicU64::new(rare_bits(&segments)),
        segments,
        id: GenomeId(counters.genomes_seen.next()),
        effects,
        facts: dna.facts(),
        dna: if keeps_dna { dna.clone().into() } else { OnceLock::new() },
        hash,
        effective_tokens: OnceLock::new(),
    });
    Genome(table.add(hash, &genome, |known| known.has(dna.tokens())))
}

impl Interned {
    /// Whether these are its tokens.
    fn has(&self, mut tokens: &[Token]) -> bool {
        if let Some(dna) = self.dna.get() {
            return are_same(dna.tokens(), tokens);
        }
        let mut take =
            |part: &[Token]| tokens.split_off(..part.len()).is_some_and(|next| are_same(next, part));
        self.segments.iter().all(|segment| take(&segment.tokens)) && tokens.is_empty()
    }
}

impl Genome {
    /// How many tokens are left of it without its junk. It is worked out once, when it is first asked for.
    #[doc(hidden)]
    pub fn effective_tokens(&self) -> usize {
        *self
            .0
            .effective_tokens
            .get_or_init(|| simplify(&self.assemble_dna(), Keep::default()).dna().tokens().len() as u32)
            as usize
    }

    /// The tokens.
    #[inline]
    pub fn dna(&self) -> &Dna {
        self.0.dna.get_or_init(|| self.assemble_dna().into_owned())
    }

    /// [`dna`](Self::dna) for a passing use. It spares a mutant the memory for a lasting copy of its tokens.
    #[doc(hidden)]
    pub fn assemble_dna(&self) -> Cow<'_, Dna> {
        let Interned { dna, segments, facts, .. } = &*self.0;
        if let Some(dna) = dna.get() {
            return Cow::Borrowed(dna);
        }
        let mut tokens = Vec::with_capacity(facts.tokens);
        segments.iter().for_each(|segment| tokens.extend_from_slice(&segment.tokens));
        Cow::Owned(facts.with_tokens(tokens))
    }

    /// What its DNA knows of itself, without the need for the tokens.
    #[doc(hidden)]
    #[inline]
    pub fn facts(&self) -> &DnaFacts {
        &self.0.facts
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

    /// The rest of the first step, a little later, for a list that is too long to lie in the genome's own lines.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_long_list(&self) {
        if self.0.segments.spilled() {
            prefetch_lines(&self.0.segments, 8);
        }
    }

    /// Whether the other two steps, or [`Memory::prefetch_for`](crate::Memory::prefetch_for), have anything to do.
    #[doc(hidden)]
    #[inline]
    pub fn is_scattered(&self) -> bool {
        (self.0.rare.load(Ordering::Relaxed) != 0) | self.0.free_use.fetches()
    }

    /// The second step.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_segments(&self) {
        self.each_rare_segment(|segment, _| prefetch(segment));
    }

    /// The third step, for several genomes at once. It fetches the code of at most 64 segments.
    #[doc(hidden)]
    #[inline]
    pub fn prefetch_code<'a>(genomes: impl Iterator<Item = &'a Genome>) {
        const MOST: usize = 64;
        let (mut rare, mut count) = ([None; MOST], 0);
        for genome in genomes {
            genome.each_rare_segment(|segment, is_rare| {
                rare[count % MOST] = Some(segment);
                count += usize::from(is_rare);
            });
        }
        rare.iter().take(count).flatten().for_each(|segment| segment.prefetch_code());
    }

    /// Visits the rare segments, each with `true`. Most genomes have fewer than three, and the last segment then makes up
    /// that number, with `false`. That is cheaper than a loop whose end is mispredicted.
    #[inline(always)]
    fn each_rare_segment<'a>(&'a self, mut visit: impl FnMut(&'a Segment, bool)) {
        const AT_LEAST: u32 = 3;
        let (mut rare, segments) = (self.0.rare.load(Ordering::Relaxed), self.0.segments.as_slice());
        let Some(last) = segments.len().checked_sub(1) else { return };
        for _ in 0..rare.count_ones().max(AT_LEAST) {
            visit(&segments[(rare.trailing_zeros() as usize).min(last)], rare != 0);
            rare &= rare.wrapping_sub(1);
        }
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
        f.debug_struct("Genome").field("id", &self.0.id.0).field("length", &self.facts().length()).finish()
    }
}

impl Drop for Interned {
    fn drop(&mut self) {
        self.owner.genomes.forget(self.hash, self);
        self.owner.counters.genomes_dead.add(1);
    }
}
