//! What the page shows of the bot that the user has selected.

use std::collections::HashMap;
use std::fmt::Write;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use darwinjit_compiler::unstable::tools::{check, explain_by_gene};
use darwinjit_compiler::{BotFile, Dna};
use darwinjit_world::unstable::{Cone, Life, Passage, Picture, parse_dna};
use darwinjit_world::{Behaviour, BotView};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::selection::Selection;
use crate::listing::Listing;
use crate::palette::Color;
use crate::report::{cause_in_words, changes};
use crate::text::{self, grouped};

const MOST_ANCESTORS: usize = 30;

#[derive(Serialize)]
pub struct BotDetails {
    id: u64,
    /// The name of its species. A corpse has none.
    species: Option<String>,
    /// The id of its lineage. It is sent as text, since it can be too large for a JavaScript number.
    lineage: Option<String>,
    parent: Option<u64>,
    color: Color,
    position: [f64; 2],
    radius: f64,
    /// In radians, counter-clockwise.
    heading: f64,
    facts: Vec<(&'static str, f64)>,
    eyes: [Cone; 9],
    /// The id of each partner, and whether the tie has hardened.
    ties: Vec<(u64, bool)>,
    behaviour: Option<Behaviour>,
    /// The address, name and value of each cell that is not 0.
    memory: Vec<(u16, Option<String>, i16)>,
    /// The indices of the tokens that fire.
    firing: Vec<usize>,
    digest: String,
    /// Its genome, unless the page already has it.
    genome: Option<Genome>,
}

/// A genome is explained and compared when it is serialized, which happens on the server's thread.
struct Genome {
    file: BotFile,
    name: String,
    /// With the names that its author gave to cells.
    text: String,
    founder: Option<(Dna, String)>,
    /// A line of words for each lineage, its own first.
    ancestry: Vec<String>,
}

impl BotDetails {
    pub fn of(picture: Picture, bot: BotView, subject: &Selection, color: Color) -> Self {
        let (memory, dna) = (bot.memory(), bot.dna());
        let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one((
            dna,
            bot.id(),
            bot.mutations(),
            bot.lineage(),
        ));
        let digest = format!("{digest:x}");
        let is_known = matches!(subject, Selection::Known { digest: Some(known), .. } if *known == digest);
        let count = |count: u64| count.try_into().unwrap_or(u32::MAX);
        let genome = || Genome {
            file: BotFile::new(dna.clone())
                .with_generation(count(bot.generation()))
                .with_mutations(count(bot.mutations())),
            name: format!("{}-{}.txt", text::file_name(bot.species().unwrap_or("corpse")), bot.id()),
            text: picture.dna_text(bot, dna),
            founder: picture.founder(bot).map(|founder| (founder.clone(), picture.dna_text(bot, founder))),
            ancestry: ancestry(picture, bot),
        };
        let firing = picture.firing(bot, &memory);
        let name = |cell: darwinjit_world::Cell| {
            picture.cell_name(bot, cell.address()).or(cell.name()).map(str::to_owned)
        };
        Self {
            id: bot.id(),
            species: bot.species().map(str::to_owned),
            lineage: bot.lineage().map(|lineage| lineage.to_string()),
            parent: bot.parent(),
            color,
            position: bot.position(),
            radius: bot.radius(),
            heading: super::frame::heading(bot),
            facts: facts(picture, bot),
            eyes: picture.eyes(bot, &memory),
            ties: picture.partners(bot).map(|(partner, is_hard)| (partner.id(), is_hard)).collect(),
            behaviour: (!bot.is_corpse()).then(|| bot.behaviour()),
            memory: memory.iter().map(|(cell, value)| (cell.address(), name(cell), value)).collect(),
            firing: (0..firing.len()).filter(|&token| firing[token]).collect(),
            // A corpse has lost its DNA, so the page keeps what it had.
            genome: (!is_known && !bot.is_corpse()).then(genome),
            digest,
        }
    }
}

fn facts(picture: Picture, bot: BotView) -> Vec<(&'static str, f64)> {
    vec![
        ("energy", bot.energy()),
        ("body", bot.body()),
        ("age", bot.age() as f64),
        ("generation", bot.generation() as f64),
        ("mutations", bot.mutations() as f64),
        ("DNA length", bot.dna().length() as f64),
        ("speed", bot.velocity()[0].hypot(bot.velocity()[1])),
        ("spin", picture.spin(bot)),
        ("chloroplasts", bot.chloroplasts()),
        ("shell", bot.shell()),
        ("slime", bot.slime()),
        ("venom", bot.venom()),
        ("poison", bot.poison()),
        ("waste", bot.waste()),
    ]
}

fn ancestry(picture: Picture, bot: BotView) -> Vec<String> {
    let line = bot.ancestry(MOST_ANCESTORS);
    let words = line.iter(picture.0.scenario()).map(|it| {
        let how = if it.operators.is_empty() { it.origin } else { &it.operators };
        format!(
            "lineage {}, from cycle {}: {}",
            it.id,
            grouped(it.arose),
            how.replace('_', " ").replace('+', ", ")
        )
    });
    words.collect()
}

/// How a bot has left the world, in a sentence.
pub fn fate(life: &Life) -> String {
    let cycle = grouped(life.cycle);
    let Passage::Died(cause) = life.passage else {
        return format!("It left for another island in cycle {cycle}.");
    };
    let killer = life.killer.as_ref().map(|(id, species)| {
        format!(
            " Its killer was bot {id}{}.",
            species.as_ref().map_or(String::new(), |name| format!(", of {name}"))
        )
    });
    format!("It died in cycle {cycle}: {}.{}", cause_in_words(cause.name()), killer.unwrap_or_default())
}

impl Serialize for Genome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let listing = Listing::spelt(self.file.dna(), &self.text);
        let rules = parse_dna(&self.text).map(|file| explain_by_gene(&file, &self.text)).unwrap_or_default();
        let changes = self
            .founder
            .as_ref()
            .map(|(founder, text)| changes(&Listing::spelt(founder, text), &listing).html);
        let definitions =
            self.text.lines().filter(|line| line.starts_with("def ")).map(|line| format!("{line}\n"));
        let lines = listing.lines.iter().map(|line| listing.words(line).join(" ") + "\n");
        json!({
            "name": self.name,
            "text": self.file.export(),
            "source": String::from_iter(definitions.chain(lines)),
            "html": genes_html(&listing, rules.into_iter().collect()),
            "changes": changes,
            "ancestry": self.ancestry,
        })
        .serialize(serializer)
    }
}

