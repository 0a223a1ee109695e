//! The rows of a run's CSV files. A column is a field of one of the structs here, so its name and its value cannot part.
//!
//! A new column goes at the end of its row. [`convert`] fits rows that an earlier release has written to the new header.

use std::io::{self, Read, Write};
use std::sync::LazyLock;

use darwinjit_world::unstable::{Band, Feeding, Life, Passage, Sample};
use darwinjit_world::{Behaviour, BotView, Cause, Census, Figures, World};
use serde::{Serialize, Serializer};

use crate::text;

/// A number that is written with this many digits after the point.
#[derive(Clone, Copy, Default)]
pub struct Fixed<const DIGITS: usize>(pub f64);

impl<const DIGITS: usize> Serialize for Fixed<DIGITS> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:.DIGITS$}", self.0))
    }
}

/// The rows as CSV, without a header.
pub fn csv<R: Serialize>(rows: impl IntoIterator<Item = R>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.serialize(row).expect("a row holds only numbers and text"));
    writer.into_inner().expect("a vector takes any bytes")
}

/// The line that names the columns of a row type.
pub fn header<R: Serialize + Default>() -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.serialize(R::default()).expect("a row holds only numbers and text");
    let both = writer.into_inner().expect("a vector takes any bytes");
    both.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default().to_vec()
}

/// Copies the rows of a table under another header, and leaves both headers out. Columns are matched by name, and one
/// that the table lacks stays empty.
pub fn convert(table: impl Read, header: &[u8], to: &mut dyn Write) -> io::Result<()> {
    let (mut reader, mut writer) = (csv::Reader::from_reader(table), csv::Writer::from_writer(to));
    let (old, new) =
        (reader.byte_headers()?.clone(), csv::Reader::from_reader(header).byte_headers()?.clone());
    let sources: Vec<Option<usize>> = new.iter().map(|name| old.iter().position(|old| old == name)).collect();
    for row in reader.byte_records() {
        let row = row?;
        writer.write_record(sources.iter().map(|source| source.map_or(&[][..], |column| &row[column])))?;
    }
    writer.flush()
}

pub type StatsRow = (WorldColumns, FigureColumns);
pub type SpeciesRow = (SpeciesColumns, FigureColumns);

#[derive(Default, Serialize)]
pub struct WorldColumns {
    cycle: u64,
    island: u32,
    population: u64,
    plants: u64,
    corpses: usize,
    shots: usize,
    species: usize,
}

#[derive(Default, Serialize)]
pub struct SpeciesColumns {
    cycle: u64,
    island: u32,
    species: String,
    color: String,
    population: u64,
}

/// The columns that `stats.csv` and `species.csv` share.
#[derive(Default, Serialize)]
pub struct FigureColumns {
    births: u64,
    planted: u64,
    immigrants: u64,
    emigrants: u64,
    deaths: u64,
    deaths_starved: u64,
    deaths_wasted: u64,
    deaths_shot: u64,
    deaths_drained: u64,
    deaths_lonely: u64,
    deaths_stingy: u64,
    deaths_giant: u64,
    energy_mean: Option<Fixed<4>>,
    body_mean: Option<Fixed<4>>,
    age_mean: Option<Fixed<4>>,
    generation_mean: Option<Fixed<4>>,
    generation_max: Option<u64>,
    mutations_mean: Option<Fixed<4>>,
    dna_length_mean: Option<Fixed<4>>,
    dna_length_max: Option<u64>,
    effective_share: Option<Fixed<4>>,
    genomes: u64,
    diversity: Option<Fixed<4>>,
    deaths_removed: u64,
}

