//! What is written when a run ends: the phylogeny, the genomes and the report. [`Report`] writes them again.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use darwinjit_compiler::{BotFile, Dna};
use darwinjit_world::unstable::Leader;
use darwinjit_world::{Scenario, World};

use super::phylogeny::{self, Descent, Phylogeny};
use super::tables::{self, BotRow};
use super::{Checkpoint, Log, Metadata};
use crate::error::{Error, ErrorKind, Result};
use crate::monitor::Monitor;
use crate::report::{self, RunReport};
use crate::storage::{Folder, ResultFiles};
use crate::text;

const GENOMES: &str = "genomes";
const POPULATION: &str = "population";
const POPULATION_TABLE: &str = "population.csv";
const REPORT: &str = "report.html";
pub const NAMES: [&str; 6] =
    [phylogeny::NAME, phylogeny::TREE, GENOMES, POPULATION, POPULATION_TABLE, REPORT];

/// `genomes/` holds this many of the most numerous genomes, and then the most numerous of each other species, up to a
/// limit.
const LEADING: usize = 20;
const MOST_GENOMES: usize = 100;
/// How many genomes of each island are considered for it, besides the most numerous of each species.
const CANDIDATES: usize = 200;

/// Writes a run's `report.html`, phylogeny and genomes from its latest checkpoint. The run may still be going on.
///
/// ```
/// use darwinjit_lab::{Report, Run, Source};
///
/// let folder = tempfile::tempdir()?;
/// Run::new(Source::text("[[species]]\nname = 'stone'\ndna = 'stop'")).cycles(10).out(folder.path()).play()?;
/// let page = Report::new(folder.path()).save_population(true).write()?;
/// assert!(page.exists() && folder.path().join("population.csv").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    folder: PathBuf,
    save_population: bool,
    monitor: Monitor,
}

impl Report {
    /// For the run in this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), save_population: false, monitor: Monitor::new() }
    }

    setters! {
        /// Also writes every living bot to `population.csv`, and every genome to `population/`.
        save_population(bool) => save_population;
        /// Receives the warnings.
        monitor(Monitor) => monitor;
    }

    /// Writes the files, and gives the path of the page.
    pub fn write(self) -> Result<PathBuf> {
        if self.folder.is_file() {
            let complaint = format!("{} is a file, and a report needs a run's folder", self.folder.display());
            return Err(Error::bad_input(complaint));
        }
        let folder = Folder::attach(&self.folder, &self.monitor)?;
        let mut checkpoint = Checkpoint::choose(&self.folder, &self.monitor)?;
        checkpoint.metadata.save_population |= self.save_population;
        Results::write_for(checkpoint, &folder, true)?;
        folder.file(REPORT)
    }
}

/// Collects the results from one island after another.
pub struct Results<'a> {
    files: ResultFiles<'a>,
    phylogeny: Phylogeny<'a>,
    leaders: Vec<Leader>,
    report: RunReport,
    cycle: u64,
    /// If the population is to be saved: its table, and the names of the files that hold its genomes.
    population: Option<(Vec<u8>, BTreeSet<String>)>,
}

impl<'a> Results<'a> {
    pub fn new(folder: &'a Folder, scenario: &'a Scenario, metadata: &Metadata) -> Result<Self> {
        let (name, path) = (Log::Ancestry.name(), folder.locate()?);
        let archive = metadata.positions.get(name).map(|&position| (path.join(name), position));
        Ok(Self {
            files: ResultFiles::open(folder)?,
            phylogeny: Phylogeny { scenario, archive, in_memory: Vec::new() },
            leaders: Vec::new(),
            report: RunReport::default(),
            cycle: 0,
            population: metadata.save_population.then(|| (tables::header::<BotRow>(), BTreeSet::new())),
        })
    }

    pub fn write_for(mut checkpoint: Checkpoint, folder: &Folder, needs_report: bool) -> Result {
        let scenario = checkpoint.scenario.clone();
        let mut results = Results::new(folder, &scenario, &checkpoint.metadata)?;
        checkpoint.for_each_island(|island, world| results.add(island, world))?;
        results.write(needs_report)
    }

