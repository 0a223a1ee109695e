//! Interned segments: a stretch of genes is compiled once for all the genomes that have it.

use std::sync::Arc;

use darwinjit_compiler::unstable::bytecode::Bytecode;
use darwinjit_compiler::unstable::ir::compile_segment;
use darwinjit_compiler::unstable::segment::{Joints, are_same, segments};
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
    pub(crate) tokens: Box<[Token]>,
    pub(crate) bytecode: Bytecode,
    pub(crate) native: CodeSlot,
    pub(crate) joints: Joints,
    takes_values: bool,
    leaves_values: bool,
    pub(crate) effects: Effects,
    /// For one that bequeaths, the same segment without. Linking finds that one first.
    _twin: Option<Arc<Segment>>,
    hash: u64,
    pub(crate) owner: Arc<Shared>,
    pub(crate) heat: Heat,
}

/// The segments of a genome. What each may inherit is settled from the first to the last, and what each must
/// bequeath from the last to the first.
pub(crate) fn link(dna: &Dna, owner: &Arc<Shared>) -> Segments {
    let mut linked = Segments::new();
    for (tokens, genes_before) in segments(dna, owner.tuning.segment_tokens) {
        let inherits = linked.last().is_some_and(|before| before.leaves_values);
        linked.push(intern(tokens, Joints { genes_before, inherits, bequeaths: false }, None, owner));
    }
    let mut bequeaths = false;
    for segment in linked.iter_mut().rev() {
        if bequeaths {
            *segment = intern(&segment.tokens, Joints { bequeaths, ..segment.joints }, Some(segment), owner);
        }
        bequeaths = segment.takes_values;
    }
    linked
}

fn intern(
    tokens: &[Token],
    joints: Joints,
    twin: Option<&Arc<Segment>>,
    owner: &Arc<Shared>,
) -> Arc<Segment> {
    let is_same = |known: &Segment| known.joints == joints && are_same(&known.tokens, tokens);
    let hash = owner.segments.hash((joints, tokens));
    if let Some(known) = owner.segments.find(hash, is_same) {
        return known;
    }
    let segment = owner.counters.translate_nanos.time(|| {
        let program = compile_segment(tokens, joints, owner.tuning.passes);
        Arc::new(Segment {
            tokens: tokens.into(),
            bytecode: Bytecode::new(&program),
            native: CodeSlot::default(),
            joints,
            takes_values: program.takes_values(),
            leaves_values: program.leaves_values(),
            effects: program.effects(),
            _twin: twin.cloned(),
            hash,
            owner: owner.clone(),
            heat: Heat::default(),
        })
    });
    if let Some(code) = (owner.engine == Engine::Native).then(|| owner.machine_code(&segment)).flatten() {
        owner.submit(&segment, code);
    }
    owner.segments.add(hash, &segment, is_same)
}

impl Drop for Segment {
    fn drop(&mut self) {
        self.owner.segments.forget(self.hash, self);
    }
}
