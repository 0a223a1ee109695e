//! Puts a scenario together from a file or text, overrides and further species.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use darwinjit_compiler::Dna;

use super::bots::{self, Owner};
use super::changes::{Changes, Stage};
use super::error::ScenarioError;
use super::events::Context;
use super::key::{Bounds, Section};
use super::settings::{Islands, Start};
use super::species::{self, MAX_BOTS, Sources};
use super::table::Table;
use super::tree::{self, Entries, Node, Value};
use super::{
    Event, MOST_ZONES, Scenario, Scenery, Settings, Species, dna_text, files, legacy, placed, shots, write,
};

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
    /// The keys that bot files have given, by the index of their species.
    loaded: HashMap<usize, Entries>,
    warnings: Vec<String>,
}

impl Default for ScenarioBuilder {
    /// Starts from the default settings, with no species.
    fn default() -> Self {
        let (root, loaded, warnings) = Default::default();
        Self { label: "scenario".to_owned(), folder: None, root, loaded, warnings }
    }
}

impl ScenarioBuilder {
    /// Starts from a file. Paths in it are relative to its folder. A file whose name ends in `.sim` is a world that
    /// DarwinBots has saved, and the scenario's [warnings](Scenario::warnings) tell what could not be carried over.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ScenarioError> {
        let path = path.as_ref();
        if files::has_extension(path, "sim") {
            let (label, bytes) =
                (path.display().to_string(), files::read_named(path, legacy::MAX_SAVE_BYTES)?);
            return Self::from_saved_world(label, &bytes);
        }
        let bytes = files::read_named(path, files::MAX_SCENARIO_BYTES)?;
        Self::new(path.display().to_string(), path.parent(), &darwinjit_compiler::decode(&bytes))
    }

    /// Starts from the bytes of a `.sim` file, which messages call by this label.
    #[doc(hidden)]
    pub fn from_saved_world(label: String, bytes: &[u8]) -> Result<Self, ScenarioError> {
        let (keys, notes) = legacy::saved_world(bytes).map_err(|error| error.in_file(&label))?;
        let warnings = notes.iter().map(|note| format!("{label}: {note}")).collect();
        Ok(Self { label, root: tree::entries_of(keys), warnings, ..Self::default() })
    }

    /// Starts from text. Having no folder, it can name no files.
    pub fn from_text(text: &str) -> Result<Self, ScenarioError> {
        Self::new("scenario".to_owned(), None, text)
    }

    fn new(label: String, folder: Option<&Path>, text: &str) -> Result<Self, ScenarioError> {
        let root = tree::parse(text).map_err(|error| error.in_file(&label))?;
        Ok(Self { label, folder: folder.map(Path::to_owned), root, ..Self::default() })
    }

    /// Overrides one key, as in `physics.max_velocity=60` or `species.alga.count=100`.
    pub fn set(mut self, assignment: &str) -> Result<Self, ScenarioError> {
        tree::assign(&mut self.root, assignment)?;
        Ok(self)
    }

    /// Adds `count` founders of the bot or the `.dbo` organism in a file, as a species named after the file. If that name is taken,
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
        self.add_species(name, Some(dna), count, false).0
    }

    /// Like [`add_animal_dna`](Self::add_animal_dna), for a species of plants.
    #[must_use]
    pub fn add_plant_dna(self, name: &str, dna: &Dna, count: u32) -> Self {
        self.add_species(name, Some(dna), count, true).0
    }

    fn add_file(mut self, file: &Path, count: u32, plant: bool) -> Result<Self, ScenarioError> {
        let mut keys =
            files::species_keys(file, &files::read_named(file, files::MAX_BOT_BYTES)?, &mut self.warnings)?;
        // An organism that was saved as a plant stays one.
        let plant = plant || keys.remove("plant").is_some_and(|node| matches!(node.value, Value::Bool(true)));
        let (mut builder, index) =
            self.add_species(&species::stem(file).unwrap_or_default(), None, count, plant);
        builder.loaded.insert(index, keys);
        Ok(builder)
    }

    /// Also returns the index of the species.
    fn add_species(mut self, name: &str, dna: Option<&Dna>, count: u32, plant: bool) -> (Self, usize) {
        let list = self.root.entry("species".to_owned()).or_insert(Value::List(Vec::new()).unplaced());
        // Anything but a list is reported by `build`.
        let Value::List(list) = &mut list.value else { return (self, 0) };
        let name_of = |item: &Node| match &item.value {
            Value::Table(keys) => species::name_of(keys),
            _ => None,
        };
        let (taken, index): (HashSet<String>, _) = (list.iter().filter_map(name_of).collect(), list.len());
        let keys = [
            ("name", Value::Text(species::free_name(name, |name| taken.contains(name)))),
            ("count", Value::Int(count.into())),
            ("plant", Value::Bool(plant)),
        ];
        let keys = keys.into_iter().chain(dna.map(|dna| ("dna", Value::Text(dna_text::write(dna)))));
        list.push(
            Value::Table(keys.map(|(key, value)| (key.to_owned(), value.unplaced())).collect()).unplaced(),
        );
        (self, index)
    }

    /// Checks every key and loads every species.
    pub fn build(self) -> Result<Scenario, ScenarioError> {
        let label = self.label.clone();
        self.check().map_err(|error| error.in_file(&label))
    }

    fn check(self) -> Result<Scenario, ScenarioError> {
        let Self { label, folder, root, mut loaded, mut warnings } = self;
        let placed_text =
            write::lists(&root, &["bot", "tie", "shot", "obstacle", "teleporter", "zone"]).into();
        let mut root = Table::root(root);
        let settings = Settings::read(&mut root)?;
        let zones_place = root.place_of("zone");
        let lists = ["species", "bot", "tie", "shot", "obstacle", "teleporter", "zone", "event", "island"];
        let [species_tables, bots, ties, shots, obstacles, teleporters, zones, events, island_tables] =
            lists.map(|name| root.tables(name));
        let (islands, start) =
            (whole_section::<Islands>(&mut root, "islands"), whole_section::<Start>(&mut root, "start"));
        root.finish()?;
        let (islands, start) = (islands?, start?);

        let mut sources = Sources { folder: folder.as_deref(), scenario: &label, warnings: &mut warnings };
        let (mut species, mut names) = (Vec::new(), HashSet::new());
        for (index, table) in species_tables?.into_iter().enumerate() {
            let place = table.place_of("name");
            let Species { name, .. } =
                species.push_mut(Species::read(table, index, loaded.remove(&index), &mut sources)?);
            if !names.insert(name.clone()) {
                let complaint = format!("must be unique, and two species are called \"{name:.60}\"");
                return Err(ScenarioError::at_key(&place, "species.name", complaint));
            }
        }
        let first_species = species.len();
        let bots = bots::read(bots?, ties?, Owner::Scenario(&species))?.into();
        let shots = read_all(shots?, |table| shots::read(table, &species))?.into();
        let island_changes = read_all(island_tables?, |mut table| {
            let number = table.get("number", Bounds::new(0.0, f64::from(islands.count - 1)))?;
            let changes = Changes::read(&mut table, Stage::BeforeFounding, &settings, &species)?;
            table.finish()?;
            Ok((table.require("number", number)?, changes))
        })?;
        let now = (start.cycle > 0).then_some(start.cycle as u64);
        let mut context =
            Context { settings: &settings, islands: islands.count, species: &mut species, sources, now };
        let events = read_all(events?, |table| Event::read(table, &mut context).map(Arc::new))?;
        let scenery = Scenery {
            obstacles: read_all(obstacles?, placed::read_obstacle)?,
            teleporters: read_all(teleporters?, placed::read_teleporter)?,
            zones: read_all(zones?, placed::read_zone)?,
        };
        if scenery.zones.len() > MOST_ZONES {
            return Err(ScenarioError::at_key(
                &zones_place,
                "zone",
                format!("may be given at most {MOST_ZONES} times"),
            ));
        }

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
            island_changes,
            start,
            events,
            placed_text,
            given_species: species.clone(),
            species,
            first_species,
            bots,
            shots,
            scenery,
        };
        if scenario.most_founders() > MAX_BOTS.into() {
            return Err(scenario.too_many(format!("a world holds at most {MAX_BOTS} bots")));
        }
        Ok(scenario)
    }
}

fn whole_section<S: Section>(root: &mut Table, name: &'static str) -> Result<S, ScenarioError> {
    let mut table = root.table(name)?;
    let section = S::read(&mut table)?;
    table.finish().map(|()| section)
}

fn read_all<T>(
    tables: Vec<Table>,
    read: impl FnMut(Table) -> Result<T, ScenarioError>,
) -> Result<Vec<T>, ScenarioError> {
    tables.into_iter().map(read).collect()
}
