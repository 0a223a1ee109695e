//! `darwinjit ancestor`: the DNA of any node of `phylogeny.csv`, from the edits along its line.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use darwinjit_compiler::{BotFile, Dna};
use darwinjit_world::unstable::Edits;
use serde::Deserialize;

use super::phylogeny;
use crate::failure::{Failure, Outcome};
use crate::terminal;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A run's folder, or its phylogeny.csv
    #[arg(value_name = "DIR | FILE")]
    from: PathBuf,
    /// The id of a row there
    id: u64,
    /// List its line of descent from the founder on, in place of its DNA
    #[arg(long)]
    line: bool,
}

const EXAMPLES: &str = "\
Examples:
  darwinjit ancestor pond 4711 > ancestor.txt
  darwinjit ancestor pond 4711 --line";

#[derive(Deserialize)]
struct Row {
    id: u64,
    ancestor_list: String,
    origin_time: u64,
    origin: String,
    dna_length: usize,
    edits: String,
}

fn read(path: &Path, mut visit: impl FnMut(Row)) -> Result<(), csv::Error> {
    csv::Reader::from_path(path)?.deserialize().try_for_each(|row| row.map(&mut visit))
}

pub fn main(args: &Args) -> Outcome {
    let path = if args.from.is_dir() { args.from.join(phylogeny::NAME) } else { args.from.clone() };
    let refuse = |why: String| Failure::bad_input(format!("{}: {why}", path.display()));
    let mut parents = HashMap::<u64, Option<u64>>::new();
    let first_parent = |list: &str| list.split(|c: char| !c.is_ascii_digit()).find_map(|id| id.parse().ok());
    read(&path, |row| _ = parents.insert(row.id, first_parent(&row.ancestor_list)))
        .map_err(|error| refuse(error.to_string()))?;

    // Taking each out as it is met ends the walk even in a file whose rows form a loop.
    let ids: Vec<u64> = std::iter::successors(Some(args.id), |id| parents.remove(id)?).collect();
    let mut line: HashMap<u64, Option<Row>> = ids.iter().map(|&id| (id, None)).collect();
    read(&path, |row| _ = line.get_mut(&row.id).map(|place| place.replace(row)))
        .map_err(|error| refuse(error.to_string()))?;

    let (mut dna, mut steps) = (Dna::from_tokens(Vec::new()), Vec::new());
    for id in ids.into_iter().rev() {
        let row = line
            .remove(&id)
            .flatten()
            .ok_or_else(|| refuse(format!("no lineage with living descendants has the id {id}")))?;
        let edits: Edits = row
            .edits
            .parse()
            .map_err(|edit| refuse(format!("lineage {id} has the garbled edit `{edit}`")))?;
        let edited = edits.apply(&dna).filter(|dna| dna.length() == row.dna_length);
        dna = edited.ok_or_else(|| {
            refuse(format!("the edits of lineage {id} do not fit its parent, or that is missing"))
        })?;
        let edits = if steps.is_empty() { String::new() } else { row.edits };
        steps.push(vec![
            id.to_string(),
            row.origin_time.to_string(),
            row.origin,
            row.dna_length.to_string(),
            edits,
        ]);
    }
    match args.line {
        true => terminal::print(terminal::table(
            &["lineage", "cycle", "origin", "DNA length", "edits"],
            &steps,
            5,
        )),
        false => terminal::print(BotFile::new(dna).with_tag(&format!("lineage {}", args.id)).export()),
    }
}
