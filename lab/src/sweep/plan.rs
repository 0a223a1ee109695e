//! What a sweep consists of. It is stored as `sweep.json`, so that a folder is only ever resumed as what it was.

use std::collections::BTreeSet;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use darwinjit_world::{Scenario, ScenarioBuilder};
use serde::{Deserialize, Serialize};

use super::Sweep;
use super::fork::{self, Fork};
use super::record::Record;
use crate::error::{Error, Result};
use crate::source::Source;
use crate::stop::{PopulationLimits, StopReason, counts_bots_at};
use crate::storage::Folder;
use crate::{memory, text};

/// The subfolder with the checkpoint of each run.
pub const RUNS: &str = "runs";
pub const NAME: &str = "sweep.json";
/// Format 2 adds forks, full folders and `--stop-when`. A key that format 1 lacks takes its default.
const FORMAT: u32 = 2;
const MOST_SETTINGS: usize = 10_000;
const MOST_RUNS: u64 = 1_000_000;
/// The limit on the samples of one run, over all its islands. Its checkpoint has to hold their rows.
const MOST_SAMPLES: u64 = 100_000;

/// One point of the grid.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// The value of each key.
    pub values: Vec<String>,
    /// The scenario as TOML, with the first seed.
    scenario: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    format: u32,
    pub keys: Vec<String>,
    pub settings: Vec<Setting>,
    first_seed: u64,
    pub seeds: u64,
    pub cycles: u64,
    pub stats_every: NonZeroU64,
    #[serde(default)]
    pub limits: PopulationLimits,
    #[serde(default)]
    pub stop_when: Option<String>,
    #[serde(default)]
    pub keep_runs: bool,
    /// The cycle at which the runs begin.
    #[serde(default)]
    pub first_cycle: u64,
    #[serde(default)]
    pub fork: Option<Fork>,
}

/// One run, which is one setting under one seed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Job {
    /// The index of the setting. Users see it counted from 1.
    pub setting: usize,
    pub seed: u64,
}

impl Job {
    /// The path of its checkpoint within the sweep's folder.
    pub fn checkpoint(self) -> PathBuf {
        Path::new(RUNS).join(self.name()).with_extension("djc")
    }

    pub fn name(self) -> String {
        format!("setting-{}-seed-{}", self.setting + 1, self.seed)
    }
}

impl Plan {
    /// Checks the request, and every setting of it. A process plays `threads` runs at once, and `processes` processes
    /// share its machine.
    pub fn of(sweep: &Sweep, threads: usize, processes: usize) -> Result<Self> {
        sweep.stop.condition()?;
        let plan = match &sweep.source {
            Some(source) => Self::new(sweep, source)?,
            None if !sweep.axes.is_empty() || sweep.stats_every.is_some() => {
                return Err(Error::bad_input("a resumed sweep keeps its --vary and its --stats-every"));
            }
            None => {
                let (old, asked) = (Self::read(&sweep.folder)?, sweep.stop.population);
                let limits = PopulationLimits {
                    on_extinction: asked.on_extinction || old.limits.on_extinction,
                    max_population: asked.max_population.or(old.limits.max_population),
                };
                Self {
                    seeds: sweep.seeds.unwrap_or(old.seeds),
                    cycles: sweep.cycles.unwrap_or(old.cycles),
                    limits,
                    stop_when: sweep.stop.when.clone().or(old.stop_when),
                    ..old
                }
            }
        };
        check_size(plan.settings.len(), plan.seeds)?;
        if plan.cycles < plan.first_cycle {
            let (first, last) = (plan.first_cycle, plan.cycles);
            return Err(Error::bad_input(format!(
                "the runs begin at cycle {first}, past --cycles {last}, which counts from the very start"
            )));
        }
        if plan.first_seed + (plan.seeds - 1) > i64::MAX as u64 {
            let (seeds, first) = (plan.seeds, plan.first_seed);
            return Err(Error::bad_input(format!(
                "{seeds} seeds from {first} on pass the greatest, {}",
                i64::MAX
            )));
        }
        let at_once = threads.min(plan.settings.len() * plan.seeds as usize);
        for setting in 0..plan.settings.len() {
            let scenario = plan.scenario(Job { setting, seed: plan.first_seed })?;
            memory::check_founders(&scenario, at_once * scenario.islands() as usize, threads, processes)?;
            if ((plan.cycles - plan.first_cycle) / plan.stats_every).saturating_mul(scenario.islands().into())
                > MOST_SAMPLES
            {
                return Err(Error::bad_input(format!(
                    "a run of a sweep takes at most {MOST_SAMPLES} samples: raise --stats-every"
                )));
            }
        }
        Ok(plan)
    }

