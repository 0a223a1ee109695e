//! Finding what is near. Nothing here knows a rule of the world: a search gives *candidates*, errs towards
//! giving too many, and leaves the exact test to the rule.

mod grid;
mod lanes;
mod layout;
mod nearest;
mod probe;
mod rows;
mod sieve;
#[cfg(test)]
mod tests;

pub(crate) use self::grid::{Grid, Intake, LEEWAY};
pub(crate) use self::lanes::Lanes;
pub use self::lanes::VectorWidth;
pub(crate) use self::nearest::Nearest;
pub(crate) use self::probe::{BATCH, Beam, Beams, Paths, Probes, Squares};
pub(crate) use self::sieve::{Candidate, Sieve};
