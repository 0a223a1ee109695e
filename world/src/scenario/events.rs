//! The `[[event]]` tables of a scenario: what happens to a world between two cycles.

use super::changes::{Changes, Stage};
use super::error::ScenarioError;
use super::key::{Bounds, Key, Listed, Section, Setting, UNLIMITED, section};
use super::placed::{self, FAR};
use super::selection::{self, BotChange, Selection};
use super::settings::Preset;
use super::species::{self, Sources};
use super::table::Table;
use super::tree::{Entries, Value};
use super::{Scenery, Settings, Species, write};
use crate::math::Vec2;

section!(EventKeys {
    at: Option<i64> = None, in (0, UNLIMITED); "it happens once this many cycles are done; `every` unless given"
    every: Option<i64> = None, in (1, UNLIMITED); "it happens again after every so many cycles"
    until: Option<i64> = None, in (0, UNLIMITED); "it happens no later than this"
    at_once: Option<bool> = None; "true: a checkpoint or a state hash of cycle `at` shows it done. Otherwise it waits for the next cycle to begin"
    island: Option<u32> = None, in (0, 4095); "it happens only on this island, counted from 0"
    add: Option<String> = None; "the name of a species, of which founders are added"
    count: Option<u32> = None, in (0, 1_000_000); "how many founders; 5 unless given"
    x: Option<f64> = None, in (-FAR, FAR); "the first founder stands here, and the others around it"
    y: Option<f64> = None, in (-FAR, FAR); "the same along `y`"
    region: Option<[f64; 4]> = None, in (0, 1); "the founders are spread over this region, and not that of their species"
    remove: Option<String> = None; "the name of a species, whose members are removed and which is not replanted"
    remove_obstacles: Option<Listed> = None; "the obstacles to remove, by their places among those that the world then has"
    remove_teleporters: Option<Listed> = None; "the same for teleporters"
    remove_zones: Option<Listed> = None; "the same for zones"
});

const USUAL_COUNT: u32 = 5;

/// A point between two cycles.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    /// The cycles completed.
    pub cycles: u64,
    /// So many of the scenario's first events have had their turn since the last of those cycles.
    pub events_done: usize,
}

/// Where an event puts founders.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Placement {
    OwnRegion,
    Region([f64; 4]),
    Around(Vec2),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Addition {
    /// An index into the scenario's species.
    pub species: usize,
    pub count: u32,
    pub place: Placement,
}

/// Its parts happen in the order of these fields.
#[derive(Debug)]
pub(crate) struct Event {
    pub keys: EventKeys,
    pub changes: Changes,
    /// An index into the scenario's species.
    pub removal: Option<usize>,
    pub kill: Option<Selection>,
    pub change: Option<BotChange>,
    /// It is added after the removals that the keys name.
    pub scenery: Scenery,
    pub addition: Option<Addition>,
    /// Its tables as a scenario file has them. They name no other file.
    pub text: String,
}

/// What an event is read against.
pub(super) struct Context<'a> {
    pub settings: &'a Settings,
    pub islands: u32,
    /// The species that the event brings in are added to these.
    pub species: &'a mut Vec<Species>,
    pub sources: Sources<'a>,
    /// For an event that is added to a running world: the cycles completed. It happens then, unless it says otherwise.
    pub now: Option<u64>,
}

impl Event {
    pub(super) fn keys() -> Vec<(&'static str, Vec<Key>)> {
        [vec![("event", EventKeys::keys())], selection::keys()].concat()
    }

