//! The closing figures of a run.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use darwinjit_world::{Options, StateHash, World};
use serde::{Deserialize, Serialize, Serializer};

use crate::islands::Islands;
use crate::stop::StopReason;

/// The closing figures of a [`Run`](crate::Run), over all its islands.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The cycles since the start of the world.
    pub cycles: u64,
    /// The sum of the living bots over the cycles of this call.
    pub bot_cycles: u64,
    /// The wall time of those cycles.
    pub seconds: f64,
    /// The living bots.
    pub population: u64,
    /// The corpses.
    pub corpses: u64,
    /// The scenario's species and those that have split off, the most numerous first.
    #[serde(serialize_with = "populations_by_name")]
    pub species: Vec<SpeciesSummary>,
    /// A digest of everything that can affect the future of the run.
    pub state_hash: String,
    /// The seed that the run draws from at its end. It differs from the scenario's if an event or a resume changed it.
    pub seed: u64,
    /// The name of the engine that ran the DNA.
    pub engine: String,
    /// The threads of all processes.
    pub threads: usize,
    /// The number of islands.
    pub islands: u32,
    /// The number of processes.
    pub processes: usize,
    /// What ended the run before its last cycle, if anything did.
    pub stopped_by: Option<StopReason>,
    /// The lowest id of a bot that has met [`StopConditions::when`](crate::StopConditions::when), if that ended the run.
    pub condition_bot: Option<u64>,
    /// The island of that bot.
    pub condition_island: Option<u32>,
    /// Where the run is saved, if it is recorded.
    #[serde(serialize_with = "lossy_path")]
    pub folder: Option<PathBuf>,
    /// The different genomes that have run during this call.
    pub genomes_seen: u64,
    /// Those of them that were wholly compiled to machine code.
    pub genomes_compiled: u64,
    /// The time taken to turn tokens into bytecode, summed over threads.
    pub translate_seconds: f64,
    /// The time taken to make machine code, summed over threads.
    pub compile_seconds: f64,
    /// The share of all runs of DNA, from 0 to 1, that `reference`, `threaded` and `native` each did.
    pub tier_shares: BTreeMap<String, f64>,
}

/// One species at the end of a run. Its means are over the living, and `None` without any.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpeciesSummary {
    /// Its name.
    pub name: String,
    /// Its living bots.
    pub population: u64,
    /// Their different genomes. One that lives on several islands counts on each.
    pub genomes: u64,
    /// The mean generation.
    pub generation: Option<f64>,
    /// The mean mutations since the species was founded.
    pub mutations: Option<f64>,
    /// The mean length of DNA, as `.dnalen` counts it.
    pub dna_length: Option<f64>,
    /// The mean energy.
    pub energy: Option<f64>,
}

fn populations_by_name<S: Serializer>(species: &[SpeciesSummary], serializer: S) -> Result<S::Ok, S::Error> {
    BTreeMap::from_iter(species.iter().map(|species| (&species.name, species.population)))
        .serialize(serializer)
}

fn lossy_path<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| path.to_string_lossy()).serialize(serializer)
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct SpeciesSums {
    bots: u64,
    genomes: u64,
    /// Generation, mutations, DNA length and energy.
    sums: [f64; 4],
}

impl SpeciesSums {
    fn add(&mut self, more: &Self) {
        (self.bots, self.genomes) = (self.bots + more.bots, self.genomes + more.genomes);
        self.sums = std::array::from_fn(|index| self.sums[index] + more.sums[index]);
    }

    fn summary(self, name: &str) -> SpeciesSummary {
        let [generation, mutations, dna_length, energy] =
            self.sums.map(|sum| (self.bots > 0).then(|| sum / self.bots as f64));
        SpeciesSummary {
            name: name.to_owned(),
            population: self.bots,
            genomes: self.genomes,
            generation,
            mutations,
            dna_length,
            energy,
        }
    }
}

