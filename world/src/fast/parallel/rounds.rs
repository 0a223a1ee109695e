//! Runs links in [`Components`] when there are so many that all would fall into one, as in a dense crowd or a huge
//! organism.
//!
//! The links, in their order, are cut into stretches, and each stretch is run as one round. A round has so few links for
//! every item that they fall into small components again.

use smallvec::SmallVec;

use super::{Blocks, Components, Link, Mailboxes, Members, PerShard, Sharded, for_each};

/// With a little over so many links for each disc, nearly all discs are in one component.
const CROWDED: usize = 2;
/// A round has one link for so many items, unless that leaves it too few links to share.
const ITEMS_PER_LINK: usize = 3;
const LEAST_LINKS: usize = 1024;
const MOST_ROUNDS: usize = 256;
const SAMPLES_PER_ROUND: usize = 16;

#[derive(Default)]
pub(crate) struct Rounds {
    by_round: Mailboxes<Link>,
    components: Components,
}

impl Rounds {
    /// How many rounds these links need, if one is not enough. Each list must be that of an equal share of the items.
    /// `together` is about how many links share the first part of their order, and so always fall into one round.
    pub fn needed(links: &Sharded<Link>, items: usize, together: usize) -> Option<usize> {
        let (densest, items) = (links.iter().map(Vec::len).max()? * links.count(), items.max(1));
        let rounds =
            (ITEMS_PER_LINK * together * densest / items).min(links.total() / LEAST_LINKS).min(MOST_ROUNDS);
        (densest > CROWDED * items && rounds > 1 && rayon::current_num_threads() > 1).then_some(rounds)
    }

    /// As [`Components::run`], but a task has only some of the links of its items.
    pub fn run<T: Send>(
        &mut self,
        items: &mut PerShard<Blocks<T>>,
        links: &Sharded<Link>,
        rounds: usize,
        task: impl Fn(&mut Members<'_, T>) + Sync,
    ) {
        let stride = (links.total() / (rounds * SAMPLES_PER_ROUND)).max(1);
        let mut samples: Vec<u64> =
            links.iter().flat_map(|links| links.iter().step_by(stride)).map(|link| link.order.0).collect();
        samples.sort_unstable();
        let borders: Vec<u64> =
            (1..rounds).filter_map(|round| samples.get(round * samples.len() / rounds).copied()).collect();
        for_each((links.all(), self.by_round.outboxes(links.count())), |_, (links, outbox)| {
            outbox.reset(rounds);
            for link in links.iter() {
                outbox.send(borders.partition_point(|&border| border <= link.order.0), *link);
            }
        });
        for round in 0..rounds {
            let lists: SmallVec<[&[Link]; 32]> = self.by_round.bundles(round).collect();
            self.components.run_lists(items, &lists, &task);
        }
    }
}
