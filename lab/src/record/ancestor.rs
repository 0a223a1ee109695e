//! Recovers the DNA of any lineage in `phylogeny.csv`, by applying the edits along its line of descent.

use std::collections::HashMap;
use std::path::Path;

use darwinjit_compiler::Dna;
use darwinjit_world::unstable::Edits;
use serde::Deserialize;

use super::phylogeny;
use crate::error::{Error, Result};

/// One lineage on a line of descent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ancestor {
    /// Its `id` in `phylogeny.csv`.
    pub id: u64,
    /// The cycle in which it arose.
    pub cycle: u64,
    /// How it arose: `founder`, `mutation`, `delgene`, `infection`, `sex`, `migration` or `edit`.
    pub origin: String,
    /// How it differs from the lineage before it, as in the column `edits`. It is empty for the founder.
    pub edits: String,
    /// Its DNA.
    pub dna: Dna,
}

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

/// The lineages from a founder down to the one with this `id`, following first parents. `run` is a run's folder or its
/// `phylogeny.csv`. Each genome is rebuilt when the iterator reaches it, so a long line needs little memory.
///
/// ```
/// use darwinjit_lab::{Run, Source, line_of_descent};
///
/// let folder = tempfile::tempdir()?;
/// Run::new(Source::text("[[species]]\nname = 'stone'\ndna = 'start stop'")).cycles(1).out(folder.path()).play()?;
/// for ancestor in line_of_descent(folder.path(), 1)? {
///     let ancestor = ancestor?;
///     assert_eq!((ancestor.origin.as_str(), ancestor.dna.tokens().len()), ("founder", 2));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn line_of_descent(run: impl AsRef<Path>, id: u64) -> Result<impl Iterator<Item = Result<Ancestor>>> {
    let run = run.as_ref();
    let path = if run.is_dir() { run.join(phylogeny::NAME) } else { run.to_owned() };
    let name = path.display().to_string();
    let refuse = move |why: String| Error::bad_input(format!("{name}: {why}"));
    let advice = match csv::Reader::from_path(&path).map(|mut table| table.byte_headers().cloned()) {
        Ok(Ok(header)) if header.iter().any(|column| column == b"ancestor_list") => None,
        Err(_) if run.is_dir() => {
            Some("there is no such file; `darwinjit report` writes it for a run's folder".to_owned())
        }
        Err(error) => Some(format!("cannot read it: {error}")),
        Ok(_) => Some(format!("it is no phylogeny; give a run's folder, or the {} in it", phylogeny::NAME)),
    };
    advice.map_or(Ok(()), |advice| Err(refuse(advice)))?;

    let mut parents = HashMap::<u64, Option<u64>>::new();
    let first_parent = |list: &str| list.split(|c: char| !c.is_ascii_digit()).find_map(|id| id.parse().ok());
    read(&path, |row| _ = parents.insert(row.id, first_parent(&row.ancestor_list)))
        .map_err(|error| refuse(error.to_string()))?;

    // Removing each id as it is met ends the walk even in a file whose rows form a loop.
    let ids: Vec<u64> = std::iter::successors(Some(id), |id| parents.remove(id)?).collect();
    let mut rows: HashMap<u64, Option<Row>> = ids.iter().map(|&id| (id, None)).collect();
    read(&path, |row| _ = rows.get_mut(&row.id).map(|place| place.replace(row)))
        .map_err(|error| refuse(error.to_string()))?;
    let take = |id: u64| {
        rows.remove(&id)
            .flatten()
            .ok_or_else(|| refuse(format!("no lineage with living descendants has the id {id}")))
    };
    let line = ids.into_iter().rev().map(take).collect::<Result<Vec<Row>>>()?;

    let mut parent = Dna::from_tokens(Vec::new());
    Ok(line.into_iter().enumerate().map(move |(step, row)| {
        let id = row.id;
        let edits: Edits = row
            .edits
            .parse()
            .map_err(|edit| refuse(format!("lineage {id} has the garbled edit `{edit}`")))?;
        let dna = edits.apply(&parent).filter(|dna| dna.length() == row.dna_length);
        parent = dna.ok_or_else(|| {
            refuse(format!("the edits of lineage {id} do not fit its parent, or that is missing"))
        })?;
        let edits = if step == 0 { String::new() } else { row.edits };
        Ok(Ancestor { id, cycle: row.origin_time, origin: row.origin, edits, dna: parent.clone() })
    }))
}
