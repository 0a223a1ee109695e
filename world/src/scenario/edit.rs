//! A change to a running world, as a value. It holds the keys of an `[[event]]`, so one reader checks both.

use std::path::{Path, PathBuf};

use darwinjit_compiler::{Cell, Dna};

use super::error::{Place, ScenarioError};
use super::table::Table;
use super::tree::{self, Entries, Value};
use super::{dna_text, files, species};

/// A change to a running world. [`World::edit`](crate::World::edit) makes it between two cycles and adds it to the
/// world's scenario as an event, so the scenario still repeats the whole run. It is checked only then.
///
/// ```
/// use darwinjit_world::{BotFile, Bots, Edit, Options, Scenario, World};
///
/// let mut world = World::new(Scenario::parse("")?, Options::default())?;
/// let swimmer = BotFile::parse("cond start 5 .up store stop")?;
/// world.edit(Edit::add_species("swimmer", swimmer.dna(), 10).at(3000.0, 3000.0))?;
/// world.step()?;
/// world.edit(Edit::kill(Bots::all().share(0.5)))?;
/// assert_eq!(world.population(), 5);
/// assert!(world.edit(Edit::change(Bots::ids([99])).energy(500.0)).is_err());
///
/// let mut again = World::new(Scenario::parse(&world.scenario().to_toml())?, Options::default())?;
/// again.step()?;
/// assert_eq!(again.state_hash(), world.state_hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Edit {
    /// The first mistake, if there was one, takes the place of the keys.
    pub(super) keys: Result<Entries, ScenarioError>,
    /// The file that it stands in, and the folder that its paths start from.
    pub(super) file: Option<String>,
    pub(super) folder: PathBuf,
    /// Whether a number is to be put after the name of its new species, if that is taken.
    pub(super) may_rename: bool,
}

/// The bots that an [`Edit`] is for. Each method narrows or widens the choice, as the keys of an event's `kill` do.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Bots(toml::Table);

fn number(number: u64) -> toml::Value {
    i64::try_from(number).map_or_else(|_| (number as f64).into(), toml::Value::from)
}

impl Bots {
    /// Every living bot.
    pub fn all() -> Self {
        Self::default()
    }

    /// The bots and corpses with these ids.
    pub fn ids(ids: impl IntoIterator<Item = u64>) -> Self {
        Self::all().with("ids", Vec::from_iter(ids.into_iter().map(number)))
    }

    /// Only the members of this species, and of those that have split off from it.
    pub fn species(self, name: &str) -> Self {
        self.with("species", name)
    }

    /// Only those within this left, top, right and bottom, as fractions of the field.
    pub fn region(self, region: [f64; 4]) -> Self {
        self.with("region", region.to_vec())
    }

    /// Only this share of them, drawn at random.
    pub fn share(self, share: f64) -> Self {
        self.with("share", share)
    }

    /// And every bot that is tied to one of them, however remotely.
    pub fn organisms(self) -> Self {
        self.with("organisms", true)
    }

    /// And their living children, those bots' living children, and so on.
    pub fn descendants(self) -> Self {
        self.with("descendants", true)
    }

    fn with(mut self, key: &str, value: impl Into<toml::Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }
}

impl Edit {
    fn of(keys: Result<Entries, ScenarioError>) -> Self {
        Self { keys, file: None, folder: PathBuf::new(), may_rename: false }
    }

    fn new(key: &str, value: impl Into<toml::Value>) -> Self {
        Self::of(Ok(Entries::new())).key(key, value)
    }

    fn key(mut self, key: &str, value: impl Into<toml::Value>) -> Self {
        let node = Value::from(value.into()).unplaced();
        self.keys = self.keys.and_then(|mut keys| tree::put(&mut keys, key, node).map(|()| keys));
        self
    }

    /// The keys of one `[[event]]` in TOML, such as `kill = { species = "alga", share = 0.5 }`.
    pub fn parse(text: &str) -> Self {
        Self::of(tree::parse(text))
    }

