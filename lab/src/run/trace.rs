//! `--trace`: the whole world as one JSON line a cycle.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use darwinjit_world::unstable::Picture;
use darwinjit_world::{Behaviour, BotView, Cell, World};
use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Error, Result};
use crate::islands::Islands;
use crate::record::tables::rounded;

/// This many bots are turned into text at a time, which bounds the memory that a line takes.
const BATCH: usize = 4096;

pub enum TraceTarget {
    File(PathBuf),
    Writer(Box<dyn Write + Send + Sync>),
}

impl TraceTarget {
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

pub struct Trace {
    name: PathBuf,
    writer: BufWriter<Box<dyn Write + Send + Sync>>,
    /// The first write that failed. Nothing is written after it.
    failure: Option<io::Error>,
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
    lineage: Option<u64>,
    stored: BTreeMap<u16, i16>,
    behaviour: Option<Behaviour>,
    /// The sysvars among `memory` and `stored` by name, in a trace of one bot.
    #[serde(skip_serializing_if = "Option::is_none")]
    cells: Option<BTreeMap<&'static str, i16>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stored_cells: Option<BTreeMap<&'static str, i16>>,
}

fn by_name(cells: &BTreeMap<u16, i16>) -> BTreeMap<&'static str, i16> {
    cells
        .iter()
        .filter_map(|(&address, &value)| Some((Cell::wrapping(address.into()).name()?, value)))
        .collect()
}

impl<'a> Bot<'a> {
    fn of(bot: BotView<'a>, names_cells: bool) -> Self {
        let memory = bot.memory().iter().map(|(cell, value)| (cell.address(), value)).collect();
        let stored = bot.stored().cloned().unwrap_or_default();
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
            genes: bot.genes(),
            dna_length: bot.dna_length(),
            corpse: bot.is_corpse(),
            ties: bot.ties().collect(),
            lineage: bot.lineage(),
            behaviour: (!bot.is_corpse()).then(|| rounded(bot.behaviour())),
            cells: names_cells.then(|| by_name(&memory)),
            stored_cells: names_cells.then(|| by_name(&stored)),
            memory,
            stored,
        }
    }
}

impl Trace {
    /// Of a file that exists, keeps the lines of the first `cycles` cycles, and goes on after them.
    pub fn open(target: TraceTarget, cycles: u64) -> Result<Self> {
        let open = |path: &Path| {
            let file = File::options().append(true).create(true).open(path)?;
            if file.metadata()?.is_file() {
                let length = length_up_to(cycles, BufReader::new(File::open(path)?))?;
                File::options().write(true).open(path)?.set_len(length)?;
            }
            Ok(file)
        };
        let (writer, name): (Box<dyn Write + Send + Sync>, _) = match target {
            TraceTarget::File(path) => (Box::new(open(&path).map_err(Error::cannot_create(&path))?), path),
            TraceTarget::Writer(writer) => (writer, "the trace".into()),
        };
        Ok(Self { name, writer: BufWriter::new(writer), failure: None })
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn close(mut self) -> Result {
        self.failure.take().map_or_else(|| self.writer.flush(), Err).map_err(Error::cannot_write(&self.name))
    }
}

/// A collective call that writes a line for each island, with all bots or `only` one. Only the root has the trace.
pub fn write_cycle(trace: Option<&mut Trace>, islands: &Islands, only: Option<u64>) {
    let write_own = |file: &mut dyn Write| {
        islands.numbered().try_for_each(|(island, world)| {
            write_line(file, (islands.count > 1).then_some(island), world, only)
        })
    };
    islands.processes.write_on_root(write_own, |write_all| {
        if let Some(trace) = trace.filter(|trace| !trace.has_failed()) {
            trace.failure = write_all(&mut trace.writer).err();
        }
    });
}

/// The length in bytes of the complete lines at the start of a trace that belong to the first `cycles` cycles.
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

fn write_line(file: &mut dyn Write, island: Option<u32>, world: &World, only: Option<u64>) -> io::Result<()> {
    let island = island.map(|island| format!(r#""island":{island},"#)).unwrap_or_default();
    write!(file, r#"{{"cycle":{},{island}"shots":{},"bots":["#, world.cycle(), world.shots())?;
    let mut separator = "";
    let bots: Vec<BotView> =
        only.map_or_else(|| world.bots().collect(), |id| Vec::from_iter(Picture(world).find(id)));
    for batch in bots.chunks(BATCH) {
        let texts = batch
            .par_iter()
            .with_min_len(16)
            .map(|&bot| serde_json::to_string(&Bot::of(bot, only.is_some())));
        for text in texts.collect::<Result<Vec<_>, _>>()? {
            write!(file, "{}{text}", std::mem::replace(&mut separator, ","))?;
        }
    }
    writeln!(file, "]}}")
}