    fn new(sweep: &Sweep, source: &Source) -> Result<Self> {
        let (axes, seeds) = (&sweep.axes, sweep.seeds.unwrap_or(8));
        let stats_every = NonZeroU64::new(sweep.stats_every.unwrap_or(100));
        let stats_every = stats_every.ok_or_else(|| Error::bad_input("--stats-every must be 1 or more"))?;
        check_size(axes.iter().fold(1, |count, (_, values)| count.saturating_mul(values.len())), seeds)?;
        let keys: Vec<String> = axes.iter().map(|(key, _)| key.clone()).collect();
        for (place, key) in keys.iter().enumerate() {
            if key.eq_ignore_ascii_case("seed") {
                return Err(Error::bad_input("the seed is varied by --seeds N, from --seed on"));
            } else if keys[..place].iter().any(|other| other.eq_ignore_ascii_case(key)) {
                return Err(Error::bad_input(format!("--vary names `{key}` twice")));
            }
        }
        let mut grid: Vec<Vec<String>> = vec![Vec::new()];
        for (_, values) in axes {
            let extend = |point: &Vec<String>| {
                values
                    .iter()
                    .map(|value| [&point[..], std::slice::from_ref(value)].concat())
                    .collect::<Vec<_>>()
            };
            grid = grid.iter().flat_map(extend).collect();
        }
        let (fork, trunk) = source.saved_run().map(|run| Fork::of(run, &sweep.monitor)).transpose()?.unzip();
        let base = trunk.is_none().then(|| source.builder()).transpose()?;
        let (mut first_seed, mut first_cycle, mut warnings) = (0, 0, BTreeSet::new());
        let setting = |values: Vec<String>| {
            let varied =
                Vec::from_iter(keys.iter().zip(&values).map(|(key, value)| format!("{key}={value}")));
            let scenario = match (trunk.clone().zip(fork.as_ref()), &base) {
                (Some((mut scenario, fork)), _) => {
                    (first_seed, first_cycle) = (source.chosen_seed().unwrap_or(scenario.seed()), fork.cycle);
                    let overrides = source.clone().seed(None).assignments();
                    scenario
                        .schedule(fork.cycle, &overrides)
                        .and_then(|()| scenario.schedule(fork.cycle, &varied))?;
                    scenario
                }
                (None, base) => {
                    let scenario = varied
                        .iter()
                        .try_fold(base.clone().unwrap_or_default(), |it, pair| it.set(pair))?
                        .build()?;
                    (first_seed, first_cycle) = (scenario.seed(), scenario.first_cycle());
                    scenario
                }
            };
            sweep
                .monitor
                .warn_of_input(scenario.warnings().filter(|&warning| warnings.insert(warning.to_owned())));
            Ok(Setting { values, scenario: scenario.to_toml() })
        };
        let settings = grid.into_iter().map(setting).collect::<Result<_>>()?;
        let (cycles, limits) = (sweep.cycles.unwrap_or(first_cycle + 10_000), sweep.stop.population);
        let (stop_when, keep_runs) = (sweep.stop.when.clone(), sweep.keep_runs);
        Ok(Self {
            format: FORMAT,
            keys,
            settings,
            first_seed,
            seeds,
            cycles,
            stats_every,
            limits,
            stop_when,
            keep_runs,
            first_cycle,
            fork,
        })
    }

