//! The columns of the CSV files that grow with a run. New columns go at the end, and only into new files.

use darwinjit_world::unstable::{Band, Life, Passage};
use darwinjit_world::{Cause, Census, Figures, World};

use super::journal::Kind;
use crate::text;

/// Listed here and not taken from the world, as a run that an older release began must keep its columns.
const CAUSES: [Cause; 7] =
    [Cause::Starved, Cause::Wasted, Cause::Shot, Cause::Drained, Cause::Lonely, Cause::Stingy, Cause::Giant];

pub fn csv<R: IntoIterator<Item = String>>(rows: impl IntoIterator<Item = R>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("a vector takes any bytes"));
    writer.into_inner().expect("a vector takes any bytes")
}

/// Empty for no value.
pub fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn decimal(value: Option<f64>) -> String {
    optional(value.map(|value| format!("{value:.4}")))
}

/// The columns of [`figures`].
fn figure_names() -> impl Iterator<Item = String> {
    let deaths = CAUSES.map(|cause| format!("deaths_{}", cause.name())).join(",");
    let names = format!(
        "births,planted,immigrants,emigrants,deaths,{deaths},energy_mean,body_mean,age_mean,generation_mean,generation_max,\
         mutations_mean,dna_length_mean,dna_length_max,effective_share,genomes,diversity"
    );
    names.split(',').map(str::to_owned).collect::<Vec<_>>().into_iter()
}

fn figures(it: &Figures) -> impl Iterator<Item = String> {
    let counts = [it.births, it.planted, it.immigrants, it.emigrants, it.deaths()];
    let counts =
        counts.into_iter().chain(CAUSES.map(|cause| it.deaths_by(cause))).map(|count| count.to_string());
    counts.chain([it.energy, it.body, it.age, it.generation].map(decimal)).chain([
        optional(it.max_generation),
        decimal(it.mutations),
        decimal(it.dna_length),
        optional(it.max_dna_length),
        decimal(it.effective_share),
        it.genomes.to_string(),
        decimal(it.diversity),
    ])
}

pub fn heading(kind: Kind) -> Vec<u8> {
    let (names, has_figures) = match kind {
        Kind::Stats => ("population,plants,corpses,shots,species", true),
        Kind::Species => ("species,color,population", true),
        Kind::Lineages => ("lineage,parent,species,population", false),
        Kind::Lives => ("event,bot,parent,species,lineage,age,cause", false),
        Kind::Timing => (
            "seconds,bot_cycles_per_second,resident_bytes,genomes_seen,genomes_alive,genomes_compiled,code_bytes,\
             translate_seconds,compile_seconds,reference_runs,threaded_runs,native_runs",
            false,
        ),
        Kind::Ancestry => return Vec::new(),
    };
    let names = ["cycle", "island"].into_iter().chain(names.split(',')).map(str::to_owned);
    csv([names.chain(figure_names().filter(|_| has_figures))])
}

pub fn stats(island: u32, census: &Census, world: &World) -> Vec<u8> {
    let species = census.species.iter().filter(|species| species.figures.population > 0).count();
    let counts = [census.cycle, island.into(), census.overall.population, census.plants];
    let counts =
        counts.into_iter().chain([world.corpses(), world.shots(), species].map(|count| count as u64));
    csv([counts.map(|count| count.to_string()).chain(figures(&census.overall))])
}

pub fn species(island: u32, census: &Census) -> Vec<u8> {
    csv(census.species.iter().map(|species| {
        let [red, green, blue] = species.color;
        let (name, color) = (text::cell(&species.name), format!("#{red:02x}{green:02x}{blue:02x}"));
        let cells = [
            census.cycle.to_string(),
            island.to_string(),
            name,
            color,
            species.figures.population.to_string(),
        ];
        cells.into_iter().chain(figures(&species.figures))
    }))
}

/// Whether the sample with this number goes into `lineages.csv`. The first thousand do, and then 500 for each doubling
/// of the run's length, which is all that a plot can show.
pub fn has_bands(sample: u64) -> bool {
    sample.is_multiple_of((sample / 1000 + 1).next_power_of_two())
}

pub fn lineages(cycle: u64, island: u32, bands: &[Band]) -> Vec<u8> {
    csv(bands.iter().map(|Band { lineage, parent, species, population }| {
        [
            cycle.to_string(),
            island.to_string(),
            lineage.to_string(),
            optional(*parent),
            text::cell(species),
            population.to_string(),
        ]
    }))
}

pub fn lives(island: u32, lives: &[Life]) -> Vec<u8> {
    csv(lives.iter().map(|life| {
        let (event, cause) = match life.passage {
            Passage::Born => ("birth", ""),
            Passage::Planted => ("planting", ""),
            Passage::Immigrated => ("arrival", ""),
            Passage::Emigrated => ("departure", ""),
            Passage::Died(cause) => ("death", cause.name()),
        };
        [
            life.cycle.to_string(),
            island.to_string(),
            event.to_owned(),
            life.bot.to_string(),
            optional(life.parent),
            text::cell(&life.species),
            optional(life.lineage),
            life.age.to_string(),
            cause.to_owned(),
        ]
    }))
}

/// What all the islands of one process have in common.
pub struct Process {
    pub seconds: f64,
    /// Bot-cycles a second since the last sample.
    pub speed: f64,
    pub resident: u64,
}

pub fn timing(island: u32, world: &World, process: &Process) -> Vec<u8> {
    let it = world.engine_stats();
    let row = [
        world.cycle().to_string(),
        island.to_string(),
        format!("{:.3}", process.seconds),
        format!("{:.0}", process.speed),
    ];
    let row = row.into_iter().chain(
        [process.resident, it.genomes_seen, it.genomes_alive, it.genomes_compiled, it.code_bytes]
            .map(|count| count.to_string()),
    );
    let row =
        row.chain([it.translate_time, it.compile_time].map(|time| format!("{:.3}", time.as_secs_f64())));
    csv([row.chain([it.reference_runs, it.threaded_runs, it.native_runs].map(|count| count.to_string()))])
}