impl FigureColumns {
    fn of(figures: &Figures) -> Self {
        Self {
            births: figures.births,
            planted: figures.planted,
            immigrants: figures.immigrants,
            emigrants: figures.emigrants,
            deaths: figures.deaths(),
            deaths_starved: figures.deaths_by(Cause::Starved),
            deaths_wasted: figures.deaths_by(Cause::Wasted),
            deaths_shot: figures.deaths_by(Cause::Shot),
            deaths_drained: figures.deaths_by(Cause::Drained),
            deaths_lonely: figures.deaths_by(Cause::Lonely),
            deaths_stingy: figures.deaths_by(Cause::Stingy),
            deaths_giant: figures.deaths_by(Cause::Giant),
            energy_mean: figures.energy.map(Fixed),
            body_mean: figures.body.map(Fixed),
            age_mean: figures.age.map(Fixed),
            generation_mean: figures.generation.map(Fixed),
            generation_max: figures.max_generation,
            mutations_mean: figures.mutations.map(Fixed),
            dna_length_mean: figures.dna_length.map(Fixed),
            dna_length_max: figures.max_dna_length,
            effective_share: figures.effective_share.map(Fixed),
            genomes: figures.genomes,
            diversity: figures.diversity.map(Fixed),
            deaths_removed: figures.deaths_by(Cause::Removed),
        }
    }
}

pub fn stats(island: u32, census: &Census, world: &World) -> Vec<u8> {
    let columns = WorldColumns {
        cycle: census.cycle,
        island,
        population: census.overall.population,
        plants: census.plants,
        corpses: world.corpses(),
        shots: world.shots(),
        species: census.species.iter().filter(|species| species.figures.population > 0).count(),
    };
    csv::<StatsRow>([(columns, FigureColumns::of(&census.overall))])
}

pub fn species(island: u32, census: &Census) -> Vec<u8> {
    csv::<SpeciesRow>(census.species.iter().map(|species| {
        let columns = SpeciesColumns {
            cycle: census.cycle,
            island,
            species: text::cell(&species.name),
            color: crate::palette::Color(species.color).to_string(),
            population: species.figures.population,
        };
        (columns, FigureColumns::of(&species.figures))
    }))
}

#[derive(Default, Serialize)]
pub struct LineageRow {
    cycle: u64,
    island: u32,
    lineage: u64,
    parent: Option<u64>,
    species: String,
    population: u64,
}

pub fn lineages(cycle: u64, island: u32, bands: &[Band]) -> Vec<u8> {
    csv(bands.iter().map(|band| LineageRow {
        cycle,
        island,
        lineage: band.lineage,
        parent: band.parent,
        species: text::cell(&band.species),
        population: band.population,
    }))
}

/// The same with its amounts to three decimals, which is more than they mean.
pub fn rounded(mut behaviour: Behaviour) -> Behaviour {
    let Behaviour { distance, energy_from_light, energy_from_shots, energy_from_ties, .. } = &mut behaviour;
    for amount in [distance, energy_from_light, energy_from_shots, energy_from_ties] {
        *amount = (*amount * 1000.0).round() / 1000.0 + 0.0;
    }
    behaviour
}

pub type BehaviourRow = (SampleColumns, Behaviour);

#[derive(Default, Serialize)]
pub struct SampleColumns {
    cycle: u64,
    island: u32,
    species: String,
}

pub fn behaviour(island: u32, Sample { census, behaviour, .. }: &Sample) -> Vec<u8> {
    csv::<BehaviourRow>(census.species.iter().zip(behaviour).map(|(species, &behaviour)| {
        (
            SampleColumns { cycle: census.cycle, island, species: text::cell(&species.name) },
            rounded(behaviour),
        )
    }))
}

#[derive(Default, Serialize)]
pub struct FeedingRow {
    cycle: u64,
    island: u32,
    species: String,
    source: Option<String>,
    energy_from_shots: Fixed<3>,
    energy_from_ties: Fixed<3>,
    kills: u64,
}

pub fn food_web(island: u32, Sample { census, food_web, .. }: &Sample) -> Vec<u8> {
    csv(food_web.iter().map(|Feeding { species, source, energies: [shots, ties], kills }| FeedingRow {
        cycle: census.cycle,
        island,
        species: text::cell(species),
        source: source.as_deref().map(text::cell),
        energy_from_shots: Fixed(*shots),
        energy_from_ties: Fixed(*ties),
        kills: *kills,
    }))
}

pub type LifeRow = (LifeColumns, Behaviour);

#[derive(Default, Serialize)]
pub struct LifeColumns {
    cycle: u64,
    island: u32,
    event: &'static str,
    bot: u64,
    parent: Option<u64>,
    species: String,
    lineage: Option<u64>,
    age: u64,
    cause: &'static str,
    killer: Option<u64>,
    killer_species: Option<String>,
}