    pub(super) fn read(mut table: Table, context: &mut Context) -> Result<Self, ScenarioError> {
        let (given, places) = (table.entries().clone(), table.without_entries());
        let place_of =
            |key: &str| given.get(key).map_or_else(|| places.place_of(key), |node| node.place.clone());
        let refuse = |key: &str, why: String| places.error(&place_of(key), key, why);
        let mut keys = EventKeys::read(&mut table)?;
        let (defined, mut written) = (table.optional_table("species")?, Entries::new());
        let defined = defined.map(|table| define(table, context)).transpose()?;
        let changes = Changes::read(&mut table, Stage::Running, context.settings, context.species)?;

        let mut kill = None;
        if let Some(mut inner) = table.optional_table("kill")? {
            kill = Some(Selection::read(&mut inner, context.species)?);
            inner.finish()?;
        }
        let mut change = None;
        if let Some(inner) = table.optional_table("change")? {
            let (read, entries) = BotChange::read(inner, context.species, &mut context.sources)?;
            written.insert("change".to_owned(), Value::Table(entries).unplaced());
            change = Some(read);
        }
        let scenery = Scenery {
            obstacles: Vec::from_iter(
                table.optional_table("obstacle")?.map(placed::read_obstacle).transpose()?,
            ),
            teleporters: Vec::from_iter(
                table.optional_table("teleporter")?.map(placed::read_teleporter).transpose()?,
            ),
            zones: Vec::from_iter(table.optional_table("zone")?.map(placed::read_zone).transpose()?),
        };
        table.finish()?;
        settle_time(&mut keys, context, &refuse)?;

        let find = |key: &str, name: &Option<String>| {
            name.as_ref()
                .map(|name| species::find(context.species, name, &places, &place_of(key), key))
                .transpose()
        };
        let (added, removal) = (find("add", &keys.add)?, find("remove", &keys.remove)?);
        if added.is_some() && defined.is_some() {
            return Err(refuse("add", "and `species` exclude each other".to_owned()));
        } else if added.is_some_and(|index| !context.species[index].has_founders) {
            return Err(refuse(
                "add",
                "names a species that was made of living bots, and has no DNA of its own".to_owned(),
            ));
        }
        let place = match (keys.x, keys.y, keys.region) {
            (None, None, None) => Placement::OwnRegion,
            (None, None, Some(region)) => {
                Placement::Region(species::check_region(&places, &place_of("region"), region)?)
            }
            (Some(x), Some(y), None) => Placement::Around(Vec2::new(x, y)),
            (.., Some(_)) => return Err(refuse("region", "and `x` and `y` exclude each other".to_owned())),
            (x, ..) => return Err(refuse(if x.is_some() { "y" } else { "x" }, "is required".to_owned())),
        };
        let count = keys.count.or(defined.map(|(_, count)| count)).unwrap_or(USUAL_COUNT);
        let addition =
            added.or(defined.map(|(index, _)| index)).map(|species| Addition { species, count, place });
        if addition.is_none() && !matches!(place, Placement::OwnRegion) {
            let key = if keys.region.is_some() { "region" } else { "x" };
            return Err(refuse(key, "places founders, and so needs `add` or `species`".to_owned()));
        }
        keys.count = addition.map(|addition| addition.count);

        let parts = ["kill", "obstacle", "teleporter", "zone"];
        written.extend(
            given
                .iter()
                .filter(|(key, _)| parts.contains(&key.as_str()))
                .map(|(key, node)| (key.clone(), node.clone())),
        );
        let removals = [&keys.remove_obstacles, &keys.remove_teleporters, &keys.remove_zones];
        if changes.is_empty()
            && written.is_empty()
            && addition.is_none()
            && removal.is_none()
            && removals.iter().all(|it| it.is_none())
        {
            return Err(refuse("add", "or `set` is required, or another key that does something".to_owned()));
        }
        let mut text = "\n[[event]]\n".to_owned();
        keys.write(&mut text);
        text += &changes.text;
        write::entries("", &written, &mut text);
        defined.inspect(|&(index, _)| context.species[index].write("[event.species]", &mut text));
        Ok(Self { keys, changes, removal, kill, change, scenery, addition, text })
    }

    /// The last time that it has happened or happens, up to when `cycles` are done.
    #[inline]
    pub fn latest(&self, cycles: u64) -> Option<u64> {
        let (at, until) = (self.keys.at? as u64, self.keys.until.map_or(u64::MAX, |until| until as u64));
        let since = cycles.min(until).checked_sub(at)?;
        Some(at + self.keys.every.map_or(0, |every| since - since % every as u64))
    }

    #[inline]
    pub fn is_due(&self, cycles: u64) -> bool {
        self.latest(cycles) == Some(cycles)
    }

    /// The last time that it has happened, if it is the scenario's event with this index.
    pub fn last_done(&self, index: usize, now: Moment) -> Option<u64> {
        self.latest(now.cycles.checked_sub((index >= now.events_done).into())?)
    }

    /// Whether it is yet to happen, or to happen again.
    pub fn lies_ahead(&self, index: usize, now: Moment) -> bool {
        self.latest(u64::MAX) > self.last_done(index, now)
    }

    pub fn happens_on(&self, island: u32) -> bool {
        self.keys.island.is_none_or(|only| only == island)
    }

    /// The bots that it names by id.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        let selections = self.kill.iter().chain(self.change.as_ref().map(|change| &change.bots));
        selections.flat_map(|bots| &bots.keys.ids).flat_map(Listed::named).copied()
    }
}

/// Reads the species that an event brings in. Returns its index, and the number of its founders.
fn define(table: Table, context: &mut Context) -> Result<(usize, u32), ScenarioError> {
    let (index, name_place, places) =
        (context.species.len(), table.place_of("name"), table.without_entries());
    let mut species = Species::read(table, index, None, &mut context.sources)?;
    selection::refuse_taken_name(context.species, &species.name, &places, &name_place, "name")?;
    let count = species.count;
    if count > 1_000_000 {
        return Err(places.error(&species.count_place, "count", "must be at most 1000000 in an event"));
    }
    species.update(&mut Table::root([("count".to_owned(), Value::Int(0).unplaced())].into()))?;
    species.is_present = false;
    context.species.push(species);
    Ok((index, count))
}

/// Fills in `at`, and checks the keys that say when and where an event happens.
fn settle_time(
    keys: &mut EventKeys,
    context: &Context,
    refuse: &impl Fn(&str, String) -> ScenarioError,
) -> Result<(), ScenarioError> {
    let soonest = match (context.now, keys.every) {
        (Some(now), Some(every)) => {
            Some(now.max(1).next_multiple_of(every as u64).min(i64::MAX as u64) as i64)
        }
        (now, every) => every.or(now.map(|now| now as i64)),
    };
    let at = *keys.at.insert(keys.at.or(soonest).ok_or_else(|| refuse("at", "is required".to_owned()))?);
    if let Some(now) = context.now.filter(|&now| now > at as u64) {
        Err(refuse(
            "at",
            format!("lies in the past, since the world is at cycle {now}; without `at` it happens now"),
        ))
    } else if keys.until.is_some_and(|until| until < at) {
        Err(refuse("until", "comes before the event first happens".to_owned()))
    } else if keys.island.is_some_and(|island| island >= context.islands) {
        Err(refuse("island", format!("must be below {}, since islands count from 0", context.islands)))
    } else {
        Ok(())
    }
}
