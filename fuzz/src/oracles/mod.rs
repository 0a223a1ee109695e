//! Judges of cases. Each panics on a finding, with what it takes to repeat it.

pub mod checkpoint;
pub mod edits;
pub mod effects;
pub mod engines;
pub mod lineage;
pub mod saves;
pub mod settings;
pub mod steppers;
pub mod text;
pub mod tools;
pub mod world;
