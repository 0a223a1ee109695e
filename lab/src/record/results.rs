//! What is written when a run ends: the phylogeny, the genomes and the report. [`Report`] writes them again.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use darwinjit_compiler::{BotFile, Dna};
use darwinjit_world::unstable::Leader;
use darwinjit_world::{Engine, Options, Scenario, World};

use super::genomes::{self, Genomes};
use super::phylogeny::{self, Descent, Phylogeny};
use super::tables::{self, BotRow};
use super::{Checkpoint, Log, Metadata, RankBy};
use crate::error::{Error, ErrorKind, Result};
use crate::monitor::Monitor;
use crate::report::{self, RunReport};
use crate::storage::{Folder, ResultFiles};
use crate::text;

const POPULATION: &str = "population";
const POPULATION_TABLE: &str = "population.csv";
const REPORT: &str = "report.html";
pub const NAMES: [&str; 6] =
    [phylogeny::NAME, phylogeny::TREE, genomes::NAME, POPULATION, POPULATION_TABLE, REPORT];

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
    rank_by: Option<RankBy>,
    monitor: Monitor,
}

impl Report {
    /// For the run in this folder.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), save_population: false, rank_by: None, monitor: Monitor::new() }
    }

    setters! {
        /// Also writes every living bot to `population.csv`, and every genome to `population/`.
        save_population(bool) => save_population;
        /// The order of the files in `genomes/`. The default is the one that the run was recorded with.
        rank_by(Option<RankBy>) => rank_by;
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
        checkpoint.metadata.rank_by = self.rank_by.unwrap_or(checkpoint.metadata.rank_by);
        Results::write_for(checkpoint, &folder, true)?;
        folder.file(REPORT)
    }
}

/// Collects the results from one island after another.
pub struct Results<'a> {
    files: ResultFiles<'a>,
    phylogeny: Phylogeny<'a>,
    genomes: Genomes,
    report: RunReport,
    /// If the population is to be saved: its table, and the names of the files that hold its genomes.
    population: Option<(Vec<u8>, BTreeSet<String>)>,
}

impl<'a> Results<'a> {
    pub fn new(folder: &'a Folder, scenario: &'a Scenario, metadata: &Metadata) -> Result<Self> {
        let (name, path) = (Log::Ancestry.name(), folder.locate()?);
        let archive = metadata.positions.get(name).map(|&position| (path.join(name), position));
        Ok(Self {
            files: ResultFiles::open(folder)?,
            phylogeny: Phylogeny {
                scenario,
                archive,
                in_memory: Vec::new(),
                keeps_extinct: metadata.keep_extinct,
            },
            genomes: Genomes::new(metadata.rank_by),
            report: RunReport::default(),
            population: metadata.save_population.then(|| (tables::header::<BotRow>(), BTreeSet::new())),
        })
    }

    pub fn write_for(mut checkpoint: Checkpoint, folder: &Folder, needs_report: bool) -> Result {
        let scenario = checkpoint.scenario.clone();
        let mut results = Results::new(folder, &scenario, &checkpoint.metadata)?;
        for (island, world) in
            (0..).zip(checkpoint.islands(&scenario, Options::default().engine(Engine::Reference))?)
        {
            let mut world = world?;
            world.keep_lineages();
            results.add(island, &world)?;
        }
        results.write(needs_report)
    }

    pub fn add(&mut self, island: u32, world: &World) -> Result {
        self.report.add_island(island, world);
        self.phylogeny.in_memory.push(world.ancestors());
        self.genomes.add(world);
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
            table.extend(tables::bot(island, bot, path));
        }
        Ok(())
    }

    /// Unless it `needs_report`, a table that has been edited beyond reading costs only the report, with a warning.
    pub fn write(mut self, needs_report: bool) -> Result {
        let (folder, champion) = (self.files.folder, self.genomes.champion());
        let descent =
            self.phylogeny.write(&mut self.files, champion.as_ref().and_then(|leader| leader.lineage))?;
        if let Some((Leader { species, lineage: Some(lineage), carriers, dna, .. }, descent)) =
            champion.zip(descent)
        {
            let Descent { founder, steps } = descent;
            self.report.set_leader(report::Leader { species, lineage, carriers, steps, dna, founder });
        }

        folder.make_subfolder(genomes::NAME)?;
        self.genomes.write(&mut self.files, genomes::NAME)?;
        if let Some((table, names)) = &self.population {
            self.files.write(POPULATION_TABLE, |file| file.write_all(table))?;
            genomes::remove_others(&mut self.files, POPULATION, names)?;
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