pub fn lives(island: u32, lives: &[Life]) -> Vec<u8> {
    static BLANKS: LazyLock<Vec<&str>> =
        LazyLock::new(|| header::<Behaviour>().split(|&byte| byte == b',').map(|_| "").collect());
    /// Only the row of a bot that goes has its behaviour.
    #[derive(Serialize)]
    #[serde(untagged)]
    enum Rest {
        Behaviour(Behaviour),
        Blanks(&'static [&'static str]),
    }
    csv(lives.iter().map(|life| {
        let (event, cause) = match life.passage {
            Passage::Born => ("birth", ""),
            Passage::Planted => ("planting", ""),
            Passage::Immigrated => ("arrival", ""),
            Passage::Emigrated => ("departure", ""),
            Passage::Died(cause) => ("death", cause.name()),
        };
        let &Life { cycle, bot, parent, lineage, age, .. } = life;
        let columns = LifeColumns {
            cycle,
            island,
            event,
            bot,
            parent,
            species: text::cell(&life.species),
            lineage,
            age: age.into(),
            cause,
            killer: life.killer.as_ref().map(|(id, _)| *id),
            killer_species: life.killer.as_ref().and_then(|(_, species)| species.as_deref()).map(text::cell),
        };
        (columns, life.behaviour.as_deref().map_or(Rest::Blanks(&BLANKS), |&it| Rest::Behaviour(rounded(it))))
    }))
}

/// The figures in `timing.csv` that all islands of one process have in common.
pub struct ProcessFigures {
    pub seconds: f64,
    /// Since the last sample.
    pub bot_cycles_per_second: f64,
    pub resident_bytes: u64,
}

#[derive(Default, Serialize)]
pub struct TimingRow {
    cycle: u64,
    island: u32,
    seconds: Fixed<3>,
    bot_cycles_per_second: Fixed<0>,
    resident_bytes: u64,
    genomes_seen: u64,
    genomes_alive: u64,
    genomes_compiled: u64,
    code_bytes: u64,
    translate_seconds: Fixed<3>,
    compile_seconds: Fixed<3>,
    reference_runs: u64,
    threaded_runs: u64,
    native_runs: u64,
}

pub fn timing(island: u32, world: &World, process: &ProcessFigures) -> Vec<u8> {
    let engine = world.engine_stats();
    csv([TimingRow {
        cycle: world.cycle(),
        island,
        seconds: Fixed(process.seconds),
        bot_cycles_per_second: Fixed(process.bot_cycles_per_second),
        resident_bytes: process.resident_bytes,
        genomes_seen: engine.genomes_seen,
        genomes_alive: engine.genomes_alive,
        genomes_compiled: engine.genomes_compiled,
        code_bytes: engine.code_bytes,
        translate_seconds: Fixed(engine.translate_time.as_secs_f64()),
        compile_seconds: Fixed(engine.compile_time.as_secs_f64()),
        reference_runs: engine.reference_runs,
        threaded_runs: engine.threaded_runs,
        native_runs: engine.native_runs,
    }])
}

/// A row of `population.csv`.
pub type BotRow = (BotColumns, Behaviour);

#[derive(Default, Serialize)]
pub struct BotColumns {
    island: u32,
    bot: u64,
    species: String,
    lineage: Option<u64>,
    x: Fixed<2>,
    y: Fixed<2>,
    energy: Fixed<2>,
    body: Fixed<2>,
    age: u64,
    generation: u64,
    mutations: u64,
    genome: String,
}

/// `genome` is the path of the bot's DNA within the run's folder.
pub fn bot(island: u32, bot: BotView, genome: String) -> Vec<u8> {
    let [x, y] = bot.position().map(Fixed);
    let columns = BotColumns {
        island,
        bot: bot.id(),
        species: text::cell(bot.species().unwrap_or_default()),
        lineage: bot.lineage(),
        x,
        y,
        energy: Fixed(bot.energy()),
        body: Fixed(bot.body()),
        age: bot.age(),
        generation: bot.generation(),
        mutations: bot.mutations(),
        genome,
    };
    csv::<BotRow>([(columns, rounded(bot.behaviour()))])
}
