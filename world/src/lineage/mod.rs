//! The phylogeny: a node for each time that a genome has arisen, with its edits from its parent.
//!
//! A node is not an interned genome, since the same tokens can arise twice. Only nodes with carriers hold their DNA.

mod edits;
mod sampling;
mod upkeep;

use std::collections::HashMap;

use darwinjit_runtime::{Genome, GenomeId};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::edits::Edits;
pub use self::sampling::{Band, Leader, Sample};
pub use self::upkeep::{Ancestor, Ancestors};
use crate::bot::{Bot, News};
use crate::chronicle::Report;
use crate::parallel::{Sharded, Slot};
use crate::species::{Register, SpeciesId, Taxon};

/// Of `n` islands, island `i` numbers its nodes `i + 1`, `i + 1 + n` and so on. Common tools read an id into 32 bits, which
/// leaves no room to put the island in front.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct LineageId(pub u64);

impl LineageId {
    pub const NONE: Self = Self(0);

    pub fn some(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

/// How a node arose. Where several things happened to a bot in one cycle, it is the last of them in this list.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Origin {
    Founder,
    Mutation,
    Delgene,
    Infection,
    Sex,
    Migration,
}

/// A band of the Muller plot: a node that was once common, with its descendants but for other bands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Clade {
    pub id: LineageId,
    /// The clade in which it arose.
    parent: LineageId,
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
    /// By id. The roots of the scenario's species come first, and stay.
    pub nodes: Vec<Node>,
    pub next_id: LineageId,
    islands: u64,
    roots: usize,
    /// The number of nodes that the last pruning left.
    pruned: usize,
}

impl Phylogeny {
    /// Begins at `next_id` with the living: one root for each species of the scenario, and one for each other genome.
    pub fn of(
        bots: &mut Sharded<Bot>,
        founders: &[Genome],
        register: &Register,
        (next_id, islands): (LineageId, u32),
        cycle: u64,
    ) -> Self {
        let mut tree =
            Self { nodes: Vec::new(), next_id, islands: islands.into(), roots: founders.len(), pruned: 0 };
        let mut roots: HashMap<(SpeciesId, GenomeId), LineageId> = HashMap::new();
        let mut root = |tree: &mut Self, species: SpeciesId, genome: &Genome| {
            *roots.entry((species, genome.id())).or_insert_with(|| {
                let node = tree.add(Origin::Founder, genome, register.entry(species).taxon, cycle);
                node.edits = Edits::between(&[], genome.dna().tokens());
                node.id
            })
        };
        for (species, genome) in (0..).zip(founders) {
            root(&mut tree, SpeciesId(species), genome);
        }
        let mut living: Vec<_> =
            bots.items().filter(|bot| bot.is_alive()).map(|bot| (bot.id, bot.slot)).collect();
        living.par_sort_unstable();
        for (_, slot) in living {
            let bot = &mut bots[slot];
            bot.lineage = root(&mut tree, bot.species, &bot.genome);
            bot.sperm.iter_mut().for_each(|sperm| sperm.donor = LineageId::NONE);
            tree.join(bot.lineage);
        }
        tree
    }

    /// From stored nodes; `None` if they and the bots do not fit together.
    pub fn restore(
        mut nodes: Vec<Node>,
        (next_id, islands): (LineageId, u32),
        bots: &Sharded<Bot>,
        founders: &[Genome],
        register: &Register,
    ) -> Option<Self> {
        let is_sound = nodes.is_sorted_by(|a, b| a.id < b.id)
            && nodes
                .iter()
                .all(|node| node.id < next_id && register.knows(node.taxon) && node.all_carriers < 1 << 62)
            && next_id.0 < 1 << 62;
        nodes.iter_mut().for_each(|node| node.carriers = 0);
        for (root, genome) in nodes.get_mut(..founders.len()).filter(|_| is_sound)?.iter_mut().zip(founders) {
            root.genome = Some(genome.clone());
        }
        let mut tree =
            Self { pruned: nodes.len(), nodes, next_id, islands: islands.into(), roots: founders.len() };
        for bot in bots.items().filter(|bot| bot.is_alive()) {
            let place = tree.place(bot.lineage)?;
            tree.nodes[place].carriers += 1;
            tree.nodes[place].genome.get_or_insert_with(|| bot.genome.clone());
        }
        Some(tree)
    }

    fn place(&self, id: LineageId) -> Option<usize> {
        self.nodes.binary_search_by_key(&id, |node| node.id).ok()
    }

    /// A node that has carriers, or is a root.
    fn held(&self, id: LineageId) -> usize {
        self.place(id).expect("a node stays while it has carriers")
    }

    pub fn clade_of(&self, id: LineageId) -> Option<Clade> {
        self.place(id).map(|place| self.nodes[place].clade)
    }

    /// A node without parents or carriers, that is its own clade.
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
            dna_length: genome.dna().length() as u32,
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

    pub fn join_root(&mut self, species: SpeciesId) -> LineageId {
        let id = self.nodes[species.0 as usize].id;
        self.join(id);
        id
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

    /// Gives an immigrant a node here, as the child of the one that it had on its island.
    pub fn naturalise(&mut self, bot: &mut Bot, clade: Option<Clade>, taxon: Taxon, cycle: u64) {
        let node = self.add(Origin::Migration, &bot.genome, taxon, cycle);
        match clade {
            Some(clade) => (node.parents[0], node.clade) = (bot.lineage, clade),
            None => node.edits = Edits::between(&[], bot.genome.dna().tokens()),
        }
        bot.lineage = node.id;
        self.join(bot.lineage);
    }

    /// Gives a node to each newborn, and to each bot whose genome has changed. The reports are in order of ids, so a
    /// parent comes before its child.
    pub fn grow(&mut self, reports: &[Report], bots: &mut Sharded<Bot>, register: &Register, cycle: u64) {
        let (first_new, mut changes) = (self.nodes.len(), Vec::<(Genome, Slot)>::new());
        let origins = [
            (News::MATED, Origin::Sex),
            (News::INFECTED, Origin::Infection),
            (News::SPLICED, Origin::Delgene),
            (News::MUTATED, Origin::Mutation),
        ];
        for &Report { slot, news, .. } in reports {
            let (born, origin) = (news.has(News::BORN), origins.iter().find(|&&(kind, _)| news.has(kind)));
            if !born && origin.is_none() {
                continue;
            }
            let before = bots[if born { bots[slot].parent_slot } else { slot }].lineage;
            let (parent, bot) = (&self.nodes[self.held(before)], &mut bots[slot]);
            let (old, clade) =
                (parent.genome.clone().expect("a node with carriers has a genome"), parent.clade);
            let donor =
                Some(std::mem::take(&mut bot.donor)).filter(|&donor| donor != before).unwrap_or_default();
            bot.lineage = before;
            if old != bot.genome {
                let origin = origin.map_or(Origin::Mutation, |&(_, origin)| origin);
                let node = self.add(origin, &bot.genome, register.entry(bot.last_species()).taxon, cycle);
                (node.parents, node.clade, bot.lineage) = ([before, donor], clade, node.id);
                changes.push((old, slot));
                if !born {
                    self.leave(before, cycle);
                }
            } else if !born {
                continue;
            }
            self.join(bot.lineage);
        }
        (&mut self.nodes[first_new..], changes).into_par_iter().with_min_len(16).for_each(
            |(node, (old, slot))| {
                node.edits = Edits::between(old.dna().tokens(), bots[slot].genome.dna().tokens());
            },
        );
    }
}
