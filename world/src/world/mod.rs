//! A world, and what a program can do with it between two cycles. All of this works on either stepper.

mod census;
mod checkpoint;
mod compare;
mod contest;
mod editing;
mod estimate;
mod events;
mod following;
mod gene_use;
mod hash;
mod migration;
mod options;
mod picture;
mod sampling;
mod selection;
mod stepper;
mod stock;
mod view;

use std::fmt;
use std::sync::OnceLock;

use darwinjit_runtime::{Runtime, RuntimeError, Stats};

pub use self::census::{Census, Figures, SpeciesFigures};
pub use self::checkpoint::StoredIsland;
pub use self::compare::Divergence;
pub use self::contest::{Strength, Venue};
pub use self::following::Condition;
use self::following::Stores;
pub use self::gene_use::GeneUse;
pub use self::hash::StateHash;
pub use self::migration::Migrants;
pub use self::options::Options;
pub use self::picture::{Patch, Picture, ShotMark};
pub use self::sampling::{Band, Feeding, Leader, RankBy, Sample};
use self::stepper::Stepper;
pub use self::stock::Stock;
pub use self::view::BotView;
use crate::fast::{Disagreement, StageTime, Stopwatch};
use crate::history::History;
use crate::rules::Setup;
use crate::rules::founding::{self, FirstBots};
use crate::scenario::{Scenario, Settings, Switches};
use crate::state::{BotId, Deed, Environment, Handle};

/// Why a cycle did not end well. In either case the cycle was completed all the same.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    /// An engine has run DNA wrongly. This is found under [`Options::verify`].
    #[error(transparent)]
    Disagreement(Disagreement),
    /// The two steppers have left different worlds. This is found under [`Options::verify_world`].
    #[error(transparent)]
    Divergence(Divergence),
}

/// A running DarwinBots world.
///
/// It works on the current rayon pool. Stepping it inside [`rayon::ThreadPool::install`] chooses the threads, and
/// a loop of steps inside one call spares each step the handover to the pool.
pub struct World {
    setup: Setup,
    options: Options,
    environment: Environment,
    stepper: Stepper,
    history: History,
    /// So many of the scenario's first events have had their turn since the last cycle.
    events_done: usize,
    stores: Stores,
    /// Every bot, in order of id. It is made when something first asks for it after a change.
    index: OnceLock<Vec<(BotId, Handle)>>,
    /// Under [`Options::verify_world`], the same world on the other stepper. A change from outside drops it, and the next
    /// step makes a new one.
    twin: Option<Box<World>>,
    stopwatch: Stopwatch,
}

impl World {
    /// The world of a scenario before its first cycle. Fails only for [`Engine::Native`](crate::Engine::Native) on a
    /// host without it.
    ///
    /// A `World` is one island. Given a scenario of several, it is the first of them, with no migration, and
    /// [`warnings`](Self::warnings) says so. The crate `darwinjit-lab` runs them all.
    pub fn new(mut scenario: Scenario, options: Options) -> Result<Self, RuntimeError> {
        scenario.warn_of_other_islands();
        let mut world = Self::island(scenario, 0, options)?;
        world.settle();
        Ok(world)
    }

    /// Like [`new`](Self::new), for any of a scenario's islands. It is yet to be [settled](Self::settle).
    #[doc(hidden)]
    pub fn island(mut scenario: Scenario, island: u32, options: Options) -> Result<Self, RuntimeError> {
        scenario.begin(island);
        Ok(Self::found(Setup::new(scenario, Runtime::new(options.engine)?), options))
    }

    fn found(setup: Setup, options: Options) -> Self {
        let stepper = Stepper::new(
            &FirstBots::new(&setup),
            founding::first_shots(&setup),
            &setup.scenario.settings,
            options,
        );
        Self::assemble(founding::environment(&setup.scenario), stepper, History::default(), setup, options)
    }

    fn assemble(
        environment: Environment,
        stepper: Stepper,
        history: History,
        setup: Setup,
        options: Options,
    ) -> Self {
        let (index, stopwatch) = (OnceLock::new(), Stopwatch::new(options.timed));
        Self {
            setup,
            options,
            environment,
            stepper,
            history,
            events_done: 0,
            stores: Stores::default(),
            index,
            twin: None,
            stopwatch,
        }
    }

    /// Lets the scenario's events that are due happen, and runs one cycle.
    pub fn step(&mut self) -> Result<(), StepError> {
        let stepped = self.advance();
        self.settle();
        stepped
    }

