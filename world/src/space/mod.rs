//! Finding what is near. Nothing here knows a rule of the world: a search gives *candidates*, errs towards
//! giving too many, and leaves the exact test to the rule.

mod grid;
mod sieve;

pub(crate) use self::grid::Grid;
pub use self::sieve::VectorWidth;
pub(crate) use self::sieve::{Beam, Lanes};
