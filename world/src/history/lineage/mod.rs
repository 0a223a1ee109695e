//! The phylogeny: a node for each time that a genome has arisen, with its edits from its parent.
//!
//! A node is not an interned genome, since the same tokens can arise twice. Only nodes with carriers hold their DNA.

mod alignment;
mod clades;
mod edits;
mod pruning;

use std::collections::HashMap;

use darwinjit_runtime::{Genome, GenomeId};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::edits::Edits;
pub use self::pruning::{Ancestor, Ancestors};
use crate::scenario::Operators;
use crate::state::{LifeEvents, LineageId, Report, SpeciesId, SpeciesTable, Taxon};

/// How a node arose. Where several things happened to a bot in one cycle, it is the last of them in this list.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Origin {
    Founder,
    /// Format 1 did not store the operators.
    Mutation,
    Delgene,
    Infection,
    Sex,
    Migration,
    /// An event has given bots other DNA, or made them a new species.
    Edit,
    MutationBy(Operators),
}

/// A band of the Muller plot: a node that was once common, with all its descendants that are not in a younger band.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Clade {
    pub id: LineageId,
    /// The clade in which it arose.
    pub parent: LineageId,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Node {
    id: LineageId,
    /// The edits are from the first. The second gave the sperm or the virus.
    parents: [LineageId; 2],
    origin: Origin,
    taxon: Taxon,
    arose: u64,
    /// When its last carrier went.
    ended: u64,
    carriers: u64,
    all_carriers: u64,
    dna_length: u32,
    edits: Edits,
    clade: Clade,
    /// Whether it has descendants that are not in this list: on another island, or retired.
    pinned: bool,
    /// That of its carriers.
    #[serde(skip)]
    genome: Option<Genome>,
}

pub(crate) struct Phylogeny {
    /// By id. The roots of the species that the world began with come first, and stay.
    pub nodes: Vec<Node>,
    pub next_id: LineageId,
    islands: u64,
    roots: usize,
    /// The number of nodes that the last pruning left.
    pruned: usize,
    /// Whether dead branches stay.
    pub keeps_extinct: bool,
    /// Where founders that belong to no lasting root were last put. It only saves a search.
    later_roots: HashMap<(SpeciesId, GenomeId), LineageId>,
}

impl Phylogeny {
    /// Begins at `next_id` with one root for each species of the scenario, and one for each other genome of the living.
    /// Those are given in order of their ids, and the lineage of each is returned.
    pub fn of<'a>(
        living: impl Iterator<Item = (SpeciesId, &'a Genome)>,
        founders: &[Genome],
        table: &SpeciesTable,
        (next_id, islands): (LineageId, u32),
        cycle: u64,
    ) -> (Self, Vec<LineageId>) {
        let mut tree = Self {
            nodes: Vec::new(),
            next_id,
            islands: islands.into(),
            roots: founders.len(),
            pruned: 0,
            keeps_extinct: false,
            later_roots: HashMap::new(),
        };
        let mut roots: HashMap<(SpeciesId, GenomeId), LineageId> = HashMap::new();
        let mut root = |tree: &mut Self, species: SpeciesId, genome: &Genome| {
            *roots.entry((species, genome.id())).or_insert_with(|| {
                let node = tree.add(Origin::Founder, genome, table.entry(species).taxon, cycle);
                node.edits = Edits::between(&[], genome.assemble_dna().tokens());
                node.id
            })
        };
        for (species, genome) in (0..).zip(founders) {
            root(&mut tree, SpeciesId(species), genome);
        }
        let lineages: Vec<LineageId> =
            living.map(|(species, genome)| root(&mut tree, species, genome)).collect();
        lineages.iter().for_each(|&lineage| tree.join(lineage));
        (tree, lineages)
    }

