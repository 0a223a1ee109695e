//! Where the scenario of a run or a sweep comes from.

use std::path::{Path, PathBuf};

use darwinjit_world::{Scenario, ScenarioBuilder};

use crate::builtin;
use crate::error::{Error, Result};

/// The founders of each bot file that is given directly, and of the plants that feed them.
const ANIMALS: u32 = 100;
const PLANTS: u32 = 300;

/// Where a scenario comes from: a scenario file, text, bot files, or the built-in ecosystem. Nothing is read until the
/// task starts. A [`Scenario`] or a [`ScenarioBuilder`] converts into a source too.
///
/// ```
/// use darwinjit_lab::Source;
///
/// let ecosystem = Source::new().seed(7).set("sun.energy=20");
/// assert_eq!(ecosystem.load()?.seed(), 7);
///
/// let pasture = Source::new().file("mine.txt").file("rival.txt");
/// assert!(pasture.load().unwrap_err().to_string().contains("mine.txt"));
/// # Ok::<(), darwinjit_lab::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Source {
    base: Option<Base>,
    files: Vec<PathBuf>,
    plants: Vec<PathBuf>,
    seed: Option<u64>,
    overrides: Vec<String>,
}

#[derive(Clone, Debug)]
enum Base {
    Text(String),
    Builder(ScenarioBuilder),
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|its| its.eq_ignore_ascii_case(extension))
}

/// Whether this is a scenario file, or a world that DarwinBots has saved.
pub(crate) fn is_scenario(path: &Path) -> bool {
    has_extension(path, "toml") || has_extension(path, "sim")
}

impl Source {
    /// The built-in ecosystem, until a file or a plant is added.
    pub fn new() -> Self {
        Self::default()
    }

    /// A scenario in TOML, whose species carry their DNA inline.
    pub fn text(toml: impl Into<String>) -> Self {
        Self { base: Some(Base::Text(toml.into())), ..Self::default() }
    }

    /// Adds a file. One whose name ends in `.toml` or `.sim` is the scenario. Any other is a bot or a `.dbo`
    /// organism, of which 100 are added as animals. Without a scenario, bots get a pasture of algae.
    #[must_use]
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// Adds a bot file as a plant. The plants share 300 founders, and take the place of the pasture's algae.
    #[must_use]
    pub fn plant(mut self, path: impl Into<PathBuf>) -> Self {
        self.plants.push(path.into());
        self
    }

    /// Overrides one key, as in `physics.max_velocity=60` or `species.alga.count=50`.
    #[must_use]
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.overrides.push(assignment.into());
        self
    }

    setters! {
        /// Fixes every random draw, in place of the scenario's seed.
        seed(Option<u64>) => seed;
    }

    /// Reads the files and checks the scenario.
    pub fn load(&self) -> Result<Scenario> {
        Ok(self.builder()?.build()?)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.plants)
    }

    /// Its one file, if that is a run's folder or a checkpoint.
    pub(crate) fn saved_run(&self) -> Option<&Path> {
        let [file] = &self.files[..] else { return None };
        (self.base.is_none() && self.plants.is_empty() && (file.is_dir() || has_extension(file, "djc")))
            .then_some(file)
    }

    pub(crate) fn chosen_seed(&self) -> Option<u64> {
        self.seed
    }

    /// The overrides and the seed, each as `KEY=VALUE`.
    pub(crate) fn assignments(&self) -> Vec<String> {
        self.overrides.iter().cloned().chain(self.seed.map(|seed| format!("seed={seed}"))).collect()
    }

    pub(crate) fn builder(&self) -> Result<ScenarioBuilder> {
        let (scenarios, animals): (Vec<_>, Vec<_>) = self.files.iter().partition(|path| is_scenario(path));
        let built_in = |text: &str| ScenarioBuilder::from_text(&builtin::inline(text));
        let too_many = |first: &Path, second: &Path| {
            let (first, second) = (first.display(), second.display());
            Error::bad_input(format!("a run has one scenario, and both {first} and {second} are given"))
        };
        let mut builder = match (&self.base, &scenarios[..]) {
            (Some(Base::Text(text)), []) => ScenarioBuilder::from_text(text)?,
            (Some(Base::Builder(builder)), []) => builder.clone(),
            (Some(_), [file, ..]) => return Err(too_many(Path::new("one in memory"), file)),
            (None, [first, second, ..]) => return Err(too_many(first, second)),
            (None, [scenario]) => ScenarioBuilder::from_file(scenario)?,
            (None, []) if !self.plants.is_empty() => built_in(builtin::PASTURE)?,
            (None, []) if !animals.is_empty() => built_in(&format!(
                "{}{}plant = true\n",
                builtin::PASTURE,
                builtin::species("alga", PLANTS.into())
            ))?,
            (None, []) => built_in(builtin::ECOSYSTEM)?,
        };
        for plant in &self.plants {
            builder = builder.add_plant(plant, PLANTS.div_ceil(self.plants.len() as u32))?;
        }
        for animal in animals {
            builder = builder.add_animal(animal, ANIMALS)?;
        }
        Ok(self.assignments().iter().try_fold(builder, |builder, assignment| builder.set(assignment))?)
    }
}

impl From<ScenarioBuilder> for Source {
    fn from(builder: ScenarioBuilder) -> Self {
        Self { base: Some(Base::Builder(builder)), ..Self::default() }
    }
}

impl From<Scenario> for Source {
    fn from(scenario: Scenario) -> Self {
        Self::text(scenario.to_toml())
    }
}
