//! The bots that a scenario spells out one by one, with their ties: `[[bot]]` and `[[tie]]`, and the same within a species
//! whose founders are organisms.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use darwinjit_compiler::{Cell, Dna};

use super::error::ScenarioError;
use super::key::{Bounds, Key, Section, Setting, Shape, section, words};
use super::placed::FAR;
use super::settings::Preset;
use super::species::{self, Species};
use super::table::Table;
use super::tree::Value;
use super::{Rates, rates};
use crate::math::{UNITS_PER_RADIAN, Vec2, round};

pub(crate) const MOST_TIES: usize = 9;

section!(BotKeys {
    species: Option<String> = None; "the name of the species that gives its DNA, switches and mutation rates; required but for a corpse"
    x: Option<f64> = None, in (-FAR, FAR); "required: its centre"
    y: Option<f64> = None, in (-FAR, FAR); "required"
    aim: f64 = 0.0, in (0, 1257); "heading"
    vx: f64 = 0.0, in (-32000, 32000); "velocity along `x`"
    vy: f64 = 0.0, in (-32000, 32000); "velocity along `y`"
    spin: f64 = 0.0, in (-1257, 1257); "how far it turns by itself in a cycle"
    energy: Option<f64> = None, in (0, 32000); "the species' unless given"
    body: f64 = 1000.0, in (0, 32000); "body"
    chloroplasts: Option<f64> = None, in (0, 32000); "a founder's unless given"
    shell: f64 = 0.0, in (0, 32000); "shell"
    slime: f64 = 0.0, in (0, 32000); "slime"
    venom: f64 = 0.0, in (0, 32000); "venom"
    poison: f64 = 0.0, in (0, 32000); "poison"
    waste: f64 = 0.0, in (0, 32000); "waste"
    permanent_waste: f64 = 0.0, in (0, 32000); "permanent waste"
    buoyancy: f64 = 0.0, in (0, 1); "buoyancy"
    age: u32 = 0, in (0, i32::MAX); "cycles already lived"
    id: Option<i64> = None, in (1, 1e15); "one more than the highest so far unless given"
    parent: i64 = 0, in (0, 1e15); "the id of its parent, or 0"
    dna: Option<String> = None; "its DNA, if that is not the species'"
    color: Option<String> = None; "the species' unless given"
    fixed: Option<bool> = None; "it is anchored; as the species says unless given"
    generation: u32 = 0, in (0, i32::MAX); "its generation"
    mutations: u32 = 0, in (0, i32::MAX); "the mutations in its line"
    children: u32 = 0, in (0, i32::MAX); "the children that it has had"
    kills: i16 = 0, in (0, 32000); "its kills"
    corpse: bool = false; "it is a corpse"
    continues: bool = false; "it goes on from an earlier world, so it does not feel its energy and body as gains in its first cycle"
});

words!(TieWord { Birth "birth", Soft "soft", Hard "hard" });

section!(TieKeys {
    from: Option<i64> = None, in (1, 1e15); "required: the id of the bot that made it"
    to: Option<i64> = None, in (1, 1e15); "required: the id of its partner"
    kind: TieWord = TieWord::Soft; "a birth tie breaks at the age of 99, and a soft one hardens at 19"
    age: u32 = 0, in (0, 98); "the cycles since it was made"
    from_port: i16 = 1, in (-32000, 32000); "the number by which its maker names it"
    to_port: Option<i16> = None, in (-32000, 32000); "the same for the partner; its number of ties unless given"
    length: Option<f64> = None, in (0, 32000); "its length at rest; the distance between the two unless given"
    stiffness: Option<u32> = None, in (1, 100); "4 unless given, or 20 for a hard tie"
    from_angle: Option<f64> = None, in (-32000, 32000); "for a hard tie, the angle that its maker keeps between its heading and the partner"
    to_angle: Option<f64> = None, in (-32000, 32000); "the same for the partner"
});

pub(crate) fn keys() -> Vec<(&'static str, Vec<Key>)> {
    vec![("bot", BotKeys::keys()), ("tie", TieKeys::keys())]
}

/// One `[[bot]]`.
#[derive(Clone, Debug)]
pub(crate) struct PlacedBot {
    pub id: u64,
    /// An index into the scenario's species. A corpse needs none, and nor does a bot within a species.
    pub species: Option<usize>,
    pub position: Vec2,
    pub keys: BotKeys,
    pub memory: Vec<(Cell, i16)>,
    /// These three are `None` where the species' hold.
    pub dna: Option<Dna>,
    pub rates: Option<Arc<Rates>>,
    pub color: Option<[u8; 3]>,
    pub ties: Vec<PlacedTie>,
}

/// One end of a `[[tie]]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedTie {
    pub partner: u64,
    pub port: i16,
    pub kind: TieWord,
    pub made: bool,
    pub age: u8,
    pub stiffness: Option<u8>,
    pub length: f64,
    /// In radians.
    pub angle: Option<f64>,
}

