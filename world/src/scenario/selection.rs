//! The tables `kill` and `change` of an event: which bots they choose, and what is done to those.

use darwinjit_compiler::{Cell, Dna};

use super::error::ScenarioError;
use super::key::{Bounds, Key, Listed, Section, Setting, section};
use super::placed::FAR;
use super::settings::Preset;
use super::species::{self, Sources, Species};
use super::table::Table;
use super::tree::{Entries, Value};
use super::{bots, dna_text, files};
use crate::math::Vec2;

section!(SelectionKeys {
    ids: Option<Listed> = None; "only the bots with these ids. Only this key can choose a corpse"
    species: Option<String> = None; "only the members of this species, and of those that have split off from it"
    region: Option<[f64; 4]> = None, in (0, 1); "only the bots within this left, top, right and bottom, as fractions of the field"
    share: f64 = 1.0, in (0, 1); "only this share of those, drawn at random"
    organisms: bool = false; "and every bot that is tied to one of them, however remotely"
    descendants: bool = false; "and their living children, those bots' living children, and so on"
});

section!(ChangeKeys {
    x: Option<f64> = None, in (-FAR, FAR); "the bot with the lowest id moves here, and the others keep their places around it"
    y: Option<f64> = None, in (-FAR, FAR); "the same along `y`"
    aim: Option<f64> = None, in (0, 1257); "heading"
    energy: Option<f64> = None, in (0, 32000); "energy"
    body: Option<f64> = None, in (0, 32000); "body"
    chloroplasts: Option<f64> = None, in (0, 32000); "chloroplasts"
    dna: Option<String> = None; "new DNA"
    file: Option<String> = None; "path of a bot file with the new DNA, in place of `dna`"
    new_species: Option<String> = None; "they become a new species of this name"
});

pub(super) fn keys() -> Vec<(&'static str, Vec<Key>)> {
    vec![("event.kill", SelectionKeys::keys()), ("event.change", ChangeKeys::keys())]
}

/// The species that a selection is limited to.
#[derive(Clone, Debug)]
pub(crate) enum Kin {
    /// A species of the scenario by its index, with all that have split off from it.
    Origin(usize),
    /// One that has split off, such as `(3)alga`.
    SplitOff(String),
}

/// Some of a world's bots.
#[derive(Clone, Debug)]
pub(crate) struct Selection {
    pub keys: SelectionKeys,
    pub kin: Option<Kin>,
}

impl Selection {
    /// Takes its keys from the table, and leaves any others.
    pub(super) fn read(table: &mut Table, all: &[Species]) -> Result<Self, ScenarioError> {
        let [species_place, region_place] = ["species", "region"].map(|key| table.place_of(key));
        let keys = SelectionKeys::read(table)?;
        keys.region.map(|region| species::check_region(table, &region_place, region)).transpose()?;
        let kin = |name: &String| {
            let origin =
                name.strip_prefix('(').and_then(|rest| rest.split_once(')')).map(|(_, origin)| origin);
            let has_split_off = all.iter().any(|species| Some(species.name.as_str()) == origin);
            let found = species::find(all, name, table, &species_place, "species").map(Kin::Origin);
            found.or_else(|error| if has_split_off { Ok(Kin::SplitOff(name.clone())) } else { Err(error) })
        };
        Ok(Self { kin: keys.species.as_ref().map(kin).transpose()?, keys })
    }
}

/// What an event's `change` does.
#[derive(Clone, Debug)]
pub(crate) struct BotChange {
    pub bots: Selection,
    pub keys: ChangeKeys,
    pub position: Option<Vec2>,
    pub memory: Vec<(Cell, i16)>,
    pub dna: Option<Dna>,
    /// An index into the scenario's species.
    pub new_species: Option<usize>,
}

impl BotChange {
    /// Also returns the table as it is to be written, with the DNA in place of a file. A new species joins `all`.
    pub(super) fn read(
        mut table: Table,
        all: &mut Vec<Species>,
        sources: &mut Sources,
    ) -> Result<(Self, Entries), ScenarioError> {
        let mut written = table.entries().clone();
        let [place, dna_place, name_place] = ["x", "dna", "new_species"].map(|key| table.place_of(key));
        let loaded = match written.remove("file") {
            Some(node) => {
                sources.load(&table, &table.convert::<String>("file", &node, Bounds::NONE)?)?.remove("dna")
            }
            None => None,
        };
        let is_loaded = loaded.is_some();
        table.fill_in(loaded.map(|dna| ("dna".to_owned(), dna)).into_iter().collect());
        let (bots, mut keys) = (Selection::read(&mut table, all)?, ChangeKeys::read(&mut table)?);
        let memory = bots::read_memory(table.table("memory")?)?;
        table.finish()?;

        let file = keys.dna.take().map(|text| species::read_dna(&table, &dna_place, &text)).transpose()?;
        if let Some(file) = &file {
            let source = format!("{}: the DNA of an event", sources.scenario);
            sources.warnings.extend(files::remark(&source, file).filter(|_| !is_loaded));
            written.insert("dna".to_owned(), Value::Text(dna_text::write(file.dna())).unplaced());
        }
        let ChangeKeys { x, y, aim, energy, body, chloroplasts, .. } = keys;
        let position =
            x.or(y).map(|_| Ok(Vec2::new(table.require("x", x)?, table.require("y", y)?))).transpose()?;
        let is_idle = [x, aim, energy, body, chloroplasts].iter().all(Option::is_none) && memory.is_empty();
        if is_idle && file.is_none() && keys.new_species.is_none() {
            return Err(table.error(&place, "x", "or another key that changes the bots is required"));
        }
        let mut new_species = None;
        if let Some(name) = &keys.new_species {
            refuse_taken_name(all, name, &table, &name_place, "new_species")?;
            new_species = Some(all.len());
            all.push(Species::without_founders(name.clone(), all.len()));
        }
        Ok((
            Self { bots, keys, position, memory, dna: file.map(|file| file.dna().clone()), new_species },
            written,
        ))
    }
}

pub(super) fn refuse_taken_name(
    all: &[Species],
    name: &str,
    table: &Table,
    place: &super::Place,
    key: &str,
) -> Result<(), ScenarioError> {
    if all.iter().any(|species| species.name == name) {
        return Err(table.error(
            place,
            key,
            format!("must be unique, and a species is called \"{name:.60}\" already"),
        ));
    }
    Ok(())
}