    /// Makes it again from stored nodes, given the lineage and the genome of each living bot. Returns `None` if they do
    /// not fit together.
    pub fn restore<'a>(
        mut nodes: Vec<Node>,
        (next_id, islands): (LineageId, u32),
        living: impl Iterator<Item = (LineageId, &'a Genome)>,
        founders: &[Genome],
        table: &SpeciesTable,
    ) -> Option<Self> {
        let is_sound = nodes.is_sorted_by(|a, b| a.id < b.id)
            && nodes
                .iter()
                .all(|node| node.id < next_id && table.knows(node.taxon) && node.all_carriers < 1 << 62)
            && next_id.0 < 1 << 62;
        nodes.iter_mut().for_each(|node| node.carriers = 0);
        for (root, genome) in nodes.get_mut(..founders.len()).filter(|_| is_sound)?.iter_mut().zip(founders) {
            root.genome = Some(genome.clone());
        }
        let mut tree = Self {
            pruned: nodes.len(),
            nodes,
            next_id,
            islands: islands.into(),
            roots: founders.len(),
            keeps_extinct: false,
            later_roots: HashMap::new(),
        };
        for (lineage, genome) in living {
            let place = tree.place(lineage)?;
            tree.nodes[place].carriers += 1;
            tree.nodes[place].genome.get_or_insert_with(|| genome.clone());
        }
        Some(tree)
    }

    fn place(&self, id: LineageId) -> Option<usize> {
        self.nodes.binary_search_by_key(&id, |node| node.id).ok()
    }

    /// The place of a node that has carriers or is a root, and so is sure to be there.
    fn held(&self, id: LineageId) -> usize {
        self.place(id).expect("a node stays while it has carriers")
    }

    pub fn clade_of(&self, id: LineageId) -> Option<Clade> {
        self.place(id).map(|place| self.nodes[place].clade)
    }

    /// Adds a node that has no parents and no carriers, and is its own clade.
    fn add(&mut self, origin: Origin, genome: &Genome, taxon: Taxon, cycle: u64) -> &mut Node {
        let id = self.next_id;
        self.next_id.0 += self.islands;
        self.nodes.push_mut(Node {
            id,
            parents: [LineageId::NONE; 2],
            origin,
            taxon,
            arose: cycle,
            ended: cycle,
            carriers: 0,
            all_carriers: 0,
            dna_length: genome.facts().length() as u32,
            edits: Edits::default(),
            clade: Clade { id, parent: LineageId::NONE },
            pinned: false,
            genome: Some(genome.clone()),
        })
    }

    fn join(&mut self, id: LineageId) {
        let place = self.held(id);
        self.nodes[place].carriers += 1;
        self.nodes[place].all_carriers += 1;
    }

    /// Counts a founder in, and returns its lineage. The founders of a species that has come later, or whose DNA is not their
    /// species', share a root for as long as that has carriers.
    pub fn join_root(&mut self, species: SpeciesId, genome: &Genome, taxon: Taxon, cycle: u64) -> LineageId {
        let fits = |node: &&Node| {
            matches!(node.origin, Origin::Founder)
                && node.taxon.origin == taxon.origin
                && node.genome.as_ref() == Some(genome)
        };
        let lasting = self.nodes[..self.roots].get(species.0 as usize);
        let recent = || Some(&self.nodes[self.place(*self.later_roots.get(&(species, genome.id()))?)?]);
        let known =
            lasting.filter(fits).or_else(|| recent().filter(fits)).or_else(|| self.nodes.iter().find(fits));
        let id = known.map(|node| node.id).unwrap_or_else(|| {
            let node = self.add(Origin::Founder, genome, taxon, cycle);
            node.edits = Edits::between(&[], genome.assemble_dna().tokens());
            node.id
        });
        self.later_roots.insert((species, genome.id()), id);
        self.join(id);
        id
    }

    /// Adds a node for the carriers of another that an event gives this genome or species.
    pub fn add_edited(&mut self, parent: LineageId, genome: &Genome, taxon: Taxon, cycle: u64) -> LineageId {
        let old = &self.nodes[self.held(parent)];
        let old_genome = old.genome.as_ref().expect("a node with carriers has a genome");
        let (edits, clade) =
            (Edits::between(old_genome.assemble_dna().tokens(), genome.assemble_dna().tokens()), old.clade);
        let node = self.add(Origin::Edit, genome, taxon, cycle);
        (node.parents[0], node.edits) = (parent, edits);
        node.clade.parent = clade.id;
        node.id
    }

