//! Scenario files: what a world holds and which rules it follows. `docs/scenarios.md` is their manual.

mod error;
mod events;
pub(crate) mod files;
pub(crate) mod key;
mod placed;
pub(crate) mod settings;
mod species;
mod table;
mod tree;
pub(crate) mod write;

use std::collections::HashMap;
use std::f64::consts::PI;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use darwinjit_runtime::mix;

use self::error::Place;
pub use self::error::ScenarioError;
pub(crate) use self::events::Event;
pub use self::files::load_bot;
use self::key::{Key, Section};
pub(crate) use self::placed::{PlacedBot, TeleporterKeys};
use self::settings::Islands;
pub(crate) use self::settings::Settings;
pub(crate) use self::species::Species;
use self::species::{MAX_BOTS, Sources};
use self::table::Table;
use self::tree::{Entries, Node, Value};
use crate::bot::{FOUNDER_BODY, Size, Switches};
use crate::scenery::Scenery;

/// A checked scenario, with every species' DNA loaded.
#[derive(Clone, Debug)]
pub struct Scenario {
    label: String,
    warnings: Vec<String>,
    /// As they stand in the world that follows this scenario.
    pub(crate) settings: Settings,
    /// As they were given, if an event or an island has changed them since.
    opening: Option<Box<Settings>>,
    pub(crate) islands: Islands,
    /// Which of them follows this scenario, counted from 0.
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
        self.opening().seed
    }

    /// The seed that the first island draws from now. An event may have changed it.
    #[doc(hidden)]
    pub fn current_seed(&self) -> u64 {
        self.settings.seed
    }

    /// How many worlds it describes. A [`World`](crate::World) by itself is the first, with no migration.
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

    fn opening(&self) -> &Settings {
        self.opening.as_deref().unwrap_or(&self.settings)
    }

    /// Makes this the scenario of one island, before its first cycle.
    pub(crate) fn begin(&mut self, island: u32) {
        let opening = self.opening.get_or_insert_with(|| Box::new(self.settings.clone()));
        (self.settings, self.island) = (Settings::clone(opening), island);
        self.part_seed();
    }

    /// The first island keeps the seed, and so runs like a lone world until migrants come.
    fn part_seed(&mut self) {
        if self.island > 0 {
            self.settings.seed = mix(self.settings.seed, self.island.into());
        }
    }

    pub(crate) fn undergo(&mut self, event: &Event) {
        event.change(&mut self.settings);
        if event.sets(&["seed"]) {
            self.part_seed();
        }
    }

    /// Brings the settings to what the events have made of them in a world that has done `cycles`.
    pub(crate) fn catch_up(&mut self, cycles: u64) {
        let time = |event: &Event| event.latest(cycles.checked_sub(1)?);
        let mut past: Vec<Event> =
            self.events.iter().filter(|event| time(event).is_some()).cloned().collect();
        past.sort_by_key(time);
        past.iter().for_each(|event| self.undergo(event));
    }

    /// Adds an event that makes these assignments, each `KEY=VALUE`, once `cycles` are done.
    #[doc(hidden)]
    pub fn schedule(&mut self, cycles: u64, assignments: &[String]) -> Result<(), ScenarioError> {
        let event = Event::assigning(cycles, assignments, &self.settings)?;
        self.events.extend(event.changes_settings().then_some(event));
        Ok(())
    }

    /// Remarks that stop nothing, such as unknown words in a bot, one line each.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }

    /// Fails if the first cycles would need more than `available` bytes of memory, and names the key to lower.
    pub fn check_memory(&self, available: u64) -> Result<(), ScenarioError> {
        /// A bot with its free cells, its share of the indexes and shots, and room to be sorted.
        const BOT_BYTES: f64 = 3500.0;
        /// A pair of overlapping bots, on its way through the collision step.
        const CONTACT_BYTES: f64 = 100.0;
        let contacts: f64 = self.species.iter().map(|species| self.founder_contacts(species)).sum();
        let added = self.events.iter().filter_map(|event| event.addition).map(|(_, count)| f64::from(count));
        let bots = self.founders() as f64 + added.sum::<f64>();
        let (for_bots, for_contacts) = (bots * BOT_BYTES, contacts * CONTACT_BYTES);
        if for_bots + for_contacts <= available as f64 {
            return Ok(());
        }
        let cause = if for_contacts > for_bots { ", so crowded that most of them overlap," } else { "" };
        Err(self.too_many(format!(
            "{bots} bots{cause} need about {:.1} GB of memory, and {:.1} GB are available",
            (for_bots + for_contacts) / 1e9,
            available as f64 / 1e9,
        )))
    }

    pub(crate) fn founders(&self) -> u64 {
        self.bots.len() as u64 + self.species.iter().map(|species| u64::from(species.count)).sum::<u64>()
    }

    /// The expected number of overlapping pairs among one species' founders.
    fn founder_contacts(&self, species: &Species) -> f64 {
        let Settings { field, plants, physics, .. } = &self.settings;
        let chloroplasts = if species.switches.has(Switches::PLANT) { plants.start_chloroplasts } else { 0 };
        let reach = 2.0 * Size::of(FOUNDER_BODY).radius(chloroplasts.into(), physics);
        let [left, top, right, bottom] = species.region;
        let area = ((right - left) * f64::from(field.width)).max(reach)
            * ((bottom - top) * f64::from(field.height)).max(reach);
        f64::from(species.count).powi(2) / 2.0 * (PI * reach * reach / area).min(1.0)
    }

    fn too_many(&self, why: String) -> ScenarioError {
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

/// A scenario on its way in: read as TOML, open to overrides and further species, and not yet checked.
///
/// ```
/// use darwinjit_world::ScenarioBuilder;
///
/// let scenario = ScenarioBuilder::from_text("preset = 'f1'")?.set("seed=7")?.build()?;
/// assert_eq!(scenario.seed(), 7);
/// # Ok::<(), darwinjit_world::ScenarioError>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScenarioBuilder {
    label: String,
    folder: Option<PathBuf>,
    root: Entries,
    warnings: Vec<String>,
}

