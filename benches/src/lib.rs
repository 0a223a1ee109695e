//! Criterion benchmarks of darwinjit.
