//! Puts a scenario together from a file or text, overrides and further species.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use darwinjit_compiler::Dna;

use super::error::{Place, ScenarioError};
use super::key::Section;
use super::settings::Islands;
use super::species::{self, MAX_BOTS, Sources};
use super::table::Table;
use super::tree::{self, Entries, Node, Value};
use super::{Event, Scenario, Scenery, Settings, Species, files, load_bot, placed, write};

/// A scenario that is still being put together. Keys can be overridden and species added, and then
/// [`build`](Self::build) checks the whole.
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

impl Default for ScenarioBuilder {
    /// Starts from the default settings, with no species.
    fn default() -> Self {
        Self { label: "scenario".to_owned(), folder: None, root: Entries::new(), warnings: Vec::new() }
    }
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
        self.add_file(file.as_ref(), count, false)
    }

    /// Like [`add_animal`](Self::add_animal), for a species of plants.
    pub fn add_plant(self, file: impl AsRef<Path>, count: u32) -> Result<Self, ScenarioError> {
        self.add_file(file.as_ref(), count, true)
    }

    /// Adds a species of `count` founders with this DNA. If the name is taken, a number is put after it.
    /// [`set`](Self::set) reaches its other keys.
    ///
    /// ```
    /// use darwinjit_world::{BotFile, Options, ScenarioBuilder, World};
    ///
    /// let swimmer = BotFile::parse("cond start 5 .up store stop")?;
    /// let scenario = ScenarioBuilder::default()
    ///     .add_animal_dna("swimmer", swimmer.dna(), 10)
    ///     .set("species.swimmer.energy=5000")?
    ///     .build()?;
    /// let world = World::new(scenario, Options::default())?;
    /// assert_eq!(world.species(), [("swimmer", 10)]);
    /// assert_eq!(world.bot(1).unwrap().dna(), swimmer.dna());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn add_animal_dna(self, name: &str, dna: &Dna, count: u32) -> Self {
        self.add_species(name, dna, count, false)
    }

    /// Like [`add_animal_dna`](Self::add_animal_dna), for a species of plants.
    #[must_use]
    pub fn add_plant_dna(self, name: &str, dna: &Dna, count: u32) -> Self {
        self.add_species(name, dna, count, true)
    }

    fn add_file(mut self, file: &Path, count: u32, plant: bool) -> Result<Self, ScenarioError> {
        let (bot, warning) = load_bot(file)?;
        self.warnings.extend(warning);
        Ok(self.add_species(&species::stem(file).unwrap_or_default(), bot.dna(), count, plant))
    }

    fn add_species(mut self, name: &str, dna: &Dna, count: u32, plant: bool) -> Self {
        let node = |value| Node { value, place: Place::Nowhere };
        let list = self.root.entry("species".to_owned()).or_insert(node(Value::List(Vec::new())));
        // Anything but a list is reported by `build`.
        if let Value::List(list) = &mut list.value {
            let name_of = |item: &Node| match &item.value {
                Value::Table(keys) => species::name_of(keys),
                _ => None,
            };
            let taken: HashSet<String> = list.iter().filter_map(name_of).collect();
            let mut names =
                std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} {number}")));
            let keys = [
                ("name", Value::Text(names.find(|name| !taken.contains(name)).unwrap_or_default())),
                ("dna", Value::Text(dna.to_string())),
                ("count", Value::Int(count.into())),
                ("plant", Value::Bool(plant)),
            ];
            list.push(node(Value::Table(keys.map(|(key, value)| (key.to_owned(), node(value))).into())));
        }
        self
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
        let events: Vec<_> = events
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
        warnings.extend(scenery.warn_of_thin_walls(&settings, &events).map(|text| format!("{label} {text}")));
        let scenario = Scenario {
            label,
            warnings,
            settings,
            initial: None,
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
