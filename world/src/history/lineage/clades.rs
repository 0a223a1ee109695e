//! Divides the living into clades, which are the bands of the Muller plot.

use std::collections::BTreeMap;

use super::{Clade, Node, Phylogeny};
use crate::state::Taxon;

/// A node begins a clade once it and its descendants, without those in younger clades, are one in so many of the
/// living, and no fewer than `FEWEST`.
const COMMON_ONE_IN: u64 = 50;
const FEWEST: u64 = 5;

impl Phylogeny {
    /// Lets the nodes that have become common begin clades, and counts the members of each.
    pub fn draw_clades(&mut self) -> BTreeMap<Clade, (Taxon, u64)> {
        let mut members: Vec<u64> = self.nodes.iter().map(|node| node.carriers).collect();
        let common = (members.iter().sum::<u64>() / COMMON_ONE_IN).max(FEWEST);
        let kin = |node: &Node| {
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
