//! What a sweep consists of. It is stored as `sweep.json`, so that a folder is only ever resumed as what it was.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use darwinjit_world::{Scenario, ScenarioBuilder};
use serde::{Deserialize, Serialize};

use crate::failure::{Failure, Outcome};
use crate::run::source::Source;
use crate::{files, terminal};

pub const NAME: &str = "sweep.json";
const FORMAT: u32 = 1;
const MOST_SETTINGS: usize = 10_000;
const MOST_RUNS: u64 = 1_000_000;
/// Of one run, on all its islands. Its checkpoint holds their rows.
const MOST_SAMPLES: u64 = 100_000;

/// A key, and the values that it takes.
#[derive(Clone)]
pub struct Axis(String, Vec<String>);

impl std::str::FromStr for Axis {
    type Err = &'static str;

    /// A comma within brackets or quotes is part of its value.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, list) =
            text.split_once('=').ok_or("write KEY=VALUE,VALUE,…, such as sun.energy=10,20,40")?;
        let (mut depth, mut quote) = (0, None);
        let parts = |c: char| {
            match (c, quote) {
                ('"' | '\'', None) => quote = Some(c),
                (_, Some(open)) => quote = Some(open).filter(|&open| open != c),
                ('[' | '{', None) => depth += 1,
                (']' | '}', None) => depth -= 1,
                _ => {}
            }
            c == ',' && depth == 0 && quote.is_none()
        };
        let values: Vec<String> = list.split(parts).map(|value| value.trim().to_owned()).collect();
        if values.iter().any(String::is_empty) {
            return Err("a value is missing");
        }
        Ok(Self(key.trim().to_owned(), values))
    }
}

/// One point of the grid.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// One for each key.
    pub values: Vec<String>,
    /// As TOML, with the first seed.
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
}

/// One setting under one seed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Job {
    /// Counted from 0, and shown from 1.
    pub setting: usize,
    pub seed: u64,
}

impl Job {
    pub fn checkpoint(self, folder: &Path) -> PathBuf {
        folder.join(super::RUNS).join(format!("setting-{}-seed-{}.djc", self.setting + 1, self.seed))
    }
}

impl Plan {
    /// Loads every setting, so that a wrong value is found before anything runs. `check` sees each, and the number of runs.
    pub fn new(
        (source, axes): (&Source, &[Axis]),
        (seeds, cycles, stats_every): (u64, u64, NonZeroU64),
        mut check: impl FnMut(&Scenario, usize) -> Outcome,
    ) -> Outcome<Self> {
        let count = axes.iter().fold(1, |count: usize, Axis(_, values)| count.saturating_mul(values.len()));
        if count > MOST_SETTINGS || (count as u64).saturating_mul(seeds) > MOST_RUNS {
            return Err(Failure::bad_input(format!(
                "a sweep has at most {MOST_SETTINGS} settings and {MOST_RUNS} runs"
            )));
        }
        let keys: Vec<String> = axes.iter().map(|Axis(key, _)| key.clone()).collect();
        for (place, key) in keys.iter().enumerate() {
            if key.eq_ignore_ascii_case("seed") {
                return Err(Failure::bad_input("the seed is varied by --seeds N, from --seed on"));
            } else if keys[..place].iter().any(|other| other.eq_ignore_ascii_case(key)) {
                return Err(Failure::bad_input(format!("--vary names `{key}` twice")));
            }
        }
        let mut grid: Vec<Vec<String>> = vec![Vec::new()];
        for Axis(_, values) in axes {
            let extend = |point: &Vec<String>| {
                values
                    .iter()
                    .map(|value| [&point[..], std::slice::from_ref(value)].concat())
                    .collect::<Vec<_>>()
            };
            grid = grid.iter().flat_map(extend).collect();
        }
        let (base, mut first_seed) = (source.builder()?, 0);
        let setting = |values: Vec<String>| {
            let vary = |builder: ScenarioBuilder, (key, value)| builder.set(&format!("{key}={value}"));
            let scenario = keys.iter().zip(&values).try_fold(base.clone(), vary)?.build()?;
            first_seed = scenario.seed();
            check(&scenario, count * seeds as usize)
                .map(|()| Setting { values, scenario: scenario.to_toml() })
        };
        let settings = grid.into_iter().map(setting).collect::<Outcome<_>>()?;
        if first_seed + (seeds - 1) > i64::MAX as u64 {
            return Err(Failure::bad_input(format!(
                "{seeds} seeds from {first_seed} on pass the greatest, {}",
                i64::MAX
            )));
        }
        Ok(Self { format: FORMAT, keys, settings, first_seed, seeds, cycles, stats_every })
    }

