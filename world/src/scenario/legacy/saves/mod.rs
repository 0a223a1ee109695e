//! The worlds (`.sim`) and organisms (`.dbo`) that DarwinBots 2.44 to 2.48 saves.
//!
//! Such a file has no mark and no version. Each is turned into the keys of a scenario, so a run that begins with it repeats
//! from its `scenario.toml` like any other. `docs/darwinbots-files.md` tells what is carried over.

mod bot;
mod convert;
mod settings;
mod stream;

use std::collections::{HashMap, HashSet};

use darwinjit_compiler::Dna;

use self::bot::SavedBot;
use self::convert::{color, species_name};
use self::settings::{Reader, SavedShot, SavedSpecies};
use self::stream::{Read, Stream};
use super::sheet::Sheet;
use crate::scenario::{Rates, dna_text};

/// DarwinBots holds at most 32,000 bots, which take about a third of this.
pub(crate) const MAX_SAVE_BYTES: u64 = 1 << 30;

/// A damaged file can have a value out of range in every bot. Only this many notes are kept.
const MOST_NOTES: usize = 20;

/// A saved organism.
pub(crate) struct Organism {
    /// The keys of a `[[species]]` whose founders it is.
    pub keys: toml::Table,
    /// That of its first bot.
    pub dna: Dna,
    pub notes: Vec<String>,
}

/// The bots that exist, with ids that are unique.
fn read_bots(stream: &mut Stream) -> Read<Vec<SavedBot>> {
    let (mut bots, mut ids) = (Vec::new(), HashSet::new());
    for number in 1..=stream.count()? {
        stream.part = format!("bot {number}");
        bots.extend(Some(SavedBot::read(stream)?).filter(|bot| bot.exists));
    }
    // A bot that has come from another simulation has kept the id that it had there.
    let mut highest = bots.iter().map(|bot| bot.id).fold(0, i32::max);
    for bot in bots.iter_mut().filter(|bot| bot.id < 1 || !ids.insert(bot.id)) {
        highest = highest.checked_add(1).ok_or_else(|| stream.error("the ids of its bots are too high"))?;
        bot.id = highest;
    }
    Ok(bots)
}

fn brief(mut notes: Vec<String>) -> Vec<String> {
    let more = notes.len().saturating_sub(MOST_NOTES);
    notes.truncate(MOST_NOTES);
    notes.extend((more > 0).then(|| format!("and {more} more notes of this kind")));
    notes
}

fn old_plants(bots: &[SavedBot]) -> Option<String> {
    let count =
        bots.iter().filter(|bot| bot.switches.plant && !bot.is_corpse && bot.chloroplasts.is_none()).count();
    (count > 0).then(|| {
        format!(
            "{count} plants are from before chloroplasts. As in DarwinBots 2.48 they have none, and so get no light, until an \
             event gives them some: change = {{ species = \"NAME\", chloroplasts = 16000 }}"
        )
    })
}

/// Reads a `.dbo` file.
pub(crate) fn organism(bytes: &[u8]) -> Read<Organism> {
    let stream = &mut Stream::new(bytes);
    let bots = read_bots(stream)?;
    let first = bots.iter().find(|bot| !bot.is_corpse).ok_or_else(|| stream.error("it has no living bot"))?;
    if stream.left() > 0 {
        return Err(stream.error("the file goes on after its last bot"));
    }
    let mut sheet = Sheet::new().with_lists(&["bot", "tie"]);
    sheet.set("species.dna", Some(dna_text::write(&first.dna)));
    sheet.set("species.color", Some(color(first.color)));
    sheet.switches(first.switches);
    sheet.rates("species", &first.rates, &Rates::default());
    for (item, bot) in bots.iter().enumerate() {
        sheet.item = item;
        sheet.bot(bot, (&first.dna, &first.rates));
    }
    sheet.ties(&bots);
    if bots.iter().any(|bot| !bot.is_corpse && bot.species != first.species) {
        sheet.notes.push("its bots are of several species, and become one".to_owned());
    }
    sheet.notes.extend(old_plants(&bots));
    let mut keys = sheet.keys["species"][0].as_table().cloned().unwrap_or_default();
    keys.extend(["bot", "tie"].into_iter().filter_map(|list| sheet.keys.remove_entry(list)));
    Ok(Organism { keys, dna: first.dna.clone(), notes: brief(sheet.notes) })
}

/// Reads a `.sim` file. Returns the keys of a scenario, and notes on what they lack.
pub(crate) fn saved_world(bytes: &[u8]) -> Read<(toml::Table, Vec<String>)> {
    let mut stream = Stream::new(bytes);
    let bots = read_bots(&mut stream)?;
    // Nothing tells how long a vector is, except that the records end at their marks.
    let [short, long] = [false, true].map(|has_long_vectors| {
        let sheet = Sheet::new().with_lists(&["bot", "tie", "shot", "teleporter"]);
        let mut reader = Reader {
            stream: stream.clone(),
            sheet,
            species: Vec::new(),
            shots: Vec::new(),
            has_long_vectors,
        };
        (reader.read(), reader)
    });
    let further = |(read, reader): &(Read<()>, Reader)| (read.is_ok(), usize::MAX - reader.stream.left());
    let (read, Reader { mut sheet, species, shots, .. }) =
        if further(&long) > further(&short) { long } else { short };
    read?;

    let ranges = std::mem::take(&mut sheet.notes);
    let (mut notes, names) = add_species_and_bots(&mut sheet, species, &bots);
    let counted = [
        (sheet.ties(&bots), "ends of ties whose other ends are missing"),
        (bots.iter().filter(|bot| bot.is_fertilised).count(), "bots' sperm, which they had not used yet"),
        (shots.iter().filter(|shot| shot.is_held).count(), "viruses that bots had not launched yet"),
    ];
    notes.extend(
        counted
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("not carried over: {count} {what}")),
    );
    add_shots(&mut sheet, &shots, &bots, &names);
    sheet.set("mutation.extra_operators", Some(bots.iter().any(|bot| bot.has_extra_operators)));
    notes.push("not carried over: running paralysis and poisoning, which a save does not hold, and the display's options".to_owned());
    notes.extend(brief([ranges, sheet.notes].concat()));
    Ok((sheet.keys, notes))
}

