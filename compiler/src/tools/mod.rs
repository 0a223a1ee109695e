//! What the compiler can tell an author: mistakes, meaning, cost, and the same DNA without its junk.
//!
//! Nothing here is on the way from a genome to its code. `docs/tools.md` is the manual.

mod action;
mod check;
mod energy;
mod explain;
mod genes;
mod meanings;
mod neutral;
mod overwritten;
mod simplify;
mod stacks;
mod survey;

pub use check::{Ban, Finding, Fix, Lint, apply_sure_fixes, check, check_fully};
pub use energy::energy_bounds;
pub use explain::{explain, explain_by_gene};
pub use meanings::meaning;
pub use neutral::{Phenotype, gene_knockouts, token_knockouts};
pub use simplify::{Keep, Simplified, simplify};

use crate::{Dna, MAX_TOKENS, Token};

fn tokens_that_run(dna: &Dna) -> &[Token] {
    &dna.tokens()[..dna.tokens().len().min(MAX_TOKENS)]
}

/// Whether a defined name can be printed as it is.
fn is_plain_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
}
