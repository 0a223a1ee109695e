//! Reads a run's `phylogeny.csv`, and writes parts of it for other tools.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::phylogeny;
use crate::error::{Error, Result};
use crate::text;

/// The formats in which [`export_phylogeny`] writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PhylogenyFormat {
    /// CSV in the ALife data standard, with the columns of `phylogeny.csv`.
    #[default]
    Alife,
    /// A tree of first parents, whose labels are the lineages' ids and whose branches are in cycles.
    Newick,
}

#[derive(Deserialize)]
pub struct Row {
    pub id: u64,
    ancestor_list: String,
    pub origin_time: u64,
    pub num_orgs: u64,
    pub species: String,
    pub origin: String,
    pub dna_length: usize,
    pub edits: String,
    #[serde(default)]
    pub operators: String,
}

impl Row {
    pub fn parents(&self) -> impl Iterator<Item = u64> {
        self.ancestor_list.split(|c: char| !c.is_ascii_digit()).filter_map(|id| id.parse().ok())
    }

    /// Whether it arose in this species, or in one that has split off from it.
    pub fn is_of(&self, species: &str) -> bool {
        let name = text::uncell(&self.species);
        name == species || origin_of(name) == species
    }
}

/// The scenario's species that one such as `(3)alga` has split off from.
pub fn origin_of(species: &str) -> &str {
    let number = species.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    number
        .filter(|(number, _)| number.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(species, |(_, origin)| origin)
}

pub struct PhylogenyFile(PathBuf);

impl PhylogenyFile {
    /// `run` is a run's folder or its `phylogeny.csv`.
    pub fn open(run: &Path) -> Result<Self> {
        let file = Self(if run.is_dir() { run.join(phylogeny::NAME) } else { run.to_owned() });
        let advice = match csv::Reader::from_path(&file.0).map(|mut table| table.byte_headers().cloned()) {
            Ok(Ok(header)) if header.iter().any(|column| column == b"ancestor_list") => return Ok(file),
            Err(_) if run.is_dir() => {
                "there is no such file; `darwinjit report` writes it for a run's folder".to_owned()
            }
            Err(error) => format!("cannot read it: {error}"),
            Ok(_) => format!("it is no phylogeny; give a run's folder, or the {} in it", phylogeny::NAME),
        };
        Err(file.refuse(advice))
    }

    pub fn refuse(&self, why: impl Display) -> Error {
        Error::bad_input(format!("{}: {why}", self.0.display()))
    }

    pub fn read(&self, mut visit: impl FnMut(Row)) -> Result {
        let rows = csv::Reader::from_path(&self.0)
            .and_then(|mut table| table.deserialize().try_for_each(|row| row.map(&mut visit)));
        rows.map_err(|error| self.refuse(error))
    }

    /// Copies the rows with these ids, without the parents that are not among them.
    fn copy(&self, ids: &HashSet<u64>, to: &mut dyn Write) -> io::Result<()> {
        let (mut reader, mut writer) = (csv::Reader::from_path(&self.0)?, csv::Writer::from_writer(to));
        let header = reader.headers()?.clone();
        writer.write_record(&header).map_err(into_io)?;
        for record in reader.records() {
            let record = record?;
            let row: Row = record.deserialize(Some(&header))?;
            let parents =
                Vec::from_iter(row.parents().take_while(|id| ids.contains(id)).map(|id| id.to_string()));
            let list =
                format!("[{}]", if parents.is_empty() { "NONE".to_owned() } else { parents.join(",") });
            let cells = header
                .iter()
                .zip(&record)
                .map(|(name, cell)| if name == "ancestor_list" { &list } else { cell });
            if ids.contains(&row.id) {
                writer.write_record(cells).map_err(into_io)?;
            }
        }
        writer.flush()
    }
}

/// Keeps the kind of the error, by which a closed pipe is known.
fn into_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(inner) => io::Error::new(inner.kind(), error),
        _ => error.into(),
    }
}

/// Each lineage has its first parent and the cycle in which it arose. A line of descent can be a million steps long, so
/// this keeps its own stack.
fn write_newick(lineages: &BTreeMap<u64, (Option<u64>, u64)>, to: &mut dyn Write) -> io::Result<()> {
    let mut children = HashMap::<Option<u64>, Vec<u64>>::new();
    for (&id, &(parent, _)) in lineages {
        children.entry(parent.filter(|parent| lineages.contains_key(parent))).or_default().push(id);
    }
    let children_of = |id| children.get(&id).map_or(&[][..], Vec::as_slice);
    // Several founders hang from a root without a name.
    let root = if let &[only] = children_of(None) { Some(only) } else { None };
    let mut path = vec![(root, 0)];
    while let Some((id, done)) = path.pop() {
        if let Some(&child) = children_of(id).get(done) {
            to.write_all(if done == 0 { b"(" } else { b"," })?;
            path.extend([(id, done + 1), (Some(child), 0)]);
            continue;
        }
        to.write_all(if done > 0 { b")" } else { b"" })?;
        if let Some(id) = id {
            let start = path.last().and_then(|(parent, _)| *parent).map_or(0, |parent| lineages[&parent].1);
            write!(to, "{id}:{}", lineages[&id].1.saturating_sub(start))?;
        }
    }
    writeln!(to, ";")
}

/// Writes the phylogeny of a run, or that of one species and of those that have split off from it. `run` is a run's folder
/// or its `phylogeny.csv`. This is `darwinjit phylogeny`.
///
/// ```
/// use darwinjit_lab::{PhylogenyFormat, Run, Source, export_phylogeny};
///
/// let (folder, mut tree) = (tempfile::tempdir()?, Vec::new());
/// Run::new(Source::text("[[species]]\nname = 'stone'\ndna = 'stop'")).cycles(1).out(folder.path()).play()?;
/// export_phylogeny(folder.path(), Some("stone"), PhylogenyFormat::Newick, &mut tree)?;
/// assert_eq!(tree, b"1:0;\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn export_phylogeny(
    run: impl AsRef<Path>,
    species: Option<&str>,
    format: PhylogenyFormat,
    to: impl Write,
) -> Result {
    let (file, mut lineages, mut names) =
        (PhylogenyFile::open(run.as_ref())?, BTreeMap::new(), BTreeSet::new());
    file.read(|row| {
        names.insert(origin_of(text::uncell(&row.species)).to_owned());
        if species.is_none_or(|species| row.is_of(species)) {
            lineages.insert(row.id, (row.parents().next(), row.origin_time));
        }
    })?;
    if let Some(species) = species.filter(|_| lineages.is_empty()) {
        let names = Vec::from_iter(names.into_iter().take(20)).join(", ");
        return Err(file.refuse(format!("it has no lineage of \"{species}\"; its species are: {names}")));
    }
    let mut to = io::BufWriter::new(to);
    let written = match format {
        PhylogenyFormat::Alife => file.copy(&lineages.into_keys().collect(), &mut to),
        PhylogenyFormat::Newick => write_newick(&lineages, &mut to),
    };
    written.and_then(|()| to.flush()).map_err(Error::cannot_write(Path::new("the phylogeny")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tree_has_branches_in_cycles() {
        let lineages =
            [(1, (None, 0)), (2, (Some(9), 5)), (3, (Some(1), 10)), (4, (Some(1), 12)), (5, (Some(3), 30))];
        let mut text = Vec::new();
        super::write_newick(&lineages.into(), &mut text).unwrap();
        assert_eq!(String::from_utf8(text).unwrap(), "(((5:20)3:10,4:12)1:0,2:5);\n");
    }
}
