//! What the page shows of the bot that the user has selected.

use std::fmt::Write;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use darwinjit_compiler::{BotFile, Dna};
use darwinjit_world::BotView;
use darwinjit_world::unstable::{Cone, Picture};
use rayon::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

use crate::listing::Listing;
use crate::palette::Color;
use crate::text;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Selection {
    /// The bot with this id. `digest` identifies the genome that the page already has, so that it is not sent again.
    Known { id: u64, digest: Option<String> },
    /// The bot whose edge is nearest to a point, if it is within reach.
    Near { point: [f64; 2], reach: f64 },
}

impl Selection {
    pub fn find<'a>(&self, picture: Picture<'a>) -> Option<BotView<'a>> {
        let ([x, y], reach) = match *self {
            Self::Known { id, .. } => return picture.find(id),
            Self::Near { point, reach } => (point, reach),
        };
        let gap = |bot: BotView| {
            let [across, down] = [bot.position()[0] - x, bot.position()[1] - y];
            (across * across + down * down).sqrt() - bot.radius()
        };
        let bots = picture.patches().flat_map_iter(|patch| patch.bots().filter(|&bot| gap(bot) <= reach));
        bots.min_by(|&a, &b| gap(a).total_cmp(&gap(b)))
    }
}

#[derive(Serialize)]
pub struct BotDetails {
    id: u64,
    /// The name of its species. A corpse has none.
    species: Option<String>,
    /// The id of its lineage. It is sent as text, since it can be too large for a JavaScript number.
    lineage: Option<String>,
    color: Color,
    position: [f64; 2],
    radius: f64,
    /// In radians, counter-clockwise.
    heading: f64,
    facts: Vec<(&'static str, f64)>,
    eyes: [Cone; 9],
    /// The address, name and value of each cell that is not 0.
    memory: Vec<(u16, Option<&'static str>, i16)>,
    /// The indices of the tokens that fire.
    firing: Vec<usize>,
    digest: String,
    /// Its genome, unless the page already has it.
    genome: Option<Genome>,
}

/// A genome is turned into text when it is serialized, which happens on the server's thread.
struct Genome {
    file: BotFile,
    name: String,
}

impl BotDetails {
    pub fn of(picture: Picture, bot: BotView, subject: &Selection, color: Color) -> Self {
        let (memory, dna) = (bot.memory(), bot.dna());
        let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one((dna, bot.id(), bot.mutations()));
        let digest = format!("{digest:x}");
        let is_known = matches!(subject, Selection::Known { digest: Some(known), .. } if *known == digest);
        let count = |count: u64| count.try_into().unwrap_or(u32::MAX);
        let genome = || Genome {
            file: BotFile::new(dna.clone())
                .with_generation(count(bot.generation()))
                .with_mutations(count(bot.mutations())),
            name: format!("{}-{}.txt", text::file_name(bot.species().unwrap_or("corpse")), bot.id()),
        };
        let firing = picture.firing(bot, &memory);
        Self {
            id: bot.id(),
            species: bot.species().map(str::to_owned),
            lineage: bot.lineage().map(|lineage| lineage.to_string()),
            color,
            position: bot.position(),
            radius: bot.radius(),
            heading: super::frame::heading(bot),
            facts: facts(bot),
            eyes: picture.eyes(bot, &memory),
            memory: memory.iter().map(|(cell, value)| (cell.address(), cell.name(), value)).collect(),
            firing: (0..firing.len()).filter(|&token| firing[token]).collect(),
            genome: (!is_known).then(genome),
            digest,
        }
    }
}

fn facts(bot: BotView) -> Vec<(&'static str, f64)> {
    vec![
        ("energy", bot.energy()),
        ("body", bot.body()),
        ("age", bot.age() as f64),
        ("generation", bot.generation() as f64),
        ("mutations", bot.mutations() as f64),
        ("DNA length", bot.dna().length() as f64),
        ("chloroplasts", bot.chloroplasts()),
        ("shell", bot.shell()),
        ("slime", bot.slime()),
        ("venom", bot.venom()),
        ("poison", bot.poison()),
        ("waste", bot.waste()),
    ]
}

impl Serialize for Genome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (html, text) = (genes_html(self.file.dna()), self.file.export());
        serde_json::json!({ "name": self.name, "text": text, "html": html }).serialize(serializer)
    }
}

fn genes_html(dna: &Dna) -> String {
    let (listing, mut html) = (Listing::of(dna), String::new());
    for lines in listing.lines.chunk_by(|a, b| a.gene == b.gene) {
        let gene = lines[0].gene.map_or(String::new(), |gene| gene.to_string());
        let code: String = lines.iter().map(|line| listing.html(line, |_| false)).collect();
        let _ = write!(html, "<li data-gene=\"{gene}\">{code}</li>");
    }
    html
}
