//! The closing figures of a run, for scripts as JSON and for people as text.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use darwinjit_compiler::Dna;
use darwinjit_world::{Engine, World};
use serde::Serialize;

use crate::failure::{Failure, Outcome};
use crate::terminal::{compact, grouped, table};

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

#[derive(Default)]
struct Members<'a> {
    count: usize,
    /// Generation, mutations, DNA length and energy.
    sums: [f64; 4],
    genomes: HashSet<*const Dna>,
    name: &'a str,
}

/// A row for each species, the most numerous first.
fn species_rows(world: &World) -> Vec<Vec<String>> {
    let mut all: Vec<Members> =
        world.species().into_iter().map(|(name, _)| Members { name, ..Members::default() }).collect();
    let places: HashMap<&str, usize> =
        all.iter().enumerate().map(|(place, members)| (members.name, place)).collect();
    for (bot, name) in world.bots().filter_map(|bot| Some((bot, bot.species()?))) {
        let members = &mut all[places[name]];
        let values =
            [bot.generation() as f64, bot.mutations() as f64, bot.dna().length() as f64, bot.energy()];
        members.count += 1;
        members.sums = std::array::from_fn(|index| members.sums[index] + values[index]);
        members.genomes.insert(bot.dna());
    }
    all.sort_by_key(|members| std::cmp::Reverse(members.count));
    let row = |Members { count, sums, genomes, name }: Members| {
        let mean = |(sum, decimals): (f64, usize)| {
            if count == 0 { "-".to_owned() } else { format!("{:.decimals$}", sum / count as f64) }
        };
        let counts = [name.to_owned(), grouped(count as u64), grouped(genomes.len() as u64)];
        counts.into_iter().chain(sums.into_iter().zip([1, 1, 1, 0]).map(mean)).collect()
    };
    all.into_iter().map(row).collect()
}

impl Summary {
    pub fn of(world: &World, bot_cycles: u64, seconds: f64, engine: Engine) -> Self {
        let stats = world.engine_stats();
        let runs = [
            ("reference", stats.reference_runs),
            ("threaded", stats.threaded_runs),
            ("native", stats.native_runs),
        ];
        let total = runs.iter().map(|(_, runs)| runs).sum::<u64>().max(1);
        let mut species = BTreeMap::new();
        world
            .species()
            .into_iter()
            .for_each(|(name, count)| *species.entry(name.to_owned()).or_default() += count);
        Self {
            cycles: world.cycle(),
            bot_cycles,
            seconds,
            population: world.population(),
            corpses: world.corpses(),
            species,
            state_hash: world.state_hash().to_string(),
            seed: world.scenario().seed(),
            engine: engine.to_string(),
            threads: rayon::current_num_threads(),
            genomes_seen: stats.genomes_seen,
            genomes_compiled: stats.genomes_compiled,
            translate_seconds: stats.translate_time.as_secs_f64(),
            compile_seconds: stats.compile_time.as_secs_f64(),
            tier_shares: runs.into_iter().map(|(tier, runs)| (tier, runs as f64 / total as f64)).collect(),
            rows: species_rows(world),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (cycles, population) = (grouped(self.cycles), grouped(self.population as u64));
        writeln!(f, "{population} bots are alive after {cycles} cycles, with seed {}.\n", self.seed)?;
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
            "genomes  {seen} seen, {compiled} compiled to machine code in {:.2} s",
            self.compile_seconds
        )?;
        let tiers = self.tier_shares.iter().filter(|(_, share)| **share > 0.0);
        let tiers: Vec<String> = tiers.map(|(tier, share)| format!("{:.1}% {tier}", 100.0 * share)).collect();
        if !tiers.is_empty() {
            writeln!(f, "DNA ran  {}", tiers.join(", "))?;
        }
        writeln!(f, "state    {}", self.state_hash)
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
