//! A world: its state, and what a program can do with it.

use std::fmt;

use darwinjit_runtime::{Engine, Genome, Runtime, RuntimeError, Stats};

use crate::bot::Switches;
use crate::chronicle::Chronicle;
use crate::contest::Witness;
use crate::economy::Economy;
use crate::founding::Nursery;
use crate::parallel::{Sharded, with_standby};
use crate::plants::Climate;
use crate::population::Population;
use crate::record::{self, StateHash};
use crate::scenario::Scenario;
use crate::scenery::Scenery;
use crate::senses::Method;
use crate::shots::Shot;
use crate::space::{Lanes, VectorWidth};
use crate::species::Register;
use crate::step::{Workshop, step};
use crate::timing::{StageTime, Stopwatch};
use crate::verify::Disagreement;
use crate::view::BotView;

/// How a world is run. Nothing here changes a result.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    engine: Engine,
    vector_width: VectorWidth,
    verify_one_in: u64,
    timed: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { engine: Engine::Auto, vector_width: VectorWidth::Bits512, verify_one_in: 0, timed: false }
    }
}

impl Options {
    /// What runs the DNA. [`Engine::Reference`] also computes every sense, without vector instructions.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// The engine that has been chosen.
    #[doc(hidden)]
    pub fn chosen_engine(self) -> Engine {
        self.engine
    }

    /// The widest vectors to use, if the processor has them.
    #[must_use]
    pub fn vector_width(self, vector_width: VectorWidth) -> Self {
        Self { vector_width, ..self }
    }

    /// Checks one run of DNA in `one_in` against the reference interpreter. 0 checks none.
    #[must_use]
    pub fn verify(self, one_in: u64) -> Self {
        Self { verify_one_in: one_in, ..self }
    }

    /// Keeps [`World::stage_times`].
    #[must_use]
    pub fn timed(self, timed: bool) -> Self {
        Self { timed, ..self }
    }
}

/// What stays the same from cycle to cycle.
pub(crate) struct Setup {
    pub scenario: Scenario,
    /// One for each of the scenario's species.
    pub genomes: Vec<Genome>,
    pub runtime: Runtime,
    pub method: Method,
    pub verify_one_in: u64,
    pub witness: Witness,
}

impl Setup {
    pub fn new(scenario: Scenario, options: Options) -> Result<Self, RuntimeError> {
        Ok(Self::with_runtime(Runtime::new(options.engine)?, scenario, options))
    }

    pub fn with_runtime(runtime: Runtime, scenario: Scenario, options: Options) -> Self {
        let method = if options.engine == Engine::Reference { Method::Plain } else { Method::Sifted };
        let genomes = scenario.species.iter().map(|species| runtime.intern(species.dna.clone())).collect();
        Self {
            scenario,
            genomes,
            runtime,
            method,
            verify_one_in: options.verify_one_in,
            witness: Witness::default(),
        }
    }
}

/// With the scenario, all that decides the future.
pub(crate) struct State {
    /// Those completed.
    pub cycles: u64,
    pub population: Population,
    /// In as many shards as the bots.
    pub shots: Sharded<Shot>,
    pub scenery: Scenery,
    pub register: Register,
    pub economy: Economy,
    pub climate: Climate,
    /// The one part that decides nothing.
    pub chronicle: Chronicle,
}

/// Why a cycle did not end well.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StepError {
    /// Found under [`Options::verify`]. The cycle was completed all the same.
    #[error(transparent)]
    Disagreement(Disagreement),
}

/// A running DarwinBots world.
///
/// It works on the current rayon pool. Stepping it inside [`rayon::ThreadPool::install`] chooses the threads, and
/// a loop of steps inside one call spares each the handover.
pub struct World {
    pub(crate) setup: Setup,
    pub(crate) state: State,
    pub(crate) workshop: Workshop,
    stopwatch: Stopwatch,
}