    /// The `[[event]]` tables of a file that holds nothing else. Paths in it are relative to its folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Vec<Self>, ScenarioError> {
        let (path, name) = (path.as_ref(), path.as_ref().display().to_string());
        let bytes = files::read_named(path, files::MAX_SCENARIO_BYTES)?;
        let read = || {
            let mut root = Table::root(tree::parse(&darwinjit_compiler::decode(&bytes))?);
            let tables = root.tables("event")?;
            root.finish()?;
            if tables.is_empty() {
                Err(ScenarioError::new(&Place::Nowhere, "it has no [[event]]"))
            } else {
                Ok(tables)
            }
        };
        let folder = path.parent().unwrap_or(path);
        let edit = |mut table: Table| Self {
            file: Some(name.clone()),
            folder: folder.to_owned(),
            ..Self::of(Ok(table.drain()))
        };
        Ok(read().map_err(|error| error.in_file(&name))?.into_iter().map(edit).collect())
    }

    /// Changes settings, or the keys of species. Each assignment is `KEY=VALUE`, as in `sun.energy=20` or
    /// `species.alga.mutation.enabled=false`. A species' switches, colour and rates change in its living members too.
    pub fn set<S: AsRef<str>>(assignments: impl IntoIterator<Item = S>) -> Self {
        let pair = |text: S| tree::assignment(text.as_ref()).map(|(key, node)| (key.to_owned(), node));
        let set = assignments.into_iter().map(pair).collect::<Result<Entries, _>>();
        Self::of(set.map(|set| [("set".to_owned(), Value::Table(set).unplaced())].into()))
    }

    /// Adds founders of a species that the scenario has.
    pub fn add(species: &str, count: u32) -> Self {
        Self::new("add", species).key("count", count)
    }

    /// Adds a new species. [`with`](Self::with) reaches its other keys, as in `species.plant=true`.
    pub fn add_species(name: &str, dna: &Dna, count: u32) -> Self {
        Self::new("species.name", name).key("species.dna", dna_text::write(dna)).key("count", count)
    }

    /// Adds a new species from a bot file or a `.dbo` organism. It is named after the file, with a number after that if the
    /// name is taken.
    pub fn add_file(path: impl AsRef<Path>, count: u32) -> Self {
        let path = path.as_ref();
        let (folder, file) =
            (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().to_string_lossy());
        let edit =
            Self::new("species.name", species::stem(path).unwrap_or_default()).key("species.file", &*file);
        Self { folder: folder.to_owned(), may_rename: true, ..edit.key("count", count) }
    }

    /// Like [`add_file`](Self::add_file), for the content of a file with this name. It reads nothing from the disk.
    #[doc(hidden)]
    pub fn add_bytes(name: &str, bytes: &[u8], count: u32) -> Self {
        let species = files::keys_in(Path::new(name), bytes, &mut Vec::new());
        let edit =
            Self::of(species.map(|keys| [("species".to_owned(), Value::Table(keys).unplaced())].into()));
        Self {
            may_rename: true,
            ..edit.key("species.name", species::stem(name).unwrap_or_default()).key("count", count)
        }
    }

    /// Removes a species' members, and those of the species that have split off from it. It is not replanted.
    pub fn remove_species(name: &str) -> Self {
        Self::new("remove", name)
    }

    /// Takes bots out of the world. They leave no corpses, and their cause of death is
    /// [`Removed`](crate::Cause::Removed).
    pub fn kill(bots: Bots) -> Self {
        Self::new("kill", bots.0)
    }

    /// Changes bots, in the ways that the methods from [`move_to`](Self::move_to) to
    /// [`new_species`](Self::new_species) add.
    pub fn change(bots: Bots) -> Self {
        Self::new("change", bots.0)
    }

    /// Adds an obstacle with this left side, top side, width and height.
    pub fn add_obstacle(rectangle: [f64; 4]) -> Self {
        Self::rectangle("obstacle", rectangle)
    }

    /// Adds a teleporter with this left side, top side, width and height.
    pub fn add_teleporter(rectangle: [f64; 4]) -> Self {
        Self::rectangle("teleporter", rectangle)
    }

    /// Adds a zone with this left side, top side, width and height, and these factors on its light and its prices.
    pub fn add_zone(rectangle: [f64; 4], light: f64, cost_multiplier: f64) -> Self {
        Self::rectangle("zone", rectangle)
            .key("zone.light", light)
            .key("zone.cost_multiplier", cost_multiplier)
    }

    fn rectangle(table: &str, sides: [f64; 4]) -> Self {
        let keys = ["x", "y", "width", "height"]
            .into_iter()
            .zip(sides)
            .map(|(key, side)| (key.to_owned(), side.into()));
        Self::new(table, toml::Table::from_iter(keys))
    }

    /// Removes the obstacle at this place among those that the world has, counted from 1.
    pub fn remove_obstacle(place: usize) -> Self {
        Self::new("remove_obstacles", number(place as u64))
    }

    /// The same for a teleporter.
    pub fn remove_teleporter(place: usize) -> Self {
        Self::new("remove_teleporters", number(place as u64))
    }

    /// The same for a zone.
    pub fn remove_zone(place: usize) -> Self {
        Self::new("remove_zones", number(place as u64))
    }

    /// Puts the first founder at this place, and the others around it.
    pub fn at(self, x: f64, y: f64) -> Self {
        self.key("x", x).key("y", y)
    }

    /// Moves the bot with the lowest id here. The others keep their places around it.
    pub fn move_to(self, x: f64, y: f64) -> Self {
        self.key("change.x", x).key("change.y", y)
    }

    /// Gives the bots this much energy.
    pub fn energy(self, energy: f64) -> Self {
        self.key("change.energy", energy)
    }

    /// Gives the bots this much body.
    pub fn body(self, body: f64) -> Self {
        self.key("change.body", body)
    }

    /// Writes one of the bots' cells.
    pub fn cell(self, cell: Cell, value: i16) -> Self {
        self.key(&format!("change.memory.{}", cell.address()), i64::from(value))
    }

    /// Replaces the bots' DNA.
    pub fn dna(self, dna: &Dna) -> Self {
        self.key("change.dna", dna_text::write(dna))
    }

    /// Makes the bots a new species of this name.
    pub fn new_species(self, name: &str) -> Self {
        self.key("change.new_species", name)
    }

    /// Sets any key of the event, as in `species.plant=true`, `island=2` or `every=1000`.
    pub fn with(mut self, assignment: &str) -> Self {
        self.keys = self.keys.and_then(|mut keys| tree::assign(&mut keys, assignment).map(|()| keys));
        self
    }
}
