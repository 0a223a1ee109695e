//! The optimiser. It takes two walks, each linear in the genome's length.
//!
//! The forward passes ([`ranges`], [`fold`], [`numbering`], [`forwarding`]) filter each instruction as
//! lowering makes it, in the [`Builder`]. So each feeds the others at once, and lowering never visits an arm
//! that they have ruled out. The backward passes ([`dead_values`], [`dead_stores`], [`dead_stack`]) share one
//! walk likewise. [`costs`] looks only at the tree of branches.

mod builder;
mod costs;
mod dead_stack;
mod dead_stores;
mod dead_values;
mod fold;
mod forwarding;
mod numbering;
mod ranges;

pub(crate) use builder::Builder;
pub(crate) use dead_values::sweep;

use crate::ir::Program;
use crate::lower::lower;
use crate::segment::Boundary;
use crate::{Dna, Token};

bitflags::bitflags! {
    /// Which passes run. Every choice gives a program that does the same.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Passes: u16 {
        /// Use ranges to drop checks, decide comparisons and pin down addresses.
        const RANGES = 1;
        /// Fold constants, simplify expressions and prune branches.
        const FOLD = 1 << 1;
        /// Compute equal expressions once.
        const NUMBERING = 1 << 2;
        /// Answer a load with what the cell is known to hold.
        const FORWARDING = 1 << 3;
        /// Charge only for the difference between a branch's arms.
        const COSTS = 1 << 4;
        /// Remove unused values and empty branches.
        const DEAD_VALUES = 1 << 5;
        /// Remove stores that are overwritten unread.
        const DEAD_STORES = 1 << 6;
        /// Remove pushes that are never popped.
        const DEAD_STACK = 1 << 7;
        /// For tests: lower every store in the compact form that is otherwise kept for programs that have grown
        /// too large.
        const COMPACT_STORES = 1 << 8;
    }
}

impl Passes {
    /// What the engines use.
    pub const ALL: Passes = Passes::all().difference(Passes::COMPACT_STORES);
}

/// Turns any DNA into one program.
pub fn compile(dna: &Dna, passes: Passes) -> Program {
    compile_segment(dna.tokens(), Boundary::default(), passes)
}

/// Turns one of a genome's [segments](crate::segment) into a program.
pub fn compile_segment(tokens: &[Token], boundary: Boundary, passes: Passes) -> Program {
    let mut program = lower(tokens, boundary, passes);
    if passes.contains(Passes::COSTS) {
        costs::fold(&mut program);
    }
    sweep(&mut program, boundary, passes);
    debug_assert_eq!(program.verify(), Ok(()), "{tokens:?}");
    program
}
