//! The choice of engine.

use std::fmt;
use std::str::FromStr;

/// A way to run DNA. The choice changes the speed and never the result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The plain token interpreter, against which the others are checked.
    Reference,
    /// Optimised register bytecode.
    Threaded,
    /// Machine code for every genome.
    Native,
    /// Bytecode at once, and machine code for the genomes that run often enough to repay it.
    #[default]
    Auto,
}

impl Engine {
    /// Every engine.
    pub const ALL: [Engine; 4] = [Engine::Reference, Engine::Threaded, Engine::Native, Engine::Auto];

    /// The name that `--engine` takes.
    pub const fn name(self) -> &'static str {
        match self {
            Engine::Reference => "reference",
            Engine::Threaded => "threaded",
            Engine::Native => "native",
            Engine::Auto => "auto",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Text that names no engine.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an engine: choose reference, threaded, native or auto")]
pub struct ParseEngineError(String);

impl FromStr for Engine {
    type Err = ParseEngineError;

    fn from_str(text: &str) -> Result<Engine, ParseEngineError> {
        let named = Engine::ALL.into_iter().find(|engine| engine.name().eq_ignore_ascii_case(text));
        named.ok_or_else(|| ParseEngineError(text.to_owned()))
    }
}
