//! The fast stepper. It leaves the same state after every cycle as the plain one, and may do anything to get there.
//!
//! It shares the work among threads, and since a large world is bound by memory, it visits every bot only twice in a
//! cycle: once for the DNA, and once for the move and the actions. Everything else works through lists of the few bots
//! that need it at that point. `docs/architecture.md` tells how the phases are rearranged for that.

mod bot;
mod broad_phase;
mod ordinary;
mod parallel;
mod phases;
mod population;
mod prefetch;
mod radius;
mod sight;
mod space;
mod store;
#[cfg(test)]
mod tests;
mod timing;
mod verify;

use std::sync::Arc;

use self::bot::Shots;
use self::broad_phase::BroadPhase;
use self::parallel::with_team;
use self::phases::Passes;
use self::population::Population;
use self::sight::Snapshot;
pub use self::space::VectorWidth;
use self::space::{ObstacleGrid, Vectors};
pub use self::timing::StageTime;
pub(crate) use self::timing::Stopwatch;
pub use self::verify::Disagreement;
use crate::math::Vec2;
use crate::rules::{Cycle, Setup};
use crate::state::{BotSource, Environment, Report, Shot};

pub(crate) struct Fast {
    population: Population,
    shots: Shots,
    /// The world as it stood for the latest looks, and for those before.
    snapshot: Snapshot,
    last_snapshot: Snapshot,
    obstacles: Arc<ObstacleGrid>,
    broad_phase: BroadPhase,
    passes: Passes,
}

impl Fast {
    /// One run of DNA in `verify_one_in` is checked against the reference interpreter, or none if that is 0.
    pub fn new(
        source: &impl BotSource,
        shots: Vec<Shot>,
        field: Vec2,
        width: VectorWidth,
        verify_one_in: u64,
    ) -> Self {
        let ((population, shots), vectors) = (Population::new(source, shots, field), Vectors::up_to(width));
        let mut passes = Passes::default();
        passes.thinking.verify_one_in = verify_one_in;
        Self {
            population,
            shots,
            snapshot: Snapshot::new(vectors),
            last_snapshot: Snapshot::new(vectors),
            obstacles: Arc::default(),
            broad_phase: BroadPhase::new(vectors),
            passes,
        }
    }

    /// Runs one cycle, and returns what there is to tell of it.
    pub fn step(
        &mut self,
        environment: &mut Environment,
        setup: &Setup,
        watch: &mut Stopwatch,
    ) -> Vec<Report> {
        with_team(self.population.bots.count(), || self.run_passes(environment, setup, watch))
    }

    /// Where the last cycle has found an engine to differ from the reference interpreter.
    pub fn take_disagreement(&mut self) -> Option<Disagreement> {
        self.passes.thinking.take_disagreement()
    }

    /// The numbers in the comments are those of the phases.
    #[rustfmt::skip]
    fn run_passes(&mut self, environment: &mut Environment, setup: &Setup, watch: &mut Stopwatch) -> Vec<Report> {
        let Self { population, shots, snapshot, last_snapshot, obstacles, broad_phase, passes } = self;
        let Passes { thinking, shooting, forces, collisions, ties, actions, sensing, ageing, births, removal, sunlight } = passes;

        // 1, and housekeeping.
        let cycle = &Cycle::begin(environment, setup);
        let Environment { last_id, scenery, species, economy, climate, .. } = environment;
        watch.time("rebalancing", || population.rebalance_if_due(shots, cycle.field));
        if !obstacles.is_of(&scenery.obstacles, cycle.field) {
            *obstacles = Arc::new(ObstacleGrid::new(&scenery.obstacles, cycle.field));
        }
        broad_phase.begin(population, shots.total());
        let (bots, terrain) = (&mut population.bots, phases::Terrain { snapshot, obstacles, teleporters: &scenery.teleporters });

        // The looks of the last cycle's 9, then 2 and 3, and the counting for 6.
        watch.time("sight and DNA", || thinking.run(bots, broad_phase, terrain, species, cycle));
        let (tied, any_tied) = (&thinking.tied, thinking.tied.any());

        // 4.
        let mut totals = watch.time("shots", || shooting.run(shots, bots, broad_phase, terrain, cycle));

        // 5, for the bots that cannot wait. The others get their forces just before they collide or move.
        if any_tied {
            watch.time("forces", || forces.prepare_tied(bots, tied, terrain, cycle));
            watch.time("ties", || ties.pull(bots, tied, cycle));
        }
        watch.time("forces", || forces.run(bots, [&thinking.urgent, &shooting.victims], broad_phase, terrain, cycle));
        watch.time("collisions", || collisions.run(bots, broad_phase, snapshot, cycle));
        watch.time("ties", || ties.sense(bots, tied, snapshot, cycle));

        // 6.
        let (animals, plants) = species.take_census(thinking.counts.iter());
        economy.note_census(animals, plants, &cycle.settings.dynamic_costs);
        watch.time("deaths", || forces.decay(bots, shots, &mut removal.marked, cycle));
        watch.time("deaths", || removal.run(bots));

        // 7 and the start of 8, for the tied bots.
        if any_tied {
            watch.time("ties", || ties.obey_commands(bots, tied, cycle));
            watch.time("actions", || ties.move_bots(bots, tied, shots, &mut removal.marked, obstacles, cycle));
            watch.time("deaths", || removal.run(bots));
            watch.time("ties", || ties.measure(bots, tied));
        }

        // 7 for the other bots, and 8 and the self senses of 9 for all. Most bots also get their 11 and 15 here.
        std::mem::swap(snapshot, last_snapshot);
        (snapshot.obstacles, snapshot.is_day) = (obstacles.clone(), climate.day);
        totals += watch.time("actions", || actions.run(bots, shots, snapshot, (species, climate), cycle));
        actions.found_species(bots, species, cycle);

        // The looks of 9 that cannot wait, and 10.
        if actions.early_lookers.any() {
            watch.time("early sight", || sensing.look(bots, &actions.early_lookers, [snapshot, last_snapshot], cycle));
            watch.time("ties", || sensing.make_ties(bots, snapshot, cycle));
        }

        // 11 for the remaining bots, then 12, 13 and 14.
        totals += watch.time("ageing", || ageing.run(bots, (&actions.remainders, &mut removal.marked), (snapshot, climate), cycle));
        if ageing.attempts.any() {
            totals += watch.time("births", || births.run(bots, &ageing.attempts, snapshot, (last_id, species), cycle));
        }
        totals -= watch.time("deaths", || removal.run(bots));
        scenery.wander(cycle);

        // 15.
        if climate.take_stock(&totals, cycle.settings) {
            totals += watch.time("sun", || phases::replant(population, (last_id, species), setup, cycle));
        }
        climate.advance(&totals, scenery.covered_area(), cycle);
        watch.time("sun", || sunlight.run(population, &actions.remainders, climate, cycle))
    }
}
