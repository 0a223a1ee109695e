//! The shots that are in flight when a world begins: `[[shot]]`.

use darwinjit_compiler::Dna;

use super::error::ScenarioError;
use super::key::{Bounds, Key, Section, Setting, section};
use super::placed::FAR;
use super::settings::Preset;
use super::species::{self, Species};
use super::table::Table;

section!(ShotKeys {
    x: f64 = 0.0, in (-FAR, FAR); "where it is"
    y: f64 = 0.0, in (-FAR, FAR); "the same along `y`"
    vx: f64 = 0.0, in (-32000, 32000); "velocity along `x`"
    vy: f64 = 0.0, in (-32000, 32000); "velocity along `y`"
    kind: i16 = -1, in (-8, 1000); "what its victim tastes: -1 to -8, or the address that it writes to"
    value: f64 = 0.0, in (-32000, 32000); "its power, or the value that it writes"
    range: f64 = 10.0, in (0, 32000); "the greatest age that it reaches"
    age: u32 = 0, in (0, 32000); "the cycles that it has flown"
    owner: i64 = 0, in (0, 1e15); "the id of the bot that fired it, or 0"
    species: Option<String> = None; "the species of that bot"
    toxin_cell: i16 = 0, in (-32000, 32000); "for venom and poison, the address that it strikes"
    toxin_value: i16 = 0, in (-32000, 32000); "the value that it writes there"
    dna: Option<String> = None; "what a virus or sperm carries"
});

pub(crate) fn keys() -> Vec<(&'static str, Vec<Key>)> {
    vec![("shot", ShotKeys::keys())]
}

#[derive(Clone, Debug)]
pub(crate) struct PlacedShot {
    pub keys: ShotKeys,
    /// An index into the scenario's species.
    pub species: Option<usize>,
    pub dna: Option<Dna>,
}

pub(crate) fn read(mut table: Table, all: &[Species]) -> Result<PlacedShot, ScenarioError> {
    let [kind_place, value_place, age_place, species_place, dna_place] =
        ["kind", "value", "age", "species", "dna"].map(|key| table.place_of(key));
    let mut keys = ShotKeys::read(&mut table)?;
    table.finish()?;
    if keys.kind == 0 {
        return Err(table.error(&kind_place, "kind", "cannot be 0"));
    } else if keys.kind < 0 && keys.value < 0.0 {
        return Err(table.error(
            &value_place,
            "value",
            "can be negative only in a shot that writes to a cell",
        ));
    } else if f64::from(keys.age) > keys.range {
        return Err(table.error(&age_place, "age", "cannot exceed `range`"));
    }
    let species =
        keys.species.as_ref().map(|name| species::find(all, name, &table, &species_place, "species"));
    let dna = keys.dna.take().map(|text| species::read_dna(&table, &dna_place, &text)).transpose()?;
    Ok(PlacedShot { species: species.transpose()?, dna: dna.map(|file| file.dna().clone()), keys })
}
