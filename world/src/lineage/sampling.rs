//! What a recorded run takes from a world: samples as it goes, and the leading genomes at its end.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use darwinjit_compiler::Dna;
use darwinjit_runtime::GenomeId;

use super::{Ancestors, Clade, LineageId, Phylogeny};
use crate::World;
use crate::bot::Bot;
use crate::chronicle::{Census, Life};
use crate::species::Taxon;

/// A node begins a clade once it and its descendants, without those in younger clades, are one in so many of the
/// living, and no fewer than this.
const COMMON_ONE_IN: u64 = 50;
const FEWEST: u64 = 5;

/// A band of the Muller plot at one time.
#[derive(Clone, Debug)]
pub struct Band {
    /// The node that began it.
    pub lineage: u64,
    /// The band in which that arose.
    pub parent: Option<u64>,
    /// The species of its oldest living genome.
    pub species: String,
    /// Without the bands that arose in it.
    pub population: u64,
}

/// One look at a world.
#[derive(Debug)]
pub struct Sample {
    /// With births and deaths since the sample before.
    pub census: Census,
    /// By lineage.
    pub bands: Vec<Band>,
    /// The ancestors that the world keeps no longer.
    pub retired: Ancestors,
}

/// A genome with its living carriers in one species.
#[derive(Clone, Debug)]
pub struct Leader {
    /// The tokens.
    pub dna: Dna,
    /// The name of the species.
    pub species: String,
    /// How many there are.
    pub carriers: u64,
    /// The node of the oldest of them.
    pub lineage: Option<u64>,
    /// Its generation.
    pub generation: u32,
    /// Its mutations.
    pub mutations: u32,
    /// Whether they are plants.
    pub is_plant: bool,
}

impl Phylogeny {
    /// Lets the nodes that have become common begin clades, and counts the members of each.
    fn draw_clades(&mut self) -> BTreeMap<Clade, (Taxon, u64)> {
        let mut members: Vec<u64> = self.nodes.iter().map(|node| node.carriers).collect();
        let common = (members.iter().sum::<u64>() / COMMON_ONE_IN).max(FEWEST);
        let kin = |node: &super::Node| {
            self.place(node.parents[0]).filter(|&parent| self.nodes[parent].clade == node.clade)
        };
        let parents: Vec<Option<usize>> = self.nodes.iter().map(kin).collect();
        let mut begins = vec![false; members.len()];
        for (place, node) in self.nodes.iter().enumerate().rev() {
            begins[place] = members[place] >= common && node.clade.id != node.id;
            if let Some(parent) = parents[place].filter(|_| !begins[place]) {
                members[parent] += members[place];
            }
        }
        let mut clades = BTreeMap::new();
        for place in 0..self.nodes.len() {
            let around = self.nodes[parents[place].unwrap_or(place)].clade;
            let node = &mut self.nodes[place];
            node.clade = if begins[place] { Clade { id: node.id, parent: around.id } } else { around };
            if node.carriers > 0 {
                clades.entry(node.clade).or_insert((node.taxon, 0)).1 += node.carriers;
            }
        }
        clades
    }
}

#[doc(hidden)]
impl World {
    /// Keeps a phylogeny from now on, unless it keeps one already.
    pub fn keep_lineages(&mut self) {
        if self.state.chronicle.phylogeny.is_none() {
            self.restart_lineages();
        }
    }

    /// Makes roots of the living, for when their ancestry is lost. No id is used again.
    pub fn restart_lineages(&mut self) {
        let Self { setup, state, .. } = self;
        let first = LineageId(u64::from(setup.scenario.island) + 1);
        let ids =
            (state.chronicle.phylogeny.as_ref().map_or(first, |tree| tree.next_id), setup.scenario.islands());
        let tree =
            Phylogeny::of(&mut state.population.bots, &setup.genomes, &state.register, ids, state.cycles);
        state.chronicle.phylogeny = Some(tree);
    }

    /// Gives the comings and goings since the last call. The first call begins the log.
    pub fn take_lives(&mut self) -> Vec<Life> {
        self.state.chronicle.log.replace(Vec::new()).unwrap_or_default()
    }

    /// Takes a sample. What later ones show depends on when the earlier were taken; the world itself does not.
    pub fn sample(&mut self) -> Sample {
        let census = self.sample_census();
        let state = &mut self.state;
        let Some(phylogeny) = &mut state.chronicle.phylogeny else {
            return Sample { census, bands: Vec::new(), retired: Ancestors::default() };
        };
        phylogeny.prune(&state.population.bots, &state.shots);
        let band = |(clade, (taxon, population)): (Clade, (Taxon, u64))| Band {
            lineage: clade.id.0,
            parent: clade.parent.some().map(|id| id.0),
            species: state.register.name(taxon),
            population,
        };
        Sample {
            census,
            bands: phylogeny.draw_clades().into_iter().map(band).collect(),
            retired: phylogeny.retire(),
        }
    }

    /// The nodes that it keeps, dead branches perhaps among them.
    pub fn ancestors(&self) -> Ancestors {
        let nodes = self.state.chronicle.phylogeny.iter().flat_map(|phylogeny| &phylogeny.nodes);
        Ancestors(nodes.map(|node| super::Node { genome: None, ..node.clone() }).collect())
    }

    /// Every genome of every species, the most numerous first. Of equals, that of the oldest bot leads.
    pub fn leaders(&self) -> impl Iterator<Item = Leader> {
        let mut groups: HashMap<(_, GenomeId), (&Bot, u64)> = HashMap::new();
        for bot in self.state.population.bots.items().filter(|bot| bot.is_alive()) {
            let (oldest, count) = groups.entry((bot.species, bot.genome.id())).or_insert((bot, 0));
            (*oldest, *count) = (if bot.id < oldest.id { bot } else { *oldest }, *count + 1);
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_unstable_by_key(|&(oldest, count)| (Reverse(count), oldest.id));
        groups.into_iter().map(|(oldest, carriers)| Leader {
            dna: oldest.genome.dna().clone(),
            species: self.state.register.entry(oldest.species).name.clone(),
            carriers,
            lineage: oldest.lineage.some().map(|id| id.0),
            generation: oldest.heredity.generation,
            mutations: oldest.heredity.mutations,
            is_plant: oldest.is_plant(),
        })
    }
}

#[doc(hidden)]
impl crate::BotView<'_> {
    /// Its node of the phylogeny, if the world keeps one and the bot lives.
    pub fn lineage(self) -> Option<u64> {
        self.bot.lineage.some().filter(|_| self.bot.is_alive()).map(|id| id.0)
    }

    /// The band of the Muller plot that it counts under, likewise.
    pub fn clade(self) -> Option<u64> {
        let phylogeny = self.world.state.chronicle.phylogeny.as_ref().filter(|_| self.bot.is_alive())?;
        phylogeny.clade_of(self.bot.lineage).map(|clade| clade.id.0)
    }
}
