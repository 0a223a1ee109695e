//! The DarwinBots 2 DNA language and its optimising compiler.
//!
//! [`BotFile`] turns text into [`Dna`] and back. `darwinjit-runtime` runs it, with the code that this crate
//! compiles. `docs/language.md` defines the language, and `docs/compiler.md` explains the compiler.
//!
//! ```
//! use darwinjit_compiler::BotFile;
//!
//! let bot = BotFile::parse("cond *.eye5 0 > start -1 .shoot store stop start 5 .upp store stop")?;
//! assert_eq!(bot.dna().gene_count(), 2);
//! assert_eq!(bot.unknown_words()[0].text(), ".upp");
//! assert_eq!(BotFile::parse(&bot.export())?.dna(), bot.dna());
//! # Ok::<(), darwinjit_compiler::LoadError>(())
//! ```

#![forbid(unsafe_code)]

mod arithmetic;
mod baseline;
mod bytecode;
mod cell;
mod dna;
mod effects;
mod ir;
mod layout;
mod lower;
mod native;
mod passes;
mod schedule;
mod segment;
mod stores;
mod sysvars;
mod tally;
mod text;
mod token;
mod tools;
mod words;

pub use cell::{Cell, CellSet, ParseCellError};
pub use dna::{Dna, MAX_TOKENS};
pub use effects::Effects;
pub use sysvars::{Sysvar, SysvarKind};
pub use text::{BotFile, LoadError, MAX_FILE_BYTES, UnknownWord, decode};
pub use token::{Class, Token};

/// The compiler's insides, for `darwinjit-runtime` and this project's tools. Any release may change them.
#[doc(hidden)]
pub mod unstable {
    pub mod arithmetic {
        pub use crate::arithmetic::*;
    }
    pub mod baseline {
        pub use crate::baseline::*;
    }
    pub mod bytecode {
        pub use crate::bytecode::*;
    }
    pub mod file_kind {
        pub use crate::text::kind::*;
    }
    pub mod ir {
        pub use crate::ir::*;
        pub use crate::passes::{Passes, compile, compile_segment};
    }
    pub mod native {
        pub use crate::native::*;
    }
    pub mod layout {
        pub use crate::layout::*;
    }
    pub mod segment {
        pub use crate::dna::DnaFacts;
        pub use crate::effects::PackedEffects;
        pub use crate::segment::*;
        pub use crate::token::{are_same, common_ends};
    }
    pub mod tally {
        pub use crate::tally::*;
    }
    pub mod tools {
        pub use crate::tools::*;
    }
    pub mod words {
        pub use crate::stores::Pops;
        pub use crate::words::*;
    }
}