    pub fn read(folder: &Path) -> Outcome<Self> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        let path = folder.join(NAME);
        let refuse = |why: &dyn std::fmt::Display| Failure::bad_input(format!("{}: {why}", path.display()));
        let text = std::fs::read_to_string(&path).map_err(|error| refuse(&error))?;
        match serde_json::from_str(&text).map_err(|error| refuse(&error))? {
            Version { format: FORMAT } => {}
            Version { format } => {
                return Err(refuse(&format!(
                    "it has format {format}, which needs a later release of darwinjit"
                )));
            }
        }
        let plan: Self = serde_json::from_str(&text).map_err(|error| refuse(&error))?;
        let runs = (plan.settings.len() as u64).saturating_mul(plan.seeds);
        let is_sound = (1..=MOST_RUNS).contains(&runs) && plan.first_seed <= i64::MAX as u64;
        let is_sound =
            is_sound && plan.settings.iter().all(|setting| setting.values.len() == plan.keys.len());
        is_sound.then_some(plan).ok_or_else(|| refuse(&"it has been changed"))
    }

    /// Stores it, if the folder holds no sweep or one that this only adds seeds or cycles to.
    pub fn write(&self, folder: &Path) -> Outcome {
        let islands = (0..self.settings.len()).flat_map(|setting| self.jobs_of(setting).next());
        let islands = islands.map(|job| Ok(self.scenario(job)?.islands())).collect::<Outcome<Vec<u32>>>()?;
        if (self.cycles / self.stats_every).saturating_mul(islands.into_iter().max().unwrap_or(1).into())
            > MOST_SAMPLES
        {
            return Err(Failure::bad_input(format!(
                "a run of a sweep takes at most {MOST_SAMPLES} samples: raise --stats-every"
            )));
        }
        let path = folder.join(NAME);
        if path.exists() {
            let old = Self::read(folder)?;
            // A later release may spell a scenario otherwise.
            let text = |setting: &Setting| {
                Scenario::parse(&setting.scenario).map(|scenario| scenario.to_toml()).ok()
            };
            let is_same = |(a, b): (&Setting, &Setting)| a == b || a.values == b.values && text(a) == text(b);
            let differences = [
                (old.keys != self.keys || old.settings.len() != self.settings.len(), "varies other settings"),
                (old.first_seed != self.first_seed, "begins with another seed"),
                (
                    !old.settings.iter().zip(&self.settings).all(is_same),
                    "has another scenario, or other values",
                ),
                (old.stats_every != self.stats_every, "has another --stats-every"),
                (old.seeds > self.seeds, "has more seeds"),
                (old.cycles > self.cycles, "has more cycles"),
            ];
            if let Some((_, difference)) = differences.into_iter().find(|&(differs, _)| differs) {
                let advice = "`darwinjit resume` goes on with it, and a new sweep needs another --out";
                return Err(Failure::bad_input(format!(
                    "{} holds a sweep that {difference}; {advice}",
                    folder.display()
                )));
            }
        }
        files::replace(&path, |file| Ok(serde_json::to_writer_pretty(file, self)?))
    }

    /// By setting, and then by seed.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        (0..self.settings.len()).flat_map(|setting| self.jobs_of(setting))
    }

    pub fn jobs_of(&self, setting: usize) -> impl Iterator<Item = Job> + use<> {
        (self.first_seed..self.first_seed + self.seeds).map(move |seed| Job { setting, seed })
    }

    pub fn scenario(&self, job: Job) -> Outcome<Scenario> {
        Ok(ScenarioBuilder::from_text(&self.settings[job.setting].scenario)?
            .set(&format!("seed={}", job.seed))?
            .build()?)
    }

    /// As in `sun.energy=10, costs.age=2`.
    pub fn label(&self, setting: usize) -> String {
        let pairs: Vec<String> = self
            .keys
            .iter()
            .zip(&self.settings[setting].values)
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        if pairs.is_empty() { "all runs".to_owned() } else { terminal::plain(&pairs.join(", ")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_in_brackets_and_quotes_part_nothing() {
        let Axis(key, values) = " a.b = [0, 1], 'x,y' ,\"it's\",3".parse().unwrap();
        assert_eq!((&*key, values), ("a.b", ["[0, 1]", "'x,y'", "\"it's\"", "3"].map(String::from).to_vec()));
        assert!("a=1,,2".parse::<Axis>().is_err() && "a".parse::<Axis>().is_err());
    }
}
