//! `darwinjit._native`: the calls that the Python package is built on. Its docstrings and its friendly arguments are in
//! `python/darwinjit`, and results that are no arrays cross over as JSON.
#![cfg(feature = "python")]

mod calls;
mod columns;
mod dna;
mod tasks;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::dna::Dna;
    #[pymodule_export]
    use crate::tasks::{assay, fight, line_of_descent, phylogeny, sweep};
    #[pymodule_export]
    use crate::world::World;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `darwinjit` command, and gives its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
        py.detach(|| darwinjit_cli::main(arguments))
    }
}
