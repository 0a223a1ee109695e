//! What is made of a run as it stands at a checkpoint: the phylogeny, the genomes and the report. `darwinjit report` makes
//! them again.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use darwinjit_compiler::{BotFile, Dna};
use darwinjit_world::unstable::Leader;
use darwinjit_world::{Scenario, World};

use super::journal::Kind;
use super::phylogeny::{self, Descent, Phylogeny};
use super::rows::{self, optional};
use super::{Checkpoint, Notes};
use crate::failure::{Failure, Outcome};
use crate::report::{self, Report};
use crate::{files, terminal, text};

const GENOMES: &str = "genomes";
const POPULATION: &str = "population";
const POPULATION_TABLE: &str = "population.csv";
const REPORT: &str = "report.html";
pub const NAMES: [&str; 6] =
    [phylogeny::NAME, phylogeny::TREE, GENOMES, POPULATION, POPULATION_TABLE, REPORT];

/// `genomes/` has the most numerous of all, and then the leader of each other species, up to a limit.
const LEADING: usize = 20;
const MOST_GENOMES: usize = 100;
/// Each island puts so many forward, besides the leaders of its species.
const CANDIDATES: usize = 200;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  darwinjit report pond")]
pub struct Args {
    /// A run's folder. The run may be going on
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also write every living bot to population.csv, and every genome to population/
    #[arg(long)]
    save_population: bool,
}

pub fn main(args: &Args) -> Outcome {
    if args.folder.is_file() {
        return Err(Failure::bad_input(format!(
            "{} is a file, and a report needs a run's folder",
            args.folder.display()
        )));
    }
    let mut checkpoint = Checkpoint::choose(&args.folder)?;
    checkpoint.notes.save_population |= args.save_population;
    Results::write_for(checkpoint, &args.folder, true)?;
    terminal::print(format!("{}\n", terminal::plain(&args.folder.join(REPORT).display().to_string())))
}

pub struct Results<'a> {
    folder: &'a Path,
    phylogeny: Phylogeny<'a>,
    leaders: Vec<Leader>,
    report: Report,
    cycle: u64,
    /// Whether these files are all that the command is for.
    is_asked_for: bool,
    /// If they are wanted: the rows of the living, and the names of their genomes' files.
    population: Option<(Vec<u8>, HashSet<String>)>,
}

impl<'a> Results<'a> {
    pub fn new(folder: &'a Path, scenario: &'a Scenario, notes: &Notes) -> Self {
        let name = Kind::Ancestry.name();
        let archive = notes.marks.get(name).map(|&mark| (folder.join(name), mark));
        let heading = "island,bot,species,lineage,x,y,energy,body,age,generation,mutations,genome";
        let heading = rows::csv([heading.split(',').map(str::to_owned)]);
        Self {
            folder,
            phylogeny: Phylogeny { scenario, archive, kept: Vec::new() },
            leaders: Vec::new(),
            report: Report::new(),
            cycle: 0,
            is_asked_for: false,
            population: notes.save_population.then(|| (heading, HashSet::new())),
        }
    }

    pub fn write_for(mut checkpoint: Checkpoint, folder: &Path, is_asked_for: bool) -> Outcome {
        let scenario = checkpoint.scenario.clone();
        let mut results = Results { is_asked_for, ..Results::new(folder, &scenario, &checkpoint.notes) };
        checkpoint.visit(|island, world| results.add(island, world))?;
        results.write()
    }

