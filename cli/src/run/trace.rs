//! `--trace`: the whole world as one JSON line a cycle.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use darwinjit_world::{BotView, World};
use rayon::prelude::*;
use serde::Serialize;

use crate::failure::{Failure, Outcome};

/// So many bots are turned into text at a time, which bounds the memory that a line takes.
const BATCH: usize = 4096;

pub struct Trace {
    path: PathBuf,
    file: BufWriter<File>,
    every: u64,
}

#[derive(Serialize)]
struct Bot<'a> {
    id: u64,
    species: Option<&'a str>,
    x: f64,
    y: f64,
    vx: f64,
    vy: f64,
    aim: f64,
    energy: f64,
    body: f64,
    radius: f64,
    mass: f64,
    waste: f64,
    shell: f64,
    slime: f64,
    venom: f64,
    poison: f64,
    chloroplasts: f64,
    age: u64,
    generation: u64,
    mutations: u64,
    genes: usize,
    dna_length: usize,
    corpse: bool,
    ties: Vec<u64>,
    memory: BTreeMap<u16, i16>,
}

impl<'a> Bot<'a> {
    fn of(bot: BotView<'a>) -> Self {
        let ([x, y], [vx, vy]) = (bot.position(), bot.velocity());
        Self {
            id: bot.id(),
            species: bot.species(),
            x,
            y,
            vx,
            vy,
            aim: bot.aim(),
            energy: bot.energy(),
            body: bot.body(),
            radius: bot.radius(),
            mass: bot.mass(),
            waste: bot.waste(),
            shell: bot.shell(),
            slime: bot.slime(),
            venom: bot.venom(),
            poison: bot.poison(),
            chloroplasts: bot.chloroplasts(),
            age: bot.age(),
            generation: bot.generation(),
            mutations: bot.mutations(),
            genes: bot.dna().gene_count(),
            dna_length: bot.dna().length(),
            corpse: bot.is_corpse(),
            ties: bot.ties().collect(),
            memory: bot.memory().iter().map(|(cell, value)| (cell.address(), value)).collect(),
        }
    }
}

impl Trace {
    pub fn create(path: &Path, every: u64) -> Outcome<Self> {
        let file = File::create(path).map_err(Failure::cannot_create(path))?;
        Ok(Self { path: path.to_owned(), file: BufWriter::new(file), every })
    }

    /// Writes a line if one is due.
    pub fn follow(&mut self, world: &World) -> Outcome {
        if !world.cycle().is_multiple_of(self.every) {
            return Ok(());
        }
        write_line(&mut self.file, world).map_err(Failure::cannot_write(&self.path))
    }

    pub fn close(mut self) -> Outcome {
        self.file.flush().map_err(Failure::cannot_write(&self.path))
    }
}

fn write_line(file: &mut impl Write, world: &World) -> io::Result<()> {
    write!(file, r#"{{"cycle":{},"shots":{},"bots":["#, world.cycle(), world.shots())?;
    let mut separator = "";
    for batch in world.bots().collect::<Vec<_>>().chunks(BATCH) {
        let texts = batch.par_iter().with_min_len(16).map(|&bot| serde_json::to_string(&Bot::of(bot)));
        for text in texts.collect::<Result<Vec<_>, _>>()? {
            write!(file, "{}{text}", std::mem::replace(&mut separator, ","))?;
        }
    }
    writeln!(file, "]}}")
}
