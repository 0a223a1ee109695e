//! Where a run's scenario comes from: a file, bot files, or the binary itself.

use std::path::{Path, PathBuf};

use darwinjit_world::{Scenario, ScenarioBuilder};

use crate::builtin;
use crate::failure::{Failure, Outcome};

/// The founders of each bot file that is given directly, and of the alga that feeds them.
const ANIMALS: u32 = 100;
const PLANTS: u32 = 300;

#[derive(clap::Args)]
pub struct Source {
    /// A scenario (.toml), bot files, or both. With none, the built-in ecosystem runs
    #[arg(value_name = "SCENARIO.toml | BOT.txt")]
    files: Vec<PathBuf>,
    /// Add a bot file as a plant. Bot files without one get the built-in alga
    #[arg(long = "plant", value_name = "BOT.txt")]
    plants: Vec<PathBuf>,
    /// Fixes every random draw, in place of the scenario's seed
    #[arg(long, value_name = "S", value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    seed: Option<u64>,
    /// Override a scenario key, as in physics.max_velocity=60 or species.alga.count=50
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

pub fn is_scenario(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

impl Source {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.plants)
    }

    pub fn is_built_in(&self) -> bool {
        self.files().next().is_none()
    }

    pub fn load(&self) -> Outcome<Scenario> {
        Ok(self.builder()?.build()?)
    }

    pub fn builder(&self) -> Outcome<ScenarioBuilder> {
        let (scenarios, animals): (Vec<_>, Vec<_>) = self.files.iter().partition(|path| is_scenario(path));
        let built_in = |text: &str| ScenarioBuilder::from_text(&builtin::inline(text));
        let mut builder = match scenarios[..] {
            [scenario] => ScenarioBuilder::from_file(scenario)?,
            [] if !self.plants.is_empty() => built_in(builtin::PASTURE)?,
            [] if !animals.is_empty() => built_in(&format!(
                "{}{}plant = true\n",
                builtin::PASTURE,
                builtin::species("alga", PLANTS.into())
            ))?,
            [] => built_in(builtin::ECOSYSTEM)?,
            [first, second, ..] => {
                let (first, second) = (first.display(), second.display());
                return Err(Failure::bad_input(format!(
                    "a run has one scenario, and both {first} and {second} are given"
                )));
            }
        };
        for plant in &self.plants {
            builder = builder.add_plant(plant, PLANTS.div_ceil(self.plants.len() as u32))?;
        }
        for animal in animals {
            builder = builder.add_animal(animal, ANIMALS)?;
        }
        for assignment in self.overrides.iter().cloned().chain(self.seed.map(|seed| format!("seed={seed}"))) {
            builder = builder.set(&assignment)?;
        }
        Ok(builder)
    }
}

/// Refuses to write over one of the files that a command reads, or to write two things to one file.
pub fn refuse_clashes<'a>(
    inputs: impl Iterator<Item = &'a PathBuf>,
    outputs: impl Iterator<Item = &'a PathBuf>,
) -> Outcome {
    let identity = |path: &PathBuf| {
        let full = std::path::absolute(path).unwrap_or_else(|_| path.clone());
        let beside = || Some(full.parent()?.canonicalize().ok()?.join(full.file_name()?));
        full.canonicalize().ok().or_else(beside).unwrap_or_else(|| full.clone())
    };
    let mut used: Vec<PathBuf> = inputs.map(identity).collect();
    for output in outputs.filter(|path| path.is_file() || !path.exists()) {
        if output.extension().is_some_and(|ending| ending == "djc") {
            return Err(Failure::bad_input(format!("{} has the name of a checkpoint", output.display())));
        }
        if used.contains(&identity(output)) {
            return Err(Failure::bad_input(format!(
                "{} is named twice, and writing it would destroy it",
                output.display()
            )));
        }
        used.push(identity(output));
    }
    Ok(())
}
