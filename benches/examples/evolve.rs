//! Runs a scenario, and saves each distinct genome of its living animals as a bot file, for `shrinkage`.
//!
//! `cargo run --release -p darwinjit-benches --example evolve -- SCENARIO.toml CYCLES NEW_FOLDER [KEY=VALUE]...`

use std::collections::HashSet;
use std::error::Error;
use std::fs;
use std::path::Path;

use darwinjit_compiler::BotFile;
use darwinjit_world::{Options, ScenarioBuilder, World};

const REPORT_EVERY: u64 = 10_000;

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [scenario, cycles, folder, overrides @ ..] = &args[..] else {
        return Err("give a scenario, a number of cycles and a new folder".into());
    };
    let scenario =
        overrides.iter().try_fold(ScenarioBuilder::from_file(scenario)?, |builder, key| builder.set(key))?;
    let mut world = World::new(scenario.build()?, Options::default())?;
    let cycles: u64 = cycles.parse()?;
    fs::create_dir(folder)?;
    for cycle in 1..=cycles {
        world.step()?;
        if cycle.is_multiple_of(REPORT_EVERY) {
            eprintln!("cycle {cycle}: {:?}", world.species());
        }
    }
    let mut seen = HashSet::new();
    for bot in world.bots().filter(|bot| !bot.is_corpse() && !bot.is_plant() && seen.insert(bot.dna())) {
        let file = BotFile::new(bot.dna().clone()).with_mutations(bot.mutations().try_into()?);
        fs::write(Path::new(folder).join(format!("{}.txt", bot.id())), file.export())?;
    }
    Ok(())
}
