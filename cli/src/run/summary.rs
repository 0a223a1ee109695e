//! The closing figures of a run, for scripts as JSON and for people as text.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use darwinjit_compiler::Dna;
use darwinjit_world::{Engine, StateHash, World};
use serde::{Deserialize, Serialize};

use super::islands::Islands;
use super::stops::Stop;
use crate::failure::{Failure, Outcome};
use crate::terminal::{compact, grouped, plain, table};

/// The text lists no more species than this.
const LISTED: usize = 20;

#[derive(Serialize)]
pub struct Summary {
    cycles: u64,
    bot_cycles: u64,
    seconds: f64,
    population: usize,
    corpses: usize,
    species: BTreeMap<String, usize>,
    state_hash: String,
    seed: u64,
    engine: String,
    threads: usize,
    islands: u32,
    processes: usize,
    stopped_by: Option<Stop>,
    folder: Option<String>,
    genomes_seen: u64,
    genomes_compiled: u64,
    /// Summed over threads: tokens to bytecode, and on to machine code.
    translate_seconds: f64,
    compile_seconds: f64,
    /// Of all runs of DNA, from 0 to 1.
    tier_shares: BTreeMap<&'static str, f64>,
    #[serde(skip)]
    rows: Vec<Vec<String>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Members {
    count: usize,
    /// Generation, mutations, DNA length and energy.
    sums: [f64; 4],
    /// A genome counts once on each island.
    genomes: usize,
}

/// What one island adds to the summary.
#[derive(Serialize, Deserialize)]
struct Part {
    hash: StateHash,
    corpses: usize,
    species: Vec<(String, Members)>,
    /// Genomes seen and compiled, then the runs of each tier.
    counts: [u64; 5],
    /// Of translating and of compiling.
    seconds: [f64; 2],
}

impl Part {
    fn of(world: &World) -> Self {
        let mut species: Vec<_> =
            world.species().into_iter().map(|(name, _)| (name.to_owned(), Members::default())).collect();
        let places: HashMap<&str, usize> =
            world.species().into_iter().enumerate().map(|(place, (name, _))| (name, place)).collect();
        let mut genomes = HashSet::<(usize, *const Dna)>::new();
        for (bot, place) in world.bots().filter_map(|bot| Some((bot, places[bot.species()?]))) {
            let sums =
                [bot.generation() as f64, bot.mutations() as f64, bot.dna().length() as f64, bot.energy()];
            species[place].1.add(&Members {
                count: 1,
                sums,
                genomes: genomes.insert((place, bot.dna())).into(),
            });
        }
        let it = world.engine_stats();
        Self {
            hash: world.state_hash(),
            corpses: world.corpses(),
            species,
            counts: [
                it.genomes_seen,
                it.genomes_compiled,
                it.reference_runs,
                it.threaded_runs,
                it.native_runs,
            ],
            seconds: [it.translate_time, it.compile_time].map(|time| time.as_secs_f64()),
        }
    }
}

impl Members {
    fn add(&mut self, more: &Self) {
        (self.count, self.genomes) = (self.count + more.count, self.genomes + more.genomes);
        self.sums = std::array::from_fn(|index| self.sums[index] + more.sums[index]);
    }