fn genes_html(listing: &Listing, mut rules: HashMap<Option<usize>, String>) -> String {
    let mut html = String::new();
    for lines in listing.lines.chunk_by(|a, b| a.gene == b.gene) {
        let gene = lines[0].gene.map_or(String::new(), |gene| gene.to_string());
        let code: String = lines.iter().map(|line| listing.html(line, |_| false)).collect();
        let paragraph = lines[0].gene.and_then(|gene| rules.remove(&Some(gene))).unwrap_or_default();
        let rules =
            Vec::from_iter(paragraph.lines().skip(1).map(|line| line.strip_prefix("    ").unwrap_or(line)))
                .join("\n");
        let _ =
            write!(html, "<li data-gene=\"{gene}\"><div>{code}</div><pre>{}</pre></li>", text::html(&rules));
    }
    html
}

/// What `check` finds in the text of the editor. Places count in UTF-16, as a page does.
pub fn findings(text: &str) -> Vec<Value> {
    const MOST: usize = 50;
    let places =
        |span: std::ops::Range<usize>| [span.start, span.end].map(|byte| text[..byte].encode_utf16().count());
    let file = match parse_dna(text) {
        Ok(file) => file,
        Err(error) => {
            return vec![
                json!({ "message": error.to_string(), "span": places(error.span()), "is_error": true }),
            ];
        }
    };
    let finding = |it: darwinjit_compiler::unstable::tools::Finding| {
        let fix = it.fix.map(
            |fix| json!({ "message": fix.message, "span": places(fix.span), "replacement": fix.replacement }),
        );
        json!({ "message": it.message, "label": it.label, "span": places(it.span), "fix": fix })
    };
    check(&file, text).into_iter().take(MOST).map(finding).collect()
}