impl World {
    /// The world of a scenario before its first cycle. Fails only for [`Engine::Native`] on a host without it.
    pub fn new(scenario: Scenario, options: Options) -> Result<Self, RuntimeError> {
        Self::island(scenario, 0, options)
    }

    /// Like [`new`](Self::new), for any of a scenario's islands.
    #[doc(hidden)]
    pub fn island(mut scenario: Scenario, island: u32, options: Options) -> Result<Self, RuntimeError> {
        scenario.begin(island);
        Ok(Self::found(Setup::new(scenario, options)?, island, options))
    }

    pub(crate) fn found(setup: Setup, island: u32, options: Options) -> Self {
        let scenario = &setup.scenario;
        let mut state = State {
            cycles: 0,
            population: Nursery::of(&setup).populate(),
            shots: Sharded::default(),
            scenery: scenario.scenery.clone(),
            register: Register::new(&scenario.species, (scenario.islands() > 1).then_some(island)),
            economy: Economy::new(&scenario.settings),
            climate: Climate::new(&scenario.settings),
            chronicle: Chronicle::default(),
        };
        state.shots.shards(state.population.bots.count());
        Self::assemble(setup, state, options)
    }

    pub(crate) fn assemble(setup: Setup, state: State, options: Options) -> Self {
        let width = if setup.method == Method::Plain { VectorWidth::Scalar } else { options.vector_width };
        Self {
            setup,
            state,
            workshop: Workshop::new(Lanes::up_to(width)),
            stopwatch: Stopwatch::new(options.timed),
        }
    }

    /// Lets the scenario's events that are due happen, and runs one cycle.
    pub fn step(&mut self) -> Result<(), StepError> {
        let finding = with_standby(self.state.population.bots.count() - 1, || {
            self.steer();
            step(&mut self.state, &self.setup, &mut self.workshop, &mut self.stopwatch)
        });
        finding.map_or(Ok(()), |finding| Err(StepError::Disagreement(finding)))
    }

    /// The scenario that it follows.
    pub fn scenario(&self) -> &Scenario {
        &self.setup.scenario
    }

    /// The cycles completed.
    pub fn cycle(&self) -> u64 {
        self.state.cycles
    }

    /// The number of living bots.
    pub fn population(&self) -> usize {
        self.state.population.living
    }

    /// Whether no animal lives; or, in a scenario of plants alone, no bot.
    #[doc(hidden)]
    pub fn is_extinct(&self) -> bool {
        let only_plants = self.scenario().species.iter().all(|species| species.switches.has(Switches::PLANT));
        !self.state.population.bots.items().any(|bot| bot.is_alive() && (only_plants || !bot.is_plant()))
    }

    /// The number of corpses.
    pub fn corpses(&self) -> usize {
        self.state.population.existing - self.state.population.living
    }

    /// The number of shots in flight.
    pub fn shots(&self) -> usize {
        self.state.shots.total()
    }

    /// Every bot and corpse, in order of their ids.
    pub fn bots(&self) -> impl ExactSizeIterator<Item = BotView<'_>> {
        let mut bots: Vec<_> = self.state.population.bots.items().filter(|bot| bot.exists()).collect();
        bots.sort_by_cached_key(|bot| bot.id);
        bots.into_iter().map(|bot| BotView { world: self, bot })
    }

    /// The scenario's species, then those that have split off and not died out, each with its living bots.
    pub fn species(&self) -> Vec<(&str, usize)> {
        let register = &self.state.register;
        let mut counts: Vec<_> = register.entries().iter().map(|entry| (entry.name.as_str(), 0)).collect();
        for bot in self.state.population.bots.items().filter(|bot| bot.is_alive()) {
            counts[register.index(bot.species)].1 += 1;
        }
        counts
    }

    /// A digest of everything that can affect the future of the world.
    pub fn state_hash(&self) -> StateHash {
        record::hash(self)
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
