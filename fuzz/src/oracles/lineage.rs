//! The phylogeny against the living.

use std::collections::HashMap;

use darwinjit_compiler::Dna;
use darwinjit_world::World;
use darwinjit_world::unstable::{Ancestor, Ancestors};

/// Every node counts its carriers rightly, both parents of every living line are there, and the edits from a root down
/// give each living bot's DNA. `retired` is what samples have handed out.
pub fn holds_the_living(islands: &[World], retired: &[Ancestors]) {
    let kept: Vec<Ancestors> = islands.iter().map(World::ancestors).collect();
    let all = kept.iter().chain(retired).flat_map(|nodes| nodes.iter(islands[0].scenario()));
    let mut nodes: HashMap<u64, Ancestor> = HashMap::new();
    all.for_each(|node| assert!(nodes.insert(node.id, node).is_none(), "two nodes have one id"));

    let (mut carriers, mut known) = (HashMap::<u64, u64>::new(), HashMap::<u64, Dna>::new());
    for bot in islands.iter().flat_map(World::bots).filter(|bot| !bot.is_corpse()) {
        let id = bot.lineage().expect("the living have nodes");
        *carriers.entry(id).or_default() += 1;
        let line =
            std::iter::successors(Some(&nodes[&id]), |node| node.parents[0].map(|parent| &nodes[&parent]));
        let line: Vec<&Ancestor> = line.take_while(|node| !known.contains_key(&node.id)).collect();
        for node in line.into_iter().rev() {
            let parent =
                node.parents[0].map_or(Dna::from_tokens(Vec::new()), |parent| known[&parent].clone());
            known.insert(node.id, node.edits.apply(&parent).expect("edits fit the parent"));
            assert_eq!(known[&node.id].length(), node.dna_length as usize);
            assert!(node.parents.iter().flatten().all(|parent| nodes[parent].arose <= node.arose));
        }
        assert_eq!(&known[&id], bot.dna());
    }
    for node in nodes.values() {
        assert_eq!(node.carriers, carriers.get(&node.id).copied().unwrap_or(0), "{node:?}");
    }
}
