//! What people do with DarwinBots worlds: recorded runs, islands, sweeps, contests, reports and the viewer.
//!
//! | task | type | command |
//! |---|---|---|
//! | run a scenario on all its islands, record it, resume it, watch it | [`Run`] | `run`, `resume` |
//! | step a run yourself, and edit it as it goes | [`Session`] | |
//! | measure the fitness of genomes, knockouts and ancestors | [`Assay`] | `assay` |
//! | run many seeds over a grid of settings | [`Sweep`] | `sweep` |
//! | play a match, or rank many bots | [`Fight`], [`League`] | `fight`, `league` |
//! | write a run's report, or recover an ancestor's DNA | [`Report`], [`line_of_descent`] | `report`, `ancestor` |
//!
//! Each task is a builder. Its methods are named after the flags of the `darwinjit` command, and messages use the flag's
//! spelling: `--stats-every` is [`Run::stats_every`]. A method that takes an `impl Into<Option<T>>` takes a value, or
//! `None` for the default.
//!
//! Nothing here prints or handles a signal. A task reports to a [`Monitor`], which can also stop it.
//!
//! ```
//! use darwinjit_lab::{Run, Source};
//!
//! let folder = tempfile::tempdir()?;
//! let pond = Source::text("[[species]]\nname = 'swimmer'\ndna = 'start 10 .up store stop'\ncount = 20");
//! Run::new(pond.clone()).cycles(50).out(folder.path()).play()?;
//!
//! let resumed = Run::resume(folder.path()).cycles(100).play()?;
//! assert_eq!(resumed.state_hash, Run::new(pond).cycles(100).play()?.state_hash);
//! assert!(folder.path().join("report.html").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To step one world yourself and read its bots, use `darwinjit-world`.

/// Defines builder methods that each set one field. A type in `Option<…>` may be given as a value or as `None`.
macro_rules! setters {
    () => {};
    ($(#[$doc:meta])* $name:ident(Option<$kind:ty>) => $($field:ident).+; $($rest:tt)*) => {
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: impl Into<Option<$kind>>) -> Self {
            self.$($field).+ = $name.into();
            self
        }
        setters!($($rest)*);
    };
    ($(#[$doc:meta])* $name:ident($kind:ty) => $($field:ident).+; $($rest:tt)*) => {
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: $kind) -> Self {
            self.$($field).+ = $name;
            self
        }
        setters!($($rest)*);
    };
}

mod assay;
mod builtin;
mod chart;
mod contest;
mod error;
mod islands;
mod listing;
mod machine;
mod memory;
mod monitor;
mod palette;
mod processes;
mod record;
mod report;
mod run;
mod source;
mod statistics;
mod stop;
mod storage;
mod sweep;
mod text;
mod watch;

pub use darwinjit_world::{BotFile, Bots, Dna, Edit, Engine, Options, Scenario, ScenarioBuilder};

pub use self::assay::{Assay, AssayResult, Effect, Knockouts, TokenOrigin};
pub use self::contest::{
    Class, Debrief, Ending, Fight, Format, Gauntlet, GauntletResult, Judge, League, LeagueResult,
    MatchResult, Round, Rules, Ruleset, Score, Standing,
};
pub use self::error::{Error, ErrorKind, Result};
pub use self::monitor::{Message, Monitor, Progress, StopToken};
pub use self::processes::Processes;
pub use self::record::{
    Ancestor, PhylogenyFormat, RankBy, Report, export_phylogeny, line_of_descent, open_world,
};
pub use self::run::{Run, Session, SpeciesSummary, Summary};
pub use self::source::Source;
pub use self::statistics::Estimate;
pub use self::stop::{StopConditions, StopReason};
pub use self::sweep::{Difference, Sweep, SweepResult, SweepRun};
pub use self::text::Table;
pub use self::watch::Watch;

/// Helpers that the `darwinjit` command shares with this crate. Any release may change them.
#[doc(hidden)]
pub mod unstable {
    pub use crate::builtin::{BOTS, ECOSYSTEM, F1, PASTURE, ZEROBOT, inline, species};
    pub use crate::machine::{cores, pool};
    pub use crate::memory::{check_founders, resident_memory};
    pub use crate::report::picture;
    pub use crate::storage::replace;
    pub use crate::text::{counted, grouped, plain};
}
