//! Interned segments: a stretch of genes is compiled once for all the genomes that have it.

use std::sync::Arc;

use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::ir::compile_segment;
use darwinjit_compiler::unstable::segment::{Depth, Joints, are_same, common_ends, running, segments};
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
    pub(crate) joints: Joints,
    demand: Depth,
    is_neutral: bool,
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
    let (mut linked, mut bequest) = (Segments::with_capacity(pieces.len()), Depth::NONE);
    for Piece { tokens, joints, known } in pieces.into_iter().rev() {
        let passes_on = |segment: &Segment| {
            segment.is_neutral && segment.joints.bequest == Depth::NONE && bequest <= Depth::SHALLOW
        };
        let serves = |segment: &Arc<Segment>| segment.joints.bequest == bequest || passes_on(segment);
        let (plain, wanted) = (Joints { bequest: Depth::NONE, ..joints }, Joints { bequest, ..joints });
        let segment = (known.filter(|known| serves(known)).cloned())
            .or_else(|| find(tokens, plain, owner).filter(serves))
            .or_else(|| (wanted != plain).then(|| find(tokens, wanted, owner))?)
            .unwrap_or_else(|| translate(tokens, wanted, owner));
        bequest = if passes_on(&segment) { bequest } else { segment.demand };
        linked.push(segment);
    }
    linked.reverse();
    linked
}

/// What lies between two cuts, and perhaps a segment that has just that.
struct Piece<'a> {
    tokens: &'a [Token],
    joints: Joints,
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
        joints: segment.joints,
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
    let first = known.first().map_or(Joints::default(), |first| first.joints);
    for (tokens, joints) in segments(&tokens[start..], first, least) {
        while let [first, rest @ ..] = known
            && known_left > left
        {
            (known, known_left) = (rest, known_left - first.tokens.len());
        }
        let is_in_step = |next: &Arc<Segment>| Joints { bequest: Depth::NONE, ..next.joints } == joints;
        if left <= same_end && known_left == left && known.first().is_some_and(is_in_step) {
            pieces.extend(known.iter().map(kept));
            break;
        }
        pieces.push(Piece { tokens, joints, known: None });
        left -= tokens.len();
    }
    pieces
}

fn find(tokens: &[Token], joints: Joints, owner: &Shared) -> Option<Arc<Segment>> {
    owner.segments.find(owner.segments.hash((joints, tokens)), |known| known.is(tokens, joints))
}

fn translate(tokens: &[Token], mut joints: Joints, owner: &Arc<Shared>) -> Arc<Segment> {
    owner.counters.segments_translated.add(1);
    let segment = owner.counters.translate_nanos.time(|| {
        let program = compile_segment(tokens, joints, owner.tuning.passes);
        let mut demand = program.demand();
        if program.is_neutral() && joints.bequest <= Depth::SHALLOW {
            (joints.bequest, demand) = (Depth::NONE, Depth::NONE);
        }
        Arc::new(Segment {
            extent: (tokens.len() as u16, program.genes()),
            tokens: tokens.into(),
            bytecode: Bytecode::new(&program),
            native: CodeSlot::default(),
            joints,
            demand,
            is_neutral: program.is_neutral(),
            effects: program.effects(),
            hash: owner.segments.hash((joints, tokens)),
            owner: owner.clone(),
            heat: Heat::default(),
        })
    });
    if let Some(code) = (owner.engine == Engine::Native).then(|| owner.machine_code(&segment)).flatten() {
        owner.submit(&segment, code);
    }
    owner.segments.add(segment.hash, &segment, |known| known.is(tokens, joints))
}

impl Segment {
    fn is(&self, tokens: &[Token], joints: Joints) -> bool {
        self.joints == joints && are_same(&self.tokens, tokens)
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        self.owner.segments.forget(self.hash, self);
    }
}
