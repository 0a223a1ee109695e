//! The folder `genomes/`: the leading genomes of a run, as bot files that DarwinBots loads.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::Path;

use darwinjit_compiler::BotFile;
use darwinjit_world::World;
use darwinjit_world::unstable::{Leader, RankBy};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use crate::error::Result;
use crate::storage::ResultFiles;
use crate::text;

pub const NAME: &str = "genomes";

/// The folder holds this many of the best genomes, and then the best of each other species, up to a limit.
const LEADING: usize = 20;
const MOST_GENOMES: usize = 100;
/// How many genomes of each island are considered, besides the best of each species.
const CANDIDATES: usize = 200;

/// The record holders get files of their own. Each ranking stands with the start of its file's name, and its noun.
const RECORDS: [(RankBy, &str, &str); 2] =
    [(RankBy::Children, "most-children", "children"), (RankBy::Kills, "most-kills", "kills")];

/// Collects the best genomes from one island after another.
#[derive(Default)]
pub struct Genomes {
    rank_by: RankBy,
    cycle: u64,
    ranked: Vec<Leader>,
    /// The most numerous, if the ranking is by something else.
    numerous: Vec<Leader>,
    records: [Vec<Leader>; 2],
}

impl Genomes {
    pub fn new(rank_by: RankBy) -> Self {
        Self { rank_by, ..Self::default() }
    }

    pub fn add(&mut self, world: &World) {
        let best = |rank_by| first_and_one_per_species(world.leaders(rank_by), CANDIDATES);
        self.cycle = world.cycle();
        self.ranked.extend(best(self.rank_by));
        if self.rank_by != RankBy::Carriers {
            self.numerous.extend(best(RankBy::Carriers));
        }
        for (holders, (rank_by, ..)) in self.records.iter_mut().zip(RECORDS) {
            holders.extend(world.leaders(rank_by).take(1));
        }
    }

    /// The most numerous genome of an animal or, without animals, of a plant.
    pub fn champion(&self) -> Option<Leader> {
        let all = merge(
            if self.rank_by == RankBy::Carriers { &self.ranked } else { &self.numerous },
            RankBy::Carriers,
        );
        all.iter().find(|leader| !leader.is_plant).or(all.first()).cloned()
    }

    /// For each species, the best first: its name, and the text of a bot file with its best genome.
    pub fn best_of_each_species(&self) -> impl Iterator<Item = (String, String)> {
        let best = first_and_one_per_species(merge(&self.ranked, self.rank_by).into_iter(), 0);
        best.map(|leader| (leader.species.clone(), bot_file(leader, &format!("cycle {}", self.cycle))))
    }

    /// Writes the files into this subfolder, which must exist.
    pub fn write(&self, files: &mut ResultFiles, subfolder: &str) -> Result {
        let ranked = first_and_one_per_species(merge(&self.ranked, self.rank_by).into_iter(), LEADING);
        let ranked = (1..)
            .zip(ranked.take(MOST_GENOMES))
            .map(|(rank, leader)| (format!("{rank:02}"), leader, String::new()));
        let records = self.records.iter().zip(RECORDS).filter_map(|(holders, (rank_by, name, noun))| {
            let holder = merge(holders, rank_by).into_iter().next()?;
            let [count, _] = holder.score(rank_by);
            (count > 0).then(|| (name.to_owned(), holder, format!(", {noun} {count}")))
        });
        let mut names = BTreeSet::new();
        for (start, leader, remark) in ranked.chain(records) {
            let (lineage, rates) = (leader.lineage.map(|id| format!("lineage {id}, ")), leader.rates_file());
            let tag = format!("{}cycle {}{remark}", lineage.unwrap_or_default(), self.cycle);
            let stem = format!("{start}-{}", text::file_name(&leader.species));
            for (ending, content) in [("txt", bot_file(leader, &tag)), ("mrate", rates)] {
                let name = format!("{stem}.{ending}");
                files.write(&format!("{subfolder}/{name}"), |out| out.write_all(content.as_bytes()))?;
                names.insert(name);
            }
        }
        remove_others(files, subfolder, &names)
    }
}

fn bot_file(Leader { dna, generation, mutations, .. }: Leader, tag: &str) -> String {
    BotFile::new(dna).with_generation(generation).with_mutations(mutations).with_tag(tag).export()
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

/// Joins the entries that a genome has from several islands, and ranks them.
fn merge(leaders: &[Leader], rank_by: RankBy) -> Vec<Leader> {
    let (mut merged, mut places) = (Vec::<Leader>::new(), HashMap::with_hasher(Xxh3DefaultBuilder));
    for leader in leaders {
        let place = *places.entry((&leader.species, &leader.dna)).or_insert(merged.len());
        match merged.get_mut(place) {
            Some(all) => {
                all.carriers += leader.carriers;
                (all.children, all.kills) = (all.children.max(leader.children), all.kills.max(leader.kills));
            }
            None => merged.push(leader.clone()),
        }
    }
    merged.sort_by_key(|leader| Reverse(leader.score(rank_by)));
    merged
}

/// Removes the files that an earlier end of the run has written and listed in `.written`. A user's own files stay.
pub fn remove_others(files: &mut ResultFiles, subfolder: &str, names: &BTreeSet<String>) -> Result {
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
