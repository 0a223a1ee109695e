//! Recovers the DNA of any lineage in `phylogeny.csv`, by applying the edits along its line of descent.

use std::collections::HashMap;
use std::path::Path;

use darwinjit_compiler::Dna;
use darwinjit_world::unstable::Edits;

use super::phylogeny_file::{PhylogenyFile, Row};
use crate::error::Result;
use crate::text;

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
    /// For a mutation, the operators that made it, as in `point+insertion`. The first release did not record them.
    pub operators: String,
    /// The species of its first carrier.
    pub species: String,
    /// How it differs from the lineage before it, as in the column `edits`. It is empty for the founder.
    pub edits: String,
    /// Its DNA.
    pub dna: Dna,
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
    let table = PhylogenyFile::open(run.as_ref())?;
    let mut parents = HashMap::<u64, Option<u64>>::new();
    table.read(|row| _ = parents.insert(row.id, row.parents().next()))?;
    // Removing each id as it is met ends the walk even in a file whose rows form a loop.
    let ids: Vec<u64> = std::iter::successors(Some(id), |id| parents.remove(id)?).collect();
    let mut rows: HashMap<u64, Option<Row>> = ids.iter().map(|&id| (id, None)).collect();
    table.read(|row| _ = rows.get_mut(&row.id).map(|place| place.replace(row)))?;
    let refuse = move |why: String| table.refuse(why);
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
        Ok(Ancestor {
            id,
            cycle: row.origin_time,
            origin: row.origin,
            operators: row.operators,
            species: text::uncell(&row.species).to_owned(),
            edits,
            dna: parent.clone(),
        })
    }))
}