    pub fn add(&mut self, island: u32, world: &World) -> Result {
        self.cycle = world.cycle();
        self.report.add_island(island, world);
        self.phylogeny.in_memory.push(world.ancestors());
        self.leaders.extend(first_and_one_per_species(world.leaders(), CANDIDATES));
        let Some((table, names)) = &mut self.population else { return Ok(()) };
        self.files.folder.make_subfolder(POPULATION)?;
        let mut name_of = HashMap::<&Dna, String>::new();
        for (bot, species) in world.bots().filter_map(|bot| Some((bot, bot.species()?))) {
            let new_name = || format!("{:02}-{}.txt", names.len() + 1, text::file_name(species));
            let name = name_of.entry(bot.dna()).or_insert_with(new_name);
            let path = format!("{POPULATION}/{name}");
            if names.insert(name.clone()) {
                let file = BotFile::new(bot.dna().clone()).with_generation(bot.generation() as u32);
                self.files.write(&path, |out| {
                    out.write_all(file.with_mutations(bot.mutations() as u32).export().as_bytes())
                })?;
            }
            table.extend(tables::csv([BotRow::of(island, bot, path)]));
        }
        Ok(())
    }

    /// Unless it `needs_report`, a table that has been edited beyond reading costs only the report, with a warning.
    pub fn write(mut self, needs_report: bool) -> Result {
        let (folder, leaders) = (self.files.folder, merge(self.leaders));
        let champion = leaders.iter().find(|leader| !leader.is_plant).or(leaders.first());
        let descent = self.phylogeny.write(&mut self.files, champion.and_then(|leader| leader.lineage))?;
        if let Some((Leader { species, lineage: Some(lineage), carriers, dna, .. }, descent)) =
            champion.cloned().zip(descent)
        {
            let Descent { founder, steps } = descent;
            self.report.set_leader(report::Leader { species, lineage, carriers, steps, dna, founder });
        }

        folder.make_subfolder(GENOMES)?;
        let mut names = BTreeSet::new();
        for (rank, leader) in
            (1..).zip(first_and_one_per_species(leaders.into_iter(), LEADING).take(MOST_GENOMES))
        {
            let name = format!("{rank:02}-{}.txt", text::file_name(&leader.species));
            let lineage = leader.lineage.map(|id| id.to_string()).unwrap_or_default();
            let file =
                BotFile::new(leader.dna).with_generation(leader.generation).with_mutations(leader.mutations);
            let file = file.with_tag(&format!("lineage {lineage}, cycle {}", self.cycle));
            self.files.write(&format!("{GENOMES}/{name}"), |out| out.write_all(file.export().as_bytes()))?;
            names.insert(name);
        }
        remove_other_genomes(&mut self.files, GENOMES, &names)?;
        if let Some((table, names)) = &self.population {
            self.files.write(POPULATION_TABLE, |file| file.write_all(table))?;
            remove_other_genomes(&mut self.files, POPULATION, names)?;
        }
        match self.report.html(&folder.locate()?) {
            Err(error) if error.kind() == ErrorKind::BadInput && !needs_report => {
                folder.monitor.warn(format!("no {REPORT} is written: {error}"));
            }
            html => self.files.write_page(REPORT, &html?)?,
        }
        self.files.finish()
    }
}

/// The first `count` genomes, and after them the first of each other species.
fn first_and_one_per_species(
    leaders: impl Iterator<Item = Leader>,
    count: usize,
) -> impl Iterator<Item = Leader> {
    let mut species = HashSet::new();
    leaders
        .enumerate()
        .filter(move |(place, leader)| species.insert(leader.species.clone()) | (*place < count))
        .map(|(_, leader)| leader)
}

/// Adds up the carriers that a genome has on several islands.
fn merge(leaders: Vec<Leader>) -> Vec<Leader> {
    let (mut merged, mut places) = (Vec::<Leader>::new(), HashMap::new());
    for leader in leaders {
        match *places.entry((leader.species.clone(), leader.dna.clone())).or_insert(merged.len()) {
            place if place < merged.len() => merged[place].carriers += leader.carriers,
            _ => merged.push(leader),
        }
    }
    merged.sort_by_key(|leader| Reverse(leader.carriers));
    merged
}

/// Removes the genomes that an earlier end of the run has written and listed in `.written`. A user's own files stay.
fn remove_other_genomes(files: &mut ResultFiles, subfolder: &str, names: &BTreeSet<String>) -> Result {
    let list = Path::new(subfolder).join(".written");
    let earlier = fs::read_to_string(files.folder.file(&list)?).unwrap_or_default();
    for name in
        earlier.lines().filter(|&name| !names.contains(name)).filter_map(|name| Path::new(name).file_name())
    {
        files.remove(&format!("{subfolder}/{}", name.display()))?;
    }
    files.folder.remove_partials(subfolder);
    files.folder.replace(&list, |file| names.iter().try_for_each(|name| writeln!(file, "{name}")))
}