    /// A step after which the world is yet to be [settled](Self::settle), so that migration and a sample can come first.
    #[doc(hidden)]
    pub fn advance(&mut self) -> Result<(), StepError> {
        let twin = self.options.verify_world.then(|| self.take_twin());
        self.run_due_events();
        self.note_stores();
        self.events_done = 0;
        let Self { setup, environment, stepper, history, stopwatch, .. } = self;
        let (reports, disagreement) = stepper.step(environment, setup, stopwatch);
        stopwatch.time("history", || {
            setup.meals.take().for_each(|meal| history.activity.add_meal(meal));
            for killer in reports.iter().filter_map(|report| report.living_killer) {
                stepper.behaviour_mut(killer).recent.count(Deed::Kill);
            }
            for (handle, lineage) in history.record(reports, &environment.species, environment.cycles) {
                *stepper.lineages_mut(handle).0 = lineage;
            }
            if let Some(phylogeny) = history.phylogeny.as_mut().filter(|phylogeny| phylogeny.is_overgrown()) {
                phylogeny.prune(sampling::donors(stepper));
            }
        });
        disagreement.map_or(Ok(()), |found| Err(StepError::Disagreement(found)))?;
        twin.map_or(Ok(()), |twin| self.check_against(twin?)).map_err(StepError::Divergence)
    }

    /// Must be called whenever the world is changed other than by a step.
    fn note_change(&mut self) {
        (self.index, self.twin) = (OnceLock::new(), None);
    }

    /// The scenario that it follows.
    pub fn scenario(&self) -> &Scenario {
        &self.setup.scenario
    }

    fn settings(&self) -> &Settings {
        &self.setup.scenario.settings
    }

    /// Remarks that stop nothing, one line each: those of its scenario, and that it leaves other islands out.
    ///
    /// ```
    /// use darwinjit_world::{Options, Scenario, World};
    ///
    /// let world = World::new(Scenario::parse("islands.count = 4")?, Options::default())?;
    /// assert!(world.warnings().any(|warning| warning.contains("runs only the first")));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.scenario().warnings()
    }

    /// The width and the height of the field, as they are now. An event can change them.
    pub fn field_size(&self) -> [f64; 2] {
        let size = self.settings().field.size();
        [size.x, size.y]
    }

    /// The cycles completed.
    pub fn cycle(&self) -> u64 {
        self.environment.cycles
    }

    /// The number of living bots.
    pub fn population(&self) -> usize {
        self.stepper.counts().1
    }

    /// Whether no animal lives; or, in a scenario of plants alone, no bot.
    #[doc(hidden)]
    pub fn is_extinct(&self) -> bool {
        let only_plants = self.environment.species.entries().iter().all(|entry| {
            let species = &self.scenario().species[entry.taxon.origin as usize];
            species.switches.contains(Switches::PLANT) || !species.has_founders
        });
        !self
            .stepper
            .bots()
            .any(|(_, bot)| bot.identity.is_alive() && (only_plants || !bot.identity.is_plant()))
    }

    /// The number of corpses.
    pub fn corpses(&self) -> usize {
        let (existing, living) = self.stepper.counts();
        existing - living
    }

    /// The number of shots in flight.
    pub fn shots(&self) -> usize {
        self.stepper.chunks().iter().map(|chunk| self.stepper.shots_in(chunk).len()).sum()
    }

    fn index(&self) -> &[(BotId, Handle)] {
        // Making the index hands work to other threads, so nothing may wait on the cell meanwhile.
        self.index.get().unwrap_or_else(|| {
            let index = self.stepper.index();
            self.index.get_or_init(|| index)
        })
    }

    /// Every bot and corpse, in order of their ids.
    pub fn bots(&self) -> impl ExactSizeIterator<Item = BotView<'_>> {
        self.index().iter().map(|&(_, handle)| BotView { world: self, handle })
    }

    /// The bot or corpse with this id, if it is in the world. The first call after a step sorts the bots, and further
    /// calls are quick.
    pub fn bot(&self, id: u64) -> Option<BotView<'_>> {
        let place = self.index().binary_search_by_key(&BotId(id), |&(id, _)| id).ok()?;
        Some(BotView { world: self, handle: self.index()[place].1 })
    }

    /// The scenario's species, then those that have split off and not died out, each with its living bots.
    pub fn species(&self) -> Vec<(&str, usize)> {
        let species = &self.environment.species;
        let mut counts: Vec<_> = species.entries().iter().map(|entry| (entry.name.as_str(), 0)).collect();
        for (_, bot) in self.stepper.bots().filter(|(_, bot)| bot.identity.is_alive()) {
            counts[species.index(bot.identity.species)].1 += 1;
        }
        counts
    }

    /// What the engines have done since this value was made.
    pub fn engine_stats(&self) -> Stats {
        self.setup.runtime.stats()
    }

    /// Where the time has gone, under [`Options::timed`].
    pub fn stage_times(&self) -> &[StageTime] {
        self.stopwatch.stages()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("cycle", &self.cycle())
            .field("population", &self.population())
            .finish_non_exhaustive()
    }
}
