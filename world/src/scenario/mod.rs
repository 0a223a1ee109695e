//! Scenario files: what a world holds and which rules it follows. `docs/scenarios.md` is their manual.

pub(crate) mod bots;
mod builder;
pub(crate) mod changes;
pub(crate) mod dna_text;
mod draft;
mod edit;
mod error;
mod events;
pub(crate) mod files;
pub(crate) mod key;
pub(crate) mod legacy;
mod placed;
mod rates;
mod scenery;
mod selection;
pub(crate) mod settings;
mod shots;
mod species;
mod switches;
mod table;
mod tree;
pub(crate) mod write;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use darwinjit_runtime::mix;

pub(crate) use self::bots::PlacedBot;
pub use self::builder::ScenarioBuilder;
use self::changes::Changes;
pub use self::draft::Draft;
pub use self::edit::{Bots, Edit};
use self::error::Place;
pub use self::error::ScenarioError;
pub(crate) use self::events::{Addition, Event, Moment, Placement};
pub use self::files::load_bot;
use self::key::{Key, Section};
pub use self::legacy::{LegacySettings, SetError};
pub(crate) use self::rates::{Operator, Operators, Rate, Rates};
pub(crate) use self::scenery::{MOST_ZONES, Obstacle, Scenery, Teleporter, Zone};
pub(crate) use self::selection::{BotChange, Kin, Selection};
pub(crate) use self::settings::Settings;
use self::settings::{Islands, Start};
pub(crate) use self::shots::PlacedShot;
pub(crate) use self::species::Species;
pub(crate) use self::switches::Switches;
use self::table::Table;
use self::tree::Value;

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
    /// What differs on single islands, by their numbers.
    island_changes: Vec<(u32, Changes)>,
    pub(crate) start: Start,
    pub(crate) events: Vec<Arc<Event>>,
    /// The placed bots, their ties, the shots and the scenery, as TOML.
    placed_text: Arc<str>,
    /// The species as they are now. Those that events bring in come after the `first_species`, which a world begins with.
    pub(crate) species: Vec<Species>,
    pub(crate) first_species: usize,
    /// The same species as they were given.
    given_species: Vec<Species>,
    pub(crate) bots: Arc<[PlacedBot]>,
    pub(crate) shots: Arc<[PlacedShot]>,
    pub(crate) scenery: Scenery,
}

impl Scenario {
    /// Loads a scenario file and the bot files that it names, or a `.sim` file that DarwinBots has saved.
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

    /// The cycles that count as done when its world is made. That is 0, unless it goes on from a saved world.
    pub fn first_cycle(&self) -> u64 {
        self.start.cycle as u64
    }

    /// The number of its events.
    #[doc(hidden)]
    pub fn event_count(&self) -> usize {
        self.events.len()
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
        self.species.clone_from(&self.given_species);
        for (_, changes) in self.island_changes.iter().filter(|(number, _)| *number == island) {
            changes.apply(&mut self.settings);
            changes.apply_to_species(&mut self.species);
        }
        self.derive_island_seed();
    }

    /// The first island keeps the seed, and so runs like a lone world until migrants come.
    fn derive_island_seed(&mut self) {
        if self.island > 0 {
            self.settings.seed = mix(self.settings.seed, self.island.into());
        }
    }

    /// Does an event's part in the settings and the species.
    pub(crate) fn apply(&mut self, event: &Event) {
        event.changes.apply(&mut self.settings);
        event.changes.apply_to_species(&mut self.species);
        if event.changes.sets(&["seed"]) {
            self.derive_island_seed();
        }
        event.removal.inspect(|&index| self.species[index].is_present = false);
        event.addition.inspect(|addition| self.species[addition.species].is_present = true);
    }

    /// Brings the settings and the species to what the events have made of them by now.
    pub(crate) fn catch_up(&mut self, now: Moment) {
        let here = self.events.iter().enumerate().filter(|(_, event)| event.happens_on(self.island));
        let mut past = Vec::from_iter(
            here.filter_map(|(index, event)| Some((event.last_done(index, now)?, event.clone()))),
        );
        past.sort_by_key(|&(time, _)| time);
        past.iter().for_each(|(_, event)| self.apply(event));
    }