    pub fn add(&mut self, island: u32, world: &World) -> Outcome {
        self.cycle = world.cycle();
        self.report.add_field(world);
        self.phylogeny.kept.push(world.ancestors());
        self.leaders.extend(foremost(world.leaders(), CANDIDATES));
        let Some((table, names)) = &mut self.population else { return Ok(()) };
        let (folder, mut files) = (self.folder.join(POPULATION), HashMap::<&Dna, String>::new());
        fs::create_dir_all(&folder).map_err(Failure::cannot_write(&folder))?;
        for (bot, species) in world.bots().filter_map(|bot| Some((bot, bot.species()?))) {
            let name = files
                .entry(bot.dna())
                .or_insert_with(|| format!("{:02}-{}.txt", names.len() + 1, text::file_name(species)));
            if names.insert(name.clone()) {
                let file = BotFile::new(bot.dna().clone())
                    .with_generation(bot.generation() as u32)
                    .with_mutations(bot.mutations() as u32);
                fs::write(folder.join(&name), file.export())
                    .map_err(Failure::cannot_write(&folder.join(&name)))?;
            }
            let [x, y] = bot.position();
            let row =
                [island.to_string(), bot.id().to_string(), text::cell(species), optional(bot.lineage())]
                    .into_iter();
            let row = row.chain([x, y, bot.energy(), bot.body()].map(|value| format!("{value:.2}")));
            let row =
                row.chain([bot.age(), bot.generation(), bot.mutations()].map(|count| count.to_string()));
            table.extend(rows::csv([row.chain([format!("{POPULATION}/{name}")])]));
        }
        Ok(())
    }

    pub fn write(mut self) -> Outcome {
        let leaders = merge(self.leaders);
        let champion = leaders.iter().find(|leader| !leader.is_plant).or(leaders.first());
        let descent = self.phylogeny.write(self.folder, champion.and_then(|leader| leader.lineage))?;
        if let Some((Leader { species, lineage: Some(lineage), carriers, dna, .. }, descent)) =
            champion.cloned().zip(descent)
        {
            let Descent { founder, steps } = descent;
            self.report.leader(report::Leader { species, lineage, carriers, steps, dna, founder });
        }

        let (folder, mut names) = (self.folder.join(GENOMES), HashSet::new());
        fs::create_dir_all(&folder).map_err(Failure::cannot_write(&folder))?;
        for (rank, leader) in (1..).zip(foremost(leaders.iter().cloned(), LEADING).take(MOST_GENOMES)) {
            let name = format!("{rank:02}-{}.txt", text::file_name(&leader.species));
            let tag = format!("lineage {}, cycle {}", optional(leader.lineage), self.cycle);
            let file =
                BotFile::new(leader.dna).with_generation(leader.generation).with_mutations(leader.mutations);
            files::replace(&folder.join(&name), |out| {
                out.write_all(file.with_tag(&tag).export().as_bytes())
            })?;
            names.insert(name);
        }
        remove_other_genomes(&folder, &names)?;
        if let Some((table, names)) = &self.population {
            files::replace(&self.folder.join(POPULATION_TABLE), |file| file.write_all(table))?;
            remove_other_genomes(&self.folder.join(POPULATION), names)?;
        }
        // A journal that has been edited spoils the report, and nothing else.
        match self.report.write(self.folder) {
            Err(Failure::BadInput(why)) if !self.is_asked_for => {
                terminal::tell("warning", &format!("no {REPORT} is written: {why}"));
                Ok(())
            }
            outcome => outcome,
        }
    }
}

/// The first `count`, and the first of each species.
fn foremost(leaders: impl Iterator<Item = Leader>, count: usize) -> impl Iterator<Item = Leader> {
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

/// Those of an earlier checkpoint, which a list names. What a user has put there stays.
fn remove_other_genomes(folder: &Path, names: &HashSet<String>) -> Outcome {
    let list = folder.join(".written");
    let earlier = fs::read_to_string(&list).unwrap_or_default();
    let stale =
        earlier.lines().filter(|&name| !names.contains(name)).filter_map(|name| Path::new(name).file_name());
    stale.for_each(|name| drop(fs::remove_file(folder.join(name))));
    files::replace(&list, |file| {
        names.iter().collect::<BTreeSet<_>>().into_iter().try_for_each(|name| writeln!(file, "{name}"))
    })
}
