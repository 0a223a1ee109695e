//! Interned segments: a stretch of genes is compiled once for all the genomes that have it.

use std::sync::Arc;

use darwinjit_compiler::Token;
use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::ir::compile_segment;
use darwinjit_compiler::unstable::segment::{Boundary, Depth, PackedEffects, are_same, segments};
use smallvec::SmallVec;

use crate::Engine;
use crate::native::{AT_ONCE, CodeSlot};
use crate::prefetch::{LINE_BYTES, prefetch};
use crate::runtime::Shared;
use crate::tiering::Hotness;

/// Those of one genome. Up to this many lie in its own cache lines.
pub(crate) type Segments = SmallVec<[Arc<Segment>; 18]>;

/// What every run reads comes first. The alignment keeps it off the line of the reference counts, which births
/// write.
#[repr(C, align(64))]
pub(crate) struct Segment {
    pub(crate) bytecode: Bytecode,
    /// The number of its tokens, and of the genes that begin in it.
    pub(crate) extent: (u16, u16),
    pub(crate) hotness: Hotness,
    pub(crate) native: CodeSlot,
    pub(crate) tokens: Box<[Token]>,
    pub(crate) boundary: Boundary,
    live_in: Depth,
    preserves_stack: bool,
    pub(crate) computes_addresses: bool,
    pub(crate) effects: PackedEffects,
    hash: u64,
    pub(crate) owner: Arc<Shared>,
}

/// The segments for the tokens of a genome that run, given those of a genome that it is much like, if one is `known`.
/// What each must leave on the stack is settled from the last to the first.
pub(crate) fn link(tokens: &[Token], known: &[Arc<Segment>], owner: &Arc<Shared>) -> Segments {
    let pieces = cut(tokens, known, owner.tuning.segment_tokens);
    let (mut linked, mut live_out) = (Segments::with_capacity(pieces.len()), Depth::NONE);
    for Piece { tokens, boundary, known } in pieces.into_iter().rev() {
        let passes_on = |segment: &Segment| {
            segment.preserves_stack && segment.boundary.live_out == Depth::NONE && live_out <= Depth::SHALLOW
        };
        let serves = |segment: &Arc<Segment>| segment.boundary.live_out == live_out || passes_on(segment);
        let (plain, wanted) =
            (Boundary { live_out: Depth::NONE, ..boundary }, Boundary { live_out, ..boundary });
        let segment = (known.filter(|known| serves(known)).cloned())
            .or_else(|| find(tokens, plain, owner).filter(serves))
            .or_else(|| (wanted != plain).then(|| find(tokens, wanted, owner))?)
            .unwrap_or_else(|| translate(tokens, wanted, owner));
        live_out = if passes_on(&segment) { live_out } else { segment.live_in };
        linked.push(segment);
    }
    linked.reverse();
    linked
}

/// What lies between two cuts, and perhaps a segment that has just that.
struct Piece<'a> {
    tokens: &'a [Token],
    boundary: Boundary,
    known: Option<&'a Arc<Segment>>,
}

/// Keeps the `known` segments at both ends, as far as the tokens are the same, and cuts anew between them.
fn cut<'a>(tokens: &'a [Token], mut known: &'a [Arc<Segment>], least: usize) -> SmallVec<[Piece<'a>; 32]> {
    let kept = |segment: &'a Arc<Segment>| Piece {
        tokens: &segment.tokens,
        boundary: segment.boundary,
        known: Some(segment),
    };
    let (mut pieces, mut rest) = (SmallVec::new(), tokens);
    // The token after a cut has a say in it.
    while let [first, second, ..] = known
        && let Some((start, after)) = rest.split_at_checked(first.tokens.len())
        && are_same(start, &first.tokens)
        && after.first() == second.tokens.first()
    {
        pieces.push(kept(first));
        (known, rest) = (&known[1..], after);
    }
    let first = known.first().map_or(Boundary::default(), |first| first.boundary);
    let (mut same_end, mut same_tokens) = same_end(rest, known);
    let mut left = rest.len();
    for (tokens, boundary) in segments(rest, first, least) {
        while let [next, others @ ..] = same_end
            && same_tokens > left
        {
            (same_end, same_tokens) = (others, same_tokens - next.tokens.len());
        }
        let is_in_step =
            |next: &Arc<Segment>| Boundary { live_out: Depth::NONE, ..next.boundary } == boundary;
        if same_tokens == left && same_end.first().is_some_and(is_in_step) {
            pieces.extend(same_end.iter().map(kept));
            break;
        }
        pieces.push(Piece { tokens, boundary, known: None });
        left -= tokens.len();
    }
    pieces
}

/// Those of the `known` segments that the tokens end with, and how many tokens they have.
fn same_end<'a>(tokens: &[Token], known: &'a [Arc<Segment>]) -> (&'a [Arc<Segment>], usize) {
    let (mut first, mut start) = (known.len(), tokens.len());
    while let [.., last] = &known[..first]
        && let Some(before) = start.checked_sub(last.tokens.len())
        && are_same(&tokens[before..start], &last.tokens)
    {
        (first, start) = (first - 1, before);
    }
    (&known[first..], tokens.len() - start)
}

fn find(tokens: &[Token], boundary: Boundary, owner: &Shared) -> Option<Arc<Segment>> {
    owner.segments.find(owner.segments.hash((boundary, tokens)), |known| known.is(tokens, boundary))
}

fn translate(tokens: &[Token], mut boundary: Boundary, owner: &Arc<Shared>) -> Arc<Segment> {
    owner.counters.segments_translated.add(1);
    let segment = owner.counters.translate_nanos.time(|| {
        let program = compile_segment(tokens, boundary, owner.tuning.passes);
        let mut live_in = program.live_in();
        if program.preserves_stack() && boundary.live_out <= Depth::SHALLOW {
            (boundary.live_out, live_in) = (Depth::NONE, Depth::NONE);
        }
        Arc::new(Segment {
            extent: (tokens.len() as u16, program.genes()),
            tokens: tokens.into(),
            bytecode: Bytecode::new(&program),
            native: CodeSlot::default(),
            boundary,
            live_in,
            preserves_stack: program.preserves_stack(),
            computes_addresses: program.computes_addresses(),
            effects: program.effects().pack(),
            hash: owner.segments.hash((boundary, tokens)),
            owner: owner.clone(),
            hotness: Hotness::default(),
        })
    });
    if owner.engine == Engine::Native {
        owner.compile(&segment, owner.tuning.native_tier, AT_ONCE);
    }
    owner.segments.add(segment.hash, &segment, |known| known.is(tokens, boundary))
}

impl Segment {
    /// Starts to fetch its machine code, or else its bytecode.
    #[inline]
    pub(crate) fn prefetch_code(&self) {
        const MOST_LINES: usize = 10;
        let (start, length) = match self.native.entry() {
            Some(entry) => (entry.as_ptr().cast_const(), self.native.length()),
            None => (self.bytecode.charges().cast(), self.bytecode.size()),
        };
        // Naming the last line several times is cheaper than a loop whose end is mispredicted.
        (0..MOST_LINES).for_each(|line| prefetch(start.wrapping_add(length.min(line * LINE_BYTES))));
    }

    /// Whether so few bots carry it that its code is likely to be out of the caches.
    #[inline]
    pub(crate) fn is_rare(&self) -> bool {
        self.hotness.is_rare()
    }

    fn is(&self, tokens: &[Token], boundary: Boundary) -> bool {
        self.boundary == boundary && are_same(&self.tokens, tokens)
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        self.owner.segments.forget(self.hash, self);
    }
}