    /// Adds an event that makes these assignments, each `KEY=VALUE`, once `cycles` are done.
    #[doc(hidden)]
    pub fn schedule(&mut self, cycles: u64, assignments: &[String]) -> Result<(), ScenarioError> {
        if assignments.is_empty() { Ok(()) } else { self.append(Edit::set(assignments), cycles).map(drop) }
    }

    /// Adds an edit as the last event, for a world that has done `cycles`. Returns the name of the species that it brings
    /// in, if it does. After an error the scenario is as it was.
    #[doc(hidden)]
    pub fn append(&mut self, edit: Edit, cycles: u64) -> Result<Option<String>, ScenarioError> {
        let known = self.species.len();
        self.append_if(edit, cycles, |_| Ok(()))?;
        Ok(self.species.get(known).map(|species| species.name.clone()))
    }

    /// The same, if the event passes a further check.
    pub(crate) fn append_if(
        &mut self,
        edit: Edit,
        cycles: u64,
        check: impl FnOnce(&Event) -> Result<(), ScenarioError>,
    ) -> Result<(), ScenarioError> {
        let Edit { keys, file, folder, may_rename } = edit;
        let (mut keys, mut species, mut warnings) = (keys?, self.given_species.clone(), Vec::new());
        if let Some(Value::Table(new)) =
            keys.get_mut("species").map(|node| &mut node.value).filter(|_| may_rename)
        {
            let name = species::name_of(new).unwrap_or_default();
            let name = species::free_name(&name, |name| species.iter().any(|species| species.name == name));
            new.insert("name".to_owned(), Value::Text(name).unplaced());
        }
        let sources = species::Sources {
            folder: Some(&folder),
            scenario: file.as_deref().unwrap_or("an edit"),
            warnings: &mut warnings,
        };
        let (settings, islands) = (&self.settings, self.islands.count);
        let mut context =
            events::Context { settings, islands, species: &mut species, sources, now: Some(cycles) };
        let event = Event::read(Table::under("event", keys), &mut context)
            .and_then(|event| check(&event).map(|()| event));
        self.events.push(Arc::new(
            event.map_err(|error| file.iter().fold(error, |error, file| error.in_file(file)))?,
        ));
        self.species.extend_from_slice(&species[self.species.len()..]);
        self.given_species = species;
        self.warnings.extend(warnings);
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

    /// The bots that a world begins with.
    pub(crate) fn founders(&self) -> u64 {
        let bots = |species: &Species| u64::from(species.count) * species.founder_size() as u64;
        self.bots.len() as u64 + self.species.iter().map(bots).sum::<u64>()
    }

    /// The same on the island that begins with the most.
    pub(crate) fn most_founders(&self) -> u64 {
        let changed = BTreeSet::from_iter(self.island_changes.iter().map(|&(number, _)| number));
        let on = |island| {
            let mut scenario = self.clone();
            scenario.begin(island);
            scenario.founders()
        };
        changed.into_iter().map(on).fold(self.founders(), u64::max)
    }

    /// The highest id that is taken before the species' founders get theirs.
    pub(crate) fn last_placed_id(&self) -> u64 {
        self.bots.iter().map(|bot| bot.id).fold(self.start.last_id as u64, u64::max)
    }

    /// The error for a scenario with more founders than can be had. It points at the largest species.
    pub(crate) fn too_many(&self, why: String) -> ScenarioError {
        let largest = self.species.iter().max_by_key(|species| species.count);
        let place = largest.map_or(Place::Nowhere, |species| species.count_place.clone());
        ScenarioError::at_key(&place, "species.count", format!("is too high: {why}")).in_file(&self.label)
    }

    /// Every key, by table.
    pub(crate) fn keys() -> Vec<(&'static str, Vec<Key>)> {
        let last = vec![("islands", Islands::keys()), ("start", Start::keys())];
        [Settings::keys(), Species::keys(), bots::keys(), shots::keys(), placed::keys(), Event::keys(), last]
            .concat()
    }
}