/// Whose bots are being read.
#[derive(Clone, Copy)]
pub(crate) enum Owner<'a> {
    /// Each bot names one of these species.
    Scenario(&'a [Species]),
    /// All belong to a species with these rates.
    Species(&'a Rates),
}

/// Reads a list of bots, and the ties among them.
pub(crate) fn read(
    bots: Vec<Table>,
    ties: Vec<Table>,
    owner: Owner,
) -> Result<Vec<PlacedBot>, ScenarioError> {
    let names: HashMap<&str, usize> = match owner {
        Owner::Scenario(species) => species.iter().map(|species| species.name.as_str()).zip(0..).collect(),
        Owner::Species(_) => HashMap::new(),
    };
    let (mut placed, mut places, mut highest) = (Vec::new(), HashMap::new(), 0);
    for mut table in bots {
        let id_place = table.place_of("id");
        let bot = read_bot(&mut table, highest + 1, owner, &names)?;
        if places.insert(bot.id, placed.len()).is_some() {
            return Err(table.error(
                &id_place,
                "id",
                format!("must be unique, and two bots have {}", bot.id),
            ));
        }
        highest = highest.max(bot.id);
        placed.push(bot);
    }
    ties.into_iter().try_for_each(|table| read_tie(table, &mut placed, &places))?;
    Ok(placed)
}

fn read_bot(
    table: &mut Table,
    next_id: u64,
    owner: Owner,
    names: &HashMap<&str, usize>,
) -> Result<PlacedBot, ScenarioError> {
    let [species_place, dna_place, color_place] = ["species", "dna", "color"].map(|key| table.place_of(key));
    let mut keys = BotKeys::read(table)?;
    let (memory, own_rates) = (read_memory(table.table("memory")?)?, table.optional_table("mutation")?);
    table.finish()?;

    let (species, usual_rates) = match (owner, keys.species.as_deref()) {
        (Owner::Species(rates), None) => (None, Some(rates)),
        (Owner::Species(_), Some(_)) => {
            return Err(table.error(&species_place, "species", "cannot be given within a species"));
        }
        (Owner::Scenario(_), None) if keys.corpse => (None, None),
        (Owner::Scenario(all), name) => {
            let name = table.require("species", name)?;
            let index =
                *names.get(name).ok_or_else(|| species::unknown(table, &species_place, "species", name))?;
            (Some(index), Some(&*all[index].rates))
        }
    };
    let rates =
        own_rates.map(|own| rates::updated(usual_rates.cloned().unwrap_or_default(), own)).transpose()?;
    let dna = keys.dna.take().map(|text| species::read_dna(table, &dna_place, &text)).transpose()?;
    Ok(PlacedBot {
        id: keys.id.map_or(next_id, |id| id as u64),
        species,
        position: Vec2::new(table.require("x", keys.x)?, table.require("y", keys.y)?),
        memory,
        dna: dna.map(|file| file.dna().clone()),
        rates: rates.map(Arc::new),
        color: keys.color.as_ref().map(|text| species::read_color(table, &color_place, text)).transpose()?,
        ties: Vec::new(),
        keys,
    })
}

pub(super) fn read_memory(mut table: Table) -> Result<Vec<(Cell, i16)>, ScenarioError> {
    let (mut cells, mut seen) = (Vec::new(), HashSet::<Cell>::new());
    for (key, node) in table.drain() {
        let cell =
            key.parse().map_err(|error| table.error(&node.place, &key, format!("is no cell: {error}")))?;
        if !seen.insert(cell) {
            return Err(table.error(&node.place, &key, "names a cell that another key sets too"));
        }
        cells.push((cell, table.convert(&key, &node, Bounds::new(-32000.0, 32000.0))?));
    }
    Ok(cells)
}

fn read_tie(
    mut table: Table,
    bots: &mut [PlacedBot],
    places: &HashMap<u64, usize>,
) -> Result<(), ScenarioError> {
    /// A soft tie that is older would never harden.
    const OLDEST_SOFT: u32 = 18;
    let place = table.place_of("from");
    let keys = TieKeys::read(&mut table)?;
    table.finish()?;
    let find = |key: &str, id: Option<i64>| {
        let id = table.require(key, id)?;
        places
            .get(&(id as u64))
            .copied()
            .ok_or_else(|| table.error(&place, key, format!("must be a bot's id, not {id}")))
    };
    let refuse = |key: &str, why: &str| Err(table.error(&place, key, why));
    let Ok([maker, partner]) = bots.get_disjoint_mut([find("from", keys.from)?, find("to", keys.to)?]) else {
        return refuse("to", "must be another bot than `from`");
    };
    if maker.ties.iter().any(|tie| tie.partner == partner.id) {
        return refuse("to", "is tied to `from` already");
    } else if maker.ties.len().max(partner.ties.len()) == MOST_TIES {
        return refuse("from", "or `to` has nine ties already, which is the most");
    } else if keys.kind == TieWord::Soft && keys.age > OLDEST_SOFT {
        return refuse("age", "must be at most 18 for a soft tie");
    } else if keys.kind != TieWord::Hard && keys.from_angle.or(keys.to_angle).is_some() {
        return refuse("kind", "must be \"hard\" for a tie that keeps an angle");
    }
    let end = PlacedTie {
        partner: partner.id,
        port: keys.from_port,
        kind: keys.kind,
        made: true,
        age: keys.age as u8,
        stiffness: keys.stiffness.map(|stiffness| stiffness as u8),
        length: keys.length.unwrap_or_else(|| round((partner.position - maker.position).length())),
        angle: keys.from_angle.map(|angle| angle / UNITS_PER_RADIAN),
    };
    maker.ties.push(end);
    let (port, angle) = (
        keys.to_port.unwrap_or(partner.ties.len() as i16 + 1),
        keys.to_angle.map(|angle| angle / UNITS_PER_RADIAN),
    );
    partner.ties.push(PlacedTie { partner: maker.id, port, made: false, angle, ..end });
    Ok(())
}
