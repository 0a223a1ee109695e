//! Keeps the phylogeny in proportion to the living: dead branches go, and the oldest ancestors are handed out.

use super::{Edits, Node, Origin, Phylogeny};
use crate::record::{CheckpointError, frames};
use crate::scenario::Scenario;
use crate::state::LineageId;

/// Ancestors without carriers stay in memory up to this many, and so many for each node that has carriers.
const SPARE_ANCESTORS: usize = 10_000;
const ANCESTORS_EACH: usize = 4;

impl Phylogeny {
    /// Whether it has grown enough since the last pruning to be worth another.
    pub fn is_overgrown(&self) -> bool {
        self.nodes.len() > 2 * self.pruned + SPARE_ANCESTORS
    }

    /// Drops every node that has no carrier and no descendant with one. The `donors` are spared too: the lineages whose
    /// sperm or virus may yet get into a genome.
    pub fn prune(&mut self, donors: impl IntoIterator<Item = LineageId>) {
        let mut wanted = vec![self.keeps_extinct; self.nodes.len()];
        let donors = donors.into_iter().filter_map(|donor| self.place(donor));
        donors.chain(0..self.roots).for_each(|place| wanted[place] = true);
        for (place, node) in self.nodes.iter().enumerate().rev() {
            wanted[place] |= node.carriers > 0 || node.pinned;
            if wanted[place] {
                node.parents
                    .into_iter()
                    .filter_map(|id| self.place(id.some()?))
                    .for_each(|parent| wanted[parent] = true);
            }
        }
        let mut wanted = wanted.into_iter();
        self.nodes.retain(|_| wanted.next() == Some(true));
        self.pruned = self.nodes.len();
    }

    /// Once there are too many ancestors, takes the older half out. Those are the least likely ever to be pruned.
    pub fn retire(&mut self) -> Ancestors {
        let living = self.nodes.iter().filter(|node| node.carriers > 0).count();
        let dead = self.nodes.len() - living;
        let mut excess = if dead > SPARE_ANCESTORS + ANCESTORS_EACH * living { dead / 2 } else { 0 };
        let is_due = |node: &mut Node| {
            let is_due = node.carriers == 0 && excess > 0;
            excess -= usize::from(is_due);
            is_due
        };
        let retired: Vec<Node> = self.nodes.extract_if(self.roots.., is_due).collect();
        retired.iter().flat_map(|node| node.parents).for_each(|parent| self.pin(parent));
        self.pruned = self.nodes.len();
        Ancestors(retired)
    }

    /// A node and its first parents, up to so many, as far as they are kept here.
    pub fn line(&self, id: LineageId, most: usize) -> Ancestors {
        let node = |id| self.place(id).map(|place| &self.nodes[place]);
        let line = std::iter::successors(node(id), |child| node(child.parents[0])).take(most);
        Ancestors(line.map(|node| Node { genome: None, ..node.clone() }).collect())
    }

    /// A copy of all its nodes.
    pub fn ancestors(&self) -> Ancestors {
        Ancestors(self.nodes.iter().map(|node| Node { genome: None, ..node.clone() }).collect())
    }
}

/// Some nodes of a phylogeny.
#[derive(Debug, Default)]
pub struct Ancestors(pub(crate) Vec<Node>);

/// One node of a phylogeny.
#[derive(Debug)]
pub struct Ancestor<'a> {
    /// Unique among all islands.
    pub id: u64,
    /// The one that the edits are from, and the one that gave the sperm or the virus.
    pub parents: [Option<u64>; 2],
    /// Where it arose.
    pub island: u64,
    /// The species of its first carrier.
    pub species: String,
    /// How it arose, in one word.
    pub origin: &'static str,
    /// For a mutation, the operators that made it, as in `point+insertion`.
    pub operators: String,
    /// When it did.
    pub arose: u64,
    /// When its last carrier went.
    pub ended: Option<u64>,
    /// The bots that carry it.
    pub carriers: u64,
    /// Those that ever did.
    pub all_carriers: u64,
    /// As `.dnalen` counts it.
    pub dna_length: u32,
    /// For a node without parents, from no DNA at all.
    pub edits: &'a Edits,
}

impl Ancestors {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each of them. The scenario names their species.
    pub fn iter<'a>(&'a self, scenario: &'a Scenario) -> impl Iterator<Item = Ancestor<'a>> {
        self.0.iter().map(|node| Ancestor {
            id: node.id.0,
            parents: node.parents.map(|id| LineageId::some(id).map(|id| id.0)),
            island: node.id.0.saturating_sub(1) % u64::from(scenario.islands()),
            species: node
                .taxon
                .name(scenario.species.get(node.taxon.origin as usize).map_or("", |species| &species.name)),
            origin: match node.origin {
                Origin::Founder => "founder",
                Origin::Mutation | Origin::MutationBy(_) => "mutation",
                Origin::Delgene => "delgene",
                Origin::Infection => "infection",
                Origin::Sex => "sex",
                Origin::Migration => "migration",
                Origin::Edit => "edit",
            },
            operators: if let Origin::MutationBy(operators) = node.origin {
                operators.names()
            } else {
                String::new()
            },
            arose: node.arose,
            ended: (node.carriers == 0).then_some(node.ended),
            carriers: node.carriers,
            all_carriers: node.all_carriers,
            dna_length: node.dna_length,
            edits: &node.edits,
        })
    }

    /// What is added to an archive for them. An archive is a row of these, in the format of checkpoints.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0
            .chunks(frames::NODES)
            .flat_map(|nodes| [&frames::version_bytes()[..], &frames::seal(&nodes, 0)].concat())
            .collect()
    }

    /// The next part of an archive; `None` at its end.
    pub fn read(mut archive: impl std::io::BufRead) -> Result<Option<Self>, CheckpointError> {
        if archive.fill_buf()?.is_empty() {
            return Ok(None);
        }
        frames::read_version(&mut archive)?;
        Ok(Some(Self(frames::Frame::read(&mut archive, 0)?.open()?)))
    }
}
