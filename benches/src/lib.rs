//! The workloads of darwinjit's benchmarks.

pub mod bots;
pub mod hostile;
