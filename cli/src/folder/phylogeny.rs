//! `phylogeny.csv`: the nodes with living descendants, from the worlds and from the archive of retired ancestors.

use std::collections::{HashMap, HashSet};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use darwinjit_compiler::Dna;
use darwinjit_world::unstable::{Ancestor, Ancestors, Edits};
use darwinjit_world::{CheckpointError, Scenario};

use super::journal::Mark;
use crate::failure::Outcome;
use crate::{files, terminal, text};

pub const NAME: &str = "phylogeny.csv";
/// The same with first parents only, for tools that know no second. It is written if a node has two.
pub const TREE: &str = "phylogeny-tree.csv";
const HEADING: &str =
    "id,ancestor_list,origin_time,destruction_time,num_orgs,tot_orgs,island,species,origin,dna_length,edits";

pub struct Phylogeny<'a> {
    pub scenario: &'a Scenario,
    /// The file, and how much of it belongs to these worlds.
    pub archive: Option<(PathBuf, Mark)>,
    pub kept: Vec<Ancestors>,
}

/// The line from a root down to one node.
pub struct Descent {
    pub founder: Dna,
    pub steps: u64,
}

impl Phylogeny<'_> {
    /// Shows every node, the retired first. Only one part of the archive is in memory at a time. Tells whether the
    /// archive was whole.
    fn visit(&self, mut visit: impl FnMut(Ancestor)) -> bool {
        let mut is_whole = true;
        if let Some((path, mark)) = self.archive.as_ref().filter(|(_, mark)| mark.length > 0) {
            let mut archive = mark.find(path).map(BufReader::new);
            is_whole = archive.is_some();
            while let Some(part) = archive.as_mut().and_then(|archive| Ancestors::read(archive).transpose()) {
                match part {
                    Ok(nodes) => nodes.iter(self.scenario).for_each(&mut visit),
                    Err(CheckpointError::Damaged(_)) => is_whole = false,
                    Err(_) => (is_whole, archive) = (false, None),
                }
            }
        }
        self.kept.iter().flat_map(|nodes| nodes.iter(self.scenario)).for_each(visit);
        is_whole
    }

    /// Writes the file, and gives the descent of `leader` if that is known whole.
    pub fn write(&self, folder: &Path, leader: Option<u64>) -> Outcome<Option<Descent>> {
        let (mut parents, mut frontier) = (HashMap::<u64, [u64; 2]>::new(), Vec::new());
        let is_whole = self.visit(|node| {
            parents.insert(node.id, node.parents.map(Option::unwrap_or_default));
            frontier.extend((node.carriers > 0).then_some(node.id));
        });
        if let Some((archive, _)) = self.archive.as_ref().filter(|_| !is_whole) {
            terminal::tell(
                "warning",
                &format!("{} is missing or damaged, so {NAME} lacks old ancestors", archive.display()),
            );
        }
        let mut wanted: HashSet<u64> = frontier.iter().copied().collect();
        while let Some(id) = frontier.pop() {
            frontier.extend(
                parents[&id]
                    .into_iter()
                    .filter(|parent| parents.contains_key(parent) && wanted.insert(*parent)),
            );
        }
        let line =
            std::iter::successors(leader, |id| Some(parents.get(id)?[0]).filter(|&parent| parent != 0));
        let (steps, root) = line.take(parents.len()).enumerate().last().unzip();

        let mut founder: Option<Edits> = None;
        let mut write = |name, most_parents| {
            files::replace(&folder.join(name), |file: &mut dyn Write| {
                let mut writer = csv::Writer::from_writer(file);
                let mut written = writer.write_record(HEADING.split(','));
                self.visit(|node| {
                    if Some(node.id) == root {
                        founder = Some(node.edits.clone());
                    }
                    if wanted.contains(&node.id) && written.is_ok() {
                        written = writer.write_record(row(&node, &wanted, most_parents));
                    }
                });
                written?;
                writer.flush()
            })
        };
        write(NAME, 2)?;
        if wanted.iter().any(|id| parents[id][1] != 0) {
            write(TREE, 1)?;
        } else {
            let _ = std::fs::remove_file(folder.join(TREE));
        }
        let founder = founder.and_then(|edits| edits.apply(&Dna::from_tokens(Vec::new())));
        Ok(founder.zip(steps).map(|(founder, steps)| Descent { founder, steps: steps as u64 }))
    }
}

fn row(node: &Ancestor, listed: &HashSet<u64>, most_parents: usize) -> [String; 11] {
    // Edits are from the first parent, so the second cannot stand in for one that is lost.
    let parents: Vec<String> = node
        .parents
        .iter()
        .map_while(|id| id.filter(|id| listed.contains(id)))
        .take(most_parents)
        .map(|id| id.to_string())
        .collect();
    [
        node.id.to_string(),
        format!("[{}]", if parents.is_empty() { "NONE".to_owned() } else { parents.join(",") }),
        node.arose.to_string(),
        node.ended.map_or("inf".to_owned(), |cycle| cycle.to_string()),
        node.carriers.to_string(),
        node.all_carriers.to_string(),
        node.island.to_string(),
        text::cell(&node.species),
        node.origin.to_owned(),
        node.dna_length.to_string(),
        node.edits.to_string(),
    ]
}
