//! Runs links in [`Groups`] where they are so many that all would fall into one.
//!
//! The order of the links is cut into *spells*, which run one after another. Each has so few links for every item that
//! they fall into small groups again.

use smallvec::SmallVec;

use super::{Groups, Link, Members, Post, Sharded, fan_out};

/// Discs hang together from a little over so many links for each.
const CROWDED: usize = 2;
/// A spell has one link for so many items, unless that leaves it too few links to share.
const ITEMS_PER_LINK: usize = 3;
const LEAST_LINKS: usize = 1024;
const MOST_SPELLS: usize = 256;
const SAMPLES_PER_SPELL: usize = 16;

#[derive(Default)]
pub(crate) struct Spells {
    by_spell: Post<Link>,
    groups: Groups,
}

impl Spells {
    /// How many spells these links need, if one is not enough. Each list must be that of an equal share of the items.
    pub fn needed(links: &Sharded<Link>, items: usize) -> Option<usize> {
        let (densest, items) = (links.iter().map(Vec::len).max()? * links.count(), items.max(1));
        let spells = (ITEMS_PER_LINK * densest / items).min(links.total() / LEAST_LINKS).min(MOST_SPELLS);
        (densest > CROWDED * items && spells > 1 && rayon::current_num_threads() > 1).then_some(spells)
    }

    /// As [`Groups::run`], but a task has only some of the links of its items.
    pub fn run<T: Send>(
        &mut self,
        items: &mut Sharded<T>,
        links: &Sharded<Link>,
        spells: usize,
        task: impl Fn(&mut Members<'_, T>) + Sync,
    ) {
        let stride = (links.total() / (spells * SAMPLES_PER_SPELL)).max(1);
        let mut samples: Vec<u64> =
            links.iter().flat_map(|links| links.iter().step_by(stride)).map(|link| link.order.0).collect();
        samples.sort_unstable();
        let borders: Vec<u64> =
            (1..spells).filter_map(|spell| samples.get(spell * samples.len() / spells).copied()).collect();
        fan_out((links.all(), self.by_spell.outboxes(links.count())), |_, (links, outbox)| {
            outbox.reset(spells);
            for link in links.iter() {
                outbox.send(borders.partition_point(|&border| border <= link.order.0), *link);
            }
        });
        for spell in 0..spells {
            let lists: SmallVec<[&[Link]; 32]> = self.by_spell.bundles(spell).collect();
            self.groups.run_lists(items, &lists, &task);
        }
    }
}