impl ScenarioBuilder {
    /// Starts from a file. Paths in it are relative to its folder.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ScenarioError> {
        let path = path.as_ref();
        let bytes = files::read_named(path, files::MAX_SCENARIO_BYTES)?;
        Self::new(path.display().to_string(), path.parent(), &darwinjit_compiler::decode(&bytes))
    }

    /// Starts from text. Having no folder, it can name no files.
    pub fn from_text(text: &str) -> Result<Self, ScenarioError> {
        Self::new("scenario".to_owned(), None, text)
    }

    fn new(label: String, folder: Option<&Path>, text: &str) -> Result<Self, ScenarioError> {
        let root = tree::parse(text).map_err(|error| error.in_file(&label))?;
        Ok(Self { label, folder: folder.map(Path::to_owned), root, warnings: Vec::new() })
    }

    /// Overrides one key, as in `physics.max_velocity=60` or `species.alga.count=100`.
    pub fn set(mut self, assignment: &str) -> Result<Self, ScenarioError> {
        tree::assign(&mut self.root, assignment)?;
        Ok(self)
    }

    /// Adds `count` founders of the bot in a file, as a species named after the file. If that name is taken,
    /// a number is put after it.
    pub fn add_animal(self, file: impl AsRef<Path>, count: u32) -> Result<Self, ScenarioError> {
        self.add_species(file.as_ref(), count, false)
    }

    /// Like [`add_animal`](Self::add_animal), for a species of plants.
    pub fn add_plant(self, file: impl AsRef<Path>, count: u32) -> Result<Self, ScenarioError> {
        self.add_species(file.as_ref(), count, true)
    }

    fn add_species(mut self, file: &Path, count: u32, plant: bool) -> Result<Self, ScenarioError> {
        let (bot, warning) = load_bot(file)?;
        self.warnings.extend(warning);
        let node = |value| Node { value, place: Place::Nowhere };
        let list = self.root.entry("species".to_owned()).or_insert(node(Value::List(Vec::new())));
        // Anything but a list is reported by `build`.
        if let Value::List(list) = &mut list.value {
            let taken = |name: &String| {
                list.iter().any(|item| matches!(&item.value, Value::Table(keys) if species::name_of(keys).as_ref() == Some(name)))
            };
            let stem = species::stem(file).unwrap_or_default();
            let numbered = (2..).map(|number| format!("{stem} {number}"));
            let name =
                std::iter::once(stem.clone()).chain(numbered).find(|name| !taken(name)).unwrap_or_default();
            let keys = [
                ("name", Value::Text(name)),
                ("dna", Value::Text(bot.dna().to_string())),
                ("count", Value::Int(count.into())),
                ("plant", Value::Bool(plant)),
            ];
            list.push(node(Value::Table(keys.map(|(key, value)| (key.to_owned(), node(value))).into())));
        }
        Ok(self)
    }

    /// Checks every key and loads every species.
    pub fn build(self) -> Result<Scenario, ScenarioError> {
        let label = self.label.clone();
        self.check().map_err(|error| error.in_file(&label))
    }

    fn check(self) -> Result<Scenario, ScenarioError> {
        let Self { label, folder, root, mut warnings } = self;
        let placed_text = write::lists(&root, &["bot", "obstacle", "teleporter"]).into();
        let mut root = Table::root(root);
        let settings = Settings::read(&mut root)?;
        let (species_tables, bots) = (root.tables("species")?, root.tables("bot")?);
        let (obstacles, teleporters) = (root.tables("obstacle")?, root.tables("teleporter")?);
        let (events, mut island_keys) = (root.tables("event")?, root.table("islands")?);
        root.finish()?;
        let islands = Islands::read(&mut island_keys)?;
        island_keys.finish()?;

        let name_places: Vec<Place> = species_tables.iter().map(|table| table.place_of("name")).collect();
        let mut sources = Sources { folder: folder.as_deref(), scenario: &label, warnings: &mut warnings };
        let species = species_tables
            .into_iter()
            .enumerate()
            .map(|(index, table)| Species::read(table, index, &mut sources))
            .collect::<Result<Vec<_>, _>>()?;
        let mut names = HashMap::new();
        for (index, (species, place)) in species.iter().zip(&name_places).enumerate() {
            if names.insert(species.name.as_str(), index).is_some() {
                let complaint =
                    format!("must be unique, and two species are called \"{:.60}\"", species.name);
                return Err(ScenarioError::at_key(place, "species.name", complaint));
            }
        }
        let bots = bots.into_iter().map(|table| placed::read_bot(table, &names)).collect::<Result<_, _>>()?;
        let events = events
            .into_iter()
            .map(|table| Event::read(table, &settings, &names))
            .collect::<Result<_, _>>()?;
        let scenery = Scenery {
            obstacles: obstacles.into_iter().map(placed::read_obstacle).collect::<Result<_, _>>()?,
            teleporters: teleporters.into_iter().map(placed::read_teleporter).collect::<Result<_, _>>()?,
        };

        if species.is_empty() {
            warnings.push(format!("{label} has no [[species]], so its world is empty"));
        }
        let scenario = Scenario {
            label,
            warnings,
            settings,
            opening: None,
            islands,
            island: 0,
            events,
            placed_text,
            species,
            bots,
            scenery,
        };
        if scenario.founders() > MAX_BOTS.into() {
            return Err(scenario.too_many(format!("a world holds at most {MAX_BOTS} bots")));
        }
        Ok(scenario)
    }
}