    /// Moves one carrier from a node to another.
    pub fn transfer(&mut self, from: LineageId, to: LineageId, cycle: u64) {
        self.join(to);
        self.leave(from, cycle);
    }

    pub fn leave(&mut self, id: LineageId, cycle: u64) {
        let place = self.held(id);
        let node = &mut self.nodes[place];
        (node.carriers, node.ended) = (node.carriers - 1, cycle);
        node.genome.take_if(|_| node.carriers == 0 && place >= self.roots);
    }

    /// Keeps a node for the sake of descendants elsewhere.
    pub fn pin(&mut self, id: LineageId) {
        self.place(id).into_iter().for_each(|place| self.nodes[place].pinned = true);
    }

    /// Gives an immigrant a node here, and returns that. It is the child of the node that the bot had on its own island,
    /// which is given with its clade if that island keeps a phylogeny.
    pub fn add_immigrant(
        &mut self,
        genome: &Genome,
        old: Option<(LineageId, Clade)>,
        taxon: Taxon,
        cycle: u64,
    ) -> LineageId {
        let node = self.add(Origin::Migration, genome, taxon, cycle);
        match old {
            Some((parent, clade)) => (node.parents[0], node.clade) = (parent, clade),
            None => node.edits = Edits::between(&[], genome.assemble_dna().tokens()),
        }
        let id = node.id;
        self.join(id);
        id
    }

    /// Gives a node to each bot whose genome is new, counts the newborns in, and leaves each bot's lineage in its report.
    /// The reports are in order of ids, so a parent comes before its child.
    pub fn grow(&mut self, reports: &mut [Report], table: &SpeciesTable, cycle: u64) {
        const ORIGINS: [(LifeEvents, Origin); 4] = [
            (LifeEvents::MATED, Origin::Sex),
            (LifeEvents::INFECTED, Origin::Infection),
            (LifeEvents::SPLICED, Origin::Delgene),
            (LifeEvents::MUTATED, Origin::Mutation),
        ];
        let (first_new, mut changes) = (self.nodes.len(), Vec::<[Genome; 2]>::new());
        for place in 0..reports.len() {
            let (earlier, [report, ..]) = reports.split_at_mut(place) else { break };
            let is_born = report.events.contains(LifeEvents::BORN);
            let origin = ORIGINS
                .into_iter()
                .find_map(|(event, origin)| report.events.contains(event).then_some(origin));
            if !is_born && origin.is_none() {
                continue;
            }
            // A parent's own genome may have changed in this cycle, before it gave birth.
            if is_born && let Ok(parent) = earlier.binary_search_by_key(&report.parent, |other| other.id) {
                report.lineage = earlier[parent].lineage;
            }
            let (before, parent) = (report.lineage, &self.nodes[self.held(report.lineage)]);
            let (old, clade) =
                (parent.genome.as_ref().expect("a node with carriers has a genome"), parent.clade);
            if *old != report.genome {
                changes.push([old.clone(), report.genome.clone()]);
                let donor = if report.donor == before { LineageId::NONE } else { report.donor };
                let taxon = table.entry(report.species).taxon;
                let origin = origin.filter(|origin| !matches!(origin, Origin::Mutation));
                let node = self.add(
                    origin.unwrap_or(Origin::MutationBy(report.operators)),
                    &report.genome,
                    taxon,
                    cycle,
                );
                (node.parents, node.clade, report.lineage) = ([before, donor], clade, node.id);
                if !is_born {
                    self.leave(before, cycle);
                }
            } else if !is_born {
                continue;
            }
            self.join(report.lineage);
        }
        /// Comparing fewer tokens takes less time than handing them to another thread.
        const WORTH_SHARING: usize = 8192;
        let tokens: usize = changes.iter().map(|[_, new]| new.facts().length()).sum();
        let least = (WORTH_SHARING * changes.len()).div_ceil(tokens.max(1));
        (&mut self.nodes[first_new..], changes).into_par_iter().with_min_len(least).for_each(
            |(node, [old, new])| {
                node.edits = Edits::between(old.assemble_dna().tokens(), new.assemble_dna().tokens());
            },
        );
    }
}