    fn row(&self, name: &str) -> Vec<String> {
        let mean = |(sum, decimals): (f64, usize)| {
            if self.count == 0 { "-".to_owned() } else { format!("{:.decimals$}", sum / self.count as f64) }
        };
        let counts = [name.to_owned(), grouped(self.count as u64), grouped(self.genomes as u64)];
        counts.into_iter().chain(self.sums.into_iter().zip([1, 1, 1, 0]).map(mean)).collect()
    }
}

impl Summary {
    /// A collective call, which gives the chief the summary. `bot_cycles` are this process's.
    pub fn of(islands: &Islands, bot_cycles: u64, seconds: f64, engine: Engine) -> Option<Self> {
        let parts = islands.team.gather(islands.worlds.iter().map(Part::of).collect());
        let work = islands.team.gather(vec![(bot_cycles, rayon::current_num_threads())]);
        let first = islands.worlds.first().filter(|_| islands.team.is_chief())?;
        let mut species = BTreeMap::<&str, Members>::new();
        parts
            .iter()
            .flat_map(|part| &part.species)
            .for_each(|(name, more)| species.entry(name).or_default().add(more));
        let mut ranked: Vec<_> = species.iter().collect();
        ranked.sort_by_key(|(_, members)| std::cmp::Reverse(members.count));
        let [genomes_seen, genomes_compiled, runs @ ..]: [u64; 5] =
            std::array::from_fn(|index| parts.iter().map(|part| part.counts[index]).sum());
        let [translate_seconds, compile_seconds] =
            [0, 1].map(|index| parts.iter().map(|part| part.seconds[index]).sum());
        let shares = runs.map(|count| count as f64 / runs.iter().sum::<u64>().max(1) as f64);
        Some(Self {
            cycles: islands.cycle,
            bot_cycles: work.iter().map(|&(bot_cycles, _)| bot_cycles).sum(),
            seconds,
            population: species.values().map(|members| members.count).sum(),
            corpses: parts.iter().map(|part| part.corpses).sum(),
            species: species.iter().map(|(&name, members)| (name.to_owned(), members.count)).collect(),
            state_hash: StateHash::of_islands(&parts.iter().map(|part| part.hash).collect::<Vec<_>>())
                .to_string(),
            seed: first.scenario().seed(),
            engine: engine.to_string(),
            threads: work.iter().map(|&(_, threads)| threads).sum(),
            islands: islands.count,
            processes: islands.team.size(),
            stopped_by: None,
            folder: None,
            genomes_seen,
            genomes_compiled,
            translate_seconds,
            compile_seconds,
            tier_shares: ["reference", "threaded", "native"].into_iter().zip(shares).collect(),
            rows: ranked.into_iter().map(|(name, members)| members.row(name)).collect(),
        })
    }

    pub fn ended(self, stopped_by: Option<Stop>, folder: Option<PathBuf>) -> Self {
        Self { stopped_by, folder: folder.map(|path| path.display().to_string()), ..self }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cycles, population) = (grouped(self.cycles), grouped(self.population as u64));
        let place = if self.islands > 1 { format!(" on {} islands", self.islands) } else { String::new() };
        let stop =
            self.stopped_by.map(|stop| format!(" The run stopped as {}.", stop.reason())).unwrap_or_default();
        writeln!(
            f,
            "{population} bots are alive{place} after {cycles} cycles, with seed {}.{stop}\n",
            self.seed
        )?;
        let heading = ["species", "bots", "genomes", "generation", "mutations", "DNA length", "energy"];
        f.write_str(&table(&heading, &self.rows[..self.rows.len().min(LISTED)], 1))?;
        if self.rows.len() > LISTED {
            writeln!(f, "and {} more species", self.rows.len() - LISTED)?;
        }
        let speed = compact(self.bot_cycles as f64 / self.seconds.max(1e-9));
        let threads =
            if self.threads == 1 { "1 thread".to_owned() } else { format!("{} threads", self.threads) };
        writeln!(f, "\nspeed    {speed} bot-cycles a second for {:.1} s, on {threads}", self.seconds)?;
        let (seen, compiled) = (grouped(self.genomes_seen), grouped(self.genomes_compiled));
        writeln!(
            f,
            "genomes  {seen} seen, {compiled} wholly in machine code; {:.2} s of compiling",
            self.compile_seconds
        )?;
        let tiers = self.tier_shares.iter().filter(|(_, share)| **share > 0.0);
        let tiers: Vec<String> = tiers.map(|(tier, share)| format!("{:.1}% {tier}", 100.0 * share)).collect();
        if !tiers.is_empty() {
            writeln!(f, "DNA ran  {}", tiers.join(", "))?;
        }
        writeln!(f, "state    {}", self.state_hash)?;
        self.folder.iter().try_for_each(|folder| {
            writeln!(
                f,
                "saved    in {}: open its report.html, or go on with `darwinjit resume`",
                plain(folder)
            )
        })
    }
}

/// Opened before the run, so that a wrong path costs nothing. An older summary stays until there is a new one.
pub struct SummaryFile(PathBuf, File);

impl SummaryFile {
    pub fn create(path: &Path) -> Outcome<Self> {
        let file = File::options().write(true).create(true).truncate(false).open(path);
        Ok(Self(path.to_owned(), file.map_err(Failure::cannot_create(path))?))
    }

    pub fn write(self, summary: &Summary) -> Outcome {
        let Self(path, mut file) = self;
        let mut write = || {
            if file.metadata()?.is_file() {
                file.set_len(0)?;
            }
            file.write_all((serde_json::to_string_pretty(summary)? + "\n").as_bytes())
        };
        write().map_err(Failure::cannot_write(&path))
    }
}
