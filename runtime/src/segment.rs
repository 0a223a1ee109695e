//! Interned segments: a stretch of genes is compiled once for all the genomes that have it.

use std::sync::Arc;

use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::ir::compile_segment;
use darwinjit_compiler::unstable::segment::{Boundary, Depth, are_same, common_ends, running, segments};
use darwinjit_compiler::{Dna, Effects, Token};
use smallvec::SmallVec;

use crate::Engine;
use crate::native::CodeSlot;
use crate::runtime::Shared;
use crate::tiering::Heat;

/// Those of one genome. Up to this many lie in its own cache lines.
pub(crate) type Segments = SmallVec<[Arc<Segment>; 18]>;

/// What every run reads comes first. The alignment keeps it off the line of the reference counts, which births
/// write.
#[repr(C, align(64))]
pub(crate) struct Segment {
    /// The number of its tokens, and of the genes that begin in it.
    pub(crate) extent: (u16, u16),
    pub(crate) bytecode: Bytecode,
    pub(crate) native: CodeSlot,
    pub(crate) tokens: Box<[Token]>,
    pub(crate) boundary: Boundary,
    live_in: Depth,
    preserves_stack: bool,
    pub(crate) effects: Effects,
    hash: u64,
    pub(crate) owner: Arc<Shared>,
    pub(crate) heat: Heat,
}

/// The segments of a genome, given a genome that it is much `like`. What each must leave on the stack is settled
/// from the last to the first.
pub(crate) fn link(dna: &Dna, like: Option<(&Dna, &[Arc<Segment>])>, owner: &Arc<Shared>) -> Segments {
    let (like, known) = like.map_or((&[][..], &[][..]), |(dna, segments)| (running(dna), segments));
    let pieces = cut(running(dna), like, known, owner.tuning.segment_tokens);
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

/// Cuts only where the tokens differ from those that they are `like`, and keeps the `known` segments on both sides.
fn cut<'a>(
    tokens: &'a [Token],
    like: &[Token],
    known: &'a [Arc<Segment>],
    least: usize,
) -> SmallVec<[Piece<'a>; 32]> {
    let kept = |segment: &'a Arc<Segment>| Piece {
        tokens: &segment.tokens,
        boundary: segment.boundary,
        known: Some(segment),
    };
    let ((same_start, same_end), mut pieces) = (common_ends(tokens, like), SmallVec::new());
    let (mut known, mut start) = (known, 0);
    // The token after a cut has a say in it.
    while let [first, rest @ ..] = known
        && start + first.tokens.len() < same_start
    {
        pieces.push(kept(first));
        (known, start) = (rest, start + first.tokens.len());
    }
    let (mut left, mut known_left) = (tokens.len() - start, like.len() - start);
    let first = known.first().map_or(Boundary::default(), |first| first.boundary);
    for (tokens, boundary) in segments(&tokens[start..], first, least) {
        while let [first, rest @ ..] = known
            && known_left > left
        {
            (known, known_left) = (rest, known_left - first.tokens.len());
        }
        let is_in_step =
            |next: &Arc<Segment>| Boundary { live_out: Depth::NONE, ..next.boundary } == boundary;
        if left <= same_end && known_left == left && known.first().is_some_and(is_in_step) {
            pieces.extend(known.iter().map(kept));
            break;
        }
        pieces.push(Piece { tokens, boundary, known: None });
        left -= tokens.len();
    }
    pieces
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
            effects: program.effects(),
            hash: owner.segments.hash((boundary, tokens)),
            owner: owner.clone(),
            heat: Heat::default(),
        })
    });
    if let Some(code) = (owner.engine == Engine::Native).then(|| owner.machine_code(&segment)).flatten() {
        owner.submit(&segment, code);
    }
    owner.segments.add(segment.hash, &segment, |known| known.is(tokens, boundary))
}

impl Segment {
    fn is(&self, tokens: &[Token], boundary: Boundary) -> bool {
        self.boundary == boundary && are_same(&self.tokens, tokens)
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        self.owner.segments.forget(self.hash, self);
    }
}
