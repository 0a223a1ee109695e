//! Collisions in a world where thousands of bots lie on top of each other, as when they all start on one spot.
//!
//! Ten thousand such bots make fifty million pairs. So the pairs are not listed, but found bot by bot in order of ids,
//! among a copy of the discs as they were before any was pushed.

use crate::fast::bot::{Bot, Bots};
use crate::fast::parallel::{Slot, for_each_if};
use crate::fast::space::{BATCH, Grid, GridSearch, Queries, Squares, Vectors};
use crate::math::Vec2;
use crate::rules::physics::collision::discs_overlap;

/// Visits, on one thread and in order of their ids, the pairs that overlap at the start and still do at their turn.
pub(super) fn each_contact(
    bots: &mut Bots,
    vectors: Vectors,
    field: Vec2,
    mut visit: impl FnMut(&mut Bot, &mut Bot),
) {
    // A bot's rank is its place in this list, and stands for its slot in the grid.
    let mut ranked: Vec<&mut Bot> =
        bots.all_mut().iter_mut().flat_map(|shard| shard.iter_mut()).filter(|bot| bot.exists).collect();
    ranked.sort_unstable_by_key(|bot| bot.identity.id);
    let disc = |bot: &Bot| (bot.motion.position, bot.motion.radius);
    let before: Vec<_> = ranked.iter().map(|bot| disc(bot)).collect();
    let (mut now, mut grid) = (before.clone(), Grid::new(vectors));
    let key = |rank: usize| Slot::from_bits(rank as u32);
    for_each_if(false, grid.open(field, before.len(), 1), |_, mut writer| {
        before
            .iter()
            .enumerate()
            .for_each(|(rank, &(centre, radius))| writer.add(centre, radius, 0.0, key(rank)));
    });
    grid.sort();

    let (mut search, mut later) = (GridSearch::default(), [const { Vec::new() }; BATCH]);
    for (first, batch) in (0..).step_by(BATCH).zip(before.chunks(BATCH)) {
        let mut squares = Queries::<Squares>::default();
        (first..).zip(batch).for_each(|(rank, &(centre, radius))| squares.push(centre, radius, key(rank)));
        search.gather([&grid], &mut squares);
        for found in search.candidates() {
            let (a, b) = (first + found.query, found.slot.to_bits() as usize);
            if a < b && discs_overlap(before[a], before[b]) {
                later[found.query].push(b);
            }
        }
        for (a, later) in (first..).zip(&mut later) {
            // The candidates come in a few runs that are in order already, which this sort makes use of.
            later.sort();
            for b in later.drain(..) {
                if discs_overlap(now[a], now[b]) {
                    let [first, second] = ranked.get_disjoint_mut([a, b]).expect("these are two ranks");
                    visit(first, second);
                    (now[a], now[b]) = (disc(first), disc(second));
                }
            }
        }
    }
}
