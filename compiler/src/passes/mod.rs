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
use crate::segment::Joints;
use crate::{Dna, Token};

/// Which passes run. Every choice gives a program that does the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passes {
    /// Use ranges to drop checks, decide comparisons and pin down addresses.
    pub ranges: bool,
    /// Fold constants, simplify expressions and prune branches.
    pub fold: bool,
    /// Compute equal expressions once.
    pub numbering: bool,
    /// Answer a load with what the cell is known to hold.
    pub forwarding: bool,
    /// Charge only for the difference between a branch's arms.
    pub costs: bool,
    /// Remove unused values and empty branches.
    pub dead_values: bool,
    /// Remove stores that are overwritten unread.
    pub dead_stores: bool,
    /// Remove pushes that are never popped.
    pub dead_stack: bool,
    /// No pass: lower stores from the start as compactly as is otherwise done only once a program has grown
    /// too large.
    pub compact_stores: bool,
}

impl Passes {
    /// What the engines use.
    pub const ALL: Passes = Passes::from_bits(0xff);
    /// The genome as it is written.
    pub const NONE: Passes = Passes::from_bits(0);

    /// One bit for each field, the lowest for the first.
    pub const fn from_bits(bits: u16) -> Passes {
        Passes {
            ranges: bits & 1 != 0,
            fold: bits & 2 != 0,
            numbering: bits & 4 != 0,
            forwarding: bits & 8 != 0,
            costs: bits & 16 != 0,
            dead_values: bits & 32 != 0,
            dead_stores: bits & 64 != 0,
            dead_stack: bits & 128 != 0,
            compact_stores: bits & 256 != 0,
        }
    }
}

/// Turns any DNA into one program.
pub fn compile(dna: &Dna, passes: Passes) -> Program {
    compile_segment(dna.tokens(), Joints::default(), passes)
}

/// Turns one of a genome's [segments](crate::segment) into a program.
pub fn compile_segment(tokens: &[Token], joints: Joints, passes: Passes) -> Program {
    let mut program = lower(tokens, joints, passes);
    if passes.costs {
        costs::fold(&mut program);
    }
    sweep(&mut program, joints, passes);
    debug_assert_eq!(program.verify(), Ok(()), "{tokens:?}");
    program
}
