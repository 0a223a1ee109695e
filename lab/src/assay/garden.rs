//! The common garden of an assay: the world in which two genomes compete.

use darwinjit_runtime::mix;
use darwinjit_world::unstable::Stock;
use darwinjit_world::{Dna, Edit, Options, ScenarioBuilder, World};
use xxhash_rust::xxh3::xxh3_64;

use super::Assay;
use crate::error::{Error, Result};
use crate::memory;
use crate::monitor::Monitor;
use crate::record::open_world;
use crate::source::{self, Source};

/// The two genomes are counted once in this many cycles, so that it is known which outlived the other.
const COUNT_INTERVAL: u64 = 10;

enum Start {
    /// As TOML. Each seed places its founders anew.
    Scenario(String),
    /// The bytes of a checkpoint.
    Saved(Vec<u8>),
}

pub struct Garden {
    start: Start,
    /// The species whose place the genomes take. It has no name if the world has no animal.
    pub stock: Stock,
    /// The bots that each genome starts with.
    pub founders: u32,
    /// Two names that no species has.
    names: [String; 2],
    options: Options,
    /// Differs for gardens that could give different outcomes.
    pub digest: u64,
}

impl Garden {
    /// `threads` of its worlds will be in memory at once.
    pub fn new(assay: &Assay, species: Option<&str>, threads: usize) -> Result<Self> {
        let (source, options) = (&assay.environment, Options::default().engine(assay.engine));
        refuse_bots(source)?;
        let (mut world, start) = match source.saved_run() {
            Some(run) => {
                let (mut world, mut bytes) = (open_world(run, 0, options, &assay.monitor)?, Vec::new());
                memory::check_stored_bots(
                    &run.display().to_string(),
                    (world.population() * threads) as u64,
                    threads,
                    1,
                )?;
                world.set(source.assignments())?;
                world.forget_lineages();
                world.save(&mut bytes).expect("a vector takes any bytes");
                (world, Start::Saved(bytes))
            }
            None => {
                let scenario = source.load()?;
                assay.monitor.warn_of_input(scenario.warnings());
                memory::check_founders(&scenario, threads, threads, 1)?;
                (World::new(scenario.clone(), options)?, Start::Scenario(scenario.to_toml()))
            }
        };
        world.run_due_events();
        let stocks = world.stocks();
        let stock = choose(&stocks, species)?;
        let usual = if stock.count() > 0 { stock.count().into() } else { stock.living };
        let most = if assay.is_single() { 500 } else { 25 };
        let founders = assay.founders.unwrap_or(usual.div_ceil(2).clamp(5, most) as u32);
        let mut names = (1..)
            .map(|number| format!("tested {number}"))
            .filter(|name| stocks.iter().all(|it| it.name() != name));
        let bytes = match &start {
            Start::Scenario(text) => text.as_bytes(),
            Start::Saved(_) => &format!("{}{}", world.state_hash(), world.scenario().to_toml()).into_bytes(),
        };
        let parts = [bytes, stock.name().as_bytes(), env!("CARGO_PKG_VERSION").as_bytes()];
        let digest = parts.map(xxh3_64).into_iter().fold(founders.into(), mix);
        Ok(Self {
            start,
            stock,
            founders,
            names: [(); 2].map(|()| names.next().unwrap_or_default()),
            options,
            digest,
        })
    }

    /// Lets two genomes compete, of which the first gets the lower ids. Gives the bots of each at the end, or when the last of
    /// them were seen. It is `None` if the monitor has stopped it.
    pub fn play(
        &self,
        genomes: [&Dna; 2],
        seed: u64,
        cycles: u64,
        monitor: &Monitor,
    ) -> Result<Option<[u64; 2]>> {
        let seed = format!("seed={}", seed >> 1);
        let mut world = match &self.start {
            Start::Scenario(text) => {
                World::new(ScenarioBuilder::from_text(text)?.set(&seed)?.build()?, self.options)?
            }
            Start::Saved(bytes) => World::load(&bytes[..], self.options).map_err(Error::other)?,
        };
        // Replanting would pass for growth.
        let no_replanting = self.stock.is_plant().then_some("plants.repopulate_below=0");
        world.edit(Edit::set(["mutation.enabled=false", &seed].into_iter().chain(no_replanting)))?;
        if !self.stock.name().is_empty() {
            world.edit(Edit::remove_species(self.stock.name()))?;
        }
        for (name, dna) in self.names.iter().zip(genomes) {
            world
                .edit(self.stock.variant(name, dna, self.founders).with("species.mutation.enabled=false"))?;
        }
        let mut counts = [self.founders.into(); 2];
        for cycle in 1..=cycles {
            world.step()?;
            if monitor.is_stopped() {
                return Ok(None);
            } else if cycle.is_multiple_of(COUNT_INTERVAL) || cycle == cycles {
                match world.strengths().last_chunk().map_or([0; 2], |sides| sides.map(|side| side.bots)) {
                    [0, 0] => break,
                    now => counts = now,
                }
            }
        }
        Ok(Some(counts))
    }
}

/// `run` would give a bot file a pasture, which is not what someone means who has swapped two arguments.
fn refuse_bots(source: &Source) -> Result {
    match source.files().next().filter(|file| source.saved_run().is_none() && !source::is_scenario(file)) {
        Some(file) => Err(Error::bad_input(format!(
            "--in takes a run's folder, a checkpoint or a scenario, and {} is none of them",
            file.display()
        ))),
        None => Ok(()),
    }
}

fn choose(stocks: &[Stock], name: Option<&str>) -> Result<Stock> {
    let list = |stocks: &[&Stock]| Vec::from_iter(stocks.iter().take(20).map(|it| it.name())).join(", ");
    if let Some(name) = name {
        let unknown =
            || format!("--species names \"{name}\", and the species are: {}", list(&Vec::from_iter(stocks)));
        return stocks
            .iter()
            .find(|it| it.name() == name)
            .cloned()
            .ok_or_else(|| Error::bad_input(unknown()));
    }
    let mut animals = Vec::from_iter(stocks.iter().filter(|it| !it.is_plant()));
    if animals.iter().any(|it| it.living > 0) {
        animals.retain(|it| it.living > 0);
    }
    match animals[..] {
        [] => Ok(Stock::default()),
        [only] => Ok(only.clone()),
        _ => Err(Error::bad_input(format!(
            "there are several kinds of animal, so --species must name one of: {}",
            list(&animals)
        ))),
    }
}