/// What one island adds to the summary.
#[derive(Clone, Serialize, Deserialize)]
struct IslandSums {
    hash: StateHash,
    seed: u64,
    corpses: u64,
    species: Vec<(String, SpeciesSums)>,
    /// The genomes seen and compiled, and then the runs of each tier.
    counts: [u64; 5],
    /// The time of translating and of compiling.
    seconds: [f64; 2],
}

impl IslandSums {
    fn of(world: &World) -> Self {
        let names = world.species();
        let mut species =
            Vec::from_iter(names.iter().map(|&(name, _)| (name.to_owned(), SpeciesSums::default())));
        let places: HashMap<&str, usize> =
            names.iter().enumerate().map(|(place, &(name, _))| (name, place)).collect();
        let mut genomes = HashSet::new();
        for (bot, place) in world.bots().filter_map(|bot| Some((bot, places[bot.species()?]))) {
            let sums =
                [bot.generation() as f64, bot.mutations() as f64, bot.dna_length() as f64, bot.energy()];
            species[place].1.add(&SpeciesSums {
                bots: 1,
                genomes: genomes.insert((place, bot.genome_id())).into(),
                sums,
            });
        }
        let engine = world.engine_stats();
        Self {
            hash: world.state_hash(),
            seed: world.scenario().current_seed(),
            corpses: world.corpses() as u64,
            species,
            counts: [
                engine.genomes_seen,
                engine.genomes_compiled,
                engine.reference_runs,
                engine.threaded_runs,
                engine.native_runs,
            ],
            seconds: [engine.translate_time, engine.compile_time].map(|time| time.as_secs_f64()),
        }
    }
}

impl Summary {
    /// One JSON object, as `darwinjit run --summary` writes it.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a summary holds only numbers and text")
    }

    /// A collective call. `bot_cycles` are those of this process.
    pub(super) fn of(islands: &Islands, bot_cycles: u64, time: Duration, options: Options) -> Self {
        let own = Vec::from_iter(islands.worlds.iter().map(IslandSums::of));
        let parts = islands.processes.all_gather(own).concat();
        let work = islands.processes.all_gather((bot_cycles, rayon::current_num_threads()));
        let mut species = BTreeMap::<&str, SpeciesSums>::new();
        parts
            .iter()
            .flat_map(|part| &part.species)
            .for_each(|(name, more)| species.entry(name).or_default().add(more));
        let mut species = Vec::from_iter(species.into_iter().map(|(name, sums)| sums.summary(name)));
        species.sort_by_key(|species| std::cmp::Reverse(species.population));
        let [genomes_seen, genomes_compiled, runs @ ..]: [u64; 5] =
            std::array::from_fn(|index| parts.iter().map(|part| part.counts[index]).sum());
        let [translate_seconds, compile_seconds] =
            [0, 1].map(|index| parts.iter().map(|part| part.seconds[index]).sum());
        let shares = runs.map(|count| count as f64 / runs.iter().sum::<u64>().max(1) as f64);
        Self {
            cycles: islands.cycle,
            bot_cycles: work.iter().map(|&(bot_cycles, _)| bot_cycles).sum(),
            seconds: time.as_secs_f64(),
            population: species.iter().map(|species| species.population).sum(),
            corpses: parts.iter().map(|part| part.corpses).sum(),
            species,
            state_hash: StateHash::of_islands(&Vec::from_iter(parts.iter().map(|part| part.hash)))
                .to_string(),
            seed: parts[0].seed,
            engine: options.chosen_engine().to_string(),
            threads: work.iter().map(|&(_, threads)| threads).sum(),
            islands: islands.count,
            processes: islands.processes.count(),
            stopped_by: None,
            condition_bot: None,
            condition_island: None,
            folder: None,
            genomes_seen,
            genomes_compiled,
            translate_seconds,
            compile_seconds,
            tier_shares: ["reference", "threaded", "native"]
                .map(String::from)
                .into_iter()
                .zip(shares)
                .collect(),
        }
    }
}
