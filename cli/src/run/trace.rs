//! `--trace`: the whole world as one JSON line a cycle.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use darwinjit_world::{BotView, World};
use rayon::prelude::*;
use serde::Serialize;

use super::interrupt;
use super::islands::Islands;
use crate::failure::{Failure, Outcome};

/// So many bots are turned into text at a time, which bounds the memory that a line takes.
const BATCH: usize = 4096;

pub struct Trace {
    path: PathBuf,
    file: BufWriter<File>,
    /// A write that fails ends the run as an interrupt does, so that it is saved. Later ones are dropped.
    failure: Option<io::Error>,
}

impl Write for Trace {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.failure.is_none() {
            self.failure = self.file.write_all(bytes).err().inspect(|_| interrupt::raise());
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.failure.take().map_or_else(|| self.file.flush(), Err)
    }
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
    /// Goes on after the lines that the file has of the first `cycles`.
    pub fn open(path: &Path, cycles: u64) -> Outcome<Self> {
        let open = || {
            let file = File::options().append(true).create(true).open(path)?;
            if file.metadata()?.is_file() {
                let length = length_up_to(cycles, BufReader::new(File::open(path)?))?;
                File::options().write(true).open(path)?.set_len(length)?;
            }
            Ok(file)
        };
        Ok(Self {
            path: path.to_owned(),
            file: BufWriter::new(open().map_err(Failure::cannot_create(path))?),
            failure: None,
        })
    }

    /// A collective call, which writes a line for each island. The chief has the trace.
    pub fn follow(trace: Option<&mut Self>, islands: &Islands) -> Outcome {
        let write = |file: &mut dyn Write| {
            islands.numbered().try_for_each(|(island, world)| {
                write_line(file, (islands.count > 1).then_some(island), world)
            })
        };
        let poured = islands.team.pour(trace.map(|trace| trace as &mut dyn Write), write);
        poured.map_err(Failure::cannot_write(Path::new("the trace")))
    }

    pub fn close(mut self) -> Outcome {
        self.flush().map_err(Failure::cannot_write(&self.path))
    }
}

/// The bytes of the whole lines at the start of a trace that are of these cycles.
fn length_up_to(cycles: u64, mut trace: impl BufRead) -> io::Result<u64> {
    let (mut length, mut line) = (0, Vec::new());
    loop {
        line.clear();
        trace.by_ref().take(32).read_until(b',', &mut line)?;
        let number = line.strip_prefix(br#"{"cycle":"#).and_then(|rest| rest.strip_suffix(b","));
        let cycle = number.and_then(|number| std::str::from_utf8(number).ok()?.parse::<u64>().ok());
        if cycle.is_none_or(|cycle| cycle > cycles)
            || trace.read_until(b'\n', &mut line)? == 0
            || !line.ends_with(b"\n")
        {
            return Ok(length);
        }
        length += line.len() as u64;
    }
}

fn write_line(file: &mut dyn Write, island: Option<u32>, world: &World) -> io::Result<()> {
    let island = island.map(|island| format!(r#""island":{island},"#)).unwrap_or_default();
    write!(file, r#"{{"cycle":{},{island}"shots":{},"bots":["#, world.cycle(), world.shots())?;
    let mut separator = "";
    for batch in world.bots().collect::<Vec<_>>().chunks(BATCH) {
        let texts = batch.par_iter().with_min_len(16).map(|&bot| serde_json::to_string(&Bot::of(bot)));
        for text in texts.collect::<Result<Vec<_>, _>>()? {
            write!(file, "{}{text}", std::mem::replace(&mut separator, ","))?;
        }
    }
    writeln!(file, "]}}")
}
