//! What a run of a sweep has measured. It is stored as JSON in the head of the run's checkpoint, so that the two cannot
//! disagree after a crash.

use std::path::Path;

use darwinjit_world::unstable::Head;
use darwinjit_world::{CheckpointError, World};
use serde::{Deserialize, Serialize};

use crate::islands::Islands;
use crate::record::genomes::Genomes;
use crate::record::{Log, tables};
use crate::storage::PartsReader;

/// The first release stored rows without their header. These were its columns.
const FIRST_FIGURES: &str = "births,planted,immigrants,emigrants,deaths,deaths_starved,deaths_wasted,deaths_shot,\
    deaths_drained,deaths_lonely,deaths_stingy,deaths_giant,energy_mean,body_mean,age_mean,generation_mean,\
    generation_max,mutations_mean,dna_length_mean,dna_length_max,effective_share,genomes,diversity\n";
const FIRST_LEADS: [&str; 2] =
    ["cycle,island,population,plants,corpses,shots,species,", "cycle,island,species,color,population,"];

const MOST_GENOMES: usize = 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The rows of `stats.csv` and of `species.csv`, without a header.
    pub stats: String,
    pub species: String,
    /// The headers that those rows belong under.
    headers: Option<[String; 2]>,
    pub population: u64,
    pub state_hash: String,
    /// The first release did not store this.
    pub end: Option<End>,
    /// How fast the population was growing: see `MemoryGuard`.
    pub growth: f64,
    /// The `--stop-when` that a bot meets at the checkpoint's cycle, if one does.
    pub met_condition: Option<String>,
}

/// More figures of the checkpoint's cycle.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct End {
    pub islands: u32,
    pub animals: u64,
    pub died_out: bool,
    /// The mean generation and DNA length of the animals, or of the plants in a scenario of plants alone.
    pub means: Option<[f64; 2]>,
    /// The rows that a sample would give, each under its header. They are empty if this cycle has been sampled.
    pub stats: String,
    pub species: String,
    /// The most numerous genome of each of the largest species: the species' name, and the text of a bot file.
    pub genomes: Vec<(String, String)>,
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).expect("a table is text")
}

fn todays_headers() -> [String; 2] {
    [Log::Stats, Log::Species].map(|log| text(log.header()))
}

impl Record {
    /// Gives the cycle that the run has reached, and its record with today's columns. Only the head of the file is read.
    pub fn read(path: &Path) -> Result<(u64, Self), CheckpointError> {
        let head = Head::read(PartsReader::open(path)?)?;
        let record = serde_json::from_str::<Self>(&head.notes).ok().and_then(Self::with_todays_columns);
        Ok((head.cycle, record.ok_or(CheckpointError::Damaged("its notes are garbled"))?))
    }

    fn with_todays_columns(mut self) -> Option<Self> {
        let stored =
            self.headers.take().unwrap_or_else(|| FIRST_LEADS.map(|lead| lead.to_owned() + FIRST_FIGURES));
        for ((rows, old), new) in
            [&mut self.stats, &mut self.species].into_iter().zip(stored).zip(todays_headers())
        {
            if old != new {
                let mut converted = Vec::new();
                tables::convert((old + rows).as_bytes(), new.as_bytes(), &mut converted).ok()?;
                *rows = text(converted);
            }
        }
        Some(self)
    }

    /// Takes the rows of a run that has been recorded in a folder of its own.
    pub fn of_folder(folder: &Path) -> std::io::Result<Self> {
        let rows = |log: Log| {
            let table = std::fs::read_to_string(folder.join(log.name()))?;
            std::io::Result::Ok(table.split_once('\n').map_or("", |(_, rows)| rows).to_owned())
        };
        Ok(Self { stats: rows(Log::Stats)?, species: rows(Log::Species)?, ..Self::default() })
    }

    pub fn sample(&mut self, islands: &mut Islands) {
        for (island, world) in (0..).zip(&mut islands.worlds) {
            let census = world.sample().census;
            self.stats += &text(tables::stats(island, &census, world));
            self.species += &text(tables::species(island, &census));
        }
    }

    /// Brings the closing figures up to date, and gives the record as JSON. `is_sampled` tells whether this cycle is.
    pub fn close(&mut self, islands: &Islands, is_sampled: bool) -> String {
        (self.population, self.state_hash) = (islands.population(), islands.state_hash());
        // The count, the generations and the DNA lengths, of the animals and of the plants.
        let mut sums = [[0_u64; 3]; 2];
        for bot in islands.worlds.iter().flat_map(World::bots).filter(|bot| !bot.is_corpse()) {
            let values = [1, bot.generation(), bot.dna().length() as u64];
            sums[usize::from(bot.is_plant())].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
        let (animals, died_out) = (sums[0][0], islands.worlds.iter().all(World::is_extinct));
        let [count, totals @ ..] = sums[usize::from(animals == 0)];
        let means = (!died_out).then(|| totals.map(|total| total as f64 / count as f64));
        let mut end = End { islands: islands.count, animals, died_out, means, ..End::default() };
        let mut genomes = Genomes::default();
        islands.worlds.iter().for_each(|world| genomes.add(world));
        end.genomes = genomes.best_of_each_species().take(MOST_GENOMES).collect();
        if !is_sampled {
            [end.stats, end.species] = todays_headers();
            for (island, world) in islands.numbered() {
                let census = world.census_since_sample();
                end.stats += &text(tables::stats(island, &census, world));
                end.species += &text(tables::species(island, &census));
            }
        }
        (self.end, self.headers) = (Some(end), Some(todays_headers()));
        serde_json::to_string(self).expect("a record holds only numbers and text")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_with_other_columns_are_fitted_to_todays() {
        let record = Record {
            stats: "7,10,0.5\n".to_owned(),
            species: "10,\"a,b\",gone\n".to_owned(),
            headers: Some(["population,cycle,diversity\n", "cycle,species,dropped\n"].map(String::from)),
            ..Record::default()
        };
        let (Record { stats, species, .. }, headers) =
            (record.with_todays_columns().unwrap(), todays_headers());
        let cells = |header: &str, rows: &str| {
            let table = format!("{header}{rows}");
            let row: std::collections::BTreeMap<String, String> =
                csv::Reader::from_reader(table.as_bytes()).deserialize().next().unwrap().unwrap();
            Vec::from_iter(
                row.iter().filter(|(_, cell)| !cell.is_empty()).map(|(name, cell)| format!("{name}={cell}")),
            )
        };
        assert_eq!(cells(&headers[0], &stats), ["cycle=10", "diversity=0.5", "population=7"]);
        assert_eq!(cells(&headers[1], &species), ["cycle=10", "species=a,b"]);
    }
}
