//! A world's bots as NumPy arrays.

use std::collections::HashMap;

use darwinjit_world::{BotView, Cell, World};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use rayon::prelude::*;

use crate::calls::bad_value;

/// All columns are read for so many bots at a time, which then are in the cache.
const BATCH: usize = 128;

#[derive(Clone, Copy)]
enum Column {
    Count(fn(BotView) -> u64),
    Amount(fn(BotView) -> f64),
    Switch(fn(BotView) -> bool),
    Species,
    Cell(Cell),
}

macro_rules! behaviour {
    ($($kind:ident: $($name:ident)*;)*) => { [$($((stringify!($name), Column::$kind(|bot| bot.behaviour().$name)),)*)*] };
}

const BOTS: [(&str, Column); 28] = [
    ("id", Column::Count(|bot| bot.id())),
    ("species", Column::Species),
    ("x", Column::Amount(|bot| bot.position()[0])),
    ("y", Column::Amount(|bot| bot.position()[1])),
    ("vx", Column::Amount(|bot| bot.velocity()[0])),
    ("vy", Column::Amount(|bot| bot.velocity()[1])),
    ("aim", Column::Amount(|bot| bot.aim())),
    ("energy", Column::Amount(|bot| bot.energy())),
    ("body", Column::Amount(|bot| bot.body())),
    ("radius", Column::Amount(|bot| bot.radius())),
    ("mass", Column::Amount(|bot| bot.mass())),
    ("chloroplasts", Column::Amount(|bot| bot.chloroplasts())),
    ("waste", Column::Amount(|bot| bot.waste())),
    ("shell", Column::Amount(|bot| bot.shell())),
    ("slime", Column::Amount(|bot| bot.slime())),
    ("venom", Column::Amount(|bot| bot.venom())),
    ("poison", Column::Amount(|bot| bot.poison())),
    ("age", Column::Count(|bot| bot.age())),
    ("generation", Column::Count(|bot| bot.generation())),
    ("mutations", Column::Count(|bot| bot.mutations())),
    ("lineage", Column::Count(|bot| bot.lineage().unwrap_or(0))),
    ("parent", Column::Count(|bot| bot.parent().unwrap_or(0))),
    ("dna_length", Column::Count(|bot| bot.dna_length() as u64)),
    ("genes", Column::Count(|bot| bot.genes() as u64)),
    ("ties", Column::Count(|bot| bot.ties().count() as u64)),
    ("plant", Column::Switch(|bot| bot.is_plant())),
    ("corpse", Column::Switch(|bot| bot.is_corpse())),
    ("speed", Column::Amount(|bot| bot.velocity().map(|part| part * part).iter().sum::<f64>().sqrt())),
];

const BEHAVIOUR: [(&str, Column); 17] = behaviour! {
    Count: shots_fired shots_take_energy shots_take_body shots_energy shots_venom shots_waste shots_virus shots_sperm
        shots_memory shots_hit ties_made children kills;
    Amount: distance energy_from_light energy_from_shots energy_from_ties;
};

/// The names of a bot's own columns, or of those of its behaviour.
pub fn names(of_behaviour: bool) -> Vec<&'static str> {
    if of_behaviour { &BEHAVIOUR[..] } else { &BOTS }.iter().map(|(name, _)| *name).collect()
}

/// A cell is written with a dot before it, as in `.eye5` and `.50`.
fn column(name: &str) -> Result<Column, String> {
    if let Some(cell) = name.strip_prefix('.') {
        return cell.parse::<Cell>().map(Column::Cell).map_err(|error| error.to_string());
    }
    let known = BOTS.iter().chain(&BEHAVIOUR).find(|(known, _)| *known == name).map(|(_, column)| *column);
    known.ok_or_else(|| {
        format!("there is no column {name:?}; there are {}", [names(false), names(true)].concat().join(", "))
    })
}

/// Some columns of some bots. Each value is kept as the bits of an `i64` or an `f64`.
pub struct Table {
    columns: Vec<(String, Column, Vec<u64>)>,
    /// The names that the column of species refers to. The last stands for a corpse.
    species: Vec<Option<String>>,
}

impl Table {
    pub fn read(world: &World, names: Vec<String>, with_corpses: bool) -> PyResult<Self> {
        let columns =
            names.iter().map(|name| column(name)).collect::<Result<Vec<_>, _>>().map_err(bad_value)?;
        let picture = darwinjit_world::unstable::Picture(world);
        let species = Vec::from_iter(picture.species().map(|(name, _)| Some(name.to_owned())).chain([None]));
        let (all, needs_memory) =
            (Vec::from_iter(world.bots()), columns.iter().any(|it| matches!(it, Column::Cell(_))));
        let read_batch = |batch: &[BotView]| {
            let bots = Vec::from_iter(batch.iter().copied().filter(|bot| with_corpses || !bot.is_corpse()));
            let memories = Vec::from_iter(bots.iter().filter(|_| needs_memory).map(|bot| bot.memory()));
            let value = |column: Column, index: usize| match column {
                Column::Count(read) => read(bots[index]),
                Column::Amount(read) => read(bots[index]).to_bits(),
                Column::Switch(read) => read(bots[index]).into(),
                Column::Species => picture.species_of(bots[index]).unwrap_or(species.len() - 1) as u64,
                Column::Cell(cell) => i64::from(memories[index].get(cell)) as u64,
            };
            Vec::from_iter(
                columns
                    .iter()
                    .map(|&column| Vec::from_iter((0..bots.len()).map(|index| value(column, index)))),
            )
        };
        let batches: Vec<_> = all.par_chunks(BATCH).map(read_batch).collect();
        let join = |(place, (name, column))| {
            (
                name,
                column,
                Vec::from_iter(batches.iter().map(|it: &Vec<Vec<u64>>| &it[place as usize][..])).concat(),
            )
        };
        Ok(Self { columns: (0_u32..).zip(names.into_iter().zip(columns)).map(join).collect(), species })
    }

    pub fn into_dict(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let dict = PyDict::new(py);
        for (name, column, bits) in self.columns {
            let (bits, numpy) = (bits.into_pyarray(py), py.import("numpy")?);
            let array = match column {
                Column::Amount(_) => bits.call_method1("view", ("float64",))?,
                Column::Count(_) | Column::Cell(_) => bits.call_method1("view", ("int64",))?,
                Column::Switch(_) => bits.call_method1("astype", ("bool",))?,
                Column::Species => {
                    let keywords = HashMap::from([("dtype", "object")]).into_pyobject(py)?;
                    let names =
                        numpy.call_method("array", (PyList::new(py, &self.species)?,), Some(&keywords))?;
                    names.get_item(bits.call_method1("view", ("int64",))?)?
                }
            };
            dict.set_item(name, array)?;
        }
        Ok(dict)
    }
}
