//! `phylogeny.csv`: the lineages with living descendants. Old ones come from `ancestry.bin`, and the rest from the worlds.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufReader, Write};
use std::path::PathBuf;

use darwinjit_compiler::Dna;
use darwinjit_world::unstable::{Ancestor, Ancestors, Edits};
use darwinjit_world::{CheckpointError, Scenario};
use rayon::prelude::*;
use serde::Serialize;

use super::tables;
use crate::error::Result;
use crate::storage::{Position, ResultFiles};
use crate::text;

pub const NAME: &str = "phylogeny.csv";
/// The same table with first parents only, for tools that know no second. It is written if any lineage has two.
pub const TREE: &str = "phylogeny-tree.csv";

/// So many rows are in memory as text at a time.
const ROWS_AT_ONCE: usize = 512;

#[derive(Default, Serialize)]
struct Row {
    id: u64,
    ancestor_list: String,
    origin_time: u64,
    destruction_time: String,
    num_orgs: u64,
    tot_orgs: u64,
    island: u64,
    species: String,
    origin: &'static str,
    dna_length: u32,
    edits: String,
    operators: String,
}

pub struct Phylogeny<'a> {
    pub scenario: &'a Scenario,
    /// The path of `ancestry.bin`, and how much of it belongs to these worlds.
    pub archive: Option<(PathBuf, Position)>,
    pub in_memory: Vec<Ancestors>,
    /// Whether the file lists the lineages without living descendants too.
    pub keeps_extinct: bool,
}

/// The founder of a lineage, and the number of genomes on the way from there.
pub struct Descent {
    pub founder: Dna,
    pub steps: u64,
}

impl Phylogeny<'_> {
    /// Calls `visit` with every lineage, those of the archive first. Only one part of the archive is in memory at a
    /// time. Tells whether the archive was whole.
    fn visit(&self, mut visit: impl FnMut(Ancestor)) -> bool {
        let mut is_whole = true;
        if let Some((path, position)) = self.archive.as_ref().filter(|(_, position)| position.length > 0) {
            let mut archive = position.read_up_to(path).map(BufReader::new);
            is_whole = archive.is_some();
            while let Some(part) = archive.as_mut().and_then(|archive| Ancestors::read(archive).transpose()) {
                match part {
                    Ok(nodes) => nodes.iter(self.scenario).for_each(&mut visit),
                    Err(CheckpointError::Damaged(_)) => is_whole = false,
                    Err(_) => (is_whole, archive) = (false, None),
                }
            }
        }
        self.in_memory.iter().flat_map(|nodes| nodes.iter(self.scenario)).for_each(visit);
        is_whole
    }

    /// Writes the file, and gives the descent of `leader` if that is known whole.
    pub fn write(&self, files: &mut ResultFiles, leader: Option<u64>) -> Result<Option<Descent>> {
        let (mut parents, mut frontier) = (HashMap::<u64, [u64; 2]>::new(), Vec::new());
        let is_whole = self.visit(|node| {
            parents.insert(node.id, node.parents.map(Option::unwrap_or_default));
            frontier.extend((node.carriers > 0 || self.keeps_extinct).then_some(node.id));
        });
        if let Some((archive, _)) = self.archive.as_ref().filter(|_| !is_whole) {
            files
                .folder
                .monitor
                .warn(format!("{} is missing or damaged, so {NAME} lacks old ancestors", archive.display()));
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
            files.write(name, |file: &mut dyn Write| {
                file.write_all(&tables::header::<Row>())?;
                let (mut waiting, mut written) = (Vec::new(), Ok(()));
                self.visit(|node| {
                    if Some(node.id) == root {
                        founder = Some(node.edits.clone());
                    }
                    if wanted.contains(&node.id) && written.is_ok() {
                        waiting.push((row(&node, &wanted, most_parents), node.edits.clone()));
                    }
                    if waiting.len() == ROWS_AT_ONCE {
                        written = write_rows(std::mem::take(&mut waiting), file);
                    }
                });
                written.and_then(|()| write_rows(waiting, file))
            })
        };
        write(NAME, 2)?;
        if wanted.iter().any(|id| parents[id][1] != 0) {
            write(TREE, 1)?;
        } else {
            files.remove(TREE)?;
        }
        let founder = founder.and_then(|edits| edits.apply(&Dna::from_tokens(Vec::new())));
        Ok(founder.zip(steps).map(|(founder, steps)| Descent { founder, steps: steps as u64 }))
    }
}

/// The edits of long genomes are slow to spell out, so all threads share that.
fn write_rows(rows: Vec<(Row, Edits)>, file: &mut dyn Write) -> io::Result<()> {
    let spell = |rows: Vec<(Row, Edits)>| {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        rows.into_iter()
            .try_for_each(|(row, edits)| writer.serialize(Row { edits: edits.to_string(), ..row }))?;
        writer.into_inner().map_err(csv::IntoInnerError::into_error)
    };
    let parts: io::Result<Vec<Vec<u8>>> = rows.into_par_iter().chunks(ROWS_AT_ONCE / 32).map(spell).collect();
    parts?.iter().try_for_each(|part| file.write_all(part))
}

/// A row without its edits.
fn row(node: &Ancestor, listed: &HashSet<u64>, most_parents: usize) -> Row {
    // Edits are from the first parent, so the second cannot stand in for one that is lost.
    let parents: Vec<String> = node
        .parents
        .iter()
        .map_while(|id| id.filter(|id| listed.contains(id)))
        .take(most_parents)
        .map(|id| id.to_string())
        .collect();
    Row {
        id: node.id,
        ancestor_list: format!(
            "[{}]",
            if parents.is_empty() { "NONE".to_owned() } else { parents.join(",") }
        ),
        origin_time: node.arose,
        destruction_time: node.ended.map_or("inf".to_owned(), |cycle| cycle.to_string()),
        num_orgs: node.carriers,
        tot_orgs: node.all_carriers,
        island: node.island,
        species: text::cell(&node.species),
        origin: node.origin,
        dna_length: node.dna_length,
        edits: String::new(),
        operators: node.operators.clone(),
    }
}
