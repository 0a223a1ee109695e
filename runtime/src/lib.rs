//! The engines that run DarwinBots 2 DNA: a reference interpreter, threaded bytecode and native code.
//!
//! ```
//! use darwinjit_compiler::{BotFile, Cell};
//! use darwinjit_runtime::{Engine, Memory, Runtime, Surroundings};
//!
//! let runtime = Runtime::new(Engine::Auto)?;
//! let bot = BotFile::parse("cond *.eye5 0 > start *.eye5 2 mult .up store stop")?;
//! let genome = runtime.intern(bot.dna().clone());
//!
//! let mut memory = Memory::default();
//! memory.set(Cell::EYE5, 21);
//! runtime.runner().run(&genome, &mut memory, &Surroundings::new(0));
//! assert_eq!(memory.get(Cell::UP), 42);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod engine;
#[expect(unsafe_code, reason = "it keeps its length within its pointer")]
mod free_bank;
mod genome;
#[expect(unsafe_code, reason = "verified bytecode is run without bounds checks")]
mod interpreter;
#[expect(unsafe_code, reason = "a cell is found by its slot alone")]
mod memory;
mod native;
mod outcome;
#[cfg_attr(
    any(target_arch = "x86_64", target_arch = "aarch64"),
    expect(unsafe_code, reason = "stable Rust has no safe prefetch")
)]
mod prefetch;
mod reference;
#[expect(unsafe_code, reason = "it enters both kinds of code")]
mod runner;
mod runtime;
mod segment;
mod shrink;
#[expect(unsafe_code, reason = "its ring is not cleared, and its stores reach cells by their slots")]
mod stack;
mod stats;
mod surroundings;
mod table;
mod tiering;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[doc(hidden)]
pub use darwinjit_compiler::unstable::arithmetic::mix;
pub use engine::{Engine, ParseEngineError};
pub use genome::{Genome, GenomeId};
pub use memory::Memory;
pub use outcome::{Outcome, Prices};
#[doc(hidden)]
pub use prefetch::{prefetch, prefetch_whole};
pub use reference::run_reference;
pub use runner::Runner;
pub use runtime::{Runtime, RuntimeError};
#[doc(hidden)]
pub use shrink::shrink;
pub use stats::Stats;
pub use surroundings::{Surroundings, draws};

/// For this project's tests and tools. Any release may change it.
#[doc(hidden)]
pub mod unstable {
    pub use crate::native::backend;
    pub use crate::outcome::energy_bounds;
    pub use crate::reference::steps::{Step, run_in_steps};
    pub use crate::runtime::Tuning;
    pub use crate::tiering::Tier;
}

/// What the locks of this crate guard is whole between any two steps, so a panic elsewhere need not spread.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