/// Returns notes, and the names of the species.
fn add_species_and_bots(
    sheet: &mut Sheet,
    listed: Vec<SavedSpecies>,
    bots: &[SavedBot],
) -> (Vec<String>, HashSet<String>) {
    // A save names each species' bot file but does not hold it, so the least changed member stands in.
    let mut models = HashMap::<&str, &SavedBot>::new();
    for bot in bots.iter().filter(|bot| !bot.is_corpse) {
        let model = models.entry(species_name(&bot.species)).or_insert(bot);
        *model = std::cmp::min_by_key(*model, bot, |bot| (bot.mutations, bot.generation));
    }
    let unlisted = bots.iter().filter(|bot| !bot.is_corpse).map(|bot| SavedSpecies {
        name: bot.species.clone(),
        color: bot.color,
        energy: 3000,
        region: [0.0, 0.0, 1.0, 1.0],
        rates: bot.rates.clone(),
        ..SavedSpecies::default()
    });
    let (mut notes, mut extinct, mut rates) = (Vec::new(), Vec::new(), HashMap::<String, Rates>::new());
    for species in listed.into_iter().chain(unlisted) {
        let name = species_name(&species.name);
        let Some(model) = models.get(name).filter(|_| !rates.contains_key(name)) else {
            extinct.extend((!models.contains_key(name) && name != "Corpse").then(|| format!("{name:.60}")));
            continue;
        };
        sheet.item = rates.len();
        sheet.set("species.name", Some(name));
        sheet.set("species.dna", Some(dna_text::write(&model.dna)));
        sheet.set("species.color", Some(color(species.color)));
        sheet.set("species.fixed", Some(species.is_fixed));
        sheet.number("species.count", Some(0.0));
        sheet.number("species.energy", Some(species.energy.max(1).into()));
        sheet.numbers("species.region", &species.region.map(Some));
        sheet.switches(model.switches);
        sheet.rates("species", &species.rates, &Rates::default());
        rates.insert(name.to_owned(), species.rates);
    }
    if !extinct.is_empty() {
        notes.push(format!(
            "not carried over: species without members, whose DNA a save does not hold: {}",
            brief(extinct).join(", ")
        ));
    }

    let nothing = (Dna::from_tokens(Vec::new()), Rates::default());
    let mut odd = 0;
    for (item, bot) in bots.iter().enumerate() {
        let name = species_name(&bot.species);
        let model = models.get(name).filter(|_| !bot.is_corpse);
        sheet.item = item;
        sheet.bot(bot, model.map_or((&nothing.0, &nothing.1), |model| (&model.dna, &rates[name])));
        sheet.set("bot.species", model.map(|_| name));
        odd += usize::from(model.is_some_and(|model| model.switches != bot.switches));
    }
    notes.extend(
        (odd > 0).then(|| format!("{odd} bots had other switches than their species, and get the species'")),
    );
    notes.extend(old_plants(bots));
    (notes, rates.into_keys().collect())
}

fn add_shots(sheet: &mut Sheet, shots: &[SavedShot], bots: &[SavedBot], species: &HashSet<String>) {
    let ids: HashMap<i16, i32> = bots.iter().map(|bot| (bot.slot, bot.id)).collect();
    let is_flying = |shot: &&SavedShot| {
        let is_in_range = shot.age >= 0 && f64::from(shot.age) <= shot.range.min(32000.0);
        !shot.is_held && shot.kind >= -8 && shot.kind != 0 && is_in_range
    };
    for (item, shot) in shots.iter().filter(is_flying).enumerate() {
        sheet.item = item;
        let ([x, y], [vx, vy], [cell, toxin]) = (shot.position, shot.velocity, shot.toxin.map(f64::from));
        let (kind, value) = if shot.kind > 0 {
            ((shot.kind - 1) % 1000 + 1, shot.value)
        } else {
            (shot.kind, shot.value.max(0.0))
        };
        let numbers = [
            ("x", x),
            ("y", y),
            ("vx", vx),
            ("vy", vy),
            ("kind", kind.into()),
            ("value", value.clamp(-32000.0, 32000.0)),
            ("range", shot.range),
            ("age", shot.age.into()),
            ("owner", ids.get(&shot.owner).map_or(0.0, |&id| id.into())),
        ];
        let toxin =
            [("toxin_cell", cell), ("toxin_value", toxin)].into_iter().filter(|_| matches!(kind, -3 | -5));
        numbers
            .into_iter()
            .chain(toxin)
            .for_each(|(key, number)| sheet.number(&format!("shot.{key}"), Some(number)));
        sheet.set("shot.species", Some(species_name(&shot.species)).filter(|&name| species.contains(name)));
        sheet.set("shot.dna", matches!(kind, -7 | -8).then(|| dna_text::write(&shot.dna)));
    }
}
