//! Cases for the oracles. Every generator gives a valid case for any bytes, and a small one when they run
//! out.

pub mod dna;
pub mod edit;
pub mod save;
pub mod scenario;
pub mod settings;
pub mod state;
pub mod text;
