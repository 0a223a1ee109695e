//! Real bots, and memories for them that look like the middle of a run.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use darwinjit_compiler::{BotFile, Cell, Dna, decode};
use darwinjit_runtime::{Engine, Genome, Memory, Runtime, Surroundings, mix, run_reference};

/// How many situations each bot is put in.
const STATES: usize = 256;

/// A bot file.
pub struct Bot {
    /// The file's stem.
    pub name: String,
    /// Its content.
    pub text: String,
    /// Its genome.
    pub dna: Dna,
}

/// The community's bots, from the folder that `DARWINJIT_SHARED` names; without it, the project's own three.
pub fn bots() -> Vec<Bot> {
    let folder = match std::env::var_os("DARWINJIT_SHARED") {
        Some(shared) => PathBuf::from(shared).join("bots"),
        None => Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/bots"),
    };
    bots_in(&folder)
}

/// The bots in a folder and its subfolders.
pub fn bots_in(folder: &Path) -> Vec<Bot> {
    let load = |path: PathBuf| {
        let text = decode(&std::fs::read(&path).expect("the file can be read")).into_owned();
        let dna = BotFile::parse(&text).expect("the bot loads").dna().clone();
        Bot { name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), text, dna }
    };
    files_under(folder).into_iter().map(load).collect()
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    let entries = path.read_dir().unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let mut files: Vec<_> = entries.flatten().flat_map(|entry| files_under(&entry.path())).collect();
    files.sort();
    files
}

/// A genome on one engine, with the memories that it runs on.
pub struct Rig {
    runtime: Runtime,
    genome: Genome,
    memories: Vec<Memory>,
    runs: u64,
}

impl Rig {
    /// Compiles the genome and runs it for a while, so that nothing is cold.
    pub fn new(engine: Engine, dna: &Dna) -> Rig {
        let runtime = Runtime::new(engine).expect("the host is supported");
        let memories = (0..STATES as u64).map(|state| situation(dna, state)).collect();
        let mut rig = Rig { genome: runtime.intern(dna.clone()), runtime, memories, runs: 0 };
        rig.time(STATES as u64);
        rig
    }

    /// The time of so many runs, each on a memory picked at random. The order never repeats, so it cannot be
    /// learnt.
    pub fn time(&mut self, runs: u64) -> Duration {
        let mut runner = self.runtime.runner();
        let start = Instant::now();
        for run in self.runs..self.runs + runs {
            let key = mix(0, run);
            let surroundings = Surroundings::new(key).position(4000.0, 3000.0);
            black_box(runner.run(&self.genome, &mut self.memories[key as usize % STATES], &surroundings));
        }
        self.runs += runs;
        start.elapsed()
    }
}

/// The memory of a bot that has been born, and now senses something at random.
fn situation(dna: &Dna, state: u64) -> Memory {
    let mut memory = Memory::default();
    memory.set(Cell::DNALEN, dna.length() as i16);
    memory.set(Cell::GENES, dna.gene_count() as i16);
    (0..).zip(dna.signature()).for_each(|(index, count)| memory.set(Cell::MYUP.offset(index), count));
    run_reference(dna, &mut memory, &Surroundings::new(state));

    let mut draws = (0..).map(|index| mix(mix(1, state), index));
    let mut between =
        |least: i16, most: i16| least + (draws.next().unwrap_or(0) % (most - least + 1) as u64) as i16;
    let (sees, is_kin, is_tied, is_shot) =
        (between(0, 1) == 0, between(0, 1) == 0, between(0, 4) == 0, between(0, 9) == 0);
    let own: &[_] = &[
        (Cell::NRG, 50, 12_000),
        (Cell::BODY, 5, 2000),
        (Cell::ROBAGE, 1, 2000),
        (Cell::TIMER, 0, 30_000),
        (Cell::AIM, 0, 1256),
        (Cell::XPOS, 0, 9000),
        (Cell::YPOS, 0, 7000),
        (Cell::MAXVEL, 40, 40),
        (Cell::VELUP, -10, 40),
        (Cell::VELDX, -10, 10),
        (Cell::VELSX, -10, 10),
        (Cell::PAIN, -20, 20),
        (Cell::WASTE, 0, 150),
        (Cell::SHELL, 0, 300),
        (Cell::POISON, 0, 600),
        (Cell::VENOM, 0, 150),
        (Cell::TOTALMYSPECIES, 5, 800),
    ];
    let seen: &[_] = &[
        (Cell::EYE5, 1, 120),
        (Cell::EYEF, 1, 120),
        (Cell::REFXPOS, 3000, 5000),
        (Cell::REFYPOS, 2000, 4000),
        (Cell::REFVELUP, -30, 30),
        (Cell::REFVELDX, -30, 30),
        (Cell::REFNRG, 50, 12_000),
        (Cell::REFBODY, 5, 2000),
        (Cell::REFAIM, 0, 1256),
        (Cell::REFSHELL, 0, 300),
        (Cell::REFEYE, 0, 12),
        (Cell::REFSHOOT, 0, 4),
        (Cell::MEMVAL, 10, 900),
    ];
    let tied: &[_] =
        &[(Cell::NUMTIES, 1, 2), (Cell::TIEPRES, 1, 9), (Cell::MULTI, 0, 1), (Cell::TREFNRG, 50, 12_000)];
    let shot: &[_] = &[(Cell::SHFLAV, -6, -1), (Cell::SHANG, 0, 1256), (Cell::PAIN, 20, 400)];
    for (applies, senses) in [(true, own), (sees, seen), (is_tied, tied), (is_shot, shot)] {
        senses
            .iter()
            .filter(|_| applies)
            .for_each(|&(cell, least, most)| memory.set(cell, between(least, most)));
    }
    for eye in (0..9).map(|index| Cell::EYE1.offset(index)).filter(|&eye| eye != Cell::EYE5) {
        memory.set(eye, between(-200, 100).max(0));
    }
    if sees && is_kin {
        for (theirs, ours) in
            [(Cell::REFEYE, Cell::MYEYE), (Cell::MEMVAL, Cell::DNALEN), (Cell::IN1, Cell::OUT1)]
        {
            memory.set(theirs, memory.get(ours));
        }
    }
    memory
}

/// The geometric mean.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value.ln(), count + 1.0));
    (sum / count).exp()
}