    pub fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = folder.join(NAME);
        let refuse = |why: &dyn std::fmt::Display| Error::bad_input(format!("{}: {why}", path.display()));
        let text = std::fs::read_to_string(&path).map_err(|error| refuse(&error))?;
        match serde_json::from_str(&text).map_err(|error| refuse(&error))? {
            Version { format: 1..=FORMAT } => {}
            Version { format } => {
                return Err(refuse(&format!(
                    "it has format {format}, which needs a later release of darwinjit"
                )));
            }
        }
        let mut plan: Self = serde_json::from_str(&text).map_err(|error| refuse(&error))?;
        plan.format = FORMAT;
        let reloaded = plan.fork.as_mut().map(|fork| fork.reload(folder)).transpose();
        reloaded.map_err(|error| refuse(&format!("cannot read its {}: {error}", fork::NAME)))?;
        let runs = (plan.settings.len() as u64).saturating_mul(plan.seeds);
        let is_sound = (1..=MOST_RUNS).contains(&runs) && plan.first_seed <= i64::MAX as u64;
        let is_sound =
            is_sound && plan.settings.iter().all(|setting| setting.values.len() == plan.keys.len());
        is_sound.then_some(plan).ok_or_else(|| refuse(&"it has been changed"))
    }

    /// Fails unless this is the `old` plan of a folder, perhaps with more seeds or cycles.
    pub fn check_extends(&self, old: &Self, folder: &Path) -> Result {
        // A later release may write the same scenario in other words.
        let text = |setting: &Setting| {
            let mut scenario = Scenario::parse(&setting.scenario).ok()?;
            scenario.forget_cell_names();
            Some(scenario.to_toml())
        };
        let is_same = |(a, b): (&Setting, &Setting)| a == b || a.values == b.values && text(a) == text(b);
        let differences = [
            (old.keys != self.keys || old.settings.len() != self.settings.len(), "varies other settings"),
            (
                old.fork.as_ref().map(|it| &it.state_hash) != self.fork.as_ref().map(|it| &it.state_hash),
                "begins with another world",
            ),
            (
                old.keep_runs != self.keep_runs,
                if old.keep_runs { "has --keep-runs" } else { "has no --keep-runs" },
            ),
            (old.first_seed != self.first_seed, "begins with another seed"),
            (!old.settings.iter().zip(&self.settings).all(is_same), "has another scenario, or other values"),
            (old.stats_every != self.stats_every, "has another --stats-every"),
            (old.seeds > self.seeds, "has more seeds"),
            (old.cycles > self.cycles, "has more cycles"),
        ];
        let Some((_, difference)) = differences.into_iter().find(|&(differs, _)| differs) else {
            return Ok(());
        };
        let advice = "`darwinjit resume` goes on with it, and a new sweep needs another --out";
        Err(Error::bad_input(format!("{} holds a sweep that {difference}; {advice}", folder.display())))
    }

    pub fn write(&self, folder: &Folder) -> Result {
        self.fork.iter().try_for_each(|fork| fork.write_if_missing(folder))?;
        folder.replace(NAME, |file| Ok(serde_json::to_writer_pretty(file, self)?))
    }

    /// The stop condition that has ended a run which has reached `cycle`, if one has.
    pub fn stop_reason(&self, cycle: u64, record: &Record) -> Option<StopReason> {
        if record.met_condition.is_some() && record.met_condition == self.stop_when {
            return Some(StopReason::Condition);
        }
        let end =
            record.end.as_ref().filter(|end| cycle < self.cycles && counts_bots_at(cycle, end.islands))?;
        self.limits.reason(end.died_out, record.population)
    }

    /// Whether the folder holds the end of this run. A record of the first release lacks some closing figures, so its run
    /// is loaded and saved once more.
    pub fn is_done(&self, job: Job, folder: &Path) -> bool {
        Record::read(&folder.join(job.checkpoint())).is_ok_and(|(cycle, record)| {
            record.end.is_some() && cycle >= self.cycles || self.stop_reason(cycle, &record).is_some()
        })
    }

    /// All runs, by setting and then by seed.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        (0..self.settings.len()).flat_map(|setting| self.jobs_of(setting))
    }

    pub fn jobs_of(&self, setting: usize) -> impl Iterator<Item = Job> + use<> {
        (self.first_seed..self.first_seed + self.seeds).map(move |seed| Job { setting, seed })
    }

    pub fn scenario(&self, job: Job) -> Result<Scenario> {
        if let Some(fork) = &self.fork {
            let mut scenario = Scenario::parse(&self.settings[job.setting].scenario)?;
            scenario.schedule(fork.cycle, &[format!("seed={}", job.seed)])?;
            return Ok(scenario);
        }
        Ok(ScenarioBuilder::from_text(&self.settings[job.setting].scenario)?
            .set(&format!("seed={}", job.seed))?
            .build()?)
    }

    /// A setting in words, as in `sun.energy=10, costs.age=2`.
    pub fn label(&self, setting: usize) -> String {
        let pairs: Vec<String> = self
            .keys
            .iter()
            .zip(&self.settings[setting].values)
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        if pairs.is_empty() { "all runs".to_owned() } else { text::plain(&pairs.join(", ")) }
    }
}

fn check_size(settings: usize, seeds: u64) -> Result {
    match (settings as u64).saturating_mul(seeds) {
        0 => {
            Err(Error::bad_input("a sweep needs at least one seed, and a value for each key that it varies"))
        }
        runs if runs > MOST_RUNS || settings > MOST_SETTINGS => Err(Error::bad_input(format!(
            "a sweep has at most {MOST_SETTINGS} settings and {MOST_RUNS} runs"
        ))),
        _ => Ok(()),
    }
}
