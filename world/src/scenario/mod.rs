//! Scenario files: what a world holds and which rules it follows. `docs/scenarios.md` is their manual.

mod builder;
mod draft;
mod error;
mod events;
pub(crate) mod files;
pub(crate) mod key;
mod legacy;
mod placed;
mod rates;
mod scenery;
pub(crate) mod settings;
mod species;
mod switches;
mod table;
mod tree;
pub(crate) mod write;

use std::path::Path;
use std::sync::Arc;

use darwinjit_runtime::mix;

pub use self::builder::ScenarioBuilder;
pub use self::draft::Draft;
use self::error::Place;
pub use self::error::ScenarioError;
pub(crate) use self::events::Event;
pub use self::files::load_bot;
use self::key::{Key, Section};
pub use self::legacy::{LegacySettings, SetError};
pub(crate) use self::placed::PlacedBot;
pub(crate) use self::rates::{Operator, Rate, Rates};
pub(crate) use self::scenery::{Obstacle, Scenery, Teleporter};
use self::settings::Islands;
pub(crate) use self::settings::Settings;
pub(crate) use self::species::Species;
pub(crate) use self::switches::Switches;

/// A checked scenario, with every species' DNA loaded.
#[derive(Clone, Debug)]
pub struct Scenario {
    label: String,
    warnings: Vec<String>,
    /// The settings in force now, in the world that follows this scenario.
    pub(crate) settings: Settings,
    /// The settings as they were given, once a world has begun to change them.
    initial: Option<Box<Settings>>,
    pub(crate) islands: Islands,
    /// Which island follows this scenario, counted from 0.
    pub(crate) island: u32,
    pub(crate) events: Vec<Event>,
    /// The placed bots and the scenery, as TOML.
    placed_text: Arc<str>,
    pub(crate) species: Vec<Species>,
    pub(crate) bots: Vec<PlacedBot>,
    pub(crate) scenery: Scenery,
}

impl Scenario {
    /// Loads a scenario file and the bot files that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ScenarioError> {
        ScenarioBuilder::from_file(path)?.build()
    }

    /// Reads a scenario whose species all carry their DNA inline.
    pub fn parse(text: &str) -> Result<Self, ScenarioError> {
        ScenarioBuilder::from_text(text)?.build()
    }

    /// The number that fixes every random draw.
    pub fn seed(&self) -> u64 {
        self.initial().seed
    }

    /// The seed that the first island draws from now. An event may have changed it.
    #[doc(hidden)]
    pub fn current_seed(&self) -> u64 {
        self.settings.seed
    }

    /// How many worlds it describes. A [`World`](crate::World) is only one of them, so it takes `darwinjit-lab` to run
    /// several, with migration between them.
    pub fn islands(&self) -> u32 {
        self.islands.count
    }

    /// Whether organisms change islands once this cycle is done.
    #[doc(hidden)]
    pub fn migrates_after(&self, cycle: u64) -> bool {
        let rules = &self.islands;
        rules.count > 1 && rules.migrants > 0 && cycle.is_multiple_of(rules.interval.into())
    }

    /// Leaves only the first island.
    #[doc(hidden)]
    pub fn isolate(&mut self) {
        self.islands.count = 1;
    }

    fn initial(&self) -> &Settings {
        self.initial.as_deref().unwrap_or(&self.settings)
    }

    /// Makes this the scenario of one island, before its first cycle.
    pub(crate) fn begin(&mut self, island: u32) {
        let initial = self.initial.get_or_insert_with(|| Box::new(self.settings.clone()));
        (self.settings, self.island) = (Settings::clone(initial), island);
        self.derive_island_seed();
    }

    /// The first island keeps the seed, and so runs like a lone world until migrants come.
    fn derive_island_seed(&mut self) {
        if self.island > 0 {
            self.settings.seed = mix(self.settings.seed, self.island.into());
        }
    }

    pub(crate) fn apply(&mut self, event: &Event) {
        event.change(&mut self.settings);
        if event.sets(&["seed"]) {
            self.derive_island_seed();
        }
    }

    /// Brings the settings to what the events have made of them in a world that has done `cycles`.
    pub(crate) fn catch_up(&mut self, cycles: u64) {
        let time = |event: &Event| event.latest(cycles.checked_sub(1)?);
        let mut past: Vec<Event> =
            self.events.iter().filter(|event| time(event).is_some()).cloned().collect();
        past.sort_by_key(time);
        past.iter().for_each(|event| self.apply(event));
    }

    /// Adds an event that makes these assignments, each `KEY=VALUE`, once `cycles` are done.
    #[doc(hidden)]
    pub fn schedule(&mut self, cycles: u64, assignments: &[String]) -> Result<(), ScenarioError> {
        let event = Event::assigning(cycles, assignments, &self.settings)?;
        self.events.extend(event.changes_settings().then_some(event));
        Ok(())
    }

    /// Warns that only the first of several islands is being run.
    pub(crate) fn warn_of_other_islands(&mut self) {
        let (label, count) = (&self.label, self.islands.count);
        let warning = format!(
            "{label} has {count} islands, but a `World` runs only the first, with no migration; \
             `darwinjit_lab::Run` runs them all"
        );
        if count > 1 && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Remarks that stop nothing, such as unknown words in a bot, one line each.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    pub(crate) fn founders(&self) -> u64 {
        self.bots.len() as u64 + self.species.iter().map(|species| u64::from(species.count)).sum::<u64>()
    }

    /// The error for a scenario with more founders than can be had. It points at the largest species.
    pub(crate) fn too_many(&self, why: String) -> ScenarioError {
        let largest = self.species.iter().max_by_key(|species| species.count);
        let place = largest.map_or(Place::Nowhere, |species| species.count_place.clone());
        ScenarioError::at_key(&place, "species.count", format!("is too high: {why}")).in_file(&self.label)
    }

    /// Every key, by table.
    pub(crate) fn keys() -> Vec<(&'static str, Vec<Key>)> {
        [Settings::keys(), Species::keys(), placed::keys(), Event::keys(), vec![("islands", Islands::keys())]]
            .concat()
    }
}
