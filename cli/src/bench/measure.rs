//! One timed run, and the median of several.

use std::time::{Duration, Instant};

use darwinjit_lab::League;
use darwinjit_lab::unstable::{pool, resident_memory};
use darwinjit_world::{Engine, Options, Scenario, World};
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome};

/// Without `--cycles`, a run takes about this many bot-cycles, but keeps within these bounds on its cycles.
const BUDGET: u64 = 10_000_000;
const CYCLES: (u64, u64) = (50, 1000);
/// How often the resident memory is sampled.
const SAMPLING: Duration = Duration::from_millis(100);

#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub cycles: u64,
    pub bot_cycles_per_second: f64,
    /// The share of the time in which only one thread had work.
    pub serial_share: f64,
    /// How often in a cycle the threads wait for each other.
    #[serde(default)]
    pub barriers_per_cycle: f64,
    pub peak_memory_bytes: u64,
    pub state_hash: String,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Phase {
    pub name: String,
    /// The wall time that the phase takes.
    pub nanoseconds_per_bot_cycle: f64,
}

/// What is timed.
pub enum Work {
    World(Box<Scenario>),
    League(Box<League>),
}

impl Work {
    pub fn run(&self, engine: Engine, threads: usize, cycles: Option<u64>) -> Outcome<Run> {
        match self {
            Self::World(scenario) => run_world(scenario, engine, threads, cycles),
            Self::League(league) => run_league(League::clone(league).engine(engine).threads(threads)),
        }
    }
}

/// Each thread plays whole rounds, so there are no barriers. A digest of the results stands for the state.
fn run_league(league: League) -> Outcome<Run> {
    let start = Instant::now();
    let result = league.play()?;
    let seconds = start.elapsed().as_secs_f64();
    let digest = result.to_json().bytes().map(u64::from).fold(0, darwinjit_runtime::mix);
    Ok(Run {
        cycles: result.matches.iter().flat_map(|it| &it.rounds).map(|round| round.cycles).sum(),
        bot_cycles_per_second: result.bot_cycles as f64 / seconds,
        serial_share: 0.0,
        barriers_per_cycle: 0.0,
        peak_memory_bytes: resident_memory(),
        state_hash: format!("{digest:016x}"),
        phases: Vec::new(),
    })
}

fn run_world(scenario: &Scenario, engine: Engine, threads: usize, cycles: Option<u64>) -> Outcome<Run> {
    pool(threads)?.install(|| {
        let mut world = World::new(scenario.clone(), Options::default().engine(engine).timed(true))?;
        let cycles = cycles.unwrap_or((BUDGET / world.population().max(1) as u64).clamp(CYCLES.0, CYCLES.1));
        let (mut bot_cycles, mut time, mut sampled, mut peak_memory_bytes) =
            (0.0, Duration::ZERO, Duration::ZERO, 0);
        for cycle in 1..=cycles {
            bot_cycles += world.population() as f64;
            let start = Instant::now();
            world.step().map_err(|error| Failure::Other(error.to_string()))?;
            time += start.elapsed();
            if time - sampled > SAMPLING || cycle == cycles {
                (sampled, peak_memory_bytes) = (time, resident_memory().max(peak_memory_bytes));
            }
        }
        let stages = world.stage_times();
        let shared: Duration = stages.iter().map(|stage| stage.total - stage.serial).sum();
        let phase = |(name, time): (&str, Duration)| Phase {
            name: name.to_owned(),
            nanoseconds_per_bot_cycle: time.as_secs_f64() * 1e9 / f64::max(bot_cycles, 1.0),
        };
        let rest = time.saturating_sub(stages.iter().map(|stage| stage.total).sum());
        Ok(Run {
            cycles,
            bot_cycles_per_second: bot_cycles / time.as_secs_f64(),
            serial_share: 1.0 - shared.as_secs_f64() / time.as_secs_f64(),
            barriers_per_cycle: stages.iter().map(|stage| stage.barriers).sum::<u64>() as f64 / cycles as f64,
            peak_memory_bytes,
            state_hash: world.state_hash().to_string(),
            phases: stages
                .iter()
                .map(|stage| (stage.name, stage.total))
                .chain([("the rest", rest)])
                .map(phase)
                .collect(),
        })
    })
}

/// One combination of scenario, engine and threads.
#[derive(Serialize, Deserialize)]
pub struct Row {
    pub scenario: String,
    pub engine: String,
    pub threads: usize,
    #[serde(flatten)]
    pub median: Run,
    /// The bot-cycles per second of the slowest run and of the fastest.
    pub spread: [f64; 2],
    /// The speed as a multiple of the baseline's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speedup: Option<f64>,
}

impl Row {
    pub fn new(scenario: &str, engine: Engine, threads: usize, mut runs: Vec<Run>) -> Self {
        runs.sort_by(|a, b| a.bot_cycles_per_second.total_cmp(&b.bot_cycles_per_second));
        let spread = [0, runs.len() - 1].map(|place| runs[place].bot_cycles_per_second);
        let median = runs.swap_remove((runs.len() - 1) / 2);
        Self {
            scenario: scenario.to_owned(),
            engine: engine.to_string(),
            threads,
            median,
            spread,
            speedup: None,
        }
    }
}
