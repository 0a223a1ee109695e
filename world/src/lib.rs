//! The DarwinBots 2 world, parallel and deterministic.
//!
//! A [`Scenario`] says what a world holds and which rules it follows. A [`World`] runs it, and the same scenario
//! and seed give the same run on any engine and any number of threads.
//!
//! ```
//! use darwinjit_world::{Options, Scenario, World};
//!
//! let scenario = Scenario::parse(
//!     r#"
//!     [[species]]
//!     name = "breeder"
//!     dna = "cond *.robage 30 = start 50 .repro store stop"
//!     count = 20
//!     "#,
//! )?;
//! let mut world = World::new(scenario, Options::default())?;
//! for _ in 0..100 {
//!     world.step()?;
//! }
//! let census = world.census();
//! assert_eq!(census.overall.population, 20 + census.overall.births);
//! let youngest = world.bots().min_by_key(|bot| bot.age()).unwrap();
//! println!("bot {} at {:?} runs{}", youngest.id(), youngest.position(), youngest.dna());
//!
//! let mut checkpoint = Vec::new(); // or a file, which `darwinjit resume` takes too
//! world.save(&mut checkpoint)?;
//! assert_eq!(World::load(&checkpoint[..], Options::default())?.state_hash(), world.state_hash());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Scenario::load`] reads a file, [`ScenarioBuilder`] overrides its keys, and [`World::set`] changes them midway. To
//! run DNA with no world, see `darwinjit-runtime`.

mod body;
mod bot;
mod cells;
mod checkpoint;
mod chronicle;
mod contest;
mod cycle;
mod draft;
mod economy;
mod founding;
mod genetics;
mod legacy;
mod lineage;
mod math;
mod migration;
mod parallel;
mod phases;
mod physics;
mod picture;
mod plants;
mod population;
mod random;
mod record;
mod reproduction;
mod scenario;
mod scenery;
mod senses;
mod shots;
mod space;
mod species;
mod steering;
mod step;
mod ties;
mod timing;
mod verify;
mod view;
mod world;

pub use darwinjit_compiler::{BotFile, Cell, Dna};
pub use darwinjit_runtime::{Engine, Memory, RuntimeError, Stats};

pub use self::bot::Cause;
pub use self::checkpoint::CheckpointError;
pub use self::chronicle::{Census, Figures, SpeciesFigures};
pub use self::record::StateHash;
pub use self::scenario::{Scenario, ScenarioBuilder, ScenarioError, load_bot};
pub use self::space::VectorWidth;
pub use self::timing::StageTime;
pub use self::verify::Disagreement;
pub use self::view::BotView;
pub use self::world::{Options, StepError, World};

/// What this project's own command, manual and fuzzers need. Any release may change it.
#[doc(hidden)]
pub mod unstable {
    pub use crate::checkpoint::{Head, StoredIsland, tamper};
    pub use crate::chronicle::{Life, Passage};
    pub use crate::contest::{Act, Strength, Venue};
    pub use crate::draft::Draft;
    pub use crate::legacy::{LegacySettings, SetError};
    pub use crate::lineage::{Ancestor, Ancestors, Band, Edits, Leader, Sample};
    pub use crate::migration::Voyage;
    pub use crate::picture::{Patch, Picture, ShotMark};
    pub use crate::scenario::files::remark;
    pub use crate::scenario::key::{Bounds, Key, Shape};
    pub use crate::scenario::write::quoted;
    pub use crate::senses::Cone;

    /// What the words of DNA cost in a scenario's first cycle.
    pub fn dna_prices(scenario: &crate::Scenario) -> darwinjit_runtime::Prices {
        crate::cycle::dna_prices(&scenario.settings, scenario.settings.costs.multiplier)
    }

    /// The text of a bot file, within the limit of size that a scenario has for one.
    pub fn read_bot(path: &std::path::Path) -> Result<String, crate::ScenarioError> {
        use crate::scenario::files::{MAX_BOT_BYTES, read_named};
        Ok(darwinjit_compiler::decode(&read_named(path, MAX_BOT_BYTES)?).into_owned())
    }

    /// Every key, by table.
    pub fn scenario_keys() -> Vec<(&'static str, Vec<Key>)> {
        crate::Scenario::keys()
    }
}
