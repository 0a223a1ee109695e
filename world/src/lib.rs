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
//! [`Scenario::load`] reads a file, [`ScenarioBuilder`] overrides its keys and adds species from DNA in memory, and
//! [`World::edit`] changes a world midway. To run DNA with no world, see `darwinjit-runtime`. For recorded runs, islands,
//! sweeps and contests, see `darwinjit-lab`.

// These are the layers, from the lowest up. Each imports only from earlier ones, which `tests/layers.rs` checks.
mod cells;
mod math;

mod scenario;

mod state;

mod rules;

mod record;

mod fast;
mod history;
mod plain;

mod world;

pub use darwinjit_compiler::{BotFile, Cell, Dna};
pub use darwinjit_runtime::{Engine, Memory, RuntimeError, Stats};

pub use self::fast::{Disagreement, StageTime, VectorWidth};
pub use self::history::behaviour::Behaviour;
pub use self::record::CheckpointError;
pub use self::scenario::{Bots, Edit, Scenario, ScenarioBuilder, ScenarioError, load_bot};
pub use self::state::Cause;
pub use self::world::{
    BotView, Census, Divergence, Figures, Options, SpeciesFigures, StateHash, StepError, World,
};

/// What this project's own crates, manual and fuzzers need. Any release may change it.
#[doc(hidden)]
pub mod unstable {
    pub use crate::history::lineage::{Ancestor, Ancestors, Edits};
    pub use crate::history::{Life, Passage};
    pub use crate::record::{Head, tamper};
    pub use crate::rules::fouls::Act;
    pub use crate::rules::senses::cone::Cone;
    pub use crate::rules::spending::Expense;
    pub use crate::scenario::dna_text::{parse as parse_dna, write as write_dna};
    pub use crate::scenario::files::{organism_lines, remark};
    pub use crate::scenario::key::{Bounds, Key, Shape};
    pub use crate::scenario::write::quoted;
    pub use crate::scenario::{Draft, LegacySettings, SetError};
    pub use crate::world::{
        Band, Condition, Feeding, GeneUse, Leader, Migrants, Patch, Picture, RankBy, Sample, ShotMark, Stock,
        StoredIsland, Strength, Venue,
    };

    /// What the words of DNA cost in a scenario's first cycle.
    pub fn dna_prices(scenario: &crate::Scenario) -> darwinjit_runtime::Prices {
        crate::rules::thinking::prices(&scenario.settings, scenario.settings.costs.multiplier)
    }

    /// The text of a bot file, within the limit of size that a scenario has for one.
    pub fn read_bot(path: &std::path::Path) -> Result<String, crate::ScenarioError> {
        use crate::scenario::files::{MAX_BOT_BYTES, is_organism, parse_bot, read_named, refuse_other_files};
        let bytes = read_named(path, MAX_BOT_BYTES)?;
        if is_organism(path, &bytes) {
            return Ok(parse_bot(path, &bytes)?.dna().to_string());
        }
        refuse_other_files(path, &bytes)?;
        Ok(darwinjit_compiler::decode(&bytes).into_owned())
    }

    /// Reads the bytes of a `.dbo` file into a scenario whose one species has it for a founder.
    pub fn organism_scenario(bytes: &[u8]) -> Result<crate::Scenario, crate::ScenarioError> {
        let mut species = crate::scenario::legacy::organism(bytes)?.keys;
        species.extend([("name".to_owned(), "organism".into()), ("count".to_owned(), 1.into())]);
        crate::Scenario::parse(
            &toml::Table::from_iter([("species".to_owned(), vec![species].into())]).to_string(),
        )
    }

    /// Every key, by table.
    pub fn scenario_keys() -> Vec<(&'static str, Vec<Key>)> {
        crate::Scenario::keys()
    }
}
